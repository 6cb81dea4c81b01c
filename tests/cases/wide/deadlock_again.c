/* A recursive mutex may be taken again by its holder. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t lock;
static int size;

static int count(void)
{
    pthread_mutex_lock(&lock); //@ safe deadlock
    int seen = size;
    pthread_mutex_unlock(&lock);
    return seen;
}

static void *grow(void *unused)
{
    pthread_mutex_lock(&lock); //@ safe resource-leak
    size = count() + 1;        //@ safe data-race
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &attributes);
    if (pthread_create(&thread, NULL, grow, NULL) != 0) {
        exit(1);
    }
    grow(NULL);
    pthread_join(thread, NULL);
    return 0;
}
