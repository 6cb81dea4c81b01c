/* A block is an Object only if its site and its whole chain of calls agree. Memory that libraries
 * own is not told apart, since the facts let any two such objects overlap. */
#include "clients/observe_match.h"

#include "base/arith.h"
#include "points/targets.h"

enum {
    MOST_OFFSETS_TRIED = 4096
};

/* The objects with one kind and one symbol or site, as linked lists. */
typedef struct {
    Map first;
    ObjectId *next;
    const TargetSet **results; /* By instruction: what an allocating call returns, once asked. */
} Index;

static bool is_undefined(const IrProgram *program, IrSymbolId symbol)
{
    return !symbol || ir_symbol(program, symbol)->linkage == IR_DECLARED;
}

static bool is_foreign(const IrProgram *program, const Object *object)
{
    if (object->kind == OBJECT_GLOBAL || object->kind == OBJECT_FUNCTION)
        return is_undefined(program, object->symbol);
    return object->kind == OBJECT_LIBRARY || object->kind == OBJECT_DEVICE ||
           (object->kind == OBJECT_HEAP && !object->site);
}

static void add_object(const Matches *matches, Match *match, ObjectId id)
{
    vec_push(&match->objects, id);
    match->escaped |= facts_object(matches->facts, id)->escaped;
}

static bool chain_agrees(const Profile *profile, const Object *object, const CallString *string)
{
    for (uint32_t i = 0; i < object->via_count && i + 1 < string->count; i++)
        if (!profile_same_inst(profile, object->via[i], string->calls[i + 1]))
            return false;
    return true;
}

/* A run may have thousands of objects from one call, and the facts work each answer out anew. */
static const TargetSet *result_of(const Matches *matches, const Index *index, IrValue site)
{
    if (!index->results[site])
        index->results[site] = facts_targets(matches->facts, site);
    return index->results[site];
}

/* A block from a call at which the analysis makes none, such as fopen, is the library's. */
static void match_block(const Matches *matches, const Index *index, const CallString *string,
                        Match *match)
{
    bool cut = string->cut == PROFILE_CUT_DEPTH || string->cut == PROFILE_CUT_ANY;
    match->vague = !string->count && cut;
    match->foreign = !match->vague;
    if (!string->count)
        return;
    IrValue site = string->calls[0];
    do {
        for (ObjectId id = map_get(&index->first, map_key(OBJECT_HEAP, site)); id;
             id = index->next[id]) {
            const Object *object = facts_object(matches->facts, id);
            match->foreign = false;
            if (!chain_agrees(matches->profile, object, string))
                continue;
            match->incidental |= !target_set_find(result_of(matches, index, site), id).count;
            if (object->via_count < string->count)
                add_object(matches, match, id);
            else
                match->vague |= cut;
        }
        site = matches->profile->next_inst[site];
    } while (site != string->calls[0]);
}

static void match_named(const Matches *matches, const Index *index, ObjectKind kind, uint32_t key,
                        Match *match)
{
    for (ObjectId id = map_get(&index->first, map_key(kind, key)); id; id = index->next[id])
        add_object(matches, match, id);
}

static Match match_object(const Matches *matches, const Index *index, const SeenObject *seen)
{
    Match match = {0};
    switch (seen->kind) {
    case PROFILE_GLOBAL:
    case PROFILE_FUNCTION:
        match_named(matches, index, seen->kind == PROFILE_GLOBAL ? OBJECT_GLOBAL : OBJECT_FUNCTION,
                    seen->id, &match);
        match.foreign = is_undefined(matches->profile->program, seen->id);
        break;
    case PROFILE_STACK:
        match_named(matches, index, OBJECT_STACK, seen->id, &match);
        break;
    case PROFILE_VARARGS:
        match_named(matches, index, OBJECT_VARARGS, seen->id, &match);
        break;
    case PROFILE_HEAP:
    case PROFILE_MAPPING:
        match_block(matches, index, profile_string(matches->profile, seen->calls), &match);
        break;
    case PROFILE_ARGUMENTS:
    case PROFILE_ERRNO:
    case PROFILE_LIBRARY:
    case PROFILE_LIBRARY_HEAP:
        match.foreign = true;
        break;
    case PROFILE_HEAP_SITE:
        break;
    }
    return match;
}

Matches matches_find(Facts *facts, const Profile *profile)
{
    Matches matches = {facts, profile, tiers_new(facts),
                       .by_object = g_new0(Match, profile->objects.count)};
    Index index = {.next = g_new0(ObjectId, facts_object_count(facts)),
                   .results = g_new0(const TargetSet *, profile->program->insts.count)};
    for (ObjectId id = 1; id < facts_object_count(facts); id++) {
        const Object *object = facts_object(facts, id);
        uint64_t key = map_key(object->kind, object->site ? object->site : object->symbol);
        index.next[id] = map_get(&index.first, key);
        map_put(&index.first, key, id);
        if (is_foreign(profile->program, object))
            vec_push(&matches.foreign_objects, id);
    }
    for (SeenObjectId id = 1; id < profile->objects.count; id++) {
        matches.by_object[id] = match_object(&matches, &index, &profile->objects.items[id]);
        matches.by_object[id].tiers = pmem_seen_tiers(matches.tiers, profile, id);
    }
    map_free(&index.first);
    g_free(index.next);
    g_free((void *)index.results);
    return matches;
}

void matches_clear(Matches *matches)
{
    for (SeenObjectId id = 1; id < matches->profile->objects.count; id++)
        vec_free(&matches->by_object[id].objects);
    g_free(matches->by_object);
    tiers_free(matches->tiers);
    vec_free(&matches->foreign_objects);
}

/* ---- Offsets ---- */

static bool any_has(const Targets *claimed, uint64_t offset)
{
    VEC_EACH(target, claimed)
        if (target_has_offset(*target, (int64_t)offset))
            return true;
    return false;
}

/* Any two claimed offsets differ by a multiple of this. */
static uint64_t common_stride(const Targets *claimed)
{
    uint64_t stride = 0;
    int64_t first = claimed->items[0].stride ? claimed->items[0].phase : claimed->items[0].low;
    VEC_EACH(target, claimed) {
        int64_t offset = target->stride ? target->phase : target->low;
        stride = gcd(gcd(stride, target->stride), magnitude(offset - first));
    }
    return stride;
}

static bool one_has_all(const Targets *claimed, const SeenTarget *seen)
{
    VEC_EACH(target, claimed)
        if (target->stride && seen->stride % target->stride == 0 &&
            target_has_offset(*target, (int64_t)seen->low) &&
            target_has_offset(*target, (int64_t)seen->high))
            return true;
    return false;
}

/* Only the two ends and the stride are sure to have happened, so only they can contradict. */
static Fit fit_offsets(const Targets *claimed, const SeenTarget *seen)
{
    if (!any_has(claimed, seen->low) || !any_has(claimed, seen->high))
        return FIT_OTHER_OFFSET;
    if (!seen->stride || seen->low == seen->high || one_has_all(claimed, seen))
        return FIT_ALLOWED;
    if (gcd(seen->stride, common_stride(claimed)) != common_stride(claimed))
        return FIT_OTHER_OFFSET;
    uint64_t steps = (seen->high - seen->low) / seen->stride;
    for (uint64_t step = 1; step < steps; step++)
        if (step > MOST_OFFSETS_TRIED || !any_has(claimed, seen->low + step * seen->stride))
            return FIT_UNDECIDED;
    return FIT_ALLOWED;
}

/* ---- Objects ---- */

static Fit fit_own(const Match *match, const TargetSet *claim, const SeenTarget *seen,
                   bool has_offsets, IdVec *met)
{
    Targets claimed = {0};
    VEC_EACH(object, &match->objects) {
        IrRange found = target_set_find(claim, *object);
        IR_EACH(at, found)
            vec_push(&claimed, target_set_at(claim, at));
        if (found.count && met)
            vec_push(met, *object);
    }
    Fit fit = FIT_OTHER_OBJECT;
    if (claimed.count)
        fit = has_offsets ? fit_offsets(&claimed, seen) : FIT_ALLOWED;
    vec_free(&claimed);
    return fit;
}

/* How well a claimed object that the program does not make explains what was seen. */
static Fit fit_foreign(const Object *object, const SeenObject *seen, const Match *match)
{
    bool allowed = false;
    bool possible = false;
    if (object->kind == OBJECT_DEVICE) {
        allowed = seen->kind == PROFILE_MAPPING;
    } else if (object->kind == OBJECT_GLOBAL) {
        allowed = seen->kind == PROFILE_LIBRARY;
    } else if (object->kind == OBJECT_FUNCTION) {
        /* A library may give one function several names, and a run sees only its address. */
        allowed = seen->kind == PROFILE_LIBRARY;
        possible = seen->kind == PROFILE_FUNCTION && match->foreign;
    } else if (object->kind == OBJECT_HEAP) {
        allowed = match->foreign && (seen->calls || seen->kind == PROFILE_LIBRARY_HEAP);
    } else {
        allowed = match->foreign;
        possible = match->incidental;
    }
    return allowed ? FIT_ALLOWED : possible ? FIT_UNDECIDED : FIT_OTHER_OBJECT;
}

/* A run sees only the mappings that such blocks are cut from. */
static bool fits_carved(const Matches *matches, const TargetSet *claim, uint32_t tiers, IdVec *met)
{
    for (uint32_t i = 0; i < claim->count; i++) {
        ObjectId object = target_set_at(claim, i).object;
        if (!tiers_is_carved(matches->tiers, object) ||
            !(tiers_of_object(matches->tiers, object) & tiers))
            continue;
        if (met)
            vec_push(met, object);
        return true;
    }
    return false;
}

static bool is_other_tier(uint32_t claimed, uint32_t seen)
{
    return claimed && pmem_class(claimed) != PMEM_WEAK && pmem_class(seen) != PMEM_WEAK &&
           pmem_class(claimed) != pmem_class(seen);
}

Fit matches_fit(const Matches *matches, const TargetSet *claim, const SeenTarget *target,
                IdVec *met)
{
    const SeenObject *seen = &matches->profile->objects.items[target->object];
    const Match *match = &matches->by_object[target->object];
    if (is_other_tier(tiers_of_set(matches->tiers, claim), match->tiers))
        return FIT_OTHER_TIER;
    if ((seen->kind == PROFILE_MAPPING || seen->kind == PROFILE_LIBRARY_HEAP) &&
        fits_carved(matches, claim, match->tiers, met))
        return FIT_ALLOWED;
    Fit fit = fit_own(match, claim, target, seen->kind != PROFILE_VARARGS, met);
    if (match->foreign || match->incidental || seen->kind == PROFILE_MAPPING)
        VEC_EACH(object, &matches->foreign_objects) {
            if (fit == FIT_ALLOWED || !target_set_find(claim, *object).count)
                continue;
            Fit other = fit_foreign(facts_object(matches->facts, *object), seen, match);
            fit = MAX(fit, other);
            if (met && fit == FIT_ALLOWED)
                vec_push(met, *object);
        }
    if (claim->unknown && (match->escaped || match->foreign))
        return FIT_ALLOWED;
    bool doubtful = match->vague || (claim->unknown && match->incidental);
    return doubtful ? MAX(fit, FIT_UNDECIDED) : fit;
}

/* ---- Names ---- */

static char *name_block(const Profile *profile, Names *names, const CallString *string)
{
    const IrProgram *program = profile->program;
    IrSymbolId callee =
        string->count ? ir_direct_callee(program, ir_inst(program, string->calls[0])) : 0;
    GString *name = g_string_new(callee ? names_symbols(names)[callee] : "a block");
    for (uint32_t i = 0; i < string->count; i++)
        g_string_append_printf(name, " %s %s", i ? "via" : "at",
                               names_position(names, ir_inst(program, string->calls[i])->position));
    return g_string_free(name, false);
}

static char *name_slot(const IrProgram *program, Names *names, IrValue slot)
{
    IrText name = program->variables.items[ir_inst(program, slot)->detail].name;
    return g_strconcat(names_function(names, ir_function_of(program, slot)),
                       "::", name ? ir_text(program, name) : "(unnamed)", NULL);
}

char *matches_name(const Matches *matches, Names *names, SeenObjectId object)
{
    const Profile *profile = matches->profile;
    const SeenObject *seen = &profile->objects.items[object];
    switch (seen->kind) {
    case PROFILE_GLOBAL:
    case PROFILE_FUNCTION:
        return g_strdup(names_symbols(names)[seen->id]);
    case PROFILE_STACK:
        return name_slot(profile->program, names, seen->id);
    case PROFILE_VARARGS:
        return g_strconcat(names_symbols(names)[seen->id], "::...", NULL);
    case PROFILE_HEAP:
    case PROFILE_MAPPING:
        return name_block(profile, names, profile_string(profile, seen->calls));
    case PROFILE_HEAP_SITE:
        return name_block(profile, names, &(CallString){1, .calls = {seen->id}});
    case PROFILE_ARGUMENTS:
        return g_strdup("the arguments or the environment");
    case PROFILE_ERRNO:
        return g_strdup("errno");
    case PROFILE_LIBRARY:
    case PROFILE_LIBRARY_HEAP:
        break;
    }
    return g_strdup("a library's memory");
}
