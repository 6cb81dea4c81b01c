"""What clang folds away comes back as marks, and nothing else about the program changes."""
import itertools
import re

from support import ROOT, ProjectTest

SETTINGS = ([], ["--target=arm-none-eabi"], ["-fexceptions"])

# Each line of a body, and the marks that it gets as (column of the operator, text).
CONVERSIONS = {
    "signed char c = i;": [(17, "conversion to i8 signed")],
    "c += i;": [(3, "conversion to i8 signed")],
    "c++;": [(2, "conversion to i8 signed")],
    "u = i;": [(5, "conversion to u32 signed")],
    "i = u;": [(5, "conversion to i32")],
    "i = wide;": [(5, "conversion to i32 signed")],
    "s->three = u;": [(10, "conversion to u3")],
    "s->four += 1;": [(9, "conversion to i4 signed")],
    "c = 300;": [(5, "conversion to i8 signed")],
    "c = 3; wide = i; wide = u; c = (signed char)i; u = (unsigned)i;": [],
}
INDEXES = {
    "use(grid[i][u]);": [(5, "index below 3 signed"), (5, "index below 4")],
    "use(s->first[wide]);": [(5, "index below 5 signed")],
    "use(s->last[i]);": [(5, "index below 2 signed")],
    "p = &s->first[i];": [(6, "index below 6 signed step")],
    "use(grid[1][4]);": [(5, "index below 4 signed")],
    "use(grid[2][3]); use(p[i]); use(one->tail[i]); use(open->tail[i]);": [],
}
FOLDED = {
    "use(1 / 0);": [(7, "division")],
    "use(1 % 0);": [(7, "division")],
    "use(1 << 40);": [(7, "shift")],
    "use(1 >> -1);": [(7, "shift")],
    "use(3 << 30);": [(7, "shift")],
    "use(MOST + 1);": [(10, "overflow")],
    "i = i ? 2 * MOST : 0;": [(11, "overflow")],
    "use((-MOST - 1) / -1);": [(17, "overflow")],
    "use(1e30);": [(5, "narrowing")],
    "use((int)-1e30);": [(5, "narrowing")],
    "use(1 << 30); use((int)(1u << 31)); use(6 / 3); use(i / 2); use(1e3);": [],
    "if (0) use(MOST + 1);": [],
}
HEAD = """\
#define MOST 2147483647
struct s { int first[5]; unsigned three : 3; int four : 4; int last[2]; };
struct one { int n; char tail[1]; };
struct open { int n; char tail[]; };
int grid[3][4];
void use(int);
void f(int i, unsigned u, long long wide, int *p, struct s *s, struct one *one, struct open *open) {
"""


class MarksTest(ProjectTest):
    def ir(self, *words):
        return self.whither("show", "ir", *words).stdout

    def check_marks(self, table):
        self.write("a.c", HEAD + "\n".join(table) + "\n}\n")
        first = HEAD.count("\n") + 1
        wanted = [(line, column, text) for line, marks in enumerate(table.values(), first)
                  for column, text in marks]
        for flags in SETTINGS:
            found = re.findall(r"mark (?:\S+, )*(.*?) +; (\d+):(\d+)",
                               self.ir("a.c", "--marks", "--", *flags))
            self.assertEqual([(int(line), int(column), re.sub(r"[][]", "", text))
                              for text, line, column in found], wanted)

    def test_implicit_conversions(self):
        self.check_marks(CONVERSIONS)

    def test_indexes_of_array_types(self):
        self.check_marks(INDEXES)

    def test_operations_on_constants(self):
        self.check_marks(FOLDED)

    def test_a_folded_result_is_not_uninitialised(self):
        self.write("a.c", "int f(void) { return 1 / 0; }")
        for words in ([], ["--marks"]):
            self.assertNotIn("undef", self.ir("a.c", *words))

    def test_only_signed_left_shifts_are_flagged(self):
        self.write("a.c", "unsigned f(int i, unsigned u) { return (unsigned)(i << u) + (u << i); }")

        def flagged(*flags):
            lines = self.ir("a.c", "--marks", "--", *flags).splitlines()
            return ["signed" in line for line in lines if " shl " in line]
        self.assertEqual(flagged(), [True, False])
        self.assertEqual(flagged("-fwrapv"), [False, False])

    def test_the_checks_of_trapping_arithmetic_stay(self):
        self.write("a.c", "char f(int i, int j) { return (i + j) << 1; }")
        text = self.ir("a.c", "--marks", "--", "-ftrapv")
        self.assertIn("conversion to i8", text)
        self.assertIn("unreachable", text)

    def test_marks_are_cached_apart_and_llvm_input_has_none(self):
        self.write("a.c", "char f(int i) { return i; }")
        self.write("b.ll", "define i8 @f(i32 %i) {\n %c = trunc i32 %i to i8\n ret i8 %c\n}\n")
        for _ in range(2):
            self.assertIn("mark", self.ir("a.c", "--marks"))
            self.assertNotIn("mark", self.ir("a.c"))
        self.assertNotIn("mark", self.ir("b.ll", "--marks"))

    def test_an_error_reads_as_without_marks(self):
        self.write("a.c", "int f(void) { return 1; f(); }\nint g(void) { return x; }")
        self.assertEqual(self.whither("check", "a.c", status=2).stderr,
                         self.whither("points-to", "a.c", status=2).stderr)

    def test_the_rest_of_the_program_is_the_same(self):
        def shape(*words):
            text = self.ir(*sorted((ROOT / "examples/gateway").glob("*.c")), *words)
            kept = [line for line in text.splitlines()
                    if " mark " not in line and " const " not in line]
            # With checks, clang places the address of `a[i] = x` at the operator.
            return [re.sub(r"%\w+|\[signed]|:\d+$", "", line).split() for line in kept]
        self.assertEqual(shape("--marks"), shape())

    def test_a_profile_maps_onto_the_program_with_marks(self):
        self.write("narrow.h", "static inline char narrow(int i) { return i; }")
        self.write("a.c", """
            #include "narrow.h"
            #include <setjmp.h>
            static int length(const char *a, const char *b) { return *a + b[1] + b[2]; }
            static jmp_buf back;
            int main(int count, char **words) {
                char c = count, table[4] = {narrow(count)};
                c++;
                { static int twin; int *p = &twin; *p = length("first", __FILE__); }
                { static int twin; int *p = &twin; *p = *(int[]){table[count]}; }
                __int128 wide = count;
                return setjmp(back) ? wide : c - 2;
            }
        """)
        self.whither("instrument", "a.c", "-o", "watched")
        self.execute("./watched", WHITHER_PROFILE="runs")
        summary = self.json("report", "a.c", "--profile", "runs", "-o", "page")["summary"]
        self.assertEqual(summary["unmapped"], 0)

    def test_dropped_code_is_listed(self):
        self.write("a.c", """
            int use(int);
            int main(int count, char **words) {
                if (0)
                    use(1);
                goto end;
                use(2);
            end:
                return count;
                use(3);
            }
        """)
        findings = self.json("check", "a.c", "--kind", "dead-code")["findings"]
        self.assertEqual([finding["line"] for finding in findings], [4, 6, 9])

    def test_the_flag_of_checked_arithmetic_is_exact(self):
        lines, wanted = [], []
        for kind, low, high in (("int", -2**31, 2**31 - 1), ("long long", -2**63, 2**63 - 1),
                                ("unsigned long long", 0, 2**64 - 1)):
            edges = sorted({low, max(low, -1), 0, 1, high})
            for name, apply in (("add", int.__add__), ("sub", int.__sub__)):
                for a, b in itertools.product(edges, edges):
                    left, right = (f"({kind}){number % 2**64}ull" for number in (a, b))
                    for operand in ("b", right):
                        lines.append(f"{{ {kind} b = {right}, r; "
                                     f"use(__builtin_{name}_overflow({left}, {operand}, &r)); }}")
                        wanted.append([int(not low <= apply(a, b) <= high)] * 2)
        self.write("a.c", "void use(int);\nint main(void) {\n" + "\n".join(lines) + "}")
        answers = self.json("ask", "a.c", "--call", "use")["answers"]
        self.assertEqual([answer["values"][0]["range"] for answer in answers], wanted)

    def test_a_branch_on_overflow_narrows_the_result(self):
        for kind, call, low, high in (
            ("unsigned char", "add_overflow(x, (unsigned char)200", 200, 255),
            ("int", "add_overflow(x, 5", -2**31 + 5, 2**31 - 1),
            ("unsigned", "sub_overflow(x, 5u", 0, 2**32 - 6),
        ):
            self.write("a.c", f"""
                void use({kind});
                void f({kind} x) {{
                    {kind} result;
                    if (!__builtin_{call}, &result))
                        use(result);
                }}
            """)
            answer, = self.json("ask", "a.c", "--call", "use")["answers"]
            self.assertEqual(answer["values"][0]["range"], [low, high], kind)
