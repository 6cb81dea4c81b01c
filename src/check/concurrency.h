/* The checks of threads: data races, deadlocks, and locks that stay held. */
#ifndef WHITHER_CHECK_CONCURRENCY_H
#define WHITHER_CHECK_CONCURRENCY_H

#include "check/checker.h"

void concurrency_check(Checker *checker);

#endif
