/* A helper that works inside and outside transactions, a snapshot in only one of several, and
 * flushes that start at a cache line. */
#include <libpmemobj.h>
#include <stdint.h>

struct account {
    long balance;
    char padding[120];
    long uses;
};

static void deposit(PMEMobjpool *pop, struct account *account)
{
    int inside = pmemobj_tx_stage() == TX_STAGE_WORK;
    if (inside)
        TX_ADD_DIRECT(account);
    account->balance++; //@ safe pm-unflushed-store
    if (!inside)
        pmemobj_persist(pop, account, sizeof account->balance);
}

static int withdraw(PMEMobjpool *pop, struct account *account)
{
    if (pmemobj_tx_begin(pop, NULL, TX_PARAM_NONE))
        return -1;
    TX_ADD_DIRECT(account);
    account->balance--; //@ safe pm-unlogged-store
    pmemobj_tx_commit();
    return pmemobj_tx_end();
}

static void persist_lines(PMEMobjpool *pop, const void *address, size_t size)
{
    uintptr_t start = (uintptr_t)address & ~(uintptr_t)63;
    pmemobj_persist(pop, (const void *)start, size + ((uintptr_t)address - start));
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (!pop)
        return 1;
    struct account *accounts = pmemobj_direct(pmemobj_root(pop, 3 * sizeof *accounts));
    withdraw(pop, &accounts[0]);
    deposit(pop, &accounts[0]);
    for (int i = 0; i < 3; i++) {
        TX_BEGIN(pop)
        {
            deposit(pop, &accounts[0]);
            if (i == 0)
                TX_ADD_DIRECT(&accounts[1]);
            accounts[1].uses = i; //@ bug pm-unlogged-store
        }
        TX_END
    }
    accounts[2].balance = 0; //@ safe pm-unlogged-store
    accounts[2].balance = 1; //@ safe pm-unflushed-store
    accounts[2].uses = 1;    //@ bug pm-unflushed-store
    persist_lines(pop, &accounts[2].balance, sizeof(long));
    pmemobj_close(pop);
    return 0;
}
