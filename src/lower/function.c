/* Lowers function bodies: the graph first, then the instructions of the blocks that it reaches,
 * then the threading of cleanups, the operands of phis, and the promotion of slots. */
#include "ir/cfg.h"
#include "ir/cleanup.h"
#include "ir/ssa.h"
#include "lower/body.h"

static IrBlockId block_id(const Body *body, LLVMBasicBlockRef block)
{
    return map_get(&body->block_ids, address_key(block));
}

/* ---- The graph ---- */

static void survey_block(Body *body, LLVMBasicBlockRef block, uint32_t *origin)
{
    IrBlockId id = draft_add_block(&body->draft, body->blocks.count);
    map_put(&body->block_ids, address_key(block), id);
    SourceBlock source = {.block = block, .first_origin = *origin, .first_note = body->notes.count};
    for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst;
         inst = markers_next(body, inst)) {
        if (compat_read_notes(inst, *origin, &body->notes))
            continue;
        if (markers_own(body, inst)) {
            for (unsigned i = 0; LLVMIsABranchInst(inst) && i < LLVMGetNumSuccessors(inst); i++)
                map_put(&body->block_ids, address_key(LLVMGetSuccessor(inst, i)), id);
            continue;
        }
        ++*origin;
        if (!source.end && (is_trap(body, inst) || LLVMIsATerminatorInst(inst)))
            source.end = inst;
    }
    if (!source.end)
        unit_refuse(body->unit, "a block has no terminator");
    vec_push(&body->blocks, source);
}

/* Numbers the blocks and instructions, and collects the debug notes. */
static void survey(Body *body)
{
    uint32_t origin = 1;
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(body->function);
    for (; block; block = LLVMGetNextBasicBlock(block))
        if (!block_id(body, block))
            survey_block(body, block, &origin);
}

/* The place of LLVM's successor among ours, where it is appended if it is new. */
static uint32_t successor_index(Body *body, IrBlockId from, unsigned successor)
{
    IrBlockId to = block_id(body, LLVMGetSuccessor(body->blocks.items[from].end, successor));
    SourceBlock *target = &body->blocks.items[to];
    if (to <= DRAFT_ENTRY)
        unit_refuse(body->unit, "a jump leads to the start of its function, or out of it");
    if (target->successor_of != from) {
        target->successor_of = from;
        target->successor_index = draft_block(&body->draft, from)->successors.count++;
        vec_push(&body->draft.edges, to);
    }
    return target->successor_index;
}

static void connect_blocks(Body *body)
{
    for (IrBlockId id = DRAFT_ENTRY; id < body->blocks.count; id++) {
        LLVMValueRef end = body->blocks.items[id].end;
        unsigned count = LLVMIsATerminatorInst(end) ? LLVMGetNumSuccessors(end) : 0;
        draft_block(&body->draft, id)->successors.first = body->draft.edges.count;
        for (unsigned i = 0; i < count; i++)
            successor_index(body, id, i);
    }
}

/* ---- Terminators ---- */

/* Returns false if a case does not fit in 64 bits. */
static bool lower_switch(Body *body, LLVMValueRef inst)
{
    IrProgram *program = body->unit->program;
    IrRange successors = draft_block(&body->draft, body->here.block)->successors;
    for (uint32_t i = 0; i < successors.count; i++) {
        SourceBlock *target = &body->blocks.items[body->draft.edges.items[successors.first + i]];
        target->successor_of = body->here.block;
        target->successor_index = i;
    }
    uint32_t first = program->cases.count;
    for (unsigned i = 1; i < LLVMGetNumSuccessors(inst); i++) {
        IrCase entry = {.successor = successor_index(body, body->here.block, i)};
        if (!constant_number(compat_case_value(inst, i), &entry.value)) {
            program->cases.count = first;
            return false;
        }
        vec_push(&program->cases, entry);
    }
    IrValue value = operand_of(body, inst, 0);
    IrValue end = emit(body, IR_SWITCH, NO_RESULT, value);
    inst_at(body, end)->detail = first;
    inst_at(body, end)->number = program->cases.count - first;
    return true;
}

static void emit_return(Body *body, IrValue value)
{
    emit_list(body, IR_RETURN, NO_RESULT, &value, body->result.result_class == IR_VOID ? 0 : 1);
}

static Shape result_shape(const Body *body)
{
    return (Shape){body->result.result_class, body->result.result_bits};
}

/* A naked function's assembly finds the arguments and returns by itself, which LLVM shows as
 * running into "unreachable". */
static void emit_naked_return(Body *body)
{
    uint32_t mark = body->operands.count;
    for (IrValue parameter = 1; parameter <= body->result.parameter_count; parameter++)
        push_operand(body, parameter);
    IrValue result = emit_pushed(body, IR_ASM, result_shape(body), mark);
    inst_at(body, result)->flags = IR_CLOBBERS;
    emit_return(body, result);
}

static bool is_naked(const Body *body)
{
    return LLVMGetEnumAttributeAtIndex(body->function, LLVMAttributeFunctionIndex,
                                       body->unit->attributes.naked) != NULL;
}

static void lower_terminator(Body *body, LLVMValueRef inst, LLVMOpcode opcode)
{
    uint32_t successors = draft_block(&body->draft, body->here.block)->successors.count;
    if (opcode == LLVMRet) {
        emit_return(body, LLVMGetNumOperands(inst) ? operand_of(body, inst, 0) : 0);
    } else if (opcode == LLVMResume) {
        /* Unwinding goes on in the caller, which must see what the cleanups did. */
        emit_return(body, emit_leaf(body, IR_ANY, result_shape(body), 0));
    } else if (opcode == LLVMUnreachable && is_naked(body)) {
        emit_naked_return(body);
    } else if (opcode == LLVMBr && successors == 2) {
        IrValue condition = lower_value(body, LLVMGetCondition(inst)).value;
        emit(body, IR_BRANCH, NO_RESULT, condition);
    } else if (opcode != LLVMSwitch || successors == 1 || !lower_switch(body, inst)) {
        emit_list(body, successors ? IR_JUMP : IR_UNREACHABLE, NO_RESULT, NULL, 0);
    }
}

/* ---- Phis ---- */

/* An expanded va_arg joins the places where the argument may be. */
static Base base_of_phi(const Body *body, LLVMValueRef phi)
{
    Base base = BASE_POINTER;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        Base incoming = find_value(body, LLVMGetIncomingValue(phi, i)).base;
        if (incoming == BASE_POINTER)
            return BASE_POINTER;
        if (incoming == BASE_ARGUMENTS)
            base = BASE_ARGUMENTS;
    }
    return base;
}

static Lowered open_phi(Body *body, LLVMValueRef phi)
{
    IrValue value = emit_list(body, IR_PHI, shape_of(body, phi), NULL, 0);
    vec_push(&body->phis, (OpenPhi){phi, value});
    return (Lowered){value, base_of_phi(body, phi)};
}

static void close_phi(Body *body, OpenPhi open)
{
    Draft *draft = &body->draft;
    for (unsigned i = 0; i < LLVMCountIncoming(open.phi); i++) {
        IrBlockId from = block_id(body, LLVMGetIncomingBlock(open.phi, i));
        body->blocks.items[from].incoming = LLVMGetIncomingValue(open.phi, i);
    }
    const IrInst *phi = inst_at(body, open.value);
    IrRange predecessors = draft_block(draft, phi->block)->predecessors;
    body->here = (IrInst){.position = phi->position, .scope = phi->scope, .origin = phi->origin};
    draft_size_phi(draft, open.value);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        body->here.block = draft->predecessors.items[predecessors.first + i];
        uint32_t origin = draft_block(draft, body->here.block)->origin;
        LLVMValueRef incoming = body->blocks.items[origin].incoming;
        if (!incoming) {
            unit_refuse(body->unit, "a phi has no value for one of its predecessors");
            return;
        }
        IrValue value = lower_value(body, incoming).value;
        draft_operands(draft, open.value)[i] = value;
    }
}

/* ---- Blocks ---- */

static void move_to(Body *body, LLVMMetadataRef location)
{
    if (!location) {
        body->here.position = (IrPosition){.file = body->start.file};
        body->here.scope = body->root_scope;
        return;
    }
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    if (scope != body->recent.node) {
        body->recent.node = scope;
        body->recent.file = source_file(body->unit, LLVMDIScopeGetFile(scope));
        body->recent.scope = source_scope(body->unit, scope);
    }
    IrPosition position = {
        .file = body->recent.file,
        .line = LLVMDILocationGetLine(location),
        .column = LLVMDILocationGetColumn(location),
    };
    body->here.position = position;
    body->here.scope = body->recent.scope;
    if (position.line > body->result.last_line && position.file == body->start.file &&
        !LLVMDILocationGetInlinedAt(location))
        body->result.last_line = position.line;
}

static void lower_inst(Body *body, LLVMValueRef inst, bool ends_block)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    move_to(body, compat_location(inst));
    warnings_mark(body, inst);
    if (!ends_block || opcode == LLVMInvoke || opcode == LLVMCallBr) {
        Lowered result =
            opcode == LLVMPHI ? open_phi(body, inst) : lower_operation(body, inst, opcode);
        if (result.value)
            define_value(body, inst, result);
    }
    if (ends_block)
        lower_terminator(body, inst, opcode);
}

static void lower_check(Body *body, LLVMValueRef inst)
{
    if (!LLVMIsABranchInst(inst))
        return;
    move_to(body, LLVMInstructionGetDebugLoc(inst));
    markers_lower(body, inst);
}

static void lower_block(Body *body, IrBlockId id)
{
    SourceBlock source = body->blocks.items[id];
    uint32_t note = source.first_note;
    uint32_t origin = source.first_origin;
    body->here.block = id;
    LLVMValueRef inst = LLVMGetFirstInstruction(source.block);
    for (;; inst = markers_next(body, inst)) {
        if (LLVMIsADbgInfoIntrinsic(inst))
            continue;
        if (markers_own(body, inst)) {
            lower_check(body, inst);
            continue;
        }
        body->here.origin = 0;
        for (; note < body->notes.count && body->notes.items[note].origin == origin; note++) {
            move_to(body, body->notes.items[note].location);
            variables_follow_note(body, note);
        }
        body->here.origin = origin++;
        lower_inst(body, inst, inst == source.end);
        if (inst == source.end)
            return;
    }
}

/* ---- Functions ---- */

static IrValue copy_parameter(Body *body, unsigned index, IrValue pointer, LLVMTypeRef type)
{
    LLVMValueRef parameter = LLVMGetParam(body->function, index);
    uint64_t size = unit_size_of(body->unit, type);
    IrValue slot = emit_slot(body, size, map_get(&body->homes, address_key(parameter)), 0);
    inst_at(body, slot)->flags = IR_BY_VALUE;
    inst_at(body, slot)->origin = index;
    IrValue count = emit_leaf(body, IR_CONST, word_shape(body, IR_INT), (int64_t)size);
    emit(body, IR_COPY, NO_RESULT, slot, pointer, count);
    return slot;
}

/* A struct that the caller put in memory is a variable to the source, not a pointer. */
static void define_parameters(Body *body)
{
    const AttributeKinds *kinds = &body->unit->attributes;
    for (unsigned i = 0; i < body->result.parameter_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(body->function, i);
        Lowered lowered = plain(emit_leaf(body, IR_PARAM, shape_of(body, parameter), i));
        LLVMAttributeRef by_value =
            LLVMGetEnumAttributeAtIndex(body->function, i + 1, kinds->by_value);
        if (by_value)
            lowered.value =
                copy_parameter(body, i, lowered.value, LLVMGetTypeAttributeValue(by_value));
        if (by_value || map_get(&body->homes, address_key(parameter)) ||
            LLVMGetEnumAttributeAtIndex(body->function, i + 1, kinds->struct_return))
            lowered.base = BASE_VARIABLE;
        define_value(body, parameter, lowered);
    }
}

static void forget_function(Body *body)
{
    body->blocks.count = body->phis.count = body->lowered.count = 0;
    body->notes.count = body->note_variables.count = 0;
    map_free(&body->block_ids);
    map_free(&body->values);
    map_free(&body->homes);
    map_free(&body->second_results);
    map_free(&body->check_parts);
    body->cleanup_slot = 0;
    body->returns_twice = false;
}

/* Starts the draft of a function or ifunc with its parameters, which are the values from one. */
static void begin(Body *body, LLVMValueRef global)
{
    Unit *unit = body->unit;
    forget_function(body);
    draft_start(&body->draft, unit->program);
    vec_push(&body->blocks, (SourceBlock){0});
    vec_push(&body->lowered, (Lowered){0});

    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    Shape result = unit_shape_of(unit, LLVMGetReturnType(type));
    IrSymbolId symbol = symbols_find(unit, global);
    body->function = LLVMIsAFunction(global);
    body->start = ir_symbol(unit->program, symbol)->position;
    body->root_scope = body->function ? source_scope(unit, LLVMGetSubprogram(global)) : 0;
    body->here = (IrInst){.block = DRAFT_ENTRY, .position = body->start, .scope = body->root_scope};
    body->result = (IrFunction){
        .symbol = symbol,
        .parameter_count = LLVMCountParamTypes(type),
        .last_line = body->start.line,
        .result_bits = result.bits,
        .result_class = result.class,
        .variadic = LLVMIsFunctionVarArg(type),
    };
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, body->result.parameter_count);
    LLVMGetParamTypes(type, parameters);
    for (unsigned i = 0; i < body->result.parameter_count; i++)
        emit_leaf(body, IR_PARAM, unit_shape_of(unit, parameters[i]), i);
}

static void finish(Body *body)
{
    IrFunctionId id = draft_finish(&body->draft, body->result);
    body->unit->program->symbols.items[body->result.symbol].function = id;
}

static void lower_function(Body *body, LLVMValueRef function)
{
    Draft *draft = &body->draft;
    begin(body, function);
    markers_find(body);
    survey(body);
    connect_blocks(body);
    if (body->unit->refusal)
        return;
    cfg_analyse(draft);
    variables_declare(body);
    define_parameters(body);
    VEC_EACH(id, &draft->order)
        lower_block(body, *id);
    if (body->cleanup_slot)
        cleanup_thread(draft, body->cleanup_slot);
    VEC_EACH(phi, &body->phis)
        close_phi(body, *phi);
    if (body->unit->refusal)
        return;
    /* After a second return, a variable holds what was stored last, on no path of the graph. */
    if (!body->returns_twice)
        ssa_promote(draft);
    finish(body);
}

/* One pointer-sized argument stands for all the variadic ones, which IR_VA_ARG merges. */
static IrValue variadic_arguments(Body *body)
{
    IrValue list = emit_slot(body, va_list_size(body), 0, 0);
    emit_va_start(body, list);
    return emit(body, IR_VA_ARG, word_shape(body, IR_POINTER), list);
}

/* An ifunc hands its arguments to whatever its resolver returns. */
static void lower_ifunc(Body *body, LLVMValueRef ifunc)
{
    if (LLVMGetTypeKind(LLVMGlobalGetValueType(ifunc)) != LLVMFunctionTypeKind ||
        !symbols_find(body->unit, ifunc)) {
        unit_refuse(body->unit, "an ifunc is not a function");
        return;
    }
    begin(body, ifunc);
    draft_add_block(&body->draft, 0);
    cfg_analyse(&body->draft);
    IrValue resolver = lower_value(body, LLVMGetGlobalIFuncResolver(ifunc)).value;
    uint32_t mark = body->operands.count;
    push_operand(body, emit(body, IR_CALL, word_shape(body, IR_POINTER), resolver));
    for (IrValue parameter = 1; parameter <= body->result.parameter_count; parameter++)
        push_operand(body, parameter);
    if (body->result.variadic)
        push_operand(body, variadic_arguments(body));
    emit_return(body, emit_pushed(body, IR_CALL, result_shape(body), mark));
    finish(body);
}

void functions_lower(Unit *unit)
{
    Body body = {.unit = unit};
    LLVMModuleRef module = unit->module;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (LLVMGetFirstBasicBlock(at) && symbols_find(unit, at) && !unit->refusal)
            lower_function(&body, at);
    for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at))
        lower_ifunc(&body, at);

    forget_function(&body);
    draft_free(&body.draft);
    map_free(&body.intrinsics);
    vec_free(&body.operands);
    vec_free(&body.blocks);
    vec_free(&body.phis);
    vec_free(&body.lowered);
    vec_free(&body.notes);
    vec_free(&body.note_variables);
}
