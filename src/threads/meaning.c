/* Keeps the terms of a state true as memory changes, loops go round and calls come and go. */
#include "threads/analysis.h"

#include "ir/values.h"

/* ---- Rewriting ---- */

/* A token of some path cannot be dropped, so it forgets the term instead. */
static void lose(Token *token, TermId *term)
{
    *term = 0;
    if (token->kind < TOKEN_HOLD)
        token_drop(token);
    else if (token->kind == TOKEN_HOLD && !token->value)
        token->doubtful = true;
}

static void forget(Threads *threads, State *state, TermTest *test, const void *data)
{
    VEC_EACH(token, &state->tokens) {
        if (term_has(threads, token->address, test, data))
            lose(token, &token->address);
        if (term_has(threads, token->value, test, data))
            lose(token, &token->value);
    }
}

static void replace(Threads *threads, State *state, TermId old, TermId with)
{
    VEC_EACH(token, &state->tokens) {
        TermId *terms[] = {&token->address, &token->value};
        for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
            if (!*terms[i])
                continue;
            *terms[i] = term_replace(threads, *terms[i], old, with);
            if (!*terms[i])
                lose(token, terms[i]);
        }
    }
}

/* These instructions may run again. */
static void forget_values(Threads *threads, State *state, IrRange insts)
{
    forget(threads, state, term_is_in, &insts);
    VEC_EACH(token, &state->tokens)
        if (token->kind == TOKEN_BOUND && token->site - insts.first < insts.count)
            token_drop(token);
}

static void bind(State *state, IrValue value, TermId term)
{
    if (term)
        state_add(state, (Token){TOKEN_BOUND, .site = value, .value = term});
}

/* ---- Memory ---- */

static bool loads_from(Threads *threads, TermId part, const void *places)
{
    if (term_get(threads, part).kind != TERM_LOAD)
        return false;
    IDSET_EACH(read, threads->sets, map_get(&threads->loaded, part))
        if (places_overlap_any(threads, read.id, places))
            return true;
    return false;
}

/* What was loaded from there lives on as the value of the load. */
static void spoil(Threads *threads, State *state, const IdVec *places)
{
    STATE_EACH(token, state, TOKEN_CONTENT)
        if (loads_from(threads, token->address, places))
            token_drop(token);
    STATE_EACH(token, state, TOKEN_BOUND) {
        if (!loads_from(threads, token->value, places))
            continue;
        token_drop(token);
        replace(threads, state, token->value, term_value(threads, token->site));
    }
    forget(threads, state, loads_from, places);
}

void meaning_spoil(Threads *threads, State *state, PlaceId place)
{
    if (!places_overlap_any(threads, place, &threads->named))
        return;
    state->written = idset_union(threads->sets, state->written, idset_of(threads->sets, place));
    spoil(threads, state, &(IdVec){&place, 1, 1});
}

void meaning_synchronize(Threads *threads, State *state)
{
    VEC_EACH(place, &threads->changing)
        state->written =
            idset_union(threads->sets, state->written, idset_of(threads->sets, *place));
    spoil(threads, state, &threads->changing);
}

static TermId load_at(Threads *threads, const State *state, Point point, PlaceId place)
{
    if (!place || (ir_inst(threads->program, point.inst)->flags & (IR_VOLATILE | IR_ATOMIC)))
        return 0;
    int32_t size = place_get(threads, place).size;
    TermId load = term_make(
        threads, (Term){TERM_LOAD, term_of_operand(threads, state, point.inst, 0), .number = size});
    /* All contexts' targets, so that a summary made earlier has seen them too. */
    Place all = {facts_accessed(threads->facts, (Point){.inst = point.inst}, 0, false), 0, size};
    if (load)
        map_put(&threads->loaded, load,
                idset_union(threads->sets, map_get(&threads->loaded, load),
                            idset_of(threads->sets, place_add(threads, all))));
    return load;
}

void meaning_load(Threads *threads, State *state, Point point, PlaceId place)
{
    const IrInst *inst = ir_inst(threads->program, point.inst);
    if (!bitmap_has(&threads->naming, point.inst) ||
        (inst->class == IR_POINTER && place_cell(threads, place_of_value(threads, point.inst))))
        return;
    TermId term = load_at(threads, state, point, place);
    STATE_EACH(token, state, TOKEN_CONTENT)
        if (token->address == term)
            term = token->value;
    bind(state, point.inst, term);
}

/* Only the numbers that loops and keys need are remembered. */
void meaning_store(Threads *threads, State *state, Point point, PlaceId place)
{
    TermId value = term_of_operand(threads, state, point.inst, 1);
    if (!term_counter(threads, value) && !places_overlap_any(threads, place, &threads->bounds))
        return;
    TermId load = load_at(threads, state, point, place);
    if (load)
        state_add(state, (Token){TOKEN_CONTENT, .address = load, .value = value});
}

/* ---- Edges ---- */

Ranking meaning_less(const State *state, TermId low, TermId high)
{
    if (!state_has(state,
                   (Token){TOKEN_DIFFERS, .address = MIN(low, high), .value = MAX(low, high)}))
        return RANKING_NONE;
    for (Ranking ranking = RANKING_PLAIN; ranking <= RANKING_UNSIGNED; ranking++)
        if (state_has(state,
                      (Token){TOKEN_AT_MOST, .address = low, .value = high, .depth = ranking}))
            return ranking;
    return RANKING_NONE;
}

static Ranking ranking_of(Threads *threads, IrValue test)
{
    const IrProgram *program = threads->program;
    for (uint32_t i = 0; ir_inst(program, test)->detail >= IR_ULT && i < 2; i++) {
        const IrInst *operand = ir_inst(program, ir_strip(program, code_operand(program, test, i)));
        Fact fact = facts_value(threads->facts, (Point){.inst = test}, i);
        if (operand->class == IR_INT && operand->op != IR_TO_INT &&
            (!fact.has_number || number_signed(&fact.number).low < 0))
            return RANKING_UNSIGNED;
    }
    return RANKING_PLAIN;
}

static bool is_term(Threads *threads, TermId part, const void *term)
{
    (void)threads;
    return part == *(const TermId *)term;
}

/* Threads that share a function often pick their parts by a number that they are given. */
static void note_role(Threads *threads, State *state, IrValue value, IrBlockId from, IrBlockId to)
{
    TermId term = term_of(threads, state, value);
    TermId argument = term_argument(threads, state->function);
    const IrInst *inst = ir_inst(threads->program, ir_strip(threads->program, value));
    if (term_has(threads, term, is_term, &argument) ||
        (inst->op == IR_CALL &&
         event_of_call(threads, ir_strip(threads->program, value), EVENT_BARRIER, EVENT_BARRIER)
             .kind))
        state_add(state, (Token){TOKEN_ROLE, .site = from, .depth = to});
}

static void note_order(Threads *threads, State *state, IrValue test, bool holds)
{
    IrRelation relation = ir_inst(threads->program, test)->detail;
    TermId left = term_of_operand(threads, state, test, 0);
    TermId right = term_of_operand(threads, state, test, 1);
    bool strict =
        relation == IR_SLT || relation == IR_SGT || relation == IR_ULT || relation == IR_UGT;
    bool less =
        relation == IR_SLT || relation == IR_SLE || relation == IR_ULT || relation == IR_ULE;
    if (relation > IR_NE)
        state_add(state, (Token){TOKEN_AT_MOST, .address = less == holds ? left : right,
                                 .value = less == holds ? right : left,
                                 .depth = ranking_of(threads, test)});
    if (holds == (strict || relation == IR_NE))
        state_add(state,
                  (Token){TOKEN_DIFFERS, .address = MIN(left, right), .value = MAX(left, right)});
    /* One test has come out both ways. Terms ignore signs, so the path stays, but is not blamed. */
    if (meaning_less(state, left, right) && meaning_less(state, right, left))
        state->entry = 0;
}

static void note_branch(Threads *threads, State *state, IrBlockId from, IrBlockId to)
{
    const IrProgram *program = threads->program;
    IrValue last = code_terminator(program, from);
    IrOp op = ir_inst(program, last)->op;
    if (op == IR_SWITCH)
        note_role(threads, state, code_operand(threads->program, last, 0), from, to);
    IrValue value =
        op == IR_BRANCH ? ir_strip(program, code_operand(threads->program, last, 0)) : 0;
    const IrInst *test = ir_inst(program, value);
    if (test->op != IR_COMPARE)
        return;
    bool holds = code_successor(program, from, 0) == to;
    IrValue left = code_operand(threads->program, value, 0);
    int64_t constant;
    if (ir_constant(program, code_operand(threads->program, value, 1), &constant)) {
        if (test->detail == (holds ? IR_EQ : IR_NE) && ir_inst(program, left)->class == IR_INT)
            note_role(threads, state, left, from, to);
        if (test->detail == (holds ? IR_NE : IR_EQ) && constant &&
            ir_inst(program, ir_strip(program, left))->op == IR_CALL)
            locks_presume(threads, state, ir_strip(program, left), EVENT_TRY_LOCK);
    } else if (!shape_latch(threads, from)) {
        note_order(threads, state, value, holds);
    }
}

static void bind_phis(Threads *threads, State *state, IrBlockId from, const IrBlock *block)
{
    const IrProgram *program = threads->program;
    uint32_t edge = ir_predecessor_index(program, block, from);
    for (IrValue phi = block->insts.first; ir_inst(program, phi)->op == IR_PHI; phi++)
        if (bitmap_has(&threads->naming, phi))
            bind(state, phi, term_of_operand(threads, state, phi, edge));
}

/* An instruction runs again only after an edge that leads back to its block or an earlier one. */
void meaning_edge(Threads *threads, State *state, IrBlockId from, IrBlockId to)
{
    const IrBlock *block = ir_block(threads->program, to);
    note_branch(threads, state, from, to);
    IrValue bypassed = map_get(&threads->bypasses, map_key(from, to));
    if (bypassed)
        locks_presume(threads, state, bypassed, EVENT_LOCK);
    if (to <= from) {
        /* The next round will announce its own work. */
        STATE_EACH(token, state, TOKEN_ANNOUNCED)
            token_drop(token);
        IrRange all = ir_function(threads->program, block->function)->insts;
        forget_values(threads, state,
                      (IrRange){block->insts.first, all.first + all.count - block->insts.first});
    } else if (!shape_latch(threads, to)) {
        bind_phis(threads, state, from, block);
    }
}

/* ---- Calls ---- */

static const IrFunction *callee_of(const Threads *threads, const PathCall *call)
{
    return ir_function(threads->program,
                       facts_context_function(threads->facts, call->entering.context));
}

void meaning_enter(Threads *threads, State *state, const PathCall *call)
{
    const IrProgram *program = threads->program;
    const IrFunction *callee = callee_of(threads, call);
    const IrInst *inst = ir_inst(program, call->point.inst);
    state->written = 0;
    State bound = {0};
    for (uint32_t i = 0;
         !call->callback && i < callee->parameter_count && i + 1 < inst->operands.count; i++)
        if (bitmap_has(&threads->naming, ir_parameter(callee, i)))
            bind(&bound, ir_parameter(callee, i),
                 term_of_operand(threads, state, call->point.inst, i + 1));
    if (!call->callback && facts_callees(threads->facts, call->point)->count > 1)
        note_role(threads, state, ir_operand(program, inst, 0), inst->block, callee->blocks.first);
    STATE_EACH(token, state, TOKEN_BOUND)
        token_drop(token);
    forget(threads, state, term_is_in, &callee->insts);
    forget(threads, &bound, term_is_in, &callee->insts);
    VEC_EACH(token, &bound.tokens)
        state_add(state, *token);
    vec_free(&bound.tokens);
}

/* Gives what the callee knew by its result the name that the caller knows it by. */
static TermId rename_result(Threads *threads, State *state, const PathCall *call, IrValue exit)
{
    if (!exit || call->callback || !ir_inst(threads->program, exit)->operands.count)
        return 0;
    TermId result = term_of_operand(threads, state, exit, 0);
    if (!term_has(threads, result, term_is_in, &callee_of(threads, call)->insts))
        return result;
    Span span = term_span(threads, result, 0);
    replace(threads, state, span.base,
            term_offset(threads, term_value(threads, call->point.inst), -span.low));
    return 0;
}

void meaning_leave(Threads *threads, State *state, const PathCall *call, State *caller,
                   IrValue exit)
{
    TermId result = rename_result(threads, state, call, exit);
    STATE_EACH(token, state, TOKEN_BOUND)
        token_drop(token);
    forget(threads, state, term_is_in, &callee_of(threads, call)->insts);
    IdVec written = {0};
    IDSET_EACH(place, threads->sets, state->written)
        vec_push(&written, place.id);
    spoil(threads, caller, &written);
    vec_free(&written);
    state->written = idset_union(threads->sets, state->written, caller->written);
    STATE_EACH(token, caller, TOKEN_BOUND)
        state_add(state, *token);
    if (bitmap_has(&threads->naming, call->point.inst))
        bind(state, call->point.inst, result);
}
