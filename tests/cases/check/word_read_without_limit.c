/* Characters are collected by index and by pointer, with a limit and without. */
/* Fails with: b0123456789abcdefghij, c0123456789abcdefghij, d0123456789abcdefghij */
#include <stdio.h>

int main(void)
{
    char word[16];
    int mode = getchar();
    int length = 0;
    int c;

    if (mode == 'a') {
        while (length < (int)sizeof word - 1 && (c = getchar()) != EOF) {
            word[length++] = (char)c; //@ safe out-of-bounds
        }
        word[length] = '\0'; //@ safe out-of-bounds
    } else if (mode == 'b') {
        while ((c = getchar()) != EOF) {
            word[length++] = (char)c; //@ bug out-of-bounds
        }
    } else if (mode == 'c') {
        char *end = word;
        while ((c = getchar()) != EOF) {
            *end++ = (char)c; //@ bug out-of-bounds
        }
    } else if (mode == 'd') {
        while (length < (int)sizeof word && (c = getchar()) != EOF) {
            word[length++] = (char)c; //@ safe out-of-bounds
        }
        word[length] = '\0'; //@ bug out-of-bounds
    }
    return 0;
}
