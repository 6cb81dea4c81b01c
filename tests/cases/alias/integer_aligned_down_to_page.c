/* Masking an address finds the header of its page, and rounding one up moves it within a
 * buffer. */
#include <stdint.h>
#include <stdlib.h>
#include "probe.h"

struct page {
    int *owner;
    long cells[31];
};

int main(void)
{
    int owner, stranger;
    struct page *page = aligned_alloc(256, sizeof *page);
    _Alignas(16) char buffer[64];
    if (!page)
        return 1;
    page->owner = &owner;
    struct page *found = (struct page *)((uintptr_t)&page->cells[9] & ~(uintptr_t)255);

    MAYALIAS(found, page);
    MAYALIAS(found->owner, &owner);
    MAYALIAS((void *)(((uintptr_t)(buffer + 1) + 15) / 16 * 16), buffer + 16);
    NOALIAS(found->owner, &stranger);
    free(page);
    return 0;
}
