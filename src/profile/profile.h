/* What recorded runs did, merged over threads, processes and runs.
 *
 * Every ID in it has been checked against the program, and every record saw something. The order
 * of IDs, records and targets depends on the files, so whoever prints them sorts them first. */
#ifndef WHITHER_PROFILE_PROFILE_H
#define WHITHER_PROFILE_PROFILE_H

#include "base/interner.h"
#include "base/map.h"
#include "ir/ir.h"
#include "runtime/profile.h"

typedef uint32_t CallStringId; /* Zero stands for all strings together. */
typedef uint32_t SeenObjectId; /* From one. */

typedef struct {
    uint32_t count;
    uint32_t cut;                      /* ProfileCut */
    IrValue calls[PROFILE_HEAP_DEPTH]; /* Innermost first, then zeros. */
} CallString;

typedef struct {
    ProfileObjectKind kind;
    uint32_t id;        /* As for ProfileObject. */
    CallStringId calls; /* Of a heap block or a mapping. */
    uint64_t blocks;
    uint64_t peak_bytes; /* The most in any one process. */
} SeenObject;

/* Accesses started at `low`, at `high`, and perhaps at multiples of `stride` in between. */
typedef struct {
    SeenObjectId object;
    uint64_t count;
    uint64_t low, high, stride, end;
} SeenTarget;

typedef struct {
    uint64_t unattributed, overflowed;
    VEC(SeenTarget) targets;
} SeenAccess;

/* As for ProfileSite, but a block is the IrBlockId of its first copy. */
typedef struct {
    uint32_t kind; /* ProfileSiteKind */
    IrFunctionId function;
    uint32_t id, other;
    CallStringId context;
} SeenKey;

typedef struct {
    SeenKey key;
    uint64_t count; /* How often it ran; zero for loops, values, orders and outcomes. */
    union {
        SeenAccess access;    /* Also of a call. */
        uint64_t trips;       /* Of a loop's head. */
        ProfileRange range;   /* Of a value. */
        ProfileSample sample; /* Its values ascend as unsigned numbers. */
        uint64_t outcomes;    /* Of an order or an outcome. */
    };
} Seen;

typedef struct {
    VEC(Seen) records;
    Interner keys;
    Map targets; /* (record, object) to the index of the target, plus one. */
} SeenTable;

typedef struct {
    const IrProgram *program;
    uint32_t processes;
    uint64_t lost_calls;
    /* Records, objects and callers that a file of another lowering has and the program has not. */
    uint64_t unmapped;
    SeenTable by_context; /* A record for each site and call string. */
    SeenTable by_site;    /* Their sums, with context zero. */
    VEC(SeenObject) objects;
    Interner object_keys, strings;
    /* Lowering copies cleanup code, and a run cannot tell the copies apart. These rings lead from
     * each instruction and block through its copies and back. */
    IrValue *next_inst;
    IrBlockId *next_block;
    Map blocks; /* (function, origin) to the first copy. */
} Profile;

/* Each path is a folder of profiles, or one profile. Fails, with the file and the reason, on one
 * that is damaged, of another version, or from other sources than `program`. */
Profile *profile_open(const IrProgram *program, char *const *paths, GError **error);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Null if nothing was seen there. */
const Seen *profile_find(const Profile *profile, SeenKey key);

/* How often the block or a copy of it ran, in all contexts. */
uint64_t profile_block_count(const Profile *profile, IrBlockId block);

/* The sum for an access or an indirect call, by the operand that is the address; or null. */
const Seen *profile_access(const Profile *profile, IrValue inst, uint32_t operand);

/* Whether the two are one instruction, or copies of one. */
bool profile_same_inst(const Profile *profile, IrValue first, IrValue second);

static inline const CallString *profile_string(const Profile *profile, CallStringId id)
{
    return interner_get(&profile->strings, id);
}

#endif
