/* Two semaphores serve as locks, and are taken in both orders. A third one counts. */
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>

static sem_t reader;
static sem_t printer;
static sem_t jobs;

static void *copy(void *unused)
{
    sem_wait(&jobs);
    sem_wait(&reader); //@ safe deadlock
    sem_post(&reader);
    sem_wait(&reader);
    sem_wait(&printer); //@ bug deadlock
    sem_post(&printer);
    sem_post(&reader);
    return unused;
}

int main(void)
{
    pthread_t thread;
    sem_init(&reader, 0, 1);
    sem_init(&printer, 0, 1);
    sem_init(&jobs, 0, 0);
    if (pthread_create(&thread, NULL, copy, NULL))
        return 1;
    sem_post(&jobs);
    sem_wait(&printer);
    sem_wait(&reader); //@ bug deadlock
    sem_post(&reader);
    sem_post(&printer);
    return pthread_join(thread, NULL);
}
