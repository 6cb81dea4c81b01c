/* C's operators on typed expressions, reduced to what the facts can evaluate. */
#ifndef WHITHER_CLIENTS_ASK_TERMS_H
#define WHITHER_CLIENTS_ASK_TERMS_H

#include "base/arena.h"
#include "facts/source.h"

/* Where names are looked up and variables read. */
typedef struct {
    const IrProgram *program;
    Facts *facts;
    Arena *arena;
    IrValue site;
    Point point;
} Scope;

typedef struct {
    const Expression *value;   /* Null for a struct, and for the address of a promoted variable. */
    const Expression *address; /* Null unless it lies in memory. */
    uint64_t size;             /* The bytes at `address`; zero if unknown. */
    IrVariableId promoted;     /* The variable without memory that it is, or points to. */
    IrTypeId type;             /* Zero for the result of arithmetic. */
    bool points_to_type;       /* It is a pointer to `type`. */
    bool decays;               /* It is an array without memory, so it stands for an address. */
    const Expression *word;    /* Of a bit-field: the bytes that hold it. */
    bool is_unsigned, is_volatile;
} Term;

static inline bool term_is_promoted_address(const Term *term)
{
    return term->promoted && (term->points_to_type || term->decays);
}

Term term_of_binding(const Scope *scope, Binding binding);
Term term_of_constant(const Scope *scope, uint64_t constant, uint32_t bits, bool is_unsigned);

/* `owner` may be without memory only if the member fills it. */
Term term_of_member(const Scope *scope, const Term *owner, const IrMember *member);

/* Whether the member can be read: `owner` lies in memory, or its one value is the member's. */
bool term_has_member(const Scope *scope, const Term *owner, const IrMember *member);

/* The type that a pointer or an array is for; zero for void and for other terms. */
IrTypeId term_pointee(const IrProgram *program, const Term *term);

/* These replace `term` by the result, or fail if C does not allow the operation. */
bool term_dereference(const Scope *scope, Term *term, GError **error);
bool term_take_address(Term *term, GError **error);
bool term_select(const Scope *scope, Term *term, const char *name, GError **error);

/* `op` is the signed one where there are two. */
bool term_apply(const Scope *scope, Term *term, NumberOp op, Term right, GError **error);

#endif
