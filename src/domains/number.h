/* Sets of machine integers of one width, up to 64 bits.
 *
 * A set is two ranges, of its members with the sign bit and without. Each is contiguous whether it
 * is read as signed or unsigned, so one form has both bounds, and "not zero" too. Every operation
 * covers what the machine computes, wrapping included. */
#ifndef WHITHER_DOMAINS_NUMBER_H
#define WHITHER_DOMAINS_NUMBER_H

#include "domains/range.h"

typedef struct {
    Range halves[2]; /* Negative, then not negative; both as signed numbers. */
    uint64_t bits;
} Number;

typedef enum {
    NUMBER_ADD,
    NUMBER_SUB,
    NUMBER_MUL,
    NUMBER_SDIV,
    NUMBER_UDIV,
    NUMBER_SREM,
    NUMBER_UREM,
    NUMBER_SHL,
    NUMBER_LSHR,
    NUMBER_ASHR,
    NUMBER_AND,
    NUMBER_OR,
    NUMBER_XOR
} NumberOp;

typedef enum {
    NUMBER_EQ,
    NUMBER_NE,
    NUMBER_SLT,
    NUMBER_SLE,
    NUMBER_SGT,
    NUMBER_SGE,
    NUMBER_ULT,
    NUMBER_ULE,
    NUMBER_UGT,
    NUMBER_UGE
} Relation;

/* The relation that holds when this one does not, and the one with its sides exchanged. */
Relation relation_negated(Relation relation);
Relation relation_swapped(Relation relation);

/* How one number may compare to another. */
enum {
    ORDER_LESS = 1 << 0,
    ORDER_EQUAL = 1 << 1,
    ORDER_GREATER = 1 << 2,
    ORDER_ANY = ORDER_LESS | ORDER_EQUAL | ORDER_GREATER
};

typedef uint32_t Orders;

/* Those in which the relation holds, with the numbers read as it reads them. */
Orders relation_orders(Relation relation);

Number number_empty(uint32_t bits);
Number number_any(uint32_t bits);

/* These two wrap. */
Number number_of(uint32_t bits, int64_t constant);
Number number_wrapped(uint32_t bits, Progression all);

bool number_is_empty(const Number *number);
bool number_is_any(const Number *number);
bool number_equal(const Number *a, const Number *b);

/* Members are given and returned sign-extended. */
bool number_constant(const Number *number, int64_t *constant);
bool number_has(const Number *number, int64_t member);

/* All members as signed, or as unsigned, numbers. The set must not be empty. */
Range number_signed(const Number *number);
Progression number_unsigned(const Number *number);

Number number_join(const Number *a, const Number *b);
Number number_meet(const Number *a, const Number *b);
Number number_widen(const Number *old, const Number *next, const Widening *widening);

/* Division by zero has no result. A shift by the width or more may have any. */
Number number_apply(NumberOp op, const Number *a, const Number *b);

/* To any other width. */
Number number_resize(const Number *number, uint32_t bits, bool is_signed);

/* Keeps at least those members of `a` that stand in the relation to some member of `b`. */
Number number_assume(const Number *a, Relation relation, const Number *b);

#endif
