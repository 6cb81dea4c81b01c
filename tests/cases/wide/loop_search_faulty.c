/* A binary search whose lower end can stay where it is. */
#include <stdio.h>

static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};

static int place_of(int key, int count)
{
    int low = 0;
    int high = count;
    while (low < high) { //@ bug non-termination
        int middle = low + (high - low) / 2;
        if (primes[middle] < key)
            low = middle;
        else
            high = middle;
    }
    return low;
}

int main(void)
{
    return place_of(getchar(), 12);
}
