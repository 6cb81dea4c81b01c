/* Two threads are given opposite orders of locks. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

struct route {
    pthread_mutex_t *from, *to;
};
static pthread_mutex_t north = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t south = PTHREAD_MUTEX_INITIALIZER;

static void *cross(void *argument)
{
    const struct route *route = argument;
    pthread_mutex_lock(route->from); //@ safe resource-leak
    pthread_mutex_lock(route->to);   //@ bug deadlock
    pthread_mutex_unlock(route->to);
    pthread_mutex_unlock(route->from);
    return NULL;
}

int main(void)
{
    struct route up = {&south, &north};
    struct route down = {&north, &south};
    pthread_t one, other;
    if (pthread_create(&one, NULL, cross, &up) != 0) {
        exit(1);
    }
    if (pthread_create(&other, NULL, cross, &down) != 0) {
        exit(1);
    }
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return 0;
}
