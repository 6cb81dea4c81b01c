/* What the files of `tainted-sink` share. It runs once for each label.
 *
 * 1. taint_moves.c, taint_library.c and taint_rules.c say what each instruction moves.
 * 2. taint_reach.c joins the moves into a graph that ignores order and calling context. What lies
 * on no way from a source to a sink is harmless, and plays no further part.
 * 3. taint_paths.c follows the rest along paths, as far as pointers have few targets.
 * 4. Whatever that drops spreads in the graph as doubt, so a sink without either is proved. */
#ifndef WHITHER_CHECK_TAINT_STATE_H
#define WHITHER_CHECK_TAINT_STATE_H

#include "base/idmap.h"
#include "check/checker.h"
#include "deps/cells.h"
#include "deps/extent.h"
#include "models/taint.h"
#include "paths/paths.h"
#include "points/targets.h"

enum {
    TAINT_WIDE = 64 /* Objects. An access with more, over all contexts, is not looked into. */
};

/* Memory that an instruction reads or writes. */
typedef struct {
    const TargetSet *targets;
    Extent extent;    /* If not exact, the rest of the array or object. */
    bool text;        /* It is a string. */
    bool moved;       /* It starts somewhere behind the targets. */
    bool unlikely;    /* Nothing says that these targets are meant, but nothing rules them out. */
    bool sure;        /* A write that happens. */
    bool carries;     /* A write of what is read, and not of numbers or constants. */
    bool source;      /* A write of data that has the label. */
    bool doubted;     /* What is there may get the label at any time. */
    uint32_t cleaned; /* The sinks for which what is read or written is harmless. */
} Stretch;

typedef VEC(Stretch) Stretches;

/* What flows into something. */
typedef struct {
    IdVec values;
    Stretches reads;
    bool ellipsis; /* The arguments behind that of the innermost variadic function. */
} Intake;

/* All of the intake goes to each write that carries it, and perhaps to the result. */
typedef struct {
    Intake intake;
    Stretches writes;
    bool to_result, source_result;
    uint32_t cleaned_result;
    bool blind; /* Unknown code does it. */
} Move;

/* Each has a bit for every kind of sink. */
typedef struct {
    uint32_t sure;     /* By a way that the trail shows. */
    uint32_t doubtful; /* Perhaps. */
    uint32_t hidden;   /* Perhaps, but behind the end of the string that starts the cell. */
    uint32_t trail;
} Taint;

typedef struct {
    IrValue inst;
    ObjectId holder; /* In the first step, if the label is that of an object. */
    uint32_t previous;
} Trail;

/* The worst that one call gets. */
typedef struct {
    IrValue site;
    Verdict verdict;
    const TaintLabel *label;
    uint32_t sinks;
    uint32_t trail;
    IdVec context;
} Sink;

typedef struct {
    uint32_t from, to;
} Arrow;

typedef struct {
    uint32_t node;
    IrValue site;
    uint32_t sinks;
} SinkNode;

/* An access that the paths did not follow. */
typedef struct {
    const TargetSet *targets;
    IrValue inst;
    bool write;
} Dropped;

typedef struct {
    uint32_t count; /* Of nodes. */
    VEC(Arrow) flows;
    VEC(Arrow) writers; /* From an instruction to each hub that it writes. */
    Map hubs;           /* From a set of targets, read or written, to its node. */
    IdVec sources, doubts;
    VEC(SinkNode) sinks;
    VEC(Dropped) dropped;
    VEC(Arrow) intakes; /* From a call to each node that takes something in there. */
    Bitmap wide; /* Instructions other than calls that the paths pass over for that reason. */
    Bitmap tainted;
    Bitmap matters; /* Nodes between a source and a sink, and the instructions that write those. */
} Reach;

typedef struct {
    Checker *checker;
    Facts *facts;
    const IrProgram *program;
    const Models *models;
    TargetSets *target_sets;
    GHashTable *blocks;   /* From an allocating call to its objects. */
    GHashTable *contents; /* From an object to the TargetSet of all that it points to. */
    Map chains;           /* Numbers the pairs of a block and a depth in its calls. */
    Map chain_contexts;   /* The pairs of such a number and a context that those calls lead to. */
    VEC(Sink) sinks;
    Map sink_ids; /* By site: the index, plus one. */
    Interner trails;
    Map reported; /* By the first step of a trail and a kind of sink. */

    const TaintLabel *label;
    Bitmap holders; /* The objects that always have the label. */
    Bitmap watched; /* Those that a rule for one of the program's functions reads. */
    Bitmap ruled;   /* The program's functions that have rules. */
    Reach reach;
} Taints;

static inline Trail taint_trail(const Taints *taints, uint32_t id)
{
    return *(const Trail *)interner_get(&taints->trails, id);
}

/* ---- taint.c ---- */

/* Made when first needed, as proved. Valid until the next is made. */
Sink *taint_sink(Taints *taints, IrValue site);

/* ---- taint_moves.c, taint_library.c and taint_rules.c ---- */

const TaintRule *taint_rules(const Taints *taints, ObjectId function);

bool taint_may_be_text(const Taints *taints, IrValue value);

/* Of an instruction that is no call; of a call of a function without source; and of one with. */
Move taint_move(Taints *taints, Point point);
Move taint_library_move(Taints *taints, Point point, Entering callee);
Move taint_rule_move(Taints *taints, Point point, ObjectId callee);

/* Once a comparison has returned zero, its text counts as overwritten with the constant one. */
Move taint_compare_move(Taints *taints, Point point, ObjectId callee);

/* What a sink gets, and what a call passes behind the callee's ellipsis. */
Intake taint_sink_intake(Taints *taints, Point point, ObjectId callee, const TaintRule *rule);
Intake taint_ellipsis_intake(Taints *taints, Point point, const IrFunction *callee);

void taint_free_intake(Intake *intake);
void taint_free_move(Move *move);

/* ---- taint_reach.c ---- */

static inline uint32_t taint_object_node(const Taints *taints, ObjectId object)
{
    return taints->program->insts.count + object;
}

/* False if nothing of the label can reach a sink. */
bool taint_reach(Taints *taints);

/* Makes unproved each sink that doubt reaches; with `everything`, that the label may reach. */
void taint_spread_doubt(Taints *taints, bool everything);

void taint_free_reach(Reach *reach);

/* ---- taint_paths.c ---- */

/* False if the budget ran out. */
bool taint_follow(Taints *taints);

#endif
