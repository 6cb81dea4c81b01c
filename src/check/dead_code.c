/* Regions of the source that no context reaches. A line is dead only if every copy of it is. */
#include "check/code.h"
#include "check/operation.h"
#include "facts/source.h"

enum {
    MOST_CALLS = 8 /* Between a fault and the code that it keeps runs from. */
};

typedef struct {
    IrValue first;
    IrPosition start;
    uint32_t last_line;
} Region;

static uint64_t line_key(IrPosition position)
{
    return map_key(position.file, position.line);
}

/* A jump is a statement where it is all that a branch leads to, as `break` is. Others, and a return
 * at the function's end, stand for closing braces. */
static bool is_statement(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, value);
    const IrBlock *block = ir_block(program, inst->block);
    if (!source_is_code(program, value) || !code_is_users(program, value) ||
        inst->op == IR_UNREACHABLE || inst->op == IR_LIVE)
        return false;
    if (inst->op == IR_RETURN)
        return inst->position.line != ir_function(program, block->function)->last_line;
    if (inst->op != IR_JUMP)
        return true;
    return block->insts.first == value && block->predecessors.count == 1 &&
           ir_block(program, block->dominator)->successors.count > 1;
}

static bool is_entered(Judge *judge, IrBlockId block)
{
    return facts_block_visits(judge->facts, block)->count > 0;
}

/* Whether runs come up to this block and turn away, so that a new region starts with it. */
static bool is_turned_from(Judge *judge, IrValue value)
{
    const IrProgram *program = judge->program;
    IR_EACH(edge, ir_block(program, ir_inst(program, value)->block)->predecessors)
        if (facts_reachable(judge->facts, code_terminator(program, program->edges.items[edge])))
            return true;
    return false;
}

/* The last instruction that runs begin on their way to dead code; zero if they begin none. */
static IrValue last_before(Judge *judge, IrBlockId block)
{
    while (block && !is_entered(judge, block))
        block = ir_block(judge->program, block)->dominator;
    IrValue last = 0;
    if (block)
        VEC_EACH(visit, facts_block_visits(judge->facts, block))
            last = MAX(last, facts_visit(judge->facts, *visit)->last);
    return last;
}

/* The certain fault at which runs end, there or in what is called there. */
static Finding *fault_at(Judge *judge, const Map *stops, IrValue last)
{
    const IrProgram *program = judge->program;
    for (int depth = 0; depth < MOST_CALLS && last; depth++) {
        if (map_get(stops, last))
            return &judge->suspects.items[map_get(stops, last) - 1].finding;
        const IrInst *inst = ir_inst(program, last);
        IrFunctionId callee =
            inst->op == IR_CALL ? ir_symbol(program, ir_direct_callee(program, inst))->function : 0;
        IrValue call = last;
        last = 0;
        IdVec contexts = callee ? facts_contexts_via(judge->facts, callee, &call, 1) : (IdVec){0};
        VEC_EACH(context, &contexts) {
            IR_EACH(id, facts_visits(judge->facts, *context)) {
                const Visit *visit = facts_visit(judge->facts, id);
                if (!visit->successors.count && !map_get(stops, last))
                    last = visit->last;
            }
        }
        vec_free(&contexts);
    }
    return NULL;
}

static const char *reason_for(Judge *judge, const Region *region, IrValue last)
{
    const IrProgram *program = judge->program;
    Phrases *phrases = &judge->phrases;
    if (!last)
        return phrase(
            phrases, ": `%s` is never called",
            names_function(judge->checker->names, ir_function_of(program, region->first)));
    const IrInst *inst = ir_inst(program, last);
    if (inst->op == IR_CALL)
        return phrase(phrases, ": %s does not return", phrase_callee(phrases, last));
    Fact condition = inst->op == IR_BRANCH ? facts_value(judge->facts, (Point){.inst = last}, 0)
                                           : (Fact){.exists = false};
    int64_t constant;
    if (!condition.has_number || !number_constant(&condition.number, &constant))
        return "";
    return phrase(phrases, ": %s is always %s",
                  phrase_value(phrases, ir_operand(program, inst, 0), "the condition"),
                  constant ? "true" : "false");
}

static void report(Judge *judge, const Map *stops, const Region *region)
{
    Phrases *phrases = &judge->phrases;
    const char *lines =
        region->last_line == region->start.line
            ? phrase(phrases, "line %u", region->last_line)
            : phrase(phrases, "lines %u to %u", region->start.line, region->last_line);
    IrValue last = last_before(judge, ir_inst(judge->program, region->first)->block);
    Finding *fault = fault_at(judge, stops, last);
    if (fault)
        finding_add_step(&fault->notes, region->start,
                         "no run gets to %s because of this, so that code is not checked", lines);
    const char *reason =
        fault ? phrase(phrases, ": every run ends at the %s at %s", finding_kind_name(fault->kind),
                       names_position(judge->checker->names, fault->position))
              : reason_for(judge, region, last);
    checker_report(judge->checker,
                   (Finding){CHECK_DEAD_CODE, VERDICT_CERTAIN, region->first, region->start,
                             .message = g_strdup_printf("no run gets to %s%s", lines, reason)});
    phrases_clear(phrases);
}

static int compare_positions(const void *first, const void *second, void *program)
{
    IrPosition a = ir_inst(program, *(const IrValue *)first)->position;
    IrPosition b = ir_inst(program, *(const IrValue *)second)->position;
    return (line_key(a) > line_key(b)) - (line_key(a) < line_key(b));
}

static bool has_live_line(const Map *taken, const Region *region, uint32_t end)
{
    for (uint32_t line = region->last_line + 1; line < end; line++)
        if (map_get(taken, map_key(region->start.file, line)))
            return true;
    return false;
}

/* `taken` has the lines that are live, or that a region has already. */
static void report_function(Judge *judge, const Map *stops, Map *taken, IdVec *dead)
{
    const IrProgram *program = judge->program;
    vec_sort(dead, compare_positions, program);
    Region region = {0};
    VEC_EACH(value, dead) {
        const IrInst *inst = ir_inst(program, *value);
        if (map_get(taken, line_key(inst->position))) {
            if (inst->position.line == region.start.line)
                region.start.column = MIN(region.start.column, inst->position.column);
            continue;
        }
        bool goes_on =
            region.first && inst->position.file == region.start.file &&
            !has_live_line(taken, &region, inst->position.line) &&
            (code_precedes(program, region.first, *value) || !is_turned_from(judge, *value));
        if (region.first && !goes_on)
            report(judge, stops, &region);
        if (!goes_on)
            region = (Region){*value, .start = inst->position};
        region.last_line = inst->position.line;
        map_put(taken, line_key(inst->position), 1);
    }
    if (region.first)
        report(judge, stops, &region);
}

void dead_code_judge(Judge *judge, const Bitmap *failing_blocks)
{
    const IrProgram *program = judge->program;
    Map stops = {0};
    for (uint32_t i = 0; i < judge->suspects.count; i++)
        if (judge->suspects.items[i].stop && !judge->suspects.items[i].dropped)
            map_put(&stops, judge->suspects.items[i].stop, i + 1);
    Map taken = {0};
    for (IrValue value = 1; value < program->insts.count; value++)
        if (source_is_code(program, value) && facts_reachable(judge->facts, value))
            map_put(&taken, line_key(ir_inst(program, value)->position), 1);
    IdVec dead = {0};
    for (IrFunctionId id = 1; id < program->functions.count; id++) {
        dead.count = 0;
        IR_EACH(value, ir_function(program, id)->insts)
            if (!map_get(&taken, line_key(ir_inst(program, value)->position)) &&
                is_statement(program, value) &&
                !bitmap_has(failing_blocks, ir_inst(program, value)->block))
                vec_push(&dead, value);
        report_function(judge, &stops, &taken, &dead);
    }
    vec_free(&dead);
    map_free(&taken);
    map_free(&stops);
}
