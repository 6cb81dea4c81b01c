/* The things that pointers point to.
 *
 * An abstract object stands for every piece of memory that a run makes at one place. */
#ifndef WHITHER_POINTS_OBJECT_H
#define WHITHER_POINTS_OBJECT_H

#include "ir/ir.h"

typedef uint32_t ObjectId; /* Zero is none. */

typedef enum {
    OBJECT_GLOBAL,   /* symbol; string literals too. */
    OBJECT_FUNCTION, /* symbol, or only a name for one that a model hands out. */
    OBJECT_STACK,    /* site: its IR_SLOT. */
    OBJECT_VARARGS,  /* symbol: the arguments behind that function's ellipsis. */
    OBJECT_HEAP,     /* name: the allocator. site: the call of it. via: the calls that led there. */
    OBJECT_LIBRARY,  /* name: as the model calls it. */
    OBJECT_DEVICE,   /* address: if `fixed`; otherwise it is computed. */
} ObjectKind;

typedef struct {
    ObjectKind kind;
    IrSymbolId symbol;
    IrValue site;       /* Zero for a block that an allocator gave to unknown code. */
    const IrValue *via; /* Innermost first: always the start of the real call string. */
    uint32_t via_count;
    const char *name;
    uint64_t address;
    uint64_t size;  /* Bytes; zero if unknown. */
    uint32_t tiers; /* Of library memory: those that its model declares. */
    bool fixed, read_only;
    bool library_sets; /* The program defines it, as old code does optind, but a library uses it. */
    bool never_null;   /* A library keeps only addresses in it. */
    bool escaped;      /* Code without source can reach it. */
    bool written;      /* These four are set by points_summarize. */
    bool freed;
    bool shared;  /* A thread or handler can reach it. */
    bool racy;    /* And may write it. */
    bool exposed; /* Its address was turned into a number. */
} Object;

#define OFFSET_MIN INT64_MIN
#define OFFSET_MAX INT64_MAX

/* The byte offsets from `low` to `high` that leave `phase` when divided by `stride`.
 * One exact offset has low == high and stride 0. */
typedef struct {
    ObjectId object;
    uint32_t stride, phase;
    int64_t low, high;
} Target;

/* Equal IDs mean equal sets. Null is never listed.
 *
 * Many large sets differ in only a few targets, so they keep what they have in common as `rest`.
 * Each part is ordered by object, then offset; no target covers another, and no object is in both.
 */
typedef struct TargetSet {
    uint32_t id;
    const Target *own;
    uint32_t own_count;
    const struct TargetSet *rest; /* Whole objects; it has no rest itself. Null for none. */
    uint32_t count, object_count; /* With those of `rest`. */
    bool unknown; /* Also any escaped object, or memory that the program did not make. */
} TargetSet;

static inline Target target_set_at(const TargetSet *set, uint32_t index)
{
    return index < set->own_count ? set->own[index] : set->rest->own[index - set->own_count];
}

#endif
