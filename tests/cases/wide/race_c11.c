/* C11 threads with an atomic, a thread-local and a table that is filled once. */
#include <stdatomic.h>
#include <stddef.h>
#include <threads.h>

static atomic_int calls;
static atomic_int stop;
static _Thread_local int depth;
static once_flag once = ONCE_FLAG_INIT;
static int squares[16];

static void fill(void)
{
    for (int i = 0; i < 16; i++) {
        squares[i] = i * i; //@ safe data-race
    }
}

static int run(void *unused)
{
    (void)unused;
    call_once(&once, fill);
    while (!stop) { //@ safe data-race
        depth++;    //@ safe data-race
        calls++;    //@ safe data-race
    }
    return squares[3]; //@ safe data-race
}

int main(void)
{
    thrd_t first, second;
    if (thrd_create(&first, run, NULL) != thrd_success || thrd_create(&second, run, NULL) != thrd_success) {
        return 1;
    }
    stop = 1; //@ safe data-race
    thrd_join(first, NULL);
    thrd_join(second, NULL);
    return 0;
}
