/* A pool on the heap is started and stopped by functions of its own. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t ready;
    pthread_t *threads;
    int size;
    int waiting;
    int stopping;
    long finished;
};

static void *serve(void *argument)
{
    struct pool *pool = argument;
    for (;;) {
        pthread_mutex_lock(&pool->lock);                //@ safe resource-leak
        while (pool->waiting == 0 && !pool->stopping) { //@ safe data-race
            pthread_cond_wait(&pool->ready, &pool->lock);
        }
        if (pool->waiting == 0) {
            pthread_mutex_unlock(&pool->lock);
            return NULL;
        }
        pool->waiting--;  //@ safe data-race
        pool->finished++; //@ safe data-race
        pthread_mutex_unlock(&pool->lock);
    }
}

static struct pool *pool_new(int size)
{
    struct pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        exit(1);
    }
    pool->threads = calloc((size_t)size, sizeof *pool->threads);
    if (!pool->threads) {
        exit(1);
    }
    pool->size = size;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->ready, NULL);
    for (int i = 0; i < size; i++) {
        if (pthread_create(&pool->threads[i], NULL, serve, pool) != 0) {
            exit(1);
        }
    }
    return pool;
}

static void pool_stop(struct pool *pool, int last_work)
{
    pthread_mutex_lock(&pool->lock);
    pool->waiting += last_work; //@ safe data-race
    pool->stopping = 1;         //@ safe data-race
    pthread_cond_broadcast(&pool->ready);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->size; i++) {
        pthread_join(pool->threads[i], NULL);
    }
}

int main(int argc, char **argv)
{
    struct pool *pool = pool_new(argc + 2);
    pool_stop(pool, 20000);
    printf("%s: %ld\n", argv[0], pool->finished); //@ safe data-race
    free(pool->threads);
    free(pool);
    return 0;
}
