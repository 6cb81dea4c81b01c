/* One forked worker per source compiles and lowers it, so that a crash in LLVM ends only that.
 *
 * A worker answers in a file in memory: a message if it fails, or else the flags that clang
 * rejected, each ended by NUL, then another NUL, then the unit. The cache stores such answers.
 * Workers die with their parent, and the outcome does not depend on the order in which they end. */
#include "front/workers.h"

#include "base/error.h"
#include "front/cache.h"
#include "front/digest.h"
#include "ir/store.h"
#include "ir/verify.h"
#include "lower/lower.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_WITH_MESSAGE = 42, /* Unlike 1, with which LLVM exits on its own. */
    MAX_JOBS = 256,         /* Each holds a file descriptor. */
    SPARE_SECONDS = 3,
    SLOWEST_BYTES_PER_SECOND = 200000, /* A fiftieth of what is usual. */
};

typedef struct {
    const Source *source;
    pid_t worker; /* Zero unless it is running. */
    int answer;
    IrProgram *unit;
    GPtrArray *rejected;
} Job;

typedef struct {
    Job *jobs; /* In input order. */
    unsigned count, running, finished;
    Cache *cache;
    CompileOptions compile;
    bool skips_digest;
    GError *error;
    const Job *failed; /* The first that did. */
} Pool;

/* ---- In the worker ---- */

static bool write_answer(int answer, const GPtrArray *rejected, const IrProgram *unit)
{
    FILE *to = fdopen(answer, "w");
    bool ok = to != NULL;
    for (guint i = 0; ok && rejected && i < rejected->len; i++)
        ok = fputs(rejected->pdata[i], to) != EOF && fputc('\0', to) != EOF;
    return ok && fputc('\0', to) != EOF && ir_write(unit, to);
}

static IrProgram *compile_and_lower(const Source *source, CompileOptions options,
                                    Compilation *compilation, GError **error)
{
    int bitcode = scratch_file(error);
    if (bitcode < 0)
        return NULL;
    if (!compile_unit(source, options, bitcode, compilation, source->fallback ? NULL : error))
        return source->fallback ? compile_and_lower(source->fallback, options, compilation, error)
                                : NULL;
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", bitcode);
    return lower_marked_file(path, source->path, options.checks ? &compilation->warnings : NULL,
                             error);
}

/* Damaged bitcode may send LLVM round in circles, or still parse. Our verifier is much quicker
 * than LLVM's, and checks just what the analyses rely on. */
static IrProgram *lower_foreign(const Source *source, GError **error)
{
    rlim_t seconds = SPARE_SECONDS + (source->size / SLOWEST_BYTES_PER_SECOND);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
    g_autoptr(IrProgram) unit = lower_file(source->path, source->name, error);
    if (unit && !ir_verify(unit, error)) {
        g_prefix_error(error,
                       "%s: its code is invalid, so the file is probably damaged: ", source->name);
        return NULL;
    }
    return g_steal_pointer(&unit);
}

/* Frees nothing, as the process ends next. */
static bool work(const Pool *pool, const Job *job, GError **error)
{
    const Source *source = job->source;
    struct timespec start = cache_now();
    Compilation compilation = {0};
    IrProgram *unit = source->kind == SOURCE_LLVM
                          ? lower_foreign(source, error)
                          : compile_and_lower(source, pool->compile, &compilation, error);
    if (!unit)
        return false;
    if (source->kind != SOURCE_LLVM || !pool->skips_digest)
        unit->source_digest = digest_unit(source, &compilation);
    if (!write_answer(job->answer, compilation.rejected, unit))
        return fail(error, "%s: cannot hand over its code: %s", source->name, g_strerror(errno));
    g_autoptr(GBytes) answer =
        pool->cache && source->kind != SOURCE_LLVM ? file_bytes(job->answer) : NULL;
    if (answer)
        cache_put(pool->cache, source, &compilation, start, answer);
    return true;
}

G_NORETURN static void become_worker(const Pool *pool, const Job *job, pid_t parent)
{
    (void)signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    /* The parent reports a crash; LLVM's own last words would only confuse. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    GError *error = NULL;
    if (work(pool, job, &error))
        _exit(EXIT_SUCCESS);
    bool told = ftruncate(job->answer, 0) == 0 &&
                pwrite(job->answer, error->message, strlen(error->message), 0) > 0;
    _exit(told ? EXIT_WITH_MESSAGE : EXIT_FAILURE);
}

/* ---- In the parent ---- */

static bool read_answer(Job *job, GBytes *answer)
{
    gsize size = 0;
    const char *at = g_bytes_get_data(answer, &size);
    if (size == 0)
        return false;
    const char *end = at + size;
    g_ptr_array_set_size(job->rejected, 0);
    for (size_t length; at < end && *at; at += length + 1) {
        length = strnlen(at, (size_t)(end - at));
        g_ptr_array_add(job->rejected, g_strndup(at, length));
    }
    FILE *from = end - at > 1 ? fmemopen((void *)(at + 1), (size_t)(end - at - 1), "r") : NULL;
    if (!from)
        return false;
    job->unit = ir_read(from);
    (void)fclose(from);
    return job->unit != NULL;
}

static bool receive(Job *job, int status, GError **error)
{
    g_autoptr(GBytes) answer = file_bytes(job->answer);
    close(job->answer);
    if (answer && status == 0 && read_answer(job, answer))
        return true;
    if (answer && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_WITH_MESSAGE)
        return fail(error, "%.*s", (int)g_bytes_get_size(answer),
                    (const char *)g_bytes_get_data(answer, NULL));
    const char *name = job->source->name;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return fail(error, "%s: reading it was killed, perhaps for lack of memory", name);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        return fail(error, "%s: reading it does not end, so the file is probably damaged", name);
    if (job->source->kind == SOURCE_LLVM)
        return fail(error, "%s: LLVM crashed on this file, which is probably damaged", name);
    return fail(error, "%s: crashed while reading its compiled code, which is a bug in whither",
                name);
}

/* Takes over `error`. Jobs later in the input no longer matter; earlier ones still may fail. */
static void record_failure(Pool *pool, const Job *job, GError *error)
{
    if (pool->failed && pool->failed < job) {
        g_error_free(error);
        return;
    }
    g_clear_error(&pool->error);
    pool->error = error;
    pool->failed = job;
    for (const Job *later = job + 1; later < pool->jobs + pool->count; later++)
        if (later->worker)
            kill(later->worker, SIGTERM);
}

static bool start(Pool *pool, Job *job, GError **error)
{
    job->answer = scratch_file(error);
    if (job->answer < 0)
        return false;
    pid_t parent = getpid();
    pid_t worker = fork();
    if (worker == 0)
        become_worker(pool, job, parent);
    if (worker < 0) {
        fail(error, "%s: cannot start a process: %s", job->source->name, g_strerror(errno));
        close(job->answer);
        return false;
    }
    job->worker = worker;
    pool->running++;
    return true;
}

static void wait_for_one(Pool *pool)
{
    int status = 0;
    pid_t ended = wait(&status);
    g_assert(ended > 0 || errno == EINTR);
    for (Job *job = pool->jobs; job < pool->jobs + pool->count; job++) {
        if (job->worker != ended)
            continue;
        job->worker = 0;
        pool->running--;
        pool->finished++;
        GError *error = NULL;
        if (!receive(job, status, &error))
            record_failure(pool, job, error);
    }
}

static int largest_first(const void *left, const void *right)
{
    const Job *a = *(Job *const *)left;
    const Job *b = *(Job *const *)right;
    if (a->source->size != b->source->size)
        return a->source->size > b->source->size ? -1 : 1;
    return (a > b) - (a < b);
}

static void run_jobs(Pool *pool, GPtrArray *queue, const FrontOptions *options, bool share_clang)
{
    (void)signal(SIGCHLD, SIG_DFL); /* If it was inherited as ignored, wait would tell nothing. */
    g_autoptr(Server) server = share_clang ? compile_start_server() : NULL;
    pool->skips_digest = options->skips_digest;
    pool->compile = (CompileOptions){options->marks, server, options->ctype_calls};
    g_ptr_array_sort(queue, largest_first);
    unsigned width = CLAMP(options->jobs, 1, MAX_JOBS);
    for (guint next = 0; next < queue->len || pool->running;) {
        if (next < queue->len && pool->running < width) {
            Job *job = queue->pdata[next++];
            GError *error = NULL;
            if ((!pool->failed || job < pool->failed) && !start(pool, job, &error))
                record_failure(pool, job, error);
            continue;
        }
        if (options->show_progress)
            g_printerr("\rcompiling: %u of %u files\033[K", pool->finished, queue->len);
        wait_for_one(pool);
    }
    if (options->show_progress)
        g_printerr("\r\033[K");
}

static void note_rejected(const Pool *pool, GPtrArray *notes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const Job *job = pool->jobs; job < pool->jobs + pool->count; job++)
        for (guint i = 0; i < job->rejected->len; i++)
            if (g_hash_table_add(seen, job->rejected->pdata[i]))
                g_string_append_printf(list, " %s", (const char *)job->rejected->pdata[i]);
    if (list->len)
        g_ptr_array_add(notes,
                        g_strconcat("ignored flags that clang does not take:", list->str, NULL));
}

IrProgram **workers_load(const GPtrArray *sources, const FrontOptions *options, FrontStats *stats,
                         GPtrArray *notes, GError **error)
{
    g_autoptr(Cache) cache = options->use_cache ? cache_open(options) : NULL;
    g_autofree Job *jobs = g_new0(Job, sources->len);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    Pool pool = {.jobs = jobs, .count = sources->len, .cache = cache};
    for (guint i = 0; i < pool.count; i++) {
        const Source *source = sources->pdata[i];
        jobs[i] = (Job){.source = source, .rejected = g_ptr_array_new_with_free_func(g_free)};
        bool is_c = source->kind != SOURCE_LLVM;
        g_autoptr(GBytes) answer = cache && is_c ? cache_get(cache, source) : NULL;
        if (answer && read_answer(&jobs[i], answer)) {
            stats->cached++;
        } else {
            stats->compiled += is_c;
            g_ptr_array_add(queue, &jobs[i]);
        }
    }
    if (queue->len)
        run_jobs(&pool, queue, options, stats->compiled > 1);
    if (cache && stats->compiled)
        cache_trim(cache);

    IrProgram **units = pool.failed ? NULL : g_new(IrProgram *, pool.count);
    if (units)
        note_rejected(&pool, notes);
    else
        g_propagate_error(error, pool.error);
    for (guint i = 0; i < pool.count; i++) {
        if (units)
            units[i] = jobs[i].unit;
        else
            g_clear_pointer(&jobs[i].unit, ir_program_free);
        g_ptr_array_unref(jobs[i].rejected);
    }
    return units;
}
