/* Where data of some label comes from, where it must not go, and what makes it harmless.
 *
 * These rules change no fact, and hold for functions with source too. docs/taint.md describes the
 * text format. */
#ifndef WHITHER_MODELS_TAINT_H
#define WHITHER_MODELS_TAINT_H

#include "models/models.h"

enum {
    TAINT_MOST_SINKS = 32 /* Kinds of sink. */
};

typedef struct {
    const char *name;
    bool numeric;              /* Numbers carry it too, and not only text. */
    VEC(const char *) holders; /* Library memory and variables that always have it. */
} TaintLabel;

typedef enum {
    TAINT_SOURCE,
    TAINT_SINK,
    TAINT_CLEAN,
    TAINT_COMPARE, /* A result of zero says that its first two arguments are equal texts. */
} TaintAction;

typedef enum {
    TAINT_MODELLED,    /* All that the function's model reads, for a sink, or else gives. */
    TAINT_RESULT,      /* return */
    TAINT_ARGUMENT,    /* NAME: its value, or the text that it points to. */
    TAINT_REST,        /* ...: each argument from `argument` on. */
    TAINT_INDIRECT,    /* *NAME: the texts whose addresses it points to. */
    TAINT_CONVERSIONS, /* in q, Q: what these conversions of its format print. */
} TaintOperand;

typedef struct TaintRule {
    TaintAction action;
    TaintOperand operand;
    uint32_t argument;
    bool perhaps;            /* The source only keeps a sink from being proved. */
    bool script;             /* The words count only if they make a shell run a text. */
    const char *letters;     /* Of the conversions. */
    const TaintLabel *label; /* Null where a `clean` is for kinds of sink. */
    uint32_t sinks;          /* A bit for each kind. */
    const struct TaintRule *next;
} TaintRule;

/* Null past the last. The first is `input`, which the models' value of that name has too. */
const TaintLabel *models_label(const Models *models, uint32_t index);

/* As it is spelt, such as `format_string`. */
const char *models_sink_name(const Models *models, uint32_t index);

/* The first of a function's rules, or null. */
const TaintRule *models_taint_rules(const Models *models, const char *name);

#endif
