/* Follows a pointer backward in time, through phis, memory and calls, until the facts know its
 * tier. Each step back is as likely as the frequencies make it, so the chances of ending in either
 * kind of memory are the solution of linear equations. A way that ends in null counts for neither.
 * All of this is an estimate: it never changes a class. */
#include "pmem/shares.h"

#include "base/interner.h"
#include "ir/values.h"
#include "points/targets.h"

#include <math.h>

enum {
    MOST_CELLS = 16, /* A load from more of them gets the mean of all that was stored there. */
    LEAST_SUBJECTS = 30000,
    STOPS_PER_SUBJECT = 16,
    MANY_STOPS = 50000, /* In a larger program, an access is looked at in only a few of its own. */
    FEW_SAMPLES = 12
};

typedef enum {
    SUBJECT_VALUE, /* `inst`, as last computed by the end of `stop`. */
    SUBJECT_START, /* The same before the stop begins. */
    SUBJECT_CELL,  /* The word at `offset` in `object`, before `inst` runs in `stop`. */
    SUBJECT_CELLS, /* Any word that was stored at `offset` plus a multiple of `stride`. */
} SubjectKind;

typedef struct {
    uint32_t kind;
    StopId stop;
    IrValue inst;
    ObjectId object;
    int32_t offset;
    uint32_t stride;
} Subject;

typedef struct {
    StopId stop;
    IrValue inst;
    Target target;
    double count;
} Store;

typedef VEC(Store) Stores;

/* One stop of a question. */
typedef struct {
    StopId stop;
    uint32_t subject; /* Zero if `share` is all that is known. */
    double share, count;
} Sample;

struct Shares {
    const Frequency *frequency;
    Facts *facts;
    const IrProgram *program;
    Tiers *tiers;
    Interner subjects;
    VEC(Weights) rows;           /* By subject, as the next two. */
    VEC(double) persistent, any; /* The chance of ending there, and of ending anywhere. */
    IdVec guesses;               /* Subjects that a heuristic decides. */
    Bitmap guessed;
    uint32_t current;
    Stores *stores; /* By object; made when first needed. */
    VEC(Sample) samples;
    VEC(IrRange) questions;
    Enterings entered;
};

static const FlowStop *stop_at(const Shares *s, StopId id)
{
    return &s->frequency->stops.items[id];
}

static const Visit *visit_of(const Shares *s, StopId id)
{
    return facts_visit(s->facts, stop_at(s, id)->visit);
}

static Point point_at(const Shares *s, StopId stop, IrValue inst)
{
    return (Point){inst, .visit = stop_at(s, stop)->visit};
}

static uint32_t find_subject(Shares *s, Subject subject)
{
    uint32_t id = interner_add(&s->subjects, &subject);
    while (s->rows.count <= id) {
        vec_push(&s->rows, (Weights){0});
        vec_push(&s->persistent, 0);
        vec_push(&s->any, 0);
    }
    return id;
}

static void go_to(Shares *s, Subject subject, double chance)
{
    uint32_t id = chance > 0 ? find_subject(s, subject) : 0;
    if (id)
        vec_push(&s->rows.items[s->current], (Weight){id, chance});
}

static bool is_mixed(uint32_t tiers)
{
    return (tiers & TIER_UNKNOWN) || ((tiers & TIERS_PM) && (tiers & TIER_DRAM));
}

static void end_in(Shares *s, const TargetSet *targets, double chance)
{
    uint32_t tiers = tiers_of_set(s->tiers, targets);
    s->persistent.items[s->current] += chance * tiers_even_share(s->tiers, targets);
    s->any.items[s->current] += tiers ? chance : 0;
    if (is_mixed(tiers))
        vec_push(&s->guesses, s->current);
}

static void go_to_operand(Shares *s, StopId stop, IrValue inst, uint32_t operand, double chance)
{
    const IrInst *user = ir_inst(s->program, inst);
    if (operand >= user->operands.count)
        return;
    const TargetSet *targets = facts_value(s->facts, point_at(s, stop, inst), operand).targets;
    if (targets && !is_mixed(tiers_of_set(s->tiers, targets)))
        end_in(s, targets, chance);
    else
        go_to(s, (Subject){SUBJECT_VALUE, stop, .inst = ir_operand(s->program, user, operand)},
              chance);
}

/* ---- Steps back ---- */

/* That the stop was reached by this edge. */
static double came_by(Shares *s, StopId to, const Weight *edge)
{
    if (stop_at(s, to)->from.count > 1 && stop_at(s, edge->other)->guessed)
        vec_push(&s->guesses, s->current);
    double all = stop_at(s, to)->per_call;
    return all > 0 ? stop_at(s, edge->other)->per_call * edge->weight / all : 0;
}

/* That the context was entered by this call. */
static double came_from(Shares *s, StopId entry, const Arrival *arrival)
{
    const ContextStops *context = &s->frequency->contexts[visit_of(s, entry)->context];
    if (context->arrivals.count > 1 && stop_at(s, arrival->stop)->guessed)
        vec_push(&s->guesses, s->current);
    const FlowStop *stop = stop_at(s, entry);
    return stop->count > 0
               ? stop_at(s, arrival->stop)->count * arrival->chance * stop->per_call / stop->count
               : 0;
}

/* The stops at which the call may have returned, with their chances. False if it has no body. */
static bool find_returns(Shares *s, Point call, Weights *returns)
{
    facts_enterings(s->facts, call, &s->entered);
    double total = 0;
    VEC_EACH(entering, &s->entered)
        VEC_EACH(exit, &s->frequency->contexts[entering->context].returns)
            if (facts_returns_by(s->facts, entering, stop_at(s, *exit)->visit)) {
                vec_push(returns, (Weight){*exit, stop_at(s, *exit)->per_call});
                total += stop_at(s, *exit)->per_call;
            }
    VEC_EACH(exit, returns)
        exit->weight = total > 0 ? exit->weight / total : 0;
    if (s->entered.count > 1)
        vec_push(&s->guesses, s->current);
    return returns->count;
}

/* ---- Memory ---- */

static double cell_count(const Shares *s, const TargetSet *set)
{
    double count = set->unknown ? MOST_CELLS + 1 : 0;
    for (uint32_t i = 0; i < set->count; i++) {
        Target target = target_set_at(set, i);
        double span = (double)target.high - (double)target.low;
        count += target.stride ? span / MAX(target.stride, s->program->pointer_size) + 1 : 1;
    }
    return count;
}

static void index_stores(Shares *s)
{
    s->stores = g_new0(Stores, facts_object_count(s->facts));
    IdVec stops = {0};
    for (IrValue value = 1; value < s->program->insts.count; value++) {
        const IrInst *inst = ir_inst(s->program, value);
        if (inst->op != IR_STORE ||
            ir_inst(s->program, ir_operand(s->program, inst, 1))->class != IR_POINTER)
            continue;
        frequency_stops_of(s->frequency, value, &stops);
        VEC_EACH(stop, &stops) {
            Point point = point_at(s, *stop, value);
            const TargetSet *set = facts_accessed(s->facts, point, 0, true);
            if (set->count > MOST_CELLS || facts_value(s->facts, point, 1).null == ANSWER_ALWAYS)
                continue;
            for (uint32_t i = 0; i < set->count; i++)
                vec_push(&s->stores[target_set_at(set, i).object],
                         (Store){*stop, value, target_set_at(set, i),
                                 stop_at(s, *stop)->count / set->count});
        }
    }
    vec_free(&stops);
}

static void end_in_contents(Shares *s, Target where, double chance)
{
    g_autoptr(GArray) contents = facts_contents(s->facts, where.object);
    VEC(const TargetSet *) found = {0};
    for (guint i = 0; i < contents->len; i++)
        if (target_offsets_meet(g_array_index(contents, HeldPointers, i).where, where))
            vec_push(&found, g_array_index(contents, HeldPointers, i).targets);
    VEC_EACH(set, &found)
        end_in(s, *set, chance / found.count);
    vec_free(&found);
}

static void expand_cells(Shares *s, Subject subject)
{
    if (!s->stores)
        index_stores(s);
    Target where = target_at(subject.object, subject.offset);
    if (subject.stride)
        where = (Target){subject.object, subject.stride, (uint32_t)subject.offset, OFFSET_MIN,
                         OFFSET_MAX};
    double total = 0;
    VEC_EACH(store, &s->stores[subject.object])
        total += target_offsets_meet(store->target, where) ? store->count : 0;
    VEC_EACH(store, &s->stores[subject.object]) {
        if (total == 0 || !target_offsets_meet(store->target, where))
            continue;
        go_to_operand(s, store->stop, store->inst, 1, store->count / total);
        if (stop_at(s, store->stop)->guessed)
            vec_push(&s->guesses, s->current);
    }
    if (total == 0)
        end_in_contents(s, where, 1);
}

static bool has_one_instance(const Shares *s, ObjectId id)
{
    const Object *object = facts_object(s->facts, id);
    IrValue outermost = object->via_count ? object->via[object->via_count - 1] : object->site;
    if (object->kind == OBJECT_HEAP)
        return outermost && frequency_of(s->frequency, outermost) < 1.5;
    return object->kind == OBJECT_GLOBAL || object->kind == OBJECT_STACK;
}

/* To the word `skip` bytes after where the operand of a load or copy points. */
static void go_to_memory(Shares *s, StopId stop, IrValue inst, uint32_t operand, int64_t skip,
                         double chance)
{
    const TargetSet *set = facts_accessed(s->facts, point_at(s, stop, inst), operand, false);
    double cells = cell_count(s, set);
    if (set->unknown)
        end_in(s, set, chance / (set->count + 1));
    for (uint32_t i = 0; i < set->count; i++) {
        Target target = target_set_at(set, i);
        uint32_t step = MAX(target.stride, s->program->pointer_size);
        if (cells <= MOST_CELLS && has_one_instance(s, target.object)) {
            for (int64_t at = target.low; at <= target.high; at += step)
                go_to(s,
                      (Subject){SUBJECT_CELL, stop, inst, target.object,
                                .offset = (int32_t)(at + skip)},
                      chance / cells);
            continue;
        }
        int64_t offset = target.stride ? (target.phase + skip) % target.stride : target.low + skip;
        go_to(s, (Subject){SUBJECT_CELLS, .object = target.object, (int32_t)offset, target.stride},
              chance / (set->count + set->unknown));
    }
}

/* The chance that a write of `size` bytes takes in the cell, and how far into them that lies. */
static double hit_chance(Shares *s, Subject cell, int64_t size, int64_t *skip)
{
    const TargetSet *set = facts_accessed(s->facts, point_at(s, cell.stop, cell.inst), 0, true);
    IR_EACH(at, target_set_find(set, cell.object)) {
        Target target = target_set_at(set, at);
        *skip = target.stride ? (cell.offset + target.stride - target.phase) % target.stride
                              : cell.offset - target.low;
        if (*skip >= 0 && *skip < size && target_has_offset(target, cell.offset - *skip))
            return 1 / cell_count(s, set);
    }
    return 0;
}

/* Returns the chance that the cell's word is older than the call. */
static double pass_call(Shares *s, Subject cell, double chance)
{
    if (!target_set_find(facts_call_modifies(s->facts, cell.inst), cell.object).count)
        return chance;
    Weights returns = {0};
    if (!find_returns(s, point_at(s, cell.stop, cell.inst), &returns))
        go_to(s, (Subject){SUBJECT_CELLS, .object = cell.object, .offset = cell.offset}, chance);
    VEC_EACH(exit, &returns)
        go_to(s,
              (Subject){SUBJECT_CELL, exit->other, visit_of(s, exit->other)->last, cell.object,
                        .offset = cell.offset},
              chance * exit->weight);
    vec_free(&returns);
    return 0;
}

/* The same for any instruction. */
static double pass_inst(Shares *s, Subject cell, double chance)
{
    const IrInst *inst = ir_inst(s->program, cell.inst);
    if (cell.inst == facts_object(s->facts, cell.object)->site)
        return 0;
    if (inst->op == IR_CALL)
        return pass_call(s, cell, chance);
    int64_t size = 1;
    int64_t skip = 0;
    if (inst->op != IR_STORE && ((inst->op != IR_COPY && inst->op != IR_FILL) ||
                                 !ir_constant(s->program, ir_operand(s->program, inst, 2), &size)))
        return chance;
    double hit = chance * hit_chance(s, cell, size, &skip);
    if (hit > 0 && inst->op == IR_STORE)
        go_to_operand(s, cell.stop, cell.inst, 1, hit);
    if (hit > 0 && inst->op == IR_COPY)
        go_to_memory(s, cell.stop, cell.inst, 1, skip, hit);
    return chance - hit;
}

/* An address that a global starts with is that of another global. */
static void end_at_start(Shares *s, Subject cell, double chance)
{
    const Object *object = facts_object(s->facts, cell.object);
    IrRange words = ir_symbol(s->program, object->symbol)->relocations;
    IR_EACH(at, words)
        if (s->program->relocations.items[at].offset == (uint64_t)cell.offset)
            s->any.items[s->current] += chance;
}

static void expand_cell(Shares *s, Subject cell)
{
    const Visit *visit = visit_of(s, cell.stop);
    double chance = 1;
    while (chance > 0 && cell.inst-- > ir_block(s->program, visit->block)->insts.first)
        chance = pass_inst(s, cell, chance);
    StopId here = cell.stop;
    VEC_EACH(edge, &stop_at(s, here)->from) {
        cell.stop = edge->other;
        cell.inst = visit_of(s, edge->other)->last;
        go_to(s, cell, chance * came_by(s, here, edge));
    }
    if (stop_at(s, here)->from.count)
        return;
    VEC_EACH(arrival, &s->frequency->contexts[visit->context].arrivals) {
        cell.stop = arrival->stop;
        cell.inst = arrival->site;
        go_to(s, cell, chance * came_from(s, here, arrival));
    }
    if (!s->frequency->contexts[visit->context].arrivals.count)
        end_at_start(s, cell, chance);
}

/* ---- Values ---- */

static void expand_start(Shares *s, Subject subject)
{
    VEC_EACH(edge, &stop_at(s, subject.stop)->from)
        go_to(s, (Subject){SUBJECT_VALUE, edge->other, .inst = subject.inst},
              came_by(s, subject.stop, edge));
}

static void expand_phi(Shares *s, Subject subject, const IrInst *phi)
{
    IrRange blocks = ir_block(s->program, phi->block)->predecessors;
    VEC_EACH(edge, &stop_at(s, subject.stop)->from)
        IR_EACH(at, blocks)
            if (s->program->edges.items[at] == visit_of(s, edge->other)->block)
                go_to(s,
                      (Subject){SUBJECT_VALUE, edge->other,
                                .inst = ir_operand(s->program, phi, at - blocks.first)},
                      came_by(s, subject.stop, edge));
}

/* Null unless the model makes one call, and that has such an argument. */
static const ModelExpr *callback_argument(const Model *model, uint32_t parameter)
{
    const ModelExpr *call = NULL;
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelExpr *value = model->statements[i].value;
        if (!value || value->kind != MODEL_CALL)
            continue;
        if (call)
            return NULL;
        call = value;
    }
    return call && parameter < call->argument_count
               ? model_definition(model, call->arguments[parameter])
               : NULL;
}

/* The operand of the library's call that it hands to its one callback as that parameter, or zero.
 */
static uint32_t handed_on(const Shares *s, const Arrival *arrival, uint32_t parameter)
{
    const TargetSet *callees = facts_callees(s->facts, point_at(s, arrival->stop, arrival->site));
    const Model *model =
        callees->count == 1 ? facts_model(s->facts, target_set_at(callees, 0).object) : NULL;
    const ModelExpr *given = model ? callback_argument(model, parameter) : NULL;
    if (given && given->kind == MODEL_INSIDE)
        given = model_definition(model, given->left);
    return given && given->kind == MODEL_ARGUMENT ? (uint32_t)given->number + 1 : 0;
}

static void expand_parameter(Shares *s, Subject subject, const TargetSet *targets)
{
    double unexplained = 1;
    uint32_t parameter = (uint32_t)ir_inst(s->program, subject.inst)->number;
    VEC_EACH(arrival, &s->frequency->contexts[visit_of(s, subject.stop)->context].arrivals) {
        uint32_t operand = arrival->callback ? handed_on(s, arrival, parameter) : parameter + 1;
        if (!operand)
            continue;
        double chance = came_from(s, subject.stop, arrival);
        if (arrival->callback)
            vec_push(&s->guesses, s->current);
        go_to_operand(s, arrival->stop, arrival->site, operand, chance);
        unexplained -= chance;
    }
    if (unexplained > 1e-6)
        end_in(s, targets, unexplained);
}

static void expand_call(Shares *s, Subject subject, const TargetSet *targets)
{
    Point call = point_at(s, subject.stop, subject.inst);
    Weights returns = {0};
    bool has_body = find_returns(s, call, &returns);
    VEC_EACH(exit, &returns)
        go_to_operand(s, exit->other, visit_of(s, exit->other)->last, 0, exit->weight);
    vec_free(&returns);
    /* As strchr does, a library may hand back where its first argument points. */
    const TargetSet *given = !has_body && ir_inst(s->program, subject.inst)->operands.count > 1
                                 ? facts_value(s->facts, call, 1).targets
                                 : NULL;
    if (given && targets && given->object_count == targets->object_count && targets->count &&
        target_set_find(given, target_set_at(targets, 0).object).count)
        go_to_operand(s, subject.stop, subject.inst, 1, 1);
    else if (!has_body)
        end_in(s, targets, 1);
}

static void expand_value(Shares *s, Subject subject)
{
    const IrInst *inst = ir_inst(s->program, subject.inst);
    if (inst->block != visit_of(s, subject.stop)->block) {
        subject.kind = SUBJECT_START;
        go_to(s, subject, 1);
        return;
    }
    Point point = point_at(s, subject.stop, subject.inst);
    const TargetSet *targets = facts_value(s->facts, point, FACT_RESULT).targets;
    if (targets && !is_mixed(tiers_of_set(s->tiers, targets))) {
        end_in(s, targets, 1);
        return;
    }
    if (inst->op == IR_PHI) {
        expand_phi(s, subject, inst);
    } else if (inst->op == IR_PARAM) {
        expand_parameter(s, subject, targets);
    } else if (inst->op == IR_CALL) {
        expand_call(s, subject, targets);
    } else if (inst->op == IR_LOAD) {
        go_to_memory(s, subject.stop, subject.inst, 0, 0, 1);
    } else if (inst->op == IR_SELECT) {
        Odds first = branches_select(s->frequency->branches, point);
        go_to_operand(s, subject.stop, subject.inst, 1, first.chance);
        go_to_operand(s, subject.stop, subject.inst, 2, 1 - first.chance);
        if (first.guessed)
            vec_push(&s->guesses, s->current);
    } else if (inst->op >= IR_ASSIGN && inst->op <= IR_BITCAST) {
        go_to_operand(s, subject.stop, subject.inst, 0, 1);
    } else {
        end_in(s, targets, 1);
    }
}

/* ---- Questions ---- */

/* Draws stops by their counts. Steps of the golden ratio fall in with no loop's period. */
static Weights choose_stops(const Shares *s, IrValue inst)
{
    static const double golden = 0.6180339887498949;
    IdVec stops = {0};
    Weights chosen = {0};
    frequency_stops_of(s->frequency, inst, &stops);
    bool all = s->frequency->stops.count < MANY_STOPS || stops.count <= FEW_SAMPLES;
    double total = 0;
    VEC_EACH(stop, &stops) {
        total += stop_at(s, *stop)->count;
        if (all)
            vec_push(&chosen, (Weight){*stop, stop_at(s, *stop)->count});
    }
    for (int draw = 1; !all && draw <= FEW_SAMPLES; draw++) {
        double left = total * fmod(draw * golden, 1);
        uint32_t at = 0;
        for (; at + 1 < stops.count && left > stop_at(s, stops.items[at])->count; at++)
            left -= stop_at(s, stops.items[at])->count;
        vec_push(&chosen, (Weight){stops.items[at], 1});
    }
    vec_free(&stops);
    return chosen;
}

uint32_t shares_ask(Shares *s, IrValue inst, uint32_t operand)
{
    Weights stops = choose_stops(s, inst);
    IrRange samples = {s->samples.count, 0};
    IrValue value = ir_operand(s->program, ir_inst(s->program, inst), operand);
    VEC_EACH(stop, &stops) {
        const TargetSet *targets =
            facts_accessed(s->facts, point_at(s, stop->other, inst), operand, false);
        uint32_t tiers = tiers_of_set(s->tiers, targets);
        Sample sample = {stop->other, 0, tiers_even_share(s->tiers, targets), stop->weight};
        if (is_mixed(tiers))
            sample.subject = find_subject(s, (Subject){SUBJECT_VALUE, stop->other, .inst = value});
        if (tiers)
            vec_push(&s->samples, sample);
    }
    samples.count = s->samples.count - samples.first;
    vec_push(&s->questions, samples);
    vec_free(&stops);
    return s->questions.count - 1;
}

static void spread_guesses(Shares *s)
{
    IdVec *users = g_new0(IdVec, s->rows.count);
    for (uint32_t id = 1; id < s->rows.count; id++)
        VEC_EACH(term, &s->rows.items[id])
            if (term->weight > 1e-6)
                vec_push(&users[term->other], id);
    while (s->guesses.count) {
        uint32_t id = vec_pop(&s->guesses);
        bitmap_add(&s->guessed, id);
        VEC_EACH(user, &users[id])
            vec_push(&s->guesses, *user);
        vec_free(&users[id]);
    }
    for (uint32_t id = 0; id < s->rows.count; id++)
        vec_free(&users[id]);
    g_free(users);
}

/* Past the budget, a way back ends nowhere. The search is breadth first, so those are the longest.
 */
void shares_solve(Shares *s)
{
    uint32_t budget = LEAST_SUBJECTS + (s->frequency->stops.count / STOPS_PER_SUBJECT);
    for (s->current = 1; s->current <= MIN(s->subjects.count, budget); s->current++) {
        Subject subject = *(const Subject *)interner_get(&s->subjects, s->current);
        static void (*const expand[])(Shares *, Subject) = {expand_value, expand_start, expand_cell,
                                                            expand_cells};
        expand[subject.kind](s, subject);
    }
    linear_solve(s->rows.items, s->rows.count, s->persistent.items);
    linear_solve(s->rows.items, s->rows.count, s->any.items);
    spread_guesses(s);
}

Odds shares_answer(const Shares *s, uint32_t ticket)
{
    double persistent = 0;
    double all = 0;
    bool guessed = false;
    IrRange samples = s->questions.items[ticket];
    IR_EACH(at, samples) {
        Sample sample = s->samples.items[at];
        const FlowStop *stop = stop_at(s, sample.stop);
        bool found = sample.subject && s->any.items[sample.subject] > 0;
        if (found)
            sample.share = s->persistent.items[sample.subject] / s->any.items[sample.subject];
        guessed |= (stop->guessed && samples.count > 1) ||
                   (sample.subject && (!found || bitmap_has(&s->guessed, sample.subject)));
        persistent += sample.count * sample.share;
        all += sample.count;
    }
    return all > 0 ? (Odds){CLAMP(persistent / all, 0, 1), guessed} : (Odds){0.5, true};
}

Shares *shares_new(const Frequency *frequency, Tiers *tiers)
{
    Shares *shares = g_new(Shares, 1);
    *shares = (Shares){frequency, frequency->facts, facts_program(frequency->facts), tiers,
                       .subjects = INTERNER_OF(Subject)};
    return shares;
}

void shares_free(Shares *shares)
{
    for (ObjectId id = 0; shares->stores && id < facts_object_count(shares->facts); id++)
        vec_free(&shares->stores[id]);
    VEC_EACH(row, &shares->rows)
        vec_free(row);
    g_free(shares->stores);
    interner_free(&shares->subjects);
    vec_free(&shares->rows);
    vec_free(&shares->persistent);
    vec_free(&shares->any);
    vec_free(&shares->guesses);
    vec_free(&shares->guessed);
    vec_free(&shares->samples);
    vec_free(&shares->questions);
    vec_free(&shares->entered);
    g_free(shares);
}
