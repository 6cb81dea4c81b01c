/* Causes for which a loop may not end. Like every search for a cause, this proves nothing. */
#ifndef WHITHER_CHECK_STALLS_H
#define WHITHER_CHECK_STALLS_H

#include "bounds/trips.h"
#include "check/search.h"

/* What the calls of each context may do besides computing. */
typedef struct {
    Facts *facts;
    Bitmap waiting;  /* They wait for input, for time or for another thread, or run unknown code. */
    Bitmap stopping; /* They may end the process or jump away. */
    Enterings entered;
} Habits;

enum {
    HABIT_WAITS = 1 << 0,
    HABIT_STOPS = 1 << 1
};

Habits habits_find(Facts *facts);
void habits_clear(Habits *habits);
uint32_t habits_of_call(Habits *habits, Point call);
uint32_t habits_of_visit(Habits *habits, VisitId id);
uint32_t habits_of_loop(Habits *habits, const Rounds *rounds);

/* Whether the code before the loop ties two values together, which the facts do not tell. */
bool stalls_are_related(const Rounds *rounds, IrValue a, IrValue b);

/* Each gives the finding's message and notes its steps, or returns null. */

/* A round after which all that its branches read is as it was before. */
const char *stalls_idle_round(Judge *judge, Habits *habits, const Rounds *rounds);

/* A test that the loop's counter, or its input, can never make fail. */
const char *stalls_missed_exit(Judge *judge, Habits *habits, const Rounds *rounds);

/* Numbers that the loop may start with, and from which it comes back to the same ones. */
const char *stalls_trap(Judge *judge, Habits *habits, const Rounds *rounds);

#endif
