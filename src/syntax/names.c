/* Answers what a name means, and where it is used. Doubt counts as a use. */
#include "syntax/tables.h"

static const SyntaxRange *includer(const SyntaxUnit *unit, const SyntaxFile *file)
{
    return g_hash_table_lookup(unit->tables->includes, file);
}

static unsigned include_depth(const SyntaxUnit *unit, const SyntaxFile *file)
{
    unsigned depth = 0;
    for (const SyntaxRange *at = includer(unit, file); at; at = includer(unit, at->file))
        depth++;
    return depth;
}

bool syntax_precedes(const SyntaxUnit *unit, const SyntaxFile *file, uint32_t offset,
                     const SyntaxFile *other_file, uint32_t other_offset)
{
    if (file == other_file)
        return offset < other_offset;
    SyntaxRange first = {file, offset, offset};
    SyntaxRange second = {other_file, other_offset, other_offset};
    unsigned first_depth = include_depth(unit, file);
    unsigned second_depth = include_depth(unit, other_file);
    while (first.file != second.file && (first_depth || second_depth)) {
        if (first_depth >= second_depth) {
            first = *includer(unit, first.file);
            first_depth--;
        } else {
            second = *includer(unit, second.file);
            second_depth--;
        }
    }
    if (first.file == second.file)
        return first.begin < second.begin;
    /* What the compiler defines and the flags include comes before the unit's own file. */
    return !first.file || second.file == unit->file;
}

static bool is_visible(const SyntaxDecl *decl, const SyntaxFile *file, uint32_t offset)
{
    const SyntaxUnit *unit = decl->unit;
    SyntaxRange scope = decl->scope;
    if (!scope.file)
        return !syntax_precedes(unit, file, offset, decl->name_range.file, decl->name_range.begin);
    return !syntax_precedes(unit, file, offset, scope.file, scope.begin) &&
           syntax_precedes(unit, file, offset, scope.file, scope.end);
}

const SyntaxDecl *syntax_lookup(const SyntaxUnit *unit, const char *name, const SyntaxFile *file,
                                uint32_t offset)
{
    const GPtrArray *decls = g_hash_table_lookup(unit->tables->names, name);
    const SyntaxDecl *outer = NULL;
    for (guint i = decls ? decls->len : 0; i-- > 0;) {
        const SyntaxDecl *decl = decls->pdata[i];
        if (!is_visible(decl, file, offset))
            continue;
        if (decl->scope.file)
            return decl;
        outer = outer ? outer : decl;
    }
    return outer;
}

/* Inactive definitions count, since another configuration would expand them. */
bool syntax_is_macro(const SyntaxUnit *unit, const char *name, const SyntaxFile *file,
                     uint32_t offset)
{
    for (const Definition *at = g_hash_table_lookup(unit->tables->macros, name); at; at = at->next)
        if (syntax_precedes(unit, at->range.file, at->range.begin, file, offset))
            return true;
    return false;
}

static bool declares(const SyntaxUnit *unit, const char *name)
{
    return g_hash_table_contains(unit->tables->names, name) ||
           g_hash_table_contains(unit->tables->macros, name);
}

bool syntax_unit_uses(const SyntaxUnit *unit, const char *name)
{
    if (declares(unit, name))
        return true;
    GHashTableIter files;
    void *file = NULL;
    void *words = NULL;
    g_hash_table_iter_init(&files, unit->tables->shared->words);
    while (g_hash_table_iter_next(&files, &file, &words))
        if (g_hash_table_contains(words, name) &&
            g_hash_table_contains(unit->tables->includes, file))
            return true;
    return false;
}

bool syntax_program_uses(const Syntax *syntax, const char *name)
{
    VEC_EACH(unit, &syntax->units)
        if (declares(*unit, name))
            return true;
    VEC_EACH(file, &syntax->files) {
        GHashTable *words = g_hash_table_lookup(syntax->shared->words, *file);
        if (words && g_hash_table_contains(words, name))
            return true;
    }
    return false;
}

/* ---- Inactive code ---- */

static GHashTable *word_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool is_parameter(const Definition *definition, const char *word)
{
    VEC_EACH(parameter, &definition->parameters)
        if (g_str_equal(*parameter, word))
            return true;
    return false;
}

/* Adds the bodies of the macros among `words`, to any depth. What inactive definitions hold also
 * goes to `inactive`, if there is such a set. */
static void add_expansions(const SyntaxUnit *unit, GHashTable *words, GHashTable *inactive)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    GHashTableIter all;
    void *name = NULL;
    g_hash_table_iter_init(&all, words);
    while (g_hash_table_iter_next(&all, &name, NULL))
        g_ptr_array_add(waiting, name);
    for (guint i = 0; i < waiting->len; i++) {
        const Definition *at = g_hash_table_lookup(unit->tables->macros, waiting->pdata[i]);
        for (; at; at = at->next) {
            VEC_EACH(word, &at->body) {
                if (is_parameter(at, *word))
                    continue;
                if (inactive && at->inactive)
                    g_hash_table_add(inactive, g_strdup(*word));
                if (g_hash_table_contains(words, *word))
                    continue;
                g_hash_table_add(words, g_strdup(*word));
                g_ptr_array_add(waiting, (void *)*word);
            }
        }
    }
}

static GHashTable *find_skipped_words(const SyntaxUnit *unit, SyntaxRange within)
{
    GHashTable *words = word_set_new();
    VEC_EACH(skipped, &unit->skipped)
        if (!within.file || (skipped->file == within.file && skipped->begin < within.end &&
                             within.begin < skipped->end))
            text_add_words(*skipped, words);
    VEC_EACH(word, &unit->hidden)
        if (!within.file || syntax_contains(within, *word))
            text_add_words(*word, words);
    if (within.file && within.file->bytes) {
        /* A macro that is used here may have another body in another configuration. */
        g_autoptr(GHashTable) written = word_set_new();
        text_add_words(within, written);
        add_expansions(unit, written, words);
    }
    add_expansions(unit, words, NULL);
    return words;
}

bool syntax_skipped_mentions(const SyntaxUnit *unit, SyntaxRange within, const char *name)
{
    g_autofree char *key =
        g_strdup_printf("%p %u %u", (void *)within.file, within.begin, within.end);
    GHashTable *words = g_hash_table_lookup(unit->tables->skipped_words, key);
    if (!words) {
        words = find_skipped_words(unit, within);
        g_hash_table_insert(unit->tables->skipped_words, g_steal_pointer(&key), words);
    }
    return g_hash_table_contains(words, name);
}
