/* Addresses that are not constant: indices, walking pointers, lengths and strings. */
#include <libpmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct journal {
    size_t count;
    char title[64];
    long entries[100];
};

static void fill(int *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = (int)i; //@ safe pm-unflushed-store
    pmem_persist(cells, count * sizeof *cells);
}

static void fill_short(int *cells, size_t count)
{
    for (size_t i = 0; i <= count; i++)
        cells[i] = (int)i; //@ bug pm-unflushed-store
    pmem_persist(cells, count * sizeof *cells);
}

static void walk(long *first, long *end)
{
    for (long *at = first; at < end; at++)
        *at = 1; //@ safe pm-unflushed-store
    pmem_persist(first, (size_t)((char *)end - (char *)first));
}

static void flush_each(long *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cells[i] = 2; //@ safe pm-unflushed-store
        pmem_flush(&cells[i], sizeof cells[i]);
    }
    pmem_drain();
}

static void copy_letters(char *to, const char *from)
{
    size_t length = 0;
    for (; *from; from++)
        if (*from != '/')
            to[length++] = *from;
    pmem_persist(to, length);
}

static void append(struct journal *journal, long value)
{
    journal->entries[journal->count] = value; //@ safe pm-unflushed-store
    pmem_persist(&journal->entries[journal->count], sizeof value);
    journal->count++; //@ safe pm-unflushed-store
    pmem_persist(&journal->count, sizeof journal->count);
}

static void name(struct journal *journal, const char *title)
{
    snprintf(journal->title, sizeof journal->title, "%s", title); //@ safe pm-unflushed-store
    pmem_persist(journal->title, sizeof journal->title);
}

static void copy_text(char *to, char *other, const char *text)
{
    strcpy(to, text); //@ safe pm-unflushed-store
    pmem_persist(to, strlen(text) + 1);
    strcpy(other, text); //@ bug pm-unflushed-store
    pmem_persist(other, strlen(text));
}

static void update(long *cell, long value)
{
    int changed = 0;
    if (*cell != value) {
        *cell = value; //@ safe pm-unflushed-store
        changed = 1;
    }
    if (changed)
        pmem_persist(cell, sizeof *cell);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    size_t length;
    int is_pmem;
    char *map = pmem_map_file(argv[1], 1 << 20, PMEM_FILE_CREATE, 0600, &length, &is_pmem);
    if (!map)
        return 1;
    size_t count = strlen(argv[1]);

    sprintf(map, "%d", argc); //@ safe pm-unflushed-store
    if (is_pmem)
        pmem_persist(map, length);
    else
        pmem_msync(map, length);

    fill((int *)(map + 4096), count);
    walk((long *)(map + 8192), (long *)(map + 8192) + count);
    flush_each((long *)(map + 16384), count);
    copy_letters(map + 32768, argv[1]);
    append((struct journal *)(map + 65536), 7);
    name((struct journal *)(map + 65536), argv[1]);
    update((long *)(map + 70000), argc);
    copy_text(map + 131072, map + 262144, argv[1]);
    fill_short((int *)(map + 524288), count);
    pmem_unmap(map, length);
    return 0;
}
