/* An element of a member array finds its container from its own index, inside an array of
 * containers. */
#include <stddef.h>
#include "probe.h"

struct queue {
    long index;
    int *buffer;
};

struct device {
    int *name;
    struct queue queues[4];
    int *driver;
};

static struct device *device_of(struct queue *queue)
{
    return (struct device *)((char *)(queue - queue->index) - offsetof(struct device, queues));
}

int main(void)
{
    int name, driver, buffer, untouched;
    struct device devices[2] = {{0}, {.name = &name, .driver = &driver}};
    for (int i = 0; i < 4; i++)
        devices[1].queues[i] = (struct queue){i, &buffer};
    struct device *found = device_of(&devices[1].queues[3]);

    MAYALIAS(found, &devices[1]);
    MAYALIAS(found->name, &name);
    MAYALIAS(found->driver, &driver);
    MAYALIAS(devices[0].queues + 4, &devices[0].driver);
    NOALIAS(found->driver, &untouched);
    return 0;
}
