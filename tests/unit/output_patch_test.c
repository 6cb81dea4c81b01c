/* Patches of random texts: each leads from the old text to the new, with the fewest changes. */
#include "output/patch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    LONGEST = 40
};

static char *patch_of(const char *name, const char *before, const char *after)
{
    g_autoptr(GBytes) a = g_bytes_new_static(before, strlen(before));
    g_autoptr(GBytes) b = g_bytes_new_static(after, strlen(after));
    Text text = {g_string_new(NULL), false};
    patch_add(&text, name, a, b);
    return g_string_free(text.bytes, false);
}

/* Every line is one letter. */
static char *random_text(GRand *dice, int lines, int letters)
{
    GString *text = g_string_new(NULL);
    while (lines--)
        g_string_append_printf(text, "%c\n", 'a' + g_rand_int_range(dice, 0, letters));
    return g_string_free(text, false);
}

/* Returns how many lines it adds and removes. */
static size_t check_patch(const char *before, const char *after)
{
    g_autofree char *patch = patch_of("f", before, after);
    g_auto(GStrv) lines = g_strsplit(patch, "\n", -1);
    g_autoptr(GString) result = g_string_new(NULL);
    const char *at = before;
    size_t changes = 0;
    for (char **line = lines + (*patch ? 2 : 0); *line && **line; line++) {
        if (**line == '@') {
            const char *start = before + (2 * MAX(strtol(*line + 4, NULL, 10) - 1, 0));
            assert_true(start >= at);
            g_string_append_len(result, at, start - at);
            at = start;
            continue;
        }
        changes += **line != ' ';
        if (**line != '-')
            g_string_append_printf(result, "%s\n", *line + 1);
        if (**line != '+') {
            assert_int_equal(*at, (*line)[1]);
            at += 2;
        }
    }
    g_string_append(result, at);
    assert_string_equal(result->str, after);
    return changes;
}

static size_t fewest_changes(const char *a, const char *b)
{
    size_t common[LONGEST + 1][LONGEST + 1] = {0};
    size_t n = strlen(a) / 2;
    size_t m = strlen(b) / 2;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < m; j++)
            common[i + 1][j + 1] =
                a[2 * i] == b[2 * j] ? common[i][j] + 1 : MAX(common[i][j + 1], common[i + 1][j]);
    return n + m - (2 * common[n][m]);
}

static void random_patches_are_shortest(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        int letters = g_rand_int_range(dice, 1, 9);
        g_autofree char *a = random_text(dice, g_rand_int_range(dice, 0, LONGEST), letters);
        g_autofree char *b = random_text(dice, g_rand_int_range(dice, 0, LONGEST), letters);
        assert_int_equal(check_patch(a, b), fewest_changes(a, b));
    }
}

static void texts_too_different_to_search_get_a_right_patch(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    g_autofree char *a = random_text(dice, 12000, 26);
    g_autofree char *b = random_text(dice, 9000, 26);
    assert_in_range(check_patch(a, b), 3000, 16000);
}

static void line_ends_and_odd_names_are_kept(G_GNUC_UNUSED void **state)
{
    g_autofree char *patch = patch_of("a \"b\".c", "x\r\ny", "z\r\ny");
    assert_string_equal(patch, "--- \"a/a \\\"b\\\".c\"\t\n+++ \"b/a \\\"b\\\".c\"\t\n"
                               "@@ -1,2 +1,2 @@\n-x\r\n+z\r\n y\n\\ No newline at end of file\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_patches_are_shortest),
        cmocka_unit_test(texts_too_different_to_search_get_a_right_patch),
        cmocka_unit_test(line_ends_and_odd_names_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
