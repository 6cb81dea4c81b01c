/* Where the statements of a model write, as far as the facts of one call tell.
 *
 * Expressions nest only as deep as the parser of models allows. */
#include "check/durability_state.h"

#include "ir/values.h"
#include "models/formats.h"

typedef struct {
    Tiers *tiers;
    Facts *facts;
    Point call;
    const Model *model;
    Landings found;
} Finder;

static uint32_t operand_count(Facts *facts, Point call)
{
    return ir_inst(facts_program(facts), call.inst)->operands.count;
}

static const TargetSet *operand_targets(Facts *facts, Point call, int64_t operand, bool write)
{
    const IrProgram *program = facts_program(facts);
    const IrInst *inst = ir_inst(program, call.inst);
    if (operand >= inst->operands.count ||
        ir_inst(program, ir_operand(program, inst, (uint32_t)operand))->class != IR_POINTER)
        return NULL;
    return facts_accessed(facts, call, (uint32_t)operand, write);
}

const TargetSet *durable_targets(Facts *facts, Point call, const Model *model,
                                 const ModelExpr *expr, bool write)
{
    expr = model_definition(model, expr);
    if (expr->kind == MODEL_SUM || expr->kind == MODEL_INSIDE)
        return durable_targets(facts, call, model, expr->left, write);
    return expr->kind == MODEL_ARGUMENT ? operand_targets(facts, call, expr->number + 1, write)
                                        : NULL;
}

static void add_operand(Finder *f, int64_t operand, Landing like)
{
    like.targets = operand_targets(f->facts, f->call, operand, true);
    like.operand = like.moved ? 0 : (uint32_t)operand;
    if (like.targets)
        vec_push(&f->found, like);
}

/* Whatever the call writes is among what the facts say of it as a whole. */
static void add_anywhere(Finder *f, Landing like)
{
    like.targets = facts_call_uses(f->facts, f->call.inst, true);
    like.moved = true;
    vec_push(&f->found, like);
}

static bool may_hold_persistent(Finder *f, const ModelExpr *holder)
{
    const TargetSet *holders = durable_targets(f->facts, f->call, f->model, holder, false);
    bool may = !holders || holders->unknown;
    for (uint32_t i = 0; !may && i < holders->count; i++) {
        g_autoptr(GArray) contents = facts_contents(f->facts, target_set_at(holders, i).object);
        for (guint at = 0; at < contents->len; at++)
            may |= tiers_of_set(f->tiers, g_array_index(contents, HeldPointers, at).targets) &
                   (TIER_PERSISTENT | TIER_UNKNOWN);
    }
    return may;
}

static void add_address(Finder *f, const ModelExpr *expr, Landing like)
{
    expr = model_definition(f->model, expr);
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        add_operand(f, expr->number + 1, like);
        break;
    case MODEL_REST:
        for (int64_t i = expr->number + 1; i < operand_count(f->facts, f->call); i++)
            add_operand(f, i, like);
        break;
    case MODEL_EITHER:
        add_address(f, expr->left, like);
        add_address(f, expr->right, like);
        break;
    case MODEL_SUM:
    case MODEL_INSIDE:
        like.moved = true;
        add_address(f, expr->left, like);
        break;
    case MODEL_LOAD:
    case MODEL_CONTENT:
        if (may_hold_persistent(f, expr->left))
            add_anywhere(f, like);
        break;
    case MODEL_MEMORY:
        if (expr->memory->tiers & TIER_PERSISTENT)
            add_anywhere(f, like);
        break;
    default:
        break;
    }
}

/* The most bytes that a conversion stores; zero if there is no limit. */
static uint32_t stored_size(const IrProgram *program, const FormatConversion *conversion)
{
    bool is_text = conversion->letter == 's' || conversion->letter == '[';
    if (conversion->effects & FORMAT_ALLOCATES)
        return program->pointer_size;
    if (conversion->wide)
        return 0;
    uint32_t size = conversion->bytes + (conversion->words * program->pointer_size);
    return size + (size && is_text);
}

static char *format_of(const Finder *f, const ModelStatement *statement)
{
    const IrProgram *program = facts_program(f->facts);
    int64_t operand = statement->address->number + 1;
    if (statement->address->kind != MODEL_ARGUMENT || operand >= operand_count(f->facts, f->call))
        return NULL;
    return ir_literal(program,
                      ir_operand(program, ir_inst(program, f->call.inst), (uint32_t)operand));
}

/* Of printf's conversions, %n stores. */
static void add_converted(Finder *f, const ModelStatement *statement)
{
    bool scans = statement->kind == MODEL_SCAN;
    bool listed = statement->value->kind == MODEL_REST;
    g_autofree char *format = format_of(f, statement);
    FormatPlan plan = {0};
    bool known = format && format_plan(format, scans, &plan);
    Landing any = {.allocates = scans, .guessed = !scans};
    if (!listed)
        add_anywhere(f, any);
    else if (!known)
        add_address(f, statement->value, any);
    VEC_EACH(conversion, &plan.conversions)
        if (known && listed && conversion->argument >= 0 &&
            conversion->effects & (FORMAT_WRITES | FORMAT_ALLOCATES))
            add_operand(f, statement->value->number + 1 + conversion->argument,
                        (Landing){.size = stored_size(facts_program(f->facts), conversion),
                                  .allocates = conversion->effects & FORMAT_ALLOCATES});
    vec_free(&plan.conversions);
}

Landings durable_landings(Tiers *tiers, Facts *facts, Point call, const Model *model,
                          const ModelStatement *statement)
{
    Finder f = {tiers, facts, call, .model = model};
    if (statement->kind == MODEL_SCAN || statement->kind == MODEL_PRINT)
        add_converted(&f, statement);
    else if (statement->kind == MODEL_WRITE || statement->kind == MODEL_COPY ||
             statement->kind == MODEL_STORE)
        add_address(&f, statement->address, (Landing){0});
    return f.found;
}
