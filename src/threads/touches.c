/* The memory that an instruction or a library reads and writes.
 *
 * Expressions nest only as deep as the parser of models allows. */
#include "threads/analysis.h"

#include "ir/values.h"
#include "models/formats.h"

#include <string.h>

typedef struct {
    Threads *threads;
    Point point;
    const Model *model;
    Touches touches;
    bool untraced[2]; /* It reads, or writes, through an address that is no argument. */
} Finder;

static const IrInst *inst_of(const Finder *finder)
{
    return ir_inst(finder->threads->program, finder->point.inst);
}

/* A use of unknown length stays within the member array that it starts at. */
static int32_t limited(const Finder *finder, uint32_t operand, int64_t size)
{
    const IrProgram *program = finder->threads->program;
    const IrInst *address =
        ir_inst(program, ir_strip(program, ir_operand(program, inst_of(finder), operand)));
    if (size >= SIZE_UNKNOWN && address->op == IR_OFFSET && address->detail)
        size = address->detail;
    return (int32_t)MIN(size, SIZE_UNKNOWN);
}

static void add(Finder *finder, uint32_t operand, int64_t size, uint32_t flags)
{
    Threads *threads = finder->threads;
    const TargetSet *targets =
        facts_accessed(threads->facts, finder->point, operand, flags & ACCESS_WRITES);
    PlaceId place = place_add(threads, (Place){targets, 0, limited(finder, operand, size)});
    if (place)
        vec_push(&finder->touches, (Touch){operand, place, flags});
}

static void add_vague(Finder *finder, bool write)
{
    Threads *threads = finder->threads;
    PlaceId place =
        place_whole(threads, facts_call_uses(threads->facts, finder->point.inst, write));
    if (place)
        vec_push(&finder->touches, (Touch){0, place, ACCESS_VAGUE | (write ? ACCESS_WRITES : 0)});
}

static int64_t largest_operand(const Finder *finder, int64_t operand)
{
    if (operand >= inst_of(finder)->operands.count)
        return SIZE_UNKNOWN;
    Fact fact = facts_value(finder->threads->facts, finder->point, (uint32_t)operand);
    Range all = fact.exists && fact.has_number ? number_signed(&fact.number) : range_of(-1);
    return all.low < 0 ? SIZE_UNKNOWN : MIN(all.high, SIZE_UNKNOWN);
}

Touches touches_of_inst(Threads *threads, Point point)
{
    Finder finder = {threads, .point = point};
    const IrInst *inst = inst_of(&finder);
    uint32_t atomic = inst->flags & IR_ATOMIC ? ACCESS_ATOMIC : 0;
    switch (inst->op) {
    case IR_LOAD:
        add(&finder, 0, ir_size(inst), atomic);
        break;
    case IR_STORE:
        add(&finder, 0,
            ir_size(ir_inst(threads->program, code_operand(threads->program, point.inst, 1))),
            ACCESS_WRITES | atomic);
        break;
    case IR_EXCHANGE:
    case IR_CAS:
        add(&finder, 0, ir_size(inst), ACCESS_WRITES | ACCESS_ATOMIC);
        break;
    case IR_COPY:
    case IR_FILL:
        if (inst->op == IR_COPY)
            add(&finder, 1, largest_operand(&finder, 2), 0);
        add(&finder, 0, largest_operand(&finder, 2), ACCESS_WRITES);
        break;
    case IR_ASM:
        for (int write = 0; (inst->flags & IR_CLOBBERS) && !(inst->flags & IR_BLANK) && write < 2;
             write++)
            add_vague(&finder, write);
        break;
    default:
        break;
    }
    return finder.touches;
}

/* ---- Models ---- */

static int64_t largest(const Finder *finder, const ModelExpr *expr)
{
    expr = expr ? model_definition(finder->model, expr) : NULL;
    switch (expr ? expr->kind : MODEL_UNKNOWN) {
    case MODEL_CONSTANT:
        return expr->number < 0 ? SIZE_UNKNOWN : MIN(expr->number, SIZE_UNKNOWN);
    case MODEL_WORDS:
        return MIN(expr->number * finder->threads->program->pointer_size, SIZE_UNKNOWN);
    case MODEL_ARGUMENT:
        return largest_operand(finder, expr->number + 1);
    case MODEL_NUMBER:
        return largest(finder, expr->right);
    case MODEL_SUM:
    case MODEL_PRODUCT:
    case MODEL_MIN: {
        bool lessens = expr->kind == MODEL_SUM && expr->right->kind == MODEL_CONSTANT &&
                       expr->right->number < 0;
        int64_t left = largest(finder, expr->left);
        int64_t right = lessens ? 0 : largest(finder, expr->right);
        int64_t result = expr->kind == MODEL_SUM       ? left + right
                         : expr->kind == MODEL_PRODUCT ? left * right
                                                       : MIN(left, right);
        return MIN(result, SIZE_UNKNOWN);
    }
    default:
        return SIZE_UNKNOWN;
    }
}

/* An argument that an event names is a lock or the like, and no data, unless it is a handle or
 * atomic. */
static void add_argument(Finder *finder, int64_t index, int64_t size, uint32_t flags)
{
    const IrProgram *program = finder->threads->program;
    uint32_t operand = (uint32_t)index + 1;
    if (operand >= inst_of(finder)->operands.count ||
        ir_inst(program, ir_operand(program, inst_of(finder), operand))->class != IR_POINTER)
        return;
    for (uint32_t i = 0; i < finder->model->statement_count; i++) {
        Event event = event_at(finder->threads, finder->point.inst, &finder->model->statements[i]);
        if (event.address != operand || event.kind == EVENT_START)
            continue;
        if (event.kind == EVENT_LOCK && flags & ACCESS_WRITES)
            add(finder, operand, 1, ACCESS_LOCKS);
        if (event.kind != EVENT_ATOMIC)
            return;
        flags |= ACCESS_ATOMIC;
    }
    add(finder, operand, size, flags);
}

static void add_range(Finder *finder, const ModelExpr *address, int64_t size, uint32_t flags)
{
    address = model_definition(finder->model, address);
    switch (address->kind) {
    case MODEL_ARGUMENT:
        add_argument(finder, address->number, size, flags);
        break;
    case MODEL_REST:
        for (int64_t i = address->number; i < inst_of(finder)->operands.count; i++)
            add_argument(finder, i, size, flags);
        break;
    case MODEL_EITHER:
        add_range(finder, address->left, size, flags);
        add_range(finder, address->right, size, flags);
        break;
    case MODEL_SUM:
    case MODEL_INSIDE:
        add_range(finder, address->left, SIZE_UNKNOWN, flags);
        break;
    case MODEL_LOAD:
    case MODEL_CONTENT:
    case MODEL_CALL:
    case MODEL_UNKNOWN:
        finder->untraced[flags & ACCESS_WRITES] = true;
        break;
    default:
        break;
    }
}

static void add_loads(Finder *finder, const ModelExpr *expr)
{
    if (!expr)
        return;
    if (expr->kind == MODEL_LOAD)
        add_range(finder, expr->left, finder->threads->program->pointer_size, 0);
    if (expr->kind == MODEL_CONTENT)
        add_range(finder, expr->left, largest(finder, expr->right), 0);
    add_loads(finder, expr->left);
    add_loads(finder, expr->right);
}

static void add_conversions(Finder *finder, const ModelStatement *statement)
{
    const IrProgram *program = finder->threads->program;
    bool scan = statement->kind == MODEL_SCAN;
    if (statement->value->kind != MODEL_REST) {
        finder->untraced[0] = true;
        finder->untraced[1] |= scan;
        return;
    }
    int64_t index = statement->address->number + 1;
    bool passed =
        statement->address->kind == MODEL_ARGUMENT && index < inst_of(finder)->operands.count;
    g_autofree char *text =
        passed ? ir_literal(program, ir_operand(program, inst_of(finder), (uint32_t)index)) : NULL;
    FormatPlan plan = {0};
    if (!text || !format_plan(text, scan, &plan)) {
        add_range(finder, statement->value, SIZE_UNKNOWN, scan ? ACCESS_WRITES : 0);
        plan.conversions.count = 0;
    }
    VEC_EACH(conversion, &plan.conversions) {
        int64_t size = conversion->bytes + ((int64_t)conversion->words * program->pointer_size);
        if (conversion->effects & (FORMAT_READS | FORMAT_WRITES))
            add_argument(finder, statement->value->number + conversion->argument,
                         size && !strchr("cs[", conversion->letter) ? size : SIZE_UNKNOWN,
                         conversion->effects & FORMAT_WRITES ? ACCESS_WRITES : 0);
    }
    vec_free(&plan.conversions);
}

static void add_statement(Finder *finder, const ModelStatement *statement)
{
    int64_t size = largest(finder, statement->size);
    switch (statement->kind) {
    case MODEL_READ:
        add_range(finder, statement->address, size, 0);
        break;
    case MODEL_STORE:
        add_range(finder, statement->address, finder->threads->program->pointer_size,
                  ACCESS_WRITES);
        break;
    case MODEL_COPY:
    case MODEL_WRITE:
        if (statement->kind == MODEL_COPY)
            add_range(finder, statement->value, size, 0);
        add_range(finder, statement->address, size, ACCESS_WRITES);
        break;
    case MODEL_FREE:
        add_range(finder, statement->address, SIZE_UNKNOWN, ACCESS_WRITES | ACCESS_FREES);
        break;
    case MODEL_PRINT:
    case MODEL_SCAN:
        add_conversions(finder, statement);
        break;
    default:
        break;
    }
    add_loads(finder, statement->address);
    add_loads(finder, statement->value);
}

Touches touches_of_call(Threads *threads, Point point, const Model *model)
{
    Finder finder = {threads, point, model, .untraced = {!model, !model}};
    for (uint32_t i = 0; model && i < model->statement_count; i++)
        add_statement(&finder, &model->statements[i]);
    for (int write = 0; write < 2; write++)
        if (finder.untraced[write])
            add_vague(&finder, write);
    return finder.touches;
}
