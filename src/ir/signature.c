/* A signature is a letter for the result, then one for each operand:
 *
 *   -  nothing          i  an integer       t  a truth value, one bit wide
 *   v  any value        p  a pointer        w  an integer of the pointer's width
 *   ?  either of those  f  a float          b  bytes
 *   =  like the result  ~  like operand 0   a  a pointer, or a vector of them
 *
 * A star after the last letter stands for any number of that operand. */
#include "ir/signature.h"

static const char *const signatures[IR_OP_COUNT] = {
    [IR_PARAM] = "v",
    [IR_CONST] = "v",
    [IR_ANY] = "v",
    [IR_UNDEF] = "v",
    [IR_ADDRESS] = "p",
    [IR_SLOT] = "pw*",
    [IR_ASSIGN] = "v=",
    [IR_PHI] = "v=*",
    [IR_SELECT] = "vt==",
    [IR_EXPECT] = "?=",
    [IR_OFFSET] = "p=",
    [IR_INDEX] = "p=i",
    [IR_ADD] = "i==",
    [IR_SUB] = "i==",
    [IR_MUL] = "i==",
    [IR_SDIV] = "i==",
    [IR_UDIV] = "i==",
    [IR_SREM] = "i==",
    [IR_UREM] = "i==",
    [IR_SHL] = "i==",
    [IR_LSHR] = "i==",
    [IR_ASHR] = "i==",
    [IR_AND] = "i==",
    [IR_OR] = "i==",
    [IR_XOR] = "i==",
    [IR_COMPARE] = "tv~",
    [IR_FADD] = "f==",
    [IR_FSUB] = "f==",
    [IR_FMUL] = "f==",
    [IR_FDIV] = "f==",
    [IR_FNEG] = "f=",
    [IR_FCOMPARE] = "tf~",
    [IR_TRUNC] = "ii",
    [IR_ZEXT] = "ii",
    [IR_SEXT] = "ii",
    [IR_TO_INT] = "wp",
    [IR_TO_POINTER] = "pw",
    [IR_FLOAT_TO_SIGNED] = "if",
    [IR_FLOAT_TO_UNSIGNED] = "if",
    [IR_SIGNED_TO_FLOAT] = "fi",
    [IR_UNSIGNED_TO_FLOAT] = "fi",
    [IR_FLOAT_RESIZE] = "ff",
    [IR_BITCAST] = "vv",
    [IR_EXTRACT] = "vb",
    [IR_INSERT] = "b=v",
    [IR_OPAQUE] = "vv*",
    [IR_MARK] = "-i*",
    [IR_LOAD] = "va",
    [IR_STORE] = "-av",
    [IR_COPY] = "-ppw",
    [IR_FILL] = "-piw",
    [IR_EXCHANGE] = "vp=",
    [IR_CAS] = "vp==",
    [IR_FENCE] = "-",
    [IR_LIVE] = "-p",
    [IR_DEAD] = "-p",
    [IR_VA_START] = "-p",
    [IR_VA_ARG] = "vp",
    [IR_ASM] = "?v*",
    [IR_CALL] = "?pv*",
    [IR_JUMP] = "-",
    [IR_BRANCH] = "-t",
    [IR_SWITCH] = "-i",
    [IR_RETURN] = "-v*",
    [IR_UNREACHABLE] = "-",
};

static bool alike(const IrInst *a, const IrInst *b)
{
    return a->class == b->class && a->bits == b->bits;
}

static bool suits(const IrProgram *program, const IrInst *inst, const IrInst *value, char letter)
{
    switch (letter) {
    case '-':
        return value->class == IR_VOID && !value->bits;
    case 'v':
        return value->class == IR_BYTES || (value->class != IR_VOID && value->bits);
    case 'i':
        return value->class == IR_INT && value->bits;
    case 't':
        return value->class == IR_INT && value->bits == 1;
    case 'w':
        return value->class == IR_INT && value->bits == program->pointer_size * 8;
    case 'p':
        return value->class == IR_POINTER && value->bits;
    case 'a':
        return value->class == IR_POINTER || (value->class == IR_BYTES && inst->flags & IR_PARTIAL);
    case 'f':
        return value->class == IR_FLOAT && value->bits;
    case 'b':
        return value->class == IR_BYTES;
    case '=':
        return alike(value, inst);
    case '~':
        return alike(value, ir_inst(program, ir_operand(program, inst, 0)));
    default:
        return value->class <= IR_BYTES;
    }
}

static bool letters_suit(const IrProgram *program, const IrInst *inst, const char *letter)
{
    if (!suits(program, inst, inst, *letter++))
        return false;
    IR_EACH(at, inst->operands) {
        const IrInst *operand = ir_inst(program, program->operands.items[at]);
        if (!*letter || !suits(program, inst, operand, *letter))
            return false;
        letter += letter[1] != '*';
    }
    return !*letter || letter[1] == '*';
}

static bool is_sign_extended(int64_t number, uint32_t bits)
{
    return bits >= 64 || number >> (bits - 1) == 0 || number >> (bits - 1) == -1;
}

static bool lies_within(const IrInst *part, int64_t offset, const IrInst *whole)
{
    return offset >= 0 && offset + ir_size(part) <= ir_size(whole);
}

/* What the letters cannot say. */
static bool widths_suit(const IrProgram *program, const IrInst *inst)
{
    uint32_t count = inst->operands.count;
    const IrInst *first = ir_inst(program, count > 0 ? ir_operand(program, inst, 0) : 0);
    const IrInst *second = ir_inst(program, count > 1 ? ir_operand(program, inst, 1) : 0);
    const IrFunction *function = ir_function(program, ir_block(program, inst->block)->function);
    switch (inst->op) {
    case IR_CONST:
        if (inst->class == IR_BYTES)
            return inst->number == 0;
        return inst->class == IR_FLOAT || is_sign_extended(inst->number, inst->bits);
    case IR_SLOT:
        return count <= 1 && inst->number >= 0;
    case IR_INDEX:
        return second->bits == inst->bits;
    case IR_COMPARE:
        return (first->class == IR_INT || first->class == IR_POINTER) && inst->detail <= IR_UGE;
    case IR_TRUNC:
        return inst->bits < first->bits;
    case IR_ZEXT:
    case IR_SEXT:
        return inst->bits > first->bits;
    case IR_TO_INT:
    case IR_TO_POINTER:
    case IR_BITCAST:
        return inst->bits == first->bits;
    case IR_EXTRACT:
        return lies_within(inst, inst->number, first);
    case IR_INSERT:
        return lies_within(second, inst->number, inst);
    case IR_LIVE:
    case IR_DEAD:
        return first->op == IR_SLOT;
    case IR_RETURN:
        return count <= 1 && first->class == function->result_class &&
               first->bits == function->result_bits;
    default:
        return true;
    }
}

bool ir_signature_holds(const IrProgram *program, const IrInst *inst)
{
    const char *letters = inst->op < IR_OP_COUNT ? signatures[inst->op] : NULL;
    return letters && letters_suit(program, inst, letters) && widths_suit(program, inst);
}
