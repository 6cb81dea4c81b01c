/* Turns a model into constraints, anew for each call. Expressions nest only as deep as the parser
 * of models allows. */
#include "points/analysis.h"

#include "models/formats.h"

typedef struct {
    Points *points;
    CallId call;
    Origin origin;
    const Model *model;
    Pointer *locals;
    uint64_t *local_bounds; /* Zero where there is none. */
} Application;

static Pointer evaluate(Application *a, const ModelExpr *expr);

static Pointer token(const Application *a, Region region)
{
    return (Pointer){a->points->token_nodes[region], 0};
}

static Node new_node(const Application *a)
{
    return solver_add_nodes(a->points->solver, 1);
}

static Node as_node(const Application *a, Pointer pointer)
{
    if (!pointer.path)
        return pointer.node;
    Node node = new_node(a);
    solver_copy(a->points->solver, node, pointer, a->origin);
    return node;
}

static Pointer either(const Application *a, Pointer first, Pointer second)
{
    if (!first.node || !second.node)
        return first.node ? first : second;
    Node node = new_node(a);
    solver_copy(a->points->solver, node, first, a->origin);
    solver_copy(a->points->solver, node, second, a->origin);
    return (Pointer){node, 0};
}

static Pointer argument(const Application *a, uint32_t index)
{
    Operand operand = calls_argument(a->points, a->call, index);
    Pointer all = {0};
    for (uint32_t lane = 0; operand.node && lane < operand.lanes; lane++)
        all = either(a, all, (Pointer){operand.node + lane, 0});
    return all;
}

/* Unknown code passes as many arguments as it likes, all alike. */
static uint32_t argument_end(const Application *a, uint32_t first)
{
    return a->call == a->points->outside ? first + 1
                                         : a->points->calls.items[a->call].arguments.count;
}

static Pointer arguments_from(const Application *a, uint32_t first)
{
    Pointer all = {0};
    for (uint32_t i = first; i < argument_end(a, first); i++)
        all = either(a, all, argument(a, i));
    return all;
}

/* An upper bound on a size. With `exact`, only a number that is the same at every call. */
static bool bound(const Application *a, const ModelExpr *expr, bool exact, uint64_t *result)
{
    uint64_t right;
    if (!expr)
        return false;
    switch (expr->kind) {
    case MODEL_CONSTANT:
    case MODEL_WORDS:
        *result = (uint64_t)expr->number * (expr->kind == MODEL_WORDS ? a->points->word : 1);
        break;
    case MODEL_ARGUMENT: {
        IrValue value = calls_argument(a->points, a->call, (uint32_t)expr->number).value;
        InstanceId instance = a->points->calls.items[a->call].instance;
        if (exact ? !ir_constant(a->points->program, value, (int64_t *)result)
                  : !instances_largest(a->points, instance, value, result))
            return false;
        break;
    }
    case MODEL_SUM:
    case MODEL_PRODUCT:
        /* Taking a constant from a name cannot raise it. */
        if (!exact && expr->kind == MODEL_SUM && expr->left->kind == MODEL_LOCAL &&
            expr->right->kind == MODEL_CONSTANT && expr->right->number < 0)
            return bound(a, expr->left, false, result);
        if (!bound(a, expr->left, exact, result) || !bound(a, expr->right, exact, &right))
            return false;
        *result = expr->kind == MODEL_SUM ? *result + right : *result * right;
        break;
    case MODEL_LOCAL:
        *result = a->local_bounds[expr->number];
        return !exact && *result;
    case MODEL_NUMBER:
        return !exact && expr->left && expr->left->kind == MODEL_CONSTANT &&
               expr->left->number >= 0 && bound(a, expr->right, false, result);
    case MODEL_MIN:
        return !exact &&
               (bound(a, expr->left, false, result) || bound(a, expr->right, false, result));
    default:
        return false;
    }
    return *result < PLACE_FAR;
}

/* Zero if unknown. */
static uint32_t size_of(const Application *a, const ModelExpr *expr)
{
    uint64_t size;
    return bound(a, expr, false, &size) ? (uint32_t)size : 0;
}

static void note_effect(const Application *a, Pointer address, bool write)
{
    if (address.node && a->call)
        vec_push(&a->points->effects, (Effect){a->call, address, write, false});
}

static Pointer load(const Application *a, Pointer address, uint32_t size)
{
    Node node = new_node(a);
    solver_load(a->points->solver, node, address, size, a->origin);
    note_effect(a, address, false);
    return (Pointer){node, 0};
}

static void store(const Application *a, Pointer address, uint32_t size, Pointer value)
{
    solver_store(a->points->solver, address, size, as_node(a, value), a->origin);
    note_effect(a, address, true);
}

static Pointer allocate(const Application *a, uint32_t size)
{
    Region region = objects_heap(a->points, a->call, a->model ? a->model->name : "library", size);
    Pointer block = {objects_address_node(a->points, region, a->origin), 0};
    return either(a, block, (Pointer){a->points->own_blocks, 0});
}

static Pointer sum(Application *a, const ModelExpr *expr)
{
    Pointer left = evaluate(a, expr->left);
    uint64_t bytes;
    if (bound(a, expr->right, true, &bytes))
        return pointer_moved(a->points, left, MOVE_STEP, (int64_t)bytes);
    return pointer_moved(a->points, left, MOVE_INDEX, 1);
}

static Pointer variable_address(Points *points, const char *name)
{
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(points->program, id);
        if (symbol->linkage != IR_STATIC &&
            g_str_equal(ir_text(points->program, symbol->link_name), name))
            return (Pointer){objects_symbol_node(points, symbol->alias ? symbol->alias : id), 0};
    }
    return (Pointer){0};
}

static Pointer call_back(Application *a, const ModelExpr *expr)
{
    g_autofree Operand *arguments = g_new0(Operand, expr->argument_count + 1);
    for (uint32_t i = 0; i < expr->argument_count; i++)
        arguments[i] = (Operand){as_node(a, evaluate(a, expr->arguments[i])), 1, 0};
    Call outer = a->points->calls.items[a->call];
    Call call = {outer.inst, outer.instance, .nesting = outer.nesting + 1,
                 .timing = MAX(outer.timing, expr->timing)};
    call.callee = as_node(a, evaluate(a, expr->left));
    call.result = (Operand){new_node(a), 1, 0};
    calls_add(a->points, call, arguments, expr->argument_count);
    return (Pointer){call.result.node, 0};
}

static Pointer evaluate(Application *a, const ModelExpr *expr)
{
    uint64_t stride;
    switch (expr ? expr->kind : MODEL_NUMBER) {
    case MODEL_ARGUMENT:
        return argument(a, (uint32_t)expr->number);
    case MODEL_REST:
        return arguments_from(a, (uint32_t)expr->number);
    case MODEL_LOCAL:
        return a->locals[expr->number];
    case MODEL_EITHER: {
        Pointer left = evaluate(a, expr->left);
        return either(a, left, evaluate(a, expr->right));
    }
    case MODEL_SUM:
        return sum(a, expr);
    case MODEL_CONSTANT:
        return expr->number ? token(a, TOKEN_MARK) : (Pointer){0};
    case MODEL_PARSED:
        /* One with bounds is a single character, which may be a byte that was output. */
        return expr->left ? (Pointer){a->points->published, 0} : token(a, TOKEN_NUMBER);
    case MODEL_INPUT:
        return (Pointer){a->points->published, 0};
    case MODEL_UNKNOWN:
        roots_share_functions(a->points);
        return token(a, CLOUD_UNKNOWN);
    case MODEL_MEMORY:
        return (Pointer){objects_memory_node(a->points, expr->memory), 0};
    case MODEL_FUNCTION:
        return (Pointer){objects_library_function_node(a->points, expr->name), 0};
    case MODEL_VARIABLE:
        return variable_address(a->points, expr->name);
    case MODEL_LOAD:
        return load(a, evaluate(a, expr->left), a->points->word);
    case MODEL_CONTENT:
        return load(a, evaluate(a, expr->left), size_of(a, expr->right));
    case MODEL_INSIDE:
        if (!bound(a, expr->right, true, &stride))
            stride = 1;
        return pointer_moved(a->points, evaluate(a, expr->left), MOVE_INDEX, (int64_t)stride);
    case MODEL_NEW:
    case MODEL_ZEROED:
        return allocate(a, size_of(a, expr->left));
    case MODEL_CALL:
        return call_back(a, expr);
    default:
        return (Pointer){0};
    }
}

/* ---- printf and scanf ---- */

static void convert(const Application *a, Pointer value, uint32_t effect)
{
    Points *points = a->points;
    if (effect & FORMAT_VALUE)
        solver_copy(points->solver, expose_node(points), value, a->origin);
    if (effect & FORMAT_READS)
        note_effect(a, value, false);
    if (effect & FORMAT_WRITES)
        note_effect(a, value, true);
    if (effect & FORMAT_ALLOCATES)
        store(a, value, points->word, allocate(a, 0));
}

static void scan_into(const Application *a, Pointer address, uint32_t effect)
{
    if (effect & FORMAT_WORD)
        store(a, address, 1, token(a, CLOUD_EXPOSED));
    else if (effect & FORMAT_WRITES)
        store(a, address, 0, token(a, TOKEN_NUMBER));
}

static bool parse_format(const Application *a, const ModelStatement *statement, IdVec *effects)
{
    if (statement->address->kind != MODEL_ARGUMENT)
        return false;
    IrValue value = calls_argument(a->points, a->call, (uint32_t)statement->address->number).value;
    g_autofree char *format = value ? ir_literal(a->points->program, value) : NULL;
    return format && format_parse(format, statement->kind == MODEL_SCAN, effects);
}

/* A va_list is either a pointer to the arguments or a pointer to a struct of such pointers. */
static Pointer listed_arguments(Application *a, const ModelExpr *list)
{
    Pointer address = evaluate(a, list);
    Pointer first = load(a, address, 0);
    note_effect(a, address, true);
    return either(a, first, load(a, first, 0));
}

static void format(Application *a, const ModelStatement *statement)
{
    bool scan = statement->kind == MODEL_SCAN;
    IdVec effects = {0};
    bool known = parse_format(a, statement, &effects) && statement->value->kind == MODEL_REST;
    note_effect(a, evaluate(a, statement->address), false);
    if (!known) {
        effects.count = 0;
        vec_push(&effects, scan ? FORMAT_ANY_SCAN : FORMAT_ANY_PRINT);
    }
    for (uint32_t i = 0; i < effects.count; i++) {
        Pointer value = known ? argument(a, (uint32_t)statement->value->number + i)
                        : statement->value->kind == MODEL_REST
                            ? evaluate(a, statement->value)
                            : listed_arguments(a, statement->value);
        convert(a, value, effects.items[i]);
        if (scan)
            scan_into(a, value, effects.items[i]);
    }
    vec_free(&effects);
}

/* ---- Statements ---- */

static void give_result(const Application *a, Pointer value)
{
    Operand result = a->points->calls.items[a->call].result;
    if (ir_inst(a->points->program, result.value)->class == IR_POINTER)
        value = pointer_moved(a->points, value, MOVE_AS_WORD, 0);
    for (uint32_t lane = 0; result.node && lane < result.lanes; lane++)
        solver_copy(a->points->solver, result.node + lane, value, a->origin);
}

/* The block whose address a new one may have. */
static Pointer former_block(Application *a, const ModelExpr *expr)
{
    expr = model_definition(a->model, expr);
    return expr->kind == MODEL_NEW ? evaluate(a, expr->right) : (Pointer){0};
}

static void run(Application *a, const ModelStatement *statement)
{
    Points *points = a->points;
    if (statement->kind == MODEL_PRINT || statement->kind == MODEL_SCAN) {
        format(a, statement);
        return;
    }
    Pointer address = evaluate(a, statement->address);
    Pointer value = evaluate(a, statement->value);
    switch (statement->kind) {
    case MODEL_RETURN:
        give_result(a, either(a, value, former_block(a, statement->value)));
        break;
    case MODEL_LET:
        a->locals[statement->local] = value;
        a->local_bounds[statement->local] = size_of(a, statement->value);
        break;
    case MODEL_STORE:
        store(a, address, points->word, value);
        break;
    case MODEL_WRITE:
        store(a, address, size_of(a, statement->size), value);
        break;
    case MODEL_COPY:
        solver_copy_memory(points->solver, address, value, size_of(a, statement->size), a->origin);
        note_effect(a, value, false);
        note_effect(a, address, true);
        break;
    case MODEL_READ:
        note_effect(a, address, false);
        break;
    case MODEL_FREE:
        solver_copy(points->solver, points->own_blocks, address, a->origin);
        if (address.node && a->call)
            vec_push(&points->effects, (Effect){a->call, address, true, true});
        break;
    case MODEL_OUTPUT:
        solver_copy(points->solver, points->published, value, a->origin);
        solver_copy(points->solver, expose_node(points), value, a->origin);
        break;
    case MODEL_ESCAPE:
        solver_copy(points->solver, escape_node(points), value, a->origin);
        break;
    default:
        break;
    }
}

static bool moves_data(const ModelStatement *statement)
{
    return statement->kind != MODEL_NEEDS && statement->kind != MODEL_EVENT &&
           !model_is_condition(statement);
}

static bool is_ruled_out(const Application *a, ModelGuard guard)
{
    IrValue value = guard.mask ? calls_argument(a->points, a->call, guard.argument).value : 0;
    int64_t bits;
    return value && ir_constant(a->points->program, value, &bits) &&
           guard.negated == (((uint64_t)bits & guard.mask) != 0);
}

void library_apply(Points *points, CallId call, const Model *model)
{
    g_autofree Pointer *locals = g_new0(Pointer, model->local_count + 1);
    g_autofree uint64_t *local_bounds = g_new0(uint64_t, model->local_count + 1);
    Application a = {points, call, points->calls.items[call].inst, model, locals, local_bounds};
    bool only_computes = true;
    for (uint32_t i = 0; i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (!moves_data(statement))
            continue;
        only_computes = false;
        if (!is_ruled_out(&a, statement->guard))
            run(&a, statement);
    }
    /* A function that only computes, as lround does, may hand back an address as a number. */
    if (only_computes && model->parameter_count)
        give_result(&a, token(&a, TOKEN_NUMBER));
}

void library_replace(Points *points, IrSymbolId replacement, const Model *model)
{
    if (!points->own_blocks)
        points->own_blocks = solver_add_nodes(points->solver, 1);
    Operand blocks = {points->own_blocks, 1, 0};
    Operand arguments[] = {{objects_symbol_node(points, replacement), 1, 0}, blocks};
    Call call = {.result = blocks};
    library_apply(points, calls_add(points, call, arguments, G_N_ELEMENTS(arguments)), model);
}

Pointer library_value(Points *points, const ModelExpr *expr)
{
    return evaluate(&(Application){.points = points}, expr);
}
