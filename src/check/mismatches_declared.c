/* `type-mismatch`: declarations that disagree with the definition in another file. */
#include "check/mismatches.h"
#include "check/signatures.h"

static void report(Judge *judge, const IrDeclaration *declaration, const char *difference,
                   Finding finding)
{
    const char *name = mismatches_name(judge, declaration->symbol);
    finding.kind = CHECK_TYPE_MISMATCH;
    finding.verdict = VERDICT_CERTAIN;
    finding.message =
        g_strdup_printf("%s is declared wrongly for this file: it %s", name, difference);
    finding_add_step(&finding.steps, ir_symbol(judge->program, declaration->symbol)->position,
                     "%s is defined here", name);
    vec_push(&judge->suspects, (Suspect){.finding = finding});
}

static bool names_symbol(const IrProgram *program, IrValue site, IrSymbolId symbol)
{
    IR_EACH(at, ir_inst(program, site)->operands) {
        const IrInst *operand = ir_inst(program, program->operands.items[at]);
        if (operand->op == IR_ADDRESS && operand->detail == symbol)
            return ir_inst(program, site)->position.line ||
                   !ir_symbol(program, symbol)->position.line;
    }
    return false;
}

/* Clang gives no position for `extern` variables, so their uses stand in. */
static void report_declaration(Judge *judge, const IrDeclaration *declaration,
                               const char *difference, bool miscalled)
{
    const IrProgram *program = judge->program;
    bool shown = declaration->position.line;
    if (shown)
        report(judge, declaration, difference,
               (Finding){.position = declaration->position, .repeats = miscalled});
    VEC_EACH(function, &program->functions)
        IR_EACH(site, function->insts)
            if (!miscalled && function->unit == declaration->unit &&
                names_symbol(program, site, declaration->symbol)) {
                report(judge, declaration, difference,
                       (Finding){.site = site,
                                 .position = ir_inst(program, site)->position,
                                 .repeats = shown});
                shown = true;
            }
    if (!shown && !miscalled)
        report(judge, declaration, difference, (Finding){.position = declaration->position});
}

void mismatches_judge_declarations(Judge *judge, const Map *miscalled)
{
    const IrProgram *program = judge->program;
    VEC_EACH(declaration, &program->declarations) {
        if (program->files.items[declaration->position.file].system ||
            program->files.items[ir_symbol(program, declaration->symbol)->position.file].system)
            continue;
        const char *difference = signatures_of_declaration(&judge->phrases, declaration);
        if (difference)
            report_declaration(judge, declaration, difference,
                               map_get(miscalled, map_key(declaration->unit, declaration->symbol)));
        phrases_clear(&judge->phrases);
    }
}
