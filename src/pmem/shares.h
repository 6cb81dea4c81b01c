/* The chance that a pointer which may lead to either kind of memory leads to persistent memory. */
#ifndef WHITHER_PMEM_SHARES_H
#define WHITHER_PMEM_SHARES_H

#include "pmem/frequency.h"
#include "pmem/tiers.h"

typedef struct Shares Shares;

Shares *shares_new(const Frequency *frequency, Tiers *tiers);
void shares_free(Shares *shares);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shares, shares_free)

/* Asks about an instruction's operand, over all its executions. Returns a ticket for the answer. */
uint32_t shares_ask(Shares *shares, IrValue inst, uint32_t operand);

/* After all questions, and before any answer. */
void shares_solve(Shares *shares);

Odds shares_answer(const Shares *shares, uint32_t ticket);

#endif
