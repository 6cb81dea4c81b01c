/* Finds what an earlier instruction on every path has shown already: the value of a load, the
 * length of a string, or that a pointer is valid. This needs only the base analysis, so it also
 * serves memory that the interpreter does not track, as in `if (s->next) use(s->next->data)`. */
#include "flow/engine.h"

#include "ir/spell.h"
#include "ir/types.h"

#include <string.h>

enum {
    MOST_SHOWN = 64,
    MOST_BEFORE_TEST = 24, /* Instructions from a load to its block's end. */
    MOST_LOOP_INSTS = 8000 /* A longer loop is taken to change everything. */
};

typedef enum {
    SHOWN_VALUE,
    SHOWN_UNCHANGED, /* Since a load in this block. */
    SHOWN_LENGTH,
    SHOWN_SET,    /* These bytes have been read or written. */
    SHOWN_INSIDE, /* These bytes are within one block. */
    SHOWN_LIVE
} ShownKind;

/* What a set of targets may include. */
enum {
    HAS_BEEN_SEEN = 1 << 0,
    HAS_LIBRARY = 1 << 1, /* Any call may change the numbers there. */
    HAS_RACY = 1 << 2,
    HAS_RACY_BLOCK = 1 << 3,
    HAS_SHARED = 1 << 4,
    HAS_LIBRARY_POINTERS = 1 << 5 /* Any call may change these too, as it does `optarg`. */
};

typedef struct {
    ShownKind kind;
    uint32_t root; /* The number of the pointer that the offsets are from. */
    int64_t start, end;
    IrValue value;
    IdSet objects; /* With zero for unknown memory. */
    uint32_t traits;
} Shown;

typedef VEC(Shown) Shows;

typedef struct {
    uint32_t op, bits, first, second, detail;
    uint32_t number[2];
} Operation;

typedef struct {
    Flow *flow;
    Plan *plan;
    uint32_t *numbers; /* By instruction. Equal ones are equal values. */
    Interner operations;
    Shows *exits; /* By block. */
    Shows shown;
} Finder;

static uint32_t *number_of_value(const Finder *finder, IrValue value)
{
    return &finder->numbers[value - finder->plan->function->insts.first];
}

static void give_number(Finder *finder, IrValue value)
{
    Flow *flow = finder->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    IrOp op = inst->op;
    Operation operation = {op, inst->bits, .detail = op == IR_ADDRESS ? inst->detail : 0};
    memcpy(operation.number, &inst->number, sizeof operation.number);
    if ((op >= IR_OFFSET && op <= IR_XOR) || (op >= IR_TRUNC && op <= IR_SEXT)) {
        operation.first = *number_of_value(finder, flow_operand(flow, inst, 0));
        operation.second =
            *number_of_value(finder, flow_operand(flow, inst, inst->operands.count - 1));
    } else if (op != IR_CONST && op != IR_ADDRESS) {
        operation.detail = value;
    }
    *number_of_value(finder, value) = interner_add(&finder->operations, &operation);
}

static IdSet objects_in(Flow *flow, const TargetSet *set)
{
    return set->unknown ? flow_with(flow, areas_in(flow, set), 0) : areas_in(flow, set);
}

static uint32_t traits_of(Flow *flow, IdSet objects)
{
    uint32_t traits = map_get(&flow->set_traits, objects);
    if (traits)
        return traits;
    traits = HAS_BEEN_SEEN;
    IDSET_EACH(id, flow->sets, objects) {
        const Object *object = points_object(flow->points, id.id);
        bool foreign = !id.id || object->kind >= OBJECT_LIBRARY || object->library_sets ||
                       (object->kind == OBJECT_GLOBAL && !object->size);
        bool steady = !id.id || id.id == flow->arguments || object->never_null;
        traits |= foreign && !idset_has(flow->sets, flow->arguments_text, id.id) ? HAS_LIBRARY : 0;
        traits |= foreign && !steady ? HAS_LIBRARY_POINTERS : 0;
        traits |= object->racy ? HAS_RACY : 0;
        traits |= object->shared && object->written ? HAS_SHARED : 0;
    }
    if (idset_intersect(flow->sets, objects,
                        objects_in(flow, points_background_frees(flow->points))))
        traits |= HAS_RACY_BLOCK;
    map_put(&flow->set_traits, objects, traits);
    return traits;
}

/* A size of zero has no end. With `whole`, the root is the pointer before any indexing. */
static Shown place_of(const Finder *finder, IrValue address, int64_t size, bool whole)
{
    Flow *flow = finder->flow;
    Shown place = {.objects = objects_in(flow, points_targets(flow->points, address, POINTS_ANY))};
    for (const IrInst *inst = ir_inst(flow->program, address);
         (inst->op == IR_OFFSET && ABS(inst->number) < INT32_MAX) ||
         (whole && inst->op == IR_INDEX && !points_relocates(flow->points, address));
         inst = ir_inst(flow->program, address)) {
        place.start += inst->op == IR_OFFSET ? inst->number : 0;
        address = flow_operand(flow, inst, 0);
    }
    place.root = *number_of_value(finder, address);
    place.end = size ? place.start + size : INT64_MAX;
    place.traits = traits_of(flow, place.objects);
    return place;
}

/* ---- What changes memory ---- */

static void drop_if(Finder *finder, bool (*is_lost)(const Finder *, const Shown *, const Shown *),
                    const Shown *by)
{
    uint32_t kept = 0;
    VEC_EACH(shown, &finder->shown)
        if (!is_lost(finder, shown, by))
            finder->shown.items[kept++] = *shown;
    finder->shown.count = kept;
}

static bool is_overwritten(const Finder *finder, const Shown *shown, const Shown *write)
{
    if (shown->kind > SHOWN_LENGTH)
        return false;
    if (shown->root == write->root)
        return shown->start < write->end && write->start < shown->end;
    bool number = shown->kind == SHOWN_LENGTH ||
                  ir_inst(finder->flow->program, shown->value)->class != IR_POINTER;
    return (!write->root && (shown->traits & (number ? HAS_LIBRARY : HAS_LIBRARY_POINTERS))) ||
           idset_intersect(finder->flow->sets, shown->objects, write->objects);
}

/* A copy may bring bytes that are not set. */
static bool is_copied_over(G_GNUC_UNUSED const Finder *finder, const Shown *shown,
                           const Shown *copy)
{
    return shown->kind == SHOWN_SET && shown->root == copy->root && copy->start < shown->end;
}

static bool is_freed(const Finder *finder, const Shown *shown, const Shown *freed)
{
    return shown->kind == SHOWN_LIVE &&
           idset_intersect(finder->flow->sets, shown->objects, freed->objects);
}

static bool may_change(G_GNUC_UNUSED const Finder *finder, const Shown *shown,
                       G_GNUC_UNUSED const Shown *by)
{
    return shown->kind != SHOWN_SET && shown->kind != SHOWN_INSIDE;
}

static const Model *model_of(const Flow *flow, const IrInst *call)
{
    ObjectId callee = points_symbol_object(flow->points, ir_direct_callee(flow->program, call));
    return callee ? points_model(flow->points, callee) : NULL;
}

static void pass_call(Finder *finder, IrValue value)
{
    Flow *flow = finder->flow;
    const IrInst *call = ir_inst(flow->program, value);
    const Model *model = model_of(flow, call);
    Shown written = {
        .objects = objects_in(flow, points_call_effects(flow->points, value, CALL_EFFECTS_ALL))};
    if (points_waits(flow->points, value))
        written.objects = idset_union(flow->sets, written.objects,
                                      objects_in(flow, points_unknown_effects(flow->points)));
    drop_if(finder, is_overwritten, &written);
    IrFunctionId body = ir_symbol(flow->program, ir_direct_callee(flow->program, call))->function;
    bool frees = !model ||
                 points_call_effects(flow->points, value, CALL_EFFECTS_CALLBACKS)->count ||
                 model_has_statement(model, MODEL_FREE);
    if (body)
        written.objects = objects_in(flow, points_frees(flow->points, body));
    if (frees)
        drop_if(finder, is_freed, &written);
}

static void pass(Finder *finder, IrValue value)
{
    Flow *flow = finder->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    if (!finder->shown.count || inst->op < IR_LOAD || inst->op > IR_CALL)
        return;
    if (inst->op == IR_ASM || inst->op == IR_FENCE ||
        (inst->flags & (IR_ATOMIC | IR_RETURNS_TWICE | IR_PARTIAL)) ||
        (inst->op == IR_LOAD && (inst->flags & IR_VOLATILE))) {
        drop_if(finder, may_change, NULL);
    } else if (inst->op == IR_CALL) {
        pass_call(finder, value);
    } else if (inst->op != IR_LOAD) {
        IrValue stored = inst->op == IR_STORE ? flow_operand(flow, inst, 1) : 0;
        Shown write = place_of(finder, flow_operand(flow, inst, 0),
                               ir_size(ir_inst(flow->program, stored)), false);
        /* In a loop that has not been walked yet, the address has no number. */
        write.root = write.root ? write.root : UINT32_MAX;
        drop_if(finder, is_overwritten, &write);
        if (inst->op == IR_COPY)
            drop_if(finder, is_copied_over, &write);
        if (inst->op == IR_DEAD)
            drop_if(finder, is_freed, &write);
    }
}

/* ---- What is shown ---- */

/* What is found goes to the end, since the first is dropped when there is no room. */
static Shown *find(Finder *finder, const Shown *like)
{
    VEC_EACH(shown, &finder->shown) {
        if (shown->kind != like->kind || shown->root != like->root ||
            (like->kind <= SHOWN_SET && (shown->start != like->start || shown->end != like->end)))
            continue;
        Shown found = *shown;
        memmove(shown, shown + 1, (size_t)(&vec_last(&finder->shown) - shown) * sizeof found);
        vec_last(&finder->shown) = found;
        return &vec_last(&finder->shown);
    }
    return NULL;
}

static void show(Finder *finder, Shown shown)
{
    bool concurrent = points_is_concurrent(finder->flow->points,
                                           ir_function_of(finder->flow->program, shown.value));
    uint32_t unstable =
        (shown.kind == SHOWN_LIVE ? HAS_RACY_BLOCK : HAS_RACY) | (concurrent ? HAS_SHARED : 0);
    if (shown.kind != SHOWN_INSIDE && shown.kind != SHOWN_SET && (shown.traits & unstable))
        return;
    if (finder->shown.count == MOST_SHOWN)
        memmove(finder->shown.items, finder->shown.items + 1, --finder->shown.count * sizeof shown);
    vec_push(&finder->shown, shown);
}

static void reuse(Finder *finder, uint64_t key, IrValue earlier)
{
    map_put(&finder->flow->earlier, key, earlier);
    flow_keep_for_later(finder->flow, finder->plan, earlier);
}

/* Whether a model returns at most the length of the string that is its argument `index`. */
static bool returns_index_in(const Model *model, uint32_t index)
{
    bool found = false;
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelExpr *most = model->statements[i].value;
        if (model->statements[i].kind != MODEL_RETURN)
            continue;
        if (most && most->kind == MODEL_NUMBER && most->left &&
            most->left->kind == MODEL_CONSTANT && most->left->number >= 0)
            most = most->right;
        if (!most || most->kind != MODEL_LENGTH || most->left->kind != MODEL_ARGUMENT ||
            most->left->number != index)
            return false;
        found = true;
    }
    return found;
}

/* As in `s[strcspn(s, "\n")]`: the call has read that very byte, so it is within the block. */
static bool was_scanned(const Finder *finder, IrValue address)
{
    const Flow *flow = finder->flow;
    const IrInst *index = ir_inst(flow->program, address);
    if (index->op != IR_INDEX || index->number != 1)
        return false;
    const IrInst *call = flow_operand_inst(flow, index, 1);
    const Model *model = call->op == IR_CALL ? model_of(flow, call) : NULL;
    return model && call->operands.count > 1 && call->bits == flow->values->word * 8 &&
           *number_of_value(finder, flow_operand(flow, call, 1)) ==
               *number_of_value(finder, flow_operand(flow, index, 0)) &&
           returns_index_in(model, 0);
}

static void note_validity(Finder *finder, IrValue value, Shown place)
{
    place.kind = SHOWN_SET;
    if (find(finder, &place))
        bitmap_add(&finder->flow->shown_set, value);
    else if (!bitmap_has(&finder->flow->may_be_unset, value))
        show(finder, place);
    place.kind = SHOWN_INSIDE;
    Shown *inside = find(finder, &place);
    if (inside && inside->start <= place.start && place.end <= inside->end)
        bitmap_add(&finder->flow->shown_inside, value);
    if (inside) {
        inside->start = MIN(inside->start, place.start);
        inside->end = MAX(inside->end, place.end);
    } else {
        show(finder, place);
    }
    place.root =
        place_of(finder, flow_operand(finder->flow, ir_inst(finder->flow->program, value), 0), 0,
                 true)
            .root;
    place.kind = SHOWN_LIVE;
    if (find(finder, &place))
        bitmap_add(&finder->flow->shown_live, value);
    else
        show(finder, place);
}

/* As in `while (is_blank(*p))` or `while ((*to++ = *from++))`: the test comes after a call or a
 * write, and may still tell what the memory holds. */
static void await_test(Finder *finder, Shown place)
{
    const IrProgram *program = finder->flow->program;
    IrBlockId block = ir_inst(program, place.value)->block;
    IrRange insts = ir_block(program, block)->insts;
    place.kind = SHOWN_UNCHANGED;
    if (place.value < plan_block(finder->plan, block)->last_write &&
        insts.first + insts.count - place.value <= MOST_BEFORE_TEST)
        show(finder, place);
}

static void note_access(Finder *finder, IrValue value)
{
    Flow *flow = finder->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    IrValue held = inst->op == IR_LOAD ? value : flow_operand(flow, inst, 1);
    const IrInst *type = ir_inst(flow->program, held);
    if (!type->bits || type->bits % 8 || (inst->flags & (IR_VOLATILE | IR_ATOMIC | IR_PARTIAL)))
        return;
    Shown place = place_of(finder, flow_operand(flow, inst, 0), ir_size(type), false);
    place.value = value;
    if (inst->flags & IR_ACCESS)
        note_validity(finder, value, place);
    if (type->bits == 8 && was_scanned(finder, flow_operand(flow, inst, 0)))
        bitmap_add(&flow->shown_inside, value);
    if (inst->op == IR_LOAD)
        await_test(finder, place);
    const Shown *known = find(finder, &place);
    if (known && inst->op == IR_LOAD &&
        ir_inst(flow->program, known->value)->class == inst->class) {
        reuse(finder, value, known->value);
        *number_of_value(finder, value) = *number_of_value(finder, known->value);
    } else if (!known) {
        place.value = held;
        show(finder, place);
    }
}

/* The argument whose length is all that the model returns; zero for none. */
static uint32_t measured_operand(const Model *model)
{
    uint32_t operand = 0;
    for (const ModelStatement *at = model->statements;
         at < model->statements + model->statement_count; at++) {
        if (at->kind == MODEL_RETURN && !operand && at->value && at->value->kind == MODEL_LENGTH &&
            at->value->left->kind == MODEL_ARGUMENT && !at->alternative)
            operand = (uint32_t)at->value->left->number + 1;
        else if (at->kind != MODEL_READ && at->kind != MODEL_NEEDS && at->kind != MODEL_EVENT)
            return 0;
    }
    return operand;
}

static void note_lengths(Finder *finder, IrValue value, const Model *model)
{
    Flow *flow = finder->flow;
    const IrInst *call = ir_inst(flow->program, value);
    for (uint32_t i = 1; i < call->operands.count; i++) {
        if (flow_operand_inst(flow, call, i)->class != IR_POINTER)
            continue;
        Shown place = place_of(finder, flow_operand(flow, call, i), 0, false);
        place.kind = SHOWN_LENGTH;
        place.value = value;
        const Shown *known = find(finder, &place);
        if (known)
            reuse(finder, map_key(i, value), known->value);
        else if (model && i == measured_operand(model) && call->bits == flow->values->word * 8)
            show(finder, place);
    }
}

/* ---- The walk ---- */

/* Whether a value's latest definition is no longer the one that was shown. */
static bool is_left_behind(const Finder *finder, const Shown *shown, const Shown *here)
{
    const IrProgram *program = finder->flow->program;
    return shown->kind <= SHOWN_LENGTH &&
           !plan_contains(finder->plan,
                          plan_block(finder->plan, ir_inst(program, shown->value)->block)->loop,
                          ir_inst(program, here->value)->block);
}

/* Whether two paths show the same, at least of the bytes that they share. */
static bool agree(const Shown *a, const Shown *b)
{
    if (a->kind != b->kind || a->root != b->root)
        return false;
    if (a->kind <= SHOWN_LENGTH)
        return a->value == b->value && a->start == b->start;
    return a->kind == SHOWN_LIVE || MAX(a->start, b->start) < MIN(a->end, b->end);
}

static void keep_common(Finder *finder, const Shows *other)
{
    uint32_t kept = 0;
    VEC_EACH(own, &finder->shown) {
        VEC_EACH(theirs, other) {
            if (agree(own, theirs)) {
                Shown both = *own;
                both.start = MAX(own->start, theirs->start);
                both.end = MIN(own->end, theirs->end);
                finder->shown.items[kept++] = both;
                break;
            }
        }
    }
    finder->shown.count = kept;
}

static void pass_loop(Finder *finder, const Loop *loop)
{
    uint32_t count = 0;
    for (uint32_t at = loop->start; at < loop->end && finder->shown.count; at++) {
        IrRange insts = ir_block(finder->flow->program, finder->plan->order.items[at])->insts;
        count += insts.count;
        if (count > MOST_LOOP_INSTS || loop->side_entry)
            finder->shown.count = 0;
        IR_EACH(value, insts)
            pass(finder, value);
    }
}

static void enter(Finder *finder, IrBlockId id)
{
    const IrProgram *program = finder->flow->program;
    const BlockPlan *block = plan_block(finder->plan, id);
    bool first = true;
    bool cyclic = false;
    finder->shown = (Shows){0};
    IR_EACH(edge, ir_block(program, id)->predecessors) {
        IrBlockId from = program->edges.items[edge];
        const Shows *exit = &finder->exits[from - finder->plan->function->blocks.first];
        if (plan_block(finder->plan, from)->position >= block->position) {
            cyclic = true;
        } else if (first) {
            finder->shown = (Shows){g_memdup2(exit->items, exit->count * sizeof(Shown)),
                                    exit->count, exit->count};
            first = false;
        } else {
            keep_common(finder, exit);
        }
    }
    drop_if(finder, is_left_behind, &(Shown){.value = ir_block(program, id)->insts.first});
    if (cyclic)
        pass_loop(finder, &finder->plan->loops.items[block->loop]);
}

/* A small struct is passed and returned as words, and may have members that are not set. */
static void find_packing(Flow *flow, const IrInst *user)
{
    if (user->op != IR_CALL && user->op != IR_RETURN && user->op != IR_INSERT)
        return;
    IR_EACH(at, user->operands) {
        IrValue value = flow->program->operands.items[at];
        const IrInst *load = ir_inst(flow->program, value);
        if (load->op != IR_LOAD || load->class == IR_POINTER)
            continue;
        if (!(load->flags & IR_ACCESS) ||
            ir_is_aggregate(flow->program, ir_spell_value(flow->program, value, NULL)))
            bitmap_add(&flow->may_be_unset, value);
    }
}

/* Such as `(void)unused;`, which reads nothing where the variable is promoted. */
static void find_discarded(Flow *flow, const IrFunction *function)
{
    Bitmap used = {0};
    IR_EACH(value, function->insts)
        IR_EACH(at, ir_inst(flow->program, value)->operands)
            bitmap_add(&used, flow->program->operands.items[at] - function->insts.first);
    IR_EACH(value, function->insts)
        if (ir_inst(flow->program, value)->op == IR_LOAD &&
            !bitmap_has(&used, value - function->insts.first))
            bitmap_add(&flow->may_be_unset, value);
    vec_free(&used);
}

static bool is_of_own_block(G_GNUC_UNUSED const Finder *finder, const Shown *shown,
                            G_GNUC_UNUSED const Shown *by)
{
    return shown->kind == SHOWN_UNCHANGED;
}

static void leave(Finder *finder, IrBlockId block)
{
    VEC_EACH(shown, &finder->shown)
        if (shown->kind == SHOWN_UNCHANGED)
            bitmap_add(&finder->flow->unchanged, shown->value);
    drop_if(finder, is_of_own_block, NULL);
    finder->exits[block - finder->plan->function->blocks.first] = finder->shown;
}

void available_find(Flow *flow, Plan *plan)
{
    const IrFunction *function = plan->function;
    IR_EACH(value, function->insts)
        find_packing(flow, ir_inst(flow->program, value));
    find_discarded(flow, function);
    Finder finder = {flow, plan, g_new0(uint32_t, function->insts.count), INTERNER_OF(Operation),
                     .exits = g_new0(Shows, function->blocks.count)};
    VEC_EACH(block, &plan->order) {
        enter(&finder, *block);
        IR_EACH(value, ir_block(flow->program, *block)->insts) {
            const IrInst *inst = ir_inst(flow->program, value);
            give_number(&finder, value);
            const Model *model = inst->op == IR_CALL ? model_of(flow, inst) : NULL;
            if (model || inst->op == IR_COPY)
                note_lengths(&finder, value, model);
            pass(&finder, value);
            if (inst->op == IR_LOAD || inst->op == IR_STORE)
                note_access(&finder, value);
        }
        leave(&finder, *block);
    }
    alike_find(flow, plan, finder.numbers);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        vec_free(&finder.exits[i]);
    g_free(finder.exits);
    g_free(finder.numbers);
    interner_free(&finder.operations);
}
