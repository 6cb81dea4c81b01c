/* The base analysis: flow-insensitive points-to sets for the whole program, its call graph, and
 * which objects each function may read and write.
 *
 * Provenance follows every value, also through integers and single bytes. Calls are merged, except
 * that allocation wrappers and modelled functions are analysed anew at each call. */
#ifndef WHITHER_POINTS_POINTS_H
#define WHITHER_POINTS_POINTS_H

#include "models/models.h"
#include "points/result.h"

typedef struct Points Points;

/* `entries` is null for the default. Fails on an entry that the program does not define. */
Points *points_new(const IrProgram *program, const Models *models, char **entries, bool explain,
                   GError **error);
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

/* Whether the value may be neither null nor in an object, as SIG_IGN is. */
bool points_may_be_mark(Points *points, IrValue value);

const TargetSet *points_callees(Points *points, IrValue call, bool callbacks);

/* HeldPointers, for the caller to free. */
GArray *points_contents(Points *points, ObjectId object);

const TargetSet *points_effects(Points *points, IrFunctionId function, bool write);

/* WhySteps, for the caller to free. */
GArray *points_why(Points *points, IrValue value, ObjectId object);

const Assumptions *points_assumptions(const Points *points);
const Counters *points_counters(const Points *points);

#endif
