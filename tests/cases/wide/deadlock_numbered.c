/* Accounts are locked in the order of their numbers, which is written in two ways. */
#include <pthread.h>
#include <stddef.h>

struct account {
    int number;
    pthread_mutex_t lock;
    unsigned balance;
};

static struct account savings = {1, PTHREAD_MUTEX_INITIALIZER, 0};
static struct account current = {2, PTHREAD_MUTEX_INITIALIZER, 0};

static void transfer(struct account *from, struct account *to)
{
    struct account *first = from->number < to->number ? from : to;
    struct account *second = from->number < to->number ? to : from;
    pthread_mutex_lock(&first->lock);
    pthread_mutex_lock(&second->lock);
    from->balance--;
    to->balance++;
    pthread_mutex_unlock(&second->lock);
    pthread_mutex_unlock(&first->lock);
}

static void level(struct account *one, struct account *other)
{
    if (one->number < other->number) {
        pthread_mutex_lock(&one->lock);
        pthread_mutex_lock(&other->lock);
    } else {
        pthread_mutex_lock(&other->lock);
        pthread_mutex_lock(&one->lock);
    }
    one->balance = other->balance;
    pthread_mutex_unlock(&one->lock);
    pthread_mutex_unlock(&other->lock);
}

static void *save(void *unused)
{
    transfer(&current, &savings);
    level(&current, &savings);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, save, NULL))
        return 1;
    transfer(&savings, &current);
    level(&savings, &current);
    pthread_join(thread, NULL);
    return (int)savings.balance; //@ safe data-race
}
