/* The base analysis: flow-insensitive points-to sets for the whole program, its call graph, and
 * which objects each function may read and write.
 *
 * Provenance follows every value, also through integers and single bytes. Calls are merged, except
 * that allocation wrappers and modelled functions are analysed anew at each call. */
#ifndef WHITHER_POINTS_POINTS_H
#define WHITHER_POINTS_POINTS_H

#include "base/idset.h"
#include "models/models.h"
#include "points/expression.h"
#include "points/result.h"
#include "points/targets.h"

typedef struct Points Points;

/* `entries` is null for the default. Fails on an entry that the program does not define. */
Points *points_new(const IrProgram *program, const Models *models, char **entries, bool explain,
                   bool all_variables, GError **error);
void points_free(Points *points);

uint32_t points_object_count(const Points *points);
const Object *points_object(const Points *points, ObjectId object);

bool points_reachable(const Points *points, IrFunctionId function);
bool points_is_entry(const Points *points, IrFunctionId function);

typedef enum {
    POINTS_ANY,
    POINTS_READ,  /* Only memory that can be read. */
    POINTS_WRITE, /* Only memory that can be written. */
    POINTS_CALL,  /* Functions, also those that "unknown" stands for. */
} PointsFilter;

const TargetSet *points_targets(Points *points, IrValue value, PointsFilter filter);

const TargetSet *points_callees(Points *points, IrValue call, bool callbacks);

/* HeldPointers, for the caller to free. */
GArray *points_contents(Points *points, ObjectId object);

const TargetSet *points_evaluate(Points *points, IrValue at, const Expression *expression);

/* Whether it may be neither null nor in an object, as SIG_IGN is. */
bool points_may_be_mark(Points *points, IrValue at, const Expression *expression);

bool points_may_share_storage(const Points *points, ObjectId first, ObjectId second);
bool points_sets_meet(const Points *points, const TargetSet *a, const TargetSet *b);

/* ---- For analyses that build on this one ---- */

TargetSets *points_target_sets(const Points *points);

/* Zero for a symbol that no reachable code mentions. */
ObjectId points_symbol_object(const Points *points, IrSymbolId symbol);

/* Null for a function that has a body, or no model. */
const Model *points_model(const Points *points, ObjectId function);

/* Zero unless execution starts at main. */
IrFunctionId points_main(const Points *points);

/* Whether code that is not followed has run before an entry. */
bool points_starts_midway(const Points *points);

/* Whether the program or unseen code may call one of these functions. The list must outlive
 * `points`, and ends with a null. */
bool points_may_call(Points *points, const char *const *names);

bool points_is_called_from_outside(const Points *points, IrFunctionId function);
bool points_is_called_back(const Points *points, IrFunctionId function);
bool points_replaces_allocator(const Points *points);

/* Whether this IR_INDEX may leave its object. */
bool points_relocates(const Points *points, IrValue index);

/* ---- Effects. All but points_effects need points_summarize to have run. ---- */

void points_summarize(Points *points);
const TargetSet *points_effects(Points *points, IrFunctionId function, bool write);

const TargetSet *points_frees(Points *points, IrFunctionId function);

/* What a function may write, or else free, as whole objects. In a large program, lists of targets
 * for all functions would not fit in memory. Functions with equal changes share the number. */
typedef uint32_t PointsChanges;
PointsChanges points_changes(const Points *points, IrFunctionId function, bool by_freeing);

/* Adds objects to the bitmap, and returns the remaining ones, which many functions share. */
const TargetSet *points_list_changes(Points *points, PointsChanges changes, Bitmap *objects);

/* Each includes those before it. */
typedef enum {
    CALL_EFFECTS_CALLBACKS, /* Of the functions that a library calls back before it returns. */
    CALL_EFFECTS_MODELS,
    CALL_EFFECTS_ALL
} CallEffects;

/* What a call, or unknown code, may write. */
const TargetSet *points_call_effects(Points *points, IrValue call, CallEffects kind);
const TargetSet *points_unknown_effects(Points *points);

/* Whether the instruction, or one that it calls, is where the program may see what hardware or
 * unknown code has written meanwhile: a lock, an atomic, a barrier or a volatile read. */
bool points_waits(const Points *points, IrValue instruction);

/* What a call or assembly may read, or else what it may write or allocate. */
const TargetSet *points_call_uses(Points *points, IrValue call, bool write);

bool points_is_recursive(const Points *points, IrFunctionId function);

/* See facts.h. */
const TargetSet *points_library_reads(Points *points, IrValue call);
const TargetSet *points_background_reads(Points *points);
const TargetSet *points_background_frees(Points *points);

const TargetSet *points_escaped(const Points *points);

/* Whether the function may run in a thread or a handler. */
bool points_is_concurrent(const Points *points, IrFunctionId function);

/* ---- Explanations ---- */

/* WhySteps, for the caller to free. */
GArray *points_why(Points *points, IrValue value, ObjectId object);

const Assumptions *points_assumptions(const Points *points);
const Counters *points_counters(const Points *points);

#endif
