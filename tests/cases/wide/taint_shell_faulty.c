/* Input is the text that a shell runs. */
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    char *words[] = {"bash", "-c", argv[1], NULL};
    if (getchar() == 'a')
        execv("/bin/bash", words);               //@ bug tainted-sink
    execl("/bin/sh", "sh", "-c", argv[1], NULL); //@ bug tainted-sink
    return 1;
}
