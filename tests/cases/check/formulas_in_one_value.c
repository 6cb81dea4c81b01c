/* One input occurs several times in a formula, or is known by its quotient and remainder. */
/* Fails with: a\x07, b\xff, cA, d\x03, eA */
#include <stdio.h>
#include <string.h>

static double doubled(int times)
{
    double value = 1;
    for (int i = 0; i < times; i++) {
        value *= 2;
    }
    return value;
}

static int past_the_filled(int count)
{
    int cells[300];
    for (int i = 0; i < count; i++) {
        cells[i] = i;
    }
    if (cells[count]) { //@ bug uninitialized
        putchar('!');
    }
    return 0;
}

int main(void)
{
    static const int TENS[10] = {1};
    const char letters[2] = {'a', 'b'};
    int mode = getchar();
    int key = getchar();
    if (key < 0) {
        return 1;
    }
    switch (mode) {
    case 'a':
        return 9 / ((key * key) - 49); //@ bug division-by-zero
    case 'b':
        return key * key * key * key; //@ bug signed-overflow
    case 'c':
        return (int)doubled(key); //@ bug narrowing
    case 'd':
        return past_the_filled(key);
    case 'e':
        return (int)strlen(letters); //@ certain out-of-bounds
    default:
        return key / 10 == 3 ? TENS[key - 30] : 0; //@ safe out-of-bounds
    }
}
