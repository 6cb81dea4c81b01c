/* Objects, their places, and sequences of moves on them.
 *
 * A cycle of moves could make places without end, so an object has only so many. Any further one
 * becomes "anywhere in the object", which covers it. */
#include "solver/graph.h"

enum {
    MOST_PLACES = 512,
    MOST_MOVES = 16
};

uint32_t solver_add_object(Solver *solver, uint64_t size, uint32_t flags)
{
    if (flags & SOLVER_CODE)
        flags |= SOLVER_FLAT;
    ObjectState object = {.size = size < PLACE_FAR ? (uint32_t)size : 0, .flags = flags};
    vec_push(&solver->objects, object);
    return solver->objects.count - 1;
}

uint32_t solver_object_flags(const Solver *solver, uint32_t object)
{
    return object_state(solver, object)->flags;
}

PlaceId solver_place_id(Solver *solver, Place place)
{
    ObjectState *object = object_state(solver, place.object);
    if (object->flags & SOLVER_FLAT)
        place = place_anywhere(place.object);
    if (object->places.count >= MOST_PLACES && !interner_find(&solver->places, &place)) {
        object->flags |= SOLVER_MERGED;
        place = place_anywhere(place.object);
    }
    uint32_t known = solver->places.count;
    PlaceId id = interner_add(&solver->places, &place);
    if (id > known) {
        vec_push(&object->places, id);
        if (place.object < FIRST_OBJECT || (object->flags & SOLVER_CODE))
            idfilter_add(&solver->unpooled, id);
        for (uint32_t cloud = CLOUD_UNKNOWN; cloud < CLOUD_END; cloud++)
            if (object->clouds >> cloud & 1)
                idfilter_add(&solver->clouds[cloud].covered, id);
    }
    return id;
}

Place solver_place(const Solver *solver, PlaceId id)
{
    return *(const Place *)interner_get(&solver->places, id);
}

static PathStep path_step(const Solver *solver, PathId path)
{
    return *(const PathStep *)interner_get(&solver->paths, path);
}

static bool changes_tokens(Move move)
{
    return move.kind == MOVE_AS_WORD || move.kind == MOVE_AS_POINTER;
}

/* "Anywhere" forgets every move before it, but not what a cast did to tokens. */
static PathId anywhere_after(Solver *solver, PathId before)
{
    PathStep cast = {0};
    for (; before; before = path_step(solver, before).before) {
        Move move = path_step(solver, before).move;
        if (changes_tokens(move) && move.kind > cast.move.kind)
            cast.move = move;
    }
    PathStep step = {.move.kind = MOVE_ANYWHERE};
    if (changes_tokens(cast.move))
        step.before = interner_add(&solver->paths, &cast);
    return interner_add(&solver->paths, &step);
}

PathId solver_path(Solver *solver, PathId before, Move move)
{
    unsigned length = 0;
    for (PathId path = before; path; path = path_step(solver, path).before)
        length++;
    if (move.kind == MOVE_ANYWHERE)
        return anywhere_after(solver, before);
    if (length + 1 >= MOST_MOVES)
        before = anywhere_after(solver, before);
    return interner_add(&solver->paths, &(PathStep){before, move});
}

static uint32_t cast_token(uint32_t token, Move move)
{
    if (token == TOKEN_NUMBER && changes_tokens(move))
        return CLOUD_EXPOSED;
    return token == TOKEN_CONSTANT && move.kind == MOVE_AS_POINTER ? ANY_DEVICE : token;
}

/* The recursion is at most MOST_MOVES deep. */
bool path_apply(const Solver *solver, PathId path, Place *place)
{
    if (!path)
        return true;
    PathStep step = path_step(solver, path);
    if (!path_apply(solver, step.before, place))
        return false;
    const ObjectState *object = object_state(solver, place->object);
    if (!(object->flags & SOLVER_FLAT))
        return place_move(place, step.move, object->size);
    place->object = cast_token(place->object, step.move);
    return true;
}

IdSet path_apply_all(Solver *solver, PathId path, IdSet places)
{
    if (!path || !places)
        return places;
    uint32_t known = map_get(&solver->moved, map_key(path, places));
    if (known)
        return known - 1;
    IdVec *moved = &solver->scratch;
    moved->count = 0;
    IDSET_EACH(member, solver->sets, places) {
        Place place = solver_place(solver, member.id);
        if (path_apply(solver, path, &place))
            vec_push(moved, solver_place_id(solver, place));
    }
    solver->work += (uint64_t)idset_size(solver->sets, places) * 2;
    IdSet result = idset_from(solver->sets, moved);
    map_put(&solver->moved, map_key(path, places), result + 1);
    return result;
}

IdSet solver_whole_objects(Solver *solver, IdSet places)
{
    return path_apply_all(solver, anywhere_after(solver, 0), places);
}

IdSet solver_moved(Solver *solver, IdSet places, PathId path)
{
    return path_apply_all(solver, path, places);
}
