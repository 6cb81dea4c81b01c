/* Three C11 threads take three locks in one order. */
#include <stddef.h>
#include <threads.h>

static mtx_t red, green, blue;

static void both(mtx_t *outer, mtx_t *inner)
{
    mtx_lock(outer);
    mtx_lock(inner); //@ safe deadlock
    mtx_unlock(inner);
    mtx_unlock(outer);
}

static int first(void *unused)
{
    both(&red, &green);
    return unused != NULL;
}

static int second(void *unused)
{
    both(&green, &blue);
    return unused != NULL;
}

int main(void)
{
    thrd_t one, two;
    mtx_init(&red, mtx_plain);
    mtx_init(&green, mtx_plain);
    mtx_init(&blue, mtx_plain);
    if (thrd_create(&one, first, NULL) != thrd_success || thrd_create(&two, second, NULL) != thrd_success) {
        return 1;
    }
    both(&red, &blue);
    thrd_join(one, NULL);
    thrd_join(two, NULL);
    return 0;
}
