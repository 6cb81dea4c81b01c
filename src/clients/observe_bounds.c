/* A run measures peaks, not totals. But the peaks of different call strings are of different
 * blocks, so their sum is no more than all that was allocated. */
#include "clients/observe_bounds.h"

#include "bounds/allocation.h"
#include "bounds/bounds.h"
#include "clients/report.h"
#include "points/overrides.h"

static void compare(Comparison *comparison, Contradiction claim)
{
    comparison->bounds += claim.bound != UNBOUNDED;
    if (claim.measured > claim.bound)
        vec_push(&comparison->contradictions, claim);
}

/* A run cannot tell the copies of a loop apart. Code that is claimed dead is reported as such. */
static void check_loop(Bounds *bounds, const Profile *profile, const Seen *seen,
                       Comparison *comparison)
{
    Amount most = 0;
    IrBlockId copy = seen->key.id;
    do {
        if (bounds_nest(bounds)->blocks[copy].head == copy)
            most = MAX(most, bounds_loop(bounds, copy).passes);
        copy = profile->next_block[copy];
    } while (copy != seen->key.id);
    if (most)
        compare(comparison, (Contradiction){CONTRADICTED_TRIPS,
                                            {.inst = report_block_site(profile->program, copy)},
                                            .bound = most,
                                            .measured = seen->trips});
}

/* What a library takes for itself, as for the buffer of a stream, is not the program's. */
static bool allocates_for_caller(Facts *facts, IrValue call)
{
    const TargetSet *callees = facts_callees(facts, (Point){.inst = call});
    for (uint32_t i = 0; i < callees->count; i++)
        if (allocation_bytes(facts, (Point){.inst = call}, target_set_at(callees, i).object))
            return true;
    return false;
}

/* By function: the sum of the peaks of all that was allocated during its calls. */
static uint64_t *measure_heap(Facts *facts, const Profile *profile)
{
    uint64_t *bytes = g_new0(uint64_t, profile->program->functions.count);
    IdVec functions = {0};
    VEC_EACH(object, &profile->objects) {
        const CallString *string = object->kind == PROFILE_HEAP && object->calls
                                       ? profile_string(profile, object->calls)
                                       : NULL;
        if (!string || !string->count || !allocates_for_caller(facts, string->calls[0]))
            continue;
        functions.count = 0;
        for (uint32_t i = 0; i < string->count; i++)
            vec_push(&functions, ir_function_of(profile->program, string->calls[i]));
        ids_sort_unique(&functions);
        VEC_EACH(function, &functions)
            bytes[*function] += object->peak_bytes;
    }
    vec_free(&functions);
    return bytes;
}

static void check_heap(Facts *facts, Bounds *bounds, const Profile *profile, Comparison *comparison)
{
    const IrProgram *program = profile->program;
    g_autofree uint64_t *bytes = measure_heap(facts, profile);
    for (IrFunctionId id = 1; id < program->functions.count; id++) {
        Costs costs = bounds_function(bounds, id);
        if (!bytes[id] || !costs.frames.most || costs.unknown_code)
            continue;
        /* The child of a fork goes on with calls that it never began. */
        IrBlockId entry = ir_function(program, id)->blocks.first;
        Amount calls = amount_sum(profile_block_count(profile, entry), profile->processes - 1);
        compare(comparison, (Contradiction){CONTRADICTED_HEAP,
                                            {.inst = report_block_site(program, entry)},
                                            .bound = amount_product(calls, costs.heap.most),
                                            .measured = bytes[id]});
    }
}

void observe_bounds(Facts *facts, const Profile *profile, Comparison *comparison)
{
    const IrProgram *program = profile->program;
    g_autoptr(Bounds) bounds = bounds_new(facts);
    VEC_EACH(seen, &profile->by_site.records)
        if (seen->key.kind == PROFILE_SITE_LOOP && !overrides_hide(program, seen->key.function))
            check_loop(bounds, profile, seen, comparison);
    /* Where records are missing, so may be calls. */
    if (!profile->unmapped && !profile->lost_calls)
        check_heap(facts, bounds, profile, comparison);
}
