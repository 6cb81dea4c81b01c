/* The thread with the wrong order only tries, and backs off. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t device = PTHREAD_MUTEX_INITIALIZER;

static void *submit(void *unused)
{
    pthread_mutex_lock(&queue);
    pthread_mutex_lock(&device); //@ safe deadlock
    pthread_mutex_unlock(&device);
    pthread_mutex_unlock(&queue);
    return unused;
}

static void *complete(void *unused)
{
    pthread_mutex_lock(&device);                 //@ safe resource-leak
    while (pthread_mutex_trylock(&queue) != 0) { //@ safe resource-leak
        pthread_mutex_unlock(&device);
        pthread_mutex_lock(&device); //@ safe deadlock
    }
    pthread_mutex_unlock(&queue);
    pthread_mutex_unlock(&device);
    return unused;
}

int main(void)
{
    pthread_t one, other;
    if (pthread_create(&one, NULL, submit, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&other, NULL, complete, NULL) != 0) {
        exit(1);
    }
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return 0;
}
