/* Values and contents against plain bytes. Each content goes with some memories that it must
 * cover, and every step is done to both. */
#include "domains/content.h"

#include "domains_support.h"

#include <string.h>

enum {
    SPAN = 96,
    LARGEST = 40,
    RUNS = 6,
    UNSET = -1,
    BLOCK_SHIFT = 20 /* An address is a block and then an offset. */
};

typedef struct {
    int16_t bytes[SPAN];
} Memory;

typedef struct {
    ContentId content;
    Memory runs[RUNS];
} State;

typedef struct {
    ValueId id;
    uint32_t size;
    Memory choices[2];
} Stored;

typedef struct {
    Values *values;
    uint64_t seed;
    uint8_t image[SPAN];
} World;

static World world_new(uint32_t seed)
{
    World world = {values_new(seed & 2 ? 4 : 8, seed & 1), seed, {0}};
    for (uint32_t i = 0; i < SPAN; i++)
        world.image[i] = draw_below(&world.seed, 3) ? (uint8_t)draw(&world.seed) : 0;
    return world;
}

static uint32_t pick(World *world, uint32_t end)
{
    return draw_below(&world->seed, end);
}

static void encode(const Values *values, int16_t *bytes, uint32_t size, uint64_t word)
{
    for (uint32_t i = 0; i < size; i++, word >>= 8)
        bytes[values->big_endian ? size - 1 - i : i] = (uint8_t)word;
}

static bool pointer_has(const Value *value, uint64_t word)
{
    uint64_t block = word >> BLOCK_SHIFT;
    for (uint32_t i = 0; i < value->count; i++)
        if (value->pointees[i].block == block)
            return range_has(value->pointees[i].offsets, (int64_t)(word % (1 << BLOCK_SHIFT)));
    if (word << (64 - value->bits) == UINT64_MAX << (64 - value->bits))
        return value->flags & VALUE_MINUS_ONE;
    return value->flags & (!word ? VALUE_NULL : block ? VALUE_ELSEWHERE : VALUE_STRAY);
}

static bool scalar_has(const Value *value, uint64_t word)
{
    if (value->kind == KIND_INT)
        return number_has(&value->number, extended(word, value->bits));
    if (value->kind == KIND_POINTER)
        return pointer_has(value, word);
    Real one = real_from_bits(value->bits, (int64_t)word);
    return one.nan ? value->real.nan : value->real.low <= one.low && one.low <= value->real.high;
}

static bool content_has(const Values *values, ContentId id, const int16_t *bytes, uint32_t size);

static bool value_has(const Values *values, ValueId id, const int16_t *bytes, uint32_t size)
{
    const Value *value = value_get(values, id);
    assert_true(!value->bits || value->bits == size * 8);
    uint32_t unset = 0;
    uint64_t word = 0;
    for (uint32_t i = 0; i < size; i++) {
        unset += bytes[i] == UNSET;
        word = word << 8 | (uint8_t)bytes[values->big_endian ? i : size - 1 - i];
        if (value->kind == KIND_IMAGE && bytes[i] != UNSET && bytes[i] != value->image[i])
            return false;
    }
    if (size <= sizeof word) {
        Number number = value_number(values, id, size * 8);
        if (!number_has(&number, extended(word, size * 8)))
            return false;
    }
    if (value->kind == KIND_BYTES)
        return content_has(values, (ContentId)value->content, bytes, size);
    if (value->kind == KIND_NONE)
        return unset == size;
    if (unset)
        return value->flags & VALUE_UNSET;
    return value->kind == KIND_ANY || value->kind == KIND_IMAGE || scalar_has(value, word);
}

static bool content_has(const Values *values, ContentId id, const int16_t *bytes, uint32_t size)
{
    const Content *content = content_get(values, id);
    uint32_t at = 0;
    for (const Piece *piece = content->pieces; at < size; piece++) {
        const Value *value = value_get(values, piece->value);
        uint32_t width = MAX(value->bits / 8, 1);
        assert_true(at < piece->end && (piece->end - at) % width == 0);
        assert_true(value->kind != KIND_BYTES && !(value->flags & VALUE_UNSET & ~content->flags));
        for (; at < MIN(piece->end, size); at += width)
            if (at + width <= size && !value_has(values, piece->value, bytes + at, width))
                return false;
    }
    return true;
}

static ValueId draw_scalar(World *world, uint32_t kind, uint32_t size, int16_t *bytes)
{
    Values *values = world->values;
    uint64_t word = kind == 0 || !pick(world, 4) ? 0 : draw_integer(&world->seed, size * 8);
    ValueId id = value_of_constant(values, size * 8, (int64_t)word);
    if (kind == 1 && size == values->word) {
        Pointee pointee = pointee_at(1 + pick(world, 3), range_of(pick(world, 9)));
        word = pointee.block << BLOCK_SHIFT | (uint64_t)pointee.offsets.low;
        id = value_of_pointer(values, 0, &pointee, 1);
    } else if (kind == 2 && (size == 4 || size == 8)) {
        id = value_of_real(values, real_from_bits(size * 8, (int64_t)word));
    }
    encode(values, bytes, size, word);
    return id;
}

/* A value that is neither KIND_BYTES nor a join. */
static ValueId draw_plain(World *world, uint32_t kind, uint32_t size, int16_t *bytes)
{
    if (kind > 2 && size <= 8 && pick(world, 8))
        kind = 3;
    if (kind <= 3 && size <= 8)
        return draw_scalar(world, kind, size, bytes);
    uint32_t choice = pick(world, size > 8 ? 8 : 2);
    const uint8_t *image = world->image + pick(world, 3);
    for (uint32_t i = 0; i < size; i++)
        bytes[i] = choice ? image[i] : UNSET;
    return choice > 1 ? value_of_image(world->values, image, size)
           : choice   ? VALUE_ANY
                      : VALUE_NEVER_SET;
}

static Stored draw_stored(World *world, const State *source)
{
    static const uint32_t sizes[] = {1, 1, 2, 2, 3, 4, 4, 4, 8, 8, 8, 9, 12, 16, LARGEST};
    Stored stored = {.size = sizes[pick(world, G_N_ELEMENTS(sizes))]};
    if (!pick(world, 5)) {
        uint32_t at = pick(world, SPAN - stored.size);
        stored.id = content_read(world->values, source->content, range_of(at), stored.size,
                                 pick(world, 2) ? KIND_BYTES : KIND_INT);
        for (uint32_t i = 0; i < 2; i++)
            memcpy(stored.choices[i].bytes, source->runs[i].bytes + at,
                   stored.size * sizeof(int16_t));
        return stored;
    }
    uint32_t kind = pick(world, 6);
    stored.id = draw_plain(world, kind, stored.size, stored.choices[0].bytes);
    stored.choices[1] = stored.choices[0];
    if (!pick(world, 3)) {
        kind = pick(world, 3) ? kind : pick(world, 6);
        ValueId other = draw_plain(world, kind, stored.size, stored.choices[1].bytes);
        stored.id = value_join(world->values, stored.id, other);
    }
    return stored;
}

static Range draw_starts(World *world, uint32_t size)
{
    uint32_t stride = pick(world, 3) ? size : 1 + pick(world, 12);
    uint32_t low = pick(world, SPAN - size + 1);
    low -= pick(world, 3) ? low % size : 0;
    uint32_t high = low + stride * pick(world, pick(world, 3) ? 4 : SPAN);
    return range_make((Progression){low, high, stride}, 0, SPAN - size);
}

static void store(World *world, Memory *memory, int64_t at, const Stored *stored)
{
    memcpy(memory->bytes + at, stored->choices[pick(world, 2)].bytes,
           stored->size * sizeof(int16_t));
}

static void write_something(World *world, State *state, const State *source)
{
    Values *values = world->values;
    Stored stored = draw_stored(world, source);
    Range starts = draw_starts(world, stored.size);
    bool weak = pick(world, 2);
    if (!weak && (starts.stride != stored.size || value_get(values, stored.id)->kind == KIND_BYTES))
        starts = range_of(starts.low);
    state->content = weak ? content_blend(values, state->content, starts, stored.size, stored.id)
                          : content_fill(values, state->content, (uint32_t)starts.low,
                                         (uint32_t)starts.high + stored.size, stored.id);
    for (Memory *run = state->runs; run < state->runs + RUNS; run++)
        for (int64_t at = starts.low; at <= starts.high; at += (int64_t)MAX(starts.stride, 1))
            if (!weak || pick(world, 2))
                store(world, run, at, &stored);
}

static void check_state(World *world, const State *state)
{
    static const ValueKind kinds[] = {KIND_INT, KIND_BYTES, KIND_FLOAT, KIND_POINTER};
    Values *values = world->values;
    for (const Memory *run = state->runs; run < state->runs + RUNS; run++)
        assert_true(content_has(values, state->content, run->bytes, SPAN));
    for (uint32_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        uint32_t size = kinds[i] == KIND_POINTER ? values->word
                        : kinds[i] == KIND_FLOAT ? 4U << pick(world, 2)
                        : kinds[i] == KIND_INT   ? 1U << pick(world, 4)
                                                 : 1 + pick(world, 20);
        Range starts = draw_starts(world, size);
        ValueId read = content_read(values, state->content, starts, size, kinds[i]);
        for (const Memory *run = state->runs; run < state->runs + RUNS; run++)
            assert_true(
                value_has(values, read, run->bytes + draw_from_range(&world->seed, starts), size));
    }
}

static State state_new(World *world)
{
    uint32_t choice = pick(world, 3);
    State state = {.content = choice ? CONTENT_ZEROS : CONTENT_NEVER_SET};
    if (choice == 2)
        state.content = content_fill(world->values, state.content, 0, SPAN,
                                     value_of_image(world->values, world->image, SPAN));
    for (uint32_t i = 0; i < RUNS * SPAN; i++)
        state.runs[i / SPAN].bytes[i % SPAN] = choice == 2 ? world->image[i % SPAN]
                                               : choice    ? 0
                                                           : UNSET;
    return state;
}

static void merge_into(World *world, State *state, const State *other)
{
    Widening widening = {NULL, 0, !pick(world, 16), !pick(world, 8), !pick(world, 2)};
    state->content = content_merge(world->values, state->content, other->content,
                                   pick(world, 2) ? &widening : NULL);
    for (uint32_t i = 0; i < RUNS; i++) {
        assert_true(content_has(world->values, state->content, other->runs[i].bytes, SPAN));
        if (pick(world, 2))
            state->runs[i] = other->runs[i];
    }
}

static void every_outcome_is_covered(void **unused G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 1000; seed++) {
        World world = world_new(seed);
        State states[2];
        states[0] = state_new(&world);
        states[1] = state_new(&world);
        for (uint32_t step = 0; step < 24; step++) {
            uint32_t side = pick(&world, 2);
            uint32_t action = pick(&world, 12);
            if (action == 0)
                states[side] = pick(&world, 2) ? states[!side] : state_new(&world);
            else if (action <= 2)
                merge_into(&world, &states[side], &states[!side]);
            else
                write_something(&world, &states[side], &states[!side]);
            check_state(&world, &states[side]);
        }
        values_free(world.values);
    }
}

static ContentId counted_up(World *world, ContentId content)
{
    uint32_t size = 1U << pick(world, 4);
    Range starts = draw_starts(world, size);
    ValueId old = content_read(world->values, content, starts, size, KIND_INT);
    Number counter = value_number(world->values, old, size * 8);
    Number step = number_of(size * 8, 3);
    Number sum = number_apply(NUMBER_ADD, &counter, &step);
    return content_blend(world->values, content, starts, size,
                         value_of_number(world->values, &sum));
}

/* A loop whose body makes the same writes each time, and counts. */
static void widening_ends(void **unused G_GNUC_UNUSED)
{
    Widening widening = {0};
    for (uint32_t seed = 0; seed < 1000; seed++) {
        World world = world_new(seed);
        State head = state_new(&world);
        for (uint32_t i = 0; i < 6; i++)
            write_something(&world, &head, &head);
        uint64_t body = world.seed;
        for (uint32_t round = 0;; round++) {
            State next = head;
            world.seed = body;
            for (uint32_t i = 0; i < 3; i++)
                write_something(&world, &next, &next);
            next.content = counted_up(&world, next.content);
            ContentId wide = content_merge(world.values, head.content, next.content, &widening);
            if (wide == head.content)
                break;
            if (round == SPAN)
                fail_msg("seed %u does not settle", seed);
            head.content = wide;
        }
        values_free(world.values);
    }
}

static void too_many_pieces_stay_covered(void **unused G_GNUC_UNUSED)
{
    World world = world_new(0);
    int16_t bytes[2][1500];
    ContentId contents[] = {CONTENT_NEVER_SET, CONTENT_NEVER_SET};
    memset(bytes, UNSET, sizeof bytes);
    for (uint32_t step = 0; step < 1600; step++) {
        uint32_t side = step % 2;
        uint32_t size = 1U << pick(&world, 3);
        uint32_t at = pick(&world, G_N_ELEMENTS(bytes[0]) - size);
        ValueId id = draw_scalar(&world, 3, size, bytes[side] + at);
        contents[side] = content_fill(world.values, contents[side], at, at + size, id);
        assert_true(content_has(world.values, contents[side], bytes[side], G_N_ELEMENTS(bytes[0])));
    }
    ContentId both = content_merge(world.values, contents[0], contents[1], NULL);
    for (uint32_t side = 0; side < 2; side++)
        assert_true(content_has(world.values, both, bytes[side], G_N_ELEMENTS(bytes[0])));
    values_free(world.values);
}

static void a_table_that_is_partly_cleared_keeps_its_bounds(void **unused G_GNUC_UNUSED)
{
    uint8_t table[400];
    for (uint32_t i = 0; i < sizeof table; i++)
        table[i] = i % 4 ? 0 : 1 + i % 7;
    Values *values = values_new(8, false);
    for (uint32_t size = 40; size <= sizeof table; size *= 10) {
        Range starts = {0, size - 4, 4};
        ContentId content =
            content_fill(values, CONTENT_ANY, 0, size, value_of_image(values, table, size));
        content = content_fill(values, content, size - 3, size, VALUE_ZERO_BYTE);
        content = content_blend(values, content, starts, 4, value_of_constant(values, 32, 0));
        Number all = value_number(values, content_read(values, content, starts, 4, KIND_INT), 32);
        assert_true(range_equal(number_signed(&all), (Range){0, 7, 1}));
    }
    values_free(values);
}

static uint32_t to_first_block(void *context G_GNUC_UNUSED, uint32_t block G_GNUC_UNUSED)
{
    return 1;
}

static void pointers_survive_copies_and_renaming(void **unused G_GNUC_UNUSED)
{
    Values *values = values_new(8, false);
    Pointee pointees[MOST_POINTEES + 1];
    for (uint32_t i = 0; i <= MOST_POINTEES; i++)
        pointees[i] = pointee_at(100 - i, range_of(i * 4));
    ValueId many = value_of_pointer(values, 0, pointees, MOST_POINTEES + 1);
    assert_int_equal(value_pointer_flags(values, many), VALUE_ELSEWHERE);

    ValueId two = value_of_pointer(values, VALUE_NULL, pointees, 2);
    ContentId content = content_fill(values, CONTENT_ZEROS, 8, 16, two);
    ValueId whole = content_read(values, content, range_of(0), 24, KIND_BYTES);
    whole = value_renamed(values, whole, &(Renaming){.rename = to_first_block});
    content = content_fill(values, CONTENT_NEVER_SET, 3, 27, whole);
    Pointee expected = pointee_at(1, (Range){0, 4, 4});
    assert_int_equal(content_read(values, content, range_of(11), 8, KIND_POINTER),
                     value_of_pointer(values, VALUE_NULL, &expected, 1));
    values_free(values);
}

/* Any offset that is far out stands for those beyond it. */
static void moved_pointers_are_covered(void **unused G_GNUC_UNUSED)
{
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 50000; i++) {
        Pointee pointee = pointee_at(1, range_of(0));
        Wide offset = 0;
        for (uint32_t step = 0; step < 3; step++) {
            Number amounts = draw_number(&seed, i % 2 ? 8 : 52);
            Wide amount = draw_member(&seed, &amounts);
            if (step == 2) {
                /* Come back into the block. */
                amount = draw_below(&seed, 64) - offset;
                amounts = number_of(64, (int64_t)amount);
            }
            Pointee moved =
                pointee_moved(pointee, range_progression(number_signed(&amounts)), i & 2);
            pointee = draw_below(&seed, 4) ? moved : pointee_merge(pointee, moved, &(Widening){0});
            offset += amount;
        }
        assert_true(range_has(pointee_starts(pointee, 4, 100), (int64_t)offset));
    }
}

static void an_index_stays_in_its_member_array(void **unused G_GNUC_UNUSED)
{
    Pointee array = pointee_member(pointee_at(1, range_of(0)), 8, 16);
    Pointee element = pointee_moved(array, (Progression){-400, 400, 4}, false);
    assert_true(range_equal(pointee_starts(element, 4, 100), (Range){8, 20, 4}));
    Pointee outer = pointee_moved(array, (Progression){-8, -8, 0}, true);
    assert_true(range_equal(pointee_starts(outer, 4, 100), range_of(0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_outcome_is_covered),
        cmocka_unit_test(widening_ends),
        cmocka_unit_test(too_many_pieces_stay_covered),
        cmocka_unit_test(a_table_that_is_partly_cleared_keeps_its_bounds),
        cmocka_unit_test(pointers_survive_copies_and_renaming),
        cmocka_unit_test(moved_pointers_are_covered),
        cmocka_unit_test(an_index_stays_in_its_member_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
