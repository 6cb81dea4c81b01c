/* One block is freed before the thread that writes it is joined, and one after. */
#include <pthread.h>
#include <stdlib.h>

static int *early;
static int *late;

static void *work(void *unused)
{
    early[1] = 1; //@ bug data-race
    late[1] = 1;  //@ safe data-race
    return unused;
}

int main(void)
{
    pthread_t thread;
    early = calloc(2, sizeof *early);
    late = calloc(2, sizeof *late);
    if (!early || !late || pthread_create(&thread, NULL, work, NULL))
        abort();
    free(early); //@ bug data-race
    pthread_join(thread, NULL);
    free(late); //@ safe data-race
    return 0;
}
