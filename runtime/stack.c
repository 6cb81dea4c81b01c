/* Each thread's frames and stack slots.
 *
 * They are kept apart from the machine's stack, so that a longjmp leaves nothing dangling: the
 * frame that resumes drops all above it. */
#include "runtime.h"

#include <pthread.h>
#include <sys/resource.h>

enum {
    STACK_ARGUMENTS_LIMIT = 1 << 16,
    /* Hooks make frames larger, so an ordinary limit on the stack is raised to this. */
    ORDINARY_STACK = 1 << 23,
    RAISED_STACK = 1 << 25,
    LARGEST_STACK = 1 << 29,
    SMALLEST_FRAME = 32,
};

typedef void ThreadLocals(void);

/* The linker names the ends of a section so. */
extern ThreadLocals *const locals_first[] __asm__("__start_" HOOK_THREAD_LOCALS)
    __attribute__((weak));
extern ThreadLocals *const locals_end[] __asm__("__stop_" HOOK_THREAD_LOCALS) __attribute__((weak));

_Thread_local Thread *whither_thread;
bool whither_has_other_stacks;

static Thread *threads;
static pthread_key_t thread_key;

/* ---- Threads ---- */

static inline void drop_above(Thread *thread, Frame *frame)
{
    for (Extent *extent = frame->extents_end; extent < thread->top->extents_end; extent++)
        extent->size = 0;
    BARRIER();
    thread->top = frame;
}

static void end_thread(void *state)
{
    Thread *thread = state;
    drop_above(thread, thread->frames);
    while (thread->top->extents_end > thread->extents)
        (--thread->top->extents_end)->size = 0;
    while (thread->library_count)
        thread->library[--thread->library_count].size = 0;
    thread->is_first = false;
    whither_thread = NULL;
    STORE(thread->taken, false);
}

/* There is room for as many frames as `stack` bytes can hold, and for two slots in each. */
static Thread *take_thread(size_t stack)
{
    for (Thread *thread = LOAD(threads); thread; thread = thread->next) {
        bool taken = false;
        if (REPLACE(thread->taken, taken, true))
            return thread;
    }
    size_t frames = stack / SMALLEST_FRAME;
    Thread *thread = whither_pages(sizeof *thread + frames * (sizeof(Frame) + 2 * sizeof(Extent)));
    if (!thread)
        whither_out_of_memory();
    thread->taken = true;
    thread->frames_end = thread->frames + frames;
    thread->extents = (Extent *)(thread->frames + frames);
    thread->extents_limit = thread->extents + 2 * frames;
    thread->top = thread->frames;
    thread->top->extents_end = thread->extents;
    thread->next = LOAD(threads);
    while (!REPLACE(threads, thread->next, thread))
        continue;
    return thread;
}

static Thread *start_thread(size_t stack)
{
    whither_thread = take_thread(stack);
    pthread_setspecific(thread_key, whither_thread);
    for (ThreadLocals *const *locals = locals_first; locals < locals_end; locals++)
        (*locals)();
    return whither_thread;
}

/* Returns the limit. Only an ordinary one is raised, so it does not grow with each exec. */
static size_t raise_stack_limit(void)
{
    struct rlimit limit = {0};
    SYSTEM(SYS_prlimit64, 0, RLIMIT_STACK, 0, &limit);
    if (limit.rlim_cur > ORDINARY_STACK)
        return limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK;
    limit.rlim_cur = limit.rlim_max < RAISED_STACK ? limit.rlim_max : RAISED_STACK;
    SYSTEM(SYS_prlimit64, 0, RLIMIT_STACK, &limit, 0);
    return RAISED_STACK;
}

void whither_threads_start(void)
{
    pthread_key_create(&thread_key, end_thread);
    start_thread(raise_stack_limit())->is_first = true;
}

/* ---- Frames ---- */

/* Whether the code at a return address is the kernel's way back from a handler. */
static bool ends_signal(const unsigned char *code)
{
#if defined(__x86_64__)
    static const unsigned char wanted[] = {0x48, 0xC7, 0xC0, 0x0F, 0, 0, 0, 0x0F, 0x05};
#else
    static const unsigned char wanted[] = {0x68, 0x11, 0x80, 0xD2, 0x01, 0, 0, 0xD4};
#endif
    for (size_t i = 0; i < sizeof wanted; i++)
        if (code[i] != wanted[i])
            return false;
    return true;
}

__attribute__((noinline)) static ProfileCut cut_before(const Thread *thread, Frame *caller,
                                                       void *const *base)
{
    if (ends_signal(base[1])) {
        if (caller->base && (uintptr_t)base > caller->base)
            whither_has_other_stacks = true;
        return PROFILE_CUT_SIGNAL;
    }
    if (caller->hook.callee == thread) {
        caller->hook.callee = NULL;
        return PROFILE_CUT_DEPTH;
    }
    if (caller != thread->frames)
        return PROFILE_CUT_CALLBACK;
    return thread->is_first ? PROFILE_CUT_ROOT : PROFILE_CUT_THREAD;
}

HookFrame *whither_enter(HookFunction *function, void *const *base)
{
    Thread *thread = whither_thread ? whither_thread : start_thread(ORDINARY_STACK);
    Frame *caller = thread->top;
    Frame *frame = caller + 1;
    if (frame == thread->frames_end)
        whither_out_of_memory();
    /* A handler that runs before the frame is pushed uses the same place. */
    frame->extents_end = caller->extents_end;
    BARRIER();
    thread->top = frame;
    BARRIER();
    frame->extents_end = caller->extents_end;
    frame->thread = thread;
    frame->base = (uintptr_t)base;
    frame->hook.callee = NULL;
    frame->hook.call = 0;
    bool is_direct = caller->hook.callee == function->address;
    if (is_direct)
        caller->hook.callee = NULL;
    Context context = is_direct ? context_push(caller->context, caller->hook.call)
                                : context_empty(cut_before(thread, caller, base));
    frame->context = context;
    ProfileOffset *memo =
        is_direct ? (ProfileOffset *)(caller->hook.records + caller->hook.memo) : NULL;
    frame->hook.records = whither_records(thread, function, context, memo);
    return &frame->hook;
}

void whither_leave(HookFrame *hook)
{
    Frame *frame = (Frame *)hook;
    drop_above(frame->thread, frame - 1);
}

/* The call's frame is gone, so what it enters has an empty string that may go on. The thread, which
 * is no function, stands for such a callee. */
void whither_replace(HookFrame *hook)
{
    Frame *frame = (Frame *)hook;
    frame[-1].hook.callee = frame->thread;
    whither_leave(hook);
}

__attribute__((noinline)) static void switch_to(Thread *thread)
{
    if (whither_thread && whither_thread->top == whither_thread->frames)
        end_thread(whither_thread);
    whither_thread = thread;
    pthread_setspecific(thread_key, thread);
}

void whither_resume(HookFrame *hook)
{
    Frame *frame = (Frame *)hook;
    if (frame->thread != whither_thread)
        switch_to(frame->thread);
    drop_above(frame->thread, frame);
}

/* What runs next either resumes a frame, or enters a function and so takes a state of its own. */
void whither_suspend(HookFrame *hook)
{
    hook->callee = NULL;
    whither_has_other_stacks = true;
    whither_thread = NULL;
}

/* ---- Slots ---- */

static void add_extent(Frame *frame, const Extent *first, Extent extent)
{
    Extent *place = frame->extents_end;
    if (place == whither_thread->extents_limit)
        return;
    frame->extents_end++;
    for (; place > first && place[-1].base < extent.base; place--)
        extent_set(place, place[-1].base, place[-1].size, place[-1].object);
    extent_set(place, extent.base, extent.size, extent.object);
}

void whither_thread_local(uintptr_t address, uint64_t size, uint64_t symbol)
{
    add_extent(whither_thread->frames, whither_thread->extents,
               (Extent){address, size, whither_plain_object(PROFILE_GLOBAL, (uint32_t)symbol)});
}

void whither_slot(HookFrame *hook, uintptr_t address, uint64_t size, uint64_t slot,
                  ProfileOffset *memo)
{
    Frame *frame = (Frame *)hook;
    if (!*memo)
        *memo = whither_plain_object(PROFILE_STACK, (uint32_t)slot);
    if (size)
        add_extent(frame, frame[-1].extents_end, (Extent){address, size, *memo});
}

void whither_restore(HookFrame *hook, uintptr_t address)
{
    Frame *frame = (Frame *)hook;
    while (frame->extents_end > frame[-1].extents_end && frame->extents_end[-1].base < address)
        (--frame->extents_end)->size = 0;
}

/* Nothing tells how many arguments are on the stack, but they end below the next slot. */
static uint64_t room_above(const Frame *frame, uintptr_t address)
{
    uint64_t room = STACK_ARGUMENTS_LIMIT;
    if (frame[-1].base - address < room)
        room = frame[-1].base - address;
    for (const Extent *extent = frame->extents_end; extent-- > whither_thread->extents;)
        if (extent->base >= address)
            return extent->base - address < room ? extent->base - address : room;
    return room;
}

static void add_arguments(Frame *frame, uintptr_t address, uint64_t size, uint32_t symbol)
{
    for (const Extent *extent = frame[-1].extents_end; extent < frame->extents_end; extent++)
        if (extent->base == address)
            return;
    if (size)
        add_extent(frame, frame[-1].extents_end,
                   (Extent){address, size, whither_plain_object(PROFILE_VARARGS, symbol)});
}

/* The layouts are those of the processors' calling conventions. */
void whither_varargs(HookFrame *hook, const void *list, uint64_t symbol)
{
    Frame *frame = (Frame *)hook;
    const uintptr_t *words = list;
#if defined(__x86_64__)
    uintptr_t stacked = words[1];
    add_arguments(frame, words[2], 6 * 8 + 8 * 16, (uint32_t)symbol);
#else
    uintptr_t stacked = words[0];
    const int32_t *offsets = (const int32_t *)(words + 3);
    for (int i = 0; i < 2; i++)
        add_arguments(frame, words[1 + i] + offsets[i], -offsets[i], (uint32_t)symbol);
#endif
    add_arguments(frame, stacked, room_above(frame, stacked), (uint32_t)symbol);
}

/* ---- Searching ---- */

const Extent *whither_find_slot(const Thread *thread, uintptr_t address)
{
    const Extent *low = thread->frames[0].extents_end;
    const Extent *end = thread->top->extents_end;
    if (low >= end || address < end[-1].base)
        return NULL;
    for (const Extent *high = end - 1; low < high;) {
        const Extent *middle = low + (high - low) / 2;
        if (middle->base > address)
            low = middle + 1;
        else
            high = middle;
    }
    return extent_holds(low, address) ? low : NULL;
}

const Extent *whither_find_in_threads(uintptr_t address)
{
    for (const Thread *thread = LOAD(threads); thread; thread = thread->next) {
        const Extent *end = LOAD(LOAD(thread->top)->extents_end);
        for (const Extent *extent = thread->extents; extent < end; extent++)
            if (extent_holds(extent, address))
                return extent;
    }
    return NULL;
}

/* What lies between a callback's frame and the slots of the frame before it is the library's, or
 * the kernel's: the buffer of qsort, or a siginfo_t. */
bool whither_in_library_frame(const Thread *thread, uintptr_t address)
{
    const Frame *frame = thread->top;
    while (frame > thread->frames && frame[-1].base && frame[-1].base <= address)
        frame--;
    if (frame == thread->frames || frame->context.inner || address <= frame->base)
        return false;
    if (frame - 1 == thread->frames)
        return address - frame->base < STACK_ARGUMENTS_LIMIT;
    const Extent *lowest = frame[-1].extents_end - 1;
    return address - frame->base < STACK_ARGUMENTS_LIMIT &&
           (lowest < thread->frames[0].extents_end || address < lowest->base);
}
