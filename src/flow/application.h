/* One call of a model, shared by the files that interpret it. */
#ifndef WHITHER_FLOW_APPLICATION_H
#define WHITHER_FLOW_APPLICATION_H

#include "flow/hazards.h"

typedef struct {
    Frame *frame;
    Flow *flow;
    IrValue site;
    const Model *model;
    ValueId *arguments; /* As far as they pass the guards of the case at hand. */
    uint32_t argument_count;
    ValueId *locals;  /* A number has 64 bits. */
    ValueId *lengths; /* By argument: its string's, when first asked. */
    Bitmap vague_lengths;
    const ModelExpr *measured; /* The last string whose length was asked for, */
    Quantity length;           /* and the answer. */
    bool wrote;                /* So a string may no longer be as long as it was measured to be. */
    bool wants_pointer, wants_destination; /* What the expression at hand is for. */
    bool vague;                            /* It rests on a string that is not tracked. */
} Application;

static inline uint32_t application_word(const Application *a)
{
    return a->flow->values->word * 8;
}

/* Zero if the call passes no such argument. */
static inline IrValue application_argument(const Application *a, int64_t index)
{
    const IrInst *call = ir_inst(a->flow->program, a->site);
    return index < a->argument_count ? flow_operand(a->flow, call, (uint32_t)index + 1) : 0;
}

/* model_numbers.c */
bool model_is_number(const Application *a, const ModelExpr *expr);
Quantity model_argument_amount(const Application *a, int64_t index);
Quantity model_argument_length(Application *a, int64_t index);
Quantity model_amount(Application *a, const ModelExpr *expr);
Quantity model_size(Application *a, const ModelExpr *expr);
ValueId model_number(Application *a, const ModelExpr *expr, uint32_t bits);

/* model_values.c */
ValueId model_value(Application *a, const ModelExpr *expr, uint32_t bits);
ValueId model_pointer(Application *a, const ModelExpr *expr);
ValueId model_writable(Application *a, ValueId pointer);
ValueId model_destination(Application *a, const ModelExpr *expr);
uint32_t model_operand(const Application *a, const ModelExpr *expr);

/* model_conditions.c */
bool model_case_may_occur(Application *a, const ModelStatement *condition);

/* modelled.c */
Quantity model_text_size(Application *a, const Use *use);

/* handles.c */
ValueId handles_acquire(Application *a, const ModelStatement *statement, ValueId result);
void handles_advance(Application *a, const ModelStatement *statement);

/* model_formats.c */
Quantity model_printed(Application *a, const ModelExpr *expr);
void model_print(Application *a, const ModelStatement *statement);

/* The number of items that a scan assigns if all goes well; -1 if that is not known. */
int32_t model_scan_count(const Application *a, const ModelStatement *statement);

/* The first `sure` items are assigned, and perhaps those up to `most`. */
void model_scan(Application *a, const ModelStatement *statement, int32_t sure, int32_t most);

#endif
