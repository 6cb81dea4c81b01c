/* Each thread takes the next source and waits for a clang of its own. */
#include "front/recheck.h"

#include "base/error.h"

#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    Recheck *checks;
    unsigned count;
    atomic_uint next;
} Queue;

static void recheck(Recheck *check)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < check->source->flags->len; i++)
        g_ptr_array_add(flags, g_strdup(check->source->flags->pdata[i]));
    g_ptr_array_add(flags, g_strdup("-fsyntax-only"));
    g_autoptr(GHashTable) overlay =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    VEC_EACH(substitute, &check->substitutes)
        g_hash_table_insert(overlay, (void *)substitute->path,
                            g_bytes_new_static(substitute->bytes, substitute->size));
    Source source = *check->source;
    source.flags = flags;
    source.overlay = overlay;
    int output = scratch_file(&check->error);
    if (output < 0)
        return;
    compile_to_bitcode(&source, output, &check->compilation, &check->error);
    close(output);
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
