/* A mode means the same to two functions, and a table's row is read as a whole. */
/* Fails with: bc */
#include <assert.h>
#include <stdio.h>

static const struct {
    int size, shift;
} UNITS[] = {{1, 0}, {16, 4}, {256, 8}};
static const int PRIMES[] = {2, 3, 5, 7};

static int *choose(int mode)
{
    static int total;
    return mode == 'a' ? NULL : &total;
}

static int use(int mode, const int *total)
{
    return mode == 'a' ? 0 : *total; //@ safe null-dereference
}

static int factorial(int n)
{
    return n < 2 ? 1 : n * factorial(n - 1); //@ safe signed-overflow
}

int main(void)
{
    int mode = getchar();
    int key = getchar();
    if (key < 0) {
        return use(mode, choose(mode));
    }
    if (mode == 'b') {
        return 10 / (PRIMES[key % 4] - 7); //@ bug division-by-zero
    }
    if (mode == 'c') {
        return 10 / (PRIMES[key % 4] - 4); //@ safe division-by-zero
    }
    assert(UNITS[key % 3].size == 1 << UNITS[key % 3].shift); //@ safe assertion
    return factorial(key % 10);
}
