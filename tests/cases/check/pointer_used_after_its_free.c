/* The very pointer that was freed is used again, though its block is one of many. */
/* Fails with: axyz, b\x00 */
#include <stdio.h>
#include <stdlib.h>

struct node {
    struct node *next;
};

static void release_list(void)
{
    struct node *head = NULL;
    while (getchar() != EOF) {
        struct node *node = malloc(sizeof *node);
        if (!node) {
            exit(1);
        }
        node->next = head;
        head = node;
    }
    while (head) {
        free(head);
        head = head->next; //@ certain use-after-free
    }
}

static void release_slots(int index)
{
    char *slots[4];
    for (int i = 0; i < 4; i++) {
        slots[i] = malloc(8);
        if (!slots[i]) {
            exit(1);
        }
    }
    free(slots[index & 3]); //@ safe invalid-free
    free(slots[0]);         //@ bug invalid-free
}

static int at_address(const char *zero, long address)
{
    return *(const int *)(zero + address); //@ safe null-dereference
}

int main(void)
{
    int mode = getchar();
    if (mode == 'a') {
        release_list();
    } else if (mode == 'b') {
        release_slots(getchar());
    }
    return mode == 'c' ? at_address(NULL, (long)&mode) : 0;
}
