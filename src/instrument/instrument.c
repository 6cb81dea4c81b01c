/* Compiles each unit again, adds the hooks, and links the units with the runtime.
 *
 * Only the runtime is optimised. The program's code is generated as at -O0, so it tolerates what
 * a plain build tolerates, and each of its slots and calls stays where the IR has it. */
#include "instrument/instrument.h"

#include "base/error.h"
#include "base/interrupts.h"
#include "front/compile.h"
#include "instrument/runtime_files.h"
#include "instrument/unit.h"
#include "lower/module.h"

#include <errno.h>
#include <fcntl.h>
#include <llvm-c/BitWriter.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Makes one object file: of a unit, or of the runtime. */
typedef struct {
    const Source *source;
    uint32_t unit;
    char *input, *object;
    GError *error;
} Job;

typedef struct {
    const IrProgram *program;
    const char *folder;
    VEC(Job) jobs;
    int next_job;
} Build;

static bool check_target(const IrProgram *program, GError **error)
{
    struct utsname host;
    uname(&host);
    if (!g_str_equal(host.machine, "x86_64") && !g_str_equal(host.machine, "aarch64"))
        return fail(error, "recording needs an x86_64 or aarch64 machine, not %s", host.machine);
    const char *triple = ir_text(program, program->triple);
    bool native = g_str_has_prefix(triple, host.machine) && strstr(triple, "-linux") &&
                  program->pointer_size == sizeof(void *);
    return native || !*triple ||
           fail(error,
                "the program is compiled for %s, but a recording executable runs on this machine "
                "(%s Linux); leave out the flags that choose the target",
                triple, host.machine);
}

static bool check_main(const IrProgram *program, char **link, GError **error)
{
    VEC_EACH(symbol, &program->symbols)
        if (symbol->linkage != IR_STATIC && symbol->linkage != IR_DECLARED &&
            g_str_equal(ir_text(program, symbol->link_name), "main"))
            return true;
    return link ||
           fail(error, "no input defines main; add one that calls the code that you want to run");
}

/* Ends `command`. If clang fails, the message is `problem` and what clang said. */
static bool run_clang(GStrvBuilder *command, const char *problem, GError **error)
{
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_autofree char *said = NULL;
    int status = 0;
    pid_t self = getpid();
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      die_with_parent, &self, NULL, &said, &status, error))
        return false;
    const char *hint = strstr(said, "undefined reference")
                           ? "\nName the libraries that it needs, as in --link='-lm -lz'."
                           : "";
    return status == 0 || fail(error, "%s:\n%s%s", problem, g_strchomp(said), hint);
}

static bool write_bitcode(const Source *source, const char *path, GError **error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return fail(error, "cannot write %s: %s", path, g_strerror(errno));
    g_auto(Compilation) compilation = {0};
    bool ok = compile_to_bitcode(source, file, &compilation, error);
    close(file);
    return ok;
}

static bool add_hooks(const Build *build, const Job *job, GError **error)
{
    const Source *source = job->source;
    if (source->kind != SOURCE_LLVM && !write_bitcode(source, job->input, error))
        return false;
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = lower_read_module(
        context, source->kind == SOURCE_LLVM ? source->path : job->input, source->name, error);
    if (module)
        unit_instrument(build->program, job->unit, module);
    bool ok = module && (LLVMWriteBitcodeToFile(module, job->input) == 0 ||
                         fail(error, "cannot write %s", job->input));
    LLVMContextDispose(context);
    return ok;
}

static bool run_job(const Build *build, const Job *job, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, compile_clang(), "-w", "-fPIE", "-fno-crash-diagnostics", "-c",
                            job->input, "-o", job->object, NULL);
    if (!job->source) {
        /* Without builtins, no loop becomes a call of what may be the program's own function. */
        g_strv_builder_add_many(command, "-O2", "-ftls-model=local-exec", "-fno-strict-aliasing",
                                "-falign-functions=64", "-fno-builtin", "-D_GNU_SOURCE", NULL);
        return run_clang(command, "the runtime does not compile", error);
    }
    g_strv_builder_add_many(command, "-O0", "-Xclang", "-disable-llvm-passes", NULL);
    g_autofree char *problem = g_strdup_printf("%s: cannot generate code", job->source->name);
    return add_hooks(build, job, error) && run_clang(command, problem, error);
}

static void *work(void *data)
{
    Build *build = data;
    for (uint32_t i; (i = (uint32_t)g_atomic_int_add(&build->next_job, 1)) < build->jobs.count;)
        run_job(build, &build->jobs.items[i], &build->jobs.items[i].error);
    return NULL;
}

static bool run_jobs(Build *build, unsigned threads, GError **error)
{
    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    for (unsigned i = 1; i < MIN(threads, build->jobs.count); i++)
        g_ptr_array_add(workers, g_thread_new("instrument", work, build));
    work(build);
    for (guint i = 0; i < workers->len; i++)
        g_thread_join(workers->pdata[i]);
    VEC_EACH(job, &build->jobs) {
        if (job->error) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            return false;
        }
    }
    return true;
}

/* The linker's messages name the object, so it is called after its source. */
static void add_job(Build *build, const Source *source, char *input)
{
    uint32_t index = build->jobs.count;
    g_autofree char *name = g_path_get_basename(source ? source->path : input);
    char *object = g_strdup_printf("%s/%u-%.100s.o", build->folder, index, name);
    vec_push(&build->jobs, (Job){source, index, input, object, NULL});
}

static bool write_text(const Build *build, const char *name, const char *text, gssize size,
                       GError **error)
{
    g_autofree char *path = g_build_filename(build->folder, name, NULL);
    return g_file_set_contents_full(path, text, size, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* The runtime is compiled as one file, so that its hooks can inline their searches. */
static bool plan(Build *build, const GPtrArray *sources, GError **error)
{
    for (guint i = 0; i < sources->len; i++)
        add_job(build, sources->pdata[i], g_strdup_printf("%s/%u.bc", build->folder, i));
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const RuntimeFile *file = RUNTIME_FILES; file->name; file++) {
        if (!write_text(build, file->name, file->text, (gssize)file->size, error))
            return false;
        g_string_append_printf(whole, "#include \"%s\"\n", file->name);
    }
    add_job(build, NULL, g_build_filename(build->folder, "runtime.c", NULL));
    return write_text(build, "runtime.c", whole->str, -1, error);
}

static char **split_flags(char **link, GError **error)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (; link && *link; link++) {
        g_auto(GStrv) words = NULL;
        if (!(*link)[strspn(*link, " \t\r\n")])
            continue;
        if (!g_shell_parse_argv(*link, NULL, &words, error)) {
            g_prefix_error(error, "--link: ");
            return NULL;
        }
        g_strv_builder_addv(flags, (const char **)words);
    }
    return g_strv_builder_end(flags);
}

static bool link_objects(const Build *build, const char *output, char **flags, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, compile_clang(), "-pthread", "-o", output, NULL);
    VEC_EACH(job, &build->jobs)
        g_strv_builder_add(command, job->object);
    g_strv_builder_addv(command, (const char **)flags);
    /* Clang turns some arithmetic into calls of the maths library. */
    g_strv_builder_add_many(command, "-Wl,--as-needed", "-lm", NULL);
    return run_clang(command, "the program does not link", error);
}

static void build_clear(Build *build)
{
    VEC_EACH(job, &build->jobs) {
        g_free(job->input);
        g_free(job->object);
        g_clear_error(&job->error);
    }
    vec_free(&build->jobs);
}

bool instrument_build(const IrProgram *program, const GPtrArray *sources,
                      const InstrumentOptions *options, GError **error)
{
    g_auto(GStrv) flags = split_flags(options->link, error);
    if (!flags || !check_target(program, error) ||
        !check_main(program, *flags ? flags : NULL, error))
        return false;
    g_autoptr(TemporaryFolder) folder = temporary_folder_new(error);
    if (!folder)
        return false;
    Build build = {.program = program, .folder = folder->path};
    bool ok = plan(&build, sources, error) && run_jobs(&build, options->jobs, error) &&
              link_objects(&build, options->output, flags, error);
    build_clear(&build);
    return ok;
}
