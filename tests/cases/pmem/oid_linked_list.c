/* A persistent list linked by PMEMoid is copied into a heap list. */
#include <libpmemobj.h>
#include <stdlib.h>

struct item {
    PMEMoid next;
    int value;
};

struct mirror {
    struct mirror *next;
    int value;
};

static void build(PMEMobjpool *pop, PMEMoid *link, int count)
{
    for (int i = 1; i <= count; i++) {
        if (pmemobj_zalloc(pop, link, sizeof(struct item), 1) != 0)
            abort();
        struct item *item = pmemobj_direct(*link);
        item->value = i; //@ store strong
        pmemobj_persist(pop, &item->value, sizeof(item->value));
        link = &item->next;
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (pop == NULL)
        return 1;
    PMEMoid *head = pmemobj_direct(pmemobj_root(pop, sizeof(PMEMoid)));
    if (head == NULL)
        abort();
    build(pop, head, 5);

    struct mirror *top = NULL;
    struct item *item = pmemobj_direct(*head);
    while (item != NULL) {
        int value = item->value; //@ load strong
        struct mirror *copy = malloc(sizeof(*copy));
        if (copy == NULL)
            abort();
        copy->value = value; //@ store not
        copy->next = top;    //@ store not
        top = copy;
        item = pmemobj_direct(item->next);
    }

    int sum = 0;
    while (top != NULL) {
        struct mirror *rest = top->next; //@ load not
        sum += top->value;               //@ load not
        free(top);
        top = rest;
    }
    pmemobj_close(pop);
    return sum == 15 ? 0 : 1;
}
