/* What a peer sent is logged as the format. */
#include <stdio.h>
#include <sys/socket.h>

static void log_line(const char *line)
{
    fprintf(stderr, line, 0); //@ bug tainted-sink
}

int main(void)
{
    char packet[128];
    ssize_t size = recv(0, packet, sizeof packet - 1, 0);

    if (size < 0)
        return 1;
    packet[size] = '\0';
    log_line("got a packet\n");
    log_line(packet);
    return 0;
}
