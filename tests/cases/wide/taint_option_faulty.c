/* An option names the program. */
#include <stdlib.h>
#include <unistd.h>

static const char *pager = "less";

static void read_options(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "p:")) != -1;)
        if (option == 'p' && optarg)
            pager = optarg;
}

int main(int argc, char **argv)
{
    read_options(argc, argv);
    execlp(pager, "pager", argv[argc - 1], (char *)NULL); //@ bug tainted-sink
    return EXIT_FAILURE;
}
