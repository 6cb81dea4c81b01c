/* The views `ir` and `cfg`: the same blocks, holding instructions or source lines. */
#include "clients/show.h"

#include "ir/print.h"
#include "ir/spell.h"
#include "ir/values.h"

#include <inttypes.h>
#include <string.h>

enum {
    POSITION_COLUMN = 56
};

typedef void FillBlock(Report *report, IrBlockId block, Diagram *diagram, DiagramNodeId node);

static void add_instructions(Report *report, IrBlockId block, Diagram *diagram, DiagramNodeId node)
{
    const IrProgram *program = report->program;
    g_autoptr(GString) line = g_string_new(NULL);
    IR_EACH(value, ir_block(program, block)->insts) {
        const IrInst *inst = ir_inst(program, value);
        if (ir_is_printed_inline(inst))
            continue;
        ir_print_inst(program, names_symbols(report->names), value, g_string_truncate(line, 0));
        if (inst->position.line && report->format == FORMAT_TEXT)
            g_string_append_printf(line, "%*s ; %u:%u", MAX(0, POSITION_COLUMN - (int)line->len),
                                   "", inst->position.line, inst->position.column);
        diagram_add_line(diagram, node, line->str);
    }
}

static void add_source_lines(Report *report, IrBlockId block, Diagram *diagram, DiagramNodeId node)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    IR_EACH(value, ir_block(report->program, block)->insts) {
        const IrInst *inst = ir_inst(report->program, value);
        if (!inst->position.line || ir_is_printed_inline(inst) || inst->op == IR_PHI ||
            inst->op == IR_SLOT)
            continue;
        char *line = g_strchomp(
            g_strdup_printf("%u  %s", inst->position.line, report_line(report, inst->position)));
        if (g_hash_table_add(seen, line))
            diagram_add_line(diagram, node, line);
    }
}

static bool has_negation(const char *line)
{
    for (line = strchr(line, '!'); line; line = strchr(line + 1, '!'))
        if (line[1] != '=')
            return true;
    return false;
}

/* For `!x` clang tests `x` and swaps the ways, so on such a line the label says what is tested. */
static char *branch_label(Report *report, const IrInst *branch, bool taken)
{
    const IrProgram *program = report->program;
    IrValue tested = ir_strip(program, ir_operand(program, branch, 0));
    const IrInst *test = ir_inst(program, tested);
    if (!has_negation(report_line(report, branch->position)) || test->op == IR_PHI ||
        test->op == IR_XOR)
        return g_strdup(taken ? "true" : "false");
    int64_t other = 0;
    if (test->op == IR_FCOMPARE ||
        (test->op == IR_COMPARE &&
         (test->detail > IR_NE || !ir_constant(program, ir_operand(program, test, 1), &other) ||
          other)))
        return g_strdup(taken ? "comparison true" : "comparison false");
    bool is_zero = taken == (test->op == IR_COMPARE && test->detail == IR_EQ);
    g_autoptr(GString) name = g_string_new(is_zero ? "!" : "");
    bool is_test = test->op == IR_COMPARE || test->op == IR_TRUNC;
    return g_strdup(ir_spell_value(program, is_test ? ir_operand(program, test, 0) : tested, name)
                        ? name->str
                    : is_zero ? "zero"
                              : "nonzero");
}

static char *edge_label(Report *report, const IrBlock *block, uint32_t successor)
{
    const IrProgram *program = report->program;
    const IrInst *last = ir_inst(program, block->insts.first + block->insts.count - 1);
    if (last->op == IR_BRANCH)
        return branch_label(report, last, !successor);
    GString *label = g_string_new(last->op == IR_SWITCH && !successor ? "default" : "");
    for (int64_t i = 0; last->op == IR_SWITCH && i < last->number; i++) {
        IrCase choice = program->cases.items[last->detail + i];
        if (choice.successor == successor)
            g_string_append_printf(label, "%s%" PRId64, label->len ? ", " : "case ", choice.value);
    }
    return g_string_free(label, false);
}

static void add_function(Report *report, IrFunctionId id, FillBlock *fill, bool with_edges,
                         Diagram *diagram)
{
    const IrProgram *program = report->program;
    const IrFunction *function = ir_function(program, id);
    g_autofree char *title = g_strdup_printf(
        "%s at %s", names_function(report->names, id),
        names_position(report->names, ir_symbol(program, function->symbol)->position));
    DiagramNodeId first = diagram->nodes.count + 1;
    IR_EACH(block_id, function->blocks) {
        const IrBlock *block = ir_block(program, block_id);
        g_autofree char *name = g_strdup_printf("b%u", ir_block_number(program, block_id));
        DiagramNodeId node = diagram_add_node(diagram, title, name);
        fill(report, block_id, diagram, node);
        for (uint32_t i = 0; with_edges && i < block->successors.count; i++) {
            g_autofree char *label = edge_label(report, block, i);
            IrBlockId next = program->edges.items[block->successors.first + i];
            diagram_add_edge(diagram, (DiagramEdge){node, first + ir_block_number(program, next),
                                                    .label = label});
        }
    }
}

static void show_functions(Report *report, const Filter *filter, FillBlock *fill, bool with_edges)
{
    g_autoptr(Diagram) diagram = diagram_new();
    for (IrFunctionId function = 1; function < report->program->functions.count; function++)
        if (filter_has_function(filter, function))
            add_function(report, function, fill, with_edges, diagram);
    show_diagram(report, diagram);
}

static void print_symbols(Report *report)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (IrSymbolId symbol = 1; symbol < report->program->symbols.count; symbol++) {
        ir_print_symbol(report->program, names_symbols(report->names), symbol,
                        g_string_truncate(line, 0));
        text_put(&report->text, STYLE_PLAIN, line->str);
        text_add(&report->text, STYLE_PLAIN, "\n");
    }
    text_add(&report->text, STYLE_PLAIN, "\n");
}

/* In a listing, each block's last instruction already names its successors. */
void show_ir(Report *report, const Filter *filter)
{
    bool listing = report->format == FORMAT_TEXT && !report->summary_only;
    if (listing && !filter->options->function)
        print_symbols(report);
    show_functions(report, filter, add_instructions, !listing);
}

void show_cfg(Report *report, const Filter *filter)
{
    show_functions(report, filter, add_source_lines, true);
}

void show_add_flow(Report *report, IrFunctionId function, Diagram *diagram)
{
    add_function(report, function, add_source_lines, true, diagram);
}
