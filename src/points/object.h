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
    OBJECT_DEVICE,   /* address: a fixed one, or zero for one that is computed. */
} ObjectKind;

typedef struct {
    ObjectKind kind;
    IrSymbolId symbol;
    IrValue site;       /* Zero for a block that an allocator gave to unknown code. */
    const IrValue *via; /* Innermost first: always the start of the real call string. */
    uint32_t via_count;
    const char *name;
    uint64_t address;
    uint64_t size; /* Bytes; zero if unknown. */
    bool read_only;
    bool escaped; /* Code without source can reach it. */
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

/* Equal IDs mean equal sets. Null is never listed. */
typedef struct {
    uint32_t id;
    const Target *targets; /* By object, then offset; none covers another. */
    uint32_t count;
    uint32_t object_count;
    bool unknown; /* Also any escaped object, or memory that the program did not make. */
} TargetSet;

#endif
