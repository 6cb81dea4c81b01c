/* libFuzzer hands a target nothing but bytes, so what lasts between inputs is static. */
#include "fuzz.h"

#include "front/scratch.h"

Subject *fuzz_subject(char **words)
{
    static Subject subject;
    if (subject.facts)
        return &subject;
    GError *error = NULL;
    Options *options = &subject.options;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    options_parse(options, words, &error);
    g_assert_no_error(error);
    options->front.use_cache = false;
    subject.program = front_load(&options->front, &(FrontStats){0}, notes, &error);
    g_assert_no_error(error);
    subject.models = models_new();
    subject.facts = facts_new(subject.program, subject.models, &options->facts, &error);
    g_assert_no_error(error);
    return &subject;
}

void fuzz_run(const Subject *subject, const Profile *profile)
{
    const Options *options = &subject->options;
    g_autoptr(Names) names = names_new(subject->program, subject->facts);
    g_autoptr(Sets) sets = sets_new(subject->facts, names, 0);
    g_autoptr(Lines) lines = lines_new();
    g_auto(Filter) filter = {0};
    g_assert_true(filter_start(&filter, subject->program, names, &options->filter, NULL));
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        g_autoptr(GString) bytes = g_string_new(NULL);
        g_autoptr(GError) error = NULL;
        Report report = {
            .program = subject->program,
            .facts = subject->facts,
            .profile = profile,
            .names = names,
            .sets = sets,
            .lines = lines,
            .format = format,
            .text = {bytes, false},
        };
        if (options->command->formats >> format & 1)
            g_assert_true(options->command->run(&report, &filter, options, &error) == !error);
    }
}

char *fuzz_file(const uint8_t *bytes, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file >= 0)
        close(file);
    file = scratch_copy(bytes, size, NULL);
    g_assert_true(file >= 0);
    g_snprintf(path, sizeof path, "/dev/fd/%d", file);
    return path;
}
