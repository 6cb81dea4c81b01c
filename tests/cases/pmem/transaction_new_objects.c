/* Only what the transaction itself allocates needs no snapshot. */
#include <libpmemobj.h>

struct table {
    size_t size;
    PMEMoid slots[];
};

static int construct(PMEMobjpool *pop, void *object, void *argument)
{
    struct table *table = object;
    table->size = 4; //@ safe pm-unlogged-store
    pmemobj_persist(pop, table, sizeof *table);
    return 0;
}

static void copy(PMEMobjpool *pop, const struct table *old)
{
    TX_BEGIN(pop)
    {
        PMEMoid made = pmemobj_tx_zalloc(256, 1);
        for (size_t i = 0; i < old->size; i++) {
            struct table *table = pmemobj_direct(made);
            table->slots[i] = old->slots[i]; //@ safe pm-unlogged-store
        }
    }
    TX_END
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (!pop)
        return 1;
    TX_BEGIN(pop)
    {
        PMEMoid atomic;
        if (pmemobj_alloc(pop, &atomic, 256, 1, construct, NULL))
            pmemobj_tx_abort(ENOMEM);
        struct table *table = pmemobj_direct(atomic);
        table->size = 3; //@ bug pm-unlogged-store
        table = pmemobj_direct(pmemobj_tx_xalloc(256, 1, POBJ_XALLOC_NO_FLUSH));
        table->size = 2; //@ bug pm-unflushed-store
    }
    TX_END
    copy(pop, pmemobj_direct(pmemobj_first(pop)));
    pmemobj_close(pop);
    return 0;
}
