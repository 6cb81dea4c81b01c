/* The threads that a thread has started and not yet joined.
 *
 * A TOKEN_CHILD has its handle at `place`, which is `lost` once it may have been overwritten.
 * `address` is the block that this is in. If it was started in a counted loop, `counter` is that
 * loop's; then its handle may be at `offset` in the element of `array` that has its key, which is
 * below `value`. `site` is the counter of a loop that has so far joined, in each round, the element
 * of its number. Without a counter, `value` is its handle, once that was read. A join ends a child
 * only if it surely gets that child's handle. */
#include "threads/analysis.h"

#include "ir/values.h"
#include "points/targets.h"

/* ---- Starting ---- */

static int32_t find_key(Threads *threads, const State *state, TermId argument, IrValue *counter)
{
    IrValue given = term_counter(threads, argument);
    int32_t at = given ? KEY_IS_ARGUMENT : KEY_NOWHERE;
    Span start = term_span(threads, argument, 0);
    STATE_EACH(token, state, TOKEN_CONTENT) {
        Span span = term_span(threads, term_get(threads, token->address).left, 0);
        if (!given && span.base == start.base && term_counter(threads, token->value)) {
            given = term_counter(threads, token->value);
            at = (int32_t)(span.low - start.low);
        }
    }
    *counter = *counter ? *counter : given;
    return given == *counter ? at : KEY_NOWHERE;
}

static Thread describe(Threads *threads, const State *state, Point point, uint32_t operand,
                       IrValue counter)
{
    Thread thread = {.site = point.inst, .counter = counter, .key_at = KEY_NOWHERE};
    if (!operand)
        return thread;
    TermId argument = term_of_operand(threads, state, point.inst, operand);
    Element element = term_element(threads, state, argument, 1);
    IrValue index = term_counter(threads, element.index);
    thread.argument = place_of_operand(threads, point, operand, 1);
    if (index && (!counter || counter == index)) {
        thread.counter = index;
        thread.array = element.array;
        thread.offset = element.offset;
    }
    thread.key_at = find_key(threads, state, argument, &thread.counter);
    if (!thread.counter && term_get(threads, argument).kind == TERM_CONSTANT) {
        thread.key_at = KEY_IS_ARGUMENT;
        thread.fixed_key = argument;
    }
    STATE_EACH(token, state, TOKEN_FRESH)
        thread.fresh |= token->address == term_root(threads, argument);
    return thread;
}

/* Of all that the call ever starts, those that this visit hands it, if it hands any directly. */
static IdVec functions_started(Threads *threads, Point point)
{
    const IrProgram *program = threads->program;
    const TargetSet *all = facts_callbacks(threads->facts, point.inst);
    IdVec functions = {0};
    for (int round = 0; round < 2 && !functions.count; round++) {
        for (uint32_t i = 0; i < all->count; i++) {
            ObjectId object = target_set_at(all, i).object;
            IrFunctionId body =
                ir_symbol(program, facts_object(threads->facts, object)->symbol)->function;
            bool handed = round;
            for (uint32_t k = 1; k < ir_inst(program, point.inst)->operands.count; k++) {
                const TargetSet *given = facts_value(threads->facts, point, k).targets;
                handed |= given && (given->unknown || target_set_find(given, object).count);
            }
            if (handed && body && facts_open_context(threads->facts, body))
                vec_push(&functions, body);
        }
    }
    return functions;
}

static void add_child(Threads *threads, State *state, const State *before, Thread thread,
                      Token child)
{
    child.thread = interner_add(&threads->threads, &thread);
    uint32_t starter = map_get(&threads->starters, child.thread);
    bool alone = state->function && (!starter || starter == state->function);
    map_put(&threads->starters, child.thread, alone ? state->function : UINT32_MAX);
    threads_add_root(threads, thread.function, facts_open_context(threads->facts, thread.function));
    state_add(state, child);
    state_add(state, (Token){TOKEN_STARTED, .thread = child.thread});
    if (paths_showing(threads->paths))
        interner_add(&threads->starts,
                     &(Start){state_moment(threads, before, thread.site), child.thread});
}

/* Without a handle, the library starts the function as often as it likes, and nobody joins it. */
void children_start(Threads *threads, State *state, const PathCall *call, Event event)
{
    Point point = call->point;
    Token child = {TOKEN_CHILD,
                   .doubtful = !event.address || bitmap_has(&threads->guarded, point.inst)};
    if (event.address) {
        TermId address = term_of_operand(threads, state, point.inst, event.address);
        Element handle = term_element(threads, state, address, 1);
        child.place = place_of_operand(threads, point, event.address, 1);
        child.address = term_root(threads, address);
        child.counter = term_counter(threads, handle.index);
        child.array = child.counter ? handle.array : 0;
        child.offset = child.counter ? handle.offset : 0;
    }
    Thread thread = describe(threads, state, point, event.address ? event.value : 0, child.counter);
    child.counter = thread.counter;
    if (bitmap_has(&threads->detached, point.inst)) {
        child.lost = true;
        child.address = child.array = 0;
    }
    STATE_EACH(token, state, TOKEN_JOINED)
        token_drop(token);
    State before = state_copy(state);
    IdVec functions = functions_started(threads, point);
    VEC_EACH(function, &functions) {
        thread.function = *function;
        add_child(threads, state, event.address ? &before : state, thread, child);
    }
    vec_free(&functions);
    vec_free(&before.tokens);
}

/* ---- Handles ---- */

/* Whether the child's handle is in the one block that `root` is. */
static bool is_in_block(const Threads *threads, const Token *child, TermId root)
{
    ObjectId object = place_object(threads, child->place);
    return object && (shape_is_single(threads, object) || (root && child->address == root));
}

static bool is_other_element(Threads *threads, const Token *child, Element element)
{
    return child->array && child->array == element.array && child->earlier &&
           child->counter == term_counter(threads, element.index);
}

void children_write(Threads *threads, State *state, TermId root, Element element, PlaceId place)
{
    STATE_EACH(token, state, TOKEN_HANDLE)
        if (places_overlap(threads, token->place, place))
            token_drop(token);
    STATE_EACH(child, state, TOKEN_CHILD) {
        if (!places_overlap(threads, child->place, place) ||
            is_other_element(threads, child, element))
            continue;
        /* In another block, the handle is still there to be read, but no join surely gets it. */
        if (is_in_block(threads, child, root))
            child->place = 0;
        child->address = child->array = 0;
        child->lost = true;
    }
}

/* Whether the handle is read only for a library that does not join it, as pthread_detach. */
static bool is_only_shown(Threads *threads, IrValue load)
{
    const IrProgram *program = threads->program;
    IrValue next = load + 1;
    while (ir_inst(program, next)->op < IR_STORE && ir_inst(program, next)->op != IR_ASSIGN)
        next++;
    const IrInst *call = ir_inst(program, next);
    IrSymbolId callee = call->op == IR_CALL ? ir_direct_callee(program, call) : 0;
    return callee && !ir_symbol(program, callee)->function &&
           !event_of_call(threads, next, EVENT_JOIN, EVENT_TRY_JOIN).kind;
}

static bool is_returned(const Threads *threads, IrValue load)
{
    const IrProgram *program = threads->program;
    IR_EACH(value, ir_function(program, ir_function_of(program, load))->insts)
        if (ir_inst(program, value)->op == IR_RETURN && ir_inst(program, value)->operands.count &&
            ir_strip(program, code_operand(threads->program, value, 0)) == load)
            return true;
    return false;
}

static bool is_handle_of(const Threads *threads, const Token *child, Token handle)
{
    return !child->lost && is_in_block(threads, child, term_root(threads, handle.address)) &&
           child->place == handle.place && place_is_exact(threads, child->place);
}

/* Whoever reads a handle may join its thread in a way that is not followed. */
void children_read(Threads *threads, State *state, IrValue site, PlaceId place)
{
    const IrInst *inst = ir_inst(threads->program, site);
    if (inst->op == IR_CALL || !places_overlap_any(threads, place, &threads->handles) ||
        is_only_shown(threads, site))
        return;
    bool returned = is_returned(threads, site);
    STATE_EACH(child, state, TOKEN_CHILD)
        child->doubtful |= !returned && places_overlap(threads, child->place, place);
    if (inst->op != IR_LOAD)
        return;
    Place first_byte = {place_get(threads, place).targets, 0, 1};
    TermId address = term_of_operand(threads, state, site, 0);
    Token handle = {TOKEN_HANDLE, address, term_of(threads, state, site),
                    .place = place_add(threads, first_byte)};
    STATE_EACH(child, state, TOKEN_CHILD)
        if (!child->counter && is_handle_of(threads, child, handle))
            child->value = handle.value;
    state_add(state, handle);
}

/* ---- Joining ---- */

static void join_handle(Threads *threads, State *state, Token handle)
{
    TermId root = term_root(threads, handle.address);
    Element element = term_element(threads, state, handle.address, 1);
    bool all_here = element.array;
    STATE_EACH(child, state, TOKEN_CHILD) {
        bool here = !child->lost && is_in_block(threads, child, root);
        bool latest = child->array && child->array == element.array &&
                      child->offset == element.offset && !child->earlier &&
                      child->counter == term_counter(threads, element.index);
        if ((here && latest) || is_handle_of(threads, child, handle))
            token_drop(child);
        else if (child->array == element.array && !here)
            all_here = false;
    }
    if (all_here)
        state_add(state, (Token){TOKEN_JOINED, .value = element.index, .array = element.array,
                                 .offset = element.offset});
}

/* A thread may also wait for one that another has started, if it gets at its handle. */
static void await_strangers(Threads *threads, const State *state, IrValue site, Token handle)
{
    for (ThreadId id = 1; paths_showing(threads->paths) && id <= threads->threads.count; id++) {
        IrValue start = thread_get(threads, id).site;
        Event event = start ? event_of_call(threads, start, EVENT_START, EVENT_START) : (Event){0};
        if (!event.address || map_get(&threads->starters, id) == state->function)
            continue;
        PlaceId place = place_of_operand(threads, (Point){.inst = start}, event.address, 1);
        bool named = place == handle.place && place_cell(threads, place);
        if (!handle.kind || places_overlap(threads, place, handle.place))
            locks_await_child(threads, state, site, &(Token){.thread = id, .doubtful = !named});
    }
}

void children_join(Threads *threads, State *state, Point point, Event event)
{
    TermId value = event.value ? term_of_operand(threads, state, point.inst, event.value) : 0;
    Token handle = {0};
    STATE_EACH(token, state, TOKEN_HANDLE)
        if (token->value == value)
            handle = *token;
    STATE_EACH(child, state, TOKEN_CHILD) {
        Token awaited = *child;
        awaited.doubtful = !place_is_exact(threads, handle.place) && !child->array;
        if (event.kind == EVENT_JOIN &&
            (!handle.kind || places_overlap(threads, child->place, handle.place)))
            locks_await_child(threads, state, point.inst, &awaited);
    }
    bool joins_own = false;
    STATE_EACH(child, state, TOKEN_CHILD)
        if (value && !child->counter && child->value == value) {
            token_drop(child);
            joins_own = true;
        }
    if (event.kind == EVENT_JOIN && !joins_own)
        await_strangers(threads, state, point.inst, handle);
    if (handle.kind)
        join_handle(threads, state, handle);
    STATE_EACH(child, state, TOKEN_CHILD)
        child->doubtful |= !joins_own && !handle.kind;
}

static bool is_joined(const State *state, const Token *child, TermId index)
{
    return child->array &&
           state_has(state, (Token){TOKEN_JOINED, .value = index, .array = child->array,
                                    .offset = child->offset});
}

IdSet children_apart(Threads *threads, const State *state, TermId index)
{
    IrValue counter = term_counter(threads, index);
    IdSet sets[2] = {0};
    STATE_EACH(child, state, TOKEN_CHILD) {
        bool apart = (counter && child->counter == counter && child->earlier) ||
                     is_joined(state, child, index);
        sets[apart] =
            idset_union(threads->sets, sets[apart], idset_of(threads->sets, child->thread));
    }
    return idset_minus(threads->sets, sets[true], sets[false]);
}

/* ---- Loops ---- */

/* The first value of the counter that ends its loop; zero if it has no bound. */
static TermId limit_of(Threads *threads, const State *state, Count count)
{
    return count.test && !count.inclusive ? term_of_operand(threads, state, count.test, count.bound)
                                          : 0;
}

static void begin_loop(Threads *threads, State *state, Count count)
{
    STATE_EACH(child, state, TOKEN_CHILD) {
        if (child->counter == count.phi)
            child->counter = child->earlier = child->array = child->value = 0;
        if (!child->site || !is_joined(state, child, term_value(threads, child->site)))
            child->site = child->array ? count.phi : 0;
    }
}

static void next_round(Threads *threads, State *state, Count count)
{
    STATE_EACH(child, state, TOKEN_CHILD) {
        if (child->site == count.phi && !is_joined(state, child, term_value(threads, count.phi)))
            child->site = 0;
        if (child->counter == count.phi && !child->earlier) {
            child->earlier = true;
            child->value = limit_of(threads, state, count);
        }
    }
}

/* Whether the child's key is below the counter, now that its loop ends. */
static bool is_passed(Threads *threads, const State *state, const Token *child, Count count,
                      VisitId visit)
{
    TermId limit = limit_of(threads, state, count);
    if (limit && child->earlier &&
        (limit == child->value || term_counter(threads, limit) == child->counter))
        return true;
    Fact bound = facts_value(threads->facts, (Point){count.test, .visit = visit}, count.bound);
    Array array = *(const Array *)interner_get(&threads->arrays, child->array);
    const TargetSet *handles = place_get(threads, child->place).targets;
    if (!bound.exists || !bound.has_number || handles->count != 1)
        return false;
    Wide end = (Wide)number_signed(&bound.number).low + count.inclusive;
    return target_set_at(handles, 0).high < array.start + (end * array.stride);
}

static void end_loop(Threads *threads, State *state, Count count, VisitId visit)
{
    STATE_EACH(child, state, TOKEN_CHILD) {
        if (child->site != count.phi)
            continue;
        child->site = 0;
        if (child->array && shape_counter(threads, child->counter).first >= count.first &&
            is_passed(threads, state, child, count, visit))
            token_drop(child);
    }
}

/* A loop that may join can also be left at once, on a path that no run with children takes. */
static void doubt_by_loop(Threads *threads, State *state, IrBlockId header)
{
    const IrProgram *program = threads->program;
    IrRange last = ir_block(program, shape_latch(threads, header))->insts;
    for (IrValue value = ir_block(program, header)->insts.first; value < last.first + last.count;
         value++) {
        IrOp op = ir_inst(program, value)->op;
        const TargetSet *read =
            op == IR_CALL ? facts_call_uses(threads->facts, value, false) : NULL;
        PlaceId place = op == IR_LOAD ? place_of_operand(threads, (Point){.inst = value}, 0, 1) : 0;
        if (read &&
            ir_symbol(program, ir_direct_callee(program, ir_inst(program, value)))->function)
            place = place_whole(threads, read);
        STATE_EACH(child, state, TOKEN_CHILD)
            child->doubtful |= places_overlap(threads, child->place, place);
    }
}

void children_edge(Threads *threads, State *state, VisitId visit, IrBlockId to)
{
    const IrProgram *program = threads->program;
    IrBlockId from = facts_visit(threads->facts, visit)->block;
    const IrBlock *source = ir_block(program, from);
    for (IrValue phi = source->insts.first; ir_inst(program, phi)->op == IR_PHI; phi++) {
        Count count = shape_counter(threads, phi);
        if (count.phi == phi && count.test && to != code_successor(program, from, 0))
            end_loop(threads, state, count, visit);
    }
    bool fixed = false;
    for (IrValue phi = ir_block(program, to)->insts.first; ir_inst(program, phi)->op == IR_PHI;
         phi++) {
        Count count = shape_counter(threads, phi);
        fixed |= shape_has_constant_bound(threads, count);
        if (count.phi == phi && to <= from)
            next_round(threads, state, count);
        else if (count.phi == phi)
            begin_loop(threads, state, count);
    }
    if (to > from && !fixed && shape_latch(threads, to) &&
        state_select(threads, state, 1U << TOKEN_CHILD))
        doubt_by_loop(threads, state, to);
}
