/* Results of the library that may be null, tested and not. */
/* Fails with: b, c */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value ? value : fallback;
}

int main(void)
{
    int mode = getchar();

    if (mode == 'a') {
        return setting("NO_SUCH_SETTING", "on")[0] == 'o'; //@ safe null-dereference
    }
    if (mode == 'b') {
        return strlen(getenv("NO_SUCH_SETTING")) > 2; //@ bug null-dereference
    }
    FILE *file = fopen("/no/such/file", "r");
    if (mode == 'c') {
        int first = fgetc(file); //@ bug null-dereference
        fclose(file);
        return first;
    }
    if (file) {
        fclose(file); //@ safe null-dereference
    }
    return 0;
}
