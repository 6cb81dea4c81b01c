"""Random loops over small numbers, each run on all its inputs.

No run passes a bound of `metrics`, and `check` blames no loop that always ends.
WHITHER_SEEDS=FIRST-LAST tries other programs.
"""
import os
import random

from support import CLANG, ProjectTest

LOOPS = 40
MOST_ROUNDS = 70000  # More than two counters of a byte each have values.
PRELUDE = """\
#include <stdio.h>
unsigned char global;
static void up(unsigned char *p) { ++*p; }
static void down(unsigned char *p) { *p -= 2; }
static void sometimes(unsigned char *p) { if (*p & 8) up(p); }
"""
TESTS = ["x != n", "x < n", "x <= n", "x > n", "x != y", "x < y", "x", "x % 4", "x != 1 && y",
         "!y && x < n"]
STEPS = [
    "x++;", "x--;", "x += 2;", "x = (x + 1) % 16;", "x = (x + 3) & 31;", "x /= 2;", "x >>= 1;",
    "x = x * 3 + 1;", "x -= y;", "y -= x;", "x ^= n;", "y = x % 5;", "y--;", "x = y;",
    "x += n % 3;", "up(&x);", "down(&x);", "sometimes(&x);", "up(&y);", "if (x == 9) break;",
    "if (x & 1) continue;", "y = 1;", "y = 0;",
    "switch (x % 4) { case 0: x++; break; case 1: x += 2; break; case 3: x = n; }",
]


def step(draw):
    if draw.random() < 0.7:
        return draw.choice(STEPS)
    return f"if ({draw.choice(TESTS)}) {{ {draw.choice(STEPS)} }} else {{ {draw.choice(STEPS)} }}"


def function(index, draw):
    """One line. ROUND counts the iterations in a run, and is nothing to the analysis."""
    body = "ROUND " + " ".join(step(draw) for _ in range(draw.randint(1, 2)))
    test = draw.choice(TESTS)
    loop = draw.choice([f"while ({test}) {{ {body} }}", f"do {{ {body} }} while ({test});"])
    kind = "unsigned char" if "(&" in body else draw.choice(["unsigned char", "signed char"])
    first, second = draw.choice([("n", "12"), ("0", "n"), ("n % 16", "3"), ("n + 1", "40"),
                                 ("5", "0")])
    if kind == "unsigned char" and draw.random() < 0.3:
        start, loop = f"global = {first}; {kind} y = {second};", loop.replace("x", "global")
    else:
        start = f"{kind} x = {first}, y = {second};"
    return f"void loop{index}(int n) {{ {start} {loop} }}\n"


class RandomLoops(ProjectTest):
    def most_rounds(self, functions):
        calls = "".join(
            f"most = 0; for (int n = 0; n < 256 && most <= {MOST_ROUNDS}; n++) "
            f'{{ rounds = 0; loop{index}(n); most = rounds > most ? rounds : most; }} '
            'printf("%d\\n", most);\n' for index in range(LOOPS))
        self.write("run.c", f"#define ROUND if (++rounds > {MOST_ROUNDS}) return;\n"
                            f"int rounds, most;\n{functions}int main(void) {{\n{calls}}}\n")
        self.execute(CLANG, "-w", "run.c", "-o", "run")
        return [int(word) for word in self.execute("./run").stdout.split()]

    def try_seed(self, seed):
        """Returns how many loops have a bound, and how many are blamed."""
        draw = random.Random(seed)
        lines = [function(index, draw) for index in range(LOOPS)]
        functions = PRELUDE + "#line 1\n" + "".join(lines)
        most = self.most_rounds(functions)
        calls = "".join(f"case {index}: loop{index}(n); break;\n" for index in range(LOOPS))
        self.write("a.c", f"#define ROUND\n{functions}int main(void) {{\nint n = getchar();\n"
                          f"if (n >= 0) switch (getchar()) {{\n{calls}}}}}\n")
        ending = [loop for row in self.json("metrics", "a.c")["functions"]
                  for loop in row.get("loops", []) if loop["ends"]]
        for loop in ending:
            bound = MOST_ROUNDS if loop["iterations"] is None else loop["iterations"]
            self.assertLessEqual(most[loop["line"] - 1], min(bound, MOST_ROUNDS),
                                 lines[loop["line"] - 1])
        found = self.json("check", "--kind=non-termination", "a.c", status=None)["findings"]
        sure = [finding for finding in found if "never ends" in finding["message"]]
        for finding in sure:
            self.assertGreater(most[finding["line"] - 1], MOST_ROUNDS, lines[finding["line"] - 1])
        return len(ending), len(sure)

    def test_bounds_and_findings_hold(self):
        first, last = map(int, os.environ.get("WHITHER_SEEDS", "1-3").split("-"))
        for seed in range(first, last + 1):
            with self.subTest(seed=seed):
                self.assertTrue(all(self.try_seed(seed)))
