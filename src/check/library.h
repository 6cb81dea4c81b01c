/* What a model's values are, in the terms in which findings name their causes. */
#ifndef WHITHER_CHECK_LIBRARY_H
#define WHITHER_CHECK_LIBRARY_H

#include "facts/facts.h"

enum {
    LIBRARY_NULL = 1 << 0,
    LIBRARY_INPUT = 1 << 1,  /* Read from outside, or from a text. */
    LIBRARY_CHOICE = 1 << 2, /* Any number between fixed bounds, as a random one is. */
    LIBRARY_COUNT = 1 << 3,  /* A number whose bounds depend on the call. */
    LIBRARY_LENGTH = 1 << 4, /* Of a string. */
    LIBRARY_MEMORY = 1 << 5, /* A pointer to what the library holds, such as the environment. */
    LIBRARY_UNSET = 1 << 6,  /* A new block. */
    LIBRARY_ZEROS = 1 << 7,
    LIBRARY_FIELDS = 1 << 8,  /* Written one by one, as scanf does. */
    LIBRARY_BYTES = 1 << 9,   /* Written, in some case, as bytes that need not be a string. */
    LIBRARY_HANDLE = 1 << 10, /* Acquired under some protocol. */
    LIBRARY_BLOCK = LIBRARY_UNSET | LIBRARY_ZEROS,
};

typedef uint32_t LibraryTraits;

/* Of all that a call may return, and of all that it may write to memory. */
LibraryTraits library_result(const Model *model);
LibraryTraits library_written(const Model *model);

/* The model of the one function that a reachable call enters; otherwise null. */
const Model *library_model(Facts *facts, IrValue call);

#endif
