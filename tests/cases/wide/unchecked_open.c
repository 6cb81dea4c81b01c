/* Opens a file through a wrapper, and reads from it. */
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
    if (fd < 0)
        return 1;
    long count = read(fd, &first, 1); //@ safe unchecked-error
    close(fd);
    return count != 1;
}
