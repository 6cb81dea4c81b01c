/* A record names an instruction's result, what a store writes, or with ID zero what a function
 * returns. Its values are sign-extended, as are the members of a Number. */
#include "clients/observe_values.h"

#include "ir/spell.h"
#include "ir/types.h"

#include <inttypes.h>

static Fact join(Fact a, Fact b)
{
    if (!a.exists || !b.exists)
        return a.exists ? a : b;
    a.has_number &= b.has_number;
    if (a.has_number)
        a.number = number_join(&a.number, &b.number);
    a.null = a.null == b.null ? a.null : ANSWER_MAYBE;
    return a;
}

static Fact result_fact(Facts *facts, IrFunctionId function, const IdVec *contexts)
{
    const IrProgram *program = facts_program(facts);
    Fact all = {0};
    IR_EACH(block, ir_function(program, function)->blocks) {
        IrRange insts = ir_block(program, block)->insts;
        Point last = {insts.first + insts.count - 1, .contexts = contexts};
        const IrInst *inst = ir_inst(program, last.inst);
        if (inst->op == IR_RETURN)
            all =
                join(all, inst->operands.count ? facts_value(facts, last, 0)
                                               : (Fact){.exists = facts_reachable_in(facts, last)});
    }
    return all;
}

Fact observed_fact(Facts *facts, SeenKey key, const IdVec *contexts)
{
    if (!key.id)
        return result_fact(facts, key.function, contexts);
    bool stored = ir_inst(facts_program(facts), key.id)->op == IR_STORE;
    return facts_value(facts, (Point){key.id, .contexts = contexts}, stored ? 1 : FACT_RESULT);
}

IrValue observed_site(const IrProgram *program, SeenKey key)
{
    IrRange insts = ir_function(program, key.function)->insts;
    IrValue site = key.id ? key.id : insts.first + insts.count - 1;
    while (!key.id && site > insts.first && ir_inst(program, site)->op != IR_RETURN)
        site--;
    return site;
}

static IrTypeId spell(const IrProgram *program, SeenKey key, GString *to)
{
    if (!key.id) {
        if (to)
            g_string_append(to, "return");
        IrSymbolId symbol = ir_function(program, key.function)->symbol;
        return ir_type(program, ir_symbol(program, symbol)->type)->base;
    }
    const IrInst *inst = ir_inst(program, key.id);
    if (inst->op != IR_STORE)
        return ir_spell_value(program, key.id, to);
    return ir_spell_place(program, ir_operand(program, inst, 0),
                          ir_size(ir_inst(program, ir_operand(program, inst, 1))), to);
}

bool observed_spell(const IrProgram *program, SeenKey key, GString *to)
{
    IrTypeKind kind = ir_type(program, spell(program, key, to))->kind;
    return kind != IR_TYPE_UNSIGNED && kind != IR_TYPE_BOOL;
}

uint32_t observed_ends(const ProfileRange *range, int64_t ends[static 4])
{
    uint32_t count = 0;
    for (int i = 0; i < 2; i++) {
        if (!range->half[i].not_low && !range->half[i].high)
            continue;
        uint64_t low = ~range->half[i].not_low;
        uint64_t high = range->half[i].high;
        /* A process may be killed between storing the two ends. */
        if (low > high)
            continue;
        ends[count++] = (int64_t)low;
        ends[count++] = (int64_t)high;
    }
    return count;
}

Progression observed_claim(const Number *claim, bool is_signed)
{
    return is_signed && claim->bits > 1 ? range_progression(number_signed(claim))
                                        : number_unsigned(claim);
}

Progression observed_hull(const ProfileRange *range, uint32_t bits, bool is_signed)
{
    int64_t ends[4];
    Number seen = number_empty(bits);
    for (uint32_t i = observed_ends(range, ends); i-- > 0;) {
        Number end = number_of(bits, ends[i]);
        seen = number_join(&seen, &end);
    }
    Progression hull = number_is_empty(&seen) ? (Progression){0} : observed_claim(&seen, is_signed);
    hull.stride = 1;
    return hull;
}

static void append_wide(GString *to, const char *before, Wide number)
{
    g_string_append_printf(to, "%s%s%" PRIu64, before, number < 0 ? "-" : "",
                           (uint64_t)(number < 0 ? -number : number));
}

char *observed_range_text(Progression range)
{
    GString *text = g_string_new(NULL);
    append_wide(text, "", range.low);
    if (range.high > range.low)
        append_wide(text, " to ", range.high);
    if (range.high > range.low && range.stride > 1)
        append_wide(text, " in steps of ", range.stride);
    return g_string_free(text, false);
}

/* The two halves are named apart if a gap lies between them. */
char *observed_number_text(const Number *number, bool is_signed)
{
    if (number_is_empty(number))
        return g_strdup("no value");
    Range negative = number->halves[0];
    Range rest = number->halves[1];
    if (range_is_empty(negative) || range_is_empty(rest) ||
        (is_signed && negative.high == -1 && !rest.low && negative.stride <= 1 && rest.stride <= 1))
        return observed_range_text(observed_claim(number, is_signed));
    char *texts[2];
    for (int i = 0; i < 2; i++) {
        Number half = *number;
        half.halves[!i] = RANGE_EMPTY;
        texts[i ^ !is_signed] = observed_range_text(observed_claim(&half, is_signed));
    }
    char *both = g_strconcat(texts[0], " or ", texts[1], NULL);
    g_free(texts[0]);
    g_free(texts[1]);
    return both;
}
