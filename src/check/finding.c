/* The names of kinds and verdicts, and the memory of findings. */
#include "check/finding.h"

static const struct {
    const char *name, *purpose;
} KINDS[CHECK_KIND_COUNT] = {
    [CHECK_DIVISION_BY_ZERO] = {"division-by-zero", "An integer is divided by zero."},
    [CHECK_NULL_DEREFERENCE] = {"null-dereference", "A null pointer is read, written or called."},
    [CHECK_OUT_OF_BOUNDS] = {"out-of-bounds", "An access leaves its array or block."},
    [CHECK_UNINITIALIZED] = {"uninitialized", "A value is read before it is set."},
    [CHECK_USE_AFTER_FREE] = {"use-after-free",
                              "Memory is used after it was freed or its scope was left."},
    [CHECK_INVALID_FREE] = {"invalid-free", "What is freed is no live heap block."},
    [CHECK_MEMORY_LEAK] = {"memory-leak", "A heap block is lost without being freed."},
    [CHECK_SIGNED_OVERFLOW] = {"signed-overflow", "A signed result does not fit its type."},
    [CHECK_NARROWING] = {"narrowing", "A conversion loses the value."},
    [CHECK_INVALID_SHIFT] = {"invalid-shift", "A shift has a count or a value that C forbids."},
    [CHECK_ASSERTION] = {"assertion", "An assertion does not hold."},
    [CHECK_DEAD_CODE] = {"dead-code", "No run gets to this code."},
    [CHECK_PM_UNFLUSHED_STORE] = {"pm-unflushed-store",
                                  "A store to persistent memory is never made durable."},
    [CHECK_PM_UNLOGGED_STORE] = {"pm-unlogged-store",
                                 "A transaction changes bytes that it has not added."},
    [CHECK_PM_VOLATILE_POINTER] = {"pm-volatile-pointer",
                                   "An address in DRAM is stored in persistent memory."},
    [CHECK_RESOURCE_LEAK] = {"resource-leak",
                             "A file, descriptor, directory or lock is never released."},
    [CHECK_TAINTED_SINK] = {"tainted-sink",
                            "Input reaches a command, a format, a query or a path."},
    [CHECK_DATA_RACE] = {"data-race", "Two threads use memory in no order, and one writes it."},
    [CHECK_DEADLOCK] = {"deadlock", "Locks are taken in orders that can block each other."},
    [CHECK_NON_TERMINATION] = {"non-termination", "A loop does not end."},
    [CHECK_TYPE_MISMATCH] = {"type-mismatch",
                             "A function or variable is used with another type than it has."},
    [CHECK_UNCHECKED_ERROR] = {"unchecked-error", "A failed call is taken for a success."},
};

const char *finding_kind_name(CheckKind kind)
{
    return KINDS[kind].name;
}

const char *finding_kind_purpose(CheckKind kind)
{
    return KINDS[kind].purpose;
}

const char *finding_verdict_name(Verdict verdict)
{
    static const char *const names[] = {"proved", "unproved", "possible", "certain"};
    return names[verdict];
}

void finding_add_step(Steps *steps, IrPosition position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(steps, (Step){position, g_strdup_vprintf(format, arguments)});
    va_end(arguments);
}

void steps_clear(Steps *steps)
{
    VEC_EACH(step, steps)
        g_free(step->text);
    vec_free(steps);
}

void finding_clear(Finding *finding)
{
    g_free(finding->message);
    vec_free(&finding->context);
    steps_clear(&finding->steps);
    steps_clear(&finding->notes);
}

void findings_clear(Findings *findings)
{
    VEC_EACH(finding, &findings->findings)
        finding_clear(finding);
    vec_free(&findings->findings);
    vec_free(&findings->assertions);
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        vec_free(&findings->proved[kind]);
}
