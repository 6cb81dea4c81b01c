"""Random walks over a line of input, each run on many lines under AddressSanitizer.

`check` must leave something unproved in every walk that fails, and prove a fair share of the rest.
WHITHER_SEEDS=FIRST-LAST tries other programs.
"""
import os
import random
import re

from support import CLANG, ProjectTest

WALKS = 12
PRELUDE = """\
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int blank(char c) { return c == ' ' || c == ','; }
static int blank_then_fill(char *at) { char c = *at; *at = 'a'; return c == ' '; }
char table[26];
"""
START = ("char line[7], out[<6|7|7|13>], *p = line, *o = out, *q; int c, i = 0; "
         "if (!fgets(line, sizeof line, stdin)) return 0;")
END = "return <*p|*p|line[i]|(*o = 0)>;"

# One of the parts between angle brackets is drawn. Greater and less are spelt GT and LT.
TESTS = [
    "*p", "*p == ' '", "*p != ','", "*p && *p != ','", "blank(*p)", "!blank(*p)", "*p && p[1]",
    "p[<0|1>] == 'a'", "*p == ' ' || *p == 'a'", "*p GT= 'A'", "*p LT= 'a'", "(c = *p++)",
    "<|!>is<alpha|digit|space|alnum|cntrl|print|upper>((unsigned char)*p)", "blank_then_fill(p)",
    "(*o++ = *p++)", "(c = line[i++])", "line[i]", "<|!>strncmp(p, \"aa\", <0|1|2|3>)",
    "!strncasecmp(\"AA\", p, 2)", "tolower((unsigned char)*p) == 'a'",
]
STEPS = [
    "p++;", "p++;", "p++;", "p += 2;", "i++;", "*o++ = *p++;", "*o++ = 'x';", "*p = 0;",
    "*p++ = <0|'a'>;", "p[1] = 'a';", "p += str<c|>spn(p, \" a\") + <0|0|1>;",
    "p += strlen(p) + <0|0|1>;", "if ((q = strstr(p, \"aa\"))) p = q + <1|2|3>; else p++;",
    "if ((q = strchr(p, <','|0>))) p = q + 1; else p++;", "if (*p == ',') *o++ = '-'; *o++ = *p++;",
    "c = (unsigned char)*p++; if (is<alpha|lower|digit|xdigit>(c)) "
    "table[<c|tolower(c)|toupper(c)> - <'a'|'A'|'0'>] = 1;",
]
HARNESS = """
#include <sys/wait.h>
#include <unistd.h>
int main(void)
{
    static const char letters[] = " ,aaaAZ1_\\t\\xe9";
    for (int walk = 0; walk < WALKS; walk++) {
        int status;
        if (!fork()) {
            ualarm(300000, 0);
            for (int round = 0; round < 3000; round++) {
                char text[6];
                for (int i = 0; i < 6; i++)
                    text[i] = i && rand() % 3 ? text[i - 1] : letters[rand() % sizeof letters];
                stdin = fmemopen(text, round % 2 ? 6 : 1 + rand() % 6, "r");
                walks[walk]();
                fclose(stdin);
            }
            _exit(0);
        }
        wait(&status);
        printf("%d\\n", WIFEXITED(status) && WEXITSTATUS(status));
        fflush(stdout);
    }
}
"""
UNSAFE = ("out-of-bounds", "uninitialized")


def filled(text, draw):
    text = re.sub(r"<([^<>]*)>", lambda found: draw.choice(found[1].split("|")), text)
    return text.replace("GT", ">").replace("LT", "<")


def statement(draw):
    test, step = draw.choice(TESTS), draw.choice(STEPS)
    if draw.random() < 0.3:
        return f"if ({test}) {{ {step} }}"
    moves = "++" in test
    return f"while ({test}) {{ {'' if moves and draw.random() < 0.7 else step} }}"


def program(draw):
    """Each walk takes one line."""
    bodies = [" ".join(statement(draw) for _ in range(draw.randint(1, 2))) for _ in range(WALKS)]
    walks = [filled(f"static int walk{n}(void) {{ {START} {body} {END} }}\n", draw)
             for n, body in enumerate(bodies)]
    names = ", ".join(f"walk{n}" for n in range(WALKS))
    return f"{PRELUDE}{''.join(walks)}#define WALKS {WALKS}\nint (*walks[])(void) = {{{names}}};\n"


class RandomStrings(ProjectTest):
    def failing_walks(self, source):
        self.write("run.c", source + HARNESS)
        self.execute(CLANG, "-w", "-fsanitize=address,array-bounds", "-fno-sanitize-recover=all",
                     "-ftrivial-auto-var-init=pattern", "run.c", "-o", "run")
        said = self.execute("./run", ASAN_OPTIONS="symbolize=0:detect_leaks=0").stdout.split()
        return {n for n, failed in enumerate(said) if failed == "1"}

    def doubted_walks(self, source):
        cases = " ".join(f"case {n}: return walk{n}();" for n in range(WALKS))
        self.write("walks.c", source + f"int main(void) {{ switch (getchar()) {{ {cases} }} }}\n")
        findings = self.json("check", "--all", "walks.c", status=None)["findings"]
        return {f["line"] - PRELUDE.count("\n") - 1 for f in findings if f["kind"] in UNSAFE}

    def test_no_failing_walk_is_proved(self):
        first, last = map(int, os.environ.get("WHITHER_SEEDS", "1-4").split("-"))
        failing = proved = 0
        for seed in range(first, last + 1):
            source = program(random.Random(seed))
            failed, doubted = self.failing_walks(source), self.doubted_walks(source)
            lines = source.splitlines()[PRELUDE.count("\n"):]
            self.assertEqual([lines[n] for n in failed - doubted], [], f"seed {seed}")
            failing += len(failed)
            proved += len(set(range(WALKS)) - doubted)
        self.assertGreater(failing, 0)
        self.assertGreater(proved, (WALKS * (last - first + 1) - failing) / 2)
