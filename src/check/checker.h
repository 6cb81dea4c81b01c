/* What every check reads, and where it puts its verdicts. */
#ifndef WHITHER_CHECK_CHECKER_H
#define WHITHER_CHECK_CHECKER_H

#include "check/finding.h"
#include "facts/memssa.h"
#include "facts/names.h"

typedef struct {
    const IrProgram *program;
    Facts *facts; /* Thorough ones. */
    Names *names;
    Memssa *memssa;
    CheckKinds kinds;
    Findings *findings;
} Checker;

static inline bool checker_wants(const Checker *checker, CheckKind kind)
{
    return checker->kinds >> kind & 1;
}

/* Each operation gets one of these two, once for each kind. The second takes over the finding, and
 * gives it its site's position if it has none. Both drop a kind that is not wanted. */
void checker_prove(Checker *checker, CheckKind kind, IrValue site);
void checker_report(Checker *checker, Finding finding);

/* The findings come in the order of the source. */
Findings checker_run(Facts *facts, Names *names, CheckKinds kinds);

#endif
