/* An expression is answered or refused with a message. Each line of the input is one. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Subject *subject = fuzz_subject(
        (char *[]){"ask", "subject.c", "--at", "subject.c:31", "--expr", "count", NULL});
    g_autofree char *text = g_strndup((const char *)bytes, size);
    g_strfreev(subject->options.ask.expressions);
    subject->options.ask.expressions = g_strsplit(text, "\n", -1);
    fuzz_run(subject, NULL);
    return 0;
}
