/* Code without source may change what it was given while a helper waits for a lock. */
#include <pthread.h>

void watch(int *level, pthread_mutex_t *lock);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int level, own = 1;

static void give_way(void)
{
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
}

int main(void)
{
    watch(&level, &lock);
    pthread_mutex_lock(&lock);
    if (level < 1) {
        return 0;
    }
    give_way();
    int share = 10 / own; //@ safe division-by-zero
    return share / level; //@ unproved division-by-zero
}
