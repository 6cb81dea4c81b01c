/* Heads come in reverse postorder, so an inner loop is marked after those around it. */
#include "bounds/nest.h"

static void push_edges(const IrProgram *program, IrRange edges, IdVec *waiting)
{
    IR_EACH(edge, edges)
        vec_push(waiting, program->edges.items[edge]);
}

/* `leads` gets the head for each block from which it can be reached again. */
static void mark_loop(Nest *nest, IrBlockId head, IrBlockId *leads, IdVec *waiting)
{
    const IrProgram *program = nest->program;
    push_edges(program, ir_block(program, head)->predecessors, waiting);
    bool side_entry = false;
    while (waiting->count) {
        IrBlockId block = vec_pop(waiting);
        if (block < head || leads[block] == head)
            continue;
        leads[block] = head;
        IrRange before = ir_block(program, block)->predecessors;
        if (block != head) {
            side_entry |= program->edges.items[before.first] < head;
            push_edges(program, before, waiting);
        }
    }
    if (leads[head] != head)
        return;
    nest->blocks[head].outer = nest->blocks[head].head;
    nest->blocks[head].side_entry = side_entry;
    vec_push(waiting, head);
    while (waiting->count) {
        IrBlockId block = vec_pop(waiting);
        if (leads[block] != head || nest->blocks[block].head == head)
            continue;
        nest->blocks[block].head = head;
        nest->blocks[block].depth++;
        push_edges(program, ir_block(program, block)->successors, waiting);
    }
}

Nest nest_find(const IrProgram *program)
{
    Nest nest = {program, g_new0(NestBlock, program->blocks.count)};
    g_autofree IrBlockId *leads = g_new0(IrBlockId, program->blocks.count);
    IdVec waiting = {0};
    for (IrBlockId block = 1; block < program->blocks.count; block++)
        mark_loop(&nest, block, leads, &waiting);
    vec_free(&waiting);
    return nest;
}

void nest_clear(Nest *nest)
{
    g_clear_pointer(&nest->blocks, g_free);
}

bool nest_holds(const Nest *nest, IrBlockId head, IrBlockId block)
{
    IrBlockId around = nest->blocks[block].head;
    while (around > head)
        around = nest->blocks[around].outer;
    return around == head;
}

static bool precedes(IrPosition a, IrPosition b)
{
    return a.line && (!b.line || a.line < b.line || (a.line == b.line && a.column < b.column));
}

bool nest_is_left_from(const Nest *nest, IrBlockId head, IrBlockId block)
{
    IR_EACH(edge, ir_block(nest->program, block)->successors)
        if (!nest_holds(nest, head, nest->program->edges.items[edge]))
            return true;
    return false;
}

/* Clang puts the jump back of `for` and `while` at the keyword, and so the jump into `do`. */
IrPosition nest_position(const Nest *nest, IrBlockId head)
{
    const IrProgram *program = nest->program;
    IrPosition first = {0};
    IR_EACH(value, ir_block(program, head)->insts)
        if (!first.line)
            first = ir_inst(program, value)->position;
    IrPosition entry = {0};
    IR_EACH(edge, ir_block(program, head)->predecessors) {
        IrBlockId from = program->edges.items[edge];
        const IrInst *jump = ir_inst(program, code_terminator(program, from));
        if (from < head)
            entry = jump->position;
        else if (jump->op == IR_BRANCH && entry.line)
            return entry;
        else if (precedes(jump->position, first))
            first = jump->position;
    }
    return first;
}

IrBlockId nest_top_test(const Nest *nest, IrBlockId head)
{
    const IrProgram *program = nest->program;
    IrRange before = ir_block(program, head)->predecessors;
    IrPosition keyword = nest_position(nest, head);
    IrBlockId found = 0;
    for (IrBlockId block = program->edges.items[before.first + before.count - 1]; block >= head;
         block = ir_block(program, block)->dominator) {
        const IrInst *last = ir_inst(program, code_terminator(program, block));
        if (last->op == IR_BRANCH && nest->blocks[block].head == head && keyword.line &&
            code_same_position(last->position, keyword) &&
            code_successor(program, block, 0) != head &&
            nest_holds(nest, head, code_successor(program, block, 0)) &&
            !nest_holds(nest, head, code_successor(program, block, 1)))
            found = block;
    }
    return found;
}

IrBlockId nest_body(const Nest *nest, IrBlockId head)
{
    IrBlockId test = nest_top_test(nest, head);
    IrBlockId body = test ? code_successor(nest->program, test, 0) : head;
    return ir_block(nest->program, body)->predecessors.count == 1 ? body : head;
}
