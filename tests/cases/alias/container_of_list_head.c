/* A loop in the style of the Linux kernel forms a container around the list's head, where
 * there is none. */
#include <stddef.h>
#include "probe.h"

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct link {
    struct link *next;
};

struct task {
    long padding[4];
    int *owner;
    struct link link;
};

static struct link tasks = {&tasks};

int main(void)
{
    int owner, untouched;
    struct task only = {.owner = &owner, .link = {tasks.next}}, *at;
    tasks.next = &only.link;

    at = container_of(tasks.next, struct task, link);
    while (&at->link != &tasks) {
        MAYALIAS(at->owner, &owner);
        NOALIAS(at->owner, &untouched);
        at = container_of(at->link.next, struct task, link);
    }
    MAYALIAS(&at->link, &tasks);
    MAYALIAS(at->link.next, &only.link);
    return 0;
}
