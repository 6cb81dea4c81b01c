/* Each diner takes the left fork first. */
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    DINERS = 5
};
static pthread_mutex_t forks[DINERS];

static void *dine(void *argument)
{
    int left = (int)(intptr_t)argument;
    int right = (left + 1) % DINERS;
    pthread_mutex_lock(&forks[left]);  //@ safe resource-leak
    pthread_mutex_lock(&forks[right]); //@ bug deadlock
    pthread_mutex_unlock(&forks[right]);
    pthread_mutex_unlock(&forks[left]);
    return NULL;
}

int main(void)
{
    pthread_t diners[DINERS];
    for (int i = 0; i < DINERS; i++) {
        pthread_mutex_init(&forks[i], NULL);
    }
    for (int i = 0; i < DINERS; i++) {
        if (pthread_create(&diners[i], NULL, dine, (void *)(intptr_t)i) != 0) {
            exit(1);
        }
    }
    for (int i = 0; i < DINERS; i++) {
        pthread_join(diners[i], NULL);
    }
    return 0;
}
