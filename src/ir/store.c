/* A unit as bytes: the target's description, then each array as its count and its items. */
#include "ir/store.h"

#define EACH_ARRAY(DO)                                                                          \
    (DO(text) && DO(files) && DO(types) && DO(members) && DO(scopes) && DO(variables) &&        \
     DO(symbols) && DO(bytes) && DO(relocations) && DO(functions) && DO(blocks) && DO(insts) && \
     DO(cases) && DO(operands) && DO(edges) && DO(dropped))

typedef struct {
    uint32_t pointer_size, big_endian;
    IrText triple;
    uint32_t reserved;
    uint64_t source_digest;
} Header;

static bool write_array(FILE *to, const void *items, uint32_t count, size_t size)
{
    return fwrite(&count, sizeof count, 1, to) == 1 &&
           (count == 0 || fwrite(items, size, count, to) == count);
}

bool ir_write(const IrProgram *program, FILE *to)
{
    Header header = {program->pointer_size, program->big_endian, program->triple, 0,
                     program->source_digest};
#define WRITE(array) \
    write_array(to, program->array.items, program->array.count, sizeof *program->array.items)
    return fwrite(&header, sizeof header, 1, to) == 1 && EACH_ARRAY(WRITE) && fflush(to) == 0;
}

/* Null if the bytes end early. */
static void *read_array(FILE *from, uint32_t *count, uint32_t *capacity, size_t size)
{
    if (fread(count, sizeof *count, 1, from) != 1)
        return NULL;
    *capacity = MAX(*count, 1);
    void *items = g_try_malloc_n(*capacity, size);
    if (items && fread(items, size, *count, from) != *count)
        g_clear_pointer(&items, g_free);
    return items;
}

IrProgram *ir_read(FILE *from)
{
    Header header;
    if (fread(&header, sizeof header, 1, from) != 1)
        return NULL;
    g_autoptr(IrProgram) program = g_new0(IrProgram, 1);
    program->pointer_size = header.pointer_size;
    program->big_endian = header.big_endian;
    program->triple = header.triple;
    program->source_digest = header.source_digest;
#define READ(array)                                                                           \
    (program->array.items = read_array(from, &program->array.count, &program->array.capacity, \
                                       sizeof *program->array.items))
    return EACH_ARRAY(READ) ? g_steal_pointer(&program) : NULL;
}
