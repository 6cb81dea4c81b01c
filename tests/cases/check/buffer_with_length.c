/* A struct holds its bytes and their count; one of two appenders tests the count too late. */
/* Fails with: b0123456789abcdefg */
#include <stdio.h>

struct line {
    size_t length;
    char bytes[16];
};

static int append(struct line *line, int c)
{
    if (line->length >= sizeof line->bytes) {
        return -1;
    }
    line->bytes[line->length++] = (char)c; //@ safe out-of-bounds
    return 0;
}

static int append_late(struct line *line, int c)
{
    if (line->length > sizeof line->bytes) {
        return -1;
    }
    line->bytes[line->length++] = (char)c; //@ bug out-of-bounds
    return 0;
}

int main(void)
{
    struct line line = {0};
    int mode = getchar();
    int c;

    while ((c = getchar()) != EOF) {
        if ((mode == 'a' ? append(&line, c) : append_late(&line, c)) != 0) {
            return 1;
        }
    }
    return line.length == 0;
}
