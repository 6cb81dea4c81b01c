/* A lookup returns with the lock on purpose, and the thread releases it before it ends. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int entries[4];

static int *find_locked(int key)
{
    pthread_mutex_lock(&lock); //@ safe resource-leak
    if (key < 0 || key >= 4) {
        pthread_mutex_unlock(&lock);
        return NULL;
    }
    return &entries[key];
}

static void *update(void *unused)
{
    int *entry = find_locked(getchar() - '0');
    if (!entry) {
        return unused;
    }
    if (++*entry > 0) { //@ safe data-race
        pthread_mutex_unlock(&lock);
        pthread_exit(NULL);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void)
{
    pthread_t one, other;
    if (pthread_create(&one, NULL, update, NULL) != 0) {
        exit(1);
    }
    if (pthread_create(&other, NULL, update, NULL) != 0) {
        exit(1);
    }
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return 0;
}
