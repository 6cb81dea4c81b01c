/* The view `pointers`: what each variable and each part of memory can point to, at any time. With
 * --function, that function's variables and all that they lead to. */
#include "clients/show.h"

#include "base/map.h"
#include "clients/assumptions.h"
#include "points/targets.h"

#include <string.h>

enum {
    LARGEST_DRAWN_SET = 8, /* A larger one gets a node that its holders share. */
    WIDEST_NAME = 40,
};

typedef struct {
    char *name;
    ObjectId object; /* Zero for a variable that needs no memory. */
    const TargetSet *targets;
    SetId set;
} Holder;

typedef struct {
    Report *report;
    TargetSets *unions;
    VEC(Holder) holders;
    IdVec objects; /* Those met so far, in order. */
    Bitmap met;
    GHashTable *followed; /* The sets whose objects have been met. */
} Survey;

static void meet(Survey *survey, ObjectId object)
{
    if (!bitmap_has(&survey->met, object))
        vec_push(&survey->objects, object);
    bitmap_add(&survey->met, object);
}

static void add_holder(Survey *survey, Holder holder)
{
    vec_push(&survey->holders, holder);
    if (g_hash_table_add(survey->followed, (gpointer)holder.targets))
        for (uint32_t i = 0; i < holder.targets->count; i++)
            meet(survey, target_set_at(holder.targets, i).object);
}

static const TargetSet *unite(Survey *survey, const TargetSet *a, const TargetSet *b)
{
    if (!a || a == b || (!a->count && !a->unknown))
        return b;
    if (!b->count && !b->unknown)
        return a;
    Targets all = {0};
    const TargetSet *rest = a->rest ? a->rest : b->rest;
    target_set_list(a, rest, &all);
    target_set_list(b, rest, &all);
    const TargetSet *both = target_sets_add(survey->unions, &all, rest, a->unknown || b->unknown);
    vec_free(&all);
    return both;
}

static void add_variables(Survey *survey, IrFunctionId id)
{
    Report *report = survey->report;
    const IrProgram *program = report->program;
    IrRange variables = ir_function(program, id)->variables;
    g_autofree const TargetSet **sets = g_new0(const TargetSet *, variables.count);
    IR_EACH(value, ir_function(program, id)->insts) {
        const IrInst *inst = ir_inst(program, value);
        uint32_t index = inst->detail - variables.first;
        if (inst->op == IR_ASSIGN && inst->class == IR_POINTER && index < variables.count)
            sets[index] = unite(survey, sets[index], facts_targets(report->facts, value));
    }
    for (uint32_t i = 0; i < variables.count; i++) {
        const char *name = ir_text(program, program->variables.items[variables.first + i].name);
        if (sets[i] && *name)
            add_holder(survey,
                       (Holder){g_strconcat(names_function(report->names, id), "::", name, NULL),
                                .targets = sets[i]});
    }
}

/* Memory that is not the program's own is shown only where a pointer leads to it. */
static bool is_selected(const Report *report, const Filter *filter, ObjectId id)
{
    const Object *object = facts_object(report->facts, id);
    if (object->kind == OBJECT_LIBRARY || object->kind == OBJECT_DEVICE)
        return false;
    const IrSymbol *owner =
        ir_symbol(report->program, ir_symbol(report->program, object->symbol)->owner);
    return filter_has_function(filter, object->kind == OBJECT_STACK
                                           ? ir_function_of(report->program, object->site)
                                           : owner->function);
}

static void find_holders(Survey *survey, const Filter *filter)
{
    Report *report = survey->report;
    for (ObjectId object = 1; object < facts_object_count(report->facts); object++)
        if (is_selected(report, filter, object))
            meet(survey, object);
    for (IrFunctionId function = 1; function < report->program->functions.count; function++)
        if (filter_has_function(filter, function) &&
            facts_function_reachable(report->facts, function))
            add_variables(survey, function);
    for (uint32_t next = 0; next < survey->objects.count; next++) {
        ObjectId object = survey->objects.items[next];
        g_autoptr(GArray) contents = facts_contents(report->facts, object);
        for (guint i = 0; i < contents->len; i++) {
            HeldPointers held = g_array_index(contents, HeldPointers, i);
            add_holder(survey, (Holder){names_target(report->names, held.where,
                                                     report->program->pointer_size),
                                        object, .targets = held.targets});
        }
    }
}

static int compare_holders(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer data)
{
    return strverscmp(((const Holder *)left)->name, ((const Holder *)right)->name);
}

/* Sorts the holders by name, and joins those that a reader could not tell apart. */
static void arrange_holders(Survey *survey)
{
    Holder *all = survey->holders.items;
    uint32_t kept = 0;
    g_qsort_with_data(all, (int)survey->holders.count, sizeof *all, compare_holders, NULL);
    VEC_EACH(holder, &survey->holders) {
        if (kept && all[kept - 1].object == holder->object &&
            g_str_equal(all[kept - 1].name, holder->name)) {
            all[kept - 1].targets = unite(survey, all[kept - 1].targets, holder->targets);
            g_free(holder->name);
        } else {
            all[kept++] = *holder;
        }
    }
    survey->holders.count = kept;
}

/* ---- As a list ---- */

static void write_text(Survey *survey)
{
    Report *report = survey->report;
    size_t width = 0;
    VEC_EACH(holder, &survey->holders)
        if (strlen(holder->name) <= WIDEST_NAME)
            width = MAX(width, strlen(holder->name));
    for (uint32_t i = 0; !report->summary_only && i < survey->holders.count; i++) {
        const Holder *holder = &survey->holders.items[i];
        size_t length = strlen(holder->name);
        text_put(&report->text, STYLE_PLAIN, holder->name);
        text_add(&report->text, STYLE_PLAIN, length > width ? "\n%*s -> " : "%*s -> ",
                 (int)(length > width ? width : width - length), "");
        sets_print(report->sets, holder->set, width + strlen(" -> "), &report->text);
    }
    if (!report->summary_only && survey->holders.count)
        text_add(&report->text, STYLE_PLAIN, "\n");
    sets_print_shared(report->sets, &report->text);
    text_count(&report->text, survey->holders.count, "pointer", "pointers");
    text_add(&report->text, STYLE_PLAIN, ".\n");
    assumptions_print(report);
}

static void write_json(Survey *survey)
{
    json_t *body = NULL;
    if (!survey->report->summary_only) {
        json_t *pointers = json_array();
        VEC_EACH(holder, &survey->holders)
            json_array_append_new(pointers, json_pack("{so si}", "name", json_text(holder->name),
                                                      "set", holder->set));
        body = json_pack("{so}", "pointers", pointers);
        sets_add_json(survey->report->sets, body);
    }
    report_json(survey->report, json_pack("{si}", "pointers", survey->holders.count), body);
}

/* ---- As a graph of objects ---- */

typedef struct {
    Report *report;
    Diagram *diagram;
    Map objects, hubs; /* Nodes by ObjectId, where zero is "unknown", and by SetId. */
} Drawing;

static DiagramNodeId object_node(Drawing *drawing, ObjectId object)
{
    if (!map_get(&drawing->objects, object))
        map_put(
            &drawing->objects, object,
            diagram_add_node(drawing->diagram, NULL,
                             object ? names_object(drawing->report->names, object) : "(unknown)"));
    return map_get(&drawing->objects, object);
}

static void draw_set(Drawing *drawing, DiagramNodeId from, const char *label, const TargetSet *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (!i || target_set_at(set, i).object != target_set_at(set, i - 1).object)
            diagram_add_edge(drawing->diagram,
                             (DiagramEdge){from, object_node(drawing, target_set_at(set, i).object),
                                           .label = label});
    if (set->unknown)
        diagram_add_edge(drawing->diagram,
                         (DiagramEdge){from, object_node(drawing, 0), label, true});
}

static DiagramNodeId hub_node(Drawing *drawing, const Holder *holder)
{
    DiagramNodeId hub = map_get(&drawing->hubs, holder->set);
    if (!hub) {
        g_autofree char *name = g_strdup_printf("one of %u objects", holder->targets->object_count);
        hub = diagram_add_node(drawing->diagram, NULL, name);
        map_put(&drawing->hubs, holder->set, hub);
        draw_set(drawing, hub, "", holder->targets);
    }
    return hub;
}

/* What a holder's name adds to its object's, such as `.next`. */
static const char *member_of(Report *report, const Holder *holder)
{
    if (!holder->object)
        return "";
    const char *object = names_object(report->names, holder->object);
    bool bracketed = !g_str_has_prefix(holder->name, object);
    return holder->name + strlen(object) + (bracketed ? 2 : 0);
}

static void draw(Survey *survey)
{
    g_autoptr(Diagram) diagram = diagram_new();
    Drawing drawing = {survey->report, .diagram = diagram};
    diagram->sideways = true;
    VEC_EACH(holder, &survey->holders) {
        DiagramNodeId from = holder->object ? object_node(&drawing, holder->object)
                                            : diagram_add_node(diagram, NULL, holder->name);
        const char *label = member_of(survey->report, holder);
        if (holder->targets->object_count > LARGEST_DRAWN_SET)
            diagram_add_edge(diagram,
                             (DiagramEdge){from, hub_node(&drawing, holder), .label = label});
        else
            draw_set(&drawing, from, label, holder->targets);
    }
    show_diagram(survey->report, diagram);
    map_free(&drawing.objects);
    map_free(&drawing.hubs);
}

void show_pointers(Report *report, const Filter *filter)
{
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    Survey survey = {report, target_sets_new(), .followed = followed};
    find_holders(&survey, filter);
    arrange_holders(&survey);
    VEC_EACH(holder, &survey.holders)
        holder->set = sets_use(report->sets, holder->targets, 0);
    if (report->format == FORMAT_TEXT)
        write_text(&survey);
    else if (report->format == FORMAT_JSON)
        write_json(&survey);
    else
        draw(&survey);
    VEC_EACH(holder, &survey.holders)
        g_free(holder->name);
    vec_free(&survey.holders);
    vec_free(&survey.objects);
    vec_free(&survey.met);
    target_sets_free(survey.unions);
}
