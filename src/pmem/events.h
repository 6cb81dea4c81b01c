/* What models say about persistent memory, and the stages of a transaction. */
#ifndef WHITHER_PMEM_EVENTS_H
#define WHITHER_PMEM_EVENTS_H

#include "facts/facts.h"

/* docs/pmem.md says what each means. */
typedef enum {
    PMEM_NO_EVENT,
    PMEM_FLUSH,
    PMEM_DRAIN,
    PMEM_UNMAP,
    PMEM_END_PROGRAM,
    PMEM_FAIL_SAFE,
    PMEM_STANDS_FOR,
    PMEM_NEW_OBJECT,
    PMEM_SIZE,
    PMEM_SIZE_AT,
    PMEM_SIZE_OF,
    PMEM_TX_BEGIN,
    PMEM_TX_ADD,
    PMEM_TX_ADD_UNFLUSHED,
    PMEM_TX_MAY_REFUSE,
    PMEM_TX_LENIENT,
    PMEM_TX_COMMIT,
    PMEM_TX_ABORT,
    PMEM_TX_PROCESS,
    PMEM_TX_STAGE,
    PMEM_TX_END,
    PMEM_EVENT_COUNT
} PmemEvent;

/* In the order of the numbers that `tx_stage` returns. */
typedef enum {
    STAGE_NONE,
    STAGE_WORK,
    STAGE_COMMITTED,
    STAGE_ABORTED,
    STAGE_FINALLY,
} Stage;

PmemEvent pmem_event(const ModelStatement *statement);

/* A bit for each PmemEvent. The model may be null. */
uint32_t pmem_events_of(const Model *model);

/* Whether the model commits, aborts or ends a transaction, or takes it to its next stage. */
bool pmem_changes_stage(const Model *model);

/* Whether the call may be the normal end of the program or of a thread. */
bool pmem_model_ends(const Model *model);

/* The events of all the models that an instruction may call. */
uint32_t pmem_events_at(Facts *facts, Point point);

/* Whether the statement's guard holds at the call. */
Answer pmem_guard_holds(Facts *facts, Point call, const ModelStatement *statement);

/* The stage of the innermost transaction. After `tx_end`, that is the enclosing one. */
Stage pmem_stage_after(Stage stage, PmemEvent event);

#endif
