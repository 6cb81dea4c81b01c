/* Interprets a model: its common statements, and then each case that can occur, as an outcome of
 * its own. A statement that is not sure may also not happen, so its write is weak. */
#include "flow/application.h"

#include <string.h>

enum {
    MOST_SCAN_OUTCOMES = 4,
    LOCAL_SYMBOLS = 1 << 16, /* Those below are for the lengths of arguments. */
    TEXT_SYMBOLS = 2 << 16
};

static bool judges(const Application *a)
{
    return a->flow->options.thorough;
}

/* The pointer is evaluated last, so that it is of the state that the statement runs in. */
static Use use_of(Application *a, const ModelStatement *statement, const ModelExpr *address,
                  bool write)
{
    a->vague = false;
    Use use = {.operand = model_operand(a, address),
               .amount = model_operand(a, statement->size),
               .bytes = model_size(a, statement->size),
               .write = write,
               .text = statement->text,
               .sure = !statement->alternative && (statement->sure || statement->text)};
    use.pointer = write ? model_destination(a, address) : model_pointer(a, address);
    use.vague = a->vague;
    use.freed = judges(a) && use.operand && address->kind == MODEL_ARGUMENT &&
                refine_is_freed(a->frame, application_argument(a, use.operand - 1));
    return use;
}

/* A model's own blocks and the library's memory are its own business. */
static void judge_range(Application *a, const Use *use, bool sized)
{
    if (!judges(a) || !use->operand || !use->bytes.high)
        return;
    hazards_of_lifetime(a->frame, use);
    if (sized)
        hazards_of_bounds(a->frame, use);
}

static void need(Application *a, const ModelStatement *statement)
{
    Use use = use_of(a, statement, statement->address, false);
    use.sure = !statement->alternative && (!statement->size || use.bytes.low);
    if (use.operand && use.bytes.high) {
        hazards_of_null(a->frame, &use, 0);
        hazards_of_lifetime(a->frame, &use);
    }
    use.sure = false;
    judge_range(a, &use, statement->size);
}

/* Recurses as deep as the expression is. */
static bool is_length_of(const Application *a, const ModelExpr *expr, uint32_t operand)
{
    if (expr && expr->kind == MODEL_SUM)
        return is_length_of(a, expr->left, operand) || is_length_of(a, expr->right, operand);
    return expr && expr->kind == MODEL_LENGTH && expr->left->kind == MODEL_ARGUMENT &&
           model_operand(a, expr->left) == operand;
}

/* A call that needs a string's very length cannot stop short of its end, as `strcmp` may. */
static bool needs_length(const Application *a, uint32_t operand)
{
    const ModelStatement *end = a->model->statements + a->model->statement_count;
    for (const ModelStatement *at = a->model->statements; at < end; at++)
        if (!at->alternative &&
            (is_length_of(a, at->size, operand) || is_length_of(a, at->value, operand)))
            return true;
    return false;
}

static void read_bytes(Application *a, const ModelStatement *statement)
{
    Use use = use_of(a, statement, statement->address, false);
    if (statement->text && !statement->size) {
        use.bytes = quantity_between(1, POINTEE_FAR);
        use.whole = needs_length(a, use.operand);
        need(a, statement);
    }
    use.sure &= use.bytes.low > 0;
    judge_range(a, &use, statement->size && !statement->text);
    if (use.operand && use.bytes.high && statement->text)
        hazards_of_string(a->frame, &use);
    else if (use.operand && use.bytes.high && statement->size)
        hazards_of_reading(a->frame, &use);
}

/* Only a byte that the model or the call spells out is known. */
static ValueId byte_of(Application *a, const ModelStatement *statement)
{
    const ModelExpr *value = statement->value;
    bool plain =
        value && !statement->text &&
        (value->kind == MODEL_ARGUMENT || (value->kind == MODEL_CONSTANT && !value->number));
    Quantity byte = plain ? model_amount(a, value) : quantity_between(0, 1);
    return byte.low == byte.high && !byte.low ? VALUE_ZERO_BYTE : VALUE_ANY;
}

/* A string's size gets its symbol as it is made, so that all later paths share that one. */
Quantity model_text_size(Application *a, const Use *use)
{
    if (!budget_is_exact(a->flow) || quantity_exact(&use->bytes))
        return use->bytes;
    ValueId size = quantity_value(a->flow, &use->bytes, 64);
    ValueId named = symbols_name(a->frame, a->site, TEXT_SYMBOLS + use->operand, size, 64);
    return named == size ? use->bytes : quantity_of(a->flow, named, 64, true);
}

static void write_bytes(Application *a, const ModelStatement *statement)
{
    Use use = use_of(a, statement, statement->address, true);
    judge_range(a, &use, statement->size);
    if (statement->text && statement->sure)
        use.bytes = model_text_size(a, &use);
    memory_write(a->frame, use.pointer, &use.bytes, byte_of(a, statement),
                 statement->sure && statement->size, statement->text);
}

static void copy_bytes(Application *a, const ModelStatement *statement)
{
    Use to = use_of(a, statement, statement->address, true);
    Use from = to;
    from.write = from.freed = false;
    from.operand = model_operand(a, statement->value);
    from.pointer = model_pointer(a, statement->value);
    if (statement->size) {
        judge_range(a, &to, true);
        judge_range(a, &from, true);
    }
    if (statement->sure && !statement->size)
        memory_move_block(a->frame, to.pointer, from.pointer);
    else if (statement->sure)
        memory_copy(a->frame, a->site, to.pointer, from.pointer, &to.bytes);
    else
        memory_write(a->frame, to.pointer, &to.bytes, VALUE_ANY, false, false);
}

static void store_word(Application *a, const ModelStatement *statement)
{
    Use use = use_of(a, statement, statement->address, true);
    use.bytes = quantity_between(a->flow->values->word, a->flow->values->word);
    judge_range(a, &use, true);
    memory_store(a->frame, use.pointer, a->flow->values->word, model_pointer(a, statement->value),
                 statement->sure &&
                     !(value_pointer_flags(a->flow->values, use.pointer) & VALUE_NULL));
}

static void release(Application *a, const ModelStatement *statement)
{
    Use use = use_of(a, statement, statement->address, false);
    use.write = true;
    if (judges(a) && use.operand)
        hazards_of_release(a->frame, &use);
    memory_free(a->frame, use.pointer,
                points_call_effects(a->flow->points, a->site, CALL_EFFECTS_MODELS),
                statement->sure && judges(a) ? a->site : 0);
    if (judges(a) && statement->sure && statement->address->kind == MODEL_ARGUMENT && use.operand)
        refine_freed(a->frame, application_argument(a, use.operand - 1));
}

static void bind(Application *a, const ModelStatement *statement)
{
    if (!model_is_number(a, statement->value)) {
        a->locals[statement->local] = model_pointer(a, statement->value);
        return;
    }
    ValueId number = model_number(a, statement->value, 64);
    a->locals[statement->local] =
        symbols_name(a->frame, a->site, LOCAL_SYMBOLS + statement->local, number, 64);
}

static ValueId result_of(Application *a, const ModelExpr *expr)
{
    const IrInst *call = ir_inst(a->flow->program, a->site);
    if (call->class == IR_POINTER)
        return model_pointer(a, expr);
    a->wants_pointer = false;
    return call->class == IR_INT && expr ? model_value(a, expr, call->bits) : VALUE_ANY;
}

static void run(Application *a, const ModelStatement *statement)
{
    switch (statement->kind) {
    case MODEL_LET:
        bind(a, statement);
        break;
    case MODEL_STORE:
        store_word(a, statement);
        break;
    case MODEL_NEEDS:
    case MODEL_READ:
        if (judges(a))
            (statement->kind == MODEL_NEEDS ? need : read_bytes)(a, statement);
        break;
    case MODEL_WRITE:
        write_bytes(a, statement);
        break;
    case MODEL_COPY:
        copy_bytes(a, statement);
        break;
    case MODEL_FREE:
        release(a, statement);
        break;
    case MODEL_PRINT:
        model_print(a, statement);
        break;
    case MODEL_SCAN:
        if (!statement->sure || a->model->case_count || model_scan_count(a, statement) < 0)
            model_scan(a, statement, 0, INT32_MAX);
        break;
    case MODEL_ADVANCE:
        if (judges(a))
            handles_advance(a, statement);
        break;
    case MODEL_DO:
        for (uint32_t i = 0; i < a->argument_count; i++)
            memory_lose_track(a->frame, a->arguments[i]);
        break;
    case MODEL_ESCAPE:
        memory_forget(a->frame, points_unknown_effects(a->flow->points));
        break;
    default:
        break;
    }
}

static bool may_write(ModelStatementKind kind)
{
    return kind == MODEL_STORE || kind == MODEL_WRITE || kind == MODEL_COPY ||
           kind == MODEL_PRINT || kind == MODEL_SCAN || kind == MODEL_ESCAPE;
}

/* Runs the common part, or one case. False if that cannot occur. */
static bool run_part(Application *a, uint32_t alternative, ValueId *result)
{
    const ModelStatement *end = a->model->statements + a->model->statement_count;
    for (const ModelStatement *at = a->model->statements; at < end; at++) {
        if (at->alternative != alternative)
            continue;
        if (model_is_condition(at) && !model_case_may_occur(a, at))
            return false;
        if (at->kind == MODEL_RETURN)
            *result = value_join(a->flow->values, *result, result_of(a, at->value));
        run(a, at);
        a->wrote |= may_write(at->kind);
    }
    for (const ModelStatement *at = a->model->statements; judges(a) && at < end; at++)
        if (at->alternative == alternative && at->kind == MODEL_ACQUIRE)
            *result = handles_acquire(a, at, *result ? *result : VALUE_ANY);
    return true;
}

/* A jump comes back with the function in any later state. Only the first of several cases is
 * known to be the direct return. */
static void add_outcome(Application *a, Outcomes *all, uint32_t alternative, ValueId result)
{
    memory_forget(a->frame, points_call_effects(a->flow->points, a->site, CALL_EFFECTS_CALLBACKS));
    bool again = (a->model->flags & MODEL_SETJMP) ||
                 (ir_inst(a->flow->program, a->site)->flags & IR_RETURNS_TWICE);
    if (again && alternative != 1)
        calls_return_again(a->frame, a->site);
    all->items[all->count++] =
        (Outcome){a->frame->state, result && (alternative || !again) ? result : VALUE_ANY,
                  .origins = alternative ? 1U << (alternative - 1) : UINT32_MAX};
}

/* The result of a sure scan is the number of items that it has assigned. */
static void add_scans(Application *a, Outcomes *all, const ModelStatement *scan)
{
    int32_t count = model_scan_count(a, scan);
    State before = a->frame->state;
    for (int32_t most = count, least; most >= 0; most = least - 1) {
        least = all->count < MOST_SCAN_OUTCOMES ? most : 0;
        a->frame->state = before;
        model_scan(a, scan, least, most);
        Quantity result = quantity_between(least ? least : -1, most);
        uint32_t bits = ir_inst(a->flow->program, a->site)->bits;
        add_outcome(a, all, 0,
                    bits && bits <= 64 ? quantity_value(a->flow, &result, bits) : VALUE_ANY);
    }
}

static void add_cases(Application *a, Outcomes *all, ValueId common)
{
    const Model *model = a->model;
    for (const ModelStatement *at = model->statements;
         !model->case_count && at < model->statements + model->statement_count; at++) {
        if (at->kind == MODEL_SCAN && at->sure && model_scan_count(a, at) >= 0) {
            add_scans(a, all, at);
            return;
        }
    }
    State before = a->frame->state;
    bool wrote = a->wrote;
    g_autofree ValueId *lengths = g_memdup2(a->lengths, (a->argument_count + 1) * sizeof(ValueId));
    g_autofree ValueId *given = g_memdup2(a->arguments, (a->argument_count + 1) * sizeof(ValueId));
    for (uint32_t alternative = model->case_count > 0; alternative <= model->case_count;
         alternative++) {
        ValueId result = common;
        a->frame->state = before;
        a->measured = NULL;
        a->wrote = wrote;
        memcpy(a->lengths, lengths, a->argument_count * sizeof(ValueId));
        memcpy(a->arguments, given, a->argument_count * sizeof(ValueId));
        if (!alternative || run_part(a, alternative, &result))
            add_outcome(a, all, alternative, result);
    }
}

/* Zero if the call never returns. Callbacks run apart, for any input. */
ValueId modelled_call(Frame *frame, IrValue site, ObjectId callee, const ValueId *arguments)
{
    Flow *flow = frame->flow;
    const Model *model = points_model(flow->points, callee);
    if ((model->flags & MODEL_NORETURN) && !flow->options.thorough)
        return 0;
    uint32_t count = ir_inst(flow->program, site)->operands.count - 1;
    g_autofree ValueId *locals = g_new0(ValueId, model->local_count + 2 * count + 1);
    ValueId *lengths = locals + model->local_count;
    Application a = {frame, flow, site, model, lengths + count, count, locals, .lengths = lengths};
    memcpy(a.arguments, arguments, count * sizeof(ValueId));
    memory_forget(frame, points_call_effects(flow->points, site, CALL_EFFECTS_CALLBACKS));
    if (points_waits(flow->points, site))
        memory_forget(frame, points_unknown_effects(flow->points));
    ValueId common = 0;
    Outcomes all;
    all.count = 0;
    if (run_part(&a, 0, &common) && !(model->flags & MODEL_NORETURN))
        add_cases(&a, &all, common);
    vec_free(&a.vague_lengths);
    for (uint32_t i = 0; model->computes && i < all.count; i++)
        all.items[i].result = reals_call(flow, ir_inst(flow->program, site), callee, arguments);
    return model->flags & MODEL_NORETURN ? 0 : outcomes_resume(frame, &all);
}
