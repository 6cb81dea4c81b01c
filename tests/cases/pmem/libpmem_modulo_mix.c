/* Every eighth sample goes to a libpmem mapping, the others to the heap.
 * The mapping's copy routine returns its destination. */
#include <libpmem.h>
#include <stdlib.h>

#define SAMPLES 64

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    size_t length;
    int is_pmem;
    int *mapped = pmem_map_file(argv[1], 4096, PMEM_FILE_CREATE, 0600,
                                &length, &is_pmem);
    if (mapped == NULL)
        return 1;
    int *buffer = calloc(SAMPLES, sizeof(int));
    if (buffer == NULL)
        abort();

    for (int i = 0; i < SAMPLES; i++) {
        int *out = buffer;
        if (i % 8 == 0)
            out = mapped;
        out[i] = i; //@ store weak 0.125
    }
    pmem_persist(mapped, SAMPLES * sizeof(int));

    int *archive = pmem_memcpy_persist(mapped + SAMPLES, buffer,
                                       SAMPLES * sizeof(int));
    int sum = archive[9]; //@ load strong
    sum += mapped[8];     //@ load strong
    sum += buffer[7];     //@ load not

    free(buffer);
    pmem_unmap(mapped, length);
    return sum == 24 ? 0 : 1;
}
