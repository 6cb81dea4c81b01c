/* The flag is only volatile, and the table is filled by whoever comes first. */
#include <stdatomic.h>
#include <stddef.h>
#include <threads.h>

static atomic_int calls;
static volatile int stop;
static _Thread_local int depth;
static int squares[16];

static void fill(void)
{
    for (int i = 0; i < 16; i++) {
        squares[i] = i * i; //@ bug data-race
    }
}

static int run(void *unused)
{
    (void)unused;
    fill();
    while (!stop) { //@ bug data-race
        depth++;    //@ safe data-race
        calls++;    //@ safe data-race
    }
    return squares[3];
}

int main(void)
{
    thrd_t first, second;
    if (thrd_create(&first, run, NULL) != thrd_success || thrd_create(&second, run, NULL) != thrd_success) {
        return 1;
    }
    stop = 1; //@ bug data-race
    thrd_join(first, NULL);
    thrd_join(second, NULL);
    return 0;
}
