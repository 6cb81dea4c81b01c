/* What the bytes of one block of memory may be.
 *
 * A content is a run of pieces from offset zero to CONTENT_END. A piece is cells of one width, each
 * of which holds some member of the piece's value. Contents are interned as values are. */
#ifndef WHITHER_DOMAINS_CONTENT_H
#define WHITHER_DOMAINS_CONTENT_H

#include "domains/value.h"

enum {
    CONTENT_END = 1 << 30,
    CONTENT_BOUNDED = 1 << 8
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

/* What is known of a stretch of bytes whose end is not one fixed offset. */
typedef struct {
    uint32_t start;
    /* If zero, the byte at `end` is zero and all up to there is set; with a `size` of one it is the
     * first zero. Otherwise the `size` bytes are set at `start` and at each such stride from it
     * that is before `end`. */
    uint32_t stride, size;
    ValueId end;   /* An offset, as a number of 64 bits. */
    ValueId cells; /* If not zero, the bytes that are set are all cells of this value. */
} Note;

enum {
    MOST_NOTES = 6
};

typedef struct {
    uint64_t count;
    Note items[MOST_NOTES];
} Notes;

typedef struct {
    uint16_t count;
    uint16_t flags; /* VALUE_UNSET if any piece has it; CONTENT_BOUNDED if any has bounds. */
    uint32_t notes; /* For content_notes. */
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

static inline bool content_has_bounds(const Values *values, ContentId id)
{
    return content_get(values, id)->notes || (content_get(values, id)->flags & CONTENT_BOUNDED);
}

/* Renaming keeps notes. A write or a merge gives a content without any, unless it changes nothing.
 */
const Notes *content_notes(const Values *values, ContentId id);
ContentId content_with_notes(Values *values, ContentId id, const Notes *notes);

/* In what follows, all bytes lie below CONTENT_END. */

/* The `size` bytes at any of `starts`, as value_as gives them. */
ValueId content_read(Values *values, ContentId id, Range starts, uint32_t size, ValueKind kind);

/* Sets the bytes from `start` to `end`, which are a whole number of `value`s; exactly one if it is
 * KIND_BYTES. */
ContentId content_fill(Values *values, ContentId id, uint32_t start, uint32_t end, ValueId value);

/* The `size` bytes at some of `starts`, or at none, become `value`. */
ContentId content_blend(Values *values, ContentId id, Range starts, uint32_t size, ValueId value);

/* The whole cells from `start` to `end` have turned out to be set. */
ContentId content_when_set(Values *values, ContentId id, uint32_t start, uint32_t end);

/* The same for all cells that are set in `earlier`. */
ContentId content_set_like(Values *values, ContentId id, ContentId earlier);

/* Only which bytes are set. */
ContentId content_forgotten(Values *values, ContentId id);

/* What the pieces alone say of a string. */
typedef struct {
    Range ends; /* Where its first zero byte may be, if that is before the limit. */
    bool surely_ends;
    bool may_be_unset, starts_unset;
} TextScan;

TextScan content_scan(Values *values, ContentId id, Range starts, uint32_t limit);

/* A join, or with `widening` a widening of `a` by `b`. */
ContentId content_merge(Values *values, ContentId a, ContentId b, const Widening *widening);

ContentId content_renamed(Values *values, ContentId id, const Renaming *renaming);

#endif
