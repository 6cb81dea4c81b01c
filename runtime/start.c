/* Sets recording up before any constructor runs, and again in the child of each fork. */
#include "runtime.h"

#include <pthread.h>

static void start_child(void)
{
    whither_file_split();
    whither_heap_recount();
    whither_heap_unlock();
}

static void start(int count, char **arguments, char **environment)
{
    (void)count;
    whither_file_open(environment);
    whither_objects_start(arguments, environment);
    whither_threads_start();
    /* The first to register is the last to run before a fork, and the first after it. */
    pthread_atfork(whither_heap_lock, whither_heap_unlock, start_child);
}

__attribute__((used, section(".preinit_array"))) static void (*const starter)(int, char **,
                                                                              char **) = start;
