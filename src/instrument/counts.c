/* Counts blocks, edges and the trips of loops. A phi tells a block where control came from, so no
 * edge is split, which computed gotos would not allow. */
#include "base/map.h"
#include "instrument/body.h"

typedef struct {
    ProbedBody *body;
    IdVec *sources; /* For each block: where its edges come from, with LLVM's repeats. */
    bool *branches; /* For each block: it has several successors. */
    Map back_edges; /* By head and source; with source zero, every head. */
} Counter;

static void find_edges(Counter *counter)
{
    const ProbedBody *body = counter->body;
    Map origins = {0};
    for (uint32_t block = 1; block < body->blocks.count; block++)
        map_put(&origins, (uintptr_t)body->blocks.items[block], block);
    for (uint32_t block = 1; block < body->blocks.count; block++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(body->blocks.items[block]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(end, i);
            vec_push(&counter->sources[map_get(&origins, (uintptr_t)successor)], block);
            counter->branches[block] |= successor != LLVMGetSuccessor(end, 0);
        }
    }
    map_free(&origins);
}

/* The IR's blocks are in reverse postorder, so only an edge that closes a loop goes back. */
static void find_back_edges(Counter *counter)
{
    const IrProgram *program = counter->body->program;
    IR_EACH(id, counter->body->ir->blocks) {
        const IrBlock *head = ir_block(program, id);
        IR_EACH(edge, head->predecessors) {
            IrBlockId source = program->edges.items[edge];
            if (source < id)
                continue;
            map_put(&counter->back_edges, map_key(head->origin, 0), 1);
            map_put(&counter->back_edges, map_key(head->origin, ir_block(program, source)->origin),
                    1);
        }
    }
}

static void increment(ProbedBody *body, LLVMValueRef at)
{
    Probed *unit = body->unit;
    LLVMValueRef record = body_record_at(body, at);
    LLVMValueRef count = LLVMBuildLoad2(unit->builder, unit->word, record, "");
    LLVMBuildStore(unit->builder, LLVMBuildAdd(unit->builder, count, probed_word(unit, 1), ""),
                   record);
}

/* A phi of `numbers`, one for each source. Leaves the builder after the block's phis. */
static LLVMValueRef by_source(const Counter *counter, uint32_t block, const uint32_t *numbers)
{
    ProbedBody *body = counter->body;
    LLVMPositionBuilderBefore(body->unit->builder,
                              LLVMGetFirstInstruction(body->blocks.items[block]));
    LLVMValueRef phi = LLVMBuildPhi(body->unit->builder, body->unit->word, "");
    const IdVec *sources = &counter->sources[block];
    for (uint32_t i = 0; i < sources->count; i++) {
        LLVMValueRef number = probed_word(body->unit, numbers[i]);
        LLVMAddIncoming(phi, &number, &body->blocks.items[sources->items[i]], 1);
    }
    body_move_after(body, phi);
    return phi;
}

static bool is_counted(const Counter *counter, uint32_t source)
{
    return counter->branches[source] && counter->body->copies[source];
}

static void count_edges(const Counter *counter, uint32_t block, uint32_t block_count)
{
    ProbedBody *body = counter->body;
    const IdVec *sources = &counter->sources[block];
    if (sources->items[0] == vec_last(sources)) {
        if (is_counted(counter, sources->items[0]))
            vec_push(&body->sites,
                     (ProfileSite){PROFILE_SITE_EDGE, sources->items[0], block, block_count});
        return;
    }
    g_autofree uint32_t *places = g_new0(uint32_t, sources->count);
    bool any = false;
    for (uint32_t i = 0; i < sources->count; i++) {
        uint32_t source = sources->items[i];
        if (i && source == sources->items[i - 1])
            places[i] = places[i - 1];
        else if (is_counted(counter, source))
            places[i] = body_add_site(body, PROFILE_SITE_EDGE, source, block);
        any |= places[i] != 0;
    }
    if (any)
        increment(body, by_source(counter, block, places));
}

static void count_trips(const Counter *counter, uint32_t head, LLVMValueRef start)
{
    ProbedBody *body = counter->body;
    Probed *unit = body->unit;
    LLVMPositionBuilderBefore(unit->builder, start);
    LLVMValueRef trips = LLVMBuildAlloca(unit->builder, unit->word, "");
    LLVMBuildStore(unit->builder, probed_word(unit, 0), trips);

    const IdVec *sources = &counter->sources[head];
    g_autofree uint32_t *goes_back = g_new(uint32_t, sources->count);
    for (uint32_t i = 0; i < sources->count; i++)
        goes_back[i] = map_get(&counter->back_edges, map_key(head, sources->items[i]));
    LLVMValueRef again = by_source(counter, head, goes_back);
    LLVMValueRef record = body_record(body, PROFILE_SITE_LOOP, head, 0);
    HOOK(unit, "trip", record, trips, again);
}

static void count_block(const Counter *counter, uint32_t block, LLVMValueRef start)
{
    ProbedBody *body = counter->body;
    LLVMValueRef first = block == 1 ? start : LLVMGetFirstInstruction(body->blocks.items[block]);
    if (LLVMIsAPHINode(first) || LLVMIsALandingPadInst(first))
        body_move_after(body, first);
    else
        LLVMPositionBuilderBefore(body->unit->builder, first);
    uint32_t count = body_add_site(body, PROFILE_SITE_BLOCK, block, 0);
    increment(body, probed_word(body->unit, count));
    if (counter->sources[block].count)
        count_edges(counter, block, count);
    if (map_get(&counter->back_edges, map_key(block, 0)))
        count_trips(counter, block, start);
}

void counts_instrument(ProbedBody *body, LLVMValueRef start)
{
    Counter counter = {
        .body = body,
        .sources = g_new0(IdVec, body->blocks.count),
        .branches = g_new0(bool, body->blocks.count),
    };
    find_edges(&counter);
    find_back_edges(&counter);
    for (uint32_t block = 1; block < body->blocks.count; block++) {
        if (body->copies[block])
            count_block(&counter, block, start);
        vec_free(&counter.sources[block]);
    }
    g_free(counter.sources);
    g_free(counter.branches);
    map_free(&counter.back_edges);
}
