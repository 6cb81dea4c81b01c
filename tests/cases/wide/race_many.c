/* As many threads as asked for fill in a table by their number; those that started are joined. */
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long results[64];
static int wanted;

static void *compute(void *argument)
{
    int id = (int)(intptr_t)argument;
    results[id] = id; //@ safe data-race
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
    for (started = 0; started < wanted; started++) {
        if (pthread_create(&threads[started], NULL, compute, (void *)(intptr_t)started) != 0) {
            break;
        }
    }
    for (int i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    printf("%ld\n", results[0]); //@ safe data-race
    return 0;
}
