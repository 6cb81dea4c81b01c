/* Runs clang on one C file. Its outputs go to files in memory, and it dies with its parent. */
#include "front/compile.h"

#include "base/error.h"
#include "base/interrupts.h"
#include "front/flags.h"
#include "lower/lower.h"
#include "preload/server.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPENDENCY_FD 3
G_STATIC_ASSERT(DEPENDENCY_FD == SERVER_DEPENDENCIES);

#define SANITIZERS                                                                       \
    "implicit-unsigned-integer-truncation,implicit-signed-integer-truncation,"           \
    "implicit-integer-sign-change,implicit-bitfield-conversion,array-bounds,shift-base," \
    "shift-exponent,integer-divide-by-zero,float-cast-overflow"

/* These follow the project's flags, and so override them. */
/* clang-format off */
static const char *const own_flags[] = {
    /* -O0 would drop inline bodies, lifetimes and __builtin_expect; no optimisation runs. */
    "-g", "-O1", "-Xclang", "-disable-llvm-passes",
    /* Keep the C library's headers from replacing the calls that the user wrote. */
    "-U__OPTIMIZE__", "-D__NO_INLINE__", "-U_FORTIFY_SOURCE",
    "-fno-strict-aliasing", "-fno-discard-value-names",
    /* Unlike -w, this also accepts old C, such as implicit declarations. */
    "-Wno-everything",
    "-fintegrated-cc1", "-fno-crash-diagnostics", "-fno-color-diagnostics", "-ferror-limit=5",
};
static const char *const output_flags[] = {
    /* The cache needs the headers that were read and the folders that were searched. */
    "-MD", "-MT", "unit", "-MF", ("/dev/fd/" G_STRINGIFY(DEPENDENCY_FD)), "-Xclang", "-v",
    /* Nothing depends on the order of a value's uses, which is slow to write and to restore. */
    "-c", "-emit-llvm", "-Xclang", "-no-emit-llvm-uselists", "-o", "-",
};
static const char *const check_flags[] = {
    /* Past the driver, which knows sanitizers only for targets that have their library. */
    "-Xclang", "-fsanitize=" SANITIZERS, "-Xclang", "-fsanitize-recover=" SANITIZERS,
    "-Xclang", "-fsanitize-undefined-strip-path-components=1",
    "-Winteger-overflow", "-Wunreachable-code", "-fno-caret-diagnostics",
};
/* clang-format on */

typedef enum {
    PARSE,
    COMPILE,
    COMPILE_WITH_CHECKS,
} Purpose;

void compilation_clear(Compilation *compilation)
{
    g_clear_pointer(&compilation->rejected, g_ptr_array_unref);
    g_clear_pointer(&compilation->files, g_ptr_array_unref);
    g_clear_pointer(&compilation->search, g_ptr_array_unref);
    warnings_clear(&compilation->warnings);
}

const char *compile_clang(void)
{
    const char *chosen = g_getenv("WHITHER_CLANG");
    return chosen && *chosen ? chosen : WHITHER_CLANG;
}

Server *compile_start_server(void)
{
    return g_str_equal(compile_clang(), WHITHER_CLANG) ? server_start(WHITHER_CLANG) : NULL;
}

static char *read_all(int file)
{
    g_autoptr(GBytes) bytes = file_bytes(file);
    gsize size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return g_strndup(text ? text : "", size);
}

static void add_all(GStrvBuilder *command, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_strv_builder_add(command, words[i]);
}

/* Checks name their file in a string, which a literal with the same text would share, losing its
 * own position. Theirs lacks the first folder, so a bare name gets two that __FILE__ leaves out. */
static void add_checked_file(GStrvBuilder *command, const char *spelling)
{
    if (strpbrk(spelling, "/=")) {
        g_strv_builder_add(command, spelling);
        return;
    }
    g_autofree char *longer = g_strconcat("././", spelling, NULL);
    g_autofree char *map = g_strconcat("-fmacro-prefix-map=", longer, "=", spelling, NULL);
    g_strv_builder_add_many(command, map, "-fmacro-prefix-map=././=./", "-fno-file-reproducible",
                            longer, NULL);
}

static char **command_for(const char *clang, const Source *source, const GPtrArray *flags,
                          Purpose purpose, bool ctype_calls)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, clang, "-fcommon", NULL);
    if (purpose == COMPILE_WITH_CHECKS) /* By default, no array that ends a struct is checked. */
        g_strv_builder_add(command, "-fstrict-flex-arrays=1");
    add_all(command, (const char *const *)flags->pdata, flags->len);
    add_all(command, own_flags, G_N_ELEMENTS(own_flags));
    if (ctype_calls)
        g_strv_builder_add(command, "-D__NO_CTYPE");
    if (purpose == PARSE)
        g_strv_builder_add_many(command, "-Xclang", "-working-directory", "-Xclang",
                                source->directory, NULL);
    else
        add_all(command, output_flags, G_N_ELEMENTS(output_flags));
    g_strv_builder_add_many(command, "-fdebug-compilation-dir", source->directory, "-x",
                            source->kind == SOURCE_C ? "c" : "cpp-output", NULL);
    if (purpose == COMPILE_WITH_CHECKS) {
        add_all(command, check_flags, G_N_ELEMENTS(check_flags));
        add_checked_file(command, source->spelling);
    } else {
        g_strv_builder_add(command, source->spelling);
    }
    return g_strv_builder_end(command);
}

char **compile_parse_command(const Source *source, const GPtrArray *rejected)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    for (guint i = 0; i < source->flags->len; i++)
        if (!rejected || !g_ptr_array_find_with_equal_func(
                             (GPtrArray *)rejected, source->flags->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(flags, source->flags->pdata[i]);
    /* The name only tells where the compiler's own headers are, which must match libclang. */
    return command_for(WHITHER_CLANG, source, flags, PARSE, false);
}

static void close_file(void *file)
{
    close(*(int *)file);
}

/* A name by which clang can open `file`, which stays open as long as `held` lives. */
static char *lend(int file, GArray *held)
{
    g_array_append_val(held, file);
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

/* Adds `option`, and as its value `prefix` and the path of a file in memory that holds `bytes`. */
static bool add_memory_file(GPtrArray *flags, const char *option, const char *prefix, GBytes *bytes,
                            GArray *held, GError **error)
{
    int file = scratch_copy(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (file < 0)
        return false;
    g_autofree char *name = lend(file, held);
    g_ptr_array_add(flags, g_strdup("-Xclang"));
    g_ptr_array_add(flags, g_strdup(option));
    g_ptr_array_add(flags, g_strdup("-Xclang"));
    g_ptr_array_add(flags, g_strconcat(prefix, name, NULL));
    return true;
}

static bool add_overlay(GPtrArray *flags, GHashTable *overlay, GArray *held, GError **error)
{
    static const char declaration[] =
        "__typeof__((char *)0 - (char *)0) " LOWER_PROBE "(long) __attribute__((__nothrow__));\n";
    g_autoptr(GBytes) header = g_bytes_new_static(declaration, strlen(declaration));
    bool ok = add_memory_file(flags, "-include", "", header, held, error);
    GHashTableIter files;
    void *path = NULL;
    void *bytes = NULL;
    g_hash_table_iter_init(&files, overlay);
    while (ok && g_hash_table_iter_next(&files, &path, &bytes)) {
        /* The flag ends the name at a semicolon, but clang knows a file under any of its names. */
        int original = strchr(path, ';') ? open(path, O_PATH | O_CLOEXEC) : -1;
        g_autofree char *name = original < 0 ? g_strdup(path) : lend(original, held);
        g_autofree char *prefix = g_strconcat(name, ";", NULL);
        ok = add_memory_file(flags, "-remap-file", prefix, bytes, held, error);
    }
    return ok;
}

typedef struct {
    int status; /* As from waitpid. */
    char *diagnostics, *dependencies;
} Run;

static void run_clear(Run *run)
{
    g_free(run->diagnostics);
    g_free(run->dependencies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool spawn_clang(char **command, const char *directory, ClangFiles files, int *status,
                        GError **error)
{
    const int target = DEPENDENCY_FD;
    pid_t self = getpid();
    GPid child = 0;
    if (!scratch_empty(files.output) || !scratch_empty(files.diagnostics) ||
        !scratch_empty(files.dependencies))
        return fail(error, "cannot write a file in memory: %s", g_strerror(errno));
    if (!g_spawn_async_with_pipes_and_fds(directory, (const char *const *)command, NULL,
                                          G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent, &self, -1,
                                          files.output, files.diagnostics, &files.dependencies,
                                          &target, 1, &child, NULL, NULL, NULL, error))
        return false;
    while (waitpid(child, status, 0) < 0 && errno == EINTR)
        continue;
    return true;
}

/* Fails only if clang cannot be started. */
static bool run_clang(char **command, const char *directory, const Server *server, int output,
                      Run *run, GError **error)
{
    g_auto(Descriptor) diagnostics = scratch_file(error);
    g_auto(Descriptor) dependencies = diagnostics < 0 ? -1 : scratch_file(error);
    if (dependencies < 0)
        return false;
    ClangFiles files = {output, diagnostics, dependencies};
    bool served = server && scratch_empty(output) &&
                  server_run(server, command + 1, directory, files, &run->status);
    if (!served && !spawn_clang(command, directory, files, &run->status, error))
        return false;
    run->diagnostics = read_all(diagnostics);
    run->dependencies = read_all(dependencies);
    return true;
}

/* Moves what -v prints out of the diagnostics, and its folders into `search`. */
static void take_search_list(char *diagnostics, GPtrArray *search)
{
    static const char last_line[] = "End of search list.\n";
    static const char missing[] = "ignoring nonexistent directory \"";
    char *start = strstr(diagnostics, "clang -cc1 version");
    char *end = start ? strstr(start, last_line) : NULL;
    if (!end)
        return;
    *end = '\0';
    g_auto(GStrv) lines = g_strsplit(start, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, missing) && g_str_has_suffix(*line, "\""))
            g_ptr_array_add(
                search, g_strndup(*line + strlen(missing), strlen(*line) - strlen(missing) - 1));
        else if (**line == ' ' && (*line)[1] != ' ')
            g_ptr_array_add(search, g_strdup(*line + 1));
    }
    end += strlen(last_line);
    memmove(start, end, strlen(end) + 1);
}

/* The prerequisites of a rule for make. */
static void read_dependencies(const char *rule, GPtrArray *files)
{
    g_autoptr(GString) file = g_string_new(NULL);
    const char *colon = strchr(rule, ':');
    for (const char *c = colon ? colon + 1 : ""; *c; c++) {
        if ((c[0] == '\\' && (c[1] == ' ' || c[1] == '#')) || (c[0] == '$' && c[1] == '$')) {
            g_string_append_c(file, *++c);
        } else if (*c != ' ' && *c != '\n' && !(c[0] == '\\' && c[1] == '\n')) {
            g_string_append_c(file, *c);
        } else if (file->len) {
            g_ptr_array_add(files, g_strdup(file->str));
            g_string_truncate(file, 0);
        }
    }
}

static bool report(const Source *source, Run *run, GError **error)
{
    if (WIFSIGNALED(run->status))
        return fail(error, "%s: clang was stopped: %s", source->name,
                    g_strsignal(WTERMSIG(run->status)));
    const char *hint = strstr(run->diagnostics, "' file not found")
                           ? "\nIf the build generates this header, build first; otherwise name "
                             "its folder with '-- -I FOLDER'."
                           : "";
    return fail(error, "%s does not compile:\n%s%s", source->name, g_strchomp(run->diagnostics),
                hint);
}

static bool compile(const Source *source, CompileOptions options, int output,
                    Compilation *compilation, GError **error)
{
    compilation->rejected = g_ptr_array_new_with_free_func(g_free);
    compilation->files = g_ptr_array_new_with_free_func(g_free);
    compilation->search = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *clang = g_find_program_in_path(compile_clang());
    if (!clang)
        return fail(error, "cannot run %s; install it, or set WHITHER_CLANG", compile_clang());
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < source->flags->len; i++)
        g_ptr_array_add(flags, g_strdup(source->flags->pdata[i]));
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(held, close_file);
    if (source->overlay && !add_overlay(flags, source->overlay, held, error))
        return false;

    /* Each further round has fewer flags. */
    for (;;) {
        g_auto(GStrv) command =
            command_for(clang, source, flags, options.checks ? COMPILE_WITH_CHECKS : COMPILE,
                        options.ctype_calls);
        g_auto(Run) run = {0};
        if (!run_clang(command, source->directory, options.server, output, &run, error)) {
            g_prefix_error(error, "%s: ", source->name);
            return false;
        }
        g_ptr_array_set_size(compilation->search, 0);
        take_search_list(run.diagnostics, compilation->search);
        if (run.status == 0) {
            read_dependencies(run.dependencies, compilation->files);
            if (options.checks)
                compilation->warnings = warnings_parse(run.diagnostics, source->directory);
            return true;
        }
        if (!flags_drop_rejected(flags, run.diagnostics, compilation->rejected))
            return report(source, &run, error);
    }
}

bool compile_to_bitcode(const Source *source, int output, Compilation *compilation, GError **error)
{
    return compile(source, (CompileOptions){0}, output, compilation, error);
}

bool compile_unit(const Source *source, CompileOptions options, int output,
                  Compilation *compilation, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (compile(source, options, output, compilation, &cause))
        return true;
    /* Without the warnings, and with the source lines, the message is every other command's. */
    g_auto(Compilation) plain = {0};
    if (!options.checks || compile_to_bitcode(source, output, &plain, error))
        g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}
