/* If every recursive call moves one argument the same way, and never wraps it, the calls in
 * progress all have different ones. One that is divided can do so only once for each bit. */
#include "bounds/recursion.h"

#include "bounds/trips.h"
#include "ir/values.h"

typedef VEC(Point) Calls;

static bool is_among(const IdVec *contexts, ContextId context)
{
    VEC_EACH(member, contexts)
        if (*member == context)
            return true;
    return false;
}

/* False if the cycle may also lead through a library. */
static bool add_calls(Facts *facts, const IdVec *contexts, VisitId id, Calls *calls)
{
    const IrProgram *program = facts_program(facts);
    const Visit *visit = facts_visit(facts, id);
    Enterings entered = {0};
    bool direct = true;
    for (IrValue at = ir_block(program, visit->block)->insts.first; at <= visit->last; at++) {
        if (ir_inst(program, at)->op != IR_CALL)
            continue;
        direct &= !facts_callbacks(facts, at)->count;
        facts_enterings(facts, (Point){at, .visit = id}, &entered);
        VEC_EACH(entering, &entered)
            if (is_among(contexts, entering->context))
                vec_push(calls, (Point){at, .visit = id});
    }
    vec_free(&entered);
    return direct;
}

/* What a call makes of a parameter. */
typedef struct {
    IrOp op; /* IR_NOP unless it passes `parameter OP constant` in the parameter's place. */
    int64_t constant;
    Number old;
} Change;

static Change change_at(Facts *facts, Point call, uint32_t index)
{
    const IrProgram *program = facts_program(facts);
    IrValue parameter =
        ir_parameter(ir_function(program, ir_function_of(program, call.inst)), index);
    if (index + 1 >= ir_inst(program, call.inst)->operands.count)
        return (Change){0};
    IrValue given = ir_strip(program, code_operand(program, call.inst, index + 1));
    Change change = {.op = ir_inst(program, given)->op};
    if (change.op < IR_ADD || change.op > IR_UDIV ||
        ir_strip(program, code_operand(program, given, 0)) != parameter ||
        !ir_constant(program, code_operand(program, given, 1), &change.constant))
        return (Change){0};
    ContextId context = facts_visit(facts, call.visit)->context;
    Fact old = facts_value(facts, (Point){given, .contexts = &(IdVec){&context, 1, 0}}, 0);
    change.old = old.number;
    return old.has_number && !number_is_empty(&old.number) ? change : (Change){0};
}

static Amount by_steps(Facts *facts, const Calls *calls, uint32_t index, bool is_signed, bool up)
{
    Wide low = UINT64_MAX;
    Wide high = INT64_MIN;
    VEC_EACH(call, calls) {
        Change change = change_at(facts, *call, index);
        if (change.op != IR_ADD && change.op != IR_SUB)
            return UNBOUNDED;
        Wide step = change.op == IR_ADD ? change.constant : -(Wide)change.constant;
        Progression old = trips_view(&change.old, is_signed);
        Progression type = trips_type(change.old.bits, is_signed);
        if (up ? step <= 0 || old.high + step > type.high : step >= 0 || old.low + step < type.low)
            return UNBOUNDED;
        low = MIN(low, old.low);
        high = MAX(high, old.high);
    }
    return amount_of(high - low + 2);
}

static Amount by_divisions(Facts *facts, const Calls *calls, uint32_t index)
{
    Change first = change_at(facts, calls->items[0], index);
    VEC_EACH(call, calls) {
        Change change = change_at(facts, *call, index);
        if (change.op < IR_SDIV || change.op != first.op || change.constant < 2 ||
            number_has(&change.old, 0))
            return UNBOUNDED;
    }
    return first.old.bits + 1;
}

Amount recursion_depth(Facts *facts, const IdVec *contexts)
{
    IrFunctionId id = facts_context_function(facts, contexts->items[0]);
    Calls calls = {0};
    bool direct = true;
    VEC_EACH(context, contexts) {
        direct &= facts_context_function(facts, *context) == id;
        IR_EACH(visit, facts_visits(facts, *context))
            direct = direct && add_calls(facts, contexts, visit, &calls);
    }
    Amount depth = UNBOUNDED;
    uint32_t count =
        direct && calls.count ? ir_function(facts_program(facts), id)->parameter_count : 0;
    for (uint32_t index = 0; index < count; index++) {
        depth = MIN(depth, by_divisions(facts, &calls, index));
        for (int way = 0; way < 4; way++)
            depth = MIN(depth, by_steps(facts, &calls, index, way & 1, way & 2));
    }
    vec_free(&calls);
    return depth;
}
