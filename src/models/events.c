/* The events that a model may name. docs/models.md says what each means. */
#include "models/parser.h"

static const EventShape EVENTS[] = {
    /* Name, address, size, value. */
    {"start", PART_OPTIONAL, PART_NEVER, PART_OPTIONAL},
    {"join", PART_NEVER, PART_NEVER, PART_NEEDED},
    {"try_join", PART_NEVER, PART_NEVER, PART_NEEDED},
    {"end_thread", PART_NEVER, PART_NEVER, PART_NEVER},
    {"lock", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"read_lock", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"try_lock", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"try_read_lock", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"unlock", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"wait", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"make_lock", PART_NEEDED, PART_NEVER, PART_OPTIONAL},
    {"lock_type", PART_NEEDED, PART_NEVER, PART_OPTIONAL},
    {"lock_flags", PART_NEEDED, PART_NEVER, PART_NEEDED},
    {"once", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"barrier", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"await", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"try_await", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"make_semaphore", PART_NEEDED, PART_NEVER, PART_NEEDED},
    {"post", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"atomic", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"manage", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"library_lock", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"prefer_writers", PART_NEVER, PART_NEVER, PART_NEVER},
    {"detach", PART_OPTIONAL, PART_NEVER, PART_NEEDED},
    {"self", PART_NEVER, PART_NEVER, PART_NEVER},
    {"per_thread", PART_NEVER, PART_NEVER, PART_NEVER},
    {"channel", PART_NEVER, PART_NEVER, PART_NEVER},
    {"must_check", PART_NEVER, PART_NEVER, PART_NEVER},
    {"process_id", PART_NEVER, PART_NEVER, PART_NEEDED},
    /* Persistent memory: see docs/pmem.md. */
    {"flush", PART_NEEDED, PART_NEEDED, PART_NEVER},
    {"drain", PART_NEVER, PART_NEVER, PART_NEVER},
    {"unmap", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"end_program", PART_NEVER, PART_NEVER, PART_NEVER},
    {"fail_safe", PART_NEVER, PART_NEVER, PART_NEVER},
    {"stands_for", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"new_object", PART_OPTIONAL, PART_NEVER, PART_NEVER},
    {"size", PART_NEVER, PART_NEVER, PART_NEEDED},
    {"size_at", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"size_of", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"tx_begin", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"tx_add", PART_OPTIONAL, PART_OPTIONAL, PART_NEVER},
    {"tx_add_unflushed", PART_OPTIONAL, PART_OPTIONAL, PART_NEVER},
    {"tx_may_refuse", PART_NEVER, PART_NEVER, PART_NEVER},
    {"tx_lenient", PART_NEVER, PART_NEVER, PART_NEVER},
    {"tx_commit", PART_NEVER, PART_NEVER, PART_NEVER},
    {"tx_abort", PART_NEVER, PART_NEVER, PART_NEVER},
    {"tx_process", PART_NEVER, PART_NEVER, PART_NEVER},
    {"tx_stage", PART_NEVER, PART_NEVER, PART_NEVER},
    {"tx_end", PART_NEVER, PART_NEVER, PART_NEVER},
};

const EventShape *events_find(const Token *name)
{
    for (const EventShape *event = EVENTS; event < EVENTS + G_N_ELEMENTS(EVENTS); event++)
        if (token_is(name, event->name))
            return event;
    return NULL;
}
