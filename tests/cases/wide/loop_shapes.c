/* Loops as people write them, all of which end or are meant not to. */
#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned numbers(unsigned a, unsigned b, int n)
{
    unsigned sum = 0;
    for (unsigned x = a; x; x &= x - 1) //@ safe non-termination
        sum++;
    for (unsigned x = a; x; x >>= 1) //@ safe non-termination
        sum++;
    for (unsigned bit = 1; bit; bit <<= 1) //@ safe non-termination
        sum += a & bit;
    int rest = n;
    do { //@ safe non-termination
        rest /= 10;
    } while (rest);
    for (unsigned left = a; left >= 7;) //@ safe non-termination
        left -= 7;
    for (int left = n; left-- > 0;) //@ safe non-termination
        sum++;
    for (unsigned left = a; left--;) //@ safe non-termination
        sum++;
    for (unsigned i = a; i != b; i++) //@ safe non-termination
        sum++;
    for (int i = n; i >= 0; i--) //@ safe non-termination
        sum++;
    for (unsigned left = a; left > 0;) { //@ safe non-termination
        unsigned chunk = left < 512 ? left : 512;
        left -= chunk;
    }
    for (unsigned x = a; x > 1;) { //@ safe non-termination
        if (x % 2)
            x--;
        else
            x /= 2;
    }
    while (b) { //@ safe non-termination
        unsigned remainder = a % b;
        a = b;
        b = remainder;
    }
    return sum + a;
}

static int texts(char *text)
{
    int count = 0;
    for (const char *at = text; *at; at++) //@ safe non-termination
        count ^= *at;
    for (size_t i = 0; text[i]; i++) //@ safe non-termination
        count ^= 1;
    for (size_t i = 0; i < strlen(text); i++) //@ safe non-termination
        count ^= 2;
    const char *end = text + strlen(text);
    for (const char *at = text; at < end; at += 2) //@ safe non-termination
        count ^= 4;
    for (const char *at = text; at != end; at++) //@ safe non-termination
        count ^= 8;
    for (int i = 0, j = (int)strlen(text) - 1; i < j;) { //@ safe non-termination
        if (!isalpha((unsigned char)text[i]))
            i++;
        else
            j--;
    }
    while (*text++) //@ safe non-termination
        count ^= 16;
    return count;
}

static volatile sig_atomic_t stopped;
static int level;

static void stop(int number)
{
    stopped = number;
}

static void serve(void)
{
    char line[40];
    while (fgets(line, sizeof line, stdin)) //@ safe non-termination
        puts(line);
    for (level = 0; level < 5000; level++) //@ safe non-termination
        putchar('.');
    signal(SIGINT, stop);
    while (!stopped) //@ safe non-termination
        continue;
    while (1) //@ safe non-termination
        if (getchar() == 'q')
            break;
    for (;;) //@ safe non-termination
        puts("idle");
}

int main(int argc, char **argv)
{
    if (argc < 2)
        serve();
    return texts(argv[1]) && numbers((unsigned)rand() * 3, (unsigned)rand(), atoi(argv[1]));
}
