/* The states that the durability checks take along paths, shared by their files.
 *
 * The facts say which objects an address may be in. To see that a flush or a snapshot has the very
 * bytes of a store, addresses are also written as linear terms over *atoms*, each of which names
 * one value that the run has computed. A state is a few *parts*, one for each way that the
 * transaction stands. In a part, what is known of values holds on every path, and the dirty bytes
 * are those of any path. Terms are taken not to wrap, and other threads not to change what one is
 * working on. */
#ifndef WHITHER_CHECK_DURABILITY_STATE_H
#define WHITHER_CHECK_DURABILITY_STATE_H

#include "base/idmap.h"
#include "base/idset.h"
#include "check/checker.h"
#include "check/linear_terms.h"
#include "paths/callbacks.h"
#include "paths/paths.h"
#include "pmem/events.h"
#include "pmem/tiers.h"

enum {
    LOOSE_BOUND = 1 << 30 /* One as large says nothing about the program. */
};

typedef uint32_t ListId;  /* Zero is empty. */
typedef uint32_t ChainId; /* Of calls; zero for none. */

/* Whether a range has bytes of a store after all, where there is no proof of it. */
typedef enum {
    DOUBT_NONE,
    DOUBT_CHANCE, /* Only by coincidence: a fault is possible, not certain. */
    DOUBT_LOST,   /* It may well be meant for them: the store is unproved. */
} Doubt;

typedef enum {
    ATOM_VALUE,
    ATOM_OFFSET,   /* The same, read as an integer, as an OID's offset is. */
    ATOM_PHI,      /* `time` is that of its function's entry, and `detail` the visit. */
    ATOM_VOLATILE, /* The start of a variable or a new block, all in DRAM. */
    ATOM_NEW,      /* The start of a new object that may be persistent. */
    ATOM_BYTE,     /* The address of a byte that conditions describe. */
    ATOM_ERROR,    /* The result of a call that failed: never zero. */
    ATOM_STAGE,    /* Any stage of a transaction but that of its work. */
} AtomKind;

typedef struct {
    uint32_t kind;
    IrValue inst;
    uint32_t time; /* How many atoms the path had made before. */
    uint32_t detail;
    Term address; /* Of the variable that a phi is for, if that is in memory. */
} Atom;

/* A value, and for a pointer the array or block that accesses through it stay in, if known. */
typedef struct {
    Term term, low, high;
} Symbol;

typedef struct {
    uint32_t operation;
    Term a, b;
} Operation;

/* What memory holds. Size zero stands for the length of the string there. */
typedef struct {
    Term address;
    uint32_t size;
    uint32_t symbol;
    uint32_t targets; /* The ID of where the facts say that it is, */
    uint32_t reach;   /* and within how many bytes from there. Zero for any. */
} Cell;

/* Bytes that are flushed or added to a transaction. */
typedef struct {
    Term start, end; /* Without an end, the whole object that starts there. */
    uint32_t targets;
    uint32_t flushes; /* The commit does. */
    ListId test;      /* The conditions of the last branch before it was added. */
    IrValue site;
    uint32_t wide; /* A whole block or array, or more than a record. */
} Span;

/* Bytes that a store has written and that are not durable yet. */
typedef struct {
    IrValue site;
    ChainId chain;
    IrValue flushed, unmapped; /* The calls that did so. */
    uint32_t blurred;          /* How often it was merged, and may have gained bytes. */
    uint32_t stale;            /* A drain has passed it by. */
    uint32_t moved;            /* It starts at other offsets than those of `targets`. */
    uint32_t gone;             /* What was unmapped seems to be this very mapping. */
    Term start;                /* These two only tell a fault from a lost track: its address, */
    Condition limit;           /* and that it is within its block. */
    uint32_t targets;
    ListId conditions; /* On ATOM_BYTE, and on the path that led here. */
} Dirty;

typedef VEC(Cell) Cells;
typedef VEC(Span) Spans;
typedef VEC(Dirty) Dirties;

typedef struct {
    uint32_t outer;
    IrValue begun;   /* The start of the outermost. */
    IrValue landing; /* The setjmp that an abort returns to. */
    uint32_t time;   /* When that ran. */
    uint32_t depth;
    uint32_t returns; /* It was given no buffer, so a call that aborts it returns. */
} Transaction;

typedef struct {
    /* Parts are kept apart by these. */
    uint32_t transaction, stage, aborted;
    uint32_t jumping; /* Only a longjmp or a callback leads on. */
    uint32_t closing; /* The commit follows once the transaction's callback returns. */
    Term listener;    /* The argument of that callback; zero if there is none. */
    IrValue refused;  /* A call that failed to add its range, and did not abort. */
    uint32_t origin;  /* The part of the caller's state that it comes from. */

    PathState entered; /* That state; zero if the pass stands for several. */
    ChainId chain;
    uint32_t time, entry_time;
    uint32_t blind;    /* Callers may have added ranges that it does not list. */
    uint32_t afresh;   /* Callers may have made blocks that it has no home for. */
    uint32_t doubt;    /* What its flushes mean for dirty bytes that it does not list. */
    uint32_t lenient;  /* Calls that fail may leave the transaction running. */
    IdSet uncommitted; /* Chains that end in a store which only the commit makes durable. */
    IrValue landing;
    uint32_t landing_time;
    Term made; /* The object that the library call in progress makes. */
    ListId test;
    IdMap values; /* From IrValue to a Symbol's ID. */
    IdMap saved;  /* The caller's. */
    IdMap pure;   /* From operations that terms cannot express to their results. */
    IdMap homes;  /* From an object to the Symbol of its one instance. */
    ListId cells, conditions, dirty;
    ListId added, maybe_added; /* Spans, of all paths and of only some. */
} Part;

typedef VEC(Part) Parts;

/* What the settled states show about a store in one chain of calls. */
typedef struct {
    IrValue site;
    ChainId chain;
    bool weak;  /* It may be in DRAM. */
    bool saved; /* Some path treats it right. */
    bool failed;
    Doubt doubt;   /* Of the failure. */
    IrValue near;  /* A flush or snapshot that has other bytes of the object, or only some paths. */
    IrValue begun; /* The transaction's start, or */
    IrValue flushed, unmapped, ended; /* what follows the store. */
    bool uncommitted;                 /* The transaction is still open at the end. */
    bool unlogged;                    /* The transaction may not have the bytes. */
    IrValue refused;
} Fate;

typedef struct {
    VEC(Fate) list;
    Map places;
} Fates;

typedef struct {
    Checker *checker;
    const IrProgram *program;
    Facts *facts;
    Tiers *tiers;
    Paths *paths;
    Terms terms;
    Blobs lists;
    Interner atoms, symbols, chains, transactions, operations, parts;
    IdMaps maps;
    GPtrArray *target_sets; /* By ID. */
    Term byte;
    PathState idle; /* Of a callee that has nothing to do with persistent memory: no parts. */
    Map lost_homes;
    Map literals; /* From the address of a string literal to its length, as terms. */
    IdSets *sets;
    Bitmap inner;   /* Phis that may point into an object, not at its start. */
    Map kin;        /* From an atom to the IdSet of those that may be other names for it. */
    Map last_seen;  /* From an address to a term that it held. */
    Map last_named; /* The same for an IrValue in one call. */
    Map writes;     /* From a join to the ListId of what is written on the way, plus one. */
    Map feasible;   /* From a ListId of conditions to the answer, plus one. */
    Bitmap relevant, draining, exiting; /* Functions that may use persistent memory, and so on. */
    Bitmap impatient; /* Stores whose bytes are given up as unproved once they are stale. */
    Bitmap walked;    /* Contexts. */
    Map blocks;       /* From a call to the first of the objects that it makes. */
    ObjectId *next_blocks;
    bool terse; /* A function that drains starts with no names, if nothing is dirty or added. */
    bool has_main;
    bool too_deep; /* Some path lost count of its transactions, so nothing is proved. */
    bool in_main;  /* The root at hand is where the process starts and ends. */
    Doubt main_doubt, others_doubt; /* As a part's, for main, and for threads and handlers. */
    bool escapes;                   /* Unknown code can reach persistent memory. */
    Fates unflushed, unlogged;
} Durability;

/* One part at one instruction. */
typedef struct {
    Durability *all;
    Terms *terms;
    Point point;
    Part part;
} Cursor;

/* ---- durability_state.c ---- */

ListId list_make(Durability *d, const void *items, uint32_t count, size_t item_size);
const void *list_items(const Durability *d, ListId list, uint32_t *count);

#define list_of(d, vec) list_make(d, (vec)->items, (vec)->count, sizeof *(vec)->items)

/* Makes the empty vector a copy of the list. */
#define list_open(d, list, vec)                                              \
    ((vec)->items = list_copy(d, list, &(vec)->count, sizeof *(vec)->items), \
     (vec)->capacity = (vec)->count)
void *list_copy(const Durability *d, ListId list, uint32_t *count, size_t item_size);

/* The same as list_of, and frees the vector. */
#define list_close(d, list, vec) (*(list) = list_of(d, vec), vec_free(vec))

/* Makes and frees the tables. */
void parts_start(Durability *d);
void parts_clear(Durability *d);

/* Makes the stores impatient whose stale bytes burden the parts most. */
void parts_lose_patience(Durability *d);

/* The objects that `other` has a home for get several instances. */
IdMap part_lose_homes(Durability *d, IdMap homes, IdMap other);

/* Joins the parts that are not kept apart. Zero if there are none. Frees the vector. */
PathState parts_close(Durability *d, Parts *parts, bool looped);
Parts parts_open(const Durability *d, PathState state);
PathState parts_join(void *self, PathState a, PathState b);
void part_add_dirty(Durability *d, Dirties *dirties, Dirty dirty);

bool part_is_feasible(Durability *d, const Conditions *conditions);
uint32_t part_targets(Durability *d, const TargetSet *set);
const Transaction *part_transaction(const Durability *d, const Part *part);
ChainId part_chain(Durability *d, ChainId outer, IrValue site);

/* Appends the calls, innermost first. */
void part_calls(const Durability *d, ChainId chain, IdVec *calls);

/* Null unless the settled states are being shown. Valid until the next call. */
Fate *part_fate(Durability *d, Fates *fates, IrValue site, ChainId chain);

/* The same for the store that a chain ends in. */
Fate *part_last_fate(Durability *d, Fates *fates, ChainId store);

/* ---- durability_values.c ---- */

const Atom *symbolic_atom(const Durability *d, AtomId atom);

/* The atom that an address is an offset from, as far as one can tell; zero for none. */
AtomId symbolic_base(const Durability *d, Term address);

/* Whether one is a number, and the other an atom that is never that number. */
bool symbolic_differ(const Durability *d, Term a, Term b);

/* Whether the two are sure to lie in different objects. */
bool symbolic_are_apart(const Durability *d, AtomId a, AtomId b);

Term symbolic_fresh(Cursor *c, AtomKind kind, bool lost);
Term symbolic_pure(Cursor *c, uint32_t operation, Term a, Term b);
void symbolic_assume(Cursor *c, Condition condition);

/* The symbol of any value of the function at hand. */
Symbol symbolic_get(Cursor *c, IrValue value);

/* The same for an operand, and the part learns the bounds that the facts have for it. */
Symbol symbolic_operand(Cursor *c, uint32_t operand);
void symbolic_set(Cursor *c, IrValue value, Symbol symbol);

/* These fill in the cell's `symbol`. A store forgets no other cell. */
Symbol symbolic_load(Cursor *c, Cell cell, AtomKind kind);
void symbolic_store(Cursor *c, Cell cell, Symbol symbol);

/* Forgets what a write may change. Size zero is not known; address zero is anywhere in `targets`.
 */
void symbolic_forget(Cursor *c, Term address, uint64_t size, const TargetSet *targets);
void symbolic_forget_through(Cursor *c, Symbol address, int64_t size, const TargetSet *targets);
void symbolic_forget_persistent(Cursor *c);

/* Forgets a library's variables, and with `synchronizes` what other threads may write in DRAM. */
void symbolic_forget_shared(Cursor *c, bool synchronizes);

void symbolic_step(Cursor *c);

/* ---- durability_kin.c ---- */

void kin_add(Durability *d, AtomId atom, Term other);

/* It may be any other value. */
void kin_lose(Durability *d, AtomId atom);
void kin_phi(Durability *d, AtomId atom, Term given);

/* Whether the atom seems to be the start of an object, as an OID is. */
bool kin_is_start(const Durability *d, AtomId atom);
void kin_note(Durability *d, Term address, Term content);
void kin_load(Durability *d, AtomId atom, Term address);
bool kin_are(Durability *d, AtomId a, AtomId b);

/* ---- durability_edges.c ---- */

/* False if the part cannot go that way. */
bool symbolic_take_edge(Cursor *c, VisitId from, VisitId to);

/* ---- durability_cuts.c ---- */

typedef enum {
    COVER_NONE,
    COVER_BESIDE, /* Other bytes of the same object. */
    COVER_SOME,
    COVER_ALL,
} Cover;

typedef struct {
    Cover cover;
    Doubt doubt;
    ListId inside, outside[2]; /* For COVER_SOME; the last two are zero where there is nothing. */
} Cut;

/* Of two IDs of target sets. The second may be zero, for any. */
bool cut_objects_meet(const Durability *d, uint32_t first, uint32_t second);

/* With `current` the store has just run, so the atoms of its `start` still have their values. */
Cut cut_bytes(Cursor *c, const Dirty *bytes, const Span *span, bool current);

/* Fills in a cut for each of the part's dirty bytes. Returns the doubt for any that it does not
 * list. */
Doubt cut_by_flush(Cursor *c, const Span *span, Cut *cuts);

/* ---- durability_bytes.c ---- */

typedef struct {
    Symbol address;
    Term size; /* Zero if it is not known. */
    const TargetSet *targets;
    Doubt doubt; /* Whether it happens at all. */
    bool moved;  /* It starts at other offsets than those of `targets`. */
} Store;

void dirty_store(Cursor *c, Store store);
void dirty_flush(Cursor *c, Span span);
void dirty_drain(Cursor *c);
void dirty_add(Cursor *c, Span span);
void dirty_unmap(Cursor *c, Term address, const TargetSet *targets);

/* The transaction commits, or takes its stores back. */
void dirty_settle(Cursor *c);

/* The process ends here, or returns to code that we do not see. */
void dirty_end(Cursor *c, Doubt doubt);

/* Other roots may still flush what the one at hand leaves. */
Doubt dirty_doubt_at_end(const Durability *d);

/* Something that is not followed may have made the part's bytes durable. */
void dirty_doubt(Cursor *c, Doubt doubt);

/* Takes over what a callee with names of its own has left. */
void dirty_adopt(Cursor *c, ListId left);

/* A constructor may write the object that it makes, with no snapshot. */
void dirty_lend(Cursor *c, Term object);
void dirty_take_back(Cursor *c);

bool dirty_in_transaction(const Durability *d, const Part *part);

/* ---- durability_library.c ---- */

/* Appends the parts that follow the call. */
void durable_call(Cursor *c, const PathCall *call, Parts *after);

/* Whether code without a model, which the call enters, may end the program: it does not return. */
bool durable_never_returns(const IrProgram *program, IrValue call);

/* Gives the function that the library calls back its arguments, as Symbols' IDs. */
void durable_callback_arguments(Cursor *c, const Model *model, IdVec *arguments);

/* ---- durability_transactions.c ---- */

/* Skips ahead, so that all ways through the start of a transaction name later values alike. */
void transaction_align_time(Cursor *c);

typedef enum {
    ABORT_UNKNOWN, /* A caller that is not seen has begun it. */
    ABORT_JUMPS,   /* To the latest setjmp. */
    ABORT_RETURNS,
} Abort;

void transaction_begin(Cursor *c, Abort on_abort);

/* Notes the callback that the call at hand is given, if any. */
void transaction_listen(Cursor *c);
void transaction_change_stage(Cursor *c, PmemEvent event);
void transaction_abort(Cursor *c);

/* Whether the model's commit first runs a callback, which is still part of the work. */
bool transaction_calls_before_commit(const Cursor *c, const Model *model);

/* ---- durability_places.c ---- */

/* One place that a library call may write. */
typedef struct {
    const TargetSet *targets;
    uint32_t operand; /* That is its address, if one is. */
    uint32_t size;    /* Of a conversion: at most so many bytes. Zero for any. */
    bool moved;       /* It starts at other offsets than those of `targets`. */
    bool allocates;   /* A conversion may store the address of a new block there. */
    bool guessed;     /* Only a format that is not known could write there. */
} Landing;

typedef VEC(Landing) Landings;

/* The caller frees the result. */
Landings durable_landings(Tiers *tiers, Facts *facts, Point call, const Model *model,
                          const ModelStatement *statement);

/* The objects that a model's address may lead to; null if that is not known. The offsets are those
 * of the argument that it is made from. */
const TargetSet *durable_targets(Facts *facts, Point call, const Model *model,
                                 const ModelExpr *expr, bool write);

/* ---- durability_calls.c ---- */

/* Past the budget every path ends, and the states prove nothing. */
bool durability_is_spent(const Durability *d);
PathDomain durability_domain(Durability *d);
PathState durability_start(Durability *d);

/* ---- durability_pointers.c ---- */

void durability_check_pointers(Checker *checker, Tiers *tiers, IrValue site);

#endif
