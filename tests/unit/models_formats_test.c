/* What printf and scanf formats are taken to say. */
#include "models/formats.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static void print_conversions_have_their_parts(void **state)
{
    (void)state;
    FormatPlan plan;
    assert_true(format_plan("100%% %+08.3ld:%*.*s%m%#hhx.\n", false, &plan));
    const FormatConversion *all = plan.conversions.items;
    assert_int_equal(plan.conversions.count, 4);
    assert_true(all[0].before == 5 && all[0].letter == 'd' && all[0].flags == FORMAT_SIGNED);
    assert_true(all[0].width == 8 && all[0].precision == 3 && all[0].words == 1);
    assert_true(all[1].width == FORMAT_STAR && all[1].precision == FORMAT_STAR);
    assert_true(all[1].argument == 3 && all[2].argument == FORMAT_ABSENT);
    assert_true(all[3].argument == 4 && all[3].bytes == 1 && all[3].flags == FORMAT_ALTERNATE);
    assert_true(plan.after == 2 && plan.argument_count == 5);
    vec_free(&plan.conversions);
}

static void scan_conversions_have_their_sizes(void **state)
{
    (void)state;
    FormatPlan plan;
    assert_true(format_plan("%15s %*d %[]%] %c %lf %ms", true, &plan));
    const FormatConversion *all = plan.conversions.items;
    const uint32_t bytes[] = {15, 4, 0, 1, 8, 0};
    assert_int_equal(plan.conversions.count, G_N_ELEMENTS(bytes));
    for (size_t i = 0; i < G_N_ELEMENTS(bytes); i++)
        assert_int_equal(all[i].bytes, bytes[i]);
    assert_true(all[1].suppressed && all[2].argument == 1);
    assert_true(all[5].words == 1 && (all[5].effects & FORMAT_ALLOCATES));
    vec_free(&plan.conversions);
}

static void odd_formats_are_refused(void **state)
{
    (void)state;
    const char *formats[] = {"%", "%1$d", "%l", "%y", "%[abc", "%[^"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(formats); i++) {
        FormatPlan plan;
        assert_false(format_plan(formats[i / 2], i % 2, &plan));
        vec_free(&plan.conversions);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(print_conversions_have_their_parts),
        cmocka_unit_test(scan_conversions_have_their_sizes),
        cmocka_unit_test(odd_formats_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
