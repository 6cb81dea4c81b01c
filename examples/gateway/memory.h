/* Allocation that cannot fail: the gateway stops when memory runs out. */
#ifndef GATEWAY_MEMORY_H
#define GATEWAY_MEMORY_H

#include <stddef.h>

void *allocate(size_t size); /* zeroed */
char *copy_text(const char *text);

#endif
