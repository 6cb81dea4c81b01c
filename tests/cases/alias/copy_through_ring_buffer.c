/* A message wraps around the end of a byte queue, so a pointer is cut in two on its way. */
#include <string.h>
#include "probe.h"

struct ring {
    unsigned char bytes[20];
    size_t head, tail;
};

struct message {
    int *sender;
    int *body;
};

static void put(struct ring *ring, const void *data, size_t size)
{
    size_t room = sizeof ring->bytes - ring->head, first = size < room ? size : room;
    memcpy(ring->bytes + ring->head, data, first);
    memcpy(ring->bytes, (const char *)data + first, size - first);
    ring->head = (ring->head + size) % sizeof ring->bytes;
}

static void get(struct ring *ring, void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)data)[i] = ring->bytes[ring->tail++ % sizeof ring->bytes];
}

int main(void)
{
    int sender, body, untouched;
    struct ring ring = {.head = 9, .tail = 9};
    struct message sent = {&sender, &body}, received;
    put(&ring, &sent, sizeof sent);
    get(&ring, &received, sizeof received);

    MAYALIAS(received.sender, &sender);
    MAYALIAS(received.body, &body);
    NOALIAS(received.body, &untouched);
    return 0;
}
