/* Maps a file, and compares the result with MAP_FAILED. */
#include <stddef.h>
#include <sys/mman.h>

int main(void)
{
    const char *view = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, 0, 0);
    if (view == MAP_FAILED)
        return 1;
    return view[0]; //@ safe unchecked-error
}
