/* Decides which text stands for each node.
 *
 * A token from a macro's body is known only by the invocation. A node that starts or ends with such
 * a token has that invocation as part of its text only if no other node has a share of it. */
#include "syntax/reader.h"

typedef struct {
    View *view;
    uint32_t offset, spelled_at;
    bool in_body, in_macro;
} Place;

static Place place_of(Reader *reader, CXSourceLocation location)
{
    const Libclang *clang = reader->clang;
    Place place = {0};
    place.view = files_locate(reader, location, &place.offset);
    CXFile spelled_in = NULL;
    unsigned expanded_at = 0;
    clang->getSpellingLocation(location, &spelled_in, NULL, NULL, &place.spelled_at);
    clang->getExpansionLocation(location, NULL, NULL, NULL, &expanded_at);
    place.in_body = place.spelled_at != place.offset ||
                    g_hash_table_lookup(reader->views, spelled_in) != place.view;
    place.in_macro = expanded_at != place.offset;
    return place;
}

static void open_with(Extent *extent, const Invocation *invocation)
{
    extent->opening = invocation;
    extent->begin = invocation->begin;
}

static void close_with(Extent *extent, const Invocation *invocation)
{
    extent->closing = invocation;
    extent->end = invocation->end;
}

static void widen_to(Extent *extent, const Invocation *invocation)
{
    open_with(extent, invocation);
    close_with(extent, invocation);
    extent->around = invocation->outer;
}

/* Widens the text until both ends lie in the same argument, or in none. */
static void balance(Extent *extent)
{
    const Invocation *first = macros_around(extent->view, extent->begin);
    const Invocation *last = macros_around(extent->view, extent->end);
    while (first != last) {
        if (first && (!last || first->begin > last->begin)) {
            open_with(extent, first);
            first = first->outer;
        } else {
            close_with(extent, last);
            last = last->outer;
        }
    }
    extent->around = first;
    if (first && (extent->begin >= extent->end || macros_argument_at(first, extent->begin) !=
                                                      macros_argument_at(first, extent->end)))
        widen_to(extent, first);
}

Extent origins_extent(Reader *reader, CXSourceRange range)
{
    Place first = place_of(reader, reader->clang->getRangeStart(range));
    Place last = place_of(reader, reader->clang->getRangeEnd(range));
    Extent extent = {.view = first.view,
                     .begin = first.offset,
                     .end = first.view == last.view ? last.offset : first.offset,
                     .spelled_at = first.spelled_at};
    if (!first.view || first.view != last.view || !first.view->is_users) {
        extent.lost = true;
        return extent;
    }
    if (first.in_body)
        extent.opening = macros_starting_at(extent.view, first.offset);
    /* libclang moves an end in a body to that of the invocation, unless it became an argument. */
    const Invocation *closing = last.in_body ? macros_starting_at(extent.view, last.offset)
                                             : macros_ending_at(extent.view, last.offset);
    if (closing)
        close_with(&extent, closing);
    /* These are macros that we did not see being invoked. */
    extent.lost = (first.in_body && !extent.opening) || (last.in_body && !closing) ||
                  (first.in_macro && !macros_around(extent.view, first.offset)) ||
                  (last.in_macro && !macros_around(extent.view, last.offset));
    balance(&extent);
    if (extent.end < extent.begin) {
        extent.end = extent.begin;
        extent.lost = true;
    }
    return extent;
}

static Extent *extent_of(const Reader *reader, const SyntaxNode *node)
{
    return &reader->extents.items[node->index];
}

/* In `x * x`, the ends of the product lie in one argument, but it is more than that argument. */
static bool outgrows_argument(const Reader *reader, const SyntaxNode *node)
{
    const Extent *extent = extent_of(reader, node);
    const Extent *previous = NULL;
    for (uint32_t i = 0; i < node->child_count; i++) {
        const Extent *child = extent_of(reader, node->children[i]);
        if (child->lost)
            continue;
        if (child->begin < extent->begin || child->end > extent->end)
            return true;
        if (previous && previous->end > child->begin &&
            (!child->opening || previous->spelled_at == child->spelled_at) &&
            !(extent->opening && extent->opening == extent->closing &&
              extent->opening->end > child->end))
            return true;
        previous = child;
    }
    return false;
}

void origins_enclose(Reader *reader, const SyntaxNode *node)
{
    Extent *extent = extent_of(reader, node);
    if (node->kind == SYNTAX_IMPLICIT)
        *extent = *extent_of(reader, node->children[0]);
    else if (extent->around && outgrows_argument(reader, node))
        widen_to(extent, extent->around);
}

/* ---- Who owns an invocation ---- */

static bool is_postfix(const SyntaxNode *node)
{
    return node->op == SYNTAX_POST_INC || node->op == SYNTAX_POST_DEC;
}

static bool is_infix(const SyntaxNode *node)
{
    return node->kind == SYNTAX_BINARY || node->kind == SYNTAX_ASSIGN ||
           node->kind == SYNTAX_CONDITIONAL;
}

static bool starts_with_child(const SyntaxNode *node)
{
    return is_infix(node) || is_postfix(node) || node->kind == SYNTAX_IMPLICIT ||
           node->kind == SYNTAX_SUBSCRIPT || node->kind == SYNTAX_MEMBER ||
           node->kind == SYNTAX_CALL || node->kind == SYNTAX_DECLARATION;
}

static bool ends_with_child(const SyntaxNode *node)
{
    switch (node->kind) {
    case SYNTAX_UNARY:
        return !is_postfix(node);
    case SYNTAX_IMPLICIT:
    case SYNTAX_CAST:
    case SYNTAX_DECLARATOR:
    case SYNTAX_IF:
    case SYNTAX_WHILE:
    case SYNTAX_FOR:
    case SYNTAX_SWITCH:
    case SYNTAX_CASE:
    case SYNTAX_DEFAULT:
    case SYNTAX_LABEL:
    case SYNTAX_RETURN:
        return true;
    default:
        return is_infix(node);
    }
}

/* Whether two neighbours share an invocation, or one hides the operator or comma between them. */
static bool are_entangled(const Reader *reader, const SyntaxNode *left, const SyntaxNode *right)
{
    const Extent *a = extent_of(reader, left);
    const Extent *b = extent_of(reader, right);
    if (a->view != b->view || a->lost || b->lost || a->around != b->around)
        return false;
    if (a->closing && a->closing == b->opening)
        return true;
    SyntaxKind kind = left->parent->kind;
    bool has_punctuation = is_infix(left->parent) || kind == SYNTAX_CALL || kind == SYNTAX_LIST ||
                           kind == SYNTAX_SUBSCRIPT;
    return has_punctuation && a->end <= b->begin &&
           syntax_token(a->view->file, a->end).begin >= b->begin;
}

/* An invocation at the edge of an argument could be split by the body around that argument. */
static bool is_safe_inside(Reader *reader, const Extent *child, const Extent *parent,
                           const Invocation *edge)
{
    return child->around == parent->around || macros_is_closed(reader, edge->name);
}

static void decide_edges(Reader *reader, const SyntaxNode *parent, uint32_t index)
{
    const SyntaxNode *node = parent->children[index];
    const Extent *outer = extent_of(reader, parent);
    Extent *extent = extent_of(reader, node);
    bool is_last = index + 1 == parent->child_count;
    if (!extent->opening)
        extent->owns_begin = true;
    else if (extent->opening == outer->opening)
        extent->owns_begin = outer->owns_begin && index == 0 && starts_with_child(parent);
    else
        extent->owns_begin =
            is_safe_inside(reader, extent, outer, extent->opening) &&
            (index == 0 || !are_entangled(reader, parent->children[index - 1], node));
    if (!extent->closing)
        extent->owns_end = true;
    else if (extent->closing == outer->closing)
        extent->owns_end = outer->owns_end && is_last && ends_with_child(parent);
    else
        extent->owns_end = is_safe_inside(reader, extent, outer, extent->closing) &&
                           (is_last || !are_entangled(reader, node, parent->children[index + 1]));
    if (extent->closing && extent->owns_end && syntax_is_expression(node))
        extent->owns_end = !macros_ends_statement(reader, extent->closing->name);
}

static void decide_origin(Reader *reader, SyntaxNode *node)
{
    Extent *extent = extent_of(reader, node);
    if (!node->parent) {
        extent->owns_begin = !extent->opening || node->kind == SYNTAX_DECLARATOR;
        extent->owns_end = !extent->closing || extent->closing != extent->opening;
    }
    node->range = extent_range(extent);
    if (extent->lost || !extent->owns_begin || !extent->owns_end)
        node->origin = SYNTAX_MACRO;
    else
        node->origin = extent->around ? SYNTAX_ARGUMENT : SYNTAX_WRITTEN;
    if (extent->opening || extent->closing)
        node->flags |= SYNTAX_EXPANDED;
    if (extent->around)
        node->flags |= macros_treatment(reader, extent->around, extent->begin);
    for (uint32_t i = 0; i < node->child_count; i++)
        decide_edges(reader, node, i);
}

/* ---- Text that is read more than once ---- */

static int compare_texts(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    SyntaxRange a = (*(const SyntaxNode *const *)left)->range;
    SyntaxRange b = (*(const SyntaxNode *const *)right)->range;
    if (a.file != b.file)
        return (uintptr_t)a.file < (uintptr_t)b.file ? -1 : 1;
    if (a.begin != b.begin)
        return a.begin < b.begin ? -1 : 1;
    return (a.end > b.end) - (a.end < b.end);
}

static bool has_same_text(const SyntaxNode *node, const SyntaxNode *other)
{
    return other && other->origin != SYNTAX_MACRO && syntax_contains(node->range, other->range) &&
           syntax_contains(other->range, node->range);
}

/* The one of a node and its conversions that stands for the others. */
static bool is_innermost(const SyntaxNode *node)
{
    return node->origin != SYNTAX_MACRO && node->kind != SYNTAX_EMPTY &&
           !(node->child_count == 1 && has_same_text(node, node->children[0]));
}

static unsigned count_conversions(const SyntaxNode *node)
{
    unsigned count = 0;
    for (; has_same_text(node, node->parent); node = node->parent)
        count++;
    return count;
}

static void mark_repeated(Reader *reader, const SyntaxNode *node, bool ambiguous)
{
    for (const SyntaxNode *at = node; has_same_text(node, at); at = at->parent) {
        node_to_fill(at)->flags |= SYNTAX_REPEATED;
        if (ambiguous)
            g_hash_table_add(reader->tables->ambiguous, (void *)at);
    }
}

/* `nodes` have the same text, whose first token is read `readings` times. */
static void link_group(Reader *reader, const SyntaxNode **nodes, uint32_t count, uint32_t readings)
{
    unsigned levels = G_MAXUINT;
    for (uint32_t i = 0; i < count; i++) {
        levels = MIN(levels, count_conversions(nodes[i]));
        mark_repeated(reader, nodes[i], count < readings);
    }
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        const SyntaxNode *node = nodes[i];
        const SyntaxNode *next = nodes[(i + 1) % count];
        for (unsigned level = 0; level <= levels; level++) {
            node_to_fill(node)->twin = next;
            node = node->parent;
            next = next->parent;
        }
    }
}

static uint32_t run_length(const SyntaxNodes *nodes, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < nodes->count && has_same_text(nodes->items[first], nodes->items[end]))
        end++;
    return end - first;
}

static void find_twins(Reader *reader)
{
    SyntaxNodes nodes = {0};
    VEC_EACH(node, &reader->unit->nodes)
        if (is_innermost(*node))
            vec_push(&nodes, *node);
    vec_sort(&nodes, compare_texts, NULL);
    uint32_t readings = 0;
    for (uint32_t first = 0, count; first < nodes.count; first += count) {
        count = run_length(&nodes, first);
        SyntaxRange range = nodes.items[first]->range;
        SyntaxRange before = first ? nodes.items[first - 1]->range : (SyntaxRange){0};
        bool same_start = before.file == range.file && before.begin == range.begin;
        readings = same_start ? MAX(readings, count) : count;
        if (readings > 1)
            link_group(reader, nodes.items + first, count, readings);
    }
    vec_free(&nodes);
}

void origins_finish(Reader *reader)
{
    VEC_EACH(node, &reader->unit->nodes)
        decide_origin(reader, node_to_fill(*node));
    find_twins(reader);
}
