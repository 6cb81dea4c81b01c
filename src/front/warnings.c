/* A warning is one line: FILE:LINE:COLUMN: warning: TEXT [-WNAME]. */
#include "front/warnings.h"

#include "front/source.h"

static uint32_t number_at(const GMatchInfo *match, const char *name)
{
    g_autofree char *digits = g_match_info_fetch_named(match, name);
    return (uint32_t)g_ascii_strtoull(digits, NULL, 10);
}

static Warning read_warning(const GMatchInfo *match, const char *directory)
{
    g_autofree char *file = g_match_info_fetch_named(match, "file");
    g_autofree char *text = g_match_info_fetch_named(match, "result");
    g_autoptr(GString) result = g_string_new(text);
    g_string_replace(result, "'", "", 0);
    return (Warning){
        .kind = result->len ? WARNING_OVERFLOW : WARNING_UNREACHABLE,
        .path = path_from(directory, file),
        .line = number_at(match, "line"),
        .column = number_at(match, "column"),
        .result = g_ascii_strtoll(result->str, NULL, 10),
    };
}

Warnings warnings_parse(const char *diagnostics, const char *directory)
{
    Warnings warnings = {0};
    if (!*diagnostics)
        return warnings;
    g_autoptr(GRegex) pattern =
        g_regex_new("^(?<file>.+?):(?<line>\\d+):(?<column>\\d+): warning: "
                    "(overflow in expression; result is (?<result>[-'\\d]+)|"
                    ".*\\[-Wunreachable-code(-loop-increment)?\\]$)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, diagnostics, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        vec_push(&warnings, read_warning(match, directory));
    return warnings;
}

void warnings_clear(Warnings *warnings)
{
    VEC_EACH(warning, warnings)
        g_free(warning->path);
    vec_free(warnings);
}
