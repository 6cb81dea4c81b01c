/* An array on the stack whose length is an input. */
/* Fails with: b3 */
#include <stdio.h>

int main(void)
{
    int mode = getchar();
    int count = getchar() - '0';

    if (count < 1 || count > 9) {
        return 2;
    }
    int squares[count];
    for (int i = 0; i < count; i++) {
        squares[i] = i * i; //@ safe out-of-bounds
    }
    squares[count - 1] = 0; //@ safe out-of-bounds
    if (mode == 'b') {
        squares[count] = 0; //@ bug out-of-bounds
    }
    squares[0] = 1; //@ safe out-of-bounds
    return squares[0] - 1;
}
