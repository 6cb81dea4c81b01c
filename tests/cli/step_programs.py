"""Seeded random step functions, and a harness that finds which inputs change which outputs."""
import random

DECLARATIONS = """\
#include <string.h>
struct pair { unsigned x, y; };
struct trio { unsigned char tag; unsigned wide; unsigned short rest[2]; };
struct flags { unsigned a : 2, b : 3, c : 9; };
union word { unsigned all; unsigned char bytes[4]; };
struct state { unsigned count; struct pair last; unsigned log[4]; unsigned *link; };
unsigned g0, g1, g2, g3, g4, g5, g6, g7, row[4], col[4];
struct pair p, q, pairs[2];
struct trio t, u;
struct flags f, h;
union word w;
static struct pair flip(struct pair v) { struct pair r = { v.y, v.x }; return r; }
static struct trio retag(struct trio v, unsigned tag) { v.tag = tag; return v; }
static void put(unsigned *to, unsigned v) { *to = v; }
static unsigned *pick(unsigned c, unsigned *a, unsigned *b) { return c & 1 ? a : b; }
static int status(unsigned v) { if (v & 1) return -1; return 0; }
static unsigned down(unsigned n, unsigned a, unsigned b) { return n ? down(n - 1, b, a) : a; }
"""

GLOBALS = [f"g{i}" for i in range(8)] + ["p.x", "p.y", "q.x", "q.y"]
SMALL = ["t.tag", "t.wide", "u.tag", "u.wide", "f.a", "f.b", "f.c", "h.a", "h.b", "h.c"]
STATE = ["s->count", "s->last.x", "s->last.y", "*s->link"]

# Each variable as deps names it, with the places that make it up.
VARIABLES = {
    **{name: [name] for name in GLOBALS + SMALL + STATE + ["arg"]},
    **{name: [f"{name}[{i}]" for i in range(4)] for name in ("row", "col", "s->log")},
    **{name: [f"{name}[{i}]" for i in range(2)] for name in ("t.rest", "u.rest")},
    **{f"pairs[].{m}": [f"pairs[{i}].{m}" for i in range(2)] for m in "xy"},
    "w": ["w.all"],
    "return": ["result"],
}

HARNESS = """\
#include <stdio.h>
#include "step.c"
static struct state state, *s = &state;
static unsigned arg, result, linked, seed = 1;
static const int owner[] = { %(owners)s };
enum { COUNT = sizeof owner / sizeof *owner };
static unsigned next(void)
{
    seed = seed * 1103515245 + 12345;
    return seed >> 16 & (seed >> 30 ? 3 : 999);
}
static void run(const unsigned *in, unsigned *before, unsigned *after)
{
    s->link = &linked;
    %(set)s
    %(before)s
    result = step(s, arg);
    %(after)s
}
int main(void)
{
    static char seen[COUNT][COUNT];
    for (int trial = 0; trial < 300; trial++) {
        unsigned in[COUNT], before[COUNT], after[COUNT], other[COUNT];
        for (int i = 0; i < COUNT; i++)
            in[i] = next();
        run(in, before, after);
        for (int i = 0; i < COUNT; i++)
            if (before[i] != after[i] && !(seen[i][i] & 2)) {
                seen[i][i] |= 2;
                printf("writes %%d\\n", owner[i]);
            }
        for (int i = 0; i < COUNT; i++) {
            unsigned old = in[i];
            in[i] = next();
            run(in, before, other);
            in[i] = old;
            for (int o = 0; o < COUNT; o++)
                if (other[o] != after[o] && !(seen[i][o] & 1)) {
                    seen[i][o] |= 1;
                    printf("changes %%d %%d\\n", owner[i], owner[o]);
                }
        }
    }
    return 0;
}
"""


def harness():
    places = [(number, place) for number, parts in enumerate(VARIABLES.values()) for place in parts]
    return HARNESS % {
        "owners": ", ".join(str(number) for number, _ in places),
        "set": " ".join(f"{place} = in[{i}];" for i, (_, place) in enumerate(places)),
        "before": " ".join(f"before[{i}] = {place};" for i, (_, place) in enumerate(places)),
        "after": " ".join(f"after[{i}] = {place};" for i, (_, place) in enumerate(places)),
    }


class Writer:
    """Writes functions without undefined behaviour: all is unsigned, and calls are statements."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.helpers = []
        self.counters = 0

    def one(self, *choices):
        return self.random.choice(choices)

    def whole(self):
        """A place whose address can be taken as an unsigned *."""
        index = self.one("0", "1", f"{self.one(*GLOBALS)} & 3", "a & 3")
        return self.one(
            *GLOBALS, *STATE, "a", "b", "kept", "t.wide", "*at", "*at", "mine.x", "mine.y",
            f"row[{index}]", f"col[{index}]", f"s->log[{index}]", f"pairs[({index}) & 1].x",
            f"pairs[({index}) & 1].y",
        )

    def place(self):
        if self.random.random() < 0.75:
            return self.whole()
        return self.one(*SMALL, "w.all", "w.bytes[1]", "t.rest[b & 1]", "u.rest[0]")

    def value(self, depth=2):
        if not depth or self.random.random() < 0.4:
            return self.one(
                f"(unsigned){self.place()}", f"(unsigned){self.place()}", self.one("0u", "1u", "2u")
            )
        x, y, z = (self.value(depth - 1) for _ in range(3))
        return self.one(
            f"({x} + {y})", f"({x} ^ {y})", f"({x} | {y})", f"({x} * {y})", f"({x} & 6)",
            f"({x} >> 2)",
            f"({x} << 3)", f"({x} ? {y} : {z})", f"(unsigned)({x} && {y})",
            f"(unsigned)({x} || {y})",
            f"(unsigned)({x} < {y})", f"(unsigned)status({x})", f"down({x} & 3, {y}, {z})",
        )

    def pair(self):
        return self.one("p", "q", "s->last", "mine", "pairs[a & 1]", "pairs[1]")

    def simple(self):
        statements = [
            f"{self.place()} = {self.value()};", f"{self.place()} = {self.value()};",
            f"{self.place()} = {self.value(1)};", f"{self.place()} += {self.value(1)};",
            f"at = &{self.whole()};", f"put(&{self.whole()}, {self.value(1)});",
            f"at = pick({self.value(1)}, &{self.whole()}, &{self.whole()});",
            self.one(
                f"{self.pair()} = {self.pair()};", f"{self.pair()} = flip({self.pair()});",
                f"t = retag(u, {self.value(1)});", "h = f;", "u = t;",
                "memcpy(row, s->log, sizeof row);",
                f"memset(&{self.pair()}, {self.value(0)}, sizeof p);",
                "memmove(col, row, (b & 3) * 4);",
                f"kept = (unsigned){self.place()}; memcpy(&w, &kept, 2);",
            ),
        ]
        if self.helpers:
            first, second = self.one(*self.helpers), self.one(*self.helpers)
            callee = self.one(first, f"({self.value(0)} & 1 ? {first} : {second})")
            statements.append(f"b = {callee}(s, {self.value(1)});")
        return self.one(*statements)

    def statement(self, depth, in_loop):
        if not depth or self.random.random() < 0.6:
            return self.simple()
        test = self.value(1)
        self.counters += 1
        i = f"i{self.counters}"

        def inner(loop=in_loop):
            return self.block(depth - 1, loop)

        return self.one(
            lambda: f"if ({test}) {inner()}",
            lambda: f"if ({test}) {inner()} else {inner()}",
            lambda: f"for (unsigned {i} = 0; {i} < 3 && {i} <= {test}; {i}++) {inner(True)}",
            lambda: f"for (unsigned {i} = 0; {i} < 2; {i}++) {{ a = {i}; {inner(True)} }}",
            lambda: (f"{{ unsigned *ends[] = {{ &{self.whole()}, &{self.whole()},"
                     f" &{self.whole()} }}; for (int {i} = 0; {i} < 2; {i}++)"
                     f" {{ *ends[{i}] += *ends[{i} + 1]; {inner(True)} }} }}"),
            lambda: (f"switch ({test}) {{ case 0: {self.simple()} case 1: {self.simple()} break; "
                     f"{self.one('default', 'case 2')}: {self.simple()} }}"),
            lambda: f"if ({test}) {self.one('break', 'continue') if in_loop else 'goto end'};",
            lambda: f"if ({test} == 1) return {self.value(1)};",
        )()

    def block(self, depth, in_loop=False, most=2):
        count = self.random.randint(1, most)
        return "{\n" + "\n".join(self.statement(depth, in_loop) for _ in range(count)) + "\n}"

    def function(self, head, most):
        body = self.block(2, most=most)
        return (f"{head}(struct state *s, unsigned arg)\n{{\n"
                "unsigned a = arg, b = 0, kept = 1, *at = &kept;\nstruct pair mine = { 0, 2 };\n"
                f"{body}\nend:\nreturn {self.value(1)};\n}}\n")

    def program(self):
        text = DECLARATIONS
        for number in range(self.random.randint(1, 3)):
            text += self.function(f"static unsigned help{number}", 3)
            self.helpers.append(f"help{number}")
        return text + self.function("unsigned step", 10)
