/* The consumer takes its item after it has let go of the lock. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

struct ring {
    int items[8];
    int head, tail, count;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

static void put(struct ring *ring, int item)
{
    pthread_mutex_lock(&ring->lock);
    while (ring->count == 8) {
        pthread_cond_wait(&ring->changed, &ring->lock);
    }
    ring->items[ring->tail] = item;
    ring->tail = (ring->tail + 1) % 8; //@ safe data-race
    ring->count++;                     //@ bug data-race
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
}

static int get(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    while (ring->count == 0) {
        pthread_cond_wait(&ring->changed, &ring->lock);
    }
    pthread_mutex_unlock(&ring->lock);
    int item = ring->items[ring->head];
    ring->head = (ring->head + 1) % 8; //@ safe data-race
    ring->count--;                     //@ bug data-race
    pthread_cond_broadcast(&ring->changed);
    return item;
}

static void *produce(void *ring)
{
    for (int i = 0; i < 100; i++) {
        put(ring, i);
    }
    return NULL;
}

int main(void)
{
    struct ring ring = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_t producer;
    int sum = 0;
    if (pthread_create(&producer, NULL, produce, &ring) != 0) {
        exit(1);
    }
    for (int i = 0; i < 100; i++) {
        sum += get(&ring);
    }
    pthread_join(producer, NULL);
    return sum != 4950;
}
