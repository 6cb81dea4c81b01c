/* One operation gives one finding, and so does one cause. */
#include "check/code.h"
#include "check/operation.h"

enum {
    MOST_COMPARED = 64 /* Earlier findings with the same cause. */
};

static uint64_t place_key(const Finding *finding)
{
    return hash_mix(hash_mix(0, map_key(finding->position.file, finding->position.line)),
                    map_key(finding->position.column, finding->kind));
}

/* Keeps the graver of two suspects, or else the first. */
static Suspect *merge(Suspect *first, Suspect *second)
{
    bool keep_second = second->finding.verdict > first->finding.verdict;
    (keep_second ? first : second)->dropped = true;
    return keep_second ? second : first;
}

static bool feeds(const IrProgram *program, IrValue mark, IrValue access)
{
    IrValue index = code_operand(program, mark, 0);
    const IrInst *inst = ir_inst(program, access);
    if (ir_inst(program, index)->op == IR_CONST)
        return inst->position.line == ir_inst(program, mark)->position.line;
    IR_EACH(at, inst->operands) {
        IrValue address = program->operands.items[at];
        if (ir_inst(program, address)->class == IR_POINTER &&
            code_mentions(program, address, index))
            return true;
    }
    return false;
}

/* An index that leaves its array, and the access that it then leads astray. */
static void merge_indices(Judge *judge)
{
    const IrProgram *program = judge->program;
    IdVec marks = {0};
    for (uint32_t i = 0; i < judge->suspects.count; i++) {
        Suspect *suspect = &judge->suspects.items[i];
        const IrInst *inst = ir_inst(program, suspect->finding.site);
        if (suspect->finding.kind != CHECK_OUT_OF_BOUNDS)
            continue;
        if (inst->op == IR_MARK) {
            vec_push(&marks, i);
            continue;
        }
        for (uint32_t back = 1; back <= MIN(marks.count, MOST_COMPARED) && !suspect->dropped;
             back++) {
            Suspect *mark = &judge->suspects.items[marks.items[marks.count - back]];
            if (!mark->dropped && mark->finding.position.line == inst->position.line &&
                ir_function_of(program, mark->finding.site) ==
                    ir_block(program, inst->block)->function &&
                feeds(program, mark->finding.site, suspect->finding.site) &&
                merge(mark, suspect) == mark)
                mark->stop = suspect->stop;
        }
    }
    vec_free(&marks);
}

/* Macros, and inline functions in several units. Each chain that leaks is a finding of its own. */
static void merge_copies(Judge *judge)
{
    Map kept = {0};
    VEC_EACH(suspect, &judge->suspects) {
        const Finding *finding = &suspect->finding;
        if (suspect->dropped || !finding->position.line || finding->kind == CHECK_MEMORY_LEAK ||
            finding->kind == CHECK_RESOURCE_LEAK)
            continue;
        uint32_t other = map_get(&kept, place_key(finding));
        Suspect *best = other ? merge(&judge->suspects.items[other - 1], suspect) : suspect;
        map_put(&kept, place_key(finding), 1 + (uint32_t)(best - judge->suspects.items));
    }
    map_free(&kept);
}

static bool is_shown(const Suspect *suspect)
{
    return !suspect->dropped && suspect->finding.verdict >= VERDICT_POSSIBLE;
}

/* A null, a free or a missing value is mended where it arises, but an input at each of its uses. */
static bool has_one_cure(const IrProgram *program, const Suspect *suspect)
{
    CheckKind kind = suspect->finding.kind;
    return suspect->finding.verdict == VERDICT_POSSIBLE &&
           (kind == CHECK_NULL_DEREFERENCE || kind == CHECK_UNINITIALIZED ||
            kind == CHECK_USE_AFTER_FREE || ir_inst(program, suspect->cause)->op == IR_ASSIGN);
}

/* How many calls and returns a value passes on its way from a cause that has one cure. */
static uint32_t calls_from_cause(const IrProgram *program, const Suspect *suspect)
{
    uint32_t calls = 0;
    VEC_EACH(value, &suspect->through)
        calls +=
            ir_inst(program, *value)->op == IR_CALL || ir_inst(program, *value)->op == IR_PARAM;
    return has_one_cure(program, suspect) ? calls : 0;
}

static int compare_nearness(const void *a, const void *b, void *data)
{
    const Judge *judge = data;
    uint32_t ids[] = {*(const uint32_t *)a, *(const uint32_t *)b};
    uint64_t ranks[2];
    for (int i = 0; i < 2; i++)
        ranks[i] =
            map_key(calls_from_cause(judge->program, &judge->suspects.items[ids[i] - 1]), ids[i]);
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

/* Whether a finding lies in a call that every run makes on its way to the other. */
static bool is_called_before(const IrProgram *program, const Finding *finding, const Finding *other)
{
    VEC_EACH(call, &finding->context)
        if (code_precedes(program, *call, other->site))
            return true;
    return false;
}

/* The finding that is nearest to the cause stays, since a run fails there first. */
static void mark_same_causes(Judge *judge)
{
    Map latest = {0};
    g_autofree uint32_t *earlier = g_new0(uint32_t, judge->suspects.count + 1);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t id = 1; id <= judge->suspects.count; id++)
        if (is_shown(&judge->suspects.items[id - 1]) && judge->suspects.items[id - 1].cause)
            g_array_append_val(order, id);
    g_array_sort_with_data(order, compare_nearness, judge);
    for (guint turn = 0; turn < order->len; turn++) {
        uint32_t id = g_array_index(order, uint32_t, turn);
        Suspect *suspect = &judge->suspects.items[id - 1];
        Finding *finding = &suspect->finding;
        uint64_t key = map_key(suspect->cause, finding->kind);
        uint32_t other = earlier[id] = map_get(&latest, key);
        for (int i = 0; other && i < MOST_COMPARED && !finding->repeats;
             i++, other = earlier[other]) {
            Finding *first = &judge->suspects.items[other - 1].finding;
            if (has_one_cure(judge->program, suspect) && first->verdict == VERDICT_POSSIBLE &&
                is_called_before(judge->program, finding, first))
                first->repeats = true;
            finding->repeats =
                !first->repeats && first->verdict >= finding->verdict &&
                ((has_one_cure(judge->program, suspect) && first->verdict == VERDICT_POSSIBLE) ||
                 code_precedes(judge->program, first->site, finding->site));
        }
        if (!finding->repeats)
            map_put(&latest, key, id);
    }
    map_free(&latest);
}

/* A value that comes from a fault of the same kind, or from an access that has gone wrong. */
static void mark_consequences(Judge *judge)
{
    Map faults = {0};
    VEC_EACH(suspect, &judge->suspects) {
        const Finding *finding = &suspect->finding;
        bool astray = finding->kind == CHECK_OUT_OF_BOUNDS || finding->kind == CHECK_USE_AFTER_FREE;
        if (is_shown(suspect) && !finding->repeats)
            map_put(&faults, map_key(finding->site, astray ? CHECK_KIND_COUNT : finding->kind),
                    finding->verdict);
    }
    VEC_EACH(suspect, &judge->suspects) {
        Finding *finding = &suspect->finding;
        if (finding->kind == CHECK_UNINITIALIZED &&
            map_get(&faults, map_key(finding->site, CHECK_KIND_COUNT)) >= finding->verdict)
            finding->repeats = true;
        VEC_EACH(value, &suspect->through) {
            uint64_t key = map_key(*value, finding->kind);
            finding->repeats |=
                *value != finding->site && map_get(&faults, key) >= finding->verdict;
        }
        /* Of two that follow from each other in a loop, one stays. */
        uint64_t own = map_key(finding->site, finding->kind);
        if (finding->repeats && map_get(&faults, own))
            map_put(&faults, own, VERDICT_UNPROVED);
    }
    map_free(&faults);
}

void repeats_mark(Judge *judge)
{
    merge_indices(judge);
    merge_copies(judge);
    mark_same_causes(judge);
    mark_consequences(judge);
}
