/* Reads a header in pieces, and overlooks that a read may bring nothing. */
#include <unistd.h>

int main(void)
{
    char header[512];
    long got = 0;
    while (got < 512) { //@ bug non-termination
        long count = read(0, header + got, (size_t)(512 - got));
        if (count < 0)
            return 1;
        got += count;
    }
    return 0;
}
