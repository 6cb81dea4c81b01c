/* Writes declarations that change, removes dead stores, and adds the few new statements. */
#include "resolve/write.h"

#include <string.h>

static const Offset *offset_for(const Version *version, const SyntaxDecl *decl)
{
    return version ? g_hash_table_lookup(version->offsets, decl) : NULL;
}

static const char *text_of(Resolver *resolver, SyntaxRange range)
{
    return resolver_format(resolver, "%.*s", range.end - range.begin,
                           range.file->bytes + range.begin);
}

static SyntaxRange item_range(const SyntaxDecl *decl)
{
    return range_between(decl->range.file, decl->declarator.begin, decl->range.end);
}

static bool vanishes(const Writer *writer, const SyntaxDecl *decl)
{
    if (move_in_use(writer->resolver, decl))
        return decl->function && !decl->initializer;
    return unused_is_dropped(writer->resolver, writer->version, decl) &&
           (!decl->initializer || node_is_pure(decl->initializer));
}

static bool changes(const Writer *writer, const SyntaxDecl *decl)
{
    return offset_for(writer->version, decl) || move_in_use(writer->resolver, decl) ||
           unused_is_dropped(writer->resolver, writer->version, decl);
}

/* What one declarator becomes: a declarator with its specifiers, or with none a statement. */
typedef struct {
    const char *specifiers, *text;
} Piece;

static Piece piece_of(Writer *writer, const SyntaxDecl *decl, const char *specifiers)
{
    Resolver *resolver = writer->resolver;
    const SyntaxNode *value = decl->initializer;
    const Offset *offset = offset_for(writer->version, decl);
    const Move *move = move_in_use(resolver, decl);
    if (!changes(writer, decl))
        return (Piece){specifiers, write_spelled(writer, item_range(decl), decl->node)};
    if (move) {
        vec_push(writer->moves, (Move *)move);
        return (Piece){"", resolver_format(resolver, "%s = %s", move->name,
                                           write_spelled(writer, value->range, value))};
    }
    if (unused_is_dropped(resolver, writer->version, decl))
        return (Piece){"", write_spelled(writer, value->range, value)};
    return (Piece){resolver_format(resolver, "%s ", write_offset_type(resolver, decl)),
                   value ? resolver_format(resolver, "%s = %s", offset->name,
                                           write_offset(writer, value, &offset->array))
                         : offset->name};
}

static void rebuild(Writer *writer, const SyntaxDecl *first)
{
    Resolver *resolver = writer->resolver;
    const SyntaxFile *file = first->whole.file;
    const char *specifiers =
        text_of(resolver, range_between(file, first->whole.begin, first->declarator.begin));
    if (!g_ascii_isspace(specifiers[strlen(specifiers) - 1]) && first->next_in_group)
        specifiers = resolver_format(resolver, "%s ", specifiers);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *open = NULL;
    for (const SyntaxDecl *decl = first; decl; decl = decl->next_in_group) {
        if (vanishes(writer, decl))
            continue;
        Piece piece = piece_of(writer, decl, specifiers);
        bool continues = piece.specifiers == open && *open;
        if (open && !continues)
            g_string_append_printf(text, ";%s%s", layout_newline(file),
                                   text_of(resolver, layout_indent(file, first->whole.begin)));
        g_string_append_printf(text, "%s%s", continues ? ", " : piece.specifiers, piece.text);
        open = piece.specifiers;
    }
    edits_replace(writer->edits, first->whole, resolver_format(resolver, "%s;", text->str));
}

static void thin_out(Writer *writer, const SyntaxDecl *first, uint32_t count)
{
    g_autofree SyntaxRange *items = g_new(SyntaxRange, count);
    g_autofree bool *gone = g_new(bool, count);
    const SyntaxDecl *decl = first;
    for (uint32_t i = 0; i < count; i++, decl = decl->next_in_group) {
        items[i] = item_range(decl);
        gone[i] = vanishes(writer, decl);
        if (!gone[i])
            write_node(writer, decl->node);
    }
    edits_remove_items(writer->edits, items, gone, count, "");
}

static void write_export(Writer *writer, const SyntaxDecl *decl, const Move *move)
{
    SyntaxRange keyword = move_static_keyword(decl);
    keyword.end += (uint32_t)strspn(keyword.file->bytes + keyword.end, " \t");
    edits_replace(writer->edits, keyword, "");
    edits_replace(writer->edits, decl->name_range, move->name);
    write_node(writer, decl->node);
}

bool write_declaration(Writer *writer, const SyntaxDecl *first)
{
    uint32_t count = 0;
    uint32_t changed = 0;
    uint32_t vanished = 0;
    for (const SyntaxDecl *decl = first; decl; decl = decl->next_in_group) {
        count++;
        changed += decl->kind == SYNTAX_VARIABLE && changes(writer, decl);
        vanished += decl->kind == SYNTAX_VARIABLE && vanishes(writer, decl);
    }
    if (!changed)
        return false;
    const Move *move = move_in_use(writer->resolver, first);
    if (move && move->kind == MOVE_EXPORTED)
        write_export(writer, first, move);
    else if (vanished == count)
        edits_remove_statement(writer->edits, first->whole);
    else if (vanished == changed)
        thin_out(writer, first, count);
    else
        rebuild(writer, first);
    return true;
}

bool write_dropped_store(Writer *writer, const SyntaxNode *node)
{
    if (!writer->version || !node_is_store(node))
        return false;
    const Access *access =
        g_hash_table_lookup(writer->version->accesses, syntax_strip(node->children[0]));
    const SyntaxDecl *target =
        access && access->place ? access->place->path.root : node_variable(node->children[0]);
    if (!target || !unused_is_dropped(writer->resolver, writer->version, target))
        return false;
    const SyntaxNode *value = node->kind == SYNTAX_ASSIGN ? node->children[1] : NULL;
    if (value && !node_is_pure(value))
        edits_replace(writer->edits, node->range, write_spelled(writer, value->range, value));
    else
        edits_remove_statement(writer->edits, node_statement_range(node));
    return true;
}

bool write_lacks_parameter(const Resolver *resolver, const Version *version, uint32_t position)
{
    const SyntaxDecl *parameter = version->function->decl->parameters[position];
    const Offset *offset = offset_for(version, parameter);
    return (offset && offset->has_start) || unused_is_dropped(resolver, version, parameter);
}

/* On a line of its own if the block is laid out that way. */
static void add_statement(Writer *writer, const SyntaxNode *block, uint32_t after, const char *text)
{
    Resolver *resolver = writer->resolver;
    const SyntaxFile *file = block->range.file;
    uint32_t end = layout_line_end(file, after);
    if (!end || !block->child_count || block->children[0]->range.file != file) {
        edits_insert(writer->edits, after, resolver_format(resolver, " %s", text));
        return;
    }
    SyntaxRange indent = layout_indent(file, block->children[0]->range.begin);
    edits_insert(
        writer->edits, end + (file->bytes[end] == '\r') + 1,
        resolver_format(resolver, "%s%s%s", text_of(resolver, indent), text, layout_newline(file)));
}

/* The cast goes after the run of declarations, as C89 wants. */
static void silence(Writer *writer, const SyntaxDecl *decl)
{
    const SyntaxNode *statement = decl->kind == SYNTAX_VARIABLE ? decl->node->parent : NULL;
    if (!*decl->name || (statement && !node_is_own_statement(statement)))
        return;
    const SyntaxNode *block = statement ? statement->parent : decl->function->body;
    uint32_t after = statement ? statement->range.end : block->range.begin + 1;
    for (uint32_t i = 0; i < block->child_count; i++) {
        const SyntaxNode *next = block->children[i];
        if (next->range.begin < after)
            continue;
        if (next->kind != SYNTAX_DECLARATION || !node_is_own_statement(next))
            break;
        after = next->range.end;
    }
    const Offset *offset = offset_for(writer->version, decl);
    bool is_volatile =
        (decl->type->qualifiers & SYNTAX_VOLATILE) && decl->storage != SYNTAX_REGISTER;
    add_statement(writer, block, after,
                  resolver_format(writer->resolver, "(void)%s%s;", is_volatile ? "&" : "",
                                  offset ? offset->name : decl->name));
}

void write_unrestricted(Writer *writer, const SyntaxDecl *variable)
{
    SyntaxRange keyword = restricts_broken(writer->resolver, variable);
    if (keyword.file && !writer->version->function->locked)
        edits_replace(writer->edits, keyword, "");
}

void write_preamble(Writer *writer)
{
    Resolver *resolver = writer->resolver;
    const Version *version = writer->version;
    const SyntaxDecl *function = version->function->decl;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const SyntaxDecl *parameter = function->parameters[i];
        const Offset *offset = offset_for(version, parameter);
        if (!(offset && offset->passed) && !write_lacks_parameter(resolver, version, i))
            write_unrestricted(writer, parameter);
        if (!offset || offset->passed || unused_is_dropped(resolver, version, parameter))
            continue;
        const char *start = offset->has_start
                                ? resolver_format(resolver, "%" G_GINT64_FORMAT, offset->start)
                                : resolver_format(resolver, "%s - %s", parameter->name,
                                                  write_path(writer, &offset->array, NULL, false));
        add_statement(writer, function->body, function->body->range.begin + 1,
                      resolver_format(resolver, "%s %s = %s;",
                                      write_offset_type(resolver, parameter), offset->name, start));
    }
    VEC_EACH(decl, &version->silenced)
        silence(writer, *decl);
}
