/* All that `pmem` found, and its two forms. */
#ifndef WHITHER_CLIENTS_PMEM_ROWS_H
#define WHITHER_CLIENTS_PMEM_ROWS_H

#include "clients/accesses.h"
#include "clients/report.h"
#include "facts/memssa.h"
#include "pmem/pmem.h"
#include "pmem/variables.h"

/* Expected executions. Each array has reads, then writes. */
typedef struct {
    double all[2], persistent[2];
    json_int_t classes[PMEM_STRONG + 1], unknown;
} Traffic;

typedef struct {
    IrFunctionId function;
    IrRange rows;
    Traffic traffic;
} FunctionRows;

typedef struct {
    Report *report;
    Pmem *pmem;
    Memssa *ssa;             /* Only for --why. */
    VEC(PmemAccess) rows;    /* In the order of the source. */
    VEC(PmemAccess) hottest; /* The stores that may be persistent, by how often they are. */
    VEC(FunctionRows) functions;
    PmemVariables variables;
    Traffic total;
    json_int_t unreachable;
} PmemRows;

/* To six digits, which are the same on every machine. */
double pmem_rounded(double number);
json_t *pmem_number(double number);

/* The share of reads or of writes; zero if there are none. */
double pmem_share(const Traffic *traffic, bool write);

/* "profile", "estimate", or "none" for the base analysis and where nothing is persistent. */
const char *pmem_counts_source(const PmemRows *rows);

/* The objects that --why explains: the first few of each tier, and zero for "unknown". */
IdVec pmem_explained(const PmemRows *rows, const PmemAccess *access);

/* Of an access that may reach unknown memory: the tiers in the contexts where it does not. */
uint32_t pmem_known_tiers(const PmemRows *rows, const PmemAccess *access);

/* Empty where it cannot be told. The caller frees it. */
char *pmem_expression(const IrProgram *program, const PmemAccess *access);

/* Where it is, its kind, its expression and its class. */
json_t *pmem_access_json(Report *report, const PmemAccess *access);
void pmem_print_site(Report *report, const PmemAccess *access);

void pmem_write_json(const PmemRows *rows);
void pmem_write_text(const PmemRows *rows);

#endif
