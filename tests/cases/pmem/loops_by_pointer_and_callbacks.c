/* Long loops that no range of a counter counts, and an argument that a library hands on. */
#include <libpmemobj.h>
#include <stdlib.h>

static void walked(long *cell)
{
    *cell = 1; //@ store weak 0.75
}

static void counted_down(long *cell)
{
    *cell = 2; //@ store weak 0.2
}

static int construct(PMEMobjpool *pop, void *object, void *argument)
{
    long value = *(long *)argument; //@ load weak 0.2
    pmemobj_memcpy_persist(pop, object, &value, sizeof value);
    return 0;
}

int main(int argc, char **argv)
{
    static long near[3000];
    static long few[1000];
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (!pop)
        return 1;
    long *root = pmemobj_direct(pmemobj_root(pop, sizeof *root));
    for (const long *at = near; at < near + 3000; at++)
        walked(root);
    for (long *at = few; at != few + 1000; at++)
        walked(at);
    int left = 1000;
    while (left--)
        counted_down(root);
    for (int i = 0; i < 4000; i++)
        counted_down(few);
    pmemobj_persist(pop, root, sizeof *root);

    for (int i = 0; i < 4; i++)
        pmemobj_alloc(pop, NULL, sizeof(long), 1, construct, few);
    pmemobj_alloc(pop, NULL, sizeof(long), 1, construct, root);
    pmemobj_close(pop);
    return 0;
}
