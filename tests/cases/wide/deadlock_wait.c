/* The condition is waited for with the inner lock. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int ready;

static void *sleeper(void *unused)
{
    pthread_mutex_lock(&outer);
    pthread_mutex_lock(&inner); //@ safe deadlock
    while (!ready) {
        pthread_cond_wait(&changed, &inner); //@ safe deadlock
    }
    pthread_mutex_unlock(&inner);
    pthread_mutex_unlock(&outer);
    return unused;
}

static void *waker(void *unused)
{
    pthread_mutex_lock(&inner); //@ safe deadlock
    ready = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&inner);
    return unused;
}

int main(void)
{
    pthread_t one, other;
    if (pthread_create(&one, NULL, sleeper, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&other, NULL, waker, NULL) != 0) {
        exit(1);
    }
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return 0;
}
