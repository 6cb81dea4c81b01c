/* The parts that the results of all commands share. */
#include "clients/report.h"

#include "clients/assumptions.h"
#include "output/excerpt.h"

#include <string.h>

/* Rises when a key goes away or changes its meaning. */
enum {
    JSON_VERSION = 1
};

const char *report_path(const IrProgram *program, IrPosition position)
{
    return ir_text(program, program->files.items[position.file].path);
}

const char *report_line(Report *report, IrPosition position)
{
    return lines_get(report->lines, report_path(report->program, position), position.line);
}

const char *report_exact_line(Report *report, IrPosition position)
{
    return lines_exact(report->lines, report_path(report->program, position), position.line);
}

uint32_t report_column(Report *report, IrPosition position)
{
    return lines_column(report->lines, report_path(report->program, position), position.line,
                        position.column);
}

uint32_t report_utf16_column(Report *report, IrPosition position)
{
    return excerpt_utf16_column(report_exact_line(report, position),
                                report_column(report, position));
}

json_t *report_position(Report *report, IrPosition position)
{
    return json_pack("{so sI sI}", "file", json_text(names_path(report->names, position.file)),
                     "line", (json_int_t)position.line, "column",
                     (json_int_t)report_column(report, position));
}

json_t *report_site(Report *report, IrValue inst)
{
    json_t *site = report_position(report, ir_inst(report->program, inst)->position);
    const char *function = names_function(report->names, ir_function_of(report->program, inst));
    json_object_set_new(site, "function", json_text(function));
    return site;
}

void report_print_position(Report *report, Style style, IrPosition position)
{
    text_put(&report->text, style, names_path(report->names, position.file));
    if (position.line)
        text_add(&report->text, style, ":%u", position.line);
}

void report_print_line(Report *report, IrPosition position)
{
    const char *line = report_line(report, position);
    if (!position.line)
        return;
    text_add(&report->text, STYLE_FAINT, "%5u%s", position.line, *line ? "  " : "");
    text_put(&report->text, STYLE_FAINT, line);
    text_add(&report->text, STYLE_PLAIN, "\n");
}

IrValue report_block_site(const IrProgram *program, IrBlockId block)
{
    IrRange insts = ir_block(program, block)->insts;
    IR_EACH(value, insts)
        if (ir_inst(program, value)->position.line && ir_inst(program, value)->op != IR_PHI)
            return value;
    return insts.first;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_positions(const IrProgram *program, IrPosition a, IrPosition b)
{
    int order = a.file == b.file ? 0 : strcmp(report_path(program, a), report_path(program, b));
    return order ? order : compare_numbers(a.line, b.line);
}

static IrPosition function_position(const IrProgram *program, IrFunctionId function)
{
    return ir_symbol(program, ir_function(program, function)->symbol)->position;
}

int report_compare_sites(const IrProgram *program, IrValue first, IrValue second)
{
    IrFunctionId a = ir_function_of(program, first);
    IrFunctionId b = ir_function_of(program, second);
    int order = a == b ? compare_positions(program, ir_inst(program, first)->position,
                                           ir_inst(program, second)->position)
                       : compare_positions(program, function_position(program, a),
                                           function_position(program, b));
    return order ? order : compare_numbers(first, second);
}

void report_json(Report *report, json_t *summary, json_t *body)
{
    g_autoptr(json_t) document = json_pack("{si so so}", "version", JSON_VERSION, "summary",
                                           summary, "assumptions", assumptions_json(report));
    if (body)
        json_object_update_new(document, body);
    json_write(report->text.bytes, document);
}
