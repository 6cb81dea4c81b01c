/* The pointers and other values that a model's expressions may be.
 *
 * Library memory is not tracked. A pointer that comes out of it is "elsewhere", and a write through
 * such a one is left to what the base analysis found for this call. */
#include "flow/application.h"

/* An argument that is too narrow to be an address points nowhere. */
static ValueId argument(const Application *a, int64_t index, uint32_t bits)
{
    const IrInst *inst = ir_inst(a->flow->program, application_argument(a, index));
    return inst->bits == bits && inst->class != IR_FLOAT ? a->arguments[index] : VALUE_ANY;
}

static ValueId flagged(const Application *a, uint32_t flags, uint32_t bits)
{
    return bits == application_word(a) ? value_of_pointer(a->flow->values, flags, NULL, 0)
                                       : VALUE_ANY;
}

/* An allocation of a huge size fails, so a block that exists has a smaller one. */
static ValueId allocate(Application *a, const ModelExpr *expr)
{
    if (points_replaces_allocator(a->flow->points))
        return flagged(a, VALUE_ELSEWHERE, application_word(a));
    Quantity size = model_size(a, expr->left);
    size.low = MIN(size.low, POINTEE_FAR);
    size.high = MIN(size.high, POINTEE_FAR);
    ValueId block = clones_allocate(a->frame, a->site, quantity_value(a->flow, &size, 64),
                                    expr->kind == MODEL_ZEROED ? CONTENT_ZEROS : CONTENT_NEVER_SET);
    /* To the checks, the old block is gone even if the new one has its address. */
    const Value *old = flow_value(a->flow, expr->right && !a->flow->options.thorough
                                               ? model_pointer(a, expr->right)
                                               : VALUE_NEVER_SET);
    uint32_t flags = old->kind == KIND_ANY ? VALUE_ELSEWHERE : old->flags & VALUE_ELSEWHERE;
    return value_join(a->flow->values, block,
                      value_of_pointer(a->flow->values, flags, old->pointees, old->count));
}

/* A pointer result that the model gives as a number is only a mark. */
static ValueId as_word(Application *a, const ModelExpr *expr, uint32_t bits)
{
    bool wants_pointer = a->wants_pointer;
    ValueId number = model_number(a, expr, bits);
    if (!wants_pointer || bits != application_word(a) ||
        model_definition(a->model, expr)->kind == MODEL_PARSED)
        return number;
    return flagged(a, value_pointer_flags(a->flow->values, number) & ~VALUE_ELSEWHERE, bits);
}

static bool is_measured(const Application *a, const ModelExpr *text)
{
    return !a->wrote && a->measured && a->measured->kind == text->kind &&
           a->measured->number == text->number &&
           (text->kind == MODEL_ARGUMENT || text->kind == MODEL_LOCAL);
}

/* A step of at most a string's length stays in the string, wherever in it the step began. */
static ValueId stepped(Application *a, const ModelExpr *from, ValueId pointer,
                       const Quantity *amount)
{
    Progression bytes = {amount->low, amount->high, amount->low < amount->high};
    ValueId result =
        symbols_move(a->frame, pointer, amount, 1, pointers_move(a->flow, pointer, bytes, false));
    if (!result || !is_measured(a, from) || !quantity_below(a->frame, amount, 0, &a->length))
        return result;
    ValueId kept = strings_keep_within(a->frame, pointer, result,
                                       quantity_below(a->frame, amount, 1, &a->length));
    return kept ? kept : result;
}

/* What is found inside an array is never null, unless the array was. */
static ValueId moved(Application *a, const ModelExpr *expr)
{
    Flow *flow = a->flow;
    ValueId pointer = model_value(a, expr->left, application_word(a));
    Quantity amount = expr->right ? model_amount(a, expr->right) : quantity_between(1, 1);
    uint32_t flags = value_pointer_flags(flow->values, pointer);
    ValueId inside = value_with_flags(flow->values, pointer, flags & VALUE_ELSEWHERE);
    Number any = number_any(64);
    if (inside && expr->kind == MODEL_SUM)
        inside = stepped(a, expr->left, inside, &amount);
    else if (inside)
        inside = pointers_index(flow, inside, &any,
                                amount.low == amount.high ? (int64_t)amount.low : 1, false);
    ValueId outside = flagged(a, flags & ~VALUE_ELSEWHERE, application_word(a));
    if (outside && expr->kind == MODEL_SUM)
        outside = pointers_move(
            flow, outside, (Progression){amount.low, amount.high, amount.low < amount.high}, false);
    return value_join(flow->values, inside, outside);
}

static ValueId loaded(Application *a, const ModelExpr *expr, uint32_t bits)
{
    if (!a->wants_pointer || !a->flow->options.thorough || bits != application_word(a))
        return VALUE_ANY;
    bool wanted = a->wants_destination;
    a->wants_destination = false;
    ValueId address = model_value(a, expr->left, bits);
    a->wants_destination = wanted;
    ValueId word = memory_load(a->frame, address, bits / 8, KIND_POINTER, 0);
    return flow_value(a->flow, word)->flags & VALUE_UNSET ? VALUE_ANY : word;
}

/* Recurses as deep as the expression is. */
ValueId model_value(Application *a, const ModelExpr *expr, uint32_t bits)
{
    ValueId all = 0;
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        return argument(a, expr->number, bits);
    case MODEL_REST:
        for (int64_t i = expr->number; i < a->argument_count; i++)
            if (!a->wants_pointer ||
                ir_inst(a->flow->program, application_argument(a, i))->bits == bits)
                all = value_join(a->flow->values, all, argument(a, i, bits));
        return all ? all : flagged(a, VALUE_NULL, bits);
    case MODEL_LOCAL:
        if (model_is_number(a, expr))
            return a->wants_pointer ? model_value(a, model_definition(a->model, expr), bits)
                                    : model_number(a, expr, bits);
        return bits == application_word(a) && a->wants_pointer ? a->locals[expr->number]
                                                               : VALUE_ANY;
    case MODEL_EITHER:
        all = model_value(a, expr->left, bits);
        return value_join(a->flow->values, all, model_value(a, expr->right, bits));
    case MODEL_SUM:
    case MODEL_INSIDE:
        if (!a->wants_pointer)
            return expr->kind == MODEL_SUM ? model_number(a, expr, bits) : VALUE_ANY;
        return moved(a, expr);
    case MODEL_LOAD:
        return loaded(a, expr, bits);
    case MODEL_NEW:
    case MODEL_ZEROED:
        return bits == application_word(a) ? allocate(a, expr) : VALUE_ANY;
    case MODEL_MEMORY:
    case MODEL_FUNCTION:
        return flagged(a, a->wants_destination ? VALUE_STRAY : VALUE_ELSEWHERE, bits);
    default:
        return model_is_number(a, expr) ? as_word(a, expr, bits) : VALUE_ANY;
    }
}

ValueId model_pointer(Application *a, const ModelExpr *expr)
{
    a->wants_pointer = true;
    return expr ? model_value(a, expr, application_word(a)) : VALUE_ANY;
}

ValueId model_writable(Application *a, ValueId pointer)
{
    if (value_pointer_flags(a->flow->values, pointer) & VALUE_ELSEWHERE)
        memory_overwrite(a->frame,
                         points_call_effects(a->flow->points, a->site, CALL_EFFECTS_MODELS));
    return pointer;
}

ValueId model_destination(Application *a, const ModelExpr *expr)
{
    a->wants_destination = true;
    ValueId pointer = model_pointer(a, expr);
    a->wants_destination = false;
    return model_writable(a, pointer);
}

static bool is_fixed_argument(const Application *a, const ModelExpr *expr)
{
    int64_t constant;
    return expr->kind == MODEL_ARGUMENT && application_argument(a, expr->number) &&
           value_constant(a->flow->values, a->arguments[expr->number], &constant);
}

/* The operand of the call that an expression mainly is; zero if none. */
uint32_t model_operand(const Application *a, const ModelExpr *expr)
{
    while (expr) {
        expr = model_definition(a->model, expr);
        if (expr->kind == MODEL_ARGUMENT)
            return application_argument(a, expr->number) ? (uint32_t)expr->number + 1 : 0;
        if (expr->kind == MODEL_LOAD || expr->kind == MODEL_NEW || expr->kind == MODEL_ZEROED)
            return 0;
        bool by_right = expr->kind == MODEL_NUMBER ||
                        (expr->kind == MODEL_PRODUCT && is_fixed_argument(a, expr->left));
        expr = by_right ? expr->right : expr->left;
    }
    return 0;
}
