/* Finds a thread's slab for a function and context, and updates the records in it. */
#include "runtime.h"

#define UNLIKELY(condition) __builtin_expect(condition, false)

enum {
    /* Beyond this size of the file, new contexts share one slab for each function. */
    CONTEXT_BUDGET = 1 << 27,
    TARGET_LIMIT = 1 << 14, /* For one site in one context. */
};

/* A thread's table holds slabs by function and context, and targets by record and object. */
typedef struct {
    uint64_t words[3];
} Key;

struct Entry {
    Entry *next;
    Key key;
    void *value;
};

static inline Entry **bucket_of(Thread *thread, Key key)
{
    uint64_t hash = (key.words[0] * 0x9E3779B97F4A7C15U) ^ (key.words[1] * 0xC2B2AE3D27D4EB4FU) ^
                    (key.words[2] * 0x165667B19E3779F9U);
    return &thread->buckets[(hash >> 40) % THREAD_BUCKETS];
}

static inline void *look_up(Thread *thread, Key key)
{
    for (const Entry *entry = *bucket_of(thread, key); entry; entry = entry->next)
        if (entry->key.words[0] == key.words[0] && entry->key.words[1] == key.words[1] &&
            entry->key.words[2] == key.words[2])
            return entry->value;
    return NULL;
}

static void *remember(Thread *thread, Key key, void *value)
{
    Entry *entry = whither_private(sizeof *entry);
    if (!entry)
        whither_out_of_memory();
    Entry **bucket = bucket_of(thread, key);
    *entry = (Entry){*bucket, key, value};
    STORE(*bucket, entry);
    return value;
}

/* ---- Slabs ---- */

static inline Key slab_key(const HookFunction *function, Context context)
{
    return (Key){{(uintptr_t)function, context.inner, context.outer}};
}

static ProfileOffset store_sites(HookFunction *function)
{
    ProfileOffset sites = LOAD(function->stored_sites);
    if (sites)
        return sites;
    size_t count = function->site_count;
    while (function->sites[count].kind == PROFILE_SITE_OUTCOME)
        count++;
    size_t size = (count + 1) * sizeof(ProfileSite);
    sites = whither_file_take(size);
    if (sites) {
        whither_copy(file_at(sites), function->sites, size);
        STORE(function->stored_sites, sites);
    }
    return sites;
}

static char *new_slab(Thread *thread, HookFunction *function, Context context)
{
    ProfileSlab slab = {
        .function = function->id,
        .sites = store_sites(function),
        .site_count = function->site_count,
        .size = function->size,
        .calls = {(uint32_t)context.inner, context.inner >> 32, (uint32_t)context.outer},
        .cut = context_cut(context),
    };
    while (slab.call_count < PROFILE_CONTEXT_DEPTH && slab.calls[slab.call_count])
        slab.call_count++;
    ProfileOffset offset =
        slab.sites ? whither_file_push(&whither_file->slabs, &slab, sizeof slab, slab.size) : 0;
    return offset ? remember(thread, slab_key(function, context), file_at(offset + sizeof slab))
                  : NULL;
}

/* Records that nobody will read, for a function that has to write somewhere. */
static char *lost_records(Thread *thread, const HookFunction *function)
{
    ADD(whither_file->lost_calls, 1);
    Key key = {{(uintptr_t)function, 0, UINT64_MAX}};
    char *records = look_up(thread, key);
    if (!records)
        records = remember(thread, key, whither_private(function->size));
    if (!records)
        whither_out_of_memory();
    return records;
}

__attribute__((noinline)) static char *first_records(Thread *thread, HookFunction *function,
                                                     Context context)
{
    Context any = context_empty(PROFILE_CUT_ANY);
    char *records = NULL;
    if (LOAD(whither_file->used) < CONTEXT_BUDGET)
        records = new_slab(thread, function, context);
    if (!records)
        records = look_up(thread, slab_key(function, any));
    if (!records)
        records = new_slab(thread, function, any);
    return records ? records : lost_records(thread, function);
}

static inline bool slab_is_for(const ProfileSlab *slab, const HookFunction *function,
                               Context context)
{
    return slab->function == function->id &&
           ((uint64_t)slab->calls[1] << 32 | slab->calls[0]) == context.inner &&
           ((uint64_t)slab->cut << 32 | slab->calls[2]) == context.outer;
}

/* The memo spares two cache misses in the table, a tenth of the time that Lua takes. */
char *whither_records(Thread *thread, HookFunction *function, Context context, ProfileOffset *memo)
{
    ProfileOffset last = memo ? *memo : 0;
    if (last && slab_is_for((ProfileSlab *)file_at(last) - 1, function, context))
        return file_at(last);
    char *records = look_up(thread, slab_key(function, context));
    if (!records)
        return first_records(thread, function, context);
    if (memo)
        *memo = (ProfileOffset)(records - (char *)whither_file);
    return records;
}

/* ---- Accesses ---- */

static ProfileTarget *target_for(Thread *thread, ProfileAccess *record, ProfileOffset object)
{
    ProfileTarget *target = (ProfileTarget *)record->cache[1];
    if (target && target->object == object)
        return target;
    Key key = {{(uintptr_t)record, object, 0}};
    target = look_up(thread, key);
    if (target || !object || record->target_count >= TARGET_LIMIT)
        return target;
    ProfileTarget fresh = {.object = object};
    ProfileOffset offset = whither_file_push(&record->targets, &fresh, sizeof fresh, 0);
    if (!offset)
        return NULL;
    record->target_count++;
    return remember(thread, key, file_at(offset));
}

__attribute__((noinline)) static void widen(ProfileTarget *target, uint64_t offset, uint64_t size)
{
    uint64_t distance = offset > target->low ? offset - target->low : target->low - offset;
    for (uint64_t stride = target->stride; stride;) {
        uint64_t rest = distance % stride;
        distance = stride;
        stride = rest;
    }
    target->stride = distance;
    if (offset < target->low)
        target->low = offset;
    if (offset > target->high)
        target->high = offset;
    if (offset + size > target->end)
        target->end = offset + size;
}

/* Most accesses are nothing new, and most strides are zero or a power of two. */
static inline void touch(ProfileTarget *target, uint64_t offset, uint64_t size)
{
    uint64_t mask = target->stride - 1;
    target->count++;
    if (UNLIKELY(offset < target->low || offset > target->high || offset + size > target->end ||
                 ((offset - target->low) | target->stride) & mask))
        widen(target, offset, size);
}

static bool has_exact_end(const Extent *extent)
{
    uint32_t kind =
        extent->object ? ((ProfileObject *)file_at(extent->object))->kind : PROFILE_LIBRARY;
    return kind == PROFILE_GLOBAL || kind == PROFILE_STACK || kind == PROFILE_HEAP;
}

__attribute__((noinline)) static void access_anew(ProfileAccess *record, uintptr_t address,
                                                  uint64_t size)
{
    Thread *thread = whither_thread;
    const Extent *extent = whither_find(thread, address);
    uint64_t *outcomes = (uint64_t *)(record + 1);
    if (!extent) {
        record->unattributed++;
        *outcomes |= address < PROFILE_NULL_PAGE ? PROFILE_NULL : 0;
        return;
    }
    if (!extent_holds(extent, address + size - 1) && has_exact_end(extent))
        *outcomes |= PROFILE_PAST_END;
    uint64_t offset = address - extent->base;
    ProfileTarget *target = target_for(thread, record, extent->object);
    if (!target) {
        record->overflowed++;
        return;
    }
    if (!target->count) {
        target->low = target->high = offset;
        target->stride = target->end = 0;
    }
    touch(target, offset, size);
    record->cache[1] = (uintptr_t)target;
    BARRIER();
    record->cache[0] = (uintptr_t)extent;
}

void whither_access(ProfileAccess *record, uintptr_t address, uint64_t size)
{
    if (!size)
        return;
    const Extent *extent = (const Extent *)record->cache[0];
    BARRIER();
    ProfileTarget *target = (ProfileTarget *)record->cache[1];
    if (UNLIKELY(!extent || !extent_holds(extent, address) ||
                 !extent_holds(extent, address + size - 1) || extent->object != target->object))
        access_anew(record, address, size);
    else
        touch(target, address - extent->base, size);
}

/* ---- Numbers ---- */

void whither_value(ProfileRange *record, uint64_t value)
{
    if (UNLIKELY(value > record->half[value >> 63].high))
        record->half[value >> 63].high = value;
    if (UNLIKELY(~value > record->half[value >> 63].not_low))
        record->half[value >> 63].not_low = ~value;
}

void whither_sample(ProfileSample *record, uint64_t value)
{
    whither_value(&record->range, value);
    record->count++;
    uint64_t count = record->value_count;
    if (count > PROFILE_SAMPLE_VALUES)
        return;
    for (uint64_t i = 0; i < count; i++)
        if (record->values[i] == value)
            return;
    if (count < PROFILE_SAMPLE_VALUES)
        record->values[count] = value;
    record->value_count = count + 1;
}

void whither_order(uint64_t *record, uint64_t left, uint64_t right)
{
    uint64_t as_signed =
        (int64_t)left < (int64_t)right ? PROFILE_SIGNED_LESS : PROFILE_SIGNED_GREATER;
    uint64_t as_unsigned = left < right ? PROFILE_UNSIGNED_LESS : PROFILE_UNSIGNED_GREATER;
    *record |= left == right ? PROFILE_EQUAL : as_signed | as_unsigned;
}

void whither_trip(uint64_t *record, uint64_t *trips, uint64_t again)
{
    *trips = again ? *trips + 1 : 1;
    if (*trips > *record)
        *record = *trips;
}
