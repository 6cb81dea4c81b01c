/* Data is handed over by a flag, a semaphore and a barrier: no race, though not proved. */
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t posted;
static pthread_barrier_t barrier;
static int ready, first, second, third, late;

static void *produce(void *unused)
{
    first = 1;
    pthread_mutex_lock(&lock);
    ready = 1; //@ safe data-race
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    second = 2;
    late = 4; //@ bug data-race
    sem_post(&posted);
    third = 3;
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(void)
{
    pthread_t thread;
    sem_init(&posted, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    if (pthread_create(&thread, NULL, produce, NULL) != 0) {
        exit(1);
    }
    pthread_mutex_lock(&lock);
    while (!ready) {
        pthread_cond_wait(&changed, &lock);
    }
    pthread_mutex_unlock(&lock);
    int sum = first;
    sum += late; //@ bug data-race
    sem_wait(&posted);
    sum += second;
    pthread_barrier_wait(&barrier);
    sum += third;
    pthread_join(thread, NULL);
    return sum < 6;
}
