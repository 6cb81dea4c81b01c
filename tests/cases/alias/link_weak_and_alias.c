/* Two names for one variable or function, and a weak hook that nobody defines. */
#include "probe.h"

static int first, second, untouched;

int *setting = &first;
extern int *old_setting __attribute__((alias("setting")));
extern int *labelled __asm__("setting");

int *default_handler(void)
{
    return &second;
}
int *handler(void) __attribute__((weak, alias("default_handler")));
static int *referenced(void) __attribute__((weakref("default_handler")));
extern int *absent_hook(void) __attribute__((weak));

int main(void)
{
    NOALIAS(setting, &untouched);
    old_setting = handler();
    MAYALIAS(&old_setting, &setting);
    MAYALIAS(setting, &second);
    MAYALIAS(labelled, &second);
    MAYALIAS(referenced(), &second);
    MAYALIAS(absent_hook ? absent_hook() : &first, &first);
    return 0;
}
