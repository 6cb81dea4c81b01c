"""Random programs about lengths, counters, strings and frees, some with a slip planted in them.

Where a sanitizer stops a run, `check --all` lists that line. Every other run agrees with the
thorough facts. WHITHER_SEEDS=FIRST-LAST tries other programs.
"""
import json
import os
import random
import re

from support import CLANG, ProjectTest

SYMBOLIZER = CLANG.replace("clang", "llvm-symbolizer")
PARTS = 5
SHARED = 3
DEPTHS = [[], ["--context=0"], ["--context=1"]]
INPUTS = [(1, 1), (2, 7), (5, 0), (5, 5), (9, 3), (12, -1), (40, 39), (3, 2147483647)]

PRELUDE = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct buffer { char *bytes; size_t used, room; };
unsigned long sink;
int limit;
int fits(int index, int count) { return index >= 0 && index < count; }
int least(int a, int b) { return a < b ? a : b; }
int release_if(char *block, int wanted) {
    if (!wanted) return 0;
    free(block);
    return -1;
}
int append(struct buffer *to, char byte, size_t spare) {
    if (to->used + spare > to->room) {
        char *grown = realloc(to->bytes, to->room * 2 + 1);
        if (!grown) return -1;
        to->bytes = grown;
        to->room = to->room * 2 + 1;
    }
    to->bytes[to->used++] = byte;
    return 0;
}
"""

# `a` has n + 1 bytes and starts as a string, `v` has n numbers, and m is any number.
# «right¦wrong» is a place for a slip, ‹x¦y› is a free choice, and $T is a type of counter.
STEPS = """\
for ($T i = 0; i «<¦<=» ($T)n; i++) {
    ‹¦if (i == ($T)m) break;¦if (i % 3 == 1) continue;›
    v[i] = ‹m¦(int)i¦7›;
}

for ($T i = n; i «!=¦+ 1 !=» 0; i--)
    sink += v[i - 1];

for ($T i = n; i-- != 0;)
    sink += v[i«¦ + 1»];

for (int i = 0, j = «n - 1¦n»; i ‹<¦<=› j; i++, j--)
    v[i] = v[j];

for (int i = 0, j = 0; i < n; i++, j += «1¦2»)
    a[j] = ‹120¦i + 1¦i›;

k = 0;
for ($T i = 0; i < ($T)n; i++)
    if (v[i] ‹!=¦<¦>=› m) v[«k++¦++k»] = 1;
sink += v[«k ? k - 1 : 0¦k»];

for (int i = 0; i + «1¦0» < n; i += 2)
    sink += (unsigned)v[i] + v[i + 1];

for (int i = 0; i < n; i++)
    for (int j = ‹0¦i¦i + 1›; j < «n - i¦n - i + 1»; j++)
        sink += v[‹j¦i + j›];

for (int *p = v; p «!= v + n¦!= v + n + 1»; p++)
    *p = ‹0¦m›;

{ int *last = v;
for (int *p = v + n - 1; p >= v; p--)
    last = p;
sink += last[«0¦-1»]; }

for (k = 0; k < n && v[k] != m; k++)
    sink++;
if («k != n¦k») v[k] = 0;

{ int low = 0, high = «n¦n + 1»;
while (low < high) {
    int middle = low + (high - low) / 2;
    if (v[middle] < m) low = middle + 1; else high = middle;
}
k = low; }

if («fits(m, n)¦fits(m, n + 1)¦m != n»)
    v[m] = 2;

if (‹(unsigned)¦(size_t)›m «<¦<=» (unsigned)n)
    sink += v[m];

if (m >= 0 && «m != 2147483647¦m != 1» && m + 1 <= n)
    sink += v[m];

if ((unsigned)m + «0u¦1u» < (unsigned)n)
    sink += v[m];

k = least(‹m¦k›, «n - 1¦n»);
if (k >= 0) v[k] = 3;

sink += v[‹(unsigned)m¦(unsigned char)m¦(size_t)k› % «n¦(n + 1)»];

sink += v[‹n / 2¦n - 1¦(n - 1) >> 1¦(n - 1) & m›«¦ + 1»];

limit = «n¦n + 1»;
‹¦sink += least(m, 1);¦if (m == 3) limit--;›
for (int i = 0; i < limit; i++)
    v[i] = i;

{ int ok = m >= 0 && m «<¦<=» n;
if (n > 4) sink++;
if (ok) v[m] = 4; }

memset(a, ‹120¦m | 1›, «n¦n + 1»);
sink += strlen(a);

a[«n / 2¦n»] = ‹0¦65¦(char)m›;
sink += a[strlen(a)«¦ + 1»];

{ char *copy = malloc(strlen(a)« + 1¦»);
if (!copy) exit(0);
‹strcpy(copy, a)¦memcpy(copy, a, strlen(a) + 1)¦sprintf(copy, "%s", a)›;
sink += strlen(copy);
free(copy); }

{ char small[8];
strncpy(small, a, sizeof small);
«small[7] = 0;¦sink += strnlen(small, 8);»
sink += strlen(small); }

{ char small[12] = "ab";
if (strlen(a) «<¦<=» 10) strcat(small, a);
sink += strlen(small); }

{ char small[8];
k = snprintf(small, sizeof small, ‹"%s", a¦"%d", m¦"%c%d", m, n›);
if («k >= 0 && k < 8¦k >= 0») sink += small[k]; }

for (char *p = a; *p; p += «1¦2»)
    sink += *p;

for (k = 0; a[k]; k++)
    if (k == m) a[k] = ‹0¦66›;
sink += a[k«¦ + 1»];

{ char *found = ‹strchr¦strrchr›(a, ‹120¦65¦m›);
if («found && *found¦found») sink += found[1]; }

if (m > 0 && m < 50) {
    char *moved = realloc(a, m + 1);
    int *numbers = realloc(v, m * sizeof *v);
    if (!moved || !numbers) exit(0);
    for (int i = n; i < m; i++) {
        moved[i] = 67;
        numbers[i] = i;
    }
    «moved[m] = 0;¦if (m > n) moved[m] = 0;»
    a = moved, v = numbers;
    «n = m;¦n = m > n ? m : n;»
}
sink += strlen(a);

{ struct buffer text = {malloc(1), 0, 1};
if (!text.bytes) exit(0);
for (int i = 0; i < n; i++)
    if (append(&text, 68, «1¦0») < 0) exit(0);
sink += text.bytes[text.used« - 1¦»];
free(text.bytes); }

{ char *other = calloc(n, 1);
if (!other) exit(0);
int status = release_if(other, m ‹>¦==¦<› 3);
if (n > 2) sink++;
if («!status¦status <= 0») sink += other[0];
if («status == 0¦m != 3») free(other); }

{ char *kept = NULL;
for (int i = 0; i < n; i++) {
    char *next = calloc(i + 1, 1);
    if (!next) exit(0);
    if (kept) sink += kept[«i - 1¦i»];
    free(kept);
    kept = next;
    if (i == m) { free(kept); «kept = NULL;¦» break; }
}
free(kept); }

{ int wide = ‹n % 5¦(m & 3)› + 1, high = n % 7 + 1;
char *cells = calloc(‹wide * high¦(size_t)high * wide›, 1);
if (!cells) exit(0);
for (int i = 0; i «<¦<=» high; i++)
    for (int j = ‹0¦i›; j «<¦<=» wide; j++)
        sink += cells[«i * wide¦i * high» + j];
free(cells); }

{ size_t room = 0, used = 0; int *items = NULL;
for (int i = 0; i < n; i++) {
    if (used «==¦>» room) {
        room = room ? ‹room * 2¦room + 3› : ‹1¦4›;
        if (!(items = realloc(items, «room¦(room - 1)» * sizeof *items))) exit(0);
    }
    items[used++] = i;
    ‹¦if (i == m) used--;¦if (i == m) room = used;›
    if (i == m) room += «0¦2»;
}
if (used) sink += items[used - 1];
free(items); }

{ int top = 0;
for (int i = 0; i < 50; i++)
    if (i % 9 == m) { if (top «>¦>=» 0) sink += v[--top]; }
    else if (top «<¦<=» n) v[top++] = i; }

{ int at = m & 7, size = (m >> 1) & 3;
if (at + size «<=¦- 1 <=» n)
    for (int i = 0; i < size; i++) sink += v[at + i]; }

if (m >= 0 && m <= (n - «1¦0») / ‹2¦3›)
    sink += v[m * 2];

{ int *chosen = m ‹== 5¦!= 3¦== n¦> n› ? NULL : v;
if (n > 3) sink++;
if («chosen¦m != 5¦m != n¦m < n») sink += *chosen; }

if (m ‹!=¦<¦<=› n && m > -100 && m < 100)
    sink += v[«n - m > 0 && m >= 0 ? n - m - 1 : 0¦n - m - 1»];

{ static const int places[] = {0, 8, 0, 2};
k = (unsigned)m % ‹3¦4›;
if («places[k] < n¦k != 1¦k % 2 == 0») sink += v[places[k]]; }

{ char digits[«10¦2»]; unsigned rest = m; k = 0;
do digits[k++] = rest % 10; while (rest /= 10);
sink += digits[k - 1]; k = 0; }

{ char *p = a;
while (*p == ‹120¦53›) p++;
if («*p¦p != a») sink += p[1]; }
""".split("\n\n")

STARTS = [
    "for (int i = 0; i < n; i++) { a[i] = 120; v[i] = i; }\na[n] = 0;",
    "memset(a, 120, n);\na[n] = 0;\nmemset(v, 0, n * sizeof *v);",
    'snprintf(a, n + 1, "%d", m);\nfor (int i = n; i--;) v[i] = m;',
]
COUNTERS = ["int", "unsigned", "size_t", "long", "unsigned char", "short"]


def spelt(step, draw):
    """One way to make the choices of a step."""
    def slip(found):
        right, *wrong = found[1].split("¦")
        return draw.choice(wrong) if draw.random() < 0.2 else right
    step = re.sub("‹([^›]*)›", lambda found: draw.choice(found[1].split("¦")), step)
    return re.sub("«([^»]*)»", slip, step).replace("$T", draw.choice(COUNTERS))


def statement(draw):
    """A step, or a call of one that other parts share, and perhaps a loop around that."""
    call = f"shared{draw.randrange(SHARED)}(a, v, {draw.choice(['n', 'n', '(n + 1) / 2'])}, m);"
    step = call if draw.random() < 0.4 else spelt(draw.choice(STEPS), draw)
    if draw.random() < 0.7:
        return step
    return (f"for (int round = 0; round < {draw.choice(['2', '6', 'n % 7'])}; round++) {{\n"
            f"{step}\nm = (unsigned)m % 64 + round;\n}}")


def program(seed):
    """`main` runs the part that its first argument names, so no fault hides those of the others."""
    draw = random.Random(seed)
    lines = [PRELUDE]
    for index, step in enumerate(draw.sample([s for s in STEPS if "a = moved" not in s], SHARED)):
        lines += [f"void shared{index}(char *a, int *v, int n, int m) {{", "int k = 0;",
                  spelt(step, draw), "}"]
    for part in range(PARTS):
        lines += [f"void part{part}(int n, int m) {{",
                  "char *a = calloc(n + 1, 1);", "int *v = malloc(n * sizeof *v), k = 0;",
                  "if (!a || !v) exit(0);", draw.choice(STARTS),
                  *(statement(draw) for _ in range(3)), "free(a);", "free(v);", "}"]
    lines += ["int main(int argc, char **argv) {", "if (argc < 4) return 0;",
              f"int n = {draw.choice(['atoi(argv[2])', 'argc - 3'])}, m = atoi(argv[3]);",
              f"if (n < 1 || n > {draw.choice([40, 100, 100000])}) return 0;",
              *(f"if (atoi(argv[1]) == {part}) {{ part{part}(n, m); return 0; }}"
                for part in range(PARTS)), "}"]
    return "\n".join(lines) + "\n"


class RandomBoundsTest(ProjectTest):
    def first_line_in_program(self, addresses):
        places = self.execute(SYMBOLIZER, "--obj=sanitized", *addresses).stdout
        return int(re.search(r"main\.c:(\d+)", places)[1])

    def run_sanitized(self):
        """The arguments of the clean runs, and for each line that stops some, those of one."""
        self.execute(CLANG, "-w", "-g", "-no-pie", "-fsanitize=address,signed-integer-overflow",
                     "-fno-sanitize-recover=all", "main.c", "-o", "sanitized")
        clean, stacks = [""], {}
        for part in range(PARTS):
            for n, m in INPUTS:
                words = [str(part), str(n), str(m), *["x"] * (n - 1)]
                done = self.execute("./sanitized", *words, status=None,
                                    ASAN_OPTIONS="symbolize=0:detect_leaks=0",
                                    UBSAN_OPTIONS="print_stacktrace=1")
                if done.returncode:
                    stacks[tuple(re.findall(r"#\d+ (0x\w+)", done.stderr)[:6])] = words[:3]
                else:
                    clean.append(" ".join(words))
        return clean, {self.first_line_in_program(stack): words for stack, words in stacks.items()}

    def try_seed(self, seed):
        """Returns how many lines stop a run."""
        source, depth = program(seed), DEPTHS[seed % len(DEPTHS)]
        self.write("main.c", source)
        clean, stops = self.run_sanitized()
        found = json.loads(self.whither("check", "--all", "--format=json", "main.c", *depth,
                                        status=None).stdout)["findings"]
        listed = {finding["line"] for finding in found if finding["kind"] != "narrowing"}
        self.assertEqual({line: (source.splitlines()[line - 1], words)
                          for line, words in stops.items() if line not in listed}, {})
        seen = json.loads(self.whither("observe", "--thorough", "--format=json", "main.c", *depth,
                                       *(f"--run={words}" for words in clean), status=None).stdout)
        self.assertEqual(seen["contradictions"], [])
        self.assertGreater(seen["summary"]["values"], 0)
        return len(stops)

    def test_faults_are_listed_and_facts_hold(self):
        first, last = map(int, os.environ.get("WHITHER_SEEDS", "1-15").split("-"))
        stops = 0
        for seed in range(first, last + 1):
            with self.subTest(seed=seed):
                stops += self.try_seed(seed)
        self.assertGreater(stops, 0)
