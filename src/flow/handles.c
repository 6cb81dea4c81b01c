/* Follows the handles of an API, such as files, through the states of its protocol.
 *
 * A handle is a symbol, which the descriptor or the pointer's offset is exactly equal to. So it
 * travels with the value, and is lost when nothing speaks of it any more. Its states are bits of
 * its flags. MAY_BE_FREED says that it may have been advanced by way of some other name. */
#include "flow/application.h"

#include "ir/values.h"

enum {
    HANDLE_SYMBOLS = 1 << 20,
    HIGHEST_STANDARD_DESCRIPTOR = 2
};

static uint32_t flags_for(const ModelProtocol *protocol, uint32_t states)
{
    return states << ALLOCATION_STATE_SHIFT | (states & ~protocol->final ? ALLOCATION_OWED : 0);
}

/* Null for any other area. */
const ModelProtocol *handles_protocol(const Flow *flow, AreaId area)
{
    uint32_t symbol = area_is_clone(flow, area) ? areas_name(flow, area).symbol : 0;
    return symbol > HANDLE_SYMBOLS ? flow->acquisitions.items[symbol - HANDLE_SYMBOLS - 1]->protocol
                                   : NULL;
}

/* The handle that a value surely is, where it is not null; zero for none. */
AreaId handles_of(const Flow *flow, ValueId id)
{
    VEC_EACH(bound, value_bounds(flow->values, id))
        if (bound->kind == BOUND_EXACT && !bound->offset && bound->terms[0].scale == 1 &&
            !bound->terms[1].symbol && handles_protocol(flow, bound->terms[0].symbol))
            return bound->terms[0].symbol;
    return 0;
}

static uint32_t acquisition_index(Flow *flow, const ModelStatement *statement)
{
    uint32_t index = 0;
    while (index < flow->acquisitions.count && flow->acquisitions.items[index] != statement)
        index++;
    if (index == flow->acquisitions.count)
        vec_push(&flow->acquisitions, statement);
    return index;
}

/* Whether a test such as `fd > 0` puts a result of zero with the failures. */
static bool takes_zero_for_failure(const IrProgram *program, IrValue call)
{
    IrRange insts = ir_function(program, ir_function_of(program, call))->insts;
    for (IrValue at = call + 1; at < insts.first + insts.count; at++) {
        const IrInst *test = ir_inst(program, at);
        int64_t bound;
        if (test->op == IR_COMPARE && ir_strip(program, ir_operand(program, test, 0)) == call &&
            ir_constant(program, ir_operand(program, test, 1), &bound) &&
            (((test->detail == IR_SGT || test->detail == IR_SLE) && bound == 0) ||
             ((test->detail == IR_SGE || test->detail == IR_SLT) && bound == 1)))
            return true;
    }
    return false;
}

static ValueId as_handle(Application *a, const ModelStatement *statement, ValueId id, uint32_t bits)
{
    Flow *flow = a->flow;
    const Value *value = flow_value(flow, id);
    uint32_t flags = flags_for(statement->protocol, 1);
    AreaId handle = clones_new_symbol(flow, a->frame->state.memory, a->site,
                                      HANDLE_SYMBOLS + acquisition_index(flow, statement));
    Bounds bounds = {1, {bound_of_symbol(handle)}};
    ValueId named = handle ? value_with_bounds(flow->values, id, bits, &bounds) : id;
    for (uint32_t i = 0; i < value->count; i++)
        bitmap_add(&flow->handle_objects, areas_object_id(flow, (AreaId)value->pointees[i].block));
    if (named == id) {
        losses_note(a->frame, a->frame->state.trail, a->site, handle, flags | ALLOCATION_UNTRACED);
        return id;
    }
    /* Descriptor 0 is not followed, but the call returns it if standard input was closed. */
    if (flow->options.thorough && !statement->address && !value->count &&
        quantity_of(flow, id, bits, true).low <= 0 &&
        takes_zero_for_failure(flow->program, a->site))
        losses_note(a->frame, a->frame->state.trail, a->site, handle, flags | ALLOCATION_UNTRACED);
    clones_put(a->frame, handle, (Allocation){CONTENT_ANY, flags, .extent = VALUE_ANY});
    return named;
}

/* Returns the call's result, which is the new handle unless the statement says where that goes. */
ValueId handles_acquire(Application *a, const ModelStatement *statement, ValueId result)
{
    Flow *flow = a->flow;
    if (!statement->address)
        return as_handle(a, statement, evaluate_as(flow, result, a->site),
                         ir_inst(flow->program, a->site)->bits);
    ValueId to = model_pointer(a, statement->address);
    uint32_t size = statement->size ? (uint32_t)CLAMP(model_size(a, statement->size).low, 1, 8)
                                    : flow->values->word;
    ValueId held = memory_load(a->frame, to, size, statement->size ? KIND_INT : KIND_POINTER, 0);
    Quantity natural = quantity_between(0, ((Wide)1 << (size * 8 - 1)) - 1);
    if (statement->size)
        held = quantity_value(flow, &natural, size * 8);
    memory_store(a->frame, to, size, as_handle(a, statement, held, size * 8), true);
    return result;
}

/* The standard streams and their descriptors are no handles that the program acquired. */
bool handles_may_be(const Flow *flow, ValueId id, bool is_pointer, uint32_t bits)
{
    const Value *value = flow_value(flow, id);
    if (!is_pointer)
        return bits > 64 ||
               quantity_of(flow, id, bits, bits < 64).high > HIGHEST_STANDARD_DESCRIPTOR;
    bool may = value_pointer_flags(flow->values, id) & VALUE_ELSEWHERE;
    for (uint32_t i = 0; i < value->count; i++)
        may |= bitmap_has(&flow->handle_objects,
                          areas_object_id(flow, (AreaId)value->pointees[i].block));
    return may;
}

void handles_forget(Frame *frame)
{
    if (frame->flow->options.thorough)
        states_forget(frame->flow, &frame->state,
                      idset_of(frame->flow->sets, handles_mark(frame->flow)));
}

/* A call that makes a handle of this one, as fdopen does, lets that one end it. */
static bool hands_over(const Model *model, const ModelStatement *advance)
{
    for (uint32_t i = 0; i < model->statement_count; i++)
        if (model->statements[i].kind == MODEL_ACQUIRE &&
            model->statements[i].alternative == advance->alternative &&
            model->statements[i].protocol != advance->protocol)
            return true;
    return false;
}

void handles_advance(Application *a, const ModelStatement *statement)
{
    Flow *flow = a->flow;
    const ModelProtocol *protocol = statement->protocol;
    const uint8_t *next = protocol->next[statement->local];
    uint32_t operand = model_operand(a, statement->value);
    if (!operand)
        return;
    ValueId id = a->arguments[operand - 1];
    bool changes = false;
    for (uint32_t state = 0; state < protocol->state_count; state++)
        changes |= next[state] & ~(1U << state);
    Use use = {id, operand, .write = changes, .sure = !statement->alternative};
    Hazard hazard = {changes ? HAZARD_RELEASE : HAZARD_DANGLING, .protocol = protocol,
                     .fails = ANSWER_MAYBE, .vague = true};
    AreaId handle = handles_of(flow, id);
    if (handles_protocol(flow, handle) != protocol || !memory_allocation(a->frame, handle)) {
        const IrInst *type = ir_inst(flow->program, application_argument(a, operand - 1));
        if (!handles_may_be(flow, id, type->class == IR_POINTER, type->bits))
            return;
        hazards_add(a->frame, &use, hazard);
        if (changes)
            handles_forget(a->frame);
        return;
    }
    Allocation allocation = *memory_allocation(a->frame, handle);
    uint32_t before = allocation.flags >> ALLOCATION_STATE_SHIFT;
    uint32_t refused = 0;
    uint32_t after = 0;
    for (uint32_t state = 0; state < protocol->state_count; state++) {
        refused |= next[state] ? 0 : before & 1U << state;
        after |= before >> state & 1 ? next[state] : 0;
    }
    bool doubted = allocation.flags & ALLOCATION_MAY_BE_FREED;
    bool null = flow_value(flow, id)->flags & VALUE_NULL;
    hazard.fails = !refused && !doubted       ? ANSWER_NEVER
                   : after || doubted || null ? ANSWER_MAYBE
                                              : ANSWER_ALWAYS;
    bool is_anothers = doubted && changes && !(before & ~protocol->final);
    hazard.vague = !refused && !is_anothers;
    hazard.ended = allocation.ended;
    hazard.state = refused || is_anothers ? (uint32_t)__builtin_ctz(refused ? refused : before) : 0;
    hazards_add(a->frame, &use, hazard);
    if (!changes)
        return;
    allocation.flags &= ((1U << ALLOCATION_STATE_SHIFT) - 1) & ~ALLOCATION_OWED;
    allocation.flags |= flags_for(protocol, after | refused | (null ? before : 0)) |
                        (null ? ALLOCATION_UNTRACED : 0);
    allocation.flags |= hands_over(a->model, statement) ? ALLOCATION_MAY_BE_FREED : 0;
    allocation.ended = a->site;
    clones_put(a->frame, handle, allocation);
}
