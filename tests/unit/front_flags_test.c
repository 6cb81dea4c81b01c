/* Which of a compiler's flags reach clang. */
#include "front/flags.h"

#include <setjmp.h>

#include <cmocka.h>

static Flags parse(const char *command)
{
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    Flags flags = {0};
    assert_true(flags_add_command(&flags, words, "/", NULL));
    return flags;
}

static void assert_words(const GPtrArray *words, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", (const char *)words->pdata[i]);
    assert_string_equal(text->str, expected);
}

static void assert_kept(const char *command, const char *expected)
{
    g_auto(Flags) flags = parse(command);
    assert_words(flags.kept, expected);
}

static void meaning_stays(G_GNUC_UNUSED void **state)
{
    assert_kept("cc -DA=1 -D B -I inc -isystem -odd -std=gnu99 -m32 -fwrapv -funsigned-char a.c",
                "-DA=1 -D B -I inc -isystem -odd -std=gnu99 -m32 -fwrapv -funsigned-char");
    assert_kept("cc -std=iso9899:2024 -pthread -fno-common", "-std=c23 -pthread -fno-common");
}

static void the_rest_goes(G_GNUC_UNUSED void **state)
{
    assert_kept("cc -c a.c -o a.o -MD -MT a.o -MF a.d -MQ -Dnot -O3 -flto=auto -ggdb3 -Werror "
                "-pedantic-errors -fsanitize=address --coverage -fplugin=x.so --param a=1 "
                "-ffile-prefix-map=/a=/b -Xlinker -Ino -save-temps -DKEPT",
                "-DKEPT");
}

static void wrapped_flags_are_sorted_too(G_GNUC_UNUSED void **state)
{
    assert_kept("cc -Wp,-MMD,a.d,-DA -Xpreprocessor -DB", "-DA -DB");
    assert_kept("cc -Xclang -load -Xclang x.so -Xclang -include-pch -Xclang a.pch -Xclang -O2 "
                "-Xclang -include -Xclang a.h -include b.h",
                "-Xclang -include -Xclang a.h -Xclang -include -Xclang b.h");
}

static void the_compiler_names_the_target(G_GNUC_UNUSED void **state)
{
    assert_kept("env A=1 /bin/ccache /none/arm-none-eabi-gcc -mthumb",
                "--target=arm-none-eabi -fshort-enums -mthumb");
    assert_kept("/none/aarch64-linux-gnu-gcc-12", "--target=aarch64-linux-gnu");
    assert_kept("/none/avr-gcc", "--target=avr");
    assert_kept("musl-gcc", "");
    assert_kept("clang-19", "");
}

static void language_and_output_are_read(G_GNUC_UNUSED void **state)
{
    g_auto(Flags) by_name = parse("g++ -oa.o");
    assert_string_equal(by_name.language, "c++");
    assert_string_equal(by_name.output, "a.o");
    g_auto(Flags) by_flag = parse("g++ -x c -o b.o");
    assert_string_equal(by_flag.language, "c");
    assert_string_equal(by_flag.output, "b.o");
}

static void only_blamed_flags_are_dropped(G_GNUC_UNUSED void **state)
{
    g_auto(Flags) flags = parse("cc -fone -ftwo -ftoo -mabi=x -march=y -std=c77 -fthree");
    g_autoptr(GPtrArray) rejected = g_ptr_array_new_with_free_func(g_free);
    const char *diagnostics = "clang: error: unknown argument: '-fone'\n"
                              "clang: error: unknown argument '-ftwo'; did you mean '-ftoo'?\n"
                              "clang: error: unsupported option '-mabi=' for target 'x86_64'\n"
                              "error: unknown target CPU 'y'\n"
                              "error: invalid value 'c77' in '-std=c77'\n"
                              "a.c:1:2: error: unknown argument '-fthree'\n";
    assert_true(flags_drop_rejected(flags.kept, diagnostics, rejected));
    assert_words(rejected, "-fone -ftwo -mabi=x -march=y");
    assert_words(flags.kept, "-ftoo -std=c77 -fthree");
    assert_false(flags_drop_rejected(flags.kept, diagnostics, rejected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meaning_stays),
        cmocka_unit_test(the_rest_goes),
        cmocka_unit_test(wrapped_flags_are_sorted_too),
        cmocka_unit_test(the_compiler_names_the_target),
        cmocka_unit_test(language_and_output_are_read),
        cmocka_unit_test(only_blamed_flags_are_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
