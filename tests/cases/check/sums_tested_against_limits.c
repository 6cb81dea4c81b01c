/* A test of a sum or a quotient bounds each of its parts. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

static unsigned add_records(const unsigned char *bytes, size_t size)
{
    unsigned sum = 0;
    for (size_t at = 0; at + 2 <= size;) {
        size_t length = bytes[at + 1]; //@ safe out-of-bounds
        if (at + 2 + length > size) {
            break;
        }
        for (size_t i = 0; i < length; i++) {
            sum += bytes[at + 2 + i]; //@ safe out-of-bounds
        }
        at += 2 + length;
    }
    return sum;
}

static int parse(const char *text)
{
    int value = 0;
    for (; *text >= '0' && *text <= '9'; text++) {
        int digit = *text - '0';
        if (value > (INT_MAX - digit) / 10) {
            return -1;
        }
        value = (value * 10) + digit; //@ safe signed-overflow
    }
    return value;
}

static void mirror(char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < length / 2; i++) {
        text[i] = text[length - 1 - i]; //@ safe out-of-bounds
    }
}

int main(void)
{
    unsigned char frame[64];
    char line[40];
    if (!fgets(line, sizeof line, stdin)) {
        return 1;
    }
    int value = parse(line);
    mirror(line);
    return add_records(frame, fread(frame, 1, sizeof frame, stdin)) == (unsigned)value;
}
