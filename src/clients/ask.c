/* Answers for each direct call. */
#include "clients/ask.h"

bool ask_run(Report *report, const AskOptions *options, GError **error)
{
    (void)error;
    static const char *const words[] = {"no", "may", "must"};
    const IrProgram *program = report->program;
    json_t *answers = json_array();
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op != IR_CALL || inst->operands.count < 3 ||
            !g_strv_contains(
                (const char *const *)options->calls,
                ir_text(program, ir_symbol(program, ir_direct_callee(program, inst))->name)))
            continue;
        json_t *answer = report_site(report, value);
        bool reachable = facts_reachable(report->facts, value);
        json_object_set_new(answer, "reachable", json_boolean(reachable));
        if (reachable)
            json_object_set_new(
                answer, "alias",
                json_string(words[facts_alias(report->facts, ir_operand(program, inst, 1),
                                              ir_operand(program, inst, 2))]));
        json_array_append_new(answers, answer);
    }
    report_json(report, json_object(), json_pack("{so}", "answers", answers));
    return true;
}
