/* Records that carry their own length, and writes that may fall short. */
/* Fails with: \x01\xff */
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

static void by_pointers(const uint8_t *at, const uint8_t *end)
{
    while (end - at >= 2) {
        size_t length = at[1]; //@ safe out-of-bounds
        at += 2;
        if (length > (size_t)(end - at)) {
            return;
        }
        at += length;
        fwrite(at - length, 1, length, stdout); //@ safe out-of-bounds
    }
}

static void write_all(const uint8_t *at, size_t left)
{
    while (left > 0) {
        ssize_t done = write(1, at, left); //@ safe out-of-bounds
        if (done <= 0) {
            return;
        }
        at += done;
        left -= (size_t)done;
    }
}

static void trusting(const uint8_t *at, size_t left)
{
    if (left >= 2) {
        fwrite(at + 2, 1, at[1], stdout); //@ bug out-of-bounds
    }
}

int main(void)
{
    uint8_t packet[250];
    size_t size = fread(packet, 1, sizeof packet, stdin);
    by_pointers(packet, packet + size);
    write_all(packet, size);
    trusting(packet, size);
    return 0;
}
