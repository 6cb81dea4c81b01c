/* A search sets its result and a flag together; an average needs at least one item. */
/* Fails with: bq, c */
#include <stdio.h>

static const char vowels[] = "aeiou";

static int with_flag(int key)
{
    int found = 0;
    int position;

    for (int i = 0; vowels[i] && !found; i++) { //@ safe out-of-bounds
        if (vowels[i] == key) {
            position = i;
            found = 1;
        }
    }
    if (found) {
        return position + 1; //@ safe uninitialized
    }
    return 0;
}

static int without_flag(int key)
{
    int position;

    for (int i = 0; vowels[i]; i++) {
        if (vowels[i] == key) {
            position = i;
        }
    }
    return position > 2 ? 1 : 0; //@ bug uninitialized
}

static unsigned average(int guarded)
{
    unsigned sum = 0;
    unsigned count = 0;

    for (int c = getchar(); c != EOF; c = getchar()) {
        sum += (unsigned)c;
        count++;
    }
    if (guarded) {
        return count ? sum / count : 0; //@ safe division-by-zero
    }
    return sum / count; //@ bug division-by-zero
}

int main(void)
{
    int mode = getchar();

    if (mode == 'a' || mode == 'b') {
        return mode == 'a' ? with_flag(getchar()) : without_flag(getchar());
    }
    return average(mode == 'd') > 9;
}
