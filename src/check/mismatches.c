/* `type-mismatch`: calls that disagree with the function that they enter, and declarations that
 * disagree with the definition. */
#include "check/code.h"
#include "check/search.h"
#include "check/signatures.h"
#include "ir/spell.h"
#include "ir/types.h"

enum {
    MOST_TARGETS = 64 /* A larger set was merged by the analysis. */
};

typedef struct {
    Judge *judge;
    Bitmap suited; /* Functions that suit some call through a pointer which may enter them. */
    Map miscalled; /* (unit, symbol), where a direct call was reported. */
} Matcher;

typedef struct {
    Operation operation;
    Matcher *matcher;
} CallOperation;

static const char *name_of(Judge *judge, IrSymbolId symbol)
{
    return phrase(&judge->phrases, "`%s`",
                  ir_text(judge->program, ir_symbol(judge->program, symbol)->name));
}

/* ---- Calls ---- */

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

static Callees compare_callees(Matcher *matcher, Point point)
{
    Judge *judge = matcher->judge;
    const IrProgram *program = judge->program;
    const TargetSet *targets = facts_value(judge->facts, point, 0).targets;
    Callees callees = {.merged = !targets || targets->unknown || targets->count > MOST_TARGETS};
    IrTypeId type = pointer_type(program, point.inst);
    for (uint32_t i = 0; targets && i < targets->count; i++) {
        const Object *object = facts_object(judge->facts, target_set_at(targets, i).object);
        IrFunctionId body =
            object->kind == OBJECT_FUNCTION ? ir_symbol(program, object->symbol)->function : 0;
        callees.merged |= object->kind != OBJECT_FUNCTION;
        /* The stub of an ifunc has no signature of its own. */
        bool known = body && ir_block(program, ir_function(program, body)->blocks.first)->origin;
        const char *machine = known ? signatures_of_call(&judge->phrases, point.inst, body) : NULL;
        const char *source =
            known ? signatures_of_type(&judge->phrases, type, object->symbol) : NULL;
        if (!machine && !source) {
            callees.suiting++;
            if (!ir_direct_callee(program, ir_inst(program, point.inst)))
                bitmap_add(&matcher->suited, object->symbol);
            continue;
        }
        callees.differing++;
        callees.surely += machine != NULL;
        if (!callees.example || bitmap_has(&matcher->suited, callees.example)) {
            callees.example = object->symbol;
            callees.difference = source ? source : machine;
        }
    }
    return callees;
}

static Answer call_fails(Judge *judge, const Operation *operation, Point point)
{
    Callees callees = compare_callees(((const CallOperation *)operation)->matcher, point);
    phrases_clear(&judge->phrases);
    return answer_from(callees.differing,
                       callees.merged || callees.suiting || callees.surely < callees.differing);
}

/* Where a tag tells how to call what a table holds, each function suits one of the calls. */
static bool find_cause(Judge *judge, const Operation *operation, Point point)
{
    Matcher *matcher = ((const CallOperation *)operation)->matcher;
    Callees callees = compare_callees(matcher, point);
    if (callees.merged || (callees.suiting && bitmap_has(&matcher->suited, callees.example)))
        return false;
    return search_note_at(
        judge->search, ir_symbol(judge->program, callees.example)->position,
        phrase(&judge->phrases, "%s is defined here", name_of(judge, callees.example)));
}

static const char *describe(Judge *judge, const Operation *operation, Point point, bool always)
{
    Matcher *matcher = ((const CallOperation *)operation)->matcher;
    const IrProgram *program = judge->program;
    Callees callees = compare_callees(matcher, point);
    const char *name = name_of(judge, callees.example);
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

static void judge_call(Matcher *matcher, IrValue site)
{
    const IrProgram *program = matcher->judge->program;
    IrSymbolId direct = ir_direct_callee(program, ir_inst(program, site));
    IrFunctionId body = ir_symbol(program, direct)->function;
    if (direct && (!body || !signatures_of_call(&matcher->judge->phrases, site, body)))
        return;
    CallOperation call = {
        {CHECK_TYPE_MISMATCH, site, .find_cause = find_cause, .describe = describe}, matcher};
    operation_try(matcher->judge, &call.operation, call_fails);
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
        if (!ir_direct_callee(judge->program, inst))
            compare_callees(matcher, (Point){.inst = site});
        phrases_clear(&judge->phrases);
    }
    VEC_EACH(site, &sites)
        judge_call(matcher, *site);
    vec_free(&sites);
}

/* ---- Declarations ---- */

static void report(Judge *judge, const IrDeclaration *declaration, const char *difference,
                   Finding finding)
{
    const char *name = name_of(judge, declaration->symbol);
    finding.kind = CHECK_TYPE_MISMATCH;
    finding.verdict = VERDICT_CERTAIN;
    finding.message =
        g_strdup_printf("%s is declared wrongly for this file: it %s", name, difference);
    finding_add_step(&finding.steps, ir_symbol(judge->program, declaration->symbol)->position,
                     "%s is defined here", name);
    vec_push(&judge->suspects, (Suspect){.finding = finding});
}

static bool names_symbol(const IrProgram *program, IrValue site, IrSymbolId symbol)
{
    IR_EACH(at, ir_inst(program, site)->operands) {
        const IrInst *operand = ir_inst(program, program->operands.items[at]);
        if (operand->op == IR_ADDRESS && operand->detail == symbol)
            return ir_inst(program, site)->position.line ||
                   !ir_symbol(program, symbol)->position.line;
    }
    return false;
}

/* Clang gives no position for `extern` variables, so their uses stand in. */
static void report_declaration(Matcher *matcher, const IrDeclaration *declaration,
                               const char *difference)
{
    Judge *judge = matcher->judge;
    const IrProgram *program = judge->program;
    bool miscalled = map_get(&matcher->miscalled, map_key(declaration->unit, declaration->symbol));
    bool shown = declaration->position.line;
    if (shown)
        report(judge, declaration, difference,
               (Finding){.position = declaration->position, .repeats = miscalled});
    VEC_EACH(function, &program->functions)
        IR_EACH(site, function->insts)
            if (!miscalled && function->unit == declaration->unit &&
                names_symbol(program, site, declaration->symbol)) {
                report(judge, declaration, difference,
                       (Finding){.site = site,
                                 .position = ir_inst(program, site)->position,
                                 .repeats = shown});
                shown = true;
            }
    if (!shown && !miscalled)
        report(judge, declaration, difference, (Finding){.position = declaration->position});
}

static void judge_declarations(Matcher *matcher)
{
    Judge *judge = matcher->judge;
    const IrProgram *program = judge->program;
    VEC_EACH(declaration, &program->declarations) {
        if (program->files.items[declaration->position.file].system ||
            program->files.items[ir_symbol(program, declaration->symbol)->position.file].system)
            continue;
        const char *difference = signatures_of_declaration(&judge->phrases, declaration);
        if (difference)
            report_declaration(matcher, declaration, difference);
        phrases_clear(&judge->phrases);
    }
}

void mismatches_judge(Judge *judge)
{
    if (!checker_wants(judge->checker, CHECK_TYPE_MISMATCH))
        return;
    Matcher matcher = {.judge = judge};
    judge_calls(&matcher);
    judge_declarations(&matcher);
    vec_free(&matcher.suited);
    map_free(&matcher.miscalled);
}
