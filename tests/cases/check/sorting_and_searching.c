/* Neighbours are compared up to the last pair or one beyond it, and a binary search stays inside. */
/* Fails with: b */
#include <stdio.h>

#define COUNT 400

static int values[COUNT];

static void bubble(int *items, int count)
{
    for (int i = 0; i + 1 < count; i++) {
        if (items[i] > items[i + 1]) { //@ safe out-of-bounds
            int swapped = items[i];
            items[i] = items[i + 1];
            items[i + 1] = swapped; //@ safe out-of-bounds
        }
    }
}

static int is_sorted(const int *items, int count)
{
    for (int i = 0; i < count; i++) {
        if (items[i] > items[i + 1]) { //@ bug out-of-bounds
            return 0;
        }
    }
    return 1;
}

static int position_of(int key)
{
    int low = 0;
    int high = COUNT - 1;

    while (low <= high) {
        int middle = (low + high) / 2; //@ safe signed-overflow
        if (values[middle] == key) {   //@ safe out-of-bounds
            return middle;
        }
        if (values[middle] < key) {
            low = middle + 1;
        } else {
            high = middle - 1;
        }
    }
    return -1;
}

int main(void)
{
    int mode = getchar();

    values[COUNT - 1] = mode;
    bubble(values, COUNT);
    return mode == 'b' ? is_sorted(values, COUNT) : position_of(mode) < 0;
}
