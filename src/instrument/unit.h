/* Adds the hooks of runtime/hooks.h to one unit's LLVM module.
 *
 * The linked IR decides what is recorded, and IrInst.origin and IrBlock.origin say where. */
#ifndef WHITHER_INSTRUMENT_UNIT_H
#define WHITHER_INSTRUMENT_UNIT_H

#include "ir/ir.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef struct {
    const IrProgram *program;
    uint32_t index; /* As IrFunction.unit has it. */
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTypeRef nothing, byte, half, word, pointer; /* void, i8, i32, i64 and ptr. */
} Probed;

void unit_instrument(const IrProgram *program, uint32_t index, LLVMModuleRef module);

void function_instrument(Probed *unit, LLVMValueRef function, IrFunctionId id);

/* Calls a function by name where the builder stands; its type follows from the arguments. */
LLVMValueRef probed_call(Probed *unit, const char *name, LLVMTypeRef result,
                         LLVMValueRef *arguments, unsigned count);

#define HOOK(unit, name, ...)                                                          \
    probed_call(unit, "whither_" name, (unit)->nothing, (LLVMValueRef[]){__VA_ARGS__}, \
                G_N_ELEMENTS(((LLVMValueRef[]){__VA_ARGS__})))

/* A new variable that only this unit sees. */
LLVMValueRef probed_global(Probed *unit, LLVMValueRef value);

static inline LLVMValueRef probed_word(const Probed *unit, uint64_t number)
{
    return LLVMConstInt(unit->word, number, false);
}

static inline LLVMValueRef probed_half(const Probed *unit, uint32_t number)
{
    return LLVMConstInt(unit->half, number, false);
}

static inline uint64_t probed_size(const Probed *unit, LLVMTypeRef type)
{
    return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(unit->module), type);
}

#endif
