/* The parts that the results of all commands share. */
#include "clients/report.h"

json_t *report_site(Report *report, IrValue inst)
{
    IrPosition position = ir_inst(report->program, inst)->position;
    return json_pack(
        "{sosisi}", "file",
        json_text(ir_text(report->program, report->program->files.items[position.file].path)),
        "line", position.line, "column", position.column);
}

void report_json(Report *report, json_t *summary, json_t *body)
{
    g_autoptr(json_t) document =
        json_pack("{sisos[]}", "version", 1, "summary", summary, "assumptions");
    if (body)
        json_object_update_new(document, body);
    json_write(report->text.bytes, document);
}
