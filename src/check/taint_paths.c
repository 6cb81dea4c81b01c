/* Follows a label along paths, as a domain of the fixpoint engine.
 *
 * A state has the taint of cells and of the function's values. An access with many targets would
 * taint much and prove nothing, so it is left to the graph: see taint_state.h. */
#include "check/taint_state.h"

#include "check/code.h"
#include "ir/values.h"

enum {
    MOST_READ = 8, /* Objects that an access may have, apart from constants. */
    MOST_WRITTEN = 4,
    MOST_PASSES = 12,
    BUDGET = 150 * 1000,
};

typedef uint32_t TaintId; /* Zero is harmless. */

typedef struct {
    IdMap cells, values;
    TaintId ellipsis;
} State;

typedef struct {
    Taints *taints;
    Paths *paths;
    Cells cells;
    IdMaps maps;
    Interner marks, states;
    Map memo;
    Touches touches;
} Follower;

/* ---- Taints ---- */

static Taint taint_of(const Follower *follower, TaintId id)
{
    return id ? *(const Taint *)interner_get(&follower->marks, id) : (Taint){0};
}

static TaintId intern_taint(Follower *follower, Taint taint)
{
    taint.doubtful &= ~taint.sure;
    taint.hidden &= ~(taint.sure | taint.doubtful);
    taint.trail = taint.sure ? taint.trail : 0;
    return taint.sure || taint.doubtful || taint.hidden ? interner_add(&follower->marks, &taint)
                                                        : 0;
}

/* Of two trails it keeps the older, unless the other shows more. So loops end. */
static uint32_t join_taints(void *self, uint32_t first, uint32_t second)
{
    Follower *follower = self;
    if (!first || !second || first == second)
        return first ? first : second;
    Taint a = taint_of(follower, first);
    Taint b = taint_of(follower, second);
    uint32_t trail = a.sure == b.sure     ? MIN(a.trail, b.trail)
                     : (b.sure & ~a.sure) ? b.trail
                                          : a.trail;
    return intern_taint(
        follower, (Taint){a.sure | b.sure, a.doubtful | b.doubtful, a.hidden | b.hidden, trail});
}

static TaintId without(Follower *follower, TaintId id, uint32_t sinks)
{
    Taint taint = taint_of(follower, id);
    return intern_taint(follower, (Taint){taint.sure & ~sinks, taint.doubtful & ~sinks,
                                          taint.hidden & ~sinks, taint.trail});
}

static TaintId doubt(Follower *follower, TaintId id)
{
    Taint taint = taint_of(follower, id);
    return intern_taint(follower, (Taint){.doubtful = taint.sure | taint.doubtful | taint.hidden});
}

static TaintId fresh(Follower *follower, IrValue inst, ObjectId holder)
{
    uint32_t trail = interner_add(&follower->taints->trails, &(Trail){inst, holder, 0});
    return intern_taint(follower, (Taint){UINT32_MAX, .trail = trail});
}

static TaintId by_way_of(Follower *follower, TaintId id, IrValue inst)
{
    Taint taint = taint_of(follower, id);
    if (!taint.sure || taint_trail(follower->taints, taint.trail).inst == inst)
        return id;
    taint.trail = interner_add(&follower->taints->trails, &(Trail){inst, 0, taint.trail});
    return intern_taint(follower, taint);
}

/* ---- States ---- */

static State state_of(const Follower *follower, PathState id)
{
    return *(const State *)interner_get(&follower->states, id);
}

static PathState intern(Follower *follower, State state)
{
    return interner_add(&follower->states, &state);
}

static IdMap merge(Follower *follower, IdMap a, IdMap b)
{
    return idmap_merge(&follower->maps, a, b, &(IdMerge){join_taints, follower, true});
}

static PathState join(void *self, PathState first, PathState second)
{
    Follower *follower = self;
    State a = state_of(follower, first);
    State b = state_of(follower, second);
    return intern(follower,
                  (State){merge(follower, a.cells, b.cells), merge(follower, a.values, b.values),
                          join_taints(follower, a.ellipsis, b.ellipsis)});
}

/* ---- Memory ---- */

static bool is_vague(const Follower *follower, const TargetSet *targets, uint32_t most)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < targets->count && count <= most; i++) {
        ObjectId object = target_set_at(targets, i).object;
        count += (!i || object != target_set_at(targets, i - 1).object) &&
                 !facts_object(follower->taints->facts, object)->read_only;
    }
    return targets->unknown || count > most;
}

static bool object_matters(const Follower *follower, ObjectId object)
{
    return bitmap_has(&follower->taints->reach.matters,
                      taint_object_node(follower->taints, object));
}

static void leave_to_graph(Follower *follower, const TargetSet *targets, IrValue inst, bool write)
{
    if (paths_showing(follower->paths))
        vec_push(&follower->taints->reach.dropped, (Dropped){targets, inst, write});
}

static const Touches *touch(Follower *follower, Target target, const Stretch *stretch)
{
    Place place = cells_place(&follower->cells, target);
    follower->touches.count = 0;
    if (stretch->extent.exact && !stretch->moved)
        cells_touch(&follower->cells, place, 0, stretch->extent.bytes * 8, &follower->touches);
    else
        cells_touch_rest(&follower->cells, place, stretch->text, &follower->touches);
    VEC_EACH(item, &follower->touches)
        item->covers &= stretch->extent.exact && !stretch->moved;
    return &follower->touches;
}

static bool starts_string(const Follower *follower, Target target, const Stretch *stretch,
                          CellId id)
{
    const Cell *cell = cells_at(&follower->cells, id);
    return stretch->text && !stretch->moved && !target.stride && !cell->span.period &&
           MAX(cell->span.start, 0) == target.low * 8;
}

static TaintId read_target(Follower *follower, const State *state, IrValue inst, Target target,
                           const Stretch *stretch)
{
    if (facts_object(follower->taints->facts, target.object)->kind == OBJECT_VARARGS)
        return state->ellipsis;
    if (bitmap_has(&follower->taints->holders, target.object))
        return fresh(follower, inst, target.object);
    if (!state->cells || !object_matters(follower, target.object))
        return 0;
    TaintId all = 0;
    const Touches *found = touch(follower, target, stretch);
    VEC_EACH(item, found) {
        Taint taint = taint_of(follower, idmap_get(&follower->maps, state->cells, item->cell));
        if (!starts_string(follower, target, stretch, item->cell))
            taint.doubtful |= taint.hidden;
        taint.hidden = 0;
        all = join_taints(follower, all, intern_taint(follower, taint));
    }
    return all;
}

static TaintId take_in(Follower *follower, const State *state, IrValue inst, const Intake *intake)
{
    TaintId all = intake->ellipsis ? state->ellipsis : 0;
    VEC_EACH(value, &intake->values)
        all = join_taints(follower, all, idmap_get(&follower->maps, state->values, *value));
    VEC_EACH(read, &intake->reads) {
        if (read->unlikely || is_vague(follower, read->targets, MOST_READ)) {
            leave_to_graph(follower, read->targets, inst, false);
            continue;
        }
        for (uint32_t i = 0; i < read->targets->count; i++)
            all = join_taints(
                follower, all,
                without(follower,
                        read_target(follower, state, inst, target_set_at(read->targets, i), read),
                        read->cleaned));
    }
    return all;
}

/* What is left of a cell's taint after a write. In a block that stands for many, the write may be
 * to another than the tainted one. */
static TaintId remainder_of(Follower *follower, TaintId old, Target target, const Stretch *write,
                            const Touch *item)
{
    Taint taint = taint_of(follower, old);
    bool sure = write->sure && write->targets->count == 1;
    bool ends = starts_string(follower, target, write, item->cell);
    if (!sure || (!item->covers && !ends)) {
        /* Anything but a string may remove the zero that hides the rest. */
        taint.doubtful |= write->text ? 0 : taint.hidden;
        return intern_taint(follower, taint);
    }
    if (!cells_is_single(&follower->cells, cells_at(&follower->cells, item->cell)->area))
        return doubt(follower, old);
    return item->covers
               ? 0
               : intern_taint(follower,
                              (Taint){.hidden = taint.sure | taint.doubtful | taint.hidden});
}

/* A copy of a known size moves each member by itself. */
static TaintId copied(Follower *follower, const State *before, IrValue inst, const Stretch *from,
                      Span part)
{
    TaintId all = 0;
    Touches touches = {0};
    for (uint32_t i = 0; i < from->targets->count; i++) {
        Target target = target_set_at(from->targets, i);
        if (facts_object(follower->taints->facts, target.object)->kind == OBJECT_VARARGS ||
            bitmap_has(&follower->taints->holders, target.object))
            all = join_taints(follower, all, read_target(follower, before, inst, target, from));
        else if (object_matters(follower, target.object))
            cells_touch_part(&follower->cells, cells_place(&follower->cells, target), part,
                             &touches);
    }
    VEC_EACH(item, &touches) {
        Taint taint = taint_of(follower, idmap_get(&follower->maps, before->cells, item->cell));
        taint.doubtful |= taint.hidden;
        all = join_taints(follower, all, intern_taint(follower, taint));
    }
    vec_free(&touches);
    return by_way_of(follower, all, inst);
}

typedef struct {
    IrValue inst;
    const State *before;
    const Stretch *copied; /* Null unless it is a copy of a known size. */
    TaintId taint;
} Writing;

static void write_target(Follower *follower, State *state, const Writing *writing, Target target,
                         const Stretch *write)
{
    Touches touches = {0};
    const Touches *found = touch(follower, target, write);
    VEC_EACH(item, found)
        vec_push(&touches, *item);
    VEC_EACH(item, &touches) {
        TaintId old = idmap_get(&follower->maps, state->cells, item->cell);
        TaintId given =
            writing->copied && writing->taint
                ? copied(follower, writing->before, writing->inst, writing->copied, item->part)
                : writing->taint;
        /* A rule that cleans what is there already is trusted for every block that it may mean. */
        TaintId kept =
            write->carries || write->source ? old : without(follower, old, write->cleaned);
        TaintId now =
            join_taints(follower, remainder_of(follower, kept, target, write, item), given);
        if (now != old)
            state->cells = idmap_put(&follower->maps, state->cells, item->cell, now);
    }
    vec_free(&touches);
}

static void write_stretch(Follower *follower, State *state, Writing writing, const Stretch *write)
{
    Stretch weak = {write->targets, write->extent, .moved = write->moved};
    writing.taint = write->carries ? without(follower, writing.taint, write->cleaned) : 0;
    if (write->source)
        writing.taint = join_taints(follower, writing.taint, fresh(follower, writing.inst, 0));
    if (write->unlikely || is_vague(follower, write->targets, MOST_WRITTEN)) {
        if (writing.taint)
            leave_to_graph(follower, write->targets, writing.inst, true);
        /* It may still remove a zero that hides something. */
        writing.taint = 0;
        if (write->text || write->targets->object_count > TAINT_WIDE)
            return;
        write = &weak;
    }
    for (uint32_t i = 0; (writing.taint || state->cells) && i < write->targets->count; i++) {
        Target target = target_set_at(write->targets, i);
        const Object *object = facts_object(follower->taints->facts, target.object);
        if (object_matters(follower, target.object) && !object->read_only &&
            object->kind != OBJECT_LIBRARY)
            write_target(follower, state, &writing, target, write);
    }
}

/* ---- The domain ---- */

static void set_value(Follower *follower, State *state, IrValue value, TaintId taint)
{
    if (taint != idmap_get(&follower->maps, state->values, value))
        state->values = idmap_put(&follower->maps, state->values, value, taint);
}

/* `result` is what a callee with source has returned. */
static PathState apply(Follower *follower, State state, IrValue inst, Move move, TaintId result)
{
    IrOp op = ir_inst(follower->taints->program, inst)->op;
    State before = state;
    TaintId taken = take_in(follower, &before, inst, &move.intake);
    if (move.blind)
        taken = doubt(follower, taken);
    Writing writing = {inst, &before,
                       .taint = move.writes.count ? by_way_of(follower, taken, inst) : 0};
    if (op == IR_COPY && taken && move.intake.reads.items[0].extent.exact)
        writing.copied = &move.intake.reads.items[0];
    VEC_EACH(write, &move.writes)
        write_stretch(follower, &state, writing, write);
    result = move.to_result ? taken : result;
    if (move.source_result)
        result = join_taints(follower, result, fresh(follower, inst, 0));
    /* Phis happen at once, so one must not lose what the next still reads. */
    if (op == IR_PHI)
        result = join_taints(follower, result, idmap_get(&follower->maps, state.values, inst));
    set_value(follower, &state, inst, without(follower, result, move.cleaned_result));
    taint_free_move(&move);
    return intern(follower, state);
}

static bool matters(void *self, IrValue value)
{
    const Taints *taints = ((Follower *)self)->taints;
    return (bitmap_has(&taints->reach.matters, value) && !bitmap_has(&taints->reach.wide, value)) ||
           (ir_inst(taints->program, value)->op == IR_RETURN &&
            bitmap_has(&taints->ruled, ir_function_of(taints->program, value)));
}

static PathState step(void *self, Point point, PathState id)
{
    Follower *follower = self;
    State state = state_of(follower, id);
    IrOp op = ir_inst(follower->taints->program, point.inst)->op;
    bool reads =
        op == IR_LOAD || op == IR_COPY || op == IR_EXCHANGE || op == IR_CAS || op == IR_VA_ARG;
    if (op == IR_PARAM || (!reads && !state.values && !state.cells))
        return id;
    return apply(follower, state, point.inst, taint_move(follower->taints, point), 0);
}

/* The call that a branch shows to have returned zero, if nothing is written in between. */
static IrValue call_with_zero(const IrProgram *program, IrBlockId from, IrBlockId to)
{
    Guards guards = code_guards(program, from, to);
    int64_t bound;
    if (!guards.count || guards.items[0].relation != IR_EQ ||
        !ir_constant(program, code_operand(program, guards.items[0].compare, 1), &bound) || bound)
        return 0;
    IrValue call = code_root(program, code_operand(program, guards.items[0].compare, 0));
    bool last = ir_inst(program, call)->op == IR_CALL && ir_inst(program, call)->block == from;
    for (IrValue later = call + 1; last && later < code_terminator(program, from); later++)
        last = ir_inst(program, later)->op <= IR_LOAD;
    return last ? call : 0;
}

static PathState edge(void *self, VisitId from, VisitId to, PathState id)
{
    Follower *follower = self;
    Taints *taints = follower->taints;
    State state = state_of(follower, id);
    const Visit *visit = facts_visit(taints->facts, from);
    if (!state.cells || ir_inst(taints->program, visit->last)->op != IR_BRANCH)
        return id;
    Point call = {
        call_with_zero(taints->program, visit->block, facts_visit(taints->facts, to)->block),
        .visit = from};
    const TargetSet *callees = call.inst ? facts_callees(taints->facts, call) : NULL;
    if (!callees || callees->count != 1 || callees->unknown)
        return id;
    return apply(follower, state, visit->last,
                 taint_compare_move(taints, call, target_set_at(callees, 0).object), 0);
}

static PathState library(void *self, const PathCall *call, PathState state)
{
    Follower *follower = self;
    return apply(follower, state_of(follower, state), call->point.inst,
                 taint_library_move(follower->taints, call->point, call->entering), 0);
}

typedef enum {
    KEEP_USED,
    KEEP_UNUSED,
    KEEP_LASTING,
} Keeping;

typedef struct {
    Follower *follower;
    IrFunctionId function;
    Keeping keeping;
} Sieve;

static bool set_has(const TargetSet *targets, ObjectId id, const Object *object)
{
    return (targets->unknown && object->escaped) || target_set_find(targets, id).count;
}

static uint32_t sift_cell(void *self, uint32_t cell, uint32_t taint)
{
    const Sieve *sieve = self;
    const Taints *taints = sieve->follower->taints;
    ObjectId id = cells_area_of(&sieve->follower->cells, cell)->object;
    const Object *object = facts_object(taints->facts, id);
    if (sieve->keeping == KEEP_LASTING)
        return object->kind == OBJECT_STACK &&
                       ir_function_of(taints->program, object->site) == sieve->function &&
                       !facts_calling(taints->facts, sieve->function).recursive
                   ? 0
                   : taint;
    bool used = bitmap_has(&taints->watched, id) || object->shared ||
                set_has(facts_referenced(taints->facts, sieve->function), id, object) ||
                set_has(facts_modified(taints->facts, sieve->function), id, object);
    return used == (sieve->keeping == KEEP_USED) ? taint : 0;
}

static IdMap sift(Follower *follower, IdMap cells, IrFunctionId function, Keeping keeping)
{
    Sieve sieve = {follower, function, keeping};
    return idmap_change(&follower->maps, cells,
                        &(IdChange){sift_cell, &sieve, &follower->memo, function * 4 + keeping});
}

static PathState enter(void *self, const PathCall *call, PathState id)
{
    Follower *follower = self;
    Taints *taints = follower->taints;
    IrValue site = call->point.inst;
    IrFunctionId function = facts_context_function(taints->facts, call->entering.context);
    const IrFunction *callee = ir_function(taints->program, function);
    State before = state_of(follower, id);
    State start = {sift(follower, before.cells, function, KEEP_USED), .ellipsis = before.ellipsis};
    uint32_t count = call->callback ? 0 : ir_inst(taints->program, site)->operands.count - 1;
    for (uint32_t i = 0; before.values && i < MIN(count, callee->parameter_count); i++)
        set_value(follower, &start, ir_parameter(callee, i),
                  by_way_of(follower,
                            idmap_get(&follower->maps, before.values,
                                      code_operand(taints->program, site, i + 1)),
                            site));
    if (callee->variadic && !call->callback) {
        Intake intake = taint_ellipsis_intake(taints, call->point, callee);
        start.ellipsis = by_way_of(follower, take_in(follower, &before, site, &intake), site);
        taint_free_intake(&intake);
    }
    return intern(follower, start);
}

static PathState leave(void *self, const PathCall *call, PathState before, VisitId exit,
                       PathState after)
{
    Follower *follower = self;
    Taints *taints = follower->taints;
    IrFunctionId function = facts_context_function(taints->facts, call->entering.context);
    State state = state_of(follower, before);
    State end = state_of(follower, after);
    state.cells = merge(follower, sift(follower, state.cells, function, KEEP_UNUSED),
                        sift(follower, end.cells, function, KEEP_LASTING));
    if (!exit || call->callback)
        return intern(follower, state);
    TaintId result = idmap_get(&follower->maps, end.values, facts_visit(taints->facts, exit)->last);
    Move move = bitmap_has(&taints->ruled, function)
                    ? taint_rule_move(taints, call->point, call->entering.callee)
                    : (Move){0};
    return apply(follower, state, call->point.inst, move, result);
}

/* A thread finds what there is when it starts. What unknown code calls is a root. */
static bool calls_back(G_GNUC_UNUSED void *self, const PathCall *call)
{
    return call->model;
}

/* ---- Sinks ---- */

static void check_sink(Follower *follower, PassId pass, Point point, ObjectId callee,
                       const TaintRule *rule, const State *state)
{
    Taints *taints = follower->taints;
    Intake intake = taint_sink_intake(taints, point, callee, rule);
    Taint taint = taint_of(follower, take_in(follower, state, point.inst, &intake));
    taint_free_intake(&intake);
    Verdict verdict = taint.sure & rule->sinks       ? VERDICT_POSSIBLE
                      : taint.doubtful & rule->sinks ? VERDICT_UNPROVED
                                                     : VERDICT_PROVED;
    Sink *sink = taint_sink(taints, point.inst);
    if (verdict <= sink->verdict)
        return;
    *sink = (Sink){point.inst, verdict, taints->label, rule->sinks,
                   .trail = verdict == VERDICT_POSSIBLE ? taint.trail : 0};
    if (verdict == VERDICT_POSSIBLE)
        paths_calls(follower->paths, pass, &sink->context);
}

static void observe(void *self, PassId pass, Point point, PathState id)
{
    Follower *follower = self;
    Taints *taints = follower->taints;
    if (!map_get(&taints->sink_ids, point.inst))
        return;
    State state = state_of(follower, id);
    Enterings entered = {0};
    facts_enterings(taints->facts, point, &entered);
    VEC_EACH(entering, &entered)
        for (const TaintRule *rule = taint_rules(taints, entering->callee); rule; rule = rule->next)
            if (rule->action == TAINT_SINK && rule->label == taints->label)
                check_sink(follower, pass, point, entering->callee, rule, &state);
    vec_free(&entered);
}

bool taint_follow(Taints *taints)
{
    Follower follower = {taints, .maps = IDMAPS_EMPTY, .marks = INTERNER_OF(Taint),
                         .states = INTERNER_OF(State)};
    IdSets *sets = idsets_new();
    cells_start(&follower.cells, taints->facts, taints->checker->names, sets, true);
    PathDomain domain = {&follower,
                         join,
                         matters,
                         step,
                         edge,
                         .library = library,
                         .enter = enter,
                         .leave = leave,
                         .calls_back = calls_back,
                         .most_passes = MOST_PASSES,
                         .budget = BUDGET};
    follower.paths = paths_new(taints->facts, &domain);
    VEC_EACH(root, facts_roots(taints->facts))
        paths_add_root(follower.paths, *root, intern(&follower, (State){0}));
    bool solved = paths_solve(follower.paths);
    if (solved)
        paths_show(follower.paths, observe, &follower);
    paths_free(follower.paths);
    cells_clear(&follower.cells);
    idsets_free(sets);
    interner_free(&follower.maps);
    interner_free(&follower.marks);
    interner_free(&follower.states);
    map_free(&follower.memo);
    vec_free(&follower.touches);
    return solved;
}
