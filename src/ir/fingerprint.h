/* Tells whether two linked programs are the same code with the same IDs. */
#ifndef WHITHER_IR_FINGERPRINT_H
#define WHITHER_IR_FINGERPRINT_H

#include "ir/ir.h"

#define IR_FINGERPRINT_SIZE 32

/* Covers instructions, symbols and initial values, and so every flag that changes them. Leaves out
 * positions, paths, and the text of __FILE__, __DATE__ and __TIME__. */
void ir_fingerprint(const IrProgram *program, uint8_t digest[IR_FINGERPRINT_SIZE]);

#endif
