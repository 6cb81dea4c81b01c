/* Finds addresses in DRAM that are stored in persistent memory, where the next run cannot use them.
 */
#include "check/durability_state.h"

#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_STEPS_BACK = 8
};

typedef struct {
    Verdict verdict;
    ObjectId object; /* In DRAM. */
    VisitId visit;
    IrValue user; /* Its `operand` is the address, if one is. */
    uint32_t operand;
} Suspect;

typedef struct {
    Checker *checker;
    Tiers *tiers;
    Point point;
    Suspect worst;
} Search;

/* Memory of a library's is in DRAM too, and far memory does not outlast the run either. */
static ObjectId volatile_target(const Search *s, const TargetSet *set, bool *only)
{
    ObjectId found = 0;
    *only = !set->unknown;
    for (uint32_t i = 0; i < set->count; i++) {
        ObjectId object = target_set_at(set, i).object;
        bool lasts = tiers_of_object(s->tiers, object) & TIER_PERSISTENT ||
                     facts_object(s->checker->facts, object)->kind == OBJECT_DEVICE;
        *only &= !lasts;
        found = found || lasts ? found : object;
    }
    return found;
}

/* `best` is the verdict if the value can be nothing but such an address. */
static void suspect(Search *s, const TargetSet *held, Verdict best, IrValue user, uint32_t operand)
{
    bool only;
    Suspect found = {best, volatile_target(s, held, &only), s->point.visit, user, operand};
    if (!found.object)
        found.verdict = held->unknown ? VERDICT_UNPROVED : VERDICT_PROVED;
    else if (!only)
        found.verdict = MIN(best, VERDICT_POSSIBLE);
    if (found.verdict > s->worst.verdict)
        s->worst = found;
}

/* What an integer is made from, with a tag or an offset at most. */
static IrValue source_of(const IrProgram *program, IrValue value)
{
    for (int i = 0; i < MOST_STEPS_BACK; i++) {
        value = ir_strip(program, value);
        const IrInst *inst = ir_inst(program, value);
        if (inst->op != IR_ADD && inst->op != IR_OR)
            return value;
        value = ir_operand(program, inst, 0);
    }
    return 0;
}

static void look_at_value(Search *s, Verdict best)
{
    Facts *facts = s->checker->facts;
    const IrProgram *program = s->checker->program;
    const IrInst *store = ir_inst(program, s->point.inst);
    uint32_t operand = store->operands.count - 1;
    IrValue value = ir_operand(program, store, operand);
    IrValue source = source_of(program, value);
    ContextId context = facts_visit(facts, s->point.visit)->context;
    Point made = {source, .contexts = &(IdVec){&context, 1, 0}};
    /* What was in persistent memory before is the fault of the store that put it there. */
    if (ir_inst(program, source)->op == IR_LOAD &&
        tiers_of_set(s->tiers, facts_accessed(facts, made, 0, false)) == TIER_PERSISTENT)
        return;
    if (ir_inst(program, value)->class == IR_POINTER) {
        Fact fact = facts_value(facts, s->point, operand);
        if (fact.exists && fact.null != ANSWER_ALWAYS)
            suspect(s, fact.targets, fact.null == ANSWER_NEVER ? best : MIN(best, VERDICT_POSSIBLE),
                    s->point.inst, operand);
    } else if (ir_inst(program, source)->op == IR_TO_INT) {
        Fact fact = facts_value(facts, made, 0);
        if (fact.exists && fact.null != ANSWER_ALWAYS)
            suspect(s, fact.targets, MIN(best, VERDICT_POSSIBLE), source, 0);
    } else if (ir_inst(program, value)->class != IR_FLOAT &&
               ir_size(ir_inst(program, value)) >= program->pointer_size) {
        /* The base analysis lets any number carry what it was computed from. */
        const TargetSet *carried = facts_accessed(facts, s->point, operand, false);
        Fact fact = facts_value(facts, s->point, operand);
        if (!fact.has_number || (fact.exists && number_unsigned(&fact.number).high > INT32_MAX))
            suspect(s, carried, MIN(best, VERDICT_UNPROVED), 0, 0);
    }
}

static void look_at_source(Search *s, const TargetSet *sources, const Fact *size, Verdict best)
{
    Facts *facts = s->checker->facts;
    Range sizes =
        size && size->exists && size->has_number ? number_signed(&size->number) : range_of(-1);
    if (sources->unknown)
        suspect(s, sources, VERDICT_UNPROVED, 0, 0);
    for (uint32_t i = 0; i < sources->count; i++) {
        Target from = target_set_at(sources, i);
        if (tiers_of_object(s->tiers, from.object) == TIER_PERSISTENT)
            continue;
        Wide end = sizes.low < 0 ? OFFSET_MAX : (Wide)from.high + sizes.high;
        g_autoptr(GArray) contents = facts_contents(facts, from.object);
        for (guint at = 0; at < contents->len; at++) {
            HeldPointers held = g_array_index(contents, HeldPointers, at);
            /* A cell at every offset comes from raw input or a lost track, not from a store. */
            if (held.where.high >= from.low && held.where.low < end)
                suspect(s, held.targets,
                        MIN(best, held.where.stride == 1 ? VERDICT_UNPROVED : VERDICT_POSSIBLE), 0,
                        0);
        }
    }
}

static Verdict worst_for(const Search *s, const TargetSet *written)
{
    uint32_t tiers = tiers_of_set(s->tiers, written);
    if (!(tiers & TIER_PERSISTENT))
        return VERDICT_PROVED;
    /* Where the store has both kinds of target, each may only ever get its own kind of address. */
    return tiers == TIER_PERSISTENT ? VERDICT_CERTAIN : VERDICT_UNPROVED;
}

static void look_at_library(Search *s, const Model *model)
{
    Facts *facts = s->checker->facts;
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (statement->kind != MODEL_COPY && statement->kind != MODEL_STORE)
            continue;
        const TargetSet *to = durable_targets(facts, s->point, model, statement->address, true);
        const TargetSet *from = durable_targets(facts, s->point, model, statement->value, false);
        Verdict best = MIN(worst_for(s, to), VERDICT_POSSIBLE);
        if (!from || !best)
            continue;
        bool sized = statement->size && statement->size->kind == MODEL_ARGUMENT &&
                     statement->size->number + 1 <
                         ir_inst(s->checker->program, s->point.inst)->operands.count;
        Fact size =
            sized ? facts_value(facts, s->point, (uint32_t)statement->size->number + 1) : (Fact){0};
        if (statement->kind == MODEL_COPY)
            look_at_source(s, from, &size, best);
        else
            suspect(s, from, best, 0, 0);
    }
}

static void look_at_visit(Search *s)
{
    Facts *facts = s->checker->facts;
    IrOp op = ir_inst(s->checker->program, s->point.inst)->op;
    if (op == IR_CALL) {
        const TargetSet *callees = facts_callees(facts, s->point);
        for (uint32_t i = 0; i < callees->count; i++)
            look_at_library(s, facts_model(facts, target_set_at(callees, i).object));
        return;
    }
    Verdict best = worst_for(s, facts_accessed(facts, s->point, 0, true));
    if (best && op == IR_COPY) {
        Fact size = facts_value(facts, s->point, 2);
        look_at_source(s, facts_accessed(facts, s->point, 1, false), &size, best);
    } else if (best && op != IR_FILL) {
        look_at_value(s, op == IR_CAS ? MIN(best, VERDICT_POSSIBLE) : best);
    }
}

static void explain(Checker *checker, const Suspect *worst, Finding *finding)
{
    const char *name = names_object(checker->names, worst->object);
    g_autoptr(GArray) steps =
        memssa_why(checker->memssa, worst->user, worst->operand, worst->object);
    uint32_t line = ir_inst(checker->program, finding->site)->position.line;
    for (guint i = 0; i < steps->len; i++) {
        IrPosition position =
            ir_inst(checker->program, g_array_index(steps, WhyStep, i).inst)->position;
        if (!position.line || position.line == line ||
            (finding->steps.count && vec_last(&finding->steps).position.line == position.line))
            continue;
        if (finding->steps.count)
            finding_add_step(&finding->steps, position, "the address is passed on");
        else
            finding_add_step(&finding->steps, position, "the address of %s comes from here", name);
    }
}

void durability_check_pointers(Checker *checker, Tiers *tiers, IrValue site)
{
    Search search = {checker, .tiers = tiers};
    VEC_EACH(visit, facts_block_visits(checker->facts, ir_inst(checker->program, site)->block)) {
        search.point = (Point){site, .visit = *visit};
        if (site <= facts_visit(checker->facts, *visit)->last)
            look_at_visit(&search);
    }
    Suspect worst = search.worst;
    if (worst.verdict == VERDICT_PROVED) {
        checker_prove(checker, CHECK_PM_VOLATILE_POINTER, site);
        return;
    }
    Finding finding = {CHECK_PM_VOLATILE_POINTER, worst.verdict, .site = site};
    finding.message = worst.object
                          ? g_strdup_printf("the address of %s %s stored in persistent memory, and "
                                            "means nothing to the next run",
                                            names_object(checker->names, worst.object),
                                            worst.verdict == VERDICT_CERTAIN ? "is" : "may be")
                          : g_strdup("a value of unknown origin is stored in persistent memory");
    if (worst.object && worst.user && worst.verdict > VERDICT_UNPROVED)
        explain(checker, &worst, &finding);
    checker_report(checker, finding);
}
