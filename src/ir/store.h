/* A unit as bytes, for the cache and for the pipe from a worker. Only this build reads them. */
#ifndef WHITHER_IR_STORE_H
#define WHITHER_IR_STORE_H

#include "ir/ir.h"

#include <stdio.h>

bool ir_write(const IrProgram *program, FILE *to);

/* Null if the bytes end early. Callers check that stored bytes are undamaged. */
IrProgram *ir_read(FILE *from);

#endif
