/* One pointer keeps pace with another. */
/* Fails with: aaaaaaaaaaaaaaa */
#include <stdio.h>

static void copy(char *to, const char *from)
{
    while ((*to++ = *from++)) { //@ safe out-of-bounds
    }
}

static void escape(char *to, const char *from)
{
    for (; *from; from++) {
        if (*from == '"') {
            *to++ = '\\'; //@ safe out-of-bounds
        }
        *to++ = *from; //@ safe out-of-bounds
    }
    *to = 0; //@ safe out-of-bounds
}

static void squeeze(char *text)
{
    char *to = text;
    for (char c; (c = *text++);) { //@ safe out-of-bounds
        if (c != ' ') {
            *to++ = c; //@ safe out-of-bounds
        }
    }
    *to = 0; //@ safe out-of-bounds
}

int main(void)
{
    char line[16];
    char same[16];
    char twice[31];
    char less[15];
    if (!fgets(line, sizeof line, stdin)) {
        return 1;
    }
    copy(same, line);
    puts(same); //@ safe out-of-bounds
    escape(twice, line);
    char *to = less;
    for (const char *from = line; *from;) {
        *to++ = *from++; //@ safe out-of-bounds
    }
    *to = 0; //@ bug out-of-bounds
    squeeze(line);
    return 0;
}
