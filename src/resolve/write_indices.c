/* Writes pointers into an array as indices. */
#include "resolve/write.h"

#include <string.h>

typedef enum {
    BINDS_TIGHTLY,
    BINDS_AS_PRODUCT,
    BINDS_AS_SUM,
    BINDS_LOOSELY,
} Binding;

typedef struct {
    const char *text;
    Binding binding;
    bool is_unsigned; /* It would make a sum or a comparison unsigned. */
} Index;

static Binding binding_of(const SyntaxNode *node)
{
    while (node->kind == SYNTAX_IMPLICIT)
        node = node->children[0];
    if (node->kind == SYNTAX_BINARY && node->op <= SYNTAX_SUB)
        return node->op <= SYNTAX_REM ? BINDS_AS_PRODUCT : BINDS_AS_SUM;
    return node->kind == SYNTAX_BINARY || node->kind == SYNTAX_ASSIGN ||
                   node->kind == SYNTAX_CONDITIONAL || node->kind == SYNTAX_OTHER
               ? BINDS_LOOSELY
               : BINDS_TIGHTLY;
}

static const char *bound(const Writer *writer, Index index, Binding loosest)
{
    return index.binding > loosest ? resolver_format(writer->resolver, "(%s)", index.text)
                                   : index.text;
}

/* Needs no header. Only 64-bit Windows has pointers wider than `long`. */
static const char *wide_integer(const Resolver *resolver)
{
    const char *triple = ir_text(resolver->program, resolver->program->triple);
    return resolver->program->pointer_size == 8 && strstr(triple, "windows") ? "long long" : "long";
}

const char *write_offset_type(Resolver *resolver, const SyntaxDecl *variable)
{
    unsigned qualifiers = variable->type->qualifiers;
    return resolver_format(resolver, "%s%s%s", qualifiers & SYNTAX_CONST ? "const " : "",
                           qualifiers & SYNTAX_VOLATILE ? "volatile " : "", wide_integer(resolver));
}

static const char *operand(const Writer *writer, Index index, Binding loosest)
{
    if (!index.is_unsigned)
        return bound(writer, index, loosest);
    return resolver_format(writer->resolver, "(%s)%s", wide_integer(writer->resolver),
                           bound(writer, index, BINDS_TIGHTLY));
}

/* `node` reads or sets an offset variable. */
static void write_variable(Writer *writer, const SyntaxNode *node)
{
    const Offset *offset = offset_of(writer->version, node);
    const SyntaxNode *name = syntax_strip(node_is_store(node) ? node->children[0] : node);
    unused_note(writer->resolver, writer->version, name->decl, name, true);
    edits_replace(writer->edits, name->range, offset->name);
    if (node->kind == SYNTAX_ASSIGN && node->op)
        write_node(writer, node->children[1]);
    else if (node->kind == SYNTAX_ASSIGN)
        edits_replace(writer->edits, node->children[1]->range,
                      write_offset(writer, node->children[1], &offset->array));
}

static Index index_of(Writer *writer, const Place *place)
{
    Resolver *resolver = writer->resolver;
    const SyntaxNode *node = place->node;
    if (place->kind == PLACE_ELEMENT)
        return (Index){.text = resolver_format(resolver, "%" G_GINT64_FORMAT, place->constant)};
    if (place->kind == PLACE_OFFSET) {
        Edits edits = {0};
        Writer inner = *writer;
        inner.edits = &edits;
        write_variable(&inner, node);
        return (Index){write_applied(resolver, &edits, node->range), binding_of(node), false};
    }
    Index base = index_of(writer, place->base);
    Index term = {write_spelled(writer, node->range, node), binding_of(node),
                  !node->type->is_signed && node->type->size > 1};
    if (term.is_unsigned && node->kind == SYNTAX_LITERAL && g_ascii_isdigit(*term.text) &&
        node->value >= 0)
        term = (Index){.text = resolver_format(resolver, "%" G_GINT64_FORMAT, node->value)};
    if (!place->negative && strcmp(base.text, "0") == 0)
        return term;
    return (Index){resolver_format(resolver, "%s %c %s", operand(writer, base, BINDS_AS_SUM),
                                   place->negative ? '-' : '+',
                                   operand(writer, term, BINDS_AS_PRODUCT)),
                   BINDS_AS_SUM, false};
}

/* Compilers warn of `s[c]` for a plain `char`, though not of `*(s + c)`. */
static bool is_lone_char(const Place *place, Index index)
{
    return place->kind == PLACE_SUM && index.binding != BINDS_AS_SUM &&
           strcmp(syntax_strip(place->node)->type->unqualified->spelling, "char") == 0;
}

const char *write_place(Writer *writer, const Place *place, const SyntaxNode *lvalue)
{
    const char *path = write_path(writer, &place->path, lvalue, place->kind == PLACE_OBJECT);
    if (place->kind == PLACE_OBJECT)
        return path;
    Index index = index_of(writer, place);
    if (is_lone_char(place, index))
        return resolver_format(writer->resolver, "%s[(int)%s]", path,
                               bound(writer, index, BINDS_TIGHTLY));
    return resolver_format(writer->resolver, "%s[%s]", path, index.text);
}

static const Place *element_place(const Writer *writer, const SyntaxNode *pointer)
{
    KeptReason reason;
    const Place *place = plan_place(writer->resolver, writer->version, pointer, &reason);
    return place && place->kind != PLACE_OBJECT && !place->nullable ? place : NULL;
}

const char *write_offset(Writer *writer, const SyntaxNode *pointer, const Path *array)
{
    if (node_is_null_constant(pointer))
        return "0";
    const Place *place = element_place(writer, pointer);
    if (place && path_is_same(&place->path, array))
        return bound(writer, index_of(writer, place), BINDS_AS_SUM);
    Index whole = {write_spelled(writer, pointer->range, pointer), binding_of(pointer), false};
    return resolver_format(writer->resolver, "%s - %s", bound(writer, whole, BINDS_AS_SUM),
                           write_path(writer, array, NULL, false));
}

static bool starts_at_offset(const Version *version, const SyntaxNode *pointer)
{
    const SyntaxNode *term;
    pointer = syntax_strip(pointer);
    while (node_sum_base(pointer, &term))
        pointer = syntax_strip(node_sum_base(pointer, &term));
    return offset_of(version, pointer);
}

/* A comparison or difference within one array. */
static bool write_relation(Writer *writer, const SyntaxNode *node)
{
    if (node->op != SYNTAX_SUB && (node->op < SYNTAX_LT || node->op > SYNTAX_NE))
        return false;
    const SyntaxNode *left = node->children[0];
    const SyntaxNode *right = node->children[1];
    if (!starts_at_offset(writer->version, left) && !starts_at_offset(writer->version, right))
        return false;
    const Place *a = element_place(writer, left);
    const Place *b = element_place(writer, right);
    if (!a || !b || !path_is_same(&a->path, &b->path) || !node_is_plain(node) ||
        !(a->has_offset || b->has_offset))
        return false;
    bool subtracts = node->op == SYNTAX_SUB;
    const char *first = operand(writer, index_of(writer, a), BINDS_AS_SUM);
    const char *second =
        operand(writer, index_of(writer, b), subtracts ? BINDS_AS_PRODUCT : BINDS_AS_SUM);
    if (subtracts && strcmp(second, "0") == 0) {
        edits_replace(writer->edits, node->range, first);
    } else {
        edits_replace(writer->edits, left->range, first);
        edits_replace(writer->edits, right->range, second);
    }
    return true;
}

static bool is_postfix_operand(const SyntaxNode *node)
{
    while (node->parent->kind == SYNTAX_IMPLICIT)
        node = node->parent;
    return node->parent->kind == SYNTAX_MEMBER || node->parent->kind == SYNTAX_SUBSCRIPT;
}

bool write_offset_use(Writer *writer, const SyntaxNode *node)
{
    if (!writer->version || !g_hash_table_size(writer->version->offsets) ||
        syntax_strip(node) != node)
        return false;
    if (!type_is_pointer(node->type))
        return node->kind == SYNTAX_BINARY && write_relation(writer, node);
    if (offset_of(writer->version, node) && node_is_discarded(node)) {
        write_variable(writer, node);
        return true;
    }
    const Place *place =
        starts_at_offset(writer->version, node) ? element_place(writer, node) : NULL;
    if (!place || !place->has_offset)
        return false;
    edits_replace(writer->edits, node->range,
                  resolver_format(writer->resolver, is_postfix_operand(node) ? "(&%s)" : "&%s",
                                  write_place(writer, place, NULL)));
    return true;
}
