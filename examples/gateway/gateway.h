/* The gateway polls its sensors and hands each reading to every subscriber. */
#ifndef GATEWAY_GATEWAY_H
#define GATEWAY_GATEWAY_H

#include "driver.h"
#include "list.h"

struct reading {
    const char *sensor;
    const char *unit;
    long value;
};

typedef void receiver(void *state, const struct reading *reading);

struct gateway {
    struct link sensors;
    struct link subscribers;
    long rounds;
};

void gateway_init(struct gateway *gateway);
void gateway_add_sensor(struct gateway *gateway, const char *name, const struct driver *driver,
                        long setting);

/* The gateway takes over `state`, and releases it with free. */
void gateway_subscribe(struct gateway *gateway, receiver *receive, void *state);

void gateway_poll(struct gateway *gateway);
void gateway_close(struct gateway *gateway);

#endif
