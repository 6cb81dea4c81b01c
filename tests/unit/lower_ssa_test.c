/* Promotion, the tagging of accesses, and the shape of the control-flow graph. */
#include "lower_support.h"

static void undefined_stays_in_a_phi(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(USUAL, "int f(int c) {\n"
                                                  "  int x;\n"
                                                  "  if (c) x = 1;\n"
                                                  "  return x;\n"
                                                  "}");
    assert_int_equal(count_ops(program, IR_SLOT, 0), 0);
    assert_int_equal(count_ops(program, IR_PHI, 0), 1);
    const IrInst *phi = input(program, nth_op(program, IR_RETURN, 0), 0);
    assert_int_equal(phi->op, IR_PHI);
    assert_string_equal(variable_of(program, phi), "x");
    assert_int_equal(phi->position.line, 4);
    assert_int_equal(input(program, phi, 0)->op, IR_UNDEF);
    assert_string_equal(variable_of(program, input(program, phi, 0)), "x");
    assert_int_equal(input(program, phi, 1)->op, IR_ASSIGN);
    assert_int_equal(input(program, phi, 1)->position.line, 3);
    assert_int_equal(variable_named(program, "c")->parameter, 1);
    assert_int_equal(variable_named(program, "x")->parameter, 0);
}

static void each_iteration_starts_undefined(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL, "void g(int); void f(void) { for (;;) { int x; g(x); x = 1; } }");
    assert_int_equal(count_ops(program, IR_PHI, 0), 0);
    assert_int_equal(input(program, nth_op(program, IR_CALL, 0), 1)->op, IR_UNDEF);
}

static void only_uses_of_pointers_are_accesses(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(
        USUAL, "struct S { long a[9]; } g; _Thread_local int t;\n"
               "struct S f(struct S s, struct S *q, int i, void (*call)(void)) {\n"
               "  int x, *p = &x; *p = 1; x = t; g.a[i] = s.a[i]; call(); g = *q; return s; }");
    assert_int_equal(count_ops(program, IR_STORE, 0), 3);
    assert_int_equal(count_ops(program, IR_STORE, IR_ACCESS), 1);
    assert_true(nth_op(program, IR_STORE, 0)->flags & IR_ACCESS);
    assert_int_equal(count_ops(program, IR_LOAD, IR_ACCESS), 0);
    assert_int_equal(count_ops(program, IR_CALL, IR_ACCESS), 1);
    assert_int_equal(count_ops(program, IR_COPY, IR_ACCESS), 0);
    assert_int_equal(count_ops(program, IR_COPY, IR_ACCESS_FROM), 1);
    const IrInst *copy = ir_inst(program, variable_named(program, "s")->slot);
    assert_true(copy->flags & IR_BY_VALUE);
    assert_int_equal(copy->origin, 1);
}

static void passing_a_struct_reads_it(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(USUAL, "struct S { long a[9]; } s; void g(struct S);\n"
                                                  "void f(struct S *p) { g(*p); g(s); }");
    assert_int_equal(count_ops(program, IR_COPY, 0), 1);
    const IrInst *copy = nth_op(program, IR_COPY, 0);
    assert_int_equal(copy->flags, IR_ACCESS_FROM);
    assert_int_equal(input(program, copy, 2)->number, 72);
    assert_ptr_equal(input(program, copy, 0), input(program, nth_op(program, IR_CALL, 0), 1));
}

static void va_arg_is_no_access(void **state)
{
    (void)state;
    static const struct {
        const char *flags;
        int64_t size;
        uint32_t words;
    } targets[] = {
        {USUAL, 24, 6},
        {UNOPTIMISED "--target=aarch64-linux-gnu", 32, 7},
        {UNOPTIMISED "--target=arm-none-eabi", 4, 1},
        {UNOPTIMISED "--target=i386-linux-gnu", 4, 1},
        {UNOPTIMISED "--target=powerpc-linux-gnu", 12, 6},
        {UNOPTIMISED "--target=s390x-linux-gnu", 32, 12},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(IrProgram) program = lower_c(
            targets[i].flags,
            "#include <stdarg.h>\n"
            "double next(va_list list) { return va_arg(list, double); }\n"
            "int f(int n, ...) { va_list list; va_start(list, n); return *va_arg(list, int *); }");
        assert_int_equal(count_ops(program, IR_LOAD, IR_ACCESS), 1);
        assert_int_equal(count_ops(program, IR_STORE, IR_ACCESS), 0);
        const IrInst *start = nth_op(program, IR_VA_START, 0);
        assert_int_equal(start->number, targets[i].size);
        assert_int_equal(start->number, input(program, start, 0)->number);
        assert_int_equal(start->detail, targets[i].words);
    }
}

static void some_variables_stay_in_memory(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(
        USUAL "-fno-builtin",
        "int _setjmp(void *);\n"
        "int f(void *buffer) { int kept = 1; _setjmp(buffer); return kept; }\n"
        "int g(void) { volatile int shared = 1; union { long l; char c; } part; part.l = 1;\n"
        "  union { long l; void *p; } whole; whole.l = 1; return shared + part.c + !whole.p; }");
    assert_int_equal(count_ops(program, IR_CALL, IR_RETURNS_TWICE), 1);
    assert_true(variable_named(program, "kept")->slot);
    assert_true(variable_named(program, "shared")->slot);
    assert_true(variable_named(program, "part")->slot);
    assert_false(variable_named(program, "whole")->slot);
    assert_int_equal(nth_op(program, IR_BITCAST, 0)->class, IR_POINTER);
}

static void exits_of_a_scope_stay_apart(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(USUAL, "int g(int *);\n"
                                                  "int f(void) { int r = 0;\n"
                                                  "  for (;;) { int x;\n"
                                                  "    { int y;\n"
                                                  "      if (g(&y)) { r = 1; continue; }\n"
                                                  "      if (g(&x)) { r = 2; break; } }\n"
                                                  "    r = 3; }\n"
                                                  "  return r; }");
    assert_int_equal(count_ops(program, IR_SWITCH, 0), 0);
    assert_int_equal(count_ops(program, IR_CALL, 0), 2);
    assert_int_equal(count_ops(program, IR_DEAD, 0), 6);
    const IrInst *result = input(program, nth_op(program, IR_RETURN, 0), 0);
    assert_int_equal(result->op, IR_ASSIGN);
    assert_int_equal(input(program, result, 0)->number, 2);
}

static void cleanup_calls_are_not_copied(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(
        USUAL "-fexceptions", "int g(void); void done(int *);\n"
                              "int f(void) { for (;;) { int x __attribute__((cleanup(done)));\n"
                              "  if (g()) break; } return 1; }");
    unsigned cleanups = 0;
    for (unsigned i = 0; i < count_ops(program, IR_CALL, 0); i++)
        cleanups += ir_symbol(program, ir_direct_callee(program, nth_op(program, IR_CALL, i))) ==
                    symbol_named(program, "done");
    assert_int_equal(cleanups, 2); /* One for the normal exits, and one for unwinding. */
    assert_int_equal(count_ops(program, IR_SWITCH, 0), 1);
    assert_int_equal(count_ops(program, IR_RETURN, 0), 2);
}

static void edges_are_listed_once(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_text("declare void @llvm.trap()\n"
                   "define i32 @f(i32 %x, i1 %c) {\n"
                   "  switch i32 %x, label %a [i32 1, label %b i32 -2, label %b i32 3, label %a]\n"
                   "b: %p = phi i32 [1, %0], [1, %0], [%y, %a], [%y, %a], [4, %dead]\n"
                   "  ret i32 %p\n"
                   "dead: br label %b\n"
                   "a: %y = add i32 %x, 1\n"
                   "  br i1 %c, label %b, label %b\n"
                   "}\n"
                   "define void @g() { call void @llvm.trap()\n ret void }");
    assert_int_equal(ir_function(program, 1)->blocks.count, 3);
    assert_int_equal(count_ops(program, IR_BRANCH, 0), 0);
    assert_int_equal(nth_op(program, IR_PHI, 0)->operands.count, 2);
    const IrInst *choice = nth_op(program, IR_SWITCH, 0);
    const IrCase *cases = &program->cases.items[choice->detail];
    assert_int_equal(choice->number, 3);
    assert_int_equal(cases[1].value, -2);
    assert_int_equal(cases[1].successor, 1);
    assert_int_equal(cases[2].successor, 0);
    assert_int_equal(ir_block(program, 3)->origin, 2);
    assert_int_equal(ir_block(program, 3)->dominator, 1);
    assert_int_equal(count_ops(program, IR_UNREACHABLE, 0), 1);
}

static void optimised_variables_keep_their_names(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(HOST "-g -O2", "int f(int a, int b) { int sum = a + b; return sum * a; }");
    const IrInst *assign = nth_op(program, IR_ASSIGN, 2);
    assert_string_equal(variable_of(program, assign), "sum");
    assert_int_equal(input(program, assign, 0)->op, IR_ADD);
    assert_int_equal(variable_named(program, "b")->parameter, 2);
}

static void names_stand_in_for_debug_information(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(HOST "-fno-discard-value-names",
                "int f(int a) { static int n; int x = a; if (a) return n; return x; }");
    assert_int_equal(ir_function(program, 1)->variables.count, 2);
    assert_int_equal(variable_named(program, "a")->parameter, 1);
    assert_string_equal(variable_of(program, nth_op(program, IR_ASSIGN, 1)), "x");
    assert_ptr_equal(ir_symbol(program, symbol_named(program, "n")->owner),
                     symbol_named(program, "f"));
    IrPosition position = nth_op(program, IR_RETURN, 0)->position;
    assert_string_equal(ir_text(program, program->files.items[position.file].path), "input");
    assert_int_equal(position.line, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(undefined_stays_in_a_phi),
        cmocka_unit_test(each_iteration_starts_undefined),
        cmocka_unit_test(only_uses_of_pointers_are_accesses),
        cmocka_unit_test(passing_a_struct_reads_it),
        cmocka_unit_test(va_arg_is_no_access),
        cmocka_unit_test(some_variables_stay_in_memory),
        cmocka_unit_test(exits_of_a_scope_stay_apart),
        cmocka_unit_test(cleanup_calls_are_not_copied),
        cmocka_unit_test(edges_are_listed_once),
        cmocka_unit_test(optimised_variables_keep_their_names),
        cmocka_unit_test(names_stand_in_for_debug_information),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
