/* Each check returns a flaw or null, and may rely on the checks before it: ranges come first, so
 * that a broken program is reported and not followed out of its arrays. The time is about
 * linear, whatever the shape of the graphs. */
#include "ir/verify.h"

#include "base/error.h"
#include "base/math.h"
#include "ir/signature.h"

typedef struct {
    uint32_t entries; /* The edges seen so far that lead to it. */
    uint32_t size;    /* Of its subtree among the dominators. */
    IrRange subtree;  /* In that tree's preorder. */
} BlockNotes;

typedef struct {
    const IrProgram *program;
    BlockNotes *blocks;
    GError **error;
} Verifier;

typedef const char *Check(const Verifier *verifier, uint32_t id);

static bool fits(IrRange range, uint32_t count)
{
    return !range.count || (range.first && (uint64_t)range.first + range.count <= count);
}

static bool contains(IrRange range, uint32_t id)
{
    return id - range.first < range.count;
}

static bool is_position(const IrProgram *program, IrPosition position)
{
    return position.file && position.file < program->files.count;
}

/* ---- The source and the symbols ---- */

static const char *check_type(const Verifier *verifier, IrTypeId id)
{
    const IrProgram *program = verifier->program;
    const IrType *type = &program->types.items[id];
    if (type->kind > IR_TYPE_OTHER || type->name >= program->text.count ||
        type->base >= program->types.count || !fits(type->members, program->members.count) ||
        !fits(type->parameters, program->members.count))
        return "an ID is out of range";
    IR_EACH(at, type->parameters)
        if (program->members.items[at].type >= program->types.count)
            return "a parameter's ID is out of range";
    IR_EACH(at, type->members) {
        const IrMember *member = &program->members.items[at];
        if (member->name >= program->text.count || member->type >= program->types.count)
            return "a member's ID is out of range";
    }
    return NULL;
}

static const char *check_scope(const Verifier *verifier, IrScopeId id)
{
    const IrProgram *program = verifier->program;
    return program->scopes.items[id].parent < id ? NULL : "its parent does not precede it";
}

static const char *check_variable(const Verifier *verifier, IrVariableId id)
{
    const IrProgram *program = verifier->program;
    const IrVariable *variable = &program->variables.items[id];
    if (variable->name >= program->text.count || variable->type >= program->types.count ||
        variable->scope >= program->scopes.count || variable->slot >= program->insts.count ||
        !is_position(program, variable->position))
        return "an ID is out of range";
    const IrInst *slot = ir_inst(program, variable->slot);
    if (variable->slot && (slot->op != IR_SLOT || slot->detail != id))
        return "its slot is not its own";
    return NULL;
}

static const char *check_initial_value(const IrProgram *program, const IrSymbol *symbol)
{
    if (symbol->bytes.count > symbol->size)
        return "its initial value is larger than it is";
    uint64_t previous = 0;
    IR_EACH(at, symbol->relocations) {
        const IrRelocation *relocation = &program->relocations.items[at];
        if (relocation->target >= program->symbols.count || relocation->offset < previous ||
            relocation->offset + relocation->size > symbol->size)
            return "a relocation is out of range or order";
        previous = relocation->offset + relocation->exact;
    }
    return NULL;
}

static const char *check_symbol(const Verifier *verifier, IrSymbolId id)
{
    const IrProgram *program = verifier->program;
    const IrSymbol *symbol = ir_symbol(program, id);
    if (MAX(symbol->name, MAX(symbol->link_name, symbol->section)) >= program->text.count ||
        MAX(symbol->owner, symbol->alias) >= program->symbols.count ||
        symbol->type >= program->types.count || symbol->function >= program->functions.count ||
        !is_position(program, symbol->position) || !fits(symbol->bytes, program->bytes.count) ||
        !fits(symbol->relocations, program->relocations.count))
        return "an ID is out of range";
    bool has_body =
        symbol->flags & IR_SYMBOL_FUNCTION && symbol->linkage != IR_DECLARED && !symbol->alias;
    if (has_body ? ir_function(program, symbol->function)->symbol != id : symbol->function != 0)
        return "its body is missing, or not its own";
    return check_initial_value(program, symbol);
}

/* ---- Functions and blocks ---- */

static const char *check_function(const Verifier *verifier, IrFunctionId id)
{
    const IrProgram *program = verifier->program;
    const IrFunction *function = ir_function(program, id);
    if (function->symbol >= program->symbols.count || !function->blocks.count ||
        !fits(function->blocks, program->blocks.count) ||
        !fits(function->insts, program->insts.count) ||
        !fits(function->variables, program->variables.count) ||
        function->parameter_count >= function->insts.count)
        return "an ID is out of range";
    if (ir_symbol(program, function->symbol)->function != id)
        return "its symbol has another body";
    IrValue next = function->insts.first;
    IR_EACH(at, function->blocks) {
        const IrBlock *block = ir_block(program, at);
        if (block->function != id || block->insts.first != next || !block->insts.count)
            return "its blocks are not contiguous";
        next += block->insts.count;
    }
    if (next != function->insts.first + function->insts.count)
        return "its blocks do not hold its instructions";
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (ir_inst(program, function->insts.first + i)->op != IR_PARAM)
            return "it does not open with its parameters";
    return NULL;
}

static const char *check_block_ranges(const Verifier *verifier, IrBlockId id)
{
    const IrProgram *program = verifier->program;
    const IrBlock *block = ir_block(program, id);
    if (block->function >= program->functions.count ||
        !fits(block->successors, program->edges.count) ||
        !fits(block->predecessors, program->edges.count))
        return "an ID is out of range";
    IrRange blocks = ir_function(program, block->function)->blocks;
    if (!contains(blocks, id))
        return "it is not in its function";
    if (id == blocks.first)
        return block->dominator || block->predecessors.count ? "the first block is entered" : NULL;
    if (block->dominator < blocks.first || block->dominator >= id)
        return "its dominator does not precede it";
    return NULL;
}

static const char *check_successors(const Verifier *verifier, IrBlockId id)
{
    const IrProgram *program = verifier->program;
    const IrBlock *block = ir_block(program, id);
    IR_EACH(at, block->successors) {
        IrBlockId to = program->edges.items[at];
        if (!contains(ir_function(program, block->function)->blocks, to))
            return "a successor is not in its function";
        IrRange from = ir_block(program, to)->predecessors;
        uint32_t place = verifier->blocks[to].entries++;
        if (place >= from.count || program->edges.items[from.first + place] != id)
            return "a successor does not list it in its place";
    }
    return NULL;
}

/* Dominators precede their blocks, so one pass backwards sizes the subtrees and one pass forwards
 * places them. */
static void number_tree(const Verifier *verifier)
{
    const IrProgram *program = verifier->program;
    BlockNotes *notes = verifier->blocks;
    for (IrBlockId id = program->blocks.count; id-- > 1;)
        notes[ir_block(program, id)->dominator].size += ++notes[id].size;
    for (IrBlockId id = 1; id < program->blocks.count; id++) {
        BlockNotes *parent = &notes[ir_block(program, id)->dominator];
        notes[id].subtree = (IrRange){parent->subtree.first + parent->subtree.count, 1};
        parent->subtree.count += notes[id].size;
    }
}

static bool dominates(const Verifier *verifier, IrBlockId above, IrBlockId below)
{
    return contains(verifier->blocks[above].subtree, verifier->blocks[below].subtree.first);
}

static const char *check_predecessors(const Verifier *verifier, IrBlockId id)
{
    const IrProgram *program = verifier->program;
    const IrBlock *block = ir_block(program, id);
    if (verifier->blocks[id].entries != block->predecessors.count)
        return "a predecessor does not lead to it";
    if (!block->dominator)
        return NULL;
    const IrBlockId *from = program->edges.items + block->predecessors.first;
    if (!block->predecessors.count || from[0] >= id)
        return "no earlier block leads to it";
    IrBlockId common = from[0];
    for (uint32_t i = 1; i < block->predecessors.count; i++) {
        if (from[i] == from[i - 1])
            return "a predecessor is listed twice";
        while (!dominates(verifier, common, from[i]))
            common = ir_block(program, common)->dominator;
    }
    return common == block->dominator ? NULL : "its dominator is not the immediate one";
}

/* ---- Instructions ---- */

static bool is_leaf(IrOp op)
{
    return op >= IR_PARAM && op <= IR_ADDRESS;
}

static const char *check_place(const Verifier *verifier, IrValue id)
{
    const IrProgram *program = verifier->program;
    const IrInst *inst = ir_inst(program, id);
    if (inst->block >= program->blocks.count || inst->scope >= program->scopes.count ||
        !is_position(program, inst->position) || !fits(inst->operands, program->operands.count))
        return "an ID is out of range";
    const IrBlock *block = ir_block(program, inst->block);
    if (!contains(block->insts, id))
        return "it is not in its block";
    if ((inst->op >= IR_JUMP) != !contains(block->insts, id + 1))
        return "a block must end with its only terminator";
    bool opens = id == block->insts.first;
    if (is_leaf(inst->op) && (block->dominator || (!opens && !is_leaf(inst[-1].op))))
        return "leaves must open the first block";
    if (inst->op == IR_PHI && !opens && inst[-1].op != IR_PHI)
        return "phis must open their block";
    if (inst->op == IR_PHI &&
        (!block->dominator || inst->operands.count != block->predecessors.count))
        return "a phi needs one operand per predecessor";
    return NULL;
}

static const char *check_operands(const Verifier *verifier, IrValue id)
{
    const IrProgram *program = verifier->program;
    const IrInst *inst = ir_inst(program, id);
    const IrBlock *block = ir_block(program, inst->block);
    for (uint32_t i = 0; i < inst->operands.count; i++) {
        IrValue operand = ir_operand(program, inst, i);
        if (!contains(ir_function(program, block->function)->insts, operand))
            return "an operand is not in its function";
        bool is_phi = inst->op == IR_PHI;
        IrBlockId use = is_phi ? program->edges.items[block->predecessors.first + i] : inst->block;
        IrBlockId home = ir_inst(program, operand)->block;
        if ((!is_phi && operand >= id) || !dominates(verifier, home, use))
            return "an operand does not dominate its use";
    }
    if (!ir_signature_holds(program, inst))
        return "its operands or its result do not suit the operation";
    return NULL;
}

static bool cases_hold(const IrProgram *program, const IrInst *inst)
{
    IrRange cases = {inst->detail, (uint32_t)inst->number};
    uint32_t successors = ir_block(program, inst->block)->successors.count;
    if (!successors || !fits(cases, program->cases.count))
        return false;
    IR_EACH(at, cases)
        if (program->cases.items[at].successor >= successors)
            return false;
    return true;
}

static const char *check_detail(const Verifier *verifier, IrValue id)
{
    const IrProgram *program = verifier->program;
    const IrInst *inst = ir_inst(program, id);
    const IrBlock *block = ir_block(program, inst->block);
    const IrFunction *function = ir_function(program, block->function);
    switch (inst->op) {
    case IR_PARAM:
        return inst->number == id - function->insts.first &&
                       inst->number < function->parameter_count
                   ? NULL
                   : "a parameter is out of order";
    case IR_ADDRESS:
        return inst->detail && inst->detail < program->symbols.count ? NULL : "no such symbol";
    case IR_UNDEF:
    case IR_SLOT:
    case IR_ASSIGN:
    case IR_PHI:
        return !inst->detail || contains(function->variables, inst->detail)
                   ? NULL
                   : "its variable is not in its function";
    case IR_OPAQUE:
        return inst->detail < MATH_COUNT && (!inst->detail || inst->operands.count)
                   ? NULL
                   : "no such function";
    case IR_ASM:
        return inst->detail < program->text.count ? NULL : "no such text";
    case IR_JUMP:
        return block->successors.count ? NULL : "a jump needs a successor";
    case IR_BRANCH:
        return block->successors.count == 2 ? NULL : "a branch needs two successors";
    case IR_SWITCH:
        return cases_hold(program, inst) ? NULL : "a case is out of range";
    case IR_RETURN:
    case IR_UNREACHABLE:
        return block->successors.count ? "nothing may follow it" : NULL;
    default:
        return NULL;
    }
}

static bool check_all(const Verifier *verifier, const char *item, uint32_t count, Check *check)
{
    for (uint32_t id = 1; id < count; id++) {
        const char *flaw = check(verifier, id);
        if (flaw)
            return fail(verifier->error, "%s %u: %s", item, id, flaw);
    }
    return true;
}

bool ir_verify(const IrProgram *program, GError **error)
{
    g_autofree BlockNotes *notes = g_new0(BlockNotes, program->blocks.count);
    const Verifier verifier = {program, notes, error};
    if (!check_all(&verifier, "type", program->types.count, check_type) ||
        !check_all(&verifier, "scope", program->scopes.count, check_scope) ||
        !check_all(&verifier, "variable", program->variables.count, check_variable) ||
        !check_all(&verifier, "symbol", program->symbols.count, check_symbol) ||
        !check_all(&verifier, "function", program->functions.count, check_function) ||
        !check_all(&verifier, "block", program->blocks.count, check_block_ranges))
        return false;
    number_tree(&verifier);
    return check_all(&verifier, "block", program->blocks.count, check_successors) &&
           check_all(&verifier, "block", program->blocks.count, check_predecessors) &&
           check_all(&verifier, "instruction", program->insts.count, check_place) &&
           check_all(&verifier, "instruction", program->insts.count, check_operands) &&
           check_all(&verifier, "instruction", program->insts.count, check_detail);
}
