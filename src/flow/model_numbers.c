/* The numbers that a model's expressions may be. Arguments are read as signed, so a size that is
 * negative is a huge one. */
#include "flow/application.h"

static Quantity any_amount(void)
{
    return quantity_between(INT64_MIN, INT64_MAX);
}

static Quantity fitted(Quantity quantity)
{
    return quantity.low >= INT64_MIN && quantity.high <= INT64_MAX ? quantity : any_amount();
}

/* Recurses as deep as the expression is, as all of this file does. */
bool model_is_number(const Application *a, const ModelExpr *expr)
{
    expr = model_definition(a->model, expr);
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        return ir_inst(a->flow->program, application_argument(a, expr->number))->class == IR_INT &&
               !flow_value(a->flow, a->arguments[expr->number])->count;
    case MODEL_EITHER:
        return model_is_number(a, expr->left) && model_is_number(a, expr->right);
    case MODEL_SUM:
        return model_is_number(a, expr->left);
    default:
        return expr->kind == MODEL_CONSTANT ||
               (expr->kind >= MODEL_PRODUCT && expr->kind <= MODEL_PARSED);
    }
}

Quantity model_argument_amount(const Application *a, int64_t index)
{
    const IrInst *inst = ir_inst(a->flow->program, application_argument(a, index));
    if ((inst->class != IR_INT && inst->class != IR_POINTER) || inst->bits > 64)
        return any_amount();
    return quantity_of_number(a->flow, a->arguments[index], inst->bits, true);
}

/* Whether the call reads an operand's string to its end. `strncpy`, for one, need not. */
static bool reads_whole(const Application *a, uint32_t operand)
{
    const ModelStatement *end = a->model->statements + a->model->statement_count;
    for (const ModelStatement *at = a->model->statements; at < end; at++)
        if (at->kind == MODEL_READ && at->text && !at->size && !at->alternative &&
            at->address->kind == MODEL_ARGUMENT && at->address->number + 1 == operand)
            return true;
    return false;
}

/* `operand` is zero if the pointer is none of the call's. */
static ValueId measure(Application *a, ValueId pointer, uint32_t operand, bool *vague)
{
    Quantity all = quantity_between(1, POINTEE_FAR);
    Text text = strings_measure(a->frame, pointer, &all);
    *vague |= text.vague;
    bool ends = !text.unset && (!text.unended || reads_whole(a, operand));
    return ends ? strings_name_length(a->frame, a->site, operand, pointer, text.length)
                : symbols_name(a->frame, a->site, operand, text.length, 64);
}

Quantity model_argument_length(Application *a, int64_t index)
{
    if (ir_inst(a->flow->program, application_argument(a, index))->class != IR_POINTER)
        return quantity_between(0, POINTEE_FAR);
    bool vague = false;
    if (!a->lengths[index])
        a->lengths[index] = strings_earlier_length(a->frame, a->site, (uint32_t)index + 1);
    if (!a->lengths[index])
        a->lengths[index] = measure(a, a->arguments[index], (uint32_t)index + 1, &vague);
    if (vague)
        bitmap_add(&a->vague_lengths, (uint32_t)index);
    a->vague |= bitmap_has(&a->vague_lengths, (uint32_t)index);
    return quantity_of(a->flow, a->lengths[index], 64, true);
}

static Quantity length_of(Application *a, const ModelExpr *text)
{
    if (text->kind == MODEL_ARGUMENT)
        return model_argument_length(a, text->number);
    bool wanted = a->wants_pointer;
    ValueId pointer = model_pointer(a, text);
    a->wants_pointer = wanted;
    return quantity_of(a->flow, measure(a, pointer, 0, &a->vague), 64, true);
}

/* An argument as a limit: if it may be negative, its bounds are those of the unsigned number. */
static Quantity as_limit(Application *a, const ModelExpr *expr)
{
    Quantity limit = model_amount(a, expr);
    if (limit.low >= 0 || expr->kind == MODEL_CONSTANT)
        return limit;
    limit = quantity_between(0, INT64_MAX);
    const IrInst *inst = ir_inst(
        a->flow->program, expr->kind == MODEL_ARGUMENT ? application_argument(a, expr->number) : 0);
    if (inst->class == IR_INT && inst->bits == 64) {
        Quantity whole = quantity_of_number(a->flow, a->arguments[expr->number], 64, false);
        quantity_limit(&limit, &whole);
    }
    return limit;
}

static Quantity bounded(Application *a, const ModelExpr *expr)
{
    if (!expr->left)
        return any_amount();
    Quantity limit = as_limit(a, expr->right);
    Quantity result = quantity_between(model_amount(a, expr->left).low, INT64_MAX);
    /* Where the limit is below the start there is no such number, so the case does not occur. */
    quantity_limit(&result, &limit);
    result.high = MAX(result.high, result.low);
    return result;
}

static Quantity product(Application *a, const ModelExpr *expr)
{
    Quantity left = model_amount(a, expr->left);
    Quantity right = model_amount(a, expr->right);
    Quantity zero = quantity_between(0, 0);
    if (right.low == right.high && ABS(right.low) <= INT32_MAX && right.low)
        return quantity_sum(a->frame, &zero, &left, (int64_t)right.low);
    if (left.low == left.high && ABS(left.low) <= INT32_MAX && left.low)
        return quantity_sum(a->frame, &zero, &right, (int64_t)left.low);
    Progression all =
        range_product((Range){(int64_t)left.low, (int64_t)left.high, left.low < left.high},
                      (Range){(int64_t)right.low, (int64_t)right.high, right.low < right.high});
    return quantity_between(all.low, all.high);
}

Quantity model_amount(Application *a, const ModelExpr *expr)
{
    Quantity left;
    Quantity right;
    switch (expr->kind) {
    case MODEL_CONSTANT:
        return quantity_between(expr->number, expr->number);
    case MODEL_WORDS:
        return quantity_between((Wide)expr->number * a->flow->values->word,
                                (Wide)expr->number * a->flow->values->word);
    case MODEL_ARGUMENT:
        return model_argument_amount(a, expr->number);
    case MODEL_LOCAL:
        return model_is_number(a, expr) ? quantity_of(a->flow, a->locals[expr->number], 64, true)
                                        : any_amount();
    case MODEL_EITHER:
        left = model_amount(a, expr->left);
        right = model_amount(a, expr->right);
        return quantity_between(MIN(left.low, right.low), MAX(left.high, right.high));
    case MODEL_SUM:
        left = model_amount(a, expr->left);
        right = model_amount(a, expr->right);
        return fitted(quantity_sum(a->frame, &left, &right, 1));
    case MODEL_MIN:
        left = as_limit(a, expr->left);
        right = as_limit(a, expr->right);
        return quantity_least(a->frame, &left, &right);
    case MODEL_PRODUCT:
        return fitted(product(a, expr));
    case MODEL_LENGTH:
        a->length = length_of(a, expr->left);
        a->measured = expr->left;
        return a->length;
    case MODEL_PRINTED:
        return model_printed(a, expr);
    case MODEL_NUMBER:
    case MODEL_PARSED:
        return bounded(a, expr);
    default:
        return any_amount();
    }
}

/* Null stands for any size. */
Quantity model_size(Application *a, const ModelExpr *expr)
{
    Quantity size = expr ? model_amount(a, expr) : any_amount();
    if (expr && size.low < 0 && expr->kind == MODEL_ARGUMENT && application_word(a) == 64 &&
        ir_inst(a->flow->program, application_argument(a, expr->number))->bits == 64 &&
        model_is_number(a, expr))
        return quantity_of_number(a->flow, a->arguments[expr->number], 64, false);
    return size.low >= 0 ? size : quantity_between(size.high < 0 ? POINTEE_FAR : 0, UINT64_MAX);
}

ValueId model_number(Application *a, const ModelExpr *expr, uint32_t bits)
{
    if (!bits || bits > 64)
        return VALUE_ANY;
    if (expr->kind == MODEL_EITHER) {
        ValueId left = model_number(a, expr->left, bits);
        return value_join(a->flow->values, left, model_number(a, expr->right, bits));
    }
    Quantity all = model_amount(a, expr);
    /* Bounds such as INT_MAX are written for the widest target. */
    Quantity type = quantity_of(a->flow, VALUE_ANY, bits, true);
    if (expr->kind != MODEL_CONSTANT && all.low < 0 && all.low > type.low)
        all.high = MIN(all.high, type.high);
    return quantity_value(a->flow, &all, bits);
}
