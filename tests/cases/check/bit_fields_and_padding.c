/* Setting a bit-field, and copying or passing a struct with holes, reads no unset value. */
/* Fails with: b7, c0 */
#include <stdio.h>

struct header {
    unsigned version : 3;
    unsigned urgent : 1;
    unsigned width : 4;
};

struct sample {
    char tag;
    int value;
};

struct span {
    long from;
    long to;
};

static struct sample sample_of(int value)
{
    struct sample sample;
    sample.tag = 's';
    sample.value = value;
    return sample; //@ safe uninitialized
}

static long start_of(struct span span)
{
    return span.from; //@ safe uninitialized
}

int main(void)
{
    static const int costs[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    struct header header;
    struct span open;
    int mode = getchar();
    unsigned key = (unsigned)getchar();

    header.version = key & 7U; //@ safe uninitialized
    header.urgent = 0;
    header.width = key & 15U;
    open.from = 2;
    struct sample first = sample_of(1);
    struct sample second = first; //@ safe uninitialized
    if (mode == 'b') {
        return costs[header.width + 1]; //@ bug out-of-bounds
    }
    if (mode == 'c') {
        return 64 / header.width; //@ bug division-by-zero
    }
    printf("%d\n", costs[header.version]);     //@ safe out-of-bounds
    printf("%d\n", header.urgent);             //@ safe uninitialized
    return (int)start_of(open) + second.value; //@ safe uninitialized
}
