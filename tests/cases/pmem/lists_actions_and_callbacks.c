/* Atomic lists, iteration, actions, a stage callback, volatile members and a manual transaction. */
#include <libpmemobj.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

POBJ_LAYOUT_BEGIN(tasks);
POBJ_LAYOUT_ROOT(tasks, struct root);
POBJ_LAYOUT_TOID(tasks, struct task);
POBJ_LAYOUT_END(tasks);

struct work {
    uint64_t first, last;
    double result;
};

struct task {
    struct work work;
    POBJ_LIST_ENTRY(struct task)
    links;
};

struct view {
    const char *name;
    long size;
};

struct root {
    POBJ_LIST_HEAD(waiting, struct task)
    waiting;
    POBJ_LIST_HEAD(done, struct task)
    done;
    PMEMoid note;
    long version, spare;
    PMEMvlt(char *) cache;
    struct view view;
    uintptr_t handle;
};

static int make_task(PMEMobjpool *pop, void *ptr, void *arg)
{
    struct task *task = ptr;
    task->work = *(struct work *)arg; //@ safe pm-unflushed-store
    pmemobj_persist(pop, task, sizeof *task);
    return 0;
}

static int make_cache(void *ptr, void *arg)
{
    *(char **)ptr = arg; //@ store strong
    return 0;
}

static void on_stage(PMEMobjpool *pop, enum pobj_tx_stage stage, void *arg)
{
    *(int *)arg += stage == TX_STAGE_ONCOMMIT;
}

static void run_tasks(PMEMobjpool *pop, TOID(struct root) root)
{
    while (!POBJ_LIST_EMPTY(&D_RO(root)->waiting)) {
        TOID(struct task)
        task = POBJ_LIST_FIRST(&D_RO(root)->waiting);
        D_RW(task)->work.result = (double)D_RO(task)->work.last; //@ safe pm-unflushed-store
        pmemobj_persist(pop, &D_RW(task)->work.result, sizeof(double));
        POBJ_LIST_MOVE_ELEMENT_HEAD(pop, &D_RW(root)->waiting, &D_RW(root)->done, task, links, links);
    }
}

static void publish_note(PMEMobjpool *pop, struct root *root, const char *text)
{
    struct pobj_action actions[3];
    size_t size = strlen(text) + 1;
    PMEMoid note = pmemobj_reserve(pop, &actions[0], size, 7);
    memcpy(pmemobj_direct(note), text, size); //@ safe pm-unflushed-store
    pmemobj_persist(pop, pmemobj_direct(note), size);
    pmemobj_set_value(pop, &actions[1], &root->note.pool_uuid_lo, note.pool_uuid_lo);
    pmemobj_set_value(pop, &actions[2], &root->note.off, note.off);
    pmemobj_publish(pop, actions, 3);
}

static int bump(PMEMobjpool *pop, struct root *root, int careful)
{
    if (pmemobj_tx_begin(pop, NULL, TX_PARAM_NONE) == 0) {
        if (careful)
            TX_ADD_FIELD_DIRECT(root, spare);
        TX_ADD_FIELD_DIRECT(root, version);
        root->version++; //@ safe pm-unlogged-store
        root->spare++;   //@ bug pm-unlogged-store
        pmemobj_tx_commit();
    }
    return pmemobj_tx_end();
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "tasks", PMEMOBJ_MIN_POOL, 0600);
    if (!pop)
        return 1;
    TOID(struct root)
    root = POBJ_ROOT(pop, struct root);
    for (uint64_t i = 0; i < 4; i++) {
        struct work work = {i, i + 1, 0};
        POBJ_LIST_INSERT_NEW_HEAD(pop, &D_RW(root)->waiting, links, sizeof(struct task), make_task, &work);
    }
    run_tasks(pop, root);
    pmemobj_close(pop);

    pop = pmemobj_open(argv[1], "tasks");
    if (!pop)
        return 1;
    root = POBJ_ROOT(pop, struct root);
    double sum = 0;
    TOID(struct task)
    task;
    POBJ_LIST_FOREACH(task, &D_RO(root)->done, links)
    sum += D_RO(task)->work.result; //@ load strong
    POBJ_FOREACH_TYPE(pop, task)
    sum += D_RO(task)->work.result; //@ load strong
    publish_note(pop, D_RW(root), argv[1]);
    bump(pop, D_RW(root), argc > 2);

    char scratch[8] = "cached";
    char **cache = pmemobj_volatile(pop, &D_RW(root)->cache.vlt, &D_RW(root)->cache.value,
                                    sizeof(char *), make_cache, scratch);
    char *cached = *cache; //@ load strong
    sum += cached[0];      //@ load not

    int commits = 0;
    struct view view = {argv[1], 1};
    TX_BEGIN_CB(pop, on_stage, &commits)
    {
        TX_XADD_FIELD(root, version, POBJ_XADD_NO_FLUSH);
        D_RW(root)->version = 5;                          //@ bug pm-unflushed-store
        TX_MEMCPY(&D_RW(root)->view, &view, sizeof view); //@ bug pm-volatile-pointer
        TX_SET(root, handle, (uintptr_t)scratch);         //@ bug pm-volatile-pointer
    }
    TX_END
    pmemobj_close(pop);
    return sum == 20 + 'c' && commits == 1 ? 0 : 1;
}
