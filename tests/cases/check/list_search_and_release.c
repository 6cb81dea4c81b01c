/* A list of any length is searched, and released in the right order or the wrong one. */
/* Fails with: bxy, cxy */
#include <stdio.h>
#include <stdlib.h>

struct node {
    int key;
    struct node *next;
};

static struct node *push(struct node *list, int key)
{
    struct node *node = malloc(sizeof *node);
    if (!node) {
        abort();
    }
    node->key = key; //@ safe null-dereference
    node->next = list;
    return node;
}

static struct node *find(struct node *list, int key)
{
    while (list && list->key != key) { //@ safe null-dereference
        list = list->next;             //@ safe uninitialized
    }
    return list;
}

int main(void)
{
    struct node *list = NULL;
    int mode = getchar();
    int c;

    while ((c = getchar()) != EOF) {
        list = push(list, c);
    }
    if (mode == 'b') {
        printf("%d\n", find(list, 'q')->key); //@ bug null-dereference
    }
    if (mode == 'c') {
        for (struct node *node = list; node; node = node->next) { //@ bug use-after-free
            free(node);
        }
        return 0;
    }
    while (list) {
        struct node *next = list->next; //@ safe null-dereference
        free(list);
        list = next;
    }
    return 0;
}
