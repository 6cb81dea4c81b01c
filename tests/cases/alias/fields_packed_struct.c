/* Pointers lie at odd offsets in packed records, which are copied through a byte buffer. */
#include <string.h>
#include "probe.h"

struct __attribute__((packed)) record {
    char tag;
    int *value;
    short length;
    int *spare;
};

static struct record identity(struct record record)
{
    return record;
}

int main(void)
{
    int first, second, third;
    struct record records[2] = {{1, &first, 2, &second}, {3, &third, 4, &second}};
    unsigned char wire[3 + sizeof records];
    int *extracted;
    memcpy(wire + 3, records, sizeof records);
    memcpy(&extracted, wire + 3 + sizeof(struct record) + 1, sizeof extracted);

    MAYALIAS(extracted, &third);
    MAYALIAS(((struct record *)(wire + 3))->spare, &second);
    MAYALIAS(identity(records[0]).value, &first);
    NOALIAS(identity(records[0]).value, &second);
    return 0;
}
