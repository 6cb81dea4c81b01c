/* Types of different units are compared by their structure, and structs by their tags. */
#include "check/signatures.h"

#include "ir/code.h"
#include "ir/types.h"
#include "ir/values.h"

#include <inttypes.h>

enum {
    TYPE_DEPTH = 6
};

/* ---- Words ---- */

static const char *machine_name(Phrases *phrases, IrClass class, uint64_t bits)
{
    if (class == IR_VOID || class == IR_POINTER)
        return class == IR_VOID ? "nothing" : "a pointer";
    const char *article = bits == 8 || bits == 80 ? "an" : "a";
    if (class == IR_BYTES)
        return phrase(phrases, "a struct of %" PRIu64 " bytes", bits / 8);
    return phrase(phrases, "%s %" PRIu64 "-bit %s", article, bits,
                  class == IR_INT ? "integer" : "float");
}

static const char *spell_type(Phrases *phrases, IrTypeId id, int depth)
{
    const IrProgram *program = phrases->checker->program;
    const IrType *type = &program->types.items[id];
    const char *name = ir_text(program, type->name);
    if (type->kind == IR_TYPE_STRUCT || type->kind == IR_TYPE_UNION)
        return phrase(phrases, "%s %s", type->kind == IR_TYPE_UNION ? "union" : "struct",
                      *name ? name : "{...}");
    if (*name || !id || !depth)
        return *name ? name : id ? "..." : "void";
    const char *base = spell_type(phrases, type->base, depth - 1);
    uint64_t element = ir_type(program, type->base)->size;
    switch (type->kind) {
    case IR_TYPE_POINTER:
        return phrase(phrases, g_str_has_suffix(base, "*") ? "%s*" : "%s *", base);
    case IR_TYPE_ARRAY: {
        int stem = (int)strcspn(base, "[");
        return phrase(phrases, "%.*s[%" PRIu64 "]%s", stem, base, type->size / MAX(element, 1),
                      base + stem);
    }
    case IR_TYPE_FUNCTION:
        return phrase(phrases, "%s (...)", base);
    default:
        return base;
    }
}

static const char *type_name(Phrases *phrases, IrTypeId id)
{
    return phrase(phrases, "`%s`", spell_type(phrases, id, TYPE_DEPTH));
}

static const char *takes_other_count(Phrases *phrases, uint32_t own, uint32_t taken)
{
    return phrase(phrases, "takes %u argument%s, not %u", own, own == 1 ? "" : "s", taken);
}

/* ---- The machine's view of a call ---- */

const char *signatures_of_call(Phrases *phrases, IrValue call, IrFunctionId callee)
{
    const IrProgram *program = phrases->checker->program;
    const IrFunction *function = ir_function(program, callee);
    const IrInst *inst = ir_inst(program, call);
    uint32_t count = inst->operands.count - 1;
    if (count < function->parameter_count ||
        (count > function->parameter_count && !function->variadic))
        return takes_other_count(phrases, function->parameter_count, count);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const IrInst *own = ir_inst(program, ir_parameter(function, i));
        const IrInst *given = ir_inst(program, code_operand(program, call, i + 1));
        if (own->class != given->class || own->bits != given->bits)
            return phrase(phrases, "takes %s as argument %u, not %s",
                          machine_name(phrases, own->class, own->bits), i + 1,
                          machine_name(phrases, given->class, given->bits));
    }
    if (function->result_class == inst->class && function->result_bits == inst->bits)
        return NULL;
    return phrase(phrases, "returns %s, not %s",
                  machine_name(phrases, function->result_class, function->result_bits),
                  machine_name(phrases, inst->class, inst->bits));
}

/* IR_VOID where the model does not tell. */
static IrClass class_of(const IrProgram *program, IrValue call, const ModelExpr *given)
{
    if (given->kind == MODEL_ARGUMENT && given->number + 1 < ir_inst(program, call)->operands.count)
        return ir_inst(program, code_operand(program, call, (uint32_t)given->number + 1))->class;
    return given->kind == MODEL_INSIDE || given->kind == MODEL_MEMORY ? IR_POINTER : IR_VOID;
}

const char *signatures_of_callback(Phrases *phrases, IrValue call, const Model *model,
                                   const ModelExpr *callback, IrFunctionId callee)
{
    const IrProgram *program = phrases->checker->program;
    const IrFunction *function = ir_function(program, callee);
    if (function->parameter_count > callback->argument_count)
        return takes_other_count(phrases, function->parameter_count, callback->argument_count);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const IrInst *own = ir_inst(program, ir_parameter(function, i));
        IrClass given = class_of(program, call, model_definition(model, callback->arguments[i]));
        if (given && given != own->class)
            return phrase(phrases, "takes %s as argument %u, not %s",
                          machine_name(phrases, own->class, own->bits), i + 1,
                          given == IR_POINTER ? "a pointer" : "a number");
    }
    return NULL;
}

const char *signatures_of_model(Phrases *phrases, IrValue call, const Model *callee)
{
    uint32_t count = ir_inst(phrases->checker->program, call)->operands.count - 1;
    return count < callee->parameter_count
               ? takes_other_count(phrases, callee->parameter_count, count)
               : NULL;
}

/* ---- The source's types ---- */

static IrTypeId parameter_type(const IrProgram *program, const IrType *function, uint32_t index)
{
    return program->members.items[function->parameters.first + index].type;
}

/* As in `int f();` */
static bool lacks_prototype(const IrProgram *program, const IrType *function)
{
    return function->parameters.count == 1 && !parameter_type(program, function, 0);
}

/* Behind a pointer a struct is often a stand-in, so there only its tag counts. */
static bool are_compatible(const IrProgram *program, IrTypeId first, IrTypeId second, int depth,
                           bool pointed)
{
    const IrType *a = ir_type(program, first);
    const IrType *b = ir_type(program, second);
    if (a == b || !depth)
        return true;
    bool sized = !a->size || !b->size || a->size == b->size;
    if (a->kind != b->kind)
        return false;
    if (a->kind == IR_TYPE_STRUCT || a->kind == IR_TYPE_UNION)
        return g_str_equal(ir_text(program, a->name), ir_text(program, b->name)) &&
               (pointed || sized);
    if (a->kind == IR_TYPE_FUNCTION && !lacks_prototype(program, a) &&
        !lacks_prototype(program, b)) {
        sized = a->parameters.count == b->parameters.count;
        for (uint32_t i = 0; sized && i < a->parameters.count; i++)
            sized = are_compatible(program, parameter_type(program, a, i),
                                   parameter_type(program, b, i), depth / 2, false);
    }
    return sized && are_compatible(program, a->base, b->base, depth - 1,
                                   pointed || a->kind == IR_TYPE_POINTER);
}

/* An old-style definition gets a `char` as an `int`, and a `float` as a `double`. */
static bool is_promoted(const IrProgram *program, const IrFunction *function, uint32_t index,
                        IrTypeId own)
{
    IrTypeKind kind = ir_type(program, own)->kind;
    return kind >= IR_TYPE_SIGNED && kind <= IR_TYPE_FLOAT && index < function->parameter_count &&
           ir_size(ir_inst(program, ir_parameter(function, index))) > ir_type(program, own)->size;
}

const char *signatures_of_type(Phrases *phrases, IrTypeId taken, IrSymbolId symbol)
{
    const IrProgram *program = phrases->checker->program;
    const IrSymbol *defined = ir_symbol(program, symbol);
    const IrType *own = ir_type(program, defined->type);
    const IrType *other = ir_type(program, taken);
    if (!taken || !defined->type)
        return NULL;
    if (own->kind != IR_TYPE_FUNCTION || other->kind != IR_TYPE_FUNCTION)
        return are_compatible(program, taken, defined->type, TYPE_DEPTH, false)
                   ? NULL
                   : phrase(phrases, "is %s, not %s", type_name(phrases, defined->type),
                            type_name(phrases, taken));
    if (!are_compatible(program, own->base, other->base, TYPE_DEPTH, false))
        return phrase(phrases, "returns %s, not %s", type_name(phrases, own->base),
                      type_name(phrases, other->base));
    if (lacks_prototype(program, other) || lacks_prototype(program, own))
        return NULL;
    if (own->parameters.count != other->parameters.count)
        return takes_other_count(phrases, own->parameters.count, other->parameters.count);
    for (uint32_t i = 0; i < own->parameters.count; i++) {
        IrTypeId wanted = parameter_type(program, own, i);
        IrTypeId given = parameter_type(program, other, i);
        if (!are_compatible(program, wanted, given, TYPE_DEPTH, false) &&
            !is_promoted(program, ir_function(program, defined->function), i, wanted))
            return phrase(phrases, "takes %s as argument %u, not %s", type_name(phrases, wanted),
                          i + 1, type_name(phrases, given));
    }
    return NULL;
}

/* ---- Variables that are only declared ---- */

/* A definition's own machine type follows its initial value, so the source's is better. */
static IrLayout layout_of(const IrProgram *program, const IrSymbol *defined)
{
    const IrType *type = ir_type(program, defined->type);
    if (!defined->type)
        return defined->layout;
    IrLayout layout = {.element_class = IR_BYTES, .array = type->kind == IR_TYPE_ARRAY};
    for (int depth = 0; depth < IR_TYPE_DEPTH_LIMIT && type->kind == IR_TYPE_ARRAY; depth++)
        type = ir_type(program, type->base);
    layout.element_size = (uint32_t)MIN(type->size, UINT32_MAX);
    if (type->kind >= IR_TYPE_SIGNED && type->kind <= IR_TYPE_BOOL)
        layout.element_class = IR_INT;
    if (type->kind == IR_TYPE_FLOAT || type->kind == IR_TYPE_POINTER)
        layout.element_class = type->kind == IR_TYPE_FLOAT ? IR_FLOAT : IR_POINTER;
    return layout;
}

static const char *layout_name(Phrases *phrases, IrLayout layout, uint64_t size)
{
    const char *element =
        machine_name(phrases, layout.element_class, (uint64_t)layout.element_size * 8);
    if (!layout.array)
        return element;
    return size ? phrase(phrases, "an array of %" PRIu64 ", each %s",
                         size / MAX(layout.element_size, 1), element)
                : phrase(phrases, "an array, each %s", element);
}

static const char *of_variable(Phrases *phrases, const IrDeclaration *declaration,
                               const IrSymbol *defined)
{
    IrLayout own = layout_of(phrases->checker->program, defined);
    IrLayout taken = declaration->layout;
    bool sized = !declaration->size || declaration->size == defined->size;
    /* An incomplete type tells nothing, nor does the struct that holds some initial value. Clang
     * declares a vector as one. */
    if (!taken.element_size || (!defined->type && own.element_class == IR_BYTES) ||
        (taken.element_class == IR_BYTES && !taken.array && own.array && sized))
        return NULL;
    if (own.array == taken.array && own.element_class == taken.element_class &&
        own.element_size == taken.element_size && (sized || !own.array))
        return NULL;
    return phrase(phrases, "is %s, not %s",
                  defined->type && own.element_class != IR_BYTES
                      ? type_name(phrases, defined->type)
                      : layout_name(phrases, own, defined->size),
                  layout_name(phrases, taken, declaration->size));
}

const char *signatures_of_declaration(Phrases *phrases, const IrDeclaration *declaration)
{
    const IrSymbol *defined = ir_symbol(phrases->checker->program, declaration->symbol);
    bool as_function = declaration->layout.element_class == IR_VOID;
    if (as_function != ((defined->flags & IR_SYMBOL_FUNCTION) != 0))
        return as_function ? "is a variable, not a function" : "is a function, not a variable";
    if (declaration->type || as_function)
        return signatures_of_type(phrases, declaration->type, declaration->symbol);
    return of_variable(phrases, declaration, defined);
}
