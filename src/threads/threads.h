/* What the threads of a program may do to each other: races, deadlocks and locks left held.
 *
 * Each thread's function is walked with the locks that it holds and the threads that it has
 * running. What the walks saw is then compared in pairs. The facts must have contexts. */
#ifndef WHITHER_THREADS_THREADS_H
#define WHITHER_THREADS_THREADS_H

#include "facts/facts.h"

typedef struct Threads Threads;

/* In ascending order. */
typedef enum {
    RISK_NONE,  /* Proved. */
    RISK_VAGUE, /* Something that the analysis does not follow may prevent it. */
    RISK_PLAIN,
    RISK_SURE,
} Risk;

/* One thread at one instruction. */
typedef struct {
    IrValue site;
    IrFunctionId function; /* Where the thread began. */
    IrValue start;         /* The call that started it; zero for the program's first thread. */
} Party;

/* Bytes of memory. The object is zero if it is not known. */
typedef struct {
    Target target;
    uint64_t size;
} Stretch;

/* Of an access to memory that another thread touches too, and one of them writes. */
typedef struct {
    Risk risk;
    Party own, other;
    bool writes, other_writes;
    Stretch bytes;
} Race;

/* A thread waits for one lock while it holds another. */
typedef struct {
    Party party;
    IrValue outer; /* The call that took `held`; zero if another waits for this thread to end. */
    Stretch held, wanted;
    IrFunctionId joined; /* If not zero, it waits for a thread that began there, and for no lock. */
} Wait;

enum {
    THREADS_LONGEST_CYCLE = 8
};

/* Of a call that waits, for a lock or a thread, while the thread may hold one. */
typedef struct {
    Risk risk;
    uint32_t length;                   /* Of the cycle; one if the thread waits for itself. */
    Wait cycle[THREADS_LONGEST_CYCLE]; /* The first is the call itself. */
} Deadlock;

/* Of a call that takes a lock. */
typedef struct {
    Risk risk;
    IrValue site;
    Stretch lock;
    IrFunctionId uneven; /* It returns with the lock on some paths only; zero for none. */
    IrValue end;         /* Where it is still held: the thread ends, or takes it again. */
    bool retaken;
} HeldLock;

typedef VEC(Race) Races;
typedef VEC(Deadlock) Deadlocks;
typedef VEC(HeldLock) HeldLocks;

/* Null if the program neither starts a thread nor takes a lock. */
Threads *threads_new(Facts *facts);
void threads_free(Threads *threads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Threads, threads_free)

/* Each has one item for each operation, and the caller frees it. Where a budget ran out, the calls
 * that start threads or take locks are the operations, and their items are vague and name only
 * their site. */
Races threads_races(Threads *threads);
Deadlocks threads_deadlocks(Threads *threads);
HeldLocks threads_held_locks(Threads *threads);

#endif
