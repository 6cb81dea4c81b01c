/* If fork fails, the signal goes to every process. */
#include <signal.h>
#include <unistd.h>

int main(void)
{
    pid_t child = fork();
    if (child == 0)
        return pause();
    return kill(child, SIGTERM); //@ bug unchecked-error
}
