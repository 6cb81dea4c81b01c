/* Each command's own options, and the client that it runs. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/calibration.h"
#include "clients/check_baseline.h"
#include "clients/check_kinds.h"
#include "clients/metrics.h"
#include "clients/observe.h"
#include "clients/pmem.h"
#include "instrument/instrument.h"
#include "page/page.h"

#include <string.h>

enum {
    LISTS = 1 << FORMAT_TEXT | 1 << FORMAT_JSON,
    GRAPHS = 1 << FORMAT_DOT | 1 << FORMAT_MERMAID,
};

/* ---- points-to ---- */

static void add_points_to(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"function", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.function,
         "Only the accesses in function NAME", "NAME"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.file, "Only those in FILE",
         "FILE"},
        {"line", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->line, "Only those on line N", "N"},
        {"at", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->at, "Both --file and --line",
         "FILE:LINE"},
        {"target", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->points_to.target,
         "Only those that can reach NAME, or `unknown`", "NAME"},
        {"why", 0, 0, G_OPTION_ARG_NONE, &options->points_to.why,
         "Show the lines by which each target gets there", NULL},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool parse_line(const char *text, FilterOptions *filter)
{
    guint64 line = 0;
    bool ok = g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &line, NULL);
    filter->line = (uint32_t)line;
    return ok;
}

static bool parse_place(Options *options, GError **error)
{
    if (options->at && (options->filter.file || options->line))
        return fail(error, "--at stands for --file and --line; give one or the others");
    if (options->line && !parse_line(options->line, &options->filter))
        return fail(error, "--line needs a number from 1 up, not '%s'", options->line);
    if (!options->at)
        return true;
    const char *colon = strrchr(options->at, ':');
    if (!colon || colon == options->at || !parse_line(colon + 1, &options->filter))
        return fail(error, "--at needs FILE:LINE, not '%s'", options->at);
    options->filter.file = g_strndup(options->at, colon - options->at);
    return true;
}

static bool prepare_points_to(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    options->facts.explain = options->points_to.why && !options->summary;
    return parse_place(options, error);
}

static bool run_points_to(Report *report, const Filter *filter, const Options *options,
                          GError **error)
{
    return points_to_run(report, filter, &options->points_to, error);
}

/* ---- ask ---- */

static void add_ask(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"at", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->at,
         "Ask about the moment before this line", "FILE:LINE"},
        {"expr", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->ask.expressions,
         "Ask about a C expression; repeatable (default: all variables)", "E"},
        {"by-context", 0, 0, G_OPTION_ARG_NONE, &options->ask.by_context,
         "Answer for each calling context", NULL},
        {"call", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->ask.calls,
         "Ask about the arguments at each call of NAME; repeatable", "NAME"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_ask(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    if (!options->at && !options->ask.calls)
        return fail(error, "ask needs a question: --at FILE:LINE or --call NAME");
    options->facts.keep_states = !options->ask.calls || options->ask.expressions;
    return parse_place(options, error);
}

static bool run_ask(Report *report, const Filter *filter, const Options *options, GError **error)
{
    return ask_run(report, filter, &options->ask, error);
}

/* ---- check ---- */

static void add_check(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"all", 0, 0, G_OPTION_ARG_NONE, &options->check.all,
         "Also list what is unproved, repeated, suppressed, known or dead", NULL},
        {"kind", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->kinds,
         "Check only these kinds, with commas between; repeatable", "KINDS"},
        {"no-kind", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->no_kinds,
         "Leave these kinds out; repeatable", "KINDS"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->baseline,
         "Report only what is new or worse than in FILE", "FILE"},
        {"write-baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->check.new_baseline,
         "Accept the findings as they are, and write them to FILE", "FILE"},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.function,
         "Only the operations in function NAME", "NAME"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.file, "Only those in FILE",
         "FILE"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool open_baseline(Options *options, GError **error)
{
    CheckOptions *check = &options->check;
    if (options->baseline && check->new_baseline)
        return fail(error,
                    "--write-baseline accepts every finding; leave out either it or --baseline");
    if (options->baseline)
        return (check->baseline = baseline_read(options->baseline, error)) != NULL;
    return !check->new_baseline || baseline_may_write(check->new_baseline, error);
}

static bool prepare_check(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    if (options->facts.fast)
        return fail(error, "check has no --fast: without control flow and values, the base "
                           "analysis proves next to nothing");
    options->facts.thorough = options->front.marks = true;
    if (options->summary && options->format == FORMAT_SARIF)
        return fail(error, "--summary prints totals, as text or json; SARIF without its results "
                           "would pass for a clean run");
    return check_kinds_choose(&options->check, options->kinds, options->no_kinds, error) &&
           open_baseline(options, error);
}

static bool run_check(Report *report, const Filter *filter, const Options *options, GError **error)
{
    return check_run(report, filter, &options->check, error);
}

/* ---- deps ---- */

static void add_deps(GOptionGroup *group, Options *options)
{
    const GOptionArg words = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    DepsQuestion *deps = &options->deps;
    const GOptionEntry entries[] = {
        {"from", 0, 0, words, (void *)&deps->from,
         "Only what these inputs influence, in this call or a later one", "PATTERNS"},
        {"to", 0, 0, words, (void *)&deps->to, "Only these outputs", "PATTERNS"},
        {"why", 0, 0, flag, &deps->why, "Show the lines by which each input gets there", NULL},
        {"delayed", 0, 0, flag, &deps->delayed, "Also list the inputs of earlier calls", NULL},
        {"forbid", 0, 0, words, (void *)&deps->forbid, "Fail if FROM influences TO; repeatable",
         "FROM:TO"},
        {"forbid-file", 0, 0, words, (void *)&deps->forbid_files, "Read such rules, one a line",
         "FILE"},
        {"once", 0, 0, flag, &deps->once, "The entry is called once, so no input has a delay",
         NULL},
        {"disjoint", 0, 0, flag, &deps->disjoint,
         "Take it that pointers from outside never overlap", NULL},
        {"calibration", 0, 0, words, (void *)&options->calibration,
         "Take these constants for inputs", "PATTERNS"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_deps(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    if (options->facts.fast)
        return fail(error, "deps has no --fast: it follows the paths that the flow analysis finds");
    if (options->facts.entries && options->facts.entries[1])
        return fail(error, "deps describes one function; give --entry once");
    if (options->deps.delayed && options->deps.once)
        return fail(error, "--delayed and --once are opposites; give one of them");
    if (options->summary && (GRAPHS >> options->format & 1))
        return fail(error, "--summary prints totals, as text or json, and draws no graph");
    if (options->calibration)
        calibration_prepare(&options->front);
    options->unroll = true;
    return true;
}

static bool run_deps(Report *report, G_GNUC_UNUSED const Filter *filter, const Options *options,
                     GError **error)
{
    return deps_run(report, options->facts.entries ? options->facts.entries[0] : NULL,
                    &options->deps, error);
}

/* ---- resolve ---- */

static void add_resolve(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"in-place", 0, 0, G_OPTION_ARG_NONE, &options->in_place,
         "Edit the sources (default: print a patch; -o DIR: write a tree)", NULL},
        {"function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->resolve.functions,
         "Only function NAME and what it calls; repeatable", "NAME"},
        {"promote-locals", 0, 0, G_OPTION_ARG_NONE, &options->promote_locals,
         "Lift locals to file scope, so that callees can name them", NULL},
        {"dispatch", 0, 0, G_OPTION_ARG_NONE, &options->dispatch,
         "Turn a few possible targets into a test of the pointer", NULL},
        {"no-export-statics", 0, 0, G_OPTION_ARG_NONE, &options->keep_statics,
         "Never make a static visible to another file", NULL},
        {"max-duplicates", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->max_duplicates,
         "Copy a function at most N times (default: " G_STRINGIFY(
             RESOLVE_DEFAULT_MAX_DUPLICATES) ")",
         "N"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool choose_tree(Options *options, GError **error)
{
    if (options->in_place && options->output)
        return fail(error, "--in-place edits the sources and -o writes a copy; give one of them");
    if (!g_strcmp0(options->output, "-"))
        g_clear_pointer(&options->output, g_free);
    const char *tree = options->tree = g_steal_pointer(&options->output);
    if (!tree || g_file_test(tree, G_FILE_TEST_IS_DIR))
        return true;
    if (!*tree || g_file_test(tree, G_FILE_TEST_EXISTS) || g_str_has_suffix(tree, ".c") ||
        g_str_has_suffix(tree, ".patch") || g_str_has_suffix(tree, ".diff"))
        return fail(error, "-o needs a folder, not '%s'; without it, a patch is printed", tree);
    return true;
}

static bool prepare_resolve(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    const char *typed = options->max_duplicates;
    guint64 most = RESOLVE_DEFAULT_MAX_DUPLICATES;
    if (typed && !g_ascii_string_to_unsigned(typed, 10, 0, INT32_MAX, &most, NULL))
        return fail(error, "--max-duplicates needs a number from 0 up, not '%s'", typed);
    /* Callers that no entry reaches would be taken for dead. */
    if (!commands_start_at_main(options))
        return fail(error, "a rewrite must hold for every caller, so --entry needs '--entry main' "
                           "too; --function limits the work");
    options->resolve.max_duplicates = (uint32_t)most;
    options->resolve.promote_locals = options->promote_locals;
    options->resolve.dispatch = options->dispatch;
    options->resolve.export_statics = !options->keep_statics;
    return choose_tree(options, error);
}

/* ---- instrument ---- */

static void add_instrument(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"link", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->link,
         "Pass FLAGS, such as libraries, to the linker; repeatable", "FLAGS"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_instrument(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    return options->output || fail(error, "instrument needs a name for the executable: -o PATH");
}

static bool build_instrument(const IrProgram *program, const GPtrArray *sources,
                             const Options *options, GError **error)
{
    InstrumentOptions wanted = {options->output, options->link, options->front.jobs};
    return instrument_build(program, sources, &wanted, error);
}

/* ---- observe ---- */

static void add_observe(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"profile", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->profiles,
         "Read the runs recorded in DIR; repeatable", "DIR"},
        {"run", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->runs,
         "Instrument the program and run it with ARGS; repeatable", "ARGS"},
        {"link", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->link,
         "With --run, pass FLAGS to the linker; repeatable", "FLAGS"},
        {"invariants", 0, 0, G_OPTION_ARG_NONE, &options->invariants,
         "List likely invariants at entries and exits", NULL},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.function,
         "Only the invariants of function NAME", "NAME"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_observe(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    if (options->link && !options->runs)
        return fail(error, "--link needs --run");
    if (options->filter.function && !options->invariants)
        return fail(error, "--function needs --invariants");
    options->needs_verdicts = !options->facts.fast;
    return options->profiles || options->runs ||
           fail(error, "observe needs runs to look at: --profile DIR or --run ARGS");
}

static bool run_observe(Report *report, const Filter *filter, const Options *options,
                        G_GNUC_UNUSED GError **error)
{
    observe_run(report, filter, options->invariants);
    return true;
}

/* ---- pmem ---- */

static void add_pmem(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"profile", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->profiles,
         "Take probabilities and counts from the runs recorded in DIR; repeatable", "DIR"},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.function,
         "Only the accesses in function NAME", "NAME"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.file, "Only those in FILE",
         "FILE"},
        {"at", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->at, "Only those on this line",
         "FILE:LINE"},
        {"why", 0, 0, G_OPTION_ARG_NONE, &options->points_to.why,
         "Show the lines by which each kind of memory gets there", NULL},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool run_pmem(Report *report, const Filter *filter, const Options *options, GError **error)
{
    return pmem_run(report, filter, options->points_to.why, error);
}

/* ---- metrics ---- */

static void add_metrics(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"function", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.function,
         "Only function NAME", "NAME"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.file,
         "Only the functions in FILE", "FILE"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_metrics(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    return !options->facts.fast ||
           fail(error, "metrics needs the values of numbers, which --fast leaves out");
}

static bool run_metrics(Report *report, const Filter *filter, G_GNUC_UNUSED const Options *options,
                        G_GNUC_UNUSED GError **error)
{
    metrics_run(report, filter);
    return true;
}

/* ---- report ---- */

static void add_report(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"profile", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->profiles,
         "Show what the runs recorded in DIR saw; repeatable", "DIR"},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.function,
         "Findings, details and graphs only for function NAME", "NAME"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.file, "Only for FILE",
         "FILE"},
        {"no-rewrite", 0, 0, G_OPTION_ARG_NONE, &options->no_rewrite,
         "Leave out the diff of resolve, which takes an analysis of its own", NULL},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_report(Options *options, G_GNUC_UNUSED const char *operand, GError **error)
{
    if (!options->output)
        return fail(error, "report needs a place for the page: -o FOLDER, or -o FILE.html");
    if (options->facts.fast)
        return fail(error, "report has no --fast: its findings need control flow and values");
    options->facts.thorough = options->facts.explain = options->front.marks = true;
    options->page = g_steal_pointer(&options->output);
    options->resolve =
        (ResolveOptions){.export_statics = true, .max_duplicates = RESOLVE_DEFAULT_MAX_DUPLICATES};
    return page_may_write(options->page, error);
}

static bool run_report(Report *report, const Filter *filter, const Options *options, GError **error)
{
    return page_write(report, filter, options->facts.entries, options->page, error);
}

/* ---- show ---- */

static void add_show(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"function", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->filter.function,
         "Only what concerns function NAME", "NAME"},
        {"marks", 0, 0, G_OPTION_ARG_NONE, &options->marks,
         "Load the program as check does, with what clang folds away", NULL},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_show(Options *options, const char *operand, GError **error)
{
    options->view = operand ? show_find_view(operand) : NULL;
    if (!options->view)
        return fail(error, "show needs a view before its inputs: %s", options->command->operand);
    if (options->summary && (GRAPHS >> options->format & 1))
        return fail(error, "--summary prints totals, as text or json, and draws no graph");
    options->front.marks = options->marks;
    options->skip_analysis = !options->view->needs_facts;
    return true;
}

static bool run_show(Report *report, const Filter *filter, const Options *options,
                     G_GNUC_UNUSED GError **error)
{
    options->view->show(report, filter);
    return true;
}

const Command *commands_all(void)
{
    static const Command commands[] = {
        {
            .name = "points-to",
            .purpose = "List what each read, write and call through a pointer can reach",
            .examples = "Examples:\n"
                        "  whither points-to build/ --function parse\n"
                        "  whither points-to *.c --at parse.c:88 --why -- -Iinclude",
            .formats = LISTS,
            .add_options = add_points_to,
            .prepare = prepare_points_to,
            .run = run_points_to,
        },
        {
            .name = "ask",
            .purpose = "Tell what is known of values before a line, or at each call of a function",
            .examples = "Examples:\n"
                        "  whither ask build/ --at list.c:42 --expr 'node->next' --by-context\n"
                        "  whither ask build/ --call strcpy",
            .formats = LISTS,
            .add_options = add_ask,
            .prepare = prepare_ask,
            .run = run_ask,
        },
        {
            .name = "check",
            .purpose = "Prove each operation safe, or show how it fails",
            .examples =
                "Examples:\n"
                "  whither check build/\n"
                "  whither check *.c --kind out-of-bounds,use-after-free --all\n"
                "  whither check build/ --baseline known.json --format sarif -o check.sarif",
            .formats = LISTS | 1 << FORMAT_SARIF,
            .add_options = add_check,
            .prepare = prepare_check,
            .run = run_check,
        },
        {
            .name = "deps",
            .purpose = "List the inputs on which each output of a function depends",
            .examples = "Examples:\n"
                        "  whither deps build/ --entry step --delayed\n"
                        "  whither deps *.c --entry step --forbid 'radio_*:brake_*'",
            .formats = LISTS | GRAPHS,
            .add_options = add_deps,
            .prepare = prepare_deps,
            .run = run_deps,
        },
        {
            .name = "resolve",
            .purpose = "Rewrite the source so that pointers become the variables they point to",
            .examples = "Examples:\n"
                        "  whither resolve build/ > resolve.patch\n"
                        "  whither resolve *.c --function step --in-place -- -Iinclude",
            .formats = LISTS,
            .add_options = add_resolve,
            .prepare = prepare_resolve,
            .rewrites = true,
        },
        {
            .name = "instrument",
            .purpose = "Build an executable that records what the program does, for observe",
            .examples = "Example:\n"
                        "  whither instrument build/ -o watched --link='-lm -lz'\n"
                        "  WHITHER_PROFILE=runs ./watched input.txt",
            .formats = 1 << FORMAT_TEXT,
            .add_options = add_instrument,
            .prepare = prepare_instrument,
            .build = build_instrument,
        },
        {
            .name = "observe",
            .purpose = "Hold the analysis's facts against real runs",
            .examples = "Examples:\n"
                        "  whither observe *.c --run '-v input.txt' --link=-lm\n"
                        "  whither observe build/ --profile profile/ --invariants",
            .formats = LISTS,
            .add_options = add_observe,
            .prepare = prepare_observe,
            .run = run_observe,
        },
        {
            .name = "pmem",
            .purpose = "Tell which accesses touch persistent memory, and how often",
            .examples = "Examples:\n"
                        "  whither pmem build/ --profile runs\n"
                        "  whither pmem *.c --at map.c:52 --why",
            .formats = LISTS,
            .add_options = add_pmem,
            .prepare = prepare_points_to,
            .run = run_pmem,
        },
        {
            .name = "metrics",
            .purpose = "Measure complexity, and bound loops, stack and heap",
            .examples = "Examples:\n"
                        "  whither metrics build/\n"
                        "  whither metrics *.c --entry control_step --function control_step",
            .formats = LISTS,
            .add_options = add_metrics,
            .prepare = prepare_metrics,
            .run = run_metrics,
        },
        {
            .name = "report",
            .purpose = "Write all of it as a page to browse",
            .examples = "Examples:\n"
                        "  whither report build/ -o report && xdg-open report/index.html\n"
                        "  whither report *.c --profile runs -o report.html",
            .formats = LISTS,
            .add_options = add_report,
            .prepare = prepare_report,
            .run = run_report,
        },
        {
            .name = "show",
            .operand = "ir|cfg|calls|pointers|memssa",
            .purpose = "Show the IR, the control flow, the calls, the pointers or memory SSA",
            .examples =
                "Example:\n  whither show calls build/ --format dot | dot -Tsvg > calls.svg",
            .formats = LISTS | GRAPHS,
            .add_options = add_show,
            .prepare = prepare_show,
            .run = run_show,
        },
        {0},
    };
    return commands;
}

bool commands_start_at_main(const Options *options)
{
    return !options->facts.entries ||
           g_strv_contains((const char *const *)options->facts.entries, "main");
}

void commands_clear(Options *options)
{
    g_free(options->filter.file);
    g_free(options->filter.function);
    g_strfreev(options->profiles);
    g_strfreev(options->runs);
    g_free(options->at);
    g_free(options->line);
    g_free(options->points_to.target);
    g_strfreev(options->ask.calls);
    g_strfreev(options->ask.expressions);
    g_free(options->baseline);
    g_free(options->check.new_baseline);
    g_clear_pointer(&options->check.baseline, baseline_free);
    g_strfreev(options->kinds);
    g_strfreev(options->no_kinds);
    g_strfreev(options->deps.from);
    g_strfreev(options->deps.to);
    g_strfreev(options->deps.forbid);
    g_strfreev(options->deps.forbid_files);
    g_strfreev(options->calibration);
    g_strfreev(options->link);
    g_strfreev(options->resolve.functions);
    g_free(options->max_duplicates);
    g_free(options->tree);
    g_free(options->page);
}
