/* The gate is only a read lock, so both threads can pass it. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;

static void *forward(void *unused)
{
    pthread_rwlock_rdlock(&gate);
    pthread_mutex_lock(&left);
    pthread_mutex_lock(&right); //@ bug deadlock
    pthread_mutex_unlock(&right);
    pthread_mutex_unlock(&left);
    pthread_rwlock_unlock(&gate);
    return unused;
}

static void *backward(void *unused)
{
    pthread_rwlock_rdlock(&gate);
    pthread_mutex_lock(&right);
    pthread_mutex_lock(&left); //@ bug deadlock
    pthread_mutex_unlock(&left);
    pthread_mutex_unlock(&right);
    pthread_rwlock_unlock(&gate);
    return unused;
}

int main(void)
{
    pthread_t one, other;
    if (pthread_create(&one, NULL, forward, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&other, NULL, backward, NULL) != 0) {
        exit(1);
    }
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return 0;
}
