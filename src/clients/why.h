/* The chain of source lines by which a target gets to a pointer. Object zero is "unknown". */
#ifndef WHITHER_CLIENTS_WHY_H
#define WHITHER_CLIENTS_WHY_H

#include "clients/accesses.h"
#include "clients/report.h"
#include "facts/memssa.h"

typedef VEC(IrPosition) Positions;

/* Ends with the access itself. The caller frees the result. */
Positions why_chain(Report *report, Memssa *ssa, const Access *access, ObjectId object);

void why_print(Report *report, Memssa *ssa, const Access *access, ObjectId object);
json_t *why_json(Report *report, Memssa *ssa, const Access *access, ObjectId object);

#endif
