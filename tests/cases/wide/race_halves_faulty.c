/* The halves of an array overlap, and two threads are given the same number. */
#include <pthread.h>
#include <stdint.h>

static int samples[8];
static int marks[4];

static void *fill(void *part)
{
    int *half = part;
    for (int i = 0; i <= 4; i++)
        half[i] = i; //@ bug data-race
    return NULL;
}

static void *mark(void *number)
{
    marks[(intptr_t)number] = 1; //@ bug data-race
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fill, samples);
    pthread_create(&thread, NULL, fill, samples + 3);
    pthread_create(&thread, NULL, mark, (void *)1);
    pthread_create(&thread, NULL, mark, (void *)1);
    return 0;
}
