/* Keeps a descriptor in a struct, and stops if there is none. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct journal {
    int fd;
};

static int append(const struct journal *journal)
{
    return write(journal->fd, "entry\n", 6) != 6; //@ safe unchecked-error
}

int main(void)
{
    struct journal journal;
    journal.fd = open("journal", O_WRONLY);
    if (journal.fd < 0) {
        perror("journal");
        return 1;
    }
    int failed = append(&journal);
    close(journal.fd);
    return failed;
}
