/* Loops that count to a constant go wrong only after far more trips than can be followed. */
/* Fails with: a, b, c, d, eu */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct item {
    int label;
    struct item *next;
};

static char big[500000];

static void read_newest_label(void)
{
    struct item *head = NULL;
    for (int key; (key = getchar()) != EOF;) {
        struct item *item = malloc(sizeof *item);
        if (!item) {
            exit(1);
        }
        if (key != 'u') {
            item->label = key;
        }
        item->next = head;
        head = item;
        if (key == 'd') {
            head = item->next;
            free(item);
        }
    }
    if (head && head->label) { //@ bug uninitialized
        puts("labelled");
    }
    exit(0);
}

int main(void)
{
    int mode = getchar();
    int total = 0;
    char text[16] = "";
    for (int i = 0; mode == 'a' && i < 3000000; i++) {
        total += 1000; //@ bug signed-overflow
    }
    if (mode == 'b') {
        for (int i = 0; i < 600000; i++) {
            big[i] = 1; //@ bug out-of-bounds
        }
    } else if (mode == 'c') {
        for (int i = 0; i < 1000000; i++) {
            assert(i != 777777); //@ bug assertion
        }
    } else if (mode == 'd') {
        for (int i = 0; i < mode; i++) {
            strcat(text, "ab"); //@ bug out-of-bounds
        }
    } else if (mode == 'e') {
        read_newest_label();
    }
    return total > 0;
}
