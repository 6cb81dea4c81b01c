/* Describes each part in the source's terms, and digests the description. */
#include "ir/identity.h"

#include "base/map.h"

typedef struct {
    IrIdentity identity;
    uint32_t order; /* Among equals: as clang emitted them, which our passes do not change. */
} Part;

typedef VEC(Part) Parts;

static const char *const operations[IR_OP_COUNT] = {
    [IR_PARAM] = "parameter", [IR_SLOT] = "slot", [IR_ASSIGN] = "store",      [IR_PHI] = "phi",
    [IR_SELECT] = "select",   [IR_LOAD] = "load", [IR_STORE] = "store",       [IR_COPY] = "copy",
    [IR_FILL] = "fill",       [IR_CAS] = "cas",   [IR_EXCHANGE] = "exchange", [IR_CALL] = "call",
};

static uint64_t digest(uint64_t parent, const char *kind, const char *text, uint32_t first,
                       uint32_t second)
{
    g_autofree char *description =
        g_strdup_printf("%" G_GUINT64_FORMAT " %s %s %u %u", parent, kind, text, first, second);
    g_autofree char *hex = g_compute_checksum_for_string(G_CHECKSUM_MD5, description, -1);
    hex[2 * sizeof(uint64_t)] = '\0';
    return g_ascii_strtoull(hex, NULL, 16);
}

/* The compiler numbers literals as it meets them, so their lines are steadier than their names. */
static uint64_t describe_symbol(const IrProgram *program, IrSymbolId id)
{
    const IrSymbol *symbol = ir_symbol(program, id);
    if (symbol->flags & IR_SYMBOL_STRING)
        return digest(0, "literal", "", symbol->unit, symbol->position.line);
    return digest(0, "symbol", ir_text(program, symbol->link_name),
                  symbol->linkage == IR_STATIC ? symbol->unit + 1 : 0, 0);
}

static uint64_t describe_inst(const IrProgram *program, uint64_t function, const IrInst *inst)
{
    const char *kind = operations[inst->op];
    if (inst->op == IR_PARAM)
        return digest(function, kind, "", (uint32_t)inst->number, 0);
    IrText text = 0;
    IrPosition position = inst->position;
    if (inst->op == IR_CALL) {
        text = ir_symbol(program, ir_direct_callee(program, inst))->link_name;
    } else if (inst->op == IR_SLOT && inst->detail) {
        text = program->variables.items[inst->detail].name;
        position = (IrPosition){.line = program->variables.items[inst->detail].position.line};
    }
    return digest(function, kind, ir_text(program, text), position.line, position.column);
}

/* By both ends, so that half of a block is not taken for the whole. */
static uint64_t describe_block(const IrProgram *program, uint64_t function, const IrBlock *block)
{
    const IrInst *first = ir_inst(program, block->insts.first);
    const IrInst *last = first + block->insts.count - 1;
    while (first < last && (!first->position.line || !first->origin ||
                            (first->op != IR_CALL && first->op != IR_STORE)))
        first++;
    uint64_t start = digest(function, "block", "", first->position.line, first->position.column);
    return digest(start, "end", "", last->position.line, last->position.column);
}

static void add_function(Parts *parts, const IrProgram *program, IrFunctionId id)
{
    const IrFunction *function = ir_function(program, id);
    uint64_t name = digest(describe_symbol(program, function->symbol), "body", "", 0, 0);
    vec_push(parts, (Part){{IR_SPACE_FUNCTIONS, id, name}, 0});
    Map done = {0};
    IR_EACH(at, function->blocks) {
        const IrBlock *block = ir_block(program, at);
        if (!block->origin || map_get(&done, block->origin))
            continue;
        map_put(&done, block->origin, at);
        vec_push(parts, (Part){{id, block->origin, describe_block(program, name, block)}, 0});
    }
    map_free(&done);
    IR_EACH(at, function->insts) {
        const IrInst *inst = ir_inst(program, at);
        bool is_ours = !inst->origin && inst->op != IR_PARAM && inst->op != IR_SLOT;
        if (operations[inst->op] && !is_ours)
            vec_push(parts, (Part){{IR_SPACE_INSTS, at, describe_inst(program, name, inst)},
                                   inst->origin});
    }
}

static int compare_parts(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    const Part *a = left;
    const Part *b = right;
    if (a->identity.name != b->identity.name)
        return a->identity.name < b->identity.name ? -1 : 1;
    uint64_t first = map_key(a->order, a->identity.id);
    uint64_t second = map_key(b->order, b->identity.id);
    return (first > second) - (first < second);
}

IrIdentities ir_identities(const IrProgram *program)
{
    Parts parts = {0};
    for (IrSymbolId id = 1; id < program->symbols.count; id++)
        vec_push(&parts, (Part){{IR_SPACE_SYMBOLS, id, describe_symbol(program, id)}, 0});
    for (IrFunctionId id = 1; id < program->functions.count; id++)
        add_function(&parts, program, id);
    vec_sort(&parts, compare_parts, NULL);

    IrIdentities identities = {0};
    for (uint32_t first = 0, end = 0; first < parts.count; first = end) {
        uint64_t name = parts.items[first].identity.name;
        while (end < parts.count && parts.items[end].identity.name == name)
            end++;
        for (uint32_t at = first; at < end; at++) {
            vec_push(&identities, parts.items[at].identity);
            if (end - first > 1)
                vec_last(&identities).name = digest(name, "equal", "", at - first, end - first);
        }
    }
    vec_free(&parts);
    return identities;
}
