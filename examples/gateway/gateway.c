#include "gateway.h"

#include <stdlib.h>

#include "memory.h"

struct sensor {
    char *name;
    const struct driver *driver;
    void *device;
    struct link link;
};

struct subscriber {
    receiver *receive;
    void *state;
    struct link link;
};

void gateway_init(struct gateway *gateway)
{
    list_init(&gateway->sensors);
    list_init(&gateway->subscribers);
    gateway->rounds = 1;
}

void gateway_add_sensor(struct gateway *gateway, const char *name, const struct driver *driver,
                        long setting)
{
    struct sensor *sensor = allocate(sizeof *sensor);
    sensor->name = copy_text(name);
    sensor->driver = driver;
    sensor->device = driver->open(setting);
    list_append(&gateway->sensors, &sensor->link);
}

void gateway_subscribe(struct gateway *gateway, receiver *receive, void *state)
{
    struct subscriber *subscriber = allocate(sizeof *subscriber);
    subscriber->receive = receive;
    subscriber->state = state;
    list_append(&gateway->subscribers, &subscriber->link);
}

static void publish(struct link *subscribers, const struct reading *reading)
{
    for (struct link *at = subscribers->next; at != subscribers; at = at->next) {
        struct subscriber *subscriber = container_of(at, struct subscriber, link);
        subscriber->receive(subscriber->state, reading);
    }
}

void gateway_poll(struct gateway *gateway)
{
    for (struct link *at = gateway->sensors.next; at != &gateway->sensors; at = at->next) {
        struct sensor *sensor = container_of(at, struct sensor, link);
        const struct driver *driver = sensor->driver;
        struct reading reading = {sensor->name, driver->unit, driver->read(sensor->device)};
        publish(&gateway->subscribers, &reading);
    }
}

void gateway_close(struct gateway *gateway)
{
    while (gateway->sensors.next != &gateway->sensors) {
        struct sensor *sensor = container_of(gateway->sensors.next, struct sensor, link);
        list_remove(&sensor->link);
        free(sensor->device);
        free(sensor->name);
        free(sensor);
    }
    while (gateway->subscribers.next != &gateway->subscribers) {
        struct subscriber *first = container_of(gateway->subscribers.next, struct subscriber, link);
        list_remove(&first->link);
        free(first->state);
        free(first);
    }
}
