#include "sinks.h"

#include <stdbool.h>
#include <string.h>

#include "memory.h"

struct log {
    FILE *stream;
    long lines;
};

static void log_receive(void *state, const struct reading *reading)
{
    struct log *log = state;
    log->lines++;
    fprintf(log->stream, "%ld: %s %ld %s\n", log->lines, reading->sensor, reading->value,
            reading->unit);
}

void log_attach(struct gateway *gateway, FILE *stream)
{
    struct log *log = allocate(sizeof *log);
    log->stream = stream;
    gateway_subscribe(gateway, log_receive, log);
}

struct alarm {
    long limit;
    bool raised;
    char sensor[];
};

static void alarm_receive(void *state, const struct reading *reading)
{
    struct alarm *alarm = state;
    if (strcmp(alarm->sensor, reading->sensor) != 0)
        return;
    bool above = reading->value > alarm->limit;
    if (above && !alarm->raised)
        printf("alarm: %s is too high\n", alarm->sensor);
    alarm->raised = above;
}

void alarm_attach(struct gateway *gateway, const char *sensor, long limit)
{
    size_t size = strlen(sensor) + 1;
    struct alarm *alarm = allocate(sizeof *alarm + size);
    alarm->limit = limit;
    memcpy(alarm->sensor, sensor, size);
    gateway_subscribe(gateway, alarm_receive, alarm);
}
