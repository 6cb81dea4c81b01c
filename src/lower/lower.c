/* Has LLVM read a file, and lowers the module: symbols first, since bodies refer to them. */
#include "lower/lower.h"

#include "base/error.h"
#include "base/heap.h"
#include "lower/compat.h"
#include "lower/module.h"
#include "lower/unit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <string.h>

/* Bytes of memory for each byte of bitcode, with room to spare. */
#define EXPANSION 32

/* Unless told otherwise, LLVM verifies each module with debug information while reading it, which
 * takes a third of the time and aborts if the module is broken. Its options are process-wide. */
static void configure_llvm(void)
{
    static gsize configured;
    if (g_once_init_enter(&configured)) {
        const char *const arguments[] = {"whither", "-disable-auto-upgrade-debug-info"};
        LLVMParseCommandLineOptions(G_N_ELEMENTS(arguments), arguments, NULL);
        g_once_init_leave(&configured, 1);
    }
}

/* Without a handler, LLVM prints its errors and exits. */
static void keep_first_error(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    char **message = data;
    if (!*message && LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        *message = LLVMGetDiagInfoDescription(diagnostic);
}

/* Bare, or in the wrapper that Apple's targets use. */
static bool is_bitcode(LLVMMemoryBufferRef buffer)
{
    const char *start = LLVMGetBufferStart(buffer);
    return LLVMGetBufferSize(buffer) >= 4 &&
           (memcmp(start, "BC\xC0\xDE", 4) == 0 || memcmp(start, "\xDE\xC0\x17\x0B", 4) == 0);
}

/* Reports the first line of LLVM's message, and releases it. */
static void report(GError **error, const char *name, const char *problem, char *message)
{
    const char *cause = message ? message : "no cause given";
    fail(error, "%s: %s: %.*s", name, problem, (int)strcspn(cause, "\n"), cause);
    LLVMDisposeMessage(message);
}

static LLVMModuleRef parse_bitcode(LLVMContextRef context, LLVMMemoryBufferRef buffer,
                                   const char *name, GError **error)
{
    char *message = NULL;
    LLVMModuleRef module = NULL;
    heap_expect(LLVMGetBufferSize(buffer) * EXPANSION);
    LLVMContextSetDiagnosticHandler(context, keep_first_error, (void *)&message);
    bool failed = LLVMParseBitcodeInContext2(context, buffer, &module);
    LLVMContextSetDiagnosticHandler(context, NULL, NULL);
    if (!failed && !message)
        return module;
    report(error, name, "the bitcode is damaged, or newer than LLVM " LLVM_VERSION_STRING, message);
    return NULL;
}

/* Text may be written by hand, so it is verified. */
static LLVMModuleRef parse_text(LLVMContextRef context, LLVMMemoryBufferRef buffer,
                                const char *name, GError **error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *text = LLVMGetBufferStart(buffer);
    size_t skipped = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    LLVMMemoryBufferRef view = LLVMCreateMemoryBufferWithMemoryRange(
        text + skipped, LLVMGetBufferSize(buffer) - skipped, name, true);
    char *message = NULL;
    LLVMModuleRef module = NULL;
    if (LLVMParseIRInContext(context, view, &module, &message)) {
        /* The message opens with the name, line and column. */
        fail(error, "%.*s", (int)strcspn(message, "\n"), message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) {
        report(error, name, "invalid LLVM IR", message);
        return NULL;
    }
    LLVMDisposeMessage(message);
    return module;
}

LLVMModuleRef lower_read_module(LLVMContextRef context, const char *path, const char *name,
                                GError **error)
{
    configure_llvm();
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        report(error, name, "cannot read the file", message);
        return NULL;
    }
    LLVMModuleRef module = NULL;
    if (LLVMGetBufferSize(buffer) == 0)
        fail(error, "%s: the file is empty", name);
    else if (is_bitcode(buffer) || g_str_has_suffix(name, ".bc"))
        module = parse_bitcode(context, buffer, name, error);
    else
        module = parse_text(context, buffer, name, error);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static IrProgram *lower_module(LLVMModuleRef module, const char *name, const Warnings *warnings,
                               GError **error)
{
    compat_prepare(module);
    Unit unit;
    unit_init(&unit, module, name);
    unit.warnings = warnings;
    if (warnings) {
        marker_symbols_hide(&unit);
        warnings_read(&unit);
    }
    symbols_lower(&unit);
    functions_lower(&unit);
    unit_clear(&unit);
    if (!unit.refusal)
        return unit.program;
    fail(error, "%s: cannot be analysed: %s", name, unit.refusal);
    ir_program_free(unit.program);
    return NULL;
}

IrProgram *lower_marked_file(const char *path, const char *name, const Warnings *warnings,
                             GError **error)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = lower_read_module(context, path, name, error);
    IrProgram *program = module ? lower_module(module, name, warnings, error) : NULL;
    /* Taking a module apart costs as much as lowering it, and the process is about to end. */
#ifdef __SANITIZE_ADDRESS__
    LLVMContextDispose(context);
#endif
    return program;
}

IrProgram *lower_file(const char *path, const char *name, GError **error)
{
    return lower_marked_file(path, name, NULL, error);
}
