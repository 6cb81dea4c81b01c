/* Debug types give sizes, offsets and signedness. An array stands for its address, as in C. */
#include "clients/ask_terms.h"

#include "base/error.h"
#include "ir/types.h"

enum {
    INT_BITS = 32,
    WIDEST = 64
};

static const Expression *make(const Scope *scope, Expression expression)
{
    return arena_copy(scope->arena, &expression, sizeof expression);
}

static const Expression *make_pointer(const Scope *scope, Expression expression)
{
    expression.class = IR_POINTER;
    expression.bits = scope->program->pointer_size * 8;
    return make(scope, expression);
}

static const Expression *constant_of(const Scope *scope, uint32_t bits, uint64_t constant)
{
    uint32_t spare = WIDEST - MIN(bits, WIDEST);
    return make(scope, (Expression){EXPRESSION_CONSTANT, IR_INT, bits,
                                    .number = (int64_t)(constant << spare) >> spare});
}

static const Expression *resized(const Scope *scope, const Expression *value, uint32_t bits,
                                 bool is_unsigned)
{
    if (value->bits == bits)
        return value;
    return make(scope, (Expression){EXPRESSION_EXTEND, IR_INT, bits, !is_unsigned, .left = value});
}

static const Expression *applied(const Scope *scope, const Expression *left, NumberOp op,
                                 const Expression *right)
{
    return make(scope, (Expression){EXPRESSION_APPLY, IR_INT, left->bits, op, .left = left,
                                    .right = right});
}

static IrClass class_of(const IrType *type)
{
    switch (type->kind) {
    case IR_TYPE_SIGNED:
    case IR_TYPE_UNSIGNED:
    case IR_TYPE_BOOL:
        return type->size ? IR_INT : IR_VOID;
    case IR_TYPE_FLOAT:
        return IR_FLOAT;
    case IR_TYPE_POINTER:
        return IR_POINTER;
    default:
        return IR_VOID;
    }
}

static bool is_volatile(const IrProgram *program, IrTypeId id)
{
    const IrType *plain = ir_type(program, id);
    const IrType *type = &program->types.items[id];
    for (int depth = 0; depth < IR_TYPE_DEPTH_LIMIT && type != plain; depth++) {
        if (type->kind == IR_TYPE_VOLATILE)
            return true;
        type = &program->types.items[type->base];
    }
    return false;
}

/* What reading a value of this type gives, but for where it is read from. */
static Expression shape_of(const IrProgram *program, IrTypeId id, ExpressionKind kind)
{
    const IrType *type = ir_type(program, id);
    uint64_t size = type->kind == IR_TYPE_POINTER ? program->pointer_size : type->size;
    return (Expression){kind, class_of(type), .bits = (uint32_t)size * 8};
}

static Term typed(const IrProgram *program, IrTypeId id)
{
    IrTypeKind kind = ir_type(program, id)->kind;
    return (Term){.type = id, .is_unsigned = kind == IR_TYPE_UNSIGNED || kind == IR_TYPE_BOOL};
}

static Term in_memory(const Scope *scope, const Expression *address, IrTypeId id, bool shaky)
{
    const IrType *type = ir_type(scope->program, id);
    Term term = typed(scope->program, id);
    term.address = address;
    term.size = type->size;
    term.is_volatile = shaky || is_volatile(scope->program, id);
    Expression load = shape_of(scope->program, id, EXPRESSION_LOAD);
    load.left = address;
    load.number = term.is_volatile ? IR_VOLATILE : 0;
    if (type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_FUNCTION)
        term.value = address;
    else if (load.class != IR_VOID)
        term.value = make(scope, load);
    return term;
}

static IdVec kept(const Scope *scope, const uint32_t *ids, uint32_t count)
{
    return (IdVec){count ? arena_copy(scope->arena, ids, count * sizeof *ids) : NULL, count, count};
}

/* `type` is the variable's own, or that of a member or element that fills it. */
static Term of_promoted(const Scope *scope, IrVariableId id, IrTypeId type)
{
    Term term = typed(scope->program, type);
    term.promoted = id;
    term.decays = ir_type(scope->program, type)->kind == IR_TYPE_ARRAY;
    Expression value = shape_of(scope->program, term.type, EXPRESSION_VALUE);
    IdVec reaching = source_reaching(scope->facts, scope->point, id);
    value.values = kept(scope, reaching.items, reaching.count);
    vec_free(&reaching);
    if (value.class != IR_VOID)
        term.value = make(scope, value);
    return term;
}

Term term_of_binding(const Scope *scope, Binding binding)
{
    if (binding.symbol) {
        const IrSymbol *symbol = ir_symbol(scope->program, binding.symbol);
        const Expression *address =
            make_pointer(scope, (Expression){EXPRESSION_SYMBOL, .number = binding.symbol});
        if (symbol->flags & IR_SYMBOL_FUNCTION)
            return (Term){address, .points_to_type = true};
        return in_memory(scope, address, symbol->type, false);
    }
    const IrVariable *variable = &scope->program->variables.items[binding.variable];
    if (!variable->slot)
        return of_promoted(scope, binding.variable, variable->type);
    Expression slot = {EXPRESSION_VALUE, .values = kept(scope, &variable->slot, 1)};
    return in_memory(scope, make_pointer(scope, slot), variable->type, false);
}

Term term_of_constant(const Scope *scope, uint64_t constant, uint32_t bits, bool is_unsigned)
{
    return (Term){constant_of(scope, bits, constant), .is_unsigned = is_unsigned};
}

/* Shifts the field to the top of a word and back down, which also extends its sign. */
static void narrow_to_field(const Scope *scope, Term *term, const IrMember *member)
{
    uint32_t skipped = member->bit_offset % 8;
    Expression load = *term->value;
    term->size = (skipped + member->bit_size + 7) / 8;
    load.bits = (uint32_t)term->size * 8;
    uint32_t bits = term->value->bits;
    term->value = NULL;
    if (load.bits > WIDEST)
        return;
    uint32_t above =
        WIDEST - (scope->program->big_endian ? load.bits - skipped : skipped + member->bit_size);
    term->word = make(scope, load);
    const Expression *word = resized(scope, term->word, WIDEST, true);
    word = applied(scope, word, NUMBER_SHL, constant_of(scope, WIDEST, above));
    word = applied(scope, word, term->is_unsigned ? NUMBER_LSHR : NUMBER_ASHR,
                   constant_of(scope, WIDEST, WIDEST - member->bit_size));
    term->value = resized(scope, word, bits, term->is_unsigned);
    /* An int holds all values of a narrower field, so that is its type in arithmetic. */
    if (member->bit_size < INT_BITS) {
        term->value = resized(scope, word, INT_BITS, false);
        term->is_unsigned = false;
    }
}

static bool fills(const IrProgram *program, IrTypeId part, IrVariableId variable)
{
    return ir_type(program, part)->size ==
           ir_type(program, program->variables.items[variable].type)->size;
}

bool term_has_member(const Scope *scope, const Term *owner, const IrMember *member)
{
    return owner->address || (owner->promoted && !member->bit_size &&
                              fills(scope->program, member->type, owner->promoted));
}

Term term_of_member(const Scope *scope, const Term *owner, const IrMember *member)
{
    if (!owner->address)
        return of_promoted(scope, owner->promoted, member->type);
    const Expression *address =
        make_pointer(scope, (Expression){EXPRESSION_MEMBER, .number = ir_member_offset(member),
                                         .left = owner->address});
    Term term = in_memory(scope, address, member->type, owner->is_volatile);
    if (member->bit_size && term.value)
        narrow_to_field(scope, &term, member);
    return term;
}

IrTypeId term_pointee(const IrProgram *program, const Term *term)
{
    const IrType *type = ir_type(program, term->type);
    if (term->points_to_type)
        return term->type;
    return type->kind == IR_TYPE_ARRAY ? type->base : ir_pointee(program, term->type);
}

static bool has_class(const Term *term, IrClass class)
{
    return term->value && term->value->class == class;
}

bool term_dereference(const Scope *scope, Term *term, GError **error)
{
    IrTypeId pointee = term_pointee(scope->program, term);
    if (term_is_promoted_address(term)) {
        if (!fills(scope->program, pointee, term->promoted))
            return fail(error, "the program never uses that variable's elements");
        *term = of_promoted(scope, term->promoted, pointee);
        return true;
    }
    if (!has_class(term, IR_POINTER))
        return fail(error, "only a pointer or an array can be followed");
    if (!pointee)
        return fail(error, "the pointer does not say what type it points to");
    bool shaky = term->is_volatile && (term->points_to_type || term->value == term->address);
    *term = in_memory(scope, term->value, pointee, shaky);
    return true;
}

bool term_take_address(Term *term, GError **error)
{
    if (term->points_to_type && !term->type)
        return true; /* A function. */
    if (term->points_to_type || (!term->address && !term->promoted))
        return fail(error, "'&' needs a variable, a member or an element");
    if (term->value && term->value != term->address && term->value->kind > EXPRESSION_LOAD)
        return fail(error, "a bit-field has no address");
    *term = (Term){term->address, .promoted = term->promoted, .type = term->type,
                   .points_to_type = true, .is_volatile = term->is_volatile};
    return true;
}

/* Looks into members without a name too. */
static bool find_member(const Scope *scope, Term *term, const char *name, int depth)
{
    const IrProgram *program = scope->program;
    IR_EACH(id, ir_type(program, term->type)->members) {
        const IrMember *member = &program->members.items[id];
        const char *own = ir_text(program, member->name);
        if ((*own ? !g_str_equal(own, name) : depth == IR_TYPE_DEPTH_LIMIT) ||
            !term_has_member(scope, term, member))
            continue;
        Term inner = term_of_member(scope, term, member);
        if (*own || find_member(scope, &inner, name, depth + 1)) {
            *term = inner;
            return true;
        }
    }
    return false;
}

bool term_select(const Scope *scope, Term *term, const char *name, GError **error)
{
    const IrType *type = ir_type(scope->program, term->type);
    if (has_class(term, IR_POINTER))
        return fail(error, "a pointer has no member '%s'; use '->'", name);
    if (type->kind != IR_TYPE_STRUCT && type->kind != IR_TYPE_UNION)
        return fail(error, "what stands before '%s' is no struct or union", name);
    if (find_member(scope, term, name, 0))
        return true;
    if (!term->address)
        return fail(error, "the program never uses a member '%s' of that variable", name);
    const char *tag = ir_text(scope->program, type->name);
    return fail(error, "%s%s%s has no member '%s'",
                type->kind == IR_TYPE_UNION ? "union" : "struct", *tag ? " " : "", tag, name);
}

static Term promoted(const Scope *scope, const Term *term)
{
    uint32_t bits = MAX(term->value->bits, INT_BITS);
    return (Term){resized(scope, term->value, bits, term->is_unsigned),
                  .is_unsigned = term->is_unsigned && bits == term->value->bits};
}

static void step(const Scope *scope, Term *term, bool backward, const Term *count)
{
    IrTypeId pointee = term_pointee(scope->program, term);
    const Expression *index = resized(scope, count->value, WIDEST, count->is_unsigned);
    if (backward)
        index = applied(scope, constant_of(scope, WIDEST, 0), NUMBER_SUB, index);
    Expression moved = {EXPRESSION_INDEX, .left = term->value, .right = index,
                        .number = pointee ? (int64_t)ir_type(scope->program, pointee)->size : 1};
    bool shaky = term->is_volatile && (term->points_to_type || term->value == term->address);
    *term = (Term){make_pointer(scope, moved), .type = pointee, .points_to_type = true,
                   .is_volatile = shaky};
}

/* A variable without memory has one element, and no address beside its own. */
static bool stay(const Scope *scope, Term *term, const Term *count, GError **error)
{
    if (!has_class(count, IR_INT) || count->value->kind != EXPRESSION_CONSTANT ||
        count->value->number)
        return fail(error,
                    "the program uses that variable only as a whole, so the index must be 0");
    *term = (Term){.promoted = term->promoted,
                   .type = term_pointee(scope->program, term),
                   .points_to_type = true};
    return true;
}

static NumberOp unsigned_op(NumberOp op)
{
    switch (op) {
    case NUMBER_SDIV:
        return NUMBER_UDIV;
    case NUMBER_SREM:
        return NUMBER_UREM;
    default:
        return op == NUMBER_ASHR ? NUMBER_LSHR : op;
    }
}

static Term arithmetic(const Scope *scope, Term left, NumberOp op, Term right)
{
    bool is_shift = op == NUMBER_SHL || op == NUMBER_ASHR;
    uint32_t bits = is_shift ? left.value->bits : MAX(left.value->bits, right.value->bits);
    bool is_unsigned = (left.is_unsigned && left.value->bits == bits) ||
                       (!is_shift && right.is_unsigned && right.value->bits == bits);
    return (Term){applied(scope, resized(scope, left.value, bits, left.is_unsigned),
                          is_unsigned ? unsigned_op(op) : op,
                          resized(scope, right.value, bits, right.is_unsigned)),
                  .is_unsigned = is_unsigned};
}

bool term_apply(const Scope *scope, Term *term, NumberOp op, Term right, GError **error)
{
    if (op == NUMBER_ADD && (has_class(&right, IR_POINTER) || term_is_promoted_address(&right))) {
        Term left = *term;
        *term = right;
        right = left;
    }
    if (term_is_promoted_address(term) && (op == NUMBER_ADD || op == NUMBER_SUB))
        return stay(scope, term, &right, error);
    bool moves = has_class(term, IR_POINTER) && (op == NUMBER_ADD || op == NUMBER_SUB);
    if (!has_class(&right, IR_INT) || (!moves && !has_class(term, IR_INT)))
        return fail(error, "arithmetic needs two integers, or a pointer and an integer");
    IrTypeId pointee = moves ? term_pointee(scope->program, term) : 0;
    if (pointee && !ir_type(scope->program, pointee)->size)
        return fail(error, "the size of the elements is not known");
    if (moves)
        step(scope, term, op == NUMBER_SUB, &right);
    else
        *term = arithmetic(scope, promoted(scope, term), op, promoted(scope, &right));
    return true;
}
