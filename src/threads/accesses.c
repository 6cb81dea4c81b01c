/* What reading and writing memory does to a state, and what is kept of it for the search for races.
 */
#include "threads/analysis.h"

#include "ir/values.h"
#include "paths/callbacks.h"

/* ---- Blocks that no other thread has ---- */

static bool is_fresh(const State *state, TermId root)
{
    STATE_EACH(token, state, TOKEN_FRESH)
        if (token->address == root)
            return true;
    return false;
}

/* The value goes where other threads may find it; in the block `into`, only with that block. Zero
 * is any value. */
static void publish(Threads *threads, State *state, IrValue value, TermId into)
{
    PlaceId place = value ? place_of_value(threads, value) : 0;
    STATE_EACH(token, state, TOKEN_FRESH)
        if (token->address != into && (!value || places_overlap(threads, token->place, place)))
            token_drop(token);
}

/* Whether it may hand on pointers that are stored behind its arguments. */
static bool moves_contents(const Model *model)
{
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (statement->kind == MODEL_COPY || statement->kind == MODEL_ESCAPE ||
            (statement->value && statement->value->kind == MODEL_CONTENT))
            return true;
    }
    return !model;
}

static bool keeps_pointers(const Model *model)
{
    return model_has_statement(model, MODEL_STORE) || moves_contents(model) ||
           (callbacks_timings(model) & ~(1U << MODEL_NOW));
}

/* Another thread may read an address back from text or from a file. */
static bool shows_addresses(const Threads *threads, const Model *model)
{
    return threads->exposes &&
           (model_has_statement(model, MODEL_PRINT) || model_has_statement(model, MODEL_OUTPUT));
}

static void publish_exposed(Threads *threads, State *state)
{
    STATE_EACH(token, state, TOKEN_FRESH) {
        const TargetSet *blocks = place_get(threads, token->place).targets;
        for (uint32_t i = 0; i < blocks->count; i++)
            if (facts_object(threads->facts, target_set_at(blocks, i).object)->exposed)
                token_drop(token);
    }
}

static bool returns_new_block(const Model *model)
{
    bool any = false;
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        if (model->statements[i].kind != MODEL_RETURN)
            continue;
        const ModelExpr *value = model_definition(model, model->statements[i].value);
        if (value->kind != MODEL_NEW && value->kind != MODEL_ZEROED &&
            value->kind != MODEL_CONSTANT)
            return false;
        any |= value->kind != MODEL_CONSTANT;
    }
    return any;
}

/* ---- Pipes and their like, by which one thread may wait for another ---- */

static bool uses_channel(const Threads *threads, const Model *model, ModelStatementKind kind)
{
    bool moves = false;
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        moves |= statement->kind == kind && statement->value &&
                 (kind == MODEL_OUTPUT || statement->value->kind == MODEL_INPUT);
    }
    return moves && threads->has_channel && threads->start_sites.count;
}

static void note_channel(Threads *threads, State *state, const Model *model)
{
    if (uses_channel(threads, model, MODEL_WRITE))
        state_add(state, (Token){TOKEN_OBSERVED, .depth = EVENT_CHANNEL});
    if (!uses_channel(threads, model, MODEL_OUTPUT))
        return;
    state_add(state, (Token){TOKEN_ANNOUNCED, .depth = EVENT_CHANNEL});
    bitmap_add(&threads->senders, state->function);
}

/* ---- Calls that matter ---- */

bool accesses_call_matters(Threads *threads, IrValue call)
{
    const TargetSet *callees = facts_callees(threads->facts, (Point){.inst = call});
    for (uint32_t i = 0; i < callees->count; i++) {
        ObjectId callee = target_set_at(callees, i).object;
        const Model *model = facts_model(threads->facts, callee);
        if (ir_symbol(threads->program, facts_object(threads->facts, callee)->symbol)->function)
            continue;
        if (!model || (model->flags & MODEL_EXITS) || shows_addresses(threads, model) ||
            uses_channel(threads, model, MODEL_WRITE) || uses_channel(threads, model, MODEL_OUTPUT))
            return true;
        if (threads->start_sites.count && (keeps_pointers(model) || returns_new_block(model)))
            return true;
    }
    return callees->unknown;
}

static void allocate(Threads *threads, State *state, Point point)
{
    const TargetSet *blocks = facts_value(threads->facts, point, FACT_RESULT).targets;
    PlaceId place = place_whole(threads, blocks);
    if (place && survey_is_contested(threads, place))
        state_add(state, (Token){TOKEN_FRESH, .address = term_of(threads, state, point.inst),
                                 .place = place});
}

/* ---- Describing an access ---- */

static bool is_key(const State *state, IrValue counter)
{
    STATE_EACH(token, state, TOKEN_CHILD)
        if (token->counter == counter)
            return true;
    return false;
}

/* Whether an index runs over its array or is drawn from data, and so is not one that the program
 * may have set aside for this thread. */
static bool sweeps(Threads *threads, const State *state, TermId index)
{
    Term term = term_get(threads, index);
    switch (term.kind) {
    case TERM_OPERATION:
        return sweeps(threads, state, term.left) && sweeps(threads, state, term.right);
    case TERM_LOAD:
        return term_get(threads, term_span(threads, term.left, 0).base).kind == TERM_INDEX;
    case TERM_VALUE: {
        const IrInst *inst = ir_inst(threads->program, term.detail);
        IrSymbolId callee = inst->op == IR_CALL ? ir_direct_callee(threads->program, inst) : 0;
        IrValue counter = term_counter(threads, index);
        return counter ? !is_key(state, counter)
                       : callee && !ir_symbol(threads->program, callee)->function;
    }
    default:
        return term.kind == TERM_CONSTANT;
    }
}

/* Where the thread's argument has the index. A byte or two of a key are no key. */
static int32_t key_position(Threads *threads, const State *state, TermId index)
{
    TermId argument = term_argument(threads, state->function);
    Term term = term_get(threads, index);
    Span span = term_span(threads, term.kind == TERM_LOAD && term.number >= 4 ? term.left : 0, 0);
    if (!argument || (index != argument && span.base != argument))
        return KEY_NOWHERE;
    return index == argument ? KEY_IS_ARGUMENT : (int32_t)span.low;
}

/* The bytes that an address can reach by the indices that the facts allow. */
static Span span_by_facts(Threads *threads, const State *state, IrValue address, int64_t size)
{
    const IrProgram *program = threads->program;
    Wide low = 0;
    Wide high = size;
    for (;; address = code_operand(threads->program, address, 0)) {
        address = ir_strip(program, address);
        const IrInst *inst = ir_inst(program, address);
        if (inst->op != IR_OFFSET && inst->op != IR_INDEX)
            break;
        Fact index = inst->op == IR_INDEX ? facts_value(threads->facts, (Point){.inst = address}, 1)
                                          : (Fact){.has_number = true, .number = number_of(64, 1)};
        if (!index.has_number || number_is_empty(&index.number) || inst->number < 0)
            return (Span){0};
        low += (Wide)number_signed(&index.number).low * inst->number;
        high += (Wide)number_signed(&index.number).high * inst->number;
        if (low < -SIZE_UNKNOWN / 4 || high > SIZE_UNKNOWN / 4)
            return (Span){0};
    }
    Span start = term_span(threads, term_of(threads, state, address), 0);
    return (Span){start.base, start.low + (int64_t)low, start.low + (int64_t)high};
}

static void describe_address(Threads *threads, const State *state, IrValue value, Element element,
                             Access *access)
{
    TermId address = term_of(threads, state, value);
    TermId root = term_root(threads, address);
    int32_t size = place_get(threads, access->place).size;
    Span span = term_span(threads, address, size);
    IrValue counter = term_counter(threads, span.base ? term_get(threads, span.base).right : 0);
    while (span_widen(threads, &span)) {
    }
    if ((span.base != root || span.high >= SIZE_UNKNOWN) && root &&
        root == term_argument(threads, state->function)) {
        if (shape_has_constant_bound(threads, shape_counter(threads, counter)))
            access->flags |= ACCESS_SWEEPS;
        span = span_by_facts(threads, state, value, size);
    }
    if (span.base && span.base == term_argument(threads, state->function) &&
        span.high < SIZE_UNKNOWN) {
        access->flags |= ACCESS_NEAR_ARGUMENT;
        access->low = (int32_t)span.low;
        access->high = (int32_t)span.high;
    }
    access->flags |= (root == term_argument(threads, state->function) ? ACCESS_ARGUMENT : 0) |
                     (term_is_own_variable(threads, root) ? ACCESS_OWN : 0) |
                     (is_fresh(state, root) ? ACCESS_FRESH : 0);
    if (!element.array)
        return;
    access->array = element.array;
    access->key_at = key_position(threads, state, element.index);
    access->apart = children_apart(threads, state, element.index);
    access->flags |= sweeps(threads, state, element.index) ? ACCESS_SWEEPS : 0;
}

static IdSet hints_of(Threads *threads, const State *state)
{
    return state_select(threads, state,
                        1U << TOKEN_OBSERVED | 1U << TOKEN_ANNOUNCED | 1U << TOKEN_ROLE |
                            1U << TOKEN_HOLD);
}

static void record(Threads *threads, const State *state, IrValue site, Touch touch, TermId address,
                   Element element)
{
    Access access = {state_moment(threads, state, site), touch.place, touch.flags,
                     .key_at = KEY_NOWHERE, .hints = hints_of(threads, state)};
    access.moment.guards = locks_guards(threads, state, address, place_cell(threads, touch.place),
                                        place_get(threads, touch.place).size);
    if (address)
        describe_address(threads, state, code_operand(threads->program, site, touch.operand),
                         element, &access);
    interner_add(&threads->accesses, &access);
}

/* Whoever tests a flag and then sets it may have a lock of the program's own, until it clears it.
 */
static void note_claim(Threads *threads, State *state, IrValue site, PlaceId place)
{
    Token claim = {TOKEN_ROLE, .place = place};
    int64_t stored;
    STATE_EACH(token, state, TOKEN_ROLE)
        if (token->place == place)
            token_drop(token);
    if (ir_inst(threads->program, site)->op == IR_STORE &&
        ir_constant(threads->program, code_operand(threads->program, site, 1), &stored) && stored &&
        state_has(state, (Token){TOKEN_OBSERVED, .place = place}))
        state_add(state, claim);
}

/* A flag under a lock, or an atomic one, is how threads commonly hand data over. */
static void note_flag(Threads *threads, State *state, IrValue site, Touch touch)
{
    bool guarded = touch.flags & ACCESS_ATOMIC;
    STATE_EACH(token, state, TOKEN_HOLD)
        guarded = true;
    if (guarded && bitmap_has(&threads->deciding, site)) {
        state_add(state, (Token){TOKEN_OBSERVED, .place = touch.place});
    } else if (guarded && (touch.flags & ACCESS_WRITES)) {
        state_add(state, (Token){TOKEN_ANNOUNCED, .place = touch.place});
        note_claim(threads, state, site, touch.place);
    }
}

static void apply(Threads *threads, State *state, Point point, Touch touch)
{
    TermId address =
        touch.flags & ACCESS_VAGUE ? 0 : term_of_operand(threads, state, point.inst, touch.operand);
    Element element = term_element(threads, state, address, place_get(threads, touch.place).size);
    if (survey_is_contested(threads, touch.place)) {
        if (paths_showing(threads->paths))
            record(threads, state, point.inst, touch, address, element);
        if (!(touch.flags & ACCESS_LOCKS))
            note_flag(threads, state, point.inst, touch);
    }
    /* What was read from a block stays true of it, since nothing reads it again. */
    if (touch.flags & ACCESS_FREES)
        return;
    if (touch.flags & ACCESS_WRITES) {
        children_write(threads, state, term_root(threads, address), element, touch.place);
        meaning_spoil(threads, state, touch.place);
    } else {
        children_read(threads, state, point.inst, touch.place);
    }
}

/* ---- Instructions and calls ---- */

static void publish_by(Threads *threads, State *state, IrValue value, const Touches *touches)
{
    const IrInst *inst = ir_inst(threads->program, value);
    VEC_EACH(touch, touches) {
        if (!(touch->flags & ACCESS_WRITES) || inst->op == IR_FILL ||
            !survey_is_contested(threads, touch->place))
            continue;
        TermId into =
            inst->op == IR_ASM ? 0 : term_root(threads, term_of_operand(threads, state, value, 0));
        bool copies = inst->op == IR_COPY || inst->op == IR_ASM;
        publish(threads, state,
                copies ? 0 : code_operand(threads->program, value, inst->operands.count - 1), into);
    }
}

void accesses_inst(Threads *threads, State *state, Point point)
{
    const IrInst *inst = ir_inst(threads->program, point.inst);
    Touches touches = touches_of_inst(threads, point);
    if (inst->op == IR_LOAD && touches.count)
        meaning_load(threads, state, point, touches.items[0].place);
    VEC_EACH(touch, &touches)
        apply(threads, state, point, *touch);
    if (inst->op == IR_STORE && touches.count)
        meaning_store(threads, state, point, touches.items[0].place);
    if (inst->flags & IR_ATOMIC)
        meaning_synchronize(threads, state);
    publish_by(threads, state, point.inst, &touches);
    vec_free(&touches);
}

void accesses_call(Threads *threads, State *state, const PathCall *call)
{
    Touches touches = touches_of_call(threads, call->point, call->model);
    VEC_EACH(touch, &touches)
        apply(threads, state, call->point, *touch);
    vec_free(&touches);
}

/* The new thread may run before its handle is stored. */
static void record_handle(Threads *threads, const State *state, const PathCall *call)
{
    IrValue site = call->point.inst;
    Event start = event_find(threads, site, call->model, EVENT_START, EVENT_START);
    int32_t size = (int32_t)threads->program->pointer_size;
    PlaceId place = start.address ? place_of_operand(threads, call->point, start.address, size) : 0;
    if (!place || !paths_showing(threads->paths) || !survey_is_contested(threads, place))
        return;
    TermId address = term_of_operand(threads, state, site, start.address);
    record(threads, state, site, (Touch){start.address, place, ACCESS_WRITES | ACCESS_VAGUE},
           address, term_element(threads, state, address, size));
}

void accesses_return(Threads *threads, State *state, const PathCall *call)
{
    const IrInst *inst = ir_inst(threads->program, call->point.inst);
    for (uint32_t i = 1; keeps_pointers(call->model) && i < inst->operands.count; i++)
        publish(threads, state,
                moves_contents(call->model) ? 0 : ir_operand(threads->program, inst, i), 0);
    if (shows_addresses(threads, call->model))
        publish_exposed(threads, state);
    note_channel(threads, state, call->model);
    record_handle(threads, state, call);
    if (inst->class == IR_POINTER && returns_new_block(call->model))
        allocate(threads, state, call->point);
}
