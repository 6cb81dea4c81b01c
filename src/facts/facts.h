/* The one interface through which clients ask about a program.
 *
 * Whatever a run does until it traps or corrupts memory, the answers allow. They are the same on
 * every machine, and they live as long as the Facts. */
#ifndef WHITHER_FACTS_FACTS_H
#define WHITHER_FACTS_FACTS_H

#include "ir/ir.h"
#include "models/models.h"
#include "points/object.h"
#include "points/result.h"

typedef struct Facts Facts;

typedef struct {
    char **entries; /* Function names; null for the default. */
    bool explain;   /* Keep what facts_why needs. */
} FactsOptions;

/* Fails on an entry that the program does not define. */
Facts *facts_new(const IrProgram *program, const Models *models, const FactsOptions *options,
                 GError **error);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

const IrProgram *facts_program(const Facts *facts);

/* IDs run from one up to, but not including, the count. */
uint32_t facts_object_count(const Facts *facts);
const Object *facts_object(const Facts *facts, ObjectId object);

bool facts_function_reachable(const Facts *facts, IrFunctionId function);
bool facts_reachable(const Facts *facts, IrValue inst);

/* Whether execution can start here: main, a constructor, a handler, or an escaped function. */
bool facts_is_entry(const Facts *facts, IrFunctionId function);

/* Where a value can point, over all contexts. */
const TargetSet *facts_targets(Facts *facts, IrValue value);

/* What is left of facts_targets(address) when it is read or written: no function, nothing out of
 * bounds, and for a write nothing read-only. */
const TargetSet *facts_accessed(Facts *facts, IrValue address, bool write);

/* The functions that a call can enter. */
const TargetSet *facts_callees(Facts *facts, IrValue call);

/* The functions that a library function may call back because of this call. */
const TargetSet *facts_callbacks(Facts *facts, IrValue call);

/* The pointers that an object holds, as a GArray of HeldPointers for the caller to free. */
GArray *facts_contents(Facts *facts, ObjectId object);

/* The objects that a call of the function may write or read, with its callees'. */
const TargetSet *facts_modified(Facts *facts, IrFunctionId function);
const TargetSet *facts_referenced(Facts *facts, IrFunctionId function);

typedef enum {
    ALIAS_NO,
    ALIAS_MAY,
    ALIAS_MUST
} Alias;

/* Whether two values of one function can be the same address, other than null. */
Alias facts_alias(Facts *facts, IrValue first, IrValue second);

/* The instructions that carry the address of `object` to `value`, from where it is taken onward,
 * as a GArray of WhySteps for the caller to free. Object zero asks why the value is unknown. */
GArray *facts_why(Facts *facts, IrValue value, ObjectId object);

const Assumptions *facts_assumptions(const Facts *facts);

/* The sizes of the analysis, for --stats. */
const Counters *facts_counters(const Facts *facts);

#endif
