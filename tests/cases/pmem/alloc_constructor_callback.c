/* The library calls the constructor with a pool pointer and the caller's
 * argument. A shared initialiser runs three times there, once on the stack. */
#include <libpmemobj.h>
#include <stdlib.h>

struct account {
    long id;
    long balance;
};

struct request {
    long next_id;
};

static void grant_opening_balance(struct account *account)
{
    account->balance = 100; //@ store weak 0.75
}

static int construct_account(PMEMobjpool *pop, void *ptr, void *arg)
{
    struct account *account = ptr;
    struct request *request = arg;
    long id = request->next_id; //@ load not
    request->next_id = id + 1;  //@ store not
    account->id = id;           //@ store strong
    grant_opening_balance(account);
    pmemobj_persist(pop, account, sizeof(*account));
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (pop == NULL)
        return 1;
    struct account preview;
    grant_opening_balance(&preview);

    struct request request = {1};
    PMEMoid last = OID_NULL;
    for (int i = 0; i < 3; i++) {
        if (pmemobj_alloc(pop, &last, sizeof(struct account), 1,
                          construct_account, &request) != 0)
            abort();
    }
    const struct account *account = pmemobj_direct(last);
    long id = account->id; //@ load strong

    pmemobj_close(pop);
    return id == 3 && preview.balance == 100 ? 0 : 1;
}
