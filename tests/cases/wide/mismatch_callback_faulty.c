/* Functions that a library calls in another way, and a choice that nothing keeps track of. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int Order(const void *, const void *);
typedef void Any(void);

static int by_value(int a, int b)
{
    return a - b;
}

static int by_address(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void *work(void *job, void *spare)
{
    return job ? job : spare;
}

int main(void)
{
    int numbers[] = {2, 1};
    pthread_t thread;
    Order *order = getchar() == 'v' ? (Order *)(Any *)by_value : by_address;
    int (*difference)(int, int) = by_value;
    int sum = difference(2, 1);                                          //@ safe type-mismatch
    sum += order(numbers, numbers + 1);                                  //@ bug type-mismatch
    qsort(numbers, 2, sizeof *numbers, by_address);                      //@ safe type-mismatch
    qsort(numbers, 2, sizeof *numbers, (Order *)(Any *)by_value);        //@ bug type-mismatch
    pthread_create(&thread, NULL, (void *(*)(void *))(Any *)work, NULL); //@ bug type-mismatch
    int (*length)(const char *) = (int (*)(const char *))(Any *)strcmp;
    return sum + length("a"); //@ bug type-mismatch
}
