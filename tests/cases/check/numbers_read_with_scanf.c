/* What scanf reads is set only if it says so, and may be any number. */
/* Fails with: bx, c0, d13, eabcdefghijkl */
#include <stdio.h>

static const int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

int main(void)
{
    int mode = getchar();
    int month;
    char word[8];

    if (mode == 'b') {
        scanf("%d", &month);
        if (month == 2) { //@ bug uninitialized
            puts("short");
        }
        return 0;
    }
    if (mode == 'e') {
        return scanf("%s", word); //@ bug out-of-bounds
    }
    if (mode == 'f') {
        return scanf("%7s", word); //@ safe out-of-bounds
    }
    if (scanf("%d", &month) != 1) {
        return 1;
    }
    if (mode == 'c') {
        return 365 / month; //@ bug division-by-zero
    }
    if (mode == 'd' && month >= 1) {
        return days[month - 1]; //@ bug out-of-bounds
    }
    if (month < 1 || month > 12) { //@ safe uninitialized
        return 1;
    }
    return days[month - 1]; //@ safe out-of-bounds
}
