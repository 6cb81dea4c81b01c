/* Input is a word for a program, or an argument of a fixed script. */
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    char *words[] = {"grep", "-c", argv[1], NULL};
    if (getchar() == 'a')
        execv("/bin/grep", words);                                     //@ safe tainted-sink
    execl("/bin/sh", "sh", "-c", "ls -- \"$1\"", "sh", argv[1], NULL); //@ safe tainted-sink
    return 1;
}
