/* Walks that follow one another, with their tests in helpers and in the library. */
/* Fails with: aaaaaaaaaaaaget */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static int is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static int after_number(const char *at)
{
    while (*at == ' ' || *at == '\t') { //@ safe out-of-bounds
        at++;
    }
    while (isdigit((unsigned char)*at)) { //@ safe out-of-bounds
        at++;
    }
    while (is_blank(*at)) { //@ safe out-of-bounds
        at++;
    }
    return *at; //@ safe out-of-bounds
}

static int after_words(const char *at)
{
    at += strspn(at, "a");
    if (strncmp(at, "set", 3) == 0) {
        return at[3]; //@ safe out-of-bounds
    }
    const char *found = strstr(at, "::");
    if (found) {
        return found[2]; //@ safe out-of-bounds
    }
    if (strncmp(at, "get", 3) == 0) {
        for (at += 4; *at == ' ';) { //@ bug out-of-bounds
            at++;
        }
    }
    return 0;
}

int main(void)
{
    char line[16];
    if (!fgets(line, sizeof line, stdin)) {
        return 1;
    }
    return after_number(line) == after_words(line);
}
