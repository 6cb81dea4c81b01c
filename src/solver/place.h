/* Where a pointer is within one object, and what arithmetic does to that.
 *
 * All of this is pure: a move depends on nothing but the place and the size of its object. */
#ifndef WHITHER_SOLVER_PLACE_H
#define WHITHER_SOLVER_PLACE_H

#include <stdbool.h>
#include <stdint.h>

/* Offsets at or past this distance count as unbounded. */
#define PLACE_FAR (1 << 30)

/* With stride zero, exactly `offset`. Otherwise every offset from `low` to `high` that leaves
 * `offset` when divided by `stride`. The bounds are those of the member array that the pointer
 * was taken from: indexing past them corrupts memory, which ends our promise. */
typedef struct {
    uint32_t object;
    int32_t offset;
    uint32_t stride;
    int32_t low, high;
    uint32_t steps; /* Constant steps so far. A few are exact; more may be a loop. */
} Place;

typedef enum {
    MOVE_MEMBER,    /* By `amount`, to a member; `extent` is its size if it is an array. */
    MOVE_STEP,      /* By `amount`, as pointer arithmetic. */
    MOVE_OUTWARD,   /* By a negative `amount`, as container_of does. */
    MOVE_INDEX,     /* By any multiple of `amount`. */
    MOVE_BACK,      /* The same, backward: from a known element, that may leave the array. */
    MOVE_ANYWHERE,  /* Integer arithmetic: to any offset of the same object. */
    MOVE_AS_WORD,   /* Stays. A number is stored where it could be read as a pointer. */
    MOVE_AS_POINTER /* Stays. A number is cast to a pointer. */
} MoveKind;

typedef struct {
    uint32_t kind; /* MoveKind */
    int32_t amount;
    uint32_t extent; /* PLACE_FAR or more if the array has no known end. */
} Move;

Place place_at(uint32_t object, int64_t offset);
Place place_anywhere(uint32_t object);

/* `size` is the object's, or zero if unknown. False if the result is no address in any run: a
 * member that the object is too small to have. */
bool place_move(Place *place, Move move, uint32_t size);

/* Indices of pointer-sized words: first, first + stride, and so on up to last.
 * A single word has stride zero. */
typedef struct {
    int32_t first, last;
    uint32_t stride;
} Span;

enum {
    PLACE_MOST_SPANS = 5
};

/* The lowest and highest offset at which an access from here can start. False if none does. */
bool place_starts(Place place, uint32_t object_size, int64_t *first, int64_t *last);

/* Where an access ends at the latest; `size` zero runs to the end of the array or object. */
int64_t place_end(Place place, uint32_t object_size, int64_t last_start, uint32_t size);

/* The words that an access may touch; returns how many spans that takes. */
unsigned place_spans(Place place, uint32_t object_size, uint32_t size, uint32_t word,
                     Span spans[PLACE_MOST_SPANS]);

/* Those of first, first + stride, ... up to last that lie from `low` to `high`. */
bool span_make(Span *span, int64_t first, int64_t last, uint64_t stride, int64_t low, int64_t high);

bool span_overlaps(Span a, Span b);

#endif
