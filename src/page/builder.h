/* What the parts of the page share while its data is gathered.
 *
 * In the data, files and functions go by their IDs, and a place is [file, line]. */
#ifndef WHITHER_PAGE_BUILDER_H
#define WHITHER_PAGE_BUILDER_H

#include "clients/accesses.h"
#include "clients/check_result.h"
#include "clients/observe_match.h"
#include "facts/memssa.h"
#include "pmem/pmem.h"

/* The calls that a function is entered by, as far as they are told apart. */
typedef struct {
    IdVec sites;    /* Innermost first; the last is zero if it comes from outside the program. */
    IdVec contexts; /* All that answer for them. */
} CallGroup;

typedef struct {
    VEC(CallGroup) groups;
    uint32_t more; /* Calls of the function that no group stands for. */
} CallGroups;

/* Details of some functions, which the page loads together. */
typedef struct {
    uint32_t number;
    json_t *spots, *answers, *functions;
    Map known; /* From the hash of an answer to its index, plus one. */
} Part;

typedef struct {
    Report *report;
    const Filter *filter;
    Memssa *memssa;
    Matches matches; /* Only with a profile. */
    IdVec order;     /* The functions that get details, by their claim on the budgets. */
    json_t **marks;  /* By IrFileId: the spots that its lines show. */
    Pmem *pmem;      /* Only for a program that has persistent memory. */
    double hottest;  /* The most traffic to it of any access. */
    Part part;
    uint64_t why_limit;   /* The work at which the current function stops explaining targets. */
    uint32_t unexplained; /* Pointers that came after it. */
    uint32_t graphs_omitted;
} Builder;

static inline json_t *builder_place(IrPosition position)
{
    return json_pack("[II]", (json_int_t)position.file, (json_int_t)position.line);
}

/* callers.c */
CallGroups callers_group(Facts *facts, IrFunctionId function);
json_t *callers_json(const IrProgram *program, const CallGroups *groups);
void callers_clear(CallGroups *groups);

/* spots.c: adds the function's accesses and variables to the part, and to the marks of their files.
 */
void spots_add(Builder *builder, IrFunctionId function, const CallGroups *groups);

/* answers.c: the index, in the part's answers, of what is known of a value or of what is accessed.
 */
uint32_t answers_value(Builder *builder, const Fact *fact, IrTypeId type);
uint32_t answers_targets(Builder *builder, const TargetSet *set, Answer null, uint64_t size);

/* How many of the first targets an answer lists. */
uint32_t answers_shown(const Builder *builder, const TargetSet *set);

/* heat.c. An access has no heat if the program has no persistent memory. */
void heat_start(Builder *builder);
json_t *heat_of_access(const Builder *builder, const Access *access);
json_t *heat_json(const Builder *builder);

/* dependencies.c: an item for main, if execution starts there, and for each of `entries`. */
json_t *dependencies_json(Report *report, char **entries, GError **error);

/* graphs.c: an array by IrFunctionId of objects with `flow` and `calls`, where these are laid out.
 * Item zero has the `calls` of the whole program. */
json_t *graphs_lay_out(Builder *builder, GError **error);

#endif
