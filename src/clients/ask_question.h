/* What the steps of `ask` hand to each other: finding questions, answering them, and writing. */
#ifndef WHITHER_CLIENTS_ASK_QUESTION_H
#define WHITHER_CLIENTS_ASK_QUESTION_H

#include "clients/ask.h"
#include "clients/ask_terms.h"

/* One expression or argument, and what is known of it. */
typedef struct {
    const char *label;
    Term term;
    Fact fact;       /* It does not exist if the term has no value. */
    bool is_stored;  /* It is a variable or lies in memory, so it can be read later. */
    bool read_later; /* Perhaps; if false, certainly not. */
    SetId set;       /* Its targets, in text. */
} Subject;

typedef VEC(Subject) Subjects;

typedef struct {
    IdVec sites; /* Innermost first. Empty for a function that execution starts in. */
    bool cut;    /* It goes on: through recursion, or beyond what is worth listing. */
} CallChain;

/* What holds in some contexts, or in all. */
typedef struct {
    bool reachable;
    Subjects subjects;
    bool has_pair; /* There are two pointers, which the next two are about. */
    Alias alias;
    bool disjoint;

    IdVec contexts;
    VEC(CallChain) calls;
    bool more_calls;
    bool is_rest; /* It merges the contexts that no other group has, and lists no calls. */
} Outcome;

typedef struct {
    Stop stop;
    IrSymbolId callee; /* Zero unless it is about a call's arguments. */
    Outcome merged;
    VEC(Outcome) groups; /* With --by-context, one for each different answer. */
} Question;

typedef VEC(Question) Questions;

typedef struct {
    Report *report;
    const AskOptions *options;
    Arena arena;
    Questions questions;
    uint32_t reachable;
} Inquiry;

/* The members of an integer's set, as its own type reads them. */
typedef struct {
    Wide low, high, stride, remainder; /* Stride zero for a constant. */
    bool nonzero;
} Bounds;

/* ask_find.c */
bool ask_find_calls(Inquiry *inquiry, const Filter *filter, GError **error);
bool ask_find_line(Inquiry *inquiry, const Filter *filter, GError **error);

/* ask_subjects.c */
bool ask_list_subjects(Inquiry *inquiry, const Question *question, Point point, Subjects *subjects,
                       GError **error);
bool ask_is_pointer(const Subject *subject);
bool ask_bounds(const Subject *subject, Bounds *bounds);
uint64_t ask_pointee_size(const IrProgram *program, const Subject *subject);

/* The name of a variable without memory whose address the subject is, for the caller to free. */
char *ask_promoted_target(Report *report, const Question *question, const Subject *subject);

/* ask_contexts.c */
void ask_list_call_strings(const Report *report, Outcome *outcome);

/* ask_json.c */
const char *ask_alias_name(Alias alias);
json_t *ask_outcome_json(Report *report, const Question *question, const Outcome *outcome);
void ask_write_json(Inquiry *inquiry);

/* ask_text.c */
void ask_print_real(Text *text, Real real);
void ask_write_text(Inquiry *inquiry);

#endif
