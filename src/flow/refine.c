/* What taking a branch shows about its condition, and about the values that it was made from. */
#include "flow/symbols.h"

enum {
    MOST_STEPS_BACK = 8
};

static bool narrow(Frame *frame, IrValue value, ValueId known, unsigned steps);

void refine_set(Frame *frame, IrValue value, ValueId known)
{
    bitmap_add(&frame->flow->refined, value);
    frame->flow->steps++;
    frame->state.known = idmap_put(&frame->flow->maps, frame->state.known, value, known);
}

/* A later trip of a loop, or a later run of a threaded or split block, overwrites the values that
 * are used only inside it. From outside, they no longer tell what `inst` was computed from. */
bool refine_sees_operands(const Frame *frame, const IrInst *inst)
{
    const BlockPlan *block = plan_block(frame->plan, inst->block);
    bool split = block->status_call && inst > ir_inst(frame->flow->program, block->status_call);
    bool repeats = (block->threaded || split) && !frame->flow->options.thorough;
    bool overwritten =
        (repeats || frame->plan->loops.items[block->loop].flat) && inst->block != frame->came_from;
    return inst->block == frame->block ||
           (!overwritten && plan_contains(frame->plan, block->loop, frame->block));
}

static bool assume(Frame *frame, IrValue value, Relation relation, ValueId other, unsigned steps)
{
    const IrInst *inst = ir_inst(frame->flow->program, value);
    return narrow(frame, value,
                  evaluate_assume(frame, inst, frame_value(frame, value), relation, other), steps);
}

static bool assume_number(Frame *frame, IrValue value, const Number *number, unsigned steps)
{
    ValueId other = value_of_number(frame->flow->values, number);
    return other && assume(frame, value, NUMBER_EQ, other, steps);
}

static bool assume_zero(Frame *frame, IrValue value, Relation relation, unsigned steps)
{
    uint32_t bits = ir_inst(frame->flow->program, value)->bits;
    return assume(frame, value, relation, value_of_constant(frame->flow->values, bits, 0), steps);
}

static bool through_compare(Frame *frame, const IrInst *inst, bool holds, unsigned steps)
{
    Relation relation = holds ? (Relation)inst->detail : relation_negated((Relation)inst->detail);
    IrValue left = flow_operand(frame->flow, inst, 0);
    IrValue right = flow_operand(frame->flow, inst, 1);
    return assume(frame, left, relation, frame_value(frame, right), steps) &&
           assume(frame, right, relation_swapped(relation), frame_value(frame, left), steps);
}

static bool through_real_compare(Frame *frame, const IrInst *inst, bool holds, unsigned steps)
{
    Values *values = frame->flow->values;
    uint32_t bits = flow_operand_inst(frame->flow, inst, 0)->bits;
    uint32_t outcomes = holds ? inst->detail : REAL_ANY_OUTCOME & ~inst->detail;
    for (uint32_t side = 0; side < 2 && (bits == 32 || bits == 64); side++) {
        Real kept =
            real_assume(value_real(values, frame_operand(frame, inst, side), bits), outcomes,
                        value_real(values, frame_operand(frame, inst, !side), bits));
        if (!narrow(frame, flow_operand(frame->flow, inst, side), value_of_real(values, kept),
                    steps))
            return false;
        outcomes = (outcomes & (REAL_EQUAL | REAL_UNORDERED)) |
                   (outcomes & REAL_LESS ? REAL_GREATER : 0) |
                   (outcomes & REAL_GREATER ? REAL_LESS : 0);
    }
    return true;
}

static bool assume_real(Frame *frame, IrValue value, Real allowed, unsigned steps)
{
    Values *values = frame->flow->values;
    Real own = value_real(values, frame_value(frame, value), allowed.bits);
    return narrow(frame, value, value_of_real(values, real_meet(own, allowed)), steps);
}

/* Widening a float changes no value, and C does it for every comparison with a double. */
static bool through_real_resize(Frame *frame, const IrInst *inst, ValueId known, unsigned steps)
{
    IrValue source = flow_operand(frame->flow, inst, 0);
    if (inst->bits != 64 || ir_inst(frame->flow->program, source)->bits != 32)
        return true;
    return assume_real(frame, source, real_resize(value_real(frame->flow->values, known, 64), 32),
                       steps);
}

static bool through_resize(Frame *frame, const IrInst *inst, const Number *result, unsigned steps)
{
    IrValue source = flow_operand(frame->flow, inst, 0);
    uint32_t bits = ir_inst(frame->flow->program, source)->bits;
    if (bits > 64)
        return true;
    Number before = value_number(frame->flow->values, frame_value(frame, source), bits);
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        /* A truncation can be undone if it loses nothing. */
        Number narrowest = number_any(inst->bits);
        Number fitting = number_resize(&narrowest, bits, is_signed);
        Number covered = number_join(&fitting, &before);
        if (inst->op != IR_TRUNC || number_equal(&covered, &fitting)) {
            Number undone = number_resize(result, bits, is_signed);
            return assume_number(frame, source, &undone, steps);
        }
    }
    return number_has(result, 0) || assume_zero(frame, source, NUMBER_NE, steps);
}

static bool through_arithmetic(Frame *frame, const IrInst *inst, const Number *result,
                               unsigned steps)
{
    IrValue left = flow_operand(frame->flow, inst, 0);
    IrValue right = flow_operand(frame->flow, inst, 1);
    int64_t constant;
    if (inst->op == IR_AND && !number_has(result, 0))
        return assume_zero(frame, left, NUMBER_NE, steps) &&
               assume_zero(frame, right, NUMBER_NE, steps);
    if (inst->op == IR_OR && number_constant(result, &constant) && !constant)
        return assume_zero(frame, left, NUMBER_EQ, steps) &&
               assume_zero(frame, right, NUMBER_EQ, steps);
    if (inst->op == IR_AND || inst->op == IR_OR ||
        !value_constant(frame->flow->values, frame_value(frame, right), &constant))
        return true;
    Number other = number_of(inst->bits, constant);
    NumberOp inverse = inst->op == IR_ADD   ? NUMBER_SUB
                       : inst->op == IR_SUB ? NUMBER_ADD
                                            : NUMBER_XOR;
    Number undone = number_apply(inverse, result, &other);
    return assume_number(frame, left, &undone, steps);
}

/* The numbers from zero up whose quotient or remainder by `divisor` may be in `result`. */
static Progression undivided(bool remainder, Range result, Wide divisor, Wide most)
{
    if (!remainder)
        return (Progression){result.low * divisor, MIN((result.high + (Wide)1) * divisor - 1, most),
                             1};
    return (Progression){result.low, most, range_is_constant(result) ? divisor : 1};
}

/* Also for the shifts and masks that stand for them. Only a dividend that is not negative is cut.
 */
static bool through_division(Frame *frame, const IrInst *inst, const Number *result, unsigned steps)
{
    Flow *flow = frame->flow;
    if (!flow->options.thorough || !budget_is_exact(flow))
        return true;
    int64_t constant;
    IrValue left = flow_operand(flow, inst, 0);
    Number own = value_number(flow->values, frame_value(frame, left), inst->bits);
    if (!range_is_empty(own.halves[0]) || range_is_empty(result->halves[1]) ||
        !value_constant(flow->values, frame_operand(frame, inst, 1), &constant) || constant < 1)
        return true;
    bool shifts = inst->op == IR_LSHR || inst->op == IR_ASHR;
    if (shifts ? constant >= inst->bits : inst->op == IR_AND && (constant & (constant + (Wide)1)))
        return true;
    Wide divisor = shifts ? (Wide)1 << constant : (Wide)constant + (inst->op == IR_AND);
    bool remainder = inst->op == IR_AND || inst->op == IR_SREM || inst->op == IR_UREM;
    Number kept = number_empty(inst->bits);
    kept.halves[1] =
        range_make(undivided(remainder, result->halves[1], divisor, own.halves[1].high), 0,
                   own.halves[1].high);
    return assume_number(frame, left, &kept, steps);
}

/* As after `i * i <= n`. The square must not have wrapped. */
static bool through_square(Frame *frame, const IrInst *inst, const Number *result, unsigned steps)
{
    Flow *flow = frame->flow;
    if (!products_is_square(flow, inst))
        return true;
    IrValue root = flow_operand(flow, inst, 0);
    Number own = value_number(flow->values, frame_value(frame, root), inst->bits);
    Wide most = ((Wide)1 << (inst->bits - 1)) - 1;
    if (!range_is_empty(own.halves[0]) || range_is_empty(result->halves[1]) ||
        own.halves[1].high > products_root(most))
        return true;
    own.halves[1] = range_clip(own.halves[1], 0, products_root(result->halves[1].high));
    return assume_number(frame, root, &own, steps);
}

/* As after `end - at >= 2`. Offsets that are not negative are too close for the difference to wrap.
 */
static bool through_distance(Frame *frame, const IrInst *inst, const Number *result, unsigned steps)
{
    Flow *flow = frame->flow;
    const IrInst *far = flow_operand_inst(flow, inst, 0);
    const IrInst *near = flow_operand_inst(flow, inst, 1);
    if (!flow->options.thorough || inst->op != IR_SUB || far->op != IR_TO_INT ||
        near->op != IR_TO_INT || far->block != inst->block || near->block != inst->block)
        return true;
    ValueId end = frame_operand(frame, far, 0);
    ValueId at = frame_operand(frame, near, 0);
    if (!pointers_share_block(frame, end, at))
        return true;
    Quantity limit = quantity_of(flow, end, inst->bits, true);
    Quantity own = quantity_of(flow, at, inst->bits, true);
    int64_t least = number_signed(result).low;
    if (limit.low < 0 || own.low < 0 || least < 0 || least > INT32_MAX)
        return true;
    limit = quantity_plus(frame, &limit, -least);
    quantity_limit(&own, &limit);
    return narrow(frame, flow_operand(flow, near, 0), quantity_onto(flow, &own, at, inst->bits),
                  steps);
}

static bool through_number(Frame *frame, const IrInst *inst, const Number *result, unsigned steps)
{
    int64_t constant;
    bool is_constant = number_constant(result, &constant);
    switch (inst->op) {
    case IR_COMPARE:
        return !is_constant || through_compare(frame, inst, constant, steps);
    case IR_FCOMPARE:
        return !is_constant || through_real_compare(frame, inst, constant, steps);
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
        return through_resize(frame, inst, result, steps);
    case IR_TO_INT:
        return assume_number(frame, flow_operand(frame->flow, inst, 0), result, steps);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
    case IR_LSHR:
    case IR_ASHR:
        return through_division(frame, inst, result, steps);
    case IR_MUL:
        return through_square(frame, inst, result, steps);
    case IR_AND:
        return through_division(frame, inst, result, steps) &&
               through_arithmetic(frame, inst, result, steps);
    case IR_ADD:
    case IR_SUB:
    case IR_OR:
    case IR_XOR:
        return through_distance(frame, inst, result, steps) &&
               through_arithmetic(frame, inst, result, steps);
    default:
        return true;
    }
}

/* A number is its magnitude or the negative of that. */
static bool through_magnitude(Frame *frame, IrValue source, ValueId known, unsigned steps)
{
    Values *values = frame->flow->values;
    const IrInst *inst = ir_inst(frame->flow->program, source);
    if (inst->class == IR_INT && inst->bits <= 64) {
        Number zero = number_of(inst->bits, 0);
        Number own = value_number(values, known, inst->bits);
        Number negated = number_apply(NUMBER_SUB, &zero, &own);
        Number either = number_join(&own, &negated);
        return assume_number(frame, source, &either, steps);
    }
    if (!reals_are_known(inst))
        return true;
    Real own = value_real(values, known, inst->bits);
    return assume_real(frame, source, real_join(own, real_negate(own)), steps);
}

static bool memory_is_as_loaded(const Frame *frame, IrValue load)
{
    IrBlockId block = ir_inst(frame->flow->program, load)->block;
    return (block == frame->block || block == frame->came_from) &&
           (load > plan_block(frame->plan, block)->last_write ||
            bitmap_has(&frame->flow->unchanged, load));
}

/* In a threaded block, a phi is the operand of the one edge that was taken. */
static bool through_phi(Frame *frame, const IrInst *phi, ValueId known, unsigned steps)
{
    const IrProgram *program = frame->flow->program;
    IrRange edges = ir_block(program, phi->block)->predecessors;
    for (uint32_t i = 0; phi->block == frame->block && i < edges.count; i++)
        if (program->edges.items[edges.first + i] == frame->came_from)
            return narrow(frame, flow_operand(frame->flow, phi, i), known, steps);
    return true;
}

static bool through_load(Frame *frame, IrValue load, ValueId known, unsigned steps)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, load);
    if (memory_is_as_loaded(frame, load)) {
        memory_learn(frame, inst, inst->bits, known);
        if (flow->options.thorough && inst->bits == 8 &&
            !narrow(frame, flow_operand(flow, inst, 0), strings_learn(frame, load, known, false),
                    0))
            return false;
    }
    IrValue earlier = flow->earlier.count ? map_get(&flow->earlier, load) : 0;
    return !earlier || narrow(frame, earlier, known, steps);
}

static bool through_bounds(Frame *frame, const IrInst *inst, ValueId known, unsigned steps)
{
    IrOp op = inst->op;
    bool moves = (op == IR_OFFSET || op == IR_INDEX) && inst->class == IR_POINTER &&
                 symbols_in(frame->flow, known);
    bool computes = (op == IR_ADD || op == IR_SUB || op == IR_ZEXT || op == IR_SEXT) &&
                    inst->class == IR_INT && inst->bits <= 64 &&
                    flow_value(frame->flow, known)->kind == KIND_INT;
    for (uint32_t i = moves ? inst->operands.count - 1 : 0;
         (moves || computes) && i < inst->operands.count; i++) {
        IrValue operand = flow_operand(frame->flow, inst, i);
        if (ir_inst(frame->flow->program, operand)->op != IR_CONST &&
            !narrow(frame, operand, symbols_undo(frame, inst, i, known), steps))
            return false;
    }
    return true;
}

/* Storing the same zero once more changes no run, and notes that a string ends there. */
static void learn_of_store(Frame *frame, const IrInst *store, uint32_t bits, ValueId known)
{
    ValueId pointer = frame_operand(frame, store, 0);
    const Value *address = flow_value(frame->flow, pointer);
    if (known == VALUE_ZERO_BYTE && address->count == 1 && !address->flags && address->bounds &&
        !(store->flags & (IR_PARTIAL | IR_VOLATILE | IR_ATOMIC)))
        memory_store(frame, pointer, 1, known, true);
    else
        memory_learn(frame, store, bits, known);
}

/* An operand has not changed since a value was computed from it, because the value's definition
 * dominates this point and the operand's dominates that. */
static bool narrow(Frame *frame, IrValue value, ValueId known, unsigned steps)
{
    const IrInst *inst = ir_inst(frame->flow->program, value);
    if (!known || known == frame_value(frame, value))
        return known;
    if (flow_value(frame->flow, frame_value(frame, value))->count &&
        !flow_value(frame->flow, known)->count) {
        frame->saw_null = true;
        losses_see_null(frame, frame_value(frame, value));
    }
    if (bitmap_has(&frame->flow->lasting, value))
        refine_set(frame, value, known);
    const IrInst *write =
        ir_inst(frame->flow->program, plan_block(frame->plan, frame->block)->last_write);
    if (!frame->midway && write->op == IR_STORE && flow_operand(frame->flow, write, 1) == value)
        learn_of_store(frame, write, inst->bits, known);
    if (symbols_in(frame->flow, known))
        symbols_learn(frame, known);
    if (++steps > MOST_STEPS_BACK || !refine_sees_operands(frame, inst))
        return true;
    if (inst->op == IR_LOAD)
        return through_load(frame, value, known, steps);
    if (frame->flow->options.thorough && !through_bounds(frame, inst, known, steps))
        return false;
    if (inst->op == IR_PHI)
        return through_phi(frame, inst, known, steps);
    IrValue argument = evaluate_magnitude_of(frame->flow, inst);
    if (argument)
        return through_magnitude(frame, argument, known, steps);
    if (inst->op == IR_FLOAT_RESIZE && inst->class == IR_FLOAT)
        return through_real_resize(frame, inst, known, steps);
    if (inst->class != IR_INT || inst->bits > 64)
        return true;
    Number number = value_number(frame->flow->values, known, inst->bits);
    return through_number(frame, inst, &number, steps);
}

/* False if the value cannot be any of these numbers. */
bool refine_to(Frame *frame, IrValue value, const Number *number)
{
    return assume_number(frame, value, number, 0);
}

/* For what an instruction shows before its block has ended. `known` must be within the old value.
 */
bool refine_midway(Frame *frame, IrValue value, ValueId known)
{
    frame->midway = true;
    bool possible = narrow(frame, value, known, 0);
    frame->midway = false;
    return possible;
}

/* Adds a hint to a pointer, and to the earlier load that it repeats. */
void refine_flag(Frame *frame, IrValue pointer, uint32_t flag)
{
    Flow *flow = frame->flow;
    ValueId known = frame_value(frame, pointer);
    if (flow_value(flow, known)->kind != KIND_POINTER)
        return;
    known = value_with_flags(flow->values, known, flow_value(flow, known)->flags | flag);
    if (bitmap_has(&flow->lasting, pointer))
        refine_set(frame, pointer, known);
    if (map_get(&flow->earlier, pointer))
        refine_set(frame, map_get(&flow->earlier, pointer), known);
}

/* Beyond the values, `known` has a key for each that says that it was freed. A merge keeps only
 * the keys of both states, and a loop's next trip none of its own values', so this is a proof. */
static uint32_t freed_key(const Flow *flow, IrValue pointer)
{
    IrValue earlier = map_get(&flow->earlier, pointer);
    return flow->program->insts.count + (earlier ? earlier : pointer);
}

void refine_freed(Frame *frame, IrValue pointer)
{
    refine_flag(frame, pointer, VALUE_FREED);
    frame->state.known = idmap_put(&frame->flow->maps, frame->state.known,
                                   freed_key(frame->flow, pointer), VALUE_ANY);
}

bool refine_is_freed(const Frame *frame, IrValue pointer)
{
    return idmap_get(&frame->flow->maps, frame->state.known, freed_key(frame->flow, pointer));
}

/* A callee has found that it was given one of these values. False if it cannot have been. */
bool refine_argument(Frame *frame, IrValue value, ValueId known)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    const Value *found = flow_value(flow, known);
    if ((found->flags | flow_value(flow, frame_value(frame, value))->flags) & VALUE_UNSET)
        return true;
    bool possible = true;
    frame->midway = true;
    if (inst->class == IR_INT && found->kind == KIND_INT)
        possible = assume(frame, value, NUMBER_EQ, known, 0);
    else if (inst->class == IR_POINTER && found->kind == KIND_POINTER &&
             !(found->flags & VALUE_NULL))
        possible = assume_zero(frame, value, NUMBER_NE, 0);
    else if (inst->class == IR_POINTER && found->flags == VALUE_NULL && !found->count)
        possible = assume_zero(frame, value, NUMBER_EQ, 0);
    frame->midway = false;
    if (possible && (found->flags & VALUE_FREED))
        refine_flag(frame, value, VALUE_FREED);
    return possible;
}

/* A test that the ranges decide may still relate its sides, as the first of a loop does. */
bool refine_decided(Frame *frame, IrValue condition, bool holds)
{
    const IrInst *inst = ir_inst(frame->flow->program, condition);
    if (!frame->flow->options.thorough || inst->op != IR_COMPARE ||
        !refine_sees_operands(frame, inst))
        return true;
    bool bounded = symbols_in(frame->flow, frame_operand(frame, inst, 0)) &&
                   symbols_in(frame->flow, frame_operand(frame, inst, 1));
    return !bounded || through_compare(frame, inst, holds, 1);
}

/* What a byte shows of its address before any test, which it may pass without showing more. */
void refine_letter(Frame *frame, IrValue load, ValueId byte)
{
    Flow *flow = frame->flow;
    if (byte == VALUE_ZERO_BYTE)
        return;
    refine_midway(frame, flow_operand(flow, ir_inst(flow->program, load), 0),
                  strings_learn(frame, load, byte, true));
}

/* A step is often computed before the test that makes it safe, as in `while (n--)`. */
void refine_steps(Frame *frame)
{
    Flow *flow = frame->flow;
    VEC_EACH(value, &plan_block(frame->plan, frame->block)->early_steps) {
        const IrInst *inst = ir_inst(flow->program, *value);
        ValueId operands[] = {frame_operand(frame, inst, 0),
                              frame_operand(frame, inst, inst->operands.count - 1)};
        ValueId old = frame_value(frame, *value);
        ValueId result = evaluate_operation(frame, *value, operands);
        bool number = flow_value(flow, old)->kind <= KIND_INT;
        Quantity known = quantity_of(flow, old, inst->bits, true);
        if (result &&
            (number ? flow_value(flow, result)->kind == KIND_INT : flow_value(flow, old)->count))
            result = quantity_onto(flow, &known, result, inst->bits);
        if (result && result != old && (number || flow_value(flow, old)->count))
            refine_set(frame, *value, result);
    }
}
