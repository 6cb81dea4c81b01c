/* The events that a model may name. docs/models.md says what each means. */
#include "models/parser.h"

static const EventShape EVENTS[] = {
    /* Name, address, size, value. */
    {"lock", PART_NEEDED, PART_NEVER, PART_NEVER},
    {"unlock", PART_NEEDED, PART_NEVER, PART_NEVER},
};

const EventShape *events_find(const Token *name)
{
    for (const EventShape *event = EVENTS; event < EVENTS + G_N_ELEMENTS(EVENTS); event++)
        if (token_is(name, event->name))
            return event;
    return NULL;
}
