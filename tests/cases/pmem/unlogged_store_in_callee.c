/* A callee changes an existing object that the transaction never added.
 * An object allocated in the same transaction needs no snapshot. */
#include <libpmemobj.h>
#include <stdlib.h>

struct bin {
    long count;
    PMEMoid overflow;
};

static void empty_correct(struct bin *bin)
{
    pmemobj_tx_add_range_direct(bin, sizeof(*bin));
    bin->count = 0; //@ safe pm-unlogged-store
}

static void empty_faulty(struct bin *bin)
{
    bin->count = 0; //@ bug pm-unlogged-store
}

static void spill(struct bin *bin)
{
    PMEMoid oid = pmemobj_tx_zalloc(sizeof(struct bin), 1);
    struct bin *fresh = pmemobj_direct(oid);
    fresh->count = bin->count; //@ safe pm-unlogged-store
    TX_SET_DIRECT(bin, overflow, oid);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (pop == NULL)
        return 1;
    struct bin *bin = pmemobj_direct(pmemobj_root(pop, sizeof(*bin)));
    if (bin == NULL)
        abort();
    bin->count = 9; //@ safe pm-unlogged-store
    pmemobj_persist(pop, bin, sizeof(*bin));

    TX_BEGIN(pop)
    {
        spill(bin);
        empty_correct(bin);
        pmemobj_tx_abort(ECANCELED);
    }
    TX_END
    int restored = bin->count == 9;

    TX_BEGIN(pop)
    {
        spill(bin);
        empty_faulty(bin);
        pmemobj_tx_abort(ECANCELED);
    }
    TX_END
    int lost = bin->count == 0;

    pmemobj_close(pop);
    return restored && lost ? 0 : 1;
}
