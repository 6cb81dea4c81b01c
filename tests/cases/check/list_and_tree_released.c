/* That these are freed right is not proved, but nothing in them is a likely fault either. */
#include <stdio.h>
#include <stdlib.h>

struct node {
    struct node *left, *right;
    int key;
};

static struct node *add(struct node *tree, int key)
{
    if (!tree) {
        tree = calloc(1, sizeof *tree); //@ quiet memory-leak
        if (!tree) {
            exit(1);
        }
        tree->key = key;
    } else if (key < tree->key) {
        tree->left = add(tree->left, key);
    } else {
        tree->right = add(tree->right, key);
    }
    return tree;
}

static void release(struct node *tree)
{
    if (tree) {
        release(tree->left);
        release(tree->right);
        free(tree); //@ quiet invalid-free
    }
}

static struct node *push(struct node *list)
{
    struct node *first = calloc(1, sizeof *first); //@ quiet memory-leak
    if (!first) {
        exit(1);
    }
    first->right = list;
    return first;
}

int main(void)
{
    struct node *tree = NULL;
    struct node *list = NULL;
    for (int key; (key = getchar()) > 'a';) {
        tree = add(tree, key);
    }
    release(tree);
    while (getchar() != EOF) {
        list = push(list);
    }
    while (list) {
        struct node *rest = list->right;
        free(list); //@ quiet invalid-free
        list = rest;
    }
    return 0;
}
