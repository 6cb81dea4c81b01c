/* Cuts sets of numbers down to the members that matter to a failure. */
#ifndef WHITHER_CHECK_SPANS_H
#define WHITHER_CHECK_SPANS_H

#include "domains/number.h"
#include "ir/ir.h"

/* The members that, read as signed or unsigned, lie from `low` to `high`; or the others. */
Number spans_within(const Number *numbers, bool is_signed, Wide low, Wide high);
Number spans_outside(const Number *numbers, bool is_signed, Wide low, Wide high);

/* The least and the greatest number of an integer type. */
Progression spans_of_type(uint32_t bits, bool is_signed);

/* The smallest magnitude of a member. The set must not be empty. */
Wide spans_distance(const Number *numbers);

/* Whether a member is so large that it seems to come from the end of its type. */
#define SPANS_FAR (1 << 24)
bool spans_is_far(const Number *numbers);

/* Trims each half from both ends to what passes a test, which holds for a set if it may hold for
 * a member. */
typedef bool SpanTest(const Number *part, const void *data);
Number spans_trim(const Number *numbers, SpanTest *test, const void *data);

/* The results in mathematics of a sum, a difference, a product or a left shift. A shift counts only
 * with counts that are allowed. */
Progression spans_exact_result(const IrInst *inst, Range a, Range b);

#endif
