/* What an earlier test showed of two values holds for later tests, and for their difference. */
/* Fails with: axx, bxy */
#include <stdio.h>

struct reading {
    int value;
};

static int share(int total, int span)
{
    return total / span; //@ safe division-by-zero
}

static int between(int low, int high)
{
    if (low == high) {
        return 0;
    }
    int sum = share(100, high - low);
    if (low <= high) {
        sum += 100 / (high - low + 1); //@ safe division-by-zero
    }
    return sum;
}

static int between_loosely(int low, int high)
{
    return high < low ? 0 : 100 / (high - low); //@ bug division-by-zero
}

static int under_same_test(int flags, int key)
{
    int first;
    int second;
    struct reading last;
    if (key == 'k') {
        first = 1;
    }
    if (flags & 4) {
        second = 2;
        last.value = 3;
    }
    putchar('.');
    int sum = key != 'k' ? 0 : first; //@ safe uninitialized
    if (flags & 4) {
        sum += second; //@ safe uninitialized
    }
    if (last.value) { //@ bug uninitialized
        putchar('!');
    }
    return sum;
}

int main(void)
{
    int mode = getchar();
    int low = getchar();
    int high = getchar();
    if (mode == 'a') {
        return between_loosely(low, high);
    }
    return mode == 'b' ? under_same_test(low, high) : between(low, high);
}
