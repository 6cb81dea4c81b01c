/* The search across calls: to callers' arguments, to callees' results, and into models. */
#include "check/search_trail.h"

#include "check/library.h"

enum {
    MOST_CALLERS = 12
};

/* ---- Parameters ---- */

static bool search_argument(Search *search, Point call, IrValue parameter, Want want)
{
    const IrProgram *program = search->program;
    uint32_t operand = 1 + (uint32_t)ir_inst(program, parameter)->number;
    if (operand >= ir_inst(program, call.inst)->operands.count ||
        !search_operand(search, call, operand, want))
        return false;
    const char *name = phrase(search->phrases, "argument %u", operand);
    IR_EACH(id, ir_function(program, ir_function_of(program, parameter))->variables)
        if (program->variables.items[id].parameter == operand && program->variables.items[id].name)
            name = phrase(search->phrases, "`%s`",
                          ir_text(program, program->variables.items[id].name));
    IrValue argument = code_operand(program, call.inst, operand);
    return search_note(search, call.inst, "%s gets %s as %s",
                       phrase_callee(search->phrases, call.inst),
                       search_outcome(search, argument, &want), name);
}

static bool search_caller(Search *search, Caller caller, Point parameter, Want want)
{
    ContextId callee = facts_visit(search->facts, parameter.visit)->context;
    Enterings entered = {0};
    bool found = false;
    IdVec visits = search_visits_of(search, caller.site, caller.context);
    for (uint32_t i = 0; i < visits.count && !found && search_spend(search); i++) {
        Point call = {caller.site, .visit = visits.items[i]};
        bool enters = false;
        facts_enterings(search->facts, call, &entered);
        VEC_EACH(entering, &entered)
            enters |= entering->context == callee;
        found = enters && search_argument(search, call, parameter.inst, want);
    }
    if (found)
        vec_push(&search->callers, (Link){callee, caller});
    vec_free(&entered);
    vec_free(&visits);
    return found;
}

/* A number that the user of a program or a library chooses. */
static bool search_entry(Search *search, IrValue parameter, Want want)
{
    const IrInst *inst = ir_inst(search->program, parameter);
    IrFunctionId function = ir_function_of(search->program, parameter);
    const IrSymbol *symbol =
        ir_symbol(search->program, ir_function(search->program, function)->symbol);
    search->reached = want.numbers;
    if (facts_calling(search->facts, function).first) {
        if (want.kind == WANT_NUMBER && spans_distance(&want.numbers) <= SEARCH_NEAR)
            return search_note(search, parameter, "the command line may have %s words",
                               search_outcome(search, parameter, &want));
        return want.kind == WANT_INPUT &&
               search_note(search, parameter, "the user chooses the command line");
    }
    bool open = false;
    VEC_EACH(assumption, facts_assumptions(search->facts))
        open |= assumption->kind == ASSUME_OPEN_PROGRAM;
    return open && symbol->linkage != IR_STATIC && inst->class != IR_POINTER &&
           (want.kind == WANT_NUMBER || want.kind == WANT_INPUT) &&
           search_note(search, parameter, "a caller of `%s` may pass %s as argument %d",
                       ir_text(search->program, symbol->name),
                       want.kind == WANT_INPUT ? "anything"
                                               : search_outcome(search, parameter, &want),
                       (int)inst->number + 1);
}

bool search_parameter(Search *search, Point point, Want want)
{
    const Trail *call = search->call;
    if (call) {
        search->call = call->call;
        bool found = search_argument(search, call->point, point.inst, want);
        search->call = call;
        return found;
    }
    const Callers *callers =
        facts_callers(search->facts, facts_visit(search->facts, point.visit)->context);
    for (uint32_t i = 0; i < MIN(callers->count, MOST_CALLERS); i++)
        if (callers->items[i].site ? search_caller(search, callers->items[i], point, want)
                                   : search_entry(search, point.inst, want))
            return true;
    return false;
}

/* ---- Results ---- */

static bool search_returns(Search *search, Point call, ContextId callee, Want want)
{
    const IrProgram *program = search->program;
    const Trail *outer = search->call;
    search->call = search->trail;
    bool found = false;
    IrRange visits = facts_visits(search->facts, callee);
    for (VisitId id = visits.first + visits.count; id-- > visits.first && !found;) {
        Point end = {facts_visit(search->facts, id)->last, .visit = id};
        const IrInst *inst = ir_inst(program, end.inst);
        found =
            inst->op == IR_RETURN && inst->operands.count && search_operand(search, end, 0, want);
    }
    search->call = outer;
    return found && search_note(search, call.inst, "%s returns %s",
                                phrase_callee(search->phrases, call.inst),
                                search_outcome(search, call.inst, &want));
}

static bool search_text(Search *search, Point call)
{
    const IrInst *inst = ir_inst(search->program, call.inst);
    for (uint32_t i = 1; i < inst->operands.count; i++)
        if (ir_inst(search->program, ir_operand(search->program, inst, i))->class == IR_POINTER &&
            search_operand(search, call, i, (Want){.kind = WANT_INPUT}))
            return true;
    return false;
}

/* Whether the string that a call measures has room for one of the lengths. Where it may be in
 * the very block that is left, its length goes with the size of that block. */
static bool has_room_for(const Search *search, Point call, const Number *lengths)
{
    const TargetSet *strings = facts_value(search->facts, call, 1).targets;
    IrValue last = code_operand(search->program, call.inst,
                                ir_inst(search->program, call.inst)->operands.count - 1);
    bool limited = ir_inst(search->program, last)->class == IR_INT; /* It needs no end, then. */
    if (limited || !strings || !strings->count)
        return true;
    Wide least = number_unsigned(lengths).low;
    bool fits = strings->unknown;
    for (uint32_t i = 0; i < strings->count; i++) {
        ObjectId object = target_set_at(strings, i).object;
        uint64_t size = facts_object(search->facts, object)->size;
        if (object == search->block)
            return least < search->room;
        fits |= !size || least < size;
    }
    return fits;
}

static bool search_library_number(Search *search, Point call, LibraryTraits gives, Want want)
{
    const char *name = phrase_callee(search->phrases, call.inst);
    bool near = spans_distance(&want.numbers) <= SEARCH_NEAR;
    Fact result = facts_value(search->facts, call, FACT_RESULT);
    if (gives & LIBRARY_LENGTH && !has_room_for(search, call, &want.numbers))
        return false;
    bool chosen = gives & (LIBRARY_INPUT | LIBRARY_CHOICE) || (gives & LIBRARY_COUNT && near) ||
                  (gives & LIBRARY_LENGTH && near &&
                   (!spans_is_far(&result.number) || search_text(search, call)));
    search->reached = want.numbers;
    return chosen && search_note(search, call.inst, "%s may %s %s", name,
                                 gives & LIBRARY_INPUT ? "read" : "return",
                                 search_outcome(search, call.inst, &want));
}

static bool search_library(Search *search, Point call, const Model *model, Want want)
{
    LibraryTraits gives = library_result(model);
    const char *name = phrase_callee(search->phrases, call.inst);
    switch (want.kind) {
    case WANT_NUMBER:
        return search_library_number(search, call, gives, want);
    case WANT_OFFSET:
        return gives & LIBRARY_BLOCK && number_has(&want.numbers, 0);
    case WANT_NULL:
        return gives & LIBRARY_NULL &&
               search_note(search, call.inst, "%s %s", name,
                           gives & LIBRARY_BLOCK ? "returns null when it fails"
                                                 : "may return null");
    case WANT_INPUT:
        if (model->computes)
            return search_operand(search, call, 1, want);
        return gives & (LIBRARY_INPUT | LIBRARY_CHOICE | LIBRARY_MEMORY)
                   ? search_note(search, call.inst, "%s returns an input", name)
                   : search_text(search, call);
    default:
        return false;
    }
}

bool search_call(Search *search, Point point, Want want)
{
    Enterings entered = {0};
    facts_enterings(search->facts, point, &entered);
    bool found = false;
    for (uint32_t i = 0; i < MIN(entered.count, MOST_CALLERS) && !found; i++) {
        Entering entering = entered.items[i];
        const Model *model = entering.callee ? facts_model(search->facts, entering.callee) : NULL;
        /* Many functions return null only for what this caller has ruled out. */
        if (entering.context && want.kind == WANT_NULL && search->wary)
            continue;
        found = entering.context ? search_returns(search, point, entering.context, want)
                                 : model && search_library(search, point, model, want);
    }
    vec_free(&entered);
    return found;
}

bool search_library_write(Search *search, IrValue call, Want want)
{
    const Model *model = library_model(search->facts, call);
    if (!model)
        return false;
    const char *name = phrase_callee(search->phrases, call);
    LibraryTraits writes = library_written(model);
    search->reached = want.numbers;
    switch (want.kind) {
    case WANT_UNSET:
        return (library_result(model) | writes) & LIBRARY_UNSET &&
               search_note(search, call, "%s gives memory that is not set", name);
    case WANT_NULL:
        return library_result(model) & LIBRARY_ZEROS &&
               search_note(search, call, "%s gives memory that is all zeros", name);
    case WANT_NUMBER:
    case WANT_INPUT:
        return writes & LIBRARY_INPUT && search_note(search, call, "%s reads the input", name);
    default:
        return false;
    }
}
