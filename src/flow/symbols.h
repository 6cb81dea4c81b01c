/* Symbolic bounds in a state.
 *
 * A symbol is a clone without bytes, whose `extent` is its number. So it is made, merged, renamed
 * and dropped as blocks are. It never has several instances: where it would, its bounds go. */
#ifndef WHITHER_FLOW_SYMBOLS_H
#define WHITHER_FLOW_SYMBOLS_H

#include "flow/engine.h"

/* A value read as a mathematical integer. A bound that is not exact is an upper one. */
typedef struct {
    Wide low, high;
    Bounds bounds;
} Quantity;

/* quantities.c */
static inline Quantity quantity_between(Wide low, Wide high)
{
    /* Cleared piece by piece: for the whole, GCC uses an instruction that is slow to start. */
    Quantity quantity;
    quantity.low = low;
    quantity.high = high;
    quantity.bounds.count = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < MOST_BOUNDS; i++)
        quantity.bounds.items[i] = (Bound){0};
    return quantity;
}

/* A pointer gives its offsets. */
Quantity quantity_of(const Flow *flow, ValueId id, uint32_t bits, bool is_signed);
Quantity quantity_in_full(const Flow *flow, ValueId id, uint32_t bits, bool is_signed);

/* An address, too, is read as the number that it is. */
Quantity quantity_of_number(const Flow *flow, ValueId id, uint32_t bits, bool is_signed);
const Bound *quantity_exact(const Quantity *quantity);

/* The greatest that a sum can be. `frame` is null if no activation depends on the answer. */
Wide quantity_most(Flow *flow, Frame *frame, Memory memory, const Bound *bound);

/* a + factor * b */
Quantity quantity_sum(Frame *frame, const Quantity *a, const Quantity *b, int64_t factor);
Quantity quantity_plus(Frame *frame, const Quantity *a, int64_t constant);
Quantity quantity_least(Frame *frame, const Quantity *a, const Quantity *b);
Quantity quantity_divided(const Quantity *a, int64_t divisor);

/* Whether a + margin <= b in every run. */
bool quantity_below(Frame *frame, const Quantity *a, int64_t margin, const Quantity *b);

/* Also knowing that `a` is at most `limit`. */
void quantity_limit(Quantity *a, const Quantity *limit);

/* The value, knowing that its bits are those of the quantity. Zero if that cannot be. */
ValueId quantity_onto(Flow *flow, const Quantity *quantity, ValueId id, uint32_t bits);

ValueId quantity_value(Flow *flow, const Quantity *quantity, uint32_t bits);

/* symbols.c */
static inline bool symbols_in(const Flow *flow, ValueId id)
{
    return id && flow_value(flow, id)->bounds;
}

ValueId symbols_without(Flow *flow, ValueId id);
ValueId symbols_within(Flow *flow, ValueId id, Memory memory);
ValueId symbols_define(Frame *frame, IrValue value, ValueId result);
ValueId symbols_bind(Frame *frame, AreaId symbol, ValueId id, uint32_t bits);
ValueId symbols_name(Frame *frame, IrValue site, uint32_t index, ValueId id, uint32_t bits);
ValueId symbols_refresh(Frame *frame, ValueId id);
void symbols_learn(Frame *frame, ValueId id);
void symbols_learn_sum(Frame *frame, const Bound *sum);
ValueId symbols_resize(Frame *frame, ValueId source, uint32_t from, uint32_t to, bool is_signed);
ValueId symbols_move(Frame *frame, ValueId pointer, const Quantity *steps, int64_t scale,
                     ValueId moved);
ValueId symbols_follow(Frame *frame, IrValue value, const ValueId *operands, ValueId result);
ValueId symbols_assume(Frame *frame, uint32_t bits, ValueId a, Relation relation, ValueId b,
                       ValueId kept);
ValueId symbols_undo(Frame *frame, const IrInst *inst, uint32_t index, ValueId result);

/* memory.c */
Quantity memory_extent(Frame *frame, AreaId area);
Quantity memory_offsets(const Flow *flow, ValueId pointer, Pointee at);
bool memory_holds(Frame *frame, ValueId pointer, Pointee at, const Quantity *size);

bool memory_is_set(Frame *frame, ValueId pointer, Pointee at, const Quantity *size);

/* writes.c */
void memory_write(Frame *frame, ValueId pointer, const Quantity *size, ValueId byte, bool sure,
                  bool text);
void memory_copy(Frame *frame, IrValue site, ValueId to, ValueId from, const Quantity *size);

/* wanted.c */
void wanted_find(Flow *flow);

/* paces.c */

/* The phis of a loop's head, before its first trip. */
typedef struct {
    Frame *frame;
    IrValue first;
    const IdVec *symbols;
    const ValueId *starts;
    ValueId *phis; /* The starts, with their symbols. */
} StartLine;

void paces_guess(const StartLine *line, uint32_t own);

/* counters.c */
void counters_plan(Flow *flow, const Plan *plan);
int64_t counters_step(const Flow *flow, IrValue phi);
void counters_enter(Frame *frame, IrBlockId head, Arrivals *arrivals, Memory before,
                    IdVec *symbols);
void counters_go_round(Frame *frame, IrBlockId head, Arrival *arrival, Memory before,
                       const IdVec *symbols);
void counters_bound_sums(Frame *frame, IrBlockId head, Arrival *arrival, const IdVec *symbols);
ValueId counters_pass(Frame *frame, IrValue phi, IrValue operand);

/* products.c */
bool products_is_square(const Flow *flow, const IrInst *inst);
int64_t products_root(Wide square);
void products_note(Frame *frame, const IrInst *inst, AreaId product);
void products_bound(Frame *frame, const Quantity *a, const Quantity *b, Quantity *result);

/* capacities.c */
void capacities_relate(Frame *frame, IrBlockId head, Arrival *arrival, Memory entered,
                       Memory before);

/* notes.c */
typedef struct {
    ValueId pointer;
    Pointee at;
    Quantity size;
    ValueId value;
    bool certain; /* All of it happens, at this pointee of a single block. */
    bool text;    /* It is a string, with its final zero. */
} Write;

/* One of two contents that are merged. */
typedef struct {
    ContentId content;
    Memory memory;
    int64_t size; /* Zeros from here on may be outside the block. */
} Side;

ContentId notes_attach(Flow *flow, ContentId content, Notes *notes);
ContentId notes_write(Frame *frame, ContentId before, ContentId after, const Write *write);
bool notes_say_set(Frame *frame, ContentId content, ValueId pointer, Pointee at,
                   const Quantity *size);
ContentId notes_merge(Flow *flow, ContentId merged, const Side sides[2], const Widening *widening);
ContentId notes_move(Frame *frame, ContentId from, ContentId to, const Quantity *size);
void notes_rename(Frame *frame, const Renaming *renaming);
void notes_leave_loop(Frame *frame, const IdVec *symbols);

/* strings.c */
typedef struct {
    ValueId length; /* Of 64 bits. */
    Answer unended, unset;
    bool vague;
} Text;

Text strings_measure_at(Frame *frame, ValueId pointer, Pointee at, const Quantity *most);
Text strings_measure(Frame *frame, ValueId pointer, const Quantity *most);
ValueId strings_name_length(Frame *frame, IrValue site, uint32_t index, ValueId pointer,
                            ValueId length);
ValueId strings_earlier_length(Frame *frame, IrValue site, uint32_t operand);
ValueId strings_keep_within(Frame *frame, ValueId pointer, ValueId moved, int64_t margin);
ValueId strings_learn(Frame *frame, IrValue load, ValueId byte, bool untested);

#endif
