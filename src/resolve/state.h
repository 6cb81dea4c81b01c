/* What the steps of the rewriter share.
 *
 *     functions   which definitions may be edited or copied
 *     aliases     which functions and variables have a second name
 *     inactive    which values code that #if leaves out could change
 *     versions    which contexts of a function share one text
 *     plan        for one version, what each access becomes; with aims, paths, moves and offsets
 *     signatures  which parameters become offsets
 *     unused      what the rewrite leaves without a use
 *     write       the new text
 *
 * A version is planned from the facts of all the contexts that can run its text, so any grouping
 * of contexts is safe as long as every call reaches the version that holds its context. */
#ifndef WHITHER_RESOLVE_STATE_H
#define WHITHER_RESOLVE_STATE_H

#include "base/arena.h"
#include "base/idset.h"
#include "resolve/nodes.h"
#include "resolve/resolve.h"

typedef struct Function Function;
typedef struct Version Version;

typedef enum {
    MOVE_DECLARED, /* An external variable that only lacks a declaration. */
    MOVE_EXPORTED, /* A static of another unit. */
    MOVE_PROMOTED, /* A local of another function. */
} MoveKind;

/* How a variable can be given a name where it has none. */
typedef struct {
    MoveKind kind;
    const SyntaxDecl *decl;
    const char *name;
    bool used; /* By the new text. */
} Move;

/* A variable or a part of one, as it is written. */
typedef struct {
    ObjectId object;
    const SyntaxDecl *root;
    Move *move;         /* Null if the root's own name will do. */
    const char *suffix; /* Such as `[2].gain`; interned. */
    const SyntaxType *type;
    unsigned qualifiers; /* With those of what holds it. */
    int64_t start;       /* Bytes into the root. */
} Path;

/* Where a pointer can point in one version. */
typedef struct {
    bool exists;          /* Some run computes it. */
    bool nullable;        /* It may also be null, unset or in no object. */
    KeptReason unsettled; /* Why another build could make it point elsewhere, if so. */
    KeptReason reason;    /* KEPT_NOT if there is one object. */
    Target target;        /* Covers all offsets in that object. */
} Aim;

typedef enum {
    PLACE_OBJECT,  /* The address of `path`. */
    PLACE_ELEMENT, /* Element `constant` of the array `path`. */
    PLACE_OFFSET,  /* `node` reads or sets a pointer that is now an offset into `path`. */
    PLACE_SUM,     /* `base`, plus or minus the integer `node`. */
} PlaceKind;

/* A pointer expression without the pointer. */
typedef struct Place {
    PlaceKind kind;
    Path path;
    bool nullable, has_offset, negative;
    int64_t constant;
    const SyntaxNode *node;
    const struct Place *base;
} Place;

#define MAX_CHOICES 4

typedef struct {
    bool reachable;
    KeptReason reason;
    const Place *place; /* If it is resolved to one thing. */
    Path *choices;      /* If it becomes a test of the pointer. */
    uint32_t choice_count;
} Access;

/* A pointer variable that becomes an index into one array. */
typedef struct {
    Path array;
    const char *name;
    bool passed;    /* A parameter for which callers give the offset. */
    bool has_start; /* A parameter that goes, since it always starts at element `start`. */
    int64_t start;
} Offset;

/* How the new text uses a variable or function. */
typedef struct {
    uint32_t reads;
    uint32_t stores;       /* Statements that could go with it. */
    uint32_t fixed_stores; /* Those that could not. */
} Tally;

/* The variables of one version, or all those at file scope. Keys are first declarations. */
typedef struct {
    GHashTable *tallies;
    GHashTable *dropped;
} Usage;

typedef struct {
    Version *caller;
    const SyntaxNode *call;
} Site;

struct Version {
    Function *function;
    IdVec contexts;
    bool has_all_contexts;
    const char *name;
    GHashTable *accesses; /* Node to Access. */
    GHashTable *offsets;  /* Declaration to Offset. */
    GHashTable *callees;  /* Call to Version, for the calls that this version makes. */
    VEC(Site) sites;      /* The calls of it. */
    bool free_signature;  /* Those are all, and each can be edited. */
    Usage usage;
    SyntaxDecls silenced; /* Unread variables that have to stay. */
};

struct Function {
    const SyntaxDecl *decl;
    IrFunctionId body;      /* Zero if the program holds no code for it. */
    SyntaxDecls prototypes; /* One for each text. */
    SyntaxNodes accesses;   /* Outer ones first; also those that only compute an address. */
    SyntaxNodes calls;
    SyntaxNodes roots;     /* The body, and the expressions in the types of parameters. */
    SyntaxDecls variables; /* Parameters and locals. */
    KeptReason locked;     /* Why its text cannot change, if so. */
    bool chosen;
    bool redeclarable; /* Its name and parameters can be edited wherever it is declared. */
    bool copyable;
    bool only_called; /* Every mention of it is a call that can be edited. */
    bool pinned;      /* Some caller cannot be sent to a copy. */
    bool capped;
    VEC(Version *) versions; /* The first keeps the name. */
};

/* Lists the IR_INDEX instructions that add to one value. */
typedef struct {
    IrValue first, next;
} Steps;

struct Resolver {
    const Syntax *syntax;
    const ResolveOptions *options;
    const SyntaxJoin *join;
    Facts *facts;
    const IrProgram *program;
    Arena arena;
    GStringChunk *strings;
    SyntaxNodes probes;
    VEC(Function *) functions;
    GHashTable *by_definition; /* To Function. */
    GHashTable *by_name;       /* External functions. */
    Function **by_body;
    bool *own_files; /* By file: it is part of the project. */
    bool has_threads;
    Steps *steps;          /* By value. */
    IrValue *entries;      /* By variable: the IR_ASSIGN that gives a parameter its argument. */
    GHashTable *mentioned; /* Names to whether inactive code has them. */
    GHashTable *unsettled; /* Nodes whose value another build could change, to a KeptReason. */
    GHashTable *aliased;   /* Names. */
    GHashTable *moves;     /* Declaration to Move; null if it cannot be moved. */
    GHashTable *new_names;
    Bitmap restricted; /* Objects that must not be named. */
    Bitmap named;      /* Those that the new text names in place of a pointer. */
    bool stale;        /* Writing found something that bears on text already written. */
    Usage usage;
    GHashTable *kept; /* Node to KeptReason, for the accesses in the new text that a run reaches. */
    Rewrite rewrite;
};

static inline GHashTable *pointer_table_new(void)
{
    return g_hash_table_new(NULL, NULL);
}

static inline bool file_is_own(const Resolver *resolver, const SyntaxFile *file)
{
    return file && resolver->own_files[file->index];
}

static inline bool function_is_editable(const Function *function)
{
    return function->chosen && !function->locked;
}

/* ---- resolve.c ---- */

/* Interned, for as long as the Resolver lives. */
const char *resolver_format(Resolver *resolver, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `stem`, with a number if the program has that word or it was given out before. */
const char *resolver_new_name(Resolver *resolver, const char *stem);

/* ---- functions.c ---- */

void functions_collect(Resolver *resolver);
bool functions_choose(Resolver *resolver, GError **error);

/* Adds what needs the facts. */
void functions_join(Resolver *resolver);
Function *function_of(const Resolver *resolver, const SyntaxDecl *decl);
bool call_is_editable(const SyntaxNode *call);

/* ---- aliases.c ---- */

void aliases_find(Resolver *resolver);

/* Whether it may be used other than by its own name. */
bool alias_names(const Resolver *resolver, const SyntaxDecl *decl);

/* ---- inactive.c ---- */

void inactive_trace(Resolver *resolver);
bool inactive_mentions(Resolver *resolver, const SyntaxDecl *decl);

/* ---- aims.c ---- */

void aims_index(Resolver *resolver);
Aim aim_of(Resolver *resolver, const Version *version, const SyntaxNode *pointer);
Aim aim_at_entry(Resolver *resolver, const Version *version, const SyntaxDecl *parameter);

/* Covers `&pointer[i]` for each `i`, other than a constant, by which this value is subscripted. */
Aim aim_of_element(Resolver *resolver, const Version *version, const SyntaxNode *pointer);

/* Fills `targets`, unless there are more than MAX_CHOICES or one is not exact. */
uint32_t aim_choices(Resolver *resolver, const Version *version, const SyntaxNode *pointer,
                     Target *targets);
bool aim_is_reached(Resolver *resolver, const Version *version, const SyntaxNode *access);

/* ---- paths.c ---- */

/* The `wanted` thing at that address, as it is written at `at`. */
KeptReason path_find(Resolver *resolver, const SyntaxNode *at, ObjectId object, int64_t offset,
                     const SyntaxType *wanted, Place *place);

/* The array of `element`s that the target starts in. */
KeptReason path_find_array(Resolver *resolver, const SyntaxNode *at, Target target,
                           const SyntaxType *element, Path *array);
bool path_is_visible(Resolver *resolver, const SyntaxNode *at, const Path *path);

/* Whether the target is always an element of the array, or if `or_end` just past the last. */
bool path_holds(const Path *array, Target target, bool or_end);

/* A PLACE_OBJECT or PLACE_ELEMENT as one path. */
Path path_of_place(Resolver *resolver, const Place *place);

static inline bool path_is_same(const Path *a, const Path *b)
{
    return a->object == b->object && a->suffix == b->suffix;
}

/* ---- moves.c ---- */

/* Null if the variable cannot be named at `at`, where a `wanted` part of it is used. */
Move *move_find(Resolver *resolver, const SyntaxNode *at, const SyntaxDecl *decl,
                const SyntaxType *wanted);

/* The Move that renames the variable in the new text, or null. */
const Move *move_in_use(const Resolver *resolver, const SyntaxDecl *decl);

/* The keyword of a static's declaration; no file if it is not written there. */
SyntaxRange move_static_keyword(const SyntaxDecl *decl);

/* Such as `extern int name[3];`. */
const char *move_declaration(Resolver *resolver, const Move *move);

/* ---- plan.c ---- */

Version *version_new(Function *function);
void version_free(Version *version);
void plan_version(Resolver *resolver, Version *version);

/* Null, with a reason, if the pointer has to stay. */
const Place *plan_place(Resolver *resolver, const Version *version, const SyntaxNode *pointer,
                        KeptReason *reason);

/* Whether the access never leaves the array, which C demands of a row or a member. */
bool plan_stays_inside(Resolver *resolver, const Version *version, const SyntaxNode *access,
                       const Path *array);

/* The text that the name of the target replaces. No file if it cannot be edited. */
SyntaxRange plan_replaced_range(const SyntaxNode *access);

/* The expression that a test of the pointer repeats for each target. */
const SyntaxNode *plan_dispatched(const SyntaxNode *access);

/* ---- order.c ---- */

/* Whether a call that C does not order against the access may change it or its target. */
bool order_is_open(Resolver *resolver, const SyntaxNode *access, ObjectId object);

/* Whether the node is a pointer argument that such a call may change. */
bool order_unsettles(Resolver *resolver, const SyntaxNode *node);

/* ---- restricts.c ---- */

void restricts_find(Resolver *resolver);

/* The `restrict` of a variable, if the new text breaks its promise; otherwise no file. */
SyntaxRange restricts_broken(Resolver *resolver, const SyntaxDecl *variable);

/* ---- offsets.c ---- */

void offsets_choose(Resolver *resolver, Version *version);

/* Of the variable that the node reads or sets; or null. */
const Offset *offset_of(const Version *version, const SyntaxNode *node);

/* Whether the pointer can be written as an index into the array. */
bool offset_can_express(Resolver *resolver, const Version *version, const SyntaxNode *pointer,
                        const Path *array);

/* ---- versions.c ---- */

void versions_build(Resolver *resolver);

/* ---- signatures.c ---- */

void signatures_decide(Resolver *resolver);

/* Whether every call can do without its argument. */
bool signature_can_lose(const Version *version, const SyntaxDecl *parameter);

/* ---- unused.c ---- */

void usage_init(Usage *usage);
void usage_clear(Usage *usage);

/* Counts a use of the variable or function, for which `lvalue` stands; null for a read. */
void unused_note(Resolver *resolver, Version *version, const SyntaxDecl *decl,
                 const SyntaxNode *lvalue, bool whole);
bool unused_is_dropped(const Resolver *resolver, const Version *version, const SyntaxDecl *decl);

/* Acts on the tallies. True if the text has to be written again. */
bool unused_sweep(Resolver *resolver);

/* ---- write_files.c ---- */

/* Fills the tallies, `kept` and the files of the Rewrite. True if it has to be done again. */
bool write_program(Resolver *resolver);

/* Takes back a rewrite that resolves nothing, and so is not worth a review. */
void write_pragmas_only(Resolver *resolver);
void write_forget(Rewrite *rewrite);

/* ---- kept.c ---- */

void kept_report(Resolver *resolver);

#endif
