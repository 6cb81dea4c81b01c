/* Decides which expressions can take a probe, and writes `((e)+probe(id))` around them.
 *
 * Adding zero keeps a pointer's type and evaluates it once. No line is added. */
#include "syntax/probes.h"

#include "lower/lower.h"
#include "syntax/join.h"
#include "syntax/tables.h"

#include <stdlib.h>
#include <string.h>

/* ---- What can be probed ---- */

static bool may_be_lvalue(const SyntaxNode *node)
{
    switch (node->kind) {
    case SYNTAX_PAREN:
        return may_be_lvalue(node->children[0]);
    case SYNTAX_UNARY:
        return node->op == SYNTAX_DEREF ||
               (node->op == SYNTAX_EXTENSION && may_be_lvalue(node->children[0]));
    case SYNTAX_IMPLICIT:
    case SYNTAX_CAST:
    case SYNTAX_BINARY:
    case SYNTAX_ASSIGN:
    case SYNTAX_CONDITIONAL:
    case SYNTAX_CALL:
    case SYNTAX_STATEMENT_VALUE:
        return false;
    default:
        return true;
    }
}

static bool is_array_or_function(const SyntaxType *type)
{
    return type->kind == SYNTAX_TYPE_ARRAY || type->kind == SYNTAX_TYPE_FUNCTION;
}

/* Whether adding to it compiles where `node` stands. */
static bool allows_arithmetic(const SyntaxType *pointee, const SyntaxNode *node)
{
    if (pointee->kind == SYNTAX_TYPE_VOID || pointee->kind == SYNTAX_TYPE_FUNCTION)
        return true;
    SyntaxRange definition = pointee->definition;
    return (pointee->size || pointee->variable) &&
           (!definition.file || syntax_precedes(node->unit, definition.file, definition.begin,
                                                node->range.file, node->range.end));
}

/* Null, a fixed address, or an offsetof written by hand: it may have to stay constant. */
static bool is_made_of_numbers(const SyntaxNode *node)
{
    if ((node->flags & SYNTAX_HAS_VALUE) || node->kind == SYNTAX_LITERAL)
        return true;
    if (!node->child_count || node->kind == SYNTAX_COMPOUND_LITERAL)
        return false;
    for (uint32_t i = 0; i < node->child_count; i++)
        if (!is_made_of_numbers(node->children[i]))
            return false;
    return true;
}

/* Builtins and assembly look at the form of their operands. */
static bool needs_its_form(const SyntaxNode *node, const SyntaxNode *user)
{
    const SyntaxNode *inner = syntax_strip(node);
    bool decays = is_array_or_function(inner->type);
    if (user->kind == SYNTAX_ASM || (decays && user->kind == SYNTAX_SUBSCRIPT))
        return true;
    if (user->kind == SYNTAX_OTHER)
        return strstr(inner->type->spelling, "__va_list") != NULL;
    const SyntaxDecl *callee = user->kind == SYNTAX_CALL ? syntax_callee(user) : NULL;
    if (!callee)
        return false;
    return inner == syntax_strip(user->children[0]) ||
           g_str_has_prefix(callee->name, "__builtin_va_") ||
           (decays && g_str_has_prefix(callee->name, "__builtin_"));
}

static bool passes_value_on(const SyntaxNode *node)
{
    return node && (node->kind == SYNTAX_IMPLICIT || node->kind == SYNTAX_PAREN);
}

static const SyntaxNode *user_of(const SyntaxNode *node)
{
    while (passes_value_on(node->parent))
        node = node->parent;
    return node->parent;
}

/* The value that the text of `node` has before any conversion to another type. An lvalue is read
 * outside its parentheses, which may be a macro's. Null for one that is not read. */
static const SyntaxNode *own_value(const SyntaxNode *node)
{
    while (node->kind == SYNTAX_IMPLICIT)
        node = node->children[0];
    if (!may_be_lvalue(node))
        return node;
    while (node->parent && node->parent->kind == SYNTAX_PAREN)
        node = node->parent;
    return node->parent && node->parent->kind == SYNTAX_IMPLICIT ? node->parent : NULL;
}

static bool suits_probe(const SyntaxNode *text)
{
    if (!syntax_is_expression(text) || !text->function ||
        (text->flags & (SYNTAX_STRINGIFIED | SYNTAX_PASTED | SYNTAX_CONSTANT_ONLY)) ||
        g_hash_table_contains(text->unit->tables->ambiguous, text))
        return false;
    const SyntaxNode *value = own_value(text);
    const SyntaxNode *user = value ? user_of(value) : NULL;
    return user && value->type->kind == SYNTAX_TYPE_POINTER &&
           allows_arithmetic(value->type->base, text) && !is_made_of_numbers(value) &&
           !needs_its_form(value, user);
}

const SyntaxNode *probes_text(const SyntaxNode *node)
{
    if (!node->type || node->type->kind != SYNTAX_TYPE_POINTER || may_be_lvalue(node))
        return NULL;
    const SyntaxNode *text = NULL;
    for (;; node = node->children[0]) {
        text = node->origin == SYNTAX_MACRO ? text : node;
        if (!passes_value_on(node))
            return text;
    }
}

bool syntax_can_probe(const SyntaxNode *node)
{
    const SyntaxNode *text = probes_text(node);
    if (!text || (node->flags & SYNTAX_UNEVALUATED) || text->range.file->system)
        return false;
    const SyntaxNode *twin = text;
    do {
        if (!suits_probe(twin))
            return false;
        twin = twin->twin;
    } while (twin && twin != text);
    return true;
}

/* ---- The copies ---- */

static int compare_ranges(SyntaxRange a, SyntaxRange b)
{
    if (a.file != b.file)
        return a.file->index < b.file->index ? -1 : 1;
    if (a.begin != b.begin)
        return a.begin < b.begin ? -1 : 1;
    return (a.end < b.end) - (a.end > b.end);
}

static int compare_probes(const void *left, const void *right)
{
    return compare_ranges(((const Probe *)left)->range, ((const Probe *)right)->range);
}

void probes_arrange(Probes *probes)
{
    if (!probes->count)
        return;
    qsort(probes->items, probes->count, sizeof *probes->items, compare_probes);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < probes->count; i++)
        if (compare_probes(&probes->items[kept - 1], &probes->items[i]) != 0)
            probes->items[kept++] = probes->items[i];
    probes->count = kept;
}

const Probe *probes_find(const Probes *probes, SyntaxRange range)
{
    return probes->count ? bsearch(&(Probe){.range = range}, probes->items, probes->count,
                                   sizeof *probes->items, compare_probes)
                         : NULL;
}

typedef struct {
    const Probes *probes;
    const SyntaxFile *file;
    GString *text;
    uint32_t done; /* How much of the file is copied. */
    IdVec open;
} Copy;

/* Copies up to `offset`, and closes the probes that end on the way. */
static void copy_to(Copy *copy, uint32_t offset)
{
    while (copy->open.count && copy->probes->items[vec_last(&copy->open)].range.end <= offset) {
        uint32_t id = vec_pop(&copy->open);
        uint32_t end = copy->probes->items[id].range.end;
        g_string_append_len(copy->text, copy->file->bytes + copy->done, end - copy->done);
        g_string_append_printf(copy->text, ")+" LOWER_PROBE "(%u))", id);
        copy->done = end;
    }
    g_string_append_len(copy->text, copy->file->bytes + copy->done, offset - copy->done);
    copy->done = offset;
}

GHashTable *probes_overlay(const Probes *probes, bool near_macros)
{
    GHashTable *overlay =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    for (uint32_t id = 0; id < probes->count;) {
        const SyntaxFile *file = probes->items[id].range.file;
        Copy copy = {.probes = probes, .file = file, .text = g_string_sized_new(file->size)};
        for (; id < probes->count && probes->items[id].range.file == file; id++) {
            const Probe *probe = &probes->items[id];
            copy_to(&copy, probe->range.begin);
            bool overlaps =
                copy.open.count && probes->items[vec_last(&copy.open)].range.end < probe->range.end;
            if (overlaps || (probe->near_macro && !near_macros))
                continue;
            g_string_append(copy.text, "((");
            vec_push(&copy.open, id);
        }
        copy_to(&copy, file->size);
        vec_free(&copy.open);
        g_hash_table_insert(overlay, (char *)file->path, g_string_free_to_bytes(copy.text));
    }
    return overlay;
}
