/* Heap blocks and handles that are lost, reported where a library makes them. */
#include "check/code.h"
#include "check/library.h"
#include "check/search.h"
#include "ir/values.h"

static CheckKind kind_of(const Loss *loss)
{
    return loss->protocol ? CHECK_RESOURCE_LEAK : CHECK_MEMORY_LEAK;
}

static int compare_chains(const Loss *a, const Loss *b)
{
    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    for (uint32_t i = 0; i < MIN(a->via.count, b->via.count); i++)
        if (a->via.items[i] != b->via.items[i])
            return a->via.items[i] < b->via.items[i] ? -1 : 1;
    return (int)a->via.count - (int)b->via.count;
}

/* The losses of one chain come together, and the gravest first. */
static int compare_losses(const void *first, const void *second, void *data)
{
    (void)data;
    const Loss *a = first;
    const Loss *b = second;
    int order = compare_chains(a, b);
    return order                  ? order
           : a->vague != b->vague ? a->vague - b->vague
                                  : (int)b->fails - (int)a->fails;
}

/* Whether a branch goes to `block` because the call failed. */
static bool is_failure_edge(const IrProgram *program, IrBlockId from, IrBlockId to, IrValue call)
{
    Guards guards = code_guards(program, from, to);
    Guard guard = guards.items[0];
    int64_t constant;
    if (!guards.count || ir_inst(program, guard.compare)->block != from ||
        ir_strip(program, code_operand(program, guard.compare, 0)) != call)
        return false;
    IrValue other = code_operand(program, guard.compare, 1);
    if (ir_inst(program, call)->class == IR_POINTER)
        return guard.relation == IR_EQ && ir_is_null(program, other);
    return ir_constant(program, other, &constant) &&
           (guard.relation == IR_EQ ? constant == -1 : guard.relation == IR_SLT && !constant);
}

static bool may_release(const Judge *judge, IrBlockId block, const Loss *loss, IrValue besides)
{
    IR_EACH(site, ir_block(judge->program, block)->insts) {
        if (site == besides || ir_inst(judge->program, site)->op != IR_CALL)
            continue;
        const Model *model = library_model(judge->facts, site);
        if (!model || model_has_statement(model, loss->protocol ? MODEL_ADVANCE : MODEL_FREE))
            return true;
    }
    return false;
}

/* Whether every path from the call, in this context, leads to a visit that always loses its block.
 * One that comes round to the call again may have released it, and left no trace of that. */
static bool is_always_lost(Judge *judge, const Loss *losses, uint32_t count, IrValue call,
                           ContextId context)
{
    Map seen = {0};
    IdVec open = {0};
    for (const Loss *loss = losses; loss < losses + count; loss++)
        if (loss->fails == ANSWER_ALWAYS && !loss->vague)
            map_put(&seen, loss->visit, 1);
    IR_EACH(id, facts_visits(judge->facts, context))
        if (facts_visit(judge->facts, id)->block == ir_inst(judge->program, call)->block &&
            !map_get(&seen, id))
            vec_push(&open, id);
    bool always = true;
    bool repeats = false;
    bool releases = false;
    while (open.count && always) {
        const Visit *visit = facts_visit(judge->facts, vec_pop(&open));
        always = visit->successors.count > 0;
        releases = releases || may_release(judge, visit->block, losses, call);
        VEC_EACH(next, &visit->successors) {
            IrBlockId to = facts_visit(judge->facts, *next)->block;
            if (is_failure_edge(judge->program, visit->block, to, call))
                continue;
            repeats |= to == ir_inst(judge->program, call)->block;
            code_open_once(&open, &seen, *next);
        }
    }
    map_free(&seen);
    vec_free(&open);
    return always && !(repeats && releases);
}

/* Appends the calls under which the block is always lost, if there are any. */
static bool is_certain(Judge *judge, const Loss *losses, uint32_t count, IdVec *calls)
{
    IrValue call = losses->via.count ? vec_last(&losses->via) : losses->site;
    IrFunctionId function = ir_function_of(judge->program, call);
    ContextId context = facts_visit(judge->facts, losses->visit)->context;
    if (losses->fails != ANSWER_ALWAYS || facts_context_function(judge->facts, context) != function)
        return false;
    IdVec losing = {0};
    IdVec others = {0};
    VEC_EACH(other, facts_contexts(judge->facts, function))
        vec_push(is_always_lost(judge, losses, count, call, *other) ? &losing : &others, *other);
    bool certain = call_strings_separate(judge->facts, &losing, &others, calls);
    vec_free(&losing);
    vec_free(&others);
    return certain;
}

/* The end of a visit, or of the nearest before it that the source shows. A function's returns all
 * jump to its closing brace, so the way there tells more. */
static IrPosition end_of(Judge *judge, VisitId id)
{
    for (;;) {
        const Visit *visit = facts_visit(judge->facts, id);
        const IrInst *last = ir_inst(judge->program, visit->last);
        const IrFunction *function =
            ir_function(judge->program, ir_function_of(judge->program, visit->last));
        bool shown = last->position.line && last->position.line != function->last_line;
        if (shown || visit->predecessors.count != 1 || visit->predecessors.items[0] >= id ||
            facts_visit(judge->facts, visit->predecessors.items[0])->successors.count != 1)
            return last->position;
        id = visit->predecessors.items[0];
    }
}

static void suspect_chain(Judge *judge, const Loss *losses, uint32_t count)
{
    Phrases *phrases = &judge->phrases;
    const char *thing = losses->protocol ? losses->protocol->name : "block";
    Finding finding = {kind_of(losses), VERDICT_UNPROVED, losses->site,
                       .position = ir_inst(judge->program, losses->site)->position};
    VEC_EACH(call, &losses->via)
        vec_push(&finding.context, *call);
    if (!losses->vague) {
        bool certain = is_certain(judge, losses, count, &finding.context);
        finding.verdict = certain ? VERDICT_CERTAIN : VERDICT_POSSIBLE;
        VEC_EACH(call, &losses->via)
            finding_add_step(&finding.steps, ir_inst(judge->program, *call)->position,
                             "the %s comes back from %s", thing, phrase_callee(phrases, *call));
        IrPosition end = end_of(judge, losses->visit);
        if (end.line)
            finding_add_step(&finding.steps, end, "nothing refers to the %s after this", thing);
    }
    finding.message = g_strdup_printf(
        "the %s from %s %s lost without being %s", thing, phrase_callee(phrases, losses->site),
        phrase_is(finding.verdict == VERDICT_CERTAIN), losses->protocol ? "released" : "freed");
    vec_push(&judge->suspects, (Suspect){.finding = finding});
    phrases_clear(phrases);
}

/* Whether a loss is that of `shorter` again, with more of the block's history. */
static bool extends(Judge *judge, const Loss *loss, const Loss *shorter)
{
    Loss start = *loss;
    start.via.count = MIN(loss->via.count, shorter->via.count);
    return !compare_chains(&start, shorter) && facts_visit(judge->facts, loss->visit)->last ==
                                                   facts_visit(judge->facts, shorter->visit)->last;
}

static void prove_others(Judge *judge, CheckKind kind, const Bitmap *leaking)
{
    for (IrValue site = 1; site < judge->program->insts.count; site++) {
        if (ir_inst(judge->program, site)->op != IR_CALL || bitmap_has(leaking, site) ||
            !code_is_users(judge->program, site) || !facts_reachable(judge->facts, site))
            continue;
        const Model *model = library_model(judge->facts, site);
        LibraryTraits makes = kind == CHECK_MEMORY_LEAK ? LIBRARY_BLOCK : LIBRARY_HANDLE;
        if (model && (library_result(model) | library_written(model)) & makes)
            checker_prove(judge->checker, kind, site);
    }
}

void leaks_judge(Judge *judge, CheckKind kind)
{
    if (!checker_wants(judge->checker, kind))
        return;
    Losses losses = {0};
    VEC_EACH(loss, facts_losses(judge->facts))
        if (kind_of(loss) == kind && code_is_users(judge->program, loss->site))
            vec_push(&losses, *loss);
    vec_sort(&losses, compare_losses, NULL);
    Bitmap leaking = {0};
    /* Of the chains that the analysis merely lost, one says all there is to say. */
    for (int vague = 0; vague < 2; vague++) {
        const Loss *shorter = NULL;
        for (uint32_t first = 0, end = 0; first < losses.count; first = end) {
            const Loss *loss = &losses.items[first];
            while (end < losses.count && !compare_chains(loss, &losses.items[end]))
                end++;
            if (loss->vague != vague || (vague && bitmap_has(&leaking, loss->site)) ||
                (shorter && extends(judge, loss, shorter)))
                continue;
            shorter = loss;
            bitmap_add(&leaking, loss->site);
            suspect_chain(judge, loss, end - first);
        }
    }
    prove_others(judge, kind, &leaking);
    vec_free(&leaking);
    vec_free(&losses);
}
