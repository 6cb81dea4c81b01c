/* The second start overwrites the handle, so the first thread is never joined. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static int left, right;

static void start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    if (pthread_create(thread, NULL, run, argument) != 0) {
        exit(1);
    }
}

static void finish(pthread_t thread)
{
    pthread_join(thread, NULL);
}

static void *increase(void *argument)
{
    ++*(int *)argument; //@ bug data-race
    return NULL;
}

int main(void)
{
    pthread_t threads[2];
    start(&threads[0], increase, &left);
    start(&threads[0], increase, &right);
    finish(threads[0]);
    printf("%d\n", left);  //@ bug data-race
    printf("%d\n", right); //@ safe data-race
    return 0;
}
