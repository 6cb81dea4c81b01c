/* What the runtime's files share.
 *
 * A program may define its own memcpy, open or malloc, and may enter the runtime from a signal
 * handler. So recording calls the kernel directly, and takes no lock: each thread has its own
 * records, and shared lists only grow. A race can make a duplicate, which readers merge. */
#ifndef WHITHER_RUNTIME_RUNTIME_H
#define WHITHER_RUNTIME_RUNTIME_H

#include "hooks.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define REPLACE(place, old, value) \
    __atomic_compare_exchange_n(&(place), &(old), value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
#define ADD(place, amount) __atomic_add_fetch(&(place), amount, __ATOMIC_RELAXED)
/* Keeps the order of stores as a signal handler sees it. */
#define BARRIER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Live memory of one object. Sites cache pointers to extents, so an extent is never unmapped, and
 * its size becomes zero when the memory dies. */
typedef struct {
    uintptr_t base;
    uint64_t size;
    ProfileOffset object; /* Zero if the file had no room for it. */
} Extent;

static inline bool extent_holds(const Extent *extent, uintptr_t address)
{
    return address - extent->base < extent->size;
}

static inline void extent_set(Extent *extent, uintptr_t base, uint64_t size, ProfileOffset object)
{
    extent->size = 0;
    BARRIER();
    extent->base = base;
    extent->object = object;
    STORE(extent->size, size);
}

/* A call string in two words, which is how it is built and compared at every call. */
typedef struct {
    uint64_t inner; /* The innermost call in the low half, and its caller in the high half. */
    uint64_t outer; /* The third call in the low half, and the ProfileCut in the high half. */
} Context;

static inline Context context_empty(ProfileCut cut)
{
    return (Context){0, (uint64_t)cut << 32};
}

static inline ProfileCut context_cut(Context context)
{
    return (ProfileCut)(context.outer >> 32);
}

static inline Context context_push(Context context, uint32_t call)
{
    ProfileCut cut = (uint32_t)context.outer ? PROFILE_CUT_DEPTH : context_cut(context);
    return (Context){context.inner << 32 | call, (uint64_t)cut << 32 | context.inner >> 32};
}

typedef struct {
    HookFrame hook;
    Context context;
    struct Thread *thread;
    Extent *extents_end; /* Its own extents follow its caller's. */
    uintptr_t base;      /* Its frame address. */
} Frame;

typedef struct Entry Entry;

enum {
    THREAD_BUCKETS = 1 << 16,
    THREAD_LIBRARY_EXTENTS = 64,
};

/* A coroutine counts as a thread. When one ends, the next one takes over its state, records
 * included. */
typedef struct Thread {
    Frame *top; /* frames[0] is no function's; its extents are the thread-local variables. */
    const Frame *frames_end;
    struct Thread *next;
    bool taken, is_first;
    uint32_t library_count;
    Extent library[THREAD_LIBRARY_EXTENTS];
    Extent passing; /* A library's part of the stack; never cached. */
    Entry *buckets[THREAD_BUCKETS];
    Extent *extents, *extents_limit; /* Those on the stack run from high addresses to low. */
    Frame frames[];
} Thread;

/* ---- system.c ---- */

/* A system call that leaves errno alone, and fails with a negative result. */
long whither_system(long number, long a, long b, long c, long d, long e, long f);
#define SYSTEM(...) SYSTEM_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(number, a, b, c, d, e, f, ...) \
    whither_system(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Zeroed pages that cost nothing until they are touched, or null. */
void *whither_pages(size_t size);
/* Zeroed memory that is never freed, or null. */
void *whither_private(size_t size);
void whither_copy(void *to, const void *from, size_t size);
void whither_say(const char *text);
_Noreturn void whither_out_of_memory(void);

/* ---- file.c ---- */

extern ProfileHeader *whither_file;

static inline void *file_at(ProfileOffset offset)
{
    return (char *)whither_file + offset;
}

void whither_file_open(char *const *environment);
/* Gives the child of a fork its own file, at the same address and with nothing counted. */
void whither_file_split(void);
/* Zeroed bytes of the file, or zero if it cannot grow. */
ProfileOffset whither_file_take(size_t size);
/* Puts `item`, and `extra` zeros after it, at the front of a list. Zero if there is no room. */
ProfileOffset whither_file_push(ProfileOffset *list, const void *item, size_t size, size_t extra);

/* ---- objects.c ---- */

/* The object with the kind, id, calls and cut of `wanted`. */
ProfileOffset whither_object(const ProfileObject *wanted);
ProfileOffset whither_plain_object(ProfileObjectKind kind, uint32_t id);
void whither_objects_start(char *const *arguments, char *const *environment);
const Extent *whither_find(Thread *thread, uintptr_t address);

/* ---- heap.c ---- */

const Extent *whither_find_block(uintptr_t address);
const Extent *whither_find_mapping(uintptr_t address);
void whither_heap_lock(void);
void whither_heap_unlock(void);
/* Counts the live blocks again, after whither_file_split. */
void whither_heap_recount(void);

/* ---- stack.c ---- */

extern _Thread_local Thread *whither_thread;

/* Whether frames may lie in memory that is not the thread's stack. */
extern bool whither_has_other_stacks;

void whither_threads_start(void);
/* Quick, but blind to thread-local variables, other threads and a stack for signals. */
const Extent *whither_find_slot(const Thread *thread, uintptr_t address);
const Extent *whither_find_in_threads(uintptr_t address);
bool whither_in_library_frame(const Thread *thread, uintptr_t address);

/* ---- records.c ---- */

/* `memo` may be null. */
char *whither_records(Thread *thread, HookFunction *function, Context context, ProfileOffset *memo);

#endif
