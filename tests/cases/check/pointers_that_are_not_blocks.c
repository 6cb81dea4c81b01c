/* Only the start of a heap block may be freed. */
/* Fails with: b, c, d */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *buffer_for(size_t size, char *small, size_t room)
{
    return size <= room ? small : malloc(size); //@ safe memory-leak
}

int main(void)
{
    char small[16];
    int mode = getchar();

    if (mode == 'a') {
        char *buffer = buffer_for((size_t)getchar() & 63U, small, sizeof small);
        if (buffer != small) {
            free(buffer); //@ safe invalid-free
        }
    } else if (mode == 'b') {
        free(buffer_for(8, small, sizeof small)); //@ certain invalid-free
    } else if (mode == 'c') {
        char *text = strdup("  padded");
        if (!text) {
            return 1;
        }
        while (*text == ' ') {
            text++;
        }
        free(text); //@ bug invalid-free
    } else if (mode == 'd') {
        int *last = NULL;
        {
            int inner = mode;
            last = &inner;
        }
        return *last; //@ certain use-after-free
    }
    return 0;
}
