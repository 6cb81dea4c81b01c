/* The early return keeps the lock, so the next call waits for ever. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int stack[4];
static int top;

static int push(int value)
{
    if (pthread_mutex_lock(&lock) != 0) { //@ bug resource-leak
        return -1;
    }
    if (top == 4) {
        return -1;
    }
    stack[top++] = value;
    pthread_mutex_unlock(&lock);
    return 0;
}

int main(void)
{
    int failures = 0;
    for (int value = getchar(); value != EOF; value = getchar()) {
        failures |= push(value);
    }
    return failures + stack[0] != 0;
}
