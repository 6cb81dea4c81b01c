/* Reads of scalars that may not have been set: loads, and uses of promoted variables.
 *
 * Copying a struct with unset parts is allowed, and so is what the compiler does to pass one or to
 * set a bit-field. Source types only decide what is an operation; the facts decide the verdict. */
#include "check/code.h"
#include "check/search.h"
#include "ir/spell.h"
#include "ir/types.h"
#include "ir/values.h"

typedef struct {
    Judge *judge;
    const IrProgram *program;
    IrRange insts;
    IrValue *users; /* The last user of each instruction of the function. */
    bool *doubtful; /* An IR_UNDEF, or a phi of a variable that one reaches. */
} Scan;

static Answer is_unset(const Fact *fact)
{
    return fact->exists
               ? answer_from(fact->initialized != ANSWER_ALWAYS, fact->initialized != ANSWER_NEVER)
               : ANSWER_NEVER;
}

static const char *describe(Judge *judge, const Operation *operation, Point point, bool always)
{
    (void)point;
    const IrInst *inst = ir_inst(judge->program, operation->subject);
    if (inst->op == IR_CALL)
        return phrase(&judge->phrases, "the result of %s is used, but it %s without returning one",
                      phrase_callee(&judge->phrases, operation->subject),
                      always ? "ends" : "may end");
    return phrase(&judge->phrases, "%s %s read before it is set",
                  phrase_value(&judge->phrases, operation->subject, "a value"), phrase_is(always));
}

static bool find_cause(Judge *judge, const Operation *operation, Point point)
{
    facts_hazards(judge->facts, point, &judge->hazards);
    VEC_EACH(hazard, &judge->hazards)
        if (hazard->kind == HAZARD_UNSET && hazard->vague && operation->subject == point.inst)
            search_be_wary(judge->search);
    return search_value(judge->search, point, operation->subject, (Want){.kind = WANT_UNSET});
}

/* The jumps by which a `return` leaves its scopes have no line, though the first of them may. */
static IrPosition position_of(const IrProgram *program, IrValue site, IrValue subject)
{
    const IrInst *inst = ir_inst(program, site);
    while (!inst->position.line && inst->op == IR_JUMP &&
           ir_block(program, inst->block)->predecessors.count == 1)
        inst =
            ir_inst(program, code_terminator(program, ir_block(program, inst->block)->dominator));
    if (inst->position.line && (inst->op == IR_JUMP || inst == ir_inst(program, site)))
        return inst->position;
    const IrInst *source = ir_inst(program, subject);
    bool variable = (source->op == IR_PHI || source->op == IR_UNDEF) && source->detail;
    return variable ? program->variables.items[source->detail].position : source->position;
}

static void try_read(Scan *scan, IrValue site, IrValue subject, Failure *fails)
{
    if (code_is_users(scan->program, site) && facts_reachable(scan->judge->facts, site))
        operation_try(scan->judge,
                      &(Operation){CHECK_UNINITIALIZED, site,
                                   position_of(scan->program, site, subject), .subject = subject,
                                   .find_cause = find_cause, .describe = describe},
                      fails);
}

/* ---- Loads and results ---- */

static Answer result_is_unset(Judge *judge, const Operation *operation, Point point)
{
    (void)operation;
    Fact fact = facts_value(judge->facts, point, FACT_RESULT);
    return is_unset(&fact);
}

static IrValue user_of(const Scan *scan, IrValue value)
{
    return value ? scan->users[value - scan->insts.first] : 0;
}

static bool sets_bit_field(const Scan *scan, IrValue load)
{
    const IrProgram *program = scan->program;
    IrValue cleared = user_of(scan, load);
    IrValue merged = user_of(scan, cleared);
    IrValue store = user_of(scan, merged);
    return ir_inst(program, cleared)->op == IR_AND && ir_inst(program, merged)->op == IR_OR &&
           ir_inst(program, store)->op == IR_STORE &&
           code_operand(program, store, 0) == code_operand(program, load, 0);
}

/* The compiler's loads of a struct's words have the position of the call or return. */
static bool packs_struct(const Scan *scan, IrValue load)
{
    const IrProgram *program = scan->program;
    const IrInst *inst = ir_inst(program, load);
    const IrInst *user = ir_inst(program, user_of(scan, load));
    if (inst->class == IR_BYTES || ir_is_aggregate(program, ir_spell_value(program, load, NULL)))
        return true;
    if (user->op != IR_CALL && user->op != IR_RETURN && user->op != IR_INSERT)
        return false;
    IrTypeId whole = ir_spell_place(
        program, code_address(program, code_operand(program, load, 0)).base, 0, NULL);
    return code_same_position(inst->position, user->position) &&
           (!whole || ir_is_aggregate(program, whole)) && !(inst->flags & IR_ACCESS);
}

static void try_load(Scan *scan, IrValue load)
{
    Address address = code_address(scan->program, code_operand(scan->program, load, 0));
    bool global = ir_inst(scan->program, address.base)->op == IR_ADDRESS;
    if (!global && user_of(scan, load) && !sets_bit_field(scan, load) && !packs_struct(scan, load))
        try_read(scan, load, load, result_is_unset);
}

/* Whether the end of a function that returns a scalar can be reached without a `return`. */
static bool may_fall_off(const IrProgram *program, IrSymbolId callee)
{
    const IrSymbol *symbol = ir_symbol(program, callee);
    if (!symbol->function || ir_is_aggregate(program, ir_type(program, symbol->type)->base))
        return false;
    IR_EACH(value, ir_function(program, symbol->function)->insts) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op == IR_UNDEF && !inst->detail)
            return true;
        if (inst->op > IR_SLOT)
            break;
    }
    return false;
}

/* ---- Promoted variables ---- */

static Answer operand_is_unset(Judge *judge, const Operation *operation, Point point)
{
    const IrInst *inst = ir_inst(judge->program, point.inst);
    uint32_t operand = 0;
    while (ir_operand(judge->program, inst, operand) != operation->subject)
        operand++;
    Fact fact = facts_value(judge->facts, point, operand);
    return is_unset(&fact);
}

/* `return x` and `c ? x : y` only pass the variable to a phi, so no instruction has it as its
 * operand. It is unset there only if it is so where it was defined, and the phi may be too. */
static Answer passes_unset(Judge *judge, const Operation *operation, Point point)
{
    const IrProgram *program = judge->program;
    if (!point.visit)
        return ANSWER_MAYBE;
    Answer fails = ANSWER_NEVER;
    const Visit *visit = facts_visit(judge->facts, point.visit);
    VEC_EACH(next, &visit->successors) {
        IrValue phi = ir_block(program, facts_visit(judge->facts, *next)->block)->insts.first;
        for (; ir_inst(program, phi)->op == IR_PHI; phi++)
            if (!ir_inst(program, phi)->detail &&
                code_incoming(program, phi, visit->block) == operation->subject)
                fails = MAX(fails, result_is_unset(judge, operation, (Point){phi, .visit = *next}));
    }
    if (fails == ANSWER_NEVER || ir_inst(program, operation->subject)->op == IR_UNDEF)
        return fails == ANSWER_NEVER ? fails : ANSWER_ALWAYS;
    ContextId context = visit->context;
    Answer defined = result_is_unset(
        judge, operation, (Point){operation->subject, .contexts = &(IdVec){&context, 1, 1}});
    return defined == ANSWER_MAYBE ? fails : defined;
}

static bool is_doubtful(const Scan *scan, IrValue value)
{
    return scan->doubtful[value - scan->insts.first];
}

static void find_doubtful(Scan *scan)
{
    const IrProgram *program = scan->program;
    for (bool grew = true; grew;) {
        grew = false;
        IR_EACH(value, scan->insts) {
            const IrInst *inst = ir_inst(program, value);
            if (!inst->detail || is_doubtful(scan, value))
                continue;
            bool doubtful = inst->op == IR_UNDEF;
            for (uint32_t i = 0; inst->op == IR_PHI && i < inst->operands.count; i++)
                doubtful |= is_doubtful(scan, ir_operand(program, inst, i));
            scan->doubtful[value - scan->insts.first] = doubtful;
            grew |= doubtful;
        }
    }
}

static bool takes_struct(const IrProgram *program, const IrInst *call)
{
    IrSymbolId callee = ir_direct_callee(program, call);
    IrFunctionId body = ir_symbol(program, callee)->function;
    IR_EACH(id, ir_function(program, body)->variables)
        if (program->variables.items[id].parameter &&
            ir_is_aggregate(program, program->variables.items[id].type))
            return true;
    return !callee;
}

/* A struct of one scalar is promoted like that scalar, but may be passed and returned unset. */
static bool moves_struct(const IrProgram *program, IrValue site, IrValue value)
{
    const IrInst *inst = ir_inst(program, site);
    if (!ir_is_aggregate(program, program->variables.items[ir_inst(program, value)->detail].type))
        return false;
    const IrFunction *function = ir_function(program, ir_function_of(program, site));
    IrTypeId result = ir_type(program, ir_symbol(program, function->symbol)->type)->base;
    return inst->op == IR_RETURN ? ir_is_aggregate(program, result)
                                 : inst->op == IR_CALL && takes_struct(program, inst);
}

static void try_operands(Scan *scan, IrValue site)
{
    const IrProgram *program = scan->program;
    const IrInst *inst = ir_inst(program, site);
    for (uint32_t i = 0; i < inst->operands.count; i++) {
        IrValue value = ir_operand(program, inst, i);
        if (!is_doubtful(scan, value) || (inst->op == IR_PHI && inst->detail) ||
            moves_struct(program, site, value))
            continue;
        IrRange edges = ir_block(program, inst->block)->predecessors;
        if (inst->op == IR_PHI)
            try_read(scan, code_terminator(program, program->edges.items[edges.first + i]), value,
                     passes_unset);
        else if (inst->op != IR_MARK && (!i || value != ir_operand(program, inst, i - 1)))
            try_read(scan, site, value, operand_is_unset);
    }
}

void unset_judge(Judge *judge, IrFunctionId id)
{
    const IrProgram *program = judge->program;
    IrRange insts = ir_function(program, id)->insts;
    g_autofree IrValue *users = g_new0(IrValue, insts.count);
    g_autofree bool *doubtful = g_new0(bool, insts.count);
    Scan scan = {judge, program, insts, users, doubtful};
    IR_EACH(value, insts)
        IR_EACH(at, ir_inst(program, value)->operands)
            users[program->operands.items[at] - insts.first] = value;
    find_doubtful(&scan);
    IR_EACH(value, insts) {
        const IrInst *inst = ir_inst(program, value);
        try_operands(&scan, value);
        if (inst->op == IR_LOAD)
            try_load(&scan, value);
        else if (inst->op == IR_CALL && user_of(&scan, value) &&
                 may_fall_off(program, ir_direct_callee(program, inst)))
            try_read(&scan, value, value, result_is_unset);
    }
}
