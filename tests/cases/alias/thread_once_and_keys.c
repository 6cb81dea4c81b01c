/* pthread_once runs an initialiser; a key holds a value for each thread and passes it to a
 * destructor. */
#include <pthread.h>
#include "probe.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static int ready, mine, theirs, untouched;
static int *state;
static void *destroyed;

static void destroy(void *value)
{
    destroyed = value;
}

static void initialise(void)
{
    state = &ready;
    pthread_key_create(&key, destroy);
}

static void finish(void)
{
    pthread_exit(pthread_getspecific(key));
}

static void *work(void *argument)
{
    pthread_setspecific(key, argument);
    finish();
    return 0;
}

int main(void)
{
    pthread_t thread;
    void *result;
    pthread_once(&once, initialise);
    pthread_setspecific(key, &mine);
    pthread_create(&thread, 0, work, &theirs);
    pthread_join(thread, &result);

    MAYALIAS(state, &ready);
    MAYALIAS(pthread_getspecific(key), &mine);
    MAYALIAS(result, &theirs);
    MAYALIAS(destroyed, &theirs);
    NOALIAS(destroyed, &untouched);
    return 0;
}
