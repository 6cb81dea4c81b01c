/* Drivers for the supported kinds of sensor. The hardware is simulated. */
#ifndef GATEWAY_DRIVER_H
#define GATEWAY_DRIVER_H

struct driver {
    const char *name;
    const char *unit;
    void *(*open)(long setting); /* returns a device, to be released with free */
    long (*read)(void *device);
};

/* Returns NULL for an unknown name. */
const struct driver *driver_find(const char *name);

#endif
