/* Frequencies are the solution of linear equations (Wu and Larus): first over the stops of each
 * context, callees first, and then over the calls between contexts. Short loops and most calls are
 * already apart in the visit graph, so much of this is exact. */
#include "pmem/frequency.h"

#include "base/components.h"
#include "base/interner.h"
#include "ir/values.h"
#include "pmem/events.h"

typedef struct {
    VisitId visit;
    uint32_t stage;
} StopKey;

/* The stops of one context, as they are found. */
typedef struct {
    Frequency *frequency;
    Facts *facts;
    const IrProgram *program;
    ContextId context;
    Interner keys;
    IdVec askers;  /* By key: the visit that asked for the stage last, where an abort goes. */
    Bitmap stages; /* Values that are the stage, and slots that hold it. */
    Enterings entered;
} Builder;

static FlowStop *stop_at(const Frequency *frequency, StopId id)
{
    return &frequency->stops.items[id];
}

static StopId find_stop(Builder *b, StopKey key, VisitId asker)
{
    Frequency *frequency = b->frequency;
    IrRange *own = &frequency->contexts[b->context].stops;
    StopId id = own->first + interner_add(&b->keys, &key) - 1;
    if (id == frequency->stops.count) {
        vec_push(&frequency->stops,
                 (FlowStop){key.visit, .twin = frequency->first_stops[key.visit]});
        vec_push(&b->askers, asker);
        frequency->first_stops[key.visit] = id;
        own->count++;
    }
    return id;
}

/* ---- Visits of one block that differ in how a call ended ---- */

static double ending_chance(const Builder *b, const Entering *entering)
{
    const Model *model = entering->callee ? facts_model(b->facts, entering->callee) : NULL;
    if (model && model->failures && !(entering->cases & ~model->failures))
        return RARELY;
    const ContextStops *callee = &b->frequency->contexts[entering->context];
    double chance = callee->returns.count ? RARELY : 1;
    VEC_EACH(exit, &callee->returns)
        if (facts_returns_by(b->facts, entering, stop_at(b->frequency, *exit)->visit))
            chance += stop_at(b->frequency, *exit)->per_call;
    return chance;
}

static double visit_weight(Builder *b, VisitId id)
{
    const Visit *visit = facts_visit(b->facts, id);
    double weight = 1;
    for (IrValue inst = ir_block(b->program, visit->block)->insts.first; inst <= visit->last;
         inst++) {
        if (ir_inst(b->program, inst)->op != IR_CALL)
            continue;
        facts_enterings(b->facts, (Point){inst, .visit = id}, &b->entered);
        double sum = 0;
        VEC_EACH(entering, &b->entered)
            sum += ending_chance(b, entering) / b->entered.count;
        weight *= MAX(sum, RARELY);
    }
    return weight;
}

/* The part of what goes to its block that goes to `id`, one of `visits`. */
static double sibling_share(Builder *b, const IdVec *visits, VisitId id)
{
    double others = 0;
    VEC_EACH(other, visits)
        if (*other != id &&
            facts_visit(b->facts, *other)->block == facts_visit(b->facts, id)->block)
            others += visit_weight(b, *other);
    double own = others > 0 ? visit_weight(b, id) : 1;
    return own / (own + others);
}

/* ---- Stages ---- */

static void note_stage_value(Builder *b, IrValue value)
{
    const IrInst *inst = ir_inst(b->program, value);
    if (inst->op == IR_STORE && bitmap_has(&b->stages, ir_operand(b->program, inst, 1)))
        bitmap_add(&b->stages, ir_operand(b->program, inst, 0));
    if ((inst->op == IR_LOAD || inst->op == IR_ASSIGN) &&
        bitmap_has(&b->stages, ir_operand(b->program, inst, 0)))
        bitmap_add(&b->stages, value);
}

/* Takes the stage through a visit. Returns whether that aborts. */
static bool run_events(Builder *b, StopKey *key, VisitId *asker)
{
    const Visit *visit = facts_visit(b->facts, key->visit);
    for (IrValue inst = ir_block(b->program, visit->block)->insts.first; inst <= visit->last;
         inst++) {
        if (b->stages.count)
            note_stage_value(b, inst);
        IrSymbolId callee = ir_inst(b->program, inst)->op == IR_CALL
                                ? ir_direct_callee(b->program, ir_inst(b->program, inst))
                                : 0;
        if (!callee || ir_symbol(b->program, callee)->function)
            continue;
        uint32_t events = pmem_events_at(b->facts, (Point){inst, .visit = key->visit});
        for (PmemEvent event = PMEM_TX_BEGIN; events >> event; event++)
            if (events >> event & 1)
                key->stage = pmem_stage_after(key->stage, event);
        if (events >> PMEM_TX_STAGE & 1) {
            bitmap_add(&b->stages, inst);
            *asker = key->visit;
        }
        if (events >> PMEM_TX_ABORT & 1 && *asker)
            return true;
    }
    return false;
}

/* Where a test of the stage goes; zero for any other end of a block. */
static IrBlockId staged_successor(const Builder *b, const Visit *visit, Stage stage)
{
    const IrProgram *program = b->program;
    const IrInst *last = ir_inst(program, visit->last);
    const IrBlockId *next =
        &program->edges.items[ir_block(program, visit->block)->successors.first];
    if (last->op == IR_SWITCH && bitmap_has(&b->stages, ir_operand(program, last, 0))) {
        for (int64_t i = 0; i < last->number; i++)
            if (program->cases.items[last->detail + i].value == stage)
                return next[program->cases.items[last->detail + i].successor];
        return next[0];
    }
    const IrInst *test = ir_inst(program, last->op == IR_BRANCH ? ir_operand(program, last, 0) : 0);
    int64_t constant;
    if (test->op != IR_COMPARE || test->detail > IR_NE ||
        !bitmap_has(&b->stages, ir_operand(program, test, 0)) ||
        !ir_constant(program, ir_operand(program, test, 1), &constant))
        return 0;
    return next[(constant == stage) != (test->detail == IR_EQ)];
}

/* setjmp returns again because of an abort. */
static bool is_second_return(const Builder *b, const Visit *visit, double chance)
{
    for (IrValue inst = ir_block(b->program, visit->block)->insts.first; inst < visit->last; inst++)
        if (ir_inst(b->program, inst)->flags & IR_RETURNS_TWICE)
            return chance < 0.5;
    return false;
}

/* ---- One context ---- */

static void connect(Builder *b, StopId from, StopId to, Odds odds)
{
    FlowStop *stop = stop_at(b->frequency, to);
    vec_push(&stop->from, (Weight){from, odds.chance});
    stop->guessed |= odds.guessed;
}

static void leave_stop(Builder *b, StopId id, StopKey key, VisitId asker)
{
    const Visit *visit = facts_visit(b->facts, key.visit);
    if (run_events(b, &key, &asker)) {
        connect(b, id, find_stop(b, (StopKey){asker, STAGE_ABORTED}, asker), (Odds){1, false});
        return;
    }
    IrBlockId only = staged_successor(b, visit, key.stage);
    VEC(Odds) ways = {0};
    double total = 0;
    VEC_EACH(next, &visit->successors) {
        IrBlockId block = facts_visit(b->facts, *next)->block;
        Odds odds = {!only || block == only, false};
        if (!only && visit->successors.count > 1)
            odds = branches_edge(b->frequency->branches, key.visit, block);
        odds.chance *= sibling_share(b, &visit->successors, *next);
        total += odds.chance;
        vec_push(&ways, odds);
    }
    for (uint32_t i = 0; i < ways.count; i++) {
        if (ways.items[i].chance == 0)
            continue;
        double chance = ways.items[i].chance / total;
        StopKey next = {visit->successors.items[i],
                        is_second_return(b, visit, chance) ? STAGE_ABORTED : key.stage};
        bool matters = chance > 1e-6 && chance < 1 - 1e-6;
        connect(b, id, find_stop(b, next, asker), (Odds){chance, ways.items[i].guessed && matters});
    }
    vec_free(&ways);
}

static void solve_context(Frequency *frequency, ContextStops *own)
{
    Weights *rows = g_new0(Weights, own->stops.count);
    g_autofree double *values = g_new(double, own->stops.count);
    IR_EACH(id, own->stops) {
        values[id - own->stops.first] = stop_at(frequency, id)->start;
        VEC_EACH(from, &stop_at(frequency, id)->from)
            vec_push(&rows[id - own->stops.first],
                     (Weight){from->other - own->stops.first, from->weight});
    }
    linear_solve(rows, own->stops.count, values);
    IR_EACH(id, own->stops) {
        FlowStop *stop = stop_at(frequency, id);
        stop->per_call = values[id - own->stops.first];
        IrValue last = facts_visit(frequency->facts, stop->visit)->last;
        if (ir_inst(facts_program(frequency->facts), last)->op == IR_RETURN)
            vec_push(&own->returns, id);
        vec_free(&rows[id - own->stops.first]);
    }
    g_free(rows);
}

static void build_context(Builder *b, ContextId context)
{
    ContextStops *own = &b->frequency->contexts[context];
    b->context = context;
    b->keys = INTERNER_OF(StopKey);
    b->askers.count = 0;
    own->stops.first = b->frequency->stops.count;
    IdVec starts = {0};
    IrRange visits = facts_visits(b->facts, context);
    IR_EACH(visit, visits)
        if (!facts_visit(b->facts, visit)->predecessors.count)
            vec_push(&starts, visit);
    VEC_EACH(visit, &starts) {
        StopId id = find_stop(b, (StopKey){*visit, STAGE_WORK}, 0);
        stop_at(b->frequency, id)->start = sibling_share(b, &starts, *visit);
    }
    for (uint32_t i = 0; i < b->keys.count; i++)
        leave_stop(b, own->stops.first + i, *(const StopKey *)interner_get(&b->keys, i + 1),
                   b->askers.items[i]);
    solve_context(b->frequency, own);
    interner_free(&b->keys);
    vec_free(&starts);
}

/* ---- Calls ---- */

/* A library is taken to call back once, and a call through a pointer to favour no callee. */
static void add_arrivals(Builder *b, StopId id, Point call)
{
    ContextStops *contexts = b->frequency->contexts;
    facts_enterings(b->facts, call, &b->entered);
    bool leaves = false;
    VEC_EACH(entering, &b->entered) {
        leaves |= !entering->context;
        if (entering->context)
            vec_push(&contexts[entering->context].arrivals,
                     (Arrival){id, call.inst, 1.0 / b->entered.count, false});
    }
    const TargetSet *callbacks = leaves ? facts_callbacks(b->facts, call.inst) : NULL;
    for (uint32_t i = 0; callbacks && i < callbacks->count; i++) {
        IrSymbolId symbol = facts_object(b->facts, target_set_at(callbacks, i).object)->symbol;
        IrFunctionId function = ir_symbol(b->program, symbol)->function;
        ContextId context = function ? facts_open_context(b->facts, function) : 0;
        if (context)
            vec_push(&contexts[context].arrivals,
                     (Arrival){id, call.inst, 1.0 / callbacks->count, true});
    }
}

static void solve_calls(Builder *b)
{
    Frequency *frequency = b->frequency;
    for (StopId id = 1; id < frequency->stops.count; id++) {
        VisitId at = stop_at(frequency, id)->visit;
        const Visit *visit = facts_visit(b->facts, at);
        for (IrValue inst = ir_block(b->program, visit->block)->insts.first; inst <= visit->last;
             inst++)
            if (ir_inst(b->program, inst)->op == IR_CALL)
                add_arrivals(b, id, (Point){inst, .visit = at});
    }
    uint32_t count = facts_context_count(b->facts);
    Weights *rows = g_new0(Weights, count);
    g_autofree double *calls = g_new0(double, count);
    VEC_EACH(root, facts_roots(b->facts))
        calls[*root] = 1;
    for (ContextId context = 1; context < count; context++)
        VEC_EACH(arrival, &frequency->contexts[context].arrivals) {
            const FlowStop *stop = stop_at(frequency, arrival->stop);
            vec_push(&rows[context], (Weight){facts_visit(b->facts, stop->visit)->context,
                                              stop->per_call * arrival->chance});
            calls[context] = arrival->callback ? RARELY : calls[context];
        }
    linear_solve(rows, count, calls);
    for (ContextId context = 1; context < count; context++) {
        IR_EACH(id, frequency->contexts[context].stops)
            stop_at(frequency, id)->count =
                MIN(calls[context] * stop_at(frequency, id)->per_call, 1e30);
        vec_free(&rows[context]);
    }
    g_free(rows);
}

static bool spread_guesses_in(Frequency *frequency, ContextId context)
{
    const ContextStops *own = &frequency->contexts[context];
    bool entered = false;
    bool changed = false;
    VEC_EACH(arrival, &own->arrivals)
        entered |= arrival->chance < 1 || stop_at(frequency, arrival->stop)->guessed;
    IR_EACH(id, own->stops) {
        FlowStop *stop = stop_at(frequency, id);
        bool guessed = stop->guessed || (entered && stop->start > 0);
        VEC_EACH(from, &stop->from)
            guessed |= stop_at(frequency, from->other)->guessed;
        /* What every call passes once owes nothing to the branches before it. */
        if (!entered && ABS(stop->per_call - 1) < 1e-6 && !stop->guessed)
            continue;
        changed |= guessed != stop->guessed;
        stop->guessed = guessed;
    }
    return changed;
}

static const IdVec *callers_of(void *callers, uint32_t context)
{
    return &((IdVec *)callers)[context];
}

/* Callers come first. */
static Components order_contexts(Facts *facts)
{
    uint32_t count = facts_context_count(facts);
    IdVec *callers = g_new0(IdVec, count);
    for (IrFunctionId function = 1; function < facts_program(facts)->functions.count; function++)
        VEC_EACH(context, facts_contexts(facts, function))
            VEC_EACH(caller, facts_callers(facts, *context))
                vec_push(&callers[*context], caller->context);
    Components order = components_find(callers, count, callers_of);
    for (ContextId context = 0; context < count; context++)
        vec_free(&callers[context]);
    g_free(callers);
    return order;
}

Frequency *frequency_new(Facts *facts)
{
    Frequency *frequency = g_new(Frequency, 1);
    *frequency = (Frequency){facts, branches_new(facts),
                             .first_stops = g_new0(StopId, facts_visit_count(facts)),
                             .contexts = g_new0(ContextStops, facts_context_count(facts))};
    vec_push(&frequency->stops, (FlowStop){0});
    Builder builder = {frequency, facts, .program = facts_program(facts)};
    Components order = order_contexts(facts);
    for (uint32_t i = order.members.count; i--;)
        if (order.members.items[i])
            build_context(&builder, order.members.items[i]);
    solve_calls(&builder);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH(context, &order.members)
            changed |= spread_guesses_in(frequency, *context);
    }
    components_free(&order);
    vec_free(&builder.askers);
    vec_free(&builder.stages);
    vec_free(&builder.entered);
    return frequency;
}

void frequency_free(Frequency *frequency)
{
    VEC_EACH(stop, &frequency->stops)
        vec_free(&stop->from);
    for (ContextId context = 0; context < facts_context_count(frequency->facts); context++) {
        vec_free(&frequency->contexts[context].returns);
        vec_free(&frequency->contexts[context].arrivals);
    }
    branches_free(frequency->branches);
    vec_free(&frequency->stops);
    g_free(frequency->first_stops);
    g_free(frequency->contexts);
    g_free(frequency);
}

void frequency_stops_of(const Frequency *frequency, IrValue inst, IdVec *stops)
{
    Facts *facts = frequency->facts;
    stops->count = 0;
    VEC_EACH(visit, facts_block_visits(facts, ir_inst(facts_program(facts), inst)->block))
        for (StopId id = frequency->first_stops[*visit]; id; id = stop_at(frequency, id)->twin)
            if (inst <= facts_visit(facts, *visit)->last)
                vec_push(stops, id);
}

double frequency_of(const Frequency *frequency, IrValue inst)
{
    IdVec stops = {0};
    frequency_stops_of(frequency, inst, &stops);
    double count = 0;
    VEC_EACH(id, &stops)
        count += stop_at(frequency, *id)->count;
    vec_free(&stops);
    return count;
}
