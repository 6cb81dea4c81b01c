/* A wrapper returns the handles, and one of the threads is not joined. */
#include <pthread.h>
#include <stdlib.h>

static int calls;
static int result;

static void *count(void *unused)
{
    calls++; //@ bug data-race
    return unused;
}

static void *compute(void *unused)
{
    result = 1; //@ bug data-race
    return count(unused);
}

static pthread_t spawn(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL))
        abort();
    return thread;
}

int main(void)
{
    pthread_t first = spawn(count);
    spawn(compute);
    pthread_join(first, NULL);
    return result; //@ bug data-race
}
