/* An assertion is the branches that lead to a call which reports its failure. It is judged where
 * they begin: it fails in a visit of that block as far as the paths from there end in the call. */
#include "check/code.h"
#include "check/search.h"
#include "ir/values.h"

typedef struct {
    Operation operation; /* Its subject is the call. */
    Map region;          /* The blocks on the ways from the site to the call. */
} Assertion;

typedef struct {
    bool fails, passes;
    IdVec last; /* The visits that go straight to the block of the call. */
} Paths;

static bool starts_at_or_after(IrPosition position, IrPosition start)
{
    return position.file == start.file &&
           (position.line != start.line ? position.line > start.line
                                        : position.column >= start.column);
}

/* `assert(0)` has no branch of its own, so the test that leads to it stands in. */
static IrBlockId head_of(const IrProgram *program, IrValue call)
{
    IrBlockId head = ir_inst(program, call)->block;
    bool branches = false;
    for (IrBlockId above; (above = ir_block(program, head)->dominator); head = above) {
        const IrInst *end = ir_inst(program, code_terminator(program, above));
        if (branches && (end->op != IR_BRANCH ||
                         !starts_at_or_after(end->position, ir_inst(program, call)->position)))
            break;
        branches |= ir_block(program, above)->successors.count > 1;
    }
    return head;
}

static Map region_of(const IrProgram *program, IrBlockId head, IrBlockId failing)
{
    Map region = {0};
    IdVec open = {0};
    if (failing != head)
        code_open_once(&open, &region, failing);
    while (open.count) {
        IrRange edges = ir_block(program, vec_pop(&open))->predecessors;
        IR_EACH(edge, edges)
            if (program->edges.items[edge] != head)
                code_open_once(&open, &region, program->edges.items[edge]);
    }
    vec_free(&open);
    return region;
}

static Paths follow(Judge *judge, const Assertion *assertion, VisitId start)
{
    IrValue call = assertion->operation.subject;
    IrBlockId failing = ir_inst(judge->program, call)->block;
    Paths paths = {.fails = false};
    IdVec open = {0};
    Map seen = {0};
    code_open_once(&open, &seen, start);
    while (open.count) {
        VisitId id = vec_pop(&open);
        const Visit *visit = facts_visit(judge->facts, id);
        bool fails = visit->block == failing && visit->last >= call;
        paths.fails |= fails;
        paths.passes |= !fails && !visit->successors.count;
        VEC_EACH(next, &visit->successors) {
            IrBlockId block = facts_visit(judge->facts, *next)->block;
            if (block == failing)
                vec_push(&paths.last, id);
            if (map_get(&assertion->region, block))
                code_open_once(&open, &seen, *next);
            else
                paths.passes = true;
        }
    }
    vec_free(&open);
    map_free(&seen);
    return paths;
}

static Answer fails(Judge *judge, const Operation *operation, Point point)
{
    if (!point.visit)
        return facts_reachable(judge->facts, operation->subject) ? ANSWER_MAYBE : ANSWER_NEVER;
    Paths paths = follow(judge, (const Assertion *)operation, point.visit);
    vec_free(&paths.last);
    return answer_from(paths.fails, paths.passes);
}

/* The branch by which a visit goes on to `block`, and the values for which it does. */
static bool find_turn(Judge *judge, VisitId visit, IrBlockId block)
{
    const IrProgram *program = judge->program;
    Point end = {facts_visit(judge->facts, visit)->last, .visit = visit};
    const IrInst *inst = ir_inst(program, end.inst);
    if (inst->op == IR_BRANCH)
        return search_operand(
            judge->search, end, 0,
            want_numbers(number_of(1, code_successor(program, inst->block, 0) == block)));
    if (inst->op != IR_SWITCH)
        return false;
    Number values = facts_value(judge->facts, end, 0).number;
    for (int64_t i = 0; i < 2 * inst->number; i++) {
        IrCase label = program->cases.items[inst->detail + (i % inst->number)];
        Number value = number_of(values.bits, label.value);
        if (code_successor(program, inst->block, label.successor) != block)
            values = number_assume(&values, NUMBER_NE, &value);
    }
    return search_operand(judge->search, end, 0, want_numbers(values));
}

static bool find_cause(Judge *judge, const Operation *operation, Point point)
{
    Paths paths = follow(judge, (const Assertion *)operation, point.visit);
    bool found = false;
    for (uint32_t i = 0; i < paths.last.count && !found; i++)
        found = find_turn(judge, paths.last.items[i],
                          ir_inst(judge->program, operation->subject)->block);
    vec_free(&paths.last);
    return found;
}

/* ": `count` is 3 to 10", for the comparison that fails last. */
static const char *tell_values(Judge *judge, const Operation *operation, VisitId start)
{
    const IrProgram *program = judge->program;
    Paths paths = follow(judge, (const Assertion *)operation, start);
    VisitId last = paths.last.count ? paths.last.items[0] : start;
    vec_free(&paths.last);
    const IrInst *end = ir_inst(program, facts_visit(judge->facts, last)->last);
    Point test = {end->op == IR_BRANCH ? ir_operand(program, end, 0) : 0, .visit = last};
    const IrInst *inst = ir_inst(program, test.inst);
    const char *text = "";
    for (uint32_t i = 0; i < 2 && inst->op == IR_COMPARE && inst->block == end->block; i++) {
        IrValue value = ir_operand(program, inst, i);
        const char *name = phrase_value(&judge->phrases, value, NULL);
        Fact fact = facts_value(judge->facts, test, i);
        if (name && fact.has_number && !number_is_any(&fact.number))
            text = phrase(
                &judge->phrases, "%s%s %s is %s", text, *text ? " and" : ":", name,
                phrase_numbers(&judge->phrases, &fact.number, phrase_is_signed(program, value)));
    }
    return text;
}

static const char *describe(Judge *judge, const Operation *operation, Point point, bool always)
{
    const IrInst *call = ir_inst(judge->program, operation->subject);
    g_autofree char *condition =
        call->operands.count > 1 ? ir_literal(judge->program, ir_operand(judge->program, call, 1))
                                 : NULL;
    return phrase(&judge->phrases, "the assertion%s %s%s",
                  condition ? phrase(&judge->phrases, " `%s`", condition) : "",
                  always ? "fails" : "may fail", tell_values(judge, operation, point.visit));
}

static void try_assertion(Judge *judge, IrValue call)
{
    const IrInst *inst = ir_inst(judge->program, call);
    IrBlockId head = head_of(judge->program, call);
    IrValue site = head == inst->block ? call : code_terminator(judge->program, head);
    if (!facts_reachable(judge->facts, site))
        return;
    Assertion assertion = {{CHECK_ASSERTION, site, inst->position, .subject = call,
                            .find_cause = find_cause, .describe = describe},
                           region_of(judge->program, head, inst->block)};
    vec_push(&judge->checker->findings->assertions, (AssertionSite){site, call});
    operation_try(judge, &assertion.operation, fails);
    map_free(&assertion.region);
}

void assertions_judge(Judge *judge, Bitmap *failing_blocks)
{
    const IrProgram *program = judge->program;
    Bitmap reporters = {0};
    for (ObjectId id = 1; id < facts_object_count(judge->facts); id++) {
        const Object *object = facts_object(judge->facts, id);
        const Model *model = object->kind == OBJECT_FUNCTION ? facts_model(judge->facts, id) : NULL;
        if (model && model->flags & MODEL_FAILS_ASSERTION && object->symbol)
            bitmap_add(&reporters, object->symbol);
    }
    for (IrValue call = 1; call < program->insts.count; call++) {
        const IrInst *inst = ir_inst(program, call);
        if (inst->op != IR_CALL || !bitmap_has(&reporters, ir_direct_callee(program, inst)))
            continue;
        bitmap_add(failing_blocks, inst->block);
        if (code_is_users(program, call))
            try_assertion(judge, call);
    }
    vec_free(&reporters);
}
