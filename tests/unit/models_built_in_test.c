/* Rules that hold across all the built-in model files. */
#include "models/parser.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

/* Files are read in turn, so a second model of a name would silently replace the first. */
static void no_function_is_in_two_files(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_remove_all(models->protocols);
    for (const ModelFile *file = MODELS_BUILT_IN; file->path; file++) {
        g_hash_table_remove_all(models->functions);
        assert_true(models_parse(models, file, NULL));
        g_autoptr(GList) names = g_hash_table_get_keys(models->functions);
        for (GList *name = names; name; name = name->next)
            if (!g_hash_table_add(seen, name->data))
                fail_msg("%s describes %s again", file->path, (char *)name->data);
    }
    assert_true(g_hash_table_contains(seen, "malloc"));
}

static void check_expression(const Models *models, const Model *model, const ModelExpr *expr)
{
    if (!expr)
        return;
    if (expr->kind == MODEL_FUNCTION && !models_function(models, expr->name))
        fail_msg("%s uses the function %s, which has no model", model->name, expr->name);
    if (expr->kind == MODEL_VARIABLE && !models_variable(models, expr->name))
        fail_msg("%s uses the variable %s, which has no model", model->name, expr->name);
    /* It makes every exported symbol escape, which only loading code warrants. */
    if (expr->kind == MODEL_UNKNOWN && !g_str_has_prefix(model->name, "dl"))
        fail_msg("%s uses unknown", model->name);
    check_expression(models, model, expr->left);
    check_expression(models, model, expr->right);
    for (uint32_t i = 0; i < expr->argument_count; i++)
        check_expression(models, model, expr->arguments[i]);
}

static void models_lead_to_no_unknown_code(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    g_autoptr(GList) all = g_hash_table_get_values(models->functions);
    assert_non_null(all);
    for (GList *item = all; item; item = item->next) {
        const Model *model = item->data;
        for (uint32_t i = 0; i < model->statement_count; i++) {
            check_expression(models, model, model->statements[i].address);
            check_expression(models, model, model->statements[i].value);
        }
    }
}

static void main_has_its_arguments(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    assert_ptr_equal(models_memory(models, "argv")->holds->left->memory,
                     models_memory(models, "argv_text"));
    assert_ptr_equal(models_variable(models, "environ")->holds->memory,
                     models_memory(models, "environment"));
}

static void only_vector_names_are_interrupts(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    assert_true(models_is_interrupt(models, "USART2_IRQHandler"));
    assert_true(models_is_interrupt(models, "SysTick_Handler"));
    assert_false(models_is_interrupt(models, "Error_Handler"));
    assert_false(models_is_interrupt(models, "signal_handler"));
}

static void waiting_synchronizes(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    const char *names[] = {"pthread_mutex_lock", "cnd_wait",     "sem_wait",
                           "pthread_join",       "pthread_once", "sched_yield",
                           "nanosleep",          "read",         "__atomic_load_8"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!(models_function(models, names[i])->flags & MODEL_SYNCHRONIZES))
            fail_msg("%s does not synchronize", names[i]);
    assert_int_equal(models_function(models, "strlen")->flags, 0);
}

static bool acts_at_any_moment(const Model *model)
{
    for (uint32_t i = 0; i < model->statement_count; i++)
        if (model->statements[i].kind == MODEL_DO &&
            model->statements[i].value->timing == MODEL_SIGNAL)
            return true;
    return false;
}

static void kept_buffers_stay_in_use(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    const char *names[] = {"setvbuf",     "fmemopen",    "initstate",
                           "sigaltstack", "makecontext", "pthread_attr_setstack"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!acts_at_any_moment(models_function(models, names[i])))
            fail_msg("%s is done with its buffer when it returns", names[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_function_is_in_two_files),
        cmocka_unit_test(models_lead_to_no_unknown_code),
        cmocka_unit_test(main_has_its_arguments),
        cmocka_unit_test(only_vector_names_are_interrupts),
        cmocka_unit_test(waiting_synchronizes),
        cmocka_unit_test(kept_buffers_stay_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
