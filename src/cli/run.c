/* The pipeline. Notes and statistics go to standard error, so that results depend on the input
 * alone. */
#include "cli/run.h"

#include "base/error.h"
#include "cli/calibration.h"
#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/trial.h"
#include "clients/precision.h"
#include "deps/unroll.h"
#include "front/source.h"
#include "output/file.h"
#include "page/page.h"
#include "points/overrides.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Options *options;
    GTimer *timer;
    GString *times;
    FrontStats loaded;
    Models *models;
    IrProgram *program;
    GPtrArray *sources;
    Profile *profile;
    Facts *facts;
    Facts *thorough; /* Only where verdicts are needed and `facts` will not do. */
    Syntax *syntax;
    Resolver *resolver;
    SyntaxJoin *join; /* Once it is there, it owns `program`. */
    const Rewrite *rewrite;
    char *root;
    json_t *diff; /* The rewrite, for a page. */
    bool found;
} Run;

static Run run_new(const Options *options)
{
    return (Run){.options = options, .timer = g_timer_new(), .times = g_string_new(NULL)};
}

static void run_clear(Run *run)
{
    g_clear_pointer(&run->profile, profile_free);
    g_clear_pointer(&run->resolver, resolver_free);
    g_clear_pointer(&run->facts, facts_free);
    g_clear_pointer(&run->thorough, facts_free);
    if (!run->join)
        g_clear_pointer(&run->program, ir_program_free);
    g_clear_pointer(&run->join, syntax_join_free);
    g_clear_pointer(&run->syntax, syntax_free);
    g_free(run->root);
    g_clear_pointer(&run->sources, g_ptr_array_unref);
    models_free(run->models);
    g_string_free(run->times, true);
    g_timer_destroy(run->timer);
    json_decref(run->diff);
}

static void end_phase(Run *run, const char *name)
{
    g_string_append_printf(run->times, "time to %s: %.3f s\n", name,
                           g_timer_elapsed(run->timer, NULL));
    g_timer_start(run->timer);
}

static bool read_models(Run *run, GError **error)
{
    run->models = models_new();
    for (char **path = run->options->models; path && *path; path++)
        if (!models_load(run->models, *path, error))
            return false;
    end_phase(run, "read models");
    return true;
}

static void print_notes(const Run *run, const GPtrArray *notes)
{
    for (guint i = 0; !run->options->quiet && i < notes->len; i++)
        fprintf(stderr, "whither: note: %s\n", (const char *)notes->pdata[i]);
}

static bool load(Run *run, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const Options *options = run->options;
    FrontOptions front = options->front;
    bool recorded = options->command->build || options->runs || options->profiles;
    front.skips_digest = !recorded && !options->calibration;
    /* A profile has records of the look-ups, which must all find their place. */
    front.ctype_calls = options->facts.thorough && !recorded;
    run->program = front_load_sources(&front, &run->loaded, notes, &run->sources, error);
    if (run->program)
        print_notes(run, notes);
    if (run->program && run->options->calibration) {
        g_autoptr(IrProgram) first = run->program;
        run->program = calibration_load(first, &front, run->options->calibration, error);
    }
    end_phase(run, "load");
    return run->program != NULL;
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* In `-o *.c` the shell makes the first source the output, so C files are kept by name too. */
static bool check_output(const Run *run, GError **error)
{
    const char *path = run->options->output;
    struct stat file;
    if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    if (run->options->baseline && is_file(run->options->baseline, &file))
        return fail(error, "-o %s would overwrite the baseline", path);
    bool is_input = g_str_has_suffix(path, ".c") || g_str_has_suffix(path, "compile_commands.json");
    for (char **input = run->options->front.inputs; *input; input++)
        is_input |= is_file(*input, &file);
    for (char **input = run->options->models; input && *input; input++)
        is_input |= is_file(*input, &file);
    VEC_EACH(source, &run->program->files)
        is_input |= is_file(ir_text(run->program, source->path), &file);
    return !is_input || fail(error, "-o %s would overwrite a source file", path);
}

static bool open_profile(Run *run, GError **error)
{
    const Options *options = run->options;
    if (!options->runs && !options->profiles)
        return true;
    run->profile = options->runs ? trial_record(run->program, run->sources, options, error)
                                 : profile_open(run->program, options->profiles, error);
    end_phase(run, options->runs ? "record" : "read profiles");
    return run->profile != NULL;
}

static bool analyse(Run *run, GError **error)
{
    if (run->options->skip_analysis)
        return true;
    /* A rewrite must see all the code that it may change. */
    if (!run->join)
        overrides_apply(run->program, run->models);
    if (run->options->unroll)
        unroll_short_loops(run->program);
    run->facts = facts_new(run->program, run->models, &run->options->facts, error);
    FactsOptions thorough = run->options->facts;
    thorough.thorough = true;
    if (run->facts && run->options->needs_verdicts && !run->options->facts.thorough)
        run->thorough = facts_new(run->program, run->models, &thorough, NULL);
    end_phase(run, "analyse");
    return run->facts != NULL;
}

/* What accompanies a patch goes to standard error, after it. */
static bool report_rewrite(const Run *run, Report *report, GError **error)
{
    const Options *options = run->options;
    Resolved resolved = {run->rewrite, run->root, options->in_place || options->tree,
                         options->tree};
    g_autoptr(GString) aside = g_string_new(NULL);
    resolve_report(report, &resolved, &(Text){aside, options->color && isatty(STDERR_FILENO)});
    if (!file_write(NULL, report->text.bytes, error))
        return false;
    if (!options->quiet)
        fputs(aside->str, stderr);
    return true;
}

static bool answer(Run *run, GError **error)
{
    const Options *options = run->options;
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(Names) names = names_new(run->program, run->facts);
    g_autoptr(Sets) sets = sets_new(run->facts, names, (uint32_t)options->limit);
    g_autoptr(Lines) lines = lines_new();
    Report report = {
        .program = run->program,
        .facts = run->facts,
        .thorough = options->facts.thorough ? run->facts : run->thorough,
        .depth = &options->facts,
        .profile = run->profile,
        .rewrite = run->diff,
        .names = names,
        .sets = sets,
        .lines = lines,
        .format = options->format,
        .summary_only = options->summary,
        .limit = (uint32_t)options->limit,
        .text = {bytes, options->color},
    };
    g_auto(Filter) filter = {0};
    bool ok = run->rewrite ? report_rewrite(run, &report, error)
                           : filter_start(&filter, run->program, names, &options->filter, error) &&
                                 options->command->run(&report, &filter, options, error) &&
                                 file_write(options->output, bytes, error);
    run->found = report.found;
    end_phase(run, "report");
    return ok;
}

static bool build(Run *run, GError **error)
{
    bool ok = run->options->command->build(run->program, run->sources, run->options, error);
    end_phase(run, "build");
    return ok;
}

static bool check_sources(const Options *options, GError **error)
{
    for (char **input = options->front.inputs; *input; input++)
        if (source_kind(*input) == SOURCE_LLVM && !g_file_test(*input, G_FILE_TEST_IS_DIR))
            return fail(error, "%s: resolve needs C source, not LLVM code", *input);
    return true;
}

static bool parse(Run *run, GError **error)
{
    run->syntax = syntax_parse(run->sources, run->options->front.jobs, error);
    run->resolver = run->syntax ? resolver_new(run->syntax, &run->options->resolve, error) : NULL;
    end_phase(run, "parse");
    return run->resolver != NULL;
}

static bool probe(Run *run, GPtrArray *notes, GError **error)
{
    run->join = syntax_join(run->syntax, resolver_probes(run->resolver), run->options->front.jobs,
                            notes, error);
    run->program = run->join ? syntax_program(run->join) : NULL;
    end_phase(run, "probe");
    return run->join != NULL;
}

/* Bad input gets the message that it gets from every other command, if there is one. */
static void explain_failure(const Run *run, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    GError *plain = NULL;
    g_autoptr(IrProgram) program =
        front_load(&run->options->front, &(FrontStats){0}, notes, &plain);
    if (program) {
        print_notes(run, notes);
    } else {
        g_clear_error(error);
        g_propagate_error(error, plain);
    }
}

/* Only the program with probes is linked. */
static bool load_with_probes(Run *run, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    run->sources = front_sources(&run->options->front, &run->loaded, notes, error);
    if (!run->sources)
        return false;
    run->loaded.units = run->loaded.compiled = run->sources->len;
    g_autoptr(GPtrArray) repeated = g_ptr_array_new_with_free_func(g_free);
    if (!parse(run, error) ||
        !probe(run, run->options->front.main_file ? repeated : notes, error)) {
        explain_failure(run, error);
        return false;
    }
    print_notes(run, notes);
    return true;
}

static bool rewrite(Run *run, GError **error)
{
    run->rewrite = resolver_rewrite(run->resolver, run->join, run->facts);
    end_phase(run, "rewrite");
    bool ok = deliver(run->syntax, run->rewrite, run->options, &run->root, error);
    end_phase(run, "check and write");
    return ok;
}

static bool resolve(Run *run, GError **error)
{
    return check_sources(run->options, error) && load_with_probes(run, error) &&
           analyse(run, error) && rewrite(run, error);
}

/* The rewrite has a program and facts of its own. If it fails, the page says why. */
static json_t *diff_for_page(const Options *wanted)
{
    if (wanted->no_rewrite)
        return page_describe_rewrite(NULL, "--no-rewrite left it out");
    if (!commands_start_at_main(wanted))
        return page_describe_rewrite(
            NULL, "a rewrite must hold for every caller, and --entry leaves out main");
    Options options = *wanted;
    options.quiet = true;
    options.facts.thorough = options.facts.explain = options.front.marks = false;
    Run run = run_new(&options);
    g_autoptr(GError) error = NULL;
    json_t *diff = read_models(&run, &error) && resolve(&run, &error)
                       ? page_describe_rewrite(&(Resolved){run.rewrite, .root = run.root}, NULL)
                       : page_describe_rewrite(NULL, error->message);
    run_clear(&run);
    return diff;
}

static bool work(Run *run, GError **error)
{
    const Command *command = run->options->command;
    if (command->rewrites)
        return resolve(run, error) && answer(run, error);
    if (!load(run, error) || !check_output(run, error) || !open_profile(run, error))
        return false;
    if (run->options->page) {
        run->diff = diff_for_page(run->options);
        end_phase(run, "rewrite");
    }
    return command->build ? build(run, error) : analyse(run, error) && answer(run, error);
}

static void print_counters(const Counters *counters)
{
    VEC_EACH(counter, counters)
        fprintf(stderr, "%s: %" PRIu64 "\n", counter->name, counter->value);
}

static void print_stats(const Run *run)
{
    fprintf(stderr, "units: %u\ncompiled: %u\ncached: %u\nskipped: %u\n", run->loaded.units,
            run->loaded.compiled, run->loaded.cached, run->loaded.skipped);
    fprintf(stderr, "functions: %u\ninstructions: %u\n", run->program->functions.count - 1,
            run->program->insts.count - 1);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (run->facts) {
        Counters precision = precision_count(run->facts);
        print_counters(facts_counters(run->facts));
        print_counters(&precision);
        vec_free(&precision);
    }
    fprintf(stderr, "%speak memory: %ld MB\n", run->times->str, usage.ru_maxrss / 1024);
}

bool run_command(const Options *options, bool *found, GError **error)
{
    Run run = run_new(options);
    bool ok = read_models(&run, error) && work(&run, error);
    *found = run.found;
    if (ok && options->stats)
        print_stats(&run);
#ifndef __SANITIZE_ADDRESS__
    /* Taking the facts apart is slow, and the process is about to end. */
    run.facts = run.thorough = NULL;
#endif
    run_clear(&run);
    return ok;
}
