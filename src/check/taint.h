/* `tainted-sink`: data of some label that reaches a sink for it. */
#ifndef WHITHER_CHECK_TAINT_H
#define WHITHER_CHECK_TAINT_H

#include "check/checker.h"

void taint_check(Checker *checker);

#endif
