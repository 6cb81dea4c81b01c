/* The child is signalled only if there is one. */
#include <signal.h>
#include <unistd.h>

int main(void)
{
    pid_t child = fork();
    if (child < 0)
        return 1;
    if (child == 0)
        return pause();
    return kill(child, SIGTERM); //@ safe unchecked-error
}
