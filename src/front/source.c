/* Sources, and the handling of paths that the front end shares. */
#include "front/source.h"

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

SourceKind source_kind(const char *file)
{
    if (g_str_has_suffix(file, ".c"))
        return SOURCE_C;
    if (g_str_has_suffix(file, ".i"))
        return SOURCE_PREPROCESSED;
    if (g_str_has_suffix(file, ".ll") || g_str_has_suffix(file, ".bc"))
        return SOURCE_LLVM;
    return SOURCE_OTHER;
}

Source *source_new(SourceKind kind, const char *directory, const char *spelling, GError **error)
{
    g_autofree char *path = path_from(directory, spelling);
    g_autofree char *name = path_for_message(path);
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        fail(error, "%s: %s", name, g_strerror(errno));
        return NULL;
    }
    char *real = S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
    if (!real) {
        fail(error, "%s: not a regular file", name);
        return NULL;
    }
    Source *source = g_new(Source, 1);
    bool looks_like_flag = spelling[0] == '-' || spelling[0] == '@';
    *source = (Source){
        .kind = kind,
        .name = g_steal_pointer(&name),
        .path = real,
        .directory = g_strdup(directory),
        .spelling = g_strconcat(looks_like_flag ? "./" : "", spelling, NULL),
        .flags = g_ptr_array_new_with_free_func(g_free),
        .outputs = g_ptr_array_new_with_free_func(g_free),
        .size = status.st_size,
    };
    return source;
}

void source_free(Source *source)
{
    if (!source)
        return;
    g_free(source->name);
    free(source->path);
    g_free(source->directory);
    g_free(source->spelling);
    g_ptr_array_unref(source->flags);
    g_ptr_array_unref(source->outputs);
    g_free(source);
}

bool source_is_called(const Source *source, const char *file)
{
    g_autofree char *real = realpath(file, NULL);
    g_autofree char *ending = g_strconcat("/", file, NULL);
    return real ? g_str_equal(source->path, real) : g_str_has_suffix(source->path, ending);
}

char *source_target(const Source *source)
{
    if (source->outputs->len == 0)
        return NULL;
    const char *output = source->outputs->pdata[0];
    const char *cmake = g_strrstr(output, "/CMakeFiles/");
    const char *mark = cmake ? strstr(cmake, ".dir/") : g_strrstr(output, ".p/");
    return mark ? g_strndup(output, (gsize)(strchr(mark, '/') + 1 - output)) : NULL;
}

bool source_in_target(const Source *source, const char *folder)
{
    for (guint i = 0; folder && i < source->outputs->len; i++)
        if (g_str_has_prefix(source->outputs->pdata[i], folder))
            return true;
    return false;
}

void source_add_header_folders(const Source *source, GPtrArray *folders)
{
    for (guint i = 0; i < source->flags->len; i++) {
        const char *flag = source->flags->pdata[i];
        const char *option = g_str_has_prefix(flag, "-I") ? "-I" : "-iquote";
        if (!g_str_has_prefix(flag, option))
            continue;
        const char *value = flag + strlen(option);
        if (!*value && i + 1 < source->flags->len)
            value = source->flags->pdata[++i];
        g_autofree char *path = path_from(source->directory, value);
        g_autofree char *real = realpath(path, NULL);
        if (real && !g_ptr_array_find_with_equal_func(folders, real, g_str_equal, NULL))
            g_ptr_array_add(folders, g_steal_pointer(&real));
    }
}

char *path_for_message(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *full = g_canonicalize_filename(path, here);
    size_t length = strlen(here);
    return g_strdup(g_str_has_prefix(full, here) && full[length] == '/' ? full + length + 1 : full);
}

char *path_from(const char *directory, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(directory, path, NULL);
}

char *list_for_message(const GPtrArray *names)
{
    enum {
        SHOWN = 8
    };
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, SHOWN); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > SHOWN)
        g_string_append_printf(text, " and %u more", names->len - SHOWN);
    return g_string_free(text, false);
}

char *read_text(const char *path, gsize *length, GError **error)
{
    static const char mark[] = "\xEF\xBB\xBF";
    char *text = NULL;
    if (!g_file_get_contents(path, &text, length, error))
        return NULL;
    if (g_str_has_prefix(text, mark)) {
        *length -= strlen(mark);
        memmove(text, text + strlen(mark), *length + 1);
    }
    return text;
}
