/* Post-dominators by the iteration of Cooper, Harvey and Kennedy, and control dependence from them.
 *
 * Vertices are the function's blocks, counted from one, and the exit as vertex zero. A block from
 * which no edge leads on to the exit is left out. */
#include "paths/control.h"

typedef struct {
    IdVec successors, predecessors;
    uint32_t order; /* In a postorder of the reversed graph, from one; zero if left out. */
    uint32_t rejoins;
    bool placed; /* `rejoins` is set. */
    bool decides;
    IdVec deciders;
} Vertex;

struct Control {
    IrRange blocks;
    Vertex *vertices;
};

static uint32_t vertex_of(const Control *control, IrBlockId block)
{
    return block - control->blocks.first + 1;
}

static IrBlockId block_of(const Control *control, uint32_t vertex)
{
    return vertex + control->blocks.first - 1;
}

static void add_edges(Control *control, Facts *facts, ContextId context, ControlLeaves *leaves,
                      void *self)
{
    IR_EACH(id, facts_visits(facts, context)) {
        const Visit *visit = facts_visit(facts, id);
        IdVec *successors = &control->vertices[vertex_of(control, visit->block)].successors;
        VEC_EACH(next, &visit->successors)
            vec_push(successors, vertex_of(control, facts_visit(facts, *next)->block));
        if (ir_inst(facts_program(facts), visit->last)->op == IR_RETURN ||
            (leaves && leaves(self, id)))
            vec_push(successors, 0);
    }
}

static void add_predecessors(Control *control)
{
    for (uint32_t from = 1; from <= control->blocks.count; from++) {
        ids_sort_unique(&control->vertices[from].successors);
        VEC_EACH(to, &control->vertices[from].successors)
            vec_push(&control->vertices[*to].predecessors, from);
    }
}

static IdVec number_vertices(Control *control)
{
    IdVec postorder = {0};
    IdVec stack = {0};
    g_autofree uint32_t *taken = g_new0(uint32_t, control->blocks.count + 1);
    g_autofree bool *seen = g_new0(bool, control->blocks.count + 1);
    vec_push(&stack, 0);
    while (stack.count) {
        uint32_t top = vec_last(&stack);
        Vertex *vertex = &control->vertices[top];
        if (taken[top] == vertex->predecessors.count) {
            vec_push(&postorder, vec_pop(&stack));
            vertex->order = postorder.count;
            continue;
        }
        uint32_t next = vertex->predecessors.items[taken[top]++];
        if (!seen[next])
            vec_push(&stack, next);
        seen[next] = true;
    }
    vec_free(&stack);
    return postorder;
}

static uint32_t common(const Vertex *vertices, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (vertices[a].order < vertices[b].order)
            a = vertices[a].rejoins;
        else
            b = vertices[b].rejoins;
    }
    return a;
}

static bool place(Vertex *vertices, Vertex *vertex)
{
    uint32_t found = UINT32_MAX;
    VEC_EACH(next, &vertex->successors)
        if (vertices[*next].placed)
            found = found == UINT32_MAX ? *next : common(vertices, found, *next);
    bool changed = !vertex->placed || vertex->rejoins != found;
    vertex->rejoins = found;
    vertex->placed = true;
    return changed;
}

static void find_post_dominators(Control *control)
{
    IdVec postorder = number_vertices(control);
    control->vertices[0].placed = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = postorder.count - 1; i--;)
            changed |= place(control->vertices, &control->vertices[postorder.items[i]]);
    }
    vec_free(&postorder);
}

static void add_dependents(Control *control, uint32_t id)
{
    Vertex *vertices = control->vertices;
    VEC_EACH(next, &vertices[id].successors) {
        for (uint32_t at = *next; vertices[at].placed && at != vertices[id].rejoins;
             at = vertices[at].rejoins) {
            IdVec *deciders = &vertices[at].deciders;
            if (deciders->count && vec_last(deciders) == block_of(control, id))
                break;
            vec_push(deciders, block_of(control, id));
            vertices[id].decides = true;
        }
    }
}

Control *control_new(Facts *facts, const IdVec *contexts, ControlLeaves *leaves, void *self)
{
    Control *control = g_new(Control, 1);
    control->blocks =
        ir_function(facts_program(facts), facts_context_function(facts, contexts->items[0]))
            ->blocks;
    control->vertices = g_new0(Vertex, control->blocks.count + 1);
    VEC_EACH(context, contexts)
        add_edges(control, facts, *context, leaves, self);
    add_predecessors(control);
    find_post_dominators(control);
    for (uint32_t id = 1; id <= control->blocks.count; id++)
        add_dependents(control, id);
    return control;
}

void control_free(Control *control)
{
    for (uint32_t id = 0; id <= control->blocks.count; id++) {
        vec_free(&control->vertices[id].successors);
        vec_free(&control->vertices[id].predecessors);
        vec_free(&control->vertices[id].deciders);
    }
    g_free(control->vertices);
    g_free(control);
}

const IdVec *control_deciders(const Control *control, IrBlockId block)
{
    return &control->vertices[vertex_of(control, block)].deciders;
}

bool control_decides(const Control *control, IrBlockId block)
{
    return control->vertices[vertex_of(control, block)].decides;
}

bool control_takes(const Control *control, IrBlockId from, IrBlockId to)
{
    VEC_EACH(next, &control->vertices[vertex_of(control, from)].successors)
        if (*next == vertex_of(control, to))
            return true;
    return false;
}
