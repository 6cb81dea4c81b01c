/* Interned maps, sets and records against plain arrays. Equal contents must have equal IDs. */
#include "base/blobs.h"
#include "base/idmap.h"
#include "base/idset.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static const uint32_t keys[] = {0,  1,    2,    3,       7,          31,         32,        33,
                                64, 1000, 1001, 1 << 20, 0x7fffffff, 0x80000000, UINT32_MAX};

enum {
    KEYS = G_N_ELEMENTS(keys)
};

typedef struct {
    IdMap map;
    uint32_t values[KEYS];
} Model;

/* Not commutative, and sometimes zero. */
static uint32_t combine(void *context G_GNUC_UNUSED, uint32_t a, uint32_t b)
{
    return (a + 2 * b) % 5;
}

static uint32_t change(void *context G_GNUC_UNUSED, uint32_t key, uint32_t value)
{
    return (key + value) % 4;
}

static void merge_models(IdMaps *maps, Model *a, const Model *b, bool keep_single)
{
    a->map = idmap_merge(maps, a->map, b->map, &(IdMerge){combine, NULL, keep_single});
    for (uint32_t i = 0; i < KEYS; i++) {
        uint32_t x = a->values[i];
        uint32_t y = b->values[i];
        if (x != y)
            a->values[i] = x && y ? combine(NULL, x, y) : keep_single ? x | y : 0;
    }
}

static void maps_match_arrays(void **state G_GNUC_UNUSED)
{
    GRand *random = g_rand_new_with_seed(1);
    IdMaps maps = IDMAPS_EMPTY;
    Map memo = {0};
    Model models[4] = {0};
    for (uint32_t step = 0; step < 30000; step++) {
        Model *model = &models[g_rand_int(random) % 4];
        uint32_t action = g_rand_int(random) % 10;
        if (action < 2) {
            merge_models(&maps, model, &models[g_rand_int(random) % 4], action);
        } else if (action == 2) {
            model->map = idmap_change(&maps, model->map, &(IdChange){change, NULL, &memo, 1});
            for (uint32_t i = 0; i < KEYS; i++)
                model->values[i] = model->values[i] ? change(NULL, keys[i], model->values[i]) : 0;
        } else {
            uint32_t i = g_rand_int(random) % KEYS;
            model->values[i] = g_rand_int(random) % 5;
            model->map = idmap_put(&maps, model->map, keys[i], model->values[i]);
        }
        IdMap fresh = 0;
        for (uint32_t i = 0; i < KEYS; i++) {
            assert_int_equal(idmap_get(&maps, model->map, keys[i]), model->values[i]);
            fresh = idmap_put(&maps, fresh, keys[i], model->values[i]);
        }
        assert_int_equal(fresh, model->map);
    }
    map_free(&memo);
    interner_free(&maps);
    g_rand_free(random);
}

/* Bit i of `mask` chooses keys[i]. */
static IdSet set_of(IdSets *sets, uint32_t mask)
{
    IdVec ids = {0};
    for (uint32_t i = KEYS; i--;)
        if (mask >> i & 1)
            vec_push(&ids, keys[i]);
    IdSet set = idset_from(sets, &ids);
    vec_free(&ids);
    return set;
}

static void sets_match_masks(void **state G_GNUC_UNUSED)
{
    GRand *random = g_rand_new_with_seed(2);
    IdSets *sets = idsets_new();
    IdFilter dropped = {0};
    idfilter_add(&dropped, keys[1]);
    idfilter_add(&dropped, keys[8]);
    for (uint32_t step = 0; step < 10000; step++) {
        uint32_t x = g_rand_int(random) % (1 << KEYS);
        uint32_t y = g_rand_int(random) % (1 << step % (KEYS + 1));
        IdSet a = set_of(sets, x);
        IdSet b = set_of(sets, y);
        assert_int_equal(idset_union(sets, a, b), set_of(sets, x | y));
        assert_int_equal(idset_minus(sets, a, b), set_of(sets, x & ~y));
        assert_int_equal(idset_intersect(sets, a, b), set_of(sets, x & y));
        IdSet parts[] = {a, set_of(sets, y), set_of(sets, 1), 0};
        assert_int_equal(idset_union_all(sets, &(IdVec){parts, 4, 4}), set_of(sets, x | y | 1));
        assert_int_equal(idset_meets(sets, a, set_of(sets, y)), (x & y) != 0);
        assert_int_equal(idset_without(sets, a, &dropped), set_of(sets, x & ~0x102U));
        assert_int_equal(idset_size(sets, a), __builtin_popcount(x));
        IdCursor cursor = idset_cursor(sets, a);
        for (uint32_t i = 0; i < KEYS; i++) {
            assert_int_equal(idset_has(sets, a, keys[i]), x >> i & 1);
            assert_true(!(x >> i & 1) || (idset_next(&cursor) && cursor.id == keys[i]));
        }
        assert_false(idset_next(&cursor));
    }
    vec_free(&dropped.ids);
    idsets_free(sets);
    g_rand_free(random);
}

static void records_keep_their_ids(void **state G_GNUC_UNUSED)
{
    Blobs blobs = {0};
    for (uint32_t step = 0; step < 12000; step++) {
        uint32_t i = step % 6000;
        uint64_t words[3] = {i / 3};
        size_t size = (1 + i % 3) * sizeof *words;
        assert_int_equal(blobs_add(&blobs, words, size), i + 1);
        assert_memory_equal(blobs_get(&blobs, i + 1), words, size);
    }
    blobs_free(&blobs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_match_arrays),
        cmocka_unit_test(sets_match_masks),
        cmocka_unit_test(records_keep_their_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
