/* Finds the stores that may be persistent, takes the states along all paths, and words the
 * verdicts. */
#include "check/durability.h"

#include "check/durability_state.h"
#include "ir/spell.h"
#include "ir/values.h"

enum {
    MOST_ATTEMPTS = 4
};

/* ---- What there is to follow ---- */

static bool may_be_persistent(Durability *d, const TargetSet *targets)
{
    uint32_t tiers = tiers_of_set(d->tiers, targets);
    return tiers & TIER_PERSISTENT || (tiers & TIER_UNKNOWN && d->escapes);
}

static void index_objects(Durability *d)
{
    d->next_blocks = g_new0(ObjectId, facts_object_count(d->facts));
    for (ObjectId id = 1; id < facts_object_count(d->facts); id++) {
        const Object *object = facts_object(d->facts, id);
        if (!(tiers_of_object(d->tiers, id) & TIER_PERSISTENT))
            continue;
        d->escapes |= object->escaped;
        if (object->kind == OBJECT_HEAP) {
            d->next_blocks[id] = map_get(&d->blocks, object->site);
            map_put(&d->blocks, object->site, id);
        }
    }
}

/* What an instruction may do to persistent memory. */
typedef enum {
    WRITES_NOTHING,
    WRITES_DURABLY,
    WRITES_FOR_CALLER, /* Who has to make it durable. */
} Writes;

static bool lands_in_persistent(Durability *d, IrValue site, const Model *model,
                                const ModelStatement *statement)
{
    Landings landings =
        durable_landings(d->tiers, d->facts, (Point){.inst = site}, model, statement);
    bool lands = false;
    VEC_EACH(landing, &landings)
        lands |= may_be_persistent(d, landing->targets);
    vec_free(&landings);
    return lands;
}

static Writes look_at_model(Durability *d, IrValue site, const Model *model)
{
    IrFunctionId caller = ir_function_of(d->program, site);
    bool fail_safe = pmem_events_of(model) >> PMEM_FAIL_SAFE & 1;
    if (pmem_events_of(model) & ~(1U << PMEM_END_PROGRAM) || map_get(&d->blocks, site))
        bitmap_add(&d->relevant, caller);
    if (pmem_events_of(model) & (1U << PMEM_DRAIN | 1U << PMEM_TX_BEGIN))
        bitmap_add(&d->draining, caller);
    if (pmem_model_ends(model))
        bitmap_add(&d->exiting, caller);
    for (const ModelStatement *at = model->statements;
         at < model->statements + model->statement_count; at++)
        if ((!fail_safe || at->kind != MODEL_WRITE) && lands_in_persistent(d, site, model, at))
            return fail_safe ? WRITES_DURABLY : WRITES_FOR_CALLER;
    return WRITES_NOTHING;
}

static Writes look_at_call(Durability *d, IrValue site, IdVec *callers)
{
    const TargetSet *sets[] = {facts_callees(d->facts, (Point){.inst = site}),
                               facts_callbacks(d->facts, site)};
    Writes most = WRITES_NOTHING;
    for (size_t kind = 0; kind < G_N_ELEMENTS(sets); kind++)
        for (uint32_t i = 0; i < sets[kind]->count; i++) {
            ObjectId callee = target_set_at(sets[kind], i).object;
            const Model *model = kind ? NULL : facts_model(d->facts, callee);
            vec_push(
                &callers[ir_symbol(d->program, facts_object(d->facts, callee)->symbol)->function],
                ir_function_of(d->program, site));
            if (!kind && !model && durable_never_returns(d->program, site) &&
                !ir_symbol(d->program, facts_object(d->facts, callee)->symbol)->function)
                bitmap_add(&d->exiting, ir_function_of(d->program, site));
            Writes writes = model ? look_at_model(d, site, model) : WRITES_NOTHING;
            most = MAX(most, writes);
        }
    return most;
}

static void add_callers(Bitmap *functions, const IdVec *callers, uint32_t count)
{
    IdVec waiting = {0};
    for (IrFunctionId id = 1; id < count; id++)
        if (bitmap_has(functions, id))
            vec_push(&waiting, id);
    while (waiting.count) {
        IrFunctionId callee = vec_pop(&waiting);
        VEC_EACH(caller, &callers[callee])
            if (!bitmap_has(functions, *caller)) {
                bitmap_add(functions, *caller);
                vec_push(&waiting, *caller);
            }
    }
    vec_free(&waiting);
}

/* Those that a library makes durable itself go to `durable`. */
static IdVec find_stores(Durability *d, IdVec *durable)
{
    uint32_t count = d->program->functions.count;
    IdVec *callers = g_new0(IdVec, count);
    IdVec stores = {0};
    for (IrValue site = 1; site < d->program->insts.count; site++) {
        IrOp op = ir_inst(d->program, site)->op;
        if ((op != IR_CALL && (op < IR_STORE || op > IR_CAS)) || !facts_reachable(d->facts, site))
            continue;
        Writes writes = op == IR_CALL ? look_at_call(d, site, callers) : WRITES_FOR_CALLER;
        if (writes &&
            (op == IR_CALL ||
             may_be_persistent(d, facts_accessed(d->facts, (Point){.inst = site}, 0, true)))) {
            vec_push(writes == WRITES_DURABLY ? durable : &stores, site);
            bitmap_add(&d->relevant, ir_function_of(d->program, site));
        }
    }
    add_callers(&d->relevant, callers, count);
    add_callers(&d->draining, callers, count);
    add_callers(&d->exiting, callers, count);
    for (IrFunctionId id = 0; id < count; id++)
        vec_free(&callers[id]);
    g_free(callers);
    return stores;
}

/* ---- Following it ---- */

static void ignore(G_GNUC_UNUSED void *self, G_GNUC_UNUSED PassId pass, G_GNUC_UNUSED Point point,
                   G_GNUC_UNUSED PathState state)
{
}

/* Entries come first, so that a constructor is known to have run inside its library's call. */
static bool is_due(Durability *d, ContextId root, int round)
{
    IrFunctionId function = facts_context_function(d->facts, root);
    Calling calling = facts_calling(d->facts, function);
    if (!bitmap_has(&d->relevant, function) || calling.first != (round == 0))
        return false;
    if (facts_is_entry(d->facts, function) || calling.concurrent)
        return round < 2;
    return round == 2 && !bitmap_has(&d->walked, root);
}

static bool follow_roots(Durability *d)
{
    PathDomain domain = durability_domain(d);
    bool solved = true;
    for (int round = 0; solved && round < 3; round++) {
        d->in_main = round == 0;
        d->paths = NULL;
        VEC_EACH(root, facts_roots(d->facts)) {
            d->has_main |= facts_calling(d->facts, facts_context_function(d->facts, *root)).first;
            if (!is_due(d, *root, round))
                continue;
            d->paths = d->paths ? d->paths : paths_new(d->facts, &domain);
            paths_add_root(d->paths, *root, durability_start(d));
        }

        solved = !d->paths || (paths_solve(d->paths) && !durability_is_spent(d));
        if (solved && d->paths)
            paths_show(d->paths, ignore, NULL);
        g_clear_pointer(&d->paths, paths_free);
    }
    return solved;
}

/* ---- Verdicts ---- */

static Verdict verdict_of(const Durability *d, const Fate *fate, CheckKind kind)
{
    if (!fate->failed)
        return fate->unlogged || d->too_deep ? VERDICT_UNPROVED : VERDICT_PROVED;
    Doubt doubt = fate->doubt;
    if (kind == CHECK_PM_UNFLUSHED_STORE && d->has_main)
        doubt = MAX(doubt, d->others_doubt);
    /* The paths that treat a weak store wrongly may be those on which it is in DRAM. */
    if (doubt == DOUBT_LOST || (fate->weak && fate->saved))
        return VERDICT_UNPROVED;
    return fate->saved || fate->weak || doubt ? VERDICT_POSSIBLE : VERDICT_CERTAIN;
}

/* "the store to `p->x`", or "what `strcpy` writes". The caller frees it. */
static char *subject_of(const Durability *d, IrValue site)
{
    const IrInst *inst = ir_inst(d->program, site);
    g_autoptr(GString) place = g_string_new(NULL);
    IrSymbolId callee = inst->op == IR_CALL ? ir_direct_callee(d->program, inst) : 0;
    if (callee)
        return g_strdup_printf("what %s writes", names_symbols(d->checker->names)[callee]);
    if (inst->op == IR_CALL)
        return g_strdup("what this call writes");
    ir_spell_place(
        d->program, ir_operand(d->program, inst, 0),
        inst->op == IR_STORE ? ir_size(ir_inst(d->program, ir_operand(d->program, inst, 1))) : 0,
        place);
    return place->len ? g_strdup_printf("the store to %s", place->str) : g_strdup("this store");
}

static void add_step(const Durability *d, Finding *finding, IrValue inst, const char *text)
{
    if (inst)
        finding_add_step(&finding->steps, ir_inst(d->program, inst)->position, "%s", text);
}

static void word_unflushed(const Durability *d, const Fate *fate, const char *subject,
                           Finding *finding)
{
    const char *fault = fate->flushed       ? "flushed, but not drained"
                        : fate->uncommitted ? "not committed"
                                            : "not flushed";
    finding->message =
        finding->verdict == VERDICT_UNPROVED
            ? g_strdup_printf("no flush is known to make %s durable", subject)
            : g_strdup_printf("%s%s is %s before %s", fate->saved ? "on some path, " : "", subject,
                              fault,
                              fate->unmapped ? "its memory is unmapped" : "the program ends");
    add_step(d, finding, fate->site, "the bytes are written to persistent memory");
    add_step(d, finding, fate->flushed, "they are flushed, and no drain follows");
    add_step(d, finding, fate->flushed ? 0 : fate->near, "this flush misses some or all of them");
    add_step(d, finding, fate->unmapped, "unmapping does not make them durable");
    add_step(d, finding, fate->unmapped ? 0 : fate->ended, "they are still not durable here");
}

static void word_unlogged(const Durability *d, const Fate *fate, const char *subject,
                          Finding *finding)
{
    finding->message =
        finding->verdict == VERDICT_UNPROVED
            ? g_strdup_printf("%s is not known to be in a range that the transaction has added",
                              subject)
            : g_strdup_printf("%s%s is in no range that the transaction has added, so an abort or "
                              "a crash keeps it",
                              fate->saved ? "on some path, " : "", subject);
    add_step(d, finding, fate->begun, "the transaction begins");
    add_step(d, finding, fate->near,
             fate->saved ? "only some paths add the bytes"
                         : "this range misses some or all of the bytes");
    add_step(d, finding, fate->refused,
             "if this call fails, the transaction goes on without its range");
    add_step(d, finding, fate->site, "the bytes are written");
}

static void report(Durability *d, CheckKind kind, const Fate *fate)
{
    Finding finding = {kind, verdict_of(d, fate, kind), .site = fate->site,
                       .repeats = !fate->failed && fate->unlogged};
    if (finding.verdict == VERDICT_PROVED) {
        checker_prove(d->checker, kind, fate->site);
        return;
    }
    g_autofree char *subject = subject_of(d, fate->site);
    (kind == CHECK_PM_UNFLUSHED_STORE ? word_unflushed : word_unlogged)(d, fate, subject, &finding);
    part_calls(d, fate->chain, &finding.context);
    checker_report(d->checker, finding);
}

/* A store has its worst fate's verdict. Without a fate, no path gets there. */
static void report_all(Durability *d, CheckKind kind, const Fates *fates, const IdVec *stores,
                       bool solved)
{
    Map worst = {0};
    VEC_EACH(fate, &fates->list) {
        uint32_t known = map_get(&worst, fate->site);
        if (!known ||
            verdict_of(d, fate, kind) > verdict_of(d, &fates->list.items[known - 1], kind))
            map_put(&worst, fate->site, (uint32_t)(fate - fates->list.items) + 1);
    }
    VEC_EACH(site, stores) {
        uint32_t known = map_get(&worst, *site);
        Fate lost = {*site, .failed = !solved, .doubt = DOUBT_LOST};
        report(d, kind, known && solved ? &fates->list.items[known - 1] : &lost);
    }
    map_free(&worst);
}

static void clear_fates(Fates *fates)
{
    vec_free(&fates->list);
    map_free(&fates->places);
}

/* Callers' names, and bytes that stay dirty, are what makes states many and large. So further
 * attempts do without the first, and give up on more and more of the second. */
static void check_paths(Durability *d, const IdVec *stores)
{
    bool again = true;
    for (int attempt = 1; again; attempt++) {
        parts_start(d);
        d->too_deep = false;
        bool solved = follow_roots(d);
        again = !solved && attempt < MOST_ATTEMPTS;
        d->terse = true;
        if (again)
            parts_lose_patience(d);
        VEC_EACH(site, stores)
            if (attempt == MOST_ATTEMPTS - 1)
                bitmap_add(&d->impatient, *site);
        if (!again) {
            report_all(d, CHECK_PM_UNFLUSHED_STORE, &d->unflushed, stores, solved);
            report_all(d, CHECK_PM_UNLOGGED_STORE, &d->unlogged, stores, solved);
        }
        clear_fates(&d->unflushed);
        clear_fates(&d->unlogged);
        parts_clear(d);
    }
    vec_free(&d->impatient);
}

void durability_check(Checker *checker)
{
    bool paths = checker_wants(checker, CHECK_PM_UNFLUSHED_STORE) ||
                 checker_wants(checker, CHECK_PM_UNLOGGED_STORE);
    bool pointers = checker_wants(checker, CHECK_PM_VOLATILE_POINTER);
    g_autoptr(Tiers) tiers = paths || pointers ? tiers_new(checker->facts) : NULL;
    if (!tiers || !tiers_asks_for(tiers, TIER_PERSISTENT))
        return;
    Durability d = {checker, checker->program, checker->facts, .tiers = tiers};
    index_objects(&d);
    IdVec durable = {0};
    IdVec stores = find_stores(&d, &durable);
    if (paths && stores.count)
        check_paths(&d, &stores);
    VEC_EACH(site, &durable)
        vec_push(&stores, *site);
    vec_free(&durable);
    VEC_EACH(site, &stores)
        if (pointers)
            durability_check_pointers(checker, tiers, *site);
    vec_free(&stores);
    vec_free(&d.relevant);
    vec_free(&d.draining);
    vec_free(&d.exiting);
    map_free(&d.blocks);
    g_free(d.next_blocks);
}
