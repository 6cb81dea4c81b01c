/* One loop in one context: its visits, and what holds on the ways round it.
 *
 * A *round* is a path of these visits from one of the head to the next. A visit is *live* if it
 * lies on the way to another round. Visits are known here by their index in `visits`. */
#ifndef WHITHER_BOUNDS_ROUNDS_H
#define WHITHER_BOUNDS_ROUNDS_H

#include "base/components.h"
#include "base/idset.h"
#include "base/map.h"
#include "bounds/nest.h"
#include "facts/memssa.h"

typedef struct {
    IrValue compare;   /* An IR_COMPARE; zero for none. */
    Relation relation; /* Of its first operand to its second, or of `truth` to zero. */
    IrValue truth;     /* Without a comparison: the IR_TRUNC by which a `bool` is tested. */
} Condition;

/* A condition without which the loop is left. */
typedef struct {
    Condition stays;
    Bitmap visits; /* Those that branch on it. */
    bool on_top;   /* No iteration begins unless it holds. */
} ExitTest;

typedef VEC(ExitTest) ExitTests;

typedef struct {
    VisitId id;
    IrBlockId block;
    IdVec next;
    bool live;
    bool cyclic; /* It lies on a cycle, so it may stand for any number of executions. */
} RoundVisit;

typedef struct {
    Facts *facts;
    const IrProgram *program;
    Memssa *memssa;
    const Nest *nest;
    IrBlockId head;
    ContextId context;
    VEC(RoundVisit) visits; /* Ascending. */
    Components order;       /* Of the visits. */
    bool endless;           /* Some cycle passes the head. What follows is only set if so. */
    IdVec blocks;           /* Those with a visit, ascending. */
    Bitmap live_blocks;     /* Counted from the head. */
    IdVec writers;          /* The instructions that may write memory. */
    ExitTests tests;        /* The comparisons that every round passes, */
    ExitTests flags;        /* and the tests of a `bool`. */
} Rounds;

Rounds rounds_find(Facts *facts, Memssa *memssa, const Nest *nest, IrBlockId head,
                   ContextId context);
void rounds_clear(Rounds *rounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rounds, rounds_clear)

/* Whether every round passes one of these visits. */
bool rounds_all_pass(const Rounds *rounds, const Bitmap *visits);

/* Whether a round that has begun is only ever given up at one of the `tests`. */
bool rounds_only_tests_leave(const Rounds *rounds);

/* Adds the visits of the instruction's block. */
void rounds_add_visits(const Rounds *rounds, IrValue inst, Bitmap *visits);

/* In a visit that stands for all later rounds. */
Point rounds_settled(const Rounds *rounds, IrValue inst);

bool rounds_hold(const Rounds *rounds, IrValue inst);
bool rounds_is_live(const Rounds *rounds, IrValue inst);

/* Over the whole context. The second is any number where the facts have none. */
Fact rounds_fact(const Rounds *rounds, IrValue inst, uint32_t operand);
Number rounds_number(const Rounds *rounds, IrValue inst, uint32_t operand);

/* What a value of the head's block is in the first round. */
Number rounds_start(const Rounds *rounds, IrValue value);

/* Whether the value is the same throughout one stay in the loop. */
bool rounds_is_invariant(const Rounds *rounds, IrValue value);

/* What it means that a truth value is `holds`. */
Condition rounds_condition(const IrProgram *program, IrValue value, bool holds);

#endif
