/* Which globals are tracked, and what they hold when the program starts. */
#include "flow/engine.h"

enum {
    MOST_RELOCATIONS = 150,
    CELLS_PER_WORK = 16
};

static const IrSymbol *symbol_of(const Flow *flow, ObjectId object)
{
    return ir_symbol(flow->program, points_object(flow->points, object)->symbol);
}

/* A linker script may put a name that is only declared on top of anything. */
ValueId globals_address(Flow *flow, IrSymbolId id, int64_t offset)
{
    const IrSymbol *symbol = ir_symbol(flow->program, id);
    ObjectId object = points_symbol_object(flow->points, id);
    bool placed = symbol->linkage != IR_DECLARED || (symbol->flags & IR_SYMBOL_FUNCTION) ||
                  points_object(flow->points, object)->never_null;
    uint32_t flags = symbol->flags & IR_SYMBOL_OPTIONAL ? VALUE_NULL : 0;
    Pointee start = pointee_at(object, range_of(0));
    ValueId address =
        value_of_pointer(flow->values, flags | (object && placed ? 0 : VALUE_ELSEWHERE), &start, 1);
    return pointers_move(flow, address, (Progression){offset, offset, 0}, false);
}

static bool is_defined_variable(const Flow *flow, ObjectId object)
{
    return points_object(flow->points, object)->kind == OBJECT_GLOBAL &&
           symbol_of(flow, object)->linkage != IR_DECLARED &&
           !points_object(flow->points, object)->library_sets;
}

/* Start-up code may skip a section, as it does with .noinit, or a flash tool may patch it. */
static bool starts_as_written(const Flow *flow, ObjectId object)
{
    return points_object(flow->points, object)->read_only ||
           (!symbol_of(flow, object)->section && !points_starts_midway(flow->points));
}

bool globals_is_constant(const Flow *flow, ObjectId object)
{
    return is_defined_variable(flow, object) && starts_as_written(flow, object) &&
           !points_object(flow->points, object)->written;
}

bool globals_is_tracked(const Flow *flow, ObjectId object)
{
    return is_defined_variable(flow, object) && !globals_is_constant(flow, object);
}

static ValueId relocated(Flow *flow, const IrRelocation *relocation)
{
    if (!relocation->exact || !relocation->target || relocation->size != flow->values->word)
        return VALUE_ANY;
    return globals_address(flow, relocation->target, relocation->addend);
}

static ContentId build(Flow *flow, const IrSymbol *symbol)
{
    Values *values = flow->values;
    if (symbol->size >= CONTENT_END || symbol->relocations.count > MOST_RELOCATIONS)
        return CONTENT_ANY;
    ContentId content = CONTENT_ZEROS;
    if (symbol->bytes.count) {
        const uint8_t *bytes = flow->program->bytes.items + symbol->bytes.first;
        content = content_fill(values, content, 0, symbol->bytes.count,
                               value_of_image(values, bytes, symbol->bytes.count));
    }
    IR_EACH(at, symbol->relocations) {
        const IrRelocation *relocation = &flow->program->relocations.items[at];
        uint32_t start = (uint32_t)relocation->offset;
        content = content_fill(values, content, start, start + relocation->size,
                               relocated(flow, relocation));
    }
    return content;
}

ContentId globals_initial(Flow *flow, ObjectId object)
{
    if (flow->initial[object])
        return flow->initial[object];
    const IrSymbol *symbol = symbol_of(flow, object);
    ContentId content = build(flow, symbol);
    /* Zeros past the variable would seem to end a string in it. */
    if (flow->options.thorough && symbol->size && symbol->size < CONTENT_END / 2)
        content =
            content_fill(flow->values, content, (uint32_t)symbol->size, CONTENT_END, VALUE_ANY);
    return flow->initial[object] = content;
}

static bool is_relocated(const Flow *flow, const IrSymbol *symbol, uint64_t start, uint32_t size)
{
    const IrRelocation *all = flow->program->relocations.items;
    uint32_t low = symbol->relocations.first;
    for (uint32_t high = low + symbol->relocations.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (all[middle].offset < start + size)
            low = middle + 1;
        else
            high = middle;
    }
    return low > symbol->relocations.first && all[low - 1].offset + all[low - 1].size > start;
}

static int64_t number_at(const Flow *flow, const IrSymbol *symbol, uint64_t start, uint32_t size)
{
    uint64_t word = 0;
    for (uint32_t i = 0; i < size; i++) {
        uint64_t at = start + (flow->program->big_endian ? i : size - 1 - i);
        word =
            word << 8 |
            (at < symbol->bytes.count ? flow->program->bytes.items[symbol->bytes.first + at] : 0);
    }
    return (int64_t)word;
}

static ValueId scan_table(Flow *flow, const IrSymbol *symbol, Range starts, uint32_t size)
{
    uint64_t step = MAX(starts.stride, 1);
    flow->steps += (uint64_t)(starts.high - starts.low) / step / CELLS_PER_WORK;
    Number all = number_empty(size * 8);
    for (uint64_t at = (uint64_t)starts.low; at <= (uint64_t)starts.high; at += step) {
        if (at + size > symbol->size || is_relocated(flow, symbol, at, size))
            return VALUE_ANY;
        Number cell = number_of(size * 8, number_at(flow, symbol, at, size));
        all = number_join(&all, &cell);
    }
    return value_of_number(flow->values, &all);
}

/* The integers in a constant, from its bytes. This serves where it is too large for a content. */
ValueId globals_read_table(Flow *flow, ObjectId object, Range starts, uint32_t size)
{
    uint32_t read = interner_add(&flow->table_reads, &(TableRead){object, size, starts});
    if (read > flow->table_values.count)
        vec_push(&flow->table_values, scan_table(flow, symbol_of(flow, object), starts, size));
    return flow->table_values.items[read - 1];
}

Memory globals_at_start(Flow *flow)
{
    Memory memory = {0};
    for (ObjectId object = 1; object < flow->first_clone; object++)
        if (globals_is_tracked(flow, object) && starts_as_written(flow, object))
            memory = states_put(flow, memory, object, globals_initial(flow, object));
    return memory;
}
