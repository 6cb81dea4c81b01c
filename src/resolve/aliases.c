/* Finds the functions and variables that the program also reaches by another name.
 *
 * An alias or an assembler label refers to its target through a string, so the tree lists no use.
 * Such a target must keep its name, its signature and its stores. Targets are kept by name, which
 * may take in a namesake and loses only precision. */
#include "resolve/state.h"

#include <string.h>

static void add_symbol(Resolver *resolver, IrSymbolId id)
{
    const char *name = ir_text(resolver->program, ir_symbol(resolver->program, id)->name);
    g_hash_table_add(resolver->aliased, g_strdup(name));
}

static void add_linked(Resolver *resolver)
{
    const IrProgram *program = resolver->program;
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(program, id);
        if (symbol->alias)
            add_symbol(resolver, symbol->alias);
        if (!symbol->owner &&
            strcmp(ir_text(program, symbol->name), ir_text(program, symbol->link_name)) != 0)
            add_symbol(resolver, id);
    }
}

/* The linked program lacks a weak alias that lost, but its target must still exist. */
static void add_quoted(Resolver *resolver, SyntaxRange range)
{
    for (SyntaxRange token = syntax_token(range.file, range.begin);
         token.begin < range.end && token.begin < token.end;
         token = syntax_token(range.file, token.end)) {
        const char *text = range.file->bytes + token.begin;
        if (*text == '"')
            g_hash_table_add(resolver->aliased, g_strndup(text + 1, strcspn(text + 1, "\"")));
    }
}

/* A name that is used and has no symbol stands for another, which a macro may have spelled. */
static void add_lookalikes(Resolver *resolver, const SyntaxDecl *label)
{
    for (IrSymbolId id = 1; id < resolver->program->symbols.count; id++) {
        const SyntaxDecl *decl = syntax_decl_of_symbol(resolver->join, id);
        if (decl && decl->kind == label->kind && type_is_same(decl->type, label->type))
            add_symbol(resolver, id);
    }
}

static void add_declared(Resolver *resolver, const SyntaxDecl *decl)
{
    if (!decl->linkage || !decl->has_attributes || decl->body || decl->initializer ||
        !file_is_own(resolver, decl->whole.file))
        return;
    add_quoted(resolver, decl->whole);
    if (!decl->definition && decl->first->uses.count && !syntax_symbol(resolver->join, decl))
        add_lookalikes(resolver, decl);
}

static void add_called_unseen(Resolver *resolver)
{
    const IrProgram *program = resolver->program;
    g_autofree bool *seen = g_new0(bool, program->insts.count);
    VEC_EACH(function, &resolver->functions)
        VEC_EACH(call, &(*function)->calls) {
            SyntaxValues values = syntax_calls(resolver->join, *call);
            const SyntaxDecl *named = syntax_callee(*call);
            for (uint32_t i = 0; i < values.count; i++)
                seen[values.items[i]] |=
                    !named || syntax_symbol(resolver->join, named) ==
                                  ir_direct_callee(program, ir_inst(program, values.items[i]));
        }
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op == IR_CALL && !seen[value] && ir_direct_callee(program, inst))
            add_symbol(resolver, ir_direct_callee(program, inst));
    }
}

void aliases_find(Resolver *resolver)
{
    add_linked(resolver);
    add_called_unseen(resolver);
    VEC_EACH(unit, &resolver->syntax->units)
        VEC_EACH(decl, &(*unit)->decls)
            add_declared(resolver, *decl);
}

bool alias_names(const Resolver *resolver, const SyntaxDecl *decl)
{
    return decl->linkage && g_hash_table_contains(resolver->aliased, decl->name);
}
