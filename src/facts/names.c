/* Each thing first gets its plainest name. Those that share one get a more exact name, and if
 * that does not tell them apart either, a number. */
#include "facts/names.h"

#include "facts/members.h"
#include "ir/types.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_LITERAL = 32
};

struct Names {
    const IrProgram *program;
    const Facts *facts;
    GStringChunk *strings;
    char *folder; /* The current one, with a slash at the end. */
    const char **files, **symbols, **objects;
    Map block_types;
    bool has_block_types;
};

typedef void Describe(Names *names, uint32_t id, bool exact, GString *to);

Names *names_new(const IrProgram *program, const Facts *facts)
{
    Names *names = g_new0(Names, 1);
    g_autofree char *folder = g_get_current_dir();
    *names = (Names){program, facts, .strings = g_string_chunk_new(1 << 16)};
    names->folder = g_build_filename(folder, "/", NULL);
    return names;
}

void names_free(Names *names)
{
    g_string_chunk_free(names->strings);
    g_free(names->folder);
    g_free((void *)names->files);
    g_free((void *)names->symbols);
    g_free((void *)names->objects);
    map_free(&names->block_types);
    g_free(names);
}

static guint count_of(GHashTable *counts, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
}

static guint count_up(GHashTable *counts, const char *name)
{
    guint count = count_of(counts, name) + 1;
    g_hash_table_insert(counts, (gpointer)name, GUINT_TO_POINTER(count));
    return count;
}

static void name_all(Names *names, const char **all, uint32_t count, Describe *describe)
{
    g_autoptr(GHashTable) plain = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) text = g_string_new(NULL);
    all[0] = "";
    for (uint32_t id = 1; id < count; id++) {
        describe(names, id, false, g_string_truncate(text, 0));
        all[id] = g_string_chunk_insert(names->strings, text->str);
        count_up(plain, all[id]);
    }
    for (uint32_t id = 1; id < count; id++) {
        if (count_of(plain, all[id]) == 1)
            continue;
        describe(names, id, true, g_string_truncate(text, 0));
        guint rank = count_up(taken, g_string_chunk_insert(names->strings, text->str));
        if (rank > 1)
            g_string_append_printf(text, "#%u", rank);
        all[id] = g_string_chunk_insert(names->strings, text->str);
    }
}

/* ---- Files ---- */

const char *names_path(Names *names, IrFileId file)
{
    const char *path = ir_text(names->program, names->program->files.items[file].path);
    return g_str_has_prefix(path, names->folder) ? path + strlen(names->folder) : path;
}

/* The next longer tail of `path` that starts at a folder's or file's name. */
static const char *longer_tail(const char *path, const char *tail)
{
    for (tail -= tail > path; tail > path && tail[-1] != '/';)
        tail--;
    return tail;
}

static void name_files(Names *names)
{
    uint32_t count = names->program->files.count;
    g_autoptr(GHashTable) tails = g_hash_table_new(g_str_hash, g_str_equal);
    for (IrFileId file = 1; file < count; file++) {
        const char *path = names_path(names, file);
        for (const char *tail = path + strlen(path); tail > path;) {
            tail = longer_tail(path, tail);
            count_up(tails, tail);
        }
    }
    names->files = g_new(const char *, count);
    for (IrFileId file = 0; file < count; file++) {
        const char *path = names_path(names, file);
        const char *tail = longer_tail(path, path + strlen(path));
        while (tail > path && count_of(tails, tail) > 1)
            tail = longer_tail(path, tail);
        names->files[file] = tail;
    }
}

static const char *short_file(Names *names, IrFileId file)
{
    if (!names->files)
        name_files(names);
    return names->files[file];
}

const char *names_position(Names *names, IrPosition position)
{
    const char *file = short_file(names, position.file);
    if (!position.line)
        return file;
    g_autofree char *text = g_strdup_printf("%s:%u", file, position.line);
    return g_string_chunk_insert_const(names->strings, text);
}

/* ---- Symbols ---- */

/* The zero bytes within wide characters are left out. */
static void append_literal(const IrProgram *program, const IrSymbol *symbol, GString *to)
{
    static const char special[] = "\"\\\n\t\r";
    static const char escaped[] = "\"\\ntr";
    const uint8_t *bytes = program->bytes.items;
    bool wide = ir_type(program, ir_type(program, symbol->type)->base)->size > 1;
    g_string_append(to, wide ? "L\"" : "\"");
    size_t start = to->len;
    uint32_t end = symbol->bytes.first + symbol->bytes.count;
    while (end > symbol->bytes.first && !bytes[end - 1])
        end--;
    for (uint32_t at = symbol->bytes.first; at < end; at++) {
        bool continues = (bytes[at] & 0xC0) == 0x80 && to->len - start < LONGEST_LITERAL + 4;
        if (to->len - start >= LONGEST_LITERAL && !continues) {
            g_string_append(to, "...");
            break;
        }
        const char *found = strchr(special, bytes[at]);
        if (!bytes[at])
            g_string_append(to, wide ? "" : "\\0");
        else if (found)
            g_string_append_printf(to, "\\%c", escaped[found - special]);
        else
            g_string_append_c(to, (char)bytes[at]);
    }
    g_string_append_c(to, '"');
}

static bool is_literal(const IrSymbol *symbol)
{
    return symbol->flags & IR_SYMBOL_STRING;
}

static void describe_symbol(Names *names, IrSymbolId id, bool exact, GString *to)
{
    const IrProgram *program = names->program;
    const IrSymbol *symbol = ir_symbol(program, id);
    if (is_literal(symbol)) {
        append_literal(program, symbol, to);
        if (exact && symbol->position.line)
            g_string_append_printf(to, " at %s", names_position(names, symbol->position));
        return;
    }
    if (exact && symbol->linkage == IR_STATIC)
        g_string_append_printf(to, "%s::", short_file(names, symbol->position.file));
    if (symbol->owner)
        g_string_append_printf(to,
                               "%s::", ir_text(program, ir_symbol(program, symbol->owner)->name));
    g_string_append(to, ir_text(program, symbol->name));
}

const char *const *names_symbols(Names *names)
{
    if (!names->symbols) {
        names->symbols = g_new(const char *, names->program->symbols.count);
        name_all(names, names->symbols, names->program->symbols.count, describe_symbol);
    }
    return names->symbols;
}

const char *names_function(Names *names, IrFunctionId function)
{
    return names_symbols(names)[ir_function(names->program, function)->symbol];
}

/* ---- Objects ---- */

static void append_site(Names *names, IrValue site, bool exact, GString *to)
{
    IrPosition position = ir_inst(names->program, site)->position;
    if (!position.line) {
        g_string_append(to, names_function(names, ir_function_of(names->program, site)));
        return;
    }
    g_string_append(to, names_position(names, position));
    if (exact)
        g_string_append_printf(to, ":%u", position.column);
}

static void describe_slot(Names *names, IrValue slot, bool exact, GString *to)
{
    const IrProgram *program = names->program;
    const IrInst *inst = ir_inst(program, slot);
    const IrVariable *variable = &program->variables.items[inst->detail];
    uint32_t line = variable->name ? variable->position.line : inst->position.line;
    g_string_append_printf(to, "%s::%s", names_function(names, ir_function_of(program, slot)),
                           variable->name ? ir_text(program, variable->name) : "(unnamed)");
    if (exact && line)
        g_string_append_printf(to, "@%u", line);
}

static void describe_block(Names *names, const Object *object, bool exact, GString *to)
{
    g_string_append_printf(to, "%s %s", object->name, object->site ? "at " : "by unknown code");
    if (object->site)
        append_site(names, object->site, exact, to);
    for (uint32_t i = 0; i < object->via_count; i++) {
        g_string_append(to, " via ");
        if (object->via[i])
            append_site(names, object->via[i], exact, to);
        else
            g_string_append(to, "unknown code");
    }
}

static void describe_object(Names *names, ObjectId id, bool exact, GString *to)
{
    const Object *object = facts_object(names->facts, id);
    switch (object->kind) {
    case OBJECT_GLOBAL:
    case OBJECT_FUNCTION:
        g_string_append(to, object->symbol ? names_symbols(names)[object->symbol] : object->name);
        break;
    case OBJECT_STACK:
        describe_slot(names, object->site, exact, to);
        break;
    case OBJECT_VARARGS:
        g_string_append_printf(to, "%s::...", names_symbols(names)[object->symbol]);
        break;
    case OBJECT_HEAP:
        describe_block(names, object, exact, to);
        break;
    case OBJECT_LIBRARY:
        g_string_append_printf(to, "library %s", object->name);
        break;
    case OBJECT_DEVICE:
        if (object->fixed)
            g_string_append_printf(to, "device 0x%" PRIx64, object->address);
        else
            g_string_append(to, "any device");
        break;
    }
}

const char *names_object(Names *names, ObjectId object)
{
    if (!names->objects) {
        names->objects = g_new(const char *, facts_object_count(names->facts));
        name_all(names, names->objects, facts_object_count(names->facts), describe_object);
    }
    return names->objects[object];
}

/* ---- Targets ---- */

/* The type that fills the block, or else the outermost caller's: wrappers tend to see bytes. */
static IrTypeId block_type(Names *names, const Object *object)
{
    if (!names->has_block_types)
        names->block_types = members_block_types(names->program);
    names->has_block_types = true;
    IrTypeId outermost = 0;
    for (uint32_t i = 0; i <= object->via_count; i++) {
        IrTypeId type = map_get(&names->block_types, i ? object->via[i - 1] : object->site);
        if (type && object->size > 1 && ir_type(names->program, type)->size == object->size)
            return type;
        outermost = type ? type : outermost;
    }
    return outermost;
}

IrTypeId names_type(Names *names, ObjectId id)
{
    const IrProgram *program = names->program;
    const Object *object = facts_object(names->facts, id);
    if (object->kind == OBJECT_STACK)
        return program->variables.items[ir_inst(program, object->site)->detail].type;
    if (object->kind == OBJECT_HEAP)
        return block_type(names, object);
    return object->kind == OBJECT_GLOBAL ? ir_symbol(program, object->symbol)->type : 0;
}

static void append_members(Names *names, Target target, uint64_t size, GString *to)
{
    const IrProgram *program = names->program;
    const Object *object = facts_object(names->facts, target.object);
    bool variable =
        object->kind == OBJECT_GLOBAL && !is_literal(ir_symbol(program, object->symbol));
    if (variable || object->kind == OBJECT_STACK || object->fixed)
        members_in_variable(program, names_type(names, target.object), target, size, to);
    else if (object->kind == OBJECT_HEAP)
        members_in_block(program, names_type(names, target.object), target, size, to);
}

char *names_target(Names *names, Target target, uint64_t size)
{
    const Object *device = facts_object(names->facts, target.object);
    if (device->fixed && !target.stride)
        return g_strdup_printf("device 0x%" PRIx64, device->address + (uint64_t)target.low);
    g_autoptr(GString) members = g_string_new(NULL);
    append_members(names, target, size, members);
    const char *object = names_object(names, target.object);
    if (members->len && facts_object(names->facts, target.object)->kind == OBJECT_HEAP)
        return g_strconcat("(", object, ")", members->str, NULL);
    return g_strconcat(object, members->str, NULL);
}
