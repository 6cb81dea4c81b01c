/* What a command reads, and the result that it writes.
 *
 * A result is built in memory, so a command that fails prints nothing. */
#ifndef WHITHER_CLIENTS_REPORT_H
#define WHITHER_CLIENTS_REPORT_H

#include "facts/facts.h"
#include "facts/names.h"
#include "output/json.h"
#include "output/text.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_DOT,
    FORMAT_MERMAID,
    FORMAT_COUNT
} Format;

typedef struct {
    const IrProgram *program;
    Facts *facts; /* Null for a command that needs no analysis. */
    Names *names;
    Format format;
    bool summary_only;
    Text text;
} Report;

/* An object with `file`, `line`, `column` and `function`. */
json_t *report_site(Report *report, IrValue inst);

/* Writes the JSON document: version, summary, assumptions, then the members of `body`, which may
 * be null. Consumes both. */
void report_json(Report *report, json_t *summary, json_t *body);

#endif
