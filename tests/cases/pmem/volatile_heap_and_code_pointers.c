/* A heap address and a function address are saved in the pool, where they
 * mean nothing to the next process. The correct twin saves offset and tag. */
#include <libpmemobj.h>
#include <stdlib.h>

struct index {
    char *name;
    int (*compare)(long, long);
    uint64_t name_offset;
    int compare_tag;
};

static int ascending(long a, long b)
{
    return (a > b) - (a < b);
}

static void describe_correct(PMEMobjpool *pop, struct index *index)
{
    PMEMoid name;
    if (pmemobj_zalloc(pop, &name, 32, 1) != 0)
        abort();
    index->name_offset = name.off; //@ safe pm-volatile-pointer
    index->compare_tag = 1;        //@ safe pm-volatile-pointer
    index->name = NULL;            //@ safe pm-volatile-pointer
    pmemobj_persist(pop, index, sizeof(*index));
}

static void describe_faulty(PMEMobjpool *pop, struct index *index)
{
    char *name = calloc(32, 1);
    if (name == NULL)
        abort();
    index->name = name;         //@ bug pm-volatile-pointer
    index->compare = ascending; //@ bug pm-volatile-pointer
    pmemobj_persist(pop, index, sizeof(*index));
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (pop == NULL)
        return 1;
    struct index *index = pmemobj_direct(pmemobj_root(pop, sizeof(*index)));
    if (index == NULL)
        abort();

    describe_correct(pop, index);
    describe_faulty(pop, index);

    free(index->name);
    pmemobj_close(pop);
    return 0;
}
