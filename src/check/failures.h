/* What a model says about how its function fails, and about what it takes for granted. */
#ifndef WHITHER_CHECK_FAILURES_H
#define WHITHER_CHECK_FAILURES_H

#include "models/models.h"

typedef enum {
    FAILURE_NONE,
    FAILURE_NULL,
    FAILURE_MINUS_ONE,
    FAILURE_EOF, /* No case of its own: -1 is just the least of its results. */
} FailureSign;

FailureSign failures_sign(const Model *model);

/* As what a function uses an argument, such as "a size"; null if a failure's value does no harm. */
const char *failures_role(const Model *model, uint32_t argument, bool pointer);

/* Whether only the result tells if the call has filled what the argument points to. */
bool failures_leave_unfilled(const Model *model, uint32_t argument);

bool failures_must_be_checked(const Model *model);

#endif
