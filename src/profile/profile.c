/* Finds the files of a profile, and looks records up. */
#include "profile/profile.h"

#include "base/error.h"
#include "profile/merge.h"
#include "profile/read.h"

#include <string.h>

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool list_files(const char *path, GPtrArray *files, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(files, g_strdup(path));
        return true;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    guint before = files->len;
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder))
        if (g_str_has_suffix(name, PROFILE_SUFFIX))
            g_ptr_array_add(files, g_build_filename(path, name, NULL));
    return files->len > before ||
           fail(error,
                "%s: holds no profile; run the result of `whither instrument` with "
                "WHITHER_PROFILE set to this folder",
                path);
}

static bool read_files(Profile *profile, GPtrArray *files, GError **error)
{
    g_auto(Renamer) renamer = renamer_new(profile->program);
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(files, compare_paths);
    for (guint i = 0; i < files->len; i++)
        if (g_hash_table_add(done, g_canonicalize_filename(files->pdata[i], NULL)) &&
            !read_profile(profile, files->pdata[i], &renamer, error))
            return false;
    return true;
}

Profile *profile_open(const IrProgram *program, char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++)
        if (!list_files(*paths, files, error))
            return NULL;
    g_autoptr(Profile) profile = merge_start(program);
    return read_files(profile, files, error) ? g_steal_pointer(&profile) : NULL;
}

static void free_table(SeenTable *table)
{
    VEC_EACH(seen, &table->records)
        if (seen->key.kind == PROFILE_SITE_ACCESS || seen->key.kind == PROFILE_SITE_CALL)
            vec_free(&seen->access.targets);
    vec_free(&table->records);
    interner_free(&table->keys);
    map_free(&table->targets);
}

void profile_free(Profile *profile)
{
    free_table(&profile->by_context);
    free_table(&profile->by_site);
    vec_free(&profile->objects);
    interner_free(&profile->object_keys);
    interner_free(&profile->strings);
    map_free(&profile->blocks);
    g_free(profile->next_inst);
    g_free(profile->next_block);
    g_free(profile);
}

const Seen *profile_find(const Profile *profile, SeenKey key)
{
    const SeenTable *table = key.context ? &profile->by_context : &profile->by_site;
    uint32_t id = interner_find(&table->keys, &key);
    return id ? &table->records.items[id - 1] : NULL;
}

uint64_t profile_block_count(const Profile *profile, IrBlockId block)
{
    const IrBlock *copy = ir_block(profile->program, block);
    IrBlockId first = map_get(&profile->blocks, map_key(copy->function, copy->origin));
    const Seen *seen =
        profile_find(profile, (SeenKey){PROFILE_SITE_BLOCK, copy->function, .id = first});
    return seen ? seen->count : 0;
}

const Seen *profile_access(const Profile *profile, IrValue inst, uint32_t operand)
{
    bool call = ir_inst(profile->program, inst)->op == IR_CALL;
    SeenKey key = {call ? PROFILE_SITE_CALL : PROFILE_SITE_ACCESS,
                   ir_function_of(profile->program, inst), inst, operand, 0};
    const Seen *seen = profile_find(profile, key);
    while (!seen && (key.id = profile->next_inst[key.id]) != inst)
        seen = profile_find(profile, key);
    return seen;
}

bool profile_same_inst(const Profile *profile, IrValue first, IrValue second)
{
    IrValue copy = first;
    while (copy != second && profile->next_inst[copy] != first)
        copy = profile->next_inst[copy];
    return copy == second;
}
