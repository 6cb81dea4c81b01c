/* Opens folders and compilation databases.
 *
 * Every file that is named ends up as a source, in a note or in an error. */
#include "front/inputs.h"

#include "base/error.h"
#include "front/flags.h"
#include "front/source.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    GPtrArray *sources;
    Flags user;       /* What follows "--". */
    GPtrArray *not_c; /* Names, for a note. */
} Collector;

static void add_once(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
}

static void add_copies(GPtrArray *to, const GPtrArray *from)
{
    for (guint i = 0; i < from->len; i++)
        g_ptr_array_add(to, g_strdup(from->pdata[i]));
}

static bool same_flags(const GPtrArray *a, const GPtrArray *b)
{
    for (guint i = 0; a->len == b->len && i < a->len; i++)
        if (!g_str_equal(a->pdata[i], b->pdata[i]))
            return false;
    return a->len == b->len;
}

/* Takes over `source`. */
static void add_source(Collector *collector, Source *source)
{
    add_copies(source->flags, collector->user.kept);
    g_ptr_array_add(collector->sources, source);
}

static SourceKind kind_of(const char *file, const char *language)
{
    if (!language)
        return source_kind(file);
    if (g_str_equal(language, "c"))
        return SOURCE_C;
    return g_str_equal(language, "cpp-output") ? SOURCE_PREPROCESSED : SOURCE_OTHER;
}

/* ---- Compilation databases ---- */

static const char *string_at(const json_t *entry, const char *key)
{
    return json_string_value(json_object_get(entry, key));
}

static char **command_of(const json_t *entry, GError **error)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = string_at(entry, "command");
    g_auto(GStrv) words = NULL;
    if (json_array_size(arguments)) {
        words = g_new0(char *, json_array_size(arguments) + 1);
        for (size_t i = 0; i < json_array_size(arguments); i++) {
            words[i] = g_strdup(json_string_value(json_array_get(arguments, i)));
            if (!words[i]) {
                fail(error, "\"arguments\" must hold only strings");
                return NULL;
            }
        }
    } else if (!command) {
        fail(error, "it needs a list \"arguments\" or a string \"command\"");
    } else if (!g_shell_parse_argv(command, NULL, &words, error)) {
        g_prefix_error(error, "cannot split \"command\": ");
    }
    return g_steal_pointer(&words);
}

/* Relative to the database's own folder, `base`. */
static char *directory_of(const json_t *entry, const char *base, GError **error)
{
    const char *listed = string_at(entry, "directory");
    g_autofree char *path = path_from(base, listed ? listed : ".");
    char *real = realpath(path, NULL);
    if (!real)
        fail(error, "its directory %s: %s", path, g_strerror(errno));
    return real;
}

static bool add_entry(Collector *collector, const json_t *entry, const char *base, GError **error)
{
    const char *file = string_at(entry, "file");
    if (!file)
        return fail(error, "it needs a string \"file\"");
    g_auto(GStrv) words = command_of(entry, error);
    g_autofree char *directory = words ? directory_of(entry, base, error) : NULL;
    if (!directory)
        return false;

    g_auto(Flags) flags = {0};
    g_autoptr(GError) flaw = NULL;
    flags_add_command(&flags, words, directory, &flaw);
    SourceKind kind = kind_of(file, flags.language);
    if (kind == SOURCE_OTHER) {
        /* Its flags do not matter, and the response files of C++ modules may not exist yet. */
        g_autofree char *path = path_from(directory, file);
        g_ptr_array_add(collector->not_c, path_for_message(path));
        return true;
    }
    if (flaw)
        return fail(error, "%s", flaw->message);

    Source *source = source_new(kind, directory, file, error);
    if (!source)
        return false;
    add_copies(source->flags, flags.kept);
    const char *output = flags.output ? flags.output : string_at(entry, "output");
    if (output)
        g_ptr_array_add(source->outputs, g_canonicalize_filename(output, directory));
    add_source(collector, source);
    return true;
}

static bool add_database(Collector *collector, const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *text = read_text(path, &length, error);
    if (!text)
        return false;
    json_error_t flaw;
    json_auto_t *entries = json_loadb(text, length, 0, &flaw);
    if (!entries)
        return fail(error, "%s:%d:%d: invalid JSON: %s", path, flaw.line, flaw.column, flaw.text);
    if (!json_is_array(entries))
        return fail(error, "%s: not a compilation database, which is a list of commands", path);

    g_autofree char *base = g_path_get_dirname(path);
    guint skipped = collector->not_c->len;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!add_entry(collector, json_array_get(entries, i), base, error)) {
            g_prefix_error(error, "%s: entry %zu: ", path, i + 1);
            return false;
        }
    }
    if (collector->not_c->len - skipped == json_array_size(entries))
        return fail(error, "%s: lists no C file", path);
    return true;
}

/* ---- What the user names ---- */

static bool add_folder(Collector *collector, const char *folder, GError **error)
{
    static const char *const places[] = {"compile_commands.json", "build/compile_commands.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return add_database(collector, path, error);
    }
    return fail(error,
                "%s: no compile_commands.json here or in build/; name the C files, or write one "
                "with 'cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON' or 'bear -- make'",
                folder);
}

static bool add_input(Collector *collector, const char *input, const char *here, GError **error)
{
    struct stat status;
    if (stat(input, &status) != 0)
        return fail(error, "%s: %s", input, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return add_folder(collector, input, error);
    /* FILE.C is C++ in a build's commands, but whoever names it here means C. */
    g_autofree char *lowercase = g_ascii_strdown(input, -1);
    if (g_str_has_suffix(lowercase, ".json"))
        return add_database(collector, input, error);

    SourceKind kind = source_kind(lowercase);
    if (kind != SOURCE_LLVM)
        kind = kind_of(lowercase, collector->user.language);
    if (kind == SOURCE_OTHER)
        return fail(error, "%s: not a .c, .i, .ll, .bc or .json file; if it is C, add '-- -x c'",
                    input);
    Source *source = source_new(kind, here, input, error);
    if (source)
        add_source(collector, source);
    return source != NULL;
}

/* The user's relative paths start where whither runs, which is not where a database's do. */
static void anchor_paths(GPtrArray *flags, const char *here)
{
    static const char *const options[] = {"-I",         "-isystem",  "-iquote",  "-idirafter",
                                          "--sysroot=", "--sysroot", "-imacros", "-include"};
    for (guint i = 0; i < flags->len; i++) {
        size_t k = 0;
        while (k < G_N_ELEMENTS(options) && !g_str_has_prefix(flags->pdata[i], options[k]))
            k++;
        if (k == G_N_ELEMENTS(options))
            continue;
        const char *prefix = options[k];
        if (g_str_equal(flags->pdata[i], prefix) && i + 1 < flags->len) {
            prefix = "";
            i += i + 2 < flags->len && g_str_equal(flags->pdata[i + 1], "-Xclang") ? 2 : 1;
        }
        char *word = flags->pdata[i];
        g_autofree char *path = path_from(here, word + strlen(prefix));
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            flags->pdata[i] = g_strconcat(prefix, path, NULL);
            g_free(word);
        }
    }
}

static bool add_inputs(Collector *collector, const FrontOptions *options, GError **error)
{
    g_autofree char *here = g_get_current_dir();
    if (!flags_add(&collector->user, options->flags, here, error))
        return false;
    if (collector->user.operand)
        return fail(error, "%s is no compiler flag; inputs go before '--'",
                    collector->user.operand);
    anchor_paths(collector->user.kept, here);
    for (char **input = options->inputs; input && *input; input++)
        if (!add_input(collector, *input, here, error))
            return false;
    return collector->sources->len > 0 || fail(error, "no input files");
}

/* ---- Files that are listed more than once ---- */

static char *target_of_main(const GPtrArray *sources, const char *main_file)
{
    for (guint i = 0; main_file && i < sources->len; i++)
        if (source_is_called(sources->pdata[i], main_file))
            return source_target(sources->pdata[i]);
    return NULL;
}

/* Keeps each file's first entry, or the one for the chosen program's target, with the outputs of
 * all. `ambiguous` gets the names of files whose flags had to be guessed. */
static GPtrArray *without_repeats(GPtrArray *sources, const char *main_file, GPtrArray *ambiguous)
{
    g_autofree char *target = target_of_main(sources, main_file);
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sources->len; i++) {
        Source *source = sources->pdata[i];
        const Source *rival = g_hash_table_lookup(chosen, source->path);
        if (!rival || (source_in_target(source, target) && !source_in_target(rival, target)))
            g_hash_table_insert(chosen, source->path, source);
    }
    GPtrArray *unique = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    for (guint i = 0; i < sources->len; i++) {
        Source *source = sources->pdata[i];
        Source *winner = g_hash_table_lookup(chosen, source->path);
        if (winner == source) {
            g_ptr_array_add(unique, g_steal_pointer(&sources->pdata[i]));
            continue;
        }
        if (!same_flags(winner->flags, source->flags) &&
            source_in_target(winner, target) == source_in_target(source, target))
            add_once(ambiguous, winner->name);
        add_copies(winner->outputs, source->outputs);
    }
    return unique;
}

static void note_files(GPtrArray *notes, const char *remark, const GPtrArray *names)
{
    g_autofree char *list = list_for_message(names);
    if (names->len)
        g_ptr_array_add(notes, g_strdup_printf("%s: %s", remark, list));
}

GPtrArray *inputs_collect(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                          GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GPtrArray) not_c = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ambiguous = g_ptr_array_new_with_free_func(g_free);
    Collector collector = {.sources = sources, .not_c = not_c};
    bool ok = add_inputs(&collector, options, error);
    flags_clear(&collector.user);
    if (!ok)
        return NULL;
    GPtrArray *unique = without_repeats(sources, options->main_file, ambiguous);
    stats->skipped = not_c->len;
    g_autofree char *skipped = g_strdup_printf(
        "left out %u %s not C", not_c->len, not_c->len == 1 ? "entry that is" : "entries that are");
    note_files(notes, skipped, not_c);
    note_files(notes, "listed again with other flags, so the first entry is used", ambiguous);
    return unique;
}
