/* What functions and variables without source do, as trees that every analysis interprets.
 *
 * A model lists all that a call may do. Any statement that is not `sure` may also not happen, and
 * one whose address is null does nothing. Only what a call does to the numbers in library memory,
 * such as errno, is left out: any call may change those. Models know no IR; docs/models.md
 * describes the text format. */
#ifndef WHITHER_MODELS_MODELS_H
#define WHITHER_MODELS_MODELS_H

#include "base/math.h"
#include "base/vec.h"

typedef struct ModelExpr ModelExpr;

/* What memory is made of. A set of these says that it may be any of them. */
enum {
    TIER_DRAM = 1 << 0,
    TIER_FAR = 1 << 1, /* Persistent or CXL memory whose content is not meant to last. */
    TIER_PERSISTENT = 1 << 2,
};

/* Memory that a library owns. It is one cell: offsets within it are not told apart. */
typedef struct {
    const char *name;
    uint32_t index;         /* Dense, from zero. */
    const ModelExpr *holds; /* The pointers in it at the start; null for none. */
    uint32_t tiers;         /* Zero if it has no `tier`. */
} ModelMemory;

enum {
    MODEL_MOST_STATES = 8
};

/* The rules for the handles of an API. A handle starts in state zero. Sets have a bit for each. */
typedef struct {
    const char *name;
    const char *states[MODEL_MOST_STATES], *events[MODEL_MOST_STATES];
    uint32_t state_count, event_count;
    uint32_t final; /* The states in which a handle may be dropped. */
    uint8_t next[MODEL_MOST_STATES]
                [MODEL_MOST_STATES]; /* By event and state; empty if forbidden. */
} ModelProtocol;

/* When a function that the library was handed runs. */
typedef enum {
    MODEL_NOW,    /* Any number of times before the call returns. */
    MODEL_LATER,  /* In this thread, inside some later call that `runs_callbacks`, or at exit. */
    MODEL_THREAD, /* In a new thread. */
    MODEL_SIGNAL, /* At any moment. */
} ModelTiming;

typedef enum {
    MODEL_CONSTANT, /* 42, or null: `number`. */
    MODEL_ARGUMENT, /* A parameter's name: argument `number`. */
    MODEL_REST,     /* ...: any argument from `number` on. */
    MODEL_LOCAL,    /* A name that `let` bound: local `number`. */
    MODEL_EITHER,   /* left | right */
    MODEL_SUM,      /* left + right; bytes, if left is a pointer. */
    MODEL_PRODUCT,  /* left * right */
    MODEL_MIN,      /* min(left, right): of two sizes, so a negative one is huge. */
    MODEL_PRINTED,  /* printed(left, right): the length of what `print left, right` makes. */
    MODEL_LENGTH,   /* length(left): of that string. */
    MODEL_WORDS,    /* words(number): that many pointers' worth of bytes. */
    MODEL_NUMBER,   /* number, or number(left, right) with signed bounds: never an address.
                       A negative `right`, such as a size of SIZE_MAX, is no bound. */
    MODEL_PARSED,   /* parsed: a number read from text, which may spell an exposed address.
                       parsed(left, right) has bounds, as `number` does. */
    MODEL_INPUT,    /* input: raw bytes from outside, which may be any that were output. */
    MODEL_UNKNOWN,  /* unknown: anything that unknown code could make. */
    MODEL_MEMORY,   /* &name: somewhere in `memory`. */
    MODEL_LOAD,     /* *left: the pointer-sized word there. */
    MODEL_CONTENT,  /* content(left[, right]): any of the `right` bytes from there on. */
    MODEL_INSIDE,   /* inside(left[, right]): in the same array, a multiple of `right` away. */
    MODEL_NEW,      /* new([left[, right]]): a fresh heap block of that size, undefined. It may have
                       the address of the block `right`, which the call frees. */
    MODEL_ZEROED,   /* zeroed([left]) */
    MODEL_CALL,     /* call|later|thread|signal left(arguments): its result. */
    MODEL_FUNCTION, /* function(name): the address of the library function `name`. */
    MODEL_VARIABLE, /* variable(name): the address of that variable, if the program has it. */
} ModelExprKind;

struct ModelExpr {
    ModelExprKind kind;
    int64_t number;
    const ModelExpr *left, *right; /* Null where left out. */
    const ModelMemory *memory;
    const char *name;
    ModelTiming timing;
    const ModelExpr *const *arguments;
    uint32_t argument_count;
};

/* Without a size, a range runs to the end of its array or object; a sure copy takes as many bytes
 * as both blocks have. */
typedef enum {
    MODEL_RETURN, /* return value. Without one, the result is `number`. */
    MODEL_LET,    /* let name = value: sets local `local`. */
    MODEL_DO,     /* value: a call whose result is dropped. */
    MODEL_STORE,  /* *address = value: one pointer-sized word. */
    MODEL_READ,   /* read address[size] */
    MODEL_WRITE,  /* write address[size] = value: any of the bytes become parts of `value`. */
    MODEL_COPY,   /* copy address[size] = value: from the address `value`, keeping offsets. */
    MODEL_FREE,   /* free address */
    MODEL_OUTPUT, /* output value: leaves the process as raw bytes and may return as `input`. */
    MODEL_ESCAPE, /* escape value: unknown code gets it. */
    MODEL_PRINT,  /* print address, value: printf's format and its arguments, which are `...` or a
                     va_list parameter. Reads strings, exposes addresses, writes through %n. */
    MODEL_SCAN,   /* scan address, value: the same for scanf; writes through each argument. */
    MODEL_NEEDS,  /* needs address[size]: must point to live memory, with that many bytes if a size
                     is given, however few the call touches. */
    MODEL_WHEN,   /* when address = value: its case occurs only if the two may be equal. */
    MODEL_UNLESS, /* unless address = value: its case occurs only if `address` is none of those. */
    MODEL_AFTER,  /* after f, g: its case occurs only once one of them has been called. */
    MODEL_EVENT,  /* event name address[size] = value: only the checks read it. See events.c. */
    MODEL_TIER, /* tier: what the call maps or allocates is in `tiers`, or where `value` points. */
    MODEL_ACQUIRE, /* acquire protocol [address[size]]: the result, or what is there, is a new
                      handle. */
    MODEL_ADVANCE, /* advance protocol event value: that handle undergoes the event `local`. */
} ModelStatementKind;

/* `if [not] ARGUMENT & MASK` after a statement, which then happens only if the argument has one of
 * these bits, or none. Ignoring it is sound. Without one, `mask` is zero. */
typedef struct {
    uint32_t argument;
    bool negated;
    uint64_t mask;
} ModelGuard;

typedef struct {
    ModelStatementKind kind;
    const ModelExpr *address, *size, *value; /* Null where the statement has none. */
    uint32_t local;
    uint32_t alternative; /* Its case, from one; zero if common to all. They come in this order. */
    bool sure;            /* surely: it happens, to the whole range, unless the address is null. */
    /* read string: up to and including the first zero byte, but at most `size` bytes; without a
     * size, the address is also needed. write string: `size` bytes, and only the last is zero. */
    bool text;
    const char *name;             /* Of an event. */
    const char *const *functions; /* Of `after`; a null ends them. */
    uint32_t tiers;
    ModelGuard guard;
    const ModelProtocol *protocol;
} ModelStatement;

/* Whether the statement only says when its case can occur. */
static inline bool model_is_condition(const ModelStatement *statement)
{
    return statement->kind >= MODEL_WHEN && statement->kind <= MODEL_AFTER;
}

enum {
    MODEL_NORETURN = 1 << 0,        /* noreturn */
    MODEL_SETJMP = 1 << 1,          /* setjmp: returns again after a longjmp. */
    MODEL_LONGJMP = 1 << 2,         /* longjmp */
    MODEL_RUNS_CALLBACKS = 1 << 3,  /* runs_callbacks: those registered with `later`. */
    MODEL_SYNCHRONIZES = 1 << 4,    /* synchronizes: other threads' writes show after the call. */
    MODEL_FAILS_ASSERTION = 1 << 5, /* fails_assertion; implies noreturn. */
    MODEL_EXITS = 1 << 6,           /* exits: a normal end of the process; implies noreturn. */
    MODEL_OVERRIDES = 1 << 7, /* overrides: it also stands for a static function of its name. */
    MODEL_CARVES = 1 << 8,    /* carves: its block is a part of some larger mapping. */
};

enum {
    MODEL_MOST_CASES = 6
};

typedef struct {
    const char *name;
    uint32_t parameter_count, local_count;
    bool variadic;
    uint32_t flags;
    const ModelStatement *statements;
    uint32_t statement_count;
    /* A call does the common statements and exactly one case, if there are any. Each case has a
     * `return`, unless the common part has. */
    uint32_t case_count;
    MathFunction computes;
    uint32_t failures; /* The cases in which the call failed; bit 0 is case 1. */
} Model;

/* A variable that a library defines, such as stdin. The library may set it at any call. */
typedef struct {
    const char *name;
    const ModelExpr *holds;
} ModelVariable;

typedef struct Models Models;

/* Starts with the built-in models. */
Models *models_new(void);
void models_free(Models *models);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Models, models_free)

/* Adds a user's file, whose models replace earlier ones of the same name. */
bool models_load(Models *models, const char *path, GError **error);

/* Each is null if there is none. */
const Model *models_function(const Models *models, const char *name);
const ModelVariable *models_variable(const Models *models, const char *name);
const ModelMemory *models_memory(const Models *models, const char *name);

/* What `let` bound to a MODEL_LOCAL; any other expression itself. */
const ModelExpr *model_definition(const Model *model, const ModelExpr *expr);

/* False without a model. */
bool model_has_statement(const Model *model, ModelStatementKind kind);

bool model_has_event(const Model *model, const char *name);

/* Whether an `interrupt PATTERN` line names this function of the program. */
bool models_is_interrupt(const Models *models, const char *name);

#endif
