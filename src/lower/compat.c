/* LLVM 19 can only show debug records as intrinsics; LLVM 22 has only the records. */
#include "lower/compat.h"

#include <llvm-c/DebugInfo.h>

#if LLVM_VERSION_MAJOR >= 22

void compat_prepare(LLVMModuleRef module)
{
    (void)module;
}

bool compat_read_notes(LLVMValueRef inst, uint32_t origin, DebugNotes *notes)
{
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(inst); record;
         record = LLVMGetNextDbgRecord(record)) {
        LLVMDbgRecordKind kind = LLVMDbgRecordGetKind(record);
        if (kind == LLVMDbgRecordLabel)
            continue;
        DebugNote note = {
            .variable = LLVMDbgVariableRecordGetVariable(record),
            .expression = LLVMDbgVariableRecordGetExpression(record),
            .location = LLVMDbgRecordGetDebugLoc(record),
            .value = LLVMDbgVariableRecordGetValue(record, 0),
            .is_address = kind == LLVMDbgRecordDeclare,
            .origin = origin,
        };
        vec_push(notes, note);
    }
    return false;
}

/* In `p->f()`, the load of the member has the position of the call, but its address has its own. */
LLVMMetadataRef compat_location(LLVMValueRef inst)
{
    LLVMUseRef use = LLVMIsALoadInst(inst) ? LLVMGetFirstUse(inst) : NULL;
    LLVMValueRef call = use ? LLVMGetUser(use) : NULL;
    bool loads_callee = (LLVMIsACallInst(call) || LLVMIsAInvokeInst(call)) &&
                        LLVMGetCalledValue(call) == inst &&
                        LLVMIsAGetElementPtrInst(LLVMGetOperand(inst, 0));
    return LLVMInstructionGetDebugLoc(loads_callee ? LLVMGetOperand(inst, 0) : inst);
}

LLVMValueRef compat_case_value(LLVMValueRef inst, unsigned successor)
{
    return LLVMGetSwitchCaseValue(inst, successor);
}

#else

#define ASSIGN_ADDRESS 4 /* Which argument of llvm.dbg.assign that is. */

void compat_prepare(LLVMModuleRef module)
{
    LLVMSetIsNewDbgInfoFormat(module, false);
}

static LLVMValueRef wrapped_value(LLVMValueRef wrapper)
{
    LLVMValueRef value = NULL;
    if (LLVMIsAValueAsMetadata(wrapper))
        LLVMGetMDNodeOperands(wrapper, &value);
    return value;
}

bool compat_read_notes(LLVMValueRef inst, uint32_t origin, DebugNotes *notes)
{
    if (!LLVMIsADbgInfoIntrinsic(inst))
        return false;
    if (!LLVMIsADbgVariableIntrinsic(inst))
        return true;
    DebugNote note = {
        .variable = LLVMValueAsMetadata(LLVMGetOperand(inst, 1)),
        .expression = LLVMValueAsMetadata(LLVMGetOperand(inst, 2)),
        .location = LLVMInstructionGetDebugLoc(inst),
        .value = wrapped_value(LLVMGetOperand(inst, 0)),
        .is_address = LLVMIsADbgDeclareInst(inst) != NULL,
        .origin = origin,
    };
    if (LLVMGetNumArgOperands(inst) > ASSIGN_ADDRESS) {
        LLVMValueRef address = wrapped_value(LLVMGetOperand(inst, ASSIGN_ADDRESS));
        if (LLVMIsAAllocaInst(address)) {
            note.value = address;
            note.is_address = true;
        }
    }
    vec_push(notes, note);
    return true;
}

LLVMMetadataRef compat_location(LLVMValueRef inst)
{
    return LLVMInstructionGetDebugLoc(inst);
}

LLVMValueRef compat_case_value(LLVMValueRef inst, unsigned successor)
{
    return LLVMGetOperand(inst, 2 * successor);
}

#endif
