/* sizeof(pointer) is passed where sizeof(*pointer) was meant, so a field two
 * cache lines into the record is never flushed. */
#include <libpmem.h>
#include <stddef.h>

struct record {
    long key;
    char text[120];
    long checksum;
};

static void save_correct(struct record *record, long key)
{
    record->key = key;       //@ safe pm-unflushed-store
    record->checksum = ~key; //@ safe pm-unflushed-store
    pmem_persist(record, sizeof(*record));
}

static void save_faulty(struct record *record, long key)
{
    record->key = key;       //@ safe pm-unflushed-store
    record->checksum = ~key; //@ bug pm-unflushed-store
    pmem_persist(record, sizeof(record));
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    size_t length;
    int is_pmem;
    struct record *records = pmem_map_file(argv[1], 4096, PMEM_FILE_CREATE,
                                           0600, &length, &is_pmem);
    if (records == NULL)
        return 1;

    save_correct(&records[0], 11);
    save_faulty(&records[8], 12);

    pmem_unmap(records, length);
    return 0;
}
