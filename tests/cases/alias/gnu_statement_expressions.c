/* Statement expressions, compound literals, ranges and the two-operand conditional yield
 * pointers. */
#include "probe.h"

#define EXCHANGE(place, value) ({ __auto_type was = (place); (place) = (value); was; })

struct pair {
    int *first, *second;
};

static int a, b, c;
static int *table[8] = {[0 ... 6] = &a, [7] = &b};
static struct pair *literal = &(struct pair){.second = &c};

int main(void)
{
    int *slot = &a, *none = 0;
    int *previous = EXCHANGE(slot, &b);
    struct pair made = ({ struct pair pair = {slot, previous}; pair; });

    MAYALIAS(previous, &a);
    MAYALIAS(made.first, &b);
    MAYALIAS(none ?: table[7], &b);
    MAYALIAS(table[4] ?: &c, &a);
    MAYALIAS(literal->second, &c);
    NOALIAS(previous, slot);
    NOALIAS(made.second, &b);
    return 0;
}
