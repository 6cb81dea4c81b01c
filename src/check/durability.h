/* Whether what a program stores in persistent memory will mean something to its next run. */
#ifndef WHITHER_CHECK_DURABILITY_H
#define WHITHER_CHECK_DURABILITY_H

#include "check/checker.h"

/* pm-unflushed-store, pm-unlogged-store and pm-volatile-pointer. */
void durability_check(Checker *checker);

#endif
