/* A page on disk may not fetch, but it may load scripts. So in a folder each chunk is a script, and
 * in a single file it is JSON that the page parses on first use. */
#include "page/site.h"

#include "base/error.h"
#include "base/vec.h"
#include "output/file.h"
#include "output/tree.h"
#include "page/web_files.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#define MARK "<meta name=\"generator\" content=\"whither report\">"
#define ENTRANCE "index.html"
#define DATA_FOLDER "whither-data"

enum {
    MARKED_BYTES = 512 /* The mark lies within the first so many. */
};

struct Site {
    char *entrance;
    char *folder;     /* Absolute; null for a single file. */
    GString *inlined; /* The chunks of a single file. */
    VEC(TreeFile) files;
};

static bool is_single_file(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return !g_file_test(path, G_FILE_TEST_IS_DIR);
    return g_str_has_suffix(lower, ".html") || g_str_has_suffix(lower, ".htm");
}

/* An empty file, as mktemp makes, holds nothing to lose. */
static bool is_replaceable(const char *path)
{
    char start[MARKED_BYTES + 1] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    size_t size = fread(start, 1, MARKED_BYTES, file);
    fclose(file);
    return !size || strstr(start, MARK);
}

bool site_may_write(const char *path, GError **error)
{
    if (!*path || g_str_equal(path, "-"))
        return fail(error, "-o needs a folder, or a file that ends in .html");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (is_single_file(path))
        return is_replaceable(path) ||
               fail(error, "-o %s would overwrite a file that is no report", path);
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    g_autofree char *entrance = g_build_filename(path, ENTRANCE, NULL);
    return folder &&
           (!g_dir_read_name(folder) || is_replaceable(entrance) ||
            fail(error, "-o %s is a folder that holds something else than a report; name a new one",
                 path));
}

Site *site_new(const char *path)
{
    Site *site = g_new0(Site, 1);
    site->folder = is_single_file(path) ? NULL : g_canonicalize_filename(path, NULL);
    site->entrance = site->folder ? g_build_filename(path, ENTRANCE, NULL) : g_strdup(path);
    site->inlined = g_string_new(NULL);
    return site;
}

void site_free(Site *site)
{
    VEC_EACH(file, &site->files) {
        g_free((char *)file->path);
        g_bytes_unref(file->bytes);
    }
    vec_free(&site->files);
    g_string_free(site->inlined, true);
    g_free(site->folder);
    g_free(site->entrance);
    g_free(site);
}

const char *site_entrance(const Site *site)
{
    return site->entrance;
}

/* With no `<`, the user's text cannot end the element that holds it. */
static void append_data(GString *to, json_t *data)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    json_append(plain, data, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    for (const char *at = plain->str; *at; at++)
        if (*at == '<')
            g_string_append(to, "\\u003c");
        else
            g_string_append_c(to, *at);
    json_decref(data);
}

void site_add(Site *site, const char *kind, unsigned number, json_t *data)
{
    if (!site->folder) {
        g_string_append_printf(site->inlined, "<script type=\"application/json\" id=\"%s-%u\">",
                               kind, number);
        append_data(site->inlined, data);
        g_string_append(site->inlined, "</script>\n");
        return;
    }
    GString *script = g_string_new(NULL);
    g_string_printf(script, "receive(\"%s-%u\",", kind, number);
    append_data(script, data);
    g_string_append(script, ");\n");
    vec_push(&site->files,
             (TreeFile){g_strdup_printf("%s/" DATA_FOLDER "/%s-%u.js", site->folder, kind, number),
                        .bytes = g_string_free_to_bytes(script)});
}

static void fill_in(GString *page, const char *slot, const char *suffix)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (const WebFile *file = WEB_FILES; file->name; file++)
        if (g_str_has_suffix(file->name, suffix))
            g_string_append(all, file->text);
    g_string_replace(page, slot, all->str, 1);
}

/* The data goes in last, since it may hold the name of a slot. */
static GString *assemble(const Site *site)
{
    GString *page = g_string_new("PAGE");
    fill_in(page, "PAGE", ".html");
    fill_in(page, "/* STYLES */", ".css");
    fill_in(page, "/* SCRIPTS */", ".js");
    g_string_replace(page, "<!-- DATA -->", site->inlined->str, 1);
    return page;
}

static void remove_old_chunks(const Site *site)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH(file, &site->files)
        g_hash_table_add(written, (char *)file->path);
    g_autofree char *data = g_strdup_printf("%s/" DATA_FOLDER, site->folder);
    g_autoptr(GDir) folder = g_dir_open(data, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_strdup_printf("%s/%s", data, name);
        if (!g_hash_table_contains(written, path) &&
            g_regex_match_simple("^(file|part)-[0-9]+\\.js$", name, G_REGEX_RAW, 0))
            g_remove(path);
    }
}

bool site_write(Site *site, GError **error)
{
    g_autoptr(GString) page = assemble(site);
    if (!site->folder)
        return file_write(site->entrance, page, error);
    vec_push(&site->files, (TreeFile){g_build_filename(site->folder, ENTRANCE, NULL),
                                      .bytes = g_bytes_new(page->str, page->len)});
    if (!tree_write(site->files.items, site->files.count, error))
        return false;
    remove_old_chunks(site);
    return true;
}
