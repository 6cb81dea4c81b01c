/* The subscribers that a configuration can ask for. */
#ifndef GATEWAY_SINKS_H
#define GATEWAY_SINKS_H

#include <stdio.h>

#include "gateway.h"

/* Writes every reading to `stream`. */
void log_attach(struct gateway *gateway, FILE *stream);

/* Reports each time that the named sensor rises above `limit`. */
void alarm_attach(struct gateway *gateway, const char *sensor, long limit);

#endif
