/* Asks the facts where a pointer of the source can point, in the contexts of one version. */
#include "resolve/state.h"

void aims_index(Resolver *resolver)
{
    const IrProgram *program = resolver->program;
    resolver->steps = arena_new(&resolver->arena, Steps, program->insts.count);
    resolver->entries = arena_new(&resolver->arena, IrValue, program->variables.count);
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op == IR_INDEX) {
            Steps *base = &resolver->steps[ir_operand(program, inst, 0)];
            resolver->steps[value].next = base->first;
            base->first = value;
        } else if (inst->op == IR_ASSIGN && inst->detail && !resolver->entries[inst->detail] &&
                   ir_inst(program, ir_operand(program, inst, 0))->op == IR_PARAM) {
            resolver->entries[inst->detail] = value;
        }
    }
}

static Point point_in(const Version *version, IrValue value)
{
    return (Point){value, .contexts = version->has_all_contexts ? NULL : &version->contexts};
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* An offset of the target's class, whether or not it has bounds. */
static int64_t sample(Target target)
{
    return target.stride ? (int64_t)target.phase : target.low;
}

static Target cover(Target a, Target b)
{
    uint64_t gap = (uint64_t)MAX(sample(a), sample(b)) - (uint64_t)MIN(sample(a), sample(b));
    uint64_t stride = common_divisor(common_divisor(a.stride, b.stride), gap);
    int64_t step = stride > UINT32_MAX ? 1 : (int64_t)stride;
    uint32_t phase = step ? (uint32_t)((sample(a) % step + step) % step) : 0;
    return (Target){a.object, (uint32_t)step, phase, MIN(a.low, b.low), MAX(a.high, b.high)};
}

static void add_value(Resolver *resolver, const Version *version, IrValue value, Aim *aim)
{
    Fact fact = facts_value(resolver->facts, point_in(version, value), FACT_RESULT);
    if (!fact.exists)
        return;
    aim->exists = true;
    aim->nullable |= fact.null != ANSWER_NEVER || fact.stray;
    if (!fact.targets || fact.targets->unknown)
        aim->reason = KEPT_UNKNOWN_TARGET;
    for (uint32_t i = 0; (!aim->reason || aim->reason == KEPT_NO_TARGET) && i < fact.targets->count;
         i++) {
        Target target = target_set_at(fact.targets, i);
        bool first = aim->reason == KEPT_NO_TARGET;
        aim->reason =
            first || target.object == aim->target.object ? KEPT_NOT : KEPT_SEVERAL_TARGETS;
        aim->target = first ? target : cover(aim->target, target);
    }
}

static KeptReason why_unsettled(const Resolver *resolver, const SyntaxNode *node)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(resolver->unsettled, node));
}

Aim aim_at_entry(Resolver *resolver, const Version *version, const SyntaxDecl *parameter)
{
    IrValue entry = resolver->entries[syntax_variable(resolver->join, parameter)];
    Aim aim = {.reason = KEPT_NO_TARGET};
    if (entry)
        add_value(resolver, version, entry, &aim);
    return aim;
}

static bool is_set_once(const SyntaxDecl *variable)
{
    VEC_EACH(use, &variable->uses)
        if (node_use(*use) != USE_READ && !((*use)->flags & SYNTAX_UNEVALUATED))
            return false;
    return decl_is_automatic(variable) && type_is_pointer(variable->type);
}

static Aim aim_of_probes(Resolver *resolver, const Version *version, const SyntaxNode *pointer)
{
    SyntaxValues values = syntax_values(resolver->join, pointer);
    Aim aim = {.reason = syntax_can_probe(pointer) ? KEPT_NO_TARGET : KEPT_MACRO};
    for (uint32_t i = 0; i < values.count; i++)
        add_value(resolver, version, values.items[i], &aim);
    return aim;
}

/* Code that never runs at all is left as it is, unless it would keep the variable alive. */
static bool is_ever_read(Resolver *resolver, const SyntaxDecl *variable)
{
    VEC_EACH(use, &variable->uses) {
        const SyntaxNode *value;
        node_user(*use, &value);
        SyntaxValues values = syntax_values(resolver->join, value);
        for (uint32_t i = 0; i < values.count; i++)
            if (facts_reachable(resolver->facts, values.items[i]))
                return true;
    }
    return false;
}

Aim aim_of(Resolver *resolver, const Version *version, const SyntaxNode *pointer)
{
    Aim aim = aim_of_probes(resolver, version, pointer);
    const SyntaxDecl *variable = node_variable(pointer);
    /* In a branch that this version never takes, a variable that is set once still has its value.
     */
    if (!aim.exists && variable && is_set_once(variable) && is_ever_read(resolver, variable)) {
        if (variable->kind == SYNTAX_PARAMETER)
            aim = aim_at_entry(resolver, version, variable);
        else if (variable->initializer)
            aim = aim_of_probes(resolver, version, variable->initializer);
        aim.exists = false;
    }
    aim.unsettled = why_unsettled(resolver, pointer);
    return aim;
}

Aim aim_of_element(Resolver *resolver, const Version *version, const SyntaxNode *pointer)
{
    SyntaxValues values = syntax_values(resolver->join, pointer);
    Aim aim = {.reason = KEPT_NO_TARGET};
    for (uint32_t i = 0; i < values.count; i++) {
        const IrInst *probe = ir_inst(resolver->program, values.items[i]);
        IrValue step = resolver->steps[ir_operand(resolver->program, probe, 0)].first;
        if (!step)
            return (Aim){true, .reason = KEPT_OFFSET_VARIES};
        for (; step; step = resolver->steps[step].next)
            add_value(resolver, version, step, &aim);
    }
    return aim;
}

uint32_t aim_choices(Resolver *resolver, const Version *version, const SyntaxNode *pointer,
                     Target *targets)
{
    SyntaxValues values = syntax_values(resolver->join, pointer);
    if (values.count != 1 || why_unsettled(resolver, pointer))
        return 0;
    const TargetSet *set =
        facts_value(resolver->facts, point_in(version, values.items[0]), FACT_RESULT).targets;
    if (!set || set->unknown || set->count > MAX_CHOICES)
        return 0;
    for (uint32_t i = 0; i < set->count; i++) {
        targets[i] = target_set_at(set, i);
        if (targets[i].low != targets[i].high)
            return 0;
    }
    return set->count;
}

static bool has_values(Resolver *resolver, const Version *version, SyntaxValues values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (facts_reachable_in(resolver->facts, point_in(version, values.items[i])))
            return true;
    return false;
}

/* An access that a macro's body makes has no probe, and counts as reached with its function. */
bool aim_is_reached(Resolver *resolver, const Version *version, const SyntaxNode *access)
{
    const SyntaxNode *pointer = node_access_pointer(access);
    IrFunctionId body = version->function->body;
    if (!body || !facts_function_reachable(resolver->facts, body))
        return false;
    if (access->kind == SYNTAX_CALL)
        return has_values(resolver, version, syntax_calls(resolver->join, access));
    return !syntax_can_probe(pointer) ||
           has_values(resolver, version, syntax_values(resolver->join, pointer));
}
