/* An index wraps at a size that is an input, and two buffers change places on every trip. */
#include <stdio.h>
#include <stdlib.h>

static size_t after(size_t index, size_t size)
{
    return index + 1 == size ? 0 : index + 1;
}

int main(void)
{
    int size = getchar();
    if (size < 1) {
        return 1;
    }
    char *front = malloc((size_t)size); //@ safe memory-leak
    char *back = malloc((size_t)size);  //@ safe memory-leak
    if (!front || !back) {
        exit(1);
    }
    while (getchar() == 's') {
        char *other = front;
        front = back;
        back = other;
    }
    for (size_t at = 0; getchar() == 'r'; at = after(at, (size_t)size)) {
        front[at] = 1; //@ safe out-of-bounds
    }
    free(front); //@ safe invalid-free
    free(back);  //@ safe invalid-free
    return 0;
}
