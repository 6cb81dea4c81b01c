/* The conversions of a printf or scanf format, and what they do to their arguments. */
#ifndef WHITHER_MODELS_FORMATS_H
#define WHITHER_MODELS_FORMATS_H

#include "base/vec.h"

enum {
    FORMAT_VALUE = 1 << 0,     /* printf shows the argument itself. */
    FORMAT_READS = 1 << 1,     /* printf reads a string through it. */
    FORMAT_WRITES = 1 << 2,    /* A number or text is stored through it. */
    FORMAT_WORD = 1 << 3,      /* What is stored is a number wide enough to be an address. */
    FORMAT_ALLOCATES = 1 << 4, /* scanf stores the address of a new block through it. */
};

/* What any argument of a format that is not known may undergo. */
#define FORMAT_ANY_PRINT (FORMAT_VALUE | FORMAT_READS | FORMAT_WRITES)
#define FORMAT_ANY_SCAN (FORMAT_WRITES | FORMAT_WORD | FORMAT_ALLOCATES)

/* Flags that make printf's text longer. */
enum {
    FORMAT_SIGNED = 1 << 0,    /* + or a space: a sign even if the number is not negative. */
    FORMAT_ALTERNATE = 1 << 1, /* #: a prefix such as 0x, or a decimal point. */
    FORMAT_LOCALIZED = 1 << 2, /* ' or I: the locale's separators or digits. */
};

/* In place of a width, a precision or an argument's index. */
enum {
    FORMAT_ABSENT = -1,
    FORMAT_STAR = -2, /* It is an argument: those of a conversion are in the order width,
                         precision, value. */
};

typedef struct {
    uint32_t before; /* Literal bytes since the last conversion. "%%" is one. */
    char letter;     /* %C and %S are 'c' and 's', with `wide`. */
    bool wide;       /* Its characters are wchar_t. */
    bool suppressed; /* scanf assigns nothing. */
    uint32_t flags, effects;
    int32_t width, precision;
    int32_t argument; /* Of the value, from zero after the format; absent for %m and %*d. */

    /* The size of the number that is shown or stored is `bytes` plus `words` pointers; both are
     * zero for a long double. For scanf's %s, %[ and %c, `bytes` is the most characters taken,
     * without a final zero, or zero if there is no limit; with FORMAT_ALLOCATES it is one word. */
    uint32_t bytes, words;
} FormatConversion;

typedef struct {
    VEC(FormatConversion) conversions; /* The caller frees it, even after a failure. */
    uint32_t after;                    /* Literal bytes after the last conversion. */
    uint32_t argument_count;
} FormatPlan;

/* False for a format that numbers its arguments or has a conversion that is not standard. */
bool format_plan(const char *format, bool scan, FormatPlan *plan);

/* The same, but only appends the effects on each argument in turn. */
bool format_parse(const char *format, bool scan, IdVec *effects);

#endif
