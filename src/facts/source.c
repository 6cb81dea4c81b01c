/* Lines and scopes come from debug information, so they choose what is asked and never what is
 * answered. */
#include "facts/source.h"

#include "base/idset.h"
#include "ir/code.h"

/* ---- Lines ---- */

static bool is_argument(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, value);
    while (inst->op >= IR_TRUNC && inst->op <= IR_BITCAST)
        inst = ir_inst(program, ir_operand(program, inst, 0));
    return inst->op == IR_PARAM;
}

bool source_is_code(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, value);
    if (!inst->position.line || inst->op <= IR_SLOT || inst->op == IR_PHI || inst->op == IR_DEAD ||
        inst->op == IR_MARK)
        return false;
    if (inst->op == IR_ASSIGN)
        return !is_argument(program, ir_operand(program, inst, 0));
    if (inst->op == IR_STORE || inst->op == IR_COPY)
        return !is_argument(program, ir_operand(program, inst, 1));
    return !is_argument(program, value);
}

static IrValue after_phis(const IrProgram *program, IrBlockId block)
{
    IrValue value = ir_block(program, block)->insts.first;
    while (ir_inst(program, value)->op == IR_PHI)
        value++;
    return value;
}

/* A loop without a condition is only two jumps to its head: one enters and one repeats. */
static IrValue endless_head(const IrProgram *program, const IdVec *line, IrValue site)
{
    const IrInst *jump = ir_inst(program, site);
    if (jump->op != IR_JUMP || !ir_block(program, jump->block)->successors.count)
        return 0;
    IrBlockId head = program->edges.items[ir_block(program, jump->block)->successors.first];
    IR_EACH(edge, ir_block(program, head)->predecessors)
        VEC_EACH(value, line)
            if (head > jump->block && program->edges.items[edge] >= head &&
                *value == code_terminator(program, program->edges.items[edge]))
                return after_phis(program, head);
    return 0;
}

static Stop stop_at(const IrProgram *program, const IdVec *line, IrValue site)
{
    IrValue head = endless_head(program, line, site);
    if (head)
        return (Stop){site, head};
    /* At a closing brace or a last `return`, the variables of its block are still there. */
    IrPosition position = ir_inst(program, site)->position;
    IrValue before = site;
    while (ir_inst(program, before - 1)->op == IR_DEAD &&
           ir_inst(program, before - 1)->position.line >= position.line)
        before--;
    return (Stop){site, before};
}

/* A jump ranks last, so that the line of a `while` stands for each test of its condition. */
static int rank(const Facts *facts, IrValue value)
{
    return (2 * facts_reachable(facts, value)) +
           (ir_inst(facts_program(facts), value)->op != IR_JUMP);
}

void source_add_stops(const Facts *facts, const IdVec *line, Stops *stops)
{
    const IrProgram *program = facts_program(facts);
    IrValue best = line->items[0];
    VEC_EACH(value, line)
        if (rank(facts, *value) > rank(facts, best))
            best = *value;
    const IrInst *first = ir_inst(program, best);
    vec_push(stops, stop_at(program, line, best));
    VEC_EACH(value, line) {
        const IrInst *inst = ir_inst(program, *value);
        if (inst->block != first->block && inst->origin && inst->origin == first->origin &&
            inst->op == first->op && facts_reachable(facts, *value))
            vec_push(stops, stop_at(program, line, *value));
    }
}

/* ---- Names ---- */

/* How many blocks lie between a scope and one around it; negative if it is not around it. */
static int64_t scope_distance(const IrProgram *program, IrScopeId inner, IrScopeId outer)
{
    int64_t distance = 0;
    for (; inner && inner != outer; inner = program->scopes.items[inner].parent)
        distance++;
    return inner == outer ? distance : -1;
}

/* A static local has no scope of its own; that of the first code after it stands in. */
static IrScopeId scope_after(const IrProgram *program, const IrFunction *function, IrPosition start)
{
    const IrInst *next = NULL;
    IR_EACH(value, function->insts) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->position.file == start.file && inst->position.line >= start.line &&
            source_is_code(program, value) && (!next || inst->position.line < next->position.line))
            next = inst;
    }
    if (!next)
        return 0;
    /* The head of an `if` or a `for` opens scopes of its own, so take the line's outermost. */
    IrScopeId scope = next->scope;
    IR_EACH(value, function->insts) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->position.line == next->position.line && source_is_code(program, value) &&
            scope_distance(program, scope, inst->scope) > 0)
            scope = inst->scope;
    }
    return scope;
}

enum {
    HIDDEN = -1,
    /* Beyond any local. */
    DISTANCE_UNIT = 1 << 28,
    DISTANCE_PROGRAM,
    DISTANCE_SAME_LINE,
};

static int64_t local_distance(const IrProgram *program, const IrInst *site, IrScopeId scope,
                              IrPosition declared)
{
    int64_t distance = scope_distance(program, site->scope, scope);
    if (distance < 0 || declared.file != site->position.file || declared.line < site->position.line)
        return distance;
    return declared.line == site->position.line ? DISTANCE_SAME_LINE : HIDDEN;
}

/* The nearest binding of a name hides the others. */
static int64_t distance_of(const IrProgram *program, IrValue site, Binding binding)
{
    const IrInst *inst = ir_inst(program, site);
    const IrFunction *function = ir_function(program, ir_function_of(program, site));
    if (binding.variable) {
        const IrVariable *variable = &program->variables.items[binding.variable];
        return local_distance(program, inst, variable->scope,
                              variable->parameter ? (IrPosition){0} : variable->position);
    }
    const IrSymbol *symbol = ir_symbol(program, binding.symbol);
    if (symbol->flags & (IR_SYMBOL_STRING | IR_SYMBOL_UNNAMED))
        return HIDDEN;
    if (symbol->owner && symbol->owner != function->symbol)
        return HIDDEN;
    if (symbol->owner)
        return local_distance(program, inst, scope_after(program, function, symbol->position),
                              symbol->position);
    if (symbol->unit == function->unit)
        return DISTANCE_UNIT;
    return symbol->linkage == IR_STATIC ? HIDDEN : DISTANCE_PROGRAM;
}

const char *source_name(const IrProgram *program, Binding binding)
{
    return ir_text(program, binding.variable ? program->variables.items[binding.variable].name
                                             : ir_symbol(program, binding.symbol)->name);
}

Binding source_lookup(const IrProgram *program, IrValue site, const char *name)
{
    IrRange locals = ir_function(program, ir_function_of(program, site))->variables;
    Binding nearest = {0};
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < locals.count + program->symbols.count - 1; i++) {
        Binding binding = i < locals.count ? (Binding){.variable = locals.first + i}
                                           : (Binding){.symbol = i - locals.count + 1};
        if (!g_str_equal(name, source_name(program, binding)))
            continue;
        int64_t distance = distance_of(program, site, binding);
        if (distance != HIDDEN && distance < least) {
            nearest = binding;
            least = distance;
        }
    }
    return nearest;
}

static void add_if_visible(const IrProgram *program, IrValue site, Binding binding, Bindings *all)
{
    int64_t distance = distance_of(program, site, binding);
    if (distance == HIDDEN || distance == DISTANCE_SAME_LINE || !*source_name(program, binding))
        return;
    Binding meant = source_lookup(program, site, source_name(program, binding));
    if (meant.variable == binding.variable && meant.symbol == binding.symbol)
        vec_push(all, binding);
}

Bindings source_variables(const IrProgram *program, IrValue site)
{
    const IrFunction *function = ir_function(program, ir_function_of(program, site));
    Bindings all = {0};
    Bitmap named = {0};
    IR_EACH(variable, function->variables)
        add_if_visible(program, site, (Binding){.variable = variable}, &all);
    IR_EACH(value, function->insts)
        if (ir_inst(program, value)->op == IR_ADDRESS)
            bitmap_add(&named, ir_inst(program, value)->detail);
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(program, id);
        if (!(symbol->flags & IR_SYMBOL_FUNCTION) && symbol->type &&
            (symbol->unit == function->unit || bitmap_has(&named, id)))
            add_if_visible(program, site, (Binding){.symbol = id}, &all);
    }
    vec_free(&named);
    return all;
}

/* ---- Values ---- */

bool source_edge_taken(Facts *facts, const IdVec *contexts, IrBlockId from, IrBlockId to)
{
    const IrProgram *program = facts_program(facts);
    Point end = {code_terminator(program, from), .contexts = contexts};
    IrRange successors = ir_block(program, from)->successors;
    IrOp op = ir_inst(program, end.inst)->op;
    /* A call that unwinds leaves its block early. */
    if (op == IR_JUMP && successors.count > 1)
        return facts_reachable_in(
            facts, (Point){ir_block(program, from)->insts.first, .contexts = contexts});
    if (!facts_reachable_in(facts, end))
        return false;
    if (op != IR_BRANCH)
        return true;
    Fact condition = facts_value(facts, end, 0);
    int64_t constant;
    return !condition.has_number || !number_constant(&condition.number, &constant) ||
           program->edges.items[successors.first + !constant] == to;
}

/* Code above the declaration and outside its block runs while the variable does not exist. */
static bool precedes_scope(const IrProgram *program, IrValue value, const IrVariable *variable)
{
    const IrInst *inst = ir_inst(program, value);
    return inst->op < IR_JUMP && source_is_code(program, value) &&
           inst->position.file == variable->position.file &&
           inst->position.line < variable->position.line &&
           scope_distance(program, inst->scope, variable->scope) < 0;
}

/* Whether the code before `at` in its block decides what set the variable last. */
static bool find_last_set(const IrProgram *program, IrValue at, IrVariableId id, IrValue *set)
{
    const IrBlock *block = ir_block(program, ir_inst(program, at)->block);
    *set = 0;
    for (IrValue value = at - 1; value >= block->insts.first; value--) {
        const IrInst *inst = ir_inst(program, value);
        if ((inst->op == IR_ASSIGN || inst->op == IR_PHI) && inst->detail == id)
            *set = value;
        if (*set || precedes_scope(program, value, &program->variables.items[id]))
            return true;
    }
    return !block->predecessors.count;
}

IdVec source_reaching(Facts *facts, Point point, IrVariableId variable)
{
    const IrProgram *program = facts_program(facts);
    IdVec found = {0};
    IdVec open = {0};
    Bitmap seen = {0};
    vec_push(&open, point.inst);
    while (open.count) {
        IrValue at = vec_pop(&open);
        IrBlockId block = ir_inst(program, at)->block;
        IrRange predecessors = ir_block(program, block)->predecessors;
        IrValue set;
        if (find_last_set(program, at, variable, &set)) {
            vec_push(&found, set);
            continue;
        }
        IR_EACH(edge, predecessors) {
            IrBlockId from = program->edges.items[edge];
            if (!bitmap_has(&seen, from) && source_edge_taken(facts, point.contexts, from, block)) {
                bitmap_add(&seen, from);
                vec_push(&open, code_terminator(program, from));
            }
        }
    }
    vec_free(&open);
    vec_free(&seen);
    ids_sort_unique(&found);
    return found;
}
