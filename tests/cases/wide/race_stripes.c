/* Each bucket has the lock of the same index, and each thread the row of its number. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

enum {
    BUCKETS = 16,
    WORKERS = 40
};
static pthread_mutex_t locks[BUCKETS];
static int buckets[BUCKETS];
static int rows[WORKERS][4];
static unsigned char samples[256];

static void *tally(void *argument)
{
    int id = *(int *)argument; //@ safe data-race
    for (int i = 0; i < 256; i++) {
        int bucket = samples[i] % BUCKETS;
        pthread_mutex_lock(&locks[bucket]);
        buckets[bucket]++; //@ safe data-race
        pthread_mutex_unlock(&locks[bucket]);
        rows[id][i % 4] += bucket; //@ safe data-race
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[WORKERS];
    int ids[WORKERS];
    for (int i = 0; i < 256; i++) {
        samples[i] = (unsigned char)(i * 7);
    }
    for (int i = 0; i < WORKERS; i++) {
        ids[i] = i; //@ safe data-race
        if (pthread_create(&threads[i], NULL, tally, &ids[i]) != 0) {
            exit(1);
        }
    }
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
    }
    return buckets[0] + rows[0][0] == 0; //@ safe data-race
}
