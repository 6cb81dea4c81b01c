/* Addresses, aggregates, intrinsics and assembly. */
#include "lower_support.h"

static void only_inner_member_arrays_have_a_size(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL, "struct S { int first[4]; int one[1]; int n; int last[3]; };\n"
                       "struct __attribute__((aligned(64))) P { int n; int padded[4]; };\n"
                       "union U { int a[4]; char c; };\n"
                       "void f(struct S *s, struct P *p, union U *u, int i) {\n"
                       "  s->first[i] = s->one[0] = s->last[0] = p->padded[0] = u->a[0] = 0; }");
    assert_int_equal(count_ops(program, IR_OFFSET, 0), 4);
    for (unsigned i = 0; i < 3; i++)
        assert_int_equal(nth_op(program, IR_OFFSET, i)->detail, IR_OPEN_EXTENT);
    const IrInst *index = nth_op(program, IR_INDEX, 0);
    assert_int_equal(index->number, 4);
    assert_int_equal(input(program, index, 0)->number, 0);
    assert_int_equal(input(program, index, 0)->detail, 16);
}

static void steps_differ_from_members(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_text("target datalayout = \"e-p:32:32\"\n"
                   "%struct.S = type { i32, i32 }\n"
                   "define ptr @f(ptr %p, i64 %i) {\n"
                   "  %a = getelementptr %struct.S, ptr %p, i32 -2, i32 1\n"
                   "  %b = getelementptr i8, ptr %a, i64 %i\n"
                   "  %c = getelementptr %struct.S, ptr %b, i32 0, i32 0\n"
                   "  store ptr %c, ptr inttoptr (i64 4096 to ptr)\n"
                   "  ret ptr %c }");
    const IrInst *index = input(program, nth_op(program, IR_RETURN, 0), 0);
    assert_int_equal(index->flags, IR_BYTEWISE);
    assert_int_equal(input(program, index, 1)->op, IR_TRUNC);
    const IrInst *member = input(program, index, 0);
    assert_int_equal(member->number, 4);
    assert_int_equal(member->flags, 0);
    assert_int_equal(input(program, member, 0)->number, -16);
    assert_int_equal(input(program, member, 0)->flags, IR_STEP);
    const IrInst *device = input(program, nth_op(program, IR_STORE, 0), 0);
    assert_int_equal(device->op, IR_CONST);
    assert_int_equal(device->number, 4096);
}

static void constants_are_computed_where_they_are_needed(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_text("@g = global [4 x i32] zeroinitializer\n"
                   "define { i64, ptr } @f(i1 %c, ptr %out) {\n"
                   "  br i1 %c, label %a, label %b\n"
                   "a: br label %b\n"
                   "b: %p = phi ptr [null, %0], [getelementptr (i32, ptr @g, i64 2), %a]\n"
                   "  store i128 -1, ptr %p\n"
                   "  store i128 18446744073709551616, ptr %out\n"
                   "  ret { i64, ptr } { i64 0, ptr @g } }");
    assert_int_equal(nth_op(program, IR_OFFSET, 0)->block, 2);
    assert_int_equal(input(program, nth_op(program, IR_STORE, 0), 1)->number, -1);
    assert_int_equal(input(program, nth_op(program, IR_STORE, 1), 1)->op, IR_ANY);
    const IrInst *pair = input(program, nth_op(program, IR_RETURN, 0), 0);
    assert_int_equal(pair->op, IR_INSERT);
    assert_int_equal(pair->number, 8);
    assert_int_equal(input(program, pair, 1)->op, IR_ADDRESS);
}

static void pairs_are_taken_apart(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL, "int f(int *p, int a) { int sum;\n"
                       "  __atomic_fetch_add(p, 1, 5);\n"
                       "  __atomic_compare_exchange_n(p, &a, 2, 1, 5, 5);\n"
                       "  return __builtin_add_overflow(a, 1, &sum) ? 0 : sum; }");
    assert_int_equal(count_ops(program, IR_EXTRACT, 0), 0);
    assert_int_equal(nth_op(program, IR_EXCHANGE, 0)->detail, IR_ADD);
    assert_int_equal(count_ops(program, IR_CAS, IR_ACCESS | IR_ATOMIC), 1);
    assert_int_equal(input(program, nth_op(program, IR_BRANCH, 0), 0)->op, IR_OPAQUE);
    assert_int_equal(nth_op(program, IR_ADD, 0)->flags, 0);
}

static void vectors_are_bytes(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_text(
        "declare <2 x i64> @llvm.masked.gather.v2i64.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i64>)\n"
        "define i64 @f(<2 x ptr> %p, <2 x i1> %m) {\n"
        "  %v = call <2 x i64> @llvm.masked.gather.v2i64.v2p0(<2 x ptr> %p, i32 8, <2 x i1> %m,\n"
        "                                                     <2 x i64> poison)\n"
        "  %w = add <2 x i64> %v, %v\n"
        "  %x = extractelement <2 x i64> %w, i32 1\n"
        "  ret i64 %x }");
    assert_int_equal(count_ops(program, IR_LOAD, IR_PARTIAL | IR_ACCESS), 1);
    const IrInst *lane = nth_op(program, IR_EXTRACT, 0);
    assert_int_equal(lane->number, 8);
    assert_int_equal(input(program, lane, 0)->op, IR_OPAQUE);
    assert_int_equal(input(program, lane, 0)->class, IR_BYTES);
    assert_int_equal(program->symbols.count, 2);
}

static void assembly_lists_what_it_can_reach(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(USUAL, "int counter;\n"
                                                  "int f(int *p) {\n"
                                                  "  __asm__(\"\" : \"+r\"(p));\n"
                                                  "  __asm__(\" \" ::: \"memory\");\n"
                                                  "  __asm__(\"incl counter(%rip)\");\n"
                                                  "  __asm__ goto(\"jmp %l0\" :::: out);\n"
                                                  "  return 0; out: return 1; }");
    assert_int_equal(nth_op(program, IR_ASM, 0)->flags, IR_BLANK);
    assert_int_equal(nth_op(program, IR_ASM, 1)->flags, IR_BLANK | IR_CLOBBERS);
    const IrInst *increment = nth_op(program, IR_ASM, 2);
    assert_int_equal(increment->flags, IR_CLOBBERS);
    assert_ptr_equal(ir_symbol(program, input(program, increment, 0)->detail),
                     symbol_named(program, "counter"));
    assert_int_equal(ir_block(program, increment->block)->successors.count, 2);
}

static void builtins_become_plain_operations(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL, "struct Big { long a[5]; }; void print(int, ...);\n"
                       "void f(void **buffer, struct Big *big, long n) {\n"
                       "  __builtin_prefetch(big);\n"
                       "  if (__builtin_expect(n, 7)) print(0, *big);\n"
                       "  if (!__builtin_setjmp(buffer)) __builtin_longjmp(buffer, 1); }");
    assert_int_equal(count_ops(program, IR_ASM, 0), 1); /* The frame that setjmp saves. */
    assert_int_equal(nth_op(program, IR_EXPECT, 0)->number, 7);
    const IrInst *argument = input(program, nth_op(program, IR_CALL, 0), 2);
    assert_int_equal(argument->op, IR_LOAD);
    assert_int_equal(ir_size(argument), 40);
    assert_int_equal(count_ops(program, IR_CALL, IR_RETURNS_TWICE), 1);
    assert_true(symbol_named(program, "_longjmp")->flags & IR_SYMBOL_NORETURN);
}

static void everyday_arithmetic_is_not_opaque(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program = lower_c(
        USUAL, "double f(double a, int n) { return __builtin_fabs(a) * a + __builtin_abs(n); }");
    assert_int_equal(count_ops(program, IR_OPAQUE, 0), 0);
    assert_int_equal(count_ops(program, IR_SUB, IR_SIGNED), 1);
    const IrInst *product = input(program, nth_op(program, IR_FADD, 0), 0);
    assert_int_equal(product->flags, IR_FUSED);
    assert_int_equal(input(program, product, 0)->op, IR_SELECT);
}

static void a_naked_function_returns_what_its_assembly_makes(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL, "__attribute__((naked)) int *f(int *p) { __asm__(\"ret\"); }");
    const IrInst *result = input(program, nth_op(program, IR_RETURN, 0), 0);
    assert_int_equal(result->op, IR_ASM);
    assert_int_equal(input(program, result, 0)->op, IR_PARAM);
}

static void the_machines_own_pointers_lead_to_unknown_memory(void **state)
{
    (void)state;
    g_autoptr(IrProgram) program =
        lower_c(USUAL, "void *f(void) { return __builtin_thread_pointer(); }\n"
                       "void *g(void) { return __builtin_frame_address(0); }");
    assert_int_equal(input(program, nth_op(program, IR_RETURN, 1), 0)->op, IR_ASM);
    assert_int_equal(input(program, nth_op(program, IR_RETURN, 0), 0)->op, IR_ASM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_inner_member_arrays_have_a_size),
        cmocka_unit_test(steps_differ_from_members),
        cmocka_unit_test(constants_are_computed_where_they_are_needed),
        cmocka_unit_test(pairs_are_taken_apart),
        cmocka_unit_test(vectors_are_bytes),
        cmocka_unit_test(assembly_lists_what_it_can_reach),
        cmocka_unit_test(builtins_become_plain_operations),
        cmocka_unit_test(everyday_arithmetic_is_not_opaque),
        cmocka_unit_test(a_naked_function_returns_what_its_assembly_makes),
        cmocka_unit_test(the_machines_own_pointers_lead_to_unknown_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
