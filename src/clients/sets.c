/* Large programs have thousands of sets with thousands of targets each, so text names only the
 * targets that it shows, and JSON names each target once. */
#include "clients/sets.h"

#include "base/map.h"

#include <string.h>

enum {
    LARGEST_INLINE_SET = 4,
    LINE_WIDTH = 100
};

typedef struct {
    const TargetSet *set;
    uint64_t size;
} SetKey;

typedef struct {
    SetKey key;
    SetId id;
    uint32_t uses;
    uint32_t number; /* What text calls it, from one; zero until it does. */
} Entry;

struct Sets {
    const Facts *facts;
    Names *names;
    uint32_t limit;
    GHashTable *known;
    GPtrArray *entries, *numbered;
};

static guint hash_key(gconstpointer data)
{
    const SetKey *key = data;
    return (guint)hash_mix(key->set->id, key->size << 32);
}

static gboolean equal_keys(gconstpointer left, gconstpointer right)
{
    const SetKey *a = left;
    const SetKey *b = right;
    return a->set == b->set && a->size == b->size;
}

Sets *sets_new(const Facts *facts, Names *names, uint32_t limit)
{
    Sets *sets = g_new(Sets, 1);
    *sets = (Sets){facts,
                   names,
                   limit ? limit : UINT32_MAX,
                   g_hash_table_new(hash_key, equal_keys),
                   g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new()};
    return sets;
}

void sets_free(Sets *sets)
{
    g_hash_table_unref(sets->known);
    g_ptr_array_unref(sets->entries);
    g_ptr_array_unref(sets->numbered);
    g_free(sets);
}

SetId sets_use(Sets *sets, const TargetSet *set, uint64_t size)
{
    SetKey key = {set, size};
    Entry *entry = g_hash_table_lookup(sets->known, &key);
    if (!entry) {
        entry = g_new(Entry, 1);
        *entry = (Entry){key, .id = sets->entries->len};
        g_ptr_array_add(sets->entries, entry);
        g_hash_table_add(sets->known, entry);
    }
    entry->uses++;
    return entry->id;
}

/* ---- Text ---- */

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, and without repeats. */
static GPtrArray *shown_names(Sets *sets, SetKey key)
{
    GPtrArray *shown = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < MIN(key.set->count, sets->limit); i++)
        g_ptr_array_add(shown, names_target(sets->names, target_set_at(key.set, i), key.size));
    g_ptr_array_sort(shown, compare_names);
    for (guint i = shown->len; i-- > 1;)
        if (g_str_equal(shown->pdata[i], shown->pdata[i - 1]))
            g_ptr_array_remove_index(shown, i);
    return shown;
}

typedef struct {
    Text *text;
    size_t margin, column;
} Filler;

static void fill(Filler *filler, Style style, const char *item)
{
    if (filler->column > filler->margin) {
        bool fits = filler->column + 2 + strlen(item) < LINE_WIDTH;
        text_add(filler->text, STYLE_PLAIN, fits ? ",%*s" : ",\n%*s",
                 fits ? 1 : (int)filler->margin, "");
        filler->column = fits ? filler->column + 2 : filler->margin;
    }
    text_put(filler->text, style, item);
    filler->column += strlen(item);
}

static void print_targets(Sets *sets, SetKey key, size_t column, Text *text)
{
    Filler filler = {text, column, column};
    if (key.set->unknown)
        fill(&filler, STYLE_WARNING, "(unknown)");
    else if (!key.set->count)
        fill(&filler, STYLE_WARNING, "(nothing)");
    g_autoptr(GPtrArray) shown = shown_names(sets, key);
    for (guint i = 0; i < shown->len; i++)
        fill(&filler, STYLE_TARGET, shown->pdata[i]);
    if (key.set->count > sets->limit) {
        g_autofree char *rest =
            g_strdup_printf("and %u more (--limit 0 lists all)", key.set->count - sets->limit);
        fill(&filler, STYLE_FAINT, rest);
    }
    text_add(text, STYLE_PLAIN, "\n");
}

static void print_label(const Entry *entry, Style style, Text *text)
{
    text_add(text, style, "set %u", entry->number);
    text_add(text, STYLE_PLAIN, ": ");
    text_count(text, entry->key.set->object_count, "object", "objects");
    text_add(text, STYLE_PLAIN, entry->key.set->unknown ? " and (unknown)\n" : "\n");
}

void sets_print(Sets *sets, SetId id, size_t column, Text *text)
{
    Entry *entry = sets->entries->pdata[id];
    if (entry->uses == 1 || entry->key.set->count <= LARGEST_INLINE_SET) {
        print_targets(sets, entry->key, column, text);
        return;
    }
    if (!entry->number) {
        g_ptr_array_add(sets->numbered, entry);
        entry->number = sets->numbered->len;
    }
    print_label(entry, STYLE_TARGET, text);
}

void sets_print_shared(Sets *sets, Text *text)
{
    for (guint i = 0; i < sets->numbered->len; i++) {
        const Entry *entry = sets->numbered->pdata[i];
        print_label(entry, STYLE_HEADING, text);
        text_add(text, STYLE_PLAIN, "    ");
        print_targets(sets, entry->key, 4, text);
        text_add(text, STYLE_PLAIN, "\n");
    }
}

/* ---- JSON ---- */

typedef struct {
    Target target;
    uint64_t size;
} TargetKey;

static guint hash_target(gconstpointer data)
{
    const TargetKey *key = data;
    return (guint)hash_mix(hash_mix(key->size, map_key(key->target.object, key->target.stride)),
                           (uint64_t)key->target.low);
}

static gboolean equal_targets(gconstpointer left, gconstpointer right)
{
    const TargetKey *a = left;
    const TargetKey *b = right;
    return a->target.object == b->target.object && a->target.low == b->target.low &&
           a->target.high == b->target.high && a->target.stride == b->target.stride &&
           a->target.phase == b->target.phase && a->size == b->size;
}

static json_t *describe_offsets(Target target)
{
    if (!target.stride)
        return json_integer(target.low);
    return json_pack("{so?so?sIsI}", "low",
                     target.low == OFFSET_MIN ? NULL : json_integer(target.low), "high",
                     target.high == OFFSET_MAX ? NULL : json_integer(target.high), "stride",
                     (json_int_t)target.stride, "phase", (json_int_t)target.phase);
}

static json_t *describe_target(Sets *sets, TargetKey key)
{
    static const char *const kinds[] = {
        [OBJECT_GLOBAL] = "global",   [OBJECT_FUNCTION] = "function", [OBJECT_STACK] = "stack",
        [OBJECT_VARARGS] = "varargs", [OBJECT_HEAP] = "heap",         [OBJECT_LIBRARY] = "library",
        [OBJECT_DEVICE] = "device",
    };
    ObjectId object = key.target.object;
    g_autofree char *name = names_target(sets->names, key.target, key.size);
    return json_pack("{so so ss so}", "name", json_text(name), "object",
                     json_text(names_object(sets->names, object)), "kind",
                     kinds[facts_object(sets->facts, object)->kind], "offset",
                     describe_offsets(key.target));
}

/* `indices` holds one JSON number for each target, which all sets share. */
static json_t *index_targets(Sets *sets, SetKey set, GHashTable *indices, json_t *targets)
{
    json_t *members = json_array();
    for (uint32_t i = 0; i < set.set->own_count; i++) {
        TargetKey key = {target_set_at(set.set, i), set.size};
        json_t *index = g_hash_table_lookup(indices, &key);
        if (!index) {
            index = json_integer((json_int_t)json_array_size(targets));
            g_hash_table_insert(indices, g_memdup2(&key, sizeof key), index);
            json_array_append_new(targets, describe_target(sets, key));
        }
        json_array_append(members, index);
    }
    return members;
}

static void release_index(gpointer index)
{
    json_decref(index);
}

void sets_add_json(Sets *sets, json_t *document)
{
    g_autoptr(GHashTable) indices =
        g_hash_table_new_full(hash_target, equal_targets, g_free, release_index);
    json_t *all = json_array();
    json_t *targets = json_array();
    for (guint i = 0; i < sets->entries->len; i++) {
        const Entry *entry = sets->entries->pdata[i];
        const TargetSet *set = entry->key.set;
        json_t *rest = set->rest ? json_integer(sets_use(sets, set->rest, 0)) : NULL;
        json_array_append_new(all, json_pack("{sbsoso*}", "unknown", set->unknown, "targets",
                                             index_targets(sets, entry->key, indices, targets),
                                             "includes", rest));
    }
    json_object_set_new(document, "sets", all);
    json_object_set_new(document, "targets", targets);
}
