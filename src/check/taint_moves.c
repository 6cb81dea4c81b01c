/* What instructions move. Text moves through memory, through characters and through arithmetic on
 * them; an address is no text, and a decision moves nothing. */
#include "check/code.h"
#include "check/taint_call.h"
#include "ir/values.h"

void taint_free_intake(Intake *intake)
{
    vec_free(&intake->values);
    vec_free(&intake->reads);
}

void taint_free_move(Move *move)
{
    taint_free_intake(&move->intake);
    vec_free(&move->writes);
}

void taint_add_stretch(Stretches *stretches, const TargetSet *targets, Stretch stretch)
{
    stretch.targets = targets;
    if (targets && (targets->count || targets->unknown))
        vec_push(stretches, stretch);
}

/* A wrapper's blocks are told apart by the calls that lead to them, as its contexts are. The first
 * `depth` of those lie below the function of `point`. */
bool taint_is_made_here(Taints *taints, Point point, ObjectId id, uint32_t depth)
{
    const Object *block = facts_object(taints->facts, id);
    if (!point.visit || depth >= block->via_count)
        return true;
    uint32_t chain = map_get(&taints->chains, map_key(id, depth));
    if (!chain) {
        chain = taints->chains.count + 1;
        map_put(&taints->chains, map_key(id, depth), chain);
        IdVec contexts =
            facts_contexts_via(taints->facts, ir_function_of(taints->program, point.inst),
                               block->via + depth, block->via_count - depth);
        VEC_EACH(context, &contexts)
            map_put(&taints->chain_contexts, map_key(chain, *context), 1);
        vec_free(&contexts);
    }
    return map_get(&taints->chain_contexts,
                   map_key(chain, facts_visit(taints->facts, point.visit)->context));
}

/* Within a wrapper, the facts list the blocks of all its callers. What the allocator has just given
 * is none of the others'; what an inner wrapper gave could be, if that keeps blocks. */
void taint_add_operand_stretch(Taints *taints, Point point, uint32_t operand,
                               const TargetSet *targets, Stretch stretch, Stretches *stretches)
{
    IrValue base = ir_strip(
        taints->program,
        code_address(taints->program, code_operand(taints->program, point.inst, operand)).base);
    if (!targets || !point.visit || targets->object_count < 2 || targets->unknown ||
        targets->rest || ir_inst(taints->program, base)->op != IR_CALL) {
        taint_add_stretch(stretches, targets, stretch);
        return;
    }
    Targets own = {0};
    Targets others = {0};
    for (uint32_t i = 0; i < targets->count; i++) {
        const Object *block = facts_object(taints->facts, targets->own[i].object);
        uint32_t depth = 0;
        while (depth < block->via_count && (depth ? block->via[depth - 1] : block->site) != base)
            depth++;
        if (taint_is_made_here(taints, point, targets->own[i].object, depth))
            vec_push(&own, targets->own[i]);
        else if (depth)
            vec_push(&others, targets->own[i]);
    }
    stretch.sure &= !others.count;
    taint_add_stretch(stretches, target_sets_add(taints->target_sets, &own, NULL, false), stretch);
    stretch.unlikely = true;
    taint_add_stretch(stretches, target_sets_add(taints->target_sets, &others, NULL, false),
                      stretch);
    vec_free(&own);
    vec_free(&others);
}

/* A pointer that is only ever made from a number may be mere bytes on their way. */
bool taint_may_be_text(const Taints *taints, IrValue value)
{
    if (ir_inst(taints->program, value)->class != IR_POINTER)
        return true;
    const TargetSet *targets = facts_targets(taints->facts, value);
    const Object *object = targets->count == 1 && !targets->unknown
                               ? facts_object(taints->facts, target_set_at(targets, 0).object)
                               : NULL;
    return object && object->kind == OBJECT_DEVICE && !object->fixed;
}

void taint_add_value(const Taints *taints, IrValue value, Intake *intake)
{
    const IrInst *inst = ir_inst(taints->program, value);
    if ((inst->op == IR_PARAM || inst->op > IR_SLOT) && taint_may_be_text(taints, value))
        vec_push(&intake->values, value);
}

/* ---- Instructions ---- */

void taint_add_operands(const Taints *taints, IrValue value, uint32_t first, uint32_t end,
                        Intake *intake)
{
    for (uint32_t i = first; i < MIN(end, ir_inst(taints->program, value)->operands.count); i++)
        taint_add_value(taints, code_operand(taints->program, value, i), intake);
}

/* A zero byte ends a string. */
static void add_write(Taints *taints, Point point, Extent extent, Move *move)
{
    const IrInst *inst = ir_inst(taints->program, point.inst);
    int64_t stored;
    bool ends = ir_constant(taints->program, ir_operand(taints->program, inst, 1), &stored) &&
                !stored && (inst->op == IR_FILL || (inst->op == IR_STORE && extent.bytes == 1));
    bool sure = inst->op != IR_CAS && !(inst->flags & IR_PARTIAL) && extent.exact && extent.bytes;
    taint_add_operand_stretch(
        taints, point, 0, facts_accessed(taints->facts, point, 0, true),
        (Stretch){.extent = extent, .text = ends, .sure = sure, .carries = true}, &move->writes);
}

Move taint_move(Taints *taints, Point point)
{
    const IrInst *inst = ir_inst(taints->program, point.inst);
    IrOp op = inst->op;
    Move move = {.to_result = taint_may_be_text(taints, point.inst)};
    Extent own = {ir_size(inst), true};
    if (op == IR_STORE || op == IR_EXCHANGE || op == IR_CAS) {
        IrValue stored = ir_operand(taints->program, inst, op == IR_CAS ? 2 : 1);
        taint_add_value(taints, stored, &move.intake);
        add_write(taints, point, (Extent){ir_size(ir_inst(taints->program, stored)), true}, &move);
    } else if (op == IR_COPY || op == IR_FILL) {
        own = extent_of_operand(taints->facts, point, 2);
        taint_add_operands(taints, point.inst, 1, 2, &move.intake);
        add_write(taints, point, own, &move);
    } else if (op != IR_LOAD && op != IR_COMPARE && op != IR_FCOMPARE && op != IR_MARK &&
               op != IR_BRANCH && op != IR_SWITCH && move.to_result) {
        taint_add_operands(taints, point.inst, op == IR_SELECT, UINT32_MAX, &move.intake);
    }
    if (move.to_result && (op == IR_LOAD || op == IR_COPY || op == IR_EXCHANGE || op == IR_CAS))
        taint_add_stretch(&move.intake.reads,
                          facts_accessed(taints->facts, point, op == IR_COPY, false),
                          (Stretch){.extent = own});
    move.intake.ellipsis = op == IR_VA_ARG && move.to_result;
    move.to_result &= inst->bits || op == IR_RETURN;
    return move;
}
