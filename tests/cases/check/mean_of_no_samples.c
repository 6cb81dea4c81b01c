/* A long loop may also end before its first trip. */
/* Fails with: \n */
#include <stdio.h>

int main(void)
{
    int sum = 0;
    int count = 0;
    for (int c; count < 1000 && (c = getchar()) > ' '; count++) {
        sum += c; //@ safe signed-overflow
    }
    return sum / count; //@ bug division-by-zero
}
