/* The list is pushed onto under one lock and emptied under another. */
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

struct node {
    struct node *next;
    int value;
};
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t print_lock = PTHREAD_MUTEX_INITIALIZER;
static struct node *head;

static void *produce(void *unused)
{
    for (int i = 0; i < 100; i++) {
        struct node *node = malloc(sizeof *node);
        if (!node) {
            break;
        }
        node->value = i; //@ safe data-race
        pthread_mutex_lock(&list_lock);
        node->next = head;
        head = node; //@ bug data-race
        pthread_mutex_unlock(&list_lock);
    }
    return unused;
}

static void drain(void)
{
    pthread_mutex_lock(&print_lock);
    struct node *node = head; //@ bug data-race
    head = NULL;
    pthread_mutex_unlock(&print_lock);
    while (node) {
        struct node *next = node->next;
        printf("%d\n", node->value); //@ safe data-race
        free(node);
        node = next;
    }
}

int main(void)
{
    pthread_t producer;
    if (pthread_create(&producer, NULL, produce, NULL) != 0) {
        exit(1);
    }
    drain();
    pthread_join(producer, NULL);
    drain();
    return 0;
}
