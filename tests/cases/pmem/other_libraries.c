/* memkind's kinds, libpmemlog's walk, and libpmem2's anonymous source. */
#include <libpmem2.h>
#include <libpmemlog.h>
#include <memkind.h>
#include <stdlib.h>

static long *obtain(memkind_t kind)
{
    long *cell = memkind_malloc(kind, sizeof *cell);
    if (!cell)
        abort();
    return cell;
}

static void clear(long *cell)
{
    *cell = 0; //@ store weak 0.5
}

static int add_chunk(const void *chunk, size_t size, void *sum)
{
    long first = *(const unsigned char *)chunk; //@ load strong
    *(long *)sum = first;                       //@ store not
    return 1;
}

static long *map_anonymous(void)
{
    struct pmem2_config *config;
    struct pmem2_source *source;
    struct pmem2_map *map;
    if (pmem2_config_new(&config) || pmem2_source_from_anon(&source, 4096) ||
        pmem2_config_set_required_store_granularity(config, PMEM2_GRANULARITY_PAGE) ||
        pmem2_map_new(&map, config, source))
        abort();
    return pmem2_map_get_address(map);
}

int main(int argc, char **argv)
{
    memkind_t tier;
    if (argc < 2 || memkind_create_pmem(".", MEMKIND_PMEM_MIN_SIZE, &tier) != 0)
        return 2;
    long *far = obtain(tier);
    long *near = obtain(MEMKIND_DEFAULT);
    *far = 1;  //@ store strong
    *near = 2; //@ store not
    clear(far);
    clear(near);
    far = memkind_realloc(NULL, far, 64);
    if (!far)
        abort();
    far[1] = (long)near; //@ store strong
    memkind_free(tier, far);
    memkind_free(MEMKIND_DEFAULT, near);

    long *pages = map_anonymous();
    *pages = 3; //@ store not

    PMEMlogpool *log = pmemlog_create(argv[1], PMEMLOG_MIN_POOL, 0600);
    if (!log || pmemlog_append(log, "a", 1) != 0)
        return 1;
    long sum = 0;
    pmemlog_walk(log, 0, add_chunk, &sum);
    pmemlog_close(log);
    return sum == 'a' ? 0 : 1;
}
