/* A word that is no kind is answered with the nearest one, or else with them all. */
#include "clients/check_kinds.h"

#include "base/error.h"
#include "base/spelling.h"

static bool add_kind(const char *word, CheckKinds *kinds, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++) {
        g_ptr_array_add(names, (char *)finding_kind_name(kind));
        if (g_str_equal(word, finding_kind_name(kind))) {
            *kinds |= 1U << kind;
            return true;
        }
    }
    const char *nearest = spelling_nearest(word, names);
    if (nearest)
        return fail(error, "'%s' is no kind of finding; did you mean '%s'?", word, nearest);
    g_ptr_array_add(names, NULL);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    return fail(error, "'%s' is no kind of finding; the kinds are %s", word, all);
}

bool check_kinds_parse(const char *list, CheckKinds *kinds, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(list, ", \t", -1);
    bool ok = true;
    for (char **word = words; *word; word++)
        if (**word && !add_kind(*word, kinds, ok ? error : NULL))
            ok = false;
    return ok;
}

static bool parse_lists(char **lists, CheckKinds *kinds, GError **error)
{
    for (; lists && *lists; lists++)
        if (!check_kinds_parse(*lists, kinds, error))
            return false;
    return true;
}

bool check_kinds_choose(CheckOptions *options, char **wanted, char **unwanted, GError **error)
{
    CheckKinds left_out = 0;
    if (!parse_lists(wanted, &options->named, error) || !parse_lists(unwanted, &left_out, error))
        return false;
    options->kinds = (wanted ? options->named : CHECK_ALL_KINDS) & ~left_out;
    return options->kinds || fail(error, "--kind and --no-kind leave nothing to check");
}
