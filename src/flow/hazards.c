/* A use is judged for each block that it may be in. It never fails if it is safe in all of them,
 * and always if it fails in all. Memory that a library or a device owns has no known size or
 * lifetime, so it is not judged. */
#include "flow/hazards.h"

enum {
    KIND_BITS = 8 /* A log's word has a bit for each kind that was judged, then a list's ID. */
};

/* Padding would make equal lists differ. */
typedef struct {
    uint32_t kind, operand, amount, flags, object, ended;
    Range offsets, bytes, size;
    const ModelProtocol *protocol;
    uint64_t state;
} Packed;

enum {
    PACKED_WRITE = 1 << 0,
    PACKED_VAGUE = 1 << 1,
    PACKED_ALWAYS = 1 << 2,
    PACKED_BY_ONE = 1 << 3
};

static Range as_range(const Quantity *quantity)
{
    int64_t low = (int64_t)CLAMP(quantity->low, -POINTEE_FAR, POINTEE_FAR);
    int64_t high = (int64_t)CLAMP(quantity->high, low, POINTEE_FAR);
    return (Range){low, high, low < high};
}

static unsigned gravity(const Hazard *hazard)
{
    return hazard->fails * 2 + !hazard->vague;
}

/* Of those for one kind and operand, only the worst is kept. */
void hazards_add(Frame *frame, const Use *use, Hazard hazard)
{
    frame->judged |= 1U << hazard.kind;
    if (hazard.fails == ANSWER_NEVER)
        return;
    hazard.operand = use->operand;
    hazard.amount = use->amount;
    hazard.write = use->write;
    hazard.bytes = as_range(&use->bytes);
    hazard.fails = use->sure ? hazard.fails : ANSWER_MAYBE;
    hazard.vague &= hazard.fails != ANSWER_ALWAYS;
    VEC_EACH(known, &frame->hazards) {
        if (known->kind != hazard.kind || known->operand != hazard.operand)
            continue;
        if (gravity(&hazard) > gravity(known))
            *known = hazard;
        return;
    }
    vec_push(&frame->hazards, hazard);
}

/* What has been judged since the last time, as a word for the log. */
uint32_t hazards_take(Frame *frame)
{
    uint32_t word = frame->judged;
    frame->judged = 0;
    if (!frame->hazards.count)
        return word;
    VEC(Packed) list = {0};
    VEC_EACH(hazard, &frame->hazards) {
        uint32_t flags = (hazard->write ? PACKED_WRITE : 0) | (hazard->vague ? PACKED_VAGUE : 0) |
                         (hazard->fails == ANSWER_ALWAYS ? PACKED_ALWAYS : 0) |
                         (hazard->by_one ? PACKED_BY_ONE : 0);
        vec_push(&list, (Packed){hazard->kind, hazard->operand, hazard->amount, flags,
                                 hazard->object, hazard->ended, hazard->offsets, hazard->bytes,
                                 hazard->size, hazard->protocol, hazard->state});
    }
    uint32_t id = blobs_add(&frame->flow->hazard_lists, list.items, list.count * sizeof(Packed));
    g_assert(id >> (32 - KIND_BITS) == 0);
    frame->hazards.count = 0;
    vec_free(&list);
    return word | id << KIND_BITS;
}

static Blob list_in(const Flow *flow, uint32_t word)
{
    return word >> KIND_BITS ? flow->hazard_lists.records.items[(word >> KIND_BITS) - 1]
                             : (Blob){0};
}

/* Whether a word of the log has such a hazard that is not vague. */
bool hazards_name_cause(const Flow *flow, uint32_t word, HazardKind kind)
{
    Blob list = list_in(flow, word);
    for (const Packed *at = list.bytes;
         at && at < (const Packed *)list.bytes + list.size / sizeof *at; at++)
        if (at->kind == kind && !(at->flags & PACKED_VAGUE))
            return true;
    return false;
}

void flow_hazards(const Flow *flow, Point point, Hazards *hazards)
{
    hazards->count = 0;
    VISITS_EACH(visit, flow, point) {
        uint32_t word = visits_hazards(&visit);
        Blob list = list_in(flow, word);
        for (uint32_t i = 0; i < list.size / sizeof(Packed); i++) {
            Packed one = ((const Packed *)list.bytes)[i];
            vec_push(hazards, (Hazard){one.kind, one.operand, one.amount, one.flags & PACKED_WRITE,
                                       one.flags & PACKED_ALWAYS ? ANSWER_ALWAYS : ANSWER_MAYBE,
                                       one.flags & PACKED_VAGUE, one.object, one.offsets, one.bytes,
                                       one.size, one.ended, one.protocol, (uint32_t)one.state,
                                       one.flags & PACKED_BY_ONE});
            word &= ~(1U << one.kind);
        }
        for (HazardKind kind = 0; kind < HAZARD_KIND_COUNT; kind++)
            if (word >> kind & 1)
                vec_push(hazards, (Hazard){.kind = kind});
    }
}

/* ---- Over all blocks ---- */

/* False if the block is not judged. */
typedef bool Judge(Frame *frame, const Use *use, Pointee at, Hazard *hazard);

static void judge_each(Frame *frame, const Use *use, HazardKind kind, Judge *judge)
{
    Flow *flow = frame->flow;
    const Value *pointer = flow_value(flow, use->pointer);
    uint32_t flags = value_pointer_flags(flow->values, use->pointer);
    Hazard worst = {kind, .vague = true};
    bool judged = flags & VALUE_ELSEWHERE;
    bool sometimes_safe = judged || (kind == HAZARD_RELEASE && (flags & VALUE_NULL));
    worst.fails = judged ? ANSWER_MAYBE : ANSWER_NEVER;
    for (const Pointee *at = pointer->pointees; at < pointer->pointees + pointer->count; at++) {
        Hazard hazard = {kind, .offsets = at->offsets};
        judged |= judge(frame, use, *at, &hazard);
        sometimes_safe |= hazard.fails != ANSWER_ALWAYS;
        if (hazard.fails && gravity(&hazard) > gravity(&worst)) {
            worst = hazard;
            /* What the members of a collection point to is mixed, and so are the sizes. */
            worst.vague |= kind == HAZARD_OUTSIDE && pointer->count > 1 &&
                           range_is_constant(at->offsets) &&
                           !memory_is_single(frame, (AreaId)at->block);
            worst.object = areas_object_id(flow, (AreaId)at->block);
        }
    }
    if (worst.fails == ANSWER_ALWAYS && sometimes_safe)
        worst.fails = ANSWER_MAYBE;
    if (worst.fails && (kind == HAZARD_DANGLING || kind == HAZARD_RELEASE)) {
        worst.vague &= !(flags & VALUE_FREED);
        if (use->freed && pointer->count && !(flags & (VALUE_ANY_POINTER | VALUE_UNSET)))
            worst.fails = ANSWER_ALWAYS;
    }
    if (judged)
        hazards_add(frame, use, worst);
}

/* Merged calls bring pointers to clones that this caller does not have. */
static bool is_absent(Frame *frame, AreaId area)
{
    return area_is_clone(frame->flow, area) && !memory_allocation(frame, area);
}

/* ---- Null ---- */

void hazards_of_null(Frame *frame, const Use *use, IrValue address)
{
    Flow *flow = frame->flow;
    ValueId pointer = address ? frame_value(frame, accesses_base(frame, address)) : use->pointer;
    uint32_t flags = value_pointer_flags(flow->values, pointer);
    bool unknown = flags & VALUE_WILD;
    Hazard hazard = {HAZARD_NULL, .vague = unknown};
    if ((flags & VALUE_NULL) || (!unknown && (flags & VALUE_MOVED_NULL)))
        hazard.fails = flags & ~(VALUE_NULL | VALUE_MOVED_NULL) || flow_value(flow, pointer)->count
                           ? ANSWER_MAYBE
                           : ANSWER_ALWAYS;
    hazards_add(frame, use, hazard);
}

/* ---- Bounds ---- */

static bool judge_bounds(Frame *frame, const Use *use, Pointee at, Hazard *hazard)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)at.block;
    const Object *object = areas_object(flow, area);
    bool clone = area_is_clone(flow, area);
    /* A pool holds the program's own objects, but their sizes are not tracked. */
    if (!clone && object->tiers) {
        *hazard = (Hazard){HAZARD_OUTSIDE, .fails = ANSWER_MAYBE, .vague = true,
                           .offsets = at.offsets, .size = {0, POINTEE_FAR, 1}};
        return true;
    }
    if (is_absent(frame, area) ||
        (!clone && (object->kind >= OBJECT_LIBRARY || object->kind == OBJECT_VARARGS ||
                    object->kind == OBJECT_FUNCTION)))
        return false;
    Quantity size = memory_extent(frame, area);
    Quantity start = memory_offsets(flow, use->pointer, at);
    Quantity end = quantity_sum(frame, &start, &use->bytes, 1);
    bool within_member =
        start.low >= at.floor && (at.ceiling == INT32_MAX || end.high <= at.ceiling);
    Quantity excess = quantity_sum(frame, &end, &size, -1);
    if (start.low >= 0 && excess.high <= 0 && within_member)
        return true;
    bool member = !within_member && at.ceiling < size.high;
    hazard->size = member ? range_of(at.ceiling) : as_range(&size);
    hazard->fails =
        use->bytes.low && (start.high < 0 || excess.low > 0) ? ANSWER_ALWAYS : ANSWER_MAYBE;
    /* A longer copy may be meant to run on into the next member, but a string never is. */
    if (member && end.low > at.ceiling && start.high <= at.ceiling &&
        (use->text || start.low == at.ceiling))
        hazard->fails = ANSWER_ALWAYS;
    hazard->by_one = start.low >= 0 && within_member && size.low < size.high &&
                     excess.high <= use->bytes.low && excess.high < end.high - size.low;
    hazard->vague = use->vague || (start.low < -POINTEE_FAR / 2 && start.high > POINTEE_FAR / 2) ||
                    (!clone && object->kind != OBJECT_GLOBAL) ||
                    (size.low < size.high && !quantity_exact(&size) && !member);
    return true;
}

void hazards_of_bounds(Frame *frame, const Use *use)
{
    uint32_t flags = value_pointer_flags(frame->flow->values, use->pointer);
    bool always =
        use->bytes.low && flags == VALUE_MINUS_ONE && !flow_value(frame->flow, use->pointer)->count;
    if ((flags & VALUE_MINUS_ONE) && !(flags & VALUE_WILD))
        hazards_add(frame, use,
                    (Hazard){HAZARD_OUTSIDE, .fails = always ? ANSWER_ALWAYS : ANSWER_MAYBE});
    judge_each(frame, use, HAZARD_OUTSIDE, judge_bounds);
}

/* ---- Lifetime ---- */

static bool judge_lifetime(Frame *frame, G_GNUC_UNUSED const Use *use, Pointee at, Hazard *hazard)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)at.block;
    const Object *object = areas_object(flow, area);
    if (!area_is_clone(flow, area)) {
        hazard->vague = true;
        hazard->fails = object->kind == OBJECT_STACK || object->freed ? ANSWER_MAYBE : ANSWER_NEVER;
        return object->kind < OBJECT_LIBRARY;
    }
    if (areas_name(flow, area).variant == VARIANT_DEAD) {
        hazard->fails = ANSWER_ALWAYS;
        hazard->ended = areas_name(flow, area).site;
        return true;
    }
    const Allocation *allocation = memory_allocation(frame, area);
    if (allocation && (allocation->flags & ALLOCATION_MAY_BE_FREED)) {
        hazard->fails = allocation->flags & ALLOCATION_MAY_BE_LIVE ? ANSWER_MAYBE : ANSWER_ALWAYS;
        hazard->vague = (allocation->flags & (ALLOCATION_FREED_VAGUELY | ALLOCATION_MANY)) ||
                        !budget_is_exact(flow);
        hazard->ended = allocation->ended;
    }
    return allocation;
}

void hazards_of_lifetime(Frame *frame, const Use *use)
{
    judge_each(frame, use, HAZARD_DANGLING, judge_lifetime);
}

static bool judge_release(Frame *frame, const Use *use, Pointee at, Hazard *hazard)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)at.block;
    if (areas_object(flow, area)->kind == OBJECT_HEAP && range_has(at.offsets, 0))
        judge_lifetime(frame, use, at, hazard);
    else
        hazard->fails = ANSWER_ALWAYS;
    if (!hazard->fails && !range_is_constant(at.offsets))
        *hazard =
            (Hazard){HAZARD_RELEASE, .fails = ANSWER_MAYBE, .vague = true, .offsets = at.offsets};
    /* Such targets are the base analysis's, which mixes those of all calls. */
    hazard->vague |=
        (flow_value(flow, use->pointer)->flags & VALUE_WILD) ||
        (!area_is_clone(flow, area) && areas_object(flow, area)->kind != OBJECT_GLOBAL);
    return true;
}

void hazards_of_release(Frame *frame, const Use *use)
{
    hazards_add(frame, use, (Hazard){.kind = HAZARD_RELEASE});
    judge_each(frame, use, HAZARD_RELEASE, judge_release);
}

/* ---- Bytes that were never set ---- */

static bool has_gap(const Flow *flow, ContentId id, Range starts)
{
    const Content *content = content_get(flow->values, id);
    for (uint32_t i = 0; i < content->count; i++) {
        Wide start = i ? content->pieces[i - 1].end : 0;
        if (content->pieces[i].value == VALUE_NEVER_SET &&
            !range_is_empty(range_clip(starts, start, content->pieces[i].end - 1)))
            return true;
    }
    return false;
}

/* In a small program, blocks that were each written exactly are known well enough as one. */
static bool was_written_vaguely(Frame *frame, AreaId area)
{
    const Allocation *allocation =
        area_is_clone(frame->flow, area) ? memory_allocation(frame, area) : NULL;
    return allocation && budget_is_exact(frame->flow) ? allocation->flags & ALLOCATION_BLURRED
                                                      : memory_is_blurred(frame, area);
}

/* A library that reads a struct reads its padding too, so only the first byte counts as a cause. */
static bool judge_reading(Frame *frame, const Use *use, Pointee at, Hazard *hazard)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)at.block;
    if (memory_is_set(frame, use->pointer, at, &use->bytes))
        return true;
    ContentId content = memory_content(frame, area, 0);
    Range starts = pointee_starts(at, 1, MIN(memory_size(frame, area).high, CONTENT_END));
    hazard->fails = ANSWER_MAYBE;
    hazard->vague = true;
    if (!content)
        return true;
    ValueId first = content_read(flow->values, content, starts, 1, KIND_INT);
    hazard->fails = first == VALUE_NEVER_SET && use->bytes.low ? ANSWER_ALWAYS : ANSWER_MAYBE;
    hazard->vague =
        !has_gap(flow, content, starts) &&
        (was_written_vaguely(frame, area) || !(flow_value(flow, first)->flags & VALUE_UNSET));
    return true;
}

void hazards_of_reading(Frame *frame, const Use *use)
{
    judge_each(frame, use, HAZARD_UNSET, judge_reading);
}

/* ---- Strings ---- */

static bool judge_string(Frame *frame, const Use *use, Pointee at, Hazard *hazard)
{
    Use one = *use;
    one.bytes = quantity_between(use->bytes.low > 0, 1);
    if (hazard->kind == HAZARD_OUTSIDE && (!judge_bounds(frame, &one, at, hazard) || hazard->fails))
        return hazard->fails;
    if (is_absent(frame, (AreaId)at.block))
        return false;
    Quantity most = quantity_between(POINTEE_FAR, POINTEE_FAR);
    Text text = strings_measure_at(frame, use->pointer, at, use->whole ? &most : &use->bytes);
    hazard->fails = hazard->kind == HAZARD_OUTSIDE ? text.unended : text.unset;
    /* Reading on past bytes that were never set is one fault, not two. */
    if (hazard->kind == HAZARD_OUTSIDE && text.unset == ANSWER_ALWAYS && use->bytes.low)
        hazard->fails = ANSWER_NEVER;
    hazard->vague = text.vague;
    hazard->size = memory_size(frame, (AreaId)at.block);
    return areas_object(frame->flow, (AreaId)at.block)->kind < OBJECT_LIBRARY;
}

void hazards_of_string(Frame *frame, const Use *use)
{
    Use read = *use;
    read.sure &= use->bytes.low > 0;
    judge_each(frame, &read, HAZARD_OUTSIDE, judge_string);
    judge_each(frame, &read, HAZARD_UNSET, judge_string);
}
