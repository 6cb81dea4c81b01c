/* Every file is first written beside its place under a temporary name. Only when all are there are
 * they renamed, and if a rename fails, those before it are undone. */
#include "output/tree.h"

#include "base/error.h"
#include "base/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *temporary;  /* Null once it has been renamed. */
    GBytes *replaced; /* Null if there was no such file. */
} Staged;

static bool fail_to_write(const char *path, GError **error)
{
    return fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

/* Adds the folders that it makes to `made`, outermost first. */
static bool make_parents(const char *path, GPtrArray *made, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    if (!make_parents(folder, made, error))
        return false;
    if (mkdir(folder, 0777) != 0)
        return fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    g_ptr_array_add(made, g_steal_pointer(&folder));
    return true;
}

static bool fill(int descriptor, const TreeFile *file, GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize done = 0; done < size;) {
        ssize_t written = write(descriptor, data + done, size - done);
        if (written < 0)
            return false;
        done += (gsize)written;
    }
    struct stat like;
    if (!file->like)
        return true;
    if (stat(file->like, &like) != 0)
        return false;
    /* Only root may give a file away; others keep its group if they are in it. */
    if (file->expected && fchown(descriptor, geteuid() ? (uid_t)-1 : like.st_uid, like.st_gid) != 0)
        like.st_mode &= ~(mode_t)(S_ISUID | S_ISGID);
    return fchmod(descriptor, like.st_mode & ALLPERMS) == 0 &&
           (!file->expected || fsync(descriptor) == 0);
}

/* Returns the temporary name. */
static char *write_beside(const TreeFile *file, GBytes *bytes, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *name = g_build_filename(folder, ".whither-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, file->like ? 0600 : 0666);
    if (descriptor < 0) {
        fail_to_write(file->path, error);
        return NULL;
    }
    bool ok = fill(descriptor, file, bytes) || fail_to_write(file->path, error);
    if (close(descriptor) != 0 && ok)
        ok = fail_to_write(file->path, error);
    if (!ok)
        unlink(name);
    return ok ? g_steal_pointer(&name) : NULL;
}

static bool read_replaced(const TreeFile *file, Staged *staged, GError **error)
{
    if (g_file_test(file->path, G_FILE_TEST_EXISTS)) {
        if (!g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
            return fail(error, "cannot write %s: not a regular file", file->path);
        char *data = NULL;
        gsize size = 0;
        if (!g_file_get_contents(file->path, &data, &size, error))
            return false;
        staged->replaced = g_bytes_new_take(data, size);
    }
    if (file->expected && !(staged->replaced && g_bytes_equal(staged->replaced, file->expected)))
        return fail(error, "%s has changed since it was read", file->path);
    return true;
}

static bool undo(const TreeFile *file, const Staged *staged)
{
    if (!staged->replaced)
        return unlink(file->path) == 0;
    g_autofree char *name = write_beside(file, staged->replaced, NULL);
    bool ok = name && rename(name, file->path) == 0;
    if (name && !ok)
        unlink(name);
    return ok;
}

static bool rename_all(const TreeFile *files, Staged *staged, size_t count, GError **error)
{
    size_t done = 0;
    for (; done < count && rename(staged[done].temporary, files[done].path) == 0; done++)
        g_clear_pointer(&staged[done].temporary, g_free);
    if (done == count)
        return true;
    fail_to_write(files[done].path, error);
    while (done--)
        if (!undo(&files[done], &staged[done]))
            g_prefix_error(error, "%s stays rewritten; ", files[done].path);
    return false;
}

static bool stage_all(const TreeFile *files, Staged *staged, size_t count, GPtrArray *made,
                      GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (!make_parents(files[i].path, made, error))
            return false;
        staged[i].temporary = write_beside(&files[i], files[i].bytes, error);
        if (!staged[i].temporary)
            return false;
    }
    /* This comes last, to leave an editor the least time to save in between. */
    for (size_t i = 0; i < count; i++)
        if (!read_replaced(&files[i], &staged[i], error))
            return false;
    return true;
}

bool tree_write(const TreeFile *files, size_t count, GError **error)
{
    g_auto(HeldSignals) held = signals_hold();
    g_autofree Staged *staged = g_new0(Staged, count + 1);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    bool ok =
        stage_all(files, staged, count, made, error) && rename_all(files, staged, count, error);
    for (size_t i = 0; i < count; i++) {
        if (staged[i].temporary)
            unlink(staged[i].temporary);
        g_free(staged[i].temporary);
        g_bytes_unref(staged[i].replaced);
    }
    for (guint i = made->len; !ok && i--;)
        rmdir(made->pdata[i]);
    return ok;
}

const char *tree_below(const char *folder, const char *path)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(folder, path, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

void tree_widen(char *folder, const char *path)
{
    while (!tree_below(folder, path)) {
        char *slash = strrchr(folder, '/');
        slash[slash == folder] = '\0';
    }
}
