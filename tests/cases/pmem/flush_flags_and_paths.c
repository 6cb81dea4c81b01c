/* Flushes that lack a drain, flags that turn them off, and paths that go round them. */
#include <libpmem.h>
#include <stdlib.h>
#include <string.h>

struct slot {
    long key, value;
    char padding[112];
};

static void set(struct slot *slot, long key)
{
    slot->key = key;       //@ safe pm-unflushed-store
    slot->value = 2 * key; //@ safe pm-unflushed-store
}

static int set_checked(struct slot *slot, long key)
{
    slot->key = key; //@ bug pm-unflushed-store
    if (key % 2 == 0)
        return -1;
    slot->value = key; //@ safe pm-unflushed-store
    pmem_persist(slot, sizeof *slot);
    return 0;
}

static void count_down(struct slot *slots, int left)
{
    if (left == 0)
        return;
    slots[left].key = left; //@ safe pm-unflushed-store
    pmem_persist(&slots[left].key, sizeof(long));
    count_down(slots, left - 1);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    struct slot *slots = pmem_map_file(argv[1], 1 << 16, PMEM_FILE_CREATE, 0600, NULL, NULL);
    if (!slots)
        return 1;
    count_down(slots + 64, argc);
    for (int i = 0; i < 8; i++)
        set(&slots[i], i);
    for (int i = 0; i < 8; i++)
        pmem_flush(&slots[i], 2 * sizeof(long));
    pmem_memset_nodrain(&slots[8], 0, sizeof *slots); //@ safe pm-unflushed-store
    pmem_drain();
    set_checked(&slots[9], argc);

    struct slot blank = {0};
    pmem_memcpy(&slots[10], &blank, sizeof blank, 0);                  //@ safe pm-unflushed-store
    pmem_memcpy(&slots[11], &blank, sizeof blank, PMEM_F_MEM_NOFLUSH); //@ bug pm-unflushed-store
    slots[12] = blank;                                                 //@ safe pm-unflushed-store
    pmem_persist(&slots[12], sizeof blank / 2);
    pmem_persist((char *)&slots[12] + sizeof blank / 2, sizeof blank / 2);
    pmem_persist(&slots[13], sizeof blank);
    slots[13].key = 1; //@ bug pm-unflushed-store
    slots[14].key = 1; //@ bug pm-unflushed-store
    pmem_flush(&slots[14], sizeof blank);
    pmem_memcpy_nodrain(&slots[15], &blank, sizeof blank); //@ bug pm-unflushed-store
    pmem_unmap(slots, 1 << 16);
    return 0;
}
