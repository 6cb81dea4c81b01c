/* The tables of models. Every tree lives in one arena, so a model that a later file replaces stays
 * valid for whoever holds it. */
#include "models/parser.h"

#include <fnmatch.h>

Models *models_new_empty(void)
{
    Models *models = g_new0(Models, 1);
    models->functions = g_hash_table_new(g_str_hash, g_str_equal);
    models->variables = g_hash_table_new(g_str_hash, g_str_equal);
    models->memories = g_hash_table_new(g_str_hash, g_str_equal);
    models->taints = g_hash_table_new(g_str_hash, g_str_equal);
    models->protocols = g_hash_table_new(g_str_hash, g_str_equal);
    return models;
}

Models *models_new(void)
{
    Models *models = models_new_empty();
    for (const ModelFile *file = MODELS_BUILT_IN; file->path; file++) {
        GError *error = NULL;
        models_parse(models, file, &error);
        g_assert_no_error(error);
    }
    return models;
}

void models_free(Models *models)
{
    if (!models)
        return;
    g_hash_table_unref(models->functions);
    g_hash_table_unref(models->variables);
    g_hash_table_unref(models->memories);
    g_hash_table_unref(models->taints);
    VEC_EACH(label, &models->labels)
        vec_free(&(*label)->holders);
    vec_free(&models->labels);
    vec_free(&models->sinks);
    g_hash_table_unref(models->protocols);
    vec_free(&models->interrupts);
    arena_free(&models->arena);
    g_free(models);
}

bool models_load(Models *models, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size;
    return g_file_get_contents(path, &text, &size, error) &&
           models_parse(models, &(ModelFile){path, text, size}, error);
}

const Model *models_function(const Models *models, const char *name)
{
    return g_hash_table_lookup(models->functions, name);
}

const ModelVariable *models_variable(const Models *models, const char *name)
{
    return g_hash_table_lookup(models->variables, name);
}

const ModelMemory *models_memory(const Models *models, const char *name)
{
    return g_hash_table_lookup(models->memories, name);
}

const ModelExpr *model_definition(const Model *model, const ModelExpr *expr)
{
    /* A name is bound before it is used, so one pass backwards follows a chain of names. */
    for (uint32_t i = model->statement_count; i-- && expr->kind == MODEL_LOCAL;)
        if (model->statements[i].kind == MODEL_LET && model->statements[i].local == expr->number)
            expr = model->statements[i].value;
    return expr;
}

bool models_is_interrupt(const Models *models, const char *name)
{
    VEC_EACH(pattern, &models->interrupts)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

bool model_has_statement(const Model *model, ModelStatementKind kind)
{
    for (uint32_t i = 0; model && i < model->statement_count; i++)
        if (model->statements[i].kind == kind)
            return true;
    return false;
}

bool model_has_event(const Model *model, const char *name)
{
    for (uint32_t i = 0; i < model->statement_count; i++)
        if (model->statements[i].kind == MODEL_EVENT &&
            g_str_equal(model->statements[i].name, name))
            return true;
    return false;
}
