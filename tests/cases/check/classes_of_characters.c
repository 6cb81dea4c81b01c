/* What <ctype.h> says of a character holds for it afterwards. */
/* Fails with: \n:, \nf */
#include <ctype.h>
#include <stdio.h>

static char letters[26], digits[10], nibbles[16], too_few[15];

static int nibble(int c)
{
    if (!isxdigit(c)) {
        return -1;
    }
    return isdigit(c) ? c - '0' : tolower(c) - 'a' + 10;
}

static void count_letters(const char *text)
{
    for (; *text; text++) {
        if (isalpha((unsigned char)*text)) {
            letters[toupper((unsigned char)*text) - 'A'] = 1; //@ safe out-of-bounds
        }
    }
}

int main(void)
{
    char line[32];
    if (!fgets(line, sizeof line, stdin)) {
        return 1;
    }
    count_letters(line);
    int c = getchar();
    if (isdigit(c)) {
        digits[c - '0'] = 1; //@ safe out-of-bounds
    }
    if (ispunct(c) && c >= '0') {
        digits[c - '0'] = 1; //@ bug out-of-bounds
    }
    int value = nibble(c);
    if (value >= 0) {
        nibbles[value] = 1; //@ safe out-of-bounds
        too_few[value] = 1; //@ bug out-of-bounds
    }
    return 0;
}
