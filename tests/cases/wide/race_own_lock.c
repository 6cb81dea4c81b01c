/* The lock around the total is common to the threads. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long total;

static void *add(void *unused)
{
    pthread_mutex_lock(&lock);
    total++; //@ safe data-race
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    int count = argc + 2;
    pthread_t *threads = malloc((size_t)count * sizeof *threads);
    if (!threads) {
        return 1;
    }
    for (int i = 0; i < count; i++) {
        if (pthread_create(&threads[i], NULL, add, argv) != 0) {
            exit(1);
        }
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    free(threads);
    return total != count; //@ safe data-race
}
