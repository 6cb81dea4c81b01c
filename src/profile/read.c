/* Trusts nothing in a file: every offset, list, ID and count is checked before it is used.
 *
 * A process can be killed between any two of its stores, so numbers that are updated together need
 * not agree. */
#include "profile/read.h"

#include "base/error.h"
#include "ir/identity.h"
#include "profile/merge.h"

#include <string.h>

#define UNMAPPED_OBJECT UINT32_MAX

typedef struct {
    Profile *profile;
    const IrProgram *program;
    const char *bytes;
    uint64_t size;
    uint64_t budget; /* Of sites and targets: a sound file has far fewer than bytes. */
    Map objects;     /* By offset. */
    bool renames;    /* The file's IDs are not the program's. */
    Map renamed;
    bool has_outcomes;
    const char *fault;
} Reader;

static bool damaged(Reader *reader, const char *fault)
{
    reader->fault = fault;
    return false;
}

/* Zero if the program has no such thing. */
static uint32_t our_id(const Reader *reader, uint32_t space, uint32_t id)
{
    return reader->renames ? map_get(&reader->renamed, map_key(space, id)) : id;
}

/* What the program lacks is damage, unless the file is of another lowering. */
static bool missing(Reader *reader, const char *fault)
{
    if (!reader->renames)
        return damaged(reader, fault);
    reader->profile->unmapped++;
    return true;
}

static const void *bytes_at(const Reader *reader, uint64_t offset, uint64_t size)
{
    bool inside = offset >= sizeof(ProfileHeader) && offset % 8 == 0 && offset <= reader->size &&
                  size <= reader->size - offset;
    return inside ? reader->bytes + offset : NULL;
}

/* Each item opens with the offset of the next. That they descend rules out a circle. */
static const void *list_item(Reader *reader, ProfileOffset offset, uint64_t size)
{
    const ProfileOffset *item = bytes_at(reader, offset, size);
    if (item && *item < offset)
        return item;
    damaged(reader, "a list leaves the file or runs in a circle");
    return NULL;
}

static bool is_op(const Reader *reader, IrValue value, IrOp op)
{
    return value && value < reader->program->insts.count &&
           ir_inst(reader->program, value)->op == op;
}

static CallStringId read_string(Reader *reader, const uint32_t *calls, uint32_t count,
                                uint32_t depth, uint32_t cut)
{
    CallString string = {count, .cut = cut};
    if (count > depth || cut > PROFILE_CUT_ANY)
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        IrValue call = our_id(reader, IR_SPACE_INSTS, calls[i]);
        if (!is_op(reader, call, IR_CALL)) {
            if (!missing(reader, "a caller is not one of the program's"))
                return 0;
            /* The calls so far still hold, and anything may lie beyond them. */
            string.count = i;
            string.cut = i ? PROFILE_CUT_DEPTH : PROFILE_CUT_ANY;
            break;
        }
        string.calls[i] = call;
    }
    return interner_add(&reader->profile->strings, &string);
}

/* ---- Objects ---- */

static bool is_symbol(const Reader *reader, IrSymbolId id, bool function)
{
    return id && id < reader->program->symbols.count &&
           function == !!(ir_symbol(reader->program, id)->flags & IR_SYMBOL_FUNCTION);
}

/* Zero if the program has no such thing. */
static SeenObjectId identify(Reader *reader, const ProfileObject *object)
{
    bool valid = false;
    uint32_t id = 0;
    CallStringId calls = 0;
    switch (object->kind) {
    case PROFILE_GLOBAL:
    case PROFILE_FUNCTION:
    case PROFILE_VARARGS:
        id = our_id(reader, IR_SPACE_SYMBOLS, object->id);
        valid = is_symbol(reader, id, object->kind != PROFILE_GLOBAL);
        break;
    case PROFILE_STACK:
    case PROFILE_HEAP_SITE:
        id = our_id(reader, IR_SPACE_INSTS, object->id);
        valid = is_op(reader, id, object->kind == PROFILE_STACK ? IR_SLOT : IR_CALL);
        break;
    case PROFILE_HEAP:
    case PROFILE_MAPPING:
        calls =
            read_string(reader, object->calls, object->call_count, PROFILE_HEAP_DEPTH, object->cut);
        return calls ? merge_object(reader->profile, object->kind, 0, calls) : 0;
    case PROFILE_ARGUMENTS:
    case PROFILE_ERRNO:
    case PROFILE_LIBRARY:
    case PROFILE_LIBRARY_HEAP:
        return merge_object(reader->profile, object->kind, 0, 0);
    default:
        break;
    }
    return valid ? merge_object(reader->profile, object->kind, id, 0) : 0;
}

static bool read_objects(Reader *reader, ProfileOffset offset)
{
    while (offset) {
        const ProfileObject *object = list_item(reader, offset, sizeof *object);
        if (!object)
            return false;
        SeenObjectId id = identify(reader, object);
        if (!id && !missing(reader, "an object is not one of the program's"))
            return false;
        map_put(&reader->objects, offset, id ? id : UNMAPPED_OBJECT);
        if (id) {
            SeenObject *sum = &reader->profile->objects.items[id];
            sum->blocks += object->blocks;
            sum->peak_bytes = MAX(sum->peak_bytes, object->peak_bytes);
        }
        offset = object->next;
    }
    return true;
}

/* ---- Sites ---- */

static const IrInst *inst_in(const Reader *reader, IrFunctionId function, IrValue value)
{
    IrRange insts = ir_function(reader->program, function)->insts;
    return value - insts.first < insts.count ? ir_inst(reader->program, value) : NULL;
}

static bool is_address_operand(const IrInst *inst, uint32_t operand)
{
    if (inst->op == IR_COPY)
        return operand <= 1;
    return !operand && (inst->op == IR_LOAD || inst->op == IR_STORE || inst->op == IR_FILL ||
                        inst->op == IR_EXCHANGE || inst->op == IR_CAS);
}

static bool is_sampled(const Reader *reader, IrFunctionId function, IrValue value)
{
    return !value || (inst_in(reader, function, value) && is_op(reader, value, IR_PARAM));
}

static bool find_block(const Reader *reader, IrFunctionId function, uint32_t *id)
{
    *id = map_get(&reader->profile->blocks, map_key(function, *id));
    return *id;
}

/* Zero stays zero. */
static bool rename_id(const Reader *reader, uint32_t space, uint32_t *id)
{
    if (*id == 0)
        return true;
    *id = our_id(reader, space, *id);
    return *id;
}

static bool rename_key(const Reader *reader, SeenKey *key)
{
    bool of_blocks = key->kind == PROFILE_SITE_BLOCK || key->kind == PROFILE_SITE_EDGE ||
                     key->kind == PROFILE_SITE_LOOP;
    uint32_t space = of_blocks ? key->function : IR_SPACE_INSTS;
    key->function = our_id(reader, IR_SPACE_FUNCTIONS, key->function);
    return key->function && key->function < reader->program->functions.count &&
           rename_id(reader, space, &key->id) &&
           (key->kind == PROFILE_SITE_ACCESS || key->kind == PROFILE_SITE_OUTCOME ||
            rename_id(reader, space, &key->other));
}

/* Checks the key, and turns the origins of blocks into their IDs. */
static bool resolve_key(const Reader *reader, SeenKey *key)
{
    const IrInst *inst = inst_in(reader, key->function, key->id);
    switch (key->kind) {
    case PROFILE_SITE_ACCESS:
        return inst && is_address_operand(inst, key->other);
    case PROFILE_SITE_CALL:
        return inst && inst->op == IR_CALL && !key->other;
    case PROFILE_SITE_BLOCK:
    case PROFILE_SITE_LOOP:
        return find_block(reader, key->function, &key->id) && !key->other;
    case PROFILE_SITE_EDGE:
        return find_block(reader, key->function, &key->id) &&
               find_block(reader, key->function, &key->other);
    case PROFILE_SITE_VALUE:
        return inst && (inst->class == IR_INT || inst->op == IR_STORE) && !key->other;
    case PROFILE_SITE_OUTCOME:
        return inst && (!key->other || is_address_operand(inst, key->other));
    case PROFILE_SITE_SAMPLE:
        return is_sampled(reader, key->function, key->id) && !key->other;
    default:
        return is_sampled(reader, key->function, key->id) &&
               is_sampled(reader, key->function, key->other);
    }
}

static bool spend(Reader *reader)
{
    return reader->budget-- || damaged(reader, "records overlap");
}

static bool read_access(Reader *reader, const ProfileAccess *access, Seen *seen)
{
    seen->access = (SeenAccess){access->unattributed, .overflowed = access->overflowed};
    seen->count = access->unattributed + access->overflowed;
    for (ProfileOffset offset = access->targets; offset;) {
        const ProfileTarget *target = list_item(reader, offset, sizeof *target);
        if (!target || !spend(reader))
            return false;
        offset = target->next;
        SeenObjectId object = map_get(&reader->objects, target->object);
        if (!target->count)
            continue;
        if (object == UNMAPPED_OBJECT) {
            seen->access.overflowed += target->count;
            seen->count += target->count;
            continue;
        }
        if (!object || reader->profile->objects.items[object].kind == PROFILE_HEAP_SITE)
            return damaged(reader, "a target is no object");
        if (target->low > target->high || target->high > INT64_MAX)
            return damaged(reader, "a target has impossible offsets");
        seen->count += target->count;
        vec_push(&seen->access.targets, (SeenTarget){object, target->count, target->low,
                                                     target->high, target->stride, target->end});
    }
    return true;
}

static bool keep(Reader *reader, Seen *seen)
{
    if (!rename_key(reader, &seen->key) || !resolve_key(reader, &seen->key))
        return missing(reader, "a site is not one of the program's");
    merge_record(reader->profile, seen);
    return true;
}

static bool read_record(Reader *reader, SeenKey key, const void *record)
{
    Seen seen = {.key = key};
    uint64_t number = *(const uint64_t *)record;
    bool ok = true;
    switch ((ProfileSiteKind)key.kind) {
    case PROFILE_SITE_ACCESS:
    case PROFILE_SITE_CALL:
        ok = read_access(reader, record, &seen) && (!seen.count || keep(reader, &seen));
        vec_free(&seen.access.targets);
        return ok;
    case PROFILE_SITE_VALUE:
        seen.range = *(const ProfileRange *)record;
        return !memcmp(record, &(ProfileRange){0}, sizeof(ProfileRange)) || keep(reader, &seen);
    case PROFILE_SITE_SAMPLE:
        seen.sample = *(const ProfileSample *)record;
        seen.count = number;
        break;
    case PROFILE_SITE_BLOCK:
    case PROFILE_SITE_EDGE:
        seen.count = number;
        break;
    case PROFILE_SITE_LOOP:
        seen.trips = number;
        break;
    case PROFILE_SITE_ORDER:
        seen.outcomes = number;
        break;
    case PROFILE_SITE_OUTCOME:
        /* The index has no names for arithmetic. */
        number = our_id(reader, IR_SPACE_INSTS, key.id) ? number : 0;
        seen.outcomes = number;
        break;
    }
    return !number || keep(reader, &seen);
}

static uint64_t record_size(ProfileSiteKind kind)
{
    if (kind == PROFILE_SITE_ACCESS || kind == PROFILE_SITE_CALL)
        return sizeof(ProfileAccess);
    if (kind == PROFILE_SITE_VALUE)
        return sizeof(ProfileRange);
    return kind == PROFILE_SITE_SAMPLE ? sizeof(ProfileSample) : sizeof(uint64_t);
}

/* Whether the sites go on to one at this index. */
static bool has_site(const Reader *reader, const ProfileSlab *slab, uint32_t index)
{
    const ProfileSite *site = bytes_at(reader, slab->sites + (index * sizeof *site), sizeof *site);
    return index < slab->site_count ||
           (reader->has_outcomes && slab->sites && site && site->kind == PROFILE_SITE_OUTCOME);
}

static bool read_slab(Reader *reader, const ProfileSlab *slab, uint64_t offset)
{
    const char *records = bytes_at(reader, offset + sizeof *slab, slab->size);
    const ProfileSite *sites = bytes_at(reader, slab->sites, slab->site_count * sizeof *sites);
    if (!records || (!sites && slab->site_count))
        return damaged(reader, "a function's records leave the file");
    CallStringId context =
        read_string(reader, slab->calls, slab->call_count, PROFILE_CONTEXT_DEPTH, slab->cut);
    if (!context || !slab->function ||
        (!reader->renames && slab->function >= reader->program->functions.count))
        return damaged(reader, "a function or its callers are not the program's");
    for (uint32_t i = 0; has_site(reader, slab, i); i++) {
        ProfileSite site = sites[i];
        if (site.kind > PROFILE_SITE_OUTCOME || site.at % 8 ||
            site.at + record_size(site.kind) > slab->size)
            return damaged(reader, "a site has no record");
        SeenKey key = {site.kind, slab->function, site.id, site.other, context};
        if (!spend(reader) || !read_record(reader, key, records + site.at))
            return false;
    }
    return true;
}

static bool read_slabs(Reader *reader, ProfileOffset offset)
{
    while (offset) {
        const ProfileSlab *slab = list_item(reader, offset, sizeof *slab);
        if (!slab || !read_slab(reader, slab, offset))
            return false;
        offset = slab->next;
    }
    return true;
}

/* ---- The file ---- */

static bool check_header(const ProfileHeader *header, uint64_t size, const char *path,
                         GError **error)
{
    if (size < sizeof header->magic ||
        memcmp(header->magic, PROFILE_MAGIC, sizeof header->magic) != 0)
        return fail(error, "%s: %s", path, size ? "not a profile" : "damaged profile: it is empty");
    if (size < sizeof *header)
        return fail(error, "%s: damaged profile: it has been cut short", path);
    if (header->version != PROFILE_VERSION)
        return fail(error, "%s: the profile has version %u, %s than this whither's %d", path,
                    header->version, header->version > PROFILE_VERSION ? "newer" : "older",
                    PROFILE_VERSION);
    return header->used <= size || fail(error, "%s: damaged profile: it has been cut short", path);
}

/* The same code has the same IDs. Other code will do if it was made from the same sources. */
static bool check_build(Reader *reader, Renamer *renamer, const char *path, GError **error)
{
    const ProfileHeader *header = (const void *)reader->bytes;
    const ProfileIndex *index = bytes_at(reader, header->index, sizeof *index);
    reader->has_outcomes = index && (index->features & PROFILE_HAS_OUTCOMES);
    if (memcmp(header->fingerprint, renamer->fingerprint, PROFILE_FINGERPRINT_SIZE) == 0)
        return true;
    if (!index || index->source_digest != reader->program->source_digest)
        return fail(error,
                    "%s: the profile is from another build; give the sources and flags that were "
                    "instrumented, in the same order, or record anew into an empty folder",
                    path);
    if (!bytes_at(reader, header->index + sizeof *index, index->name_count * sizeof(ProfileName)))
        return fail(error, "%s: damaged profile: its index leaves the file", path);
    reader->renames = true;
    reader->renamed = renamer_map(renamer, index->names, index->name_count);
    return true;
}

bool read_profile(Profile *profile, const char *path, Renamer *renamer, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: %s", path,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "not a profile"
                                                          : "no such file or folder");
    /* A copy, since a process that is still running would change a mapping after its checks. */
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return false;
    const ProfileHeader *header = (const void *)bytes;
    Reader reader = {profile, profile->program, bytes, size, .budget = size};
    if (!check_header(header, size, path, error) || !check_build(&reader, renamer, path, error))
        return false;
    bool ok = read_objects(&reader, header->objects) && read_slabs(&reader, header->slabs);
    map_free(&reader.objects);
    map_free(&reader.renamed);
    profile->processes++;
    profile->lost_calls += header->lost_calls;
    return ok || fail(error, "%s: damaged profile: %s", path, reader.fault);
}
