/* Two back ends behind function pointers. fill() uses the persistent one
 * twice and the heap one three times. */
#include <libpmemobj.h>
#include <stdlib.h>

struct backend {
    long *(*obtain)(void);
    void (*finish)(long *cell);
};

static PMEMobjpool *pool;

static long *pool_obtain(void)
{
    PMEMoid oid;
    if (pmemobj_zalloc(pool, &oid, sizeof(long), 1) != 0)
        abort();
    return pmemobj_direct(oid);
}

static long *heap_obtain(void)
{
    long *cell = malloc(sizeof(*cell));
    if (cell == NULL)
        abort();
    return cell;
}

static void pool_finish(long *cell)
{
    pmemobj_persist(pool, cell, sizeof(*cell));
}

static void heap_finish(long *cell)
{
    free(cell);
}

static const struct backend durable = {pool_obtain, pool_finish};
static const struct backend scratch = {heap_obtain, heap_finish};

static void fill(const struct backend *backend, long value)
{
    long *cell = backend->obtain();
    *cell = value; //@ store weak 0.4
    backend->finish(cell);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    pool = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (pool == NULL)
        return 1;
    for (int i = 0; i < 2; i++)
        fill(&durable, i);
    for (int i = 0; i < 3; i++)
        fill(&scratch, i);

    long *kept = durable.obtain();
    long *dropped = scratch.obtain();
    *kept = 1;    //@ store strong
    *dropped = 2; //@ store not
    durable.finish(kept);
    scratch.finish(dropped);

    pmemobj_close(pool);
    return 0;
}
