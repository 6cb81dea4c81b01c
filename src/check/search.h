/* Searches backward from a failing operand for a cause that can be named.
 *
 * A search carries what it wants of a value, such as "is 0" or "is null", and follows only the
 * definitions whose facts allow that. It ends at a constant, an input, a library's result, a
 * declaration or a counter that grows, and fails where the analysis lost track. It proves nothing:
 * it only tells `possible` from `unproved`, and gives the steps. Its work and depth are bounded. */
#ifndef WHITHER_CHECK_SEARCH_H
#define WHITHER_CHECK_SEARCH_H

#include "check/call_strings.h"
#include "check/operation.h"
#include "check/spans.h"

typedef enum {
    WANT_NUMBER, /* One of `numbers`. */
    WANT_OFFSET, /* A pointer into `object`, at one of `numbers`. */
    WANT_NULL,
    WANT_UNSET,
    WANT_ENDLESS, /* Bytes of `object` without a zero among them. */
    WANT_INPUT,   /* Anything that is computed from an input, or points to one. */
} WantKind;

typedef struct {
    WantKind kind;
    Number numbers;
    ObjectId object;
} Want;

static inline Want want_numbers(Number numbers)
{
    return (Want){WANT_NUMBER, .numbers = numbers};
}

Search *search_new(Judge *judge);
void search_free(Search *search);

/* Forgets the last search. */
void search_start(Search *search);

/* Names the block that the operation may leave. A string in it is shorter than its `room`. */
void search_set_block(Search *search, ObjectId block, int64_t room);

/* Where the analysis says that it lost track, only a way without guesses is believed. */
void search_be_wary(Search *search);

/* Each of these adds steps only if it finds a cause. */
bool search_operand(Search *search, Point point, uint32_t operand, Want want);

/* For a value that is known at the point, whether or not the instruction there uses it. */
bool search_value(Search *search, Point point, IrValue value, Want want);

/* For the bytes that an instruction reads. */
bool search_memory(Search *search, Point point, Want want);

/* For two integer operands that together pass a test. */
typedef bool PairTest(const IrInst *inst, const Number operands[2], const void *data);
bool search_pair(Search *search, Point point, PairTest *test, const void *data);

/* Adds a step. The first is the cause. Returns true. */
bool search_note(Search *search, IrValue at, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a place that is no instruction. The text is a phrase. */
bool search_note_at(Search *search, IrPosition position, const char *text);

bool search_has_steps(const Search *search);

/* Moves the steps and the cause into a suspect. */
void search_deliver(Search *search, Suspect *suspect);

/* The calls by which the last search left contexts. */
const Links *search_callers(const Search *search);

#endif
