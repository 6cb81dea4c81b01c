/* The parts of which findings are worded. Each lasts until phrases_clear. */
#ifndef WHITHER_CHECK_PHRASES_H
#define WHITHER_CHECK_PHRASES_H

#include "check/checker.h"

typedef struct {
    const Checker *checker;
    GStringChunk *texts;
} Phrases;

static inline void phrases_clear(Phrases *phrases)
{
    g_string_chunk_clear(phrases->texts);
}

const char *phrase(Phrases *phrases, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The C expression in quotes, or `otherwise` if it cannot be spelt or is a mere number. */
const char *phrase_value(Phrases *phrases, IrValue value, const char *otherwise);
const char *phrase_place(Phrases *phrases, IrValue address, uint64_t size, const char *otherwise);

/* The expression with a space before it, to follow a noun; or else nothing. */
const char *phrase_after(Phrases *phrases, IrValue value);

/* The function that a call names, in quotes. */
const char *phrase_callee(Phrases *phrases, IrValue call);

/* "`buffer`", "the block from `malloc` at pool.c:41" */
const char *phrase_object(Phrases *phrases, ObjectId id);

/* "7", "0 to 12" */
const char *phrase_span(Phrases *phrases, Wide low, Wide high);
const char *phrase_numbers(Phrases *phrases, const Number *numbers, bool is_signed);

/* "8", "0 to 40", "0 or more" */
const char *phrase_offsets(Phrases *phrases, Range offsets);

/* "1 byte", "4 to 400 bytes" */
const char *phrase_bytes(Phrases *phrases, Range bytes);

/* "is" for what always holds, otherwise "may be". */
static inline const char *phrase_is(bool always)
{
    return always ? "is" : "may be";
}

/* Whether the source's type of a value, as far as it is known, is not unsigned. */
bool phrase_is_signed(const IrProgram *program, IrValue value);

#endif
