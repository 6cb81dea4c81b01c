/* A heap descriptor keeps a pool pointer and a heap pointer in neighbouring
 * fields; a stack array mixes one pool pointer with four others. */
#include <libpmemobj.h>
#include <stdlib.h>

struct table {
    int *rows;
    int *cache;
};

static void insert(PMEMobjpool *pop, const struct table *table, int value)
{
    int *row = table->rows;     //@ load not
    int *cached = table->cache; //@ load not
    *row = value;               //@ store strong
    *cached = value;            //@ store not
    pmemobj_persist(pop, row, sizeof(*row));
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (pop == NULL)
        return 1;
    int *rows = pmemobj_direct(pmemobj_root(pop, 4 * sizeof(int)));
    int *cache = calloc(4, sizeof(int));
    struct table *table = malloc(sizeof(*table));
    if (rows == NULL || cache == NULL || table == NULL)
        abort();

    table->rows = rows;   //@ store not
    table->cache = cache; //@ store not
    insert(pop, table, 6);

    int *sources[5] = {cache, cache + 1, rows, cache + 2, cache + 3};
    int sum = 0;
    for (int i = 0; i < 5; i++) {
        int *source = sources[i];
        sum += *source; //@ load weak 0.2
    }

    free(table);
    free(cache);
    pmemobj_close(pop);
    return sum == 12 ? 0 : 1;
}
