/* Makes and releases programs. Every array starts with the blank item that ID zero stands for. */
#include "ir/ir.h"

IrProgram *ir_program_new(void)
{
    IrProgram *program = g_new0(IrProgram, 1);
    vec_push(&program->text, '\0');
    vec_push(&program->files, (IrFile){0});
    vec_push(&program->types, (IrType){0});
    vec_push(&program->members, (IrMember){0});
    vec_push(&program->scopes, (IrScope){0});
    vec_push(&program->variables, (IrVariable){0});
    vec_push(&program->symbols, (IrSymbol){0});
    vec_push(&program->bytes, 0);
    vec_push(&program->relocations, (IrRelocation){0});
    vec_push(&program->functions, (IrFunction){0});
    vec_push(&program->blocks, (IrBlock){0});
    vec_push(&program->insts, (IrInst){0});
    vec_push(&program->cases, (IrCase){0});
    vec_push(&program->operands, 0);
    vec_push(&program->edges, 0);
    vec_push(&program->dropped, (IrPosition){0});
    return program;
}

void ir_program_free(IrProgram *program)
{
    if (!program)
        return;
    vec_free(&program->text);
    vec_free(&program->files);
    vec_free(&program->types);
    vec_free(&program->members);
    vec_free(&program->scopes);
    vec_free(&program->variables);
    vec_free(&program->symbols);
    vec_free(&program->bytes);
    vec_free(&program->relocations);
    vec_free(&program->functions);
    vec_free(&program->blocks);
    vec_free(&program->insts);
    vec_free(&program->cases);
    vec_free(&program->declarations);
    vec_free(&program->operands);
    vec_free(&program->edges);
    vec_free(&program->dropped);
    g_free(program);
}
