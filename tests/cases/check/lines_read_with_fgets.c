/* A line is read, cut at a separator and formatted again. */
/* Fails with: bname, c0123456789012345678901234567890123456789, d0123456789 */
#include <stdio.h>
#include <string.h>

int main(void)
{
    char line[32];
    char label[8];
    int mode = getchar();

    if (mode == 'c') {
        return fgets(line, 64, stdin) == NULL; //@ bug out-of-bounds
    }
    if (!fgets(line, sizeof line, stdin)) { //@ safe out-of-bounds
        return 1;
    }
    line[strcspn(line, "\n")] = '\0'; //@ safe out-of-bounds
    char *equals = strchr(line, '=');
    if (mode == 'a' && equals) {
        *equals = '\0'; //@ safe null-dereference
    } else if (mode == 'b') {
        *equals = '\0'; //@ bug null-dereference
    } else if (mode == 'd') {
        sprintf(label, "<%s>", line); //@ bug out-of-bounds
    }
    snprintf(label, sizeof label, "<%s>", line); //@ safe out-of-bounds
    puts(label);                                 //@ safe uninitialized
    return 0;
}
