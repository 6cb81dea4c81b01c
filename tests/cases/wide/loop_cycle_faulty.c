/* Loops that come back to where they were, or pass their end. */
#include <stdio.h>
#include <string.h>

static int slot;

static int common_divisor(int a, int b)
{
    while (a != b) { //@ bug non-termination
        if (a > b)
            a -= b;
        else
            b -= a;
    }
    return a;
}

static int count_commas(const char *text)
{
    int odd = 0;
    while ((text = strchr(text, ','))) //@ bug non-termination
        odd ^= 1;
    return odd;
}

int main(void)
{
    char line[32];
    int first = getchar();
    int second = getchar();
    if (first < 0 || second < 0 || !fgets(line, sizeof line, stdin))
        return 1;
    while (slot != first) //@ bug non-termination
        slot = (slot + 1) % 16;
    for (int bits = second - 100; bits;) //@ bug non-termination
        bits >>= 1;
    for (size_t left = (size_t)second; left > 0;) //@ bug non-termination
        left -= 4;
    float level = 0;
    if (second == 'f')
        while (level != 1) //@ bug non-termination
            level += 0.1F;
    while (scanf("%31s", line) != 1) //@ bug non-termination
        puts("again");
    return common_divisor(getchar() & 63, second) + count_commas(line);
}
