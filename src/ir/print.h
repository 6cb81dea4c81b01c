/* The IR as text, one line at a time and without the newline.
 *
 * Values and blocks are numbered within their function. `symbols` holds a name for each symbol. */
#ifndef WHITHER_IR_PRINT_H
#define WHITHER_IR_PRINT_H

#include "ir/ir.h"

void ir_print_symbol(const IrProgram *program, const char *const *symbols, IrSymbolId id,
                     GString *to);
void ir_print_inst(const IrProgram *program, const char *const *symbols, IrValue value,
                   GString *to);

/* Constants and addresses are printed where they are used, and need no line of their own. */
bool ir_is_printed_inline(const IrInst *inst);

uint32_t ir_block_number(const IrProgram *program, IrBlockId block);

#endif
