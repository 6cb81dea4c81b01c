/* The interpreter's state, shared by the files of this folder.
 *
 * A pointer points into *areas*. The first areas are the base analysis's objects. A global is
 * tracked under that name. For a stack or heap object the name means "any of its instances": such
 * an area reads as unknown, and writing it forgets all its clones. A *clone* names some instances
 * that the interpreter saw being made, and no instance has two such names at once.
 *
 * Analysing a call makes an *activation*, which holds for any caller that passes no more than it
 * was given. So nothing that was computed ever goes stale, and any call may be merged or cut. */
#ifndef WHITHER_FLOW_ENGINE_H
#define WHITHER_FLOW_ENGINE_H

#include "base/idmap.h"
#include "domains/content.h"
#include "flow/flow.h"
#include "flow/plan.h"
#include "ir/values.h"
#include "points/targets.h"

typedef uint32_t AreaId;
typedef uint32_t ChainId; /* Call sites, innermost first; zero for none. */

typedef struct {
    IrValue site;  /* A slot or an allocating call. */
    ChainId chain; /* The calls that it has been returned from. */
    uint32_t variant;
    uint32_t closed; /* The chain grows no more. */
    uint32_t symbol; /* If not zero, it is no block, but that one of the site's symbols. */
} CloneName;

enum {
    CLONE_VARIANTS = 4,
    SPARE_VARIANTS = 32,          /* While there is work to spare. */
    VARIANT_OLD = SPARE_VARIANTS, /* Collects the instances that get no name of their own. */
    VARIANT_DEAD                  /* Slots of functions that have returned. No memory holds it. */
};

enum {
    ALLOCATION_MANY = 1 << 0, /* Several instances, so no write is certain to hit a given one. */
    ALLOCATION_MAY_BE_FREED = 1 << 1,
    ALLOCATION_MAY_BE_LIVE = 1 << 2,
    ALLOCATION_MAY_BE_REUSED = 1 << 3, /* A slot whose scope may end without a sign. */
    ALLOCATION_NULL_INSIDE = 1 << 4,   /* Not a list in which only the last word is null. */
    /* Only a thorough analysis sets the rest. */
    ALLOCATION_OWED = 1 << 5, /* It may be a block that the program has yet to free. */
    /* These only tell a likely fault from a lack of precision. */
    ALLOCATION_FREED_VAGUELY = 1 << 6,
    ALLOCATION_UNTRACED = 1 << 7,  /* A pointer to it may be where the state does not show one. */
    ALLOCATION_BLURRED = 1 << 8,   /* Some write to it was weak. */
    ALLOCATION_ABANDONED = 1 << 9, /* A handle that no value tells any more. */
    ALLOCATION_ORPHANED = 1 << 10, /* A block that may have pointed to it was freed. */
    ALLOCATION_STATE_SHIFT = 16    /* From here on, the states that a handle may be in. */
};

/* The state of a clone. */
typedef struct {
    ContentId content;
    uint32_t flags;
    Range size;
    ValueId extent; /* The size again, as a number with bounds; or a symbol's number. */
    IrValue ended;  /* What may have freed it. */
} Allocation;

/* A global that is absent may hold anything. A clone that is absent does not exist. */
typedef struct {
    IdMap globals; /* To ContentId. */
    IdMap clones;  /* To the ID of an Allocation. */
} Memory;

static inline bool memory_equal(Memory a, Memory b)
{
    return a.globals == b.globals && a.clones == b.clones;
}

/* The visits that a state comes from: none, a visit's start in the log, or a Fork of two trails. */
typedef uint32_t Trail;

typedef struct {
    Trail first, second;
} Fork;

typedef struct {
    bool live;
    Memory memory;
    IdMap known;     /* SSA values of which more is known here than where they were defined. */
    IdSet written;   /* Areas, since the function was entered. */
    IdSet forgotten; /* Objects, likewise; see also areas_as_freed. */
    IdSet disturbed; /* Those written that may have been freed, or given bytes that are unset. */
    Trail trail;
    uint32_t strand; /* Tells apart states that were split with no test in view. Any is sound. */
} State;

/* States with different keys are kept apart while there is room. Any choice of keys is sound. */
typedef uint64_t LaneKey;

enum {
    MOST_LANES = 8,
    MOST_OUTCOMES = MOST_LANES + 2
};

/* A state in which a function returns. */
typedef struct {
    State state;
    ValueId result;
    uint32_t origins; /* In the caller: a bit for each outcome or case of the callee that it is. */
    LaneKey key;
} Outcome;

/* A zero, a negative and any other result always stay apart: they often tell failure. */
typedef struct {
    Outcome items[MOST_OUTCOMES];
    uint32_t count;
} Outcomes;

typedef struct {
    IrValue site;
    ObjectId callee;   /* Zero for unknown code. */
    ContextId context; /* Zero if the call was not followed. */
    uint32_t visit;    /* Its start in the log. */
    uint32_t origins;  /* Of the outcome with which that visit goes on. */
} CallRecord;

/* A clone that was still owed when nothing pointed to it any more. */
typedef struct {
    IrValue site;
    AreaId clone;
    uint32_t flags;
    Trail trail;
} Dropped;

typedef struct {
    IrFunctionId function;
    uint32_t depth;
    ValueId *arguments;
    Memory input;
    IdSet touched; /* It depends on no other area of `input`. */
    IdSet missed;  /* The part of that which was pointed to but did not exist. */
    VEC(Outcome) outcomes;
    IdVec log;
    VEC(CallRecord) calls;
    VEC(Dropped) losses;
    bool provisional; /* It rests on a guess about a recursive call. */
    bool kept;        /* The final results include it. */
    Callers callers;
    IrRange visits;
} Activation;

/* A state at the start of a block, with the values of its phis. */
typedef struct {
    State state;
    ValueId *phis;
    LaneKey key;
} Arrival;

/* Those past `count` keep their `phis` for reuse. */
typedef struct {
    Arrival items[MOST_LANES];
    uint32_t count;
} Arrivals;

/* One of the states that wait at each block. A block's lanes fill from the first. */
typedef struct {
    State *states; /* By block. */
    LaneKey *keys; /* By block. */
    ValueId *phis; /* By instruction. */
} Lane;

/* Where a loop last settled. */
typedef struct {
    Arrivals arrivals;
    uint32_t widenings;
    Trail trail; /* A fork that gathers the ways here. */
} Head;

/* The calls of a function that share a string of call sites, and so one growing input. */
typedef struct {
    IrFunctionId function;
    ValueId *arguments;
    Memory input;
    IdSet touched;
    ContextId latest;
    Head *heads; /* By loop. The input only grows, so a later activation can go on from these. */
    uint32_t growths;
    bool costly;
} Merger;

enum {
    RECENT_ACTIVATIONS = 8,
    VALUES_PER_STEP = 8 /* Merely looking at so many counts as one unit of work. */
};

typedef struct {
    Plan *plan;
    uint64_t spent;   /* Work, without that of its callees. */
    uint64_t dearest; /* The most that one call took, with its callees. */
    ContextId recent[RECENT_ACTIVATIONS];
    uint32_t recent_count;
    ContextId open; /* With unknown arguments and memory. */
    bool needs_open;
    uint32_t running, merger_count;
    uint32_t depth; /* Of the results. */
    IdVec contexts;
} FlowFunction;

typedef struct {
    IrBlockId from, to;
    State state;
} LoopExit;

/* How far apart the sides of an exit test may be, where it is not decided. */
typedef struct {
    IrValue test;
    Wide width;
    bool listed; /* One side is from a table, whose steps tell nothing of those to come. */
} Gap;

enum {
    MOST_GAPS = 4
};

typedef struct {
    Gap items[MOST_GAPS];
    uint32_t count;
} Gaps;

typedef struct LoopRun {
    LoopId loop;
    struct LoopRun *parent;
    VEC(LoopExit) exits;
    /* Of the exit tests that this trip has decided: a hash of their operands, and how far apart
     * those are. */
    uint64_t tests, distance;
    Gaps gaps;
    bool may_settle;       /* What this trip brings round is likely to go into a fixpoint. */
    Thresholds thresholds; /* The plan's, and the constants that values have been compared with. */
} LoopRun;

/* What a function that calls itself is assumed to do, and what its calls pass. */
typedef struct {
    bool used;
    Outcome assumed;
    ValueId *arguments;
    Memory input;
} Recursion;

typedef struct Frame {
    Flow *flow;
    struct Frame *caller;
    IrValue site;
    uint32_t height;
    ContextId context;
    Activation *activation;
    const Plan *plan;
    bool asking;     /* It only evaluates the expression of a user. */
    bool concurrent; /* It may run in a thread or handler. */

    uint32_t merger;
    bool folds; /* Calls of the same function below it come back here. */
    Recursion recursion;
    uint32_t returns;
    Outcomes outcomes;
    Outcome late;

    State state;
    ValueId *values;        /* By instruction. */
    Lane lanes[MOST_LANES]; /* Made when first needed. */
    const ValueId *phis;    /* Of the block that is running. */
    uint32_t visit;         /* The start of the current one in the log. */
    Head *heads;            /* By loop. */
    LoopRun *loop;
    IrBlockId block, came_from; /* The second only in a threaded block. */
    bool repeats;               /* The rest of this block runs several times in one pass. */
    Outcomes *alternatives;     /* If set, a call may leave its outcomes apart here. */
    bool midway;     /* What is being learnt comes from a call, not from the block's end. */
    uint32_t judged; /* A bit for each HazardKind, of the instruction at hand. */
    Hazards hazards;
    bool saw_null; /* A branch has just shown that a pointer to some clone is null. */
} Frame;

typedef struct {
    ValueId first, second, result;
} Computation;

typedef struct {
    ObjectId object;
    uint32_t size;
    Range starts;
} TableRead;

struct Flow {
    const IrProgram *program;
    Points *points;
    FlowOptions options;
    bool hosted, division_traps;
    bool defines_math[MATH_COUNT]; /* The program has its own, under a name of the library. */
    Arena arena;
    Values *values;
    IdSets *sets;
    IdMaps maps;
    uint64_t steps, charged, spare_work, free_work, most_work;
    uint32_t strands;

    IrValue *operands; /* As the program's, but behind assignments. */
    ValueId *fixed;    /* By instruction: a leaf's value, or the base facts for a pointer. */
    Computation *computations; /* By instruction: the last one. */
    Bitmap lasting;            /* Values that are used outside their block. */
    Bitmap refined;            /* Values that some state has known more about. */
    Bitmap wanted;             /* Values that get a symbol. */
    Map counter_steps;         /* By phi. */
    Map addends;               /* From a phi that sums to what is added to it. */
    Bitmap passes_counter;     /* Phis within loops that a counter goes through. */
    Map earlier;     /* From a load, or (operand, call) for a string's length, to an equal value. */
    Map alike;       /* From a computation to the last one of its kind on the same operands. */
    Bitmap reversed; /* Of those in `alike`, the ones that take the operands the other way round. */
    Bitmap shown_inside, shown_live, shown_set; /* Accesses that an earlier one vouches for. */
    Bitmap unchanged;    /* Loads whose memory the writes later in their block leave alone. */
    Bitmap may_be_unset; /* Loads that move a struct or are not used, and so vouch for nothing. */
    Map set_traits;
    ObjectId arguments;   /* The list that main is given. */
    IdSet arguments_text; /* The strings of the command line, which the library leaves alone. */
    FlowFunction *functions;
    GPtrArray *activations;
    VEC(Merger) mergers;
    Map merger_ids;
    bool input_grew;

    AreaId first_clone;
    Interner clone_names, chains, allocations;
    IdVec clone_objects; /* By clone: the IdSet of objects that its instances may belong to. */
    Map split_objects;
    Bitmap stack_clones;
    Bitmap ever_many;
    Map chain_objects;  /* The same by (site, chain). */
    ContentId *initial; /* By object. */
    Interner table_reads;
    IdVec table_values; /* By table read. */
    Map object_sets;    /* From TargetSet.id to an IdSet of objects, plus one. */
    Map forgettings;
    Map changed_after; /* From a call that can return again to an IdSet for State.forgotten, plus
                          one. */

    VEC(Fork) forks;
    VEC(const ModelStatement *) acquisitions; /* Each names the handles that it makes. */
    Bitmap handle_objects;
    Blobs hazard_lists;
    Losses losses;
    bool has_losses;

    VEC(Visit) visits;   /* Their edges are filled in by graph_link. */
    IdVec *block_visits; /* By block. */
    IdVec roots;
    IdVec visit_outcomes; /* By visit: a bit for each outcome that it returns by. */
    IdVec visit_calls;    /* By visit: its first CallRecord. */
    TargetSets *target_sets;
};

static inline uint64_t flow_work(const Flow *flow)
{
    return flow->steps + flow->values->work;
}

static inline Activation *flow_activation(const Flow *flow, ContextId context)
{
    return flow->activations->pdata[context];
}

static inline const Value *flow_value(const Flow *flow, ValueId value)
{
    return value_get(flow->values, value);
}

/* Zero if the object is no function with a body. */
static inline IrFunctionId flow_body(const Flow *flow, ObjectId function)
{
    return ir_symbol(flow->program, points_object(flow->points, function)->symbol)->function;
}

static inline bool area_is_clone(const Flow *flow, AreaId area)
{
    return area >= flow->first_clone;
}

static inline ValueId *frame_slot(const Frame *frame, ValueId *array, IrValue value)
{
    return &array[value - frame->plan->function->insts.first];
}

/* `value` must not be an assignment. */
static inline ValueId frame_value(const Frame *frame, IrValue value)
{
    ValueId known = bitmap_has(&frame->flow->refined, value)
                        ? idmap_get(&frame->flow->maps, frame->state.known, value)
                        : 0;
    return known ? known : *frame_slot(frame, frame->values, value);
}

static inline IrValue flow_operand(const Flow *flow, const IrInst *inst, uint32_t index)
{
    return flow->operands[inst->operands.first + index];
}

static inline const IrInst *flow_operand_inst(const Flow *flow, const IrInst *inst, uint32_t index)
{
    return ir_inst(flow->program, flow_operand(flow, inst, index));
}

static inline ValueId frame_operand(const Frame *frame, const IrInst *inst, uint32_t index)
{
    return frame_value(frame, flow_operand(frame->flow, inst, index));
}

static inline IdSet flow_with(const Flow *flow, IdSet set, uint32_t id)
{
    return idset_has(flow->sets, set, id) ? set
                                          : idset_union(flow->sets, set, idset_of(flow->sets, id));
}

/* flow.c */
void flow_make_lasting(Flow *flow, IrValue value);
void flow_keep_for_later(Flow *flow, Plan *plan, IrValue value);

/* areas.c */
void areas_start(Flow *flow);
AreaId areas_clone(Flow *flow, CloneName name);
CloneName areas_name(const Flow *flow, AreaId clone);
CloneName areas_returned(Flow *flow, CloneName name, IrValue site);
ChainId areas_chain(Flow *flow, ChainId inner, IrValue site);
IdSet areas_objects(const Flow *flow, AreaId area);
const Object *areas_object(const Flow *flow, AreaId area);
IdSet areas_in(Flow *flow, const TargetSet *set);
IdSet areas_changed_by(Flow *flow, IrFunctionId function, bool by_freeing);
IdSet areas_as_freed(Flow *flow, IdSet objects);
ObjectId areas_object_id(const Flow *flow, AreaId area);
IdVec areas_via(const Flow *flow, AreaId clone);
bool areas_may_overlap(const Flow *flow, AreaId a, AreaId b);

static inline bool area_is_symbol(const Flow *flow, AreaId area)
{
    return area_is_clone(flow, area) && !areas_objects(flow, area);
}

/* globals.c */
ValueId globals_address(Flow *flow, IrSymbolId id, int64_t offset);
bool globals_is_constant(const Flow *flow, ObjectId object);
bool globals_is_tracked(const Flow *flow, ObjectId object);
ContentId globals_initial(Flow *flow, ObjectId object);
ValueId globals_read_table(Flow *flow, ObjectId object, Range starts, uint32_t size);
Memory globals_at_start(Flow *flow);

/* states.c. Null for a widening asks for a join. */
const Allocation *states_allocation(const Flow *flow, Memory memory, AreaId clone);
uint32_t states_get(const Flow *flow, Memory memory, AreaId area);
ContentId states_content(const Flow *flow, Memory memory, AreaId area);
Memory states_put(Flow *flow, Memory memory, AreaId area, uint32_t entry);
uint32_t states_add_instances(Flow *flow, Memory memory, AreaId clone, uint32_t added);
Memory states_merge_memory(Flow *flow, Memory a, Memory b, const Widening *widening);
Memory states_merge_areas(Flow *flow, Memory old, Memory next, IdSet areas,
                          const Widening *widening);
bool states_agree(Flow *flow, Memory wide, Memory narrow, IdSet areas, bool exactly);
State states_merge(Flow *flow, State a, State b, const Widening *widening);
void states_forget(Flow *flow, State *state, IdSet objects);

/* clones.c */

/* How finely a caller names the clones that a call made. Each new name is a new input to what
 * comes after, so it is costly where that is. */
typedef enum {
    NAMING_FULL,
    NAMING_FEW,
    NAMING_ONE
} Naming;

ValueId clones_allocate(Frame *frame, IrValue site, ValueId size, ContentId content);
AreaId clones_new_symbol(Flow *flow, Memory memory, IrValue site, uint32_t index);
void clones_put(Frame *frame, AreaId clone, Allocation allocation);
void clones_forget_symbol(Frame *frame, AreaId symbol);
void clones_rebase(Frame *frame, const Renaming *renaming);
void clones_age(Frame *frame, Memory before, Arrival *arrival, uint32_t phi_count);
void clones_drop_unused(Frame *frame, IrBlockId next);
IdVec clones_unused_after(Frame *frame, IrBlockId from, IrBlockId to);
void clones_leave(Frame *frame, Outcome *outcome);
ValueId clones_return(Frame *frame, IrValue site, Memory input, Outcome outcome, Naming naming);

/* losses.c */
void losses_note(Frame *frame, Trail trail, IrValue site, AreaId clone, uint32_t flags);
void losses_see_null(Frame *frame, ValueId pointer);
void losses_see_free(Frame *frame, ContentId id);
void losses_see_edge(Frame *frame, IrBlockId from, IrBlockId to);
void losses_see_merge(Flow *flow, State *state, const State *other);

/* memory.c */
enum {
    LAST_BYTES = 64 /* These, before CONTENT_END, stand for all that lie beyond. */
};

static inline bool memory_reaches_end(Range starts, uint64_t size)
{
    return starts.high + (Wide)size > CONTENT_END - LAST_BYTES;
}

void memory_touch(Frame *frame, AreaId area);
const Allocation *memory_allocation(Frame *frame, AreaId clone);
bool memory_is_single(Frame *frame, AreaId area);
bool memory_is_blurred(Frame *frame, AreaId area);
Range memory_size(Frame *frame, AreaId area);
ContentId memory_tracked(Frame *frame, AreaId area);
ContentId memory_content(Frame *frame, AreaId area, uint32_t flags);
ValueId memory_unknown(const Flow *flow, AreaId area);
ValueId memory_load(Frame *frame, ValueId pointer, uint64_t size, ValueKind kind, uint32_t flags);

/* writes.c */
bool memory_may_annotate(const Frame *frame, AreaId area);
void memory_put_allocation(Frame *frame, AreaId clone, Allocation allocation);
void memory_put_content(Frame *frame, AreaId area, ContentId content);
void memory_lose_track(Frame *frame, ValueId value);
void memory_overwrite(Frame *frame, const TargetSet *set);
void memory_forget(Frame *frame, const TargetSet *set);
void memory_forget_call(Frame *frame, IrFunctionId function);
void memory_store(Frame *frame, ValueId pointer, uint64_t size, ValueId value, bool certain);
void memory_scribble(Frame *frame, ValueId pointer, uint64_t size, ValueId byte);
void memory_move_block(Frame *frame, ValueId to, ValueId from);
void memory_learn(Frame *frame, const IrInst *access, uint32_t bits, ValueId value);
void memory_learn_live(Frame *frame, ValueId pointer);
void memory_free(Frame *frame, ValueId pointer, const TargetSet *base, IrValue sure);

/* handles.c */

/* In State.forgotten: any handle may have been advanced. */
static inline uint32_t handles_mark(const Flow *flow)
{
    return flow->first_clone;
}

const ModelProtocol *handles_protocol(const Flow *flow, AreaId area);
AreaId handles_of(const Flow *flow, ValueId id);
bool handles_may_be(const Flow *flow, ValueId id, bool is_pointer, uint32_t bits);
void handles_forget(Frame *frame);

/* available.c */
void available_find(Flow *flow, Plan *plan);

/* alike.c */
void alike_find(Flow *flow, Plan *plan, const uint32_t *numbers);
ValueId alike_narrow(Frame *frame, IrValue value, const ValueId *operands, ValueId result);

/* identities.c */
ValueId identities_narrow(Frame *frame, const IrInst *inst, ValueId result);

/* reals.c */
static inline bool reals_are_known(const IrInst *inst)
{
    return inst->class == IR_FLOAT && (inst->bits == 32 || inst->bits == 64);
}

ValueId reals_compute(Flow *flow, const IrInst *inst, const ValueId *operands);
void reals_start(Flow *flow);
ValueId reals_intrinsic(Flow *flow, const IrInst *inst, const ValueId *operands);
ValueId reals_call(Flow *flow, const IrInst *call, ObjectId callee, const ValueId *arguments);
bool reals_is_magnitude(const Flow *flow, const IrInst *choice);

/* hazards.c */
bool hazards_name_cause(const Flow *flow, uint32_t word, HazardKind kind);
uint32_t hazards_take(Frame *frame);

/* pointers.c */
Range pointers_offsets(Target target);
ValueId pointers_from_targets(Flow *flow, const TargetSet *set);
ValueId pointers_narrow(Flow *flow, IrValue inst, ValueId pointer);
ValueId pointers_member(Flow *flow, ValueId pointer, int64_t offset, uint32_t extent);
ValueId pointers_move(Flow *flow, ValueId pointer, Progression bytes, bool outward);
ValueId pointers_index(Flow *flow, ValueId pointer, const Number *index, int64_t scale, bool back);
bool pointers_share_block(Frame *frame, ValueId a, ValueId b);
ValueId pointers_difference(Frame *frame, ValueId a, ValueId b);
ValueId pointers_assume(Frame *frame, ValueId a, Relation relation, ValueId b);

/* evaluate.c */
ValueKind evaluate_kind(IrClass class);
ValueId evaluate_truth(Flow *flow, bool may_hold, bool may_fail);
ValueId evaluate_as(Flow *flow, ValueId value, IrValue inst);
ValueId evaluate_assume(Frame *frame, const IrInst *side, ValueId a, Relation relation, ValueId b);
IrValue evaluate_magnitude_of(const Flow *flow, const IrInst *choice);
ValueId evaluate_operation(Frame *frame, IrValue value, const ValueId *operands);
ValueId evaluate_instruction(Frame *frame, IrValue value, const ValueId *operands);

/* accesses.c */
ValueId accesses_trust(Frame *frame, IrValue value, ValueId loaded, uint32_t hazards);
IrValue accesses_base(const Frame *frame, IrValue address);
ValueId accesses_run(Frame *frame, IrValue value, const ValueId *operands);

/* refine.c */
void refine_set(Frame *frame, IrValue value, ValueId known);
bool refine_sees_operands(const Frame *frame, const IrInst *inst);
bool refine_midway(Frame *frame, IrValue value, ValueId known);
void refine_flag(Frame *frame, IrValue pointer, uint32_t flag);
void refine_freed(Frame *frame, IrValue pointer);
bool refine_is_freed(const Frame *frame, IrValue pointer);
bool refine_argument(Frame *frame, IrValue value, ValueId known);
void refine_letter(Frame *frame, IrValue load, ValueId byte);
void refine_steps(Frame *frame);
bool refine_decided(Frame *frame, IrValue condition, bool holds);
bool refine_to(Frame *frame, IrValue value, const Number *number);

/* lanes.c */

/* An operand that is one of a few numbers, each of which is worth a lane. */
typedef struct {
    IrValue value; /* Zero if there is none. */
    Range numbers;
} Choice;

Lane *lanes_get(Frame *frame, uint32_t index);
void lanes_free(Frame *frame);
uint32_t lanes_waiting(const Frame *frame, IrBlockId block);
Lane *lanes_for(Frame *frame, IrBlockId from, IrBlockId to);
void lanes_copy(Arrival *to, Arrival from, uint32_t phi_count);
void lanes_take(Frame *frame, IrBlockId block, Arrivals *to);
void lanes_put(Frame *frame, IrBlockId block, const Arrivals *from);
void lanes_clear(Arrivals *arrivals);
LaneKey lanes_key(Frame *frame, IrBlockId from, IrBlockId to);
Choice lanes_choice(Frame *frame, IrValue value);
void lanes_rekey(const Flow *flow, Arrival *arrival, uint32_t phi_count);
uint32_t lanes_choose(const LaneKey *keys, uint32_t count, LaneKey key, uint32_t room);
bool lanes_find_twins(const LaneKey *keys, uint32_t count, LaneKey key, uint32_t twins[2]);

/* outcomes.c */
LaneKey outcomes_key(const Flow *flow, ValueId result);
Outcome outcomes_merge(Flow *flow, Outcome a, Outcome b, const Widening *widening);
void outcomes_add(Flow *flow, Outcomes *outcomes, Outcome outcome, uint32_t room);
ValueId outcomes_resume(Frame *frame, const Outcomes *outcomes);

/* graph.c */
static inline Trail trail_of_visit(uint32_t start)
{
    return start << 1 | 1;
}

Trail graph_fork(Flow *flow, Trail first, Trail second);
void graph_gather(Flow *flow, Trail fork, Trail more);
void graph_follow(Flow *flow, ContextId context, Trail trail, IdVec *visits);

/* blocks.c */
void blocks_run_arrival(Frame *frame, IrBlockId block);
void blocks_run_range(Frame *frame, LoopId loop);
void blocks_deliver(Frame *frame, IrBlockId from, IrBlockId to);

/* loops.c */
void loops_run(Frame *frame, LoopId id);
void loops_note_limits(Frame *frame, const IrInst *test);
void loops_note_threshold(Frame *frame, int64_t constant);
void loops_note_gap(Frame *frame, IrValue condition, bool goes_on);
void loops_note_test(Frame *frame, IrValue condition);

/* budget.c */
void budget_start(Flow *flow);
void budget_charge(Frame *frame);
uint32_t budget_depth(const Flow *flow, IrFunctionId function);
bool budget_is_tight(const Frame *frame);
bool budget_is_small(const Flow *flow);
bool budget_is_exact(const Flow *flow);
uint64_t budget_spare(const Flow *flow);
uint32_t budget_variants(const Flow *flow);
bool budget_allows_symbols(const Frame *frame);
uint32_t budget_lanes(const Frame *frame);
bool budget_is_costly(const Flow *flow, uint64_t work);
Widening budget_widening(uint32_t round, bool costly);

/* activations.c */
typedef struct {
    IrFunctionId function;
    IrValue site;
    uint32_t depth;
    const ValueId *arguments;
    Memory input;
    uint32_t merger;
    bool folds;
} Entry;

void activations_free_heads(Head *heads, const Plan *plan);
void activations_return(Frame *frame, ValueId result);
ContextId activations_run(Frame *caller, const Entry *entry);
ContextId activations_open(Frame *caller, IrFunctionId id, IrValue site);
ValueId activations_fold(Frame *frame, Frame *target, IrValue site, const ValueId *arguments);

/* contexts.c */
ValueId contexts_call(Frame *frame, IrValue site, ObjectId callee, const ValueId *arguments);

/* calls.c */
void calls_record(Frame *frame, IrValue site, ObjectId callee, ContextId context);
ValueId calls_cut(Frame *frame, IrValue site, ObjectId callee);
void calls_return_again(Frame *frame, IrValue site);
void calls_find_callees(Flow *flow, IrValue site, ValueId pointer, IdVec *callees);
ValueId calls_run(Frame *frame, IrValue site, const ValueId *operands);

/* modelled.c */
ValueId modelled_call(Frame *frame, IrValue site, ObjectId callee, const ValueId *arguments);

/* reach.c */
IdSet reach_from(Frame *frame, ValueId pointer, const TargetSet *base);
IdSet reach_surely(Frame *frame, IrBlockId head, const ValueId *phis);
bool reach_overlaps(const Flow *flow, IdSet a, IdSet b);

/* results.c */
void results_collect(Frame *root);

/* visits.c */
typedef struct {
    const Flow *flow;
    Point point;
    uint32_t next;
    ContextId context;
    VisitId visit;
    const uint32_t *entry; /* The instruction's part of the log. */
} VisitCursor;

bool visits_next(VisitCursor *cursor);
ValueId visits_operand(const VisitCursor *cursor, uint32_t operand);
uint32_t visits_hazards(const VisitCursor *cursor);
const TargetSet *visits_targets(Flow *flow, const IdVec *pointers, const TargetSet *base);
Fact visits_fact(Flow *flow, const IdVec *values, IrClass class, uint32_t bits,
                 const TargetSet *base);

#define VISITS_EACH(cursor, of_flow, at_point) \
    for (VisitCursor cursor = {of_flow, .point = at_point}; visits_next(&(cursor));)

#endif
