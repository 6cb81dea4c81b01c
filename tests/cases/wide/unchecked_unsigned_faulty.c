/* Tests a count for failure, after making it unsigned. */
#include <unistd.h>

int main(void)
{
    size_t written = write(1, "done\n", 5);
    if (written < 0) //@ bug unchecked-error
        return 1;
    return 0;
}
