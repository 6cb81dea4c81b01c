/* The table of views, and what they share. */
#include "clients/show.h"

#include "clients/assumptions.h"

const View *show_find_view(const char *name)
{
    static const View views[] = {
        {"ir", false, show_ir},        {"cfg", false, show_cfg},
        {"calls", true, show_calls},   {"pointers", true, show_pointers},
        {"memssa", true, show_memssa},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        if (g_str_equal(name, views[i].name))
            return &views[i];
    return NULL;
}

static void write_text(Report *report, const Diagram *diagram)
{
    if (report->summary_only) {
        text_count(&report->text, diagram->nodes.count, "node", "nodes");
        text_add(&report->text, STYLE_PLAIN, ", ");
        text_count(&report->text, diagram->edges.count, "edge", "edges");
        text_add(&report->text, STYLE_PLAIN, ".\n");
    } else {
        diagram_write_text(diagram, &report->text);
    }
    assumptions_print(report);
}

void show_diagram(Report *report, const Diagram *diagram)
{
    if (report->format == FORMAT_DOT)
        diagram_write_dot(diagram, report->text.bytes);
    else if (report->format == FORMAT_MERMAID)
        diagram_write_mermaid(diagram, report->text.bytes);
    else if (report->format == FORMAT_JSON)
        report_json(
            report,
            json_pack("{si si}", "nodes", diagram->nodes.count, "edges", diagram->edges.count),
            report->summary_only ? NULL : diagram_json(diagram));
    else
        write_text(report, diagram);
}
