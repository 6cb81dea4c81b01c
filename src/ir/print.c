/* An instruction reads `%3 = i32 load %2 [access]`: result, class, operation, operands, flags. */
#include "ir/print.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const IrProgram *program;
    const char *const *symbols;
    GString *to;
} Printer;

static const char *op_name(uint32_t op)
{
    static const char *const names[IR_OP_COUNT] = {
        [IR_NOP] = "nop",
        [IR_PARAM] = "param",
        [IR_CONST] = "const",
        [IR_ANY] = "any",
        [IR_UNDEF] = "undef",
        [IR_ADDRESS] = "address",
        [IR_SLOT] = "slot",
        [IR_ASSIGN] = "assign",
        [IR_PHI] = "phi",
        [IR_SELECT] = "select",
        [IR_EXPECT] = "expect",
        [IR_OFFSET] = "offset",
        [IR_INDEX] = "index",
        [IR_ADD] = "add",
        [IR_SUB] = "sub",
        [IR_MUL] = "mul",
        [IR_SDIV] = "sdiv",
        [IR_UDIV] = "udiv",
        [IR_SREM] = "srem",
        [IR_UREM] = "urem",
        [IR_SHL] = "shl",
        [IR_LSHR] = "lshr",
        [IR_ASHR] = "ashr",
        [IR_AND] = "and",
        [IR_OR] = "or",
        [IR_XOR] = "xor",
        [IR_COMPARE] = "compare",
        [IR_FADD] = "fadd",
        [IR_FSUB] = "fsub",
        [IR_FMUL] = "fmul",
        [IR_FDIV] = "fdiv",
        [IR_FNEG] = "fneg",
        [IR_FCOMPARE] = "fcompare",
        [IR_TRUNC] = "trunc",
        [IR_ZEXT] = "zext",
        [IR_SEXT] = "sext",
        [IR_TO_INT] = "to_int",
        [IR_TO_POINTER] = "to_pointer",
        [IR_FLOAT_TO_SIGNED] = "float_to_signed",
        [IR_FLOAT_TO_UNSIGNED] = "float_to_unsigned",
        [IR_SIGNED_TO_FLOAT] = "signed_to_float",
        [IR_UNSIGNED_TO_FLOAT] = "unsigned_to_float",
        [IR_FLOAT_RESIZE] = "float_resize",
        [IR_BITCAST] = "bitcast",
        [IR_EXTRACT] = "extract",
        [IR_INSERT] = "insert",
        [IR_OPAQUE] = "opaque",
        [IR_MARK] = "mark",
        [IR_LOAD] = "load",
        [IR_STORE] = "store",
        [IR_COPY] = "copy",
        [IR_FILL] = "fill",
        [IR_EXCHANGE] = "exchange",
        [IR_CAS] = "cas",
        [IR_FENCE] = "fence",
        [IR_LIVE] = "live",
        [IR_DEAD] = "dead",
        [IR_VA_START] = "va_start",
        [IR_VA_ARG] = "va_arg",
        [IR_ASM] = "asm",
        [IR_CALL] = "call",
        [IR_JUMP] = "jump",
        [IR_BRANCH] = "branch",
        [IR_SWITCH] = "switch",
        [IR_RETURN] = "return",
        [IR_UNREACHABLE] = "unreachable",
    };
    g_assert(op < IR_OP_COUNT && names[op]);
    return names[op];
}

bool ir_is_printed_inline(const IrInst *inst)
{
    return inst->op == IR_CONST || inst->op == IR_ADDRESS || inst->op == IR_NOP;
}

uint32_t ir_block_number(const IrProgram *program, IrBlockId block)
{
    return block - ir_function(program, ir_block(program, block)->function)->blocks.first;
}

static void print_constant(const IrInst *inst, GString *to)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double real;
    memcpy(&real, &inst->number, sizeof real);
    if (inst->class == IR_FLOAT)
        g_string_append(to, g_ascii_dtostr(digits, sizeof digits, real));
    else if (inst->class == IR_POINTER && !inst->number)
        g_string_append(to, "null");
    else if (inst->class == IR_POINTER)
        g_string_append_printf(to, "0x%" PRIx64, (uint64_t)inst->number);
    else
        g_string_append_printf(to, "%" PRId64, inst->number);
}

static void print_value(const Printer *printer, IrValue value)
{
    const IrProgram *program = printer->program;
    const IrInst *inst = ir_inst(program, value);
    if (inst->op == IR_CONST)
        print_constant(inst, printer->to);
    else if (inst->op == IR_ADDRESS)
        g_string_append_printf(printer->to, "@%s", printer->symbols[inst->detail]);
    else
        g_string_append_printf(
            printer->to, "%%%u",
            value - ir_function(program, ir_function_of(program, value))->insts.first);
}

static void print_block(const Printer *printer, const char *before, uint32_t edge)
{
    g_string_append_printf(printer->to, "%sb%u", before,
                           ir_block_number(printer->program, printer->program->edges.items[edge]));
}

static void print_class(const IrInst *inst, GString *to)
{
    if (inst->class == IR_POINTER)
        g_string_append(to, "ptr ");
    else if (inst->class == IR_BYTES)
        g_string_append_printf(to, "bytes%u ", ir_size(inst));
    else
        g_string_append_printf(to, "%c%u ", inst->class == IR_INT ? 'i' : 'f', inst->bits);
}

/* What stands between the operation and its operands. */
static void print_variant(const Printer *printer, const IrInst *inst)
{
    static const char *const relations[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                            "sge", "ult", "ule", "ugt", "uge"};
    static const char *const outcomes[] = {"equal", "greater", "less", "unordered"};
    if (inst->op == IR_COMPARE)
        g_string_append_printf(printer->to, ".%s", relations[inst->detail]);
    else if (inst->op == IR_EXCHANGE)
        g_string_append_printf(printer->to, ".%s", op_name(inst->detail));
    else if (inst->op == IR_ASM)
        g_string_append_printf(printer->to, " \"%s\"", ir_text(printer->program, inst->detail));
    for (size_t i = 0; inst->op == IR_FCOMPARE && i < G_N_ELEMENTS(outcomes); i++)
        if (inst->detail >> i & 1)
            g_string_append_printf(printer->to, ".%s", outcomes[i]);
}

static void print_operands(const Printer *printer, const IrInst *inst)
{
    const IrBlock *block = ir_block(printer->program, inst->block);
    for (uint32_t i = 0; i < inst->operands.count; i++) {
        g_string_append(printer->to, i ? ", " : " ");
        print_value(printer, ir_operand(printer->program, inst, i));
        if (inst->op == IR_PHI)
            print_block(printer, " from ", block->predecessors.first + i);
    }
}

static void print_successors(const Printer *printer, const IrInst *inst)
{
    IrRange successors = ir_block(printer->program, inst->block)->successors;
    uint32_t plain = inst->op == IR_SWITCH ? 1 : successors.count;
    for (uint32_t i = 0; i < plain; i++)
        print_block(printer, i ? ", " : " to ", successors.first + i);
    for (int64_t i = 0; inst->op == IR_SWITCH && i < inst->number; i++) {
        IrCase choice = printer->program->cases.items[inst->detail + i];
        g_string_append_printf(printer->to, ", %" PRId64, choice.value);
        print_block(printer, ": ", successors.first + choice.successor);
    }
}

static void print_mark(const Printer *printer, const IrInst *inst)
{
    static const char *const marks[] = {
        [IR_MARK_CONVERSION] = "conversion", [IR_MARK_INDEX] = "index",
        [IR_MARK_DIVISION] = "division",     [IR_MARK_SHIFT] = "shift",
        [IR_MARK_OVERFLOW] = "overflow",     [IR_MARK_NARROWING] = "narrowing",
    };
    g_string_append_printf(printer->to, "%s %s", inst->operands.count ? "," : "",
                           marks[inst->detail]);
    if (inst->detail == IR_MARK_CONVERSION)
        g_string_append_printf(printer->to, " to %c%" PRId64, inst->number < 0 ? 'i' : 'u',
                               ABS(inst->number));
    else if (inst->detail == IR_MARK_INDEX)
        g_string_append_printf(printer->to, " below %" PRId64, inst->number);
}

static void print_details(const Printer *printer, const IrInst *inst)
{
    const char *comma = inst->operands.count ? "," : "";
    switch (inst->op) {
    case IR_PARAM:
    case IR_EXPECT:
    case IR_EXTRACT:
    case IR_INSERT:
    case IR_OFFSET:
        g_string_append_printf(printer->to, "%s %" PRId64, comma, inst->number);
        break;
    case IR_SLOT:
    case IR_INDEX:
    case IR_VA_START:
        g_string_append_printf(printer->to, "%s size %" PRId64, comma, inst->number);
        break;
    case IR_MARK:
        print_mark(printer, inst);
        break;
    case IR_JUMP:
    case IR_BRANCH:
    case IR_SWITCH:
        print_successors(printer, inst);
        break;
    default:
        break;
    }
    if (inst->op == IR_OFFSET && inst->detail == IR_OPEN_EXTENT)
        g_string_append(printer->to, ", open array");
    else if (inst->op == IR_OFFSET && inst->detail)
        g_string_append_printf(printer->to, ", array of %u bytes", inst->detail);
}

static void print_flags(uint32_t flags, const char *const *names, size_t count, GString *to)
{
    for (size_t i = 0; i < count; i++)
        if (flags >> i & 1)
            g_string_append_printf(to, " [%s]", names[i]);
}

void ir_print_inst(const IrProgram *program, const char *const *symbols, IrValue value, GString *to)
{
    static const char *const flags[] = {"access",   "access from", "volatile", "atomic",
                                        "signed",   "step",        "bytewise", "returns twice",
                                        "by value", "clobbers",    "blank",    "partial"};
    const Printer printer = {program, symbols, to};
    const IrInst *inst = ir_inst(program, value);
    if (inst->class != IR_VOID) {
        print_value(&printer, value);
        g_string_append(to, " = ");
        print_class(inst, to);
    }
    g_string_append(to, op_name(inst->op));
    print_variant(&printer, inst);
    print_operands(&printer, inst);
    print_details(&printer, inst);
    bool has_variable =
        inst->op == IR_SLOT || inst->op == IR_ASSIGN || inst->op == IR_PHI || inst->op == IR_UNDEF;
    if (has_variable && program->variables.items[inst->detail].name)
        g_string_append_printf(to, " (%s)",
                               ir_text(program, program->variables.items[inst->detail].name));
    print_flags(inst->flags, flags, G_N_ELEMENTS(flags), to);
}

void ir_print_symbol(const IrProgram *program, const char *const *symbols, IrSymbolId id,
                     GString *to)
{
    static const char *const linkages[] = {"declared ",  "inline ", "weak ",
                                           "tentative ", "",        "static "};
    static const char *const flags[] = {"constant",    "string",     "unnamed",   "thread-local",
                                        "constructor", "destructor", "interrupt", "kept",
                                        "optional",    "system",     "noreturn",  "resolver"};
    const IrSymbol *symbol = ir_symbol(program, id);
    bool function = symbol->flags & IR_SYMBOL_FUNCTION;
    g_string_append_printf(to, "%s%s @%s", linkages[symbol->linkage],
                           function ? "function" : "variable", symbols[id]);
    if (symbol->size)
        g_string_append_printf(to, ", size %" PRIu64, symbol->size);
    if (symbol->alias)
        g_string_append_printf(to, ", alias of @%s", symbols[symbol->alias]);
    print_flags(symbol->flags >> 1, flags, G_N_ELEMENTS(flags), to);
    IR_EACH(at, symbol->relocations) {
        const IrRelocation *relocation = &program->relocations.items[at];
        g_string_append_printf(to, ", +%" PRIu64 ": %s%s%s", relocation->offset,
                               relocation->exact ? "" : "from ", relocation->target ? "@" : "",
                               symbols[relocation->target]);
        if (relocation->addend || !relocation->target)
            g_string_append_printf(to, "%+" PRId64, relocation->addend);
    }
}
