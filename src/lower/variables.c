/* The local variables of a function, from its debug notes or else from LLVM's names. */
#include "ir/cfg.h"
#include "lower/body.h"

#include <string.h>

typedef struct {
    Body *body;
    LLVMMetadataRef subprogram;
    uint32_t parameter_count, parameters_seen;
    Map copies;    /* Numbers the places where code was inlined. */
    Map nodes;     /* Numbers the debug nodes of variables. */
    Map variables; /* By those two numbers. */
} Locals;

static IrVariableId add_variable(Body *body, IrVariable variable)
{
    vec_push(&body->unit->program->variables, variable);
    return body->unit->program->variables.count - 1;
}

/* ---- With debug information ---- */

static uint32_t number_of(Map *numbers, LLVMMetadataRef node)
{
    uint32_t number = map_get(numbers, address_key(node));
    if (!number) {
        number = numbers->count + 1;
        map_put(numbers, address_key(node), number);
    }
    return number;
}

/* LLVM-C does not tell which variables are parameters, but clang describes those first. */
static IrVariableId declare(Locals *locals, LLVMMetadataRef node, LLVMMetadataRef inlined_at)
{
    Unit *unit = locals->body->unit;
    if (!node || LLVMGetMetadataKind(node) != LLVMDILocalVariableMetadataKind)
        return 0;
    uint64_t key = map_key(number_of(&locals->copies, inlined_at), number_of(&locals->nodes, node));
    IrVariableId id = map_get(&locals->variables, key);
    if (id)
        return id;
    IrVariable variable = source_variable(unit, node);
    if (g_str_has_prefix(ir_text(unit->program, variable.name), "__vla_expr"))
        return 0;
    LLVMMetadataRef scope = LLVMDIVariableGetScope(node);
    variable.scope = source_scope(unit, scope);
    if (!inlined_at && scope == locals->subprogram &&
        locals->parameters_seen < locals->parameter_count)
        variable.parameter = ++locals->parameters_seen;
    id = add_variable(locals->body, variable);
    map_put(&locals->variables, key, id);
    return id;
}

/* The optimiser may reorder notes, but it keeps a list of the variables in the source's order. */
static void declare_parameters(Locals *locals)
{
    Unit *unit = locals->body->unit;
    LLVMMetadataRef type = source_child(unit, locals->subprogram, DI_SUBPROGRAM_TYPE);
    unsigned count = 0;
    g_autofree LLVMMetadataRef *types =
        source_list(unit, source_child(unit, type, DI_TYPE_BASE), &count);
    for (unsigned i = 1; i < count; i++)
        locals->parameter_count += types[i] != NULL;
    g_autofree LLVMMetadataRef *kept =
        source_list(unit, source_child(unit, locals->subprogram, DI_SUBPROGRAM_LOCALS), &count);
    for (unsigned i = 0; i < count && locals->parameters_seen < locals->parameter_count; i++)
        declare(locals, kept[i], NULL);
}

static bool describes_whole(const Body *body, const DebugNote *note)
{
    return note->value && note->expression == body->unit->empty_expression;
}

/* A variable has one home and a home one variable, though the optimiser may say otherwise. */
static void settle(Body *body, const DebugNote *note, IrVariableId id, Map *settled)
{
    IrPosition *position = &body->unit->program->variables.items[id].position;
    if (!position->column && note->location &&
        LLVMDILocationGetLine(note->location) == position->line)
        position->column = LLVMDILocationGetColumn(note->location);
    if (!describes_whole(body, note) || map_get(settled, id) ||
        map_get(&body->homes, address_key(note->value)))
        return;
    map_put(&body->homes, address_key(note->value), id);
    map_put(settled, id, true);
}

static void declare_noted(Body *body)
{
    Locals locals = {.body = body, .subprogram = LLVMGetSubprogram(body->function)};
    Map settled = {0};
    declare_parameters(&locals);
    VEC_EACH(note, &body->notes) {
        LLVMMetadataRef inlined_at =
            note->location ? LLVMDILocationGetInlinedAt(note->location) : NULL;
        IrVariableId id = declare(&locals, note->variable, inlined_at);
        vec_push(&body->note_variables, id);
        if (id && note->is_address)
            settle(body, note, id, &settled);
    }
    map_free(&settled);
    map_free(&locals.copies);
    map_free(&locals.nodes);
    map_free(&locals.variables);
}

void variables_follow_note(Body *body, uint32_t note_index)
{
    const DebugNote *note = &body->notes.items[note_index];
    IrVariableId id = body->note_variables.items[note_index];
    /* An undefined value here means that the optimiser lost track, not that the program did. */
    if (!id || note->is_address || !describes_whole(body, note) || LLVMIsUndef(note->value) ||
        map_get(&body->second_results, address_key(note->value)))
        return;
    IrValue value = LLVMIsAConstant(note->value) ? lower_value(body, note->value).value
                                                 : find_value(body, note->value).value;
    /* Nothing makes a note come after its value. */
    if (!value || !cfg_dominates(&body->draft, inst_at(body, value)->block, body->here.block))
        return;
    IrInst *source = inst_at(body, value);
    if (source->op == IR_PHI && !source->detail && source->block == body->here.block)
        source->detail = id;
    IrValue assign = emit(body, IR_ASSIGN, shape_at(body, value), value);
    inst_at(body, assign)->detail = id;
}

/* ---- Without ---- */

/* Clang's names for its own slots; LLVM appends digits to tell equal names apart. */
static bool is_temporary(const char *name, size_t length)
{
    static const char *const names[] = {"retval", "tmp", "coerce", "saved_stack", "__vla_expr"};
    if (!length || memchr(name, '.', length) || memchr(name, '-', length))
        return true;
    while (length && g_ascii_isdigit(name[length - 1]))
        length--;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
            return true;
    return false;
}

static void declare_named(Body *body, LLVMValueRef home, const Map *parameters)
{
    const char *name = value_name(home);
    size_t length = strlen(name);
    if (g_str_has_suffix(name, ".addr"))
        length -= strlen(".addr");
    if (is_temporary(name, length))
        return;
    IrVariable variable = {.scope = body->root_scope, .position = body->start};
    variable.name = unit_text(body->unit, name, length);
    variable.parameter = map_get(parameters, variable.name);
    map_put(&body->homes, address_key(home), add_variable(body, variable));
}

static void declare_by_names(Body *body)
{
    const AttributeKinds *kinds = &body->unit->attributes;
    Map parameters = {0};
    uint32_t number = 0;
    for (unsigned i = 0; i < LLVMCountParams(body->function); i++) {
        if (LLVMGetEnumAttributeAtIndex(body->function, i + 1, kinds->struct_return))
            continue;
        LLVMValueRef parameter = LLVMGetParam(body->function, i);
        const char *name = value_name(parameter);
        /* A small struct arrives in pieces such as "s.coerce0" and "s.coerce1". */
        IrText text = unit_text(body->unit, name, strcspn(name, "."));
        if (!text || !map_get(&parameters, text))
            map_put(&parameters, text, ++number);
        if (LLVMGetEnumAttributeAtIndex(body->function, i + 1, kinds->by_value))
            declare_named(body, parameter, &parameters);
    }
    LLVMValueRef inst = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(body->function));
    for (; inst; inst = LLVMGetNextInstruction(inst))
        if (LLVMIsAAllocaInst(inst))
            declare_named(body, inst, &parameters);
    map_free(&parameters);
}

void variables_declare(Body *body)
{
    uint32_t first = body->unit->program->variables.count;
    if (body->notes.count)
        declare_noted(body);
    else
        declare_by_names(body);
    body->result.variables = (IrRange){first, body->unit->program->variables.count - first};
}
