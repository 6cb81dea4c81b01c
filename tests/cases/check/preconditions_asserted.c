/* Assertions state what callers owe; one caller does not pay, and one switch lacks a case. */
/* Fails with: b, c7 */
#include <assert.h>
#include <stddef.h>
#include <stdio.h>

static int share(const int *total, int parts)
{
    assert(total != NULL);            //@ safe assertion
    assert(parts > 0 && parts <= 12); //@ certain assertion
    return *total / parts;            //@ safe division-by-zero
}

static int sides(int shape)
{
    assert(shape == 0 || shape > 0); //@ safe assertion
    switch (shape) {
    case 0:
        return 3;
    case 1:
        return 4;
    default:
        assert(0 && "no such shape"); //@ bug assertion
        return 0;
    }
}

int main(void)
{
    int total = 120;
    int mode = getchar();

    if (mode == 'b') {
        return share(&total, 13);
    }
    if (mode == 'c') {
        return sides(getchar() & 7);
    }
    return share(&total, 4) != 30;
}
