/* Prepares the C library's heap for a burst of small allocations. */
#ifndef WHITHER_BASE_HEAP_H
#define WHITHER_BASE_HEAP_H

#include <stddef.h>

/* Asks that about the next `size` bytes come from huge pages. Only a hint: pages that are never
 * used cost nothing, and nothing fails. From here on, the heap never shrinks. */
void heap_expect(size_t size);

#endif
