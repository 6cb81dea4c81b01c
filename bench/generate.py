"""Writes a C program of any size, shaped like an application, from a seed.

Each file is a module: a list of records on the heap, a table of handlers, some state, and functions
that work on these. Modules use others, mostly near ones and a few popular ones, and all share one
file of allocation wrappers and containers. Some calls lead back up, which makes recursion.

    python3 -m bench.generate LINES FOLDER [SEED]
"""
import random
import sys
from pathlib import Path
from string import Template

STEPS_PER_MODULE = 52
LINES_PER_MODULE = 1000
POPULAR_MODULES = 5

COMMON_HEADER = """\
#include <stddef.h>
struct vector { void **items; int count, capacity; };
struct context { int depth, errors; char name[32]; };
void *allocate(size_t size);
char *copy_text(const char *text);
void vector_push(struct vector *vector, void *item);
void free(void *block);
size_t strlen(const char *text);
"""

COMMON = """\
#include "common.h"
#include <stdlib.h>
#include <string.h>
void *allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block)
        abort();
    return block;
}
char *copy_text(const char *text)
{
    return strcpy(allocate(strlen(text) + 1), text);
}
void vector_push(struct vector *vector, void *item)
{
    if (vector->count == vector->capacity) {
        vector->capacity = vector->capacity * 2 + 4;
        vector->items = realloc(vector->items, vector->capacity * sizeof *vector->items);
        if (!vector->items)
            abort();
    }
    vector->items[vector->count++] = item;
}
"""

MODULE = Template("""\
#include "common.h"
struct record {
    int key, counts[8];
    char *name;
    struct record *next, *peer;
    int (*handler)(struct context *, struct record *, int);
};
static struct { struct record *first; struct vector all; int total, mode; } state;
static struct record *create(int key)
{
    struct record *record = allocate(sizeof *record);
    record->key = key;
    record->name = copy_text("module $module");
    record->next = state.first;
    state.first = record;
    return record;
}
static struct record *find(int key)
{
    for (struct record *record = state.first; record; record = record->next)
        if (record->key == key)
            return record;
    return create(key);
}
$steps
static int (*const handlers[])(struct context *, struct record *, int) = {$handlers};
int module_$module(struct context *context, int key)
{
    struct record *record = find(key);
    if (context->depth > 50)
        return -1;
    context->depth++;
    record->handler = handlers[(unsigned)key % (sizeof handlers / sizeof *handlers)];
    int result = record->handler(context, record, key);
    context->depth--;
    return result + step_$last(context, record, state.mode);
}
""")

STEP = Template("""\
static int step_$step(struct context *context, struct record *record, int n)
{
    int sum = $number;
$body    return sum;
}
""")

STATEMENTS = [Template(text) for text in ("""\
    for (int i = 0; i < 8; i++) {
        record->counts[i] += n;
        sum += record->counts[i] & $number;
    }
""", """\
    for (struct record *other = record->next; other; other = other->next)
        if (other->key > $number)
            sum += (int)strlen(other->name);
""", """\
    if (!record->peer) {
        record->peer = find(n + $number);
        state.total++;
    }
    sum += record->peer->key;
""", """\
    switch (state.mode) {
    case 0: state.mode = $number % 3; break;
    case 1: sum -= n; break;
    default: context->errors++;
    }
""", """\
    if (n == $number) {
        free(record->name);
        record->name = copy_text(context->name);
    }
""", """\
    {
        struct record saved = *record;
        int *chosen = n > $number ? &saved.key : &state.total;
        *chosen += sum;
        sum += saved.key;
    }
""")]

REGISTER = "    vector_push(&state.all, create(n));\n"

CALL = Template("""\
    sum += $call;
    if (sum < 0)
        return -1;
""")


def used_module(dice: random.Random, module: int, count: int) -> int:
    """Later modules are lower layers."""
    roll = dice.random()
    if roll < 0.02:
        return max(module - dice.randint(0, 3), 0)
    if roll < 0.3:
        return max(count - dice.randint(1, POPULAR_MODULES), module)
    return min(module + 1 + int(dice.expovariate(0.1)), count - 1)


def module_text(dice: random.Random, module: int, count: int) -> str:
    steps = []
    for step in range(STEPS_PER_MODULE):
        parts = [dice.choice(STATEMENTS).substitute(number=dice.randrange(100)) for _ in range(2)]
        if dice.random() < 0.05:
            parts.append(REGISTER)
        if step:
            callee = step - 1 if step % 4 else dice.randrange(step)
            parts.append(CALL.substitute(call=f"step_{callee}(context, record, sum)"))
        if dice.random() < 0.15:
            other = used_module(dice, module, count)
            parts.append(f"    extern int module_{other}(struct context *, int);\n"
                         + CALL.substitute(call=f"module_{other}(context, n)"))
        dice.shuffle(parts)
        steps.append(STEP.substitute(step=step, number=dice.randrange(100), body="".join(parts)))
    handlers = ", ".join(f"step_{step}" for step in range(3, STEPS_PER_MODULE, 4))
    return MODULE.substitute(
        module=module, steps="\n".join(steps), handlers=handlers, last=STEPS_PER_MODULE - 1
    )


def main_text(count: int) -> str:
    lines = ['#include "common.h"']
    lines += [f"int module_{module}(struct context *, int);" for module in range(count)]
    lines += ["int main(int count, char **words)", "{", "    struct context context = {0};"]
    lines += [f"    if (count > {module % 7}) module_{module}(&context, words[0][0]);"
              for module in range(count)]
    return "\n".join([*lines, "    return context.errors > 0;", "}", ""])


def write_program(folder: Path, lines: int, seed: int = 1) -> int:
    """Returns the number of lines written, which is close to `lines`."""
    dice = random.Random(seed)
    count = max(lines // LINES_PER_MODULE, 1)
    files = {"common.h": COMMON_HEADER, "common.c": COMMON, "main.c": main_text(count)}
    files |= {f"module_{module}.c": module_text(dice, module, count) for module in range(count)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return sum(text.count("\n") for text in files.values())


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    print(write_program(Path(sys.argv[2]), int(sys.argv[1]), *map(int, sys.argv[3:])), "lines")
