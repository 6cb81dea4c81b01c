/* Turns an address into the way the source writes it, where a name means exactly that memory. */
#include "resolve/state.h"

#include <string.h>

static const SyntaxDecl *decl_of_object(const Resolver *resolver, const Object *object)
{
    if (object->kind == OBJECT_STACK) {
        IrVariableId variable = ir_inst(resolver->program, object->site)->detail;
        return variable ? syntax_decl_of_variable(resolver->join, variable) : NULL;
    }
    bool named = object->kind == OBJECT_GLOBAL || object->kind == OBJECT_FUNCTION;
    return named && object->symbol ? syntax_decl_of_symbol(resolver->join, object->symbol) : NULL;
}

/* An object stands for all the frames and threads that have the variable; a name means one. */
static KeptReason check_instance(Resolver *resolver, const Object *object, const SyntaxDecl *decl)
{
    if (decl->thread_local)
        return resolver->has_threads || object->escaped ? KEPT_OTHER_THREAD : KEPT_NOT;
    if (object->kind != OBJECT_STACK)
        return KEPT_NOT;
    Calling calling =
        facts_calling(resolver->facts, ir_function_of(resolver->program, object->site));
    if (calling.recursive || (calling.open && object->escaped))
        return KEPT_OTHER_FRAME;
    return calling.concurrent && (object->shared || object->escaped) ? KEPT_OTHER_THREAD : KEPT_NOT;
}

static bool is_macro_at(const SyntaxNode *at, const char *name)
{
    return syntax_is_macro(at->unit, name, at->range.file, at->range.begin);
}

static bool is_below(const SyntaxNode *node, const SyntaxNode *ancestor)
{
    while (node && node != ancestor)
        node = node->parent;
    return node;
}

/* A macro's own variables may hide a name in any expansion of its argument. */
static bool may_be_hidden(const Resolver *resolver, const SyntaxNode *at, const SyntaxDecl *decl)
{
    while (at->child_count && at->origin == SYNTAX_ARGUMENT)
        at = at->children[0];
    VEC_EACH(local, &function_of(resolver, at->function)->variables) {
        if ((*local)->origin == SYNTAX_WRITTEN || !(*local)->node || *local == decl ||
            strcmp((*local)->name, decl->name) != 0)
            continue;
        const SyntaxNode *twin = at;
        do {
            if (is_below(twin, (*local)->node->parent->parent))
                return true;
            twin = twin->twin;
        } while (twin && twin != at);
    }
    return false;
}

/* Whether inactive code in the range may start a scope. */
static bool may_open_scope(const SyntaxUnit *unit, SyntaxRange range)
{
    VEC_EACH(skipped, &unit->skipped)
        if (syntax_contains(range, *skipped) &&
            memchr(range.file->bytes + skipped->begin, '{', skipped->end - skipped->begin))
            return true;
    return syntax_skipped_mentions(unit, range, "for") || syntax_skipped_mentions(unit, range, "{");
}

/* A block cannot declare its own local again, so only the statement around `at` can hide it. */
static uint32_t first_capture(const SyntaxNode *at, const SyntaxDecl *own, SyntaxRange before)
{
    const SyntaxNode *block = own->node && own->node->parent ? own->node->parent->parent : NULL;
    while (at && at->parent != block)
        at = at->parent;
    if (!block || !at ||
        !syntax_contains(before, range_between(at->range.file, at->range.begin, at->range.begin)) ||
        may_open_scope(at->unit, range_between(before.file, before.begin, at->range.begin)))
        return before.begin;
    return at->range.begin;
}

/* Inactive code has no tree, so any earlier mention in the function may be a declaration. */
static bool may_be_captured(const SyntaxNode *at, const SyntaxDecl *own)
{
    const char *name = own->name;
    SyntaxRange before = at->function->whole;
    if (!at->unit->skipped.count || !syntax_skipped_mentions(at->unit, before, name))
        return false;
    if (syntax_contains(before, at->range))
        before.end = at->range.begin;
    before.begin = first_capture(at, own, before);
    return syntax_skipped_mentions(at->unit, before, name);
}

/* On success `*decl` is the declaration that is in force at `at`. */
static KeptReason look_up(Resolver *resolver, const SyntaxNode *at, const Object *object,
                          const SyntaxDecl **decl)
{
    const SyntaxDecl *own = *decl;
    const SyntaxDecl *found = syntax_lookup(at->unit, own->name, at->range.file, at->range.begin);
    bool same = found && (found->first == own->first ||
                          (object->kind != OBJECT_STACK && found->linkage == SYNTAX_EXTERNAL &&
                           syntax_symbol(resolver->join, found) == object->symbol));
    if (same && !is_macro_at(at, own->name) && !may_be_hidden(resolver, at, own)) {
        *decl = found;
        return may_be_captured(at, own) ? KEPT_INACTIVE_CODE : KEPT_NOT;
    }
    if (decl_is_automatic(own) && own->function != at->function)
        return KEPT_OTHER_FRAME;
    if (own->unit != at->unit && own->linkage != SYNTAX_EXTERNAL)
        return KEPT_OTHER_FILE;
    return found ? KEPT_HIDDEN : KEPT_NOT_VISIBLE;
}

static KeptReason find_root(Resolver *resolver, const SyntaxNode *at, ObjectId id,
                            const SyntaxType *wanted, Path *path)
{
    const Object *object = facts_object(resolver->facts, id);
    const SyntaxDecl *decl = decl_of_object(resolver, object);
    if (!decl || !*decl->name)
        return KEPT_NOT_A_VARIABLE;
    if (bitmap_has(&resolver->restricted, id))
        return KEPT_TYPE_DIFFERS;
    KeptReason reason = check_instance(resolver, object, decl);
    if (reason && !(decl_is_automatic(decl) && decl->function == at->function &&
                    node_points_into_own_frame(at)))
        return reason;
    reason = look_up(resolver, at, object, &decl);
    Move *move = reason && reason != KEPT_HIDDEN ? move_find(resolver, at, decl, wanted) : NULL;
    *path = (Path){
        id, decl, move, resolver_format(resolver, "%s", ""), decl->type, decl->type->qualifiers, 0};
    return move ? KEPT_NOT : reason;
}

bool path_is_visible(Resolver *resolver, const SyntaxNode *at, const Path *path)
{
    Path root;
    const SyntaxType *wanted = path->type->base ? path->type->base : path->type;
    return !find_root(resolver, at, path->object, wanted, &root) && root.move == path->move;
}

static Path element_of(Resolver *resolver, Path path, int64_t index)
{
    path.suffix = resolver_format(resolver, "%s[%" G_GINT64_FORMAT "]", path.suffix, index);
    path.type = path.type->base;
    path.qualifiers |= path.type->qualifiers;
    path.start += index * (int64_t)path.type->size;
    return path;
}

static Path member_of(Resolver *resolver, Path path, const SyntaxDecl *member)
{
    if (*member->name)
        path.suffix = resolver_format(resolver, "%s.%s", path.suffix, member->name);
    path.type = member->type;
    path.qualifiers |= member->type->qualifiers;
    path.start += (int64_t)(member->bit_offset / 8);
    return path;
}

typedef struct {
    Resolver *resolver;
    const SyntaxNode *at;
    int64_t offset;
    const SyntaxType *wanted;
    Place *place;
} Search;

/* Recurses once for each level of the type. */
static bool descend(const Search *search, Path path, bool named)
{
    const SyntaxType *type = path.type;
    int64_t inside = search->offset - path.start;
    if (inside < 0 || type->variable)
        return false;
    if (!inside && named && type_is_same(type, search->wanted)) {
        *search->place = (Place){PLACE_OBJECT, .path = path};
        return true;
    }
    if (type->kind == SYNTAX_TYPE_ARRAY && type->base->size) {
        int64_t index = inside / (int64_t)type->base->size;
        bool whole = !*path.suffix;
        if (inside % (int64_t)type->base->size == 0 && type_is_same(type->base, search->wanted) &&
            ((uint64_t)index < type->count + whole || (whole && !type->count))) {
            path.qualifiers |= type->base->qualifiers;
            *search->place = (Place){PLACE_ELEMENT, path, .constant = index};
            return true;
        }
        return (uint64_t)index < type->count &&
               descend(search, element_of(search->resolver, path, index), true);
    }
    for (uint32_t i = 0; i < type->member_count; i++) {
        const SyntaxDecl *member = type->members[i];
        uint64_t start = member->bit_offset / 8;
        if (!member->bit_width && (uint64_t)inside - start < member->type->size &&
            !is_macro_at(search->at, member->name) &&
            descend(search, member_of(search->resolver, path, member), *member->name))
            return true;
    }
    return false;
}

KeptReason path_find(Resolver *resolver, const SyntaxNode *at, ObjectId object, int64_t offset,
                     const SyntaxType *wanted, Place *place)
{
    Path root;
    KeptReason reason = find_root(resolver, at, object, wanted, &root);
    if (reason)
        return reason;
    Search search = {resolver, at, offset, wanted, place};
    if (wanted->variable || !descend(&search, root, true) ||
        ((place->path.qualifiers ^ wanted->qualifiers) & SYNTAX_VOLATILE))
        return KEPT_TYPE_DIFFERS;
    return KEPT_NOT;
}

KeptReason path_find_array(Resolver *resolver, const SyntaxNode *at, Target target,
                           const SyntaxType *element, Path *array)
{
    Place place;
    KeptReason reason = path_find(resolver, at, target.object, 0, element, &place);
    bool whole = !reason && place.kind == PLACE_ELEMENT && !*place.path.suffix;
    if (!whole)
        reason = path_find(resolver, at, target.object, MAX(target.low, 0), element, &place);
    if (reason)
        return reason;
    *array = place.path;
    return place.kind == PLACE_ELEMENT ? KEPT_NOT : KEPT_OFFSET_VARIES;
}

/* A pointer that leaves a whole variable is no better than an index that does. */
bool path_holds(const Path *array, Target target, bool or_end)
{
    int64_t size = (int64_t)array->type->base->size;
    int64_t sample = target.stride ? (int64_t)target.phase : target.low;
    if (target.object != array->object || target.stride % size || (sample - array->start) % size)
        return false;
    int64_t last = array->start + (int64_t)array->type->size - (or_end ? 0 : size);
    return !*array->suffix || (target.low >= array->start && target.high <= last);
}

Path path_of_place(Resolver *resolver, const Place *place)
{
    return place->kind == PLACE_ELEMENT ? element_of(resolver, place->path, place->constant)
                                        : place->path;
}
