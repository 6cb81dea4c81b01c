/* What the files of this layer share.
 *
 * A state is two sets of tokens: what holds on every path, and what holds on some. Tokens speak of
 * addresses and numbers by *terms*, and are rewritten whenever a term changes its meaning. */
#ifndef WHITHER_THREADS_ANALYSIS_H
#define WHITHER_THREADS_ANALYSIS_H

#include "base/idset.h"
#include "base/interner.h"
#include "base/map.h"
#include "ir/code.h"
#include "paths/paths.h"
#include "threads/threads.h"

typedef uint32_t TermId;
typedef uint32_t PlaceId;
typedef uint32_t ArrayId;
typedef uint32_t ThreadId;

#define SIZE_UNKNOWN INT32_MAX

/* ---- Terms: within one state, equal terms are equal values. Zero is no term. ---- */

typedef enum {
    TERM_CONSTANT,  /* `number` */
    TERM_OBJECT,    /* The start of object `detail`, of which a run has only one. */
    TERM_VALUE,     /* What instruction `detail` last gave in this thread. */
    TERM_OFFSET,    /* `left`, which is no offset itself, plus `number` bytes. */
    TERM_INDEX,     /* `left` plus `right` times `number`. `detail`: a member array's size. */
    TERM_LOAD,      /* The `number` bytes that are now at `left`. */
    TERM_OPERATION, /* The IrOp `detail` on `left` and `right`, at `number` bits. */
} TermKind;

typedef struct {
    TermKind kind;
    TermId left, right;
    uint32_t detail;
    int32_t number;
    uint32_t depth;
} Term;

/* The bytes from `low` up to `high` after `base`. */
typedef struct {
    TermId base;
    int64_t low, high;
} Span;

/* `size` bytes from `shift` after any of the targets. */
typedef struct {
    const TargetSet *targets;
    int32_t shift, size;
} Place;

/* Element i is the `stride` bytes from `start + i * stride` in the object. */
typedef struct {
    ObjectId object;
    int32_t start, stride;
} Array;

/* An address at `offset` within the element `index`. The array is zero if it is none. */
typedef struct {
    ArrayId array;
    TermId index;
    int32_t offset;
} Element;

/* ---- States ---- */

typedef enum {
    TOKEN_DROPPED,
    /* On every path. */
    TOKEN_BOUND,   /* The SSA value `site`, of the running function, is `value`. */
    TOKEN_CONTENT, /* The load `address` gives `value`. */
    TOKEN_AT_MOST, /* `address` is at most `value`, in the Ranking `depth`. */
    TOKEN_DIFFERS, /* `address` is not `value`. */
    TOKEN_LOCKED,  /* The lock at `address` is held in `mode`, at least `depth` times.
                      A semaphore also has its `place`. */
    TOKEN_FRESH,   /* No other thread can have the address of the block `address`, at `place`. */
    TOKEN_HANDLE,  /* `value` is the handle that is at `address`, in `place`. */
    TOKEN_JOINED,  /* The thread whose handle is at `offset` in `array[value]` has ended. */
    TOKEN_TYPED,   /* The Answer `depth` says if the attributes at `address` allow re-entry. */
    /* For these two, `depth` is the EventKind of a semaphore, barrier or channel. */
    TOKEN_OBSERVED,  /* The thread has waited for another to change `place`, or may have. */
    TOKEN_ANNOUNCED, /* It has changed `place`, for which another may wait. */
    TOKEN_ROLE,      /* Its argument sent it from the block `site` to the block `depth`; or it has
                        claimed the flag at `place`. */
    /* On some path. */
    TOKEN_HOLD, /* The call `site` took the lock `address`, alias the cell `value`, at `place`. */
    TOKEN_LOWERED, /* The same for a semaphore, which may turn out to be no lock. */
    TOKEN_CHILD,   /* `thread` is running; see children.c. */
    TOKEN_STARTED, /* `thread` was started. */
} TokenKind;

/* Orders that may disagree. */
typedef enum {
    RANKING_NONE,
    RANKING_PLAIN,    /* Of addresses, and of numbers as signed. */
    RANKING_UNSIGNED, /* Of numbers whose top bit may be set. */
} Ranking;

typedef enum {
    MODE_ALONE,
    MODE_SHARED
} Mode;

typedef struct {
    TokenKind kind;
    TermId address, value;
    PlaceId place;
    IrValue site;
    Mode mode;
    uint32_t depth;
    ThreadId thread;
    ArrayId array;
    int32_t offset;
    IrValue counter;
    uint32_t earlier; /* The child was started in an earlier round of the counter's loop. */
    uint32_t lost;
    uint32_t doubtful; /* The lock may have been released, or the child joined. */
} Token;

typedef VEC(Token) Tokens;

/* A state while it is being changed. */
typedef struct {
    IrFunctionId function; /* Where the thread began; zero if several threads' walks are merged. */
    PathState entry;       /* Tells calls of the running function apart; zero if they are merged. */
    IdSet written;         /* The places that this call has written, of those that terms load. */
    Tokens tokens;
} State;

/* The same, as the engine's states are stored. */
typedef struct {
    IrFunctionId function;
    PathState entry;
    IdSet written, always, sometimes;
} PackedState;

/* Accesses with equal guards that overlap have the same lock. With `size` zero it is the cell
 * `lock`. Otherwise the access spans `size` bytes, and the lock lies `distance` after the first;
 * or, with `data`, at `distance` in the element of the array `lock` that has the same index. */
typedef struct {
    TermId lock, data;
    int32_t distance, size, stride;
    Mode mode;
    PlaceId semaphore; /* If the lock is one. */
} Guard;

/* ---- Threads: each stands for all that one call starts in one way. ---- */

enum {
    KEY_NOWHERE = INT32_MIN,
    KEY_IS_ARGUMENT
};

/* A thread that is started in a counted loop has the counter's value as its *key*, and one that is
 * given a constant has that. */
typedef struct {
    IrFunctionId function;
    IrValue site; /* Zero for an entry of the program. */
    PlaceId argument;
    uint32_t fresh; /* The argument is a block that no other thread was given. */
    IrValue counter;
    ArrayId array;  /* The argument points into the element of this with the thread's key, */
    int32_t offset; /* at this offset. */
    int32_t key_at; /* The offset from the argument at which the key is stored. */
    TermId fixed_key;
} Thread;

/* Sets of threads that may be running. */
typedef struct {
    IdSet all;
    IdSet plain; /* Those of which nothing suggests that they have ended. */
} Company;

/* ---- What the walks saw ---- */

/* A thread's place among the others. */
typedef struct {
    IrFunctionId function;
    IrValue site;
    uint32_t merged; /* The state is that of several calls, so no one run need be in it. */
    IdSet children;  /* Tokens: TOKEN_CHILD and TOKEN_STARTED. */
    IdSet guards;    /* The locks that are surely held; see locks_guards. */
} Moment;

enum {
    ACCESS_WRITES = 1 << 0,
    ACCESS_ATOMIC = 1 << 1,
    ACCESS_OWN = 1 << 2,           /* The thread names its own local or thread-local variable. */
    ACCESS_FRESH = 1 << 3,         /* In a block that no other thread has yet. */
    ACCESS_ARGUMENT = 1 << 4,      /* In the block that the thread's argument points to. */
    ACCESS_NEAR_ARGUMENT = 1 << 5, /* At `low` up to `high` after that argument. */
    ACCESS_SWEEPS = 1 << 6,        /* Its index does not seem to be the thread's own. */
    ACCESS_VAGUE = 1 << 7,         /* Made by code whose addresses are not known. */
    ACCESS_FREES = 1 << 8,
    ACCESS_LOCKS = 1 << 9, /* It takes the lock that lies there. */
};

typedef struct {
    Moment moment;
    PlaceId place;
    uint32_t flags;
    int32_t low, high;
    ArrayId array;  /* It stays within one element of this, */
    int32_t key_at; /* whose index comes from the thread's argument as Thread.key_at says, */
    IdSet apart;    /* or is not the key of any of these threads that is running. */
    IdSet hints;    /* Tokens that suggest an order, and holds of locks that are no single cell. */
} Access;

/* A thread takes a lock with the token `hold`, or joins the child that is this token, while it may
 * have the hold `outer`. Each such call is also recorded once with no outer one. */
typedef struct {
    Moment moment;
    uint32_t hold, outer;
    uint32_t waits;    /* It waits for ever if it must. */
    Answer same;       /* Whether the two are one lock. */
    uint32_t sure;     /* The outer one is held on every path. */
    Ranking ascending; /* In which the outer one is the lower. */
    uint32_t chosen;   /* The program may have put the two in order. */
    uint32_t sorted;   /* It has compared a member of their structs, such as a number. */
    PathState entry;   /* That of the state, if the two are one lock. */
} Nesting;

typedef struct {
    Moment moment;
    ThreadId thread;
} Start;

typedef struct {
    Moment moment;
    IdSet holds;
    uint32_t exits; /* The whole process ends. */
} End;

/* `lock` is made. If the walk did not know the type, that lies at `source`. */
typedef struct {
    PlaceId lock, source;
    Answer reentrant;
} LockType;

typedef struct {
    Company beside; /* They may run at the same time as this thread. */
    IdSet clash;    /* Those of them that may have the same key. */
    IdSet family;   /* Itself, and all that it may start or have started. */
    Company left;   /* What may still run when it has ended. */
} Order;

struct Threads {
    Facts *facts;
    const IrProgram *program;
    Paths *paths;
    bool settled;         /* The walks kept within their budget. */
    uint32_t solved;      /* How many states there were then. */
    bool jumps;           /* The program calls setjmp. */
    bool exposes;         /* The address of a contested block may be printed. */
    bool has_channel;     /* The program makes a pipe or the like. */
    bool sets_checking;   /* Attributes may ask for error checks, */
    bool sets_preference; /* or for writers first. */
    IdVec start_sites, lock_sites;
    IdVec assigned;   /* Places where the program's own code writes other than zeros, */
    IdVec cleared;    /* and zeros. */
    Bitmap guarded;   /* Calls that lock or start only if a flag says so. */
    Bitmap detached;  /* Calls that start a thread which may be detached. */
    Bitmap senders;   /* Functions in which threads begin that write to a descriptor. */
    IdVec handles;    /* Places where handles are stored. */
    IdVec bounds;     /* Places from which counted loops load their bounds. */
    IdVec changing;   /* Places that started threads may write. */
    IdVec named;      /* Places that the values in `naming` are loaded from. */
    IdVec counting;   /* Places of semaphores that are not used as locks. */
    IdVec retyped;    /* Places of attributes that may allow re-entry at some time. */
    IdVec given;      /* Places of locks that a started thread releases without holding them. */
    Bitmap posts;     /* The calls that the walks saw raise a semaphore. */
    Bitmap contested; /* Objects that started threads touch, and that are shared and written. */
    Bitmap naming; /* Values that go into the addresses of those, into events, or into branches. */
    Bitmap mattering; /* Instructions that the walks look at. */
    Bitmap looping;   /* Blocks in a cycle. */
    Bitmap repeated;  /* Blocks that may run more than once in a run. */
    Bitmap deciding;  /* Values that decide a branch or are returned. */
    Map bypasses;     /* By two blocks: the guarded call that this edge goes round. */
    Map overlaps;     /* By two places: one more than whether they do. */
    Map starters;     /* By thread: the function of the one that starts it, or UINT32_MAX. */
    Map pointees;     /* By value: one more than its place. */
    Map loaded;       /* By a TERM_LOAD: an IdSet of the places that it may read. */
    IdSets *sets;
    Interner terms, places, arrays, tokens, states, guards, threads;

    Interner accesses, nestings, starts, ends, lock_types;
    IdVec roots;   /* The passes in which threads begin. */
    Bitmap rooted; /* Their contexts. */
    Bitmap shown;  /* Passes. */
    Map spared; /* By a call that locks and a state's entry: some path comes without that lock. */
    Map uneven; /* By a call that locks: a function that returns with the lock on some paths only.
                 */
    IdVec running; /* The threads that the walks started, and the entries. */
    Order *orders; /* By thread. */
};

/* Declares `item`, a pointer to each record. The loop must not add any. */
#define RECORDS_EACH(type, item, interner)                           \
    for (const type *item = (const type *)(interner)->records.items; \
         item && item < (const type *)(interner)->records.items + (interner)->count; item++)

static inline Term term_get(const Threads *threads, TermId id)
{
    return *(const Term *)interner_get(&threads->terms, id);
}

static inline Token token_get(const Threads *threads, uint32_t id)
{
    return *(const Token *)interner_get(&threads->tokens, id);
}

static inline Thread thread_get(const Threads *threads, ThreadId id)
{
    return *(const Thread *)interner_get(&threads->threads, id);
}

/* ---- threads.c ---- */

/* A thread may begin in this context of the function. */
void threads_add_root(Threads *threads, IrFunctionId function, ContextId context);

/* ---- events.c ---- */

typedef enum {
    EVENT_NONE,
    EVENT_START,
    EVENT_JOIN,
    EVENT_TRY_JOIN,
    EVENT_END_THREAD,
    EVENT_LOCK,
    EVENT_READ_LOCK,
    EVENT_TRY_LOCK,
    EVENT_TRY_READ_LOCK,
    EVENT_UNLOCK,
    EVENT_WAIT,
    EVENT_MAKE_LOCK,
    EVENT_LOCK_TYPE,
    EVENT_LOCK_FLAGS,
    EVENT_ONCE,
    EVENT_MAKE_SEMAPHORE,
    EVENT_BARRIER,
    EVENT_AWAIT,
    EVENT_TRY_AWAIT,
    EVENT_POST,
    EVENT_ATOMIC,
    EVENT_MANAGE,
    EVENT_LIBRARY_LOCK,
    EVENT_PREFER_WRITERS,
    EVENT_DETACH,
    EVENT_SELF,
    EVENT_PER_THREAD,
    EVENT_CHANNEL,
    EVENT_COUNT
} EventKind;

typedef struct {
    EventKind kind;
    uint32_t address, value; /* Operands of the call; zero for none. */
} Event;

/* The event that a statement is at that call, if any. */
Event event_at(const Threads *threads, IrValue call, const ModelStatement *statement);

/* The model's first event of a kind from `first` to `last`. The model may be null. */
Event event_find(const Threads *threads, IrValue call, const Model *model, EventKind first,
                 EventKind last);

/* The same, for any function that the call may enter. */
Event event_of_call(Threads *threads, IrValue call, EventKind first, EventKind last);

/* ---- survey.c ---- */

/* Finds the calls that start threads and take locks. */
void survey_sites(Threads *threads);

/* Finds the memory, values and instructions that concern threads. */
void survey_memory(Threads *threads);

/* After the walks: a semaphore that other code raises, such as a handler, is no lock. */
void survey_posts(Threads *threads);

bool survey_is_contested(const Threads *threads, PlaceId place);

/* The calls that may have the event. The caller frees the result. */
IdVec survey_calls(Threads *threads, EventKind kind);

/* ---- conditions.c, detached.c ---- */

void conditions_find(Threads *threads);
void detached_find(Threads *threads);

/* ---- shape.c ---- */

/* A phi that starts at a constant, and is one more in each round of its loop. */
typedef struct {
    IrValue phi; /* Zero if it is none. Of several that are always equal, the first. */
    int64_t first;
    IrValue test;   /* If not zero, the loop's head goes on only while the phi is below `bound`, */
    uint32_t bound; /* which is this operand of the test, */
    bool inclusive; /* or equal to it. */
} Count;

void shape_find(Threads *threads);
bool shape_is_single(const Threads *threads, ObjectId object);
Count shape_counter(const Threads *threads, IrValue value);
bool shape_has_constant_bound(const Threads *threads, Count count);

/* The last block with an edge back to this one; zero if it starts no loop. */
IrBlockId shape_latch(const Threads *threads, IrBlockId header);

/* ---- places.c ---- */

PlaceId place_add(Threads *threads, Place place);
Place place_get(const Threads *threads, PlaceId id);
PlaceId place_of_operand(Threads *threads, Point point, uint32_t operand, int32_t size);

/* Where the value points in any context. */
PlaceId place_of_value(Threads *threads, IrValue value);

/* The same objects, at any offset. */
PlaceId place_whole(Threads *threads, const TargetSet *targets);

/* Either may be zero, which is nowhere. */
bool places_overlap(Threads *threads, PlaceId a, PlaceId b);
bool places_overlap_any(Threads *threads, PlaceId place, const IdVec *others);

/* The one object that the place is in; zero if there may be others. */
ObjectId place_object(const Threads *threads, PlaceId id);
bool place_is_exact(const Threads *threads, PlaceId id);

/* The term for its address, if that is the same cell throughout a run. */
TermId place_cell(Threads *threads, PlaceId id);

Target place_target(const Threads *threads, PlaceId id, uint32_t index);
Stretch place_bytes(const Threads *threads, PlaceId id);

/* ---- terms.c ---- */

TermId term_make(Threads *threads, Term term);
TermId term_value(Threads *threads, IrValue value);
TermId term_offset(Threads *threads, TermId base, int64_t bytes);
TermId term_of(Threads *threads, const State *state, IrValue value);
TermId term_of_operand(Threads *threads, const State *state, IrValue inst, uint32_t operand);

/* Takes off a constant offset. */
Span term_span(const Threads *threads, TermId address, int64_t size);

/* Takes off one index into a member array, and the offset before that. False if there is none. */
bool span_widen(const Threads *threads, Span *span);

/* The pointer that all offsets and indices are added to. */
TermId term_root(const Threads *threads, TermId address);

/* The counter that the term is, if any. */
IrValue term_counter(const Threads *threads, TermId id);

typedef bool TermTest(Threads *threads, TermId part, const void *data);
bool term_has(Threads *threads, TermId id, TermTest *test, const void *data);
TermId term_replace(Threads *threads, TermId id, TermId old, TermId with);

/* Whether the part is the value of an instruction in the IrRange `range`. */
bool term_is_in(Threads *threads, TermId part, const void *range);

/* The term for the argument of a thread that began there; zero if it has none, or a recursive call
 * could be mistaken for it. */
TermId term_argument(Threads *threads, IrFunctionId function);

/* Whether it is the address of a local or thread-local variable of the running thread. */
bool term_is_own_variable(const Threads *threads, TermId root);

/* The element of the outermost array that holds all `size` bytes at the address. */
Element term_element(Threads *threads, const State *state, TermId address, int64_t size);

/* ---- states.c ---- */

State state_unpack(const Threads *threads, PathState id);
State state_copy(const State *state);

/* Frees the state. */
PathState state_pack(Threads *threads, State *state);

PathState states_join(void *self, PathState a, PathState b);

void state_add(State *state, Token token);
bool state_has(const State *state, Token token);

/* Removes the token, and moves nothing until the state is packed. */
void token_drop(Token *token);

/* The tokens whose kinds have their bit in `kinds`. */
IdSet state_select(Threads *threads, const State *state, uint32_t kinds);

Moment state_moment(Threads *threads, const State *state, IrValue site);

/* Declares `token`, a pointer to each of that kind. The loop must not add any. */
#define STATE_EACH(token, state, wanted) \
    VEC_EACH(token, &(state)->tokens)    \
        if (token->kind == (wanted))

/* ---- meaning.c ---- */

void meaning_load(Threads *threads, State *state, Point point, PlaceId place);
void meaning_store(Threads *threads, State *state, Point point, PlaceId place);

/* Memory there changes. */
void meaning_spoil(Threads *threads, State *state, PlaceId place);

/* Other threads' writes may show from here on. */
void meaning_synchronize(Threads *threads, State *state);

void meaning_edge(Threads *threads, State *state, IrBlockId from, IrBlockId to);
void meaning_enter(Threads *threads, State *state, const PathCall *call);

/* `state` is the callee's; `exit` is its return, or zero. */
void meaning_leave(Threads *threads, State *state, const PathCall *call, State *caller,
                   IrValue exit);

/* In which `low` is known to be less than `high`, if any. */
Ranking meaning_less(const State *state, TermId low, TermId high);

/* ---- locks.c ---- */

void locks_event(Threads *threads, State *state, Point point, Event event);

/* Unknown code may release the locks that it is handed. */
void locks_hand_over(Threads *threads, State *state, Point call);

/* The path lacks the lock of `call`, but runs may never take it: it goes round a guarded call, or
 * has a failure that the program does not expect. `first` is the least kind of event that counts.
 */
void locks_presume(Threads *threads, State *state, IrValue call, EventKind first);

/* Whether the call's lock may be held already, and of a type that then fails. */
bool locks_may_refuse(Threads *threads, const State *state, Point call, Event event);

/* The thread waits for the child to end. */
void locks_await_child(Threads *threads, const State *state, IrValue site, const Token *child);

/* Where the hold's lock is in this thread. */
PlaceId locks_place_in(Threads *threads, const Token *hold, ThreadId id);

/* Whether no two threads can mean the same lock by these holds. */
bool locks_are_private(Threads *threads, const Token *a, ThreadId of_a, const Token *b,
                       ThreadId of_b);

/* Whether the hold is there on every path. */
bool locks_is_sure(const State *state, const Token *hold);

/* While `call` runs the function that it does once. */
void locks_run_once(Threads *threads, State *state, const PathCall *call, bool begin);

/* The locks that protect the bytes at `address`, or at the `cell` that it is: single cells, and
 * locks whose address follows from theirs. Both terms may be zero. */
IdSet locks_guards(Threads *threads, const State *state, TermId address, TermId cell, int64_t size);

/* Whether two threads cannot have these guards at once. */
bool locks_exclude(Threads *threads, IdSet a, IdSet b);

/* ---- lock_types.c ---- */

void lock_types_event(Threads *threads, State *state, Point point, Event event);

/* Finds the attributes that the walks must know of beforehand. */
void lock_types_survey(Threads *threads);

/* Whether taking it again may fail, rather than count. */
bool lock_types_may_check(const Threads *threads, PlaceId lock);

/* Whether a reader may have to wait for a writer that only waits itself. */
bool lock_types_may_prefer_writers(const Threads *threads, PlaceId lock);

/* How sure it is that a thread hangs if it takes this lock while it holds it. */
Risk lock_types_risk(Threads *threads, PlaceId lock);

/* ---- children.c ---- */

void children_start(Threads *threads, State *state, const PathCall *call, Event event);
void children_join(Threads *threads, State *state, Point point, Event event);

void children_read(Threads *threads, State *state, IrValue site, PlaceId place);

/* The thread writes there, in the block `root`, and in that element if it has an array. */
void children_write(Threads *threads, State *state, TermId root, Element element, PlaceId place);

void children_edge(Threads *threads, State *state, VisitId visit, IrBlockId to);

/* The children of which none that is running has `index` as its key. */
IdSet children_apart(Threads *threads, const State *state, TermId index);

/* ---- touches.c ---- */

typedef struct {
    uint32_t operand; /* Not for a vague one. */
    PlaceId place;
    uint32_t flags; /* ACCESS_WRITES, ACCESS_ATOMIC, ACCESS_VAGUE, ACCESS_FREES */
} Touch;

typedef VEC(Touch) Touches;

/* The memory that an instruction, or a call of a library, reads and writes. The model is null for
 * unknown code. The caller frees the result. */
Touches touches_of_inst(Threads *threads, Point point);
Touches touches_of_call(Threads *threads, Point point, const Model *model);

/* ---- accesses.c ---- */

void accesses_inst(Threads *threads, State *state, Point point);

/* A call of a library: before its events, and after them. */
void accesses_call(Threads *threads, State *state, const PathCall *call);
void accesses_return(Threads *threads, State *state, const PathCall *call);

/* Whether the call may make a block, keep a pointer, end the process or run unknown code. */
bool accesses_call_matters(Threads *threads, IrValue call);

/* ---- order.c ---- */

void order_find(Threads *threads);
Company order_company(Threads *threads, IdSet children);

bool order_is_at(const Threads *threads, ThreadId thread, Moment moment);
Risk order_among(const Threads *threads, Company company, ThreadId thread);

Party order_party(const Threads *threads, ThreadId id, IrValue site);

#endif
