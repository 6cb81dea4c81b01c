/* At a loop's head, ties the numbers that the loop carries to how many elements its blocks hold.
 *
 * A block that the loop replaces, as a growing vector does, gets a symbol for that count. The same
 * symbol means the new count after each trip, so `length <= capacity` can become an invariant.
 * Each bound is true when it is added, and the fixpoint keeps only those that last.
 *
 * What a merged state says of a block's size, and of the symbols in it, holds only on the paths
 * that made the block. So only blocks that every path has are used. */
#include "flow/symbols.h"

#include "ir/values.h"

enum {
    MOST_PIECES_SEEN = 24,
    MOST_CELLS_IN_PIECE = 3,
    MOST_ELEMENT_SIZE = 1 << 16
};

/* A phi, or some equal cells of memory. */
typedef struct {
    AreaId area; /* Zero for a phi. */
    uint32_t start, end, width;
    Wide least, most; /* By how much it exceeds the count. */
} Holder;

typedef struct {
    Frame *frame;
    Flow *flow;
    IrBlockId head;
    Arrival *arrival;
    Memory entered; /* Before the first trip. */
    bool replaced;  /* The loop has made the block. */
    AreaId block;
    Quantity count;
    VEC(Holder) holders;
} Relater;

/* ---- Elements ---- */

/* What a call's arguments look as if they multiplied a count by; zero if none does. */
static int64_t factor_at(const Flow *flow, IrValue site)
{
    const IrInst *call = ir_inst(flow->program, site);
    int64_t factor = 0;
    for (uint32_t i = 1; i < call->operands.count; i++) {
        const IrInst *size = flow_operand_inst(flow, call, i);
        if (size->op == IR_MUL &&
            (ir_constant(flow->program, flow_operand(flow, size, 1), &factor) ||
             ir_constant(flow->program, flow_operand(flow, size, 0), &factor)))
            return factor;
        if (i > 1 && size->op == IR_CONST && flow_operand_inst(flow, call, i - 1)->class == IR_INT)
            return size->number;
    }
    return 0;
}

static bool divides(int64_t size, const Quantity *extent)
{
    const Bound *exact = quantity_exact(extent);
    if (!exact)
        return extent->low == extent->high && extent->low % size == 0;
    bool even = exact->offset % size == 0;
    for (unsigned i = 0; i < MOST_TERMS; i++)
        even &= exact->terms[i].scale % size == 0;
    return even;
}

/* Any size that divides the block's is sound. */
static int64_t element_size(const Flow *flow, AreaId block, const Quantity *extent)
{
    int64_t size = factor_at(flow, areas_name(flow, block).site);
    IdVec via = areas_via(flow, block);
    VEC_EACH(site, &via)
        size = size ? size : factor_at(flow, *site);
    vec_free(&via);
    return size > 0 && size <= MOST_ELEMENT_SIZE && divides(size, extent) ? size : 1;
}

/* ---- Holders ---- */

static void consider(Relater *relater, Holder holder, ValueId id)
{
    const Value *value = flow_value(relater->flow, id);
    if (value->kind != KIND_INT || value->flags || value->bits < 16)
        return;
    Quantity own = quantity_of(relater->flow, id, value->bits, false);
    Quantity excess = quantity_sum(relater->frame, &own, &relater->count, -1);
    holder.least = excess.low;
    holder.most = excess.high;
    if (excess.high <= 0)
        vec_push(&relater->holders, holder);
}

static void find_cells(Relater *relater, AreaId area)
{
    Flow *flow = relater->flow;
    ContentId id = states_content(flow, relater->frame->state.memory, area);
    ContentId old = relater->replaced ? 0 : states_content(flow, relater->entered, area);
    const Content *content = id && id != old ? content_get(flow->values, id) : NULL;
    for (uint32_t i = 0; content && content->count <= MOST_PIECES_SEEN && i < content->count; i++) {
        Piece piece = content->pieces[i];
        uint32_t start = i ? content->pieces[i - 1].end : 0;
        uint32_t width = flow_value(flow, piece.value)->bits / 8;
        if (piece.end - start <= width * MOST_CELLS_IN_PIECE &&
            (!old ||
             content_read(flow->values, old, range_of(start), width, KIND_INT) != piece.value))
            consider(relater, (Holder){area, start, piece.end, .width = width}, piece.value);
    }
}

static void find_holders(Relater *relater)
{
    Frame *frame = relater->frame;
    relater->holders.count = 0;
    for (uint32_t i = 0; i < plan_block(frame->plan, relater->head)->phi_count; i++)
        consider(relater, (Holder){.start = i}, relater->arrival->phis[i]);
    IDSET_EACH(area, relater->flow->sets, frame->state.written)
        find_cells(relater, area.id);
}

/* A buffer for text often has one element more than it says. */
static bool is_capacity(const Holder *holder)
{
    return holder->least == holder->most && holder->most >= -1;
}

static ValueId bounded(const Relater *relater, const Holder *holder, ValueId id, Bound count)
{
    Flow *flow = relater->flow;
    const Value *value = flow_value(flow, id);
    if (value->kind != KIND_INT || count.offset < INT64_MIN / 2 ||
        (!relater->replaced && value_bounds(flow->values, id)->count == MOST_BOUNDS))
        return id;
    bool exact = relater->replaced && is_capacity(holder);
    count.offset += (int64_t)MAX(holder->most, -1);
    count.kind = exact ? BOUND_EXACT : BOUND_UNSIGNED;
    Bounds bounds = *value_bounds(flow->values, id);
    bounds_add(&bounds, &count);
    return value_with_bounds(flow->values, id, value->bits, &bounds);
}

static void bound_cells(Relater *relater, const Holder *holder, Bound count)
{
    Flow *flow = relater->flow;
    ContentId old = states_content(flow, relater->frame->state.memory, holder->area);
    ValueId cell =
        content_read(flow->values, old, range_of(holder->start), holder->width, KIND_INT);
    ValueId better = bounded(relater, holder, cell, count);
    if (better == cell)
        return;
    ContentId content = content_fill(flow->values, old, holder->start, holder->end, better);
    memory_put_content(relater->frame, holder->area,
                       content_with_notes(flow->values, content, content_notes(flow->values, old)));
}

static void bound_holders(Relater *relater, Bound count)
{
    ValueId *phis = relater->arrival->phis;
    VEC_EACH(holder, &relater->holders) {
        if (holder->area)
            bound_cells(relater, holder, count);
        else
            phis[holder->start] = bounded(relater, holder, phis[holder->start], count);
    }
}

/* ---- Blocks ---- */

static AreaId all_but(void *context, AreaId area)
{
    return area == *(const AreaId *)context ? 0 : area;
}

/* The symbol becomes the block's count. Only what the loop wrote can speak of the old one. */
static void rebind(Relater *relater, AreaId block, AreaId symbol, int64_t size)
{
    Frame *frame = relater->frame;
    Flow *flow = relater->flow;
    Renaming forgetting = {all_but, .context = &symbol};
    clones_rebase(frame, &forgetting);
    for (uint32_t i = 0; i < plan_block(frame->plan, relater->head)->phi_count; i++)
        relater->arrival->phis[i] =
            value_renamed(flow->values, relater->arrival->phis[i], &forgetting);
    /* Widening would carry the count on to where doubling it wraps. */
    Quantity count = quantity_between(relater->count.low, POINTEE_FAR / size);
    clones_put(frame, symbol,
               (Allocation){CONTENT_ANY, .extent = quantity_value(flow, &count, 64)});
    Quantity extent = quantity_between(count.low * size, POINTEE_FAR);
    extent.bounds = (Bounds){1, {{{{symbol, (int32_t)size}}, .kind = BOUND_EXACT}}};
    Allocation allocation = *memory_allocation(frame, block);
    allocation.extent = quantity_value(flow, &extent, 64);
    clones_put(frame, block, allocation);
}

/* It is named as the loop's head would name it anyway. Zero if that name is taken. Only a small
 * program gets here, so the block's site is an index that no handle has. */
static AreaId symbol_for(const Relater *relater, AreaId block, Memory before)
{
    Flow *flow = relater->flow;
    IrRange insts = ir_block(flow->program, relater->head)->insts;
    CloneName name = areas_name(flow, block);
    AreaId symbol = areas_clone(flow, (CloneName){insts.first + insts.count - 1, name.chain,
                                                  VARIANT_OLD, .symbol = name.site});
    return states_get(flow, before, symbol) ? 0 : symbol;
}

static Quantity count_of(const Relater *relater, int64_t size)
{
    Quantity extent = memory_extent(relater->frame, relater->block);
    return quantity_divided(&extent, size);
}

/* False if no number is the block's count of elements of this size. */
static bool relate_to_replaced(Relater *relater, AreaId symbol, int64_t size)
{
    relater->count = count_of(relater, size);
    if (!quantity_exact(&relater->count) && relater->count.low < relater->count.high)
        return false;
    find_holders(relater);
    bool counted = false;
    VEC_EACH(holder, &relater->holders)
        counted |= is_capacity(holder);
    if (!counted)
        return false;
    rebind(relater, relater->block, symbol, size);
    bound_holders(relater, bound_of_symbol(symbol));
    return true;
}

static void relate_to_lasting(Relater *relater, int64_t size)
{
    relater->count = count_of(relater, size);
    if (!quantity_exact(&relater->count))
        return;
    find_holders(relater);
    bound_holders(relater, *quantity_exact(&relater->count));
}

/* A factor of two more likely doubles a buffer of bytes than counts elements. */
static void relate_to(Relater *relater, AreaId block, Memory before)
{
    Quantity extent = memory_extent(relater->frame, block);
    int64_t size = element_size(relater->flow, block, &extent);
    relater->block = block;
    relater->replaced = !states_get(relater->flow, before, block);
    AreaId symbol = relater->replaced ? symbol_for(relater, block, before) : 0;
    if (!relater->replaced)
        relate_to_lasting(relater, size);
    else if (symbol && !relate_to_replaced(relater, symbol, size == 2 ? 1 : size) && size > 1)
        relate_to_replaced(relater, symbol, size == 2 ? 2 : 1);
}

static bool is_live_block(const Flow *flow, Memory memory, AreaId area)
{
    const Allocation *allocation =
        area_is_clone(flow, area) ? states_allocation(flow, memory, area) : NULL;
    return allocation && !area_is_symbol(flow, area) &&
           (allocation->flags & (ALLOCATION_MAY_BE_LIVE | ALLOCATION_MANY)) ==
               ALLOCATION_MAY_BE_LIVE;
}

/* `entered` is the memory before the loop, and `before` that before its fixpoint. */
void capacities_relate(Frame *frame, IrBlockId head, Arrival *arrival, Memory entered,
                       Memory before)
{
    Flow *flow = frame->flow;
    Relater relater = {frame, flow, head, arrival, .entered = entered};
    frame->state = arrival->state;
    IdSet existing = reach_surely(frame, head, arrival->phis);
    IDSET_EACH(area, flow->sets, existing)
        if (is_live_block(flow, frame->state.memory, area.id))
            relate_to(&relater, area.id, before);
    arrival->state = frame->state;
    vec_free(&relater.holders);
}
