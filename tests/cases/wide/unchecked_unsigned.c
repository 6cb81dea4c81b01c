/* Tests a count for failure. */
#include <unistd.h>

int main(void)
{
    ssize_t written = write(1, "done\n", 5);
    if (written < 0) //@ safe unchecked-error
        return 1;
    return 0;
}
