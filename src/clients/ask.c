/* A question is a point of the program and some values there. Finding questions, answering them
 * and writing the answers are separate steps, so that other ways to ask share the last two. */
#include "clients/ask.h"

#include "base/error.h"
#include "clients/assumptions.h"
#include "clients/filter.h"
#include "ir/spell.h"
#include "ir/types.h"
#include "ir/values.h"

#include <math.h>
#include <string.h>

typedef struct {
    IrValue value;
    IrTypeId type; /* Says whether an integer is signed, and what a pointer is for. */

    const TargetSet *targets; /* Of a pointer. */
    SetId set;
    bool has_range; /* Of an integer. */
    long double low, high;
} Subject;

typedef struct {
    IrValue site;
    IrSymbolId callee;
    VEC(Subject) subjects;

    bool reachable;
    bool has_alias;
    Alias alias;
} Question;

typedef VEC(Question) Questions;

/* ---- Finding ---- */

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

static Question about_arguments(const IrProgram *program, IrValue call, IrSymbolId callee)
{
    const IrInst *inst = ir_inst(program, call);
    Question question = {call, .callee = callee};
    for (uint32_t i = 1; i < inst->operands.count; i++) {
        Subject subject = {ir_operand(program, inst, i),
                           .type = parameter_type(program, callee, i - 1)};
        if (!subject.type)
            subject.type = ir_spell_value(program, subject.value, NULL);
        vec_push(&question.subjects, subject);
    }
    return question;
}

/* The first of the wanted functions that a call can enter, by name or through a pointer. */
static IrSymbolId wanted_callee(Report *report, IrValue call, const Bitmap *wanted)
{
    IrSymbolId direct = ir_direct_callee(report->program, ir_inst(report->program, call));
    if (direct || !facts_reachable(report->facts, call))
        return bitmap_has(wanted, direct) ? direct : 0;
    const TargetSet *callees = facts_callees(report->facts, (Point){call, NULL});
    for (uint32_t i = 0; i < callees->count; i++) {
        IrSymbolId symbol = facts_object(report->facts, target_set_at(callees, i).object)->symbol;
        if (bitmap_has(wanted, symbol))
            return symbol;
    }
    return 0;
}

static int compare_questions(gconstpointer left, gconstpointer right, gpointer program)
{
    return report_compare_sites(program, ((const Question *)left)->site,
                                ((const Question *)right)->site);
}

/* Of several names, some may be absent: one list then serves many programs. */
static bool find_calls(Report *report, char **names, Questions *questions, GError **error)
{
    const IrProgram *program = report->program;
    Bitmap wanted = {0};
    for (IrSymbolId symbol = 1; symbol < program->symbols.count; symbol++)
        for (char **name = names; *name; name++)
            if ((ir_symbol(program, symbol)->flags & IR_SYMBOL_FUNCTION) &&
                filter_means_symbol(program, report->names, symbol, *name))
                bitmap_add(&wanted, symbol);
    if (!wanted.count) {
        g_autofree char *list = g_strjoinv("' or '", names);
        return fail(error, "the program neither defines nor calls a function '%s'", list);
    }
    for (IrValue value = 1; value < program->insts.count; value++) {
        IrSymbolId callee =
            ir_inst(program, value)->op == IR_CALL ? wanted_callee(report, value, &wanted) : 0;
        if (callee)
            vec_push(questions, about_arguments(program, value, callee));
    }
    if (questions->count)
        g_qsort_with_data(questions->items, (int)questions->count, sizeof(Question),
                          compare_questions, (gpointer)program);
    vec_free(&wanted);
    return true;
}

/* ---- Answering ---- */

/* Bounds that a long double cannot hold exactly round outward. */
static void find_range(const IrProgram *program, Subject *subject)
{
    int bits = (int)MIN(ir_inst(program, subject->value)->bits, 8192);
    IrTypeKind kind = ir_type(program, subject->type)->kind;
    bool is_unsigned = bits == 1 || kind == IR_TYPE_UNSIGNED || kind == IR_TYPE_BOOL;
    long double span = ldexpl(1, bits);
    int64_t number;
    subject->has_range = true;
    if (ir_constant(program, subject->value, &number) &&
        (number >= 0 || !is_unsigned || bits <= 64)) {
        subject->low = subject->high = (long double)number + (is_unsigned && number < 0 ? span : 0);
    } else {
        subject->low = is_unsigned ? 0 : -span / 2;
        subject->high = subject->low + (span - 1);
    }
}

static void answer(Report *report, Question *question)
{
    question->reachable = facts_reachable(report->facts, question->site);
    if (!question->reachable)
        return;
    Expression pointers[2];
    size_t pointer_count = 0;
    VEC_EACH(subject, &question->subjects) {
        IrClass class = ir_inst(report->program, subject->value)->class;
        if (class == IR_INT)
            find_range(report->program, subject);
        if (class == IR_POINTER)
            subject->targets = facts_targets(report->facts, subject->value);
        if (class == IR_POINTER && pointer_count < 2)
            pointers[pointer_count++] = (Expression){
                EXPRESSION_OPERAND, IR_POINTER, .number = subject - question->subjects.items + 1};
    }
    question->has_alias = pointer_count == 2;
    if (question->has_alias)
        question->alias =
            facts_alias(report->facts, (Point){question->site, NULL}, &pointers[0], &pointers[1]);
}

/* ---- Writing ---- */

static const char *alias_name(Alias alias)
{
    static const char *const names[] = {
        [ALIAS_NO] = "no", [ALIAS_MAY] = "may", [ALIAS_MUST] = "must"};
    return names[alias];
}

static uint64_t pointee_size(const IrProgram *program, const Subject *subject)
{
    const IrType *type = ir_type(program, ir_pointee(program, subject->type));
    /* A pointer to char is as likely to be for any bytes. */
    return type->size > 1 && !type->members.count ? type->size : 0;
}

/* Jansson's integers have 64 bits and a sign; a bound beyond them is rounded towards `outward`. */
static json_t *bound_json(long double bound, double outward)
{
    if (bound >= (long double)INT64_MIN && bound <= (long double)INT64_MAX)
        return json_integer((json_int_t)bound);
    double rounded = (double)bound;
    bool inward = outward < 0 ? rounded > bound : rounded < bound;
    return json_real(inward ? nextafter(rounded, outward) : rounded);
}

static json_t *subject_json(Report *report, const Subject *subject)
{
    if (subject->has_range)
        return json_pack("{s[o?o?]}", "range", bound_json(subject->low, -INFINITY),
                         bound_json(subject->high, INFINITY));
    if (!subject->targets)
        return json_object();
    json_t *names = json_array();
    for (uint32_t i = 0; i < subject->targets->count; i++) {
        g_autofree char *name = names_target(report->names, target_set_at(subject->targets, i),
                                             pointee_size(report->program, subject));
        json_array_append_new(names, json_text(name));
    }
    return json_pack("{so sb}", "targets", names, "unknown", subject->targets->unknown);
}

static json_t *question_json(Report *report, const Question *question)
{
    json_t *values = json_array();
    VEC_EACH(subject, &question->subjects)
        json_array_append_new(values, subject_json(report, subject));
    json_t *item = report_site(report, question->site);
    json_object_update_new(item,
                           json_pack("{so sb ss? so}", "call",
                                     json_text(names_symbols(report->names)[question->callee]),
                                     "reachable", question->reachable, "alias",
                                     question->has_alias ? alias_name(question->alias) : NULL,
                                     "values", values));
    return item;
}

static char *label_of(const IrProgram *program, const Question *question, const Subject *subject)
{
    GString *label = g_string_new(NULL);
    if (ir_spell_value(program, subject->value, label))
        return g_string_free(label, false);
    if (subject->targets && ir_spell_place(program, subject->value, 0, label))
        g_string_prepend_c(label, '&');
    else
        g_string_printf(label, "argument %td", subject - question->subjects.items + 1);
    return g_string_free(label, false);
}

static void print_subject(Report *report, const Subject *subject, size_t column)
{
    int64_t number;
    if (subject->targets && ir_constant(report->program, subject->value, &number) && !number)
        text_add(&report->text, STYLE_TARGET, "null\n");
    else if (subject->targets)
        sets_print(report->sets, subject->set, column, &report->text);
    else if (!subject->has_range)
        text_add(&report->text, STYLE_PLAIN, "any value\n");
    else if (subject->low == subject->high)
        text_add(&report->text, STYLE_PLAIN, "%.0Lf\n", subject->low);
    else
        text_add(&report->text, STYLE_PLAIN, "%.0Lf to %.0Lf\n", subject->low, subject->high);
}

static void print_values(Report *report, const Question *question)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    size_t width = strlen("alias");
    VEC_EACH(subject, &question->subjects) {
        char *label = label_of(report->program, question, subject);
        width = MAX(width, strlen(label));
        g_ptr_array_add(labels, label);
    }
    for (guint i = 0; i < labels->len; i++) {
        text_add(&report->text, STYLE_PLAIN, "    ");
        text_put(&report->text, STYLE_PLAIN, labels->pdata[i]);
        text_add(&report->text, STYLE_PLAIN, "%*s", (int)(width - strlen(labels->pdata[i])) + 2,
                 "");
        print_subject(report, &question->subjects.items[i], width + 6);
    }
    if (question->has_alias)
        text_add(&report->text, STYLE_PLAIN, "    %-*s  %s\n", (int)width, "alias",
                 alias_name(question->alias));
}

static void print_question(Report *report, const Question *question)
{
    IrPosition position = ir_inst(report->program, question->site)->position;
    const char *line = report_line(report, position);
    report_print_position(report, STYLE_HEADING, position);
    text_add(&report->text, STYLE_PLAIN, " in ");
    text_put(&report->text, STYLE_PLAIN,
             names_function(report->names, ir_function_of(report->program, question->site)));
    text_add(&report->text, STYLE_PLAIN, ": ");
    text_put(&report->text, STYLE_FAINT,
             *line ? line : names_symbols(report->names)[question->callee]);
    text_add(&report->text, STYLE_PLAIN, "\n");
    if (question->reachable)
        print_values(report, question);
    else
        text_add(&report->text, STYLE_PLAIN, "    never reached\n");
    text_add(&report->text, STYLE_PLAIN, "\n");
}

static void write_text(Report *report, Questions *questions, uint32_t reachable)
{
    if (!report->summary_only) {
        VEC_EACH(question, questions)
            VEC_EACH(subject, &question->subjects)
                if (subject->targets)
                    subject->set = sets_use(report->sets, subject->targets,
                                            pointee_size(report->program, subject));
        VEC_EACH(question, questions)
            print_question(report, question);
        sets_print_shared(report->sets, &report->text);
    }
    text_count(&report->text, questions->count, "call", "calls");
    text_add(&report->text, STYLE_PLAIN, ", %u reachable.\n", reachable);
    assumptions_print(report);
}

static void write_json(Report *report, const Questions *questions, uint32_t reachable)
{
    json_t *body = NULL;
    if (!report->summary_only) {
        json_t *answers = json_array();
        VEC_EACH(question, questions)
            json_array_append_new(answers, question_json(report, question));
        body = json_pack("{so}", "answers", answers);
    }
    report_json(report, json_pack("{si si}", "answers", questions->count, "reachable", reachable),
                body);
}

bool ask_run(Report *report, const AskOptions *options, GError **error)
{
    Questions questions = {0};
    if (!find_calls(report, options->calls, &questions, error))
        return false;
    uint32_t reachable = 0;
    VEC_EACH(question, &questions) {
        answer(report, question);
        reachable += question->reachable;
    }
    if (report->format == FORMAT_JSON)
        write_json(report, &questions, reachable);
    else
        write_text(report, &questions, reachable);
    VEC_EACH(question, &questions)
        vec_free(&question->subjects);
    vec_free(&questions);
    return true;
}
