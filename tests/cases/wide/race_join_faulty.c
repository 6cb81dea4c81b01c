/* The result is read before the join, and the limit changes after the start. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static int limit;
static int total;

static void *add_up(void *unused)
{
    total = limit * 2; //@ bug data-race
    return unused;
}

int main(void)
{
    pthread_t thread;
    limit = 10; //@ safe data-race
    if (pthread_create(&thread, NULL, add_up, NULL) != 0) {
        exit(1);
    }
    limit = 20;            //@ bug data-race
    printf("%d\n", total); //@ bug data-race
    pthread_join(thread, NULL);
    printf("%d\n", total); //@ safe data-race
    return 0;
}
