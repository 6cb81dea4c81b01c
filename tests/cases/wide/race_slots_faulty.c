/* Every thread is given the first slot, and one is never joined. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

enum {
    WORKERS = 4
};
struct job {
    pthread_t thread;
    int input;
    int output;
};
static struct job jobs[WORKERS];
static int done;

static void *square(void *argument)
{
    struct job *job = argument;
    job->output = job->input * job->input + done; //@ bug data-race
    return NULL;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < WORKERS; i++) {
        jobs[i].input = i;
        if (pthread_create(&jobs[i].thread, NULL, square, &jobs[0]) != 0) {
            exit(1);
        }
    }
    for (int i = 1; i < WORKERS; i++) {
        pthread_join(jobs[i].thread, NULL);
        sum += jobs[i].output;
    }
    done = 1; //@ bug data-race
    return sum != 14;
}
