/* Each thread of a loop has a slot of its own, which is read after its join. */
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
    job->output = job->input * job->input + done; //@ safe data-race
    return NULL;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < WORKERS; i++) {
        jobs[i].input = i; //@ safe data-race
        if (pthread_create(&jobs[i].thread, NULL, square, &jobs[i]) != 0) {
            exit(1);
        }
    }
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(jobs[i].thread, NULL);
        sum += jobs[i].output; //@ safe data-race
    }
    done = 1; //@ safe data-race
    return sum != 14;
}
