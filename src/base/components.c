/* Tarjan's algorithm with an explicit stack, since paths are as long as the input makes them. */
#include "base/components.h"

#define PLACED UINT32_MAX

typedef struct {
    uint32_t vertex, number, next_edge;
    const IdVec *edges;
} Visit;

typedef struct {
    void *graph;
    Successors *successors;
    uint32_t *lowest; /* Zero before a visit; PLACED once in a component. */
    uint32_t visits;
    VEC(Visit) path;
    IdVec waiting;
    Components result;
} Search;

static void enter(Search *search, uint32_t vertex)
{
    search->lowest[vertex] = ++search->visits;
    Visit visit = {vertex, search->visits, 0, search->successors(search->graph, vertex)};
    vec_push(&search->path, visit);
    vec_push(&search->waiting, vertex);
}

static void place_component(Search *search, uint32_t root)
{
    uint32_t member;
    do {
        member = vec_pop(&search->waiting);
        search->lowest[member] = PLACED;
        vec_push(&search->result.members, member);
    } while (member != root);
    vec_push(&search->result.starts, search->result.members.count);
    search->result.count++;
}

static void explore(Search *search, uint32_t root)
{
    enter(search, root);
    while (search->path.count) {
        Visit *visit = &vec_last(&search->path);
        uint32_t *lowest = &search->lowest[visit->vertex];
        if (visit->next_edge == visit->edges->count) {
            if (*lowest == visit->number)
                place_component(search, visit->vertex);
            search->path.count--;
            continue;
        }
        uint32_t next = visit->edges->items[visit->next_edge];
        if (!search->lowest[next]) {
            enter(search, next);
            continue;
        }
        *lowest = MIN(*lowest, search->lowest[next]);
        visit->next_edge++;
    }
}

Components components_find(void *graph, uint32_t count, Successors *successors)
{
    Search search = {graph, successors, .lowest = g_new0(uint32_t, count + 1)};
    vec_push(&search.result.starts, 0);
    /* From the last vertex, so that unrelated ones come out in descending order as well. */
    for (uint32_t vertex = count; vertex-- > 0;)
        if (!search.lowest[vertex])
            explore(&search, vertex);
    g_free(search.lowest);
    vec_free(&search.path);
    vec_free(&search.waiting);
    return search.result;
}

void components_free(Components *components)
{
    vec_free(&components->members);
    vec_free(&components->starts);
}
