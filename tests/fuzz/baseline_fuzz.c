/* A baseline is refused with a message, or else `check` can match its findings against it. */
#include "clients/check_baseline.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Subject *subject = fuzz_subject((char *[]){"check", "subject.c", "--all", NULL});
    g_autoptr(GError) error = NULL;
    CheckOptions *check = &subject->options.check;
    check->baseline = baseline_read(fuzz_file(bytes, size), &error);
    g_assert_true(!check->baseline == !!error);
    if (check->baseline)
        fuzz_run(subject, NULL);
    g_clear_pointer(&check->baseline, baseline_free);
    return 0;
}
