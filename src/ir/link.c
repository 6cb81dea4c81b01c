/* Joins units into one program as C's linker would.
 *
 * Three steps work in the first unit's arrays: append the other units, choose one definition for
 * each name, and close the gaps that the losers leave. Items keep their order, so ranges stay
 * contiguous and the result depends only on the order of the units. */
#include "ir/link.h"

#include "base/error.h"

#include <string.h>

static bool names_variable(const IrInst *inst)
{
    return inst->op == IR_UNDEF || inst->op == IR_SLOT || inst->op == IR_ASSIGN ||
           inst->op == IR_PHI;
}

/* ---- Appending ---- */

/* What to add to a unit's IDs, by array. */
typedef struct {
    uint32_t text, types, members, scopes, variables, symbols, bytes, relocations;
    uint32_t functions, blocks, insts, cases, operands, edges;
    IrFileId *files; /* Files merge, so they need a table. */
    uint32_t unit;
} Shift;

#define APPEND(to, from)                                      \
    do {                                                      \
        vec_reserve(to, (size_t)(to)->count + (from)->count); \
        memcpy((to)->items + (to)->count, (from)->items + 1,  \
               ((from)->count - 1) * sizeof *(from)->items);  \
        (to)->count += (from)->count - 1;                     \
    } while (0)

static void shift_id(uint32_t *id, uint32_t by)
{
    if (*id)
        *id += by;
}

static void shift_source(IrProgram *unit, const Shift *by)
{
    VEC_EACH(type, &unit->types) {
        shift_id(&type->name, by->text);
        shift_id(&type->base, by->types);
        shift_id(&type->members.first, by->members);
        shift_id(&type->parameters.first, by->members);
    }
    VEC_EACH(member, &unit->members) {
        shift_id(&member->name, by->text);
        shift_id(&member->type, by->types);
    }
    VEC_EACH(scope, &unit->scopes)
        shift_id(&scope->parent, by->scopes);
    VEC_EACH(variable, &unit->variables) {
        shift_id(&variable->name, by->text);
        shift_id(&variable->type, by->types);
        shift_id(&variable->scope, by->scopes);
        shift_id(&variable->slot, by->insts);
        variable->position.file = by->files[variable->position.file];
    }
    VEC_EACH(start, &unit->dropped)
        start->file = by->files[start->file];
}

static void shift_symbols(IrProgram *unit, const Shift *by)
{
    VEC_EACH(symbol, &unit->symbols) {
        shift_id(&symbol->name, by->text);
        shift_id(&symbol->link_name, by->text);
        shift_id(&symbol->section, by->text);
        shift_id(&symbol->type, by->types);
        shift_id(&symbol->owner, by->symbols);
        shift_id(&symbol->alias, by->symbols);
        shift_id(&symbol->function, by->functions);
        shift_id(&symbol->bytes.first, by->bytes);
        shift_id(&symbol->relocations.first, by->relocations);
        symbol->position.file = by->files[symbol->position.file];
        symbol->unit = by->unit;
    }
    VEC_EACH(relocation, &unit->relocations)
        shift_id(&relocation->target, by->symbols);
}

static void shift_inst(IrInst *inst, const Shift *by)
{
    shift_id(&inst->operands.first, by->operands);
    shift_id(&inst->block, by->blocks);
    shift_id(&inst->scope, by->scopes);
    inst->position.file = by->files[inst->position.file];
    if (names_variable(inst))
        shift_id(&inst->detail, by->variables);
    else if (inst->op == IR_ADDRESS)
        shift_id(&inst->detail, by->symbols);
    else if (inst->op == IR_SWITCH)
        shift_id(&inst->detail, by->cases);
    else if (inst->op == IR_ASM)
        shift_id(&inst->detail, by->text);
}

static void shift_code(IrProgram *unit, const Shift *by)
{
    VEC_EACH(function, &unit->functions) {
        shift_id(&function->symbol, by->symbols);
        shift_id(&function->blocks.first, by->blocks);
        shift_id(&function->insts.first, by->insts);
        shift_id(&function->variables.first, by->variables);
        function->unit = by->unit;
    }
    VEC_EACH(block, &unit->blocks) {
        shift_id(&block->function, by->functions);
        shift_id(&block->insts.first, by->insts);
        shift_id(&block->successors.first, by->edges);
        shift_id(&block->predecessors.first, by->edges);
        shift_id(&block->dominator, by->blocks);
    }
    VEC_EACH(inst, &unit->insts)
        shift_inst(inst, by);
    VEC_EACH(operand, &unit->operands)
        shift_id(operand, by->insts);
    VEC_EACH(edge, &unit->edges)
        shift_id(edge, by->blocks);
}

/* Returns the program's ID for each of the unit's files. `known` maps paths to IDs. */
static IrFileId *merge_files(IrProgram *program, const IrProgram *unit, GHashTable *known)
{
    IrFileId *ids = g_new0(IrFileId, unit->files.count);
    for (IrFileId i = 1; i < unit->files.count; i++) {
        IrFile file = unit->files.items[i];
        const char *path = ir_text(unit, file.path);
        ids[i] = GPOINTER_TO_UINT(g_hash_table_lookup(known, path));
        if (ids[i]) {
            program->files.items[ids[i]].system &= file.system;
            continue;
        }
        ids[i] = program->files.count;
        g_hash_table_insert(known, g_strdup(path), GUINT_TO_POINTER(ids[i]));
        shift_id(&file.path, program->text.count - 1);
        vec_push(&program->files, file);
    }
    return ids;
}

#define EACH_SHIFTED_ARRAY(DO) \
    DO(text);                  \
    DO(types);                 \
    DO(members);               \
    DO(scopes);                \
    DO(variables);             \
    DO(symbols);               \
    DO(bytes);                 \
    DO(relocations);           \
    DO(functions);             \
    DO(blocks);                \
    DO(insts);                 \
    DO(cases);                 \
    DO(operands);              \
    DO(edges)

static void append_unit(IrProgram *program, IrProgram *unit, uint32_t index, GHashTable *files)
{
    Shift by = {.files = merge_files(program, unit, files), .unit = index};
#define MEASURE(array) by.array = program->array.count - 1
    EACH_SHIFTED_ARRAY(MEASURE);
    shift_source(unit, &by);
    shift_symbols(unit, &by);
    shift_code(unit, &by);
#define COPY(array) APPEND(&program->array, &unit->array)
    EACH_SHIFTED_ARRAY(COPY);
    COPY(dropped);
    g_free(by.files);
}

static bool same_target(const IrProgram *a, const IrProgram *b)
{
    return a->pointer_size == b->pointer_size && a->big_endian == b->big_endian;
}

/* Consumes the units. */
static IrProgram *append_units(IrProgram **units, const char *const *names, uint32_t count,
                               GError **error)
{
    IrProgram *program = units[0];
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (IrFileId i = 1; i < program->files.count; i++)
        g_hash_table_insert(files, g_strdup(ir_text(program, program->files.items[i].path)),
                            GUINT_TO_POINTER(i));
    bool ok = true;
    for (uint32_t i = 1; i < count; i++) {
        g_autoptr(IrProgram) unit = units[i];
        if (ok && !same_target(program, unit))
            ok = fail(error, "%s is compiled for %s, but %s for %s", names[0],
                      ir_text(program, program->triple), names[i], ir_text(unit, unit->triple));
        if (ok)
            append_unit(program, unit, i, files);
    }
    if (!ok)
        g_clear_pointer(&program, ir_program_free);
    return program;
}

/* ---- Choosing definitions ---- */

/* Both tables are indexed by symbol. */
typedef struct {
    IrProgram *program;
    IrSymbolId *meaning; /* What a use of the symbol refers to. */
    uint32_t *kept;      /* Nonzero if it stays; later, its new ID. */
} Linker;

static bool beats(const IrSymbol *challenger, const IrSymbol *holder)
{
    if (challenger->linkage == IR_TENTATIVE && holder->linkage == IR_TENTATIVE)
        return challenger->size > holder->size;
    return challenger->linkage > holder->linkage;
}

/* Who may call a function belongs to its name, whichever body wins. */
static void inherit_roles(IrSymbol *heir, const IrSymbol *from)
{
    const uint32_t ordered = IR_SYMBOL_CONSTRUCTOR | IR_SYMBOL_DESTRUCTOR;
    if ((from->flags & ordered) && !(heir->flags & ordered))
        heir->priority = from->priority;
    heir->flags |=
        from->flags & (ordered | IR_SYMBOL_INTERRUPT | IR_SYMBOL_KEPT | IR_SYMBOL_RESOLVER);
}

/* A promise holds only if all declarations make it. One plain reference makes the linker insist
 * on a definition, so the address is then never null. */
static void merge_declarations(IrSymbol *winner, const IrSymbol *other)
{
    const uint32_t unanimous = IR_SYMBOL_OPTIONAL | IR_SYMBOL_CONSTANT | IR_SYMBOL_NORETURN;
    winner->flags &= other->flags | ~unanimous;
    winner->flags |= other->flags & (IR_SYMBOL_SYSTEM | IR_SYMBOL_FUNCTION);
    winner->size = MAX(winner->size, other->size);
    if (!winner->type)
        winner->type = other->type;
    if (!winner->position.line && other->position.line)
        winner->position = other->position;
}

static bool choose_winners(Linker *linker, const char *const *names, GError **error)
{
    IrProgram *program = linker->program;
    IrSymbol *symbols = program->symbols.items;
    g_autoptr(GHashTable) winners = g_hash_table_new(g_str_hash, g_str_equal);
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        IrSymbol *symbol = &symbols[id];
        if (symbol->linkage == IR_STATIC || !symbol->link_name)
            continue;
        char *name = program->text.items + symbol->link_name;
        const IrSymbol *holder = g_hash_table_lookup(winners, name);
        if (holder && holder->linkage == IR_STRONG && symbol->linkage == IR_STRONG)
            return fail(error, "'%s' is defined in both %s and %s", name, names[holder->unit],
                        names[symbol->unit]);
        if (!holder || beats(symbol, holder))
            g_hash_table_insert(winners, name, symbol);
    }
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        IrSymbol *symbol = &symbols[id];
        IrSymbol *winner = symbol;
        if (symbol->linkage != IR_STATIC && symbol->link_name)
            winner = g_hash_table_lookup(winners, ir_text(program, symbol->link_name));
        linker->meaning[id] = (IrSymbolId)(winner - symbols);
        linker->kept[id] = winner == symbol;
        inherit_roles(winner, symbol);
        if (winner->linkage == IR_DECLARED)
            merge_declarations(winner, symbol);
        else if (winner != symbol && !winner->alias)
            vec_push(&program->declarations,
                     (IrDeclaration){linker->meaning[id], symbol->unit, symbol->type,
                                     symbol->position, symbol->size, symbol->layout});
    }
    return true;
}

/* An alias names the definition in its own unit, even one whose name another unit has taken.
 * Zero if the chain is a circle. */
static IrSymbolId end_of_alias(const Linker *linker, IrSymbolId id)
{
    const IrProgram *program = linker->program;
    for (uint32_t steps = 0; steps < program->symbols.count; steps++) {
        if (ir_symbol(program, id)->linkage == IR_DECLARED)
            id = linker->meaning[id];
        if (!ir_symbol(program, id)->alias)
            return id;
        id = ir_symbol(program, id)->alias;
    }
    return 0;
}

static bool follow_aliases(Linker *linker, const char *const *names, GError **error)
{
    IrProgram *program = linker->program;
    IrSymbol *symbols = program->symbols.items;
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        if (!linker->kept[id] || !symbols[id].alias)
            continue;
        IrSymbolId end = end_of_alias(linker, id);
        if (!end)
            return fail(error, "%s: '%s' is an alias of itself", names[symbols[id].unit],
                        ir_text(program, symbols[id].link_name));
        symbols[id].alias = end;
        inherit_roles(&symbols[end], &symbols[id]);
        if (!linker->kept[end])
            symbols[end].linkage = IR_STATIC;
        linker->kept[end] = true;
    }
    for (IrSymbolId id = 1; id < program->symbols.count; id++)
        if (symbols[linker->meaning[id]].alias)
            linker->meaning[id] = symbols[linker->meaning[id]].alias;
    return true;
}

static void keep_used(Linker *linker, IrSymbolId used, IdVec *work)
{
    IrSymbolId id = linker->meaning[used];
    if (id && !linker->kept[id]) {
        linker->kept[id] = true;
        vec_push(work, id);
    }
}

/* The static locals of a losing body go with it, unless an optimiser has inlined that body into
 * one that stays. */
static void drop_static_locals(Linker *linker)
{
    const IrProgram *program = linker->program;
    bool any = false;
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(program, id);
        if (symbol->linkage == IR_STATIC && symbol->owner && !linker->kept[symbol->owner] &&
            !(symbol->flags & IR_SYMBOL_KEPT)) {
            linker->kept[id] = false;
            any = true;
        }
    }
    IdVec work = {0};
    for (IrSymbolId id = 1; any && id < program->symbols.count; id++)
        if (linker->kept[id])
            vec_push(&work, id);
    while (work.count) {
        const IrSymbol *user = ir_symbol(program, vec_pop(&work));
        IR_EACH(i, user->relocations)
            keep_used(linker, program->relocations.items[i].target, &work);
        IR_EACH(value, ir_function(program, user->function)->insts)
            if (ir_inst(program, value)->op == IR_ADDRESS)
                keep_used(linker, ir_inst(program, value)->detail, &work);
    }
    vec_free(&work);
}

/* ---- Closing the gaps ---- */

/* Moves the items that `ids` marks to the front, and leaves in `ids` where each went. */
static uint32_t compact(void *items, uint32_t count, size_t size, uint32_t *ids)
{
    uint32_t next = 1;
    for (uint32_t id = 1; id < count; id++) {
        if (!ids[id])
            continue;
        if (next != id)
            memcpy((char *)items + next * size, (char *)items + id * size, size);
        ids[id] = next++;
    }
    return next;
}

#define COMPACT(vec, ids) \
    ((vec)->count = compact((vec)->items, (vec)->count, sizeof *(vec)->items, ids))

static void mark_range(uint32_t *ids, IrRange range)
{
    IR_EACH(id, range)
        ids[id] = true;
}

static void move_range(IrRange *range, const uint32_t *ids)
{
    range->first = range->count ? ids[range->first] : 0;
}

/* The operands, edges and cases of dropped bodies stay behind, out of every range. */
static void drop_bodies(IrProgram *program, uint32_t *functions)
{
    g_autofree uint32_t *blocks = g_new0(uint32_t, program->blocks.count);
    g_autofree uint32_t *insts = g_new0(uint32_t, program->insts.count);
    g_autofree uint32_t *variables = g_new0(uint32_t, program->variables.count);
    COMPACT(&program->functions, functions);
    VEC_EACH(function, &program->functions) {
        mark_range(blocks, function->blocks);
        mark_range(insts, function->insts);
        mark_range(variables, function->variables);
    }
    COMPACT(&program->blocks, blocks);
    COMPACT(&program->insts, insts);
    COMPACT(&program->variables, variables);

    VEC_EACH(symbol, &program->symbols)
        symbol->function = functions[symbol->function];
    VEC_EACH(function, &program->functions) {
        move_range(&function->blocks, blocks);
        move_range(&function->insts, insts);
        move_range(&function->variables, variables);
    }
    VEC_EACH(block, &program->blocks) {
        block->function = functions[block->function];
        block->dominator = blocks[block->dominator];
        move_range(&block->insts, insts);
    }
    VEC_EACH(inst, &program->insts) {
        inst->block = blocks[inst->block];
        if (names_variable(inst))
            inst->detail = variables[inst->detail];
    }
    VEC_EACH(variable, &program->variables)
        variable->slot = insts[variable->slot];
    VEC_EACH(operand, &program->operands)
        *operand = insts[*operand];
    VEC_EACH(edge, &program->edges)
        *edge = blocks[*edge];
}

static void drop_losers(Linker *linker)
{
    IrProgram *program = linker->program;
    uint32_t *ids = linker->kept;
    const IrSymbolId *meaning = linker->meaning;
    COMPACT(&program->symbols, ids);

    g_autofree uint32_t *functions = g_new0(uint32_t, program->functions.count);
    g_autofree uint32_t *relocations = g_new0(uint32_t, program->relocations.count);
    uint32_t bodies = 0;
    VEC_EACH(symbol, &program->symbols) {
        mark_range(relocations, symbol->relocations);
        functions[symbol->function] = symbol->function != 0;
        bodies += symbol->function != 0;
    }
    if (bodies < program->functions.count - 1)
        drop_bodies(program, functions);
    COMPACT(&program->relocations, relocations);

    VEC_EACH(symbol, &program->symbols) {
        move_range(&symbol->relocations, relocations);
        symbol->alias = ids[symbol->alias];
        symbol->owner = ids[symbol->owner] ? ids[symbol->owner] : ids[meaning[symbol->owner]];
    }
    VEC_EACH(function, &program->functions)
        function->symbol = ids[function->symbol];
    VEC_EACH(declaration, &program->declarations)
        declaration->symbol = ids[declaration->symbol];
    VEC_EACH(relocation, &program->relocations)
        relocation->target = ids[meaning[relocation->target]];
    VEC_EACH(inst, &program->insts)
        if (inst->op == IR_ADDRESS)
            inst->detail = ids[meaning[inst->detail]];
}

IrProgram *ir_link(IrProgram **units, const char *const *names, uint32_t count, GError **error)
{
    g_assert(count > 0);
    g_autoptr(IrProgram) program = append_units(units, names, count, error);
    if (!program)
        return NULL;
    g_autofree IrSymbolId *meaning = g_new0(IrSymbolId, program->symbols.count);
    g_autofree uint32_t *kept = g_new0(uint32_t, program->symbols.count);
    Linker linker = {program, meaning, kept};
    if (!choose_winners(&linker, names, error) || !follow_aliases(&linker, names, error))
        return NULL;
    drop_static_locals(&linker);
    drop_losers(&linker);
    return g_steal_pointer(&program);
}
