/* A block counts its users, and the last one frees it. */
#include <pthread.h>
#include <stdlib.h>

struct shared {
    pthread_mutex_t lock;
    int users;
};

static void *release(void *argument)
{
    struct shared *shared = argument;
    pthread_mutex_lock(&shared->lock);
    int left = --shared->users;
    pthread_mutex_unlock(&shared->lock);
    if (!left)
        free(shared);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    struct shared *shared = malloc(sizeof *shared);
    if (!shared)
        return 1;
    pthread_mutex_init(&shared->lock, NULL);
    shared->users = 2; //@ safe data-race
    if (pthread_create(&thread, NULL, release, shared))
        abort();
    release(shared);
    return pthread_join(thread, NULL);
}
