/* The bytes of two pointers are passed and returned as the parts of a complex number. */
#include "probe.h"

union carrier {
    _Complex double number;
    int *each[2];
};

static _Complex double exchange(_Complex double number)
{
    _Complex double exchanged;
    __real__ exchanged = __imag__ number;
    __imag__ exchanged = __real__ number;
    return exchanged;
}

int main(void)
{
    int first, second, untouched;
    union carrier from = {.each = {&first, &second}}, to;
    to.number = exchange(from.number);

    MAYALIAS(to.each[0], &second);
    MAYALIAS(to.each[1], &first);
    NOALIAS(to.each[0], &untouched);
    return 0;
}
