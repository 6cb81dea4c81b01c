/* Writes accesses, names and calls. Recursion follows the depth of the tree. */
#include "resolve/write.h"

const char *write_applied(Resolver *resolver, Edits *edits, SyntaxRange range)
{
    g_autoptr(GString) text = edits_apply(edits, range);
    return g_string_chunk_insert_const(resolver->strings, text->str);
}

const char *write_spelled(const Writer *writer, SyntaxRange range, const SyntaxNode *node)
{
    Edits edits = {0};
    Writer inner = *writer;
    inner.edits = &edits;
    write_node(&inner, node);
    return write_applied(writer->resolver, &edits, range);
}

const char *write_path(Writer *writer, const Path *path, const SyntaxNode *lvalue, bool whole)
{
    const Move *move = path->move ? path->move : move_in_use(writer->resolver, path->root);
    if (path->move || (move && move->kind == MOVE_PROMOTED))
        vec_push(writer->moves, (Move *)move);
    writer->resolver->stale |= !bitmap_has(&writer->resolver->named, path->object);
    bitmap_add(&writer->resolver->named, path->object);
    unused_note(writer->resolver, writer->version, path->root, lvalue, whole && !*path->suffix);
    return resolver_format(writer->resolver, "%s%s", move ? move->name : path->root->name,
                           path->suffix);
}

static void write_name(Writer *writer, const SyntaxNode *node)
{
    if (!node->decl || node->decl->kind == SYNTAX_ENUMERATOR)
        return;
    if (move_in_use(writer->resolver, node->decl))
        edits_replace(writer->edits, node->range,
                      write_path(writer, &(Path){.root = node->decl, .suffix = ""}, node, true));
    else
        unused_note(writer->resolver, writer->version, node->decl, node, true);
}

static const Access *access_of(const Writer *writer, const SyntaxNode *node)
{
    return writer->version ? g_hash_table_lookup(writer->version->accesses, node) : NULL;
}

static bool is_resolved(const Writer *writer, const SyntaxNode *node)
{
    const Access *access = access_of(writer, node);
    return node == writer->chosen || (access && access->place);
}

static const char *spell_target(Writer *writer, const SyntaxNode *node)
{
    const SyntaxNode *lvalue = node->kind == SYNTAX_CALL ? NULL : node;
    return node == writer->chosen ? write_path(writer, writer->choice, NULL, false)
                                  : write_place(writer, access_of(writer, node)->place, lvalue);
}

static void write_access(Writer *writer, const SyntaxNode *node)
{
    const char *text = spell_target(writer, node);
    edits_replace(writer->edits, plan_replaced_range(node),
                  node->op == SYNTAX_ARROW ? resolver_format(writer->resolver, "%s.", text) : text);
}

/* `(*p)` needs its parentheses no longer. */
static bool write_bare(Writer *writer, const SyntaxNode *paren)
{
    const SyntaxNode *inner = paren->children[0];
    if (inner->op != SYNTAX_DEREF || !is_resolved(writer, inner) || !node_is_plain(paren) ||
        !node_is_plain(inner) || paren->range.begin + 1 != inner->range.begin ||
        paren->range.end != inner->range.end + 1)
        return false;
    edits_replace(writer->edits, paren->range, spell_target(writer, inner));
    return true;
}

static void write_callee(Writer *writer, const SyntaxNode *call, const Version *callee)
{
    const SyntaxNode *named = call->children[0];
    bool is_copy = callee && callee != callee->function->versions.items[0];
    if (is_copy)
        edits_replace(writer->edits, (syntax_callee(call) ? syntax_strip(named) : named)->range,
                      callee->name);
    else if (is_resolved(writer, call))
        edits_replace(writer->edits, named->range, spell_target(writer, call));
    else
        write_node(writer, named);
}

static void write_call(Writer *writer, const SyntaxNode *call)
{
    const Version *callee =
        writer->version ? g_hash_table_lookup(writer->version->callees, call) : NULL;
    write_callee(writer, call, callee);
    uint32_t count = call->child_count - 1;
    g_autofree SyntaxRange *ranges = g_new(SyntaxRange, count);
    g_autofree bool *gone = g_new0(bool, count);
    bool is_free = callee && callee->free_signature;
    for (uint32_t i = 0; i < count; i++) {
        const SyntaxNode *argument = call->children[i + 1];
        const Offset *offset =
            is_free ? g_hash_table_lookup(callee->offsets, callee->function->decl->parameters[i])
                    : NULL;
        ranges[i] = argument->range;
        gone[i] = is_free && write_lacks_parameter(writer->resolver, callee, i);
        if (gone[i])
            continue;
        if (offset && offset->passed)
            edits_replace(writer->edits, ranges[i], write_offset(writer, argument, &offset->array));
        else
            write_node(writer, argument);
    }
    edits_remove_items(writer->edits, ranges, gone, count, "");
}

/* The access, if any, whose test repeats this expression. */
static const SyntaxNode *dispatched_access(const Writer *writer, const SyntaxNode *node)
{
    for (const SyntaxNode *at = node; syntax_is_expression(at) && at->child_count;
         at = at->children[0]) {
        const Access *access = access_of(writer, at);
        if (access)
            return access->choices && at != writer->chosen && plan_dispatched(at) == node ? at
                                                                                          : NULL;
    }
    return NULL;
}

static void write_dispatch(Writer *writer, const SyntaxNode *node, const SyntaxNode *through)
{
    const Access *access = access_of(writer, through);
    const SyntaxNode *pointer = node_access_pointer(through);
    const char *tested = write_spelled(writer, pointer->range, pointer);
    /* After an `else`, more on the same line would look guarded. */
    bool statement = node_is_own_statement(node) &&
                     layout_line_end(node->range.file, node_statement_range(node).end);
    g_autoptr(GString) text = g_string_new(statement ? "" : "(");
    SyntaxRange indent = layout_indent(node->range.file, node->range.begin);
    for (uint32_t i = 0; i < access->choice_count; i++) {
        Writer arm = *writer;
        arm.chosen = through;
        arm.choice = &access->choices[i];
        const char *body = write_spelled(&arm, node->range, node);
        if (node->kind == SYNTAX_ASSIGN && !statement)
            body = resolver_format(writer->resolver, "(%s)", body);
        const char *target = write_path(writer, arm.choice, NULL, false);
        if (i + 1 == access->choice_count)
            g_string_append(text, body);
        else if (statement)
            g_string_append_printf(text, "if (%s == &%s) %s;%s%.*selse ", tested, target, body,
                                   layout_newline(indent.file), (int)(indent.end - indent.begin),
                                   indent.file->bytes + indent.begin);
        else
            g_string_append_printf(text, "%s == &%s ? %s : ", tested, target, body);
    }
    edits_replace(writer->edits, node->range,
                  resolver_format(writer->resolver, "%s%s", text->str, statement ? "" : ")"));
}

static bool write_special(Writer *writer, const SyntaxNode *node)
{
    if (write_dropped_store(writer, node) || write_offset_use(writer, node))
        return true;
    const SyntaxNode *through =
        writer->resolver->options->dispatch ? dispatched_access(writer, node) : NULL;
    if (through) {
        write_dispatch(writer, node, through);
        return true;
    }
    const Access *access = access_of(writer, node);
    if (access && access->reachable && access->reason)
        g_hash_table_insert(writer->resolver->kept, (gpointer)node,
                            GUINT_TO_POINTER(access->reason));
    if (node->kind == SYNTAX_CALL)
        write_call(writer, node);
    else if (node->kind == SYNTAX_NAME)
        write_name(writer, node);
    else if (is_resolved(writer, node))
        write_access(writer, node);
    else
        return node->kind == SYNTAX_PAREN && write_bare(writer, node);
    return true;
}

void write_node(Writer *writer, const SyntaxNode *node)
{
    const SyntaxDecl *first =
        node->kind == SYNTAX_DECLARATION && node->child_count ? node->children[0]->decl : NULL;
    if (syntax_is_expression(node) ? write_special(writer, node)
                                   : first && write_declaration(writer, first))
        return;
    if (node->kind == SYNTAX_DECLARATOR && node->decl && writer->version)
        write_unrestricted(writer, node->decl);
    for (uint32_t i = 0; i < node->child_count; i++)
        write_node(writer, node->children[i]);
}
