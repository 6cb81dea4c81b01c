/* Counters that callees move. */
#include <stdio.h>

struct cursor {
    int at, end;
};

static int clock_ticks;

static void advance(struct cursor *cursor)
{
    cursor->at++;
}

static void skip_pair(struct cursor *cursor)
{
    advance(cursor);
    advance(cursor);
}

static void tick(void)
{
    clock_ticks += 2;
}

int main(void)
{
    struct cursor cursor = {0, getchar()};
    while (clock_ticks < cursor.end) //@ safe non-termination
        tick();
    while (cursor.at < cursor.end) //@ safe non-termination
        skip_pair(&cursor);
    return 0;
}
