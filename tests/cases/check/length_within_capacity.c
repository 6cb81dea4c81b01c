/* A vector that doubles and a stack of chosen size keep their counts within their blocks. */
/* Fails with: b\x02xyz */
#include <stdio.h>
#include <stdlib.h>

struct vector {
    int *items;
    size_t length, capacity;
};

static int append(struct vector *vector, int item)
{
    if (vector->length == vector->capacity) {
        size_t capacity = vector->capacity ? vector->capacity * 2 : 4;
        int *items = realloc(vector->items, capacity * sizeof *items); //@ safe memory-leak
        if (!items) {
            return -1;
        }
        vector->items = items;
        vector->capacity = capacity;
    }
    vector->items[vector->length++] = item; //@ safe out-of-bounds
    return 0;
}

static void grow(void)
{
    struct vector vector = {NULL, 0, 0};
    for (int key = getchar(); key != EOF && append(&vector, key) == 0;) {
        key = getchar();
    }
    for (size_t i = 0; i < vector.length; i++) {
        vector.items[i] = 0; //@ safe out-of-bounds
    }
    free(vector.items); //@ safe invalid-free
}

static void push_or_pop(struct vector *stack, int key)
{
    if (key == '-' && stack->length > 0) {
        stack->items[--stack->length] = 0; //@ safe out-of-bounds
    } else if (stack->length < stack->capacity) {
        stack->items[stack->length++] = key; //@ safe out-of-bounds
    }
}

static void push_loosely(struct vector *stack, int key)
{
    if (stack->length <= stack->capacity) {
        stack->items[stack->length++] = key; //@ bug out-of-bounds
    }
}

int main(void)
{
    int mode = getchar();
    int size = getchar();
    if (size < 1) {
        grow();
        return 0;
    }
    struct vector stack = {calloc((size_t)size, sizeof(int)), 0, (size_t)size};
    if (!stack.items) {
        return 1;
    }
    for (int key; mode == 'a' && (key = getchar()) != EOF;) {
        push_or_pop(&stack, key);
    }
    for (int key; mode == 'b' && (key = getchar()) != EOF;) {
        push_loosely(&stack, key);
    }
    free(stack.items);
    return 0;
}
