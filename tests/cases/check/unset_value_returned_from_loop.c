/* A `return` within a loop's scope reads a variable that only odd keys set. */
#include <stdio.h>

static int set_if_odd(int key)
{
    int value;
    if (key % 2) {
        value = 1;
    }
    for (int i = 0; i < key; i++) {
        if (i == 3) {
            return value; //@ bug uninitialized
        }
    }
    return 0;
}

int main(void)
{
    return set_if_odd(getchar());
}
