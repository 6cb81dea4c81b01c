/* Sums costs over the graph of contexts, callees first. Recursion that the analysis unrolled is a
 * chain there, and only what it folded is a cycle. */
#include "bounds/bounds.h"

#include "bounds/allocation.h"
#include "bounds/recursion.h"
#include "ir/types.h"

typedef struct {
    Costs costs;
    IdVec callees; /* Contexts, with those that a library calls back. */
    IdVec sites;   /* The call of each. */
    uint32_t component;
} ContextCosts;

struct Bounds {
    Facts *facts;
    const IrProgram *program;
    Memssa *memssa;
    Nest nest;
    Map known; /* (context, head) to its place in `trips`, plus one. */
    VEC(Trips) trips;
    ContextCosts *contexts;
    IdVec *callees;   /* By function. */
    uint32_t *cycles; /* By function: its component of the call graph. */
    Enterings entered;
};

static Limit limit_of(Amount most, CauseKind kind, IrValue site)
{
    return (Limit){most, kind, site};
}

static Limit larger(Limit a, Limit b)
{
    return b.most > a.most ? b : a;
}

static Limit sum_of(Limit a, Limit b)
{
    Limit sum = larger(a, b);
    sum.most = amount_sum(a.most, b.most);
    return sum;
}

static Limit product_of(Limit a, Limit b)
{
    Limit product = larger(a, b);
    product.most = amount_product(a.most, b.most);
    return product;
}

/* ---- How often code runs ---- */

static Trips trips_in(Bounds *bounds, IrBlockId head, ContextId context)
{
    uint64_t key = map_key(context, head);
    if (!map_get(&bounds->known, key)) {
        g_auto(Rounds) rounds =
            rounds_find(bounds->facts, bounds->memssa, &bounds->nest, head, context);
        vec_push(&bounds->trips, trips_find(&rounds));
        map_put(&bounds->known, key, bounds->trips.count);
    }
    return bounds->trips.items[map_get(&bounds->known, key) - 1];
}

Trips bounds_loop(Bounds *bounds, IrBlockId head)
{
    Trips all = {true, 0, 0};
    VEC_EACH(context, facts_contexts(bounds->facts, ir_block(bounds->program, head)->function)) {
        Trips trips = trips_in(bounds, head, *context);
        all = (Trips){all.ends && trips.ends, MAX(all.passes, trips.passes),
                      MAX(all.iterations, trips.iterations)};
    }
    return all;
}

/* In one call. */
static Limit runs_of(Bounds *bounds, IrBlockId block, ContextId context)
{
    Limit runs = {.most = 1};
    const NestBlock *blocks = bounds->nest.blocks;
    for (IrBlockId head = blocks[block].head; head; head = blocks[head].outer) {
        Trips trips = trips_in(bounds, head, context);
        IrBlockId body = nest_body(&bounds->nest, head);
        IrBlockId above = block;
        while (above > body)
            above = ir_block(bounds->program, above)->dominator;
        runs = product_of(runs, limit_of(above == body ? trips.iterations : trips.passes,
                                         CAUSE_LOOP, code_terminator(bounds->program, head)));
    }
    return runs;
}

/* What a setjmp may make of anything in its function. */
static Limit repeats_of(const Bounds *bounds, ContextId context)
{
    IR_EACH(value,
            ir_function(bounds->program, facts_context_function(bounds->facts, context))->insts)
        if (ir_inst(bounds->program, value)->flags & IR_RETURNS_TWICE)
            return limit_of(UNBOUNDED, CAUSE_LONGJMP, value);
    return (Limit){.most = 1};
}

/* ---- The graph of calls ---- */

/* The contexts that a library may call back, once for each call of this. Zero after the last. */
static ContextId next_callback(const Bounds *bounds, IrValue call, uint32_t *cursor)
{
    const TargetSet *callbacks = facts_callbacks(bounds->facts, call);
    while (*cursor < callbacks->count) {
        const Object *object =
            facts_object(bounds->facts, target_set_at(callbacks, (*cursor)++).object);
        IrFunctionId function = ir_symbol(bounds->program, object->symbol)->function;
        if (function && facts_open_context(bounds->facts, function))
            return facts_open_context(bounds->facts, function);
    }
    return 0;
}

static void add_callee(Bounds *bounds, ContextId context, IrValue site, ContextId callee, Map *seen)
{
    if (map_get(seen, map_key(context, callee)))
        return;
    map_put(seen, map_key(context, callee), 1);
    vec_push(&bounds->contexts[context].callees, callee);
    vec_push(&bounds->contexts[context].sites, site);
    vec_push(&bounds->callees[facts_context_function(bounds->facts, context)],
             facts_context_function(bounds->facts, callee));
}

static void add_call(Bounds *bounds, ContextId context, Point call, Map *seen)
{
    facts_enterings(bounds->facts, call, &bounds->entered);
    VEC_EACH(entering, &bounds->entered) {
        if (entering->context) {
            add_callee(bounds, context, call.inst, entering->context, seen);
            continue;
        }
        bounds->contexts[context].costs.unknown_code |=
            !entering->callee || !facts_model(bounds->facts, entering->callee);
        uint32_t cursor = 0;
        for (ContextId callback; (callback = next_callback(bounds, call.inst, &cursor));)
            add_callee(bounds, context, call.inst, callback, seen);
    }
}

static void find_calls(Bounds *bounds)
{
    Map seen = {0};
    for (VisitId id = 1; id < facts_visit_count(bounds->facts); id++) {
        const Visit *visit = facts_visit(bounds->facts, id);
        for (IrValue at = ir_block(bounds->program, visit->block)->insts.first; at <= visit->last;
             at++)
            if (ir_inst(bounds->program, at)->op == IR_CALL)
                add_call(bounds, visit->context, (Point){at, .visit = id}, &seen);
    }
    map_free(&seen);
}

static const IdVec *called_functions(void *bounds, uint32_t function)
{
    return &((Bounds *)bounds)->callees[function];
}

static const IdVec *called_contexts(void *bounds, uint32_t context)
{
    return &((Bounds *)bounds)->contexts[context].callees;
}

static void find_cycles(Bounds *bounds)
{
    for (IrFunctionId id = 1; id < bounds->program->functions.count; id++)
        ids_sort_unique(&bounds->callees[id]);
    Components order = components_find(bounds, bounds->program->functions.count, called_functions);
    for (uint32_t i = 0; i < order.count; i++)
        for (uint32_t at = order.starts.items[i]; at < order.starts.items[i + 1]; at++)
            bounds->cycles[order.members.items[at]] = i;
    components_free(&order);
}

void bounds_cycle(Bounds *bounds, IrFunctionId function, IdVec *cycle)
{
    Map callers = {0};
    IdVec waiting = {0};
    vec_push(&waiting, function);
    for (uint32_t i = 0; i < waiting.count && !map_get(&callers, function); i++)
        VEC_EACH(callee, &bounds->callees[waiting.items[i]])
            if (bounds->cycles[*callee] == bounds->cycles[function] &&
                !map_get(&callers, *callee)) {
                map_put(&callers, *callee, waiting.items[i]);
                vec_push(&waiting, *callee);
            }
    waiting.count = cycle->count = 0;
    for (IrFunctionId at = map_get(&callers, function); at;
         at = at == function ? 0 : map_get(&callers, at))
        vec_push(&waiting, at);
    while (waiting.count)
        vec_push(cycle, vec_pop(&waiting));
    vec_free(&waiting);
    map_free(&callers);
}

/* ---- The stack ---- */

/* An array of variable length ends with its scope, but what alloca takes adds up. */
static Limit slot_bytes(Bounds *bounds, IrValue slot, ContextId context)
{
    const IrInst *inst = ir_inst(bounds->program, slot);
    Point point = {slot, .contexts = &(IdVec){&context, 1, 0}};
    if (!facts_reachable_in(bounds->facts, point))
        return (Limit){0};
    Amount count = inst->operands.count ? allocation_most(bounds->facts, point, 0) : 1;
    Limit bytes = limit_of(amount_product(count, (Amount)inst->number), CAUSE_SIZE, slot);
    if (inst->detail || !ir_block(bounds->program, inst->block)->dominator)
        return bytes;
    return product_of(product_of(bytes, runs_of(bounds, inst->block, context)),
                      repeats_of(bounds, context));
}

/* Every variable has a place of its own, as without optimisation. */
static Limit frame_bytes(Bounds *bounds, ContextId context)
{
    const IrProgram *program = bounds->program;
    const IrFunction *function =
        ir_function(program, facts_context_function(bounds->facts, context));
    Limit bytes = {0};
    IR_EACH(id, function->variables)
        if (!program->variables.items[id].slot)
            bytes.most =
                amount_sum(bytes.most, ir_type(program, program->variables.items[id].type)->size);
    IR_EACH(value, function->insts)
        if (ir_inst(program, value)->op == IR_SLOT)
            bytes = sum_of(bytes, slot_bytes(bounds, value, context));
    return bytes;
}

static void sum_stack(Bounds *bounds, ContextId context)
{
    ContextCosts *own = &bounds->contexts[context];
    Costs *costs = &own->costs;
    uint32_t cycle = bounds->cycles[facts_context_function(bounds->facts, context)];
    VEC_EACH(callee, &own->callees) {
        const Costs *below = &bounds->contexts[*callee].costs;
        costs->frames = larger(costs->frames, below->frames);
        costs->stack = larger(costs->stack, below->stack);
        costs->unknown_code |= below->unknown_code;
        if (bounds->cycles[facts_context_function(bounds->facts, *callee)] == cycle)
            costs->recursion = MAX(costs->recursion, below->recursion);
    }
    Limit frame = frame_bytes(bounds, context);
    costs->frame = frame.most;
    costs->stack = sum_of(costs->stack, frame);
    costs->frames.most = amount_sum(costs->frames.most, 1);
    costs->recursion = amount_sum(costs->recursion, 1);
}

/* ---- The heap ---- */

/* A call that starts a thread runs its function once; any other may do so without end. */
static Limit callback_heap(const Bounds *bounds, IrValue call, ObjectId callee)
{
    const Model *model = callee ? facts_model(bounds->facts, callee) : NULL;
    Limit most = {0};
    uint32_t cursor = 0;
    for (ContextId callback; (callback = next_callback(bounds, call, &cursor));)
        most = larger(most, bounds->contexts[callback].costs.heap);
    return !most.most || (model && model_has_event(model, "start"))
               ? most
               : limit_of(UNBOUNDED, CAUSE_CALLBACK, call);
}

static Limit call_heap(Bounds *bounds, Point call)
{
    Limit most = {0};
    facts_enterings(bounds->facts, call, &bounds->entered);
    VEC_EACH(entering, &bounds->entered) {
        if (entering->context) {
            most = larger(most, bounds->contexts[entering->context].costs.heap);
            continue;
        }
        Limit own = limit_of(allocation_bytes(bounds->facts, call, entering->callee), CAUSE_SIZE,
                             call.inst);
        most = larger(most, sum_of(own, callback_heap(bounds, call.inst, entering->callee)));
    }
    return most;
}

static Limit visit_heap(Bounds *bounds, VisitId id)
{
    const Visit *visit = facts_visit(bounds->facts, id);
    Limit sum = {0};
    for (IrValue at = ir_block(bounds->program, visit->block)->insts.first; at <= visit->last; at++)
        if (ir_inst(bounds->program, at)->op == IR_CALL)
            sum = sum_of(sum, call_heap(bounds, (Point){at, .visit = id}));
    return sum;
}

/* Each block at its worst, as often as it can run. This suits loops that were not unrolled. */
static Limit heap_by_blocks(Bounds *bounds, ContextId context, const Limit *by_visit)
{
    IrRange visits = facts_visits(bounds->facts, context);
    IrRange blocks =
        ir_function(bounds->program, facts_context_function(bounds->facts, context))->blocks;
    g_autofree Limit *worst = g_new0(Limit, blocks.count);
    IR_EACH(id, visits) {
        Limit *own = &worst[facts_visit(bounds->facts, id)->block - blocks.first];
        *own = larger(*own, by_visit[id - visits.first]);
    }
    Limit sum = {0};
    IR_EACH(block, blocks)
        if (worst[block - blocks.first].most)
            sum = sum_of(sum,
                         product_of(worst[block - blocks.first], runs_of(bounds, block, context)));
    return sum;
}

/* The worst path, which suits branches and unrolled loops. Only the edges of loops lead back, so
 * the visits that one spans are taken together, each as often as its block can run. */
static Limit heap_by_paths(Bounds *bounds, ContextId context, const Limit *by_visit)
{
    IrRange visits = facts_visits(bounds->facts, context);
    g_autofree Limit *onward = g_new0(Limit, visits.count);
    Limit worst = {0};
    for (VisitId end = visits.first + visits.count, start; end > visits.first; end = start) {
        Limit own = {0};
        Limit later = {0};
        bool cyclic = false;
        start = end - 1;
        for (VisitId id = end; id-- > start;) {
            const Visit *visit = facts_visit(bounds->facts, id);
            VEC_EACH(next, &visit->successors) {
                cyclic |= *next <= id;
                start = MIN(start, *next);
                later = larger(later, onward[*next - visits.first]);
            }
            Limit heap = by_visit[id - visits.first];
            own = sum_of(own, cyclic && heap.most
                                  ? product_of(heap, runs_of(bounds, visit->block, context))
                                  : heap);
        }
        for (VisitId id = start; id < end; id++)
            onward[id - visits.first] = sum_of(own, later);
        worst = larger(worst, onward[start - visits.first]);
    }
    return worst;
}

static Limit context_heap(Bounds *bounds, ContextId context)
{
    IrRange visits = facts_visits(bounds->facts, context);
    g_autofree Limit *by_visit = g_new0(Limit, visits.count);
    IR_EACH(id, visits)
        by_visit[id - visits.first] = visit_heap(bounds, id);
    Limit blocks = heap_by_blocks(bounds, context, by_visit);
    Limit paths = heap_by_paths(bounds, context, by_visit);
    return product_of(paths.most < blocks.most ? paths : blocks, repeats_of(bounds, context));
}

/* ---- All contexts ---- */

static Costs costlier(Costs a, Costs b)
{
    return (Costs){larger(a.frames, b.frames), larger(a.stack, b.stack),
                   larger(a.heap, b.heap),     MAX(a.recursion, b.recursion),
                   MAX(a.frame, b.frame),      a.unknown_code || b.unknown_code};
}

/* `once` has what the costliest of a cycle's contexts takes without going round. */
static Costs costs_of_cycle(Costs once, Amount depth, IrValue call)
{
    Limit more = limit_of(depth == UNBOUNDED ? depth : depth - 1, CAUSE_RECURSION, call);
    Limit bytes =
        depth == UNBOUNDED ? more : product_of(more, limit_of(once.frame, CAUSE_SIZE, call));
    once.frames = sum_of(more, once.frames);
    once.stack = depth == UNBOUNDED ? bytes : sum_of(once.stack, bytes);
    once.recursion = amount_sum(once.recursion, more.most);
    once.heap = limit_of(once.heap.most ? UNBOUNDED : 0, CAUSE_RECURSION, call);
    return once;
}

static void sum_component(Bounds *bounds, const IdVec *members)
{
    Costs all = {0};
    IrValue recursive_call = 0;
    VEC_EACH(context, members)
        bounds->contexts[*context].component = members->items[0];
    VEC_EACH(context, members) {
        ContextCosts *own = &bounds->contexts[*context];
        sum_stack(bounds, *context);
        own->costs.heap = context_heap(bounds, *context);
        all = costlier(all, own->costs);
        for (uint32_t i = 0; i < own->callees.count; i++)
            if (bounds->contexts[own->callees.items[i]].component == own->component)
                recursive_call = own->sites.items[i];
    }
    if (!recursive_call)
        return;
    all = costs_of_cycle(all, recursion_depth(bounds->facts, members), recursive_call);
    VEC_EACH(context, members) {
        all.frame = bounds->contexts[*context].costs.frame;
        bounds->contexts[*context].costs = all;
    }
}

Bounds *bounds_new(Facts *facts)
{
    const IrProgram *program = facts_program(facts);
    Bounds *bounds = g_new(Bounds, 1);
    *bounds = (Bounds){facts,
                       program,
                       memssa_new(facts),
                       nest_find(program),
                       .contexts = g_new0(ContextCosts, facts_context_count(facts)),
                       .callees = g_new0(IdVec, program->functions.count),
                       .cycles = g_new0(uint32_t, program->functions.count)};
    find_calls(bounds);
    find_cycles(bounds);
    Components order = components_find(bounds, facts_context_count(facts), called_contexts);
    for (uint32_t i = 0; i < order.count; i++) {
        const uint32_t *starts = order.starts.items;
        IdVec members = {order.members.items + starts[i], starts[i + 1] - starts[i], 0};
        if (members.items[0] && facts_visits(facts, members.items[0]).count)
            sum_component(bounds, &members);
    }
    components_free(&order);
    return bounds;
}

void bounds_free(Bounds *bounds)
{
    for (ContextId context = 0; context < facts_context_count(bounds->facts); context++) {
        vec_free(&bounds->contexts[context].callees);
        vec_free(&bounds->contexts[context].sites);
    }
    for (IrFunctionId id = 0; id < bounds->program->functions.count; id++)
        vec_free(&bounds->callees[id]);
    memssa_free(bounds->memssa);
    nest_clear(&bounds->nest);
    map_free(&bounds->known);
    vec_free(&bounds->trips);
    vec_free(&bounds->entered);
    g_free(bounds->contexts);
    g_free(bounds->callees);
    g_free(bounds->cycles);
    g_free(bounds);
}

const Nest *bounds_nest(const Bounds *bounds)
{
    return &bounds->nest;
}

Costs bounds_function(Bounds *bounds, IrFunctionId function)
{
    Costs all = {0};
    VEC_EACH(context, facts_contexts(bounds->facts, function))
        all = costlier(all, bounds->contexts[*context].costs);
    return all;
}
