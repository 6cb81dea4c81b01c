/* Interprets a model. Any of its statements may also not happen, so every write is weak.
 *
 * Library memory is not tracked. A pointer that comes out of it is "elsewhere", and a write through
 * such a one is left to what the base analysis found for this call. */
#include "flow/engine.h"

#include "models/formats.h"

enum {
    MOST_CHARACTERS = 256
};

static const Range ANY_AMOUNT = {INT64_MIN, INT64_MAX, 1};

typedef struct {
    Frame *frame;
    Flow *flow;
    IrValue site;
    const Model *model;
    const ValueId *arguments;
    uint32_t argument_count;
    ValueId *locals;
    bool wants_pointer, wants_destination; /* What the expression at hand is for. */
} Application;

static ValueId evaluate(Application *a, const ModelExpr *expr, uint32_t bits);

static uint32_t word_bits(const Application *a)
{
    return a->flow->values->word * 8;
}

static IrValue argument_value(const Application *a, int64_t index)
{
    const IrInst *call = ir_inst(a->flow->program, a->site);
    return index < a->argument_count ? flow_operand(a->flow, call, (uint32_t)index + 1) : 0;
}

/* An argument that is too narrow to be an address points nowhere. */
static ValueId argument(const Application *a, int64_t index, uint32_t bits)
{
    const IrInst *inst = ir_inst(a->flow->program, argument_value(a, index));
    return inst->bits == bits && inst->class != IR_FLOAT ? a->arguments[index] : VALUE_ANY;
}

static Range length_of(Application *a, ValueId text)
{
    Range lengths = RANGE_EMPTY;
    for (int64_t at = 0; at < MOST_CHARACTERS; at++) {
        ValueId address = pointers_move(a->flow, text, (Progression){at, at, 0}, false);
        ValueId byte = memory_load(a->frame, address, 1, KIND_INT, 0);
        Number number = value_number(a->flow->values, byte, 8);
        int64_t constant;
        if (number_is_any(&number))
            return range_join(lengths, (Range){at, POINTEE_FAR, 1});
        if (number_has(&number, 0))
            lengths = range_join(lengths, range_of(at));
        if (number_constant(&number, &constant) && !constant)
            return lengths;
    }
    return range_join(lengths, (Range){MOST_CHARACTERS, POINTEE_FAR, 1});
}

static Range fitted(Progression all)
{
    bool fits = all.low >= INT64_MIN && all.high <= INT64_MAX;
    return fits ? range_make(all, all.low, all.high) : ANY_AMOUNT;
}

static Range amount(Application *a, const ModelExpr *expr);

static Range bounded(Application *a, const ModelExpr *expr)
{
    if (!expr->left)
        return ANY_AMOUNT;
    Range high = amount(a, expr->right);
    bool open = high.low < 0 && expr->right->kind != MODEL_CONSTANT;
    int64_t low = amount(a, expr->left).low;
    return fitted((Progression){low, open ? INT64_MAX : MAX(high.high, low), 1});
}

/* The signed numbers that an expression may be. */
static Range amount(Application *a, const ModelExpr *expr)
{
    switch (expr->kind) {
    case MODEL_CONSTANT:
        return range_of(expr->number);
    case MODEL_WORDS:
        return range_of(expr->number * a->flow->values->word);
    case MODEL_ARGUMENT: {
        const IrInst *inst = ir_inst(a->flow->program, argument_value(a, expr->number));
        if (inst->class != IR_INT || inst->bits > 64)
            return ANY_AMOUNT;
        Number number = value_number(a->flow->values, a->arguments[expr->number], inst->bits);
        return number_signed(&number);
    }
    case MODEL_EITHER:
        return range_join(amount(a, expr->left), amount(a, expr->right));
    case MODEL_SUM:
        return fitted(range_sum(range_progression(amount(a, expr->left)),
                                range_progression(amount(a, expr->right))));
    case MODEL_PRODUCT:
        return fitted(range_product(amount(a, expr->left), amount(a, expr->right)));
    case MODEL_LENGTH:
        return length_of(a, evaluate(a, expr->left, word_bits(a)));
    case MODEL_NUMBER:
    case MODEL_PARSED:
        return bounded(a, expr);
    default:
        return ANY_AMOUNT;
    }
}

/* A negative size is a huge one. */
static Range size_of(Application *a, const ModelExpr *expr)
{
    Range sizes = expr ? amount(a, expr) : ANY_AMOUNT;
    if (sizes.low < 0 || sizes.low > POINTEE_FAR)
        return (Range){0, POINTEE_FAR, 1};
    return range_clip(sizes, 0, POINTEE_FAR);
}

static ValueId number_value(Application *a, const ModelExpr *expr, uint32_t bits)
{
    if (!bits || bits > 64)
        return VALUE_ANY;
    Range all = amount(a, expr);
    /* Bounds such as INT_MAX are written for the widest target. */
    Number any = number_any(bits);
    if (expr->kind != MODEL_CONSTANT && all.low < 0 && all.low > number_signed(&any).low)
        all = range_clip(all, all.low, MAX(number_signed(&any).high, all.low));
    Number number = number_wrapped(bits, range_progression(all));
    return value_of_number(a->flow->values, &number);
}

static ValueId flagged(const Application *a, uint32_t flags, uint32_t bits)
{
    return bits == word_bits(a) ? value_of_pointer(a->flow->values, flags, NULL, 0) : VALUE_ANY;
}

static ValueId allocate(Application *a, const ModelExpr *expr)
{
    if (points_replaces_allocator(a->flow->points))
        return flagged(a, VALUE_ELSEWHERE, word_bits(a));
    return clones_allocate(a->frame, a->site, size_of(a, expr->left),
                           expr->kind == MODEL_ZEROED ? CONTENT_ZEROS : CONTENT_NEVER_SET);
}

/* A pointer result that the model gives as a number is only a mark. */
static ValueId as_word(Application *a, const ModelExpr *expr, uint32_t bits)
{
    ValueId number = number_value(a, expr, bits);
    if (!a->wants_pointer || bits != word_bits(a) || expr->kind == MODEL_PARSED)
        return number;
    return flagged(a, value_pointer_flags(a->flow->values, number) & ~VALUE_ELSEWHERE, bits);
}

static ValueId moved(Application *a, const ModelExpr *expr)
{
    ValueId pointer = evaluate(a, expr->left, word_bits(a));
    if (expr->kind == MODEL_SUM)
        return pointers_move(a->flow, pointer, range_progression(amount(a, expr->right)), false);
    Range stride = expr->right ? amount(a, expr->right) : ANY_AMOUNT;
    Number any = number_any(64);
    /* What is found inside an array is never null, unless the array was. */
    uint32_t flags = value_pointer_flags(a->flow->values, pointer);
    const Value *value = flow_value(a->flow, pointer);
    pointer =
        value_of_pointer(a->flow->values, flags & VALUE_ELSEWHERE, value->pointees, value->count);
    if (pointer)
        pointer = pointers_index(a->flow, pointer, &any, range_is_constant(stride) ? stride.low : 1,
                                 false);
    return value_join(a->flow->values, pointer, flagged(a, flags & ~VALUE_ELSEWHERE, word_bits(a)));
}

static ValueId evaluate(Application *a, const ModelExpr *expr, uint32_t bits)
{
    ValueId all = 0;
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        return argument(a, expr->number, bits);
    case MODEL_REST:
        for (int64_t i = expr->number; i < a->argument_count; i++)
            if (!a->wants_pointer || ir_inst(a->flow->program, argument_value(a, i))->bits == bits)
                all = value_join(a->flow->values, all, argument(a, i, bits));
        return all ? all : flagged(a, VALUE_NULL, bits);
    case MODEL_LOCAL:
        return bits == word_bits(a) && a->wants_pointer ? a->locals[expr->number] : VALUE_ANY;
    case MODEL_EITHER:
        all = evaluate(a, expr->left, bits);
        return value_join(a->flow->values, all, evaluate(a, expr->right, bits));
    case MODEL_SUM:
    case MODEL_INSIDE:
        if (!a->wants_pointer)
            return expr->kind == MODEL_SUM ? number_value(a, expr, bits) : VALUE_ANY;
        return moved(a, expr);
    case MODEL_NEW:
    case MODEL_ZEROED:
        return bits == word_bits(a) ? allocate(a, expr) : VALUE_ANY;
    case MODEL_MEMORY:
    case MODEL_FUNCTION:
        return flagged(a, a->wants_destination ? VALUE_STRAY : VALUE_ELSEWHERE, bits);
    case MODEL_CONSTANT:
    case MODEL_PRODUCT:
    case MODEL_LENGTH:
    case MODEL_WORDS:
    case MODEL_NUMBER:
    case MODEL_PARSED:
        return as_word(a, expr, bits);
    default:
        return VALUE_ANY;
    }
}

static ValueId pointer_of(Application *a, const ModelExpr *expr)
{
    a->wants_pointer = true;
    return expr ? evaluate(a, expr, word_bits(a)) : VALUE_ANY;
}

static ValueId writable(Application *a, ValueId pointer)
{
    if (value_pointer_flags(a->flow->values, pointer) & VALUE_ELSEWHERE)
        memory_forget(a->frame, points_call_effects(a->flow->points, a->site, CALL_EFFECTS_MODELS));
    return pointer;
}

static ValueId destination(Application *a, const ModelExpr *expr)
{
    a->wants_destination = true;
    ValueId pointer = pointer_of(a, expr);
    a->wants_destination = false;
    return writable(a, pointer);
}

static void write_bytes(Application *a, const ModelStatement *statement)
{
    ValueId to = destination(a, statement->address);
    Range size = size_of(a, statement->size);
    if (size.high)
        memory_scribble(a->frame, to, size.high >= POINTEE_FAR / 2 ? 0 : (uint64_t)size.high,
                        VALUE_ANY);
}

static void format(Application *a, const ModelStatement *statement)
{
    bool scan = statement->kind == MODEL_SCAN;
    if (statement->value->kind != MODEL_REST) {
        writable(a, VALUE_ANY);
        return;
    }
    IrValue text = statement->address->kind == MODEL_ARGUMENT
                       ? argument_value(a, statement->address->number)
                       : 0;
    g_autofree char *literal = text ? ir_literal(a->flow->program, text) : NULL;
    IdVec effects = {0};
    bool known = literal && format_parse(literal, scan, &effects);
    for (int64_t i = statement->value->number; i < a->argument_count; i++) {
        uint32_t index = (uint32_t)(i - statement->value->number);
        bool writes = !known || (index < effects.count &&
                                 (effects.items[index] & (FORMAT_WRITES | FORMAT_ALLOCATES)));
        if (writes && ir_inst(a->flow->program, argument_value(a, i))->class == IR_POINTER)
            memory_scribble(a->frame, writable(a, a->arguments[i]), 0, VALUE_ANY);
    }
    vec_free(&effects);
}

/* Returns what the statement makes the call's result, if anything. */
static ValueId run(Application *a, const ModelStatement *statement)
{
    const IrInst *call = ir_inst(a->flow->program, a->site);
    switch (statement->kind) {
    case MODEL_RETURN:
        if (call->class == IR_POINTER)
            return pointer_of(a, statement->value);
        a->wants_pointer = false;
        return call->class == IR_INT && statement->value ? evaluate(a, statement->value, call->bits)
                                                         : VALUE_ANY;
    case MODEL_LET:
        a->locals[statement->local] = pointer_of(a, statement->value);
        return 0;
    case MODEL_STORE: {
        ValueId to = destination(a, statement->address);
        memory_store(a->frame, to, a->flow->values->word, pointer_of(a, statement->value), false);
        return 0;
    }
    case MODEL_WRITE:
    case MODEL_COPY:
        write_bytes(a, statement);
        return 0;
    case MODEL_FREE:
        memory_free(a->frame, pointer_of(a, statement->address),
                    points_call_effects(a->flow->points, a->site, CALL_EFFECTS_MODELS));
        return 0;
    case MODEL_PRINT:
    case MODEL_SCAN:
        format(a, statement);
        return 0;
    case MODEL_ESCAPE:
        memory_forget(a->frame, points_unknown_effects(a->flow->points));
        return 0;
    default:
        return 0;
    }
}

/* Zero if the call never returns. Callbacks run apart, for any input. */
ValueId modelled_call(Frame *frame, IrValue site, const Model *model, const ValueId *arguments)
{
    Flow *flow = frame->flow;
    if (model->flags & MODEL_NORETURN)
        return 0;
    g_autofree ValueId *locals = g_new0(ValueId, model->local_count + 1);
    Application a = {frame,           flow,      site,
                     model,           arguments, ir_inst(flow->program, site)->operands.count - 1,
                     .locals = locals};
    const TargetSet *by_callbacks = points_call_effects(flow->points, site, CALL_EFFECTS_CALLBACKS);
    memory_forget(frame, by_callbacks);
    if (model->flags & MODEL_SYNCHRONIZES)
        memory_forget(frame, points_unknown_effects(flow->points));
    ValueId result = 0;
    for (uint32_t i = 0; i < model->statement_count; i++)
        result = value_join(flow->values, result, run(&a, &model->statements[i]));
    memory_forget(frame, by_callbacks);
    if (model->flags & MODEL_SETJMP)
        calls_forget_own_effects(frame);
    return result && !(model->flags & MODEL_SETJMP) ? result : VALUE_ANY;
}
