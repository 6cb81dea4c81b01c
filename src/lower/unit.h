/* The state of lowering one module, and the steps that concern the module as a whole.
 * Private to this folder. */
#ifndef WHITHER_LOWER_UNIT_H
#define WHITHER_LOWER_UNIT_H

#include "base/map.h"
#include "lower/lower.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

/* Constants are lowered by recursion; a module that nests them deeper is refused. */
#define CONSTANT_DEPTH_LIMIT 1000

typedef struct {
    LLVMMetadataRef node;
    IrTypeId id;
} PendingType;

/* The kinds of LLVM's attributes, which it only gives out by name. */
typedef struct {
    unsigned by_value, struct_return, returns_twice, no_return, memory, naked;
} AttributeKinds;

/* Arithmetic on constants that wrapped, and the best guess so far at what uses its result. */
typedef struct {
    IrPosition position;
    int64_t result;
    LLVMValueRef user;
    uint32_t distance;
} Overflow;

typedef struct {
    IrProgram *program;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMMetadataRef empty_expression;
    AttributeKinds attributes;
    IrFileId input;      /* Stands in where there is no debug information. */
    const char *refusal; /* The first reason why the result must not be used. */

    Map texts;                          /* By hash. */
    Map files_by_path, symbols_by_name; /* By IrText. */
    Map files, scopes, types, symbols;  /* By LLVM's address. */
    VEC(PendingType) pending_types;
    LLVMMetadataRef read_node;
    VEC(LLVMValueRef) node_operands; /* Those of `read_node`. */

    const Warnings *warnings; /* Null unless the module has checks that become marks. */
    unsigned no_sanitize;     /* The kind of metadata on their instructions. */
    Map hidden;               /* Their globals, by LLVM's address. */
    VEC(Overflow) overflows;
} Unit;

/* The class and width of a value. */
typedef struct {
    IrClass class;
    uint32_t bits;
} Shape;

static inline uint64_t address_key(const void *pointer)
{
    return (uintptr_t)pointer;
}

/* ---- unit.c ---- */

void unit_init(Unit *unit, LLVMModuleRef module, const char *name);
void unit_clear(Unit *unit); /* Leaves the program and the module. */

/* Lowering goes on with some stand-in, and fails at the end. */
void unit_refuse(Unit *unit, const char *reason);

IrText unit_text(Unit *unit, const char *text, size_t length);
IrText unit_find_text(const Unit *unit, const char *text, size_t length); /* Zero if new. */

/* The distance between array elements of the type; zero if it has no size. */
uint64_t unit_size_of(Unit *unit, LLVMTypeRef type);
Shape unit_shape_of(Unit *unit, LLVMTypeRef type);

/* For structs, arrays and vectors. */
uint64_t element_count(LLVMTypeRef type);
LLVMTypeRef element_type(LLVMTypeRef type, unsigned index);
uint64_t unit_element_offset(Unit *unit, LLVMTypeRef type, unsigned index);
bool unit_has_byte_elements(Unit *unit, LLVMTypeRef type); /* False for a vector of bits. */

const char *value_name(LLVMValueRef value);

/* Whether `constant` is an integer that `*number` holds when sign-extended. */
bool constant_number(LLVMValueRef constant, int64_t *number);

/* ---- source.c ---- */

/* Null where the node has no such operand. */
LLVMValueRef source_operand(Unit *unit, LLVMMetadataRef node, unsigned index);
LLVMMetadataRef source_child(Unit *unit, LLVMMetadataRef node, unsigned index);
IrText source_string(Unit *unit, LLVMMetadataRef node, unsigned index);

/* The items of a tuple, which may be null; the caller frees the array. */
LLVMMetadataRef *source_list(Unit *unit, LLVMMetadataRef tuple, unsigned *count);

IrFileId source_file_at(Unit *unit, const char *path);
IrFileId source_file(Unit *unit, LLVMMetadataRef file);
IrScopeId source_scope(Unit *unit, LLVMMetadataRef scope);
LLVMMetadataRef source_subprogram(Unit *unit, LLVMMetadataRef scope); /* Null at file scope. */

/* The name, type and position of a local or global variable. */
IrVariable source_variable(Unit *unit, LLVMMetadataRef variable);

/* ---- types.c ---- */

IrTypeId types_lower(Unit *unit, LLVMMetadataRef type);

/* ---- symbols.c ---- */

void symbols_lower(Unit *unit);

static inline IrSymbolId symbols_find(const Unit *unit, LLVMValueRef global)
{
    return map_get(&unit->symbols, address_key(global));
}

/* Appends the symbols whose names are words of the assembly text. */
void symbols_named_by(const Unit *unit, const char *text, size_t length, IdVec *found);

/* ---- marker_symbols.c ---- */

void marker_symbols_hide(Unit *unit);

/* ---- warnings.c ---- */

void warnings_read(Unit *unit);

/* ---- image.c ---- */

/* Sets the bytes and relocations of a variable. */
void image_lower(Unit *unit, IrSymbolId symbol, LLVMValueRef initializer);

/* ---- function.c ---- */

void functions_lower(Unit *unit);

#endif
