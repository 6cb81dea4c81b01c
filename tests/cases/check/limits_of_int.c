/* The classic overflows: a midpoint, a negation, a quotient, and a size that is cut short. */
/* Fails with: b2000000000 2100000000, c-2147483648 0, d-2147483648 -1, f70000 0 */
#include <limits.h>
#include <stdio.h>

int main(void)
{
    int mode = getchar();
    int low;
    int high;
    unsigned short port = 0;

    if (scanf("%d %d", &low, &high) != 2) {
        return 2;
    }
    if (mode == 'a' && low >= 0 && high >= 0) {
        printf("%d\n", high - low);                    //@ safe signed-overflow
        printf("%lld\n", ((long long)low + high) / 2); //@ safe signed-overflow
    } else if (mode == 'b' && low >= 0 && low < high) {
        printf("%d\n", (low + high) / 2); //@ bug signed-overflow
    } else if (mode == 'c') {
        printf("%d\n", low < 0 ? -low : low); //@ bug signed-overflow
    } else if (mode == 'd' && high != 0) {
        printf("%d\n", low / high); //@ bug signed-overflow
    } else if (mode == 'e' && low > 0 && low <= USHRT_MAX) {
        port = low; //@ safe narrowing
    } else if (mode == 'f' && low > 0) {
        port = low; //@ bug narrowing
    } else if (mode == 'g' && low != INT_MIN) {
        printf("%d\n", -low); //@ safe signed-overflow
    }
    return port == 80;
}
