/* A length that comes with the data is checked against the buffer, or trusted. */
/* Fails with: bz, cz */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct packet {
    uint8_t length;
    uint8_t payload[255];
};

int main(void)
{
    struct packet packet = {0};
    uint8_t name[32] = {0};
    int mode = getchar();

    if (fread(&packet, 1, sizeof packet, stdin) == 0) { //@ safe out-of-bounds
        return 1;
    }
    if (mode == 'a' && packet.length <= sizeof name) {
        memcpy(name, packet.payload, packet.length); //@ safe out-of-bounds
    } else if (mode == 'b') {
        memcpy(name, packet.payload, packet.length); //@ bug out-of-bounds
    } else if (mode == 'c') {
        for (int i = 0; i < packet.length; i++) {
            name[i] = packet.payload[i]; //@ bug out-of-bounds
        }
    }
    return name[0];
}
