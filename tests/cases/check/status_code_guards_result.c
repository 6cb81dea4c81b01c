/* A parser sets its result only when it returns zero. */
/* Fails with: bx */
#include <stdio.h>

enum status {
    OK,
    EMPTY,
    NOT_A_DIGIT
};

static enum status read_digit(int *digit)
{
    int c = getchar();

    if (c == EOF) {
        return EMPTY;
    }
    if (c < '0' || c > '9') {
        return NOT_A_DIGIT;
    }
    *digit = c - '0';
    return OK;
}

int main(void)
{
    static const char *const names[10] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    int digit;

    if (getchar() == 'a') {
        if (read_digit(&digit) != OK) {
            return 1;
        }
        puts(names[digit]); //@ safe uninitialized
    } else if (read_digit(&digit) != EMPTY) {
        if (digit > 4) { //@ bug uninitialized
            puts("high");
        }
    }
    return 0;
}
