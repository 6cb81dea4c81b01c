/* The conversions of a printf or scanf format, as far as they say what happens to an argument. */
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

/* Appends the effects on each argument in turn. False for a format that numbers its arguments or
 * has a conversion that is not standard. */
bool format_parse(const char *format, bool scan, IdVec *effects);

#endif
