/* Folds the analysis's steps, which are instructions, into lines. */
#include "clients/why.h"

#include <string.h>

static void add_line(Positions *chain, IrPosition position)
{
    if (!chain->count || vec_last(chain).file != position.file ||
        vec_last(chain).line != position.line)
        vec_push(chain, position);
}

static IrPosition position_of(const IrProgram *program, WhyStep step)
{
    if (!step.inst)
        return ir_symbol(program, step.initializer)->position;
    return ir_inst(program, step.inst)->position;
}

/* Steps that the compiler added have no line, and are left out. */
Positions why_chain(Report *report, Memssa *ssa, const Access *access, ObjectId object)
{
    g_autoptr(GArray) steps = memssa_why(ssa, access->inst, access->operand, object);
    Positions chain = {0};
    for (guint i = 0; i < steps->len; i++) {
        IrPosition position = position_of(report->program, g_array_index(steps, WhyStep, i));
        if (position.line)
            add_line(&chain, position);
    }
    add_line(&chain, ir_inst(report->program, access->inst)->position);
    return chain;
}

static const char *name_of(Report *report, ObjectId object)
{
    return object ? names_object(report->names, object) : "(unknown)";
}

void why_print(Report *report, Memssa *ssa, const Access *access, ObjectId object)
{
    Text *text = &report->text;
    Positions chain = why_chain(report, ssa, access, object);
    size_t width = 0;
    VEC_EACH(position, &chain)
        width = MAX(width, strlen(names_position(report->names, *position)));
    text_add(text, STYLE_PLAIN, "         why ");
    text_put(text, STYLE_TARGET, name_of(report, object));
    text_add(text, STYLE_PLAIN, ":\n");
    VEC_EACH(position, &chain) {
        const char *where = names_position(report->names, *position);
        const char *line = report_line(report, *position);
        text_add(text, STYLE_PLAIN, "           ");
        text_put(text, STYLE_FAINT, where);
        text_add(text, STYLE_PLAIN, "%*s", *line ? (int)(width - strlen(where)) + 2 : 0, "");
        text_put(text, STYLE_PLAIN, line);
        text_add(text, STYLE_PLAIN, "\n");
    }
    vec_free(&chain);
}

json_t *why_json(Report *report, Memssa *ssa, const Access *access, ObjectId object)
{
    Positions chain = why_chain(report, ssa, access, object);
    json_t *steps = json_array();
    VEC_EACH(position, &chain)
        json_array_append_new(steps, report_position(report, *position));
    vec_free(&chain);
    return json_pack("{so so}", "object", json_text(name_of(report, object)), "steps", steps);
}
