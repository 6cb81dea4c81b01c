/* Finds the locks and starts that a flag in memory guards.
 *
 * The walks take both ways at each test of such a flag, so they see paths that no run takes: one
 * that locks without unlocking, or locks twice. This only weakens findings, so it may guess. */
#include "threads/analysis.h"

#include "ir/values.h"

enum {
    MOST_DEPTH = 8 /* Of a condition. It bounds the recursion. */
};

/* A branch that reads `flag` and decides whether a call runs. */
typedef struct {
    IrValue call, branch;
    IrBlockId around; /* Its way that does not lead to the call. */
    PlaceId flag;
    bool own; /* It asks about the running thread, which the facts do not follow. */
} Test;

typedef VEC(Test) Tests;

static bool is_thread_local(const Threads *threads, PlaceId place)
{
    ObjectId object = place_object(threads, place);
    return object &&
           ir_symbol(threads->program, facts_object(threads->facts, object)->symbol)->flags &
               IR_SYMBOL_THREAD_LOCAL;
}

static void add_flags(Threads *threads, Test test, IrValue value, uint32_t depth, Tests *tests)
{
    const IrProgram *program = threads->program;
    value = ir_strip(program, value);
    const IrInst *inst = ir_inst(program, value);
    if (inst->op == IR_LOAD) {
        test.flag = place_of_operand(threads, (Point){.inst = value}, 0, (int32_t)ir_size(inst));
        test.own = is_thread_local(threads, test.flag);
        vec_push(tests, test);
        return;
    }
    if (inst->op == IR_CALL && event_of_call(threads, value, EVENT_SELF, EVENT_SELF).kind)
        vec_push(tests, (Test){test.call, test.branch, test.around, .own = true});
    for (uint32_t i = 0; inst->op != IR_PHI && depth < MOST_DEPTH && i < inst->operands.count; i++)
        add_flags(threads, test, ir_operand(program, inst, i), depth + 1, tests);
}

/* Within one round of any loop: edges that lead back are left out. */
static void add_tests(Threads *threads, IrValue call, Tests *tests)
{
    const IrProgram *program = threads->program;
    IrBlockId first = ir_function(program, ir_function_of(program, call))->blocks.first;
    Bitmap leads = {0};
    bitmap_add(&leads, ir_inst(program, call)->block - first);
    for (IrBlockId block = ir_inst(program, call)->block; block-- > first;) {
        IrBlockId ways[2] = {0};
        IR_EACH(at, ir_block(program, block)->successors) {
            IrBlockId next = program->edges.items[at];
            ways[next > block && bitmap_has(&leads, next - first)] = next;
        }
        IrValue last = code_terminator(program, block);
        if (ways[true])
            bitmap_add(&leads, block - first);
        if (ways[true] && ways[false] && !shape_latch(threads, block))
            add_flags(threads, (Test){call, last, .around = ways[false]}, last, 0, tests);
    }
    vec_free(&leads);
}

static bool decides(const Tests *tests, IrValue branch, IrValue call)
{
    VEC_EACH(test, tests)
        if (test->branch == branch && test->call == call)
            return true;
    return false;
}

static PlaceId lock_of(Threads *threads, IrValue call)
{
    Event event = event_of_call(threads, call, EVENT_LOCK, EVENT_UNLOCK);
    return event.kind ? place_of_operand(threads, (Point){.inst = call}, event.address, 1) : 0;
}

/* Whether another test of the flag decides a call that undoes this one. */
static bool has_twin(Threads *threads, const Test *own, const Tests *opening, const Tests *closing)
{
    PlaceId lock = lock_of(threads, own->call);
    VEC_EACH(other, closing)
        if (places_overlap(threads, own->flag, other->flag) &&
            !decides(closing, own->branch, other->call) &&
            !decides(opening, other->branch, own->call) &&
            (!lock || places_overlap(threads, lock, lock_of(threads, other->call))))
            return true;
    return false;
}

static bool is_in_function(const IrProgram *program, const IdVec *sites, IrValue other)
{
    VEC_EACH(site, sites)
        if (ir_function_of(program, *site) == ir_function_of(program, other))
            return true;
    return false;
}

static bool is_open(Threads *threads, IrValue branch)
{
    Fact fact = facts_value(threads->facts, (Point){.inst = branch}, 0);
    int64_t constant;
    return !fact.has_number || !number_constant(&fact.number, &constant);
}

/* A function that only takes a lock, and only sometimes, seems to know whether it has to. */
static void find_guarded(Threads *threads, const IdVec *opens, EventKind close)
{
    const IrProgram *program = threads->program;
    Tests opening = {0};
    Tests closing = {0};
    IdVec closes = survey_calls(threads, close);
    VEC_EACH(site, opens)
        add_tests(threads, *site, &opening);
    VEC_EACH(site, &closes)
        add_tests(threads, *site, &closing);
    VEC_EACH(test, &opening) {
        bool twin = has_twin(threads, test, &opening, &closing);
        if (twin && is_open(threads, test->branch))
            map_put(&threads->bypasses,
                    map_key(ir_inst(program, test->branch)->block, test->around), test->call);
        bool wraps =
            close == EVENT_UNLOCK && closing.count && !is_in_function(program, &closes, test->call);
        if (wraps || (test->own && close == EVENT_UNLOCK) || twin)
            bitmap_add(&threads->guarded, test->call);
    }
    vec_free(&closes);
    vec_free(&opening);
    vec_free(&closing);
}

void conditions_find(Threads *threads)
{
    find_guarded(threads, &threads->lock_sites, EVENT_UNLOCK);
    find_guarded(threads, &threads->start_sites, EVENT_JOIN);
}
