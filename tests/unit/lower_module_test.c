/* Symbols, initial values, types, and input that cannot be lowered. */
#include "lower_support.h"

static void assert_image(const IrProgram *program, const char *name, const char *bytes, size_t size)
{
    IrRange range = symbol_named(program, name)->bytes;
    assert_int_equal(range.count, size);
    assert_memory_equal(program->bytes.items + range.first, bytes, size);
}

static const IrType *type_at(const IrProgram *program, IrTypeId id)
{
    return &program->types.items[id];
}

static void linkage_is_kept(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL "-fcommon",
                "int tentative; int strong = 1; __attribute__((weak)) int weak = 1;\n"
                "extern int optional __attribute__((weak));\n"
                "extern int other __attribute__((alias(\"strong\")));\n"
                "int renamed __asm__(\"label\") = 1;\n"
                "inline int shared(void) { return 1; }\n"
                "int f(void) { { static int local; return local + optional + shared(); } }");
    assert_int_equal(symbol_named(program, "tentative")->linkage, IR_TENTATIVE);
    assert_int_equal(symbol_named(program, "weak")->linkage, IR_WEAK);
    assert_int_equal(symbol_named(program, "shared")->linkage, IR_INLINE);
    assert_int_equal(symbol_named(program, "optional")->linkage, IR_DECLARED);
    assert_int_equal(symbol_named(program, "optional")->flags, IR_SYMBOL_OPTIONAL);
    assert_string_equal(ir_text(program, symbol_named(program, "renamed")->link_name), "label");
    assert_ptr_equal(ir_symbol(program, symbol_named(program, "other")->alias),
                     symbol_named(program, "strong"));
    assert_ptr_equal(ir_symbol(program, symbol_named(program, "local")->owner),
                     symbol_named(program, "f"));
}

static void hidden_entries_are_marked(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(
        USUAL,
        "__attribute__((constructor(200))) void early(void) {}\n"
        "void late(void) {} void named(void) {}\n"
        "__attribute__((section(\".fini_array.00300\"), used)) static void (*entry)(void) = late;\n"
        "__asm__(\".quad named\");\n"
        "static void *pick(void) { return late; }\n"
        "void chosen(int) __attribute__((ifunc(\"pick\")));");
    assert_true(symbol_named(program, "early")->flags & IR_SYMBOL_CONSTRUCTOR);
    assert_int_equal(symbol_named(program, "early")->priority, 200);
    assert_true(symbol_named(program, "late")->flags & IR_SYMBOL_DESTRUCTOR);
    assert_int_equal(symbol_named(program, "late")->priority, 300);
    assert_true(symbol_named(program, "entry")->flags & IR_SYMBOL_KEPT);
    assert_true(symbol_named(program, "named")->flags & IR_SYMBOL_KEPT);
    assert_true(symbol_named(program, "pick")->flags & IR_SYMBOL_RESOLVER);
    const IrInst *call = nth_op(program, IR_CALL, 1);
    assert_int_equal(ir_block(program, call->block)->function,
                     symbol_named(program, "chosen")->function);
    assert_ptr_equal(input(program, call, 0), nth_op(program, IR_CALL, 0));
    assert_int_equal(input(program, call, 1)->op, IR_PARAM);
}

static void bytes_are_in_the_targets_order(void **state)
{
    (void)state;
    const char *source = "short pair[9] = {0x0102, 0x0304}; float one = 1; __int128 wide = -258;";
    g_autoptr(IrProgram) little = lower_c(USUAL, source);
    assert_image(little, "pair", "\2\1\4\3", 4);
    assert_int_equal(symbol_named(little, "pair")->size, 18);
    assert_image(little, "one", "\0\0\x80\x3f", 4);
    g_autoptr(IrProgram) big = lower_c(UNOPTIMISED "--target=s390x-linux-gnu", source);
    assert_true(big->big_endian);
    assert_image(big, "pair", "\1\2\3\4", 4);
    assert_image(big, "one", "\x3f\x80", 2);
    assert_image(big, "wide", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xfe",
                 16);
}

static void addresses_become_relocations(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(UNOPTIMISED "--target=arm-none-eabi",
                "int a[4]; struct { int n; void *p; long q; void *r; const char *s; }\n"
                "  table = {1, &a[2], (long)a + 1, (void *)0x4000, \"text\"};");
    IrRange range = symbol_named(program, "table")->relocations;
    const IrRelocation *words = &program->relocations.items[range.first];
    const int64_t addends[] = {8, 1, 0x4000, 0};
    assert_int_equal(range.count, 4);
    for (unsigned i = 0; i < 4; i++) {
        assert_int_equal(words[i].offset, 4 + (4 * i));
        assert_int_equal(words[i].addend, addends[i]);
        assert_true(words[i].exact);
    }
    assert_ptr_equal(ir_symbol(program, words[1].target), symbol_named(program, "a"));
    assert_int_equal(words[2].target, 0);
    assert_true(ir_symbol(program, words[3].target)->flags & IR_SYMBOL_STRING);
}

static void relative_tables_are_not_exact(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_text(
        "@a = constant i8 1\n"
        "@table = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @a to i64),\n"
        "                                i64 ptrtoint (ptr @table to i64)) to i32)]");
    IrRange range = symbol_named(program, "table")->relocations;
    const IrRelocation *entry = &program->relocations.items[range.first];
    assert_int_equal(range.count, 1);
    assert_ptr_equal(ir_symbol(program, entry->target), symbol_named(program, "a"));
    assert_int_equal(entry->size, 4);
    assert_false(entry->exact);
}

static void types_have_members_and_dimensions(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL, "typedef struct Node { struct Node *restrict next; unsigned bits : 3;\n"
                       "  short grid[2][5]; } Node; Node head;");
    const IrType *name = type_at(program, symbol_named(program, "head")->type);
    assert_int_equal(name->kind, IR_TYPE_TYPEDEF);
    assert_int_equal(name->size, 32);
    const IrMember *members = &program->members.items[type_at(program, name->base)->members.first];
    assert_int_equal(type_at(program, members[0].type)->base, name->base);
    assert_int_equal(members[1].bit_offset, 64);
    assert_int_equal(members[1].bit_size, 3);
    assert_int_equal(type_at(program, members[1].type)->kind, IR_TYPE_UNSIGNED);
    const IrType *row = type_at(program, type_at(program, members[2].type)->base);
    assert_int_equal(row->size, 10);
    assert_int_equal(type_at(program, row->base)->kind, IR_TYPE_SIGNED);
}

static void system_headers_are_recognised(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(UNOPTIMISED, "#include <stdio.h>\n"
                             "int own(void);\n"
                             "int f(void) { return getchar() + own() + fflush(0); }");
    assert_true(symbol_named(program, "fflush")->flags & IR_SYMBOL_SYSTEM);
    assert_false(symbol_named(program, "own")->flags & IR_SYMBOL_SYSTEM);
}

static void text_may_be_saved_on_windows(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_text("\xEF\xBB\xBF@a = global i8 7\r\n; caf\xE9\r\n");
    assert_image(program, "a", "\7", 1);
}

static void assert_refused(const char *content, gssize length, const char *message)
{
    g_autofree char *path = write_temporary("lower-XXXXXX", content, length);
    g_autoptr(GError) error = NULL;
    assert_null(lower_file(path, "input", &error));
    g_unlink(path);
    if (!g_str_has_prefix(error->message, message) || strchr(error->message, '\n'))
        fail_msg("the message is: %s", error->message);
}

static void bad_input_gets_one_line(void **state)
{
    (void)state;
    g_autofree char *path = compile(USUAL, "int f(void) { return 1; }");
    g_autofree char *bitcode = NULL;
    gsize length = 0;
    assert_true(g_file_get_contents(path, &bitcode, &length, NULL));
    g_unlink(path);
    assert_refused(bitcode, (gssize)length / 8 * 4, "input: the bitcode is damaged");
    assert_refused("", 0, "input: the file is empty");
    assert_refused("\nint main(void) {}", -1, "input:2:1: error: ");
    assert_refused("define i8 @f() { %a = add i8 %a, 1\n ret i8 %a }", -1,
                   "input: invalid LLVM IR");
    assert_refused("define void @f(<vscale x 2 x i8> %v) { ret void }", -1,
                   "input: cannot be analysed: scalable vectors");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linkage_is_kept),
        cmocka_unit_test(hidden_entries_are_marked),
        cmocka_unit_test(bytes_are_in_the_targets_order),
        cmocka_unit_test(addresses_become_relocations),
        cmocka_unit_test(relative_tables_are_not_exact),
        cmocka_unit_test(types_have_members_and_dimensions),
        cmocka_unit_test(system_headers_are_recognised),
        cmocka_unit_test(text_may_be_saved_on_windows),
        cmocka_unit_test(bad_input_gets_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
