/* States, as the fixpoint engine keeps them and as they are changed. */
#include "threads/analysis.h"

#include <string.h>

static PackedState packed_get(const Threads *threads, PathState id)
{
    return *(const PackedState *)interner_get(&threads->states, id);
}

State state_unpack(const Threads *threads, PathState id)
{
    PackedState packed = packed_get(threads, id);
    State state = {packed.function, packed.entry, .written = packed.written};
    IDSET_EACH(token, threads->sets, packed.always)
        vec_push(&state.tokens, token_get(threads, token.id));
    IDSET_EACH(token, threads->sets, packed.sometimes)
        vec_push(&state.tokens, token_get(threads, token.id));
    return state;
}

State state_copy(const State *state)
{
    State copy = *state;
    copy.tokens = (Tokens){0};
    VEC_EACH(token, &state->tokens)
        vec_push(&copy.tokens, *token);
    return copy;
}

IdSet state_select(Threads *threads, const State *state, uint32_t kinds)
{
    IdVec ids = {0};
    VEC_EACH(token, &state->tokens)
        if (token->kind && (kinds >> token->kind & 1))
            vec_push(&ids, interner_add(&threads->tokens, token));
    IdSet set = idset_from(threads->sets, &ids);
    vec_free(&ids);
    return set;
}

PathState state_pack(Threads *threads, State *state)
{
    uint32_t always = (1U << TOKEN_HOLD) - 1;
    PackedState packed = {state->function, state->entry, state->written,
                          state_select(threads, state, always),
                          state_select(threads, state, ~always)};
    vec_free(&state->tokens);
    return interner_add(&threads->states, &packed);
}

PathState states_join(void *self, PathState a, PathState b)
{
    Threads *threads = self;
    PackedState x = packed_get(threads, a);
    PackedState y = packed_get(threads, b);
    PackedState both = {x.function == y.function ? x.function : 0, x.entry == y.entry ? x.entry : 0,
                        idset_union(threads->sets, x.written, y.written),
                        idset_intersect(threads->sets, x.always, y.always),
                        idset_union(threads->sets, x.sometimes, y.sometimes)};
    return interner_add(&threads->states, &both);
}

bool state_has(const State *state, Token token)
{
    STATE_EACH(other, state, token.kind)
        if (memcmp(other, &token, sizeof token) == 0)
            return true;
    return false;
}

void state_add(State *state, Token token)
{
    if (!state_has(state, token))
        vec_push(&state->tokens, token);
}

void token_drop(Token *token)
{
    token->kind = TOKEN_DROPPED;
}

Moment state_moment(Threads *threads, const State *state, IrValue site)
{
    return (Moment){state->function, site, !state->entry,
                    state_select(threads, state, 1U << TOKEN_CHILD | 1U << TOKEN_STARTED),
                    locks_guards(threads, state, 0, 0, 0)};
}
