/* Finds addresses in DRAM that are stored in persistent memory, where the next run cannot use them.
 */
#include "check/durability_state.h"

#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_ORIGINS = 64,
    MOST_MEMORY_STEPS = 2000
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
    bool mixed; /* The store at hand may also go to DRAM. */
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

/* `best` is the verdict if the value is such an address. With `always` it is never a number or
 * null. */
static void suspect(Search *s, const TargetSet *held, bool always, Verdict best, IrValue user,
                    uint32_t operand)
{
    bool only;
    Suspect found = {best, volatile_target(s, held, &only), s->point.visit, user, operand};
    /* Where the store has both kinds of target, each may only ever get its own kind of value. */
    if (!found.object)
        found.verdict = held->unknown ? VERDICT_UNPROVED : VERDICT_PROVED;
    else if (!only || !always)
        found.verdict = MIN(best, s->mixed ? VERDICT_UNPROVED : VERDICT_POSSIBLE);
    if (found.verdict > s->worst.verdict)
        s->worst = found;
}

/* ---- Integers that are addresses ---- */

typedef struct {
    IrValue value;
    ContextId context; /* Zero for any. */
    bool mangled;      /* More happens to it than a tag, an offset or an alignment. */
    bool afar;         /* It goes through memory or a call, for which the facts have spoken. */
} Origin;

typedef VEC(Origin) Origins;

/* `like` gives all but the value. */
static void add_origin(const Search *s, Origins *origins, IrValue user, uint32_t operand,
                       Origin like)
{
    const IrProgram *program = s->checker->program;
    const IrInst *inst = ir_inst(program, user);
    if (operand >= inst->operands.count)
        return;
    like.value = ir_strip(program, ir_operand(program, inst, operand));
    VEC_EACH(known, origins)
        if (known->value == like.value && known->context == like.context &&
            known->mangled <= like.mangled && known->afar <= like.afar)
            return;
    vec_push(origins, like);
}

/* The instruction of a memory node, or none. */
static const IrInst *writer_of(const Search *s, MemoryId id)
{
    return ir_inst(s->checker->program,
                   memssa_node(s->checker->memssa, id)->kind == MEMORY_INSTRUCTION ? id : 0);
}

static void add_stored(const Search *s, Origins *origins, IrValue load)
{
    Clobbers writes = memssa_clobbers(
        s->checker->memssa, (MemoryQuestion){load, true, .most_steps = MOST_MEMORY_STEPS});
    VEC_EACH(write, &writes.found)
        if (writer_of(s, *write)->op == IR_STORE)
            add_origin(s, origins, *write, 1, (Origin){.afar = true});
    vec_free(&writes.found);
}

static void add_origins_afar(const Search *s, Origins *origins, Origin at)
{
    const IrProgram *program = s->checker->program;
    const IrInst *inst = ir_inst(program, at.value);
    if (inst->op == IR_LOAD) {
        add_stored(s, origins, at.value);
    } else if (inst->op == IR_PARAM && at.context) {
        VEC_EACH(caller, facts_callers(s->checker->facts, at.context))
            if (caller->site)
                add_origin(s, origins, caller->site, (uint32_t)inst->number + 1,
                           (Origin){.context = caller->context, .afar = true});
    } else if (inst->op == IR_CALL) {
        IrFunctionId callee = ir_symbol(program, ir_direct_callee(program, inst))->function;
        IR_EACH(value, ir_function(program, callee)->insts)
            if (ir_inst(program, value)->op == IR_RETURN)
                add_origin(s, origins, value, 0, (Origin){.afar = true});
    }
}

/* What was in persistent memory before is the fault of the store that put it there. */
static bool was_persistent(Search *s, Point load)
{
    return ir_inst(s->checker->program, load.inst)->op == IR_LOAD &&
           tiers_of_set(s->tiers, facts_accessed(s->checker->facts, load, 0, false)) ==
               TIER_PERSISTENT;
}

static void look_at_origin(Search *s, Origins *origins, Origin at, Verdict best)
{
    Facts *facts = s->checker->facts;
    const IrInst *inst = ir_inst(s->checker->program, at.value);
    Point point = {at.value, .contexts = at.context ? &(IdVec){&at.context, 1, 0} : NULL};
    if (inst->op == IR_CONST || inst->op == IR_COMPARE || was_persistent(s, point))
        return;
    if (inst->op == IR_TO_INT || inst->class == IR_POINTER) {
        bool cast = inst->op == IR_TO_INT;
        Fact fact = facts_value(facts, point, cast ? 0 : FACT_RESULT);
        if (fact.exists && fact.targets && fact.null != ANSWER_ALWAYS)
            suspect(s, fact.targets, origins->count == 1 && fact.null == ANSWER_NEVER,
                    MIN(best, at.mangled ? VERDICT_UNPROVED : VERDICT_POSSIBLE),
                    cast ? at.value : 0, 0);
    } else if (inst->op == IR_PHI || inst->op == IR_SELECT ||
               (inst->op >= IR_ADD && inst->op <= IR_XOR)) {
        at.mangled |= inst->op > IR_ADD && inst->op != IR_AND && inst->op != IR_OR;
        for (uint32_t i = inst->op == IR_SELECT; i < inst->operands.count; i++)
            add_origin(s, origins, at.value, i, at);
    } else {
        const TargetSet *carried = facts_targets(facts, at.value);
        if (!at.afar)
            suspect(s, carried, false, VERDICT_UNPROVED, 0, 0);
        if (!at.mangled && tiers_of_set(s->tiers, carried) & ~TIER_PERSISTENT)
            add_origins_afar(s, origins, at);
    }
}

/* The facts let any number carry what it was computed from, such as a difference or a hash. So a
 * fault takes a way back to the address itself. */
static void look_at_integer(Search *s, uint32_t operand, Verdict best)
{
    Facts *facts = s->checker->facts;
    Fact fact = facts_value(facts, s->point, operand);
    if (fact.has_number && (!fact.exists || number_unsigned(&fact.number).high <= INT32_MAX))
        return;
    Origins origins = {0};
    add_origin(s, &origins, s->point.inst, operand,
               (Origin){.context = facts_visit(facts, s->point.visit)->context});
    for (uint32_t i = 0; i < MIN(origins.count, MOST_ORIGINS); i++)
        look_at_origin(s, &origins, origins.items[i], best);
    if (origins.count > MOST_ORIGINS)
        suspect(s, facts_accessed(facts, s->point, operand, false), false, VERDICT_UNPROVED, 0, 0);
    vec_free(&origins);
}

/* ---- Stores and copies ---- */

static void look_at_value(Search *s, uint32_t operand, Verdict best)
{
    Facts *facts = s->checker->facts;
    const IrProgram *program = s->checker->program;
    const IrInst *store = ir_inst(program, s->point.inst);
    IrValue source = ir_strip(program, ir_operand(program, store, operand));
    const IrInst *value = ir_inst(program, source);
    ContextId context = facts_visit(facts, s->point.visit)->context;
    if (was_persistent(s, (Point){source, .contexts = &(IdVec){&context, 1, 0}}))
        return;
    if (value->class == IR_POINTER) {
        Fact fact = facts_value(facts, s->point, operand);
        if (fact.exists && fact.null != ANSWER_ALWAYS)
            suspect(s, fact.targets, fact.null == ANSWER_NEVER, best, s->point.inst, operand);
    } else if (value->class != IR_FLOAT && ir_size(value) >= program->pointer_size) {
        look_at_integer(s, operand, best);
    }
}

/* Whether the word that a copy reads so far in was last set to a constant, as when a pointer is
 * cleared. */
static bool is_cleared(Search *s, Target from, Target word)
{
    const IrProgram *program = s->checker->program;
    if (ir_inst(program, s->point.inst)->op != IR_COPY || from.stride || word.stride ||
        word.low < from.low)
        return false;
    Clobbers writes =
        memssa_clobbers(s->checker->memssa,
                        (MemoryQuestion){s->point.inst, true, (uint64_t)(word.low - from.low),
                                         program->pointer_size, .most_steps = MOST_MEMORY_STEPS});
    bool cleared = !writes.cut && !writes.concurrent;
    VEC_EACH(write, &writes.found) {
        const IrInst *inst = writer_of(s, *write);
        cleared =
            cleared &&
            (inst->op == IR_FILL ||
             (inst->op == IR_STORE &&
              ir_inst(program, ir_strip(program, ir_operand(program, inst, 1)))->op == IR_CONST));
    }
    vec_free(&writes.found);
    return cleared;
}

static void look_at_source(Search *s, const TargetSet *sources, const Fact *size, Verdict best)
{
    Facts *facts = s->checker->facts;
    Range sizes =
        size && size->exists && size->has_number ? number_signed(&size->number) : range_of(-1);
    if (sources->unknown)
        suspect(s, sources, false, VERDICT_UNPROVED, 0, 0);
    for (uint32_t i = 0; i < sources->count; i++) {
        Target from = target_set_at(sources, i);
        if (tiers_of_object(s->tiers, from.object) == TIER_PERSISTENT)
            continue;
        Wide end = sizes.low < 0 ? OFFSET_MAX : (Wide)from.high + sizes.high;
        g_autoptr(GArray) contents = facts_contents(facts, from.object);
        for (guint at = 0; at < contents->len; at++) {
            HeldPointers held = g_array_index(contents, HeldPointers, at);
            /* A cell at every offset comes from raw input or a lost track, not from a store. */
            if (held.where.high >= from.low && held.where.low < end &&
                !is_cleared(s, from, held.where))
                suspect(s, held.targets, false, held.where.stride == 1 ? VERDICT_UNPROVED : best, 0,
                        0);
        }
    }
}

static Verdict aim_at(Search *s, const TargetSet *written)
{
    uint32_t tiers = tiers_of_set(s->tiers, written);
    s->mixed = tiers != TIER_PERSISTENT;
    if (!(tiers & TIER_PERSISTENT))
        return VERDICT_PROVED;
    return s->mixed ? VERDICT_POSSIBLE : VERDICT_CERTAIN;
}

/* ---- What libraries store ---- */

static void suspect_object(Search *s, ObjectId object, Verdict best)
{
    Target target = target_at(object, 0);
    suspect(s, &(TargetSet){.own = &target, .own_count = 1, .count = 1, .object_count = 1}, false,
            best, 0, 0);
}

/* That memory of a library's, or else the blocks that the call makes. */
static void look_at_own(Search *s, const ModelMemory *memory, Verdict best)
{
    Facts *facts = s->checker->facts;
    for (ObjectId id = 1; id < facts_object_count(facts); id++) {
        const Object *object = facts_object(facts, id);
        if (memory ? object->kind == OBJECT_LIBRARY && g_str_equal(object->name, memory->name)
                   : object->kind == OBJECT_HEAP && object->site == s->point.inst)
            suspect_object(s, id, best);
    }
}

static void look_at_argument(Search *s, uint32_t operand, Verdict best)
{
    const IrProgram *program = s->checker->program;
    if (operand < ir_inst(program, s->point.inst)->operands.count)
        look_at_value(s, operand, best);
}

/* Recurses as deep as a statement has parts. */
static void look_at_given(Search *s, const Model *model, const ModelExpr *expr, Verdict best)
{
    Facts *facts = s->checker->facts;
    const TargetSet *holders;
    expr = model_definition(model, expr);
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        look_at_argument(s, (uint32_t)expr->number + 1, best);
        break;
    case MODEL_EITHER:
        look_at_given(s, model, expr->right, best);
        G_GNUC_FALLTHROUGH;
    case MODEL_SUM:
    case MODEL_INSIDE:
        look_at_given(s, model, expr->left, best);
        break;
    case MODEL_NEW:
    case MODEL_ZEROED:
    case MODEL_MEMORY:
        look_at_own(s, expr->memory, best);
        break;
    case MODEL_LOAD:
    case MODEL_CONTENT:
        holders = durable_targets(facts, s->point, model, expr->left, false);
        look_at_source(s, holders ? holders : facts_call_uses(facts, s->point.inst, false), NULL,
                       MIN(best, VERDICT_UNPROVED));
        break;
    case MODEL_REST:
    case MODEL_UNKNOWN:
    case MODEL_CALL:
    case MODEL_FUNCTION:
    case MODEL_VARIABLE:
        suspect(s, &(TargetSet){.unknown = true}, false, best, 0, 0);
        break;
    default:
        break;
    }
}

static void look_at_copy(Search *s, const Model *model, const ModelStatement *copy, Verdict best)
{
    Facts *facts = s->checker->facts;
    const TargetSet *from = durable_targets(facts, s->point, model, copy->value, false);
    bool sized =
        copy->size && copy->size->kind == MODEL_ARGUMENT &&
        model_definition(model, copy->value)->kind == MODEL_ARGUMENT &&
        copy->size->number + 1 < ir_inst(s->checker->program, s->point.inst)->operands.count;
    Fact size = sized ? facts_value(facts, s->point, (uint32_t)copy->size->number + 1) : (Fact){0};
    if (from)
        look_at_source(s, from, &size, best);
    else
        look_at_source(s, facts_call_uses(facts, s->point.inst, false), NULL, VERDICT_UNPROVED);
}

static void look_at_statement(Search *s, const Model *model, const ModelStatement *statement)
{
    Landings landings = durable_landings(s->tiers, s->checker->facts, s->point, model, statement);
    VEC_EACH(landing, &landings) {
        Verdict best = aim_at(s, landing->targets);
        best = MIN(best, VERDICT_POSSIBLE);
        if (!best || statement->kind == MODEL_PRINT)
            continue;
        if (landing->allocates)
            look_at_own(s, NULL, landing->size ? best : VERDICT_UNPROVED);
        else if (statement->kind == MODEL_COPY)
            look_at_copy(s, model, statement, best);
        else if (statement->kind != MODEL_SCAN && statement->value)
            look_at_given(s, model, statement->value, best);
    }
    vec_free(&landings);
}

static void look_at_library(Search *s, const Model *model)
{
    for (uint32_t i = 0; model && i < model->statement_count; i++)
        look_at_statement(s, model, &model->statements[i]);
}

/* ---- Findings ---- */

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
    Verdict best = aim_at(s, facts_accessed(facts, s->point, 0, true));
    if (best && op == IR_COPY) {
        Fact size = facts_value(facts, s->point, 2);
        look_at_source(s, facts_accessed(facts, s->point, 1, false), &size, best);
    } else if (best && op != IR_FILL) {
        look_at_value(s, ir_inst(s->checker->program, s->point.inst)->operands.count - 1,
                      op == IR_CAS ? MIN(best, VERDICT_POSSIBLE) : best);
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
