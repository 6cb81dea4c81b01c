/* The linker gathers variables into a table, which the program reaches only by the section's
 * bounds. */
#include "probe.h"

struct command {
    int *(*run)(void);
    int *state;
};

static int opened, closed, started, untouched;
static int *phase;

static int *run_open(void)
{
    return &opened;
}

static int *run_close(void)
{
    return &closed;
}

static void start(void)
{
    phase = &started;
}

__attribute__((section("commands"), used)) static struct command open_command = {run_open, &opened};
__attribute__((section("commands"), used)) static struct command close_command = {run_close, &closed};
__attribute__((section(".init_array"), used)) static void (*start_entry)(void) = start;

extern struct command __start_commands[], __stop_commands[];

int main(void)
{
    for (struct command *at = __start_commands; at < __stop_commands; at++) {
        MAYALIAS(at, &close_command);
        MAYALIAS(at->state, &opened);
        MAYALIAS(at->run(), &closed);
        NOALIAS(at->state, &untouched);
    }
    MAYALIAS(phase, &started);
    return 0;
}
