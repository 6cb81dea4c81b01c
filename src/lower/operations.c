/* Arithmetic, comparisons, casts and the parts of aggregates, as instructions or constants.
 *
 * What has no counterpart in our IR, above all arithmetic on vectors, is IR_OPAQUE: its result
 * may be anything that can be computed from its operands. */
#include "lower/body.h"

static IrValue lower_as(Body *body, LLVMValueRef user, IrOp op)
{
    uint32_t mark = body->operands.count;
    push_operands_of(body, user, (unsigned)LLVMGetNumOperands(user));
    return emit_pushed(body, op, shape_of(body, user), mark);
}

/* IR_NOP unless the opcode has a counterpart with the same operands. */
static IrOp counterpart(LLVMOpcode opcode)
{
    static const uint8_t ops[] = {
        [LLVMAdd] = IR_ADD,
        [LLVMSub] = IR_SUB,
        [LLVMMul] = IR_MUL,
        [LLVMSDiv] = IR_SDIV,
        [LLVMUDiv] = IR_UDIV,
        [LLVMSRem] = IR_SREM,
        [LLVMURem] = IR_UREM,
        [LLVMShl] = IR_SHL,
        [LLVMLShr] = IR_LSHR,
        [LLVMAShr] = IR_ASHR,
        [LLVMAnd] = IR_AND,
        [LLVMOr] = IR_OR,
        [LLVMXor] = IR_XOR,
        [LLVMFAdd] = IR_FADD,
        [LLVMFSub] = IR_FSUB,
        [LLVMFMul] = IR_FMUL,
        [LLVMFDiv] = IR_FDIV,
        [LLVMFRem] = IR_OPAQUE,
        [LLVMFNeg] = IR_FNEG,
        [LLVMICmp] = IR_COMPARE,
        [LLVMFCmp] = IR_FCOMPARE,
        [LLVMTrunc] = IR_TRUNC,
        [LLVMZExt] = IR_ZEXT,
        [LLVMSExt] = IR_SEXT,
        [LLVMFPToSI] = IR_FLOAT_TO_SIGNED,
        [LLVMFPToUI] = IR_FLOAT_TO_UNSIGNED,
        [LLVMSIToFP] = IR_SIGNED_TO_FLOAT,
        [LLVMUIToFP] = IR_UNSIGNED_TO_FLOAT,
        [LLVMFPTrunc] = IR_FLOAT_RESIZE,
        [LLVMFPExt] = IR_FLOAT_RESIZE,
        [LLVMShuffleVector] = IR_OPAQUE,
    };
    return (size_t)opcode < G_N_ELEMENTS(ops) ? ops[opcode] : IR_NOP;
}

static IrRelation relation_of(LLVMIntPredicate predicate)
{
    static const uint8_t relations[] = {
        [LLVMIntEQ] = IR_EQ,   [LLVMIntNE] = IR_NE,   [LLVMIntSLT] = IR_SLT, [LLVMIntSLE] = IR_SLE,
        [LLVMIntSGT] = IR_SGT, [LLVMIntSGE] = IR_SGE, [LLVMIntULT] = IR_ULT, [LLVMIntULE] = IR_ULE,
        [LLVMIntUGT] = IR_UGT, [LLVMIntUGE] = IR_UGE,
    };
    return relations[predicate];
}

G_STATIC_ASSERT((int)LLVMRealOEQ == IR_EQUAL && (int)LLVMRealOGT == IR_GREATER &&
                (int)LLVMRealOLT == IR_LESS && (int)LLVMRealUNO == IR_UNORDERED);

static bool is_vector(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static IrValue lower_arithmetic(Body *body, LLVMValueRef user, IrOp op)
{
    if (is_vector(user))
        return lower_as(body, user, IR_OPAQUE);
    IrValue result = op == IR_TRUNC ? markers_narrow_step(body, user) : 0;
    if (result)
        return result;
    result = lower_as(body, user, op);
    IrInst *inst = inst_at(body, result);
    bool can_wrap = op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL;
    if (op == IR_COMPARE)
        inst->detail = relation_of(LLVMGetICmpPredicate(user));
    else if (op == IR_FCOMPARE)
        inst->detail = LLVMGetFCmpPredicate(user);
    else if (can_wrap && LLVMIsAInstruction(user) &&
             (LLVMGetNSW(user) || user == body->signed_shift))
        inst->flags = IR_SIGNED;
    return result;
}

static Lowered lower_bitcast(Body *body, LLVMValueRef user)
{
    Lowered source = lower_value(body, LLVMGetOperand(user, 0));
    Shape from = shape_at(body, source.value);
    Shape to = shape_of(body, user);
    if (from.bits != to.bits)
        source.value = emit(body, IR_OPAQUE, to, source.value);
    else if (from.class != to.class)
        source.value = emit(body, IR_BITCAST, to, source.value);
    return source;
}

static IrValue lower_pointer_cast(Body *body, LLVMValueRef user, LLVMOpcode opcode)
{
    Shape to = shape_of(body, user);
    Shape pointer = opcode == LLVMIntToPtr ? to : shape_of(body, LLVMGetOperand(user, 0));
    if (to.class == IR_BYTES)
        return lower_bitcast(body, user).value;
    if (pointer.bits != word_shape(body, IR_POINTER).bits)
        return lower_as(body, user, IR_OPAQUE);
    IrValue source = operand_of(body, user, 0);
    if (opcode == LLVMIntToPtr)
        return emit_to_pointer(body, source);
    return emit_resize(body, emit_to_int(body, source), to.bits, false);
}

/* Our values are the machine's already, so only a missing one needs to be pinned down. */
static Lowered lower_freeze(Body *body, LLVMValueRef inst)
{
    if (LLVMIsUndef(LLVMGetOperand(inst, 0)))
        return plain(emit_leaf(body, IR_ANY, shape_of(body, inst), 0));
    return lower_value(body, LLVMGetOperand(inst, 0));
}

/* Extracts from operand 0, or inserts operand 1 into it. */
static IrValue lower_part(Body *body, LLVMValueRef user, bool inserts, uint64_t offset)
{
    IrValue whole = operand_of(body, user, 0);
    if (inserts)
        return emit_insert(body, whole, operand_of(body, user, 1), offset);
    IrValue part = emit(body, IR_EXTRACT, shape_of(body, user), whole);
    inst_at(body, part)->number = (int64_t)offset;
    return part;
}

static IrValue lower_member(Body *body, LLVMValueRef inst, bool inserts)
{
    LLVMValueRef whole = LLVMGetOperand(inst, 0);
    const unsigned *indices = LLVMGetIndices(inst);
    IrValue second = map_get(&body->second_results, address_key(whole));
    if (second)
        return indices[0] ? second : lower_value(body, whole).value;
    LLVMTypeRef type = LLVMTypeOf(whole);
    uint64_t offset = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(inst); i++) {
        offset += unit_element_offset(body->unit, type, indices[i]);
        type = element_type(type, indices[i]);
    }
    return lower_part(body, inst, inserts, offset);
}

static IrValue lower_lane(Body *body, LLVMValueRef user, bool inserts)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(user, 0));
    int64_t lane = 0;
    if (!constant_number(LLVMGetOperand(user, inserts ? 2 : 1), &lane) ||
        (uint64_t)lane >= element_count(type) || !unit_has_byte_elements(body->unit, type))
        return lower_as(body, user, IR_OPAQUE);
    return lower_part(body, user, inserts, unit_element_offset(body->unit, type, (unsigned)lane));
}

Lowered lower_operation(Body *body, LLVMValueRef user, LLVMOpcode opcode)
{
    switch (opcode) {
    case LLVMAlloca:
        return lower_alloca(body, user);
    case LLVMLoad:
        return lower_load(body, user);
    case LLVMStore:
        lower_store(body, user);
        return plain(0);
    case LLVMGetElementPtr:
        return is_vector(user) ? plain(lower_as(body, user, IR_OPAQUE)) : lower_gep(body, user);
    case LLVMAtomicRMW:
        return plain(lower_exchange(body, user));
    case LLVMAtomicCmpXchg:
        return plain(lower_compare_exchange(body, user));
    case LLVMFence:
        return plain(lower_as(body, user, IR_FENCE));
    case LLVMVAArg:
        return plain(lower_as(body, user, IR_VA_ARG));
    case LLVMCall:
    case LLVMInvoke:
    case LLVMCallBr:
        return lower_call(body, user);
    case LLVMLandingPad: /* C only hands the exception on. */
        return plain(emit_leaf(body, IR_ANY, shape_of(body, user), 0));
    case LLVMSelect:
        return plain(
            lower_as(body, user, is_vector(LLVMGetOperand(user, 0)) ? IR_OPAQUE : IR_SELECT));
    case LLVMFreeze:
        return lower_freeze(body, user);
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
        return lower_bitcast(body, user);
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return plain(lower_pointer_cast(body, user, opcode));
    case LLVMExtractValue:
    case LLVMInsertValue:
        return plain(lower_member(body, user, opcode == LLVMInsertValue));
    case LLVMExtractElement:
    case LLVMInsertElement:
        return plain(lower_lane(body, user, opcode == LLVMInsertElement));
    default:
        break;
    }
    IrOp op = counterpart(opcode);
    if (op != IR_NOP)
        return plain(lower_arithmetic(body, user, op));
    unit_refuse(body->unit, "it uses an unsupported instruction, as Windows exceptions do");
    return plain(emit_leaf(body, IR_ANY, shape_of(body, user), 0));
}
