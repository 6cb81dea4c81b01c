/* Results that say how much was read, and are ignored or taken for a truth value. */
#include <stdio.h>
#include <unistd.h>

static int seen[256];

int main(void)
{
    char header[4];
    char body[4];
    char tail[4];
    fread(header, 1, sizeof header, stdin); //@ bug unchecked-error
    int sum = header[0];
    if (read(0, body, sizeof body)) //@ bug unchecked-error
        sum += body[0];
    if (read(0, tail, sizeof tail) > 0) //@ safe unchecked-error
        sum += tail[0];
    seen[(unsigned char)getchar()] = 1; //@ safe unchecked-error
    seen[getchar()] = 1;                //@ bug unchecked-error
    return sum;
}
