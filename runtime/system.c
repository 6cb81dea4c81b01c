/* Memory and system calls that owe nothing to functions which the program may replace. */
#include "runtime.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    POOL_SIZE = 1 << 22,
    FAILURE_STATUS = 125,
};

typedef struct {
    size_t used;
    char bytes[POOL_SIZE];
} Pool;

static Pool *pool;

long whither_system(long number, long a, long b, long c, long d, long e, long f)
{
    int saved = errno;
    long result = syscall(number, a, b, c, d, e, f);
    if (result == -1)
        result = -errno;
    errno = saved;
    return result;
}

void *whither_pages(size_t size)
{
    long pages = SYSTEM(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    return pages < 0 ? NULL : (void *)pages;
}

void *whither_private(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > POOL_SIZE / 4)
        return whither_pages(size);
    for (;;) {
        Pool *current = LOAD(pool);
        size_t end = current ? ADD(current->used, size) : SIZE_MAX;
        if (end <= POOL_SIZE)
            return current->bytes + end - size;
        Pool *fresh = whither_pages(sizeof *fresh);
        if (!fresh)
            return NULL;
        if (!REPLACE(pool, current, fresh))
            SYSTEM(SYS_munmap, fresh, sizeof *fresh);
    }
}

/* Goes upwards, a word at a time; `size` is a multiple of 8. */
void whither_copy(void *to, const void *from, size_t size)
{
    typedef uint64_t __attribute__((may_alias, aligned(4))) Word;
    for (size_t i = 0; i < size / sizeof(Word); i++)
        ((Word *)to)[i] = ((const volatile Word *)from)[i];
}

void whither_say(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    SYSTEM(SYS_write, STDERR_FILENO, text, length);
}

_Noreturn void whither_out_of_memory(void)
{
    whither_say("whither: no memory is left for recording\n");
    for (;;)
        SYSTEM(SYS_exit_group, FAILURE_STATUS);
}
