/* A destructor for one struct is installed for another. */
#include <stdio.h>

struct file {
    int number;
};
struct socket {
    long port;
};

static void close_file(struct file *file)
{
    printf("%d\n", file->number);
}

static void close_socket(struct socket *socket)
{
    printf("%ld\n", socket->port);
}

int main(void)
{
    struct file file = {1};
    struct socket socket = {80};
    void (*finish)(struct socket *) = (void (*)(struct socket *))close_file;
    finish(&socket); //@ bug type-mismatch
    close_file(&file);
    close_socket(&socket);
    return 0;
}
