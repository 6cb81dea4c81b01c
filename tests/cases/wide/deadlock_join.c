/* The thread is joined after the lock that it needs is released. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int state;

static void *finish(void *unused)
{
    pthread_mutex_lock(&lock); //@ safe deadlock
    state++;
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, finish, NULL) != 0) {
        exit(1);
    }
    pthread_mutex_lock(&lock);
    state++;
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    return state != 2;
}
