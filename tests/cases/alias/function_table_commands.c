/* A call through one column of an initialised table reaches only that column. */
#include "probe.h"

static int started, stopped, start_help, stop_help;

static int *run_start(void)
{
    return &started;
}
static int *run_stop(void)
{
    return &stopped;
}
static int *help_start(void)
{
    return &start_help;
}
static int *help_stop(void)
{
    return &stop_help;
}

static const struct command {
    const char *name;
    int *(*run)(void);
    int *(*help)(void);
} commands[] = {
    {"start", run_start, help_start},
    {"stop", run_stop, help_stop},
};

static int *invoke(int *(*action)(void))
{
    return action();
}

int main(int argc, char **argv)
{
    const struct command *cmd = &commands[argc % 2];
    int *ran = cmd->run();
    int *helped = cmd->help();

    MAYALIAS(ran, &stopped);
    MAYALIAS(helped, &stop_help);
    NOALIAS(ran, helped);
    MAYALIAS(invoke(run_start), &started);
    NOALIAS(invoke(run_start), invoke(run_stop));
    NOALIAS(commands[0].run(), &stopped);
    return 0;
}
