/* The program keeps our folder and standard input. What it prints goes to standard error, so that
 * standard output holds the result alone. */
#include "cli/trial.h"

#include "base/error.h"
#include "base/interrupts.h"
#include "instrument/instrument.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A run that fails is evidence like any other. */
static void note_status(const char *arguments, int status)
{
    if (WIFSIGNALED(status))
        fprintf(stderr, "whither: note: the run with '%s' was ended by signal %d\n", arguments,
                WTERMSIG(status));
    else if (WEXITSTATUS(status))
        fprintf(stderr, "whither: note: the run with '%s' exited with status %d\n", arguments,
                WEXITSTATUS(status));
}

static void prepare_child(void *parent)
{
    die_with_parent(parent);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static char **command_line(const char *executable, const char *arguments, GError **error)
{
    g_autofree char *quoted = g_shell_quote(executable);
    g_autofree char *line = g_strconcat(quoted, " ", arguments, NULL);
    char **words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        fail(error, "--run '%s': a quote or a backslash is left open", arguments);
    return words;
}

static bool run_once(const char *executable, const char *folder, const char *arguments, bool quiet,
                     GError **error)
{
    g_auto(GStrv) words = command_line(executable, arguments, error);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "WHITHER_PROFILE", folder, true);
    int status = 0;
    pid_t self = getpid();
    if (!words || !g_spawn_sync(NULL, words, environment, G_SPAWN_CHILD_INHERITS_STDIN,
                                prepare_child, &self, NULL, NULL, &status, error))
        return false;
    if (!quiet)
        note_status(arguments, status);
    return true;
}

Profile *trial_record(const IrProgram *program, const GPtrArray *sources, const Options *options,
                      GError **error)
{
    g_autoptr(TemporaryFolder) temporary = temporary_folder_new(error);
    if (!temporary)
        return NULL;
    const char *folder = temporary->path;
    g_autofree char *executable = g_build_filename(folder, "program", NULL);
    InstrumentOptions build = {
        .output = executable, .link = options->link, .jobs = options->front.jobs};
    bool ok = instrument_build(program, sources, &build, error);
    for (char **arguments = options->runs; ok && *arguments; arguments++)
        ok = run_once(executable, folder, *arguments, options->quiet, error);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, folder);
    if (options->profiles)
        g_strv_builder_addv(builder, (const char **)options->profiles);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    return ok ? profile_open(program, paths, error) : NULL;
}
