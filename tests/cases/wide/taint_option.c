/* An option picks one of two programs. */
#include <stdlib.h>
#include <unistd.h>

static const char *pager = "less";

static void read_options(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "p:")) != -1;)
        if (option == 'p' && optarg)
            pager = optarg[0] == 'm' ? "more" : "less";
}

int main(int argc, char **argv)
{
    read_options(argc, argv);
    execlp(pager, "pager", argv[argc - 1], (char *)NULL); //@ safe tainted-sink
    return EXIT_FAILURE;
}
