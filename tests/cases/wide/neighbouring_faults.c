/* Faults of different kinds in one column of neighbouring lines are all reported. */
#include <stdio.h>

int main(void)
{
    int mode = getchar();
    FILE *log = fopen("log", "a");
    if (!log)
        return 1;
    fclose(log);
    // clang-format off
    if (mode == 'a') fputs("a", log); //@ certain use-after-free
    if (mode == 'b') fclose(log);     //@ certain invalid-free
    if (mode == 'c') fputs("c", log); //@ certain use-after-free
    // clang-format on
    return 0;
}
