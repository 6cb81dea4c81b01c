/* Where a pointer may be within one block of memory, and what arithmetic does to that. */
#ifndef WHITHER_DOMAINS_POINTEE_H
#define WHITHER_DOMAINS_POINTEE_H

#include "domains/range.h"

/* An offset this far out, or half as far, stands for all that lie beyond. */
#define POINTEE_FAR ((int64_t)1 << 48)

/* `floor` and `ceiling` are the bounds of the member array that the pointer was taken from, or
 * INT32_MIN and INT32_MAX. An access at an offset that is not known exactly stays between them. */
typedef struct {
    uint64_t block;
    int32_t floor, ceiling;
    Range offsets;
} Pointee;

Pointee pointee_at(uint32_t block, Range offsets);

/* To a member. `extent` is its size if it is an array, UINT32_MAX if it has no known end. */
Pointee pointee_member(Pointee pointee, int64_t offset, uint32_t extent);

/* Pointer arithmetic. With `outward` it may leave its array, as container_of does. */
Pointee pointee_moved(Pointee pointee, Progression bytes, bool outward);

/* A join, or with `widening` a widening. Both are in the same block. */
Pointee pointee_merge(Pointee a, Pointee b, const Widening *widening);

/* Where a valid access of `size` bytes can start in a block of at most `limit`. */
Range pointee_starts(Pointee pointee, uint64_t size, int64_t limit);

#endif
