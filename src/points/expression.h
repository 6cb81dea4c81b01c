/* A C expression without side effects, reduced to what the analyses can evaluate at a point. */
#ifndef WHITHER_POINTS_EXPRESSION_H
#define WHITHER_POINTS_EXPRESSION_H

#include "ir/ir.h"

typedef enum {
    EXPRESSION_OPERAND,  /* Operand `number` of the instruction at the point. */
    EXPRESSION_VALUE,    /* Any of `values`, of the point's function; zero is "not set". */
    EXPRESSION_CONSTANT, /* `number` */
    EXPRESSION_SYMBOL,   /* The address of symbol `number`. */
    EXPRESSION_LOAD,     /* From the address `left`. `number` may be IR_VOLATILE. */
    EXPRESSION_MEMBER,   /* `left` plus `number` bytes; `extent` as IR_OFFSET's detail. */
    EXPRESSION_INDEX,    /* `left` plus the signed `right` times `number` bytes. */
    EXPRESSION_EXTEND,   /* The integer `left` at another width; as signed if `number` is set. */
    EXPRESSION_APPLY,    /* The NumberOp `number` on `left` and `right`. */
} ExpressionKind;

typedef struct Expression {
    ExpressionKind kind;
    IrClass class;
    uint32_t bits;
    int64_t number;
    uint32_t extent;
    IdVec values;
    const struct Expression *left, *right;
} Expression;

#endif
