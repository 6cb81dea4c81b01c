/* Each trip makes a block; one loop frees the last one first, and one sizes it in elements. */
/* Fails with: bxy, c5 */
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *block)
{
    if (!block) {
        exit(1);
    }
    return block;
}

int main(void)
{
    int mode = getchar();
    int *latest = NULL;

    if (mode == 'a') {
        for (int c = getchar(); c != EOF; c = getchar()) {
            free(latest);                             //@ safe invalid-free
            latest = checked(malloc(sizeof *latest)); //@ safe memory-leak
            *latest = c;                              //@ safe use-after-free
        }
    } else if (mode == 'b') {
        for (int c = getchar(); c != EOF; c = getchar()) {
            latest = checked(malloc(sizeof *latest)); //@ bug memory-leak
            *latest = c;
        }
    } else if (mode == 'c') {
        int count = getchar() - '0';
        if (count < 1 || count > 9) {
            return 2;
        }
        latest = checked(malloc((size_t)count));
        for (int i = 0; i < count; i++) {
            latest[i] = i; //@ bug out-of-bounds
        }
    }
    free(latest);
    return 0;
}
