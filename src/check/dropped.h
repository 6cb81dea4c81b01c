/* Lists the code that the compiler drops as unreachable, of which the IR holds nothing. */
#ifndef WHITHER_CHECK_DROPPED_H
#define WHITHER_CHECK_DROPPED_H

#include "check/checker.h"

void dropped_check(Checker *checker);

#endif
