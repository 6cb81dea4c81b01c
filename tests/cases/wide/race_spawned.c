/* A wrapper returns the handles, and each thread is given its own slot by a constant. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static int sums[2];

static void *fill(void *slot)
{
    sums[(intptr_t)slot] = 1; //@ safe data-race
    return NULL;
}

static pthread_t spawn(void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, fill, argument))
        abort();
    return thread;
}

int main(void)
{
    pthread_t first = spawn((void *)0);
    pthread_t second = spawn((void *)1);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return sums[0] + sums[1]; //@ safe data-race
}
