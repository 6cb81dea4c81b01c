/* What a command reads, and the result that it writes.
 *
 * A result is built in memory, so a command that fails prints nothing. */
#ifndef WHITHER_CLIENTS_REPORT_H
#define WHITHER_CLIENTS_REPORT_H

#include "clients/sets.h"
#include "output/lines.h"
#include "profile/profile.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_DOT,
    FORMAT_MERMAID,
    FORMAT_SARIF,
    FORMAT_COUNT
} Format;

typedef struct {
    const IrProgram *program;
    Facts *facts;              /* Null for a command that needs no analysis. */
    Facts *thorough;           /* For verdicts beside other facts, or null. May be `facts`. */
    const FactsOptions *depth; /* What `facts` were made with. */
    const Profile *profile;    /* Null unless the user gave runs. */
    json_t *rewrite;           /* What the page shows of one. */
    Names *names;
    Sets *sets;
    Lines *lines;
    Format format;
    bool summary_only;
    uint32_t limit; /* How many items of a list text shows; zero for all. */
    bool found;     /* Set by a command whose findings make the exit status 1. */
    Text text;
} Report;

/* The file as it is opened. */
const char *report_path(const IrProgram *program, IrPosition position);

/* The text of a source line; empty if it cannot be had. */
const char *report_line(Report *report, IrPosition position);

/* The same exactly as written, and the column in it: in bytes, or as editors and browsers count. */
const char *report_exact_line(Report *report, IrPosition position);
uint32_t report_column(Report *report, IrPosition position);
uint32_t report_utf16_column(Report *report, IrPosition position);

/* An object with `file`, `line` and `column`. */
json_t *report_position(Report *report, IrPosition position);

/* The same, with `function`. */
json_t *report_site(Report *report, IrValue inst);

/* Prints `file:line`, or the file alone where no line is known. */
void report_print_position(Report *report, Style style, IrPosition position);

/* Prints the line with its number, if it is known. */
void report_print_line(Report *report, IrPosition position);

/* The instruction that stands for a block in reports: its first with a line. */
IrValue report_block_site(const IrProgram *program, IrBlockId block);

/* Orders instructions by function and line, and within a line as they run. */
int report_compare_sites(const IrProgram *program, IrValue first, IrValue second);

/* Writes the JSON document: version, summary, assumptions, then the members of `body`, which may
 * be null. Consumes both. */
void report_json(Report *report, json_t *summary, json_t *body);

#endif
