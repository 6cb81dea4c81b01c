/* A low-pass filter, a curve by its knees, and counts of bits. */
/* Fails with: 4095 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const int knees[] = {0, 10, 25, 60, 4000};
static const int gains[] = {0, 5, 30, 70, 90};
static int level;
static char seen[32];

static int on_curve(int x)
{
    if (x <= knees[0] || x >= knees[4]) {
        return 0;
    }
    int i = 1;
    while (x > knees[i]) { //@ safe out-of-bounds
        i++;
    }
    return (x - knees[i - 1]) * gains[i] / (knees[i] - knees[i - 1]); //@ safe division-by-zero
}

static int past_last_knee(int x)
{
    int i = 1;
    while (x > knees[i]) { //@ bug out-of-bounds
        i++;
    }
    return i;
}

static int has_divisor(int n)
{
    for (int d = 2; d * d <= n; d++) { //@ safe signed-overflow
        if (n % d == 0) {              //@ safe division-by-zero
            return 1;
        }
    }
    return 0;
}

int main(void)
{
    int input;
    while (scanf("%d", &input) == 1 && input >= 0 && input < 4096) {
        level += (input - level) / 8;   //@ safe signed-overflow
        uint16_t output = level;        //@ safe narrowing
        seen[abs(input - 99) % 32] = 1; //@ safe out-of-bounds
        if (output) {
            seen[__builtin_ctz(output)] = 1; //@ safe out-of-bounds
        }
        printf("%d %d\n", on_curve(input), has_divisor(input));
        printf("%d\n", past_last_knee(input));
    }
    return 0;
}
