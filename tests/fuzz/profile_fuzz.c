/* A profile is refused with a message, or else `observe` can report on it. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Subject *subject = fuzz_subject((char *[]){"observe", "subject.c", "--profile", "-", NULL});
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile =
        profile_open(subject->program, (char *[]){fuzz_file(bytes, size), NULL}, &error);
    g_assert_true(!profile == !!error);
    for (int invariants = 0; profile && invariants < 2; invariants++) {
        subject->options.invariants = invariants;
        fuzz_run(subject, profile);
    }
    return 0;
}
