/* One fixpoint engine over the visit graph, for any small domain of states.
 *
 * A client says what instructions do to a state. The engine follows the paths that the facts
 * allow, through calls, recursion, callbacks and longjmp, and then shows the settled states. A
 * *pass* is one context entered with one state; it is the summary for all calls that enter so
 * (Sharir and Pnueli's functional approach). The facts must have contexts. */
#ifndef WHITHER_PATHS_PATHS_H
#define WHITHER_PATHS_PATHS_H

#include "facts/facts.h"

typedef struct Paths Paths;

/* Interned by the client, so equal IDs mean equal states. Zero means that no path gets here: a
 * callback may return it to end a path, and never receives it. */
typedef uint32_t PathState;

typedef uint32_t PassId; /* From one. */

/* One function that one call runs. */
typedef struct {
    Point point;
    Entering entering;
    const Model *model; /* Of a library function; null for unknown code and for a body. */
    bool callback;      /* The library that is called at `point` calls `entering` back. */
} PathCall;

/* Only `join` is required; a missing callback leaves the state as it is. Callbacks run many times
 * and on states that are not final, so they must not report anything. */
typedef struct {
    void *self;

    /* Of two different states. Chains of joins must be finite, and short. */
    PathState (*join)(void *self, PathState a, PathState b);

    /* Whether the instruction may change a state or must be shown; asked once for each. Others are
     * passed over, and so are callees that run only such. For a call, this is about what libraries
     * and unknown code do there. Without this callback, everything matters. */
    bool (*matters)(void *self, IrValue inst);

    /* Any instruction but a call; phis and terminators too. `point.visit` is set. */
    PathState (*step)(void *self, Point point, PathState state);

    PathState (*edge)(void *self, VisitId from, VisitId to, PathState state);

    /* A call of a function without source, before its callbacks run. */
    PathState (*library)(void *self, const PathCall *call, PathState state);

    /* The state in which a body starts. The less of `before` it keeps, the more calls share it. */
    PathState (*enter)(void *self, const PathCall *call, PathState before);

    /* The caller's state once the body has ended in `after`: by the return of visit `exit`, or by a
     * longjmp if that is zero. Without this callback, it is `after`. */
    PathState (*leave)(void *self, const PathCall *call, PathState before, VisitId exit,
                       PathState after);

    /* Whether this callback runs within the call, any number of times. Without this, those do that
     * the model runs at once or that were kept for later, but no threads and handlers. */
    bool (*calls_back)(void *self, const PathCall *call);

    /* The state in which the setjmp at `point`, first reached in `before`, returns again. Without
     * this callback, it is `jumped`. */
    PathState (*land)(void *self, Point point, PathState before, PathState jumped);

    uint32_t most_passes; /* For one context; further entry states are joined. Zero means 8. */
    uint64_t budget;      /* In steps. Zero means some tens for each instruction of each visit. */
} PathDomain;

Paths *paths_new(Facts *facts, const PathDomain *domain);
void paths_free(Paths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paths, paths_free)

/* Execution starts in `context`: one of facts_roots, or the facts_open_context of a thread's
 * function. Roots may be added at any time, also by callbacks; solve again after a show. */
PassId paths_add_root(Paths *paths, ContextId context, PathState start);

/* Past the budget, each context gets only one more pass. Past four times as much this gives up and
 * returns false: the states then prove nothing, and nothing can be shown. */
bool paths_solve(Paths *paths);

/* Gets the settled state before each instruction that matters, once for each pass and visit. */
typedef void PathObserver(void *self, PassId pass, Point point, PathState state);

/* Shows the passes that the roots lead to, nearest first. The domain's callbacks run once more,
 * each right after the observer has seen its instruction, and paths_showing tells them so. */
void paths_show(Paths *paths, PathObserver *observer, void *self);
bool paths_showing(const Paths *paths);

ContextId paths_context(const Paths *paths, PassId pass);
PathState paths_start(const Paths *paths, PassId pass);

/* The join of the states in which the pass returns; zero if it never does. */
PathState paths_end(Paths *paths, PassId pass);

/* Appends a shortest chain of calls that leads to a shown pass, innermost first, and returns the
 * root at which it starts. `calls` may be null. */
PassId paths_calls(const Paths *paths, PassId pass, IdVec *calls);

#endif
