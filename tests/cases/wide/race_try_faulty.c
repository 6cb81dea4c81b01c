/* The counter is also touched when the attempt fails. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long hits;

static void *count(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        if (pthread_mutex_trylock(&lock) == 0) { //@ safe resource-leak
            hits++;
            pthread_mutex_unlock(&lock);
        } else {
            hits--; //@ bug data-race
        }
    }
    return unused;
}

int main(void)
{
    pthread_t other;
    if (pthread_create(&other, NULL, count, NULL) != 0) {
        exit(1);
    }
    count(NULL);
    pthread_join(other, NULL);
    return hits == 0; //@ safe data-race
}
