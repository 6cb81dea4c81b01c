/* The program as it is written: a plain tree for each unit, with the bytes behind every node.
 *
 * Files belong to the whole program; all else belongs to one unit, so a header that two units
 * include has two trees over the same bytes. Only what the user's files hold has a tree; system
 * headers give declarations, types and macros. Everything lives as long as the Syntax. */
#ifndef WHITHER_SYNTAX_SYNTAX_H
#define WHITHER_SYNTAX_SYNTAX_H

#include "base/vec.h"
#include "front/source.h"

typedef struct SyntaxType SyntaxType;
typedef struct SyntaxDecl SyntaxDecl;
typedef struct SyntaxNode SyntaxNode;
typedef struct SyntaxUnit SyntaxUnit;

/* ---- Text ---- */

typedef struct {
    uint32_t index;    /* In Syntax.files. */
    const char *path;  /* Absolute, without symbolic links. */
    const char *bytes; /* As on disk, and a NUL. Null for a system header. */
    uint32_t size;
    bool system;
    IdVec units; /* Those that read it, ascending. */
    IdVec lines; /* Where each line starts. */
} SyntaxFile;

/* The bytes from `begin` up to `end`. No file means no range. */
typedef struct {
    const SyntaxFile *file;
    uint32_t begin, end;
} SyntaxRange;

typedef enum {
    SYNTAX_WRITTEN,  /* The range is exactly this, outside any macro's arguments. It may hold or be
                        whole invocations, as `p[N]` and `NULL` do. */
    SYNTAX_ARGUMENT, /* The same, inside one argument of a macro. */
    SYNTAX_MACRO,    /* Part of a macro's body. The range only says where: never edit it. */
} SyntaxOrigin;

/* ---- Types ---- */

typedef enum {
    SYNTAX_TYPE_VOID,
    SYNTAX_TYPE_INTEGER, /* Also _Bool and enumerations. */
    SYNTAX_TYPE_FLOAT,
    SYNTAX_TYPE_POINTER,
    SYNTAX_TYPE_ARRAY,
    SYNTAX_TYPE_STRUCT,
    SYNTAX_TYPE_UNION,
    SYNTAX_TYPE_FUNCTION,
    SYNTAX_TYPE_OTHER, /* Vectors, complex numbers, _Atomic. */
} SyntaxTypeKind;

enum {
    SYNTAX_CONST = 1 << 0,
    SYNTAX_VOLATILE = 1 << 1,
    SYNTAX_RESTRICT = 1 << 2,
};

/* Without typedefs, and interned: in one unit, equal types are the same pointer. */
struct SyntaxType {
    SyntaxTypeKind kind;
    unsigned qualifiers;           /* An array and its elements both have them. */
    const SyntaxType *unqualified; /* Itself if it has none. */
    const SyntaxType *base;        /* Pointee, element or result. */
    const char *spelling;          /* As in a cast. */
    uint64_t size;                 /* Bytes; zero if incomplete or set at run time. */
    uint64_t count;                /* Of an array; zero likewise. */
    bool is_signed;
    bool variable;   /* An array whose length is set at run time, or a type derived from one. */
    bool variadic;   /* Of a function. */
    bool prototyped; /* Likewise. */
    uint32_t member_count, parameter_count;
    const SyntaxDecl **members;
    const SyntaxType **parameters;
    SyntaxRange definition; /* Of a struct, union or enumeration that has one. */
};

/* ---- Declarations ---- */

typedef enum {
    SYNTAX_VARIABLE,
    SYNTAX_PARAMETER,
    SYNTAX_FUNCTION,
    SYNTAX_FIELD,
    SYNTAX_ENUMERATOR,
    SYNTAX_TYPEDEF,
} SyntaxDeclKind;

typedef enum {
    SYNTAX_NO_STORAGE,
    SYNTAX_STATIC,
    SYNTAX_EXTERN,
    SYNTAX_REGISTER,
} SyntaxStorage;

typedef enum {
    SYNTAX_NO_LINKAGE,
    SYNTAX_INTERNAL,
    SYNTAX_EXTERNAL,
} SyntaxLinkage;

/* What a function's body holds. */
enum {
    SYNTAX_HAS_NAME = 1 << 0, /* __func__ or its like, also through a macro such as assert. */
    SYNTAX_HAS_LABEL = 1 << 1,
    SYNTAX_HAS_LABEL_ADDRESS = 1 << 2,
    SYNTAX_HAS_ASM = 1 << 3,
    SYNTAX_HAS_STATIC = 1 << 4,    /* A static local. */
    SYNTAX_HAS_DIRECTIVE = 1 << 5, /* #define, #undef or #include. */
    SYNTAX_HAS_POSITION = 1 << 6,  /* __LINE__ or __COUNTER__, also through a macro. */
};

typedef VEC(const SyntaxNode *) SyntaxNodes;
typedef VEC(const SyntaxDecl *) SyntaxDecls;

/* One declaration. Those of the same thing in a unit share `first`. */
struct SyntaxDecl {
    SyntaxDeclKind kind;
    uint32_t index; /* In SyntaxUnit.decls. */
    const SyntaxUnit *unit;
    const char *name;          /* Empty if it has none. */
    const SyntaxType *type;    /* A parameter's array or function type is already a pointer. */
    const char *type_spelling; /* With typedefs; only in the user's files. */
    SyntaxStorage storage;     /* As written here. */
    SyntaxLinkage linkage;
    bool thread_local, is_inline;
    bool has_attributes; /* Or an asm label. */
    bool is_definition;  /* Tentative ones too. */

    const SyntaxDecl *first, *next; /* All its declarations, in order. */
    const SyntaxDecl *definition;   /* In this unit, or null. */
    const SyntaxDecl *function;     /* Whose parameter or local it is. */
    SyntaxNodes uses;               /* On `first` only: every SYNTAX_NAME that means it. */

    SyntaxOrigin origin;    /* SYNTAX_WRITTEN only if the name and both ends are. */
    SyntaxRange name_range; /* Empty if it has no name. */
    uint32_t line, column;  /* Of the name, as debug information has them. */
    SyntaxRange range;      /* From the specifiers, which `int a, *b` share, to the end of the
                               initialiser or body; without the semicolon. */
    SyntaxRange declarator; /* `*b[2]`, without specifiers and initialiser. */
    SyntaxRange whole;      /* The whole declaration, from leading attributes to `;` or `}`. */
    uint32_t comments;      /* Where the comments and pragmas right above `whole` begin. */
    const SyntaxDecl *previous_in_group, *next_in_group; /* In `int a, *b`. */
    SyntaxRange scope;      /* From the name to the end of its block; no file at file scope. */
    const SyntaxNode *node; /* The SYNTAX_DECLARATOR of a variable or local typedef. Its parent is
                               the statement, or null at file scope. */
    const SyntaxNode *initializer;

    /* Functions. */
    const SyntaxNode *body;
    const SyntaxDecl **parameters; /* Of this declaration; none if a typedef gives its type. */
    uint32_t parameter_count;
    SyntaxRange parameter_list; /* Between the parentheses; no file if they are not written. */
    bool old_style;             /* Parameters are declared after the parentheses. */
    unsigned holds;             /* SYNTAX_HAS_... */

    uint32_t position;   /* Of a parameter, from zero. */
    uint64_t bit_offset; /* Of a field, in its own struct. */
    uint32_t bit_width;  /* Zero unless a bit-field. */
    int64_t value;       /* Of an enumerator. */
};

/* ---- Statements and expressions ---- */

/* Children are in parentheses; those in brackets may be missing. */
typedef enum {
    SYNTAX_BLOCK, /* (statements) An expression stands for its own statement. Only a declaration's
                     range has the final `;`. */
    SYNTAX_DECLARATION, /* (declarators) */
    SYNTAX_DECLARATOR,  /* (expressions in the type, [initialiser]) decl. */
    SYNTAX_IF,          /* (condition, then, [else]) */
    SYNTAX_WHILE,       /* (condition, body) */
    SYNTAX_DO,          /* (body, condition) */
    SYNTAX_FOR,         /* (start, condition, step, body) SYNTAX_EMPTY for a missing part. If a
                           macro hides which is missing, the loop is SYNTAX_OTHER_STATEMENT. */
    SYNTAX_SWITCH,      /* (value, body) */
    SYNTAX_CASE,        /* (value, [last value], statement) */
    SYNTAX_DEFAULT,     /* (statement) */
    SYNTAX_LABEL,       /* (statement) name. */
    SYNTAX_GOTO,        /* name, or (address). */
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_RETURN, /* ([value]) */
    SYNTAX_ASM,    /* (operands) */
    SYNTAX_EMPTY,
    SYNTAX_OTHER_STATEMENT,

    SYNTAX_NAME,    /* decl. */
    SYNTAX_LITERAL, /* A number or character. */
    SYNTAX_STRING,
    SYNTAX_FUNCTION_NAME, /* __func__ or its like. */
    SYNTAX_PAREN,         /* (inner) */
    SYNTAX_IMPLICIT,      /* (inner) A conversion, a decay, or the reading of an lvalue. */
    SYNTAX_CAST,          /* (inner, [expressions in the type]) */
    SYNTAX_UNARY,         /* (operand) op. */
    SYNTAX_BINARY,        /* (left, right) op. */
    SYNTAX_ASSIGN,        /* (left, right) op: SYNTAX_NO_OP for `=`, SYNTAX_ADD for `+=`... */
    SYNTAX_CONDITIONAL,   /* (condition, if true, if false) */
    SYNTAX_SUBSCRIPT,     /* (left, right) as written: either may be the pointer. */
    SYNTAX_MEMBER,  /* (base) decl: the field. op: SYNTAX_DOT or SYNTAX_ARROW. The field may lie in
                       an anonymous struct or union of the base, which has no node. */
    SYNTAX_CALL,    /* (callee, arguments) */
    SYNTAX_SIZEOF,  /* ([operands]) Also _Alignof. */
    SYNTAX_GENERIC, /* (controlling expression, choices) */
    SYNTAX_LIST,    /* (items) Braces of an initialiser. */
    SYNTAX_COMPOUND_LITERAL, /* (list, [expressions in the type]) */
    SYNTAX_STATEMENT_VALUE,  /* (block) `({ ... })` */
    SYNTAX_LABEL_ADDRESS,
    SYNTAX_OTHER, /* (operands) va_arg, atomics, offsetof, designators, `a ?: b`, and so on. */
} SyntaxKind;

typedef enum {
    SYNTAX_NO_OP,
    SYNTAX_DEREF,
    SYNTAX_ADDRESS,
    SYNTAX_PRE_INC,
    SYNTAX_PRE_DEC,
    SYNTAX_POST_INC,
    SYNTAX_POST_DEC,
    SYNTAX_PLUS,
    SYNTAX_MINUS,
    SYNTAX_COMPLEMENT,
    SYNTAX_NOT,
    SYNTAX_EXTENSION,
    SYNTAX_COMPLEX_PART,
    SYNTAX_MUL,
    SYNTAX_DIV,
    SYNTAX_REM,
    SYNTAX_ADD,
    SYNTAX_SUB,
    SYNTAX_SHL,
    SYNTAX_SHR,
    SYNTAX_LT,
    SYNTAX_GT,
    SYNTAX_LE,
    SYNTAX_GE,
    SYNTAX_EQ,
    SYNTAX_NE,
    SYNTAX_BIT_AND,
    SYNTAX_BIT_XOR,
    SYNTAX_BIT_OR,
    SYNTAX_AND,
    SYNTAX_OR,
    SYNTAX_COMMA,
    SYNTAX_DOT,
    SYNTAX_ARROW,
} SyntaxOp;

enum {
    /* What macros do with the argument that holds the node, at any depth. */
    SYNTAX_STRINGIFIED = 1 << 0,
    SYNTAX_PASTED = 1 << 1,
    SYNTAX_REPEATED = 1 << 2, /* Other nodes have the same text: see SyntaxNode.twin. */

    SYNTAX_UNEVALUATED = 1 << 3,   /* In sizeof, typeof, or the first operand of _Generic. */
    SYNTAX_CONSTANT_ONLY = 1 << 4, /* Where C wants a constant: a static initialiser, a case... */
    SYNTAX_HAS_VALUE = 1 << 5,     /* An integer made of constants alone; see `value`. */
    SYNTAX_EFFECTS = 1 << 6,       /* It or a part assigns, calls, or reads something volatile. */
    SYNTAX_EXPANDED = 1 << 7,      /* Its text starts or ends with a macro's invocation, so its own
                                      operator need not be written there. */
};

struct SyntaxNode {
    SyntaxKind kind;
    SyntaxOp op;
    SyntaxOrigin origin;
    unsigned flags;
    uint32_t index; /* In SyntaxUnit.nodes. */
    uint32_t child_count;
    const SyntaxNode **children;
    const SyntaxNode *parent;
    const SyntaxNode *twin; /* The next in a ring of the expansions of one argument, or null. A
                               conversion that some of them lack has none. */
    const SyntaxUnit *unit;
    const SyntaxDecl *function; /* The definition that holds it; null at file scope. */
    SyntaxRange range;
    const SyntaxType *type; /* Null for a statement. */
    const SyntaxDecl *decl;
    const char *name;
    int64_t value;
    uint32_t line, site; /* Of a call: its line in debug information, and the offset at which it
                            or the outermost macro around it starts. */
};

/* ---- Units ---- */

/* `#pragma EMX_TRANSFORMATION PtrResolve`, or the same through _Pragma, in active code. */
typedef struct {
    SyntaxRange range;          /* Without the line's end. */
    const SyntaxDecl *function; /* The declaration right after it; null if that is no function. */
} SyntaxPragma;

/* A word, outermost invocation or #if that reads the number of its line, other than by assert. */
typedef struct {
    SyntaxRange range;
    uint32_t number; /* Of its first line, as #line directives have it. */
} SyntaxLineUse;

struct SyntaxUnit {
    uint32_t index; /* As IrFunction.unit. */
    const Source *source;
    const SyntaxFile *file;   /* Null for a unit that is not C; it is then empty. */
    SyntaxDecls decls;        /* All, those of system headers too. */
    SyntaxDecls functions;    /* The definitions in the user's files, in order. */
    SyntaxNodes nodes;        /* All, each before its children. */
    VEC(SyntaxRange) skipped; /* What #if leaves out of the user's files. */
    VEC(SyntaxRange) hidden;  /* Words in arguments that a macro drops, or may assign under #if. */
    VEC(SyntaxPragma) pragmas;
    VEC(SyntaxLineUse) line_uses;  /* In no order; inactive code too. */
    VEC(SyntaxRange) counter_uses; /* The same for __COUNTER__. */
    struct SyntaxTables *tables;
};

typedef struct {
    VEC(SyntaxFile *) files; /* By path. */
    VEC(SyntaxUnit *) units;
    struct SyntaxShared *shared;
} Syntax;

/* `sources` is what inputs_collect or front_load_sources gives, and must outlive the result. */
Syntax *syntax_parse(const GPtrArray *sources, unsigned jobs, GError **error);
void syntax_free(Syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Syntax, syntax_free)

/* ---- Names ---- */

/* The declaration that `name` means at byte `offset` of `file`, or null. Macros aside. */
const SyntaxDecl *syntax_lookup(const SyntaxUnit *unit, const char *name, const SyntaxFile *file,
                                uint32_t offset);

/* Whether a macro of this name is defined before that place, even if #undef follows. */
bool syntax_is_macro(const SyntaxUnit *unit, const char *name, const SyntaxFile *file,
                     uint32_t offset);

/* Whether the first place comes before the second as the unit is read. */
bool syntax_precedes(const SyntaxUnit *unit, const SyntaxFile *file, uint32_t offset,
                     const SyntaxFile *other_file, uint32_t other_offset);

/* Whether it is a word of the user's files, inactive code and macros included, or a name that a
 * system header declares or defines. */
bool syntax_unit_uses(const SyntaxUnit *unit, const char *name);
bool syntax_program_uses(const Syntax *syntax, const char *name);

/* Whether `name` is an identifier in `range`, comments and strings aside. */
bool syntax_mentions(SyntaxRange range, const char *name);

/* Whether skipped or hidden text names it, directly or through a macro that it uses. Looks only
 * inside `within` if that has a file. */
bool syntax_skipped_mentions(const SyntaxUnit *unit, SyntaxRange within, const char *name);

/* ---- Small helps ---- */

/* From one. */
uint32_t syntax_line(const SyntaxFile *file, uint32_t offset);

/* The next token from `offset` on, past blanks and comments; empty at the end of the file.
 * Punctuation comes one byte at a time. */
SyntaxRange syntax_token(const SyntaxFile *file, uint32_t offset);

/* The headers that its #include lines name, active or not, each after its opening `"` or `<`. */
char **syntax_included_names(const SyntaxFile *file);

/* Below any parentheses and implicit conversions. */
const SyntaxNode *syntax_strip(const SyntaxNode *node);

/* The pointer that `*p`, `p[i]` or `p->m` goes through, which may be an array that decays; null
 * for any other node. */
const SyntaxNode *syntax_pointer_of(const SyntaxNode *node);

/* The function that a SYNTAX_CALL names, or null if it goes through a pointer. */
const SyntaxDecl *syntax_callee(const SyntaxNode *call);

static inline bool syntax_is_expression(const SyntaxNode *node)
{
    return node->kind >= SYNTAX_NAME;
}

static inline bool syntax_contains(SyntaxRange outer, SyntaxRange inner)
{
    return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

#endif
