/* Finds the definitions, and what may be done to the text of each. */
#include "base/error.h"
#include "resolve/state.h"

#include <string.h>

#define IDENTITY                                                                       \
    (SYNTAX_HAS_NAME | SYNTAX_HAS_LABEL_ADDRESS | SYNTAX_HAS_ASM | SYNTAX_HAS_STATIC | \
     SYNTAX_HAS_DIRECTIVE | SYNTAX_HAS_POSITION)

Function *function_of(const Resolver *resolver, const SyntaxDecl *decl)
{
    if (!decl || decl->kind != SYNTAX_FUNCTION)
        return NULL;
    if (decl->definition)
        return g_hash_table_lookup(resolver->by_definition, decl->definition);
    return decl->linkage == SYNTAX_EXTERNAL ? g_hash_table_lookup(resolver->by_name, decl->name)
                                            : NULL;
}

static bool lies_below(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/';
}

/* A header from elsewhere belongs to some library, however it was found. */
static void find_own_files(Resolver *resolver)
{
    const Syntax *syntax = resolver->syntax;
    g_autofree char *current = g_get_current_dir();
    resolver->own_files = arena_new(&resolver->arena, bool, syntax->files.count);
    VEC_EACH(at, &syntax->files) {
        const SyntaxFile *file = *at;
        bool own = lies_below(file->path, current);
        VEC_EACH(index, &file->units) {
            const SyntaxFile *includer = syntax->units.items[*index]->file;
            g_autofree char *folder = g_path_get_dirname(includer->path);
            own = own || file == includer || lies_below(file->path, folder);
        }
        resolver->own_files[file->index] = own && file->bytes && !file->system;
    }
}

static KeptReason why_locked(const Resolver *resolver, const SyntaxDecl *decl)
{
    const SyntaxFile *file = decl->whole.file;
    if (decl->body->origin != SYNTAX_WRITTEN || !file || decl->body->range.file != file ||
        !file->bytes || file->bytes[decl->body->range.begin] != '{')
        return KEPT_MACRO;
    return file_is_own(resolver, file) && file->units.count == 1 ? KEPT_NOT : KEPT_HEADER;
}

/* A file that one unit includes twice gives two functions the same text. */
static void lock_shared_text(GHashTable *by_text, Function *function)
{
    if (function->locked)
        return;
    SyntaxRange body = function->decl->body->range;
    Function *other = g_hash_table_lookup(by_text, body.file->bytes + body.begin);
    if (other)
        other->locked = function->locked = KEPT_HEADER;
    g_hash_table_insert(by_text, (char *)body.file->bytes + body.begin, function);
}

static void collect_parts(Resolver *resolver, const SyntaxUnit *unit)
{
    VEC_EACH(at, &unit->nodes) {
        const SyntaxNode *node = *at;
        Function *function = function_of(resolver, node->function);
        if (!function)
            continue;
        if (!node->parent)
            vec_push(&function->roots, node);
        if (node->kind == SYNTAX_CALL)
            vec_push(&function->calls, node);
        if (node->kind == SYNTAX_DECLARATOR && node->decl && node->decl->kind == SYNTAX_VARIABLE)
            vec_push(&function->variables, node->decl);
        if (!(node->flags & (SYNTAX_UNEVALUATED | SYNTAX_CONSTANT_ONLY)) &&
            node_access_pointer(node))
            vec_push(&function->accesses, node);
    }
}

void functions_collect(Resolver *resolver)
{
    g_autoptr(GHashTable) by_text = pointer_table_new();
    find_own_files(resolver);
    VEC_EACH(unit, &resolver->syntax->units) {
        VEC_EACH(at, &(*unit)->functions) {
            const SyntaxDecl *decl = *at;
            Function *function = arena_new(&resolver->arena, Function, 1);
            *function = (Function){decl, .locked = why_locked(resolver, decl)};
            lock_shared_text(by_text, function);
            for (uint32_t i = 0; i < decl->parameter_count; i++)
                vec_push(&function->variables, decl->parameters[i]);
            vec_push(&resolver->functions, function);
            g_hash_table_insert(resolver->by_definition, (gpointer)decl, function);
            if (decl->linkage == SYNTAX_EXTERNAL)
                g_hash_table_insert(resolver->by_name, (char *)decl->name, function);
        }
        collect_parts(resolver, *unit);
    }
}

bool functions_choose(Resolver *resolver, GError **error)
{
    bool limited = false;
    for (char **name = resolver->options->functions; name && *name; name++) {
        bool found = false;
        VEC_EACH(function, &resolver->functions)
            if (strcmp((*function)->decl->name, *name) == 0)
                (*function)->chosen = found = limited = true;
        if (!found)
            return fail(error, "the program defines no function '%s' in C source", *name);
    }
    VEC_EACH(unit, &resolver->syntax->units)
        VEC_EACH(pragma, &(*unit)->pragmas) {
            Function *function = function_of(resolver, pragma->function);
            if (!function)
                return fail(error, "%s:%u: the pragma must stand before a function of the program",
                            pragma->range.file->path,
                            syntax_line(pragma->range.file, pragma->range.begin));
            function->chosen = limited = true;
        }
    VEC_EACH(function, &resolver->functions)
        (*function)->chosen |= !limited;
    return true;
}

typedef VEC(Function *) Functions;

static void choose(Functions *waiting, Function *function)
{
    if (function && !function->chosen) {
        function->chosen = true;
        vec_push(waiting, function);
    }
}

static void choose_targets(Resolver *resolver, Functions *waiting, const TargetSet *targets)
{
    for (uint32_t i = 0; targets && i < targets->count; i++) {
        const Object *object = facts_object(resolver->facts, target_set_at(targets, i).object);
        choose(waiting, resolver->by_body[ir_symbol(resolver->program, object->symbol)->function]);
    }
}

static void choose_callees(Resolver *resolver)
{
    Functions waiting = {0};
    VEC_EACH(function, &resolver->functions)
        if ((*function)->chosen)
            vec_push(&waiting, *function);
    while (waiting.count && waiting.count < resolver->functions.count) {
        const Function *function = vec_pop(&waiting);
        VEC_EACH(call, &function->calls) {
            choose(&waiting, function_of(resolver, syntax_callee(*call)));
            SyntaxValues values = syntax_calls(resolver->join, *call);
            for (uint32_t i = 0; i < values.count; i++) {
                Point point = {.inst = values.items[i]};
                choose_targets(resolver, &waiting, facts_callees(resolver->facts, point));
                choose_targets(resolver, &waiting, facts_callbacks(resolver->facts, point.inst));
            }
        }
    }
    vec_free(&waiting);
}

static bool is_followed_by(SyntaxRange range, const char *token)
{
    return range_is(syntax_token(range.file, range.end), token);
}

bool call_is_editable(const SyntaxNode *call)
{
    if (!node_is_plain(call) || !node_is_plain(call->children[0]) ||
        !is_followed_by(call->children[0]->range, "("))
        return false;
    for (uint32_t i = 1; i < call->child_count; i++)
        if (!node_is_plain(call->children[i]) ||
            !is_followed_by(call->children[i]->range, i + 1 < call->child_count ? "," : ")"))
            return false;
    return !syntax_callee(call) || node_is_plain_name(syntax_strip(call->children[0]));
}

static bool is_redeclarable(const Resolver *resolver, const SyntaxDecl *decl,
                            const SyntaxDecl *definition)
{
    const SyntaxFile *file = decl->whole.file;
    if (decl->origin != SYNTAX_WRITTEN || !file_is_own(resolver, file) || decl->function ||
        decl->scope.file || decl->has_attributes || decl->old_style || !decl->type->prototyped ||
        decl->previous_in_group || decl->next_in_group || !decl->parameter_list.file ||
        decl->parameter_count != definition->parameter_count ||
        !range_is(decl->name_range, decl->name) ||
        (decl->linkage == SYNTAX_EXTERNAL ? decl->is_inline : file->units.count > 1) ||
        (decl->body && decl != definition))
        return false;
    uint32_t end = decl->body ? decl->body->range.begin : decl->whole.end;
    for (uint32_t i = 0; i < decl->parameter_count; i++) {
        const SyntaxDecl *parameter = decl->parameters[i];
        bool more = i + 1 < decl->parameter_count || decl->type->variadic;
        if (parameter->type->variable || parameter->has_attributes ||
            !syntax_contains(decl->parameter_list, parameter->range) ||
            !is_followed_by(parameter->range, more ? "," : ")"))
            return false;
    }
    return !range_has_directive(range_between(file, decl->whole.begin, end)) &&
           !memchr(file->bytes + decl->whole.begin, '{', end - decl->whole.begin);
}

static bool is_editable_call_of(const Resolver *resolver, const SyntaxNode *name)
{
    const SyntaxNode *child;
    const SyntaxNode *call = node_user(name, &child);
    const Function *caller = function_of(resolver, name->function);
    return call && call->kind == SYNTAX_CALL && call->children[0] == child && caller &&
           function_is_editable(caller) && call_is_editable(call);
}

static void add_declaration(Resolver *resolver, Function *function, const SyntaxDecl *decl)
{
    function->redeclarable =
        function->redeclarable && is_redeclarable(resolver, decl, function->decl);
    VEC_EACH(use, &decl->uses)
        function->only_called = function->only_called && is_editable_call_of(resolver, *use);
    VEC_EACH(known, &function->prototypes)
        if (syntax_contains((*known)->whole, decl->whole))
            return;
    if (!decl->body)
        vec_push(&function->prototypes, decl);
}

static void find_body(Resolver *resolver, Function *function)
{
    IrSymbolId symbol = syntax_symbol(resolver->join, function->decl);
    IrFunctionId body = ir_symbol(resolver->program, symbol)->function;
    if (!body || ir_function(resolver->program, body)->unit != function->decl->unit->index)
        return;
    function->body = body;
    resolver->by_body[body] = function;
    resolver->has_threads |= facts_calling(resolver->facts, body).concurrent;
}

void functions_join(Resolver *resolver)
{
    resolver->by_body = arena_new(&resolver->arena, Function *, resolver->program->functions.count);
    VEC_EACH(function, &resolver->functions)
        find_body(resolver, *function);
    choose_callees(resolver);
    bool all_source = true;
    VEC_EACH(unit, &resolver->syntax->units)
        all_source &= (*unit)->file != NULL;
    VEC_EACH(at, &resolver->functions) {
        Function *function = *at;
        const SyntaxDecl *decl = function->decl;
        bool internal = decl->linkage == SYNTAX_INTERNAL;
        function->redeclarable =
            function_is_editable(function) && !inactive_mentions(resolver, decl) &&
            !alias_names(resolver, decl) &&
            (internal || g_hash_table_lookup(resolver->by_name, decl->name) == function);
        function->only_called = internal || all_source;
    }
    VEC_EACH(unit, &resolver->syntax->units)
        VEC_EACH(decl, &(*unit)->decls) {
            Function *function = function_of(resolver, *decl);
            Function *namesake = (*decl)->body && (*decl)->linkage == SYNTAX_EXTERNAL
                                     ? g_hash_table_lookup(resolver->by_name, (*decl)->name)
                                     : NULL;
            if (function)
                add_declaration(resolver, function, *decl);
            if (namesake && namesake != function)
                namesake->redeclarable = false;
        }
    VEC_EACH(at, &resolver->functions) {
        Function *function = *at;
        function->copyable = function->redeclarable && !(function->decl->holds & IDENTITY) &&
                             !range_reads_line(function->decl->unit, function->decl->whole) &&
                             range_is_balanced(function->decl->whole) &&
                             strcmp(function->decl->name, "main") != 0;
    }
}
