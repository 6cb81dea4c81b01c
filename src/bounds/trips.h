/* Whether a loop ends, and after how many trips. The figures are for one entry into the loop, and
 * take for granted that the calls and loops inside it end. */
#ifndef WHITHER_BOUNDS_TRIPS_H
#define WHITHER_BOUNDS_TRIPS_H

#include "bounds/amount.h"
#include "bounds/counter.h"

typedef struct {
    bool ends;         /* Possibly without a bound, as a walk along a string of any length does. */
    Amount passes;     /* How often the head runs. */
    Amount iterations; /* How often nest_body does. */
} Trips;

#define TRIPS_UNKNOWN ((Trips){false, UNBOUNDED, UNBOUNDED})

Trips trips_find(const Rounds *rounds);

/* An exit test of a counter that moves once in each round. */
typedef struct {
    const LoopCounter *counter;
    IrValue write;
    uint32_t side;     /* The operand of the comparison that is the counter. */
    Relation relation; /* Of it to the other, for the loop to go on. */
    Number step;
    Number first;   /* What is tested in the first round, at the counter's width. */
    Number staying; /* And what of all that is tested lets the loop go on. */
} Approach;

bool trips_approach(const Rounds *rounds, const LoopCounter *counter, const ExitTest *test,
                    Approach *approach);

/* ---- The arguments, of which each gives TRIPS_UNKNOWN where it does not apply ---- */

/* The loop goes round at most `count` times. With a test, that is how often it holds. */
static inline Trips trips_after(Amount count, const ExitTest *test)
{
    Amount passes = amount_sum(count, 1);
    return (Trips){true, passes, test && test->on_top ? count : passes};
}

static inline Trips trips_least(Trips a, Trips b)
{
    return (Trips){a.ends || b.ends, MIN(a.passes, b.passes), MIN(a.iterations, b.iterations)};
}

/* In each round, one of some counters moves, and none ever moves back or wraps. */
Trips monotone_trips(const Rounds *rounds, const LoopCounters *counters);

/* The same for one cell of memory, with all that the loop's callees do to it. */
Trips callees_trips(const Rounds *rounds);

/* A counter is divided, or loses bits, until it is zero; or it is a remainder of itself. */
Trips shrinking_trips(const Rounds *rounds, const LoopCounter *counter);

/* Two counters close in on their middle. */
Trips halving_trips(const Rounds *rounds, const LoopCounters *counters, const ExitTest *test);

/* An assignment of that middle which leaves a counter where it is once the two are close. */
IrValue halving_stall(const Rounds *rounds, const LoopCounters *counters, const ExitTest *test);

/* The members of a set, which must have some, as signed or unsigned numbers. */
static inline Progression trips_view(const Number *number, bool is_signed)
{
    return is_signed ? range_progression(number_signed(number)) : number_unsigned(number);
}

static inline Progression trips_type(uint32_t bits, bool is_signed)
{
    Number any = number_any(bits);
    return trips_view(&any, is_signed);
}

/* How far a step goes, if it is taken to go that way. */
Progression trips_stride(const Number *step, bool up);

#endif
