/* Transfers lock the payer first, in both directions. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

struct account {
    pthread_mutex_t lock;
    long balance;
};
static struct account accounts[2] = {{PTHREAD_MUTEX_INITIALIZER, 100}, {PTHREAD_MUTEX_INITIALIZER, 100}};

static void transfer(struct account *from, struct account *to)
{
    pthread_mutex_lock(&from->lock);
    pthread_mutex_lock(&to->lock); //@ bug deadlock
    from->balance--;               //@ safe data-race
    to->balance++;                 //@ safe data-race
    pthread_mutex_unlock(&to->lock);
    pthread_mutex_unlock(&from->lock);
}

static void *pay(void *unused)
{
    transfer(&accounts[0], &accounts[1]);
    return unused;
}

static void *refund(void *unused)
{
    transfer(&accounts[1], &accounts[0]);
    return unused;
}

int main(void)
{
    pthread_t one, other;
    if (pthread_create(&one, NULL, pay, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&other, NULL, refund, NULL) != 0) {
        exit(1);
    }
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return 0;
}
