/* A store with one possible target kills the old value, even in a callee;
 * a store with two possible targets does not. */
#include "probe.h"

static int console, logfile, discard;
static int *output = &console;

static void redirect(int **stream, int *to)
{
    *stream = to;
}

int main(int argc, char **argv)
{
    int *errors = &console;

    MAYALIAS(output, &console);
    NOALIAS(output, &logfile);

    redirect(&output, &logfile);
    MAYALIAS(output, &logfile);
    NOALIAS(output, &console);
    NOALIAS(errors, &logfile);

    redirect(argc > 1 ? &output : &errors, &discard);
    MAYALIAS(output, &logfile);
    MAYALIAS(errors, &discard);
    NOALIAS(output, &console);
    return 0;
}
