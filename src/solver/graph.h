/* The solver's state, shared by the files of this folder.
 *
 * Invariant: every edge and use of a node has seen all of its `done`. A node whose `set` holds
 * more than that is marked in `dirty`. */
#ifndef WHITHER_SOLVER_GRAPH_H
#define WHITHER_SOLVER_GRAPH_H

#include "base/interner.h"
#include "base/map.h"
#include "solver/solver.h"

typedef enum {
    USE_MOVE,           /* other: the node that gets the moved places. */
    USE_LOAD,           /* other: the node that gets the content. */
    USE_STORE,          /* other: the node that is stored. */
    USE_STORE_VOLATILE, /* The same. */
    USE_COPY_FROM,      /* other: the buffer object that gets the content. */
    USE_COPY_TO,        /* other: the buffer object whose content is stored. */
    USE_CALL,           /* other: the client's call. */
    USE_FILLED,         /* other: the cell that this node is the content of. */
} UseKind;

/* What a use does to each place, whatever node it belongs to. */
typedef struct {
    uint32_t kind; /* UseKind */
    PathId path;
    uint32_t size;
} Shape;

typedef struct {
    uint32_t shape;
    uint32_t other;
    Origin origin;
} Use;

typedef struct {
    IdSet set, done;
    uint32_t rank; /* Position in `order`. */
    bool accessed; /* Some use visits each place. Merely passing a wide set on costs little. */
    IdVec edges;
    VEC(Use) uses;
} NodeState;

/* Some words of an object. A single word has one node; a wider span has two, or whatever it
 * overlaps on one side would leak into what it overlaps on the other. */
typedef struct {
    Node written, read;
    bool filled;
} Cell;

typedef struct {
    uint32_t object;
    Span span;
} CellKey;

/* A standing order to copy each filled cell of an object, as far as it lies in `window`, to the
 * words `shift` further on in object `to`, as far as they lie from `low` to `high`. */
typedef struct {
    uint32_t to;
    Span window, shift;
    int32_t low, high;
    Origin origin;
} Mirror;

typedef struct {
    uint32_t size, flags;
    uint32_t clouds; /* Bit i: it has joined cloud i. */
    Node content;    /* If set, it stands for all cells. */
    IdVec places;
    IdVec word_cells, wide_cells;
    VEC(Mirror) mirrors;
} ObjectState;

typedef struct {
    Node entry;
    Node stored, loaded; /* Through the cloud. */
    bool accessed;       /* Until then its members' cells are left unconnected. */
    IdVec members, callable, calls;
    Bitmap has_call;
    IdFilter covered; /* Places of members. */
} Cloud;

typedef struct {
    PathId before;
    Move move;
} PathStep;

/* Two IDs that wait for the main loop, so that no handler recurses. */
typedef struct {
    uint32_t first, second;
} Pending;

/* For explanations: places reach `to` from a node or, if `from` is zero, as `seed`. */
typedef struct {
    Node from, to;
    IdSet seed;
    Origin origin;
} Trace;

struct Solver {
    SolverOptions options;
    IdSets *sets;
    Interner places, paths, shapes, cell_keys;
    VEC(NodeState) nodes;
    IdVec leaders; /* By node: itself, unless a cycle was collapsed into another node. */
    VEC(ObjectState) objects;
    VEC(Cell) cells;
    Cloud clouds[CLOUD_END];
    Map moved;  /* (path, set) to the moved set, plus one. */
    Map hubs;   /* (shape, set) to the node that all such accesses share. */
    Map joined; /* (cloud, set) once all of the set is in the cloud. */
    IdVec order;
    Bitmap dirty; /* By rank. */
    uint32_t dirty_count;
    VEC(Pending) joins, calls;
    VEC(Trace) traces;
    IdVec trace_starts; /* Once sorted by `to`. */
    IdVec scratch;
    uint32_t widest;   /* Sets with more places are pooled. */
    IdFilter unpooled; /* Clouds, tokens, and code: pooling it would save nothing and blur calls. */
    uint64_t work, reorder_at, edge_count, collapses;
};

static inline NodeState *node_state(const Solver *solver, Node node)
{
    return &solver->nodes.items[node];
}

static inline ObjectState *object_state(const Solver *solver, uint32_t object)
{
    return &solver->objects.items[object];
}

static inline bool is_cloud(uint32_t object)
{
    return object < CLOUD_END;
}

static inline Node graph_leader(Solver *solver, Node node)
{
    Node *leaders = solver->leaders.items;
    while (leaders[node] != node)
        node = leaders[node] = leaders[leaders[node]];
    return node;
}

/* graph.c */
void graph_mark_dirty(Solver *solver, Node node);
void graph_flow(Solver *solver, Node to, IdSet places);
void graph_add_edge(Solver *solver, Node from, Node to, Origin origin);
void graph_add_use(Solver *solver, Node node, Shape shape, uint32_t other, Origin origin);
void graph_apply_use(Solver *solver, Use use, IdSet places);
void graph_trace(Solver *solver, Trace trace);

/* paths.c */
bool path_apply(const Solver *solver, PathId path, Place *place);
IdSet path_apply_all(Solver *solver, PathId path, IdSet places);

/* memory.c */
void memory_access(Solver *solver, Use use, IdSet places);
void memory_cell_filled(Solver *solver, uint32_t cell);
Cell memory_whole(Solver *solver, uint32_t object);
void memory_dissolve(Solver *solver, uint32_t object, Node content);

/* clouds.c */
void clouds_create(Solver *solver);
void clouds_join(Solver *solver, uint32_t cloud, IdSet places);
Cell clouds_access(Solver *solver, uint32_t id);
void clouds_call(Solver *solver, uint32_t call, uint32_t object);
IdSet clouds_simplify(Solver *solver, Node node, IdSet places);

/* cycles.c */
void cycles_collapse(Solver *solver);

#endif
