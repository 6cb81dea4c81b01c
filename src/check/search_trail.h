/* What the parts of the search share. */
#ifndef WHITHER_CHECK_SEARCH_TRAIL_H
#define WHITHER_CHECK_SEARCH_TRAIL_H

#include "base/map.h"
#include "check/code.h"
#include "check/search.h"

/* What counts as a plausible number of trips, arguments or characters. */
#define SEARCH_NEAR (1 << 16)

/* A definition that is being explained. They form a list from the cause's end to the failure. */
typedef struct Trail {
    Point point;
    Want want;
    const struct Trail *user;
    const struct Trail *call; /* The call whose result is sought, if this is in its callee. */
    uint32_t depth;
    bool lost; /* It, or a value that it leads to, has no lower bound. */
} Trail;

typedef struct {
    IrValue at;
    IrPosition position;
    const char *text;
} Note;

struct Search {
    const Judge *judge;
    const IrProgram *program;
    Facts *facts;
    Memssa *memssa;
    Phrases *phrases;
    const Trail *trail;
    const Trail *call;
    const Trail *cycle; /* The definition that was found to come from itself, */
    IrValue change;     /* by way of this arithmetic. */
    uint32_t work;
    Map failed; /* Definitions, by value and visit, that were searched in vain. */
    /* What has been found. */
    VEC(Note) notes;
    IdVec through;
    uint32_t leaps;
    bool wary;
    ObjectId block; /* What the operation may leave, */
    int64_t room;   /* and its least size. */
    Links callers;
    Number reached; /* The wanted numbers that the cause gives. */
    /* What memssa found for whole loads, which every search asks again. */
    Map clobber_ids;
    VEC(Clobbers) clobbers;
};

/* A factor for limits on work. A tiny program has few searches, but many visits to try. */
uint32_t search_patience(const Search *search);

/* Counts one unit of work; false when there has been too much. */
bool search_spend(Search *search);

/* Narrows what is wanted to what a fact allows; false if that is nothing. */
bool search_allows(const Fact *fact, Want *want);

/* A few of the visits that get to an instruction, in one context or with zero in any. */
IdVec search_visits_of(Search *search, IrValue inst, ContextId context);

/* "0", "null", "as much as 500": what a value is on the way that was found. */
const char *search_outcome(Search *search, IrValue value, const Want *want);

/* Counts a leap that a run may not be able to make; false when there have been too many. */
bool search_leap(Search *search);

/* As search_operand, but only nearby, and it leaves no steps. */
bool search_aside(Search *search, Point point, uint32_t operand, Want want);

/* For a definition that is on the trail already. Its one step stands for all around the cycle. */
bool search_cycle(Search *search, const Trail *later, Want want);
void search_note_cycle(Search *search, const Trail *trail);

/* As search_pair, for two operands that are both computed from one value. */
bool search_by_trial(Search *search, Point point, PairTest *test, const void *data);

/* Each explains the result of the instruction at the point. */
bool search_computed(Search *search, Point point, Want want);
bool search_call(Search *search, Point point, Want want);
bool search_parameter(Search *search, Point point, Want want);

/* Whether a library's call is the cause of what it has left in memory. */
bool search_library_write(Search *search, IrValue call, Want want);

#endif
