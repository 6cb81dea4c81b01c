/* Lowers small programs for the tests, and finds things in the result. */
#ifndef WHITHER_TESTS_LOWER_SUPPORT_H
#define WHITHER_TESTS_LOWER_SUPPORT_H

#include "ir/verify.h"
#include "lower/lower.h"

#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define HOST "--target=x86_64-linux-gnu "
#define UNOPTIMISED "-g -O1 -Xclang -disable-llvm-passes -fno-discard-value-names "
#define USUAL HOST UNOPTIMISED

/* Returns the path of a new file. */
static inline char *write_temporary(const char *pattern, const char *content, gssize length)
{
    char *path = NULL;
    int file = g_file_open_tmp(pattern, &path, NULL);
    assert_true(file >= 0);
    close(file);
    assert_true(g_file_set_contents_full(path, content, length, 0, 0600, NULL));
    return path;
}

/* Returns the path of the bitcode. */
static inline char *compile(const char *flags, const char *source)
{
    g_autofree char *source_path = write_temporary("lower-XXXXXX.c", source, -1);
    char *output = write_temporary("lower-XXXXXX.bc", "", 0);
    g_autofree char *clang = g_shell_quote(WHITHER_CLANG);
    g_autofree char *from = g_shell_quote(source_path);
    g_autofree char *to = g_shell_quote(output);
    g_autofree char *command =
        g_strdup_printf("%s -w -c -emit-llvm %s %s -o %s", clang, flags, from, to);
    int status = -1;
    assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL));
    g_unlink(source_path);
    assert_int_equal(status, 0);
    return output;
}

static inline IrProgram *lower_and_remove(const char *path)
{
    GError *error = NULL;
    IrProgram *program = lower_file(path, "input", &error);
    g_unlink(path);
    if (!program || !ir_verify(program, &error))
        fail_msg("%s", error->message);
    return program;
}

static inline IrProgram *lower_c(const char *flags, const char *source)
{
    g_autofree char *path = compile(flags, source);
    return lower_and_remove(path);
}

static inline IrProgram *lower_text(const char *text)
{
    g_autofree char *path = write_temporary("lower-XXXXXX.ll", text, -1);
    return lower_and_remove(path);
}

static inline const IrSymbol *symbol_named(const IrProgram *program, const char *name)
{
    for (IrSymbolId id = 1; id < program->symbols.count; id++)
        if (strcmp(ir_text(program, ir_symbol(program, id)->name), name) == 0)
            return ir_symbol(program, id);
    fail_msg("no symbol is named %s", name);
    return NULL;
}

static inline const IrVariable *variable_named(const IrProgram *program, const char *name)
{
    for (IrVariableId id = 1; id < program->variables.count; id++)
        if (strcmp(ir_text(program, program->variables.items[id].name), name) == 0)
            return &program->variables.items[id];
    fail_msg("no variable is named %s", name);
    return NULL;
}

/* The instructions with this op and at least these flags. */
static inline unsigned count_ops(const IrProgram *program, IrOp op, unsigned flags)
{
    unsigned count = 0;
    for (IrValue id = 1; id < program->insts.count; id++)
        count += ir_inst(program, id)->op == op && (ir_inst(program, id)->flags & flags) == flags;
    return count;
}

/* Counted from zero. */
static inline const IrInst *nth_op(const IrProgram *program, IrOp op, unsigned index)
{
    for (IrValue id = 1; id < program->insts.count; id++)
        if (ir_inst(program, id)->op == op && index-- == 0)
            return ir_inst(program, id);
    fail_msg("too few instructions have op %d", op);
    return NULL;
}

static inline const IrInst *input(const IrProgram *program, const IrInst *inst, uint32_t index)
{
    assert_true(index < inst->operands.count);
    return ir_inst(program, ir_operand(program, inst, index));
}

static inline const char *variable_of(const IrProgram *program, const IrInst *inst)
{
    return ir_text(program, program->variables.items[inst->detail].name);
}

#endif
