/* The new contents lie in files in memory, which clang reads in place of the user's. */
#include "front/recheck.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Recheck *checks;
    unsigned count;
    atomic_uint next;
} Queue;

/* A name by which clang can open one of our descriptors, which is added to `held`. */
static char *lend(int file, IdVec *held)
{
    vec_push(held, (uint32_t)file);
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

static bool add_substitute(GPtrArray *flags, const Substitute *substitute, IdVec *held,
                           GError **error)
{
    int file = scratch_file(error);
    if (file < 0)
        return false;
    g_autofree char *to = lend(file, held);
    if (write(file, substitute->bytes, substitute->size) != (ssize_t)substitute->size)
        return fail(error, "cannot hold the new %s: %s", substitute->path, g_strerror(errno));
    /* The flag ends the name at a semicolon, but clang knows a file under any of its names. */
    int original = strchr(substitute->path, ';') ? open(substitute->path, O_PATH | O_CLOEXEC) : -1;
    g_autofree char *from = original < 0 ? g_strdup(substitute->path) : lend(original, held);
    g_ptr_array_add(flags, g_strdup("-Xclang=-remap-file"));
    g_ptr_array_add(flags, g_strconcat("-Xclang=", from, ";", to, NULL));
    return true;
}

static void recheck(Recheck *check)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < check->source->flags->len; i++)
        g_ptr_array_add(flags, g_strdup(check->source->flags->pdata[i]));
    g_ptr_array_add(flags, g_strdup("-fsyntax-only"));
    Source source = *check->source;
    source.flags = flags;
    IdVec held = {0};
    bool ok = true;
    VEC_EACH(substitute, &check->substitutes)
        ok = ok && add_substitute(flags, substitute, &held, &check->error);
    int output = ok ? scratch_file(&check->error) : -1;
    if (output >= 0) {
        compile_to_bitcode(&source, output, &check->compilation, &check->error);
        close(output);
    }
    VEC_EACH(file, &held)
        close((int)*file);
    vec_free(&held);
}

static void *work(void *data)
{
    Queue *queue = data;
    for (unsigned i; (i = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        recheck(&queue->checks[i]);
    return NULL;
}

bool recheck_all(Recheck *checks, unsigned count, unsigned jobs, GError **error)
{
    Queue queue = {checks, count, 0};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (unsigned i = 1; i < MIN(jobs, count); i++) {
        GThread *thread = g_thread_try_new("recheck", work, &queue, NULL);
        if (thread)
            g_ptr_array_add(threads, thread);
    }
    work(&queue);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    for (unsigned i = 0; i < count; i++)
        if (checks[i].error)
            return fail(error, "%s", checks[i].error->message);
    return true;
}

void recheck_clear(Recheck *check)
{
    vec_free(&check->substitutes);
    compilation_clear(&check->compilation);
    g_clear_error(&check->error);
}
