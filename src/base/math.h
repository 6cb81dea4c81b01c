/* The functions of <math.h> whose ranges are known. The IR and the models name them; the domains
 * compute them. */
#ifndef WHITHER_BASE_MATH_H
#define WHITHER_BASE_MATH_H

#include <stdbool.h>

typedef enum {
    MATH_NONE,
    /* These rise with their argument. The first five give whole numbers. */
    MATH_FLOOR,
    MATH_CEIL,
    MATH_TRUNC,
    MATH_ROUND,
    MATH_RINT,
    MATH_SQRT,
    MATH_EXP,
    MATH_LOG,
    MATH_LOG2,
    MATH_LOG10,
    MATH_ASIN,
    MATH_ATAN,
    MATH_TANH,

    MATH_SIN,
    MATH_COS,

    /* These take two arguments. */
    MATH_FMIN,
    MATH_FMAX,
    MATH_FMOD,
    MATH_ATAN2,
    MATH_HYPOT,
    MATH_POW,
    MATH_COUNT
} MathFunction;

/* What a name of the C library, such as `lroundf`, stands for. */
typedef struct {
    MathFunction function; /* MATH_NONE for any other name. */
    char suffix;           /* 'f' if it takes floats, 'l' if long doubles, and otherwise zero. */
    bool gives_integer;
} MathVariant;

const char *math_name(MathFunction function);
MathVariant math_variant(const char *name);

#endif
