/* Transfers lock the account with the lower address first. */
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
    struct account *first = from < to ? from : to;
    struct account *second = from < to ? to : from;
    pthread_mutex_lock(&first->lock);
    pthread_mutex_lock(&second->lock); //@ safe deadlock
    from->balance--;                   //@ safe data-race
    to->balance++;                     //@ safe data-race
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
