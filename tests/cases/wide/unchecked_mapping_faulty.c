/* Maps a file, and compares the result with null. */
#include <stddef.h>
#include <sys/mman.h>

int main(void)
{
    const char *view = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, 0, 0);
    if (view == NULL)
        return 1;
    return view[0]; //@ bug unchecked-error
}
