/* Entries of a log that are left dirty. Later flushes, which are there for other stores and have
 * indices that nothing bounds, do not hide them. */
#include <libpmem.h>
#include <stddef.h>

struct entry {
    long key;
    char text[120];
};

struct log {
    size_t tail;
    char padding[56];
    struct entry entries[16];
};

static void append(struct log *log, long key)
{
    struct entry *entry = &log->entries[log->tail];
    entry->key = key; //@ safe pm-unflushed-store
    pmem_persist(entry, sizeof *entry);
    log->tail++; //@ safe pm-unflushed-store
    pmem_persist(&log->tail, sizeof log->tail);
}

static void forget_tail(struct log *log)
{
    log->tail++; //@ bug pm-unflushed-store
}

static void forget_entry(struct log *log, long key)
{
    log->entries[log->tail].key = key; //@ bug pm-unflushed-store
    log->tail++;                       //@ safe pm-unflushed-store
    pmem_persist(&log->tail, sizeof log->tail);
}

static void flush_first(struct log *log, long key)
{
    log->entries[log->tail].key = key; //@ bug pm-unflushed-store
    pmem_persist(log->entries, sizeof *log->entries);
}

static void flush_next(struct log *log, long key)
{
    size_t tail = log->tail;
    log->entries[tail].key = key; //@ bug pm-unflushed-store
    pmem_persist(&log->entries[tail + 1], sizeof *log->entries);
}

static void fill(long *cells, int left)
{
    if (left == 0)
        return;
    *cells = left; //@ safe pm-unflushed-store
    fill(cells + 1, left - 1);
    pmem_persist(cells, sizeof *cells);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    struct log *logs = pmem_map_file(argv[1], 1 << 16, PMEM_FILE_CREATE, 0600, NULL, NULL);
    if (!logs)
        return 1;
    forget_entry(&logs[1], 1);
    flush_first(&logs[2], 2);
    flush_next(&logs[3], 3);
    fill(&logs[5].entries[0].key, 8);
    forget_tail(&logs[4]);
    for (int i = 0; i < 3; i++)
        append(logs, i);
    return pmem_unmap(logs, 1 << 16);
}
