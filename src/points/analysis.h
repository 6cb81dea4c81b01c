/* The base analysis's state, shared by the files of this folder.
 *
 * A function is translated once, when it is first reached. An allocation wrapper keeps the steps
 * that depend on its call, and repeats them on fresh nodes for each of its instances. Copying a
 * function is sound whatever it does, so finding wrappers is only a matter of precision. */
#ifndef WHITHER_POINTS_ANALYSIS_H
#define WHITHER_POINTS_ANALYSIS_H

#include "base/arena.h"
#include "base/map.h"
#include "ir/values.h"
#include "points/points.h"
#include "points/targets.h"
#include "solver/solver.h"

/* Marks a node number that counts from the first node of a wrapper's instance. */
#define PRIVATE 0x80000000U

enum {
    LEAST_ADDRESS = 4096, /* Smaller constants are taken for plain numbers. */
    MOST_LANES = 16,
    MOST_CLONE_DEPTH = 12
};

typedef uint32_t InstanceId; /* Zero stands for code that is not copied. */
typedef uint32_t CallId;
typedef uint32_t Region; /* An object of the solver. Several may make up one Object. */

typedef enum {
    STEP_COPY,
    STEP_LOAD,
    STEP_STORE,
    STEP_STORE_VOLATILE,
    STEP_COPY_MEMORY,
    STEP_SLOT,
    STEP_VARARGS,
    STEP_CALL,
    STEP_CAST,       /* `to` was cast from an integer. */
    STEP_PUN,        /* `to` is a pointer that was loaded. */
    STEP_DIFFERENCE, /* `to` is the difference of two addresses. */
    STEP_INDEX,      /* `to` is a pointer that was indexed by `from`. */
} StepKind;

typedef struct {
    StepKind kind;
    Pointer to, from;
    uint32_t size;
    IrValue inst;
} Step;

typedef struct {
    bool reached, entry;
    bool called_from_outside; /* With no call in the program, and not by the loader. */
    bool called_back;         /* By a library, because of a call in the program. */
    bool handler;
    bool wrapper;
    bool merged; /* A wrapper, but some of its calls share an instance to stay in budget. */
    uint32_t private_nodes;
    Node result, varargs;
    VEC(Step) steps;
    InstanceId shared; /* The instance for calls that get none of their own. */
    IdVec instances;
} FunctionState;

typedef struct {
    IrFunctionId function;
    CallId call; /* Zero for a shared instance. */
    Node first_node;
    uint32_t depth;
} Instance;

/* A struct in registers takes one node for each word, its lanes; any other value takes one. */
typedef struct {
    Node node;
    uint32_t lanes;
    IrValue value; /* Zero if a model made it. */
} Operand;

typedef struct {
    IrValue inst; /* Zero for calls by unknown code and from the environment. */
    InstanceId instance;
    IrRange arguments; /* In Points.arguments. */
    Operand result;
    Node callee;                   /* Zero if the call names its function. */
    uint32_t nesting;              /* How many models lie between the instruction and this call. */
    ModelTiming timing;            /* Of a callback. */
    uint32_t clones, callee_count; /* Counted only within instances. */
    bool reaches_code, linked;
} Call;

typedef struct {
    CallId call;
    Region callee;
} CallEdge;

/* Memory that a modelled function reads or writes. */
typedef struct {
    CallId call;
    Pointer address;
    bool write, frees;
} Effect;

typedef struct {
    Step step;
    InstanceId instance;
    bool done;
} LateStep;

/* A number that carries `token` may be the distance from one object to another. */
typedef struct {
    Region token;
    Pointer to, from;
} Distance;

typedef struct {
    Object object;
    IdVec regions;
} ObjectRecord;

typedef struct Summaries Summaries;

struct Points {
    const IrProgram *program;
    const Models *models;
    Solver *solver;
    IdSets *sets;
    uint32_t word;
    bool explain, hosted;
    bool starts_midway, calls_unknown;
    Map mentions;      /* By a list of names: one more than whether the program has any of them. */
    IrFunctionId main; /* If execution starts there. */
    Arena arena;

    Pointer *values;
    IrUses uses;

    FunctionState *functions;
    VEC(Instance) instances;
    IdVec unbuilt; /* Instances whose steps have yet to run. */
    int64_t clone_budget;
    VEC(Call) calls;
    VEC(Operand) arguments;
    VEC(CallEdge) call_edges;
    VEC(CallEdge) rejected; /* The callee would act on garbage. */
    VEC(CallEdge) unlinked; /* Calls by name wait here, so that a chain of calls is no recursion. */
    Map linked;             /* (call, region) */
    Map common_calls;       /* By instruction. */
    VEC(Effect) effects;
    VEC(LateStep) late_steps;
    VEC(Distance) distances;
    Bitmap relocating; /* Each IR_INDEX that may leave its object. */
    Map regions;       /* From places to their regions, plus one. */
    CallId outside;    /* Stands for every call that unknown code makes. */
    bool variables_shared, functions_shared, sections_shared;

    VEC(ObjectRecord) objects;
    IdVec object_of; /* By region; zero for clouds, tokens and buffers. */
    Map object_ids;
    Region *symbol_regions;
    Node *symbol_nodes;
    IdVec uninitialized; /* Symbols whose initial values have yet to be stored. */
    GHashTable *library_nodes;
    Map device_nodes;
    Node token_nodes[FIRST_OBJECT];
    Node own_blocks; /* What the library gets from an allocator that the program replaced. */
    Node published;  /* What left the process as raw bytes. */

    TargetSets *target_sets;
    const TargetSet *cloud_targets[1 << CLOUD_END][POINTS_CALL];
    Map answers; /* (filter, places) to the ID of their targets. */
    Map callees; /* (instruction, callback) to the places of its functions. */
    Summaries *summaries;
    Assumptions assumptions;
    Counters counters;
};

static inline Node node_in(const Points *points, InstanceId instance, Node node)
{
    return node & PRIVATE ? points->instances.items[instance].first_node + (node & ~PRIVATE) : node;
}

static inline Pointer pointer_in(const Points *points, InstanceId instance, Pointer pointer)
{
    return (Pointer){node_in(points, instance, pointer.node), pointer.path};
}

static inline Pointer pointer_moved(Points *points, Pointer pointer, MoveKind kind, int64_t amount)
{
    if (!pointer.node)
        return pointer;
    Move move = {kind, (int32_t)amount, 0};
    if (amount <= -PLACE_FAR || amount >= PLACE_FAR)
        move = (Move){MOVE_ANYWHERE, 0, 0};
    return (Pointer){pointer.node, solver_path(points->solver, pointer.path, move)};
}

static inline uint32_t lanes_for(const Points *points, IrClass class, uint32_t bits)
{
    uint32_t words = (bits / 8 + points->word - 1) / points->word;
    return class == IR_BYTES && words > 1 && words <= MOST_LANES ? words : 1;
}

static inline uint32_t lanes_of(const Points *points, IrValue value)
{
    const IrInst *inst = ir_inst(points->program, value);
    return lanes_for(points, inst->class, inst->bits);
}

static inline Node escape_node(const Points *points)
{
    return solver_cloud_entry(points->solver, CLOUD_UNKNOWN);
}

static inline Node expose_node(const Points *points)
{
    return solver_cloud_entry(points->solver, CLOUD_EXPOSED);
}

static inline ObjectId object_of(const Points *points, Region region)
{
    return region < points->object_of.count ? points->object_of.items[region] : 0;
}

/* objects.c. Each `_node` holds the address of the start of its object. */
void objects_start(Points *points);
Node objects_address_node(Points *points, Region region, Origin origin);
Region objects_symbol(Points *points, IrSymbolId id);
Node objects_symbol_node(Points *points, IrSymbolId id);
Node objects_device_node(Points *points, uint64_t address);
Node objects_fixed_node(Points *points, int64_t address);
Node objects_memory_node(Points *points, const ModelMemory *memory);
Node objects_library_function_node(Points *points, const char *name);
Region objects_slot(Points *points, IrValue slot);
Region objects_varargs(Points *points, IrFunctionId function);
Region objects_heap(Points *points, CallId id, const char *allocator, uint64_t size);
void objects_initialize(Points *points, IrSymbolId id);

/* wrappers.c */
void wrappers_find(Points *points);

/* translate.c */
void translate_function(Points *points, IrFunctionId id);

/* instances.c */
InstanceId instances_enter(Points *points, IrFunctionId function, CallId id);
void instances_run_step(Points *points, InstanceId instance, Step step);
void instances_build(Points *points);
bool instances_largest(const Points *points, InstanceId instance, IrValue value, uint64_t *bound);

/* calls.c */
CallId calls_add(Points *points, Call call, const Operand *arguments, uint32_t count);
void calls_add_instruction(Points *points, InstanceId instance, IrValue value);
Operand calls_argument(const Points *points, CallId id, uint32_t index);
void calls_link(Points *points, CallId id, Region callee);
void calls_link_function(Points *points, CallId id, Region region);
void calls_link_unknown(Points *points, CallId id);
bool calls_fits_exactly(const Points *points, CallId id, Region callee);
const Model *calls_model(const Points *points, const Object *function);

/* library.c */
void library_apply(Points *points, CallId call, const Model *model);
void library_replace(Points *points, IrSymbolId replacement, const Model *model);
Pointer library_value(Points *points, const ModelExpr *expr);

/* roots.c */
bool roots_add(Points *points, char **entries, GError **error);
void roots_share_variables(Points *points);
void roots_share_functions(Points *points);
void roots_share_sections(Points *points);

/* late.c */
bool late_apply(Points *points);

/* answers.c */
ObjectId answers_written_object(const Points *points, PlaceId id);
IdSet answers_places(Points *points, IrValue value);
const TargetSet *answers_for_places(Points *points, IdSet places, PointsFilter filter);
void answers_index_calls(Points *points);

/* effects.c */
void effects_free(Summaries *summaries);

#endif
