/* Picks the files and flags that are the user's own, and digests them. */
#include "front/digest.h"

#include <string.h>

/* clang-format off */
static const char *const telling_flags[] = {
    "-D", "-U", "-std=", "-ansi", "-m32", "-m64", "-funsigned-char", "-fsigned-char",
    "-fshort-enums", "-fshort-wchar", "-fpack-struct", "-fwrapv", "-fno-builtin", "-ffreestanding",
};
/* clang-format on */

static uint64_t finish(GChecksum *sum)
{
    g_autofree char *hex = g_strndup(g_checksum_get_string(sum), 2 * sizeof(uint64_t));
    return g_ascii_strtoull(hex, NULL, 16);
}

static bool is_users_folder(const Source *source, const char *folder)
{
    for (guint i = 0; i < source->flags->len; i++)
        if (strstr(source->flags->pdata[i], folder))
            return true;
    return !g_path_is_absolute(folder);
}

/* Whether the header lies in a folder that is searched without the user asking for it. */
static bool is_supplied(const Source *source, const GPtrArray *search, const char *file)
{
    for (guint i = 0; i < search->len; i++) {
        const char *folder = search->pdata[i];
        if (g_str_has_prefix(file, folder) && file[strlen(folder)] == '/' &&
            !is_users_folder(source, folder))
            return true;
    }
    return false;
}

/* How the file was saved makes no difference. */
static void add_text(GChecksum *sum, const char *path)
{
    gsize length = 0;
    g_autofree char *text = read_text(path, &length, NULL);
    if (!text)
        return;
    gsize kept = 0;
    for (gsize i = 0; i < length; i++)
        if (text[i] != '\r')
            text[kept++] = text[i];
    while (kept && text[kept - 1] == '\n')
        kept--;
    text[kept] = '\0';
    g_checksum_update(sum, (const guchar *)text, (gssize)kept + 1);
}

static void add_flags(GChecksum *sum, const GPtrArray *flags)
{
    bool is_value = false;
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        bool tells = is_value;
        for (size_t k = 0; k < G_N_ELEMENTS(telling_flags); k++)
            tells |= g_str_has_prefix(flag, telling_flags[k]);
        if (tells)
            g_checksum_update(sum, (const guchar *)flag, -1);
        is_value = g_str_equal(flag, "-D") || g_str_equal(flag, "-U");
    }
}

uint64_t digest_unit(const Source *source, const Compilation *compilation)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(sum, source->path);
    if (!compilation->files)
        return finish(sum);
    add_flags(sum, source->flags);
    /* The first is the source itself. */
    for (guint i = 1; i < compilation->files->len; i++) {
        const char *file = compilation->files->pdata[i];
        g_autofree char *path = path_from(source->directory, file);
        if (!is_supplied(source, compilation->search, file))
            add_text(sum, path);
    }
    return finish(sum);
}

uint64_t digest_program(IrProgram *const *units, uint32_t count)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bytes = GUINT64_TO_LE(units[i]->source_digest);
        g_checksum_update(sum, (const guchar *)&bytes, sizeof bytes);
    }
    return finish(sum);
}
