/* Answers each question from the analysis that knows best. */
#include "facts/facts.h"

#include "flow/flow.h"
#include "ir/values.h"

typedef struct {
    IrFunctionId function; /* Of `to`. */
    ContextId from, to;
} ContextCall;

typedef VEC(ContextCall) ContextCalls;

struct Facts {
    const IrProgram *program;
    const Models *models;
    Points *points;
    Flow *flow; /* Null for the base analysis alone. */
    Assumptions assumptions;
    Counters counters;
    ContextCalls *calls_at; /* By site; made when first needed. */
};

Facts *facts_new(const IrProgram *program, const Models *models, const FactsOptions *options,
                 GError **error)
{
    Points *points = points_new(program, models, options->entries, options->explain,
                                options->keep_states, error);
    if (!points)
        return NULL;
    Facts *facts = g_new(Facts, 1);
    *facts = (Facts){program, models, .points = points};
    VEC_EACH(assumption, points_assumptions(points))
        vec_push(&facts->assumptions, *assumption);
    VEC_EACH(counter, points_counters(points))
        vec_push(&facts->counters, *counter);
    if (!options->fast) {
        facts->flow =
            flow_new(program, points,
                     &(FlowOptions){options->depth, options->keep_states, options->thorough});
        flow_describe(facts->flow, &facts->assumptions, &facts->counters);
    }
    return facts;
}

void facts_free(Facts *facts)
{
    if (facts->flow)
        flow_free(facts->flow);
    points_free(facts->points);
    vec_free(&facts->assumptions);
    vec_free(&facts->counters);
    for (IrValue site = 0; facts->calls_at && site < facts->program->insts.count; site++)
        vec_free(&facts->calls_at[site]);
    g_free(facts->calls_at);
    g_free(facts);
}

const IrProgram *facts_program(const Facts *facts)
{
    return facts->program;
}

const Models *facts_models(const Facts *facts)
{
    return facts->models;
}

uint32_t facts_object_count(const Facts *facts)
{
    return points_object_count(facts->points);
}

const Object *facts_object(const Facts *facts, ObjectId object)
{
    return points_object(facts->points, object);
}

bool facts_function_reachable(const Facts *facts, IrFunctionId function)
{
    return facts->flow ? flow_contexts(facts->flow, function)->count > 0
                       : points_reachable(facts->points, function);
}

bool facts_reachable_in(const Facts *facts, Point point)
{
    return facts->flow
               ? flow_reachable(facts->flow, point)
               : points_reachable(facts->points, ir_function_of(facts->program, point.inst));
}

bool facts_reachable(const Facts *facts, IrValue inst)
{
    return facts_reachable_in(facts, (Point){.inst = inst});
}

bool facts_is_entry(const Facts *facts, IrFunctionId function)
{
    return points_is_entry(facts->points, function);
}

const TargetSet *facts_targets(Facts *facts, IrValue value)
{
    const TargetSet *targets =
        facts->flow ? facts_value(facts, (Point){.inst = value}, FACT_RESULT).targets : NULL;
    return targets ? targets : points_targets(facts->points, value, POINTS_ANY);
}

/* The base analysis knows no number but a constant, and nothing of null. */
static Fact base_fact(const Facts *facts, IrValue value, IrClass class, uint32_t bits)
{
    Fact fact = {true, ANSWER_MAYBE, .has_number = class == IR_INT && bits <= 64,
                 .null = ANSWER_MAYBE};
    int64_t constant;
    if (fact.has_number)
        fact.number = ir_constant(facts->program, value, &constant) ? number_of(bits, constant)
                                                                    : number_any(bits);
    if (ir_is_null(facts->program, value))
        fact.null = ANSWER_ALWAYS;
    return fact;
}

static IrValue value_at(const Facts *facts, Point point, uint32_t operand)
{
    return operand == FACT_RESULT
               ? point.inst
               : ir_operand(facts->program, ir_inst(facts->program, point.inst), operand);
}

Fact facts_value(Facts *facts, Point point, uint32_t operand)
{
    if (facts->flow)
        return flow_fact(facts->flow, point, operand, POINTS_ANY);
    IrValue value = value_at(facts, point, operand);
    const IrInst *inst = ir_inst(facts->program, value);
    Fact fact = base_fact(facts, value, inst->class, inst->bits);
    fact.exists = facts_reachable(facts, value);
    if (inst->class == IR_POINTER)
        fact.targets = points_targets(facts->points, value, POINTS_ANY);
    return fact;
}

const TargetSet *facts_accessed(Facts *facts, Point point, uint32_t operand, bool write)
{
    PointsFilter filter = write ? POINTS_WRITE : POINTS_READ;
    return facts->flow ? flow_fact(facts->flow, point, operand, filter).targets
                       : points_targets(facts->points, value_at(facts, point, operand), filter);
}

const TargetSet *facts_callees(Facts *facts, Point call)
{
    return facts->flow ? flow_callees(facts->flow, call)
                       : points_callees(facts->points, call.inst, false);
}

const TargetSet *facts_callbacks(Facts *facts, IrValue call)
{
    return points_callees(facts->points, call, true);
}

GArray *facts_contents(Facts *facts, ObjectId object)
{
    return points_contents(facts->points, object);
}

const TargetSet *facts_modified(Facts *facts, IrFunctionId function)
{
    return points_effects(facts->points, function, true);
}

const TargetSet *facts_referenced(Facts *facts, IrFunctionId function)
{
    return points_effects(facts->points, function, false);
}

const TargetSet *facts_call_modifies(Facts *facts, IrValue call)
{
    points_summarize(facts->points);
    return points_call_effects(facts->points, call, CALL_EFFECTS_ALL);
}

const TargetSet *facts_call_uses(Facts *facts, IrValue call, bool write)
{
    points_summarize(facts->points);
    return points_call_uses(facts->points, call, write);
}

Calling facts_calling(Facts *facts, IrFunctionId function)
{
    Points *points = facts->points;
    points_summarize(points);
    bool first = function == points_main(points);
    bool open = points_is_called_from_outside(points, function) ||
                points_is_called_back(points, function) ||
                (points_is_entry(points, function) && (!first || points_starts_midway(points)));
    return (Calling){first, open, points_is_recursive(points, function),
                     points_is_concurrent(points, function)};
}

bool facts_may_call_back(Facts *facts, IrValue call)
{
    /* Unknown code writes unknown memory. */
    return facts_call_uses(facts, call, true)->unknown || facts_callbacks(facts, call)->count ||
           points_call_effects(facts->points, call, CALL_EFFECTS_CALLBACKS)->count;
}

const TargetSet *facts_library_reads(Facts *facts, IrValue call)
{
    points_summarize(facts->points);
    return points_library_reads(facts->points, call);
}

const TargetSet *facts_background_reads(Facts *facts)
{
    points_summarize(facts->points);
    return points_background_reads(facts->points);
}

/* The one SSA value that an expression is, if it is one. */
static IrValue plain_value(const Facts *facts, Point point, const Expression *expression)
{
    if (expression->kind == EXPRESSION_OPERAND)
        return ir_strip(facts->program, value_at(facts, point, (uint32_t)expression->number));
    return 0;
}

Fact facts_evaluate(Facts *facts, Point point, const Expression *expression)
{
    if (facts->flow)
        return flow_evaluate(facts->flow, point, expression);
    Fact fact = base_fact(facts, plain_value(facts, point, expression), expression->class,
                          expression->bits);
    fact.exists = facts_reachable(facts, point.inst);
    if (expression->class == IR_POINTER)
        fact.targets = points_evaluate(facts->points, point.inst, expression);
    return fact;
}

static Alias base_alias(Facts *facts, IrValue at, const Expression *first, const Expression *second)
{
    Points *points = facts->points;
    bool may = points_sets_meet(points, points_evaluate(points, at, first),
                                points_evaluate(points, at, second)) ||
               (points_may_be_mark(points, at, first) && points_may_be_mark(points, at, second));
    return may ? ALIAS_MAY : ALIAS_NO;
}

Alias facts_alias(Facts *facts, Point point, const Expression *first, const Expression *second)
{
    Alias alias = facts->flow ? flow_alias(facts->flow, point, first, second)
                              : base_alias(facts, point.inst, first, second);
    IrValue value = plain_value(facts, point, first);
    return alias != ALIAS_NO && value && value == plain_value(facts, point, second) ? ALIAS_MUST
                                                                                    : alias;
}

bool facts_disjoint(Facts *facts, Point point, const Expression *first, const Expression *second)
{
    return facts->flow && flow_disjoint(facts->flow, point, first, second);
}

bool facts_has_contexts(const Facts *facts)
{
    return facts->flow;
}

const IdVec *facts_contexts(const Facts *facts, IrFunctionId function)
{
    return flow_contexts(facts->flow, function);
}

const Callers *facts_callers(const Facts *facts, ContextId context)
{
    return flow_callers(facts->flow, context);
}

static void index_calls(Facts *facts)
{
    facts->calls_at = g_new0(ContextCalls, facts->program->insts.count);
    for (IrFunctionId function = 1; function < facts->program->functions.count; function++)
        VEC_EACH(context, facts_contexts(facts, function))
            VEC_EACH(caller, facts_callers(facts, *context))
                vec_push(&facts->calls_at[caller->site],
                         (ContextCall){function, caller->context, *context});
}

/* Recurses once for each site. */
IdVec facts_contexts_via(Facts *facts, IrFunctionId function, const IrValue *sites, uint32_t count)
{
    IdVec found = {0};
    if (!count) {
        VEC_EACH(context, facts_contexts(facts, function))
            vec_push(&found, *context);
        return found;
    }
    if (!facts->calls_at)
        index_calls(facts);
    bool goes_on = count > 1 && sites[0];
    Bitmap outer = {0};
    if (goes_on) {
        IdVec callers = facts_contexts_via(facts, ir_function_of(facts->program, sites[0]),
                                           sites + 1, count - 1);
        VEC_EACH(caller, &callers)
            bitmap_add(&outer, *caller);
        vec_free(&callers);
    }
    VEC_EACH(call, &facts->calls_at[sites[0]])
        if (call->function == function && (!goes_on || bitmap_has(&outer, call->from)))
            vec_push(&found, call->to);
    vec_free(&outer);
    ids_sort_unique(&found);
    return found;
}

uint32_t facts_context_count(const Facts *facts)
{
    return flow_context_count(facts->flow);
}

uint32_t facts_visit_count(Facts *facts)
{
    return flow_visit_count(facts->flow);
}

IrFunctionId facts_context_function(const Facts *facts, ContextId context)
{
    return flow_context_function(facts->flow, context);
}

const IdVec *facts_roots(const Facts *facts)
{
    return flow_roots(facts->flow);
}

ContextId facts_open_context(const Facts *facts, IrFunctionId function)
{
    return flow_open_context(facts->flow, function);
}

IrRange facts_visits(Facts *facts, ContextId context)
{
    return flow_visits(facts->flow, context);
}

const IdVec *facts_block_visits(Facts *facts, IrBlockId block)
{
    return flow_block_visits(facts->flow, block);
}

const Visit *facts_visit(Facts *facts, VisitId visit)
{
    return flow_visit(facts->flow, visit);
}

void facts_enterings(Facts *facts, Point call, Enterings *entered)
{
    flow_enterings(facts->flow, call, entered);
}

bool facts_returns_by(Facts *facts, const Entering *entering, VisitId exit)
{
    return flow_returns_by(facts->flow, entering, exit);
}

const Model *facts_model(const Facts *facts, ObjectId function)
{
    return points_model(facts->points, function);
}

void facts_hazards(Facts *facts, Point point, Hazards *hazards)
{
    flow_hazards(facts->flow, point, hazards);
}

const Losses *facts_losses(Facts *facts)
{
    return flow_losses(facts->flow);
}

GArray *facts_why(Facts *facts, IrValue value, ObjectId object)
{
    return points_why(facts->points, value, object);
}

const Assumptions *facts_assumptions(const Facts *facts)
{
    return &facts->assumptions;
}

const Counters *facts_counters(const Facts *facts)
{
    return &facts->counters;
}
