/* Holds the solver to a naive one on seeded random systems.
 *
 * The naive solver applies every constraint to every place until nothing changes, and keeps memory
 * word by word. It has no cells, hubs, mirrors, cycles, differences or clouds. */
#include "solver/solver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    WORD = 8,
    OBJECTS = 24,
    WORDS = 12,
    NODES = 60,
    SYSTEMS = 80,
    LONG_COPY = 9 * WORD
};

typedef enum {
    SEED,
    COPY,
    MOVE,
    LOAD,
    STORE,
    SHORT_COPY,
    LONG_COPY_KIND
} Kind;

typedef struct {
    Kind kind;
    uint32_t to, from, size;
    Move move;
} Constraint;

typedef struct {
    Solver *solver;
    IdSets *sets;
    Node first_node;
    VEC(Constraint) constraints;
    IdSet nodes[NODES], memory[OBJECTS][WORDS];
    bool changed;
} System;

static uint32_t below(GRand *dice, uint32_t end)
{
    return (uint32_t)g_rand_int_range(dice, 0, (int32_t)end);
}

static Move random_move(GRand *dice)
{
    int32_t words = 1 + (int32_t)below(dice, 3);
    switch (below(dice, 8)) {
    case 0:
        return (Move){MOVE_INDEX, words * WORD, 0};
    case 1:
        return (Move){MOVE_STEP, words * (below(dice, 2) ? WORD : 4), 0};
    case 2:
        return (Move){MOVE_MEMBER, words * WORD, 3 * WORD};
    default:
        return (Move){MOVE_MEMBER, words * WORD, 0};
    }
}

static IdSet start_of(System *system, uint32_t object)
{
    return idset_of(system->sets,
                    solver_place_id(system->solver, place_at(FIRST_OBJECT + object, 0)));
}

static void add_to_solver(System *system, Constraint c)
{
    Solver *solver = system->solver;
    Node to = system->first_node + c.to;
    Node from = system->first_node + c.from;
    PathId path = solver_path(solver, 0, c.move);
    if (c.kind == SEED)
        solver_seed(solver, to, start_of(system, c.from % OBJECTS), 0);
    else if (c.kind == COPY || c.kind == MOVE)
        solver_copy(solver, to, (Pointer){from, c.kind == MOVE ? path : 0}, 0);
    else if (c.kind == LOAD)
        solver_load(solver, to, (Pointer){from, path}, c.size, 0);
    else if (c.kind == STORE)
        solver_store(solver, (Pointer){to, path}, c.size, from, 0);
    else
        solver_copy_memory(solver, (Pointer){to, 0}, (Pointer){from, 0}, c.size, 0);
}

static void build(System *system, uint32_t seed, Kind last_kind, uint64_t budget)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    *system = (System){.solver = solver_new(&(SolverOptions){.word = WORD, .budget = budget})};
    system->sets = solver_sets(system->solver);
    for (uint32_t i = 0; i < OBJECTS; i++)
        solver_add_object(system->solver, (uint64_t)WORDS * WORD, 0);
    system->first_node = solver_add_nodes(system->solver, NODES);
    for (uint32_t count = 60 + below(dice, 90); count > 0; count--) {
        Constraint c = {.kind = (Kind)below(dice, last_kind + 1)};
        c.to = below(dice, NODES);
        c.from = below(dice, NODES);
        c.size = c.kind == LONG_COPY_KIND ? LONG_COPY
                 : c.kind == SHORT_COPY   ? WORD
                                          : 4 << below(dice, 3);
        c.move = random_move(dice);
        vec_push(&system->constraints, c);
        add_to_solver(system, c);
        /* Constraints also arrive after solving has begun, as they do from calls. */
        if (below(dice, 30) == 0)
            solver_run(system->solver);
    }
    solver_run(system->solver);
}

static void include(System *system, IdSet *into, IdSet added)
{
    IdSet grown = idset_union(system->sets, *into, added);
    system->changed |= grown != *into;
    *into = grown;
}

/* Bit i is set if an access of `size` bytes, `shift` bytes on from `place`, may touch word i. */
static uint32_t words_touched(Place place, uint32_t shift, uint32_t size)
{
    uint32_t words = 0;
    for (int32_t start = 0; start < WORDS * WORD; start++) {
        bool possible = place.stride ? start % (int32_t)place.stride == place.offset &&
                                           start >= place.low && start < place.high
                                     : start == place.offset;
        for (uint32_t byte = 0; possible && byte < size; byte++)
            words |= 1U << (start + shift + byte) / WORD;
    }
    return words;
}

/* Reads into `*value`, or writes from it. */
static void touch(System *system, IdSet addresses, const Move *move, uint32_t shift, uint32_t size,
                  IdSet *value, bool write)
{
    IDSET_EACH(id, system->sets, addresses) {
        Place place = solver_place(system->solver, id.id);
        if (move && !place_move(&place, *move, WORDS * WORD))
            continue;
        IdSet *memory = system->memory[place.object - FIRST_OBJECT];
        uint32_t touched = words_touched(place, shift, size);
        for (uint32_t word = 0; word < WORDS; word++) {
            if (!(touched >> word & 1))
                continue;
            if (write)
                include(system, &memory[word], *value);
            else
                *value = idset_union(system->sets, *value, memory[word]);
        }
    }
}

static IdSet moved(System *system, IdSet places, Move move)
{
    IdVec ids = {0};
    IDSET_EACH(id, system->sets, places) {
        Place place = solver_place(system->solver, id.id);
        if (place_move(&place, move, WORDS * WORD))
            vec_push(&ids, solver_place_id(system->solver, place));
    }
    IdSet result = idset_from(system->sets, &ids);
    vec_free(&ids);
    return result;
}

static void apply(System *system, Constraint c)
{
    IdSet value = c.kind == COPY || c.kind == STORE ? system->nodes[c.from] : 0;
    if (c.kind == SEED)
        value = start_of(system, c.from % OBJECTS);
    if (c.kind == MOVE)
        value = moved(system, system->nodes[c.from], c.move);
    if (c.kind == LOAD)
        touch(system, system->nodes[c.from], &c.move, 0, c.size, &value, false);
    if (c.kind == STORE)
        touch(system, system->nodes[c.to], &c.move, 0, c.size, &value, true);
    else
        include(system, &system->nodes[c.to], value);
    for (uint32_t at = 0; c.kind >= SHORT_COPY && at < c.size; at += WORD) {
        value = 0;
        touch(system, system->nodes[c.from], NULL, at, WORD, &value, false);
        touch(system, system->nodes[c.to], NULL, at, WORD, &value, true);
    }
}

static void solve_naively(System *system)
{
    do {
        system->changed = false;
        VEC_EACH(constraint, &system->constraints)
            apply(system, *constraint);
    } while (system->changed);
}

static IdSet solved(System *system, uint32_t node)
{
    return solver_places(system->solver, (Pointer){system->first_node + node, 0});
}

static void release(System *system)
{
    solver_free(system->solver);
    vec_free(&system->constraints);
}

static void sets_are_equal(void **state)
{
    (void)state;
    uint64_t places = 0;
    for (uint32_t seed = 1; seed <= SYSTEMS; seed++) {
        System system;
        build(&system, seed, SHORT_COPY, UINT64_MAX);
        solve_naively(&system);
        for (uint32_t node = 0; node < NODES; node++) {
            assert_int_equal(solved(&system, node), system.nodes[node]);
            places += idset_size(system.sets, system.nodes[node]);
        }
        release(&system);
    }
    assert_true(places > (uint64_t)SYSTEMS * NODES);
}

/* Returns how many of the systems had to pool. */
static uint32_t assert_nothing_lost(Kind last_kind, uint64_t budget)
{
    uint32_t pooled = 0;
    for (uint32_t seed = 1; seed <= SYSTEMS; seed++) {
        System system;
        build(&system, seed, last_kind, budget);
        solve_naively(&system);
        for (uint32_t node = 0; node < NODES; node++) {
            IdSet fast = solved(&system, node);
            IDSET_EACH(id, system.sets, idset_minus(system.sets, system.nodes[node], fast))
                assert_true(solver_covers(system.solver, idset_low_bits(system.sets, fast),
                                          solver_place(system.solver, id.id).object));
        }
        pooled += solver_cloud_members(system.solver, CLOUD_POOL)->count > 0;
        release(&system);
    }
    return pooled;
}

static void long_copies_lose_nothing(void **state)
{
    (void)state;
    assert_int_equal(assert_nothing_lost(LONG_COPY_KIND, UINT64_MAX), 0);
}

static void pooling_loses_nothing(void **state)
{
    (void)state;
    assert_true(assert_nothing_lost(LONG_COPY_KIND, 1) > SYSTEMS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_are_equal),
        cmocka_unit_test(long_copies_lose_nothing),
        cmocka_unit_test(pooling_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
