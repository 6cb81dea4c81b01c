/* The verifier, on which the other tests of lowering rely, finds each kind of flaw. */
#include "lower_support.h"

static int lower_diamond(void **state)
{
    *state = lower_text("@p = global ptr @f\n"
                        "define i32 @f(i1 %c, i32 %n) {\n"
                        "  br i1 %c, label %a, label %b\n"
                        "a: %x = add i32 %n, 1\n"
                        "  br label %join\n"
                        "b: %y = mul i32 %n, 3\n"
                        "  br label %join\n"
                        "join: %z = phi i32 [%x, %a], [%y, %b]\n"
                        "  ret i32 %z }");
    return 0;
}

static int free_program(void **state)
{
    ir_program_free(*state);
    return 0;
}

static IrInst *first_op(IrProgram *program, IrOp op)
{
    return (IrInst *)nth_op(program, op, 0);
}

/* Sets a field, expects the flaw, and puts the field back. */
static void expect_flaw(IrProgram *program, uint32_t *field, uint32_t value, const char *flaw)
{
    uint32_t before = *field;
    *field = value;
    g_autoptr(GError) error = NULL;
    assert_false(ir_verify(program, &error));
    if (!strstr(error->message, flaw))
        fail_msg("expected '%s', not '%s'", flaw, error->message);
    *field = before;
    assert_true(ir_verify(program, NULL));
}

static void ids_stay_in_range(void **state)
{
    IrProgram *program = *state;
    IrInst *add = first_op(program, IR_ADD);
    expect_flaw(program, &add->operands.first, UINT32_MAX, "out of range");
    expect_flaw(program, &add->position.file, 0, "out of range");
    expect_flaw(program, &program->operands.items[add->operands.first], 99, "not in its function");
    expect_flaw(program, &program->relocations.items[1].target, 99, "relocation");
    expect_flaw(program, &program->symbols.items[1].function, 0, "body is missing");
}

static void the_graph_is_consistent(void **state)
{
    IrProgram *program = *state;
    IrInst *phi = first_op(program, IR_PHI);
    IrBlock *join = &program->blocks.items[phi->block];
    expect_flaw(program, &join->dominator, 2, "not the immediate one");
    expect_flaw(program, &join->predecessors.count, 1, "does not list it");
    expect_flaw(program, &phi->operands.count, 1, "one operand per predecessor");
}

static void values_dominate_their_uses(void **state)
{
    IrProgram *program = *state;
    IrValue *incoming = &program->operands.items[first_op(program, IR_PHI)->operands.first];
    IrValue *result = &program->operands.items[first_op(program, IR_RETURN)->operands.first];
    expect_flaw(program, &incoming[0], incoming[1], "does not dominate");
    expect_flaw(program, result, incoming[0], "does not dominate");
}

static void operands_suit_their_operations(void **state)
{
    IrProgram *program = *state;
    expect_flaw(program, &first_op(program, IR_ADD)->bits, 64, "do not suit");
    expect_flaw(program, &first_op(program, IR_MUL)->operands.count, 1, "do not suit");
    expect_flaw(program, &first_op(program, IR_PARAM)->bits, 8, "do not suit");
    expect_flaw(program, &program->functions.items[1].result_bits, 16, "do not suit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_stay_in_range),
        cmocka_unit_test(the_graph_is_consistent),
        cmocka_unit_test(values_dominate_their_uses),
        cmocka_unit_test(operands_suit_their_operations),
    };
    return cmocka_run_group_tests(tests, lower_diamond, free_program);
}
