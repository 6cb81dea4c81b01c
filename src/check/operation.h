/* The kinds that are judged operation by operation, and what they have in common.
 *
 * A check says for each visit whether its operation fails there. operation_judge turns that into a
 * verdict, and asks the check for a cause and for words only if there is no proof. */
#ifndef WHITHER_CHECK_OPERATION_H
#define WHITHER_CHECK_OPERATION_H

#include "base/idset.h"
#include "base/map.h"
#include "check/phrases.h"

typedef struct Search Search;

typedef struct {
    VisitId visit;
    Answer fails;
} Outcome;

typedef VEC(Outcome) Outcomes;

/* A finding that waits to be compared with the others. */
typedef struct {
    Finding finding;
    IrValue cause; /* Where its steps start; zero if they do not. */
    IdVec through; /* The instructions that carry the failure from there. */
    IrValue stop;  /* Where runs end if it fails. */
    bool dropped;
} Suspect;

typedef struct {
    Checker *checker;
    const IrProgram *program;
    Facts *facts;
    Phrases phrases;
    Search *search;
    Bitmap blurred;    /* The symbols of functions whose calls a budget has merged. */
    Outcomes outcomes; /* Of the operation at hand, by ascending visit. */
    Hazards hazards;   /* Scratch. */
    VEC(Suspect) suspects;
} Judge;

typedef struct Operation Operation;

typedef const char *Describe(Judge *judge, const Operation *operation, Point point, bool always);

struct Operation {
    CheckKind kind;
    IrValue site;
    IrPosition position; /* If it is not the site's. */
    bool harmless;       /* As written it cannot fail, so a proof is not counted. */
    IrValue subject;     /* For the check's own use. */
    /* Both are about one visit that may fail. */
    bool (*find_cause)(Judge *judge, const Operation *operation, Point point);
    Describe *describe;
};

static inline Answer answer_from(bool may_fail, bool may_pass)
{
    return !may_fail ? ANSWER_NEVER : may_pass ? ANSWER_MAYBE : ANSWER_ALWAYS;
}

static inline bool operation_is_blurred(const Judge *judge, IrValue value)
{
    return bitmap_has(&judge->blurred,
                      ir_function(judge->program, ir_function_of(judge->program, value))->symbol);
}

/* Counts the operation or adds a suspect, by the judge's outcomes. No outcome, no operation. */
void operation_judge(Judge *judge, const Operation *operation);

/* The same after asking `fails` about each visit that gets to the site. It is first asked about all
 * of them at once, where only ANSWER_NEVER counts. */
typedef Answer Failure(Judge *judge, const Operation *operation, Point point);
void operation_try(Judge *judge, const Operation *operation, Failure *fails);

/* Each judges the operations of its kinds at one reachable instruction. */
void arithmetic_judge(Judge *judge, IrValue site);
void accesses_judge(Judge *judge, IrValue site);

/* These look at a whole function, or at the program. */
void unset_judge(Judge *judge, IrFunctionId id);
void assertions_judge(Judge *judge, Bitmap *failing_blocks);
void leaks_judge(Judge *judge, CheckKind kind);
void termination_judge(Judge *judge);
void mismatches_judge(Judge *judge);
void unchecked_judge(Judge *judge);

/* Merges copies of one operation, and marks findings that share a cause. */
void repeats_mark(Judge *judge);

/* Comes last, because it adds notes to faults. The blocks in which assertions fail are not dead. */
void dead_code_judge(Judge *judge, const Bitmap *failing_blocks);

/* All of the above. */
void operations_check(Checker *checker);

#endif
