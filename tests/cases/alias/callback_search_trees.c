/* libc keeps the program's pointers in a tree, a hash table and a queue, and hands them back. */
#include <search.h>
#include "probe.h"

struct element {
    struct element *next, *previous;
};

static int low = 1, high = 2, untouched;
static void *visited, *compared;

static int compare(const void *left, const void *right)
{
    compared = (void *)right;
    return *(const int *)left - *(const int *)right;
}

static void visit(const void *node, VISIT order, int depth)
{
    if (order == leaf)
        visited = *(void *const *)node;
}

int main(void)
{
    void *root = 0;
    int key = 2;
    struct element head = {0}, tail = {0};
    tsearch(&low, &root, compare);
    tsearch(&high, &root, compare);
    void **found = tfind(&key, &root, compare);
    twalk(root, visit);
    hcreate(8);
    hsearch((ENTRY){"low", &low}, ENTER);
    insque(&tail, &head);

    MAYALIAS(*found, &high);
    MAYALIAS(compared, &high);
    MAYALIAS(visited, &high);
    MAYALIAS(hsearch((ENTRY){"low", 0}, FIND)->data, &low);
    MAYALIAS(head.next, &tail);
    NOALIAS(*found, &untouched);
    return 0;
}
