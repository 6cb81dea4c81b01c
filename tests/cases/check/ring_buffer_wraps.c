/* Ring indices wrap by a remainder, by a mask, and by a test that is off by one. */
/* Fails with: c0123456789 */
#include <stdio.h>

#define SLOTS 8

struct ring {
    unsigned head;
    int slots[SLOTS];
    unsigned count;
};

static void put_remainder(struct ring *ring, int value)
{
    ring->slots[ring->head] = value; //@ safe out-of-bounds
    ring->head = (ring->head + 1) % SLOTS;
}

static void put_masked(struct ring *ring, int value)
{
    ring->slots[ring->count++ & (SLOTS - 1)] = value; //@ safe out-of-bounds
}

static void put_tested(struct ring *ring, int value)
{
    ring->slots[ring->head] = value; //@ bug out-of-bounds
    if (++ring->head > SLOTS) {
        ring->head = 0;
    }
}

int main(void)
{
    static struct ring first;
    static struct ring second;
    int mode = getchar();

    for (int c = getchar(); c != EOF; c = getchar()) {
        if (mode == 'a') {
            put_remainder(&first, c);
        } else if (mode == 'b') {
            put_masked(&first, c);
        } else {
            put_tested(&second, c);
        }
    }
    return 0;
}
