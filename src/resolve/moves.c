/* Gives a variable a name where it has none: by a declaration, by exporting a static, or by lifting
 * a local to file scope. The last two rename it, so that it can clash with nothing. */
#include "resolve/state.h"

#include <string.h>

static const SyntaxType *innermost(const SyntaxType *type)
{
    while (type->kind == SYNTAX_TYPE_ARRAY)
        type = type->base;
    return type;
}

static bool is_built_in(const SyntaxType *type)
{
    static const char *const words[] = {"char",  "short",  "int",      "long", "float", "double",
                                        "_Bool", "signed", "unsigned", "void", NULL};
    while (type->kind == SYNTAX_TYPE_POINTER)
        type = type->base;
    g_auto(GStrv) parts = g_strsplit(type->unqualified->spelling, " ", -1);
    for (char **part = parts; *part; part++)
        if (!g_strv_contains(words, *part))
            return false;
    return true;
}

/* Whether a declaration right above the function can spell the type. */
static bool is_spellable(const SyntaxNode *at, const SyntaxType *type, const SyntaxType *wanted)
{
    const SyntaxType *element = innermost(type);
    if (type->variable || !type->size || strchr(type->spelling, '('))
        return false;
    if (is_built_in(element))
        return true;
    if (!type_is_same(element, wanted) || !wanted->member_count)
        return false;
    SyntaxRange member = wanted->members[0]->name_range;
    SyntaxRange function = at->function->whole;
    return member.file &&
           syntax_precedes(at->unit, member.file, member.begin, function.file, function.begin);
}

static bool can_rename(Resolver *resolver, const SyntaxDecl *decl)
{
    if (decl->first != decl || decl->next || decl->thread_local || !decl_is_separable(decl) ||
        decl->whole.file != decl->unit->file || decl->unit->file->units.count > 1 ||
        inactive_mentions(resolver, decl) || alias_names(resolver, decl))
        return false;
    VEC_EACH(use, &decl->uses) {
        const Function *user = function_of(resolver, (*use)->function);
        if (!node_is_editable(*use) || !range_is((*use)->range, decl->name) ||
            (*use)->range.file != decl->unit->file || (user && user->locked))
            return false;
    }
    return true;
}

SyntaxRange move_static_keyword(const SyntaxDecl *decl)
{
    const SyntaxFile *file = decl->whole.file;
    for (SyntaxRange token = syntax_token(file, decl->whole.begin);
         token.begin < decl->declarator.begin; token = syntax_token(file, token.end))
        if (range_is(token, "static"))
            return token;
    return (SyntaxRange){0};
}

static bool can_export(Resolver *resolver, const SyntaxDecl *decl)
{
    return resolver->options->export_statics && !decl->function && can_rename(resolver, decl) &&
           !decl->previous_in_group && !decl->next_in_group && move_static_keyword(decl).file;
}

static bool runs_once_at_a_time(Resolver *resolver, const Function *function)
{
    Calling calling = facts_calling(resolver->facts, function->body);
    return !calling.recursive && !calling.concurrent && !calling.open;
}

/* Its initialiser has to become an assignment. */
static bool can_promote(Resolver *resolver, const SyntaxDecl *decl)
{
    const Function *owner = function_of(resolver, decl->function);
    return resolver->options->promote_locals && decl->kind == SYNTAX_VARIABLE && owner &&
           owner->body && !owner->locked && runs_once_at_a_time(resolver, owner) &&
           can_rename(resolver, decl) && node_is_own_statement(decl->node->parent) &&
           !(decl->type->qualifiers & SYNTAX_CONST) &&
           (!decl->initializer || (decl->type->kind != SYNTAX_TYPE_ARRAY &&
                                   syntax_strip(decl->initializer)->kind != SYNTAX_LIST));
}

static const char *file_stem(Resolver *resolver, const SyntaxFile *file)
{
    g_autofree char *stem = g_path_get_basename(file->path);
    stem[strcspn(stem, ".")] = '\0';
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return resolver_format(resolver, "%s%s", g_ascii_isalpha(*stem) ? "" : "file", stem);
}

static Move *move_new(Resolver *resolver, const SyntaxDecl *decl)
{
    Move move = {MOVE_DECLARED, decl, decl->name, false};
    const char *prefix = NULL;
    if (decl->linkage == SYNTAX_INTERNAL && can_export(resolver, decl)) {
        move.kind = MOVE_EXPORTED;
        prefix = file_stem(resolver, decl->unit->file);
    } else if (decl_is_automatic(decl) && can_promote(resolver, decl)) {
        move.kind = MOVE_PROMOTED;
        prefix = decl->function->name;
    } else if (decl->linkage != SYNTAX_EXTERNAL || decl->has_attributes || decl->thread_local ||
               inactive_mentions(resolver, decl)) {
        return NULL;
    }
    if (prefix)
        move.name =
            resolver_new_name(resolver, resolver_format(resolver, "%s_%s", prefix, decl->name));
    return arena_copy(&resolver->arena, &move, sizeof move);
}

Move *move_find(Resolver *resolver, const SyntaxNode *at, const SyntaxDecl *decl,
                const SyntaxType *wanted)
{
    if (decl->kind != SYNTAX_VARIABLE || at->range.file != at->unit->file ||
        !is_spellable(at, decl->type, wanted))
        return NULL;
    gpointer known;
    if (!g_hash_table_lookup_extended(resolver->moves, decl->first, NULL, &known))
        g_hash_table_insert(resolver->moves, (gpointer)decl->first,
                            known = move_new(resolver, decl));
    Move *move = known;
    if (!move)
        return NULL;
    bool same_unit = decl->unit == at->unit;
    if (move->kind == MOVE_PROMOTED)
        return same_unit && decl->function != at->function ? move : NULL;
    if (move->kind == MOVE_EXPORTED)
        return same_unit ? NULL : move;
    bool clashes = same_unit
                       ? syntax_is_macro(at->unit, decl->name, at->range.file, at->range.begin)
                       : syntax_unit_uses(at->unit, decl->name);
    return clashes ? NULL : move;
}

const Move *move_in_use(const Resolver *resolver, const SyntaxDecl *decl)
{
    const Move *move = g_hash_table_lookup(resolver->moves, decl->first);
    return move && move->used && move->kind != MOVE_DECLARED ? move : NULL;
}

const char *move_declaration(Resolver *resolver, const Move *move)
{
    const char *spelling = move->decl->type->spelling;
    int split = (int)strcspn(spelling, "[");
    return resolver_format(
        resolver, "%s %.*s%s%s%s;", move->kind == MOVE_PROMOTED ? "static" : "extern", split,
        spelling, strchr("* ", spelling[split - 1]) ? "" : " ", move->name, spelling + split);
}
