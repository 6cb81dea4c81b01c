/* What a register or some bytes of memory may hold.
 *
 * Values are interned, so equal IDs mean equal values and comparing them costs nothing. A value
 * says only what is known: a pointer that is VALUE_ELSEWHERE leaves its targets to a coarser
 * analysis, which is what makes it sound for numbers to carry no provenance here. */
#ifndef WHITHER_DOMAINS_VALUE_H
#define WHITHER_DOMAINS_VALUE_H

#include "base/blobs.h"
#include "domains/bound.h"
#include "domains/pointee.h"
#include "domains/real.h"

typedef uint32_t ValueId; /* Zero is no value at all: no run gets here. */
typedef uint32_t ContentId;

/* The first values. Only the last of them has a width. */
enum {
    VALUE_ANY = 1,
    VALUE_ANY_OR_UNSET,
    VALUE_NEVER_SET,
    VALUE_ZERO_BYTE
};

typedef enum {
    KIND_ANY,
    KIND_NONE,
    KIND_INT,
    KIND_FLOAT,
    KIND_POINTER, /* Also in an integer's register. */
    KIND_BYTES,   /* Several values side by side, such as a struct in a register. */
    KIND_IMAGE,   /* A constant of more than eight bytes. */
} ValueKind;

enum {
    VALUE_UNSET = 1 << 0, /* It may be uninitialised, and then any bits. */
    VALUE_NULL = 1 << 1,
    VALUE_MINUS_ONE = 1 << 2,
    VALUE_MOVED_NULL = 1 << 3, /* A little past null. */
    VALUE_WILD = 1 << 4,
    /* A pointer that is neither null nor in any block. */
    VALUE_STRAY = VALUE_MINUS_ONE | VALUE_MOVED_NULL | VALUE_WILD,
    VALUE_ELSEWHERE = 1 << 5, /* In any block. Such a pointer lists none. */
    VALUE_FREED = 1 << 6,     /* A hint, which proves nothing: this very pointer was freed. */
    VALUE_ANY_POINTER = VALUE_NULL | VALUE_STRAY | VALUE_ELSEWHERE,
    MOST_POINTEES = 48
};

/* Numbers from 1 to 255 that an integer is not, though its ranges have them: one in each byte,
 * with the largest in the lowest. Modes and tags are mostly such numbers. */
typedef uint32_t Holes;

/* Only the part that `kind` and `count` use is stored, so never copy one whole. */
typedef struct {
    uint8_t kind, flags;
    uint16_t count; /* Of pointees, which ascend by block. */
    uint32_t bits;
    uint32_t bounds; /* For value_bounds; zero for none. They hold where it is set. */
    Holes holes;
    union {
        Number number;
        Real real;
        uint64_t content;
        const uint8_t *image;
        Pointee pointees[MOST_POINTEES];
    };
} Value;

/* Holds all values and contents. */
typedef struct {
    uint32_t word; /* Bytes in a pointer. */
    bool big_endian;
    uint64_t work;
    Blobs values, contents, bounds, notes;
    struct MergeCache *merged_values, *merged_contents;
    struct ReadCache *reads;
} Values;

Values *values_new(uint32_t word, bool big_endian);
void values_free(Values *values);

static inline const Value *value_get(const Values *values, ValueId id)
{
    return blobs_get(&values->values, id);
}

/* Each of these gives zero for an empty set, and VALUE_ANY for a full one. */
ValueId value_of_number(Values *values, const Number *number);
ValueId value_of_real(Values *values, Real real);
ValueId value_of_constant(Values *values, uint32_t bits, int64_t constant);

/* `pointees` may be in any order and may repeat blocks. */
ValueId value_of_pointer(Values *values, uint32_t flags, const Pointee *pointees, uint32_t count);

/* `bytes` must outlive the values. */
ValueId value_of_image(Values *values, const uint8_t *bytes, uint32_t size);
ValueId value_of_content(Values *values, ContentId content, uint32_t size);

ValueId value_or_unset(Values *values, ValueId id);

/* Zero if it is never set. */
ValueId value_when_set(Values *values, ValueId id);

/* A pointer with other flags. */
ValueId value_with_flags(Values *values, ValueId id, uint32_t flags);

/* Of an integer, or of the offsets of all pointees. The functions above make values without any. */
const Bounds *value_bounds(const Values *values, ValueId id);

/* Only an integer of `bits`, or a pointer that lists its blocks, takes them. */
ValueId value_with_bounds(Values *values, ValueId id, uint32_t bits, const Bounds *bounds);

/* Zero if nothing is left. It may stay as it is, as any but an integer of `bits` that is set does.
 */
ValueId value_without(Values *values, ValueId id, uint32_t bits, int64_t member);
ValueId value_with_holes(Values *values, ValueId id, uint32_t bits, Holes holes);

/* What the bits are when read as an integer or a float. */
Number value_number(const Values *values, ValueId id, uint32_t bits);
Real value_real(const Values *values, ValueId id, uint32_t bits);
bool value_constant(const Values *values, ValueId id, int64_t *constant);

/* The same for a pointer. Values of other kinds list no pointees. */
uint32_t value_pointer_flags(const Values *values, ValueId id);

/* The same bits as a value of KIND_INT, KIND_FLOAT or KIND_POINTER. Pointers and bytes that are
 * read as an integer stay what they are, so that copying them loses nothing. */
ValueId value_as(Values *values, ValueId id, ValueKind kind, uint32_t bits);

/* `size` bytes of a value that is not KIND_BYTES. */
ValueId value_slice(Values *values, ValueId id, uint32_t offset, uint32_t size);

/* A join, or with `widening` a widening of `a` by `b`. */
ValueId value_merge(Values *values, ValueId a, ValueId b, const Widening *widening);

static inline ValueId value_join(Values *values, ValueId a, ValueId b)
{
    return a == b || !b ? a : !a ? b : value_merge(values, a, b, NULL);
}

/* Calls `rename` on each block that the value points into, and points into the result. The same
 * goes for symbols, but the bounds of one that becomes zero are dropped. */
typedef struct {
    uint32_t (*rename)(void *context, uint32_t block);
    void *context;
    /* This symbol is its new name plus `shift`, whose symbols must then cancel. */
    uint32_t shifted;
    Bound shift;
} Renaming;

ValueId value_renamed(Values *values, ValueId id, const Renaming *renaming);

#endif
