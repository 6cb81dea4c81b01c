/* The values that a question is about: a call's arguments, the user's expressions, or all
 * variables in scope. */
#include "clients/ask_parse.h"
#include "clients/ask_question.h"
#include "ir/spell.h"
#include "ir/types.h"

#include <inttypes.h>
#include <string.h>

/* How many members and elements of one variable are listed unasked. */
#define PART_LIMIT 16

static void add_subject(Arena *arena, Subjects *subjects, const char *label, Term term)
{
    vec_push(subjects, (Subject){arena_copy(arena, label, strlen(label) + 1), .term = term});
}

/* ---- Arguments ---- */

static IrTypeId parameter_type(const IrProgram *program, IrSymbolId callee, uint32_t index)
{
    const IrFunction *function = ir_function(program, ir_symbol(program, callee)->function);
    IR_EACH(id, function->variables) {
        const IrVariable *variable = &program->variables.items[id];
        /* A struct may travel as several arguments, which shifts those behind it. */
        if (variable->parameter && ir_type(program, variable->type)->members.count)
            return 0;
        if (variable->parameter == index + 1)
            return variable->type;
    }
    return 0;
}

static void label_argument(const IrProgram *program, IrValue value, uint32_t number, GString *label)
{
    g_string_truncate(label, 0);
    if (ir_spell_value(program, value, label))
        return;
    if (ir_inst(program, value)->class == IR_POINTER && ir_spell_place(program, value, 0, label))
        g_string_prepend_c(label, '&');
    else
        g_string_printf(label, "argument %u", number);
}

static void list_arguments(const Scope *scope, IrSymbolId callee, Subjects *subjects)
{
    const IrProgram *program = scope->program;
    const IrInst *call = ir_inst(program, scope->site);
    g_autoptr(GString) label = g_string_new(NULL);
    for (uint32_t i = 1; i < call->operands.count; i++) {
        IrValue value = ir_operand(program, call, i);
        const IrInst *inst = ir_inst(program, value);
        Expression operand = {EXPRESSION_OPERAND, inst->class, inst->bits, .number = i};
        Term term = {arena_copy(scope->arena, &operand, sizeof operand),
                     .type = parameter_type(program, callee, i - 1)};
        if (!term.type)
            term.type = ir_spell_value(program, value, NULL);
        IrTypeKind kind = ir_type(program, term.type)->kind;
        term.is_unsigned = inst->bits == 1 || kind == IR_TYPE_UNSIGNED || kind == IR_TYPE_BOOL;
        label_argument(program, value, i, label);
        add_subject(scope->arena, subjects, label->str, term);
    }
}

/* ---- Variables ---- */

typedef struct {
    const Scope *scope;
    Subjects *subjects;
    uint32_t end; /* The count of subjects at which this variable has had its share. */
} Parts;

static void list_parts(Parts *parts, const char *label, Term term, int depth);

static void list_elements(Parts *parts, const char *label, const Term *array, int depth)
{
    const Scope *scope = parts->scope;
    uint64_t size = ir_type(scope->program, term_pointee(scope->program, array))->size;
    for (uint64_t i = 0;
         size && i < MIN(ir_type(scope->program, array->type)->size / size, PART_LIMIT); i++) {
        Term element = *array;
        g_autofree char *name = g_strdup_printf("%s[%" PRIu64 "]", label, i);
        if (term_apply(scope, &element, NUMBER_ADD, term_of_constant(scope, i, 64, false), NULL) &&
            term_dereference(scope, &element, NULL))
            list_parts(parts, name, element, depth + 1);
    }
}

static void list_parts(Parts *parts, const char *label, Term term, int depth)
{
    const IrProgram *program = parts->scope->program;
    const IrType *type = ir_type(program, term.type);
    uint32_t before = parts->subjects->count;
    if (before == parts->end || depth == IR_TYPE_DEPTH_LIMIT)
        return;
    if ((term.address || term.decays) && type->kind == IR_TYPE_ARRAY)
        list_elements(parts, label, &term, depth);
    IR_EACH(id, type->members) {
        const IrMember *member = &program->members.items[id];
        if (!term_has_member(parts->scope, &term, member))
            continue;
        const char *own = ir_text(program, member->name);
        g_autofree char *name = g_strconcat(label, *own ? "." : "", own, NULL);
        list_parts(parts, name, term_of_member(parts->scope, &term, member), depth + 1);
    }
    if (parts->subjects->count == before)
        add_subject(parts->scope->arena, parts->subjects, label, term);
}

static void list_variables(const Scope *scope, Subjects *subjects)
{
    Bindings bindings = source_variables(scope->program, scope->site);
    VEC_EACH(binding, &bindings)
        list_parts(&(Parts){scope, subjects, subjects->count + PART_LIMIT},
                   source_name(scope->program, *binding), term_of_binding(scope, *binding), 0);
    vec_free(&bindings);
}

bool ask_list_subjects(Inquiry *inquiry, const Question *question, Point point, Subjects *subjects,
                       GError **error)
{
    Report *report = inquiry->report;
    Scope scope = {report->program, report->facts, &inquiry->arena, question->stop.site, point};
    char **texts = inquiry->options->expressions;
    if (question->callee && !texts)
        list_arguments(&scope, question->callee, subjects);
    else if (!texts)
        list_variables(&scope, subjects);
    for (; texts && *texts; texts++) {
        Term term = {0};
        if (!ask_parse(&scope, *texts, &term, error)) {
            IrPosition position = ir_inst(scope.program, scope.site)->position;
            g_prefix_error(error, "%s: --expr '%s': ", names_position(report->names, position),
                           *texts);
            return false;
        }
        add_subject(scope.arena, subjects, *texts, term);
    }
    return true;
}

/* ---- Reading a subject ---- */

bool ask_is_pointer(const Subject *subject)
{
    const Term *term = &subject->term;
    return term->points_to_type || term->decays ||
           (term->value && term->value->class == IR_POINTER);
}

bool ask_bounds(const Subject *subject, Bounds *bounds)
{
    const Number *number = &subject->fact.number;
    if (!subject->fact.exists || !subject->fact.has_number || number_is_empty(number))
        return false;
    Progression all = subject->term.is_unsigned ? number_unsigned(number)
                                                : range_progression(number_signed(number));
    *bounds = (Bounds){all.low, all.high, all.stride, .nonzero = !number_has(number, 0)};
    if (all.stride)
        bounds->remainder = ((all.low % all.stride) + all.stride) % all.stride;
    return true;
}

uint64_t ask_pointee_size(const IrProgram *program, const Subject *subject)
{
    const IrType *type = ir_type(program, term_pointee(program, &subject->term));
    /* A pointer to char is as likely to be for any bytes. */
    return type->size > 1 && !type->members.count ? type->size : 0;
}

char *ask_promoted_target(Report *report, const Question *question, const Subject *subject)
{
    if (!term_is_promoted_address(&subject->term))
        return NULL;
    return g_strconcat(
        names_function(report->names, ir_function_of(report->program, question->stop.site)),
        "::", source_name(report->program, (Binding){.variable = subject->term.promoted}), NULL);
}
