/* The cache is updated under the read lock. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static char name[32];
static size_t cached_length;

static void *measure(void *unused)
{
    pthread_rwlock_rdlock(&lock);
    size_t length = strlen(name); //@ safe data-race
    cached_length = length;       //@ bug data-race
    pthread_rwlock_unlock(&lock);
    return unused;
}

int main(void)
{
    pthread_t readers[2];
    if (pthread_create(&readers[0], NULL, measure, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&readers[1], NULL, measure, NULL) != 0) {
        exit(1);
    }
    pthread_rwlock_wrlock(&lock);
    snprintf(name, sizeof name, "%s", "second"); //@ safe data-race
    pthread_rwlock_unlock(&lock);
    pthread_join(readers[0], NULL);
    pthread_join(readers[1], NULL);
    return cached_length > 6; //@ safe data-race
}
