/* Counts add up, and extremes widen. */
#include "profile/merge.h"

#include "base/arith.h"

#include <string.h>

typedef struct {
    uint32_t kind, id;
    CallStringId calls;
} ObjectKey;

static void join_ring(uint32_t *next, uint32_t first, uint32_t added)
{
    next[added] = next[first];
    next[first] = added;
}

static void join_instructions(Profile *profile, IrBlockId first, IrBlockId copy)
{
    const IrProgram *program = profile->program;
    IR_EACH(added, ir_block(program, copy)->insts) {
        const IrInst *inst = ir_inst(program, added);
        IR_EACH(value, ir_block(program, first)->insts)
            if (inst->origin && ir_inst(program, value)->origin == inst->origin &&
                ir_inst(program, value)->op == inst->op) {
                join_ring(profile->next_inst, value, added);
                break;
            }
    }
}

static void find_copies(Profile *profile)
{
    const IrProgram *program = profile->program;
    profile->next_inst = g_new(IrValue, program->insts.count);
    profile->next_block = g_new0(IrBlockId, program->blocks.count);
    for (IrValue value = 0; value < program->insts.count; value++)
        profile->next_inst[value] = value;
    for (IrBlockId id = 1; id < program->blocks.count; id++) {
        const IrBlock *block = ir_block(program, id);
        uint64_t key = map_key(block->function, block->origin);
        IrBlockId first = map_get(&profile->blocks, key);
        profile->next_block[id] = id;
        if (first) {
            join_ring(profile->next_block, first, id);
            join_instructions(profile, first, id);
        } else if (block->origin) {
            map_put(&profile->blocks, key, id);
        }
    }
}

Profile *merge_start(const IrProgram *program)
{
    Profile *profile = g_new0(Profile, 1);
    profile->program = program;
    profile->by_context.keys = profile->by_site.keys = INTERNER_OF(SeenKey);
    profile->object_keys = INTERNER_OF(ObjectKey);
    profile->strings = INTERNER_OF(CallString);
    vec_push(&profile->objects, (SeenObject){0});
    find_copies(profile);
    return profile;
}

SeenObjectId merge_object(Profile *profile, ProfileObjectKind kind, uint32_t id, CallStringId calls)
{
    SeenObjectId object = interner_add(&profile->object_keys, &(ObjectKey){kind, id, calls});
    if (object == profile->objects.count)
        vec_push(&profile->objects, (SeenObject){kind, id, .calls = calls});
    return object;
}

static void add_target(SeenTarget *sum, const SeenTarget *more)
{
    uint64_t distance = MAX(sum->low, more->low) - MIN(sum->low, more->low);
    sum->count += more->count;
    sum->stride = gcd(gcd(sum->stride, more->stride), distance);
    sum->low = MIN(sum->low, more->low);
    sum->high = MAX(sum->high, more->high);
    sum->end = MAX(sum->end, more->end);
}

static void add_access(SeenTable *table, uint32_t record, const SeenAccess *more)
{
    SeenAccess *sum = &table->records.items[record].access;
    sum->unattributed += more->unattributed;
    sum->overflowed += more->overflowed;
    VEC_EACH(target, &more->targets) {
        uint32_t known = map_get(&table->targets, map_key(record, target->object));
        if (known) {
            add_target(&sum->targets.items[known - 1], target);
        } else {
            vec_push(&sum->targets, *target);
            map_put(&table->targets, map_key(record, target->object), sum->targets.count);
        }
    }
}

static void add_range(ProfileRange *sum, const ProfileRange *more)
{
    for (int i = 0; i < 2; i++) {
        sum->half[i].not_low = MAX(sum->half[i].not_low, more->half[i].not_low);
        sum->half[i].high = MAX(sum->half[i].high, more->half[i].high);
    }
}

static void add_value(ProfileSample *sum, uint64_t value)
{
    if (sum->value_count > PROFILE_SAMPLE_VALUES)
        return;
    uint64_t at = 0;
    while (at < sum->value_count && sum->values[at] < value)
        at++;
    if (at < sum->value_count && sum->values[at] == value)
        return;
    if (++sum->value_count > PROFILE_SAMPLE_VALUES)
        return;
    memmove(sum->values + at + 1, sum->values + at, (sum->value_count - 1 - at) * sizeof value);
    sum->values[at] = value;
}

static void add_sample(ProfileSample *sum, const ProfileSample *more)
{
    sum->count += more->count;
    add_range(&sum->range, &more->range);
    if (more->value_count > PROFILE_SAMPLE_VALUES)
        sum->value_count = PROFILE_SAMPLE_VALUES + 1;
    for (uint64_t i = 0; i < MIN(more->value_count, PROFILE_SAMPLE_VALUES); i++)
        add_value(sum, more->values[i]);
}

static void add_record(SeenTable *table, SeenKey key, const Seen *more)
{
    uint32_t record = interner_add(&table->keys, &key) - 1;
    if (record == table->records.count) /* The sample is the union's largest member. */
        vec_push(&table->records, (Seen){key, .sample = {0}});
    Seen *sum = &table->records.items[record];
    sum->count += more->count;
    switch ((ProfileSiteKind)key.kind) {
    case PROFILE_SITE_ACCESS:
    case PROFILE_SITE_CALL:
        add_access(table, record, &more->access);
        break;
    case PROFILE_SITE_LOOP:
        sum->trips = MAX(sum->trips, more->trips);
        break;
    case PROFILE_SITE_VALUE:
        add_range(&sum->range, &more->range);
        break;
    case PROFILE_SITE_SAMPLE:
        add_sample(&sum->sample, &more->sample);
        break;
    case PROFILE_SITE_ORDER:
    case PROFILE_SITE_OUTCOME:
        sum->outcomes |= more->outcomes;
        break;
    case PROFILE_SITE_BLOCK:
    case PROFILE_SITE_EDGE:
        break;
    }
}

void merge_record(Profile *profile, const Seen *seen)
{
    SeenKey key = seen->key;
    add_record(&profile->by_context, key, seen);
    key.context = 0;
    add_record(&profile->by_site, key, seen);
}
