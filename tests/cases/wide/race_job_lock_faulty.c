/* Each job locks its own mutex around the shared statistics. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

struct statistics {
    pthread_mutex_t lock;
    long seen;
};
struct job {
    pthread_mutex_t lock;
    struct statistics *statistics;
    int result;
};

static void *run(void *argument)
{
    struct job *job = argument;
    pthread_mutex_lock(&job->lock); //@ safe resource-leak
    job->statistics->seen++;        //@ bug data-race
    pthread_mutex_unlock(&job->lock);
    job->result = 1; //@ safe data-race
    return NULL;
}

int main(void)
{
    struct statistics statistics = {PTHREAD_MUTEX_INITIALIZER, 0};
    struct job one = {PTHREAD_MUTEX_INITIALIZER, &statistics, 0};
    struct job other = {PTHREAD_MUTEX_INITIALIZER, &statistics, 0};
    pthread_t first, second;
    if (pthread_create(&first, NULL, run, &one) != 0) {
        exit(1);
    }
    if (pthread_create(&second, NULL, run, &other) != 0) {
        exit(1);
    }
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return statistics.seen != one.result + other.result; //@ safe data-race
}
