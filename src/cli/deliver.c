/* Files are known by their paths without symbolic links, so an edit goes to a link's target and
 * the link stays. */
#include "cli/deliver.h"

#include "base/error.h"
#include "front/recheck.h"
#include "output/tree.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const Syntax *syntax;
    const Options *options;
    char *here;
    GHashTable *changes; /* From a path to its ChangedFile. */
    VEC(Recheck) checks;
    GTree *places; /* From the paths that the result names to the SyntaxFile of each. */
    VEC(TreeFile) writes;
    GPtrArray *unread; /* The SyntaxFile of each header that no unit read. */
    GStringChunk *strings;
} Delivery;

static const ChangedFile *change_of(const Delivery *delivery, const SyntaxFile *file)
{
    return g_hash_table_lookup(delivery->changes, file->path);
}

/* A tree needs every unit compiled, to learn the names under which each reads its files. */
static bool compile_again(Delivery *delivery, GError **error)
{
    const Syntax *syntax = delivery->syntax;
    g_autofree Recheck *all = g_new0(Recheck, syntax->units.count);
    VEC_EACH(file, &syntax->files) {
        const ChangedFile *change = change_of(delivery, *file);
        for (uint32_t i = 0; change && i < (*file)->units.count; i++)
            vec_push(&all[(*file)->units.items[i]].substitutes,
                     (Substitute){change->path, change->new_bytes, change->new_size});
    }
    for (uint32_t i = 0; i < syntax->units.count; i++) {
        all[i].source = syntax->units.items[i]->source;
        if (all[i].substitutes.count || delivery->options->tree)
            vec_push(&delivery->checks, all[i]);
    }
    if (recheck_all(delivery->checks.items, delivery->checks.count, delivery->options->front.jobs,
                    error))
        return true;
    g_prefix_error(error, "nothing was written, because after the rewrite ");
    return false;
}

/* ---- Which files, and from where they are named ---- */

static void add_place(Delivery *delivery, const char *path, const SyntaxFile *file)
{
    g_tree_insert(delivery->places, g_string_chunk_insert_const(delivery->strings, path),
                  (void *)file);
}

/* The current folder if it holds all the places, or else the innermost folder that does. */
static char *find_root(const Delivery *delivery)
{
    char *root = NULL;
    bool all_here = true;
    for (GTreeNode *at = g_tree_node_first(delivery->places); at; at = g_tree_node_next(at)) {
        const char *path = g_tree_node_key(at);
        all_here = all_here && tree_below(delivery->here, path);
        root = root ? root : g_strdup(path);
        tree_widen(root, path);
    }
    if (all_here)
        g_free(root);
    return all_here ? g_strdup(delivery->here) : root;
}

static bool lacks_place(const Delivery *delivery, const char *path, const char *root)
{
    return !g_tree_lookup(delivery->places, path) &&
           (tree_below(root, path) || tree_below(delivery->here, path));
}

/* A file that is read through a symbolic link must be in the tree under that name too. */
static void add_linked_places(Delivery *delivery, const Recheck *check, const char *root)
{
    g_autofree char *folder = realpath(check->source->directory, NULL);
    for (guint i = 0; folder && i < check->compilation.files->len; i++) {
        const char *spelling = check->compilation.files->pdata[i];
        g_autofree char *opened = path_from(folder, spelling);
        g_autofree char *real = realpath(opened, NULL);
        g_autofree char *name = g_canonicalize_filename(spelling, folder);
        const SyntaxFile *file = real ? g_tree_lookup(delivery->places, real) : NULL;
        if (file && lacks_place(delivery, name, root))
            add_place(delivery, name, file);
    }
}

static void unread_free(void *data)
{
    SyntaxFile *file = data;
    free((char *)file->path);
    g_free((char *)file->bytes);
    g_free(file);
}

static void add_unread_place(Delivery *delivery, const char *folder, const char *header,
                             const char *root)
{
    g_autofree char *name = g_canonicalize_filename(header, folder);
    char *bytes = NULL;
    gsize size = 0;
    if (g_path_is_absolute(header) || !lacks_place(delivery, name, root) ||
        !g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return;
    g_autofree char *real = realpath(name, NULL);
    if (!real || !g_file_get_contents(real, &bytes, &size, NULL))
        return;
    SyntaxFile file = {.path = g_steal_pointer(&real), .bytes = bytes, .size = (uint32_t)size};
    SyntaxFile *kept = g_memdup2(&file, sizeof file);
    g_ptr_array_add(delivery->unread, kept);
    add_place(delivery, name, kept);
}

static void add_included_places(Delivery *delivery, const SyntaxFile *file,
                                const GPtrArray *folders, const char *root)
{
    g_autofree char *beside = g_path_get_dirname(file->path);
    g_auto(GStrv) headers = syntax_included_names(file);
    for (char **header = headers; *header; header++) {
        if (**header == '"')
            add_unread_place(delivery, beside, *header + 1, root);
        for (guint i = 0; i < folders->len; i++)
            add_unread_place(delivery, folders->pdata[i], *header + 1, root);
    }
}

/* The tree should build in other configurations too, so it gets the headers that only inactive
 * branches include, and theirs in turn. */
static void add_unread_places(Delivery *delivery, const char *root)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(free);
    VEC_EACH(unit, &delivery->syntax->units)
        source_add_header_folders((*unit)->source, folders);
    VEC_EACH(file, &delivery->syntax->files)
        if (!(*file)->system)
            add_included_places(delivery, *file, folders, root);
    for (guint i = 0; i < delivery->unread->len; i++)
        add_included_places(delivery, delivery->unread->pdata[i], folders, root);
}

static void choose_places(Delivery *delivery)
{
    bool whole = delivery->options->tree != NULL;
    VEC_EACH(file, &delivery->syntax->files)
        if (whole ? !(*file)->system : change_of(delivery, *file) != NULL)
            add_place(delivery, (*file)->path, *file);
    g_autofree char *root = find_root(delivery);
    for (uint32_t i = 0; whole && i < delivery->checks.count; i++)
        add_linked_places(delivery, &delivery->checks.items[i], root);
    if (whole)
        add_unread_places(delivery, root);
}

/* ---- Writing ---- */

static void add_write(Delivery *delivery, const char *path, const SyntaxFile *file)
{
    const ChangedFile *change = change_of(delivery, file);
    TreeFile write = {g_string_chunk_insert_const(delivery->strings, path), .like = file->path};
    write.bytes = change ? g_bytes_new_static(change->new_bytes, change->new_size)
                         : g_bytes_new_static(file->bytes, file->size);
    if (delivery->options->in_place)
        write.expected = g_bytes_new_static(file->bytes, file->size);
    vec_push(&delivery->writes, write);
}

static bool spares_inputs(const Delivery *delivery, GError **error)
{
    VEC_EACH(write, &delivery->writes) {
        g_autofree char *real = realpath(write->path, NULL);
        if (real && g_tree_lookup(delivery->places, real)) {
            g_autofree char *name = path_for_message(real);
            return fail(error, "-o %s would overwrite the source file %s; --in-place edits sources",
                        delivery->options->tree, name);
        }
    }
    return true;
}

/* The part of `path` that exists is freed of links, so that the rest can be freed of "..". */
static char *settled_path(const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *settled = settled_path(parent);
    g_autofree char *whole = g_canonicalize_filename(name, settled);
    real = realpath(whole, NULL);
    return real ? real : g_steal_pointer(&whole);
}

static bool write_places(Delivery *delivery, const char *root, GError **error)
{
    const char *tree = delivery->options->tree;
    g_autofree char *wanted = tree ? path_from(delivery->here, tree) : g_strdup(root);
    g_autofree char *folder = settled_path(wanted);
    for (GTreeNode *at = g_tree_node_first(delivery->places); at; at = g_tree_node_next(at)) {
        g_autofree char *path =
            g_build_filename(folder, tree_below(root, g_tree_node_key(at)), NULL);
        add_write(delivery, path, g_tree_node_value(at));
    }
    return (!tree || spares_inputs(delivery, error)) &&
           tree_write(delivery->writes.items, delivery->writes.count, error);
}

static void delivery_clear(Delivery *delivery)
{
    VEC_EACH(check, &delivery->checks)
        recheck_clear(check);
    VEC_EACH(write, &delivery->writes) {
        g_bytes_unref(write->bytes);
        g_bytes_unref(write->expected);
    }
    vec_free(&delivery->checks);
    vec_free(&delivery->writes);
    g_tree_unref(delivery->places);
    g_ptr_array_unref(delivery->unread);
    g_hash_table_unref(delivery->changes);
    g_string_chunk_free(delivery->strings);
    free(delivery->here);
}

static int compare_paths(const void *left, const void *right)
{
    return g_strcmp0(left, right);
}

bool deliver(const Syntax *syntax, const Rewrite *rewrite, const Options *options, char **root,
             GError **error)
{
    Delivery delivery = {syntax, options, .here = realpath(".", NULL)};
    if (!delivery.here)
        return fail(error, "cannot find the current folder: %s", g_strerror(errno));
    delivery.changes = g_hash_table_new(g_str_hash, g_str_equal);
    delivery.places = g_tree_new(compare_paths);
    delivery.unread = g_ptr_array_new_with_free_func(unread_free);
    delivery.strings = g_string_chunk_new(BUFSIZ);
    VEC_EACH(change, &rewrite->files)
        g_hash_table_insert(delivery.changes, (void *)change->path, (void *)change);
    bool ok = compile_again(&delivery, error);
    if (ok) {
        choose_places(&delivery);
        *root = find_root(&delivery);
        ok = (!options->tree && !options->in_place) || write_places(&delivery, *root, error);
    }
    delivery_clear(&delivery);
    return ok;
}
