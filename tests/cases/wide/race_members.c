/* Each account is guarded by its own member, through wrappers. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

struct account {
    long balance;
    pthread_mutex_t lock;
};
static struct account accounts[8];

static void hold(struct account *account)
{
    pthread_mutex_lock(&account->lock); //@ safe resource-leak
}

static void let_go(struct account *account)
{
    pthread_mutex_unlock(&account->lock);
}

static void deposit(struct account *account, long amount)
{
    hold(account);
    account->balance += amount; //@ safe data-race
    let_go(account);
}

static void *teller(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        deposit(&accounts[i % 8], 1);
    }
    return unused;
}

int main(void)
{
    pthread_t first, second;
    for (int i = 0; i < 8; i++) {
        pthread_mutex_init(&accounts[i].lock, NULL);
    }
    if (pthread_create(&first, NULL, teller, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&second, NULL, teller, NULL) != 0) {
        exit(1);
    }
    hold(&accounts[3]);
    long seen = accounts[3].balance; //@ safe data-race
    let_go(&accounts[3]);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return seen < 0;
}
