/* Opens a file through a wrapper, and reads from it without a test. */
#include <fcntl.h>
#include <unistd.h>

static int open_settings(void)
{
    return open("settings", O_RDONLY);
}

int main(void)
{
    char first;
    int fd = open_settings();
    long count = read(fd, &first, 1); //@ bug unchecked-error
    close(fd);
    return count != 1;
}
