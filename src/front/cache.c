/* The cache's folder: one file per compilation, named by a digest of all that is known beforehand.
 *
 * An entry is a header, a watch list and the content. It is replaced atomically and never
 * changed, so runs can share the folder without locks. */
#include "front/cache.h"

#include "base/interrupts.h"
#include "base/map.h"
#include "base/vec.h"
#include "front/watch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEFAULT_MEGABYTES = 1024,
    KEY_LENGTH = 64
};

struct Cache {
    char *folder;
    GChecksum *setting; /* Of what all compilations of this run have in common. */
    GHashTable *memory;
};

typedef struct {
    uint64_t checksum; /* Of the entry's name and all that follows this field. */
    uint64_t list_size;
} Header;

static void add_text(GChecksum *key, const char *text)
{
    g_checksum_update(key, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Programs are too large to read on each run, and are replaced rather than edited. */
static bool add_program(GChecksum *key, const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return false;
    const int64_t identity[] = {(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                status.st_mtim.tv_nsec};
    g_checksum_update(key, (const guchar *)identity, sizeof identity);
    return true;
}

Cache *cache_open(const FrontOptions *options)
{
    static const char *const variables[] = {
        "CPATH",         "C_INCLUDE_PATH",       "SDKROOT",
        "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG"};
    g_autoptr(Cache) cache = g_new(Cache, 1);
    *cache = (Cache){g_build_filename(g_get_user_cache_dir(), "whither", NULL),
                     g_checksum_new(G_CHECKSUM_SHA256), watch_memory_new()};
    g_autofree char *clang = g_find_program_in_path(compile_clang());
    if (!add_program(cache->setting, "/proc/self/exe") || !add_program(cache->setting, clang))
        return NULL;
    add_text(cache->setting, clang);
    add_text(cache->setting, options->marks ? "marks" : "");
    add_text(cache->setting, options->ctype_calls ? "ctype calls" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i]);
        add_text(cache->setting, value ? value : "");
    }
    return g_steal_pointer(&cache);
}

void cache_free(Cache *cache)
{
    g_free(cache->folder);
    g_checksum_free(cache->setting);
    g_hash_table_unref(cache->memory);
    g_free(cache);
}

/* The source's content is part of the name, so that versions on two branches both stay. */
static char *entry_path(Cache *cache, const Source *source)
{
    g_autoptr(GChecksum) key = g_checksum_copy(cache->setting);
    g_autofree char *path = path_from(source->directory, source->spelling);
    add_text(key, watch_state(cache->memory, path));
    add_text(key, source->kind == SOURCE_C ? "c" : "preprocessed");
    add_text(key, source->path);
    add_text(key, source->directory);
    add_text(key, source->spelling);
    for (guint i = 0; i < source->flags->len; i++)
        add_text(key, source->flags->pdata[i]);
    return g_build_filename(cache->folder, g_checksum_get_string(key), NULL);
}

/* Guards against damage only. GLib's digests would take most of a warm run's time. */
static uint64_t checksum(const char *path, const char *entry, size_t size)
{
    uint64_t hash = hash_mix(size, g_str_hash(strrchr(path, '/')));
    size_t at = offsetof(Header, list_size);
    for (uint64_t word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, entry + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (; at < size; at++)
        hash = hash_mix(hash, (guchar)entry[at]);
    return hash;
}

/* Another user's entry could say anything. */
static GBytes *read_own_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status;
    bool own = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
    GBytes *bytes = own ? file_bytes(file) : NULL;
    close(file);
    return bytes;
}

GBytes *cache_get(Cache *cache, const Source *source)
{
    g_autofree char *path = entry_path(cache, source);
    g_autoptr(GBytes) bytes = read_own_file(path);
    gsize size = 0;
    const char *entry = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    Header header;
    if (!entry || size < sizeof header)
        return NULL;
    memcpy(&header, entry, sizeof header);
    if (header.list_size > size - sizeof header || header.checksum != checksum(path, entry, size) ||
        !watch_list_holds(cache->memory, entry + sizeof header, header.list_size))
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0); /* For cache_trim. */
    gsize skipped = sizeof header + header.list_size;
    return g_bytes_new_from_bytes(bytes, skipped, size - skipped);
}

struct timespec cache_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

void cache_put(Cache *cache, const Source *source, const Compilation *compilation,
               struct timespec start, GBytes *content)
{
    g_autoptr(GString) entry = watch_list_new(source, compilation, start);
    if (!entry || g_mkdir_with_parents(cache->folder, S_IRWXU) != 0)
        return;
    g_autofree char *path = entry_path(cache, source);
    Header header = {.list_size = entry->len};
    g_string_prepend_len(entry, (const char *)&header, sizeof header);
    g_string_append_len(entry, g_bytes_get_data(content, NULL), (gssize)g_bytes_get_size(content));
    header.checksum = checksum(path, entry->str, entry->len);
    memcpy(entry->str, &header, sizeof header);

    /* GLib would sync the disk to replace a file, which the checksum makes needless. */
    g_auto(HeldSignals) held = signals_hold();
    unlink(path);
    g_file_set_contents_full(path, entry->str, (gssize)entry->len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             S_IRUSR | S_IWUSR, NULL);
}

typedef struct {
    char *path;
    uint64_t size;
    int64_t used; /* Nanoseconds. */
} Stored;

static int newest_first(const void *left, const void *right)
{
    const Stored *a = left;
    const Stored *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

void cache_trim(const Cache *cache)
{
    guint64 megabytes = DEFAULT_MEGABYTES;
    const char *chosen = g_getenv("WHITHER_CACHE_MB");
    if (chosen && !g_ascii_string_to_unsigned(chosen, 10, 0, G_MAXUINT32, &megabytes, NULL))
        megabytes = DEFAULT_MEGABYTES;
    g_autoptr(GDir) folder = g_dir_open(cache->folder, 0, NULL);
    VEC(Stored) entries = {0};
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(cache->folder, name, NULL);
        struct stat status;
        if (strspn(name, "0123456789abcdef") != KEY_LENGTH || lstat(path, &status) != 0)
            continue;
        int64_t used = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
        vec_push(&entries, (Stored){g_steal_pointer(&path), (uint64_t)status.st_size, used});
    }
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, newest_first);
    uint64_t total = 0;
    VEC_EACH(entry, &entries) {
        total += entry->size;
        if (total > megabytes << 20)
            unlink(entry->path);
        g_free(entry->path);
    }
    vec_free(&entries);
}
