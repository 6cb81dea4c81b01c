/* The state that the files of the fixpoint engine share. */
#ifndef WHITHER_PATHS_ENGINE_H
#define WHITHER_PATHS_ENGINE_H

#include "base/idset.h"
#include "base/map.h"
#include "paths/callbacks.h"
#include "paths/paths.h"

typedef struct {
    VisitId visit;
    PathState state;
} Exit;

/* A visit whose result rests on how some pass ends. */
typedef struct {
    PassId pass;
    VisitId visit;
} User;

typedef struct {
    ContextId context;
    IrRange visits;
    PathState start;
    PathState *states; /* At the start of each visit. */
    bool *pending;     /* For each visit. */
    uint32_t cursor;   /* No visit before this one is pending. */
    VEC(Exit) exits;
    PathState jumped; /* In which a longjmp may leave. */
    VEC(User) users;
    IdVec landings; /* Visits that call setjmp. */
    bool root, merged, active, changed, shown;
    PassId caller; /* Set when it is shown, as is the site. */
    IrValue site;
} Pass;

typedef struct {
    uint32_t count;
    PassId merged;
} ContextPasses;

/* How far a visit has got. */
typedef struct {
    PassId pass;
    VisitId visit; /* Zero between visits. */
    IrValue inst;
    PathState state;
    PathState landed; /* Kept apart from `state` up to the branch on the result of `landing`. */
    IrValue landing;
} Walk;

struct Paths {
    Facts *facts;
    const IrProgram *program;
    PathDomain domain;
    Callbacks callbacks;
    bool jumps;       /* The program calls setjmp. */
    Bitmap insts;     /* Those that matter. */
    Bitmap functions; /* That may run one of them, or a longjmp. */
    GPtrArray *passes;
    ContextPasses *by_context;
    Map pass_ids;   /* By context and entry state. */
    Map used;       /* The pairs of a pass and a user that are listed. */
    Map user_ids;   /* By pass and visit. */
    IdVec roots;    /* PassId */
    IdVec stale;    /* Passes that may have pending visits. */
    IdVec to_show;  /* In the order of showing. */
    PassId current; /* Whose instruction is running. */
    PassId needed;  /* A callee that must settle before that instruction can finish. */
    uint64_t work;
    PathObserver *observer; /* Null while solving. */
    void *observer_self;
};

static inline Pass *paths_pass(const Paths *paths, PassId id)
{
    return g_ptr_array_index(paths->passes, id);
}

/* ---- relevance.c ---- */

void relevance_find(Paths *paths);

/* ---- passes.c ---- */

/* Either state may be zero. */
PathState passes_join(Paths *paths, PathState a, PathState b);

PassId passes_find(Paths *paths, ContextId context, PathState start);
void passes_reach(Paths *paths, PassId id, VisitId visit, PathState state);
void passes_return(Paths *paths, PassId id, VisitId visit, PathState state);
void passes_jump(Paths *paths, PassId id, PathState state);
void passes_add_user(Paths *paths, PassId id, User user);
void passes_tell_users(Paths *paths, PassId id);

/* Takes the first pending visit; zero if there is none. */
VisitId passes_next_visit(Pass *pass);

/* ---- walk.c ---- */

Walk walk_start(Paths *paths, PassId pass, VisitId visit);

/* False if it stopped at a call that needs `paths->needed` to settle first. */
bool walk_on(Paths *paths, Walk *walk);

#endif
