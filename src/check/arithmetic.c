/* Divisions, signed overflow, shifts, conversions and indices, from the numbers of each visit. */
#include "check/code.h"
#include "check/precautions.h"
#include "check/search.h"
#include "ir/values.h"

#include <math.h>

/* ---- One operand that must lie within bounds ---- */

typedef struct {
    IrValue user;
    uint32_t operand;
    bool is_signed;
    Wide low, high;
} Bounds;

/* The compiler cuts a count to the width of what is shifted, but C judges all of it. */
static Bounds bounds_of_count(const IrProgram *program, IrValue shift)
{
    const IrInst *inst = ir_inst(program, shift);
    const IrInst *count = ir_inst(program, ir_operand(program, inst, 1));
    bool cut = count->op == IR_TRUNC && count->block == inst->block &&
               code_same_position(count->position, inst->position);
    return (Bounds){cut ? ir_operand(program, inst, 1) : shift, !cut, true, 0, inst->bits - 1};
}

static Bounds bounds_of(const IrProgram *program, const Operation *operation)
{
    IrValue site = operation->site;
    const IrInst *inst = ir_inst(program, site);
    bool is_signed = inst->flags & IR_SIGNED;
    if (operation->kind == CHECK_DIVISION_BY_ZERO)
        return (Bounds){site, 1, false, 1, UINT64_MAX};
    if (operation->kind == CHECK_INVALID_SHIFT)
        return bounds_of_count(program, site);
    if (operation->kind == CHECK_OUT_OF_BOUNDS)
        return (Bounds){site, 0, is_signed, 0, (Wide)inst->number - 1};
    Progression type = spans_of_type((uint32_t)MIN(ABS(inst->number), 65), inst->number < 0);
    return (Bounds){site, 0, is_signed, type.low, type.high};
}

static Number numbers_at(const Judge *judge, Point point, uint32_t operand)
{
    Fact fact = facts_value(judge->facts, point, operand);
    return fact.has_number ? fact.number : number_any(64);
}

static Answer leaves_bounds(Judge *judge, const Operation *operation, Point point)
{
    Bounds bounds = bounds_of(judge->program, operation);
    point.inst = bounds.user;
    Fact fact = facts_value(judge->facts, point, bounds.operand);
    if (!fact.has_number)
        return ANSWER_MAYBE;
    Number outside = spans_outside(&fact.number, bounds.is_signed, bounds.low, bounds.high);
    Number inside = spans_within(&fact.number, bounds.is_signed, bounds.low, bounds.high);
    bool may_fail = !number_is_empty(&outside);
    if (may_fail && operation->kind == CHECK_DIVISION_BY_ZERO)
        may_fail = !precautions_prevent_zero(judge, code_operand(judge->program, point.inst, 1));
    return answer_from(may_fail, !number_is_empty(&inside));
}

static bool find_offender(Judge *judge, const Operation *operation, Point point)
{
    Bounds bounds = bounds_of(judge->program, operation);
    point.inst = bounds.user;
    Number all = numbers_at(judge, point, bounds.operand);
    return search_operand(
        judge->search, point, bounds.operand,
        want_numbers(spans_outside(&all, bounds.is_signed, bounds.low, bounds.high)));
}

/* Whoever shifts and merges bits expects those that do not fit to be cut off. */
static bool find_loss(Judge *judge, const Operation *operation, Point point)
{
    IrOp op = ir_inst(judge->program, code_operand(judge->program, point.inst, 0))->op;
    return (op < IR_SHL || op > IR_XOR) && find_offender(judge, operation, point);
}

static const char *name_of(Judge *judge, Point point, uint32_t operand, const char *otherwise)
{
    return phrase_value(&judge->phrases, code_operand(judge->program, point.inst, operand),
                        otherwise);
}

static const char *values_of(Judge *judge, Point point, uint32_t operand, bool is_signed)
{
    Number numbers = numbers_at(judge, point, operand);
    return phrase_numbers(&judge->phrases, &numbers, is_signed);
}

/* "the index `i` is 0 to 8" */
static const char *tell_operand(Judge *judge, const Operation *operation, Point point,
                                const char *role, bool always)
{
    Bounds bounds = bounds_of(judge->program, operation);
    point.inst = bounds.user;
    IrValue value = code_operand(judge->program, point.inst, bounds.operand);
    return phrase(&judge->phrases, "the %s%s %s %s", role, phrase_after(&judge->phrases, value),
                  phrase_is(always), values_of(judge, point, bounds.operand, bounds.is_signed));
}

static const char *describe_division(Judge *judge, const Operation *operation, Point point,
                                     bool always)
{
    IrOp op = ir_inst(judge->program, operation->site)->op;
    const char *name = phrase_after(&judge->phrases, code_operand(judge->program, point.inst, 1));
    Number divisor = numbers_at(judge, point, 1);
    int64_t constant;
    const char *text = phrase(&judge->phrases, "the divisor%s %s zero", name, phrase_is(always));
    if (number_constant(&divisor, &constant) || number_is_any(&divisor))
        return text;
    return phrase(&judge->phrases, "%s: it is %s", text,
                  phrase_numbers(&judge->phrases, &divisor, op == IR_SDIV || op == IR_SREM));
}

static const char *describe_index(Judge *judge, const Operation *operation, Point point,
                                  bool always)
{
    const IrInst *mark = ir_inst(judge->program, operation->site);
    int64_t length = mark->number - !!(mark->flags & IR_STEP);
    const char *index = tell_operand(judge, operation, point, "index", always);
    Number numbers = numbers_at(judge, point, 0);
    bool negative =
        bounds_of(judge->program, operation).is_signed && !range_is_empty(numbers.halves[0]);
    if (negative && number_signed(&numbers).high < length)
        return phrase(&judge->phrases, "%s, but an array starts at 0", index);
    return phrase(&judge->phrases, "%s, but the last that the array allows is %s", index,
                  phrase_span(&judge->phrases, length - 1, length - 1));
}

static const char *type_name(Judge *judge, uint32_t bits, bool is_signed)
{
    Progression type = spans_of_type(MIN(bits, 64), is_signed);
    const char *name =
        phrase(&judge->phrases, "%u %s bits", bits, is_signed ? "signed" : "unsigned");
    return bits > 16 ? name
                     : phrase(&judge->phrases, "%s (%s)", name,
                              phrase_span(&judge->phrases, type.low, type.high));
}

static const char *describe_conversion(Judge *judge, const Operation *operation, Point point,
                                       bool always)
{
    int64_t bits = ir_inst(judge->program, operation->site)->number;
    return phrase(&judge->phrases, "%s, and is converted to %s",
                  tell_operand(judge, operation, point, "value", always),
                  type_name(judge, (uint32_t)ABS(bits), bits < 0));
}

/* ---- Signed overflow ---- */

static bool is_division(const IrInst *inst)
{
    return inst->op == IR_SDIV || inst->op == IR_SREM;
}

typedef struct {
    bool passes;
    Number wrapped; /* What the machine computes where the result does not fit. */
} Overflow;

static void add_wrapped(Overflow *overflow, Wide low, Wide high)
{
    if (low > high)
        return;
    Number more = number_wrapped(overflow->wrapped.bits, (Progression){low, high, low < high});
    overflow->wrapped = number_join(&overflow->wrapped, &more);
}

static Overflow overflow_of(const IrInst *inst, const Number operands[2])
{
    Progression type = spans_of_type(inst->bits, true);
    Overflow overflow = {.wrapped = number_empty(inst->bits)};
    /* C forbids shifting a negative number left. */
    Wide least = inst->op == IR_SHL ? 0 : type.low;
    for (int i = 0; i < 4; i++) {
        Range a = operands[0].halves[i / 2];
        Range b = operands[1].halves[i % 2];
        if (range_is_empty(a) || range_is_empty(b))
            continue;
        if (is_division(inst)) {
            bool fails = a.low == type.low && b.high == -1;
            overflow.wrapped = fails ? number_any(inst->bits) : overflow.wrapped;
            overflow.passes |= !fails || a.stride || b.stride;
            continue;
        }
        Progression exact = spans_exact_result(inst, a, b);
        overflow.passes |= exact.low <= type.high && exact.high >= least;
        add_wrapped(&overflow, exact.low, MIN(exact.high, least - 1));
        add_wrapped(&overflow, MAX(exact.low, type.high + 1), exact.high);
    }
    return overflow;
}

static bool may_overflow(const IrInst *inst, const Number operands[2], const void *data)
{
    (void)data;
    Overflow overflow = overflow_of(inst, operands);
    return !number_is_empty(&overflow.wrapped);
}

/* The result's fact covers what the machine computes, so it rules out an overflow if it has none of
 * the values that one would wrap to. */
static Answer overflows(Judge *judge, const Operation *operation, Point point)
{
    const IrInst *inst = ir_inst(judge->program, operation->site);
    if (inst->class != IR_INT || inst->bits > 64)
        return ANSWER_MAYBE;
    Number operands[2] = {numbers_at(judge, point, 0), numbers_at(judge, point, 1)};
    Overflow overflow = overflow_of(inst, operands);
    if (!number_is_empty(&overflow.wrapped) && overflow.passes && !is_division(inst)) {
        Number result = numbers_at(judge, point, FACT_RESULT);
        overflow.wrapped = number_meet(&overflow.wrapped, &result);
    }
    bool may_fail = !number_is_empty(&overflow.wrapped);
    if (may_fail && inst->op != IR_SHL)
        may_fail = !precautions_prevent_overflow(judge, operation->site, operands);
    return answer_from(may_fail, overflow.passes);
}

static bool find_overflow(Judge *judge, const Operation *operation, Point point)
{
    (void)operation;
    return search_pair(judge->search, point, may_overflow, NULL);
}

static const char *describe_overflow(Judge *judge, const Operation *operation, Point point,
                                     bool always)
{
    const IrInst *inst = ir_inst(judge->program, operation->site);
    const char *text = phrase(
        &judge->phrases, "%s %s %s", phrase_value(&judge->phrases, operation->site, "the result"),
        always ? "overflows" : "may overflow", type_name(judge, inst->bits, true));
    const char *joint = ":";
    for (uint32_t side = 0; side < 2 && inst->bits <= 64; side++) {
        if (ir_inst(judge->program, ir_operand(judge->program, inst, side))->op == IR_CONST)
            continue;
        text = phrase(&judge->phrases, "%s%s %s is %s", text, joint,
                      name_of(judge, point, side, side ? "the right side" : "the left side"),
                      values_of(judge, point, side, true));
        joint = " and";
    }
    return text;
}

/* ---- Shifts ---- */

static Answer shifts_badly(Judge *judge, const Operation *operation, Point point)
{
    const IrInst *inst = ir_inst(judge->program, operation->site);
    Answer count = leaves_bounds(judge, operation, point);
    Answer value = inst->op == IR_SHL && inst->flags & IR_SIGNED
                       ? overflows(judge, operation, point)
                       : ANSWER_NEVER;
    return MAX(count, value);
}

static bool find_shift(Judge *judge, const Operation *operation, Point point)
{
    return find_offender(judge, operation, point) ||
           (ir_inst(judge->program, operation->site)->flags & IR_SIGNED &&
            find_overflow(judge, operation, point));
}

static const char *describe_shift(Judge *judge, const Operation *operation, Point point,
                                  bool always)
{
    Answer count = leaves_bounds(judge, operation, point);
    if (count == ANSWER_ALWAYS || (count == ANSWER_MAYBE && !always))
        return phrase(&judge->phrases, "%s, but the shifted value has %u bits",
                      tell_operand(judge, operation, point, "count", always),
                      ir_inst(judge->program, operation->site)->bits);
    Number value = numbers_at(judge, point, 0);
    if (range_is_empty(value.halves[0]) || number_is_any(&value))
        return describe_overflow(judge, operation, point, always);
    return phrase(&judge->phrases, "%s is shifted left, but %s negative: it is %s",
                  name_of(judge, point, 0, "a value"), phrase_is(always),
                  values_of(judge, point, 0, true));
}

/* ---- From floats to integers ---- */

/* The fraction is dropped first. Where `low - 1` is no double, it rounds to `low`, which fits. */
static Answer misfits(Judge *judge, const Operation *operation, Point point)
{
    const IrInst *inst = ir_inst(judge->program, operation->site);
    Fact fact = facts_value(judge->facts, point, 0);
    if (!fact.has_real || inst->class != IR_INT)
        return ANSWER_MAYBE;
    bool is_signed = inst->op == IR_FLOAT_TO_SIGNED;
    double end = ldexp(1, (int)inst->bits - is_signed);
    double start = is_signed ? -end : 0;
    double low = trunc(fact.real.low);
    double high = trunc(fact.real.high);
    return answer_from(fact.real.nan || low < start || high >= end,
                       low <= high && high >= start && low < end);
}

static bool find_misfit(Judge *judge, const Operation *operation, Point point)
{
    (void)operation;
    Fact fact = facts_value(judge->facts, point, 0);
    bool bounded = fact.has_real && !fact.real.nan && -fact.real.low <= SPANS_FAR &&
                   fact.real.high <= SPANS_FAR;
    return search_operand(judge->search, point, 0, (Want){.kind = WANT_INPUT}) || bounded;
}

static const char *describe_misfit(Judge *judge, const Operation *operation, Point point,
                                   bool always)
{
    const IrInst *inst = ir_inst(judge->program, operation->site);
    Fact fact = facts_value(judge->facts, point, 0);
    Real real = fact.real;
    const char *values = !fact.has_real || real_is_any(real) ? "any number"
                         : real.low > real.high              ? "not a number"
                         : real.low == real.high
                             ? phrase(&judge->phrases, "%g", real.low)
                             : phrase(&judge->phrases, "%g to %g", real.low, real.high);
    bool also_nan = fact.has_real && real.nan && !real_is_any(real) && real.low <= real.high;
    return phrase(&judge->phrases, "%s %s %s%s, and is converted to %s",
                  name_of(judge, point, 0, "the value"), phrase_is(always), values,
                  also_nan ? " or not a number" : "",
                  type_name(judge, inst->bits, inst->op == IR_FLOAT_TO_SIGNED));
}

/* ---- What the compiler folded ---- */

static Answer always_fails(Judge *judge, const Operation *operation, Point point)
{
    (void)judge, (void)operation, (void)point;
    return ANSWER_ALWAYS;
}

static const struct {
    CheckKind kind;
    const char *message;
} FOLDED[] = {
    [IR_MARK_DIVISION] = {CHECK_DIVISION_BY_ZERO, "a constant is divided by zero"},
    [IR_MARK_SHIFT] = {CHECK_INVALID_SHIFT, "this shift of constants is undefined"},
    [IR_MARK_OVERFLOW] = {CHECK_SIGNED_OVERFLOW, "this arithmetic on constants overflows"},
    [IR_MARK_NARROWING] = {CHECK_NARROWING, "the constant does not fit the type that it gets"},
};

static const char *describe_folded(Judge *judge, const Operation *operation, Point point,
                                   bool always)
{
    (void)always;
    const IrInst *mark = ir_inst(judge->program, operation->site);
    const char *message = FOLDED[mark->detail].message;
    return mark->operands.count < 2
               ? message
               : phrase(&judge->phrases, "%s: the operands are %s and %s", message,
                        values_of(judge, point, 0, true), values_of(judge, point, 1, true));
}

/* ---- The operations ---- */

static bool is_literal(const Judge *judge, IrValue site, uint32_t operand)
{
    return ir_inst(judge->program, code_operand(judge->program, site, operand))->op == IR_CONST;
}

static void try_bounds(Judge *judge, CheckKind kind, IrValue site, Describe *describe)
{
    Operation operation = {kind, site,
                           .find_cause = kind == CHECK_NARROWING ? find_loss : find_offender,
                           .describe = describe};
    operation.harmless = is_literal(judge, site, bounds_of(judge->program, &operation).operand);
    operation_try(judge, &operation, leaves_bounds);
}

/* `unsigned all = -1` and `char mask = 0x80` keep every bit, which is all that they ask for. */
static bool is_bit_pattern(const Judge *judge, IrValue site)
{
    const IrInst *mark = ir_inst(judge->program, site);
    int64_t constant = ir_inst(judge->program, ir_operand(judge->program, mark, 0))->number;
    uint32_t bits = (uint32_t)MIN(ABS(mark->number), 64);
    return is_literal(judge, site, 0) && constant >= spans_of_type(bits, true).low &&
           constant <= spans_of_type(bits, false).high;
}

/* Whether the source or the result is used as bits, and not as a number: `flags & ~MASK`, or
 * `read(...) != sizeof header`. */
static bool is_about_bits(const Judge *judge, IrValue site)
{
    const IrProgram *program = judge->program;
    const IrInst *mark = ir_inst(program, site);
    IrValue source = code_operand(program, site, 0);
    const IrInst *inst = ir_inst(program, source);
    bool bitwise = inst->op >= IR_AND && inst->op <= IR_XOR;
    if (ABS(mark->number) < inst->bits) {
        Fact fact = facts_value(judge->facts, (Point){.inst = site}, 0);
        Range all = fact.exists && fact.has_number ? number_signed(&fact.number) : range_of(-1);
        return bitwise && all.low >= 0 && all.high >> ABS(mark->number) == 0;
    }
    for (IrValue next = site + 1; !bitwise && next < code_terminator(program, mark->block);
         next++) {
        const IrInst *user = ir_inst(program, next);
        if (user->op == IR_COMPARE || (user->op >= IR_AND && user->op <= IR_XOR))
            return (user->op != IR_COMPARE || user->detail <= IR_NE) &&
                   (code_mentions(program, code_operand(program, next, 0), source) ||
                    code_mentions(program, code_operand(program, next, 1), source));
        if (user->op == IR_ASSIGN || user->op > IR_LOAD)
            break;
    }
    return bitwise;
}

static void try_mark(Judge *judge, IrValue site)
{
    IrMark mark = ir_inst(judge->program, site)->detail;
    if (mark == IR_MARK_INDEX)
        try_bounds(judge, CHECK_OUT_OF_BOUNDS, site, describe_index);
    else if (mark != IR_MARK_CONVERSION)
        operation_try(judge, &(Operation){FOLDED[mark].kind, site, .describe = describe_folded},
                      always_fails);
    else if (!is_bit_pattern(judge, site) && !is_about_bits(judge, site))
        try_bounds(judge, CHECK_NARROWING, site, describe_conversion);
}

static void try_overflow(Judge *judge, IrValue site, bool harmless)
{
    operation_try(judge,
                  &(Operation){CHECK_SIGNED_OVERFLOW, site, .harmless = harmless,
                               .find_cause = find_overflow, .describe = describe_overflow},
                  overflows);
}

void arithmetic_judge(Judge *judge, IrValue site)
{
    const IrInst *inst = ir_inst(judge->program, site);
    bool is_signed = inst->flags & IR_SIGNED;
    if (inst->op == IR_MARK)
        try_mark(judge, site);
    if (inst->op >= IR_ADD && inst->op <= IR_MUL && is_signed)
        try_overflow(judge, site, false);
    if (inst->op >= IR_SDIV && inst->op <= IR_UREM)
        try_bounds(judge, CHECK_DIVISION_BY_ZERO, site, describe_division);
    bool negated;
    if (is_division(inst) && !ir_address_difference(judge->program, site, &negated))
        try_overflow(judge, site, is_literal(judge, site, 0) || is_literal(judge, site, 1));
    if (inst->op >= IR_SHL && inst->op <= IR_ASHR)
        operation_try(judge,
                      &(Operation){CHECK_INVALID_SHIFT, site,
                                   .harmless = !is_signed && is_literal(judge, site, 1),
                                   .find_cause = find_shift, .describe = describe_shift},
                      shifts_badly);
    if (inst->op == IR_FLOAT_TO_SIGNED || inst->op == IR_FLOAT_TO_UNSIGNED)
        operation_try(judge,
                      &(Operation){CHECK_NARROWING, site, .find_cause = find_misfit,
                                   .describe = describe_misfit},
                      misfits);
}
