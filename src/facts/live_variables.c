/* SSA liveness along the edges that runs can take: a value is followed from the point until it is
 * defined anew, and into the phis of its variable. */
#include "facts/liveness.h"

#include "base/map.h"
#include "facts/source.h"

typedef struct {
    IrValue value; /* Zero while the variable is not set. */
    IrValue from;
} Trail;

typedef struct {
    Facts *facts;
    const IrProgram *program;
    const IdVec *contexts;
    IrVariableId variable;
    VEC(Trail) open;
    Map seen;
} Search;

static void follow(Search *search, IrValue value, IrValue from)
{
    if (map_get(&search->seen, map_key(value, from)))
        return;
    map_put(&search->seen, map_key(value, from), true);
    vec_push(&search->open, (Trail){value, from});
}

static bool is_use(const Search *search, IrValue operand, IrValue value)
{
    const IrInst *used = ir_inst(search->program, operand);
    if (!value)
        return used->op == IR_UNDEF && used->detail == search->variable;
    const IrInst *set = ir_inst(search->program, value);
    /* Optimised code only notes an assignment, and goes on to use what was assigned. */
    bool is_computed = used->op == IR_PARAM || used->op > IR_PHI ||
                       (used->op == IR_PHI && (!used->detail || used->detail == search->variable));
    return operand == value ||
           (set->op == IR_ASSIGN && is_computed && operand == ir_operand(search->program, set, 0));
}

static bool is_read_on_edge(Search *search, IrValue value, IrBlockId from, IrBlockId to)
{
    const IrProgram *program = search->program;
    const IrBlock *block = ir_block(program, to);
    uint32_t index = 0;
    while (program->edges.items[block->predecessors.first + index] != from)
        index++;
    IrValue body = block->insts.first;
    while (ir_inst(program, body)->op == IR_PHI)
        body++;
    for (IrValue phi = block->insts.first; phi < body; phi++) {
        if (!is_use(search, ir_operand(program, ir_inst(program, phi), index), value))
            continue;
        if (ir_inst(program, phi)->detail != search->variable)
            return true;
        follow(search, phi, body);
    }
    if (value < block->insts.first || value >= body)
        follow(search, value, body);
    return false;
}

static bool is_read_on(Search *search, Trail trail)
{
    const IrProgram *program = search->program;
    IrBlockId id = ir_inst(program, trail.from)->block;
    const IrBlock *block = ir_block(program, id);
    for (IrValue at = trail.from; at < block->insts.first + block->insts.count; at++) {
        const IrInst *inst = ir_inst(program, at);
        if (at == trail.value)
            return false;
        for (uint32_t i = 0; i < inst->operands.count; i++)
            if (is_use(search, ir_operand(program, inst, i), trail.value) &&
                facts_reachable_in(search->facts, (Point){at, .contexts = search->contexts}))
                return true;
    }
    IR_EACH(edge, block->successors)
        if (source_edge_taken(search->facts, search->contexts, id, program->edges.items[edge]) &&
            is_read_on_edge(search, trail.value, id, program->edges.items[edge]))
            return true;
    return false;
}

bool liveness_of_variable(Facts *facts, Point point, IrVariableId variable)
{
    Search search = {facts, facts_program(facts), point.contexts, .variable = variable};
    IdVec reaching = source_reaching(facts, point, variable);
    VEC_EACH(value, &reaching)
        follow(&search, *value, point.inst);
    bool read = false;
    while (!read && search.open.count)
        read = is_read_on(&search, vec_pop(&search.open));
    vec_free(&reaching);
    vec_free(&search.open);
    map_free(&search.seen);
    return read;
}
