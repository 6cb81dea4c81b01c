/* A struct and its first member share an address, in both directions. */
#include "probe.h"

struct shape {
    char *label;
};

struct circle {
    struct shape base;
    double *radius;
};

static double *radius_of(struct shape *s)
{
    return ((struct circle *)s)->radius;
}

int main(void)
{
    char label;
    double radius;
    struct circle c;

    c.base.label = &label;
    c.radius = &radius;

    MAYALIAS(&c, &c.base);
    MAYALIAS(*(char **)&c, &label);
    MAYALIAS(radius_of(&c.base), &radius);
    NOALIAS(radius_of(&c.base), &label);
    NOALIAS(&c, &c.radius);
    return 0;
}
