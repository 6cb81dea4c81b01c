/* A model file is accepted or refused with a message, and the analysis can use what is accepted. */
#include "fuzz.h"
#include "models/parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Subject *subject = fuzz_subject((char *[]){"points-to", "subject.c", NULL});
    g_autoptr(Models) models = models_new_empty();
    /* Parsing all built-in models would take most of the time. The analysis needs only these. */
    static const char base[] = "memory argv\nmemory environment\n";
    g_assert_true(models_parse(models, &(ModelFile){"base", base, sizeof base - 1}, NULL));
    g_autoptr(GError) error = NULL;
    g_assert_true(models_load(models, fuzz_file(bytes, size), &error) == !error);
    if (!error)
        facts_free(facts_new(subject->program, models, &subject->options.facts, NULL));
    return 0;
}
