/* Data is set before the thread starts and read after it is joined. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static int limit;
static int total;

static void *add_up(void *unused)
{
    total = limit * 2; //@ safe data-race
    return unused;
}

int main(void)
{
    pthread_t thread;
    limit = 10; //@ safe data-race
    if (pthread_create(&thread, NULL, add_up, NULL) != 0) {
        exit(1);
    }
    pthread_join(thread, NULL);
    printf("%d\n", total); //@ safe data-race
    return 0;
}
