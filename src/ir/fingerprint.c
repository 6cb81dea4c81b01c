/* Hashes the parts of a program that do not depend on where or when it was compiled. */
#include "ir/fingerprint.h"

#include <string.h>

#define ADD(sum, ...)                                                 \
    g_checksum_update(sum, (const guchar *)(uint64_t[]){__VA_ARGS__}, \
                      sizeof((uint64_t[]){__VA_ARGS__}))

/* Whether a literal reads like __FILE__, __DATE__, __TIME__ or __TIMESTAMP__, or holds one. */
static bool tells_of_build(const IrProgram *program, const IrSymbol *symbol, const GRegex *pattern)
{
    if (!(symbol->flags & IR_SYMBOL_STRING) || !symbol->bytes.count)
        return false;
    const char *text = (const char *)program->bytes.items + symbol->bytes.first;
    return g_regex_match_full(pattern, text, symbol->bytes.count, 0, 0, NULL, NULL);
}

static void add_symbols(GChecksum *sum, const IrProgram *program)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("\\.(c|h|i|y|l|inc|def)\\b|\\d\\d:\\d\\d:\\d\\d|[A-Z][a-z]{2} [ \\d]\\d \\d{4}",
                    G_REGEX_RAW, 0, NULL);
    VEC_EACH(symbol, &program->symbols) {
        const char *name = ir_text(program, symbol->link_name);
        g_checksum_update(sum, (const guchar *)name, (gssize)strlen(name) + 1);
        ADD(sum, symbol->linkage, symbol->function, symbol->alias);
        if (tells_of_build(program, symbol, pattern))
            continue;
        ADD(sum, symbol->size);
        if (symbol->bytes.count)
            g_checksum_update(sum, program->bytes.items + symbol->bytes.first, symbol->bytes.count);
        IR_EACH(id, symbol->relocations) {
            const IrRelocation *word = &program->relocations.items[id];
            ADD(sum, word->offset, word->target, word->addend);
        }
    }
}

static void add_ids(GChecksum *sum, const IdVec *ids)
{
    if (ids->count)
        g_checksum_update(sum, (const guchar *)ids->items, (gssize)(ids->count * sizeof(uint32_t)));
}

void ir_fingerprint(const IrProgram *program, uint8_t digest[IR_FINGERPRINT_SIZE])
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_symbols(sum, program);
    VEC_EACH(inst, &program->insts)
        ADD(sum, (uint64_t)inst->bits << 32 | (uint64_t)inst->flags << 8 | inst->op,
            (uint64_t)inst->operands.count << 32 | (inst->op == IR_ASM ? 0 : inst->detail),
            inst->number);
    VEC_EACH(block, &program->blocks)
        ADD(sum, block->origin, block->insts.count, block->successors.count);
    VEC_EACH(label, &program->cases)
        ADD(sum, label->value, label->successor);
    add_ids(sum, &program->operands);
    add_ids(sum, &program->edges);
    gsize size = IR_FINGERPRINT_SIZE;
    g_checksum_get_digest(sum, digest, &size);
}
