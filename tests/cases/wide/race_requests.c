/* Each detached thread gets a new block, and logs under a lock. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

struct request {
    int number;
    char reply[16];
};
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static int answered;

static void *answer(void *argument)
{
    struct request *request = argument;
    snprintf(request->reply, sizeof request->reply, "%d", request->number); //@ safe data-race
    pthread_mutex_lock(&log_lock);
    answered++; //@ safe data-race
    pthread_mutex_unlock(&log_lock);
    free(request);
    return NULL;
}

int main(void)
{
    for (int number = 0; number < 40; number++) {
        pthread_t thread;
        struct request *request = malloc(sizeof *request);
        if (!request) {
            return 1;
        }
        request->number = number; //@ safe data-race
        if (pthread_create(&thread, NULL, answer, request) != 0) {
            exit(1);
        }
        pthread_detach(thread);
    }
    pthread_exit(NULL);
}
