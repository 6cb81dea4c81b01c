/* A libpmem2 mapping and a heap buffer are filled by nested loops of
 * different sizes: 4 x 3 writes to the mapping, 4 x 7 to the heap. */
#include <fcntl.h>
#include <libpmem2.h>
#include <stdlib.h>
#include <unistd.h>

static void put(int *cells, int index, int value)
{
    cells[index] = value; //@ store weak 0.3
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    int fd = open(argv[1], O_RDWR | O_CREAT, 0600);
    if (fd < 0 || ftruncate(fd, 65536) != 0)
        return 1;
    struct pmem2_config *config;
    struct pmem2_source *source;
    struct pmem2_map *map;
    if (pmem2_config_new(&config) != 0 ||
        pmem2_config_set_required_store_granularity(
            config, PMEM2_GRANULARITY_PAGE) != 0 ||
        pmem2_source_from_fd(&source, fd) != 0 ||
        pmem2_map_new(&map, config, source) != 0)
        return 1;
    int *summary = pmem2_map_get_address(map);
    pmem2_persist_fn persist = pmem2_get_persist_fn(map);
    int *detail = calloc(28, sizeof(int));
    if (detail == NULL)
        abort();

    for (int row = 0; row < 4; row++) {
        for (int col = 0; col < 3; col++)
            put(summary, row * 3 + col, row);
        for (int col = 0; col < 7; col++)
            put(detail, row * 7 + col, col);
    }
    summary[12] = 1; //@ store strong
    persist(summary, 13 * sizeof(int));

    int sum = summary[11]; //@ load strong
    sum += detail[27];     //@ load not

    free(detail);
    pmem2_map_delete(&map);
    pmem2_source_delete(&source);
    pmem2_config_delete(&config);
    close(fd);
    return sum == 9 ? 0 : 1;
}
