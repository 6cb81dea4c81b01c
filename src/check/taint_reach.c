/* The graph of all moves, regardless of order and calling context.
 *
 * Its nodes are instructions, then objects, then hubs. An instruction's node stands for all that it
 * takes in, and for its result. */
#include "check/taint_state.h"

#include "check/code.h"
#include "ir/values.h"

typedef struct {
    uint32_t *starts; /* By node, into `ends`. */
    uint32_t *ends;
} Edges;

static void flow(Taints *taints, uint32_t from, uint32_t to)
{
    vec_push(&taints->reach.flows, (Arrow){from, to});
}

/* Object zero is none, so its node is free for the arguments behind any ellipsis. */
static uint32_t ellipsis_node(const Taints *taints)
{
    return taint_object_node(taints, 0);
}

/* These two follow the objects: unknown memory, as it is read and as it is written. */
static uint32_t unknown_node(const Taints *taints, bool write)
{
    return taint_object_node(taints, facts_object_count(taints->facts)) + write;
}

static uint32_t result_node(const Taints *taints, IrFunctionId function)
{
    return unknown_node(taints, true) + function;
}

static void join_hub(Taints *taints, uint32_t hub, uint32_t member, bool write)
{
    flow(taints, write ? hub : member, write ? member : hub);
}

/* Libraries keep no text of the program's that they give back. */
static void join_object(Taints *taints, uint32_t hub, ObjectId id, bool write)
{
    const Object *object = facts_object(taints->facts, id);
    if (object->kind == OBJECT_FUNCTION ||
        (write && (object->read_only || object->kind == OBJECT_LIBRARY)))
        return;
    join_hub(taints, hub,
             object->kind == OBJECT_VARARGS ? ellipsis_node(taints) : taint_object_node(taints, id),
             write);
}

/* The node to which all in the set flows, or from which all flows that is written to it. */
static uint32_t hub_of(Taints *taints, const TargetSet *targets, bool write)
{
    uint64_t key = (uint64_t)(uintptr_t)targets | write;
    uint32_t hub = map_get(&taints->reach.hubs, key);
    if (hub)
        return hub;
    hub = taints->reach.count++;
    map_put(&taints->reach.hubs, key, hub);
    for (uint32_t i = 0; i < targets->own_count; i++)
        if (!i || targets->own[i].object != targets->own[i - 1].object)
            join_object(taints, hub, targets->own[i].object, write);
    if (targets->rest)
        join_hub(taints, hub, hub_of(taints, targets->rest, write), write);
    if (targets->unknown)
        join_hub(taints, hub, unknown_node(taints, write), write);
    return hub;
}

static void take_in(Taints *taints, const Intake *intake, uint32_t node)
{
    VEC_EACH(value, &intake->values)
        flow(taints, *value, node);
    VEC_EACH(read, &intake->reads)
        flow(taints, hub_of(taints, read->targets, false), node);
    if (intake->ellipsis)
        flow(taints, ellipsis_node(taints), node);
}

/* What a call takes in has a node of its own, since its result may be a mere count. */
static uint32_t add_intake_node(Taints *taints, IrValue call)
{
    vec_push(&taints->reach.intakes, (Arrow){call, taints->reach.count});
    return taints->reach.count++;
}

static bool is_wide(const Stretches *stretches)
{
    return stretches->count && stretches->items[0].targets->object_count > TAINT_WIDE;
}

static void add_move(Taints *taints, IrValue value, Move move)
{
    Reach *reach = &taints->reach;
    bool is_call = ir_inst(taints->program, value)->op == IR_CALL;
    uint32_t node = is_call ? add_intake_node(taints, value) : value;
    take_in(taints, &move.intake, node);
    if (!is_call && (is_wide(&move.intake.reads) || is_wide(&move.writes)))
        bitmap_add(&reach->wide, value);
    VEC_EACH(write, &move.writes) {
        uint32_t hub = hub_of(taints, write->targets, true);
        if (write->carries)
            flow(taints, node, hub);
        if (write->source)
            vec_push(&reach->sources, hub);
        if (write->doubted)
            vec_push(&reach->doubts, hub);
        vec_push(&reach->writers, (Arrow){value, hub});
    }
    if (is_call && move.to_result)
        flow(taints, node, value);
    if (move.source_result)
        vec_push(&reach->sources, value);
    taint_free_move(&move);
}

static void add_body_call(Taints *taints, IrValue call, IrFunctionId id)
{
    const IrProgram *program = taints->program;
    const IrFunction *callee = ir_function(program, id);
    uint32_t count = ir_inst(program, call)->operands.count - 1;
    for (uint32_t i = 0; i < MIN(count, callee->parameter_count); i++)
        flow(taints, code_operand(program, call, i + 1), ir_parameter(callee, i));
    flow(taints, result_node(taints, id), call);
    if (!callee->variadic)
        return;
    Intake intake = taint_ellipsis_intake(taints, (Point){.inst = call}, callee);
    uint32_t node = add_intake_node(taints, call);
    take_in(taints, &intake, node);
    flow(taints, node, ellipsis_node(taints));
    taint_free_intake(&intake);
}

static void add_sinks(Taints *taints, IrValue call, ObjectId callee)
{
    for (const TaintRule *rule = taint_rules(taints, callee); rule; rule = rule->next) {
        if (rule->action != TAINT_SINK || rule->label != taints->label)
            continue;
        Intake intake = taint_sink_intake(taints, (Point){.inst = call}, callee, rule);
        uint32_t node = add_intake_node(taints, call);
        take_in(taints, &intake, node);
        for (uint32_t i = 0; !facts_model(taints->facts, callee) && i < intake.reads.count; i++)
            for (uint32_t j = 0; j < intake.reads.items[i].targets->count; j++)
                bitmap_add(&taints->watched,
                           target_set_at(intake.reads.items[i].targets, j).object);
        taint_free_intake(&intake);
        taint_sink(taints, call);
        vec_push(&taints->reach.sinks, (SinkNode){node, call, rule->sinks});
    }
}

static void add_call(Taints *taints, IrValue call)
{
    Point point = {.inst = call};
    const TargetSet *callees = facts_callees(taints->facts, point);
    if (callees->unknown)
        add_move(taints, call, taint_library_move(taints, point, (Entering){0}));
    for (uint32_t i = 0; i < callees->count; i++) {
        ObjectId callee = target_set_at(callees, i).object;
        IrFunctionId body =
            ir_symbol(taints->program, facts_object(taints->facts, callee)->symbol)->function;
        if (body)
            add_body_call(taints, call, body);
        if (body && taint_rules(taints, callee)) {
            bitmap_add(&taints->ruled, body);
            add_move(taints, call, taint_rule_move(taints, point, callee));
        }
        if (!body)
            add_move(taints, call, taint_library_move(taints, point, (Entering){.callee = callee}));
        if (taint_rules(taints, callee))
            add_move(taints, call, taint_compare_move(taints, point, callee));
        add_sinks(taints, call, callee);
    }
}

static void add_function(Taints *taints, IrFunctionId function)
{
    const IrProgram *program = taints->program;
    IR_EACH(value, ir_function(program, function)->insts) {
        const IrInst *inst = ir_inst(program, value);
        bool touches = inst->op >= IR_LOAD && inst->op <= IR_CALL;
        if (inst->op != IR_CALL && !taint_may_be_text(taints, value))
            continue;
        if (touches && !facts_reachable(taints->facts, value))
            continue;
        if (inst->op == IR_CALL)
            add_call(taints, value);
        else
            add_move(taints, value, taint_move(taints, (Point){.inst = value}));
        if (inst->op == IR_RETURN)
            flow(taints, value, result_node(taints, function));
    }
}

/* ---- Searches ---- */

static Edges index_edges(const Reach *reach, bool backward)
{
    Edges edges = {g_new0(uint32_t, reach->count + 2), g_new(uint32_t, reach->flows.count + 1)};
    VEC_EACH(item, &reach->flows)
        edges.starts[(backward ? item->to : item->from) + 2]++;
    for (uint32_t node = 0; node < reach->count; node++)
        edges.starts[node + 2] += edges.starts[node + 1];
    VEC_EACH(item, &reach->flows)
        edges.ends[edges.starts[(backward ? item->to : item->from) + 1]++] =
            backward ? item->from : item->to;
    return edges;
}

/* `within` may be null. */
static Bitmap search(const Reach *reach, const IdVec *starts, bool backward, const Bitmap *within)
{
    Edges edges = index_edges(reach, backward);
    Bitmap found = {0};
    IdVec open = {0};
    VEC_EACH(start, starts)
        vec_push(&open, *start);
    while (open.count) {
        uint32_t node = vec_pop(&open);
        if (bitmap_has(&found, node) || (within && !bitmap_has(within, node)))
            continue;
        bitmap_add(&found, node);
        for (uint32_t at = edges.starts[node]; at < edges.starts[node + 1]; at++)
            vec_push(&open, edges.ends[at]);
    }
    vec_free(&open);
    g_free(edges.starts);
    g_free(edges.ends);
    return found;
}

/* A write to memory that matters does so too, since it may clean it. */
static void add_writers(Taints *taints)
{
    Reach *reach = &taints->reach;
    Bitmap hubs = {0};
    for (int round = 0; round < 2; round++)
        VEC_EACH(item, &reach->flows)
            if (item->from >= unknown_node(taints, true) &&
                (bitmap_has(&hubs, item->to) ||
                 (item->to >= ellipsis_node(taints) && bitmap_has(&reach->matters, item->to))))
                bitmap_add(&hubs, item->from);
    VEC_EACH(writer, &reach->writers)
        if (bitmap_has(&hubs, writer->to))
            bitmap_add(&reach->matters, writer->from);
    vec_free(&hubs);
}

static bool has_several_entries(const Taints *taints)
{
    for (IrFunctionId function = 1; function < taints->program->functions.count; function++)
        if (facts_is_entry(taints->facts, function) &&
            !facts_calling(taints->facts, function).first)
            return true;
    return false;
}

/* Paths do not say in which order threads, or the calls of a library's users, touch memory. */
static void add_unordered_doubts(Taints *taints)
{
    bool open = has_several_entries(taints);
    const TargetSet *background = facts_background_reads(taints->facts);
    for (ObjectId id = 1; id < facts_object_count(taints->facts); id++) {
        const Object *object = facts_object(taints->facts, id);
        if (bitmap_has(&taints->reach.tainted, taint_object_node(taints, id)) &&
            !bitmap_has(&taints->holders, id) &&
            (object->racy || target_set_find(background, id).count ||
             (background->unknown && object->escaped) || (open && object->kind != OBJECT_STACK)))
            vec_push(&taints->reach.doubts, taint_object_node(taints, id));
    }
}

bool taint_reach(Taints *taints)
{
    Reach *reach = &taints->reach;
    reach->count = result_node(taints, taints->program->functions.count);
    for (ObjectId id = 1; id < facts_object_count(taints->facts); id++) {
        if (bitmap_has(&taints->holders, id))
            vec_push(&reach->sources, taint_object_node(taints, id));
        for (int write = 0; facts_object(taints->facts, id)->escaped && write < 2; write++)
            join_object(taints, unknown_node(taints, write), id, write);
    }
    flow(taints, unknown_node(taints, true), unknown_node(taints, false));
    for (IrFunctionId function = 1; function < taints->program->functions.count; function++)
        if (facts_function_reachable(taints->facts, function))
            add_function(taints, function);
    /* Memory that the program did not make may hold any input. */
    if (taints->label == models_label(taints->models, 0))
        vec_push(&reach->doubts, unknown_node(taints, false));
    reach->tainted = search(reach, &reach->sources, false, NULL);
    IdVec ends = {0};
    VEC_EACH(sink, &reach->sinks)
        vec_push(&ends, sink->node);
    reach->matters = search(reach, &ends, true, &reach->tainted);
    vec_free(&ends);
    bool any = reach->matters.count;
    add_writers(taints);
    add_unordered_doubts(taints);
    VEC_EACH(intake, &reach->intakes)
        if (bitmap_has(&reach->matters, intake->to))
            bitmap_add(&reach->matters, intake->from);
    return any;
}

/* What the paths did not read may be anything that the graph says. */
static void add_dropped_doubts(Taints *taints)
{
    Reach *reach = &taints->reach;
    Bitmap readers = {0};
    VEC_EACH(access, &reach->dropped) {
        if (access->write)
            vec_push(&reach->doubts, hub_of(taints, access->targets, true));
        else
            bitmap_add(&readers, access->inst);
    }
    VEC_EACH(intake, &reach->intakes)
        if (bitmap_has(&readers, intake->from) && bitmap_has(&reach->tainted, intake->to))
            vec_push(&reach->doubts, intake->to);
    VEC_EACH(access, &reach->dropped)
        if (!access->write && ir_inst(taints->program, access->inst)->op != IR_CALL &&
            bitmap_has(&reach->tainted, access->inst))
            vec_push(&reach->doubts, access->inst);
    for (IrValue value = 1; value < taints->program->insts.count; value++)
        if (bitmap_has(&reach->wide, value) && bitmap_has(&reach->tainted, value))
            vec_push(&reach->doubts, value);
    vec_free(&readers);
}

void taint_spread_doubt(Taints *taints, bool everything)
{
    Reach *reach = &taints->reach;
    add_dropped_doubts(taints);
    Bitmap doubted = search(reach, &reach->doubts, false, NULL);
    VEC_EACH(node, &reach->sinks) {
        Sink *sink = taint_sink(taints, node->site);
        if (sink->verdict == VERDICT_PROVED &&
            (bitmap_has(&doubted, node->node) ||
             (everything && bitmap_has(&reach->tainted, node->node))))
            *sink = (Sink){node->site, VERDICT_UNPROVED, taints->label, .sinks = node->sinks};
    }
    vec_free(&doubted);
}

void taint_free_reach(Reach *reach)
{
    void *arrays[] = {reach->flows.items,   reach->dropped.items, reach->intakes.items,
                      reach->writers.items, reach->sources.items, reach->doubts.items,
                      reach->sinks.items,   reach->tainted.items, reach->wide.items,
                      reach->matters.items};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    map_free(&reach->hubs);
    *reach = (Reach){0};
}
