/* Runs a model on terms: its writes, its result, and its events. */
#include "check/durability_state.h"

#include "deps/extent.h"
#include "ir/code.h"
#include "ir/values.h"

enum {
    LARGEST_RECORD = 1024
};

typedef struct {
    Cursor *c;
    const Model *model;
    Symbol *locals;
    Symbol block; /* The one that the call makes. */
    Symbol result;
    bool lost;    /* It wrote where no term says. */
    bool refuses; /* It fails to add its range. */
} Application;

static Symbol evaluate(Application *a, const ModelExpr *expr);

static const TargetSet *targets_of(const Application *a, const ModelExpr *expr, bool write)
{
    return durable_targets(a->c->all->facts, a->c->point, a->model, expr, write);
}

static Cell cell_of(const Application *a, Term address, uint32_t size, const TargetSet *targets)
{
    return (Cell){address, size, .targets = part_targets(a->c->all, targets)};
}

/* ---- Values ---- */

static bool is_reached_by(const Object *object, const IdVec *calls)
{
    for (uint32_t i = 0; i < object->via_count && i < calls->count; i++)
        if (object->via[i] != calls->items[i])
            return false;
    return true;
}

/* Sets the home of each persistent object that the new block may be. */
static void settle(Application *a)
{
    Cursor *c = a->c;
    Durability *d = c->all;
    IdVec calls = {0};
    part_calls(d, c->part.chain, &calls);
    bool sees_all = !c->part.afresh && (d->in_main || !d->has_main);
    for (ObjectId id = map_get(&d->blocks, c->point.inst); id; id = d->next_blocks[id]) {
        if (c->part.entered && !is_reached_by(facts_object(d->facts, id), &calls))
            continue;
        bool first = sees_all && !idmap_get(&d->maps, c->part.homes, id);
        c->part.homes = idmap_put(&d->maps, c->part.homes, id,
                                  interner_add(&d->symbols, first ? &a->block : &(Symbol){0}));
    }
    vec_free(&calls);
}

static Symbol allocate(Application *a, const ModelExpr *expr)
{
    Cursor *c = a->c;
    if (a->block.term)
        return a->block;
    bool persistent = map_get(&c->all->blocks, c->point.inst);
    Term start = symbolic_fresh(c, persistent ? ATOM_NEW : ATOM_VOLATILE, false);
    a->block.term = start;
    if (!persistent)
        return a->block;
    Term size = expr->left ? evaluate(a, expr->left).term : 0;
    for (uint32_t i = 0; i < a->model->statement_count; i++)
        if (pmem_event(&a->model->statements[i]) == PMEM_SIZE &&
            pmem_guard_holds(c->all->facts, c->point, &a->model->statements[i]) == ANSWER_ALWAYS)
            size = evaluate(a, a->model->statements[i].value).term;
    a->block.low = start;
    a->block.high =
        term_add(c->terms, start, 1, size ? size : symbolic_fresh(c, ATOM_VALUE, false));
    settle(a);
    return a->block;
}

static Term length_of(Application *a, const ModelExpr *text)
{
    Cursor *c = a->c;
    const TargetSet *targets = targets_of(a, text, false);
    Term address = targets ? evaluate(a, text).term : 0;
    if (address && map_get(&c->all->literals, address))
        return map_get(&c->all->literals, address);
    Term length = targets ? symbolic_load(c, cell_of(a, address, 0, targets), ATOM_VALUE).term
                          : symbolic_fresh(c, ATOM_VALUE, true);
    symbolic_assume(c, condition_at_most(c->terms, term_number(c->terms, 0), length));
    return length;
}

static Symbol word_at(Application *a, const ModelExpr *address)
{
    const TargetSet *targets = targets_of(a, address, false);
    if (!targets || model_definition(a->model, address)->kind != MODEL_ARGUMENT)
        return (Symbol){0};
    Cell cell = cell_of(a, evaluate(a, address).term, a->c->all->program->pointer_size, targets);
    return symbolic_load(a->c, cell, ATOM_VALUE);
}

static Term bounded(Application *a, const ModelExpr *expr)
{
    Cursor *c = a->c;
    Term low = expr->left ? evaluate(a, expr->left).term : 0;
    Term high = expr->left ? evaluate(a, expr->right).term : 0;
    int64_t constant;
    /* A negative size is huge. */
    if (term_is_constant(c->terms, high, &constant) && constant < 0)
        high = 0;
    if (expr->kind == MODEL_MIN) {
        if (term_is_constant(c->terms, low, &constant) && constant < 0)
            low = 0;
        Term least = symbolic_pure(c, IR_OP_COUNT, low, high);
        symbolic_assume(c, condition_at_most(c->terms, least, low));
        symbolic_assume(c, condition_at_most(c->terms, least, high));
        return least;
    }
    Term number = symbolic_fresh(c, ATOM_OFFSET, false);
    if (expr->left && expr->right->kind != MODEL_CONSTANT) {
        /* That it is at least one would say the same of `high`, also where the call finds nothing.
         */
        if (term_is_constant(c->terms, low, &constant))
            symbolic_assume(
                c, condition_at_most(c->terms, term_number(c->terms, MIN(constant, 0)), number));
        symbolic_assume(c, condition_at_most(c->terms, number, high));
    }
    return number;
}

static Term product(Cursor *c, Term a, Term b)
{
    int64_t factor;
    if (term_is_constant(c->terms, a, &factor))
        return term_add(c->terms, term_number(c->terms, 0), factor, b);
    return term_is_constant(c->terms, b, &factor) ? product(c, b, a) : 0;
}

/* A result that may also be a mark, such as null, is named for the other case. */
static Symbol either(Application *a, const ModelExpr *expr)
{
    ModelExprKind first = model_definition(a->model, expr->left)->kind;
    bool is_block = first == MODEL_NEW || first == MODEL_ZEROED;
    bool is_address = is_block || first == MODEL_ARGUMENT || first == MODEL_EITHER;
    return is_block || (is_address && expr->right->kind == MODEL_CONSTANT &&
                        ir_inst(a->c->all->program, a->c->point.inst)->class == IR_POINTER)
               ? evaluate(a, expr->left)
               : (Symbol){0};
}

/* Recurses as deep as a statement has parts. */
static Symbol evaluate(Application *a, const ModelExpr *expr)
{
    Cursor *c = a->c;
    Symbol left;
    switch (expr->kind) {
    case MODEL_CONSTANT:
    case MODEL_WORDS:
        return (Symbol){
            .term = term_number(
                c->terms,
                expr->number * (expr->kind == MODEL_WORDS ? c->all->program->pointer_size : 1))};
    case MODEL_ARGUMENT:
        return expr->number + 1 < ir_inst(c->all->program, c->point.inst)->operands.count
                   ? symbolic_operand(c, (uint32_t)expr->number + 1)
                   : (Symbol){0};
    case MODEL_LOCAL:
        return a->locals[expr->number];
    case MODEL_EITHER:
        return either(a, expr);
    case MODEL_SUM:
        left = evaluate(a, expr->left);
        left.term = term_add(c->terms, left.term, 1, evaluate(a, expr->right).term);
        return left;
    case MODEL_INSIDE:
        left = evaluate(a, expr->left);
        left.term = term_add(c->terms, left.term, 1, symbolic_fresh(c, ATOM_VALUE, true));
        return left;
    case MODEL_LOAD:
        return word_at(a, expr->left);
    case MODEL_PRODUCT:
        left = evaluate(a, expr->left);
        return (Symbol){.term = product(c, left.term, evaluate(a, expr->right).term)};
    case MODEL_LENGTH:
        return (Symbol){.term = length_of(a, expr->left)};
    case MODEL_NUMBER:
    case MODEL_MIN:
        return (Symbol){.term = bounded(a, expr)};
    case MODEL_PRINTED:
        return (Symbol){.term = symbolic_fresh(c, ATOM_VALUE, false)};
    case MODEL_NEW:
    case MODEL_ZEROED:
        return allocate(a, expr);
    default:
        return (Symbol){0};
    }
}

/* ---- Writes ---- */

static bool is_fail_safe(const Application *a)
{
    return pmem_events_of(a->model) >> PMEM_FAIL_SAFE & 1;
}

/* For conversions, and for addresses that are not made from one argument. */
static void write_landings(Application *a, const ModelStatement *statement)
{
    Cursor *c = a->c;
    if (is_fail_safe(a))
        return;
    Landings landings =
        durable_landings(c->all->tiers, c->all->facts, c->point, a->model, statement);
    VEC_EACH(landing, &landings) {
        Symbol address = landing->operand ? symbolic_operand(c, landing->operand) : (Symbol){0};
        bool named = landing->operand && !landing->guessed;
        dirty_store(c,
                    (Store){address, landing->size ? term_number(c->terms, landing->size) : 0,
                            landing->targets, named ? DOUBT_CHANCE : DOUBT_LOST, landing->moved});
        symbolic_forget_through(c, address, landing->size, landing->targets);
    }
    vec_free(&landings);
}

/* A string that is written at the end of another one makes that longer. */
static void note_length(Application *a, const ModelStatement *statement, Term start, Term end,
                        const TargetSet *targets)
{
    Cursor *c = a->c;
    const ModelExpr *address = model_definition(a->model, statement->address);
    if (extent_least(c->all->facts, c->point, a->model, statement->size) < 1)
        return;
    if (address->kind == MODEL_SUM && address->right->kind == MODEL_LENGTH &&
        evaluate(a, address->left).term == evaluate(a, address->right->left).term)
        start = evaluate(a, address->left).term;
    symbolic_store(c, cell_of(a, start, 0, targets),
                   (Symbol){.term = term_shift(c->terms, term_add(c->terms, end, -1, start), -1)});
}

static void write_range(Application *a, const ModelStatement *statement)
{
    Cursor *c = a->c;
    uint32_t word = c->all->program->pointer_size;
    const TargetSet *targets = targets_of(a, statement->address, true);
    ModelExprKind kind = model_definition(a->model, statement->address)->kind;
    a->lost |= !targets && kind != MODEL_NEW && kind != MODEL_ZEROED &&
               (kind != MODEL_MEMORY || statement->address->memory->tiers);
    if (!targets) {
        write_landings(a, statement);
        return;
    }
    Symbol address = evaluate(a, statement->address);
    Term size = statement->kind == MODEL_STORE ? term_number(c->terms, word)
                : statement->size              ? evaluate(a, statement->size).term
                                               : 0;
    int64_t bytes = 0;
    if (term_is_constant(c->terms, size, &bytes) && !bytes)
        return;
    if (!is_fail_safe(a))
        dirty_store(c, (Store){address, size, targets, statement->sure ? DOUBT_NONE : DOUBT_CHANCE,
                               kind != MODEL_ARGUMENT});
    symbolic_forget_through(c, address, kind == MODEL_ARGUMENT ? bytes : 0, targets);
    if (statement->sure && statement->kind == MODEL_STORE)
        symbolic_store(c, cell_of(a, address.term, word, targets), evaluate(a, statement->value));
    if (statement->sure && statement->text)
        note_length(a, statement, address.term, term_add(c->terms, address.term, 1, size), targets);
}

/* ---- Events ---- */

static Span span_of(Application *a, const ModelStatement *statement)
{
    Cursor *c = a->c;
    Span span = {c->part.made, .site = c->point.inst};
    if (!statement->address)
        return span;
    const TargetSet *targets = targets_of(a, statement->address, false);
    span.targets = targets ? part_targets(c->all, targets) : 0;
    Symbol start = evaluate(a, statement->address);
    span.start = start.term;
    if (!terms_are_parallel(c->terms, start.low, start.term, NULL))
        symbolic_assume(c, condition_at_most(c->terms, start.low, start.term));
    if (statement->size) {
        span.end = term_add(c->terms, span.start, 1, evaluate(a, statement->size).term);
        span.start = span.end ? span.start : 0;
        int64_t size;
        span.wide =
            (span.start == start.low && span.end == start.high) ||
            (terms_are_parallel(c->terms, span.end, span.start, &size) && size > LARGEST_RECORD);
    }
    return span;
}

static void put_word(Application *a, const ModelExpr *address, Term term)
{
    const TargetSet *targets = targets_of(a, address, true);
    if (targets)
        symbolic_store(
            a->c, cell_of(a, evaluate(a, address).term, a->c->all->program->pointer_size, targets),
            (Symbol){.term = term});
}

static void make_object(Application *a, const ModelStatement *statement)
{
    Cursor *c = a->c;
    c->part.made = symbolic_fresh(c, ATOM_NEW, false);
    if (!statement->address)
        a->result.term = c->part.made;
}

static void add(Application *a, const ModelStatement *statement, bool flushes)
{
    if (a->refuses)
        return;
    Span span = span_of(a, statement);
    span.flushes = flushes;
    /* A function that adds a range without a transaction of its own runs in its caller's. Where all
     * callers are known, the call is a crash. */
    if (flushes && !a->c->part.transaction) {
        if (a->c->all->in_main && !a->c->all->escapes && !a->c->part.blind)
            return;
        transaction_begin(a->c, ABORT_UNKNOWN);
        a->c->part.blind = true;
    }
    dirty_add(a->c, span);
}

/* What a call unmaps, it frees. */
static void unmap(Application *a, const ModelExpr *address)
{
    Cursor *c = a->c;
    const TargetSet *targets = targets_of(a, address, false);
    if (!targets && model_has_statement(a->model, MODEL_FREE))
        targets = facts_call_uses(c->all->facts, c->point.inst, true);
    dirty_unmap(c, evaluate(a, address).term, targets);
}

static void run_event(Application *a, const ModelStatement *statement, PmemEvent event)
{
    Cursor *c = a->c;
    Symbol block;
    switch (event) {
    case PMEM_FLUSH:
        dirty_flush(c, span_of(a, statement));
        break;
    case PMEM_DRAIN:
        dirty_drain(c);
        break;
    case PMEM_UNMAP:
        unmap(a, statement->address);
        break;
    case PMEM_STANDS_FOR:
        a->result = (Symbol){.term = evaluate(a, statement->address).term};
        break;
    case PMEM_NEW_OBJECT:
        make_object(a, statement);
        break;
    case PMEM_SIZE_AT:
        put_word(a, statement->address, term_add(c->terms, a->block.high, -1, a->block.low));
        break;
    case PMEM_SIZE_OF:
        block = evaluate(a, statement->address);
        a->result.term = term_add(c->terms, block.high, -1, block.low);
        break;
    case PMEM_TX_BEGIN:
        transaction_begin(c, evaluate(a, statement->address).term != term_number(c->terms, 0)
                                 ? ABORT_JUMPS
                                 : ABORT_RETURNS);
        transaction_listen(c);
        break;
    case PMEM_TX_ADD:
    case PMEM_TX_ADD_UNFLUSHED:
        add(a, statement, event == PMEM_TX_ADD);
        break;
    case PMEM_TX_STAGE:
        transaction_align_time(c);
        a->result.term =
            c->part.transaction || c->all->in_main ? term_number(c->terms, c->part.stage) : 0;
        break;
    default:
        if (event >= PMEM_TX_COMMIT)
            transaction_change_stage(c, event);
        break;
    }
}

/* ---- Calls ---- */

static void run_statement(Application *a, const ModelStatement *statement)
{
    Cursor *c = a->c;
    Answer holds = pmem_guard_holds(c->all->facts, c->point, statement);
    switch (statement->kind) {
    case MODEL_LET:
        a->locals[statement->local] = evaluate(a, statement->value);
        break;
    case MODEL_RETURN:
        if (!a->result.term && statement->value)
            a->result = evaluate(a, statement->value);
        break;
    case MODEL_STORE:
    case MODEL_WRITE:
    case MODEL_COPY:
        write_range(a, statement);
        break;
    case MODEL_PRINT:
        write_landings(a, statement);
        break;
    case MODEL_SCAN:
        write_landings(a, statement);
        a->lost = true;
        break;
    case MODEL_ESCAPE:
        a->lost = true;
        break;
    case MODEL_EVENT:
        if (pmem_event(statement) == PMEM_TX_LENIENT)
            c->part.lenient |= holds != ANSWER_NEVER;
        else if (pmem_event(statement) == PMEM_END_PROGRAM && holds != ANSWER_NEVER)
            dirty_end(c, DOUBT_NONE);
        else if (holds == ANSWER_ALWAYS)
            run_event(a, statement, pmem_event(statement));
        else if (holds == ANSWER_MAYBE)
            dirty_doubt(c, DOUBT_LOST);
        break;
    default:
        break;
    }
}

static uint32_t count_returns(const Model *model, uint32_t alternative)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->statement_count; i++)
        count +=
            model->statements[i].kind == MODEL_RETURN &&
            (!model->statements[i].alternative || model->statements[i].alternative == alternative);
    return count;
}

static void run_case(Cursor *c, const Model *model, uint32_t alternative, bool refuses)
{
    g_autofree Symbol *locals = g_new0(Symbol, model->local_count + 1);
    Application a = {c, model, .locals = locals, .refuses = refuses};
    const ModelStatement *holder = NULL;
    for (const ModelStatement *at = model->statements;
         at < model->statements + model->statement_count; at++) {
        if (!at->alternative || at->alternative == alternative)
            run_statement(&a, at);
        if (pmem_event(at) == PMEM_NEW_OBJECT && at->address)
            holder = at;
    }
    if (a.lost)
        symbolic_forget(c, 0, 0, facts_call_modifies(c->all->facts, c->point.inst));
    if (holder && !(alternative && model->failures >> (alternative - 1) & 1))
        put_word(&a, holder->address, c->part.made);
    if (model->flags & MODEL_SETJMP) {
        c->part.landing = c->point.inst;
        c->part.landing_time = c->part.time++;
        a.result.term = count_returns(model, 0) ? 0 : term_number(c->terms, 0);
    }
    if (count_returns(model, alternative) > 1)
        a.result = (Symbol){0};
    else if (!a.result.term && ir_inst(c->all->program, c->point.inst)->class != IR_VOID)
        a.result.term = symbolic_fresh(c, ATOM_VALUE, !model->failures);
    symbolic_set(c, c->point.inst, a.result);
    if (model->flags & MODEL_EXITS)
        dirty_end(c, DOUBT_NONE);
    if (model_has_event(model, "end_thread"))
        dirty_end(c, dirty_doubt_at_end(c->all));
}

/* Whether the call's block ends by comparing its result with zero. */
static bool is_tested(const IrProgram *program, IrValue call)
{
    const IrInst *last = ir_inst(program, code_terminator(program, ir_inst(program, call)->block));
    const IrInst *test = ir_inst(program, last->op == IR_BRANCH ? ir_operand(program, last, 0) : 0);
    int64_t other;
    return test->op == IR_COMPARE && test->detail <= IR_NE &&
           ir_strip(program, ir_operand(program, test, 0)) == call &&
           ir_constant(program, ir_operand(program, test, 1), &other) && !other;
}

/* An outermost transaction that fails to begin has no work stage, so the two ways go apart. */
static bool begin_or_fail(Cursor *c, const Model *model, Parts *after)
{
    if (!(pmem_events_of(model) >> PMEM_TX_BEGIN & 1) || model->case_count || c->part.transaction ||
        !is_tested(c->all->program, c->point.inst))
        return false;
    for (int failed = 0; failed < 2; failed++) {
        Cursor one = *c;
        if (!failed)
            run_case(&one, model, 0, false);
        symbolic_set(&one, c->point.inst, (Symbol){.term = term_number(c->terms, failed)});
        vec_push(after, one.part);
    }
    return true;
}

static bool adds_range(const Model *model)
{
    for (uint32_t i = 0; i < model->statement_count; i++)
        if (pmem_event(&model->statements[i]) == PMEM_TX_ADD && model->statements[i].address)
            return true;
    return false;
}

static bool may_refuse(Cursor *c, const Model *model)
{
    bool may = c->part.lenient;
    for (const ModelStatement *at = model->statements;
         at < model->statements + model->statement_count; at++)
        may |= pmem_event(at) == PMEM_TX_MAY_REFUSE &&
               pmem_guard_holds(c->all->facts, c->point, at) != ANSWER_NEVER;
    return may;
}

/* An atom is made either way, so that both give later values the same names. */
static Part end_add(Cursor c, const Model *model, bool failed)
{
    run_case(&c, model, 0, failed);
    Term error = symbolic_fresh(&c, ATOM_ERROR, false);
    if (ir_inst(c.all->program, c.point.inst)->class == IR_INT)
        symbolic_set(&c, c.point.inst, (Symbol){.term = failed ? error : term_number(c.terms, 0)});
    return c.part;
}

/* Of a failure that does not jump, only the result tells: the range is left out, or the transaction
 * is aborted. */
static bool add_or_fail(Cursor *c, const Model *model, Parts *after)
{
    if (!adds_range(model) || model->case_count || !dirty_in_transaction(c->all, &c->part))
        return false;
    bool refuses = may_refuse(c, model);
    bool aborts = part_transaction(c->all, &c->part)->returns;
    if (!refuses && !aborts)
        return false;
    vec_push(after, end_add(*c, model, false));
    Cursor failing = *c;
    failing.part.refused = c->point.inst;
    if (refuses)
        vec_push(after, end_add(failing, model, true));
    transaction_abort(&failing);
    if (aborts)
        vec_push(after, end_add(failing, model, true));
    return true;
}

bool durable_never_returns(const IrProgram *program, IrValue call)
{
    return ir_inst(program, call + 1)->op == IR_UNREACHABLE;
}

void durable_call(Cursor *c, const PathCall *call, Parts *after)
{
    const Model *model = call->model;
    c->part.made = 0;
    symbolic_forget_shared(c, !model || model->flags & MODEL_SYNCHRONIZES);
    if (!model) {
        if (durable_never_returns(c->all->program, c->point.inst))
            dirty_end(c, DOUBT_LOST);
        if (c->all->escapes)
            dirty_doubt(c, DOUBT_LOST);
        c->part.blind |= c->all->escapes && c->part.transaction;
        symbolic_forget(c, 0, 0, facts_call_modifies(c->all->facts, c->point.inst));
        symbolic_set(c, c->point.inst, (Symbol){0});
        vec_push(after, c->part);
        return;
    }
    if (begin_or_fail(c, model, after) || add_or_fail(c, model, after))
        return;
    if (transaction_calls_before_commit(c, model)) {
        vec_push(after, c->part);
        vec_last(after).jumping = vec_last(after).closing = true;
    }
    /* A failure makes nothing, so a name for what a success makes does no harm there. */
    uint32_t cases = call->entering.cases & ((1U << model->case_count) - 1);
    cases = cases & ~model->failures ? cases & ~model->failures : cases;
    bool hides_failure = cases != (call->entering.cases & ((1U << model->case_count) - 1));
    for (uint32_t alternative = cases != 0; !alternative || cases >> (alternative - 1);
         alternative++) {
        if (alternative && !(cases >> (alternative - 1) & 1))
            continue;
        Cursor one = *c;
        run_case(&one, model, alternative, false);
        if (hides_failure && ir_inst(c->all->program, c->point.inst)->class == IR_INT)
            symbolic_set(&one, c->point.inst, (Symbol){0});
        vec_push(after, one.part);
    }
}

/* A transaction's callback gets the stage, and then its own argument. */
static Symbol tell_listener(Cursor *c, const ModelExpr *expr)
{
    const Part *part = &c->part;
    if (expr->kind == MODEL_NUMBER)
        return (Symbol){.term = part->closing ? term_number(c->terms, STAGE_WORK)
                                              : symbolic_fresh(c, ATOM_STAGE, false)};
    bool named = expr->kind == MODEL_LOAD && part->listener && part->listener != c->all->byte;
    return (Symbol){.term = named ? part->listener : symbolic_fresh(c, ATOM_VALUE, true)};
}

void durable_callback_arguments(Cursor *c, const Model *model, IdVec *arguments)
{
    g_autofree Symbol *locals = g_new0(Symbol, model->local_count + 1);
    Application a = {c, model, .locals = locals};
    const ModelExpr *call = NULL;
    Term object = c->part.made;
    for (const ModelStatement *at = model->statements;
         at < model->statements + model->statement_count; at++) {
        if (at->kind == MODEL_DO && at->value->timing == MODEL_NOW) {
            if (call)
                return;
            call = at->value;
        }
        if (pmem_event(at) == PMEM_STANDS_FOR)
            object = evaluate(&a, at->address).term;
    }
    for (uint32_t i = 0; call && i < call->argument_count; i++) {
        const ModelExpr *expr = call->arguments[i];
        Symbol given = expr->kind == MODEL_ARGUMENT ? evaluate(&a, expr) : (Symbol){0};
        if (pmem_changes_stage(model)) {
            given = tell_listener(c, expr);
        } else if (expr->kind == MODEL_MEMORY) {
            given.term = object;
            dirty_lend(c, object);
        }
        vec_push(arguments, interner_add(&c->all->symbols, &given));
    }
}
