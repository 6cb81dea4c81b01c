/* Once the program chooses a locale, a letter may be any character, but a digit is still a digit. */
#include <ctype.h>
#include <locale.h>
#include <stdio.h>

static char letters[26], digits[10];

int main(void)
{
    setlocale(LC_ALL, "");
    int c = getchar();
    if (isdigit(c)) {
        digits[c - '0'] = 1; //@ safe out-of-bounds
    }
    if (islower(c)) {
        letters[c - 'a'] = 1; //@ bug out-of-bounds
    }
    return 0;
}
