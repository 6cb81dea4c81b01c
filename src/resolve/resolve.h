/* Rewrites C so that pointers become the variables they point to.
 *
 * The work has two phases, because the caller compiles and analyses the program in between:
 *
 *     resolver = resolver_new(syntax, &options, &error);
 *     join = syntax_join(syntax, resolver_probes(resolver), jobs, &error);
 *     facts = facts_new(syntax_program(join), ...);
 *     rewrite = resolver_rewrite(resolver, join, facts);
 *
 * Nothing here reads or writes a file. The new text behaves as the old did. */
#ifndef WHITHER_RESOLVE_RESOLVE_H
#define WHITHER_RESOLVE_RESOLVE_H

#include "facts/facts.h"
#include "syntax/join.h"

#define RESOLVE_DEFAULT_MAX_DUPLICATES 16

typedef struct {
    char **functions;        /* With those that have the pragma; if neither, the whole program. */
    bool promote_locals;     /* Lift a local to file scope, so that callees can name it. */
    bool dispatch;           /* Turn a few possible targets into a test of the pointer. */
    bool export_statics;     /* Give a static that another file needs an external name. */
    uint32_t max_duplicates; /* Copies of any one function, besides the original. */
} ResolveOptions;

/* Why an access stays. */
typedef enum {
    KEPT_NOT, /* It does not: it is resolved. */
    KEPT_UNKNOWN_TARGET,
    KEPT_NO_TARGET,
    KEPT_SEVERAL_TARGETS,
    KEPT_NOT_A_VARIABLE,
    KEPT_OFFSET_VARIES,
    KEPT_OTHER_FRAME,
    KEPT_OTHER_THREAD,
    KEPT_NOT_VISIBLE,
    KEPT_HIDDEN,
    KEPT_OTHER_FILE,
    KEPT_TYPE_DIFFERS,
    KEPT_SIDE_EFFECTS,
    KEPT_MACRO,
    KEPT_HEADER,
    KEPT_INACTIVE_CODE,
    KEPT_NOT_COPYABLE,
    KEPT_CAP,
    KEPT_OPEN_ORDER,
    KEPT_ITSELF,
    KEPT_REASON_COUNT
} KeptReason;

/* Such as "several-targets", for JSON. */
const char *kept_reason_key(KeptReason reason);

/* Such as "it may point to several objects", for people. */
const char *kept_reason_words(KeptReason reason);

typedef struct {
    const char *path;      /* Absolute. */
    uint32_t line, column; /* In the old text. */
    const char *function;
    const char *text; /* The access as written, or the macro call that holds it. */
    KeptReason reason;
} KeptAccess;

typedef struct {
    const char *path; /* Absolute. */
    const char *old_bytes, *new_bytes;
    size_t old_size, new_size;
} ChangedFile;

typedef struct {
    VEC(ChangedFile) files; /* By path. */
    VEC(KeptAccess) kept;   /* By path, line and column. */
    uint32_t accesses;      /* Reachable ones in the chosen functions, each counted once. */
    uint32_t resolved;      /* Those that are gone from every copy. */
    uint32_t duplicates;    /* Functions added. */
    bool cap_hit;           /* max_duplicates kept some function from being copied. */
} Rewrite;

typedef struct Resolver Resolver;

/* Fails on a function in the options that the program does not define. Both arguments must outlive
 * the Resolver. */
Resolver *resolver_new(const Syntax *syntax, const ResolveOptions *options, GError **error);
void resolver_free(Resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolver, resolver_free)

/* The pointer expressions whose facts the rewrite needs. */
const SyntaxNodes *resolver_probes(const Resolver *resolver);

/* `facts` are those of the probed program. Call it once; the result lives as long as `resolver`. */
const Rewrite *resolver_rewrite(Resolver *resolver, const SyntaxJoin *join, Facts *facts);

#endif
