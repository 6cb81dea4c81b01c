/* Text of any length, by `getline` and by hand, and blocks cut from a pool. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char pool[1024];
static size_t used;

static void *cut(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > sizeof pool - used) {
        return NULL;
    }
    used += size;
    return pool + used - size;
}

static void echo_lines(void)
{
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) { //@ safe memory-leak
        puts(line);
    }
    free(line); //@ safe invalid-free
}

static void read_rest(void)
{
    size_t room = 16;
    size_t count = 0;
    char *text = malloc(room);
    for (int c; text && (c = getchar()) != EOF;) {
        if (count + 1 == room) {
            char *larger = realloc(text, room * 2);
            if (!larger) {
                break;
            }
            text = larger;
            room *= 2;
        }
        text[count++] = (char)c; //@ safe out-of-bounds
    }
    free(text); //@ safe invalid-free
}

int main(void)
{
    unsigned size;
    char *block = scanf("%u", &size) == 1 ? cut(size) : NULL;
    if (block) {
        memset(block, 0, size); //@ safe out-of-bounds
    }
    echo_lines();
    read_rest();
    return 0;
}
