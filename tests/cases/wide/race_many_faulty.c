/* The threads are handed the address of the loop counter. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static long results[64];
static int wanted;

static void *compute(void *argument)
{
    int id = *(int *)argument; //@ bug data-race
    results[id] = id;
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[64];
    int started;
    wanted = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 3;
    if (wanted > 60) {
        return 2;
    }
    for (started = 0; started < wanted; started++) { //@ bug data-race
        if (pthread_create(&threads[started], NULL, compute, &started) != 0) {
            break;
        }
    }
    for (int i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    printf("%ld\n", results[0]);
    return 0;
}
