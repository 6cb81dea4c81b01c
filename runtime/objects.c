/* Names objects in the file, and finds the one that holds an address. */
#include "runtime.h"

#include <ctype.h>
#include <errno.h>
#include <link.h>

enum {
    OBJECT_BUCKETS = 1 << 16
};

typedef struct Known {
    struct Known *next;
    ProfileOffset object;
} Known;

extern HookSymbol symbols_first[] __asm__("__start_" HOOK_SYMBOLS) __attribute__((weak));
extern HookSymbol symbols_end[] __asm__("__stop_" HOOK_SYMBOLS) __attribute__((weak));

static Known *known[OBJECT_BUCKETS];
static Extent *symbol_extents; /* For each symbol; filled when it is first touched. */
static Extent arguments_extent;

/* ---- Objects ---- */

static Known **chain_of(uint64_t hash)
{
    return &known[(hash * 0x9E3779B97F4A7C15U >> 40) % OBJECT_BUCKETS];
}

static bool is_same(const ProfileObject *a, const ProfileObject *b)
{
    bool same =
        a->kind == b->kind && a->id == b->id && a->call_count == b->call_count && a->cut == b->cut;
    for (uint32_t i = 0; same && i < a->call_count; i++)
        same = a->calls[i] == b->calls[i];
    return same;
}

ProfileOffset whither_object(const ProfileObject *wanted)
{
    uint64_t hash = (uint64_t)wanted->id << 4 | wanted->kind;
    for (uint32_t i = 0; i < wanted->call_count; i++)
        hash = hash * 1000003 + wanted->calls[i];
    Known **bucket = chain_of(hash);
    for (const Known *entry = LOAD(*bucket); entry; entry = entry->next)
        if (is_same(file_at(entry->object), wanted))
            return entry->object;
    ProfileOffset object = whither_file_push(&whither_file->objects, wanted, sizeof *wanted, 0);
    Known *entry = object ? whither_private(sizeof *entry) : NULL;
    if (!entry)
        return object;
    *entry = (Known){LOAD(*bucket), object};
    while (!REPLACE(*bucket, entry->next, entry))
        continue;
    return object;
}

ProfileOffset whither_plain_object(ProfileObjectKind kind, uint32_t id)
{
    return whither_object(&(ProfileObject){.kind = kind, .id = id});
}

/* ---- Symbols ---- */

static void swap(HookSymbol *a, HookSymbol *b)
{
    HookSymbol kept = *a;
    *a = *b;
    *b = kept;
}

static void sift(HookSymbol *symbols, size_t parent, size_t count)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && symbols[child].address < symbols[child + 1].address;
        if (symbols[parent].address >= symbols[child].address)
            return;
        swap(&symbols[parent], &symbols[child]);
    }
}

/* Heapsort, since qsort allocates and may be the program's own. */
static void sort_symbols(HookSymbol *symbols, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift(symbols, i, count);
    for (size_t i = count; i-- > 1;) {
        swap(&symbols[0], &symbols[i]);
        sift(symbols, 0, i);
    }
}

static const Extent *find_symbol(uintptr_t address)
{
    const HookSymbol *symbol = symbols_first;
    size_t count = (size_t)(symbols_end - symbols_first);
    for (; count > 1; count -= count / 2)
        if (symbol[count / 2].address <= address)
            symbol += count / 2;
    /* A weak symbol that nobody defines is at zero. */
    if (!count || !symbol->address || address - symbol->address >= symbol->size)
        return NULL;
    Extent *extent = &symbol_extents[symbol - symbols_first];
    if (!LOAD(extent->size)) {
        extent->base = symbol->address;
        extent->object = whither_plain_object(symbol->kind, symbol->id);
        STORE(extent->size, symbol->size);
    }
    return extent;
}

/* The kernel lays out both arrays, and then their strings, in one piece. */
static void note_arguments(char *const *arguments, char *const *environment)
{
    const char *end = (const char *)(environment + 1);
    for (char *const *word = arguments; word < environment || *word; word++)
        if (*word > end)
            end = *word;
    while (*end)
        end++;
    extent_set(&arguments_extent, (uintptr_t)arguments, (uintptr_t)end + 1 - (uintptr_t)arguments,
               whither_plain_object(PROFILE_ARGUMENTS, 0));
}

void whither_objects_start(char *const *arguments, char *const *environment)
{
    size_t count = (size_t)(symbols_end - symbols_first);
    sort_symbols(symbols_first, count);
    symbol_extents = whither_private(count * sizeof(Extent));
    if (!symbol_extents)
        whither_out_of_memory();
    note_arguments(arguments, environment);
}

/* ---- Libraries ---- */

typedef struct {
    uintptr_t address;
    Extent found;
} Search;

static int search_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    /* The executable comes first and has no name. What no symbol holds there is nobody's. */
    if (!*library->dlpi_name)
        return 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        Extent extent = {library->dlpi_addr + segment->p_vaddr, segment->p_memsz, 0};
        if (segment->p_type == PT_TLS)
            extent.base = (uintptr_t)library->dlpi_tls_data;
        else if (segment->p_type != PT_LOAD)
            continue;
        if (extent.base && extent_holds(&extent, search->address)) {
            search->found = extent;
            return 1;
        }
    }
    return 0;
}

/* After setlocale, the tables behind isalpha and its kin are in a file that the C library maps
 * without our mmap. They are indexed from -128 to 255. */
static bool search_locale(Search *search)
{
    const Extent tables[] = {
        {(uintptr_t)(*__ctype_b_loc() - 128), 384 * sizeof **__ctype_b_loc(), 0},
        {(uintptr_t)(*__ctype_tolower_loc() - 128), 384 * sizeof(int32_t), 0},
        {(uintptr_t)(*__ctype_toupper_loc() - 128), 384 * sizeof(int32_t), 0},
    };
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        search->found = tables[i];
        if (extent_holds(&tables[i], search->address))
            return true;
    }
    return false;
}

static void exclude(Extent *extent, uintptr_t address, uintptr_t base, uint64_t size)
{
    if (!extent_holds(extent, base))
        return;
    uintptr_t end = address < base ? base : extent->base + extent->size;
    if (address >= base)
        extent->base = base + size;
    extent->size = end - extent->base;
}

/* Sites cache the result, so it leaves out the parts that have names of their own. */
static const Extent *find_library(Thread *thread, uintptr_t address)
{
    for (uint32_t i = 0; i < thread->library_count && i < THREAD_LIBRARY_EXTENTS; i++)
        if (extent_holds(&thread->library[i], address))
            return &thread->library[i];
    Search search = {address, {(uintptr_t)&errno, sizeof errno, 0}};
    ProfileObjectKind kind = PROFILE_ERRNO;
    if (!extent_holds(&search.found, address)) {
        if (!search_locale(&search) && !dl_iterate_phdr(search_library, &search))
            return NULL;
        kind = PROFILE_LIBRARY;
        exclude(&search.found, address, (uintptr_t)&errno, sizeof errno);
        for (const HookSymbol *symbol = symbols_first; symbol < symbols_end; symbol++)
            exclude(&search.found, address, symbol->address, symbol->size);
    }
    if (thread->library_count == THREAD_LIBRARY_EXTENTS)
        while (thread->library_count)
            thread->library[--thread->library_count].size = 0;
    Extent *extent = &thread->library[thread->library_count++];
    extent_set(extent, search.found.base, search.found.size, whither_plain_object(kind, 0));
    return extent;
}

static const Extent *find_library_frame(Thread *thread, uintptr_t address)
{
    if (!whither_in_library_frame(thread, address))
        return NULL;
    /* With no size, it matches no later address. */
    extent_set(&thread->passing, address, 0, whither_plain_object(PROFILE_LIBRARY, 0));
    return &thread->passing;
}

/* Slots come first, since a stack that the program provides lies inside one of its objects. */
const Extent *whither_find(Thread *thread, uintptr_t address)
{
    const Extent *extent = whither_find_slot(thread, address);
    if (!extent && whither_has_other_stacks)
        extent = whither_find_in_threads(address);
    if (!extent)
        extent = whither_find_block(address);
    if (!extent)
        extent = find_symbol(address);
    if (!extent && extent_holds(&arguments_extent, address))
        extent = &arguments_extent;
    if (!extent)
        extent = whither_find_in_threads(address);
    if (!extent)
        extent = whither_find_mapping(address);
    if (!extent)
        extent = find_library(thread, address);
    return extent ? extent : find_library_frame(thread, address);
}
