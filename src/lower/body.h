/* The state of lowering one function, and the steps that concern its instructions.
 * Private to this folder.
 *
 * Blocks are lowered in reverse postorder, so every operand but a phi's is known before its use.
 * A draft block's ID is its LLVM block's place in the layout, which is also its origin. Blocks that
 * a sanitizer's checks split or add count as the one that they came from. */
#ifndef WHITHER_LOWER_BODY_H
#define WHITHER_LOWER_BODY_H

#include "ir/build.h"
#include "lower/compat.h"
#include "lower/unit.h"

/* What an address is based on, which decides whether using it is an access through a pointer. */
typedef enum {
    BASE_POINTER,
    BASE_VARIABLE,
    BASE_VA_LIST,   /* The members of a va_list. */
    BASE_ARGUMENTS, /* The memory that a va_list points to. */
} Base;

typedef struct {
    IrValue value;
    Base base;
} Lowered;

typedef struct {
    LLVMBasicBlockRef block;
    LLVMValueRef end; /* The terminator, or an earlier trap. */
    uint32_t first_origin, first_note;
    uint32_t successor_of, successor_index; /* Where it was last listed as a successor. */
    LLVMValueRef incoming;                  /* What it gives to the phi at hand. */
} SourceBlock;

typedef struct {
    LLVMValueRef phi;
    IrValue value;
} OpenPhi;

typedef struct {
    Unit *unit;
    Draft draft;
    Map intrinsics; /* By callee, for the whole module. */
    IdVec operands; /* A stack, for instructions that have many. */

    LLVMValueRef function;
    IrFunction result;
    IrPosition start;     /* Of the function. */
    IrScopeId root_scope; /* Likewise. */
    VEC(SourceBlock) blocks;
    VEC(OpenPhi) phis;
    VEC(Lowered) lowered;
    DebugNotes notes;
    IdVec note_variables;  /* One per note; zero for the compiler's own variables. */
    Map block_ids, values; /* By LLVM's address; the latter into `lowered`. */
    Map homes;             /* The variable at an alloca or parameter. */
    Map second_results;    /* Of pairs that are never used whole. */
    Map check_parts;       /* The instructions of the sanitizers' checks. */
    IrValue cleanup_slot;
    bool returns_twice;
    bool checks_shifted_bits;  /* The sanitizer's check at hand is of a signed left shift. */
    LLVMValueRef signed_shift; /* The last such shift. */
    unsigned depth;            /* Of the constant at hand. */
    struct {
        LLVMMetadataRef node;
        IrFileId file;
        IrScopeId scope;
    } recent; /* The last scope met, which the next instruction tends to share. */

    /* Each new instruction takes its block, position, scope and origin from here. */
    IrInst here;
} Body;

#define NO_RESULT ((Shape){IR_VOID, 0})
#define TRUTH ((Shape){IR_INT, 1})

/* ---- values.c ---- */

IrValue emit_list(Body *body, IrOp op, Shape shape, const IrValue *operands, uint32_t count);

#define emit(body, op, shape, ...)                             \
    emit_list(body, op, shape, (const IrValue[]){__VA_ARGS__}, \
              sizeof((const IrValue[]){__VA_ARGS__}) / sizeof(IrValue))

/* Takes as operands what was pushed since the stack had `mark` items. */
IrValue emit_pushed(Body *body, IrOp op, Shape shape, uint32_t mark);
void push_operand(Body *body, IrValue value);

/* Pushes those of the first `count` operands that are data. */
void push_operands_of(Body *body, LLVMValueRef user, unsigned count);

IrValue emit_leaf(Body *body, IrOp op, Shape shape, int64_t number);
IrValue emit_address(Body *body, IrSymbolId symbol);
IrValue emit_insert(Body *body, IrValue whole, IrValue part, uint64_t offset);
IrValue emit_resize(Body *body, IrValue integer, uint32_t bits, bool is_signed);
IrValue emit_to_int(Body *body, IrValue pointer);
IrValue emit_to_pointer(Body *body, IrValue integer);
IrValue emit_compare(Body *body, IrRelation relation, IrValue left, IrValue right);

/* Returns the value of `inst`, a struct of the two results; or just the first, if the struct is
 * only taken apart. */
IrValue emit_pair(Body *body, LLVMValueRef inst, IrValue first, IrValue second);

void define_value(Body *body, LLVMValueRef value, Lowered lowered);

/* A constant that is not a leaf is computed anew at each use. */
Lowered lower_value(Body *body, LLVMValueRef value);

/* The value is zero if it has not been lowered. */
static inline Lowered find_value(const Body *body, LLVMValueRef value)
{
    return body->lowered.items[map_get(&body->values, address_key(value))];
}

static inline IrValue operand_of(Body *body, LLVMValueRef user, unsigned index)
{
    return lower_value(body, LLVMGetOperand(user, index)).value;
}

static inline IrInst *inst_at(const Body *body, IrValue value)
{
    return draft_inst(&body->draft, value);
}

static inline Shape shape_at(const Body *body, IrValue value)
{
    return (Shape){inst_at(body, value)->class, inst_at(body, value)->bits};
}

static inline Shape shape_of(Body *body, LLVMValueRef value)
{
    return unit_shape_of(body->unit, LLVMTypeOf(value));
}

static inline Shape word_shape(const Body *body, IrClass class)
{
    return (Shape){class, body->unit->program->pointer_size * 8};
}

static inline Lowered plain(IrValue value)
{
    return (Lowered){value, BASE_POINTER};
}

static inline uint16_t access_flag(Lowered address)
{
    return address.base == BASE_POINTER ? IR_ACCESS : 0;
}

/* ---- operations.c ---- */

/* An instruction that is neither a phi nor a terminator, or a constant expression. */
Lowered lower_operation(Body *body, LLVMValueRef user, LLVMOpcode opcode);

/* ---- memory.c ---- */

Lowered lower_alloca(Body *body, LLVMValueRef inst);
Lowered lower_gep(Body *body, LLVMValueRef gep);
Lowered lower_load(Body *body, LLVMValueRef inst);
void lower_store(Body *body, LLVMValueRef inst);
IrValue lower_exchange(Body *body, LLVMValueRef inst);
IrValue lower_compare_exchange(Body *body, LLVMValueRef inst);
IrValue emit_slot(Body *body, uint64_t size, IrVariableId variable, IrValue count);

/* ---- calls.c ---- */

bool is_probe(LLVMValueRef value);
Lowered lower_call(Body *body, LLVMValueRef call);

/* ---- intrinsics.c ---- */

bool is_trap(Body *body, LLVMValueRef inst);
Lowered lower_intrinsic(Body *body, LLVMValueRef call, LLVMValueRef callee);
void emit_va_start(Body *body, IrValue list);
uint32_t va_list_size(const Body *body);

/* ---- markers.c ---- */

/* Fills `check_parts`. */
void markers_find(Body *body);

/* Whether the instruction belongs to a sanitizer's check. */
bool markers_own(const Body *body, LLVMValueRef inst);

/* What follows `inst` in its block, which goes on behind a check's branch. Null at the end. */
LLVMValueRef markers_next(const Body *body, LLVMValueRef inst);

/* Emits what the check that ends in `branch` tells. */
void markers_lower(Body *body, LLVMValueRef branch);

/* The result of `truncation`; zero unless only a check makes clang emit it. */
IrValue markers_narrow_step(Body *body, LLVMValueRef truncation);

void emit_mark(Body *body, IrMark mark, const IrValue *operands, uint32_t count);

/* ---- warnings.c ---- */

/* Marks the overflows whose results `inst` uses. */
void warnings_mark(Body *body, LLVMValueRef inst);

/* ---- variables.c ---- */

/* Adds the variables that the notes describe or, if there are none, that allocas are named for. */
void variables_declare(Body *body);

/* Says with an IR_ASSIGN which value an optimised variable has from here on. */
void variables_follow_note(Body *body, uint32_t note);

#endif
