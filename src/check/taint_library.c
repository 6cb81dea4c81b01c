/* What a function without source moves, by its model. A number that a library parses or prints
 * carries only a numeric label.
 *
 * Expressions nest only as deep as the parser of models allows. */
#include "check/failures.h"
#include "check/taint_call.h"
#include "ir/code.h"
#include "ir/values.h"
#include "models/formats.h"

#include <string.h>

/* ---- Addresses in models ---- */

uint32_t taint_argument_count(const Call *call)
{
    return ir_inst(call->taints->program, call->point.inst)->operands.count - 1;
}

IrValue taint_argument(const Call *call, uint32_t index)
{
    return index < taint_argument_count(call)
               ? code_operand(call->taints->program, call->point.inst, index + 1)
               : 0;
}

void taint_add_argument(Call *call, uint32_t index, Stretch stretch, Stretches *stretches)
{
    if (ir_inst(call->taints->program, taint_argument(call, index))->class == IR_POINTER)
        taint_add_operand_stretch(call->taints, call->point, index + 1,
                                  facts_value(call->taints->facts, call->point, index + 1).targets,
                                  stretch, stretches);
}

static const TargetSet *contents_of(Taints *taints, ObjectId object)
{
    const TargetSet *all = g_hash_table_lookup(taints->contents, GUINT_TO_POINTER(object));
    if (all)
        return all;
    g_autoptr(GArray) contents = facts_contents(taints->facts, object);
    Targets targets = {0};
    const TargetSet *rest = NULL;
    bool unknown = false;
    for (guint i = 0; i < contents->len; i++) {
        const TargetSet *held = g_array_index(contents, HeldPointers, i).targets;
        target_set_list(held, rest, &targets);
        rest = held->rest ? held->rest : rest;
        unknown |= held->unknown;
    }
    all = target_sets_add(taints->target_sets, &targets, NULL, unknown);
    vec_free(&targets);
    g_hash_table_insert(taints->contents, GUINT_TO_POINTER(object), (void *)all);
    return all;
}

void taint_add_pointed_to(const Call *call, const Stretches *holders, Stretch stretch,
                          Stretches *stretches)
{
    Taints *taints = call->taints;
    stretch.sure = false;
    VEC_EACH(holder, holders) {
        if (call->model && holder->targets->object_count > TAINT_WIDE) {
            bool write = stretches == &call->move.writes;
            taint_add_stretch(stretches, facts_call_uses(taints->facts, call->point.inst, write),
                              stretch);
            continue;
        }
        for (uint32_t i = 0; i < holder->targets->count; i++)
            taint_add_stretch(
                stretches, contents_of(taints, target_set_at(holder->targets, i).object), stretch);
        if (holder->targets->unknown)
            taint_add_stretch(stretches,
                              target_sets_add(taints->target_sets, &(Targets){0}, NULL, true),
                              stretch);
    }
}

static void add_new_blocks(Call *call, Stretch stretch, Stretches *stretches)
{
    Taints *taints = call->taints;
    const GArray *blocks = g_hash_table_lookup(taints->blocks, GUINT_TO_POINTER(call->point.inst));
    Targets targets = {0};
    for (guint i = 0; blocks && i < blocks->len; i++)
        if (taint_is_made_here(taints, call->point, g_array_index(blocks, ObjectId, i), 0))
            vec_push(&targets, target_at(g_array_index(blocks, ObjectId, i), 0));
    stretch.sure = false;
    taint_add_stretch(stretches, target_sets_add(taints->target_sets, &targets, NULL, false),
                      stretch);
    vec_free(&targets);
}

static void add_address(Call *call, const ModelExpr *expr, Stretch stretch, Stretches *stretches)
{
    expr = model_definition(call->model, expr);
    Stretches holders = {0};
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        taint_add_argument(call, (uint32_t)expr->number, stretch, stretches);
        break;
    case MODEL_REST:
        for (uint32_t i = (uint32_t)expr->number; i < taint_argument_count(call); i++)
            taint_add_argument(call, i, stretch, stretches);
        break;
    case MODEL_EITHER:
        add_address(call, expr->left, stretch, stretches);
        add_address(call, expr->right, stretch, stretches);
        break;
    case MODEL_SUM:
    case MODEL_INSIDE:
        stretch.moved = true;
        add_address(call, expr->left, stretch, stretches);
        break;
    case MODEL_LOAD:
    case MODEL_CONTENT:
        add_address(call, expr->left, (Stretch){0}, &holders);
        taint_add_pointed_to(call, &holders, stretch, stretches);
        break;
    case MODEL_NEW:
    case MODEL_ZEROED:
        add_new_blocks(call, stretch, stretches);
        break;
    default:
        break;
    }
    vec_free(&holders);
}

/* ---- Formats ---- */

/* Turns the conversions that quote their argument into %s, and lists what each of all cleans. */
static void find_quoting(const Call *call, char *format, IdVec *cleaned)
{
    for (char *at = format; (at = strchr(at, '%')); at++) {
        at += 1 + strspn(at + 1, "-+ #0123456789.*");
        uint32_t sinks = 0;
        for (const TaintRule *rule = call->rules; rule && *at; rule = rule->next)
            if (rule->operand == TAINT_CONVERSIONS && strchr(rule->letters, *at))
                sinks |= rule->sinks;
        if (sinks)
            *at = 's';
        if (!*at)
            return;
        if (*at != '%')
            vec_push(cleaned, sinks);
    }
}

/* Takes the arguments from `first` on, as the format at that index prints them. */
void taint_add_printed(Call *call, uint32_t format_index, uint32_t first, Intake *intake)
{
    Taints *taints = call->taints;
    g_autofree char *format = taint_argument(call, format_index)
                                  ? ir_literal(taints->program, taint_argument(call, format_index))
                                  : NULL;
    IdVec cleaned = {0};
    FormatPlan plan = {0};
    if (format)
        find_quoting(call, format, &cleaned);
    bool known =
        format && format_plan(format, false, &plan) && (call->model || plan.conversions.count);
    for (uint32_t i = 0; known && i < plan.conversions.count; i++) {
        const FormatConversion *conversion = &plan.conversions.items[i];
        uint32_t index = first + (uint32_t)conversion->argument;
        if (conversion->argument < 0 || !taint_argument(call, index))
            continue;
        if (conversion->letter == 's')
            taint_add_argument(
                call, index,
                (Stretch){.text = true, .cleaned = i < cleaned.count ? cleaned.items[i] : 0},
                &intake->reads);
        else if (conversion->letter == 'c' || taints->label->numeric)
            taint_add_value(taints, taint_argument(call, index), intake);
    }
    for (uint32_t i = first; !known && i < taint_argument_count(call); i++) {
        taint_add_argument(call, i, (Stretch){.text = true}, &intake->reads);
        taint_add_value(taints, taint_argument(call, i), intake);
    }
    vec_free(&plan.conversions);
    vec_free(&cleaned);
}

Intake taint_ellipsis_intake(Taints *taints, Point point, const IrFunction *callee)
{
    Call call = {taints, .point = point};
    taint_add_printed(&call, callee->parameter_count - 1, callee->parameter_count,
                      &call.move.intake);
    return call.move.intake;
}

static void add_scanned(Call *call, const ModelStatement *statement)
{
    Taints *taints = call->taints;
    IrValue text = statement->address->kind == MODEL_ARGUMENT
                       ? taint_argument(call, (uint32_t)statement->address->number)
                       : 0;
    g_autofree char *format = text ? ir_literal(taints->program, text) : NULL;
    FormatPlan plan = {0};
    Stretch any = {.moved = true, .carries = true};
    Stretch string = {.text = true, .moved = true, .carries = true};
    if (statement->value->kind != MODEL_REST) {
        taint_add_stretch(&call->move.writes,
                          facts_call_uses(taints->facts, call->point.inst, true), any);
    } else if (!format || !format_plan(format, true, &plan)) {
        plan.conversions.count = 0;
        add_address(call, statement->value, any, &call->move.writes);
    }
    VEC_EACH(conversion, &plan.conversions) {
        uint32_t index = (uint32_t)(statement->value->number + conversion->argument);
        if (conversion->argument >= 0 && (conversion->effects & FORMAT_ALLOCATES))
            add_new_blocks(call, any, &call->move.writes);
        else if (conversion->argument >= 0 && strchr("sc[", conversion->letter))
            taint_add_argument(call, index, conversion->letter == 'c' ? any : string,
                               &call->move.writes);
        else if (conversion->argument >= 0 && taints->label->numeric)
            taint_add_argument(call, index, (Stretch){.extent = {1, true}, .carries = true},
                               &call->move.writes);
    }
    vec_free(&plan.conversions);
}

/* ---- Models ---- */

enum {
    GIVES_DATA = 1 << 0,
    GIVES_INPUT = 1 << 1,
};

/* Takes in what a value is made from, and says what it is. */
static uint32_t add_given(Call *call, const ModelExpr *expr)
{
    expr = expr ? model_definition(call->model, expr) : NULL;
    switch (expr ? expr->kind : MODEL_NUMBER) {
    case MODEL_ARGUMENT:
        if (taint_argument(call, (uint32_t)expr->number))
            taint_add_value(call->taints, taint_argument(call, (uint32_t)expr->number),
                            &call->move.intake);
        return GIVES_DATA;
    case MODEL_EITHER: {
        uint32_t left = add_given(call, expr->left);
        return left | add_given(call, expr->right);
    }
    case MODEL_CONTENT:
        add_address(call, expr->left,
                    (Stretch){.extent = extent_of_expression(call->taints->facts, call->point,
                                                             call->model, expr->right)},
                    &call->move.intake.reads);
        return GIVES_DATA;
    case MODEL_PARSED:
        return GIVES_DATA;
    case MODEL_INPUT:
        return call->taints->label == models_label(call->taints->models, 0) ? GIVES_INPUT : 0;
    default:
        return 0;
    }
}

/* A call that can do without an address writes nothing if that is null. */
static bool may_lack_address(const Call *call, const ModelExpr *address)
{
    address = model_definition(call->model, address);
    uint32_t index = (uint32_t)address->number;
    return address->kind == MODEL_ARGUMENT && taint_argument(call, index) &&
           !failures_role(call->model, index, true) &&
           facts_value(call->taints->facts, call->point, index + 1).null != ANSWER_NEVER;
}

/* Not even a string's zero is written where the size may be zero. */
static bool surely_writes(const Call *call, const ModelStatement *statement)
{
    uint32_t own_case = statement->alternative ? 1U << (statement->alternative - 1) : 0;
    return statement->sure && !statement->guard.mask && (!own_case || own_case == call->cases) &&
           extent_least(call->taints->facts, call->point, call->model, statement->size) > 0 &&
           !may_lack_address(call, statement->address);
}

static void add_statement(Call *call, const ModelStatement *statement)
{
    Move *move = &call->move;
    ModelStatementKind kind = statement->kind;
    Stretch stretch = {.text = statement->text};
    if (kind == MODEL_READ || kind == MODEL_WRITE || kind == MODEL_COPY)
        stretch.extent =
            extent_of_expression(call->taints->facts, call->point, call->model, statement->size);
    if (kind == MODEL_READ || kind == MODEL_COPY)
        add_address(call, kind == MODEL_READ ? statement->address : statement->value, stretch,
                    &move->intake.reads);
    uint32_t gives =
        kind == MODEL_WRITE || kind == MODEL_OUTPUT ? add_given(call, statement->value) : 0;
    if (kind == MODEL_WRITE || kind == MODEL_COPY) {
        stretch.carries =
            kind == MODEL_COPY || (gives & GIVES_DATA) || call->taints->label->numeric;
        stretch.source = gives & GIVES_INPUT;
        stretch.sure = surely_writes(call, statement);
        add_address(call, statement->address, stretch, &move->writes);
    } else if (kind == MODEL_PRINT) {
        add_address(call, statement->address, (Stretch){.text = true}, &move->intake.reads);
        if (statement->value->kind == MODEL_REST && statement->address->kind == MODEL_ARGUMENT)
            taint_add_printed(call, (uint32_t)statement->address->number,
                              (uint32_t)statement->value->number, &move->intake);
        else
            move->intake.ellipsis = true;
    } else if (kind == MODEL_SCAN) {
        add_scanned(call, statement);
    } else if (kind == MODEL_RETURN) {
        move->source_result |=
            statement->value->kind == MODEL_INPUT && add_given(call, statement->value);
    }
}

/* A function that touches no memory, as toupper, makes its result from its arguments. */
void taint_add_model(Call *call)
{
    Move *move = &call->move;
    for (uint32_t i = 0; i < call->model->statement_count; i++)
        add_statement(call, &call->model->statements[i]);
    bool computes = !call->model->failures && !(call->model->flags & MODEL_SYNCHRONIZES);
    for (uint32_t i = 0; i < taint_argument_count(call); i++)
        computes &= ir_inst(call->taints->program, taint_argument(call, i))->class != IR_POINTER;
    if (computes)
        taint_add_operands(call->taints, call->point.inst, 1, UINT32_MAX, &move->intake);
    move->to_result = computes;
    for (uint32_t i = 0; call->taints->label->numeric && i < call->model->statement_count; i++)
        move->to_result |= call->model->statements[i].kind == MODEL_RETURN &&
                           call->model->statements[i].value->kind == MODEL_PARSED;
}

/* Unknown code may pass anything on, to any of its arguments or by way of all that has escaped. */
void taint_add_unknown_code(Call *call)
{
    Move *move = &call->move;
    const TargetSet *escaped =
        target_sets_add(call->taints->target_sets, &(Targets){0}, NULL, true);
    taint_add_operands(call->taints, call->point.inst, 1, UINT32_MAX, &move->intake);
    taint_add_stretch(&move->intake.reads, escaped, (Stretch){0});
    taint_add_stretch(&move->writes, escaped, (Stretch){.carries = true});
    move->to_result = move->blind = true;
}
