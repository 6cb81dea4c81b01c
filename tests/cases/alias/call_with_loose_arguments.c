/* Calls through cast pointers that work on the machine: a number as a tag, a float that takes no
 * integer register, a result that is only stored, and an argument that is not looked at. */
#include <stdint.h>
#include "probe.h"

static int tagged, shifted, finished, plain, ignored;
static int *seen[4];

static void on_tag(void *tag)
{
    seen[0] = (int)(intptr_t)tag == 1 ? &tagged : 0;
}
static void on_pointer(int *pointer)
{
    seen[1] = pointer;
}
static void on_finish(void)
{
    seen[2] = &finished;
}
static void on_mode(int mode, int *option)
{
    seen[3] = mode == 2 ? option : &plain;
}

static void (*volatile with_number)(int) = (void (*)(int))on_tag;
static void (*volatile with_float)(double, int *) = (void (*)(double, int *))on_pointer;
static int (*volatile with_result)(void) = (int (*)(void))on_finish;
static void (*volatile with_mode)(int) = (void (*)(int))on_mode;

int main(int argc, char **argv)
{
    with_number(argc);
    with_float(1.0, &shifted);
    ignored = with_result();
    with_mode(argc);

    MAYALIAS(seen[0], &tagged);
    MAYALIAS(seen[1], &shifted);
    MAYALIAS(seen[2], &finished);
    MAYALIAS(seen[3], &plain);
    NOALIAS(seen[0], seen[1]);
    return 0;
}
