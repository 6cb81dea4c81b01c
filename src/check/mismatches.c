/* `type-mismatch`: calls that disagree with the function that they enter. */
#include "check/mismatches.h"

#include "check/code.h"
#include "check/library.h"
#include "check/search.h"
#include "check/signatures.h"
#include "ir/spell.h"
#include "ir/types.h"

enum {
    MOST_TARGETS = 64, /* A larger set was merged by the analysis. */
    TEST_DEPTH = 8
};

typedef struct {
    Judge *judge;
    Bitmap suited; /* Functions that suit some call through a pointer which may enter them. */
    Map miscalled; /* (unit, symbol), where a direct call was reported. */
} Matcher;

typedef struct {
    Operation operation;
    Matcher *matcher;
    uint32_t operand; /* The function. */
    const Model *model;
    const ModelExpr *callback; /* If a library calls it: the call in that model. */
} CallOperation;

typedef struct {
    uint32_t suiting, differing, surely; /* How many targets. The machine itself shows the last. */
    bool merged;
    IrSymbolId example; /* One that differs; if possible, one that no call suits. */
    const char *difference;
} Callees;

/* A cast at the call does not show, so the pointer's type counts only if it fits the call. */
static IrTypeId pointer_type(const IrProgram *program, IrValue call)
{
    IrTypeId id =
        ir_pointee(program, ir_spell_value(program, code_operand(program, call, 0), NULL));
    const IrType *type = ir_type(program, id);
    const IrInst *inst = ir_inst(program, call);
    return type->kind == IR_TYPE_FUNCTION && type->parameters.count + 1 == inst->operands.count &&
                   ir_type(program, type->base)->size == ir_size(inst)
               ? id
               : 0;
}

/* That of an ifunc has no signature of its own. */
static bool is_stub(const IrProgram *program, IrFunctionId body)
{
    return body && !ir_block(program, ir_function(program, body)->blocks.first)->origin;
}

static const char *machine_difference(const CallOperation *call, ObjectId callee)
{
    Judge *judge = call->matcher->judge;
    const IrProgram *program = judge->program;
    IrValue site = call->operation.site;
    IrFunctionId body = ir_symbol(program, facts_object(judge->facts, callee)->symbol)->function;
    const Model *model = facts_model(judge->facts, callee);
    if (!body)
        return model && !call->callback ? signatures_of_model(&judge->phrases, site, model) : NULL;
    if (is_stub(program, body))
        return NULL;
    return call->callback
               ? signatures_of_callback(&judge->phrases, site, call->model, call->callback, body)
               : signatures_of_call(&judge->phrases, site, body);
}

static Callees compare_callees(const CallOperation *call, Point point)
{
    Matcher *matcher = call->matcher;
    Judge *judge = matcher->judge;
    const IrProgram *program = judge->program;
    const TargetSet *targets = facts_value(judge->facts, point, call->operand).targets;
    Callees callees = {.merged = !targets || targets->unknown || targets->count > MOST_TARGETS};
    IrTypeId type = call->callback ? 0 : pointer_type(program, point.inst);
    for (uint32_t i = 0; targets && i < targets->count; i++) {
        ObjectId callee = target_set_at(targets, i).object;
        const Object *object = facts_object(judge->facts, callee);
        bool function = object->kind == OBJECT_FUNCTION && object->symbol;
        callees.merged |= object->kind != OBJECT_FUNCTION;
        const char *machine = function ? machine_difference(call, callee) : NULL;
        const char *source =
            function && !is_stub(program, ir_symbol(program, object->symbol)->function)
                ? signatures_of_type(&judge->phrases, type, object->symbol)
                : NULL;
        if (!machine && !source) {
            callees.suiting++;
            if (!ir_direct_callee(program, ir_inst(program, point.inst)))
                bitmap_add(&matcher->suited, object->symbol);
            continue;
        }
        callees.differing++;
        callees.surely += machine && !call->callback;
        if (!callees.example || bitmap_has(&matcher->suited, callees.example)) {
            callees.example = object->symbol;
            callees.difference = source ? source : machine;
        }
    }
    return callees;
}

static Answer call_fails(Judge *judge, const Operation *operation, Point point)
{
    Callees callees = compare_callees((const CallOperation *)operation, point);
    phrases_clear(&judge->phrases);
    return answer_from(callees.differing,
                       callees.merged || callees.suiting || callees.surely < callees.differing);
}

static bool tests_data(const IrProgram *program, IrValue value, int depth)
{
    const IrInst *inst = ir_inst(program, value);
    bool tests = inst->op == IR_LOAD || inst->op == IR_PARAM || !depth;
    for (uint32_t i = 0; !tests && i < inst->operands.count; i++)
        tests = tests_data(program, ir_operand(program, inst, i), depth - 1);
    return tests;
}

/* Whether the function is picked right here, among some that are named or from a named table, and
 * no test on the way reads memory or an argument that might tell them apart. */
static bool is_picked_blindly(const IrProgram *program, IrValue call)
{
    const IrInst *picked = ir_inst(program, code_root(program, code_operand(program, call, 0)));
    bool blind = picked->op == IR_PHI || picked->op == IR_SELECT || picked->op == IR_LOAD;
    if (picked->op == IR_LOAD) {
        const IrInst *table =
            ir_inst(program, code_address(program, ir_operand(program, picked, 0)).base);
        blind = table->op == IR_ADDRESS &&
                ir_symbol(program, table->detail)->flags & IR_SYMBOL_CONSTANT;
    }
    for (uint32_t i = picked->op == IR_SELECT; picked->op != IR_LOAD && i < picked->operands.count;
         i++)
        blind &=
            ir_inst(program, code_root(program, ir_operand(program, picked, i)))->op == IR_ADDRESS;
    for (IrBlockId block = ir_inst(program, call)->block;
         blind && (block = ir_block(program, block)->dominator);)
        blind = !tests_data(program, code_terminator(program, block), TEST_DEPTH);
    return blind;
}

/* Where a tag tells how to call what a table holds, each function suits one of the calls. */
static bool find_cause(Judge *judge, const Operation *operation, Point point)
{
    Matcher *matcher = ((const CallOperation *)operation)->matcher;
    Callees callees = compare_callees((const CallOperation *)operation, point);
    if (callees.merged || (callees.suiting && bitmap_has(&matcher->suited, callees.example) &&
                           !is_picked_blindly(judge->program, point.inst)))
        return false;
    const IrSymbol *example = ir_symbol(judge->program, callees.example);
    return !example->function || search_note_at(judge->search, example->position,
                                                phrase(&judge->phrases, "%s is defined here",
                                                       mismatches_name(judge, callees.example)));
}

static const char *describe(Judge *judge, const Operation *operation, Point point, bool always)
{
    Matcher *matcher = ((const CallOperation *)operation)->matcher;
    const IrProgram *program = judge->program;
    Callees callees = compare_callees((const CallOperation *)operation, point);
    const char *name = mismatches_name(judge, callees.example);
    if (((const CallOperation *)operation)->callback)
        return phrase(&judge->phrases, "%s calls %s, which %s",
                      phrase_callee(&judge->phrases, point.inst), name, callees.difference);
    if (!ir_direct_callee(program, ir_inst(program, point.inst)))
        return phrase(&judge->phrases, "%s %s %s, which %s",
                      phrase_value(&judge->phrases, code_operand(program, point.inst, 0),
                                   "the function that is called"),
                      phrase_is(always), name, callees.difference);
    map_put(
        &matcher->miscalled,
        map_key(ir_function(program, ir_function_of(program, point.inst))->unit, callees.example),
        1);
    return phrase(&judge->phrases, "%s %s", name, callees.difference);
}

static CallOperation call_at(Matcher *matcher, IrValue site)
{
    return (CallOperation){
        {CHECK_TYPE_MISMATCH, site, .find_cause = find_cause, .describe = describe},
        .matcher = matcher};
}

/* The functions that a library is handed, where its model lists their arguments. */
static void judge_callbacks(Matcher *matcher, IrValue site, const Model *model)
{
    CallOperation call = call_at(matcher, site);
    call.operation.harmless = true;
    call.model = model;
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelExpr *made = call.callback = model->statements[i].value;
        if (!made || made->kind != MODEL_CALL || made->left->kind != MODEL_ARGUMENT ||
            (made->argument_count && made->arguments[0]->kind == MODEL_REST))
            continue;
        call.operand = (uint32_t)made->left->number + 1;
        if (call.operand < ir_inst(matcher->judge->program, site)->operands.count)
            operation_try(matcher->judge, &call.operation, call_fails);
    }
}

static void judge_call(Matcher *matcher, IrValue site)
{
    Judge *judge = matcher->judge;
    IrSymbolId direct = ir_direct_callee(judge->program, ir_inst(judge->program, site));
    IrFunctionId body = ir_symbol(judge->program, direct)->function;
    const Model *model = direct ? library_model(judge->facts, site) : NULL;
    CallOperation call = call_at(matcher, site);
    if (model)
        judge_callbacks(matcher, site, model);
    else if (!direct || (body && signatures_of_call(&judge->phrases, site, body)))
        operation_try(judge, &call.operation, call_fails);
}

static void judge_calls(Matcher *matcher)
{
    Judge *judge = matcher->judge;
    IdVec sites = {0};
    for (IrValue site = 1; site < judge->program->insts.count; site++) {
        const IrInst *inst = ir_inst(judge->program, site);
        if (inst->op != IR_CALL || !code_is_users(judge->program, site) ||
            !facts_reachable(judge->facts, site))
            continue;
        vec_push(&sites, site);
        CallOperation call = call_at(matcher, site);
        if (!ir_direct_callee(judge->program, inst))
            compare_callees(&call, (Point){.inst = site});
        phrases_clear(&judge->phrases);
    }
    VEC_EACH(site, &sites)
        judge_call(matcher, *site);
    vec_free(&sites);
}

void mismatches_judge(Judge *judge)
{
    if (!checker_wants(judge->checker, CHECK_TYPE_MISMATCH))
        return;
    Matcher matcher = {.judge = judge};
    judge_calls(&matcher);
    mismatches_judge_declarations(judge, &matcher.miscalled);
    vec_free(&matcher.suited);
    map_free(&matcher.miscalled);
}
