/* Strongly connected components of any graph, by Tarjan's algorithm without recursion. */
#ifndef WHITHER_BASE_COMPONENTS_H
#define WHITHER_BASE_COMPONENTS_H

#include "base/vec.h"

/* Vertices are 0 to count - 1. The result must stay valid until the search ends. */
typedef const IdVec *Successors(void *graph, uint32_t vertex);

/* Component i is members[starts[i]] up to members[starts[i + 1]]. Each comes after all those
 * that it has edges to. */
typedef struct {
    IdVec members, starts;
    uint32_t count;
} Components;

Components components_find(void *graph, uint32_t count, Successors *successors);
void components_free(Components *components);

#endif
