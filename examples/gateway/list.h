/* Intrusive circular lists: a member of the item links it, and the head is no item. */
#ifndef GATEWAY_LIST_H
#define GATEWAY_LIST_H

#include <stddef.h>

struct link {
    struct link *next, *previous;
};

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

static inline void list_init(struct link *head)
{
    head->next = head;
    head->previous = head;
}

static inline void list_append(struct link *head, struct link *item)
{
    item->next = head;
    item->previous = head->previous;
    head->previous->next = item;
    head->previous = item;
}

static inline void list_remove(struct link *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
}

#endif
