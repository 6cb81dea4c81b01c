/* Reads models as a whole, whichever of their cases a call takes. */
#include "check/library.h"

/* The parser limits how deep expressions nest. */
static LibraryTraits traits_of(const Model *model, const ModelExpr *expr)
{
    if (!expr)
        return 0;
    expr = model_definition(model, expr);
    switch (expr->kind) {
    case MODEL_CONSTANT:
        return expr->number ? 0 : LIBRARY_NULL;
    case MODEL_EITHER:
        return traits_of(model, expr->left) | traits_of(model, expr->right);
    case MODEL_PARSED:
    case MODEL_INPUT:
        return LIBRARY_INPUT;
    case MODEL_NUMBER:
        if (!expr->right)
            return 0;
        if (expr->right->kind == MODEL_LENGTH)
            return LIBRARY_COUNT | LIBRARY_LENGTH;
        return expr->right->kind == MODEL_CONSTANT && expr->left->kind == MODEL_CONSTANT &&
                       expr->left->number >= 0
                   ? LIBRARY_CHOICE
                   : LIBRARY_COUNT;
    case MODEL_SUM:
        return traits_of(model, expr->left) & ~LIBRARY_NULL;
    case MODEL_ARGUMENT:
    case MODEL_MIN:
    case MODEL_PRINTED:
        return LIBRARY_COUNT;
    case MODEL_LENGTH:
        return LIBRARY_LENGTH;
    case MODEL_MEMORY:
        return LIBRARY_MEMORY;
    case MODEL_NEW:
        return LIBRARY_UNSET;
    case MODEL_ZEROED:
        return LIBRARY_ZEROS;
    default:
        return 0;
    }
}

LibraryTraits library_result(const Model *model)
{
    LibraryTraits traits = 0;
    for (uint32_t i = 0; i < model->statement_count; i++)
        if (model->statements[i].kind == MODEL_RETURN)
            traits |= traits_of(model, model->statements[i].value);
    return traits;
}

LibraryTraits library_written(const Model *model)
{
    LibraryTraits traits = 0;
    uint32_t bytes = 0; /* A bit for the common part, and one for each case. */
    uint32_t strings = 0;
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (statement->kind == MODEL_ACQUIRE)
            traits |= LIBRARY_HANDLE;
        else if (statement->kind == MODEL_SCAN)
            traits |= LIBRARY_INPUT | LIBRARY_FIELDS;
        else if (statement->kind == MODEL_WRITE || statement->kind == MODEL_STORE)
            traits |= traits_of(model, statement->value);
        bool zeros = statement->kind == MODEL_WRITE && !statement->text &&
                     traits_of(model, statement->value) == LIBRARY_NULL;
        if ((statement->kind == MODEL_WRITE || statement->kind == MODEL_COPY) && !zeros)
            *(statement->text ? &strings : &bytes) |= 1U << statement->alternative;
    }
    return traits |
           (bytes & ~strings & ~(model->failures << 1) && !(strings & 1) ? LIBRARY_BYTES : 0);
}

const Model *library_model(Facts *facts, IrValue call)
{
    if (ir_inst(facts_program(facts), call)->op != IR_CALL)
        return NULL;
    const TargetSet *callees = facts_callees(facts, (Point){.inst = call});
    return callees->count == 1 ? facts_model(facts, target_set_at(callees, 0).object) : NULL;
}
