/* Runs the checks that find the wanted kinds. A new check is one row here. */
#include "check/checker.h"

#include "check/concurrency.h"
#include "check/dropped.h"
#include "check/durability.h"
#include "check/operation.h"
#include "check/taint.h"

#include <string.h>

void checker_prove(Checker *checker, CheckKind kind, IrValue site)
{
    if (checker_wants(checker, kind))
        vec_push(&checker->findings->proved[kind], site);
}

void checker_report(Checker *checker, Finding finding)
{
    if (!finding.position.file)
        finding.position = ir_inst(checker->program, finding.site)->position;
    if (checker_wants(checker, finding.kind))
        vec_push(&checker->findings->findings, finding);
    else
        finding_clear(&finding);
}

static int compare_findings(const void *first, const void *second, void *names)
{
    const Finding *a = first;
    const Finding *b = second;
    if (a->position.file != b->position.file)
        return strcmp(names_path(names, a->position.file), names_path(names, b->position.file));
    uint64_t x = (uint64_t)a->position.line << 32 | a->position.column;
    uint64_t y = (uint64_t)b->position.line << 32 | b->position.column;
    return x != y ? (x > y) - (x < y) : (int)a->kind - (int)b->kind;
}

Findings checker_run(Facts *facts, Names *names, CheckKinds kinds)
{
    Findings findings = {0};
    g_autoptr(Memssa) memssa = memssa_new(facts);
    Checker checker = {facts_program(facts), facts, names, memssa, kinds, &findings};
    dropped_check(&checker);
    operations_check(&checker);
    durability_check(&checker);
    concurrency_check(&checker);
    taint_check(&checker);
    vec_sort(&findings.findings, compare_findings, names);
    return findings;
}
