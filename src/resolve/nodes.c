#include "resolve/nodes.h"

#include <string.h>

bool range_is(SyntaxRange range, const char *text)
{
    size_t size = strlen(text);
    return range.file && range.file->bytes && range.end - range.begin == size &&
           memcmp(range.file->bytes + range.begin, text, size) == 0;
}

/* Where the name of the next directive is, from `at` on; the range's end if there is none. */
static uint32_t next_directive(SyntaxRange range, uint32_t at)
{
    const char *bytes = range.file->bytes;
    for (bool line_start = false; at < range.end; at++) {
        if (line_start && bytes[at] == '#')
            return MIN(range.end, at + 1 + (uint32_t)strspn(bytes + at + 1, " \t"));
        line_start = bytes[at] == '\n' || (line_start && g_ascii_isspace(bytes[at]));
    }
    return range.end;
}

bool range_has_directive(SyntaxRange range)
{
    return next_directive(range, range.begin) < range.end;
}

bool range_is_balanced(SyntaxRange range)
{
    int depth = 0;
    for (uint32_t at = next_directive(range, range.begin); at < range.end;
         at = next_directive(range, at)) {
        const char *name = range.file->bytes + at;
        bool ends = strncmp(name, "endif", 5) == 0;
        if (!depth && (ends || strncmp(name, "el", 2) == 0))
            return false;
        depth += (strncmp(name, "if", 2) == 0) - ends;
    }
    return !depth;
}

int range_nesting(SyntaxRange range)
{
    int depth = 0;
    for (uint32_t at = next_directive(range, range.begin); at < range.end;
         at = next_directive(range, at))
        depth += (strncmp(range.file->bytes + at, "if", 2) == 0) -
                 (strncmp(range.file->bytes + at, "endif", 5) == 0);
    return depth;
}

static uint32_t expansion_count(const SyntaxNode *node)
{
    uint32_t count = 1;
    for (const SyntaxNode *twin = node->twin; twin && twin != node; twin = twin->twin)
        count++;
    return count;
}

/* In `x + x++`, the argument `*p` is one node only once, though `p` is there twice. */
static bool is_whole_in_every_expansion(const SyntaxNode *node)
{
    const SyntaxNode *leaf = node;
    while (leaf->child_count && leaf->children[0]->origin != SYNTAX_MACRO)
        leaf = leaf->children[0];
    return expansion_count(leaf) == expansion_count(node);
}

static bool overlap(SyntaxRange a, SyntaxRange b)
{
    return a.file == b.file && a.begin < b.end && b.begin < a.end;
}

bool range_reads_line(const SyntaxUnit *unit, SyntaxRange range)
{
    VEC_EACH(use, &unit->line_uses)
        if (overlap(use->range, range))
            return true;
    return false;
}

bool range_counts(const SyntaxUnit *unit, SyntaxRange range)
{
    VEC_EACH(use, &unit->counter_uses)
        if (overlap(*use, range))
            return true;
    return false;
}

/* New text could join its lines, and no directive could make up for that. */
static bool must_keep_lines(const SyntaxNode *node)
{
    SyntaxRange range = node->range;
    return syntax_is_expression(node) &&
           memchr(range.file->bytes + range.begin, '\n', range.end - range.begin) &&
           range_reads_line(node->unit, range);
}

bool node_is_editable(const SyntaxNode *node)
{
    return node->origin != SYNTAX_MACRO && node->range.file && node->range.file->bytes &&
           !(node->flags & (SYNTAX_STRINGIFIED | SYNTAX_PASTED)) &&
           (!node->function || node->range.file == node->function->whole.file) &&
           !range_has_directive(node->range) && !must_keep_lines(node) &&
           (node->origin == SYNTAX_WRITTEN || is_whole_in_every_expansion(node));
}

bool node_is_plain(const SyntaxNode *node)
{
    return !(node->flags & SYNTAX_REPEATED) && node_is_editable(node);
}

bool node_is_plain_name(const SyntaxNode *node)
{
    return node->kind == SYNTAX_NAME && node_is_plain(node) &&
           range_is(node->range, node->decl->name);
}

bool node_is_pure(const SyntaxNode *node)
{
    if ((node->flags & SYNTAX_EFFECTS) || range_counts(node->unit, node->range) ||
        node->kind == SYNTAX_OTHER || node->kind == SYNTAX_STATEMENT_VALUE ||
        node->kind == SYNTAX_LABEL_ADDRESS ||
        (node->type && (node->type->kind == SYNTAX_TYPE_OTHER || node->type->variable)))
        return false;
    for (uint32_t i = 0; i < node->child_count; i++)
        if (!node_is_pure(node->children[i]))
            return false;
    return true;
}

const SyntaxNode *node_user(const SyntaxNode *node, const SyntaxNode **child)
{
    while (node->parent &&
           (node->parent->kind == SYNTAX_PAREN || node->parent->kind == SYNTAX_IMPLICIT))
        node = node->parent;
    if (child)
        *child = node;
    return node->parent;
}

static bool is_array(const SyntaxNode *node)
{
    return node->type && node->type->kind == SYNTAX_TYPE_ARRAY;
}

const SyntaxNode *node_largest_part(const SyntaxNode *lvalue)
{
    for (;;) {
        const SyntaxNode *child;
        const SyntaxNode *user = node_user(lvalue, &child);
        if (!user ||
            !(user->op == SYNTAX_DOT || (is_array(lvalue) && syntax_pointer_of(user) == child)))
            return lvalue;
        lvalue = user;
    }
}

bool node_is_store(const SyntaxNode *node)
{
    return node->kind == SYNTAX_ASSIGN ||
           (node->kind == SYNTAX_UNARY && node->op >= SYNTAX_PRE_INC &&
            node->op <= SYNTAX_POST_DEC);
}

/* Whatever is not plainly a read or a write counts as taking the address. */
Use node_use(const SyntaxNode *lvalue)
{
    const SyntaxNode *part = node_largest_part(lvalue);
    const SyntaxNode *child;
    const SyntaxNode *user = node_user(part, &child);
    if (is_array(part) || !user)
        return USE_ADDRESS;
    if (node_is_store(user) && user->children[0] == child)
        return USE_WRITE;
    while (part->parent->kind == SYNTAX_PAREN)
        part = part->parent;
    return part->parent->kind == SYNTAX_IMPLICIT || node_is_discarded(part) ? USE_READ
                                                                            : USE_ADDRESS;
}

static bool gives_value_of_block(const SyntaxNode *node)
{
    const SyntaxNode *block = node->parent;
    return block->parent && block->parent->kind == SYNTAX_STATEMENT_VALUE &&
           block->children[block->child_count - 1] == node;
}

bool node_is_discarded(const SyntaxNode *node)
{
    const SyntaxNode *parent = node->parent;
    if (!parent)
        return false;
    bool first = parent->children[0] == node;
    switch (parent->kind) {
    case SYNTAX_BLOCK:
        return !gives_value_of_block(node);
    case SYNTAX_IF:
    case SYNTAX_WHILE:
    case SYNTAX_SWITCH:
        return !first;
    case SYNTAX_DO:
        return first;
    case SYNTAX_FOR:
        return parent->children[1] != node;
    case SYNTAX_CASE:
    case SYNTAX_DEFAULT:
    case SYNTAX_LABEL:
        return parent->children[parent->child_count - 1] == node && node_is_discarded(parent);
    case SYNTAX_PAREN:
        return node_is_discarded(parent);
    case SYNTAX_BINARY:
        return parent->op == SYNTAX_COMMA && (first || node_is_discarded(parent));
    default:
        return false;
    }
}

SyntaxRange node_statement_range(const SyntaxNode *node)
{
    SyntaxRange range = node->range;
    if (syntax_is_expression(node))
        range.end = syntax_token(range.file, range.end).end;
    return range;
}

bool node_is_own_statement(const SyntaxNode *node)
{
    if (range_reads_line(node->unit, node->range))
        return false;
    if (!node->parent || node->parent->kind != SYNTAX_BLOCK || gives_value_of_block(node) ||
        node->origin != SYNTAX_WRITTEN || !node_is_plain(node))
        return false;
    SyntaxRange range = node_statement_range(node);
    return range.file->bytes[range.end - 1] == ';';
}

bool type_is_pointer(const SyntaxType *type)
{
    return type && type->kind == SYNTAX_TYPE_POINTER;
}

const SyntaxNode *node_index(const SyntaxNode *node)
{
    if (node->kind != SYNTAX_SUBSCRIPT)
        return NULL;
    return node->children[node->children[0] == syntax_pointer_of(node)];
}

const SyntaxNode *node_sum_base(const SyntaxNode *node, const SyntaxNode **term)
{
    if (node->kind == SYNTAX_UNARY && node->op == SYNTAX_ADDRESS) {
        const SyntaxNode *element = syntax_strip(node->children[0]);
        *term = node_index(element);
        return *term ? syntax_pointer_of(element) : NULL;
    }
    if (node->kind != SYNTAX_BINARY || !type_is_pointer(node->type) ||
        (node->op != SYNTAX_ADD && node->op != SYNTAX_SUB))
        return NULL;
    bool left = type_is_pointer(node->children[0]->type);
    *term = node->children[left];
    return node->children[!left];
}

static const SyntaxNode *called_pointer(const SyntaxNode *call)
{
    const SyntaxNode *pointer = call->children[0];
    while (syntax_strip(pointer)->op == SYNTAX_DEREF &&
           syntax_strip(pointer)->type->kind == SYNTAX_TYPE_FUNCTION)
        pointer = syntax_strip(pointer)->children[0];
    return syntax_strip(pointer)->type->kind == SYNTAX_TYPE_POINTER ? pointer : NULL;
}

const SyntaxNode *node_access_pointer(const SyntaxNode *node)
{
    if (node->kind == SYNTAX_CALL)
        return syntax_callee(node) ? NULL : called_pointer(node);
    const SyntaxNode *pointer = syntax_pointer_of(node);
    if (!pointer || !type_is_pointer(pointer->type) || node->type->kind == SYNTAX_TYPE_FUNCTION)
        return NULL;
    const SyntaxNode *root = syntax_strip(pointer);
    const SyntaxNode *term;
    while (node_sum_base(root, &term))
        root = syntax_strip(node_sum_base(root, &term));
    return is_array(root) ? NULL : pointer;
}

const SyntaxDecl *node_variable(const SyntaxNode *node)
{
    node = syntax_strip(node);
    if (node->kind != SYNTAX_NAME || !node->decl ||
        (node->decl->kind != SYNTAX_VARIABLE && node->decl->kind != SYNTAX_PARAMETER))
        return NULL;
    return node->decl->first;
}

bool node_is_null_constant(const SyntaxNode *node)
{
    node = syntax_strip(node);
    while (node->kind == SYNTAX_CAST && type_is_pointer(node->type))
        node = syntax_strip(node->children[0]);
    return (node->flags & SYNTAX_HAS_VALUE) && !node->value;
}

static bool is_own_local(const SyntaxNode *lvalue)
{
    lvalue = syntax_strip(lvalue);
    while (lvalue->op == SYNTAX_DOT ||
           (syntax_pointer_of(lvalue) && is_array(syntax_strip(syntax_pointer_of(lvalue)))))
        lvalue = syntax_strip(lvalue->op == SYNTAX_DOT ? lvalue->children[0]
                                                       : syntax_pointer_of(lvalue));
    return node_variable(lvalue) && decl_is_automatic(node_variable(lvalue));
}

/* `assumed` is the variable being examined. It may come from at most `depth` others in a row. */
static bool is_from_own_frame(const SyntaxNode *pointer, const SyntaxDecl *assumed, int depth)
{
    const SyntaxNode *term;
    pointer = syntax_strip(pointer);
    while (node_sum_base(pointer, &term) || node_is_store(pointer))
        pointer = syntax_strip(node_is_store(pointer) ? pointer->children[0]
                                                      : node_sum_base(pointer, &term));
    if (is_array(pointer) || pointer->op == SYNTAX_ADDRESS)
        return is_own_local(is_array(pointer) ? pointer : pointer->children[0]);
    const SyntaxDecl *variable = node_variable(pointer);
    if (!variable || variable == assumed)
        return variable || node_is_null_constant(pointer);
    if (!depth || variable->kind != SYNTAX_VARIABLE || !decl_is_automatic(variable) ||
        decl_is_address_taken(variable) ||
        (variable->initializer && !is_from_own_frame(variable->initializer, variable, depth - 1)))
        return false;
    VEC_EACH(use, &variable->uses) {
        const SyntaxNode *store = node_use(*use) == USE_WRITE ? node_user(*use, NULL) : NULL;
        if (store && store->kind == SYNTAX_ASSIGN && !store->op &&
            !is_from_own_frame(store->children[1], variable, depth - 1))
            return false;
    }
    return true;
}

bool node_points_into_own_frame(const SyntaxNode *pointer)
{
    return syntax_is_expression(pointer) && is_from_own_frame(pointer, NULL, 2);
}

bool type_is_same(const SyntaxType *a, const SyntaxType *b)
{
    if (a->unqualified == b->unqualified)
        return true;
    if (a->kind != b->kind || a->size != b->size || a->member_count != b->member_count)
        return false;
    if (a->kind == SYNTAX_TYPE_ARRAY)
        return type_is_same(a->base, b->base);
    /* Two structs of one unit may share a tag, in different scopes. */
    for (uint32_t i = 0; i < a->member_count; i++)
        if (a->members[i]->unit == b->members[i]->unit ||
            a->members[i]->bit_offset != b->members[i]->bit_offset ||
            strcmp(a->members[i]->name, b->members[i]->name) != 0 ||
            strcmp(a->members[i]->type->spelling, b->members[i]->type->spelling) != 0)
            return false;
    return strcmp(a->unqualified->spelling, b->unqualified->spelling) == 0;
}

bool decl_is_automatic(const SyntaxDecl *decl)
{
    return decl->kind == SYNTAX_PARAMETER ||
           (decl->kind == SYNTAX_VARIABLE && decl->function && decl->storage != SYNTAX_STATIC &&
            decl->storage != SYNTAX_EXTERN);
}

bool decl_is_address_taken(const SyntaxDecl *decl)
{
    VEC_EACH(use, &decl->first->uses)
        if (!((*use)->flags & SYNTAX_UNEVALUATED) && node_use(*use) == USE_ADDRESS)
            return true;
    return false;
}

const SyntaxDecl *decl_first_in_group(const SyntaxDecl *decl)
{
    while (decl->previous_in_group)
        decl = decl->previous_in_group;
    return decl;
}

/* Compilers warn of a local typedef that loses its last use. */
static bool names_local_type(const SyntaxUnit *unit, SyntaxRange range)
{
    const SyntaxFile *file = range.file;
    for (SyntaxRange token = syntax_token(file, range.begin); token.begin < range.end;
         token = syntax_token(file, token.end)) {
        g_autofree char *word = g_strndup(file->bytes + token.begin, token.end - token.begin);
        const SyntaxDecl *decl = syntax_lookup(unit, word, file, token.begin);
        if (decl && decl->kind == SYNTAX_TYPEDEF && decl->function)
            return true;
    }
    return false;
}

bool decl_is_separable(const SyntaxDecl *decl)
{
    const SyntaxDecl *first = decl_first_in_group(decl);
    SyntaxRange whole = first->whole;
    if (!whole.file || !whole.file->bytes || whole.file->bytes[whole.end - 1] != ';' ||
        range_has_directive(whole) || range_reads_line(decl->unit, whole) ||
        range_counts(decl->unit, whole) || (decl->function && names_local_type(decl->unit, whole)))
        return false;
    for (const SyntaxDecl *at = first; at; at = at->next_in_group)
        if (at->kind != SYNTAX_VARIABLE || at->origin != SYNTAX_WRITTEN || at->has_attributes ||
            at->type->variable || !at->node || !at->declarator.file ||
            !range_is(at->name_range, at->name) ||
            (at->initializer && !node_is_plain(at->initializer)))
            return false;
    /* A brace among the specifiers defines a type. */
    return whole.begin < first->declarator.begin &&
           !memchr(whole.file->bytes + whole.begin, '{', first->declarator.begin - whole.begin);
}
