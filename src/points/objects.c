/* Makes objects when the program first mentions them, and stores the initial values of globals. */
#include "points/analysis.h"

#include "base/arith.h"

enum {

    MOST_SEPARATE_RELOCATIONS = 256
};

static ObjectId add_object(Points *points, Object object)
{
    vec_push(&points->objects, (ObjectRecord){.object = object});
    return points->objects.count - 1;
}

static Region attach(Points *points, ObjectId object, Region region)
{
    while (points->object_of.count <= region)
        vec_push(&points->object_of, 0);
    points->object_of.items[region] = object;
    vec_push(&points->objects.items[object].regions, region);
    return region;
}

static Region add_region(Points *points, ObjectId id, uint64_t size, uint32_t flags)
{
    return attach(points, id, solver_add_object(points->solver, size, flags));
}

static Region add_single(Points *points, Object object, uint32_t flags)
{
    return add_region(points, add_object(points, object), object.size, flags);
}

/* The copies of a wrapper have regions of their own, but users know them as one variable. */
static ObjectId shared_object(Points *points, uint32_t key, Object object)
{
    ObjectId id = map_get(&points->object_ids, map_key(object.kind, key));
    if (!id) {
        id = add_object(points, object);
        map_put(&points->object_ids, map_key(object.kind, key), id);
    }
    return id;
}

static IdSet start_of(Points *points, Region region)
{
    return idset_of(points->sets, solver_place_id(points->solver, place_at(region, 0)));
}

Node objects_address_node(Points *points, Region region, Origin origin)
{
    Node node = solver_add_nodes(points->solver, 1);
    solver_seed(points->solver, node, start_of(points, region), origin);
    return node;
}

void objects_start(Points *points)
{
    add_object(points, (Object){0});
    attach(points, add_object(points, (Object){.kind = OBJECT_DEVICE}), ANY_DEVICE);
    for (Region token = CLOUD_UNKNOWN; token < FIRST_OBJECT; token++)
        points->token_nodes[token] = objects_address_node(points, token, 0);
    points->published = objects_address_node(points, TOKEN_NUMBER, 0);
    points->symbol_regions = g_new0(Region, points->program->symbols.count);
    points->symbol_nodes = g_new0(Node, points->program->symbols.count);
    points->library_nodes = g_hash_table_new(NULL, NULL);
}

static const ModelVariable *variable_model(const Points *points, const IrSymbol *symbol)
{
    return models_variable(points->models, ir_text(points->program, symbol->link_name));
}

/* The linker gives a library the program's variable in place of its own. */
static bool replaces_library_variable(const Points *points, const IrSymbol *symbol)
{
    return symbol->linkage != IR_DECLARED && symbol->linkage != IR_STATIC &&
           !(symbol->flags & IR_SYMBOL_CONSTANT) && variable_model(points, symbol);
}

static Region add_variable(Points *points, IrSymbolId id)
{
    const IrSymbol *symbol = ir_symbol(points->program, id);
    bool defined = symbol->linkage != IR_DECLARED;
    Object object = {OBJECT_GLOBAL, id, .size = defined ? symbol->size : 0};
    object.read_only = defined && (symbol->flags & IR_SYMBOL_CONSTANT);
    object.library_sets = replaces_library_variable(points, symbol);
    uint32_t flags = object.read_only ? SOLVER_READ_ONLY : 0;
    /* Offsets into literals would be most of all places, and tell nothing about any content. */
    if (object.read_only && (symbol->flags & IR_SYMBOL_STRING))
        flags |= SOLVER_FLAT;
    vec_push(&points->uninitialized, id);
    return add_single(points, object, flags);
}

Region objects_symbol(Points *points, IrSymbolId id)
{
    if (points->symbol_regions[id])
        return points->symbol_regions[id];
    if (!(ir_symbol(points->program, id)->flags & IR_SYMBOL_FUNCTION))
        return points->symbol_regions[id] = add_variable(points, id);
    Object function = {OBJECT_FUNCTION, id, .read_only = true};
    return points->symbol_regions[id] = add_single(points, function, SOLVER_CODE);
}

/* A linker script may put an undefined name anywhere, also on top of the program's own data. */
static bool may_be_linker_mark(const Points *points, const IrSymbol *symbol)
{
    return symbol->linkage == IR_DECLARED && !(symbol->flags & IR_SYMBOL_FUNCTION) &&
           !variable_model(points, symbol) &&
           (!symbol->size || ir_text(points->program, symbol->link_name)[0] == '_');
}

static IdSet symbol_places(Points *points, IrSymbolId id, Place place)
{
    place.object = objects_symbol(points, id);
    IdSet places = idset_of(points->sets, solver_place_id(points->solver, place));
    if (!may_be_linker_mark(points, ir_symbol(points->program, id)))
        return places;
    return idset_union(points->sets, places, idset_of(points->sets, CLOUD_UNKNOWN));
}

Node objects_symbol_node(Points *points, IrSymbolId id)
{
    if (!points->symbol_nodes[id]) {
        points->symbol_nodes[id] = solver_add_nodes(points->solver, 1);
        solver_seed(points->solver, points->symbol_nodes[id],
                    symbol_places(points, id, place_at(0, 0)), 0);
    }
    return points->symbol_nodes[id];
}

Node objects_device_node(Points *points, uint64_t address)
{
    Node node = map_get(&points->device_nodes, address);
    if (!node) {
        Object device = {OBJECT_DEVICE, .address = address, .fixed = true};
        node = objects_address_node(points, add_single(points, device, SOLVER_DEVICE), 0);
        map_put(&points->device_nodes, address, node);
    }
    return node;
}

/* Under an operating system, small constants such as SIG_IGN and MAP_FAILED are only marks. */
Node objects_fixed_node(Points *points, int64_t address)
{
    if (!address)
        return 0;
    if (points->hosted && magnitude(address) < LEAST_ADDRESS)
        return points->token_nodes[TOKEN_MARK];
    return objects_device_node(points, (uint64_t)address & UINT64_MAX >> (64 - 8 * points->word));
}

/* Recurses as deep as the expression is. */
static bool is_address(const ModelExpr *holds)
{
    return holds &&
           (holds->kind == MODEL_EITHER ? is_address(holds->left) && is_address(holds->right)
                                        : holds->kind == MODEL_MEMORY);
}

static void store_model_value(Points *points, Node address, const ModelExpr *holds)
{
    if (!holds)
        return;
    Node value = solver_add_nodes(points->solver, 1);
    solver_copy(points->solver, value, library_value(points, holds), 0);
    solver_store(points->solver, (Pointer){address, 0}, 0, value, 0);
}

static Node library_node(Points *points, gconstpointer key, Object object, uint32_t flags)
{
    Node node = objects_address_node(points, add_single(points, object, flags), 0);
    g_hash_table_insert(points->library_nodes, (gpointer)key, GUINT_TO_POINTER(node));
    return node;
}

/* Recurses at most once for each memory that the models declare. */
Node objects_memory_node(Points *points, const ModelMemory *memory)
{
    Node node = GPOINTER_TO_UINT(g_hash_table_lookup(points->library_nodes, memory));
    if (!node) {
        Object object = {OBJECT_LIBRARY, .name = memory->name, .tiers = memory->tiers,
                         .never_null = is_address(memory->holds)};
        node = library_node(points, memory, object, SOLVER_FLAT);
        store_model_value(points, node, memory->holds);
    }
    return node;
}

Node objects_library_function_node(Points *points, const char *name)
{
    name = g_intern_string(name);
    Node node = GPOINTER_TO_UINT(g_hash_table_lookup(points->library_nodes, name));
    Object function = {OBJECT_FUNCTION, .name = name, .read_only = true};
    return node ? node : library_node(points, name, function, SOLVER_CODE);
}

Region objects_slot(Points *points, IrValue slot)
{
    const IrInst *inst = ir_inst(points->program, slot);
    Object object = {OBJECT_STACK, .site = slot};
    object.size = inst->operands.count ? 0 : (uint64_t)inst->number;
    return add_region(points, shared_object(points, slot, object), object.size, 0);
}

Region objects_varargs(Points *points, IrFunctionId function)
{
    Object object = {.kind = OBJECT_VARARGS};
    object.symbol = ir_function(points->program, function)->symbol;
    return add_region(points, shared_object(points, function, object), 0, SOLVER_FLAT);
}

Region objects_heap(Points *points, CallId id, const char *allocator, uint64_t size)
{
    Call call = points->calls.items[id];
    Object object = {OBJECT_HEAP, .site = call.inst, .name = allocator, .size = size};
    /* A library's frames lie between a callback and the program's own calls. */
    Instance instance = points->instances.items[call.nesting ? 0 : call.instance];
    IrValue *via = arena_new(&points->arena, IrValue, instance.depth);
    for (object.via = via; instance.call; instance = points->instances.items[call.instance]) {
        call = points->calls.items[instance.call];
        via[object.via_count++] = call.inst;
    }
    ObjectId shared = shared_object(points, id, object);
    if (points->objects.items[shared].object.size != size)
        points->objects.items[shared].object.size = 0;
    return add_region(points, shared, size, 0);
}

/* ---- Initial values ---- */

static IdSet relocation_places(Points *points, const IrRelocation *relocation)
{
    if (relocation->target)
        return symbol_places(points, relocation->target,
                             relocation->exact ? place_at(0, relocation->addend)
                                               : place_anywhere(0));
    Node device = objects_fixed_node(points, relocation->addend);
    return solver_places(points->solver, (Pointer){device, 0});
}

static uint64_t element_size(const IrProgram *program, IrTypeId id)
{
    uint64_t size = 0;
    for (const IrType *type = &program->types.items[id]; type->base;
         type = &program->types.items[type->base]) {
        if (type->kind == IR_TYPE_POINTER)
            break;
        if (type->kind == IR_TYPE_ARRAY || !size)
            size = program->types.items[type->base].size;
    }
    return size;
}

/* A long table is stored column by column. Any row size is sound; the type suggests a good one. */
static void store_columns(Points *points, IrSymbolId id, Origin origin)
{
    const IrSymbol *symbol = ir_symbol(points->program, id);
    uint64_t row = element_size(points->program, symbol->type);
    if (!row || row % points->word || row > (uint64_t)points->word * MOST_SEPARATE_RELOCATIONS)
        row = points->word;
    IdVec *columns = g_new0(IdVec, row);
    IR_EACH(at, symbol->relocations) {
        const IrRelocation *relocation = &points->program->relocations.items[at];
        IdSet places = relocation_places(points, relocation);
        IDSET_EACH(place, points->sets, places)
            vec_push(&columns[relocation->offset % row], place.id);
    }
    for (uint32_t offset = 0; offset < row; offset++) {
        Place column = place_anywhere(points->symbol_regions[id]);
        column.offset = (int32_t)offset;
        column.stride = (uint32_t)row;
        if (columns[offset].count)
            solver_initialize(points->solver, column, points->word,
                              idset_from(points->sets, &columns[offset]), origin);
        vec_free(&columns[offset]);
    }
    g_free(columns);
}

static void initialize_undefined(Points *points, IrSymbolId id)
{
    const IrSymbol *symbol = ir_symbol(points->program, id);
    const ModelVariable *model = variable_model(points, symbol);
    Node address = objects_symbol_node(points, id);
    if (model) {
        store_model_value(points, address, model->holds);
        points->objects.items[points_symbol_object(points, id)].object.never_null =
            is_address(model->holds);
        return;
    }
    vec_push(&points->assumptions, (Assumption){ASSUME_UNKNOWN_VARIABLE, .symbol = id});
    solver_copy(points->solver, escape_node(points), (Pointer){address, 0}, 0);
    if (may_be_linker_mark(points, symbol))
        roots_share_sections(points);
}

void objects_initialize(Points *points, IrSymbolId id)
{
    const IrSymbol *symbol = ir_symbol(points->program, id);
    Region region = points->symbol_regions[id];
    Origin origin = points->program->insts.count + id;
    if (replaces_library_variable(points, symbol))
        store_model_value(points, objects_symbol_node(points, id),
                          variable_model(points, symbol)->holds);
    if (symbol->linkage == IR_DECLARED) {
        initialize_undefined(points, id);
    } else if (symbol->relocations.count > MOST_SEPARATE_RELOCATIONS) {
        store_columns(points, id, origin);
    } else {
        IR_EACH(at, symbol->relocations) {
            const IrRelocation *relocation = &points->program->relocations.items[at];
            solver_initialize(points->solver, place_at(region, (int64_t)relocation->offset),
                              relocation->size, relocation_places(points, relocation), origin);
        }
    }
    /* Any integer in a table may be a device's address. */
    if (symbol->bytes.count > 1 && !(symbol->flags & IR_SYMBOL_STRING))
        solver_initialize(points->solver, place_at(region, 0), symbol->bytes.count,
                          idset_of(points->sets, TOKEN_CONSTANT), origin);
}
