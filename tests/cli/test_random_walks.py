"""Random walks over a line or a packet, each run on many inputs under AddressSanitizer.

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
#define sum(at, n) fwrite(at, 1, n, stderr)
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
PACKET = ("unsigned char b[6], out[<5|6|6|12>], *p = b, *o = out; size_t i = 0, j = 0, k = 0, len; "
          "size_t n = fread(b, 1, sizeof b, stdin), left = n; unsigned char *end = b + n;")
CURSORS = [
    "while (end - p GT= <1|2|2>) { len = p[<0|1>] & 7; p += <1|2>; "
    "if (len GT<|=> (size_t)(end - p) + <0|0|1>) break; sum(p, len); p += len; }",
    "while (left GT= <1|2>) { len = (p[0] & 3) + 1; if (len GT left + <0|0|1>) break; sum(p, len); "
    "p += len + <0|0|1>; left -= len; }",
    "while (i + <0|1|2> LT= n) { len = b[i] % 4 + 1; "
    "if (<len GT n - i|i + len GT n|len GT n>) break; "
    "memcpy(out + <i|j>, b + i, len); i += len; j += len + <0|0|1>; }",
    "while (p LT<|=> end) { len = *p++ & 3; if (p + len GT end + <0|0|1>) break; p += len; "
    "sum(p - len - <0|0|2>, len); }",
    "while (i LT n && j LT n) out[k++] = b[i] LT b[n - 1 - j] ? b[i++] : b[j++];",
    "for (k = j = n / 2; j LT<|=> n; j++) if (b[j % 6] & 1) out[k++] = 1;",
    "for (; p LT end; p++) { if (*p == ',') *o++ = 0; *o++ = *p; }",
    "for (; i * i LT<|=> n * <4|5|6|7>; i++) out[i] = 1;",
    "if (n) { len = b[0] % 16; k = (len + <1|3>) & ~(size_t)<1|3|7>; "
    "if (k LT= <4|6>) sum(b, len); }",
    "int y = 0; for (; p LT end; p++) { int x = *p % <5|6|7>; "
    "<y += (x - y) / 1|y += (x - y) GTGT 0|y -= (y - x) / 1|y += (y - x) / 1|y += (x - 1) / 2>; "
    "out[y] = 1; }",
    "if (n && <1|b[0] & 31>) out[__builtin_<ctz|popcount>(b[0] & 31)] = 1;",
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
            freopen("/dev/null", "w", stderr);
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


def over_line(draw):
    return f"{START} {' '.join(statement(draw) for _ in range(draw.randint(1, 2)))} {END}"


def over_packet(draw):
    return f"{PACKET} {{ {draw.choice(CURSORS)} }} return 0;"


def program(draw, body):
    """Each walk takes one line of source."""
    walks = [filled(f"static int walk{n}(void) {{ {body(draw)} }}\n", draw) for n in range(WALKS)]
    names = ", ".join(f"walk{n}" for n in range(WALKS))
    return f"{PRELUDE}{''.join(walks)}#define WALKS {WALKS}\nint (*walks[])(void) = {{{names}}};\n"


class RandomWalks(ProjectTest):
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

    def hold_to_runs(self, body):
        first, last = map(int, os.environ.get("WHITHER_SEEDS", "1-3").split("-"))
        failing = proved = 0
        for seed in range(first, last + 1):
            source = program(random.Random(seed), body)
            failed, doubted = self.failing_walks(source), self.doubted_walks(source)
            lines = source.splitlines()[PRELUDE.count("\n"):]
            self.assertEqual([lines[n] for n in failed - doubted], [], f"seed {seed}")
            failing += len(failed)
            proved += len(set(range(WALKS)) - doubted)
        self.assertGreater(failing, 0)
        self.assertGreater(proved, (WALKS * (last - first + 1) - failing) / 3)

    def test_no_failing_walk_over_a_line_is_proved(self):
        self.hold_to_runs(over_line)

    def test_no_failing_walk_over_a_packet_is_proved(self):
        self.hold_to_runs(over_packet)
