/* Places what only clang's warnings tell: code that it drops, and constant arithmetic that wraps.
 *
 * An overflow leaves just its result, so its mark goes before the nearest instruction that uses a
 * constant. Where dropped code starts in between, the overflow may belong to that, and gets none.
 */
#include "lower/body.h"

#include <stdlib.h>

enum {
    STATEMENT_LINES = 8, /* How far from an operator its result is looked for. */
    COLUMN_BITS = 20,
};

#define NO_FIT UINT32_MAX

static bool drops_between(const IrProgram *program, IrPosition one, IrPosition other)
{
    VEC_EACH(start, &program->dropped)
        if (start->file == one.file && start->line >= MIN(one.line, other.line) &&
            start->line <= MAX(one.line, other.line))
            return true;
    return false;
}

/* The smaller the better. Further folding may have changed the result, but not its line. */
static uint32_t distance(const Unit *unit, const Overflow *overflow, LLVMValueRef constant,
                         IrPosition use)
{
    uint32_t lines = (uint32_t)llabs((int64_t)use.line - overflow->position.line);
    if (use.file != overflow->position.file || lines > STATEMENT_LINES)
        return NO_FIT;
    int64_t number = 0;
    bool exact = constant_number(constant, &number) && number == overflow->result;
    if (lines && !exact)
        return NO_FIT;
    if ((lines || !exact) && drops_between(unit->program, use, overflow->position))
        return NO_FIT;
    uint32_t columns = (uint32_t)llabs((int64_t)use.column - overflow->position.column);
    return (lines * 2 + !exact) << COLUMN_BITS | MIN(columns, (1U << COLUMN_BITS) - 1);
}

static void offer(Unit *unit, LLVMValueRef inst)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);
    if (!location || LLVMGetMetadata(inst, unit->no_sanitize))
        return;
    IrPosition use = {source_file(unit, LLVMDIScopeGetFile(LLVMDILocationGetScope(location))),
                      LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location)};
    for (int i = 0; i < LLVMGetNumOperands(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (!LLVMIsAConstantInt(operand) && !LLVMIsAConstantFP(operand))
            continue;
        VEC_EACH(overflow, &unit->overflows) {
            uint32_t offered = distance(unit, overflow, operand, use);
            if (offered >= overflow->distance)
                continue;
            overflow->distance = offered;
            overflow->user = LLVMIsAPHINode(inst)
                                 ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(inst, i))
                                 : inst;
        }
    }
}

static void find_users(Unit *unit)
{
    LLVMValueRef function = unit->overflows.count ? LLVMGetFirstFunction(unit->module) : NULL;
    for (; function; function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst;
                 inst = LLVMGetNextInstruction(inst))
                offer(unit, inst);
}

void warnings_read(Unit *unit)
{
    VEC_EACH(warning, unit->warnings) {
        IrPosition position = {source_file_at(unit, warning->path), warning->line, warning->column};
        if (warning->kind == WARNING_UNREACHABLE)
            vec_push(&unit->program->dropped, position);
        else
            vec_push(&unit->overflows, (Overflow){position, warning->result, NULL, NO_FIT});
    }
    find_users(unit);
}

void warnings_mark(Body *body, LLVMValueRef inst)
{
    IrPosition own = body->here.position;
    VEC_EACH(overflow, &body->unit->overflows) {
        if (overflow->user != inst)
            continue;
        body->here.position = overflow->position;
        emit_mark(body, IR_MARK_OVERFLOW, NULL, 0);
    }
    body->here.position = own;
}
