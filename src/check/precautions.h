/* Proofs from the tests that careful code makes just before it computes, as `a <= INT_MAX / b`.
 *
 * They tie two operands together, which the facts about each cannot hold. */
#ifndef WHITHER_CHECK_PRECAUTIONS_H
#define WHITHER_CHECK_PRECAUTIONS_H

#include "check/operation.h"

/* For a signed sum, difference, product or division whose operands are among these numbers. */
bool precautions_prevent_overflow(Judge *judge, IrValue site, const Number operands[2]);

/* Whether the value is a difference of two that were found to differ. */
bool precautions_prevent_zero(Judge *judge, IrValue value);

#endif
