/* A short list and a small array of strings are freed block by block, one of them not quite. */
/* Fails with: b */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *next;
};

static void use_list(void)
{
    struct node *head = NULL;
    for (int i = 0; i < 10; i++) {
        struct node *node = malloc(sizeof *node); //@ safe memory-leak
        if (!node) {
            exit(1);
        }
        node->next = head;
        head = node;
    }
    while (head) {
        struct node *next = head->next; //@ safe use-after-free
        free(head);                     //@ safe invalid-free
        head = next;
    }
}

static void use_names(void)
{
    char *names[8];
    for (int i = 0; i < 8; i++) {
        names[i] = strdup("name"); //@ bug memory-leak
        if (!names[i]) {
            exit(1);
        }
    }
    for (int i = 1; i < 8; i++) {
        free(names[i]); //@ safe invalid-free
    }
}

int main(void)
{
    if (getchar() == 'b') {
        use_names();
    } else {
        use_list();
    }
    return 0;
}
