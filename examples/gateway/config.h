/* The configuration file: one directive a line, and comments from # to the end of a line. */
#ifndef GATEWAY_CONFIG_H
#define GATEWAY_CONFIG_H

#include <stdbool.h>

#include "gateway.h"

/* Returns false after printing what is wrong. */
bool config_load(struct gateway *gateway, const char *path);

#endif
