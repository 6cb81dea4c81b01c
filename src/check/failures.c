/* The parser limits how deep expressions nest. */
#include "check/failures.h"

#include "check/library.h"

static bool is_failure(const Model *model, const ModelStatement *statement)
{
    return statement->alternative && model->failures >> (statement->alternative - 1) & 1;
}

static bool is_constant(const ModelExpr *expr, int64_t number)
{
    return expr && expr->kind == MODEL_CONSTANT && expr->number == number;
}

/* A failure under a guard follows from the arguments, and is no accident. */
static bool may_fail_anyway(const Model *model)
{
    uint32_t cases = model->failures;
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (is_failure(model, statement) && model_is_condition(statement))
            cases &= ~(1U << (statement->alternative - 1));
    }
    return cases;
}

FailureSign failures_sign(const Model *model)
{
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        const ModelExpr *value = statement->value;
        if (statement->kind != MODEL_RETURN || !value)
            continue;
        if (is_failure(model, statement) && may_fail_anyway(model) &&
            (is_constant(value, 0) || is_constant(value, -1)))
            return value->number ? FAILURE_MINUS_ONE : FAILURE_NULL;
        if ((value->kind == MODEL_PARSED || value->kind == MODEL_NUMBER) &&
            is_constant(value->left, -1))
            return FAILURE_EOF;
    }
    return FAILURE_NONE;
}

static bool mentions(const Model *model, const ModelExpr *expr, uint32_t argument)
{
    if (!expr)
        return false;
    expr = model_definition(model, expr);
    if (expr->kind == MODEL_ARGUMENT || expr->kind == MODEL_REST)
        return expr->kind == MODEL_REST ? argument >= expr->number : argument == expr->number;
    return mentions(model, expr->left, argument) || mentions(model, expr->right, argument);
}

static bool sizes_block(const Model *model, const ModelExpr *expr, uint32_t argument)
{
    return expr && (expr->kind == MODEL_NEW || expr->kind == MODEL_ZEROED) &&
           mentions(model, expr->left, argument);
}

/* To close what was never opened does nothing. */
static bool ends_handle(const ModelStatement *statement)
{
    const ModelProtocol *protocol = statement->protocol;
    return !(protocol->next[statement->local][0] & ~protocol->final);
}

const char *failures_role(const Model *model, uint32_t argument, bool pointer)
{
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        bool addressed = mentions(
            model, statement->kind == MODEL_ADVANCE ? statement->value : statement->address,
            argument);
        bool needed = statement->kind == MODEL_NEEDS ||
                      (statement->kind == MODEL_READ && statement->text && !statement->size);
        if (addressed && statement->kind == MODEL_ADVANCE && (pointer || !ends_handle(statement)))
            return statement->protocol->name;
        if (statement->kind == MODEL_EVENT && g_str_equal(statement->name, "process_id") &&
            mentions(model, statement->value, argument))
            return "process ID";
        if (pointer && addressed && needed && statement->address->kind != MODEL_LOAD)
            return "pointer";
        if (!pointer && (mentions(model, statement->size, argument) ||
                         sizes_block(model, statement->value, argument)))
            return "size";
    }
    return NULL;
}

bool failures_leave_unfilled(const Model *model, uint32_t argument)
{
    bool falls_short = may_fail_anyway(model) || (model->flags & MODEL_SYNCHRONIZES &&
                                                  library_written(model) & LIBRARY_INPUT);
    for (uint32_t i = 0; i < model->statement_count && !model_has_event(model, "start"); i++) {
        const ModelStatement *statement = &model->statements[i];
        if (statement->kind == MODEL_SCAN && statement->value->kind == MODEL_REST &&
            mentions(model, statement->value, argument))
            return true;
        if ((statement->kind == MODEL_WRITE || statement->kind == MODEL_STORE) && statement->sure &&
            (statement->alternative || library_written(model) & LIBRARY_INPUT) &&
            !is_failure(model, statement) && falls_short &&
            statement->address->kind == MODEL_ARGUMENT && statement->address->number == argument)
            return true;
    }
    return false;
}

bool failures_must_be_checked(const Model *model)
{
    return model_has_event(model, "must_check");
}
