/* A calculator tests for a full stack, but one operator does not test for an empty one. */
/* Fails with: ~, 10/ */
#include <stdio.h>

static int stack[32];
static int depth;

static void push(int value)
{
    if (depth < 32) {
        stack[depth++] = value; //@ safe out-of-bounds
    }
}

static int pop(void)
{
    return depth > 0 ? stack[--depth] : 1; //@ safe out-of-bounds
}

int main(void)
{
    for (int c = getchar(); c != EOF; c = getchar()) {
        if (c >= '0' && c <= '9') {
            push(c - '0'); //@ safe signed-overflow
        } else if (c == '/') {
            int divisor = pop();
            push(pop() / divisor); //@ bug division-by-zero
        } else if (c == '~') {
            stack[depth - 1] = 0; //@ bug out-of-bounds
        }
    }
    return 0;
}
