/* The file that one process of a recording executable writes: FOLDER/NAME.profile.
 *
 * The process maps the file and updates it in place, so it is complete at every moment. It opens
 * with a ProfileHeader; all else is reached through offsets from the start of the file, which are
 * multiples of 8, with zero for none. Every list runs from later offsets to earlier ones. Numbers
 * are in the machine's byte order. IDs are those of the linked program (src/ir/ir.h), which the
 * fingerprint pins down. A reader whose program has other IDs finds them through the ProfileIndex.
 *
 * Several slabs may have the same function and context, one for each thread, and several objects
 * may be equal: a reader merges them as it merges files. The child of a fork starts from its
 * parent's file with nothing recorded, so a reader skips targets whose count is zero. */
#ifndef WHITHER_RUNTIME_PROFILE_H
#define WHITHER_RUNTIME_PROFILE_H

#include <stdint.h>

#define PROFILE_MAGIC "whither\x1a" /* Eight bytes, without the NUL. */
#define PROFILE_SUFFIX ".profile"

enum {
    PROFILE_VERSION = 1,
    PROFILE_FINGERPRINT_SIZE = 32,
    PROFILE_CONTEXT_DEPTH = 3,
    PROFILE_HEAP_DEPTH = 13, /* The allocating call and twelve callers. */
    PROFILE_SAMPLE_VALUES = 4,
};

typedef uint32_t ProfileOffset;

typedef struct {
    char magic[8];
    uint32_t version;
    ProfileOffset index;                           /* ProfileIndex, or none. */
    uint8_t fingerprint[PROFILE_FINGERPRINT_SIZE]; /* ir_fingerprint() */
    uint64_t used;                                 /* Bytes; a shorter file has been cut. */
    uint64_t lost_calls;   /* Calls of which nothing was kept, since the file could not grow. */
    ProfileOffset slabs;   /* ProfileSlab list. */
    ProfileOffset objects; /* ProfileObject list. */
} ProfileHeader;

/* An IrIdentity (src/ir/identity.h): what an ID of this file stands for in the source. */
typedef struct {
    uint32_t space, id;
    uint64_t name;
} ProfileName;

/* Each array of sites goes on past its count, where earlier readers do not look: with sites of the
 * kind PROFILE_SITE_OUTCOME, and then one of another kind that ends them. */
#define PROFILE_HAS_OUTCOMES 1

/* Nothing in it depends on how whither compiles and lowers the sources, but for the IDs. */
typedef struct {
    uint64_t source_digest; /* digest_program() */
    uint32_t name_count;
    uint32_t features; /* PROFILE_HAS_OUTCOMES, or zero. */
    ProfileName names[];
} ProfileIndex;

/* ---- Call strings ---- */

/* What lies beyond the outermost call of a string. */
typedef enum {
    PROFILE_CUT_DEPTH,    /* The string is full, or met a musttail call; there may be more calls. */
    PROFILE_CUT_ROOT,     /* Start-up or exit code of the first thread, as for main. */
    PROFILE_CUT_THREAD,   /* The start or end of another thread or a coroutine. */
    PROFILE_CUT_CALLBACK, /* Library code that the program had called. */
    PROFILE_CUT_SIGNAL,
    PROFILE_CUT_ANY, /* The string is empty, and stands for all that found no room. */
} ProfileCut;

/* ---- Objects ---- */

typedef enum {
    PROFILE_GLOBAL,       /* id: IrSymbolId; also a literal, or any thread's copy of a variable. */
    PROFILE_FUNCTION,     /* id: IrSymbolId, defined or only declared. */
    PROFILE_STACK,        /* id: the IR_SLOT. */
    PROFILE_VARARGS,      /* id: the IrSymbolId of the variadic function. Offsets mean nothing. */
    PROFILE_HEAP,         /* calls[0]: the program's call that was in progress when malloc or its
                             like ran, be it malloc, strdup or fopen. Then its callers. */
    PROFILE_HEAP_SITE,    /* id: such a call. Never a target: the sum of its heap objects. */
    PROFILE_MAPPING,      /* As PROFILE_HEAP, for mmap. */
    PROFILE_ARGUMENTS,    /* argv, the environment and their strings. Offsets mean nothing, */
    PROFILE_ERRNO,        /* nor from here on. */
    PROFILE_LIBRARY,      /* Data or code of a shared library, thread-local data too. */
    PROFILE_LIBRARY_HEAP, /* A block allocated while no call of the program was in progress. */
} ProfileObjectKind;

typedef struct {
    ProfileOffset next;
    uint32_t kind; /* ProfileObjectKind */
    uint32_t id;
    uint8_t call_count;
    uint8_t cut; /* ProfileCut */
    uint16_t reserved;
    uint32_t calls[PROFILE_HEAP_DEPTH]; /* Each an IR_CALL, innermost first. */
    ProfileOffset site;                 /* Of a heap object: its PROFILE_HEAP_SITE. */
    /* For the heap: */
    uint64_t blocks; /* How many were allocated. */
    uint64_t live_bytes, peak_bytes;
} ProfileObject;

/* ---- Records, which start as zeros ---- */

/* One object that one site touched. */
typedef struct {
    ProfileOffset next;
    ProfileOffset object;
    uint64_t count;
    uint64_t low, high; /* The offsets at which accesses started; both were seen. */
    uint64_t stride;    /* The greatest common divisor of their differences; zero if low == high. */
    uint64_t end;       /* The highest offset plus size. */
} ProfileTarget;

/* The site ran as often as its targets' counts and these two add up to. */
typedef struct {
    uint64_t unattributed; /* The address was in no live object that the runtime knows. */
    uint64_t overflowed;   /* There was no room for one more target. */
    ProfileOffset targets; /* ProfileTarget list. */
    uint32_t target_count;
    uint64_t cache[2]; /* The runtime's own. */
} ProfileAccess;

/* Values are sign-extended to 64 bits, even those of one bit. half[0] holds the ones from zero up
 * and half[1] the negative ones, which gives both the signed and the unsigned range. A half runs
 * from ~not_low to high, and is empty if both are zero. */
typedef struct {
    struct {
        uint64_t not_low, high;
    } half[2];
} ProfileRange;

typedef struct {
    uint64_t count;
    ProfileRange range;   /* Zero was seen if half[0].not_low has all bits set. */
    uint64_t value_count; /* Distinct values; PROFILE_SAMPLE_VALUES + 1 stands for more. */
    uint64_t values[PROFILE_SAMPLE_VALUES];
} ProfileSample;

/* How `id` compared with `other`, both sign-extended. */
enum {
    PROFILE_EQUAL = 1,
    PROFILE_SIGNED_LESS = 2,
    PROFILE_SIGNED_GREATER = 4,
    PROFILE_UNSIGNED_LESS = 8,
    PROFILE_UNSIGNED_GREATER = 16,
};

/* What became of an operation that could fail. */
enum {
    PROFILE_PASSED = 1 << 0,   /* Only of arithmetic. */
    PROFILE_NULL = 1 << 1,     /* The address was below PROFILE_NULL_PAGE. */
    PROFILE_PAST_END = 1 << 2, /* It began in an object, and ended outside. */
    PROFILE_ZERO_DIVISOR = 1 << 3,
    PROFILE_OVERFLOW = 1 << 4,
    PROFILE_BAD_COUNT = 1 << 5, /* Of a shift. */
    PROFILE_NO_FIT = 1 << 6,    /* A float was outside the integer's range. */
    /* This bit and those above it are the null arguments of a library's call that has not returned.
     */
    PROFILE_NULL_ARGUMENT = 1 << 16,
};

#define PROFILE_NULL_PAGE 4096

/* Blocks are named by IrBlock.origin, which the copies of a cleanup block share. */
typedef enum {
    PROFILE_SITE_ACCESS,  /* ProfileAccess. id: a load, store, copy, fill or atomic. other: which
                             operand is the address, so 1 for the source of a copy. Left out where
                             that operand is an IR_SLOT or IR_ADDRESS or a member of one and the size
                             is constant, and for a  size of zero. */
    PROFILE_SITE_CALL,    /* ProfileAccess. id: an IR_CALL through a pointer. */
    PROFILE_SITE_BLOCK,   /* uint64_t count. id: the block. */
    PROFILE_SITE_EDGE,    /* uint64_t count. From block `id`, which has several successors, to block
                             `other`. */
    PROFILE_SITE_LOOP,    /* uint64_t: the most times that block `id`, the head of a loop, ran after
                             one entry from outside. */
    PROFILE_SITE_VALUE,   /* ProfileRange. id: an IrValue of class IR_INT, or an IR_STORE of one.
                             Only some have a site: not arithmetic, casts or constants. */
    PROFILE_SITE_SAMPLE,  /* ProfileSample. id: an integer or pointer IR_PARAM, at entry; or zero
                             for the result at each return, taken as 0 if it is neither. */
    PROFILE_SITE_ORDER,   /* uint64_t of the outcomes above. id, other: as for samples, of one class
                             and width. A result meets the values that parameters had at entry. */
    PROFILE_SITE_OUTCOME, /* uint64_t of the bits above. id, other: as for an access or a call
                             through a pointer; or arithmetic, a conversion or a call of a library,
                             and zero. */
} ProfileSiteKind;

typedef struct {
    uint32_t kind; /* ProfileSiteKind */
    uint32_t id, other;
    uint32_t at; /* Where its record is, in bytes from the end of the ProfileSlab. Sites that
 always agree may share one. */
} ProfileSite;

/* The records of one function in one context, which follow this header. */
typedef struct {
    ProfileOffset next;
    uint32_t function;   /* IrFunctionId */
    ProfileOffset sites; /* An array of ProfileSite, which the function's slabs share. */
    uint32_t site_count;
    uint32_t size; /* Bytes of records. */
    uint32_t call_count;
    uint32_t calls[PROFILE_CONTEXT_DEPTH]; /* Each an IR_CALL, innermost first. */
    uint32_t cut;                          /* ProfileCut */
} ProfileSlab;

#endif
