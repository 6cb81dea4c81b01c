/* What differs between the versions of LLVM, and where its debug nodes keep their operands. */
#ifndef WHITHER_LOWER_COMPAT_H
#define WHITHER_LOWER_COMPAT_H

#include "base/vec.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

enum {
    DI_SCOPE_PARENT = 1,
    DI_VARIABLE_NAME = 1,
    DI_VARIABLE_TYPE = 3,
    DI_SUBPROGRAM_NAME = 2,
    DI_SUBPROGRAM_TYPE = 4,
    DI_SUBPROGRAM_LOCALS = 7,
    DI_SUBRANGE_COUNT = 0,
#if LLVM_VERSION_MAJOR >= 21
    DI_TYPE_BASE = 5, /* For a function's type, the tuple of its result and parameters. */
    DI_TYPE_ELEMENTS = 6,
#else
    DI_TYPE_BASE = 3, /* For a function's type, the tuple of its result and parameters. */
    DI_TYPE_ELEMENTS = 4,
#endif
};

/* What a debug record or intrinsic says about a variable. */
typedef struct {
    LLVMMetadataRef variable, expression, location;
    LLVMValueRef value; /* Null unless it is a single value. */
    bool is_address;    /* The variable is in memory at `value`. */
    uint32_t origin;    /* Of the instruction that it precedes. */
} DebugNote;

typedef VEC(DebugNote) DebugNotes;

/* Makes the module's debug notes readable. */
void compat_prepare(LLVMModuleRef module);

/* Appends the notes that come with `inst`. Returns whether it is nothing but debug information. */
bool compat_read_notes(LLVMValueRef inst, uint32_t origin, DebugNotes *notes);

/* Where LLVM 19 places the instruction; stored profiles name it by that. May be null. */
LLVMMetadataRef compat_location(LLVMValueRef inst);

/* The value that leads to a switch's successor, which is not the default at zero. */
LLVMValueRef compat_case_value(LLVMValueRef inst, unsigned successor);

#endif
