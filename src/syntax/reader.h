/* The state of turning one unit of libclang's into ours, and the steps. Private to this folder. */
#ifndef WHITHER_SYNTAX_READER_H
#define WHITHER_SYNTAX_READER_H

#include "syntax/libclang.h"
#include "syntax/tables.h"

/* A macro's name and arguments as written in a file. */
typedef struct Invocation {
    uint32_t begin, end;
    const char *name;
    const struct Invocation *outer; /* In whose argument it stands. */
    uint32_t comma_count;
    uint32_t *commas; /* Those between its arguments. */
} Invocation;

/* A file as this unit sees it. */
typedef struct {
    SyntaxFile *file;
    bool is_users;
    VEC(Invocation) invocations; /* By `begin`. */
    uint32_t declared_to;        /* The end of the latest declaration at file scope. */
} View;

/* Where a node's text lies, before its neighbours tell whether that text is the node's alone. */
typedef struct {
    View *view;
    uint32_t begin, end;
    const Invocation *opening, *closing; /* Those that the first and last token come from. */
    const Invocation *around;            /* Whose argument holds the text. */
    uint32_t spelled_at;                 /* The offset of the first token, in whichever file. */
    bool lost;                           /* No text stands for it. */
    bool owns_begin, owns_end;           /* No other node has a part of `opening`, `closing`. */
} Extent;

typedef struct {
    SyntaxDecl *decl;
    const SyntaxNode *block;
} Local;

typedef struct {
    const Libclang *clang;
    CXTranslationUnit parsed;
    SyntaxUnit *unit;
    SyntaxTables *tables;
    Arena *arena;
    uint32_t pointer_size;
    GHashTable *views;   /* By CXFile. */
    GHashTable *decls;   /* By clang's declaration. */
    GHashTable *latest;  /* The last of those that share a canonical one. */
    GHashTable *visited; /* Clang's declarations whose parts were read. */
    GHashTable *types, *derived_types;
    GHashTable *macro_answers;
    VEC(Extent) extents; /* By SyntaxNode.index. */
    VEC(Local) locals;
    SyntaxNodes pending;  /* Children whose parents are still being read. */
    SyntaxDecl *function; /* Being read. */
    SyntaxNode *block;    /* Likewise; null outside a body. */
    SyntaxDecl *previous; /* The latest declarator at file scope, and where it starts. */
    CXSourceLocation previous_start;
    unsigned depth; /* Of the nodes, types and macros that are being read. */
    bool too_deep;  /* Something was left out, so the unit must be refused. */
} Reader;

/* Bounds the recursion here, and in every later walk of a tree. */
#define READER_DEPTH_LIMIT 5000

/* With g_auto, one level of a recursion. It is null past the limit. */
typedef Reader *Level;

static inline Level reader_descend(Reader *reader)
{
    reader->too_deep |= reader->depth == READER_DEPTH_LIMIT;
    reader->depth += !reader->too_deep;
    return reader->too_deep ? NULL : reader;
}

static inline void reader_ascend(Reader *reader)
{
    reader->depth--;
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Level, reader_ascend, NULL)

/* ---- files.c ---- */

/* Takes over `string`. */
const char *reader_string(Reader *reader, CXString string);

/* Lists the unit's files and what #if leaves out of them. */
void files_read(Reader *reader);

/* The file in which a place is written or its macro is invoked; null if there is none. */
View *files_locate(Reader *reader, CXSourceLocation location, uint32_t *offset);

/* After the declarations. */
void files_find_pragmas(Reader *reader);

void view_free(void *view);

/* ---- macros.c ---- */

void macros_read(Reader *reader);

/* Fills SyntaxUnit.hidden, once the nodes have their ranges. */
void macros_find_hidden(Reader *reader);

/* The innermost invocation that has `offset` strictly inside, or null. */
const Invocation *macros_around(const View *view, uint32_t offset);
const Invocation *macros_starting_at(const View *view, uint32_t offset);
const Invocation *macros_ending_at(const View *view, uint32_t offset);
uint32_t macros_argument_at(const Invocation *invocation, uint32_t offset);

/* SYNTAX_STRINGIFIED and SYNTAX_PASTED, for text at `offset` inside `invocation`. */
unsigned macros_treatment(Reader *reader, const Invocation *invocation, uint32_t offset);

/* Whether the body is one token or stands in parentheses, so that no operator can split it. */
bool macros_is_closed(Reader *reader, const char *name);
bool macros_ends_statement(Reader *reader, const char *name);

/* Whether an invocation in that part of the file comes to __LINE__ or __COUNTER__. */
bool macros_use_position(Reader *reader, const View *view, uint32_t begin, uint32_t end);

typedef enum {
    BUILTIN_LINE,
    BUILTIN_COUNTER,
} Builtin;

/* Whether the word is the builtin or expands to it, the message of an assert aside. */
bool macros_reach(Reader *reader, const char *name, Builtin builtin);

/* ---- lines.c ---- */

void lines_find_uses(Reader *reader);

/* ---- types.c ---- */

const SyntaxType *types_read(Reader *reader, CXType type);

/* The pointer that an array or function becomes; any other type as it is. */
const SyntaxType *types_decay(Reader *reader, const SyntaxType *type);

/* ---- decls.c ---- */

/* The declaration, without its parts; null for a kind that we do not keep. */
SyntaxDecl *decls_find(Reader *reader, CXCursor cursor);

/* Reads a declaration's parts. Its nodes become pending children of `parent`, which may be null. */
void decls_read(Reader *reader, CXCursor cursor, SyntaxNode *parent);

/* Once the nodes have their ranges. */
void decls_finish(Reader *reader);

/* ---- declarators.c ---- */

/* Sets `declarator`, `whole`, `comments` and `parameter_list` from the tokens. */
void declarators_measure(SyntaxDecl *decl, View *view);

/* ---- nodes.c ---- */

/* Starts a node. Its children are those that become pending until nodes_close. */
SyntaxNode *nodes_open(Reader *reader, SyntaxKind kind, CXCursor cursor, SyntaxNode *parent);
void nodes_close(Reader *reader, SyntaxNode *node, uint32_t first_pending);

/* Reads a statement, expression or declaration as a pending child of `parent`. */
void nodes_read(Reader *reader, CXCursor cursor, SyntaxNode *parent);
void nodes_read_children(Reader *reader, CXCursor cursor, SyntaxNode *parent);

/* Hands contexts down the trees, once the nodes have their ranges. */
void nodes_finish(Reader *reader);

/* ---- origins.c ---- */

Extent origins_extent(Reader *reader, CXSourceRange range);

/* Corrects a node's extent by those of its children. */
void origins_enclose(Reader *reader, const SyntaxNode *node);

/* Gives each node its range, origin, twins and what macros do with it. */
void origins_finish(Reader *reader);

static inline SyntaxRange extent_range(const Extent *extent)
{
    return extent->view ? (SyntaxRange){extent->view->file, extent->begin, extent->end}
                        : (SyntaxRange){0};
}

/* The tree is constant to its users only. */
static inline SyntaxNode *node_to_fill(const SyntaxNode *node)
{
    return (SyntaxNode *)node;
}

static inline SyntaxDecl *decl_to_fill(const SyntaxDecl *decl)
{
    return (SyntaxDecl *)decl;
}

#endif
