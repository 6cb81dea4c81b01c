/* Characters index a table; a plain char may be negative, and bytes are put together by shifts. */
/* Fails with: b\xe9, d\xe9 */
#include <stdint.h>
#include <stdio.h>

static unsigned counts[256];

int main(void)
{
    signed char text[4] = {0};
    int mode = getchar();

    if (fread(text, 1, sizeof text, stdin) == 0) {
        return 1;
    }
    uint8_t first = (uint8_t)text[0];
    if (mode == 'a') {
        counts[first]++; //@ safe out-of-bounds
    } else if (mode == 'b') {
        counts[text[0]]++; //@ bug out-of-bounds
    } else if (mode == 'c') {
        counts[0] = (uint32_t)first << 24;   //@ safe invalid-shift
        counts[1] = (unsigned)(first << 16); //@ safe invalid-shift
    } else if (mode == 'd') {
        counts[0] = (unsigned)(first << 24); //@ bug invalid-shift
    }
    return 0;
}
