/* Counts the decisions of the source. Lowering has already removed the branches of cleanups and of
 * sanitizer checks; copied blocks count once. */
#include "bounds/complexity.h"

#include "base/map.h"
#include "ir/code.h"

/* Clang's va_arg goes on to use, in the next block, the very load that it tested. The source would
 * have to load again, or assign to a variable. */
static bool is_made_up(const IrProgram *program, IrBlockId block)
{
    IrValue last = code_terminator(program, block);
    if (ir_inst(program, last)->op != IR_BRANCH ||
        ir_inst(program, code_operand(program, last, 0))->op != IR_COMPARE)
        return false;
    IrValue tested = code_operand(program, code_operand(program, last, 0), 0);
    IR_EACH(value, ir_block(program, code_successor(program, block, 0))->insts)
        if (ir_inst(program, tested)->op == IR_LOAD && ir_inst(program, value)->op == IR_ADD &&
            code_operand(program, value, 0) == tested)
            return true;
    return false;
}

/* `c ? 1 : 2` makes no branch. Other selects come from builtins such as abs. */
static bool chooses_constant(const IrProgram *program, IrValue value)
{
    return ir_inst(program, value)->op == IR_SELECT &&
           !ir_inst(program, code_operand(program, value, 1))->operands.count &&
           !ir_inst(program, code_operand(program, value, 2))->operands.count;
}

uint32_t complexity_of(const IrProgram *program, IrFunctionId id)
{
    uint32_t complexity = 1;
    Map counted = {0};
    IR_EACH(at, ir_function(program, id)->blocks) {
        const IrBlock *block = ir_block(program, at);
        if (block->origin && map_get(&counted, block->origin))
            continue;
        map_put(&counted, block->origin, 1);
        if (block->successors.count > 1 && !is_made_up(program, at))
            complexity += block->successors.count - 1;
        IR_EACH(value, block->insts)
            complexity += chooses_constant(program, value);
    }
    map_free(&counted);
    return complexity;
}
