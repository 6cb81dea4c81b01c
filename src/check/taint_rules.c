/* What the `taint` rules of a function add to a call of it, and what its sinks get. */
#include "check/taint_call.h"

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
    uint32_t end = rule->operand == TAINT_REST ? taint_argument_count(call) : rule->argument + 1;
    if (rule->operand == TAINT_RESULT &&
        ir_inst(call->taints->program, call->point.inst)->class == IR_POINTER)
        taint_add_stretch(
            stretches, facts_value(call->taints->facts, call->point, FACT_RESULT).targets, stretch);
    for (uint32_t i = rule->argument;
         rule->operand >= TAINT_ARGUMENT && i < MIN(end, taint_argument_count(call)); i++) {
        taint_add_argument(call, i, stretch,
                           rule->operand == TAINT_INDIRECT ? &holders : stretches);
        if (values)
            taint_add_value(call->taints, taint_argument(call, i), values);
    }
    taint_add_pointed_to(call, &holders, stretch, stretches);
    vec_free(&holders);
}

static void add_rule(Call *call, const TaintRule *rule)
{
    Move *move = &call->move;
    bool source = rule->action == TAINT_SOURCE;
    if (rule->perhaps) {
        add_operand_of(call, rule, (Stretch){.doubted = true}, &move->writes, NULL);
        return;
    }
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
        taint_add_model(&call);
    else
        taint_add_unknown_code(&call);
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
            taint_add_argument(&call, !side, (Stretch){0}, &other);
            if (is_constant(taints, &other))
                taint_add_argument(&call, side, (Stretch){.text = true, .sure = true},
                                   &call.move.writes);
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
         runs && rule->operand == TAINT_REST && i < taint_argument_count(call); i++) {
        words.count = 0;
        taint_add_argument(call, i - 1, text, &words);
        if (may_match(call->taints, &words, "-*c", false))
            taint_add_argument(call, i, text, script);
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
        taint_add_model(&call);
    } else {
        taint_add_printed(&call, UINT32_MAX, 0, intake);
    }
    vec_free(&call.move.writes);
    return *intake;
}
