/* Writes functions, their copies and their prototypes, and puts the files together.
 *
 * A copy follows its original at once, and its prototypes follow the original's, so it is visible
 * wherever the original is and every macro means the same in it. */
#include "resolve/write.h"

#include <string.h>

typedef struct {
    Resolver *resolver;
    Edits *edits;         /* By file. */
    GHashTable *declared; /* Move to the last function of this unit that it is declared above. */
} Output;

static void write_signature(Resolver *resolver, Edits *edits, const Version *version,
                            const SyntaxDecl *decl)
{
    if (version != version->function->versions.items[0])
        edits_replace(edits, decl->name_range, version->name);
    uint32_t count = version->free_signature ? decl->parameter_count : 0;
    g_autofree SyntaxRange *ranges = g_new(SyntaxRange, count);
    g_autofree bool *gone = g_new(bool, count);
    for (uint32_t i = 0; i < count; i++) {
        const SyntaxDecl *parameter = version->function->decl->parameters[i];
        const Offset *offset = g_hash_table_lookup(version->offsets, parameter);
        ranges[i] = decl->parameters[i]->range;
        gone[i] = write_lacks_parameter(resolver, version, i);
        if (gone[i] || !offset || !offset->passed)
            continue;
        const char *type = write_offset_type(resolver, parameter);
        edits_replace(edits, ranges[i],
                      *decl->parameters[i]->name
                          ? resolver_format(resolver, "%s %s", type, offset->name)
                          : type);
    }
    edits_remove_items(edits, ranges, gone, count, "void");
}

/* With the comment that ends its last line. */
static SyntaxRange with_comment(SyntaxRange range)
{
    range.end = MAX(range.end, layout_line_end(range.file, range.end));
    return range;
}

static void write_prototype(Output *output, const Function *function, const SyntaxDecl *decl)
{
    Resolver *resolver = output->resolver;
    Edits *edits = &output->edits[decl->whole.file->index];
    SyntaxRange range = with_comment(decl->whole);
    SyntaxRange indent = layout_indent(range.file, range.begin);
    write_signature(resolver, edits, function->versions.items[0], decl);
    for (uint32_t i = 1; i < function->versions.count; i++) {
        Edits own = {0};
        write_signature(resolver, &own, function->versions.items[i], decl);
        edits_insert(edits, range.end,
                     resolver_format(resolver, "%s%.*s%s", layout_newline(range.file),
                                     indent.end - indent.begin, range.file->bytes + indent.begin,
                                     write_applied(resolver, &own, range)));
    }
}

static bool calls_itself(const Function *function)
{
    VEC_EACH(version, &function->versions)
        VEC_EACH(site, &(*version)->sites)
            if (site->caller->function == function)
                return true;
    return false;
}

static void write_above(Output *output, const SyntaxDecl *decl, const char *line)
{
    const char *newline = layout_newline(decl->whole.file);
    edits_insert(&output->edits[decl->whole.file->index], decl->comments,
                 resolver_format(output->resolver, "%s%s%s", line, newline, newline));
}

/* Copies of a recursive function may call each other. */
static void announce_copies(Output *output, const Function *function)
{
    const SyntaxDecl *decl = function->decl;
    if (decl->first != decl || !calls_itself(function))
        return;
    SyntaxRange head = decl->whole;
    head.end = syntax_token(head.file, decl->parameter_list.end).end;
    for (uint32_t i = 1; i < function->versions.count; i++) {
        Edits own = {0};
        write_signature(output->resolver, &own, function->versions.items[i], decl);
        for (SyntaxRange token = syntax_token(head.file, head.end);
             token.begin < decl->body->range.begin; token = syntax_token(head.file, token.end))
            head.end = token.end;
        write_above(
            output, decl,
            resolver_format(output->resolver, "%s;", write_applied(output->resolver, &own, head)));
    }
}

/* An earlier declaration serves, unless #if could leave it out. */
static void declare_moves(Output *output, const SyntaxDecl *decl, const Moves *moves)
{
    VEC_EACH(move, moves) {
        output->resolver->stale |= !(*move)->used;
        (*move)->used = true;
        const SyntaxDecl *earlier = g_hash_table_lookup(output->declared, *move);
        if (earlier &&
            (earlier == decl ||
             range_is_balanced(range_between(decl->whole.file, earlier->comments, decl->comments))))
            continue;
        g_hash_table_insert(output->declared, *move, (gpointer)decl);
        write_above(output, decl, move_declaration(output->resolver, *move));
    }
}

/* As the `n` of `int row[n]` does. */
static bool goes_with_parameter(const Writer *writer, const SyntaxNode *node)
{
    const Version *version = writer->version;
    const SyntaxDecl *decl = version->function->decl;
    for (uint32_t i = 0; version->free_signature && i < decl->parameter_count; i++) {
        const Offset *offset = g_hash_table_lookup(version->offsets, decl->parameters[i]);
        if (syntax_contains(decl->parameters[i]->range, node->range))
            return (offset && offset->passed) ||
                   write_lacks_parameter(writer->resolver, version, i);
    }
    return false;
}

static void write_version(Writer *writer)
{
    const Function *function = writer->version->function;
    g_hash_table_remove_all(writer->version->usage.tallies);
    write_signature(writer->resolver, writer->edits, writer->version, function->decl);
    write_preamble(writer);
    VEC_EACH(root, &function->roots)
        if (!goes_with_parameter(writer, *root))
            write_node(writer, *root);
}

static void write_function(Output *output, const Function *function)
{
    Resolver *resolver = output->resolver;
    const SyntaxDecl *decl = function->decl;
    const SyntaxFile *file = decl->whole.file ? decl->whole.file : decl->unit->file;
    Edits *edits = &output->edits[file->index];
    if (unused_is_dropped(resolver, NULL, decl)) {
        edits_remove_statement(edits, decl->whole);
        VEC_EACH(prototype, &function->prototypes)
            edits_remove_statement(&output->edits[(*prototype)->whole.file->index],
                                   (*prototype)->whole);
        return;
    }
    Moves moves = {0};
    write_version(&(Writer){resolver, function->versions.items[0], edits, .moves = &moves});
    for (uint32_t i = 1; i < function->versions.count; i++) {
        Edits own = {0};
        write_version(&(Writer){resolver, function->versions.items[i], &own, .moves = &moves});
        SyntaxRange range = with_comment(decl->whole);
        const char *newline = layout_newline(file);
        edits_insert(edits, range.end,
                     resolver_format(resolver, "%s%s%s", newline, newline,
                                     write_applied(resolver, &own, range)));
    }
    declare_moves(output, decl, &moves);
    vec_free(&moves);
    if (!function->redeclarable)
        return;
    announce_copies(output, function);
    VEC_EACH(prototype, &function->prototypes)
        write_prototype(output, function, *prototype);
}

static void write_file_scope(Output *output, const SyntaxUnit *unit)
{
    Moves moves = {0};
    Writer writer = {output->resolver, NULL, &output->edits[unit->file->index], .moves = &moves};
    const SyntaxDecl *written = NULL;
    VEC_EACH(at, &unit->nodes) {
        const SyntaxNode *node = *at;
        if (node->parent || function_of(output->resolver, node->function))
            continue;
        const SyntaxDecl *first =
            node->kind == SYNTAX_DECLARATOR && node->decl ? decl_first_in_group(node->decl) : NULL;
        if (first && (first == written || write_declaration(&writer, first)))
            written = first;
        else
            write_node(&writer, node);
    }
    vec_free(&moves);
}

static void write_unit(Output *output, const SyntaxUnit *unit)
{
    g_hash_table_remove_all(output->declared);
    write_file_scope(output, unit);
    VEC_EACH(decl, &unit->functions)
        write_function(output, function_of(output->resolver, *decl));
}

void write_forget(Rewrite *rewrite)
{
    VEC_EACH(file, &rewrite->files)
        g_free((char *)file->new_bytes);
    vec_free(&rewrite->files);
}

static void finish_file(Resolver *resolver, const SyntaxFile *file, Edits *edits)
{
    Rewrite *rewrite = &resolver->rewrite;
    write_line_numbers(resolver, file, edits);
    GString *text = edits_apply(edits, range_between(file, 0, file->size));
    size_t size = text->len;
    bool same = size == file->size && memcmp(text->str, file->bytes, size) == 0;
    char *bytes = g_string_free(text, same);
    if (!same)
        vec_push(&rewrite->files, (ChangedFile){file->path, file->bytes, bytes, file->size, size});
}

static void finish_files(Resolver *resolver, Edits *edits)
{
    write_forget(&resolver->rewrite);
    VEC_EACH(unit, &resolver->syntax->units)
        VEC_EACH(pragma, &(*unit)->pragmas)
            edits_remove_statement(&edits[pragma->range.file->index], pragma->range);
    VEC_EACH(file, &resolver->syntax->files)
        if (edits[(*file)->index].count)
            finish_file(resolver, *file, &edits[(*file)->index]);
}

void write_pragmas_only(Resolver *resolver)
{
    g_autofree Edits *edits = g_new0(Edits, resolver->syntax->files.count);
    finish_files(resolver, edits);
}

bool write_program(Resolver *resolver)
{
    const Syntax *syntax = resolver->syntax;
    g_autofree Edits *edits = g_new0(Edits, syntax->files.count);
    g_autoptr(GHashTable) declared = pointer_table_new();
    Output output = {resolver, edits, declared};
    resolver->stale = false;
    g_hash_table_remove_all(resolver->usage.tallies);
    g_hash_table_remove_all(resolver->kept);
    VEC_EACH(unit, &syntax->units)
        if ((*unit)->file)
            write_unit(&output, *unit);
    finish_files(resolver, edits);
    return resolver->stale;
}
