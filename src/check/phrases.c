/* Expressions are spelt from the IR, so macros are expanded and casts are left out. */
#include "check/phrases.h"

#include "check/code.h"
#include "check/spans.h"
#include "ir/spell.h"
#include "ir/types.h"
#include "ir/values.h"

#include <inttypes.h>

enum {
    EXPRESSION_DEPTH = 3,
    ROUNDING = 64, /* A bound so near to the end of a wide type is told as none. */
};

/* No block is this large, so a size beyond it stands for "no limit". */
#define ENDLESS ((int64_t)1 << 40)

const char *phrase(Phrases *phrases, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(phrases->texts, text);
}

static const char *operator_of(const IrInst *inst)
{
    static const char *const binary[IR_OP_COUNT] = {
        [IR_ADD] = "+",  [IR_SUB] = "-",  [IR_MUL] = "*",  [IR_SDIV] = "/",  [IR_UDIV] = "/",
        [IR_SREM] = "%", [IR_UREM] = "%", [IR_SHL] = "<<", [IR_LSHR] = ">>", [IR_ASHR] = ">>",
        [IR_AND] = "&",  [IR_OR] = "|",   [IR_XOR] = "^",  [IR_FADD] = "+",  [IR_FSUB] = "-",
        [IR_FMUL] = "*", [IR_FDIV] = "/"};
    static const char *const relations[] = {"==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="};
    return inst->op == IR_COMPARE ? relations[inst->detail] : binary[inst->op];
}

static const char *spell_constant(Phrases *phrases, const IrInst *inst)
{
    double real;
    memcpy(&real, &inst->number, sizeof real);
    if (inst->class == IR_FLOAT)
        return phrase(phrases, "%g", real);
    return inst->class == IR_POINTER && !inst->number ? "NULL"
                                                      : phrase(phrases, "%" PRId64, inst->number);
}

static const char *spell(Phrases *phrases, IrValue value, int depth);

/* The IR's own spelling leaves out an index that is more than a name. */
static const char *with_index(Phrases *phrases, GString *text, IrValue address, int depth)
{
    const IrProgram *program = phrases->checker->program;
    IrValue step = code_address(program, address).step;
    const char *gap = g_strrstr(text->str, "[]");
    const char *index = step && gap && !strchr(gap + 1, '[') && !depth
                            ? spell(phrases, code_operand(program, step, 1), 1)
                            : NULL;
    if (index) {
        int bracketed = index[0] == '(' && g_str_has_suffix(index, ")");
        g_string_insert_len(text, gap + 1 - text->str, index + bracketed,
                            (gssize)strlen(index) - bracketed - bracketed);
    }
    return phrase(phrases, "%s", text->str);
}

static const char *spell_name(Phrases *phrases, IrValue value, int depth)
{
    const IrProgram *program = phrases->checker->program;
    const IrInst *inst = ir_inst(program, value);
    g_autoptr(GString) text = g_string_new(NULL);
    if (ir_spell_value(program, value, text) ||
        (code_address(program, value).named && ir_spell_place(program, value, 0, text)))
        return with_index(phrases, text, inst->op == IR_LOAD ? ir_operand(program, inst, 0) : value,
                          depth);
    IrSymbolId callee = inst->op == IR_CALL ? ir_direct_callee(program, inst) : 0;
    return callee ? phrase(phrases, "%s()", ir_text(program, ir_symbol(program, callee)->name))
                  : NULL;
}

static const char *spell(Phrases *phrases, IrValue value, int depth)
{
    const IrProgram *program = phrases->checker->program;
    const IrInst *inst = ir_inst(program, value);
    while ((inst->op >= IR_TRUNC && inst->op <= IR_BITCAST) || inst->op == IR_EXPECT) {
        value = ir_operand(program, inst, 0);
        inst = ir_inst(program, value);
    }
    if (inst->op == IR_CONST)
        return depth ? spell_constant(phrases, inst) : NULL;
    if (!operator_of(inst))
        return spell_name(phrases, value, depth);
    if (depth == EXPRESSION_DEPTH)
        return NULL;
    const char *left = spell(phrases, ir_operand(program, inst, 0), depth + 1);
    const char *right = spell(phrases, ir_operand(program, inst, 1), depth + 1);
    if (!left || !right)
        return NULL;
    if (ir_is_negation(program, value))
        return phrase(phrases, "-%s", right);
    bool decrement = inst->op == IR_ADD && right[0] == '-';
    return phrase(phrases, depth ? "(%s %s %s)" : "%s %s %s", left,
                  decrement ? "-" : operator_of(inst), right + decrement);
}

const char *phrase_value(Phrases *phrases, IrValue value, const char *otherwise)
{
    const char *text = spell(phrases, value, 0);
    return text ? phrase(phrases, "`%s`", text) : otherwise;
}

const char *phrase_after(Phrases *phrases, IrValue value)
{
    const char *text = spell(phrases, value, 0);
    return text ? phrase(phrases, " `%s`", text) : "";
}

const char *phrase_place(Phrases *phrases, IrValue address, uint64_t size, const char *otherwise)
{
    g_autoptr(GString) text = g_string_new(NULL);
    return ir_spell_place(phrases->checker->program, address, size, text)
               ? phrase(phrases, "`%s`", with_index(phrases, text, address, 0))
               : otherwise;
}

const char *phrase_callee(Phrases *phrases, IrValue call)
{
    const IrProgram *program = phrases->checker->program;
    IrSymbolId callee = ir_direct_callee(program, ir_inst(program, call));
    return callee ? phrase(phrases, "`%s`", ir_text(program, ir_symbol(program, callee)->name))
                  : phrase_value(phrases, code_operand(program, call, 0), "the call");
}

const char *phrase_object(Phrases *phrases, ObjectId id)
{
    const Checker *checker = phrases->checker;
    if (!id)
        return "its block";
    const Object *object = facts_object(checker->facts, id);
    if (object->kind == OBJECT_HEAP && object->site)
        return phrase(
            phrases, "the block from `%s` at %s", object->name,
            names_position(checker->names, ir_inst(checker->program, object->site)->position));
    if (object->kind == OBJECT_STACK)
        return phrase_place(phrases, object->site, 0, "a block on the stack");
    const char *name = names_object(checker->names, id);
    return object->kind == OBJECT_GLOBAL && name[0] != '"' ? phrase(phrases, "`%s`", name) : name;
}

/* GLib prints no more than 64 bits. */
static const char *spell_wide(Phrases *phrases, Wide number)
{
    char digits[48] = "";
    char *first = digits + sizeof digits - 1;
    for (Wide rest = number; rest || !*first; rest /= 10)
        *--first = (char)('0' + ABS(rest % 10));
    return phrase(phrases, "%s%s", number < 0 ? "-" : "", first);
}

const char *phrase_span(Phrases *phrases, Wide low, Wide high)
{
    return low == high
               ? spell_wide(phrases, low)
               : phrase(phrases, "%s to %s", spell_wide(phrases, low), spell_wide(phrases, high));
}

const char *phrase_numbers(Phrases *phrases, const Number *numbers, bool is_signed)
{
    if (number_is_empty(numbers))
        return "unknown";
    Progression all =
        is_signed ? range_progression(number_signed(numbers)) : number_unsigned(numbers);
    Progression type = spans_of_type(numbers->bits, is_signed);
    bool wide = numbers->bits >= 32 && all.high - all.low > type.high / 2;
    bool down = wide && is_signed && all.low - type.low <= ROUNDING;
    bool up = wide && type.high - all.high <= ROUNDING;
    if (up && (down || (!is_signed && !all.low)))
        return "any number";
    if (up || down)
        return phrase(phrases, "%s or %s", spell_wide(phrases, up ? all.low : all.high),
                      up ? "more" : "less");
    return phrase_span(phrases, all.low, all.high);
}

const char *phrase_offsets(Phrases *phrases, Range offsets)
{
    bool down = offsets.low <= -ENDLESS;
    bool up = offsets.high >= ENDLESS;
    if (range_is_constant(offsets) || (!down && !up))
        return phrase_span(phrases, offsets.low, offsets.high);
    return down && up ? "anywhere"
                      : phrase(phrases, "%" PRId64 " or %s", up ? offsets.low : offsets.high,
                               up ? "more" : "less");
}

const char *phrase_bytes(Phrases *phrases, Range bytes)
{
    return phrase(phrases, "%s byte%s", phrase_offsets(phrases, bytes), bytes.high == 1 ? "" : "s");
}

bool phrase_is_signed(const IrProgram *program, IrValue value)
{
    IrTypeKind kind = ir_type(program, ir_spell_value(program, value, NULL))->kind;
    return kind != IR_TYPE_UNSIGNED && kind != IR_TYPE_BOOL;
}
