/* The table of commands. A new command is a client, and one row here. */
#ifndef WHITHER_CLI_COMMANDS_H
#define WHITHER_CLI_COMMANDS_H

#include "cli/options.h"

struct Command {
    const char *name;
    const char *operand; /* How help shows a word that precedes the inputs; null if none does. */
    const char *purpose;
    const char *examples;
    uint32_t formats; /* A bit for each Format. */
    void (*add_options)(GOptionGroup *group, Options *options);
    /* Checks the command's own options, and says what it needs of the analysis. */
    bool (*prepare)(Options *options, const char *operand, GError **error);
    bool (*run)(Report *report, const Filter *filter, const Options *options, GError **error);
    /* In place of `run`, for a command whose result is no report. */
    bool (*build)(const IrProgram *program, const GPtrArray *sources, const Options *options,
                  GError **error);
    bool rewrites; /* In place of either: it works on the source text. */
};

/* Ends with a row that has no name. */
const Command *commands_all(void);

/* False if --entry leaves it out. */
bool commands_start_at_main(const Options *options);

/* Frees what the commands' own options hold. */
void commands_clear(Options *options);

#endif
