/* A state machine and a window of samples keep their state in globals between calls. */
#include <stdint.h>
#include <stdio.h>

enum {
    WAITING,
    LENGTH,
    BODY
};

static struct {
    int state;
    uint8_t length, at;
    uint8_t body[32];
} receiver;

static int window[8];
static unsigned next;

static void feed(uint8_t byte)
{
    switch (receiver.state) {
    case WAITING:
        receiver.state = byte == 0x7e ? LENGTH : WAITING;
        break;
    case LENGTH:
        if (byte > 0 && byte <= sizeof receiver.body) {
            receiver.length = byte;
            receiver.at = 0;
            receiver.state = BODY;
        }
        break;
    default:
        receiver.body[receiver.at++] = byte; //@ safe out-of-bounds
        if (receiver.at >= receiver.length) {
            receiver.state = WAITING;
        }
    }
}

int main(void)
{
    for (int key; (key = getchar()) != EOF;) {
        feed((uint8_t)key);
    }
    for (int key; (key = getchar()) != EOF; next = (next + 1) % 8) {
        window[next] = key * 4;
    }
    return window[2] + window[5]; //@ safe signed-overflow
}
