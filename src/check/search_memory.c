/* The search through memory: from a read to the writes that it can see.
 *
 * Memory SSA knows no contexts and no conditions, so a read that can see many writes is taken as
 * lost track. */
#include "check/search_trail.h"

#include "check/library.h"
#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_WRITES = 12,
    MOST_WALKED = 200,
    MOST_ELEMENTS = 4096,
    MOST_COPIES = 3,
    MOST_OBJECTS = 6,
};

/* Some of the bytes that an instruction reads. */
typedef struct {
    Point point;
    uint64_t skip, size; /* A size of zero stands for all. */
    uint32_t copies;     /* How many lie between it and the load that was asked about. */
} Read;

static bool search_read(Search *search, Read read, Want want);

static Clobbers find_writes(Search *search, Read read)
{
    uint64_t key = hash_mix(hash_mix(hash_mix(0, read.point.inst), read.skip), read.size);
    if (!map_get(&search->clobber_ids, key)) {
        MemoryQuestion question = {read.point.inst, true,
                                   read.skip,       read.size,
                                   MOST_WRITES,     MOST_WALKED * search_patience(search)};
        vec_push(&search->clobbers, memssa_clobbers(search->memssa, question));
        map_put(&search->clobber_ids, key, search->clobbers.count);
    }
    return search->clobbers.items[map_get(&search->clobber_ids, key) - 1];
}

static const TargetSet *targets_of(Search *search, Read read)
{
    IrOp op = ir_inst(search->program, read.point.inst)->op;
    return op == IR_CALL ? memssa_node(search->memssa, read.point.inst)->reads.targets
                         : facts_accessed(search->facts, read.point, op == IR_COPY, false);
}

static bool is_constant(const Object *object)
{
    return object->read_only;
}

static bool is_device(const Object *object)
{
    return object->kind == OBJECT_DEVICE;
}

static bool is_all(Search *search, Read read, bool (*holds)(const Object *))
{
    const TargetSet *targets = targets_of(search, read);
    for (uint32_t i = 0; targets && i < targets->count; i++)
        if (!holds(facts_object(search->facts, target_set_at(targets, i).object)))
            return false;
    return targets && targets->count;
}

/* ---- Initial values ---- */

static bool holds_wanted(Search *search, const IrSymbol *symbol, uint64_t offset, uint64_t size,
                         const Want *want)
{
    const IrProgram *program = search->program;
    uint64_t word = 0;
    for (uint64_t i = 0; i < size; i++) {
        uint64_t at = offset + (program->big_endian ? i : size - 1 - i);
        word = word << 8 |
               (at < symbol->bytes.count ? program->bytes.items[symbol->bytes.first + at] : 0);
    }
    if (want->kind == WANT_NUMBER) {
        search->reached = number_of(want->numbers.bits, (int64_t)word);
        Number both = number_meet(&search->reached, &want->numbers);
        return !number_is_empty(&both);
    }
    IR_EACH(at, symbol->relocations)
        if (word || program->relocations.items[at].offset == offset)
            return false;
    return !word;
}

static bool search_initial(Search *search, Read read, Target target, Want want)
{
    const Object *object = facts_object(search->facts, target.object);
    const IrSymbol *symbol = ir_symbol(search->program, object->symbol);
    if (object->kind != OBJECT_GLOBAL || symbol->linkage == IR_DECLARED || !read.size ||
        read.size > 8 || (want.kind != WANT_NUMBER && want.kind != WANT_NULL))
        return false;
    uint64_t offset = target.low < 0 ? target.phase : (uint64_t)target.low;
    for (int i = 0; i < MOST_ELEMENTS && (int64_t)offset <= target.high &&
                    offset + read.skip + read.size <= symbol->size;
         i++, offset += MAX(target.stride, 1)) {
        if (!holds_wanted(search, symbol, offset + read.skip, read.size, &want))
            continue;
        if (symbol->flags & IR_SYMBOL_UNNAMED)
            return search_note(search, read.point.inst, "the initial value holds %s",
                               search_outcome(search, read.point.inst, &want));
        int64_t at = (int64_t)(offset + read.skip);
        g_autofree char *name =
            names_target(search->phrases->checker->names,
                         (Target){target.object, .low = at, .high = at}, read.size);
        search_note(search, read.point.inst, "`%s` %s %s", name,
                    object->read_only ? "is" : "starts as",
                    search_outcome(search, read.point.inst, &want));
        vec_last(&search->notes).position = symbol->position;
        return true;
    }
    return false;
}

/* What the memory holds before the program writes to it. */
static bool search_start_of(Search *search, Read read, Want want)
{
    const TargetSet *targets = targets_of(search, read);
    for (uint32_t i = 0; targets && i < MIN(targets->count, MOST_WRITES); i++) {
        Target target = target_set_at(targets, i);
        const Object *object = facts_object(search->facts, target.object);

        if (object->kind == OBJECT_STACK && want.kind == WANT_UNSET)
            return search_note(search, object->site, "%s is declared without a value",
                               phrase_object(search->phrases, target.object));
        if (search_initial(search, read, target, want))
            return true;
    }
    return false;
}

/* ---- Writes ---- */

static bool search_store(Search *search, IrValue store, uint32_t operand, Want want)
{
    const IrProgram *program = search->program;
    IrValue value = code_operand(program, store, operand);
    /* Where the bytes were written as part of something wider, only their origin can be followed.
     */
    if (want.kind == WANT_NUMBER && ir_inst(program, value)->bits > want.numbers.bits) {
        Number wanted = want.numbers;
        bool found = search_patience(search) > 1 && search_leap(search) &&
                     search_store(search, store, operand, (Want){.kind = WANT_INPUT});
        search->reached = wanted;
        return found;
    }
    IdVec visits = search_visits_of(search, store, 0);
    const Trail *call = search->call;
    search->call = NULL;
    bool found = false;
    for (uint32_t i = 0; i < visits.count && !found; i++)
        found = search_operand(search, (Point){store, .visit = visits.items[i]}, operand, want);
    search->call = call;
    vec_free(&visits);
    if (found)
        vec_push(&search->through, store);
    const char *place = phrase_place(search->phrases, code_operand(program, store, 0),
                                     ir_size(ir_inst(program, value)), "the memory");
    return found && search_note(search, store, "%s is set to %s", place,
                                search_outcome(search, value, &want));
}

static bool search_fill(Search *search, IrValue fill, Want want)
{
    int64_t byte;
    if (!ir_constant(search->program, code_operand(search->program, fill, 1), &byte) || byte ||
        !(want.kind == WANT_NULL || (want.kind == WANT_NUMBER && number_has(&want.numbers, 0))))
        return false;
    search->reached = number_of(MAX(want.numbers.bits, 1), 0);
    return search_note(
        search, fill, "%s is filled with zeros",
        phrase_place(search->phrases, code_operand(search->program, fill, 0), 0, "the memory"));
}

static bool search_copy(Search *search, Read read, IrValue copy, Want want)
{
    const TargetSet *from = targets_of(search, read);
    const TargetSet *to = facts_accessed(search->facts, (Point){.inst = copy}, 0, true);
    if (read.copies == MOST_COPIES || !from || from->count != 1 || to->count != 1)
        return false;
    Target start = target_set_at(to, 0);
    Target part = target_set_at(from, 0);
    if (start.stride || part.low < start.low)
        return false;
    uint64_t skip = read.skip + (uint64_t)(part.low - start.low);
    uint32_t count = part.stride ? MIN((part.high - part.low) / part.stride, MOST_WRITES) : 0;
    for (uint32_t i = 0; i <= count; i++) {
        Read source = {
            {.inst = copy}, skip + ((uint64_t)i * part.stride), read.size, read.copies + 1};
        if (search_read(search, source, want))
            return search_note(search, copy, "it is copied to %s",
                               phrase_object(search->phrases, start.object));
    }
    return false;
}

static bool search_write(Search *search, Read read, MemoryId id, Want want)
{
    if (memssa_node(search->memssa, id)->kind == MEMORY_ENTRY)
        return search_start_of(search, read, want);
    switch (ir_inst(search->program, id)->op) {
    case IR_STORE:
        return search_store(search, id, 1, want);
    case IR_FILL:
        return search_fill(search, id, want);
    case IR_COPY:
        return search_copy(search, read, id, want);
    case IR_SLOT:
    case IR_LIVE:
        return want.kind == WANT_UNSET && search_start_of(search, read, want);
    default:
        return search_library_write(search, id, want);
    }
}

/* ---- Arrays that are filled in loops ---- */

static bool covers(Bytes written, Target read)
{
    for (uint32_t i = 0; written.targets && i < written.targets->count; i++) {
        Target target = target_set_at(written.targets, i);
        if (target.object == read.object && target.low <= read.low &&
            (!written.size || read.high == OFFSET_MAX ||
             target.high > read.high - (int64_t)written.size))
            return true;
    }
    return false;
}

static bool is_used(const IrProgram *program, IrValue value)
{
    for (IrValue user = value; user <= code_terminator(program, ir_inst(program, value)->block);
         user++)
        IR_EACH(at, ir_inst(program, user)->operands)
            if (program->operands.items[at] == value)
                return true;
    return false;
}

/* Whether an access may stop short of the end of its array, by a variable limit or index. */
static bool is_limited(const IrProgram *program, IrValue access)
{
    IrValue step = code_address(program, code_operand(program, access, 0)).step;
    return !step || code_limit(program, step).compare ||
           ir_inst(program, code_root(program, code_operand(program, step, 1)))->op != IR_PHI;
}

/* Whether a write stays below a count that a read's index is, or may get to. */
static bool stops_short(const IrProgram *program, IrValue write, IrValue reader)
{
    IrValue steps[] = {code_address(program, code_operand(program, write, 0)).step,
                       code_address(program, code_operand(program, reader, 0)).step};
    if (!steps[0] || !steps[1] || ir_inst(program, reader)->op != IR_LOAD)
        return false;
    Guard written = code_limit(program, steps[0]);
    Guard read = code_limit(program, steps[1]);
    if (!written.compare || (written.relation != IR_SLT && written.relation != IR_ULT))
        return false;
    bool inclusive = read.compare && (read.relation == IR_SLE || read.relation == IR_ULE);
    IrValue last =
        inclusive ? code_operand(program, read.compare, 1) : code_operand(program, steps[1], 1);
    return code_alike(program, code_root(program, code_operand(program, written.compare, 1)),
                      code_root(program, last));
}

/* Whether a write sets a varying part of an object. A library's result tells which, so one that is
 * ignored may have set nothing. */
static bool fills(Search *search, IrValue write, IrValue reader, ObjectId object)
{
    const MemoryNode *node = memssa_node(search->memssa, write);
    IrOp op = ir_inst(search->program, write)->op;
    if (op == IR_CALL) {
        const Model *model = library_model(search->facts, write);
        return !model ||
               (!model_has_statement(model, MODEL_FREE) &&
                !(library_result(model) & LIBRARY_BLOCK) &&
                !(library_written(model) & LIBRARY_FIELDS) &&
                (is_used(search->program, write) || !(library_written(model) & LIBRARY_INPUT)));
    }
    if (op == IR_STORE &&
        ((is_limited(search->program, write) && !is_limited(search->program, reader)) ||
         stops_short(search->program, write, reader)))
        return false;
    for (uint32_t i = 0; op == IR_STORE && i < node->writes.targets->count; i++) {
        Target target = target_set_at(node->writes.targets, i);
        if (target.object == object && (target.stride || search->wary))
            return true;
    }
    return (op == IR_FILL || op == IR_COPY) && !node->certain;
}

/* Whether one of the writes may have set all elements that are read. Then they seem unset only
 * because the analysis cannot tell how far it got. */
static bool may_be_filled(Search *search, Read read, const IdVec *writes)
{
    const TargetSet *targets = targets_of(search, read);
    for (uint32_t i = 0; targets && i < MIN(targets->count, MOST_WRITES); i++) {
        Target target = target_set_at(targets, i);
        VEC_EACH(id, writes) {
            const MemoryNode *node = memssa_node(search->memssa, *id);
            if (node->kind == MEMORY_INSTRUCTION && covers(node->writes, target) &&
                fills(search, *id, read.point.inst, target.object))
                return true;
        }
    }
    return false;
}

/* ---- Strings without an end ---- */

static bool writes_into(const MemoryNode *node, ObjectId object)
{
    return node->kind == MEMORY_INSTRUCTION && node->writes.targets &&
           target_set_find(node->writes.targets, object).count;
}

/* A write of bytes in bulk, where nothing that may come later puts a zero behind them. */
static bool search_endless(Search *search, const IdVec *writes, ObjectId object)
{
    IrValue bulk = 0;
    for (uint32_t i = writes->count; i-- > 0 && !bulk;) {
        IrValue write = writes->items[i];
        if (!writes_into(memssa_node(search->memssa, write), object))
            continue;
        IrOp op = ir_inst(search->program, write)->op;
        const Model *model = library_model(search->facts, write);
        int64_t byte = 0;
        if (op == IR_STORE || op == IR_FILL)
            ir_constant(search->program, code_operand(search->program, write, 1), &byte);
        if (op != IR_COPY && !byte && (!model || !(library_written(model) & LIBRARY_BYTES)))
            return false;
        bulk = op == IR_STORE ? 0 : write;
    }
    return bulk && search_note(search, bulk, "this may leave no zero at the end of %s",
                               phrase_object(search->phrases, object));
}

/* ---- Reads ---- */

/* Other definitions make the memory. */
static bool is_assignment(Search *search, MemoryId id)
{
    if (memssa_node(search->memssa, id)->kind != MEMORY_INSTRUCTION)
        return false;
    const Model *model = library_model(search->facts, id);
    return model ? !(library_result(model) & LIBRARY_BLOCK)
                 : ir_inst(search->program, id)->op != IR_LIVE;
}

static bool search_read(Search *search, Read read, Want want)
{
    if (!search_spend(search) || !memssa_node(search->memssa, read.point.inst))
        return false;
    if (is_all(search, read, is_constant))
        return search_start_of(search, read, want);
    Clobbers writes = find_writes(search, read);
    if (writes.cut || writes.concurrent ||
        (want.kind == WANT_UNSET && may_be_filled(search, read, &writes.found)))
        return false;
    if (want.kind == WANT_ENDLESS)
        return search_endless(search, &writes.found, want.object);
    uint32_t rivals = 0;
    VEC_EACH(id, &writes.found)
        rivals += is_assignment(search, *id);
    if (rivals > 1 && !search_leap(search))
        return false;
    VEC_EACH(id, &writes.found)
        if (search_write(search, read, *id, want))
            return true;
    return false;
}

static bool is_changed_outside(Search *search, Read read)
{
    const TargetSet *targets = targets_of(search, read);
    return is_all(search, read, is_device) ||
           (ir_inst(search->program, read.point.inst)->flags & IR_VOLATILE && targets->count == 1 &&
            facts_object(search->facts, target_set_at(targets, 0).object)->kind != OBJECT_HEAP);
}

/* Whether an index is the count itself, or the nearest test against that lets it get there. */
static bool may_equal_count(const IrProgram *program, IrValue step, IrValue count)
{
    IrValue index = code_root(program, code_operand(program, step, 1));
    bool ahead = ir_inst(program, index)->op == IR_ADD;
    Guards guards = code_guards(program, ir_inst(program, step)->block, 0);
    VEC_EACH(guard, &guards) {
        if (index == count || !code_mentions(program, guard->compare, count))
            continue;
        IrValue tested = code_operand(program, guard->compare, 0);
        return code_alike(program, code_operand(program, guard->compare, 1), count) &&
               (guard->relation == IR_SLE
                    ? code_alike(program, tested, index)
                    : guard->relation == IR_SLT && ahead &&
                          code_alike(program, tested, code_operand(program, index, 0)));
    }
    return index == count;
}

/* Whether a load is from the list of main's arguments, and no test has shown that it is there. */
static bool is_unchecked_argument(Search *search, IrValue load)
{
    const IrProgram *program = search->program;
    IrFunctionId id = ir_function_of(program, load);
    const IrFunction *function = ir_function(program, id);
    Address address = code_address(program, code_operand(program, load, 0));
    if (!facts_calling(search->facts, id).first || function->parameter_count < 2 ||
        ir_strip(program, address.base) != ir_parameter(function, 1))
        return false;
    if (address.step)
        return may_equal_count(program, address.step, ir_parameter(function, 0));
    Guards guards = code_guards(program, ir_inst(program, load)->block, 0);
    for (const Guard *guard = guards.items; guard < guards.items + guards.count; guard++) {
        int64_t count;
        if (code_mentions(program, guard->compare, ir_parameter(function, 0)) &&
            (!ir_constant(program, code_operand(program, guard->compare, 1), &count) ||
             count + (guard->relation == IR_SGT) > address.offset / program->pointer_size))
            return false;
    }
    return true;
}

/* The words of the command line and the environment, and their characters. */
static bool search_outside(Search *search, Read read, Want want)
{
    const IrInst *load = ir_inst(search->program, read.point.inst);
    const TargetSet *targets = targets_of(search, read);
    if (!targets->count ||
        facts_object(search->facts, target_set_at(targets, 0).object)->kind != OBJECT_LIBRARY)
        return false;
    const char *name = phrase_value(search->phrases, read.point.inst, "this");
    if (want.kind == WANT_NULL)
        return is_unchecked_argument(search, read.point.inst) &&
               search_note(search, read.point.inst, "%s is null if the command line is too short",
                           name);
    /* The library's tables, as of the classes of characters. */
    if (want.kind == WANT_INPUT && load->class != IR_POINTER && load->bits > 8)
        return search_operand(search, read.point, 0, want);
    search->reached = want.numbers;
    bool is_text = load->bits == 8 || (load->class == IR_POINTER && want.kind == WANT_INPUT);
    return is_text && (want.kind == WANT_NUMBER || want.kind == WANT_INPUT) &&
           search_note(search, read.point.inst, "%s comes from outside the program", name);
}

bool search_memory(Search *search, Point point, Want want)
{
    const IrInst *inst = ir_inst(search->program, point.inst);
    if (inst->op != IR_LOAD)
        return search_read(search, (Read){.point = point}, want);
    Read read = {point, .size = ir_size(inst)};
    if (targets_of(search, read)->unknown || targets_of(search, read)->object_count > MOST_OBJECTS)
        return false;
    bool is_data = want.kind == WANT_NUMBER || want.kind == WANT_INPUT;
    if (is_data && inst->class != IR_POINTER && is_changed_outside(search, read)) {
        search->reached = want.numbers;
        return search_note(search, point.inst, "%s can change at any moment",
                           phrase_value(search->phrases, point.inst, "this memory"));
    }
    return search_read(search, read, want) || search_outside(search, read, want);
}
