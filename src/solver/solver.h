/* An inclusion-based solver over places in objects. It knows no IR.
 *
 * Each node holds a set of places. Constraints may be added at any time, also from the call
 * handler, and solver_run brings all sets to their fixpoint. Over budget it pools the objects of
 * the widest sets, which only ever adds places. */
#ifndef WHITHER_SOLVER_SOLVER_H
#define WHITHER_SOLVER_SOLVER_H

#include "base/idset.h"
#include "solver/place.h"

typedef struct Solver Solver;
typedef uint32_t Node;    /* Zero never holds anything. */
typedef uint32_t PlaceId; /* Sets of places are IdSets of these. */
typedef uint32_t PathId;  /* A sequence of moves; zero is the empty one. */
typedef uint32_t Origin;  /* The client's reason for a constraint; zero for none. */

/* The first objects. Each has one place, with the same ID.
 *
 * A cloud stands for any offset of every object that has joined it, so a set that holds the cloud
 * need not list them. */
enum {
    CLOUD_UNKNOWN = 1, /* What escaped to code without source, and that code's own memory. */
    CLOUD_EXPOSED,     /* What a number may be the address of. */
    CLOUD_POOL,        /* What a budget merged. */
    TOKEN_NUMBER,      /* No address, but a number that a cast turns into CLOUD_EXPOSED. */
    TOKEN_CONSTANT,    /* No address, but a number that a cast turns into ANY_DEVICE. */
    TOKEN_MARK,        /* A pointer to no memory, such as SIG_IGN or a label. */
    ANY_DEVICE,
    FIRST_OBJECT,
    CLOUD_END = TOKEN_NUMBER
};

enum {
    SOLVER_READ_ONLY = 1 << 0,
    SOLVER_FLAT = 1 << 1,   /* One place and one cell. */
    SOLVER_CODE = 1 << 2,   /* Flat and without a cell. */
    SOLVER_DEVICE = 1 << 3, /* Devices may overlap, so all share one cell. */
    SOLVER_MERGED = 1 << 4, /* Set by the solver: it stopped telling some offsets apart. */
};

/* The places of `node` after the moves of `path`. Accesses take these so that the address of a
 * member needs neither a node nor a set of its own. */
typedef struct {
    Node node;
    PathId path;
} Pointer;

/* Told of each code or device object, and of CLOUD_UNKNOWN, that reaches a call; perhaps twice. */
typedef void CallHandler(void *context, uint32_t call, uint32_t object);

typedef struct {
    uint32_t word;   /* Bytes in a pointer. */
    uint64_t budget; /* Units of work before pooling starts. */
    bool explain, hosted;
    CallHandler *on_call;
    void *context;
} SolverOptions;

Solver *solver_new(const SolverOptions *options);
void solver_free(Solver *solver);

/* `size` zero is unknown. */
uint32_t solver_add_object(Solver *solver, uint64_t size, uint32_t flags);

/* Returns the first of `count` consecutive nodes. */
Node solver_add_nodes(Solver *solver, uint32_t count);

PlaceId solver_place_id(Solver *solver, Place place);
PathId solver_path(Solver *solver, PathId before, Move move);

/* A node whose places all join the cloud. It keeps no set. */
Node solver_cloud_entry(const Solver *solver, uint32_t cloud);

/* ---- Constraints. A size of zero runs to the end of the array or object. ---- */

void solver_seed(Solver *solver, Node to, IdSet places, Origin origin);
void solver_copy(Solver *solver, Node to, Pointer from, Origin origin);
void solver_load(Solver *solver, Node to, Pointer address, uint32_t size, Origin origin);
void solver_store(Solver *solver, Pointer address, uint32_t size, Node value, Origin origin);

/* What is stored to a device here escapes, since hardware may follow or call it. */
void solver_store_volatile(Solver *solver, Pointer address, uint32_t size, Node value,
                           Origin origin);

void solver_copy_memory(Solver *solver, Pointer to, Pointer from, uint32_t size, Origin origin);

/* Stores even into read-only objects. */
void solver_initialize(Solver *solver, Place where, uint32_t size, IdSet places, Origin origin);

void solver_call(Solver *solver, Node callee, uint32_t call);

/* Makes `call` reach whatever escapes, as unknown code's calls do. */
void solver_call_escaped(Solver *solver, uint32_t call);

void solver_run(Solver *solver);

/* ---- Results ---- */

IdSets *solver_sets(const Solver *solver);
IdSet solver_places(Solver *solver, Pointer pointer);
IdSet solver_moved(Solver *solver, IdSet places, PathId path);

/* What a load from these places would give. It adds no constraint. */
IdSet solver_read(Solver *solver, IdSet places, uint32_t size);

/* "Anywhere" in each object that one of the places is in. */
IdSet solver_whole_objects(Solver *solver, IdSet places);

Place solver_place(const Solver *solver, PlaceId id);

uint32_t solver_object_flags(const Solver *solver, uint32_t object);

/* The objects that joined a cloud. Other clouds may be among them. */
const IdVec *solver_cloud_members(const Solver *solver, uint32_t cloud);

/* In a mask of clouds, bit i is cloud i. Adds the clouds that joined these, and so on. */
uint32_t solver_clouds_within(const Solver *solver, uint32_t clouds);

/* Whether one of the clouds stands for the object, directly or through another cloud. */
bool solver_covers(const Solver *solver, uint32_t clouds, uint32_t object);

/* Whether one of the places is in the object, or is a cloud that covers it. */
bool solver_may_reach(const Solver *solver, IdSet places, uint32_t object);

typedef void CellVisitor(void *context, Span words, IdSet places);
void solver_each_cell(Solver *solver, uint32_t object, CellVisitor *visit, void *context);

/* Appends the origins along a shortest way by which `object` gets to one of `nodes`, earliest
 * first. Needs SolverOptions.explain. */
void solver_explain(Solver *solver, const IdVec *nodes, uint32_t object, IdVec *origins);

typedef struct {
    uint64_t nodes, edges, places, cells, sets, collapses, work;
} SolverStats;

SolverStats solver_stats(const Solver *solver);

#endif
