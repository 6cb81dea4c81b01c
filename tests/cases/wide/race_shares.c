/* Threads share out their work by bounds, roles and recursion: no race, though not proved. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 1000,
    PARTS = 4
};
struct part {
    int from, to;
    long sum;
};
static int data[SIZE];
static int leader_notes;

static void *scale(void *argument)
{
    struct part *part = argument;
    if (part->from == 0) {
        leader_notes++;
    }
    for (int i = part->from; i < part->to; i++) {
        data[i] *= 2;
        part->sum += i; //@ safe data-race
    }
    return NULL;
}

static void *clear(void *argument)
{
    const struct part *whole = argument;
    if (whole->to - whole->from < SIZE / 4) {
        memset(data + whole->from, 0, (size_t)(whole->to - whole->from) * sizeof *data);
        return NULL;
    }
    struct part low = {whole->from, (whole->from + whole->to) / 2, 0};
    struct part high = {low.to, whole->to, 0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, clear, &low) != 0) {
        exit(1);
    }
    clear(&high);
    pthread_join(thread, NULL);
    return NULL;
}

int main(void)
{
    pthread_t threads[PARTS];
    struct part parts[PARTS];
    long sum = 0;
    for (int i = 0; i < PARTS; i++) {
        parts[i] = (struct part){i * SIZE / PARTS, (i + 1) * SIZE / PARTS, 0}; //@ safe data-race
        if (pthread_create(threads + i, NULL, scale, parts + i) != 0) {
            exit(1);
        }
    }
    for (int i = PARTS - 1; i >= 0; i--) {
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < PARTS; i++) {
        sum += parts[i].sum; //@ safe data-race
    }
    clear(&(struct part){0, SIZE, 0});
    return sum + leader_notes + data[0] != 1;
}
