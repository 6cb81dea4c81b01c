/* The only place that prints an error and chooses the exit status. */
#include "cli/commands.h"
#include "cli/run.h"
#include "output/file.h"

#include <stdio.h>

enum {
    EXIT_FOUND = 1,
    EXIT_WRONG = 2
};

static bool print_reply(const char *reply, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(reply);
    return file_write(NULL, bytes, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    Options options;
    bool understood = options_parse(&options, argv + (argc > 0), &error);
    bool found = false;
    bool ok = understood && (options.reply ? print_reply(options.reply, &error)
                                           : run_command(&options, &found, &error));
    if (!ok)
        fprintf(stderr, "whither: %s\n", g_strchomp(error->message));
    if (!understood)
        fprintf(stderr, "Try 'whither %s%s--help'.\n", options.command ? options.command->name : "",
                options.command ? " " : "");
    options_clear(&options);
    return !ok ? EXIT_WRONG : found ? EXIT_FOUND : 0;
}
