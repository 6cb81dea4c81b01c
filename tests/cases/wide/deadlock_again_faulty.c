/* A plain mutex is taken again by a function that its holder calls. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t lock;
static int size;

static int count(void)
{
    pthread_mutex_lock(&lock); //@ certain deadlock
    int seen = size;
    pthread_mutex_unlock(&lock);
    return seen;
}

static void *grow(void *unused)
{
    pthread_mutex_lock(&lock);
    size = count() + 1; //@ safe data-race
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_mutex_init(&lock, NULL);
    if (pthread_create(&thread, NULL, grow, NULL) != 0) {
        exit(1);
    }
    grow(NULL);
    pthread_join(thread, NULL);
    return 0;
}
