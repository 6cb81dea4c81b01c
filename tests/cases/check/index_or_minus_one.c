/* A lookup returns -1 for "not found", and an unsigned count runs down past zero. */
/* Fails with: bq, c */
#include <stdio.h>
#include <stdlib.h>

struct option {
    int letter;
    int uses;
};

static struct option options[] = {{'v', 0}, {'n', 0}, {'x', 0}};

static int find_option(int letter)
{
    for (int i = 0; i < 3; i++) {
        if (options[i].letter == letter) { //@ safe out-of-bounds
            return i;
        }
    }
    return -1;
}

int main(void)
{
    int mode = getchar();
    int index = find_option(getchar());

    if (mode == 'a' && index != -1) {
        options[index].uses = 1; //@ safe out-of-bounds
    } else if (mode == 'b') {
        options[index].uses = 1; //@ bug out-of-bounds
    } else if (mode == 'c') {
        for (size_t i = 2; i >= 0; i--) {
            options[i].uses = 0; //@ bug out-of-bounds
        }
    } else {
        for (size_t i = 3; i-- > 0;) {
            options[i].uses = 0; //@ safe out-of-bounds
        }
    }
    return 0;
}
