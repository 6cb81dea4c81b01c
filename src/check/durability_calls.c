/* The durability checks as a domain of the path engine.
 *
 * A callee starts with its caller's names, so each call has a pass of its own. In
 * recursion and past a budget it starts with none, and the caller forgets what it may change. */
#include "check/durability_state.h"

#include "ir/values.h"

enum {
    SMALL_FUNCTION = 120, /* Instructions. It is followed for the sake of what it returns. */
    MOST_PASSES = 1000,
    BUDGET = 1500000,     /* Steps of the engine, */
    MOST_WORK = 150000000 /* and words of terms and lists. */
};

static Cursor cursor_at(Durability *d, Point point, const Part *part)
{
    return (Cursor){d, &d->terms, point, *part};
}

bool durability_is_spent(const Durability *d)
{
    return d->terms.work > MOST_WORK && !(d->paths && paths_showing(d->paths));
}

/* The parts that go on in line. */
static Parts open_running(const Durability *d, PathState state)
{
    Parts parts = parts_open(d, state);
    uint32_t kept = 0;
    VEC_EACH(part, &parts)
        if (!part->jumping && !durability_is_spent(d))
            parts.items[kept++] = *part;
    parts.count = kept;
    return parts;
}

static PathState step(void *self, Point point, PathState state)
{
    Durability *d = self;
    IrOp op = ir_inst(d->program, point.inst)->op;
    if (state == d->idle || op < IR_SLOT || op == IR_ASSIGN || op == IR_PHI)
        return state;
    Parts parts = open_running(d, state);
    VEC_EACH(part, &parts) {
        Cursor c = cursor_at(d, point, part);
        symbolic_step(&c);
        if (op == IR_RETURN && !c.part.chain)
            dirty_end(&c, dirty_doubt_at_end(d));
        *part = c.part;
    }
    return parts_close(d, &parts, false);
}

static PathState edge(void *self, VisitId from, VisitId to, PathState state)
{
    Durability *d = self;
    if (state == d->idle)
        return state;
    Parts parts = open_running(d, state);
    uint32_t kept = 0;
    VEC_EACH(part, &parts) {
        Cursor c = cursor_at(d, (Point){facts_visit(d->facts, from)->last, .visit = from}, part);
        if (symbolic_take_edge(&c, from, to))
            parts.items[kept++] = c.part;
    }
    parts.count = kept;
    return parts_close(d, &parts, to <= from);
}

static PathState library(void *self, const PathCall *call, PathState state)
{
    Durability *d = self;
    if (state == d->idle)
        return state;
    Parts before = open_running(d, state);
    Parts after = {0};
    VEC_EACH(part, &before) {
        Cursor c = cursor_at(d, call->point, part);
        durable_call(&c, call, &after);
    }
    vec_free(&before);
    return parts_close(d, &after, false);
}

/* ---- Bodies ---- */

static bool is_running(const Durability *d, const Part *part, IrValue site, IrFunctionId function)
{
    IdVec calls = {0};
    vec_push(&calls, site);
    part_calls(d, part->chain, &calls);
    bool found = false;
    VEC_EACH(call, &calls)
        found |= ir_function_of(d->program, *call) == function;
    vec_free(&calls);
    return found;
}

static bool is_followed(Durability *d, const Parts *parts, IrFunctionId function)
{
    bool dirty = false;
    VEC_EACH(part, parts)
        dirty |= part->dirty || part->uncommitted;
    return bitmap_has(&d->relevant, function) || (dirty && bitmap_has(&d->exiting, function)) ||
           (ir_function(d->program, function)->insts.count <= SMALL_FUNCTION &&
            !facts_calling(d->facts, function).recursive);
}

static bool stands_alone(const Durability *d, const Part *part, const PathCall *call,
                         IrFunctionId function)
{
    return d->terse && !call->callback && !part->transaction && !part->dirty && !part->added &&
           bitmap_has(&d->draining, function);
}

static uint32_t open_transaction(Durability *d, const Part *like)
{
    return interner_add(&d->transactions,
                        &(Transaction){.begun = part_transaction(d, like)->begun, .depth = 1});
}

/* Only whether a transaction is open, and whether it has ranges, is passed on. */
static Part start_afresh(Durability *d, const Part *before, IrValue site)
{
    bool inside = dirty_in_transaction(d, before);
    return (Part){inside ? open_transaction(d, before) : 0,
                  inside ? STAGE_WORK : STAGE_NONE,
                  .chain = part_chain(d, 0, site),
                  .time = 1,
                  .blind = inside && (before->blind || before->added || before->maybe_added),
                  .afresh = true,
                  .lenient = before->lenient};
}

static void pass_arguments(Cursor *c, const PathCall *call, const IrFunction *function)
{
    Durability *d = c->all;
    const IrInst *inst = ir_inst(d->program, call->point.inst);
    IdVec arguments = {0};
    if (call->callback)
        durable_callback_arguments(c, call->model, &arguments);
    for (uint32_t i = 1; !call->callback && i < inst->operands.count; i++) {
        Symbol given = symbolic_get(c, ir_operand(d->program, inst, i));
        vec_push(&arguments, interner_add(&d->symbols, &given));
    }
    c->part.saved = c->part.values;
    c->part.values = 0;
    for (uint32_t i = 0; i < MIN(arguments.count, function->parameter_count); i++)
        symbolic_set(c, ir_parameter(function, i),
                     *(const Symbol *)interner_get(&d->symbols, arguments.items[i]));
    vec_free(&arguments);
}

/* Within the work, a transaction's callback runs only just before the commit. */
static bool is_entered(const Durability *d, const Part *part, const PathCall *call)
{
    if (!call->callback)
        return !part->jumping;
    return !pmem_changes_stage(call->model) || part->closing || !dirty_in_transaction(d, part);
}

static PathState enter(void *self, const PathCall *call, PathState before)
{
    Durability *d = self;
    IrFunctionId function = facts_context_function(d->facts, call->entering.context);
    Parts parts = parts_open(d, before);
    if (before == d->idle || !is_followed(d, &parts, function)) {
        vec_free(&parts);
        return d->idle;
    }
    bitmap_add(&d->walked, call->entering.context);
    uint32_t kept = 0;
    VEC_EACH(part, &parts) {
        Cursor c = cursor_at(d, call->point, part);
        if (!is_entered(d, part, call))
            continue;
        if (is_running(d, part, call->point.inst, function) ||
            stands_alone(d, part, call, function)) {
            /* An exit in there knows nothing of what is dirty here. */
            if (bitmap_has(&d->exiting, function))
                dirty_end(&c, DOUBT_LOST);
            parts.items[kept++] = start_afresh(d, part, call->point.inst);
            continue;
        }
        pass_arguments(&c, call, ir_function(d->program, function));
        c.part.origin = (uint32_t)(part - parts.items);
        c.part.jumping = c.part.closing = false;
        c.part.entered = before;
        c.part.chain = part_chain(d, part->chain, call->point.inst);
        c.part.entry_time = ++c.part.time;
        parts.items[kept++] = c.part;
    }
    parts.count = kept;
    return parts_close(d, &parts, false);
}

static void forget_frame(Cursor *c)
{
    Durability *d = c->all;
    uint32_t count;
    const Cell *cells = list_items(d, c->part.cells, &count);
    Cells kept = {0};
    for (uint32_t i = 0; i < count; i++) {
        AtomId base = symbolic_base(d, cells[i].address);
        if (!base || ir_inst(d->program, symbolic_atom(d, base)->inst)->op != IR_SLOT ||
            symbolic_atom(d, base)->time < c->part.entry_time)
            vec_push(&kept, cells[i]);
    }
    list_close(d, &c->part.cells, &kept);
}

static Part come_back(Cursor c, const PathCall *call, const Part *before, VisitId exit)
{
    Durability *d = c.all;
    const IrInst *last = ir_inst(d->program, exit ? facts_visit(d->facts, exit)->last : 0);
    Symbol result =
        last->operands.count ? symbolic_get(&c, ir_operand(d->program, last, 0)) : (Symbol){0};
    forget_frame(&c);
    Conditions shown = {0};
    list_open(d, c.part.conditions, &shown);
    Part *part = &c.part;
    part->conditions = before->conditions;
    VEC_EACH(condition, &shown)
        if (terms_share_atom(c.terms, result.term, condition_term(*condition)))
            symbolic_assume(&c, *condition);
    vec_free(&shown);
    part->origin = before->origin;
    part->jumping |= before->jumping && !before->closing;
    part->entered = before->entered;
    part->chain = before->chain;
    part->entry_time = before->entry_time;
    part->landing = before->landing;
    part->landing_time = before->landing_time;
    part->made = before->made;
    part->test = before->test;
    part->values = part->saved;
    part->saved = before->saved;
    if (call->callback)
        dirty_take_back(&c);
    else
        symbolic_set(&c, call->point.inst, result);
    if (before->closing && exit)
        transaction_change_stage(&c, PMEM_TX_COMMIT);
    return c.part;
}

/* What the callee left dirty has no name here. */
static Part come_back_blind(Cursor c, const PathCall *call, const Parts *after)
{
    Durability *d = c.all;
    symbolic_forget(&c, 0, 0, facts_call_modifies(d->facts, call->point.inst));
    if (!call->callback)
        symbolic_set(&c, call->point.inst, (Symbol){0});
    VEC_EACH(part, after) {
        dirty_doubt(&c, part->doubt);
        c.part.doubt = MAX(c.part.doubt, part->doubt);
        c.part.blind |= c.part.transaction && (part->added || part->maybe_added || part->blind);
        c.part.lenient |= part->lenient;
        c.part.uncommitted = idset_union(d->sets, c.part.uncommitted, part->uncommitted);
        c.part.homes = part_lose_homes(d, c.part.homes, part->homes);
    }
    VEC_EACH(part, after)
        dirty_adopt(&c, part->dirty);
    if (c.part.closing) {
        c.part.jumping = c.part.closing = false;
        transaction_change_stage(&c, PMEM_TX_COMMIT);
    }
    return c.part;
}

/* Whether the callee may leave a transaction open, which the part then goes on in. */
static bool take_transaction(Durability *d, Part *part, const Parts *ends)
{
    VEC_EACH(end, ends)
        if (!end->jumping && dirty_in_transaction(d, end)) {
            part->transaction = open_transaction(d, end);
            part->stage = STAGE_WORK;
            part->blind = true;
            return true;
        }
    return false;
}

static PathState leave(void *self, const PathCall *call, PathState before, VisitId exit,
                       PathState after)
{
    Durability *d = self;
    if (before == d->idle)
        return before;
    Parts callers = parts_open(d, before);
    Parts ends = parts_open(d, after);
    Parts parts = {0};
    bool blind = !ends.count;
    VEC_EACH(end, &ends) {
        blind |= end->entered != before;
        if (end->entered == before && !(exit && end->jumping))
            vec_push(&parts, come_back(cursor_at(d, call->point, end), call,
                                       &callers.items[end->origin], exit));
    }
    VEC_EACH(caller, &callers) {
        if (!blind)
            continue;
        Part part = come_back_blind(cursor_at(d, call->point, caller), call, &ends);
        vec_push(&parts, part);
        if (exit && !part.transaction && take_transaction(d, &part, &ends))
            vec_push(&parts, part);
    }
    vec_free(&callers);
    vec_free(&ends);
    return parts_close(d, &parts, false);
}

/* Threads, handlers and what unknown code calls are roots of their own. */
static bool calls_back(G_GNUC_UNUSED void *self, const PathCall *call)
{
    return call->model && callbacks_timings(call->model) & 1U << MODEL_NOW;
}

/* ---- Jumps ---- */

static bool begins_transaction(Durability *d, IrValue setjmp)
{
    IR_EACH(at, ir_block(d->program, ir_inst(d->program, setjmp)->block)->successors)
        IR_EACH(inst, ir_block(d->program, d->program->edges.items[at])->insts)
            if (pmem_events_at(d->facts, (Point){.inst = inst}) >> PMEM_TX_BEGIN & 1)
                return true;
    return false;
}

/* An abort lands at its own transaction's setjmp; any other jump may land at any other setjmp. */
static PathState land(void *self, Point point, PathState before, PathState jumped)
{
    Durability *d = self;
    if (before == d->idle)
        return before;
    bool aborts = begins_transaction(d, point.inst);
    Parts firsts = open_running(d, before);
    Parts jumps = parts_open(d, jumped);
    Parts parts = {0};
    VEC_EACH(first, &firsts)
        VEC_EACH(jump, &jumps) {
            Transaction open = *part_transaction(d, jump);
            if (jump->closing || jump->origin != first->origin ||
                (aborts && (open.landing != point.inst || open.time != first->landing_time ||
                            (jump->stage != STAGE_WORK && !jump->jumping))))
                continue;
            Cursor c = cursor_at(d, point, jump);
            if (aborts)
                transaction_abort(&c);
            c.part.jumping = false;
            c.part.values = first->values;
            symbolic_set(&c, point.inst, (Symbol){.term = aborts ? term_number(c.terms, 1) : 0});
            vec_push(&parts, c.part);
        }
    vec_free(&firsts);
    vec_free(&jumps);
    return parts_close(d, &parts, !aborts);
}

PathDomain durability_domain(Durability *d)
{
    return (PathDomain){d,
                        parts_join,
                        .step = step,
                        .edge = edge,
                        .library = library,
                        .enter = enter,
                        .leave = leave,
                        .calls_back = calls_back,
                        .land = land,
                        .most_passes = MOST_PASSES,
                        .budget = BUDGET};
}

PathState durability_start(Durability *d)
{
    Parts parts = {0};
    vec_push(&parts, (Part){.time = 1});
    return parts_close(d, &parts, false);
}
