/* An array keeps the pointer to a block that was freed by a varying index. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *slot[4];
    for (int i = 0; i < 4; i++) {
        slot[i] = malloc(8);
        if (!slot[i])
            exit(1);
    }
    if (getchar() == 'a') {
        free(slot[getchar() & 3]);
        for (int i = 0; i < 4; i++)
            free(slot[i]); //@ bug invalid-free
        return 1;
    }
    for (int i = 0; i < 4; i++)
        free(slot[i]); //@ safe invalid-free
    return 0;
}
