/* A pattern names a variable, and with it all members and all memory behind it. */
#include "clients/deps_rules.h"

#include "base/error.h"

#include <string.h>

/* Tries each start of the name that ends before a member or an element. */
static bool matches_start(const char *pattern, const char *name)
{
    for (const char *end = name;; end++) {
        if (*end && !strchr(".[-)", *end))
            continue;
        g_autofree char *start = g_strndup(name, end - name);
        if (g_pattern_match_simple(pattern, start))
            return true;
        if (!*end)
            return false;
    }
}

/* `*` is a wildcard, so `*p` as a pattern would also name `top`. An exact name goes first. */
static bool names_exactly(const DepsVariables *variables, const char *pattern)
{
    VEC_EACH(variable, variables)
        if (g_str_equal(variable->name, pattern))
            return true;
    return false;
}

static bool select_one(const DepsVariables *variables, const char *pattern, Bitmap *selected)
{
    bool literal = *pattern == '*' && names_exactly(variables, pattern);
    bool found = false;
    for (uint32_t index = 0; index < variables->count; index++) {
        const char *name = variables->items[index].name;
        if (literal ? !g_str_equal(name, pattern)
                    : !matches_start(pattern, name) &&
                          !matches_start(pattern, name + strspn(name, "*(")))
            continue;
        bitmap_add(selected, index);
        found = true;
    }
    return found;
}

bool deps_rules_select(const DepsVariables *variables, const char *patterns, const char *origin,
                       Bitmap *selected, GError **error)
{
    g_auto(GStrv) list = g_strsplit(patterns, ",", 0);
    if (!*list)
        return fail(error, "%s: a name or pattern is missing", origin);
    for (char **pattern = list; *pattern; pattern++)
        if (!select_one(variables, g_strstrip(*pattern), selected))
            return fail(error, "%s: '%s' names no variable, argument or memory of this entry",
                        origin, *pattern);
    return true;
}

/* The one colon that is no part of a `::`. */
static const char *find_colon(const char *text)
{
    const char *found = NULL;
    for (const char *at = text; *at; at++) {
        if (*at != ':' || at[1] == ':' || (at > text && at[-1] == ':'))
            continue;
        if (found)
            return NULL;
        found = at;
    }
    return found;
}

bool deps_rules_add(const DepsVariables *variables, const char *text, const char *origin,
                    DepsRules *rules, GError **error)
{
    const char *colon = find_colon(text);
    if (!colon)
        return fail(error, "%s: a rule is FROM:TO, not '%s'", origin, text);
    g_autofree char *from = g_strndup(text, colon - text);
    vec_push(rules, (DepsRule){.text = g_strdup(text)});
    return deps_rules_select(variables, from, origin, &vec_last(rules).from, error) &&
           deps_rules_select(variables, colon + 1, origin, &vec_last(rules).to, error);
}

bool deps_rules_read(const DepsVariables *variables, const char *path, DepsRules *rules,
                     GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    if (strlen(text) != size)
        return fail(error, "%s: this is no text in UTF-8", path);
    g_auto(GStrv) lines = g_regex_split_simple(
        "\\r\\n?|\\n", text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), G_REGEX_RAW, 0);
    uint32_t before = rules->count;
    for (uint32_t i = 0; lines[i]; i++) {
        lines[i][strcspn(lines[i], "#")] = '\0';
        g_autofree char *origin = g_strdup_printf("%s:%u", path, i + 1);
        if (*g_strstrip(lines[i]) && !deps_rules_add(variables, lines[i], origin, rules, error))
            return false;
    }
    return rules->count > before || fail(error, "%s: the file has no rule", path);
}

void deps_rules_free(DepsRules *rules)
{
    VEC_EACH(rule, rules) {
        g_free(rule->text);
        vec_free(&rule->from);
        vec_free(&rule->to);
    }
    vec_free(rules);
}
