/* Reads declarations. The first word of a declaration's cursor is clang's own declaration. */
#include "syntax/reader.h"

#include <string.h>

static bool kind_of(enum CXCursorKind theirs, SyntaxDeclKind *kind)
{
    static const enum CXCursorKind kinds[] = {
        [SYNTAX_VARIABLE] = CXCursor_VarDecl,
        [SYNTAX_PARAMETER] = CXCursor_ParmDecl,
        [SYNTAX_FUNCTION] = CXCursor_FunctionDecl,
        [SYNTAX_FIELD] = CXCursor_FieldDecl,
        [SYNTAX_ENUMERATOR] = CXCursor_EnumConstantDecl,
        [SYNTAX_TYPEDEF] = CXCursor_TypedefDecl,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        *kind = (SyntaxDeclKind)i;
        if (kinds[i] == theirs)
            return true;
    }
    return false;
}

static SyntaxStorage storage_of(enum CX_StorageClass storage)
{
    switch (storage) {
    case CX_SC_Static:
        return SYNTAX_STATIC;
    case CX_SC_Extern:
        return SYNTAX_EXTERN;
    case CX_SC_Register:
        return SYNTAX_REGISTER;
    default:
        return SYNTAX_NO_STORAGE;
    }
}

static void read_linkage(Reader *reader, SyntaxDecl *decl, CXCursor cursor)
{
    const Libclang *clang = reader->clang;
    enum CXLinkageKind linkage = clang->getCursorLinkage(cursor);
    if (linkage != CXLinkage_NoLinkage)
        decl->linkage = linkage == CXLinkage_Internal ? SYNTAX_INTERNAL : SYNTAX_EXTERNAL;
    decl->storage = storage_of(clang->Cursor_getStorageClass(cursor));
    decl->thread_local = clang->getCursorTLSKind(cursor) != CXTLS_None;
    decl->is_inline = decl->kind == SYNTAX_FUNCTION && clang->Cursor_isFunctionInlined(cursor);
    bool is_tentative = decl->kind == SYNTAX_VARIABLE && decl->storage != SYNTAX_EXTERN;
    decl->is_definition = is_tentative || clang->isCursorDefinition(cursor);
}

static void read_place(Reader *reader, SyntaxDecl *decl, CXCursor cursor)
{
    const Libclang *clang = reader->clang;
    CXSourceLocation location = clang->getCursorLocation(cursor);
    uint32_t offset = 0;
    const View *view = files_locate(reader, location, &offset);
    decl->name_range = (SyntaxRange){view ? view->file : NULL, offset, offset};
    decl->range = decl->name_range;
    decl->origin = SYNTAX_MACRO;
    if (!view || !view->is_users)
        return;
    clang->getPresumedLocation(location, NULL, &decl->line, &decl->column);
    decl->type_spelling =
        reader_string(reader, clang->getTypeSpelling(clang->getCursorType(cursor)));
    Extent extent = origins_extent(reader, clang->getCursorExtent(cursor));
    decl->range = extent_range(&extent);
    SyntaxRange name = syntax_token(view->file, offset);
    if (*decl->name)
        decl->name_range = name;
    if (extent.lost || extent.view != view || macros_around(view, offset) != extent.around ||
        (*decl->name && !text_is(name, decl->name)) ||
        (extent.opening && extent.opening == extent.closing && *decl->name))
        return;
    decl->origin = extent.around ? SYNTAX_ARGUMENT : SYNTAX_WRITTEN;
}

static void join_others(Reader *reader, SyntaxDecl *decl, CXCursor cursor)
{
    const void *canonical = reader->clang->getCanonicalCursor(cursor).data[0];
    SyntaxDecl *last = g_hash_table_lookup(reader->latest, canonical);
    decl->first = last ? last->first : decl;
    if (last)
        last->next = decl;
    g_hash_table_insert(reader->latest, (void *)canonical, decl);
}

SyntaxDecl *decls_find(Reader *reader, CXCursor cursor)
{
    SyntaxDeclKind kind = SYNTAX_VARIABLE;
    if (!kind_of(cursor.kind, &kind))
        return NULL;
    SyntaxDecl *decl = g_hash_table_lookup(reader->decls, cursor.data[0]);
    if (decl)
        return decl;
    const Libclang *clang = reader->clang;
    decl = arena_new(reader->arena, SyntaxDecl, 1);
    *decl = (SyntaxDecl){.kind = kind, .index = reader->unit->decls.count, .unit = reader->unit};
    g_hash_table_insert(reader->decls, (void *)cursor.data[0], decl);
    vec_push(&reader->unit->decls, decl);
    decl->name = reader_string(reader, clang->getCursorSpelling(cursor));
    if (strchr(decl->name, '(')) /* libclang describes an anonymous member instead. */
        decl->name = "";
    join_others(reader, decl, cursor);
    read_place(reader, decl, cursor);
    decl->type = types_read(reader, clang->getCursorType(cursor));
    if (kind == SYNTAX_PARAMETER)
        decl->type = types_decay(reader, decl->type);
    if (kind == SYNTAX_FIELD) {
        decl->bit_offset = (uint64_t)MAX(clang->Cursor_getOffsetOfField(cursor), 0);
        decl->bit_width = (uint32_t)MAX(clang->getFieldDeclBitWidth(cursor), 0);
    } else if (kind == SYNTAX_ENUMERATOR) {
        decl->value = clang->getEnumConstantDeclValue(cursor);
    } else if (kind != SYNTAX_TYPEDEF) {
        read_linkage(reader, decl, cursor);
    }
    return decl;
}

/* Makes the name visible: in `block`, or at file scope if that is null. */
static void declare(Reader *reader, SyntaxDecl *decl, const SyntaxNode *block)
{
    if (block)
        vec_push(&reader->locals, (Local){decl, block});
    if (!*decl->name)
        return;
    GPtrArray *same = g_hash_table_lookup(reader->tables->names, decl->name);
    if (!same) {
        same = g_ptr_array_new();
        g_hash_table_insert(reader->tables->names, (char *)decl->name, same);
    }
    g_ptr_array_add(same, decl);
}

static View *users_view(Reader *reader, CXCursor cursor)
{
    uint32_t offset = 0;
    View *view = files_locate(reader, reader->clang->getCursorLocation(cursor), &offset);
    return view && view->is_users ? view : NULL;
}

static enum CXChildVisitResult find_attribute(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                              void *decl)
{
    /* Attributes come first. */
    ((SyntaxDecl *)decl)->has_attributes =
        cursor.kind >= CXCursor_FirstAttr && cursor.kind <= CXCursor_LastAttr;
    return CXChildVisit_Break;
}

/* In `int a, *b`, both start at `int`; in a statement, libclang starts `b` at its name. */
static void join_group(Reader *reader, SyntaxDecl *decl, CXCursor cursor, const SyntaxNode *parent)
{
    const Libclang *clang = reader->clang;
    SyntaxDecl *previous = NULL;
    if (parent) {
        const SyntaxNode *sibling = reader->pending.count ? vec_last(&reader->pending) : NULL;
        if (sibling && sibling->parent == parent && sibling->kind == SYNTAX_DECLARATOR)
            previous = decl_to_fill(sibling->decl);
    } else {
        CXSourceLocation start = clang->getRangeStart(clang->getCursorExtent(cursor));
        if (reader->previous && clang->equalLocations(start, reader->previous_start))
            previous = reader->previous;
        reader->previous = decl;
        reader->previous_start = start;
    }
    if (!previous || previous->range.file != decl->range.file)
        return;
    previous->next_in_group = decl;
    decl->previous_in_group = previous;
    decl->range.begin = MIN(decl->range.begin, previous->range.begin);
}

static void read_declarator(Reader *reader, SyntaxDecl *decl, CXCursor cursor, SyntaxNode *parent)
{
    const Libclang *clang = reader->clang;
    SyntaxNode *node = nodes_open(reader, SYNTAX_DECLARATOR, cursor, parent);
    uint32_t first = reader->pending.count;
    node->decl = decl;
    node->name = decl->name;
    decl->node = node;
    nodes_read_children(reader, cursor, node);
    nodes_close(reader, node, first);
    if (decl->kind == SYNTAX_VARIABLE && node->child_count &&
        !clang->Cursor_isNull(clang->Cursor_getVarDeclInitializer(cursor)))
        decl->initializer = node->children[node->child_count - 1];
    if (reader->function && decl->storage == SYNTAX_STATIC)
        reader->function->holds |= SYNTAX_HAS_STATIC;
}

static void read_parameters(Reader *reader, SyntaxDecl *function, CXCursor cursor, View *view)
{
    const Libclang *clang = reader->clang;
    uint32_t count = (uint32_t)MAX(clang->Cursor_getNumArguments(cursor), 0);
    function->parameters = arena_new(reader->arena, const SyntaxDecl *, count);
    for (uint32_t i = 0; i < count; i++) {
        CXCursor argument = clang->Cursor_getArgument(cursor, i);
        SyntaxDecl *parameter = decls_find(reader, argument);
        parameter->function = function;
        parameter->position = i;
        clang->visitChildren(argument, find_attribute, parameter);
        declarators_measure(parameter, view);
        function->parameters[i] = parameter;
    }
    /* Those that clang makes up for a typedef's function type stand at the function's name. */
    bool made_up = count && !*function->parameters[0]->name && function->origin != SYNTAX_MACRO &&
                   function->parameters[0]->name_range.begin == function->name_range.begin;
    function->parameter_count = made_up ? 0 : count;
}

static bool has_directive(SyntaxRange range)
{
    if (!memchr(range.file->bytes + range.begin, '#', range.end - range.begin))
        return false;
    TOKEN_EACH(token, range) {
        SyntaxRange next = text_is(token, "#") ? syntax_token(token.file, token.end) : token;
        if (next.begin != token.begin &&
            (text_is(next, "define") || text_is(next, "undef") || text_is(next, "include")))
            return true;
    }
    return false;
}

static void read_function(Reader *reader, SyntaxDecl *function, CXCursor cursor, View *view)
{
    if (!function->is_definition) {
        nodes_read_children(reader, cursor, NULL);
        return;
    }
    uint32_t first_node = reader->unit->nodes.count;
    for (uint32_t i = 0; i < function->parameter_count; i++)
        declare(reader, decl_to_fill(function->parameters[i]), NULL);
    reader->function = function;
    nodes_read_children(reader, cursor, NULL);
    reader->function = NULL;
    for (uint32_t i = first_node; i < reader->unit->nodes.count && !function->body; i++) {
        const SyntaxNode *node = reader->unit->nodes.items[i];
        if (node->kind == SYNTAX_BLOCK && !node->parent)
            function->body = node;
    }
    if (!function->body) /* An alias. */
        return;
    vec_push(&reader->unit->functions, function);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        vec_push(&reader->locals, (Local){decl_to_fill(function->parameters[i]), function->body});
    if (function->range.file != view->file || has_directive(function->range))
        function->holds |= SYNTAX_HAS_DIRECTIVE;
    if (macros_use_position(reader, view, function->range.begin, function->range.end))
        function->holds |= SYNTAX_HAS_POSITION;
}

static void read_named(Reader *reader, SyntaxDecl *decl, CXCursor cursor, SyntaxNode *parent)
{
    decl->function = reader->block ? reader->function : NULL;
    declare(reader, decl, reader->block);
    View *view = users_view(reader, cursor);
    if (!view)
        return;
    if (decl->kind == SYNTAX_ENUMERATOR) {
        nodes_read_children(reader, cursor, NULL);
        return;
    }
    reader->clang->visitChildren(cursor, find_attribute, decl);
    join_group(reader, decl, cursor, parent);
    if (decl->kind == SYNTAX_FUNCTION)
        read_parameters(reader, decl, cursor, view);
    declarators_measure(decl, view);
    if (decl->kind == SYNTAX_FUNCTION && !parent)
        read_function(reader, decl, cursor, view);
    else
        read_declarator(reader, decl, cursor, parent);
}

/* Expressions that are no part of a declarator or a body become trees of their own. */
void decls_read(Reader *reader, CXCursor cursor, SyntaxNode *parent)
{
    /* A struct that is defined among specifiers comes again with each declarator. */
    if (!g_hash_table_add(reader->visited, (void *)cursor.data[0]))
        return;
    bool is_tag = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
                  cursor.kind == CXCursor_EnumDecl;
    bool is_inner = cursor.kind == CXCursor_FieldDecl || cursor.kind == CXCursor_ParmDecl;
    SyntaxDecl *decl = is_inner ? NULL : decls_find(reader, cursor);
    if (decl)
        read_named(reader, decl, cursor, parent);
    else if (is_tag || users_view(reader, cursor))
        nodes_read_children(reader, cursor, NULL);
}

static void set_scope(const Local *local)
{
    SyntaxDecl *decl = local->decl;
    SyntaxRange block = local->block->range;
    decl->scope = block;
    if (decl->name_range.file != block.file)
        return;
    /* A macro may put its arguments in any order. */
    bool is_plain = decl->origin == SYNTAX_WRITTEN || decl->kind == SYNTAX_PARAMETER;
    uint32_t begin =
        is_plain ? decl->name_range.begin : MIN(decl->range.begin, decl->name_range.begin);
    decl->scope.begin = local->block->origin == SYNTAX_WRITTEN ? begin : MIN(begin, block.begin);
}

void decls_finish(Reader *reader)
{
    VEC_EACH(local, &reader->locals)
        set_scope(local);
    VEC_EACH(each, &reader->unit->decls) {
        if ((*each)->first != *each)
            continue;
        const SyntaxDecl *definition = NULL;
        for (const SyntaxDecl *decl = *each; decl; decl = decl->next)
            if (decl->is_definition && (!definition || decl->initializer))
                definition = decl;
        for (const SyntaxDecl *decl = *each; decl; decl = decl->next)
            decl_to_fill(decl)->definition = definition;
    }
}
