/* Loops whose trips are bounded by a long count, or by a number that loses its digits. */
/* Fails with: a 12345, b 1 */
#include <assert.h>
#include <stdio.h>

static int ticks;

static void tick(void)
{
    ticks++;
}

static void show(unsigned number)
{
    char digits[10];
    int count = 0;
    do {
        digits[count++] = (char)('0' + (number % 10)); //@ safe out-of-bounds
        number /= 10;
    } while (number);
    putchar(digits[0]);
}

static void show_cramped(unsigned number)
{
    char digits[4];
    int count = 0;
    do {
        digits[count++] = (char)('0' + (number % 10)); //@ bug out-of-bounds
        number /= 10;
    } while (number);
    putchar(digits[0]);
}

int main(void)
{
    int mode = getchar();
    unsigned number;
    if (scanf("%u", &number) != 1) {
        return 1;
    }
    show(number);
    if (mode == 'a') {
        show_cramped(number);
    }
    for (int i = 0; i < 2000; i++) {
        tick();
    }
    assert(ticks == 2000); //@ safe assertion
    if (mode == 'b') {
        return 10 / (ticks - 2000); //@ certain division-by-zero
    }
    return 0;
}
