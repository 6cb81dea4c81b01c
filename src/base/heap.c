/* Faulting in small pages one by one takes a fifth of the time that LLVM needs to read a module.
 * Many kernels give huge pages only on request, and malloc makes none. */
#include "base/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define OWN_MAPPING_SIZE (16 << 20) /* From here on, growing an array is cheaper by remapping. */
#define DEFAULT_MAPPINGS 65536

void heap_expect(size_t size)
{
    if (size < 2 * HUGE_PAGE)
        return;
    mallopt(M_MXFAST, 0); /* Or each large request first tidies all the small blocks. */
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_SIZE);
    mallopt(M_MMAP_MAX, 0);
    char *block = malloc(size);
    mallopt(M_MMAP_MAX, DEFAULT_MAPPINGS);
    if (!block)
        return;
    size_t skipped = -(uintptr_t)block % HUGE_PAGE;
    madvise(block + skipped, size - skipped, MADV_HUGEPAGE);
    free(block);
}
