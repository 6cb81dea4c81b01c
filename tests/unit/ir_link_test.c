/* Linking and storing, on units that are built by hand. */
#include "ir/link.h"
#include "ir/store.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static IrText add_text(IrProgram *unit, const char *text)
{
    IrText start = unit->text.count;
    for (size_t i = 0; i <= strlen(text); i++)
        vec_push(&unit->text, text[i]);
    return start;
}

/* File 1 is its own, and file 2 a header that all units share. */
static IrProgram *new_unit(const char *path)
{
    IrProgram *unit = ir_program_new();
    unit->pointer_size = 8;
    unit->triple = add_text(unit, "wide");
    vec_push(&unit->files, (IrFile){.path = add_text(unit, path)});
    vec_push(&unit->files, (IrFile){.path = add_text(unit, "/shared.h")});
    return unit;
}

static IrSymbolId add_symbol(IrProgram *unit, const char *name, IrSymbol symbol)
{
    symbol.name = symbol.link_name = add_text(unit, name);
    symbol.position = (IrPosition){.file = 2, .line = 1};
    vec_push(&unit->symbols, symbol);
    return unit->symbols.count - 1;
}

/* The body stores the address of `used` in a variable called as the file is, jumps to a second
 * block, and returns the variable. */
static void add_body(IrProgram *unit, IrSymbolId symbol, IrSymbolId used)
{
    IrValue first = unit->insts.count;
    IrBlockId block = unit->blocks.count;
    IrFunctionId function = unit->functions.count;
    IrVariableId variable = unit->variables.count;
    uint32_t operand = unit->operands.count;
    uint32_t edge = unit->edges.count;
    vec_push(&unit->variables, (IrVariable){.name = unit->files.items[1].path});
    vec_push(&unit->operands, first);
    vec_push(&unit->operands, first + 1);
    vec_push(&unit->edges, block + 1);
    vec_push(&unit->edges, block);
    vec_push(&unit->insts,
             (IrInst){.op = IR_ADDRESS, .detail = used, .block = block, .position.file = 1});
    vec_push(
        &unit->insts,
        (IrInst){.op = IR_ASSIGN, .operands = {operand, 1}, .detail = variable, .block = block});
    vec_push(&unit->insts, (IrInst){.op = IR_JUMP, .block = block});
    vec_push(&unit->insts,
             (IrInst){.op = IR_RETURN, .operands = {operand + 1, 1}, .block = block + 1});
    vec_push(&unit->blocks,
             (IrBlock){.function = function, .insts = {first, 3}, .successors = {edge, 1}});
    vec_push(&unit->blocks, (IrBlock){.function = function,
                                      .insts = {first + 3, 1},
                                      .predecessors = {edge + 1, 1},
                                      .dominator = block});
    vec_push(&unit->functions, (IrFunction){.symbol = symbol,
                                            .blocks = {block, 2},
                                            .insts = {first, 4},
                                            .variables = {variable, 1}});
    unit->symbols.items[symbol].function = function;
    unit->symbols.items[symbol].flags |= IR_SYMBOL_FUNCTION;
}

static IrSymbolId add_function(IrProgram *unit, const char *name, IrLinkage linkage,
                               IrSymbolId used)
{
    IrSymbolId symbol = add_symbol(unit, name, (IrSymbol){.linkage = linkage});
    add_body(unit, symbol, used ? used : symbol);
    return symbol;
}

static IrProgram *link_two(IrProgram *a, IrProgram *b, GError **error)
{
    return ir_link((IrProgram *[]){a, b}, (const char *[]){"a.c", "b.c"}, 2, error);
}

static unsigned count_named(const IrProgram *program, const char *name)
{
    unsigned count = 0;
    for (IrSymbolId id = 1; id < program->symbols.count; id++)
        count += g_str_equal(ir_text(program, ir_symbol(program, id)->name), name);
    return count;
}

static const IrSymbol *named(const IrProgram *program, const char *name)
{
    assert_int_equal(count_named(program, name), 1);
    const IrSymbol *symbol = program->symbols.items;
    while (!g_str_equal(ir_text(program, symbol->name), name))
        symbol++;
    return symbol;
}

/* Follows every reference that add_body made, checks that it leads into `file`, and returns the
 * symbol whose address the function returns. */
static const IrSymbol *used_by(const IrProgram *program, const IrSymbol *symbol, const char *file)
{
    const IrFunction *function = ir_function(program, symbol->function);
    assert_ptr_equal(ir_symbol(program, function->symbol), symbol);
    assert_int_equal(function->unit, symbol->unit);
    const IrBlock *entry = ir_block(program, function->blocks.first);
    const IrBlock *last = ir_block(program, program->edges.items[entry->successors.first]);
    assert_int_equal(last->dominator, function->blocks.first);
    assert_int_equal(program->edges.items[last->predecessors.first], function->blocks.first);
    assert_int_equal(ir_function_of(program, last->insts.first), symbol->function);
    const IrInst *assign =
        ir_inst(program, ir_operand(program, ir_inst(program, last->insts.first), 0));
    assert_int_equal(assign->detail, function->variables.first);
    assert_string_equal(ir_text(program, program->variables.items[assign->detail].name), file);
    assert_int_equal(ir_operand(program, assign, 0), function->insts.first);
    const IrInst *address = ir_inst(program, function->insts.first);
    assert_string_equal(ir_text(program, program->files.items[address->position.file].path), file);
    return ir_symbol(program, address->detail);
}

static void declarations_reach_definitions_and_statics_stay_apart(G_GNUC_UNUSED void **state)
{
    IrProgram *a = new_unit("/a.c");
    IrProgram *b = new_unit("/b.c");
    add_symbol(a, "own", (IrSymbol){.linkage = IR_STATIC});
    add_function(a, "f", IR_STRONG, add_symbol(a, "g", (IrSymbol){.flags = IR_SYMBOL_SYSTEM}));
    add_function(b, "g", IR_STRONG, add_symbol(b, "own", (IrSymbol){.linkage = IR_STATIC}));
    g_autoptr(IrProgram) program = link_two(a, b, NULL);
    const IrSymbol *g = named(program, "g");
    assert_ptr_equal(used_by(program, named(program, "f"), "/a.c"), g);
    assert_int_equal(g->flags, IR_SYMBOL_FUNCTION);
    assert_int_equal(used_by(program, g, "/b.c")->unit, 1);
    assert_int_equal(count_named(program, "own"), 2);
    assert_int_equal(program->files.count, 4);
    assert_int_equal(g->position.file, named(program, "f")->position.file);
}

static void a_losing_body_takes_its_static_locals_along(G_GNUC_UNUSED void **state)
{
    for (IrLinkage loser = IR_INLINE; loser <= IR_WEAK; loser++) {
        IrProgram *a = new_unit("/a.c");
        IrProgram *b = new_unit("/b.c");
        IrSymbolId f = add_symbol(a, "f", (IrSymbol){.linkage = loser});
        add_body(a, f, add_symbol(a, "calls", (IrSymbol){.linkage = IR_STATIC, .owner = f}));
        add_function(a, "user", IR_STRONG, f);
        add_function(b, "f", IR_STRONG, 0);
        g_autoptr(IrProgram) program = link_two(a, b, NULL);
        assert_ptr_equal(used_by(program, named(program, "user"), "/a.c"), named(program, "f"));
        assert_ptr_equal(used_by(program, named(program, "f"), "/b.c"), named(program, "f"));
        assert_int_equal(count_named(program, "calls"), 0);
        assert_int_equal(program->functions.count, 3);
        assert_int_equal(program->insts.count, 9);
    }
}

static void a_static_local_that_was_inlined_elsewhere_stays(G_GNUC_UNUSED void **state)
{
    IrProgram *a = new_unit("/a.c");
    IrProgram *b = new_unit("/b.c");
    IrSymbolId f = add_function(a, "f", IR_INLINE, 0);
    add_function(a, "user", IR_STRONG,
                 add_symbol(a, "table", (IrSymbol){.linkage = IR_STATIC, .owner = f}));
    add_function(b, "f", IR_STRONG, 0);
    g_autoptr(IrProgram) program = link_two(a, b, NULL);
    assert_ptr_equal(used_by(program, named(program, "user"), "/a.c"), named(program, "table"));
    assert_ptr_equal(ir_symbol(program, named(program, "table")->owner), named(program, "f"));
}

static void an_inline_body_serves_where_there_is_no_other(G_GNUC_UNUSED void **state)
{
    IrProgram *a = new_unit("/a.c");
    IrProgram *b = new_unit("/b.c");
    add_function(a, "user", IR_STRONG, add_symbol(a, "f", (IrSymbol){0}));
    add_function(b, "f", IR_INLINE, 0);
    g_autoptr(IrProgram) program = link_two(a, b, NULL);
    const IrSymbol *f = used_by(program, named(program, "user"), "/a.c");
    assert_ptr_equal(used_by(program, f, "/b.c"), f);
}

static void tentative_definitions_merge(G_GNUC_UNUSED void **state)
{
    IrProgram *a = new_unit("/a.c");
    IrProgram *b = new_unit("/b.c");
    add_symbol(a, "larger", (IrSymbol){.linkage = IR_TENTATIVE, .size = 4});
    add_symbol(b, "larger", (IrSymbol){.linkage = IR_TENTATIVE, .size = 40});
    add_symbol(a, "set", (IrSymbol){.linkage = IR_TENTATIVE});
    add_symbol(b, "set", (IrSymbol){.linkage = IR_STRONG});
    add_symbol(a, "weak", (IrSymbol){.linkage = IR_WEAK});
    add_symbol(b, "weak", (IrSymbol){.linkage = IR_TENTATIVE});
    g_autoptr(IrProgram) program = link_two(a, b, NULL);
    assert_int_equal(named(program, "larger")->size, 40);
    assert_int_equal(named(program, "set")->linkage, IR_STRONG);
    assert_int_equal(named(program, "weak")->linkage, IR_TENTATIVE);
}

static void flags_merge(G_GNUC_UNUSED void **state)
{
    IrProgram *a = new_unit("/a.c");
    IrProgram *b = new_unit("/b.c");
    add_symbol(a, "maybe", (IrSymbol){.flags = IR_SYMBOL_OPTIONAL});
    add_symbol(b, "maybe", (IrSymbol){.flags = IR_SYMBOL_OPTIONAL});
    add_symbol(a, "surely", (IrSymbol){.flags = IR_SYMBOL_OPTIONAL});
    add_symbol(b, "surely", (IrSymbol){.flags = IR_SYMBOL_SYSTEM});
    add_symbol(a, "setup",
               (IrSymbol){.linkage = IR_WEAK, .flags = IR_SYMBOL_CONSTRUCTOR, .priority = 7});
    add_symbol(b, "setup", (IrSymbol){.linkage = IR_STRONG});
    g_autoptr(IrProgram) program = link_two(a, b, NULL);
    assert_int_equal(named(program, "maybe")->flags, IR_SYMBOL_OPTIONAL);
    assert_int_equal(named(program, "surely")->flags, IR_SYMBOL_SYSTEM);
    assert_int_equal(named(program, "setup")->flags, IR_SYMBOL_CONSTRUCTOR);
    assert_int_equal(named(program, "setup")->priority, 7);
}

static void an_alias_keeps_the_body_of_its_own_unit(G_GNUC_UNUSED void **state)
{
    IrProgram *a = new_unit("/a.c");
    IrProgram *b = new_unit("/b.c");
    IrSymbolId fallback = add_function(a, "handler", IR_WEAK, 0);
    add_symbol(a, "other", (IrSymbol){.linkage = IR_WEAK, .alias = fallback});
    IrSymbolId other = add_symbol(b, "other", (IrSymbol){0});
    add_function(b, "handler", IR_STRONG, 0);
    add_function(b, "user", IR_STRONG, other);
    vec_push(&b->relocations, (IrRelocation){.target = other});
    add_symbol(b, "table", (IrSymbol){.linkage = IR_STRONG, .relocations = {1, 1}});
    g_autoptr(IrProgram) program = link_two(a, b, NULL);
    const IrSymbol *target = used_by(program, named(program, "user"), "/b.c");
    assert_int_equal(target->linkage, IR_STATIC);
    assert_int_equal(used_by(program, target, "/a.c")->linkage, IR_STRONG);
    uint32_t word = named(program, "table")->relocations.first;
    assert_ptr_equal(ir_symbol(program, program->relocations.items[word].target), target);
    assert_ptr_equal(ir_symbol(program, named(program, "other")->alias), target);
}

static void two_strong_definitions_name_both_files(G_GNUC_UNUSED void **state)
{
    IrProgram *a = new_unit("/a.c");
    IrProgram *b = new_unit("/b.c");
    add_function(a, "f", IR_STRONG, 0);
    add_function(b, "f", IR_STRONG, 0);
    g_autoptr(GError) error = NULL;
    assert_null(link_two(a, b, &error));
    assert_string_equal(error->message, "'f' is defined in both a.c and b.c");
}

static void targets_must_agree(G_GNUC_UNUSED void **state)
{
    IrProgram *b = new_unit("/b.c");
    b->pointer_size = 4;
    b->triple = add_text(b, "narrow");
    g_autoptr(GError) error = NULL;
    assert_null(link_two(new_unit("/a.c"), b, &error));
    assert_string_equal(error->message, "a.c is compiled for wide, but b.c for narrow");
}

static void a_stored_unit_comes_back_whole_or_not_at_all(G_GNUC_UNUSED void **state)
{
    g_autoptr(IrProgram) unit = new_unit("/a.c");
    add_function(unit, "f", IR_STRONG, 0);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&bytes, &size);
    assert_true(ir_write(unit, to));
    assert_int_equal(fclose(to), 0);
    for (size_t length = 1; length <= size; length++) {
        FILE *from = fmemopen(bytes, length, "r");
        g_autoptr(IrProgram) copy = ir_read(from);
        assert_int_equal(fclose(from), 0);
        assert_int_equal(copy != NULL, length == size);
        if (copy)
            assert_ptr_equal(used_by(copy, named(copy, "f"), "/a.c"), named(copy, "f"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_reach_definitions_and_statics_stay_apart),
        cmocka_unit_test(a_losing_body_takes_its_static_locals_along),
        cmocka_unit_test(a_static_local_that_was_inlined_elsewhere_stays),
        cmocka_unit_test(an_inline_body_serves_where_there_is_no_other),
        cmocka_unit_test(tentative_definitions_merge),
        cmocka_unit_test(flags_merge),
        cmocka_unit_test(an_alias_keeps_the_body_of_its_own_unit),
        cmocka_unit_test(two_strong_definitions_name_both_files),
        cmocka_unit_test(targets_must_agree),
        cmocka_unit_test(a_stored_unit_comes_back_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
