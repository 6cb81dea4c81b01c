/* The text format: what a file means, and what a wrong one is told. */
#include "models/parser.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The message, or null if the text is accepted. */
static char *parse_bytes(Models *models, const char *text, size_t size)
{
    g_autoptr(GError) error = NULL;
    bool accepted = models_parse(models, &(ModelFile){"my.model", text, size}, &error);
    assert_true(accepted == !error);
    return error ? g_strdup(error->message) : NULL;
}

static void parse(Models *models, const char *text)
{
    g_autofree char *message = parse_bytes(models, text, strlen(text));
    if (message)
        fail_msg("%s", message);
}

static void assert_leaf(const ModelExpr *expr, ModelExprKind kind, int64_t number)
{
    assert_int_equal(expr->kind, kind);
    assert_int_equal(expr->number, number);
}

static void statements_become_trees(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    parse(models, "function grow, enlarge(old, count, ...)\n"
                  "    let block = new(count * 0x10 + words(2))\n"
                  "    copy block[count] = old\n"
                  "    *(block + -8) = ...\n"
                  "    write old\n"
                  "    later (*old)(block, number(-1, count))\n"
                  "    runs_callbacks\n"
                  "    synchronizes\n"
                  "    return block | null\n");
    const Model *model = models_function(models, "enlarge");
    assert_string_equal(model->name, "enlarge");
    assert_ptr_equal(model->statements, models_function(models, "grow")->statements);
    assert_int_equal(model->parameter_count, 2);
    assert_int_equal(model->local_count, 1);
    assert_true(model->variadic);
    assert_int_equal(model->flags, MODEL_RUNS_CALLBACKS | MODEL_SYNCHRONIZES);

    ModelStatementKind kinds[] = {MODEL_LET,   MODEL_COPY, MODEL_STORE,
                                  MODEL_WRITE, MODEL_DO,   MODEL_RETURN};
    const ModelStatement *statements = model->statements;
    assert_int_equal(model->statement_count, G_N_ELEMENTS(kinds));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        assert_int_equal(statements[i].kind, kinds[i]);

    const ModelExpr *size = statements[0].value->left;
    assert_int_equal(size->kind, MODEL_SUM);
    assert_int_equal(size->left->kind, MODEL_PRODUCT);
    assert_leaf(size->left->right, MODEL_CONSTANT, 16);
    assert_leaf(size->right, MODEL_WORDS, 2);
    assert_leaf(statements[1].address, MODEL_LOCAL, 0);
    assert_leaf(statements[1].size, MODEL_ARGUMENT, 1);
    assert_leaf(statements[1].value, MODEL_ARGUMENT, 0);
    assert_leaf(statements[2].address->right, MODEL_CONSTANT, -8);
    assert_leaf(statements[2].value, MODEL_REST, 2);
    assert_null(statements[3].size);
    assert_int_equal(statements[3].value->kind, MODEL_NUMBER);

    const ModelExpr *call = statements[4].value;
    assert_int_equal(call->timing, MODEL_LATER);
    assert_int_equal(call->left->kind, MODEL_LOAD);
    assert_int_equal(call->argument_count, 2);
    assert_leaf(call->arguments[1]->left, MODEL_CONSTANT, -1);
    assert_leaf(statements[5].value->right, MODEL_CONSTANT, 0);
}

static void parameters_hide_the_words_of_the_language(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    parse(models, "function f(input, length, call)\n read input[length]\n call call(call)\n");
    const ModelStatement *statements = models_function(models, "f")->statements;
    assert_leaf(statements[0].address, MODEL_ARGUMENT, 0);
    assert_leaf(statements[0].size, MODEL_ARGUMENT, 1);
    assert_leaf(statements[1].value->left, MODEL_ARGUMENT, 2);
}

static void a_later_file_replaces_models_and_keeps_memory(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    const ModelMemory *file = models_memory(models, "FILE");
    parse(models, "function malloc(size)\n"
                  "variable current holds &pool\n"
                  "memory pool, FILE holds &pool\n"
                  "interrupt on_*_irq,\n    timer?\n");
    assert_int_equal(models_function(models, "malloc")->statement_count, 0);
    assert_ptr_equal(models_memory(models, "FILE"), file);
    assert_ptr_equal(file->holds->memory, models_memory(models, "pool"));
    assert_ptr_equal(models_variable(models, "current")->holds->memory, file->holds->memory);
    assert_true(models_is_interrupt(models, "on_uart_irq"));
    assert_true(models_is_interrupt(models, "timer2"));
    assert_false(models_is_interrupt(models, "timer"));
}

static void the_way_a_file_was_saved_does_not_matter(void **state)
{
    (void)state;
    const char *texts[] = {
        "version 1\nfunction f,\n    g(p)\n    return p\n",
        "\357\273\277function f,\r\n g(p) # caf\xE9\r\n\r\n# note\r\n\treturn p\r\n",
        "\n\nfunction f, g(p)\r  return p",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Models) models = models_new();
        parse(models, "");
        parse(models, texts[i]);
        assert_int_equal(models_function(models, "g")->statement_count, 1);
        assert_leaf(models_function(models, "f")->statements[0].value, MODEL_ARGUMENT, 0);
    }
}

static void cases_are_numbered_and_each_returns(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    parse(models, "function f(a, b, size)\n"
                  "    read string a | b[size]\n"
                  "    case\n"
                  "        let count = number(1, size)\n"
                  "        surely write string a[count]\n"
                  "        return count\n"
                  "    case failure\n"
                  "        unless size = 0\n"
                  "        let count = min(size, 4)\n"
                  "        event unlock b\n");
    const Model *model = models_function(models, "f");
    const ModelStatement *statements = model->statements;
    const uint32_t alternatives[] = {0, 0, 1, 1, 1, 2, 2, 2, 2};
    assert_int_equal(model->case_count, 2);
    assert_int_equal(model->failures, 2);
    assert_int_equal(model->statement_count, G_N_ELEMENTS(alternatives));
    for (size_t i = 0; i < G_N_ELEMENTS(alternatives); i++)
        assert_int_equal(statements[i].alternative, alternatives[i]);
    assert_leaf(statements[1].address, MODEL_ARGUMENT, 1);
    assert_leaf(statements[1].size, MODEL_ARGUMENT, 2);
    assert_true(statements[1].text && !statements[1].sure);
    assert_true(statements[3].text && statements[3].sure);
    assert_int_equal(model_definition(model, statements[4].value)->kind, MODEL_NUMBER);
    assert_string_equal(statements[7].name, "unlock");
    assert_int_equal(statements[8].kind, MODEL_RETURN);
}

static void newer_words_stay_free_as_names(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    parse(models, "version 1\nfunction f(string, min, case, surely)\n"
                  "    read string[min]\n    write case | surely\n");
    const Model *model = models_function(models, "f");
    assert_int_equal(model->statement_count, 2);
    assert_false(model->statements[0].text);
    assert_leaf(model->statements[0].address, MODEL_ARGUMENT, 0);
    assert_leaf(model->statements[0].size, MODEL_ARGUMENT, 1);
}

static void assert_refused(const char *text, size_t size, const char *pattern)
{
    g_autoptr(Models) models = models_new();
    g_autofree char *message = parse_bytes(models, text, size);
    if (!message || !g_pattern_match_simple(pattern, message))
        fail_msg("wanted \"%s\", got \"%s\"", pattern, message ? message : "no error");
}

static void mistakes_are_located(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"version 3\n@@", "my.model:1:9: the file has version 3 *use a newer whither"},
        {"void f(int);", "my.model:1:1: expected function, *found 'void'"},
        {"function f(p)\r\n  return q", "my.model:2:10: 'q' is not a parameter*"},
        {"function f(p)\nreturn p", "my.model:2:1: expected *an indented statement*"},
        {"function f(p)\n  erase p", "my.model:2:3: expected a statement*"},
        {"function f(p)\n  read p[4\n", "my.model:2:11: expected ']' before the end of the line"},
        {"function f(p)\n  free p;", "my.model:2:9: expected the end of the line, found ';'"},
        {"function f(p)\n  copy p[4]", "my.model:2:12: expected '='*"},
        {"function f(p)\n  read ...", "my.model:2:8: the parameters do not end in '...'"},
        {"function f(p)\n  surely read p", "my.model:2:10: expected write, copy, free, scan*"},
        {"function f(p)\n  surely write p", "my.model:2:3: *needs a size"},
        {"function f(p)\n  when p = 0", "my.model:2:3: 'when' belongs in a case"},
        {"function f(x)\n  computes gamma", "my.model:2:12: expected a function whose range*"},
        {"function f()\n  after g", "my.model:2:3: 'after' belongs in a case"},
        {"function f()\n case\n after g,", "*expected a function's name*"},
        {"function f()\n  case\n  noreturn", "my.model:3:3: 'noreturn' holds for every case*"},
        {"function f()\n case\n let x = 1\n case\n return x", "my.model:5:9: 'x' is not a*"},
        {"function f()\n case\n case\n case\n case\n case\n case\n case", "*:8:2: *than 6 cases"},
        {"function f(p)\n  event lok p", "my.model:2:9: there is no event 'lok'"},
        {"function f(p)\n  event lock", "my.model:2:9: the event 'lock' needs an address"},
        {"function f(p)\n  event lock p = 1", "my.model:2:9: *cannot have a value"},
        {"function f(p, p)", "my.model:1:15: the function already has a 'p'"},
        {"function f()\n  let x = x", "my.model:2:11: 'x' is not a parameter*"},
        {"function f()\n  return &pol", "my.model:2:11: there is no line 'memory pol'"},
        {"function f()\n  return number(2, 1)", "my.model:2:10: the low bound is above*"},
        {"function f()\n  return 99999999999999999999", "my.model:2:10: *at most 64 bits"},
        {"function f()\nfunction g, f()", "my.model:2:13: this file already describes 'f'"},
        {"memory m holds new(4)", "my.model:1:16: 'new' can only be used in a function"},
        {"memory m\n  return 0", "my.model:2:3: only the statements of a function are indented"},
        {"interrupt\n", "my.model:1:10: expected a name or a pattern*"},
        {"\xFF\xFE"
         "f",
         "my.model:1:1: this is not UTF-8 text"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_refused("memory m\0n", 10, "my.model:1:9: *the byte 0x00");
}

static void depth_is_limited(void **state)
{
    (void)state;
    const char *pieces[] = {"(", "*", "p | ", "inside(", "call "};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        g_autoptr(GString) text = g_string_new("function f(p)\n  return ");
        for (int depth = 0; depth < 100000; depth++)
            g_string_append(text, pieces[i]);
        assert_refused(text->str, text->len, "my.model:2:*: the statement has more than 200 parts");
    }
}

static void a_file_cut_anywhere_is_read_or_refused(void **state)
{
    (void)state;
    const char *text = "version 1\nmemory m holds *&m\ninterrupt a*, b\nvariable v\n"
                       "function f, g(p, ...)\n let q = call (*p)(..., function(f), variable(v))\n"
                       " write q + words(1)[length(p)] = parsed(0, 9)\n print p, ...\n";
    g_autoptr(Models) models = models_new();
    parse(models, text);
    for (size_t size = 0; size < strlen(text); size++) {
        g_autofree char *start = g_strndup(text, size);
        g_autofree char *message = parse_bytes(models, start, size);
        assert_true(!message || g_pattern_match_simple("my.model:?:*: *", message));
    }
}

static void a_missing_file_is_named(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    g_autoptr(GError) error = NULL;
    assert_false(models_load(models, "no/such.model", &error));
    assert_non_null(strstr(error->message, "no/such.model"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_become_trees),
        cmocka_unit_test(parameters_hide_the_words_of_the_language),
        cmocka_unit_test(a_later_file_replaces_models_and_keeps_memory),
        cmocka_unit_test(the_way_a_file_was_saved_does_not_matter),
        cmocka_unit_test(cases_are_numbered_and_each_returns),
        cmocka_unit_test(newer_words_stay_free_as_names),
        cmocka_unit_test(mistakes_are_located),
        cmocka_unit_test(depth_is_limited),
        cmocka_unit_test(a_file_cut_anywhere_is_read_or_refused),
        cmocka_unit_test(a_missing_file_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
