/* GLib shows a context's options only as the text of its help, so that is what we read. */
#include "cli/synopsis.h"

#include "base/spelling.h"

#include <string.h>

Synopsis synopsis_of(const Command *command)
{
    g_autofree char *help = options_help(command);
    g_autoptr(GRegex) pattern =
        g_regex_new("^  (?:-(\\w), )?--([\\w-]+)(?:=(\\S+))? +(.+)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Synopsis synopsis = {0};
    for (g_regex_match(pattern, help, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        vec_push(&synopsis, (ListedOption){
                                .letter = g_match_info_fetch(match, 1),
                                .name = g_match_info_fetch(match, 2),
                                .value = g_match_info_fetch(match, 3),
                                .purpose = g_match_info_fetch(match, 4),
                            });
    return synopsis;
}

void synopsis_clear(Synopsis *synopsis)
{
    VEC_EACH(option, synopsis) {
        g_free(option->name);
        g_free(option->letter);
        g_free(option->value);
        g_free(option->purpose);
    }
    vec_free(synopsis);
}

static char *guess(const char *dashes, const char *typed, const GPtrArray *known)
{
    const char *nearest = spelling_nearest(typed, known);
    return nearest ? g_strdup_printf("; did you mean '%s%s'?", dashes, nearest) : NULL;
}

char *synopsis_guess_command(const char *typed)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const Command *command = commands_all(); command->name; command++)
        g_ptr_array_add(known, (char *)command->name);
    g_ptr_array_add(known, "help");
    g_ptr_array_add(known, "--help");
    g_ptr_array_add(known, "--version");
    return guess("", typed, known);
}

char *synopsis_guess_option(const Command *command, const char *typed)
{
    g_auto(Synopsis) synopsis = synopsis_of(command);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    const char *start = typed + strspn(typed, "-");
    g_autofree char *name = g_strndup(start, strcspn(start, "="));
    /* Behind one dash it is more likely a compiler's flag, unless it is exactly an option. */
    VEC_EACH(option, &synopsis)
        if (g_str_has_prefix(typed, "--") || g_str_equal(name, option->name))
            g_ptr_array_add(known, option->name);
    return guess("--", name, known);
}
