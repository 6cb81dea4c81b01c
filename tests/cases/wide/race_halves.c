/* Two threads fill the halves of an array; others free the block that holds their number. */
#include <pthread.h>
#include <stdlib.h>

static int samples[8];
static int marks[4];

static void *fill(void *part)
{
    int *half = part;
    for (int i = 0; i < 4; i++)
        half[i] = i; //@ safe data-race
    return NULL;
}

static void *mark(void *number)
{
    int own = *(int *)number;
    free(number);   //@ safe data-race
    marks[own] = 1; //@ safe data-race
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fill, samples);
    pthread_create(&thread, NULL, fill, samples + 4);
    for (int i = 0; i < 4; i++) {
        int *number = malloc(sizeof *number);
        if (!number)
            abort();
        *number = i;
        pthread_create(&thread, NULL, mark, number);
    }
    return 0;
}
