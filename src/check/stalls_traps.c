/* Starts from which a loop's own arithmetic never leads to an exit. */
#include "bounds/trials.h"
#include "check/code.h"
#include "check/stalls.h"

enum {
    MOST_STEPS = 100, /* Of a search for stores. */
    EXPRESSION_DEPTH = 6
};

/* Where a given gets its start, and the value that it is there. */
typedef struct {
    Point point;
    IrValue value;
} Start;

static Start start_of(const Rounds *rounds, const Given *given)
{
    const IrProgram *program = rounds->program;
    IrValue value = given->value;
    VisitId first = rounds->visits.items[0].id;
    const IrInst *inst = ir_inst(program, value);
    if (rounds_hold(rounds, value) && inst->op == IR_LOAD)
        return (Start){inst->block == rounds->head ? (Point){value, .visit = first}
                                                   : rounds_settled(rounds, value),
                       value};
    VisitId entry = facts_visit(rounds->facts, first)->predecessors.items[0];
    IrBlockId from = facts_visit(rounds->facts, entry)->block;
    return (Start){{code_terminator(program, from), .visit = entry},
                   rounds_hold(rounds, value) ? code_incoming(program, value, from) : value};
}

/* What a store before the loop put where a load reads; for anything else, the value. */
static IrValue behind_load(const Rounds *rounds, IrValue value)
{
    const IrProgram *program = rounds->program;
    value = code_root(program, value);
    if (ir_inst(program, value)->op != IR_LOAD)
        return value;
    Clobbers clobbers =
        memssa_clobbers(rounds->memssa, (MemoryQuestion){value, .most_steps = MOST_STEPS});
    VEC_EACH(found, &clobbers.found)
        if (memssa_node(rounds->memssa, *found)->kind == MEMORY_INSTRUCTION &&
            ir_inst(program, *found)->op == IR_STORE && !rounds_hold(rounds, *found))
            value = code_root(program, code_operand(program, *found, 1));
    vec_free(&clobbers.found);
    return value;
}

/* Whether `other` is computed from the value, or from something that the value is. */
static bool share_a_source(const IrProgram *program, IrValue value, IrValue other, int depth)
{
    const IrInst *inst = ir_inst(program, value);
    bool share = inst->op != IR_CONST && code_mentions(program, other, value);
    for (uint32_t i = 0; !share && depth && code_only_computes(inst) && i < inst->operands.count;
         i++)
        share = share_a_source(program, ir_operand(program, inst, i), other, depth - 1);
    return share;
}

bool stalls_are_related(const Rounds *rounds, IrValue a, IrValue b)
{
    const IrProgram *program = rounds->program;
    IrValue first = behind_load(rounds, a);
    if (ir_inst(program, first)->op == IR_CONST)
        return false;
    bool related = share_a_source(program, first, behind_load(rounds, b), EXPRESSION_DEPTH);
    Guards guards = code_guards(program, rounds->head, 0);
    for (uint32_t i = 0; i < guards.count; i++)
        related |= code_mentions(program, guards.items[i].compare, a) &&
                   code_mentions(program, guards.items[i].compare, b);
    return related;
}

static bool is_free(const Given *given)
{
    int64_t constant;
    return !number_constant(&given->starts, &constant);
}

static bool can_start(Judge *judge, const Rounds *rounds, const Givens *givens, const Given *given)
{
    Start start = start_of(rounds, given);
    for (const Given *other = givens->items; other < given; other++)
        if (is_free(other) &&
            stalls_are_related(rounds, start.value, start_of(rounds, other).value))
            return false;
    return search_value(judge->search, start.point, start.value,
                        want_numbers(number_of(given->starts.bits, given->start)));
}

const char *stalls_trap(Judge *judge, Habits *habits, const Rounds *rounds)
{
    Phrases *phrases = &judge->phrases;
    Givens givens = trials_find_trap(rounds);
    if (!givens.count || habits_of_loop(habits, rounds) & HABIT_STOPS)
        return NULL;
    const char *starts = NULL;
    search_start(judge->search);
    for (const Given *given = givens.items; given < givens.items + givens.count; given++) {
        if (!is_free(given))
            continue;
        if (!can_start(judge, rounds, &givens, given))
            return NULL;
        Number start = number_of(given->starts.bits, given->start);
        starts =
            phrase(phrases, "%s%s%s is %s", starts ? starts : "", starts ? " and " : "",
                   phrase_value(phrases, given->value, "a value"),
                   phrase_numbers(phrases, &start, phrase_is_signed(judge->program, given->value)));
    }
    search_note(judge->search, code_terminator(judge->program, rounds->head),
                "the same values come round again, and no exit takes them");
    return starts ? phrase(phrases, "the loop never ends if it is entered while %s", starts)
                  : "the loop never ends: its values repeat";
}
