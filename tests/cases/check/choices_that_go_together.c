/* Values that one branch sets together stay together, though no later test names the branch. */
/* Fails with: sb */
#include <stdio.h>
#include <string.h>

static int days_in(int month)
{
    int days;
    switch (month) {
    case 2:
        days = 28;
        break;
    case 6:
    case 4:
        days = 30;
        break;
    case 3:
    case 7:
    case 1:
    case 5:
        days = 31;
        break;
    }
    return days; //@ safe uninitialized
}

int main(void)
{
    char small[4];
    char large[32];
    char *buffer = large;
    size_t size = sizeof large;
    int key = getchar();
    if (key < 0) {
        return 1;
    }
    if (key == 's') {
        buffer = small;
        size = sizeof small;
    }
    for (size_t i = 0; i < size; i++) {
        buffer[i] = 0; //@ safe out-of-bounds
    }
    if (getchar() == 'b') {
        memset(buffer, 1, 8); //@ bug out-of-bounds
    }
    return days_in((key % 7) + 1);
}
