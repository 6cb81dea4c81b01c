/* Judges the uses of pointers while an instruction runs. The verdicts go into its log. */
#ifndef WHITHER_FLOW_HAZARDS_H
#define WHITHER_FLOW_HAZARDS_H

#include "flow/symbols.h"

typedef struct {
    ValueId pointer;
    uint32_t operand, amount; /* As in a Hazard. */
    Quantity bytes;
    bool write;
    bool sure;  /* It happens in every execution, to at least `bytes.low` bytes. */
    bool text;  /* It is a string. */
    bool vague; /* Its length is not really known. */
    bool whole; /* The string is read to its end, whatever it holds. */
    bool freed; /* This very pointer has been freed on every way here. */
} Use;

void hazards_add(Frame *frame, const Use *use, Hazard hazard);

/* `address` is the value that the pointer is, or zero. */
void hazards_of_null(Frame *frame, const Use *use, IrValue address);
void hazards_of_bounds(Frame *frame, const Use *use);
void hazards_of_lifetime(Frame *frame, const Use *use);
void hazards_of_reading(Frame *frame, const Use *use);
void hazards_of_release(Frame *frame, const Use *use);

/* `use->bytes` is the most that is read. */
void hazards_of_string(Frame *frame, const Use *use);

#endif
