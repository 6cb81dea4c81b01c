/* Each command's own options, and the client that it runs. */
#include "cli/commands.h"

#include "base/error.h"

static void add_points_to(GOptionGroup *group, Options *options)
{
    (void)group, (void)options;
}

static bool prepare_points_to(Options *options, const char *operand, GError **error)
{
    (void)options, (void)operand, (void)error;
    return true;
}

static bool run_points_to(Report *report, const Options *options, GError **error)
{
    (void)options;
    return points_to_run(report, error);
}

static void add_ask(GOptionGroup *group, Options *options)
{
    const GOptionEntry entries[] = {
        {"call", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->ask.calls,
         "Ask about the arguments at each call of NAME; repeatable", "NAME"},
        {0},
    };
    g_option_group_add_entries(group, entries);
}

static bool prepare_ask(Options *options, const char *operand, GError **error)
{
    (void)operand;
    return options->ask.calls || fail(error, "ask needs a question: --call NAME");
}

static bool run_ask(Report *report, const Options *options, GError **error)
{
    return ask_run(report, &options->ask, error);
}

const Command *commands_all(void)
{
    static const Command commands[] = {
        {"points-to", NULL, "List what each read, write and call through a pointer can reach", "",
         3, add_points_to, prepare_points_to, run_points_to},
        {"ask", NULL, "Tell what is known of the arguments at each call of a function", "", 3,
         add_ask, prepare_ask, run_ask},
        {0},
    };
    return commands;
}

void commands_clear(Options *options)
{
    g_strfreev(options->ask.calls);
}
