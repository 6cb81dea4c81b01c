/* A search tree and a queue in the typed macros' style: OIDs loaded from the pool, recursion,
 * nested transactions, arrays of members and a function table. */
#include <libpmemobj.h>
#include <stdlib.h>
#include <string.h>

POBJ_LAYOUT_BEGIN(tree);
POBJ_LAYOUT_ROOT(tree, struct root);
POBJ_LAYOUT_TOID(tree, struct node);
POBJ_LAYOUT_TOID(tree, struct queue);
POBJ_LAYOUT_END(tree);

struct node {
    uint64_t key;
    int uses;
    char label[16];
    long history[8];
    TOID(struct node)
    children[2];
};

struct queue {
    size_t front, back, capacity;
    PMEMoid entries[];
};

struct root {
    TOID(struct node)
    top;
    TOID(struct queue)
    queue;
    size_t size;
    PMEMmutex lock;
};

static TOID(struct node) make_node(uint64_t key, const char *label)
{
    TOID(struct node)
    node = TX_ZNEW(struct node);
    D_RW(node)->key = key;                                           //@ safe pm-unlogged-store
    strncpy(D_RW(node)->label, label, sizeof D_RW(node)->label - 1); //@ safe pm-unlogged-store
    return node;
}

static void shift_history(struct node *node, int at)
{
    memmove(&node->history[at + 1], &node->history[at], (7 - at) * sizeof(long)); //@ safe pm-unlogged-store
}

static void touch(PMEMobjpool *pop, TOID(struct node) node, int count)
{
    TX_BEGIN(pop)
    {
        TX_ADD(node);
        D_RW(node)->uses++; //@ safe pm-unlogged-store
        for (int i = 0; i < count; i++)
            D_RW(node)->history[i] = i; //@ safe pm-unlogged-store
        shift_history(D_RW(node), count);
    }
    TX_END
}

static int insert(PMEMobjpool *pop, TOID(struct root) root, uint64_t key)
{
    int result = 0;
    TX_BEGIN_PARAM(pop, TX_PARAM_MUTEX, &D_RW(root)->lock, TX_PARAM_NONE)
    {
        TOID(struct node) *link = &D_RW(root)->top;
        while (!TOID_IS_NULL(*link) && D_RO(*link)->key != key)
            link = &D_RW(*link)->children[key > D_RO(*link)->key];
        if (TOID_IS_NULL(*link)) {
            pmemobj_tx_add_range_direct(link, sizeof *link);
            *link = make_node(key, "fresh");          //@ safe pm-unlogged-store
            TX_SET(root, size, D_RO(root)->size + 1); //@ safe pm-unlogged-store
        } else {
            touch(pop, *link, (int)(key % 4));
        }
    }
    TX_ONABORT
    {
        result = -1;
    }
    TX_END
    return result;
}

static void reset(TOID(struct node) node)
{
    if (TOID_IS_NULL(node))
        return;
    TX_ADD_FIELD(node, uses);
    D_RW(node)->uses = 0; //@ safe pm-unlogged-store
    for (int side = 0; side < 2; side++)
        reset(D_RO(node)->children[side]);
}

static int reset_all(PMEMobjpool *pop, TOID(struct root) root, uint64_t key)
{
    TX_BEGIN(pop)
    {
        reset(D_RO(root)->top);
    }
    TX_END
    return 0;
}

static int rotate(PMEMobjpool *pop, TOID(struct root) root, uint64_t key)
{
    TOID(struct node)
    top = D_RO(root)->top;
    TOID(struct node)
    child = D_RO(top)->children[1];
    if (TOID_IS_NULL(child))
        return 0;
    TX_BEGIN(pop)
    {
        TX_ADD(top);
        TX_ADD_FIELD(root, top);
        D_RW(top)->children[1] = D_RO(child)->children[0]; //@ safe pm-unlogged-store
        D_RW(child)->children[0] = top;                    //@ bug pm-unlogged-store
        D_RW(root)->top = child;                           //@ safe pm-unlogged-store
        D_RW(root)->size += 0;                             //@ bug pm-unlogged-store
    }
    TX_END
    return 0;
}

static int queue_constructor(PMEMobjpool *pop, void *ptr, void *arg)
{
    struct queue *queue = ptr;
    queue->front = 0;                 //@ safe pm-unflushed-store
    queue->back = 0;                  //@ safe pm-unflushed-store
    queue->capacity = *(size_t *)arg; //@ safe pm-unflushed-store
    pmemobj_persist(pop, queue, sizeof *queue);
    return 0;
}

static int enqueue(PMEMobjpool *pop, TOID(struct root) root, uint64_t key)
{
    struct queue *queue = D_RW(D_RW(root)->queue);
    size_t at = queue->back % queue->capacity;
    TX_BEGIN(pop)
    {
        TX_ADD_DIRECT(&queue->back);
        queue->back += 1; //@ safe pm-unlogged-store
        PMEMoid entry = pmemobj_tx_alloc(sizeof key, 9);
        memcpy(pmemobj_direct(entry), &key, sizeof key); //@ safe pm-unlogged-store
        TX_ADD_DIRECT(&queue->entries[at]);
        queue->entries[at] = entry; //@ safe pm-unlogged-store
    }
    TX_ONCOMMIT
    {
        queue->front = 0; //@ bug pm-unflushed-store
    }
    TX_END
    return 0;
}

static int (*const commands[])(PMEMobjpool *, TOID(struct root), uint64_t) = {insert, rotate,
                                                                              reset_all, enqueue};

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], POBJ_LAYOUT_NAME(tree), PMEMOBJ_MIN_POOL, 0600);
    if (!pop)
        return 1;
    TOID(struct root)
    root = POBJ_ROOT(pop, struct root);
    size_t capacity = 8;
    POBJ_ALLOC(pop, &D_RW(root)->queue, struct queue, sizeof(struct queue) + capacity * sizeof(PMEMoid),
               queue_constructor, &capacity);
    for (size_t i = 0; i < 8 * strlen(argv[1]); i++)
        commands[i % 4](pop, root, i % 12);
    pmemobj_close(pop);
    return 0;
}
