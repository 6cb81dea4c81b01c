/* Stands in for malloc, mmap and their kin, for the C library's own calls too, and knows which
 * block holds an address. The definitions are weak, so a program's own allocator wins. */
#include "runtime.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

enum {
    GRAIN_BITS = 4, /* No two blocks share a grain. */
    PAGE_BITS = 12,
    ZONE_BITS = 26,
    ADDRESS_BITS = 48,
    MAPPING_LIMIT = 1 << 14,
};

typedef struct Block {
    Extent extent; /* All that malloc_usable_size allows. */
    uint64_t requested;
    struct Block *next, *next_spare;
} Block;

/* The block that last covered each whole page, or else each grain. Entries are never cleared:
 * a block's extent says whether it still holds an address. */
typedef struct {
    Block *pages[1 << (ZONE_BITS - PAGE_BITS)];
    Block *grains[1 << (ZONE_BITS - GRAIN_BITS)];
} Zone;

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *pointer, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void *real_valloc(size_t size) __asm__("__libc_valloc");
void real_free(void *pointer) __asm__("__libc_free");
void *real_sbrk(intptr_t increment) __asm__("__sbrk");

static Zone *zones[1 << (ADDRESS_BITS - ZONE_BITS)];
static Block *blocks, *spare_blocks;
static Extent mappings[MAPPING_LIMIT];
static uint32_t mapping_count;
static Thread **holder; /* Of the lock that guards changes to all of these. */

/* A handler that interrupts the holder goes ahead: that risks a record, where waiting would hang.
 */
void whither_heap_lock(void)
{
    for (Thread **old = NULL; !REPLACE(holder, old, &whither_thread) && old != &whither_thread;
         old = NULL)
        SYSTEM(SYS_sched_yield);
}

void whither_heap_unlock(void)
{
    STORE(holder, NULL);
}

/* ---- Whose it is ---- */

static ProfileOffset current_object(ProfileObjectKind kind)
{
    const Frame *frame = whither_thread ? whither_thread->top : NULL;
    if (!frame || !frame->hook.call)
        return whither_plain_object(PROFILE_LIBRARY_HEAP, 0);
    ProfileObject object = {.kind = kind, .cut = PROFILE_CUT_DEPTH};
    for (; object.call_count < PROFILE_HEAP_DEPTH; frame--) {
        object.calls[object.call_count++] = frame->hook.call;
        if (!frame->context.inner) {
            object.cut = (uint8_t)context_cut(frame->context);
            break;
        }
    }
    if (kind == PROFILE_HEAP)
        object.site = whither_plain_object(PROFILE_HEAP_SITE, object.calls[0]);
    return whither_object(&object);
}

static void account(ProfileOffset offset, uint64_t new_blocks, uint64_t bytes)
{
    while (offset) {
        ProfileObject *object = file_at(offset);
        object->blocks += new_blocks;
        object->live_bytes += bytes;
        if (object->live_bytes > object->peak_bytes)
            object->peak_bytes = object->live_bytes;
        offset = object->site;
    }
}

void whither_heap_recount(void)
{
    for (const Block *block = blocks; block; block = block->next)
        if (block->extent.size)
            account(block->extent.object, 0, block->requested);
}

/* ---- Blocks ---- */

static Block *block_at(uintptr_t address)
{
    const Zone *zone = address >> ADDRESS_BITS ? NULL : LOAD(zones[address >> ZONE_BITS]);
    if (!zone)
        return NULL;
    uintptr_t inside = address % (1 << ZONE_BITS);
    Block *block = zone->grains[inside >> GRAIN_BITS];
    if (block && extent_holds(&block->extent, address))
        return block;
    block = zone->pages[inside >> PAGE_BITS];
    return block && extent_holds(&block->extent, address) ? block : NULL;
}

const Extent *whither_find_block(uintptr_t address)
{
    const Block *block = block_at(address);
    return block ? &block->extent : NULL;
}

static void cover(Block *block)
{
    uintptr_t end = block->extent.base + block->extent.size;
    for (uintptr_t at = block->extent.base; at < end && !(at >> ADDRESS_BITS);) {
        Zone **zone = &zones[at >> ZONE_BITS];
        if (!*zone)
            STORE(*zone, whither_pages(sizeof **zone));
        if (!*zone)
            return;
        uintptr_t inside = at % (1 << ZONE_BITS);
        if (at % (1 << PAGE_BITS) == 0 && end - at >= 1 << PAGE_BITS) {
            (*zone)->pages[inside >> PAGE_BITS] = block;
            at += 1 << PAGE_BITS;
        } else {
            (*zone)->grains[inside >> GRAIN_BITS] = block;
            at += 1 << GRAIN_BITS;
        }
    }
}

static Block *take_block(void)
{
    Block *block = spare_blocks;
    if (block) {
        spare_blocks = block->next_spare;
        return block;
    }
    block = whither_private(sizeof *block);
    if (block) {
        block->next = blocks;
        blocks = block;
    }
    return block;
}

/* The C library keeps a block's size in the word before it. Asking malloc_usable_size instead
 * could reach the program's own. */
static size_t usable_size(const void *pointer)
{
    size_t word = ((const size_t *)pointer)[-1];
    bool mapped = word & 2;
    return (word & ~(size_t)7) - (mapped ? 2 : 1) * sizeof word;
}

static void add_block(void *pointer, size_t size, ProfileOffset object, uint64_t new_blocks)
{
    whither_heap_lock();
    Block *block = take_block();
    if (block) {
        block->requested = size;
        extent_set(&block->extent, (uintptr_t)pointer, usable_size(pointer), object);
        cover(block);
        account(object, new_blocks, size);
    }
    whither_heap_unlock();
}

static void *allocated(void *pointer, size_t size)
{
    if (pointer && whither_file)
        add_block(pointer, size, current_object(PROFILE_HEAP), 1);
    return pointer;
}

/* Call this while the memory is still ours. Returns what the block was. */
static Block forget(const void *pointer)
{
    Block old = {0};
    Block *block = block_at((uintptr_t)pointer);
    if (!block || block->extent.base != (uintptr_t)pointer)
        return old;
    whither_heap_lock();
    old = *block;
    block->extent.size = 0;
    block->next_spare = spare_blocks;
    spare_blocks = block;
    account(old.extent.object, 0, -old.requested);
    whither_heap_unlock();
    return old;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

WEAK void *malloc(size_t size)
{
    return allocated(real_malloc(size), size);
}

WEAK void *calloc(size_t count, size_t size)
{
    return allocated(real_calloc(count, size), count * size);
}

WEAK void *realloc(void *pointer, size_t size)
{
    Block old = forget(pointer);
    void *moved = real_realloc(pointer, size);
    if (!moved && size && old.extent.size)
        add_block(pointer, old.requested, old.extent.object, 0);
    return allocated(moved, size);
}

WEAK void free(void *pointer)
{
    forget(pointer);
    real_free(pointer);
}

WEAK void *memalign(size_t alignment, size_t size)
{
    return allocated(real_memalign(alignment, size), size);
}

WEAK void *aligned_alloc(size_t alignment, size_t size)
{
    return allocated(real_memalign(alignment, size), size);
}

WEAK void *valloc(size_t size)
{
    return allocated(real_valloc(size), size);
}

WEAK int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *pointer = allocated(real_memalign(alignment, size), size);
    if (pointer)
        *result = pointer;
    return pointer ? 0 : ENOMEM;
}

/* ---- Mappings ---- */

const Extent *whither_find_mapping(uintptr_t address)
{
    for (uint32_t i = LOAD(mapping_count); i-- > 0;)
        if (extent_holds(&mappings[i], address))
            return &mappings[i];
    return NULL;
}

/* Offsets count from a mapping's start, so one that keeps its end keeps all. */
static void forget_mappings(uintptr_t base, size_t size)
{
    whither_heap_lock();
    for (Extent *mapping = mappings; mapping < mappings + mapping_count; mapping++) {
        uintptr_t end = mapping->base + mapping->size;
        if (base < end && end <= base + size)
            mapping->size = base > mapping->base ? base - mapping->base : 0;
    }
    whither_heap_unlock();
}

static void *mapped(void *pointer, size_t size)
{
    if (pointer == MAP_FAILED || !whither_file)
        return pointer;
    ProfileOffset object = current_object(PROFILE_MAPPING);
    forget_mappings((uintptr_t)pointer, size);
    whither_heap_lock();
    uint32_t place = 0;
    while (place < mapping_count && mappings[place].size)
        place++;
    if (place < MAPPING_LIMIT)
        extent_set(&mappings[place], (uintptr_t)pointer, size, object);
    if (place < MAPPING_LIMIT && place == mapping_count)
        STORE(mapping_count, place + 1);
    whither_heap_unlock();
    return pointer;
}

static void *map(void *address, size_t size, long protection, long flags, long file, off_t offset)
{
    const Extent *below = flags & MAP_FIXED ? whither_find_mapping((uintptr_t)address) : NULL;
    void *pointer = (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
    /* Pointers into a reserved range stay valid when a part of it is mapped anew. */
    bool inside = below && extent_holds(below, (uintptr_t)address + size - 1);
    return inside ? pointer : mapped(pointer, size);
}

WEAK void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return map(address, size, protection, flags, file, offset);
}

WEAK void *mmap64(void *address, size_t size, int protection, int flags, int file, off64_t offset)
{
    return map(address, size, protection, flags, file, offset);
}

WEAK void *mremap(void *address, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    void *moved = (void *)syscall(SYS_mremap, address, old_size, size, (long)flags, wanted);
    if (moved != MAP_FAILED)
        forget_mappings((uintptr_t)address, old_size);
    return mapped(moved, size);
}

WEAK int munmap(void *address, size_t size)
{
    forget_mappings((uintptr_t)address, size);
    return (int)syscall(SYS_munmap, address, size);
}

WEAK void *sbrk(intptr_t increment)
{
    char *old = real_sbrk(increment);
    if (increment < 0 && old != MAP_FAILED)
        forget_mappings((uintptr_t)(old + increment), (size_t)-increment);
    return increment > 0 ? mapped(old, (size_t)increment) : old;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
