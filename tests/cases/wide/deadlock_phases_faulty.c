/* The second order is used while the first thread may run. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;

static void *load(void *unused)
{
    pthread_mutex_lock(&index_lock);
    pthread_mutex_lock(&store_lock); //@ bug deadlock
    pthread_mutex_unlock(&store_lock);
    pthread_mutex_unlock(&index_lock);
    return unused;
}

static void save(void)
{
    pthread_mutex_lock(&store_lock);
    pthread_mutex_lock(&index_lock); //@ bug deadlock
    pthread_mutex_unlock(&index_lock);
    pthread_mutex_unlock(&store_lock);
}

int main(void)
{
    pthread_t loader;
    save();
    if (pthread_create(&loader, NULL, load, NULL) != 0) {
        exit(1);
    }
    save();
    pthread_join(loader, NULL);
    return 0;
}
