/* The program as every analysis sees it: SSA in flat arrays, with the source's names and types.
 *
 * One structure holds a single unit or the linked whole. IDs index its arrays; item zero of each
 * array is a blank that stands for "none". It holds no pointers, so it can be written as it is.
 * Instructions and blocks of one function are contiguous, blocks are in reverse postorder, and
 * every block can be reached from the first. */
#ifndef WHITHER_IR_IR_H
#define WHITHER_IR_IR_H

#include "base/vec.h"

/* Padding would put stray bytes into what is written, so it is spelt out as `spare` members. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"

typedef uint32_t IrText; /* Offset of a NUL-terminated string; zero is "". */
typedef uint32_t IrFileId;
typedef uint32_t IrTypeId;
typedef uint32_t IrScopeId;
typedef uint32_t IrVariableId;
typedef uint32_t IrSymbolId;
typedef uint32_t IrFunctionId;
typedef uint32_t IrBlockId;
typedef uint32_t IrValue; /* An instruction, and its result. */

typedef struct {
    uint32_t first, count;
} IrRange;

#define IR_EACH(id, range) \
    for (uint32_t id = (range).first; id < (range).first + (range).count; id++)

/* ---- The source ---- */

typedef struct {
    IrText path; /* Absolute and canonical, or as recorded where it has no folder. */
    bool system; /* A header of the system or the compiler. */
    uint8_t spare[3];
} IrFile;

/* Without debug information, `file` is the input file and `line` is zero. */
typedef struct {
    IrFileId file;
    uint32_t line, column;
} IrPosition;

typedef enum {
    IR_TYPE_VOID,
    IR_TYPE_SIGNED, /* Enumerations are their underlying integer. */
    IR_TYPE_UNSIGNED,
    IR_TYPE_BOOL,
    IR_TYPE_FLOAT,
    IR_TYPE_POINTER,
    IR_TYPE_ARRAY, /* One dimension; `base` holds the next. */
    IR_TYPE_STRUCT,
    IR_TYPE_UNION,
    IR_TYPE_FUNCTION,
    IR_TYPE_TYPEDEF,
    IR_TYPE_CONST,
    IR_TYPE_VOLATILE,
    IR_TYPE_ATOMIC,
    IR_TYPE_OTHER,
} IrTypeKind;

/* Types name things for people. No analysis trusts them to say how memory is used. */
typedef struct {
    uint32_t kind; /* IrTypeKind */
    IrText name;
    IrTypeId base; /* Pointee, element, result, or what is qualified or renamed. */
    IrRange members;
    IrRange parameters; /* Of a function, in `members`. One without a type stands for any more. */
    uint32_t spare;
    uint64_t size; /* Bytes; zero if incomplete or set at run time. */
} IrType;

typedef struct {
    IrText name; /* Empty for an anonymous struct or union. */
    IrTypeId type;
    uint64_t bit_offset;
    uint32_t bit_size; /* Zero unless a bit-field. */
    uint32_t spare;
} IrMember;

/* A function body or a block inside it. */
typedef struct {
    IrScopeId parent;
} IrScope;

/* A local variable or parameter, whether it lives in a slot or in SSA values. */
typedef struct {
    IrText name;
    IrTypeId type;
    IrScopeId scope;
    IrPosition position;
    uint32_t parameter; /* Counted from one; zero for other locals. */
    IrValue slot;       /* Zero if it was promoted to SSA values. */
} IrVariable;

/* ---- Instructions ---- */

typedef enum {
    IR_VOID,
    IR_INT,
    IR_POINTER,
    IR_FLOAT,
    IR_BYTES, /* A struct, array or vector as one value, laid out as in memory. */
} IrClass;

/* Operands are in parentheses. */
typedef enum {
    IR_NOP,
    /* Leaves open the first block, parameters first and in order. */
    IR_PARAM,   /* number: index. */
    IR_CONST,   /* number: sign-extended, or a double's bits. Null is a pointer constant, and so is
                   a fixed address. For IR_BYTES only zero. */
    IR_ANY,     /* A constant that `number` cannot hold, or a label's address; never an object's. */
    IR_UNDEF,   /* No value yet. detail: the variable, if any. */
    IR_ADDRESS, /* detail: symbol. */

    IR_SLOT,   /* ([count]) Stack memory of `number` bytes, times count. detail: the variable. */
    IR_ASSIGN, /* (value) A promoted variable is set; the result is `value`. detail: the variable.
                */
    IR_PHI,    /* (one per predecessor, in their order) detail: the variable, if any. */
    IR_SELECT, /* (condition, if true, if false) */
    IR_EXPECT, /* (value) The result is `value`, which the programmer expects to be `number`. */

    IR_OFFSET, /* (pointer) plus `number` bytes. detail: if the result is the start of an array that
                  is a struct's member, its size or IR_OPEN_EXTENT; otherwise zero. */
    IR_INDEX,  /* (pointer, index) plus a signed index times `number` bytes. */

    IR_ADD,
    IR_SUB,
    IR_MUL,
    IR_SDIV,
    IR_UDIV,
    IR_SREM,
    IR_UREM,
    IR_SHL,
    IR_LSHR,
    IR_ASHR,
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_COMPARE, /* (left, right) integers or pointers. detail: IrRelation. */

    IR_FADD,
    IR_FSUB,
    IR_FMUL,
    IR_FDIV,
    IR_FNEG,
    IR_FCOMPARE, /* (left, right) detail: the IrOutcome bits for which it is true. */

    IR_TRUNC,
    IR_ZEXT,
    IR_SEXT,
    IR_TO_INT,     /* (pointer) Always at the pointer's width. */
    IR_TO_POINTER, /* (integer) Always from the pointer's width. */
    IR_FLOAT_TO_SIGNED,
    IR_FLOAT_TO_UNSIGNED,
    IR_SIGNED_TO_FLOAT,
    IR_UNSIGNED_TO_FLOAT,
    IR_FLOAT_RESIZE,
    IR_BITCAST, /* (value) The same bits, in any class. */

    IR_EXTRACT, /* (bytes) The part at byte `number`. */
    IR_INSERT,  /* (bytes, part) With the part at byte `number` replaced. */
    IR_OPAQUE,  /* (any) Some value computed from the operands alone, touching no memory.
                   detail: the MathFunction that it is, if any. */
    IR_MARK,    /* (see IrMark) A rule of C that LLVM's code does not show. It has no result and no
                   effect. detail: IrMark. */

    IR_LOAD,     /* (address) */
    IR_STORE,    /* (address, value) */
    IR_COPY,     /* (to, from, size) The ranges may overlap. */
    IR_FILL,     /* (to, byte, size) */
    IR_EXCHANGE, /* (address, value) Atomic; the result is the old content. detail: the IrOp that
                    combines old and value, IR_ASSIGN for a swap, or IR_OPAQUE. */
    IR_CAS,      /* (address, expected, desired) The result is the old content. */
    IR_FENCE,
    IR_LIVE,     /* (slot) Its scope is entered; the content is undefined. */
    IR_DEAD,     /* (slot) Its scope is left. */
    IR_VA_START, /* (list) Fills `number` bytes. detail: bit i is set if word i is a pointer to the
                    variadic arguments. */
    IR_VA_ARG,   /* (list) Only where clang does not expand it into loads. */
    IR_ASM,      /* (inputs, addresses of memory operands and of symbols that the text names)
                    Also any intrinsic with unknown effects. detail: its text. */
    IR_CALL,     /* (callee, arguments) Old C and casts let the arguments and the result differ
                    from the callee's in number, class and width. */

    /* One of these ends each block. */
    IR_JUMP,   /* To any successor: several after a computed goto, `asm goto`, or a call that may
                  unwind; that reaches successor 1 even if it never returns. */
    IR_BRANCH, /* (condition) To successor 0 if true, else 1; the two differ. */
    IR_SWITCH, /* (value) Its cases are cases[detail], and `number` of them; with no match, to
                  successor 0. */
    IR_RETURN, /* ([value]) */
    IR_UNREACHABLE, /* Also after a trap. */
    IR_OP_COUNT
} IrOp;

typedef enum {
    IR_EQ,
    IR_NE,
    IR_SLT,
    IR_SLE,
    IR_SGT,
    IR_SGE,
    IR_ULT,
    IR_ULE,
    IR_UGT,
    IR_UGE
} IrRelation;

typedef enum {
    IR_EQUAL = 1,
    IR_GREATER = 2,
    IR_LESS = 4,
    IR_UNORDERED = 8
} IrOutcome;

typedef enum {
    IR_MARK_CONVERSION, /* (integer) It is converted implicitly to `number` bits, signed ones if
                           negative. With IR_SIGNED, the integer is signed. */
    IR_MARK_INDEX,      /* (integer) It indexes an array type, and must be below `number`. With
                           IR_SIGNED, it is signed. With IR_STEP, that allows one past the end. */
    /* The compiler folded an operation on constants, which fails whenever a run gets here.
     * The operands are the two constants where they are known, and otherwise none. */
    IR_MARK_DIVISION,
    IR_MARK_SHIFT,
    IR_MARK_OVERFLOW,
    IR_MARK_NARROWING,
} IrMark;

/* The array ends its struct, so the program may have allocated more of it. */
#define IR_OPEN_EXTENT UINT32_MAX

enum {
    IR_ACCESS = 1 << 0,      /* Operand 0 is used through a pointer as written in the source. */
    IR_ACCESS_FROM = 1 << 1, /* The same for operand 1 of IR_COPY. */
    IR_VOLATILE = 1 << 2,
    IR_ATOMIC = 1 << 3,
    IR_SIGNED = 1 << 4,   /* Arithmetic, or a left shift, whose signed overflow is undefined. */
    IR_STEP = 1 << 5,     /* IR_OFFSET from pointer arithmetic, not from choosing a member. */
    IR_BYTEWISE = 1 << 6, /* IR_OFFSET or IR_INDEX on a pointer to bytes. */
    IR_RETURNS_TWICE = 1 << 7, /* A call such as setjmp. Its function promotes no variable. */
    IR_BY_VALUE = 1 << 8,      /* IR_SLOT that receives a struct passed in memory: the IR_PARAM
                                  points to the caller's, and an IR_COPY at entry fills the slot. */
    IR_CLOBBERS = 1 << 9,      /* IR_ASM that may touch memory through its operands. */
    IR_BLANK = 1 << 10,        /* IR_ASM with no instructions: a barrier for the compiler. */
    IR_PARTIAL = 1 << 11,      /* IR_LOAD or IR_STORE that may skip any of its bytes. Its
                                  address may be a vector, with a pointer for each lane. */
    IR_FUSED = 1 << 12,        /* IR_FMUL whose product may reach its IR_FADD unrounded. */
    IR_PROBE = 1 << 13,        /* IR_EXPECT that only marks a pointer; `number` says which. */
};

typedef struct {
    uint8_t op;    /* IrOp */
    uint8_t class; /* IrClass of the result. */
    uint16_t flags;
    uint32_t bits; /* Width of the result. */
    IrRange operands;
    IrBlockId block;
    uint32_t detail;
    int64_t number;
    IrPosition position;
    IrScopeId scope;
    /* Which LLVM instruction of the function this came from, counted from one in layout order
     * without debug intrinsics; zero for none. For an IR_BY_VALUE slot, the parameter's index. */
    uint32_t origin;
    uint32_t spare;
} IrInst;

typedef struct {
    int64_t value; /* Sign-extended. */
    uint32_t successor;
    uint32_t spare;
} IrCase;

typedef struct {
    IrFunctionId function;
    IrRange insts;                    /* Phis, then the rest, then the terminator. */
    IrRange successors, predecessors; /* In `edges`, each block once; predecessors ascend. */
    IrBlockId dominator;              /* The immediate one; zero for the first block. */
    uint32_t origin;                  /* The LLVM block, from one; copied cleanups share it. */
} IrBlock;

typedef struct {
    IrSymbolId symbol;
    uint32_t unit; /* Index of the input that defines it. */
    IrRange blocks, insts, variables;
    uint32_t parameter_count;
    uint32_t last_line;
    uint32_t result_bits;
    uint8_t result_class; /* IrClass */
    bool variadic;
    uint8_t spare[2];
} IrFunction;

/* ---- Symbols ---- */

typedef enum {
    IR_DECLARED,  /* No definition. */
    IR_INLINE,    /* C99 inline: used only where no unit has an external definition. */
    IR_WEAK,      /* Yields to a strong or tentative definition. */
    IR_TENTATIVE, /* Common: the largest stands for all. */
    IR_STRONG,
    IR_STATIC,
} IrLinkage;

enum {
    IR_SYMBOL_FUNCTION = 1 << 0,
    IR_SYMBOL_CONSTANT = 1 << 1, /* Never written. */
    IR_SYMBOL_STRING = 1 << 2,   /* A string literal or __func__. */
    IR_SYMBOL_UNNAMED = 1 << 3, /* Made by the compiler; may share its address with an equal one. */
    IR_SYMBOL_THREAD_LOCAL = 1 << 4,
    IR_SYMBOL_CONSTRUCTOR = 1 << 5,
    IR_SYMBOL_DESTRUCTOR = 1 << 6,
    IR_SYMBOL_INTERRUPT = 1 << 7, /* Has the attribute, or such a calling convention. */
    IR_SYMBOL_KEPT = 1 << 8,      /* Marked `used`, or named by file-scope assembly. */
    IR_SYMBOL_OPTIONAL = 1 << 9,  /* Only declared, and weakly: its address may be null. */
    IR_SYMBOL_SYSTEM = 1 << 10,   /* Only declared, and known to come from a system header. */
    IR_SYMBOL_NORETURN = 1 << 11,
    IR_SYMBOL_RESOLVER = 1 << 12, /* Picks an ifunc's target, so it runs before main. */
    IR_SYMBOL_HIDDEN = 1 << 13,   /* The dynamic linker does not know its name. */
};

/* A word of a global's initial value that holds an address. */
typedef struct {
    uint64_t offset;
    uint32_t size;     /* Bytes. */
    IrSymbolId target; /* Zero for a fixed address or a label's. */
    int64_t addend;
    bool exact; /* False if the bytes are some other function of the target's address. */
    uint8_t spare[7];
} IrRelocation;

/* What the machine's type tells of a variable. A mere declaration has no other. */
typedef struct {
    uint32_t element_size; /* Bytes, within all dimensions of an array. */
    uint8_t element_class; /* IrClass */
    bool array;
    uint8_t spare[2];
} IrLayout;

typedef struct {
    IrText name;      /* As the user wrote it; for a static local, without its function. */
    IrText link_name; /* As the linker sees it. */
    IrText section;
    uint32_t unit;
    uint32_t linkage; /* IrLinkage */
    uint32_t flags;
    IrPosition position;
    IrTypeId type;
    IrSymbolId owner;      /* The function of a static local. */
    IrFunctionId function; /* The body. */
    IrSymbolId alias;      /* What it is another name for. Linking redirects every use. */
    uint32_t priority;     /* Of a constructor or destructor. */
    uint64_t size;         /* Of a variable, in bytes; zero if unknown. */
    IrRange bytes;         /* A variable's initial value; zeros follow. */
    IrRange relocations;   /* By ascending offset; inexact ones may share theirs. */
    IrLayout layout;
} IrSymbol;

/* What one unit took an external name for, where linking chose another unit's definition. */
typedef struct {
    IrSymbolId symbol;
    uint32_t unit;
    IrTypeId type;
    IrPosition position;
    uint64_t size;
    IrLayout layout;
} IrDeclaration;

#pragma GCC diagnostic pop

/* A linked program holds only the definitions that won, and each external name once. */
typedef struct {
    uint32_t pointer_size; /* Bytes. */
    bool big_endian;
    IrText triple;
    uint64_t source_digest; /* Of the text and the flags that the user gave. */
    VEC(char) text;
    VEC(IrFile) files;
    VEC(IrType) types;
    VEC(IrMember) members;
    VEC(IrScope) scopes;
    VEC(IrVariable) variables;
    VEC(IrSymbol) symbols;
    VEC(uint8_t) bytes;
    VEC(IrRelocation) relocations;
    VEC(IrFunction) functions;
    VEC(IrBlock) blocks;
    VEC(IrInst) insts;
    VEC(IrCase) cases;
    VEC(IrDeclaration) declarations; /* Linking makes them. They have no IDs, and no blank. */
    IdVec operands;                  /* IrValue */
    IdVec edges;                     /* IrBlockId */
    VEC(IrPosition)
    dropped; /* With marks: where code starts that the compiler found unreachable. */
} IrProgram;

IrProgram *ir_program_new(void);
void ir_program_free(IrProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrProgram, ir_program_free)

static inline const char *ir_text(const IrProgram *program, IrText text)
{
    return program->text.items + text;
}

static inline const IrInst *ir_inst(const IrProgram *program, IrValue value)
{
    return &program->insts.items[value];
}

static inline IrValue ir_operand(const IrProgram *program, const IrInst *inst, uint32_t index)
{
    return program->operands.items[inst->operands.first + index];
}

static inline const IrBlock *ir_block(const IrProgram *program, IrBlockId block)
{
    return &program->blocks.items[block];
}

static inline const IrFunction *ir_function(const IrProgram *program, IrFunctionId function)
{
    return &program->functions.items[function];
}

static inline const IrSymbol *ir_symbol(const IrProgram *program, IrSymbolId symbol)
{
    return &program->symbols.items[symbol];
}

static inline IrFunctionId ir_function_of(const IrProgram *program, IrValue value)
{
    return ir_block(program, ir_inst(program, value)->block)->function;
}

/* The bytes that the result takes in memory. */
static inline uint32_t ir_size(const IrInst *inst)
{
    return (inst->bits + 7) / 8;
}

/* The function that a call names, or zero if it goes through a pointer. */
static inline IrSymbolId ir_direct_callee(const IrProgram *program, const IrInst *call)
{
    const IrInst *callee = ir_inst(program, ir_operand(program, call, 0));
    return callee->op == IR_ADDRESS ? callee->detail : 0;
}

#endif
