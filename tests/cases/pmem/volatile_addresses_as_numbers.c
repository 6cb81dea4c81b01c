/* Addresses in DRAM that reach persistent memory as integers, by a weak store, or not at all. */
#include <libpmem.h>
#include <stdint.h>
#include <stdlib.h>

struct record {
    uintptr_t handle;
    uint64_t uses;
    char *buffer;
};

static void keep_address(struct record *record, uintptr_t handle)
{
    record->handle = handle; //@ bug pm-volatile-pointer
}

static void keep_offset(struct record *record, uintptr_t handle)
{
    record->handle = handle; //@ safe pm-volatile-pointer
}

static uintptr_t aligned(const char *address)
{
    return (uintptr_t)address & ~(uintptr_t)7;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    struct record *records = pmem_map_file(argv[1], 4096, PMEM_FILE_CREATE, 0600, NULL, NULL);
    char *buffer = malloc(64);
    if (!records || !buffer)
        abort();
    keep_address(&records[0], (uintptr_t)buffer);
    keep_offset(&records[1], (uintptr_t)&records[3] - (uintptr_t)records);
    records[2].handle = aligned(buffer);       //@ bug pm-volatile-pointer
    records[2].uses = records[2].uses * 2 + 1; //@ safe pm-volatile-pointer

    struct record local = {.buffer = buffer};
    records[3] = local; //@ bug pm-volatile-pointer
    local.buffer = NULL;
    records[4] = local; //@ safe pm-volatile-pointer
    for (int i = 0; i < 1000; i++) {
        struct record *either = argv[1][0] == '/' ? &local : &records[5];
        either->buffer = buffer; //@ bug pm-volatile-pointer
    }
    pmem_persist(records, 4096);
    free(buffer);
    return pmem_unmap(records, 4096);
}
