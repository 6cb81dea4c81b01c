/* Counts the accesses, and says why each of those that stay does. */
#include "resolve/state.h"

#include <string.h>

static const struct {
    const char *key, *words;
} reasons[KEPT_REASON_COUNT] = {
    [KEPT_NOT] = {"resolved", "it is resolved"},
    [KEPT_UNKNOWN_TARGET] = {"unknown-target", "it may point to memory that cannot be named"},
    [KEPT_NO_TARGET] = {"no-target", "it points to no valid object"},
    [KEPT_SEVERAL_TARGETS] = {"several-targets", "it may point to several objects"},
    [KEPT_NOT_A_VARIABLE] = {"not-a-variable",
                             "it points to the heap, a literal or a library's memory"},
    [KEPT_OFFSET_VARIES] = {"offset-varies", "its offset varies, and no index can stand for it"},
    [KEPT_OTHER_FRAME] = {"other-frame", "the target may be a local of another call"},
    [KEPT_OTHER_THREAD] = {"other-thread", "the target may belong to another thread"},
    [KEPT_NOT_VISIBLE] = {"not-visible", "the target is not declared here"},
    [KEPT_HIDDEN] = {"hidden", "the target's name means something else here"},
    [KEPT_OTHER_FILE] = {"other-file", "the target is private to another file"},
    [KEPT_TYPE_DIFFERS] = {"type-differs", "the target has another type or other qualifiers"},
    [KEPT_SIDE_EFFECTS] = {"side-effects", "computing the pointer has side effects"},
    [KEPT_MACRO] = {"macro", "a macro writes it, or uses its text"},
    [KEPT_HEADER] = {"header", "its text is shared, or belongs to a library's header"},
    [KEPT_INACTIVE_CODE] = {"inactive-code",
                            "code under #if, or that nothing calls, could change the pointer"},
    [KEPT_NOT_COPYABLE] = {"not-copyable",
                           "its target depends on the caller, and the function cannot be copied"},
    [KEPT_CAP] = {"cap", "its target depends on the caller, and there are too many copies"},
    [KEPT_OPEN_ORDER] = {"open-order",
                         "a call in the same expression may change the pointer or its target"},
    [KEPT_ITSELF] = {"itself", "the target would be compared with, or assigned to, itself"},
};

const char *kept_reason_key(KeptReason reason)
{
    return reasons[reason].key;
}

const char *kept_reason_words(KeptReason reason)
{
    return reasons[reason].words;
}

/* Whether the first contexts that get here each have one target of their own. */
static bool depends_on_caller(Resolver *resolver, Function *function, const SyntaxNode *node)
{
    const IdVec *contexts = facts_contexts(resolver->facts, function->body);
    ObjectId seen = 0;
    for (uint32_t i = 0; i < MIN(contexts->count, 16); i++) {
        Version alone = {function, .contexts = {&contexts->items[i], 1, 1}};
        Aim aim = aim_of(resolver, &alone, node_access_pointer(node));
        if (!aim.exists || aim.reason == KEPT_NO_TARGET)
            continue;
        if (aim.reason || (seen && seen != aim.target.object))
            return !aim.reason;
        seen = aim.target.object;
    }
    return false;
}

static void add_kept(Resolver *resolver, Function *function, const SyntaxNode *node,
                     KeptReason reason)
{
    if (reason == KEPT_SEVERAL_TARGETS && (function->capped || !function->copyable) &&
        facts_has_contexts(resolver->facts) && depends_on_caller(resolver, function, node))
        reason = function->capped ? KEPT_CAP : KEPT_NOT_COPYABLE;
    resolver->rewrite.cap_hit |= reason == KEPT_CAP;
    SyntaxRange range = node->range;
    uint32_t line = syntax_line(range.file, range.begin);
    uint32_t column = range.begin - range.file->lines.items[line - 1] + 1;
    const char *text =
        resolver_format(resolver, "%.*s", range.end - range.begin, range.file->bytes + range.begin);
    vec_push(&resolver->rewrite.kept,
             (KeptAccess){range.file->path, line, column, function->decl->name, text, reason});
}

static bool counts(const Function *function, const SyntaxNode *node)
{
    if (!node->range.file || !node->range.file->bytes ||
        (node->kind != SYNTAX_CALL && node_use(node) == USE_ADDRESS))
        return false;
    VEC_EACH(version, &function->versions) {
        const Access *access = g_hash_table_lookup((*version)->accesses, node);
        if (access && access->reachable)
            return true;
    }
    return false;
}

/* A text counts once, however many units or expansions have it. */
static void count_function(Resolver *resolver, Function *function, GHashTable *seen)
{
    for (uint32_t i = 0; i < function->accesses.count; i++) {
        const SyntaxNode *node = function->accesses.items[i];
        if (!counts(function, node) ||
            !g_hash_table_add(seen, g_strdup_printf("%u %u %u %u", node->range.file->index,
                                                    node->range.begin, node->range.end,
                                                    node->origin == SYNTAX_MACRO ? i + 1 : 0)))
            continue;
        KeptReason reason = GPOINTER_TO_UINT(g_hash_table_lookup(resolver->kept, node));
        resolver->rewrite.accesses++;
        resolver->rewrite.resolved += !reason;
        if (reason)
            add_kept(resolver, function, node, reason);
    }
}

static int compare_kept(const void *left, const void *right, void *unused)
{
    (void)unused;
    const KeptAccess *a = left;
    const KeptAccess *b = right;
    if (a->path != b->path)
        return strcmp(a->path, b->path);
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

void kept_report(Resolver *resolver)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC_EACH(function, &resolver->functions) {
        count_function(resolver, *function, seen);
        resolver->rewrite.duplicates += (*function)->versions.count - 1;
    }
    vec_sort(&resolver->rewrite.kept, compare_kept, NULL);
}
