/* Stands in for libFuzzer: gives a target each file that is named, once. */
#include "fuzz.h"

int main(int count, char **paths)
{
    g_assert_cmpint(count, >, 1);
    for (int i = 1; i < count; i++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        g_printerr("%s\n", paths[i]);
        g_assert_true(g_file_get_contents(paths[i], &bytes, &size, NULL));
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
    }
    return 0;
}
