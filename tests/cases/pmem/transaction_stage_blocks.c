/* Typed macros inside a transaction. One round in five aborts, and the abort
 * handler, reached only by longjmp, redirects a pointer to the stack. */
#include <libpmemobj.h>
#include <stdlib.h>

struct ledger {
    int total;
};

POBJ_LAYOUT_BEGIN(books);
POBJ_LAYOUT_ROOT(books, struct ledger);
POBJ_LAYOUT_END(books);

static int post(PMEMobjpool *pop, int amount, int *failures)
{
    TOID(struct ledger)
    ledger = POBJ_ROOT(pop, struct ledger);
    int fallback = 0;
    const int *volatile result = &D_RO(ledger)->total;

    TX_BEGIN(pop)
    {
        TX_ADD(ledger);
        D_RW(ledger)->total = amount; //@ store strong
        if (amount == 5)
            pmemobj_tx_abort(ECANCELED);
    }
    TX_ONABORT
    {
        *failures = 1; //@ store not
        result = &fallback;
    }
    TX_END

    return *result; //@ load weak 0.8
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], POBJ_LAYOUT_NAME(books),
                                      PMEMOBJ_MIN_POOL, 0600);
    if (pop == NULL)
        return 1;
    int failures = 0;
    int sum = 0;
    for (int amount = 1; amount <= 5; amount++)
        sum += post(pop, amount, &failures);

    TOID(struct ledger)
    ledger = POBJ_ROOT(pop, struct ledger);
    int total = D_RO(ledger)->total; //@ load strong

    pmemobj_close(pop);
    return sum == 10 && total == 4 && failures == 1 ? 0 : 1;
}
