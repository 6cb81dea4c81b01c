/* The one interface through which clients ask about a program.
 *
 * Whatever a run does until it traps or corrupts memory, the answers allow. They are the same on
 * every machine, and they live as long as the Facts. */
#ifndef WHITHER_FACTS_FACTS_H
#define WHITHER_FACTS_FACTS_H

#include "flow/hazard.h"
#include "ir/ir.h"
#include "models/models.h"
#include "points/object.h"
#include "points/result.h"

typedef struct Facts Facts;

typedef struct {
    char **entries;   /* Function names; null for the default. */
    bool explain;     /* Keep what facts_why needs. */
    bool fast;        /* The base analysis alone. */
    uint32_t depth;   /* Call sites that tell contexts apart, or DEPTH_FULL, or DEPTH_AUTO. */
    bool keep_states; /* For expressions that read variables or memory. */
    bool thorough;    /* Also symbolic bounds, strings, states kept apart, and hazards. */
} FactsOptions;

/* Fails on an entry that the program does not define. */
Facts *facts_new(const IrProgram *program, const Models *models, const FactsOptions *options,
                 GError **error);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

const IrProgram *facts_program(const Facts *facts);
const Models *facts_models(const Facts *facts);

/* IDs run from one up to, but not including, the count. */
uint32_t facts_object_count(const Facts *facts);
const Object *facts_object(const Facts *facts, ObjectId object);

bool facts_function_reachable(const Facts *facts, IrFunctionId function);
bool facts_reachable(const Facts *facts, IrValue inst);
bool facts_reachable_in(const Facts *facts, Point point);

/* Whether execution can start here: main, a constructor, a handler, or an escaped function. */
bool facts_is_entry(const Facts *facts, IrFunctionId function);

/* Where a value can point, over all contexts. */
const TargetSet *facts_targets(Facts *facts, IrValue value);

/* All that is known of an instruction's operand there, or with FACT_RESULT of its result. */
Fact facts_value(Facts *facts, Point point, uint32_t operand);

/* What an instruction reads or writes through that operand: no function, nothing out of bounds,
 * and for a write nothing read-only. */
const TargetSet *facts_accessed(Facts *facts, Point point, uint32_t operand, bool write);

/* The functions that a call can enter. */
const TargetSet *facts_callees(Facts *facts, Point call);

/* The functions that a library function may call back because of this call. */
const TargetSet *facts_callbacks(Facts *facts, IrValue call);

/* The pointers that an object holds, as a GArray of HeldPointers for the caller to free. */
GArray *facts_contents(Facts *facts, ObjectId object);

/* The objects that a call of the function may write or read, with its callees'. */
const TargetSet *facts_modified(Facts *facts, IrFunctionId function);
const TargetSet *facts_referenced(Facts *facts, IrFunctionId function);

/* What a call may write, with all that it calls. */
const TargetSet *facts_call_modifies(Facts *facts, IrValue call);

/* What a call or assembly may read, or else write or allocate, with all that it calls. */
const TargetSet *facts_call_uses(Facts *facts, IrValue call, bool write);

/* How a function can come to run. */
typedef struct {
    bool first;      /* It is main, and execution starts there. */
    bool open;       /* At any time: unknown code, a library or the loader calls it. */
    bool recursive;  /* While it is running already. */
    bool concurrent; /* In a thread or handler. */
} Calling;

/* From here on, the objects' `written`, `shared` and `racy` are set. */
Calling facts_calling(Facts *facts, IrFunctionId function);

/* Whether code without source that this instruction runs may write by way of the program's own. */
bool facts_may_call_back(Facts *facts, IrValue call);

/* What libraries and unknown code may read during a call, with all that they call back. */
const TargetSet *facts_library_reads(Facts *facts, IrValue call);

/* What threads, handlers and callbacks that a library has kept may read. */
const TargetSet *facts_background_reads(Facts *facts);

Fact facts_evaluate(Facts *facts, Point point, const Expression *expression);

/* Whether two pointers can be the same address, other than null, within one context. */
Alias facts_alias(Facts *facts, Point point, const Expression *first, const Expression *second);

/* Whether it is certain that no writable memory can be reached from both pointers. */
bool facts_disjoint(Facts *facts, Point point, const Expression *first, const Expression *second);

/* ---- Contexts. The base analysis alone has none, and ignores those of a Point. ---- */

bool facts_has_contexts(const Facts *facts);
const IdVec *facts_contexts(const Facts *facts, IrFunctionId function);
const Callers *facts_callers(const Facts *facts, ContextId context);

/* The contexts of a function whose call string may start with `sites`, innermost first. A site of
 * zero is a call from outside the program. The caller frees the result. */
IdVec facts_contexts_via(Facts *facts, IrFunctionId function, const IrValue *sites, uint32_t count);

/* ---- Visits: the paths that runs can take within contexts. Only with facts_has_contexts. ---- */

/* IDs run from one up to, but not including, these. Not every ID is a context of the results. */
uint32_t facts_context_count(const Facts *facts);
uint32_t facts_visit_count(Facts *facts);

IrFunctionId facts_context_function(const Facts *facts, ContextId context);

/* The contexts in which execution starts, or which a library or unknown code calls. */
const IdVec *facts_roots(const Facts *facts);

/* The context of a function that a library calls back, which holds for any call. */
ContextId facts_open_context(const Facts *facts, IrFunctionId function);

IrRange facts_visits(Facts *facts, ContextId context);
const IdVec *facts_block_visits(Facts *facts, IrBlockId block);
const Visit *facts_visit(Facts *facts, VisitId visit);

/* Replaces the items of `entered` with what the call at `call.inst` enters in `call.visit`. */
void facts_enterings(Facts *facts, Point call, Enterings *entered);

/* Whether a visit of the entered context returns, and to this visit of the caller. */
bool facts_returns_by(Facts *facts, const Entering *entering, VisitId exit);

/* Null for a function that has a body, or no model. */
const Model *facts_model(const Facts *facts, ObjectId function);

/* ---- Hazards. Only with `thorough`. ---- */

/* Replaces the items of `hazards` with those of an access, a call through a pointer or a call of a
 * library, in `point.visit`. Each that is checked is listed, also if it never fails. */
void facts_hazards(Facts *facts, Point point, Hazards *hazards);

/* A block from an allocating call that is in none of these is never leaked. */
const Losses *facts_losses(Facts *facts);

/* The instructions that carry the address of `object` to `value`, from where it is taken onward,
 * as a GArray of WhySteps for the caller to free. Object zero asks why the value is unknown. */
GArray *facts_why(Facts *facts, IrValue value, ObjectId object);

const Assumptions *facts_assumptions(const Facts *facts);

/* The sizes of the analysis, for --stats. */
const Counters *facts_counters(const Facts *facts);

#endif
