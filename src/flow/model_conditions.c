/* The conditions of a model's cases. A case occurs only in runs that meet them, so they rule cases
 * out, and narrow the arguments in those that are left. */
#include "flow/application.h"

/* Whether a guard lets its case occur. */
static bool admits(Application *a, const ModelStatement *guard)
{
    a->wants_pointer = false;
    Quantity own = model_amount(a, guard->address);
    Quantity other = model_amount(a, guard->value);
    uint32_t operand =
        guard->address->kind == MODEL_ARGUMENT ? model_operand(a, guard->address) : 0;
    const IrInst *inst =
        ir_inst(a->flow->program, operand ? application_argument(a, operand - 1) : 0);
    if (!model_is_number(a, guard->address) && !other.low && !other.high) {
        uint32_t flags = value_pointer_flags(a->flow->values, model_pointer(a, guard->address));
        bool null =
            flags == VALUE_NULL && !flow_value(a->flow, model_pointer(a, guard->address))->count;
        return guard->kind == MODEL_WHEN ? flags & (VALUE_NULL | VALUE_UNSET) : !null;
    }
    if (guard->kind == MODEL_UNLESS)
        return own.low < other.low || own.high > other.high || guard->value->kind == MODEL_EITHER ||
               (other.low < other.high && guard->value->kind != MODEL_NUMBER);
    Number number = inst->class == IR_INT && inst->bits <= 64
                        ? value_number(a->flow->values, a->arguments[operand - 1], inst->bits)
                        : number_any(64);
    return own.low <= other.high && other.low <= own.high &&
           (other.low < other.high || number_has(&number, (int64_t)other.low));
}

static bool has_constant_bounds(const ModelExpr *expr)
{
    return expr->kind == MODEL_CONSTANT ||
           (expr->kind == MODEL_NUMBER && expr->left && expr->left->kind == MODEL_CONSTANT &&
            expr->right->kind == MODEL_CONSTANT);
}

/* The numbers of `own` that pass a guard against the constants from `low` to `high`. */
static Number passing(const Number *own, bool inside, const Number *low, const Number *high)
{
    Number first = number_assume(own, inside ? NUMBER_SGE : NUMBER_SLT, low);
    Number second = number_assume(own, inside ? NUMBER_SLE : NUMBER_SGT, high);
    return inside ? number_meet(&first, &second) : number_join(&first, &second);
}

/* A case occurs only for the integers that pass its guard, so the caller learns that of its
 * argument, as from a function with a body. False if none can. */
static bool learn_from(Application *a, const ModelStatement *guard)
{
    if (!a->flow->options.thorough || guard->address->kind != MODEL_ARGUMENT ||
        !has_constant_bounds(guard->value))
        return true;
    int64_t index = guard->address->number;
    IrValue argument = application_argument(a, index);
    const IrInst *inst = ir_inst(a->flow->program, argument);
    if (inst->class != IR_INT || inst->bits > 64 || flow_value(a->flow, a->arguments[index])->count)
        return true;
    Quantity bounds = model_amount(a, guard->value);
    Wide half = (Wide)1 << (inst->bits - 1);
    if (bounds.low < -half || bounds.high >= half)
        return true;
    Number own = value_number(a->flow->values, a->arguments[index], inst->bits);
    Number low = number_of(inst->bits, (int64_t)bounds.low);
    Number high = number_of(inst->bits, (int64_t)bounds.high);
    Number kept = passing(&own, guard->kind == MODEL_WHEN, &low, &high);
    if (number_equal(&kept, &own))
        return true;
    a->arguments[index] = value_of_number(a->flow->values, &kept);
    return a->arguments[index] && refine_argument(a->frame, argument, a->arguments[index]);
}

/* A string that has at least so many characters begins that far before its end. */
static bool learn_of_length(Application *a, const ModelStatement *guard)
{
    const ModelExpr *text = guard->address->left;
    bool local = text->kind == MODEL_LOCAL;
    if (!local && !(text->kind == MODEL_ARGUMENT && application_argument(a, text->number)))
        return true;
    ValueId *pointer = local ? &a->locals[text->number] : &a->arguments[text->number];
    Wide least = model_amount(a, guard->value).low;
    if (least < 1 || least > INT32_MAX)
        return true;
    *pointer = strings_keep_within(a->frame, *pointer, *pointer, (int64_t)least);
    return *pointer &&
           (local || refine_midway(a->frame, application_argument(a, text->number), *pointer));
}

bool model_case_may_occur(Application *a, const ModelStatement *condition)
{
    if (condition->kind == MODEL_AFTER)
        return points_may_call(a->flow->points, condition->functions);
    if (condition->address->kind == MODEL_LENGTH)
        return !a->flow->options.thorough || condition->kind != MODEL_WHEN ||
               learn_of_length(a, condition);
    return admits(a, condition) && learn_from(a, condition);
}
