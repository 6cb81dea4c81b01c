#include "driver.h"

#include <string.h>

#include "memory.h"

/* A thermometer that warms up from the temperature given as its setting. */
struct thermometer {
    long degrees;
};

static void *thermometer_open(long setting)
{
    struct thermometer *thermometer = allocate(sizeof *thermometer);
    thermometer->degrees = setting;
    return thermometer;
}

static long thermometer_read(void *device)
{
    struct thermometer *thermometer = device;
    thermometer->degrees += 3;
    return thermometer->degrees;
}

/* A flow meter that counts pulses; its setting is the volume of one. */
struct flow_meter {
    long litres_per_pulse;
    long pulses;
};

static void *flow_meter_open(long setting)
{
    struct flow_meter *meter = allocate(sizeof *meter);
    meter->litres_per_pulse = setting;
    return meter;
}

static long flow_meter_read(void *device)
{
    struct flow_meter *meter = device;
    meter->pulses++;
    return meter->pulses * meter->litres_per_pulse;
}

static const struct driver drivers[] = {
    {"thermometer", "C", thermometer_open, thermometer_read},
    {"flow-meter", "l", flow_meter_open, flow_meter_read},
};

const struct driver *driver_find(const char *name)
{
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        if (strcmp(drivers[i].name, name) == 0)
            return &drivers[i];
    return NULL;
}
