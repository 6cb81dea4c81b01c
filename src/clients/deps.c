/* Chooses the dependencies that the user asks for, holds them against the rules, and draws them. */
#include "clients/deps_result.h"

#include "base/error.h"
#include "clients/deps_rules.h"
#include "clients/filter.h"
#include "clients/show.h"

typedef struct {
    DepsResult result;
    Bitmap from, to;
    DepsRules rules;
} Choice;

DepsWording deps_note_wording(DepsNoteKind kind)
{
    static const DepsWording wordings[DEPS_NOTE_COUNT] = {
        [DEPS_TYPED_MEMORY] =
            {"typed-memory",
             "pointers from outside overlap only where their types agree (--disjoint: nowhere)"},
        [DEPS_DISJOINT_MEMORY] = {"disjoint-memory",
                                  "memory behind different pointers from outside never overlaps"},
        [DEPS_SHARED_NAME] =
            {"shared-name",
             "what these pointers lead to shares the names of another struct of its type"},
        [DEPS_UNKNOWN_CODE] =
            {"unknown-code",
             "unknown code may make each variable that it can reach depend on all of them"},
        [DEPS_UNKNOWN_POINTER] =
            {"unknown-pointer", "these accesses may touch any memory that code outside can reach"},
        [DEPS_CHANGES_ALONE] =
            {"changes-alone",
             "what a device, thread or handler writes during the call counts as an input"},
        [DEPS_INITIAL_VALUES] = {"initial-values",
                                 "main starts with the variables' initial values, so code that "
                                 "those rule out adds nothing"},
        [DEPS_NEVER_RETURNS] = {"never-returns", "the entry never returns, so it has no results; "
                                                 "choose a function that its loop calls"},
    };
    return wordings[kind];
}

static IrFunctionId find_entry(Report *report, const char *name, GError **error)
{
    IrFunctionId found = 0;
    VEC_EACH(context, facts_roots(report->facts)) {
        IrFunctionId function = facts_context_function(report->facts, *context);
        if (function == found ||
            !filter_means_symbol(report->program, report->names,
                                 ir_function(report->program, function)->symbol, name))
            continue;
        if (found) {
            fail(error,
                 "--entry %s: several files define a function of that name; leave the others out",
                 name);
            return 0;
        }
        found = function;
    }
    if (!found)
        fail(error, "deps needs a function to start at: --entry NAME");
    return found;
}

static bool select_all(const DepsVariables *variables, char **patterns, const char *option,
                       Bitmap *selected, GError **error)
{
    for (; patterns && *patterns; patterns++)
        if (!deps_rules_select(variables, *patterns, option, selected, error))
            return false;
    return true;
}

static bool read_question(Choice *choice, GError **error)
{
    const DepsQuestion *question = choice->result.question;
    const DepsVariables *variables = choice->result.variables;
    for (char **text = question->forbid; text && *text; text++)
        if (!deps_rules_add(variables, *text, "--forbid", &choice->rules, error))
            return false;
    for (char **path = question->forbid_files; path && *path; path++)
        if (!deps_rules_read(variables, *path, &choice->rules, error))
            return false;
    choice->result.rule_count = choice->rules.count;
    return select_all(variables, question->from, "--from", &choice->from, error) &&
           select_all(variables, question->to, "--to", &choice->to, error);
}

/* A rule is about memory, whichever name it is reached by. */
static bool is_in(const DepsVariables *variables, const Bitmap *group, uint32_t index)
{
    bool found = bitmap_has(group, index);
    VEC_EACH(alias, &variables->items[index].aliases)
        found |= bitmap_has(group, *alias);
    return found;
}

/* `all` has those of one call first, and each input is reported once. That a variable may keep its
 * value breaks no rule. */
static void check_rule(DepsResult *result, const DepsRule *rule, uint32_t output,
                       const Dependencies *all)
{
    Bitmap reported = {0};
    bitmap_add(&reported, output);
    VEC_EACH(dependency, all) {
        if (bitmap_has(&reported, dependency->input) ||
            !is_in(result->variables, &rule->from, dependency->input))
            continue;
        bitmap_add(&reported, dependency->input);
        vec_push(&result->violations, (DepsViolation){rule->text, output, *dependency});
    }
    vec_free(&reported);
}

static int compare_shown(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const Dependency *a = first;
    const Dependency *b = second;
    return (a->delay ? 2 : a->control) - (b->delay ? 2 : b->control);
}

/* The state that carries an input from call to call is left out, unless it is asked for. */
static bool is_shown(const Choice *choice, const Dependency *dependency)
{
    if (choice->result.question->from)
        return bitmap_has(&choice->from, dependency->input);
    return !dependency->delay ||
           (choice->result.delayed && !choice->result.variables->items[dependency->input].output);
}

static void add_output(Choice *choice, uint32_t output)
{
    DepsResult *result = &choice->result;
    const DepsQuestion *question = result->question;
    Dependencies all = {0};
    if (result->delayed || (choice->rules.count && !question->once))
        all = deps_delayed(result->deps, output);
    VEC_EACH(dependency, &result->variables->items[output].inputs)
        vec_push(&all, *dependency);
    vec_sort(&all, compare_shown, NULL);
    VEC_EACH(rule, &choice->rules)
        if (is_in(result->variables, &rule->to, output))
            check_rule(result, rule, output, &all);
    DepsRow row = {.output = output};
    bool wanted = !question->to || bitmap_has(&choice->to, output);
    VEC_EACH(dependency, &all)
        if (wanted && is_shown(choice, dependency))
            vec_push(&row.inputs, *dependency);
    if (wanted && (row.inputs.count || !question->from))
        vec_push(&result->rows, row);
    vec_free(&all);
}

/* ---- The graph ---- */

static DiagramNodeId node_for(const DepsResult *result, Diagram *diagram, DiagramNodeId *nodes,
                              uint32_t variable)
{
    if (!nodes[variable])
        nodes[variable] = diagram_add_node(diagram, NULL, result->variables->items[variable].name);
    return nodes[variable];
}

static bool is_forbidden(const DepsResult *result, uint32_t output, uint32_t input)
{
    VEC_EACH(violation, &result->violations)
        if (violation->output == output && violation->dependency.input == input)
            return true;
    return false;
}

static void draw(const DepsResult *result)
{
    g_autoptr(Diagram) diagram = diagram_new();
    g_autofree DiagramNodeId *nodes = g_new0(DiagramNodeId, result->variables->count + 1);
    g_autoptr(GString) label = g_string_new(NULL);
    diagram->sideways = true;
    VEC_EACH(row, &result->rows) {
        DiagramNodeId to = node_for(result, diagram, nodes, row->output);
        VEC_EACH(dependency, &row->inputs) {
            g_string_assign(
                label, is_forbidden(result, row->output, dependency->input) ? "forbidden " : "");
            if (dependency->delay)
                g_string_append_printf(label, "^-%u%s", dependency->delay,
                                       dependency->recurring ? "..." : "");
            diagram_add_edge(diagram,
                             (DiagramEdge){node_for(result, diagram, nodes, dependency->input), to,
                                           g_strchomp(label->str), dependency->control});
        }
    }
    show_diagram(result->report, diagram);
}

static void write_result(Choice *choice)
{
    DepsResult *result = &choice->result;
    for (uint32_t index = 0; index < result->variables->count; index++)
        if (result->variables->items[index].output)
            add_output(choice, index);
    result->report->found = result->violations.count;
    if (result->report->format == FORMAT_TEXT)
        deps_write_text(result);
    else if (result->report->format == FORMAT_JSON)
        deps_write_json(result);
    else
        draw(result);
}

bool deps_run(Report *report, const char *entry, const DepsQuestion *question, GError **error)
{
    DepsOptions options = {find_entry(report, entry ? entry : "main", error), question->disjoint};
    g_autoptr(Deps) deps =
        options.entry ? deps_new(report->facts, report->names, &options, error) : NULL;
    if (!deps)
        return false;
    Choice choice = {
        .result = {report, question, names_function(report->names, options.entry), deps,
                   deps_variables(deps),
                   .delayed = question->delayed || (question->from && !question->once)}};
    bool ok = read_question(&choice, error);
    if (ok)
        write_result(&choice);
    VEC_EACH(row, &choice.result.rows)
        vec_free(&row->inputs);
    vec_free(&choice.result.rows);
    vec_free(&choice.result.violations);
    vec_free(&choice.from);
    vec_free(&choice.to);
    deps_rules_free(&choice.rules);
    return ok;
}
