/* A semaphore of one is used as a lock. */
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdlib.h>

static sem_t turn;
static int counter;

static void *count(void *unused)
{
    sem_wait(&turn);
    counter++; //@ safe data-race
    sem_post(&turn);
    return unused;
}

int main(void)
{
    pthread_t one, other;
    sem_init(&turn, 0, 1);
    if (pthread_create(&one, NULL, count, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&other, NULL, count, NULL) != 0) {
        exit(1);
    }
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return 0;
}
