/* A round that changes nothing which its own branches read is taken again and again. This tries the
 * shortest round, bans the visit that spoils it, and tries again. One step on it may be a number
 * that can be zero. */
#include "check/code.h"
#include "check/library.h"
#include "check/stalls.h"
#include "ir/values.h"

enum {
    MOST_TRIES = 8,
    MOST_WORK = 400 /* Values that are looked at for one round. */
};

typedef struct {
    Judge *judge;
    const IrProgram *program;
    Habits *habits;
    const Rounds *rounds;
    Bitmap banned;
    IdVec path; /* Backward, so the head's visit is last. */
    int work;
    IrValue spoiler;
    Point step; /* The instruction whose operand `zero` must be zero. */
    uint32_t zero;
    IrValue source; /* A call that the branches or the step depend on. */
    IrValue kept;   /* A value that the round leaves as it is. */
} Idler;

static const RoundVisit *visit_on(const Idler *idler, uint32_t place)
{
    return &idler->rounds->visits.items[idler->path.items[place]];
}

static bool find_round(Idler *idler, uint32_t head)
{
    const Rounds *rounds = idler->rounds;
    Map from = {0};
    IdVec waiting = {0};
    vec_push(&waiting, head);
    for (uint32_t i = 0; i < waiting.count && !map_get(&from, head); i++)
        VEC_EACH(next, &rounds->visits.items[waiting.items[i]].next)
            if (!map_get(&from, *next) && !bitmap_has(&idler->banned, *next) &&
                (*next == head || rounds->visits.items[*next].block != rounds->head)) {
                map_put(&from, *next, waiting.items[i] + 1);
                vec_push(&waiting, *next);
            }
    idler->path.count = 0;
    for (uint32_t at = map_get(&from, head); at; at = at - 1 == head ? 0 : map_get(&from, at - 1))
        vec_push(&idler->path, at - 1);
    map_free(&from);
    vec_free(&waiting);
    return idler->path.count;
}

/* The length of the path if the instruction is not on it. */
static uint32_t place_of(const Idler *idler, IrValue value)
{
    uint32_t place = 0;
    while (place < idler->path.count &&
           visit_on(idler, place)->block != ir_inst(idler->program, value)->block)
        place++;
    return place;
}

static bool spoil(Idler *idler, IrValue value)
{
    idler->spoiler = idler->spoiler ? idler->spoiler : value;
    return false;
}

/* What a phi takes on this round. An inner loop is not known to make no trip. */
static IrValue taken_by(const Idler *idler, IrValue phi)
{
    IrBlockId block = ir_inst(idler->program, phi)->block;
    uint32_t place = place_of(idler, phi);
    if (place == idler->path.count ||
        (block != idler->rounds->head && idler->rounds->nest->blocks[block].head == block))
        return 0;
    return code_incoming(idler->program, phi,
                         visit_on(idler, (place + 1) % idler->path.count)->block);
}

static bool can_be_zero(Idler *idler, IrValue value, uint32_t operand)
{
    uint32_t place = place_of(idler, value);
    if (place == idler->path.count || (idler->step.inst && idler->step.inst != value))
        return false;
    Point point = {value, .visit = visit_on(idler, place)->id};
    Fact fact = facts_value(idler->judge->facts, point, operand);
    if (!fact.has_number || !number_has(&fact.number, 0))
        return false;
    idler->step = point;
    idler->zero = operand;
    return true;
}

/* A library function that only reads, as `strlen` and `strchr` do. */
static bool only_reads(const Idler *idler, IrValue call)
{
    const Model *model = library_model(idler->judge->facts, call);
    return model && !model->flags && !model->failures &&
           !(library_result(model) & (LIBRARY_CHOICE | LIBRARY_BLOCK)) &&
           !memssa_node(idler->rounds->memssa, call)->writes.targets;
}

/* A search that starts at what it has found finds that again. */
static bool finds_again(const Idler *idler, IrValue call)
{
    const IrInst *inst = ir_inst(idler->program, call);
    return inst->op == IR_CALL && inst->class == IR_POINTER && inst->operands.count > 2 &&
           only_reads(idler, call) && place_of(idler, call) < idler->path.count &&
           !(library_result(library_model(idler->judge->facts, call)) & LIBRARY_MEMORY);
}

/* Whether a value can be just what `old` was. */
static bool is_unchanged(Idler *idler, IrValue value, IrValue old)
{
    while (value && idler->work-- > 0 && !code_alike(idler->program, value, old)) {
        const IrInst *inst = ir_inst(idler->program, value);
        bool adds = inst->op >= IR_INDEX && inst->op <= IR_SUB;
        bool scales = inst->op == IR_MUL || inst->op == IR_SHL;
        if (inst->op == IR_PHI && inst->block != idler->rounds->head) {
            value = taken_by(idler, value);
        } else if (inst->op == IR_ASSIGN || (inst->op >= IR_TRUNC && inst->op <= IR_SEXT) ||
                   ((adds || scales) && can_be_zero(idler, value, adds))) {
            if (inst->op == IR_ASSIGN && !idler->spoiler)
                idler->spoiler = value;
            value = ir_operand(idler->program, inst, 0);
        } else if (finds_again(idler, value)) {
            value = ir_operand(idler->program, inst, 1);
        } else {
            return spoil(idler, value);
        }
    }
    if (!value || idler->work <= 0)
        return false;
    idler->spoiler = 0;
    idler->kept = idler->kept ? idler->kept : old;
    return true;
}

static bool stays_in_memory(Idler *idler, IrValue load)
{
    const Rounds *rounds = idler->rounds;
    VEC_EACH(writer, &rounds->writers) {
        const IrInst *inst = ir_inst(idler->program, *writer);
        bool inner = rounds->nest->blocks[inst->block].head != rounds->head;
        if ((!inner && place_of(idler, *writer) == idler->path.count) ||
            !memssa_may_change(rounds->memssa, *writer, load))
            continue;
        if (inner || inst->op != IR_STORE ||
            !is_unchanged(idler, code_operand(idler->program, *writer, 1), load))
            return spoil(idler, *writer);
    }
    return !memssa_is_unstable(rounds->memssa, load);
}

/* Whether the same arguments give the same result again. At the end of its input, so does `read`.
 */
static bool is_repeatable(Idler *idler, IrValue call)
{
    Facts *facts = idler->judge->facts;
    const Model *model = library_model(facts, call);
    if (!model)
        return !facts_call_modifies(facts, call)->count &&
               !habits_of_call(idler->habits,
                               (Point){call, .visit = visit_on(idler, place_of(idler, call))->id});
    if (library_written(model) & LIBRARY_INPUT)
        return model->case_count > 1;
    return !(model->flags & MODEL_SYNCHRONIZES) && !model->failures &&
           !(library_result(model) & LIBRARY_CHOICE);
}

static bool is_steady(Idler *idler, IrValue value)
{
    const IrInst *inst = ir_inst(idler->program, value);
    if (!value || idler->work-- <= 0)
        return false;
    if (!rounds_hold(idler->rounds, value))
        return true;
    if (inst->op == IR_PHI)
        return inst->block == idler->rounds->head
                   ? is_unchanged(idler, taken_by(idler, value), value)
                   : is_steady(idler, taken_by(idler, value));
    bool reads = inst->op == IR_LOAD || only_reads(idler, value);
    if (inst->op == IR_CALL && !reads) {
        if ((idler->source && idler->source != value) ||
            place_of(idler, value) == idler->path.count || !is_repeatable(idler, value))
            return false;
        idler->source = value;
    } else if (!code_only_computes(inst) && !reads) {
        return false;
    }
    IR_EACH(at, inst->operands)
        if (!is_steady(idler, idler->program->operands.items[at]))
            return false;
    reads |= inst->op == IR_CALL && !library_model(idler->judge->facts, value);
    return !reads || stays_in_memory(idler, value);
}

/* The facts cannot tell that `a < b`, `a > b` and `a == b` leave no fourth way. */
static bool repeats_a_test(const Idler *idler, uint32_t place)
{
    const IrProgram *program = idler->program;
    IrValue tests[2] = {0, 0};
    for (uint32_t other = place; other < idler->path.count; other++) {
        IrValue last = code_terminator(program, visit_on(idler, other)->block);
        if (ir_inst(program, last)->op == IR_BRANCH)
            tests[other > place] =
                rounds_condition(program, code_operand(program, last, 0), true).compare;
        if (tests[0] && tests[1] &&
            ir_inst(program, code_root(program, code_operand(program, tests[0], 1)))->op !=
                IR_CONST &&
            code_mentions(program, tests[1], code_operand(program, tests[0], 0)) &&
            code_mentions(program, tests[1], code_operand(program, tests[0], 1)))
            return true;
    }
    return false;
}

/* A `switch` often has a case for all that the program ever gives it, unknown to the facts. */
static bool takes_unnamed_default(Idler *idler, uint32_t place)
{
    const IrProgram *program = idler->program;
    const RoundVisit *visit = visit_on(idler, place);
    Point point = {code_terminator(program, visit->block), .visit = visit->id};
    const IrInst *inst = ir_inst(program, point.inst);
    IrBlockId next = visit_on(idler, (place ? place : idler->path.count) - 1)->block;
    if (inst->op != IR_SWITCH || next != code_successor(program, visit->block, 0))
        return false;
    Number others = rounds_number(idler->rounds, point.inst, 0);
    for (int64_t i = 0; i < inst->number; i++) {
        int64_t label = program->cases.items[inst->detail + i].value;
        Number above = spans_within(&others, true, (Wide)label + 1, INT64_MAX);
        others = number_is_empty(&above) ? spans_outside(&others, true, label, label) : above;
    }
    return !search_operand(idler->judge->search, point, 0, want_numbers(others));
}

static bool is_idle(Idler *idler)
{
    const IrProgram *program = idler->program;
    for (uint32_t place = idler->path.count; place--;) {
        IrValue last = code_terminator(program, visit_on(idler, place)->block);
        const IrInst *inst = ir_inst(program, last);
        bool chooses = ir_block(program, inst->block)->successors.count > 1;
        if (habits_of_visit(idler->habits, visit_on(idler, place)->id) & HABIT_STOPS ||
            (chooses && (inst->op == IR_JUMP || !is_steady(idler, code_operand(program, last, 0)) ||
                         repeats_a_test(idler, place))))
            return spoil(idler, last);
    }
    for (uint32_t place = idler->path.count; place--;)
        if (takes_unnamed_default(idler, place))
            return spoil(idler, code_terminator(program, visit_on(idler, place)->block));
    IrValue step = idler->step.inst ? code_operand(program, idler->step.inst, idler->zero) : 0;
    if (step && !is_steady(idler, step))
        return spoil(idler, idler->step.inst);
    return !idler->source || (step && code_mentions(program, step, idler->source)) ||
           spoil(idler, idler->source);
}

static const char *explain_step(Idler *idler)
{
    Judge *judge = idler->judge;
    IrValue step = code_operand(idler->program, idler->step.inst, idler->zero);
    Want zero = want_numbers(number_of(ir_inst(idler->program, step)->bits, 0));
    const char *name = phrase_value(&judge->phrases, step, "the step");
    if (operation_is_blurred(judge, idler->step.inst))
        search_be_wary(judge->search);
    if (!search_operand(judge->search, idler->step, idler->zero, zero))
        return NULL;
    search_note(judge->search, idler->step.inst,
                idler->zero ? "a step of 0 changes nothing" : "0 stays 0");
    return phrase(&judge->phrases, "the loop may never end: %s may be 0", name);
}

/* Names the last choice on the round that the loop's own tests do not make. */
static const char *explain_path(Idler *idler)
{
    const IrProgram *program = idler->program;
    Judge *judge = idler->judge;
    uint32_t place = 0;
    while (place + 1 < idler->path.count && visit_on(idler, place)->next.count < 2)
        place++;
    const char *name = idler->kept ? phrase_value(&judge->phrases, idler->kept, NULL) : NULL;
    search_note(judge->search, code_terminator(program, visit_on(idler, place)->block),
                "one way from here leads round the loop, and is then taken again");
    return phrase(&judge->phrases, "the loop may never end: one way round it does not change %s",
                  name ? name : "what it tests");
}

static const char *try_head(Idler *idler, uint32_t head, int *tries)
{
    const char *message = NULL;
    while (!message && (*tries)-- > 0 && find_round(idler, head)) {
        idler->work = MOST_WORK;
        idler->spoiler = idler->source = idler->kept = idler->step.inst = 0;
        if (is_idle(idler))
            message = idler->step.inst ? explain_step(idler) : explain_path(idler);
        uint32_t place = place_of(idler, idler->spoiler ? idler->spoiler : idler->step.inst);
        if (place == idler->path.count)
            break;
        bitmap_add(&idler->banned, idler->path.items[place]);
    }
    return message;
}

const char *stalls_idle_round(Judge *judge, Habits *habits, const Rounds *rounds)
{
    Idler idler = {judge, judge->program, habits, .rounds = rounds};
    const char *message = NULL;
    int tries = MOST_TRIES;
    for (uint32_t index = 0; index < rounds->visits.count && !message; index++)
        if (rounds->visits.items[index].block == rounds->head && rounds->visits.items[index].cyclic)
            message = try_head(&idler, index, &tries);
    vec_free(&idler.banned);
    vec_free(&idler.path);
    return message;
}
