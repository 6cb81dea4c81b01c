/* Gaussian elimination within each strongly connected component. It is exact however many trips a
 * loop makes, where iterating would need as many rounds. A component that fills in too much is
 * iterated all the same. */
#include "pmem/linear.h"

#include "base/components.h"

enum {
    ENDLESS_TRIPS = 10,
    WORK_PER_UNKNOWN = 2000,
    ROUNDS = 32
};

static const double ENDLESS_GAIN = 1 - 1e-10;

typedef struct {
    const Weights *rows;
    double *values;
    const uint32_t *members; /* Of the component at hand, ascending. */
    uint32_t count;
    uint32_t *places; /* By unknown: its place among those, plus one. */
    Weights *reduced; /* By place: in terms of later places only. */
    double *constants, *sums;
    IdVec earlier, later; /* The places that `sums` holds. */
    int64_t work;
} Elimination;

static void add(Elimination *e, uint32_t row, uint32_t place, double weight)
{
    if (weight <= 0)
        return;
    if (e->sums[place] == 0 && place < row)
        vec_push(&e->earlier, place);
    else if (e->sums[place] == 0 && place > row)
        vec_push(&e->later, place);
    e->sums[place] += weight;
    e->work--;
}

static double take(Elimination *e, uint32_t place)
{
    double weight = e->sums[place];
    e->sums[place] = 0;
    return weight;
}

static uint32_t take_first(Elimination *e)
{
    uint32_t *first = e->earlier.items;
    VEC_EACH(place, &e->earlier)
        first = *place < *first ? place : first;
    uint32_t place = *first;
    *first = vec_pop(&e->earlier);
    e->work -= e->earlier.count;
    return place;
}

static void reduce(Elimination *e, uint32_t row)
{
    double constant = e->values[e->members[row]];
    VEC_EACH(term, &e->rows[e->members[row]])
        if (e->places[term->other])
            add(e, row, e->places[term->other] - 1, term->weight);
        else
            constant += term->weight * e->values[term->other];
    while (e->earlier.count) {
        uint32_t place = take_first(e);
        double weight = take(e, place);
        constant += weight * e->constants[place];
        VEC_EACH(term, &e->reduced[place])
            add(e, row, term->other, weight * term->weight);
    }
    double gain = take(e, row);
    double trips = gain < ENDLESS_GAIN ? 1 / (1 - gain) : ENDLESS_TRIPS;
    e->constants[row] = constant * trips;
    VEC_EACH(place, &e->later)
        vec_push(&e->reduced[row], (Weight){*place, take(e, *place) * trips});
    e->later.count = 0;
}

static void iterate(Elimination *e)
{
    for (uint32_t row = 0; row < e->count; row++)
        e->constants[row] = e->values[e->members[row]];
    for (int round = 0; round < ROUNDS; round++)
        for (uint32_t row = 0; row < e->count; row++) {
            double sum = e->constants[row];
            VEC_EACH(term, &e->rows[e->members[row]])
                sum += term->weight * e->values[term->other];
            e->values[e->members[row]] = sum;
        }
}

static void solve_component(Elimination *e)
{
    for (uint32_t row = 0; row < e->count; row++)
        e->places[e->members[row]] = row + 1;
    e->work = (int64_t)e->count * WORK_PER_UNKNOWN;
    for (uint32_t row = 0; row < e->count && e->work >= 0; row++)
        reduce(e, row);
    if (e->work < 0)
        iterate(e);
    for (uint32_t row = e->count; row--;) {
        double sum = e->constants[row];
        VEC_EACH(term, &e->reduced[row])
            sum += term->weight * e->values[e->members[term->other]];
        if (e->work >= 0)
            e->values[e->members[row]] = sum;
        e->places[e->members[row]] = 0;
        vec_free(&e->reduced[row]);
    }
}

static const IdVec *needs(void *graph, uint32_t unknown)
{
    return &((IdVec *)graph)[unknown];
}

void linear_solve(const Weights *rows, uint32_t count, double *values)
{
    IdVec *graph = g_new0(IdVec, count);
    for (uint32_t i = 0; i < count; i++)
        VEC_EACH(term, &rows[i])
            vec_push(&graph[i], term->other);
    Components order = components_find(graph, count, needs);
    Elimination e = {rows, .places = g_new0(uint32_t, count), .reduced = g_new0(Weights, count),
                     .constants = g_new0(double, count), .sums = g_new0(double, count)};
    e.values = values;
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t start = order.starts.items[i];
        IdVec members = {order.members.items + start, order.starts.items[i + 1] - start, 0};
        ids_sort_unique(&members);
        e.members = members.items;
        e.count = members.count;
        solve_component(&e);
    }
    for (uint32_t i = 0; i < count; i++)
        vec_free(&graph[i]);
    g_free(graph);
    components_free(&order);
    g_free(e.places);
    g_free(e.reduced);
    g_free(e.constants);
    g_free(e.sums);
    vec_free(&e.earlier);
    vec_free(&e.later);
}
