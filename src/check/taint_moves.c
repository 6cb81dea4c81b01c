/* What instructions and library calls move. Text moves through memory, through characters and
 * through arithmetic on them; a pointer is no text, and a decision moves nothing. A number that a
 * library parses or prints carries only a numeric label.
 *
 * Expressions nest only as deep as the parser of models allows. */
#include "check/taint_state.h"

#include "check/code.h"
#include "ir/values.h"
#include "models/formats.h"

#include <string.h>

typedef struct {
    Taints *taints;
    Point point;
    const Model *model;
    const TaintRule *rules;
    uint32_t cases; /* A bit for each that can occur; zero for all. */
    Move move;
} Call;

void taint_free_intake(Intake *intake)
{
    vec_free(&intake->values);
    vec_free(&intake->reads);
}

void taint_free_move(Move *move)
{
    taint_free_intake(&move->intake);
    vec_free(&move->writes);
}

static void add_stretch(Stretches *stretches, const TargetSet *targets, Stretch stretch)
{
    stretch.targets = targets;
    if (targets && (targets->count || targets->unknown))
        vec_push(stretches, stretch);
}

/* A wrapper's blocks are told apart by the calls that lead to them, as its contexts are. The first
 * `depth` of those lie below the function of `point`. */
static bool is_made_here(Taints *taints, Point point, ObjectId id, uint32_t depth)
{
    const Object *block = facts_object(taints->facts, id);
    if (!point.visit || depth >= block->via_count)
        return true;
    uint32_t chain = map_get(&taints->chains, map_key(id, depth));
    if (!chain) {
        chain = taints->chains.count + 1;
        map_put(&taints->chains, map_key(id, depth), chain);
        IdVec contexts =
            facts_contexts_via(taints->facts, ir_function_of(taints->program, point.inst),
                               block->via + depth, block->via_count - depth);
        VEC_EACH(context, &contexts)
            map_put(&taints->chain_contexts, map_key(chain, *context), 1);
        vec_free(&contexts);
    }
    return map_get(&taints->chain_contexts,
                   map_key(chain, facts_visit(taints->facts, point.visit)->context));
}

/* Within a wrapper, the facts list the blocks of all its callers. What the allocator has just given
 * is none of the others'; what an inner wrapper gave could be, if that keeps blocks. */
static void add_operand_stretch(Taints *taints, Point point, uint32_t operand,
                                const TargetSet *targets, Stretch stretch, Stretches *stretches)
{
    IrValue base = ir_strip(
        taints->program,
        code_address(taints->program, code_operand(taints->program, point.inst, operand)).base);
    if (!targets || !point.visit || targets->object_count < 2 || targets->unknown ||
        targets->rest || ir_inst(taints->program, base)->op != IR_CALL) {
        add_stretch(stretches, targets, stretch);
        return;
    }
    Targets own = {0};
    Targets others = {0};
    for (uint32_t i = 0; i < targets->count; i++) {
        const Object *block = facts_object(taints->facts, targets->own[i].object);
        uint32_t depth = 0;
        while (depth < block->via_count && (depth ? block->via[depth - 1] : block->site) != base)
            depth++;
        if (is_made_here(taints, point, targets->own[i].object, depth))
            vec_push(&own, targets->own[i]);
        else if (depth)
            vec_push(&others, targets->own[i]);
    }
    stretch.sure &= !others.count;
    add_stretch(stretches, target_sets_add(taints->target_sets, &own, NULL, false), stretch);
    stretch.unlikely = true;
    add_stretch(stretches, target_sets_add(taints->target_sets, &others, NULL, false), stretch);
    vec_free(&own);
    vec_free(&others);
}

static void add_value(const Taints *taints, IrValue value, Intake *intake)
{
    const IrInst *inst = ir_inst(taints->program, value);
    if (inst->class != IR_POINTER && (inst->op == IR_PARAM || inst->op > IR_SLOT))
        vec_push(&intake->values, value);
}

/* ---- Instructions ---- */

static void add_operands(const Taints *taints, IrValue value, uint32_t first, uint32_t end,
                         Intake *intake)
{
    for (uint32_t i = first; i < MIN(end, ir_inst(taints->program, value)->operands.count); i++)
        add_value(taints, code_operand(taints->program, value, i), intake);
}

/* A zero byte ends a string. */
static void add_write(Taints *taints, Point point, Extent extent, Move *move)
{
    const IrInst *inst = ir_inst(taints->program, point.inst);
    int64_t stored;
    bool ends = ir_constant(taints->program, ir_operand(taints->program, inst, 1), &stored) &&
                !stored && (inst->op == IR_FILL || (inst->op == IR_STORE && extent.bytes == 1));
    bool sure = inst->op != IR_CAS && !(inst->flags & IR_PARTIAL) && extent.exact && extent.bytes;
    add_operand_stretch(taints, point, 0, facts_accessed(taints->facts, point, 0, true),
                        (Stretch){.extent = extent, .text = ends, .sure = sure, .carries = true},
                        &move->writes);
}

Move taint_move(Taints *taints, Point point)
{
    const IrInst *inst = ir_inst(taints->program, point.inst);
    IrOp op = inst->op;
    bool numeric = taints->label->numeric;
    Move move = {.to_result = inst->class != IR_POINTER && (numeric || inst->class != IR_FLOAT)};
    Extent own = {ir_size(inst), true};
    if (op == IR_STORE || op == IR_EXCHANGE || op == IR_CAS) {
        IrValue stored = ir_operand(taints->program, inst, op == IR_CAS ? 2 : 1);
        add_value(taints, stored, &move.intake);
        add_write(taints, point, (Extent){ir_size(ir_inst(taints->program, stored)), true}, &move);
    } else if (op == IR_COPY || op == IR_FILL) {
        own = extent_of_operand(taints->facts, point, 2);
        add_operands(taints, point.inst, 1, 2, &move.intake);
        add_write(taints, point, own, &move);
    } else if (op != IR_LOAD && op != IR_COMPARE && op != IR_FCOMPARE && op != IR_MARK &&
               op != IR_BRANCH && op != IR_SWITCH && move.to_result) {
        add_operands(taints, point.inst, op == IR_SELECT, UINT32_MAX, &move.intake);
    }
    if (move.to_result && (op == IR_LOAD || op == IR_COPY || op == IR_EXCHANGE || op == IR_CAS))
        add_stretch(&move.intake.reads, facts_accessed(taints->facts, point, op == IR_COPY, false),
                    (Stretch){.extent = own});
    move.intake.ellipsis = op == IR_VA_ARG && move.to_result;
    move.to_result &= inst->bits || op == IR_RETURN;
    return move;
}

/* ---- Addresses in models ---- */

static uint32_t argument_count(const Call *call)
{
    return ir_inst(call->taints->program, call->point.inst)->operands.count - 1;
}

static IrValue argument(const Call *call, uint32_t index)
{
    return index < argument_count(call)
               ? code_operand(call->taints->program, call->point.inst, index + 1)
               : 0;
}

static void add_argument(Call *call, uint32_t index, Stretch stretch, Stretches *stretches)
{
    if (ir_inst(call->taints->program, argument(call, index))->class == IR_POINTER)
        add_operand_stretch(call->taints, call->point, index + 1,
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

static void add_pointed_to(const Call *call, const Stretches *holders, Stretch stretch,
                           Stretches *stretches)
{
    Taints *taints = call->taints;
    stretch.sure = false;
    VEC_EACH(holder, holders) {
        if (call->model && holder->targets->object_count > TAINT_WIDE) {
            bool write = stretches == &call->move.writes;
            add_stretch(stretches, facts_call_uses(taints->facts, call->point.inst, write),
                        stretch);
            continue;
        }
        for (uint32_t i = 0; i < holder->targets->count; i++)
            add_stretch(stretches, contents_of(taints, target_set_at(holder->targets, i).object),
                        stretch);
        if (holder->targets->unknown)
            add_stretch(stretches, target_sets_add(taints->target_sets, &(Targets){0}, NULL, true),
                        stretch);
    }
}

static void add_new_blocks(Call *call, Stretch stretch, Stretches *stretches)
{
    Taints *taints = call->taints;
    const GArray *blocks = g_hash_table_lookup(taints->blocks, GUINT_TO_POINTER(call->point.inst));
    Targets targets = {0};
    for (guint i = 0; blocks && i < blocks->len; i++)
        if (is_made_here(taints, call->point, g_array_index(blocks, ObjectId, i), 0))
            vec_push(&targets, target_at(g_array_index(blocks, ObjectId, i), 0));
    stretch.sure = false;
    add_stretch(stretches, target_sets_add(taints->target_sets, &targets, NULL, false), stretch);
    vec_free(&targets);
}

static void add_address(Call *call, const ModelExpr *expr, Stretch stretch, Stretches *stretches)
{
    expr = model_definition(call->model, expr);
    Stretches holders = {0};
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        add_argument(call, (uint32_t)expr->number, stretch, stretches);
        break;
    case MODEL_REST:
        for (uint32_t i = (uint32_t)expr->number; i < argument_count(call); i++)
            add_argument(call, i, stretch, stretches);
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
        add_pointed_to(call, &holders, stretch, stretches);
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
static void add_printed(Call *call, uint32_t format_index, uint32_t first, Intake *intake)
{
    Taints *taints = call->taints;
    g_autofree char *format = argument(call, format_index)
                                  ? ir_literal(taints->program, argument(call, format_index))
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
        if (conversion->argument < 0 || !argument(call, index))
            continue;
        if (conversion->letter == 's')
            add_argument(
                call, index,
                (Stretch){.text = true, .cleaned = i < cleaned.count ? cleaned.items[i] : 0},
                &intake->reads);
        else if (conversion->letter == 'c' || taints->label->numeric)
            add_value(taints, argument(call, index), intake);
    }
    for (uint32_t i = first; !known && i < argument_count(call); i++) {
        add_argument(call, i, (Stretch){.text = true}, &intake->reads);
        add_value(taints, argument(call, i), intake);
    }
    vec_free(&plan.conversions);
    vec_free(&cleaned);
}

Intake taint_ellipsis_intake(Taints *taints, Point point, const IrFunction *callee)
{
    Call call = {taints, .point = point};
    add_printed(&call, callee->parameter_count - 1, callee->parameter_count, &call.move.intake);
    return call.move.intake;
}

static void add_scanned(Call *call, const ModelStatement *statement)
{
    Taints *taints = call->taints;
    IrValue text = statement->address->kind == MODEL_ARGUMENT
                       ? argument(call, (uint32_t)statement->address->number)
                       : 0;
    g_autofree char *format = text ? ir_literal(taints->program, text) : NULL;
    FormatPlan plan = {0};
    Stretch any = {.text = true, .moved = true, .carries = true};
    if (statement->value->kind != MODEL_REST) {
        add_stretch(&call->move.writes, facts_call_uses(taints->facts, call->point.inst, true),
                    any);
    } else if (!format || !format_plan(format, true, &plan)) {
        plan.conversions.count = 0;
        add_address(call, statement->value, any, &call->move.writes);
    }
    VEC_EACH(conversion, &plan.conversions) {
        uint32_t index = (uint32_t)(statement->value->number + conversion->argument);
        if (conversion->argument >= 0 && (conversion->effects & FORMAT_ALLOCATES))
            add_new_blocks(call, any, &call->move.writes);
        else if (conversion->argument >= 0 && strchr("sc[", conversion->letter))
            add_argument(call, index, any, &call->move.writes);
        else if (conversion->argument >= 0 && taints->label->numeric)
            add_argument(call, index, (Stretch){.extent = {1, true}, .carries = true},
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
        if (argument(call, (uint32_t)expr->number))
            add_value(call->taints, argument(call, (uint32_t)expr->number), &call->move.intake);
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

static void add_statement(Call *call, const ModelStatement *statement)
{
    Move *move = &call->move;
    ModelStatementKind kind = statement->kind;
    uint32_t own_case = statement->alternative ? 1U << (statement->alternative - 1) : 0;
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
        stretch.sure =
            statement->sure && !statement->guard.mask && (!own_case || own_case == call->cases);
        add_address(call, statement->address, stretch, &move->writes);
    } else if (kind == MODEL_PRINT) {
        add_address(call, statement->address, (Stretch){.text = true}, &move->intake.reads);
        if (statement->value->kind == MODEL_REST && statement->address->kind == MODEL_ARGUMENT)
            add_printed(call, (uint32_t)statement->address->number,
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
static void add_model(Call *call)
{
    Move *move = &call->move;
    for (uint32_t i = 0; i < call->model->statement_count; i++)
        add_statement(call, &call->model->statements[i]);
    bool computes = !call->model->failures && !(call->model->flags & MODEL_SYNCHRONIZES);
    for (uint32_t i = 0; i < argument_count(call); i++)
        computes &= ir_inst(call->taints->program, argument(call, i))->class != IR_POINTER;
    if (computes)
        add_operands(call->taints, call->point.inst, 1, UINT32_MAX, &move->intake);
    move->to_result = computes;
    for (uint32_t i = 0; call->taints->label->numeric && i < call->model->statement_count; i++)
        move->to_result |= call->model->statements[i].kind == MODEL_RETURN &&
                           call->model->statements[i].value->kind == MODEL_PARSED;
}

/* Unknown code may pass anything on, to any of its arguments or by way of all that has escaped. */
static void add_unknown_code(Call *call)
{
    Move *move = &call->move;
    const TargetSet *escaped =
        target_sets_add(call->taints->target_sets, &(Targets){0}, NULL, true);
    add_operands(call->taints, call->point.inst, 1, UINT32_MAX, &move->intake);
    add_stretch(&move->intake.reads, escaped, (Stretch){0});
    add_stretch(&move->writes, escaped, (Stretch){.carries = true});
    move->to_result = move->blind = true;
}

/* ---- Rules ---- */

const TaintRule *taint_rules(const Taints *taints, ObjectId function)
{
    if (!function)
        return NULL;
    const Object *object = facts_object(taints->facts, function);
    const IrSymbol *symbol = ir_symbol(taints->program, object->symbol);
    const char *name = object->symbol ? ir_text(taints->program, symbol->link_name) : object->name;
    if (symbol->function)
        name = ir_text(taints->program, symbol->name);
    /* A function of the program that has a library's name is not that function. */
    return symbol->function && symbol->linkage == IR_STATIC && models_function(taints->models, name)
               ? NULL
               : models_taint_rules(taints->models, name);
}

static void add_operand_of(Call *call, const TaintRule *rule, Stretch stretch, Stretches *stretches,
                           Intake *values)
{
    Stretches holders = {0};
    uint32_t end = rule->operand == TAINT_REST ? argument_count(call) : rule->argument + 1;
    if (rule->operand == TAINT_RESULT &&
        ir_inst(call->taints->program, call->point.inst)->class == IR_POINTER)
        add_stretch(stretches, facts_value(call->taints->facts, call->point, FACT_RESULT).targets,
                    stretch);
    for (uint32_t i = rule->argument;
         rule->operand >= TAINT_ARGUMENT && i < MIN(end, argument_count(call)); i++) {
        add_argument(call, i, stretch, rule->operand == TAINT_INDIRECT ? &holders : stretches);
        if (values)
            add_value(call->taints, argument(call, i), values);
    }
    add_pointed_to(call, &holders, stretch, stretches);
    vec_free(&holders);
}

static void add_rule(Call *call, const TaintRule *rule)
{
    Move *move = &call->move;
    bool source = rule->action == TAINT_SOURCE;
    if (rule->operand == TAINT_MODELLED) {
        VEC_EACH(write, &move->writes) {
            write->source |= source && write->carries;
            write->cleaned |= source ? 0 : rule->sinks;
        }
    } else {
        add_operand_of(call, rule, (Stretch){.source = source, .cleaned = source ? 0 : rule->sinks},
                       &move->writes, NULL);
    }
    /* The result of a library that fills a buffer is a count. */
    if (rule->operand == TAINT_RESULT ||
        (rule->operand == TAINT_MODELLED && (!source || !move->writes.count))) {
        move->source_result |= source;
        move->cleaned_result |= source ? 0 : rule->sinks;
    }
}

static void add_rules(Call *call)
{
    for (const TaintRule *rule = call->rules; rule; rule = rule->next)
        if ((rule->action == TAINT_SOURCE || rule->action == TAINT_CLEAN) &&
            rule->operand != TAINT_CONVERSIONS &&
            (!rule->label || rule->label == call->taints->label))
            add_rule(call, rule);
    const IrInst *inst = ir_inst(call->taints->program, call->point.inst);
    if (!inst->bits || inst->class == IR_POINTER)
        call->move.to_result = call->move.source_result = false;
}

static Call start_call(Taints *taints, Point point, ObjectId callee)
{
    return (Call){taints, point, callee ? facts_model(taints->facts, callee) : NULL,
                  .rules = taint_rules(taints, callee)};
}

Move taint_library_move(Taints *taints, Point point, Entering callee)
{
    Call call = start_call(taints, point, callee.callee);
    call.cases = callee.cases;
    if (call.model)
        add_model(&call);
    else
        add_unknown_code(&call);
    add_rules(&call);
    return call.move;
}

Move taint_rule_move(Taints *taints, Point point, ObjectId callee)
{
    Call call = start_call(taints, point, callee);
    add_rules(&call);
    return call.move;
}

/* ---- Tests ---- */

static bool is_constant(const Taints *taints, const Stretches *texts)
{
    const TargetSet *targets = texts->count == 1 ? texts->items[0].targets : NULL;
    bool constant = targets && !targets->unknown;
    for (uint32_t i = 0; constant && i < targets->count; i++)
        constant = facts_object(taints->facts, target_set_at(targets, i).object)->read_only;
    return constant;
}

Move taint_compare_move(Taints *taints, Point point, ObjectId callee)
{
    Call call = start_call(taints, point, callee);
    for (const TaintRule *rule = call.rules; rule; rule = rule->next) {
        for (uint32_t side = 0; rule->action == TAINT_COMPARE && side < 2; side++) {
            Stretches other = {0};
            add_argument(&call, !side, (Stretch){0}, &other);
            if (is_constant(taints, &other))
                add_argument(&call, side, (Stretch){.text = true, .sure = true}, &call.move.writes);
            vec_free(&other);
        }
    }
    return call.move;
}

/* ---- Scripts for a shell ---- */

/* The text of a literal or of a constant array; null for anything else. */
static char *fixed_text(const Taints *taints, Target target)
{
    const Object *object = facts_object(taints->facts, target.object);
    const IrSymbol *symbol = ir_symbol(taints->program, object->symbol);
    if (object->kind != OBJECT_GLOBAL || !object->read_only ||
        (!(symbol->flags & IR_SYMBOL_STRING) && (target.low || target.high)))
        return NULL;
    return g_strndup(
        symbol->bytes.count ? (const char *)taints->program->bytes.items + symbol->bytes.first : "",
        symbol->bytes.count);
}

/* Whether one of the texts may match; `others` says so for those that are not fixed. */
static bool may_match(const Taints *taints, const Stretches *texts, const char *pattern,
                      bool others)
{
    bool matches = false;
    VEC_EACH(text, texts) {
        matches |= others && text->targets->unknown;
        for (uint32_t i = 0; i < text->targets->count && !matches; i++) {
            g_autofree char *fixed = fixed_text(taints, target_set_at(text->targets, i));
            matches = fixed ? g_pattern_match_simple(pattern, fixed) : others;
        }
    }
    return matches;
}

/* A program that is not known by name may be a shell. The function's other sinks name it. */
static bool may_run_shell(Call *call)
{
    Stretches programs = {0};
    for (const TaintRule *rule = call->rules; rule; rule = rule->next)
        if (rule->action == TAINT_SINK && !rule->script)
            add_operand_of(call, rule, (Stretch){.text = true}, &programs, NULL);
    bool may = !programs.count || may_match(call->taints, &programs, "*sh", true);
    vec_free(&programs);
    return may;
}

/* A shell runs the word after `-c`, or after options that end so. The words of an array are not
 * told apart. */
static void add_script(Call *call, const TaintRule *rule, Stretches *script)
{
    Stretches words = {0};
    Stretch text = {.text = true};
    add_operand_of(call, rule, text, &words, NULL);
    bool runs = (may_run_shell(call) || may_match(call->taints, &words, "*sh", false)) &&
                may_match(call->taints, &words, "-*c", false);
    if (runs && rule->operand != TAINT_REST)
        add_operand_of(call, rule, text, script, NULL);
    for (uint32_t i = rule->argument + 1;
         runs && rule->operand == TAINT_REST && i < argument_count(call); i++) {
        words.count = 0;
        add_argument(call, i - 1, text, &words);
        if (may_match(call->taints, &words, "-*c", false))
            add_argument(call, i, text, script);
    }
    vec_free(&words);
}

Intake taint_sink_intake(Taints *taints, Point point, ObjectId callee, const TaintRule *rule)
{
    Call call = start_call(taints, point, callee);
    Intake *intake = &call.move.intake;
    if (rule->script) {
        add_script(&call, rule, &intake->reads);
    } else if (rule->operand != TAINT_MODELLED) {
        add_operand_of(&call, rule, (Stretch){.text = true}, &intake->reads, intake);
    } else if (call.model) {
        add_model(&call);
    } else {
        add_printed(&call, UINT32_MAX, 0, intake);
    }
    vec_free(&call.move.writes);
    return *intake;
}
