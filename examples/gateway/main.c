/* A sensor gateway, as an example for whither to analyse.
 *
 *     cc *.c -o gateway && ./gateway gateway.conf */
#include <stdlib.h>

#include "config.h"

int main(int argc, char **argv)
{
    struct gateway gateway;
    gateway_init(&gateway);
    bool loaded = config_load(&gateway, argc > 1 ? argv[1] : "gateway.conf");
    for (long round = 0; loaded && round < gateway.rounds; round++)
        gateway_poll(&gateway);
    gateway_close(&gateway);
    return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}
