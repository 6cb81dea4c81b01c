/* Likely invariants in the manner of Daikon: those that no sample refutes, that chance would
 * hardly give, and that no other implies. Addresses differ from run to run, so none is printed. */
#include "clients/invariants.h"

#include "clients/observe_values.h"
#include "ir/types.h"
#include "ir/values.h"

#include <inttypes.h>

enum {
    LEAST_SAMPLES = 7, /* A coin falls the same way so often less than once in a hundred tries. */
    LEAST_SAMPLES_PER_VALUE = 3,
    MOST_VARIABLES = 32,
};

#define SIGN_BIT ((uint64_t)1 << 63)

/* Its numbers are ranks: unsigned, and ordered as the source's type orders the values. */
typedef struct {
    const char *name;
    IrValue value; /* Zero for the result. */
    const IrType *type;
    uint32_t bits;
    const ProfileSample *sample;
    uint64_t low, high;
    Fact fact;
    bool follows; /* It equals an earlier variable, which speaks for it. */
} Variable;

typedef struct {
    Facts *facts;
    const Profile *profile;
    IrFunctionId function;
    Variable variables[MOST_VARIABLES + 1]; /* The result is last. */
    uint32_t count;
    Invariants *found;
} Finder;

/* ---- Variables ---- */

static bool is_signed(const Variable *variable)
{
    return variable->type->kind == IR_TYPE_SIGNED;
}

static bool is_pointer(const Variable *variable)
{
    return variable->type->kind == IR_TYPE_POINTER;
}

static uint64_t rank(const Variable *variable, uint64_t recorded)
{
    return is_signed(variable) ? recorded ^ SIGN_BIT
                               : recorded & UINT64_MAX >> (64 - variable->bits);
}

static void find_ends(Variable *variable)
{
    variable->low = UINT64_MAX;
    for (int i = 0; i < 2; i++) {
        uint64_t not_low = variable->sample->range.half[i].not_low;
        uint64_t high = variable->sample->range.half[i].high;
        if (not_low || high) {
            variable->low = MIN(variable->low, rank(variable, ~not_low));
            variable->high = MAX(variable->high, rank(variable, high));
        }
    }
}

/* A struct in a register, or a narrow parameter that old C passes widened, is not its sample. */
static bool is_sampled_whole(const IrType *type, uint32_t bits)
{
    if (type->kind == IR_TYPE_BOOL)
        return bits == 1;
    return bits && bits <= 64 &&
           (type->kind == IR_TYPE_POINTER ||
            ((type->kind == IR_TYPE_SIGNED || type->kind == IR_TYPE_UNSIGNED) &&
             type->size * 8 == bits));
}

static void add_variable(Finder *finder, const char *name, IrValue value, IrTypeId type,
                         uint32_t bits)
{
    const Seen *seen = profile_find(finder->profile,
                                    (SeenKey){PROFILE_SITE_SAMPLE, finder->function, .id = value});
    Variable variable = {name, value, ir_type(finder->profile->program, type), .bits = bits};
    if (!seen || seen->count < LEAST_SAMPLES || !is_sampled_whole(variable.type, bits))
        return;
    variable.sample = &seen->sample;
    variable.fact = observed_fact(finder->facts, seen->key, NULL);
    find_ends(&variable);
    finder->variables[finder->count++] = variable;
}

/* The parameter of the source that the first block sets to `parameter`, or null. */
static const IrVariable *receiver(const IrProgram *program, IrValue parameter)
{
    IR_EACH(value, ir_block(program, ir_inst(program, parameter)->block)->insts) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op != IR_ASSIGN && inst->op != IR_STORE)
            continue;
        IrValue from = ir_operand(program, inst, inst->op == IR_STORE);
        if (ir_inst(program, from)->op == IR_ZEXT)
            from = ir_operand(program, ir_inst(program, from), 0);
        const IrInst *to =
            inst->op == IR_STORE ? ir_inst(program, ir_operand(program, inst, 0)) : inst;
        if (from == parameter && (to->op == IR_ASSIGN || to->op == IR_SLOT) &&
            program->variables.items[to->detail].parameter)
            return &program->variables.items[to->detail];
    }
    return NULL;
}

static void find_variables(Finder *finder)
{
    const IrProgram *program = finder->profile->program;
    const IrFunction *function = ir_function(program, finder->function);
    for (uint32_t i = 0; i < MIN(function->parameter_count, MOST_VARIABLES); i++) {
        IrValue parameter = function->insts.first + i;
        const IrVariable *variable = receiver(program, parameter);
        if (variable && variable->name)
            add_variable(finder, ir_text(program, variable->name), parameter, variable->type,
                         ir_inst(program, parameter)->bits);
    }
    const IrType *type = ir_type(program, ir_symbol(program, function->symbol)->type);
    if (type->kind == IR_TYPE_FUNCTION)
        add_variable(finder, "return", 0, type->base, function->result_bits);
}

/* ---- Proofs ---- */

static bool has_number(const Variable *variable)
{
    return variable->fact.exists && variable->fact.has_number &&
           !number_is_empty(&variable->fact.number);
}

static bool is_proved_within(const Variable *variable)
{
    if (!has_number(variable))
        return false;
    Progression claim = observed_claim(&variable->fact.number, is_signed(variable));
    return rank(variable, (uint64_t)claim.low) >= variable->low &&
           rank(variable, (uint64_t)claim.high) <= variable->high;
}

/* Taking the values out from the least up leaves exact ranges. */
static bool is_proved_listed(const Variable *variable)
{
    if (!has_number(variable))
        return false;
    Number rest = variable->fact.number;
    for (uint64_t i = 0; i < variable->sample->value_count; i++) {
        Number value = number_of(variable->bits, (int64_t)variable->sample->values[i]);
        rest = number_assume(&rest, NUMBER_NE, &value);
    }
    return number_is_empty(&rest);
}

/* The facts relate no two variables, so only the very same value is proved equal. */
static bool is_proved_returned(const Finder *finder, const Variable *result,
                               const Variable *parameter)
{
    const IrProgram *program = finder->profile->program;
    IR_EACH(value, ir_function(program, finder->function)->insts) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op == IR_RETURN && facts_reachable(finder->facts, value) &&
            (!inst->operands.count ||
             ir_strip(program, ir_operand(program, inst, 0)) != parameter->value))
            return false;
    }
    return !result->value;
}

/* ---- One variable ---- */

/* Takes `text`. */
static void add_invariant(Finder *finder, const Variable *variable, const char *kind, char *text,
                          bool proved)
{
    Invariant invariant = {finder->function, !variable->value, .kind = kind, .proved = proved};
    invariant.text = text;
    invariant.samples = variable->sample->count;
    vec_push(finder->found, invariant);
}

static void append_number(GString *to, const char *before, const Variable *variable,
                          uint64_t ranked)
{
    if (is_signed(variable))
        g_string_append_printf(to, "%s%" PRId64, before, (int64_t)(ranked ^ SIGN_BIT));
    else
        g_string_append_printf(to, "%s%" PRIu64, before, ranked);
}

static void state(Finder *finder, const Variable *variable, const char *kind, const char *rest,
                  bool proved)
{
    add_invariant(finder, variable, kind, g_strconcat(variable->name, " ", rest, NULL), proved);
}

static void state_values(Finder *finder, const Variable *variable)
{
    const ProfileSample *sample = variable->sample;
    GString *text = g_string_new(NULL);
    /* Negative values are stored last. */
    uint64_t first = 0;
    while (is_signed(variable) && first < sample->value_count && sample->values[first] < SIGN_BIT)
        first++;
    for (uint64_t i = 0; i < sample->value_count; i++) {
        g_string_append_printf(text, "%s%s", i ? " || " : "", variable->name);
        append_number(text, " == ", variable,
                      rank(variable, sample->values[(first + i) % sample->value_count]));
    }
    add_invariant(finder, variable, sample->value_count == 1 ? "constant" : "one-of",
                  g_string_free(text, false), is_proved_listed(variable));
}

static void state_range(Finder *finder, const Variable *variable)
{
    GString *text = g_string_new(NULL);
    append_number(text, "", variable, variable->low);
    g_string_append_printf(text, " <= %s && %s", variable->name, variable->name);
    append_number(text, " <= ", variable, variable->high);
    add_invariant(finder, variable, "range", g_string_free(text, false),
                  is_proved_within(variable));
}

static void describe_one(Finder *finder, const Variable *variable)
{
    const ProfileSample *sample = variable->sample;
    bool never_zero = sample->range.half[0].not_low != UINT64_MAX;
    uint64_t zero = rank(variable, 0);
    uint64_t widest = UINT64_MAX >> (64 - variable->bits);
    if (is_pointer(variable)) {
        if (never_zero || !variable->high)
            state(finder, variable, never_zero ? "non-null" : "constant",
                  never_zero ? "!= NULL" : "== NULL",
                  variable->fact.targets &&
                      variable->fact.null == (never_zero ? ANSWER_NEVER : ANSWER_ALWAYS));
    } else if (sample->value_count && sample->value_count <= PROFILE_SAMPLE_VALUES &&
               sample->value_count <= widest &&
               sample->count >= sample->value_count * LEAST_SAMPLES_PER_VALUE) {
        state_values(finder, variable);
    } else {
        if (variable->high - variable->low < widest)
            state_range(finder, variable);
        if (never_zero && variable->low < zero && zero < variable->high)
            state(finder, variable, "non-zero", "!= 0",
                  has_number(variable) && !number_has(&variable->fact.number, 0));
    }
}

/* ---- Two variables ---- */

/* The IrOutcome bits of comparing a variable with another; zero if they are not compared. */
static uint32_t recorded_outcomes(const Finder *finder, const Variable *a, const Variable *b)
{
    if (a->type->kind != b->type->kind)
        return 0;
    SeenKey key = {PROFILE_SITE_ORDER, finder->function, a->value, b->value, 0};
    const Seen *seen = profile_find(finder->profile, key);
    if (!seen)
        return 0;
    uint64_t less = is_signed(a) ? PROFILE_SIGNED_LESS : PROFILE_UNSIGNED_LESS;
    uint64_t greater = is_signed(a) ? PROFILE_SIGNED_GREATER : PROFILE_UNSIGNED_GREATER;
    return (seen->outcomes & PROFILE_EQUAL ? IR_EQUAL : 0) | (seen->outcomes & less ? IR_LESS : 0) |
           (seen->outcomes & greater ? IR_GREATER : 0);
}

static uint32_t mirrored(uint32_t outcomes)
{
    return (outcomes & IR_EQUAL) | (outcomes & IR_LESS ? IR_GREATER : 0) |
           (outcomes & IR_GREATER ? IR_LESS : 0);
}

/* The order of pointers into different objects is an accident of the run. */
static bool in_one_object(const Finder *finder, const Variable *a, const Variable *b)
{
    if (!a->value || !b->value || !a->low || !b->low)
        return false;
    const TargetSet *x = facts_targets(finder->facts, a->value);
    const TargetSet *y = facts_targets(finder->facts, b->value);
    return x->object_count == 1 && y->object_count == 1 && !x->unknown && !y->unknown &&
           target_set_at(x, 0).object == target_set_at(y, 0).object;
}

static uint32_t outcomes_of(const Finder *finder, const Variable *a, const Variable *b)
{
    uint32_t outcomes = recorded_outcomes(finder, a, b) | mirrored(recorded_outcomes(finder, b, a));
    return !is_pointer(a) || outcomes == IR_EQUAL || in_one_object(finder, a, b) ? outcomes : 0;
}

static bool is_below(uint32_t outcomes)
{
    return (outcomes & IR_LESS) && !(outcomes & IR_GREATER);
}

/* Whether the ranges, or a variable in between, already say that `a` is below `b`. */
static bool is_implied(const Finder *finder, const Variable *a, const Variable *b, bool strict)
{
    if (!is_pointer(a) && (strict ? a->high < b->low : a->high <= b->low))
        return true;
    for (const Variable *c = finder->variables; c < finder->variables + finder->count; c++) {
        if (c == a || c == b || c->follows || !c->value)
            continue;
        uint32_t first = outcomes_of(finder, a, c);
        uint32_t second = outcomes_of(finder, c, b);
        if (is_below(first) && is_below(second) && !(strict && (first & second & IR_EQUAL)))
            return true;
    }
    return false;
}

static void state_pair(Finder *finder, const Variable *later, const char *kind,
                       const char *relation, const Variable *earlier)
{
    g_autofree char *rest = g_strconcat(relation, " ", earlier->name, NULL);
    state(finder, later, kind, rest,
          g_str_equal(relation, "==") && is_proved_returned(finder, later, earlier));
}

static void describe_order(Finder *finder, const Variable *later, const Variable *earlier)
{
    uint32_t outcomes = outcomes_of(finder, later, earlier);
    bool strict = !(outcomes & IR_EQUAL);
    if (is_below(outcomes) && !is_implied(finder, later, earlier, strict))
        state_pair(finder, later, "order", strict ? "<" : "<=", earlier);
    else if (is_below(mirrored(outcomes)) && !is_implied(finder, earlier, later, strict))
        state_pair(finder, later, "order", strict ? ">" : ">=", earlier);
}

/* Two equal constants are better stated as constants. */
static const Variable *leader_of(const Finder *finder, const Variable *variable)
{
    if (is_pointer(variable) ? !variable->high : variable->low == variable->high)
        return NULL;
    for (const Variable *other = finder->variables; other < variable; other++)
        if (outcomes_of(finder, other, variable) == IR_EQUAL)
            return other;
    return NULL;
}

static void describe_function(Finder *finder)
{
    Variable *end = finder->variables + finder->count;
    for (Variable *variable = finder->variables; variable < end; variable++)
        variable->follows = leader_of(finder, variable);
    for (const Variable *variable = finder->variables; variable < end; variable++) {
        if (variable->follows) {
            state_pair(finder, variable, "equal", "==", leader_of(finder, variable));
            continue;
        }
        describe_one(finder, variable);
        for (const Variable *other = finder->variables; other < variable; other++)
            if (!other->follows)
                describe_order(finder, variable, other);
    }
}

Invariants invariants_find(Facts *facts, const Profile *profile, const Filter *filter)
{
    Invariants found = {0};
    for (IrFunctionId function = 1; function < profile->program->functions.count; function++) {
        if (!filter_has_function(filter, function))
            continue;
        Finder finder = {facts, profile, function, .found = &found};
        find_variables(&finder);
        describe_function(&finder);
    }
    return found;
}

void invariants_clear(Invariants *invariants)
{
    VEC_EACH(invariant, invariants)
        g_free(invariant->text);
    vec_free(invariants);
}

/* ---- Output ---- */

static const char *status_of(const Invariant *invariant)
{
    return invariant->proved ? "proved" : "seen only";
}

static IrPosition position_of(const IrProgram *program, IrFunctionId function)
{
    return ir_symbol(program, ir_function(program, function)->symbol)->position;
}

json_t *invariants_json(Report *report, const Invariants *invariants)
{
    json_t *list = json_array();
    VEC_EACH(invariant, invariants) {
        json_t *item = report_position(report, position_of(report->program, invariant->function));
        json_object_update_new(
            item, json_pack("{so ss ss so sI ss}", "function",
                            json_text(names_function(report->names, invariant->function)), "at",
                            invariant->at_exit ? "exit" : "entry", "kind", invariant->kind,
                            "expression", json_text(invariant->text), "samples",
                            (json_int_t)invariant->samples, "status", status_of(invariant)));
        json_array_append_new(list, item);
    }
    return list;
}

void invariants_print(Report *report, const Invariants *invariants)
{
    Text *text = &report->text;
    VEC_EACH(invariant, invariants) {
        if (invariant == invariants->items || invariant[-1].function != invariant->function) {
            text_put(text, STYLE_HEADING, names_function(report->names, invariant->function));
            text_add(text, STYLE_PLAIN, " at ");
            report_print_position(report, STYLE_PLAIN,
                                  position_of(report->program, invariant->function));
            text_add(text, STYLE_PLAIN, "\n");
        }
        text_add(text, STYLE_PLAIN, "  %-7s", invariant->at_exit ? "exit" : "entry");
        text_put(text, STYLE_TARGET, invariant->text);
        text_add(text, STYLE_FAINT, "  (%s, %" PRIu64 " samples)\n", status_of(invariant),
                 invariant->samples);
    }
    if (!invariants->count)
        text_add(text, STYLE_PLAIN, "No likely invariants; each needs %d calls of its function.\n",
                 LEAST_SAMPLES);
    text_add(text, STYLE_PLAIN, "\n");
}
