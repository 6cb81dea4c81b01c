/* Turns a function's instructions into constraints.
 *
 * A value that only renames or offsets another gets no node: it is that node plus a path of moves.
 * Integers and floats carry the provenance of what they were made from, so a pointer survives
 * being tagged, split or copied byte by byte. */
#include "points/analysis.h"

#include "base/arith.h"

enum {
    LEAST_ADDED_ADDRESS = 65536, /* A smaller constant that is added is taken for an offset. */
    LEAST_CONTAINER_OFFSET = 4
};

typedef struct {
    Points *points;
    const IrProgram *program;
    FunctionState *state;
    IrValue value; /* The instruction at hand. */
    const IrInst *inst;
} Translator;

static Pointer at_node(Node node)
{
    return (Pointer){node, 0};
}

static Pointer operand(const Translator *t, uint32_t index)
{
    return t->points->values[ir_operand(t->program, t->inst, index)];
}

static const IrInst *operand_inst(const Translator *t, uint32_t index)
{
    return ir_inst(t->program, ir_operand(t->program, t->inst, index));
}

static Pointer anywhere(const Translator *t, Pointer pointer)
{
    return pointer_moved(t->points, pointer, MOVE_ANYWHERE, 0);
}

static Node new_nodes(Translator *t, uint32_t count, bool private)
{
    if (!private || !t->state->wrapper)
        return solver_add_nodes(t->points->solver, count);
    t->state->private_nodes += count;
    return PRIVATE | (t->state->private_nodes - count);
}

static bool has_private_operand(const Translator *t)
{
    for (uint32_t i = 0; i < t->inst->operands.count; i++)
        if (operand(t, i).node & PRIVATE)
            return true;
    return false;
}

static bool is_word_or_more(const Translator *t)
{
    return ir_size(t->inst) >= t->points->word && t->inst->class != IR_FLOAT;
}

/* Narrow values are shared between a wrapper's instances; that can only add to their sets. */
static Node result_nodes(Translator *t, bool private)
{
    return new_nodes(t, lanes_of(t->points, t->value), private && is_word_or_more(t));
}

static void emit(Translator *t, StepKind kind, Pointer to, Pointer from, uint32_t size)
{
    Step step = {kind, to, from, size, t->value};
    if ((to.node | from.node) & PRIVATE)
        vec_push(&t->state->steps, step);
    else
        instances_run_step(t->points, 0, step);
}

static void copy(Translator *t, Node to, Pointer from)
{
    if (from.node)
        emit(t, STEP_COPY, at_node(to), from, 0);
}

static Node materialize(Translator *t, Pointer pointer)
{
    if (!pointer.path)
        return pointer.node;
    Node node = new_nodes(t, 1, pointer.node & PRIVATE);
    copy(t, node, pointer);
    return node;
}

static Pointer lane(Pointer pointer, uint32_t index)
{
    return (Pointer){pointer.node ? pointer.node + index : 0, pointer.path};
}

/* Lane by lane if the shapes agree, and otherwise each to all. */
static void copy_lanes(Translator *t, Node to, uint32_t lanes, IrValue from)
{
    uint32_t from_lanes = lanes_of(t->points, from);
    for (uint32_t i = 0; i < lanes; i++)
        for (uint32_t j = 0; j < from_lanes; j++)
            if (i == j || lanes != from_lanes)
                copy(t, to + i, lane(t->points->values[from], j));
}

static Pointer either(Translator *t, Pointer a, Pointer b)
{
    if (!a.node || !b.node)
        return a.node ? a : b;
    Node node = result_nodes(t, (a.node | b.node) & PRIVATE);
    copy(t, node, a);
    copy(t, node, b);
    return at_node(node);
}

/* Any bit of any operand may end up anywhere in the result. */
static Pointer mix(Translator *t, bool keep_offsets)
{
    if (t->inst->bits <= 1)
        return at_node(0);
    Node mixed = new_nodes(t, 1, has_private_operand(t));
    IR_EACH(at, t->inst->operands) {
        IrValue from = t->program->operands.items[at];
        copy_lanes(t, mixed, 1, from);
        if (ir_inst(t->program, from)->class == IR_FLOAT && is_word_or_more(t))
            copy(t, mixed, at_node(t->points->token_nodes[TOKEN_NUMBER]));
    }
    Node result = result_nodes(t, mixed & PRIVATE);
    for (uint32_t i = 0; i < lanes_of(t->points, t->value); i++)
        copy(t, result + i, keep_offsets ? at_node(mixed) : anywhere(t, at_node(mixed)));
    return at_node(result);
}

static Pointer constant(const Translator *t)
{
    if (t->inst->class == IR_POINTER)
        return at_node(objects_fixed_node(t->points, t->inst->number));
    bool large = t->inst->class == IR_INT && magnitude(t->inst->number) >= LEAST_ADDRESS;
    return at_node(large ? t->points->token_nodes[TOKEN_CONSTANT] : 0);
}

static Pointer stepped(const Translator *t, Pointer pointer, int64_t bytes, bool bytewise)
{
    bool outward = bytewise && bytes <= -LEAST_CONTAINER_OFFSET;
    return pointer_moved(t->points, pointer, outward ? MOVE_OUTWARD : MOVE_STEP, bytes);
}

/* Without an operating system, a null that is plainly used as an address is one. */
static Pointer base_operand(const Translator *t)
{
    if (t->points->hosted || !ir_is_null(t->program, ir_operand(t->program, t->inst, 0)))
        return operand(t, 0);
    return at_node(objects_device_node(t->points, 0));
}

static Pointer offset(const Translator *t)
{
    Pointer base = base_operand(t);
    int64_t bytes = t->inst->number;
    if (!base.node || (t->inst->flags & IR_STEP) || magnitude(bytes) >= PLACE_FAR)
        return stepped(t, base, bytes, t->inst->flags & IR_BYTEWISE);
    Move move = {MOVE_MEMBER, (int32_t)bytes, t->inst->detail};
    return (Pointer){base.node, solver_path(t->points->solver, base.path, move)};
}

static Pointer to_pointer(Translator *t, Pointer number)
{
    Node node = result_nodes(t, number.node & PRIVATE);
    copy(t, node, pointer_moved(t->points, number, MOVE_AS_POINTER, 0));
    emit(t, STEP_CAST, at_node(node), at_node(0), 0);
    return at_node(node);
}

/* Indexing stays within its object, as C demands. Two idioms that break this rule are common:
 * an index from null, and adding the distance between two objects. */
static Pointer index_by(Translator *t)
{
    IrValue index = ir_operand(t->program, t->inst, 1);
    if (ir_is_null(t->program, ir_operand(t->program, t->inst, 0)))
        return either(t, pointer_moved(t->points, base_operand(t), MOVE_INDEX, t->inst->number),
                      t->inst->number == 1 ? to_pointer(t, anywhere(t, operand(t, 1)))
                                           : at_node(0));
    bool back = (t->inst->flags & IR_BYTEWISE) && ir_is_negation(t->program, index);
    Pointer indexed =
        pointer_moved(t->points, operand(t, 0), back ? MOVE_BACK : MOVE_INDEX, t->inst->number);
    bool negated;
    if (ir_word_difference(t->program, index, &negated) || !indexed.node) {
        Node node = result_nodes(t, true);
        copy(t, node, indexed);
        indexed = at_node(node);
    }
    if (operand(t, 1).node)
        emit(t, STEP_INDEX, indexed, operand(t, 1), 0);
    return indexed;
}

/* Both addresses are exposed, so a number stands for them. */
static Pointer difference(Translator *t)
{
    Node node = result_nodes(t, true);
    copy(t, node, at_node(t->points->token_nodes[TOKEN_NUMBER]));
    emit(t, STEP_DIFFERENCE, at_node(node), at_node(0), 0);
    return at_node(node);
}

/* Masks, factors and small offsets are no addresses. */
static Pointer term(const Translator *t, uint32_t index)
{
    int64_t number;
    bool adds = t->inst->op == IR_ADD || t->inst->op == IR_OR || t->inst->op == IR_SUB;
    if (ir_constant(t->program, ir_operand(t->program, t->inst, index), &number) &&
        (!adds || magnitude(number) < LEAST_ADDED_ADDRESS))
        return at_node(0);
    return operand(t, index);
}

static Pointer arithmetic(Translator *t)
{
    if (t->inst->bits <= 1)
        return at_node(0);
    bool negated;
    if (t->inst->op == IR_SUB && ir_address_difference(t->program, t->value, &negated) == t->value)
        return difference(t);
    int64_t number;
    if ((t->inst->op == IR_ADD || t->inst->op == IR_SUB) && ir_size(t->inst) == t->points->word &&
        ir_constant(t->program, ir_operand(t->program, t->inst, 1), &number) &&
        magnitude(number) < LEAST_ADDED_ADDRESS)
        return stepped(t, operand(t, 0), t->inst->op == IR_ADD ? number : -number, true);
    return anywhere(t, either(t, term(t, 0), term(t, 1)));
}

/* The lanes of `whole` that `size` bytes at the instruction's offset lie in. */
static IrRange lanes_at(const Translator *t, IrValue whole, uint32_t size)
{
    if (lanes_of(t->points, whole) == 1)
        return (IrRange){0, 1};
    uint32_t first = (uint32_t)t->inst->number / t->points->word;
    uint32_t last = ((uint32_t)t->inst->number + MAX(size, 1) - 1) / t->points->word;
    return (IrRange){first, MIN(last + 1, lanes_of(t->points, whole)) - first};
}

static Pointer extract(Translator *t)
{
    IrRange from = lanes_at(t, ir_operand(t->program, t->inst, 0), ir_size(t->inst));
    bool aligned = from.count == lanes_of(t->points, t->value);
    return aligned && (from.count == 1 || t->inst->number % t->points->word == 0)
               ? lane(operand(t, 0), from.first)
               : mix(t, true);
}

static Pointer insert(Translator *t)
{
    Node result = result_nodes(t, has_private_operand(t));
    IrRange into = lanes_at(t, t->value, ir_size(operand_inst(t, 1)));
    copy_lanes(t, result, lanes_of(t->points, t->value), ir_operand(t->program, t->inst, 0));
    for (uint32_t i = 0; i < into.count; i++)
        copy_lanes(t, result + into.first + i, 1, ir_operand(t->program, t->inst, 1));
    return at_node(result);
}

static Pointer same_bits(Translator *t)
{
    IrValue from = ir_operand(t->program, t->inst, 0);
    if (lanes_of(t->points, from) != lanes_of(t->points, t->value))
        return mix(t, true);
    if (t->inst->op != IR_ASSIGN || !t->points->explain)
        return t->inst->bits > 1 ? operand(t, 0) : at_node(0);
    /* An explanation names the assignment, so it needs an edge of its own. */
    Node node = result_nodes(t, has_private_operand(t));
    copy_lanes(t, node, lanes_of(t->points, t->value), from);
    return at_node(node);
}

/* A scatter or gather has a vector of addresses. */
static Pointer address_operand(Translator *t)
{
    IrValue address = ir_operand(t->program, t->inst, 0);
    if (operand_inst(t, 0)->class != IR_BYTES)
        return base_operand(t);
    Node node = new_nodes(t, 1, has_private_operand(t));
    copy_lanes(t, node, 1, address);
    return anywhere(t, at_node(node));
}

static Pointer word_at(const Translator *t, Pointer address, uint32_t index)
{
    int64_t bytes = (int64_t)index * t->points->word;
    return index ? pointer_moved(t->points, address, MOVE_MEMBER, bytes) : address;
}

static uint32_t lane_size(const Translator *t, IrValue value, uint32_t index)
{
    uint32_t size = ir_size(ir_inst(t->program, value));
    uint32_t word = t->points->word;
    return lanes_of(t->points, value) == 1 ? MAX(size, 1) : MIN(word, size - index * word);
}

static Pointer load(Translator *t, Pointer address)
{
    Node result = result_nodes(t, address.node & PRIVATE);
    for (uint32_t i = 0; i < lanes_of(t->points, t->value); i++)
        emit(t, STEP_LOAD, at_node(result + i), word_at(t, address, i), lane_size(t, t->value, i));
    /* Reading a pointer's bytes as a number exposes it as a cast does. */
    if (t->inst->class == IR_INT)
        copy(t, expose_node(t->points), at_node(result));
    if (t->inst->class == IR_POINTER)
        emit(t, STEP_PUN, at_node(result), at_node(0), 0);
    return at_node(result);
}

static void store(Translator *t, Pointer address, IrValue value, Pointer content)
{
    const IrInst *stored = ir_inst(t->program, value);
    StepKind kind = t->inst->flags & IR_VOLATILE ? STEP_STORE_VOLATILE : STEP_STORE;
    if (stored->class == IR_INT && ir_size(stored) >= t->points->word)
        content = pointer_moved(t->points, content,
                                t->points->hosted ? MOVE_AS_WORD : MOVE_AS_POINTER, 0);
    for (uint32_t i = 0; content.node && i < lanes_of(t->points, value); i++)
        emit(t, kind, word_at(t, address, i), at_node(materialize(t, lane(content, i))),
             lane_size(t, value, i));
}

static Pointer exchange(Translator *t)
{
    uint32_t last = t->inst->operands.count - 1;
    Pointer old = load(t, operand(t, 0));
    Pointer stored = operand(t, last);
    if (t->inst->op == IR_EXCHANGE && t->inst->detail != IR_ASSIGN)
        stored = anywhere(t, either(t, old, stored));
    store(t, operand(t, 0), ir_operand(t->program, t->inst, last), stored);
    return old;
}

static void copy_or_fill(Translator *t)
{
    int64_t size;
    if (!ir_constant(t->program, ir_operand(t->program, t->inst, 2), &size) || size < 0 ||
        size >= PLACE_FAR)
        size = 0;
    else if (!size)
        return;
    if (t->inst->op == IR_COPY)
        emit(t, STEP_COPY_MEMORY, operand(t, 0), operand(t, 1), (uint32_t)size);
    else
        emit(t, STEP_STORE, operand(t, 0), at_node(materialize(t, operand(t, 1))), (uint32_t)size);
}

static void start_varargs(Translator *t)
{
    for (uint32_t i = 0; i < 32; i++)
        if (t->inst->detail >> i & 1)
            emit(t, STEP_STORE, word_at(t, operand(t, 0), i), at_node(t->state->varargs),
                 t->points->word);
}

static Pointer next_vararg(Translator *t)
{
    Node area = new_nodes(t, 1, has_private_operand(t));
    emit(t, STEP_LOAD, at_node(area), operand(t, 0), 0);
    return load(t, at_node(area));
}

/* Assembly is unknown code that is given its operands, unless it has no instructions. */
static Pointer assembly(Translator *t)
{
    if (t->inst->flags & IR_BLANK)
        return mix(t, true);
    vec_push(&t->points->assumptions, (Assumption){ASSUME_ASSEMBLY, .site = t->value});
    IR_EACH(at, t->inst->operands)
        copy_lanes(t, escape_node(t->points), 1, t->program->operands.items[at]);
    Node result = result_nodes(t, false);
    for (uint32_t i = 0; i < lanes_of(t->points, t->value); i++)
        copy(t, result + i,
             at_node(t->points->token_nodes[is_word_or_more(t) ? CLOUD_UNKNOWN : TOKEN_NUMBER]));
    return at_node(result);
}

static void call(Translator *t)
{
    Pointer *values = t->points->values;
    /* From here on the operands are plain nodes, which is the same to every other reader. */
    IR_EACH(at, t->inst->operands) {
        IrValue argument = t->program->operands.items[at];
        values[argument] = at_node(materialize(t, values[argument]));
    }
    if (t->inst->bits > 1)
        values[t->value] = at_node(result_nodes(t, true));
    bool private = has_private_operand(t) || (values[t->value].node & PRIVATE);
    emit(t, STEP_CALL, at_node(private ? PRIVATE : 0), at_node(0), 0);
}

static void translate_effect(Translator *t)
{
    const IrFunction *function = ir_function(t->program, ir_function_of(t->program, t->value));
    switch (t->inst->op) {
    case IR_STORE:
        store(t, address_operand(t), ir_operand(t->program, t->inst, 1), operand(t, 1));
        break;
    case IR_COPY:
    case IR_FILL:
        copy_or_fill(t);
        break;
    case IR_VA_START:
        start_varargs(t);
        break;
    case IR_RETURN:
        if (t->inst->operands.count)
            copy_lanes(t, t->state->result,
                       lanes_for(t->points, function->result_class, function->result_bits),
                       ir_operand(t->program, t->inst, 0));
        break;
    default:
        break;
    }
}

static Pointer translate_value(Translator *t)
{
    switch (t->inst->op) {
    case IR_PARAM:
    case IR_PHI:
    case IR_SELECT:
        return at_node(t->inst->bits > 1 ? result_nodes(t, true) : 0);
    case IR_CONST:
        return constant(t);
    case IR_ANY:
        return at_node(t->inst->class == IR_POINTER ? t->points->token_nodes[TOKEN_MARK] : 0);
    case IR_ADDRESS:
        return at_node(objects_symbol_node(t->points, t->inst->detail));
    case IR_SLOT: {
        Pointer address = at_node(result_nodes(t, true));
        emit(t, STEP_SLOT, address, at_node(0), 0);
        return address;
    }
    case IR_TO_INT:
        copy(t, expose_node(t->points), operand(t, 0));
        return operand(t, 0);
    case IR_ASSIGN:
    case IR_EXPECT:
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_BITCAST:
        return same_bits(t);
    case IR_TO_POINTER:
        return to_pointer(t, operand(t, 0));
    case IR_FLOAT_TO_SIGNED:
    case IR_FLOAT_TO_UNSIGNED:
        return at_node(is_word_or_more(t) ? t->points->token_nodes[TOKEN_NUMBER] : 0);
    case IR_OFFSET:
        return offset(t);
    case IR_INDEX:
        return index_by(t);
    case IR_EXTRACT:
        return extract(t);
    case IR_INSERT:
        return insert(t);
    case IR_OPAQUE:
        return mix(t, false);
    case IR_LOAD:
        return load(t, address_operand(t));
    case IR_EXCHANGE:
    case IR_CAS:
        return exchange(t);
    case IR_VA_ARG:
        return next_vararg(t);
    case IR_ASM:
        return assembly(t);
    case IR_CALL:
        call(t);
        return t->points->values[t->value];
    default:
        if (t->inst->op >= IR_ADD && t->inst->op <= IR_XOR)
            return arithmetic(t);
        translate_effect(t);
        return at_node(0);
    }
}

/* Done last, because a phi's operands may come later in the function. */
static void join_choices(Translator *t)
{
    Node result = t->points->values[t->value].node;
    for (uint32_t i = t->inst->op == IR_SELECT; result && i < t->inst->operands.count; i++)
        copy_lanes(t, result, lanes_of(t->points, t->value), ir_operand(t->program, t->inst, i));
}

void translate_function(Points *points, IrFunctionId id)
{
    const IrFunction *function = ir_function(points->program, id);
    Translator t = {points, points->program, &points->functions[id], function->insts.first, NULL};
    if (function->result_bits)
        t.state->result =
            new_nodes(&t, lanes_for(points, function->result_class, function->result_bits), true);
    if (function->variadic) {
        t.state->varargs = new_nodes(&t, 1, true);
        emit(&t, STEP_VARARGS, at_node(t.state->varargs), at_node(0), 0);
    }
    IR_EACH(value, function->insts) {
        t.value = value;
        t.inst = ir_inst(t.program, value);
        points->values[value] = translate_value(&t);
    }
    IR_EACH(value, function->insts) {
        t.value = value;
        t.inst = ir_inst(t.program, value);
        if (t.inst->op == IR_PHI || t.inst->op == IR_SELECT)
            join_choices(&t);
    }
}
