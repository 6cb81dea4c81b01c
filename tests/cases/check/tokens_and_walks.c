/* Walks and searches within a string stay before its end. */
#include <stdio.h>
#include <string.h>

static int count_words(const char *text)
{
    int count = 0;
    while (*text) {            //@ safe out-of-bounds
        while (*text == ' ') { //@ safe out-of-bounds
            text++;
        }
        count += count < 99 && *text;
        while (*text && *text != ' ') { //@ safe out-of-bounds
            text++;
        }
    }
    return count;
}

int main(void)
{
    char line[64];
    char word[] = {(char)getchar(), (char)getchar(), (char)getchar(), 0};
    char *rest;
    if (!fgets(line, sizeof line, stdin)) {
        return 1;
    }
    for (char *token = strtok_r(line, ",", &rest); token; token = strtok_r(NULL, ",", &rest)) {
        puts(token); //@ safe out-of-bounds
    }
    return count_words(word);
}
