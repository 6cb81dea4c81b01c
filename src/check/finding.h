/* What the checks say: a verdict on each operation that could fail, and why where it is no proof.
 */
#ifndef WHITHER_CHECK_FINDING_H
#define WHITHER_CHECK_FINDING_H

#include "ir/ir.h"

typedef enum {
    CHECK_DIVISION_BY_ZERO,
    CHECK_NULL_DEREFERENCE,
    CHECK_OUT_OF_BOUNDS,
    CHECK_UNINITIALIZED,
    CHECK_USE_AFTER_FREE,
    CHECK_INVALID_FREE,
    CHECK_MEMORY_LEAK,
    CHECK_SIGNED_OVERFLOW,
    CHECK_NARROWING,
    CHECK_INVALID_SHIFT,
    CHECK_ASSERTION,
    CHECK_DEAD_CODE,
    CHECK_PM_UNFLUSHED_STORE,
    CHECK_PM_UNLOGGED_STORE,
    CHECK_PM_VOLATILE_POINTER,
    CHECK_RESOURCE_LEAK,
    CHECK_TAINTED_SINK,
    CHECK_DATA_RACE,
    CHECK_DEADLOCK,
    CHECK_NON_TERMINATION,
    CHECK_TYPE_MISMATCH,
    CHECK_UNCHECKED_ERROR,
    CHECK_KIND_COUNT
} CheckKind;

typedef uint32_t CheckKinds; /* A bit for each CheckKind. */

typedef enum {
    VERDICT_PROVED,
    VERDICT_UNPROVED, /* No proof and no cause: the analysis lost track. */
    VERDICT_POSSIBLE, /* A failing value or event gets here from a cause that the steps name. */
    VERDICT_CERTAIN,  /* In some calling context, every execution that gets here fails. */
    VERDICT_COUNT
} Verdict;

typedef struct {
    IrPosition position;
    char *text;
} Step;

typedef VEC(Step) Steps;

/* Texts hold the user's bytes, start in lower case and have no full stop. */
typedef struct {
    CheckKind kind;
    Verdict verdict;
    IrValue site; /* Zero for a finding about a declaration. */
    IrPosition position;
    char *message; /* With the values involved. */
    IdVec context; /* Calls that lead to the failure, innermost first. */
    Steps steps;   /* From the cause onward. */
    Steps notes;   /* What follows from it, such as code that only this fault makes unreachable. */
    bool repeats;  /* Another finding has the same cause and comes first, so only --all lists it. */
} Finding;

typedef struct {
    IrValue site; /* Where the assertion is judged. */
    IrValue call; /* The one that reports its failure. */
} AssertionSite;

typedef struct {
    VEC(Finding) findings;
    VEC(AssertionSite) assertions;
    IdVec proved[CHECK_KIND_COUNT]; /* The sites of operations. Each other one is a finding. */
} Findings;

/* As the command line and the reports spell them. */
const char *finding_kind_name(CheckKind kind);
const char *finding_verdict_name(Verdict verdict);

/* One sentence on what the kind finds. */
const char *finding_kind_purpose(CheckKind kind);

void finding_add_step(Steps *steps, IrPosition position, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void steps_clear(Steps *steps);
void finding_clear(Finding *finding);
void findings_clear(Findings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

#endif
