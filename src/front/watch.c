/* Watch lists.
 *
 * The files that clang read are not enough: a new file can shadow one of them, or answer an
 * __has_include. So the list also holds each name that was searched for, under each folder where
 * it could appear. That is more than clang tried, which costs at worst a needless compilation. */
#include "front/watch.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    const Source *source;
    struct timespec start;
    GString *list;
    GHashTable *folders, *names; /* Sets. */
    GHashTable *exists;          /* From path to whether it does. */
} Builder;

static char *digest(const char *text, gsize length)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
}

static void add_state(Builder *builder, const char *path, const char *state)
{
    g_string_append_len(builder->list, path, (gssize)strlen(path) + 1);
    g_string_append_len(builder->list, state, (gssize)strlen(state) + 1);
}

/* The status change time cannot be set back. Some file systems round it down by up to 2 s. */
static bool changed_since(const struct stat *status, struct timespec start)
{
    struct timespec changed = status->st_ctim;
    if (changed.tv_nsec == 0)
        changed.tv_sec += 2;
    return changed.tv_sec != start.tv_sec ? changed.tv_sec > start.tv_sec
                                          : changed.tv_nsec >= start.tv_nsec;
}

static const char *find(const char *from, const char *end, const char *word)
{
    return memmem(from, (size_t)(end - from), word, strlen(word));
}

/* Collects the names that `text` tests for. False if its meaning depends on more than files. */
static bool scan(Builder *builder, const char *text, gsize length)
{
    static const char *const tests[] = {"__has_include", "__has_embed"};
    const char *end = text + length;
    if (find(text, end, "__DATE__") || find(text, end, "__TIME__") ||
        find(text, end, "__TIMESTAMP__"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        for (const char *c = text; (c = find(c, end, tests[i]));) {
            c += strlen(tests[i]);
            c += g_str_has_prefix(c, "_next") ? strlen("_next") : 0;
            c += strspn(c, " \t\\\r\n");
            if (*c != '(')
                continue;
            c += 1 + strspn(c + 1, " \t");
            if (*c == '<' || *c == '"')
                g_hash_table_add(builder->names, g_strndup(c + 1, strcspn(c + 1, ">\"\n")));
            else if (*c != ')')
                return false;
        }
    }
    return true;
}

/* Clang drops a leading "./" from the files that it lists. */
static const char *without_dot(const char *path)
{
    while (path[0] == '.' && (path[1] == '/' || !path[1]))
        path += 1 + strspn(path + 1, "/");
    return path;
}

/* The names under which a search could have found `file`. */
static void add_names(Builder *builder, const char *file, const GPtrArray *search)
{
    for (guint i = 0; i < search->len; i++) {
        const char *folder = without_dot(search->pdata[i]);
        if (!g_str_has_prefix(file, folder) || (!*folder && g_path_is_absolute(file)))
            continue;
        const char *rest = file + strlen(folder);
        if (!*folder || *rest == '/' || g_str_has_suffix(folder, "/"))
            g_hash_table_add(builder->names, g_strdup(rest + strspn(rest, "/")));
    }
}

static bool add_file(Builder *builder, const char *file)
{
    g_autofree char *path = path_from(builder->source->directory, file);
    if (!g_hash_table_insert(builder->exists, g_strdup(path), GINT_TO_POINTER(true)))
        return true;
    g_autofree char *text = NULL;
    gsize length = 0;
    struct stat status;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &length, NULL) || stat(path, &status) != 0 ||
        changed_since(&status, builder->start))
        return false;
    g_autofree char *state = digest(text, length);
    add_state(builder, path, state);
    g_hash_table_add(builder->folders, g_path_get_dirname(path));
    return scan(builder, text, length);
}

/* Watches the first part of FOLDER/NAME that is missing, which stands for all below it. */
static bool add_candidate(Builder *builder, const char *folder, const char *name)
{
    g_autofree char *full = path_from(folder, name);
    const char *end = g_path_is_absolute(name) ? full : full + strlen(full) - strlen(name);
    while (*end) {
        end = strchrnul(end + 1, '/');
        g_autofree char *path = g_strndup(full, (gsize)(end - full));
        void *exists = NULL;
        if (!g_hash_table_lookup_extended(builder->exists, path, NULL, &exists)) {
            struct stat status;
            exists = GINT_TO_POINTER(stat(path, &status) == 0);
            if (!exists)
                add_state(builder, path, "");
            else if (!S_ISDIR(status.st_mode) && changed_since(&status, builder->start))
                return false;
            g_hash_table_insert(builder->exists, g_steal_pointer(&path), exists);
        }
        if (!exists)
            break;
    }
    return true;
}

static bool build(Builder *builder, const Compilation *compilation)
{
    const Source *source = builder->source;
    if (!add_file(builder, source->spelling))
        return false;
    for (guint i = 0; i < source->flags->len; i++)
        if (!scan(builder, source->flags->pdata[i], strlen(source->flags->pdata[i])))
            return false;
    for (guint i = 0; i < compilation->files->len; i++) {
        if (!add_file(builder, compilation->files->pdata[i]))
            return false;
        add_names(builder, without_dot(compilation->files->pdata[i]), compilation->search);
    }
    g_hash_table_add(builder->folders, g_strdup(source->directory)); /* For -include. */
    for (guint i = 0; i < compilation->search->len; i++)
        g_hash_table_add(builder->folders,
                         path_from(source->directory, compilation->search->pdata[i]));

    g_autofree void **folders = g_hash_table_get_keys_as_array(builder->folders, NULL);
    g_autofree void **names = g_hash_table_get_keys_as_array(builder->names, NULL);
    for (void **folder = folders; *folder; folder++)
        for (void **name = names; *name; name++)
            if (!add_candidate(builder, *folder, *name))
                return false;
    return true;
}

GString *watch_list_new(const Source *source, const Compilation *compilation, struct timespec start)
{
    if (source->kind == SOURCE_C && compilation->files->len == 0)
        return NULL; /* Clang lists at least the source, so the list was lost. */
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) exists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Builder builder = {source, start, list, folders, names, exists};
    return build(&builder, compilation) ? g_steal_pointer(&list) : NULL;
}

GHashTable *watch_memory_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

const char *watch_state(GHashTable *memory, const char *path)
{
    char *state = g_hash_table_lookup(memory, path);
    if (state)
        return state;
    g_autofree char *text = NULL;
    gsize length = 0;
    struct stat status;
    if (stat(path, &status) != 0)
        state = g_strdup("");
    else if (S_ISREG(status.st_mode) && g_file_get_contents(path, &text, &length, NULL))
        state = digest(text, length);
    else
        state = g_strdup("?");
    g_hash_table_insert(memory, g_strdup(path), state);
    return state;
}

bool watch_list_holds(GHashTable *memory, const char *list, size_t size)
{
    const char *end = list + size;
    if (size == 0 || end[-1] != '\0')
        return false;
    while (list < end) {
        const char *state = list + strlen(list) + 1;
        if (state == end || !g_str_equal(watch_state(memory, list), state))
            return false;
        list = state + strlen(state) + 1;
    }
    return true;
}
