/* What the bytes of one block of memory may be.
 *
 * A content is a run of pieces from offset zero to CONTENT_END. A piece is cells of one width, each
 * of which holds some member of the piece's value. Contents are interned as values are. */
#ifndef WHITHER_DOMAINS_CONTENT_H
#define WHITHER_DOMAINS_CONTENT_H

#include "domains/value.h"

enum {
    CONTENT_END = 1 << 30
};

/* The first contents are filled with the first values. */
enum {
    CONTENT_ANY = VALUE_ANY,
    CONTENT_ANY_OR_UNSET = VALUE_ANY_OR_UNSET,
    CONTENT_NEVER_SET = VALUE_NEVER_SET,
    CONTENT_ZEROS = VALUE_ZERO_BYTE
};

typedef struct {
    uint32_t end;
    ValueId value; /* Never KIND_BYTES. */
} Piece;

typedef struct {
    uint32_t count;
    uint32_t flags; /* VALUE_UNSET if any piece has it. */
    Piece pieces[];
} Content;

void contents_start(Values *values);

static inline const Content *content_get(const Values *values, ContentId id)
{
    return blobs_get(&values->contents, id);
}

static inline bool content_may_be_unset(const Values *values, ContentId id)
{
    return content_get(values, id)->flags & VALUE_UNSET;
}

/* In what follows, all bytes lie below CONTENT_END. */

/* The `size` bytes at any of `starts`, as value_as gives them. */
ValueId content_read(Values *values, ContentId id, Range starts, uint32_t size, ValueKind kind);

/* Sets the bytes from `start` to `end`, which are a whole number of `value`s; exactly one if it is
 * KIND_BYTES. */
ContentId content_fill(Values *values, ContentId id, uint32_t start, uint32_t end, ValueId value);

/* The `size` bytes at some of `starts`, or at none, become `value`. */
ContentId content_blend(Values *values, ContentId id, Range starts, uint32_t size, ValueId value);

/* A join, or with `widening` a widening of `a` by `b`. */
ContentId content_merge(Values *values, ContentId a, ContentId b, const Widening *widening);

ContentId content_renamed(Values *values, ContentId id, const Renaming *renaming);

#endif
