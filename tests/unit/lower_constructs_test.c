/* All of GNU C lowers to a valid program, whatever the target, dialect and optimisation. */
#include "lower_support.h"

static void lower_constructs(const char *flags, uint32_t pointer_size, bool big_endian)
{
    g_autofree char *source = NULL;
    assert_true(g_file_get_contents("unit/lower_constructs.inc", &source, NULL, NULL));
    g_autofree char *all_flags = g_strconcat("-Wno-everything ", flags, NULL);
    g_autoptr(IrProgram) program = lower_c(all_flags, source);
    assert_int_equal(program->pointer_size, pointer_size);
    assert_int_equal(program->big_endian, big_endian);
    assert_true(symbol_named(program, "computed_goto")->function);
    assert_int_equal(symbol_named(program, "flexible")->size, 3 * pointer_size);
    assert_int_equal(symbol_named(program, "flexible")->relocations.count, 2);
}

static void on_each_target(void **state)
{
    (void)state;
    lower_constructs(UNOPTIMISED "--target=arm-none-eabi", 4, false);
    lower_constructs(UNOPTIMISED "--target=aarch64-linux-gnu", 8, false);
    lower_constructs(UNOPTIMISED "--target=i386-linux-gnu", 4, false);
    lower_constructs(UNOPTIMISED "--target=mips-linux-gnu", 4, true);
    lower_constructs(UNOPTIMISED "--target=powerpc64-linux-gnu", 8, true);
}

static void in_each_dialect(void **state)
{
    (void)state;
    lower_constructs(USUAL "-std=c89", 8, false);
    lower_constructs(USUAL "-std=gnu17", 8, false);
    lower_constructs(USUAL "-std=c23", 8, false);
}

static void optimised_or_not(void **state)
{
    (void)state;
    lower_constructs(HOST "-O0", 8, false);
    lower_constructs(HOST "-O2 -g -S", 8, false);
    lower_constructs(HOST "-O3 -fexceptions -march=skylake-avx512", 8, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_each_target),
        cmocka_unit_test(in_each_dialect),
        cmocka_unit_test(optimised_or_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
