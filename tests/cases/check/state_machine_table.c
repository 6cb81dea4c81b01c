/* A table drives a scanner. One state has no name, and one is never entered. */
/* Fails with: ba1 */
#include <stdio.h>

enum state {
    START,
    WORD,
    NUMBER,
    BROKEN,
    RETIRED
};

static const unsigned char next[4][3] = {
    {WORD, NUMBER, START},
    {WORD, BROKEN, START},
    {BROKEN, NUMBER, START},
    {BROKEN, BROKEN, BROKEN},
};

static const char *const names[] = {"start", "word", "number"};

static int class_of(int c)
{
    if (c >= 'a' && c <= 'z') {
        return 0;
    }
    return c >= '0' && c <= '9' ? 1 : 2;
}

int main(void)
{
    int mode = getchar();
    int state = START;

    for (int c = getchar(); c != EOF; c = getchar()) {
        state = next[state][class_of(c)]; //@ safe out-of-bounds
    }
    switch (state) {
    case RETIRED:
        puts("retired"); //@ certain dead-code
        break;
    case BROKEN:
        puts("broken"); //@ safe dead-code
        break;
    default:
        puts(names[state]); //@ safe out-of-bounds
        break;
    }
    if (mode == 'b') {
        puts(names[state]); //@ bug out-of-bounds
    }
    return 0;
}
