/* A thread's message lies at the far end of its signal stack, where the handler can find it. */
#include "syntax/crash.h"

#include <string.h>
#include <unistd.h>

enum {
    MESSAGE_SIZE = 1 << 13,
    SIGNAL_STACK_SIZE = 1 << 17,
};

static void report_crash(int number)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) &&
        write(STDERR_FILENO, stack.ss_sp, strnlen(stack.ss_sp, MESSAGE_SIZE)) > 0)
        _exit(2);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void crash_prepare(const Libclang *clang)
{
    /* Otherwise it parses on a thread of its own, which has no signal stack. */
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    clang->toggleCrashRecovery(true);
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
}

stack_t crash_blame(const char *name)
{
    stack_t stack = {.ss_sp = g_malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    g_snprintf(stack.ss_sp, MESSAGE_SIZE, "whither: %s: clang was stopped: %s\n", name,
               g_strsignal(SIGSEGV));
    stack_t before;
    g_assert_no_errno(sigaltstack(&stack, &before));
    return before;
}

void crash_release(stack_t before)
{
    stack_t ours;
    g_assert_no_errno(sigaltstack(&before, &ours));
    g_free(ours.ss_sp);
}
