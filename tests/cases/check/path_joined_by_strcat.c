/* Strings are joined in a buffer with and without room. */
/* Fails with: b, d, e */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    char path[12];
    int mode = getchar();

    strcpy(path, "/var/"); //@ safe out-of-bounds
    if (mode == 'a') {
        strcat(path, "log/wm"); //@ safe out-of-bounds
    } else if (mode == 'b') {
        strcat(path, "log/mail"); //@ certain out-of-bounds
    } else if (mode == 'c') {
        char *copy = malloc(strlen(path) + 1);
        if (copy) {
            strcpy(copy, path); //@ safe out-of-bounds
            puts(copy);         //@ safe uninitialized
        }
        free(copy);
    } else if (mode == 'd') {
        char *copy = malloc(strlen(path));
        if (copy) {
            strcpy(copy, path); //@ certain out-of-bounds
        }
        free(copy);
    } else if (mode == 'e') {
        memset(path, 'x', sizeof path);
        return (int)strlen(path); //@ certain out-of-bounds
    }
    return 0;
}
