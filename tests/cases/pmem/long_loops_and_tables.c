/* Shares that need trip counts, conditions on a counter, tables and lists; no loop here is short. */
#include <libpmem.h>
#include <stdlib.h>

struct item {
    struct item *next;
    long *payload;
};

static long *durable, *scratch;

static void add(long *cell)
{
    *cell += 1; //@ store weak 0.2
}

static int is_hot(int i)
{
    return i % 10 < 3;
}

static long *choose(int persistent)
{
    return persistent ? durable : scratch;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    durable = pmem_map_file(argv[1], 4096, PMEM_FILE_CREATE, 0600, NULL, NULL);
    scratch = calloc(512, sizeof(long));
    if (!durable || !scratch)
        return 1;
    for (int i = 0; i < 1000; i++)
        add(durable);
    for (int i = 0; i < 4000; i++)
        add(scratch);

    long sum = 0;
    for (int i = 0; i < 8000; i++) {
        long *cell = i % 8 == 0 ? durable : scratch;
        sum += *cell; //@ load weak 0.125
        cell = choose((i & 3) != 0);
        sum += *cell; //@ load weak 0.75
        cell = scratch;
        if (is_hot(i))
            cell = durable;
        sum += *cell; //@ load weak 0.3
        cell = i < 800 ? durable : scratch;
        sum += *cell; //@ load weak 0.1
        switch (i % 5) {
        case 0:
        case 3:
            cell = durable;
            break;
        default:
            cell = scratch;
        }
        sum += *cell; //@ load weak 0.4
    }

    static long *table[1000];
    struct item *list = NULL;
    for (int i = 0; i < 1000; i++) {
        table[i] = i % 4 ? scratch : durable;
        struct item *item = malloc(sizeof *item);
        if (!item)
            abort();
        item->next = list;
        item->payload = i % 5 ? durable : scratch;
        list = item;
    }
    for (int i = 0; i < 1000; i++)
        sum += *table[i]; //@ load weak 0.25
    for (struct item *item = list; item; item = item->next) {
        long *payload = item->payload;
        sum += *payload; //@ load weak 0.8
    }
    pmem_persist(durable, 4096);
    pmem_unmap(durable, 4096);
    return sum > 0 ? 0 : 1;
}
