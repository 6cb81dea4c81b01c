/* A thread joins its own helper, and the rounds follow each other. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

static int progress;

static void *helper(void *unused)
{
    progress++; //@ safe data-race
    return unused;
}

static void *manager(void *unused)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, helper, NULL) != 0) {
        exit(1);
    }
    pthread_join(thread, NULL);
    return unused;
}

int main(void)
{
    for (int round = 0; round < 50; round++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, manager, NULL) != 0) {
            exit(1);
        }
        pthread_join(thread, NULL);
        progress *= -1; //@ safe data-race
    }
    return 0;
}
