/* A shell that is not named by a literal, or that gets further options. */
#include <pwd.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char shell[] = "/bin/sh";
    const struct passwd *user = getpwuid(getuid());
    if (argc < 2 || !user)
        return 1;
    char *words[] = {shell, "-c", argv[1], NULL};
    execv(shell, words);                             //@ bug tainted-sink
    execl(user->pw_shell, "-", "-c", argv[1], NULL); //@ bug tainted-sink
    execlp("bash", "bash", "-lc", argv[1], NULL);    //@ bug tainted-sink
    execlp("wc", "wc", "-c", argv[1], NULL);         //@ safe tainted-sink
    return 1;
}
