/* Which locks their own thread may take again.
 *
 * A lock gets the type that its attributes have when it is made, or else that of its initializer.
 * The numbers and the layout are glibc's. */
#include "threads/analysis.h"

#include "base/arith.h"
#include "points/targets.h"

enum {
    TYPE_CHECKING = 2,
    KIND_WRITERS_FIRST = 2,
    MOST_CELLS = 256 /* Of one array of locks, that are looked at one by one. */
};

static bool is_reentrant(int64_t type)
{
    return type == 1 || type == TYPE_CHECKING;
}

/* ---- During the walks ---- */

static Answer type_given(Threads *threads, Point point, Event event)
{
    if (!event.value)
        return ANSWER_NEVER;
    Fact type = facts_value(threads->facts, point, event.value);
    int64_t number;
    if (!type.exists || !type.has_number || !number_constant(&type.number, &number))
        return ANSWER_MAYBE;
    bool reentrant = event.kind == EVENT_LOCK_FLAGS ? number & 1 : is_reentrant(number);
    return reentrant ? ANSWER_ALWAYS : ANSWER_NEVER;
}

static void set_type(Threads *threads, State *state, Point point, Event event)
{
    PlaceId place = place_of_operand(threads, point, event.address, 1);
    Answer reentrant = type_given(threads, point, event);
    STATE_EACH(token, state, TOKEN_TYPED)
        if (places_overlap(threads, token->place, place))
            token_drop(token);
    state_add(state,
              (Token){TOKEN_TYPED, term_of_operand(threads, state, point.inst, event.address),
                      .place = place, .depth = reentrant});
    if (paths_showing(threads->paths) && reentrant != ANSWER_NEVER)
        vec_push(&threads->retyped, place);
}

static void make_lock(Threads *threads, State *state, Point point, Event event)
{
    LockType made = {place_of_operand(threads, point, event.address, 1), .reentrant = ANSWER_NEVER};
    TermId attributes = event.value ? term_of_operand(threads, state, point.inst, event.value) : 0;
    made.source = event.value ? place_of_operand(threads, point, event.value, 1) : 0;
    STATE_EACH(token, state, TOKEN_TYPED) {
        if (token->address != attributes)
            continue;
        made = (LockType){made.lock, 0, token->depth};
        if (event.value == event.address)
            token_drop(token);
    }
    if (paths_showing(threads->paths) && made.lock)
        interner_add(&threads->lock_types, &made);
}

void lock_types_event(Threads *threads, State *state, Point point, Event event)
{
    if (event.kind == EVENT_MAKE_LOCK)
        make_lock(threads, state, point, event);
    else
        set_type(threads, state, point, event);
}

/* ---- Afterwards ---- */

/* The least and the most that taking one of the locks again risks. */
typedef struct {
    Risk least, most;
} Risks;

static void add_risk(Risks *risks, Risk risk)
{
    *risks = (Risks){MIN(risks->least, risk), MAX(risks->most, risk)};
}

/* Such an initializer has its type after three ints, or four with 64 bits, and else only zeros. */
static int64_t initial_type(const IrProgram *program, const IrSymbol *symbol, int64_t offset)
{
    int64_t size = 8 + (4 * (int64_t)program->pointer_size);
    int64_t type_at = offset + 8 + program->pointer_size + (program->big_endian ? 3 : 0);
    const uint8_t *bytes = program->bytes.items + symbol->bytes.first;
    for (int64_t at = offset; at < MIN(offset + size, symbol->bytes.count); at++)
        if (at != type_at && bytes[at])
            return 0;
    return type_at < symbol->bytes.count ? bytes[type_at] : 0;
}

static bool is_overwritten(Threads *threads, PlaceId lock, const IdVec *writes)
{
    Place type = place_get(threads, lock);
    type.shift += 8 + (int32_t)threads->program->pointer_size;
    return places_overlap_any(threads, place_add(threads, type), writes);
}

/* A lock that is no global, or that unknown code can reach, may have got a type unseen. */
static Risk initial_risk(Threads *threads, PlaceId lock, ObjectId id, int64_t offset)
{
    const Object *object = facts_object(threads->facts, id);
    if (is_overwritten(threads, lock, &threads->assigned))
        return RISK_VAGUE;
    if (object->kind != OBJECT_GLOBAL)
        return RISK_PLAIN;
    if (is_reentrant(
            initial_type(threads->program, ir_symbol(threads->program, object->symbol), offset)))
        return is_overwritten(threads, lock, &threads->cleared) ? RISK_VAGUE : RISK_NONE;
    return object->escaped ? RISK_PLAIN : RISK_SURE;
}

/* Whether one call makes the locks at both offsets. */
static bool is_made(const Threads *threads, ObjectId object, int64_t low, int64_t high)
{
    RECORDS_EACH(LockType, made, &threads->lock_types) {
        const TargetSet *targets = place_get(threads, made->lock).targets;
        IR_EACH(at, target_set_find(targets, object))
            if (target_has_offset(target_set_at(targets, at), low) &&
                target_set_at(targets, at).high >= high)
                return true;
    }
    return false;
}

static void add_initial_risks(Threads *threads, PlaceId lock, Target locks, Risks *risks)
{
    int64_t offset = MAX(locks.low, 0);
    if (locks.stride)
        offset += floor_mod(locks.phase - offset, locks.stride);
    uint64_t size = facts_object(threads->facts, locks.object)->size;
    int64_t last = size ? MIN(locks.high, (int64_t)size - 1) : locks.high;
    for (int count = 0; offset <= last && !is_made(threads, locks.object, offset, last); count++) {
        if (count == MOST_CELLS) {
            add_risk(risks, RISK_PLAIN);
            return;
        }
        if (!is_made(threads, locks.object, offset, offset))
            add_risk(risks, initial_risk(threads, lock, locks.object, offset));
        offset += MAX(locks.stride, 1);
    }
}

static Risk made_risk(Threads *threads, const LockType *made)
{
    if (made->reentrant == ANSWER_MAYBE ||
        places_overlap_any(threads, made->source, &threads->retyped))
        return RISK_VAGUE;
    return made->reentrant == ANSWER_ALWAYS ? RISK_NONE : RISK_SURE;
}

Risk lock_types_risk(Threads *threads, PlaceId lock)
{
    if (!lock || place_get(threads, lock).targets->unknown)
        return RISK_VAGUE;
    Risks risks = {RISK_SURE, RISK_NONE};
    RECORDS_EACH(LockType, made, &threads->lock_types)
        if (places_overlap(threads, made->lock, lock))
            add_risk(&risks, made_risk(threads, made));
    for (uint32_t i = 0; i < place_get(threads, lock).targets->count; i++)
        add_initial_risks(threads, lock, place_target(threads, lock, i), &risks);
    return risks.most ? MAX(risks.least, RISK_VAGUE) : RISK_NONE;
}

/* ---- Types that change what the walks do, and so are judged for the whole program ---- */

void lock_types_survey(Threads *threads)
{
    IdVec calls = survey_calls(threads, EVENT_LOCK_TYPE);
    VEC_EACH(call, &calls) {
        Event event = event_of_call(threads, *call, EVENT_LOCK_TYPE, EVENT_LOCK_TYPE);
        if (!event.value)
            continue;
        Fact type = facts_value(threads->facts, (Point){.inst = *call}, event.value);
        threads->sets_checking |= !type.has_number || number_has(&type.number, TYPE_CHECKING);
    }
    vec_free(&calls);
    calls = survey_calls(threads, EVENT_PREFER_WRITERS);
    threads->sets_preference = calls.count;
    vec_free(&calls);
}

/* Whether the initializer of a global may have that byte within `size` bytes of the lock. */
static bool may_start_with(const Threads *threads, PlaceId lock, int64_t size, uint8_t byte)
{
    const IrProgram *program = threads->program;
    for (uint32_t i = 0; lock && i < place_get(threads, lock).targets->count; i++) {
        Target target = place_target(threads, lock, i);
        const Object *object = facts_object(threads->facts, target.object);
        IrRange bytes = ir_symbol(program, object->symbol)->bytes;
        for (int64_t at = MAX(target.low, 0); at < bytes.count && at - size < target.high; at++)
            if (program->bytes.items[bytes.first + at] == byte)
                return true;
    }
    return false;
}

bool lock_types_may_check(const Threads *threads, PlaceId lock)
{
    return threads->sets_checking ||
           may_start_with(threads, lock, 8 + (2 * (int64_t)threads->program->pointer_size),
                          TYPE_CHECKING);
}

bool lock_types_may_prefer_writers(const Threads *threads, PlaceId lock)
{
    return threads->sets_preference ||
           may_start_with(threads, lock, 8 + (6 * (int64_t)threads->program->pointer_size),
                          KIND_WRITERS_FIRST);
}
