/* The parser limits how deep a model's expressions nest. */
#include "bounds/allocation.h"

#include "ir/code.h"
#include "ir/values.h"
#include "models/formats.h"

/* A size that fills the address space comes from a length of which nothing is known. */
#define LARGEST_SIZE ((Wide)1 << 47)

typedef struct {
    Facts *facts;
    Point point;
    const Model *model;
} Call;

Amount allocation_most(Facts *facts, Point point, uint32_t operand)
{
    if (operand >= ir_inst(facts_program(facts), point.inst)->operands.count)
        return UNBOUNDED;
    Fact fact = facts_value(facts, point, operand);
    if (!fact.has_number)
        return UNBOUNDED;
    Wide most = number_is_empty(&fact.number) ? 0 : number_unsigned(&fact.number).high;
    return most < LARGEST_SIZE ? (Amount)most : UNBOUNDED;
}

/* A string ends within its block. */
static Amount longest_string(const Call *call, const ModelExpr *text)
{
    text = model_definition(call->model, text);
    uint32_t operand = (uint32_t)text->number + 1;
    if (text->kind != MODEL_ARGUMENT ||
        operand >= ir_inst(facts_program(call->facts), call->point.inst)->operands.count)
        return UNBOUNDED;
    const TargetSet *targets = facts_value(call->facts, call->point, operand).targets;
    Amount most = !targets || targets->unknown ? UNBOUNDED : 0;
    for (uint32_t i = 0; most != UNBOUNDED && i < targets->count; i++) {
        Target target = target_set_at(targets, i);
        uint64_t size = facts_object(call->facts, target.object)->size;
        most = size ? MAX(most, amount_of((Wide)size - MAX(target.low, 0) - 1)) : UNBOUNDED;
    }
    return most;
}

static Amount most_of(const Call *call, const ModelExpr *expr)
{
    if (!expr)
        return UNBOUNDED;
    expr = model_definition(call->model, expr);
    switch (expr->kind) {
    case MODEL_CONSTANT:
        return amount_of((uint64_t)expr->number);
    case MODEL_WORDS:
        return amount_of((Wide)expr->number * facts_program(call->facts)->pointer_size);
    case MODEL_ARGUMENT:
        return allocation_most(call->facts, call->point, (uint32_t)expr->number + 1);
    case MODEL_LENGTH:
        return longest_string(call, expr->left);
    case MODEL_NUMBER:
        return most_of(call, expr->right);
    case MODEL_EITHER:
    case MODEL_MIN: {
        Amount left = most_of(call, expr->left);
        Amount right = most_of(call, expr->right);
        return expr->kind == MODEL_MIN ? MIN(left, right) : MAX(left, right);
    }
    case MODEL_SUM:
        return amount_sum(most_of(call, expr->left), most_of(call, expr->right));
    case MODEL_PRODUCT:
        return amount_product(most_of(call, expr->left), most_of(call, expr->right));
    default:
        return UNBOUNDED;
    }
}

/* A local is not followed: its block counts where `let` makes it. */
static Amount made_by(const Call *call, const ModelExpr *expr)
{
    if (!expr)
        return 0;
    if (expr->kind == MODEL_NEW || expr->kind == MODEL_ZEROED)
        return most_of(call, expr->left);
    Amount made = amount_sum(made_by(call, expr->left), made_by(call, expr->right));
    for (uint32_t i = 0; i < expr->argument_count; i++)
        made = amount_sum(made, made_by(call, expr->arguments[i]));
    return made;
}

/* As `%ms` does, and any format that is not known may. */
static bool scans_into_new_block(const Call *call, const ModelStatement *statement)
{
    const IrProgram *program = facts_program(call->facts);
    const ModelExpr *format = statement->address;
    bool given = format->kind == MODEL_ARGUMENT &&
                 format->number + 1 < ir_inst(program, call->point.inst)->operands.count;
    g_autofree char *text = given ? ir_literal(program, code_operand(program, call->point.inst,
                                                                     (uint32_t)format->number + 1))
                                  : NULL;
    IdVec effects = {0};
    bool allocates = !text || !format_parse(text, true, &effects);
    VEC_EACH(effect, &effects)
        allocates |= (*effect & FORMAT_ALLOCATES) != 0;
    vec_free(&effects);
    return allocates;
}

Amount allocation_bytes(Facts *facts, Point call, ObjectId callee)
{
    const Model *model = callee ? facts_model(facts, callee) : NULL;
    Amount cases[MODEL_MOST_CASES + 1] = {0};
    Amount most = 0;
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (statement->kind == MODEL_SCAN &&
            scans_into_new_block(&(Call){facts, call, model}, statement))
            return UNBOUNDED;
        Amount *own = &cases[statement->alternative];
        *own = amount_sum(*own, made_by(&(Call){facts, call, model}, statement->value));
        most = MAX(most, statement->alternative ? *own : 0);
    }
    return amount_sum(cases[0], most);
}
