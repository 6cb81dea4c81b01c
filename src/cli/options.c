/* Parses the options that all commands share.
 *
 * Names are taken as G_OPTION_ARG_FILENAME, which passes bytes on whatever the locale. */
#include "cli/options.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/complete.h"
#include "cli/manual.h"
#include "cli/synopsis.h"

#include <string.h>
#include <unistd.h>

#define DEFAULT_LIMIT 20
#define MOST_CONTEXT_SITES 1000

/* Options as they were typed, before they are checked. */
typedef struct {
    char **folders;
    char *format, *color, *context;
    int jobs;
    gboolean fast, thorough, no_cache, help, version;
} Typed;

static void typed_clear(Typed *typed)
{
    g_strfreev(typed->folders);
    g_free(typed->format);
    g_free(typed->color);
    g_free(typed->context);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static const char *format_name(Format format)
{
    static const char *const names[FORMAT_COUNT] = {"text", "json", "dot", "mermaid", "sarif"};
    return names[format];
}

static char *list_formats(const Command *command)
{
    GString *list = g_string_new(NULL);
    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (command->formats >> format & 1)
            g_string_append_printf(list, "%s%s", list->len ? "|" : "", format_name(format));
    return g_string_free(list, false);
}

static char *overview(void)
{
    GString *text = g_string_new("whither is a whole-program analyzer for C.\n\n"
                                 "Usage:\n  whither COMMAND [OPTION...] INPUT... "
                                 "[-- COMPILER-FLAG...]\n\nCommands:\n");
    for (const Command *command = commands_all(); command->name; command++)
        g_string_append_printf(text, "  %-12s%s\n", command->name, command->purpose);
    g_string_append(text, "\nINPUT is C files, .ll or .bc files, a compile_commands.json, or a "
                          "folder that holds one.\n"
                          "`whither COMMAND --help` lists the options; `whither --version` gives "
                          "the version.\n");
    return g_string_free(text, false);
}

static char *version(void)
{
    return g_strdup("whither " WHITHER_VERSION "\n");
}

static void add_shared(GOptionGroup *group, Options *options, Typed *typed)
{
    const GOptionArg word = G_OPTION_ARG_FILENAME;
    const GOptionArg words = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"project", 'p', 0, words, (void *)&typed->folders, "Read FOLDER/compile_commands.json",
         "FOLDER"},
        {"main", 0, 0, word, (void *)&options->front.main_file,
         "Of several programs, take the one with main in FILE", "FILE"},
        {"output", 'o', 0, word, (void *)&options->output, "Write the result to PATH", "PATH"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &typed->jobs,
         "Compile N files at a time (default: one per core)", "N"},
        {"no-cache", 0, 0, flag, &typed->no_cache, "Neither read nor write the cache", NULL},
        {"stats", 0, 0, flag, &options->stats, "Print sizes and times to standard error", NULL},
        {"quiet", 'q', 0, flag, &options->quiet, "Print no progress and no notes", NULL},
        {"color", 0, 0, word, (void *)&typed->color, "auto|always|never; alone, always", "WHEN"},
        {"help", 'h', 0, flag, &typed->help, "Print this help", NULL},
        {"version", 0, 0, flag, &typed->version, "Print the version", NULL},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

/* For the commands that analyse and report. */
static void add_analysis(GOptionGroup *group, Options *options, Typed *typed, const char *formats)
{
    const GOptionArg word = G_OPTION_ARG_FILENAME;
    const GOptionArg words = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"entry", 0, 0, words, (void *)&options->facts.entries,
         "Start execution at NAME, not at main; repeatable", "NAME"},
        {"models", 0, 0, words, (void *)&options->models,
         "Read models of functions without source; repeatable", "FILE"},
        {"context", 0, 0, word, (void *)&typed->context,
         "Tell calls apart by: none|N call sites|full (default: by budget)", "DEPTH"},
        {"fast", 0, 0, flag, &typed->fast, "Run the flow-insensitive analysis alone", NULL},
        {"thorough", 0, 0, flag, &typed->thorough,
         "Spend more time for sharper facts, as check always does", NULL},
        {"format", 0, 0, word, (void *)&typed->format, formats, "FORMAT"},
        {"summary", 0, 0, flag, &options->summary, "Print only the totals", NULL},
        {"limit", 0, 0, G_OPTION_ARG_INT, &options->limit,
         "In text, list N targets of a set (default: " G_STRINGIFY(DEFAULT_LIMIT) "; 0: all)", "N"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static GOptionContext *new_context(Options *options, Typed *typed, const char *formats)
{
    const Command *command = options->command;
    g_autofree char *name = g_strjoin(" ", "whither", command->name, command->operand, NULL);
    g_set_prgname(name);
    GOptionContext *context = g_option_context_new("INPUT... [-- COMPILER-FLAG...]");
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_summary(context, command->purpose);
    g_option_context_set_description(context, command->examples);
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);
    command->add_options(group, options);
    if (!command->build)
        add_analysis(group, options, typed, formats);
    add_shared(group, options, typed);
    g_option_context_set_main_group(context, group);
    return context;
}

char *options_help(const Command *command)
{
    Options unused = {.command = command};
    Typed untyped = {0};
    g_autofree char *formats = list_formats(command);
    g_autoptr(GOptionContext) context = new_context(&unused, &untyped, formats);
    return g_option_context_get_help(context, true, NULL);
}

static bool is_color_choice(const char *word)
{
    static const char *const choices[] = {"auto", "always", "never", NULL};
    return word && g_strv_contains(choices, word);
}

/* Sets the compiler's flags aside, and spells out -j4 and a bare --color for GLib. */
static char **own_words(Options *options, char **arguments)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (; *arguments && !g_str_equal(*arguments, "--"); arguments++) {
        const char *word = *arguments;
        if (g_str_has_prefix(word, "-j") && g_ascii_isdigit(word[2]))
            g_strv_builder_add_many(words, "-j", word + 2, NULL);
        else if (g_str_equal(word, "--color") && !is_color_choice(arguments[1]))
            g_strv_builder_add(words, "--color=always");
        else
            g_strv_builder_add(words, word);
    }
    options->front.flags = *arguments ? g_strdupv(arguments + 1) : NULL;
    return g_strv_builder_end(words);
}

static bool choose_format(Options *options, const char *name, const char *formats, GError **error)
{
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        options->format = format;
        if ((options->command->formats >> format & 1) &&
            (!name || g_str_equal(name, format_name(format))))
            return true;
    }
    return fail(error, "%s has no format '%s'; it has %s", options->command->name, name, formats);
}

static bool is_terminal(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool choose_color(Options *options, const char *when, GError **error)
{
    if (when && !is_color_choice(when))
        return fail(error, "--color takes auto, always or never, not '%s'", when);
    const char *unwanted = g_getenv("NO_COLOR");
    if (when && !g_str_equal(when, "auto"))
        options->color = g_str_equal(when, "always");
    else
        options->color = !options->output && is_terminal(STDOUT_FILENO) && !(unwanted && *unwanted);
    return true;
}

static bool choose_analysis(FactsOptions *facts, const Typed *typed, GError **error)
{
    const char *word = typed->context;
    guint64 sites = 0;
    if (word && typed->fast)
        return fail(error, "--fast has no contexts; leave out either it or --context");
    if (word && !g_str_equal(word, "none") && !g_str_equal(word, "full") &&
        !g_ascii_string_to_unsigned(word, 10, 0, MOST_CONTEXT_SITES, &sites, NULL))
        return fail(error, "--context takes none, full or a number up to %d, not '%s'",
                    MOST_CONTEXT_SITES, word);
    if (typed->thorough && typed->fast)
        return fail(error, "--fast and --thorough are opposites; give one of them");
    facts->fast = typed->fast;
    facts->thorough = typed->thorough;
    facts->depth = !word ? DEPTH_AUTO : g_str_equal(word, "full") ? DEPTH_FULL : (uint32_t)sites;
    return true;
}

static bool choose_inputs(Options *options, const Typed *typed, char **words, GError **error)
{
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    g_strv_builder_addv(inputs, (const char **)words);
    if (typed->folders)
        g_strv_builder_addv(inputs, (const char **)typed->folders);
    options->front.inputs = g_strv_builder_end(inputs);
    options->front.jobs = (unsigned)typed->jobs;
    options->front.use_cache = !typed->no_cache;
    options->front.show_progress = !options->quiet && is_terminal(STDERR_FILENO);
    if (typed->jobs < 1)
        return fail(error, "-j needs a number from 1 up, not %d", typed->jobs);
    return options->front.inputs[0] ||
           fail(error, "no input: name C files, or a folder with a compile_commands.json");
}

static void explain_unknown_option(const Command *command, GError **error)
{
    const char *option = strrchr((*error)->message, ' ');
    if (!g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION) || !option)
        return;
    g_autoptr(GError) original = g_steal_pointer(error);
    g_autofree char *guess = synopsis_guess_option(command, option + 1);
    const char *hint =
        g_str_has_prefix(option, " --") ? "" : "; flags for the compiler go after --";
    fail(error, "unknown option%s%s", option, guess ? guess : hint);
}

static bool parse_command(Options *options, char **arguments, GError **error)
{
    const Command *command = options->command;
    g_auto(Typed) typed = {.jobs = (int)g_get_num_processors()};
    g_autofree char *formats = list_formats(command);
    g_autoptr(GOptionContext) context = new_context(options, &typed, formats);
    g_auto(GStrv) words = own_words(options, arguments);
    if (!g_option_context_parse_strv(context, &words, error)) {
        explain_unknown_option(command, error);
        return false;
    }
    if (typed.help || typed.version) {
        options->reply = typed.help ? options_help(command) : version();
        return true;
    }
    if (options->limit < 0)
        return fail(error, "--limit needs a number from 0 up, not %d", options->limit);
    char **rest = words + 1;
    const char *operand = command->operand && *rest ? *rest++ : NULL;
    return choose_format(options, typed.format, formats, error) &&
           choose_color(options, typed.color, error) &&
           choose_analysis(&options->facts, &typed, error) &&
           command->prepare(options, operand, error) && choose_inputs(options, &typed, rest, error);
}

static const Command *find_command(const char *name)
{
    for (const Command *command = commands_all(); command->name; command++)
        if (g_str_equal(name, command->name))
            return command;
    return NULL;
}

static bool refuse_command(const char *word, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Command *command = commands_all(); command->name; command++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", command->name);
    if (!word)
        return fail(error, "a command is needed: %s", names->str);
    g_autofree char *guess = synopsis_guess_command(word);
    if (guess)
        return fail(error, "'%s' is no command%s", word, guess);
    return fail(error, "'%s' is no command; begin with one of %s", word, names->str);
}

bool options_parse(Options *options, char **arguments, GError **error)
{
    *options = (Options){.limit = DEFAULT_LIMIT};
    const char *first = arguments[0];
    if (!first)
        return refuse_command(NULL, error);
    options->command = find_command(first);
    if (options->command)
        return parse_command(options, arguments, error);
    if (g_str_equal(first, "help") && arguments[1])
        return options_parse(options, (char *[]){arguments[1], "--help", NULL}, error);
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, first))
        options->reply = overview();
    else if (g_str_equal(first, "--version"))
        options->reply = version();
    else if (g_str_equal(first, "--complete"))
        options->reply = complete_word(arguments + 1);
    else if (g_str_equal(first, "--manual"))
        options->reply = manual_sections();
    return options->reply || refuse_command(first, error);
}

void options_clear(Options *options)
{
    commands_clear(options);
    g_free(options->reply);
    g_strfreev(options->front.inputs);
    g_strfreev(options->front.flags);
    g_free((char *)options->front.main_file);
    g_strfreev(options->facts.entries);
    g_strfreev(options->models);
    g_free(options->output);
}
