"""`observe` agrees with right facts, contradicts wrong ones, and refuses bad profiles."""
import json
import random
import struct
import subprocess

from support import CLANG, WHITHER, ProjectTest

# The analysis sees only a model of this library.
LIBRARY = """
    void *second(void *a, void *b) { return b; }
    void *next(char *p) { return p + 4; }
    int seven(void) { return 7; }
    void visit(void (*f)(void)) { f(); }
"""
DECLARED = "void *second(void *, void *), *next(void *), visit(void (*)(void)); int seven();\n"
COUNTING = """
    #include <stdio.h>
    #include <stdlib.h>
    int a, b, c;
    void never(void) { puts("never"); }
    int main(int argc, char **argv) {
        int *p = argc == 1 ? &a : argc == 2 ? &b : &c;
        *p = 1;
        for (int i = 0; i < 10 * argc; i++) {
            char *block = malloc(100);
            block[i] = 0;
            free(block);
        }
        if (argc > 9)
            never();
        printf("%s\\n", argv[argc - 1]);
        return 0;
    }
"""


class ContradictionTest(ProjectTest):
    def record(self, source):
        self.write("library.c", LIBRARY)
        self.write("main.c", DECLARED + source)
        self.execute(CLANG, "-c", "library.c")
        self.whither("instrument", "main.c", "-o", "watched", "--link=library.o")
        self.execute("./watched", WHITHER_PROFILE="profile")

    def under(self, model, status, *options):
        self.write("library.model", model)
        words = ["main.c", "--profile", "profile", "--models", "library.model"]
        return self.json("observe", *words, *options, status=status)

    def check(self, source, right, wrong):
        """The one contradiction that the wrong model gives and the right one does not."""
        self.record(source)
        agreed = self.under(right, 0)["summary"]
        self.assertEqual(agreed["agreed"], agreed["executions"])
        (found,) = self.under(wrong, 1)["contradictions"]
        return found

    def check_second(self, source, wrong="a"):
        model = "function second(a, b)\n    return "
        return self.check(source, model + "b", model + wrong)

    def test_other_object(self):
        found = self.check_second("""int x, y;
            void set(int *p) { *p = 1; }
            int main(void) { set(second(&x, &y)); }""")
        self.assertEqual((found["kind"], found["line"], found["access"]), ("object", 3, "write"))
        self.assertEqual(found["seen"]["object"], "y")
        self.assertEqual([call["line"] for call in found["calls"]], [4])
        words = ["main.c", "--profile", "profile", "--models", "library.model"]
        text = self.whither("observe", *words, status=1).stdout
        self.assertRegex(text, r"main.c:3 in set: write \*p\n +claimed +x\n +seen +y, 1 time")

    def test_other_offset(self):
        found = self.check(
            "int x[4]; int main(void) { return *(int *)next(x); }",
            "function next(p)\n    return p + 4", "function next(p)\n    return p + 8")
        self.assertEqual((found["kind"], found["seen"]["low"]), ("offset", 4))

    def test_offset_between_two_right_ones(self):
        found = self.check(
            """int x[5]; int get(int *p) { return *p; }
            int main(void) {
                int *all[] = {x, next(x), x + 2};
                for (int i = 0; i < 3; i++) get(all[i]);
            }""",
            "function next(p)\n    return p + 4", "function next(p)\n    return p")
        self.assertEqual((found["kind"], found["seen"]["stride"]), ("offset", 4))

    def test_other_callee(self):
        self.record("""void f(void) {} void g(void) {}
            int main(void) { g(); ((void (*)(void))second(f, g))(); }""")
        self.under("function second(a, b)\n    return b", 0)
        found = self.under("function second(a, b)\n    return a", 1)["contradictions"]
        self.assertEqual({f["kind"] for f in found}, {"callee", "context"})
        self.assertEqual([f["seen"]["object"] for f in found if "seen" in f], ["g"])

    def test_unreachable_code_ran(self):
        found = self.check(
            """int x[2], i; void hook(void) { if (!i) x[i] = 1; }
            int main(void) { visit(hook); }""",
            "function visit(f)\n    call f()", "function visit(f)")
        self.assertEqual((found["kind"], found["function"]), ("unreachable", "hook"))

    def against_seven(self, source, wrong, *options):
        self.record(source)
        self.under("function seven()\n    return 7", 0)
        found = self.under(f"function seven()\n    return {wrong}", 1, *options)
        return found["contradictions"]

    def test_integer_out_of_its_range(self):
        found = self.against_seven("""unsigned char kept;
            int main(void) { kept = -seven(); }""", 6)
        self.assertIn(("range", "kept", "250", "249"), [
            (f["kind"], f["expression"], f["claimed"], f["value"]) for f in found])
        words = ["main.c", "--profile", "profile", "--models", "library.model"]
        text = self.whither("observe", *words, status=1).stdout
        self.assertRegex(text, r"main.c:3 in main: kept\n +claimed +250\n +seen +249\n")

    def test_claims_are_held_to_each_call_string(self):
        found = self.against_seven("""int x[9], y;
            void use(int n) { x[n] = 1; if (n == 7)
                y = 1; }
            int main(void) { use(6); use(7);
                use(seven()); }""", 6)
        inner = [f for f in found if f["function"] == "use"]
        self.assertEqual({f["kind"] for f in inner}, {"range", "offset", "unreachable"})
        self.assertEqual({call["line"] for f in inner for call in f["calls"]}, {6})
        merged = self.under("function seven()\n    return 6", 1, "--context", "none")
        self.assertEqual({f["function"] for f in merged["contradictions"]}, {"main"})

    def test_call_string_without_a_context(self):
        found = self.against_seven("""void f(void) {}
            int main(void) { f(); if (seven() == 7)
                f(); }""", 6)
        (lost,) = [f for f in found if f["kind"] == "context"]
        self.assertEqual((lost["function"], lost["calls"][0]["line"]), ("f", 4))

    def test_pointer_that_is_null_after_all(self):
        found = self.check_second("int x; void f(int *p) {} int main(void) { f(second(&x, 0)); }")
        self.assertEqual((found["kind"], found["claimed"]), ("null", "not null"))

    def test_block_of_another_chain_of_calls(self):
        found = self.check_second("""void *malloc(unsigned long);
            void *make(void) { return malloc(4); }
            int main(void) {
                int *a = make();
                int *b = make();
                *(int *)second(a, b) = 1;
            }""")
        self.assertEqual(found["seen"]["object"], "malloc at main.c:3 via main.c:6")

    def test_unknown_allows_only_what_escaped(self):
        found = self.check(
            "int main(void) { int x = 0, y = 0; return *(int *)second(&x, &y); }",
            "function second(a, b)\n    escape b\n    return unknown",
            "function second(a, b)\n    escape a\n    return unknown")
        self.assertEqual(found["seen"]["object"], "main::y")

    def test_library_memory_is_not_the_programs(self):
        found = self.check_second(
            """void *calloc(unsigned long, unsigned long);
            int main(void) { return *(int *)second(0, calloc(1, 4)); }""", "&own\nmemory own")
        self.assertEqual(found["seen"]["object"], "calloc at main.c:3")

    def test_copies_are_checked_at_both_ends(self):
        found = self.check_second("""struct s { long n[9]; } x, y, z;
            int main(void) { z = *(struct s *)second(&x, &y); }""")
        self.assertEqual((found["access"], found["seen"]["object"]), ("read", "y"))


class ReportTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("main.c", COUNTING)

    def test_coverage_precision_loops_and_heap(self):
        seen = self.json("observe", "main.c", "--run", "", "--run", "one")
        summary = seen["summary"]
        self.assertEqual(summary["processes"], 2)
        self.assertEqual((summary["functions_run"], summary["functions"]), (1, 2))
        self.assertEqual((summary["accesses_run"], summary["exact"]), (3, 2))
        self.assertEqual(seen["not_run"], ["never"])
        (loose,) = seen["loose"]
        self.assertEqual((loose["line"], loose["claimed"], loose["seen"]), (7, 3, ["a", "b"]))
        self.assertEqual([(loop["line"], loop["trips"]) for loop in seen["loops"]], [(8, 21)])
        heap = seen["heap"]
        self.assertIn((9, 30, 100), [(s["line"], s["blocks"], s["peak_bytes"]) for s in heap])

    def test_precision_of_ranges(self):
        self.write("main.c", "int main(int n, char **v) { int few = n & 7; return few - 1; }")
        seen = self.json("observe", "main.c", "--run", "")
        self.assertIn(("few", "0 to 7", "1"), [
            (r["expression"], r["claimed"], r["seen"]) for r in seen["loose_ranges"]])

    def test_the_programs_output_stays_out_of_the_result(self):
        done = self.whither("observe", "main.c", "--format", "json", "--run", "a 'b $c'")
        self.assertEqual(done.stderr, "b $c\n")
        self.assertEqual(json.loads(done.stdout)["summary"]["contradictions"], 0)

    def test_unattributed_is_not_agreement(self):
        self.write("main.c", """
            int main(void) { return !*(char **)__builtin_frame_address(0) > 1; }
        """)
        seen = self.json("observe", "main.c", "--run", "")
        self.assertEqual((seen["summary"]["unattributed"], seen["summary"]["agreed"]), (1, 0))
        self.assertEqual([site["line"] for site in seen["unchecked"]], [1])

    def test_wrong_calls(self):
        for words, said in [
            ([], "--profile DIR or --run ARGS"),
            (["--profile", "nowhere"], "nowhere: no such file"),
            (["--profile", "."], "holds no profile"),
            (["--profile", "main.c"], "main.c: not a profile"),
            (["--run", "'open"], "left open"),
            (["--profile", ".", "--link=-lm"], "--link needs --run"),
            (["--profile", ".", "--function", "main"], "--function needs --invariants"),
        ]:
            self.assertIn(said, self.whither("observe", "main.c", *words, status=2).stderr)


class IdiomTest(ProjectTest):
    def summary(self, body):
        headers = "".join(f"#include <{h}.h>\n" for h in ("stdio", "string", "strings", "sys/mman"))
        self.write("main.c", f"{headers} int one = 1; int main(void) {{ {body} }}")
        summary = self.json("observe", "main.c", "--run", "")["summary"]
        self.assertGreater(summary["executions"], 0)
        self.assertEqual(summary["unattributed"], 0)
        return summary

    def test_first_member_array_cast_to_an_array_of_its_struct(self):
        self.assertEqual(0, self.summary("""
            struct s { char tag[4]; int *p; } all[2] = {{"", 0}, {"", &one}};
            return *((struct s *)all[0].tag)[one].p - 1;""")["undecided"])

    def test_memory_stream_that_grew(self):
        self.assertEqual(0, self.summary("""
            char *text; size_t size; FILE *f = open_memstream(&text, &size);
            fprintf(f, "%99999d", 1); fclose(f);
            return *text != ' ';""")["undecided"])

    def test_mapping_inside_a_reserved_range(self):
        self.assertEqual(0, self.summary("""
            char *all = mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
            char *part = mmap(all + 65536, 9, PROT_READ, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0);
            return all[65536] + *part;""")["undecided"])

    def test_offsets_with_gaps_are_undecided(self):
        self.assertEqual(3, self.summary("""
            int x[5] = {0}, *all[] = {x, x + 1, x + 4};
            for (int i = 0; i < 3; i++) x[0] += *all[i];""")["undecided"])

    def test_buffer_that_getline_made_for_the_stream_is_undecided(self):
        self.assertEqual(1, self.summary("""
            char *line = 0; size_t size; FILE *f = fopen("main.c", "r");
            getline(&line, &size, f);
            return *f->_IO_read_ptr != *line;""")["undecided"])

    def test_two_names_of_a_library_function_are_undecided(self):
        self.assertEqual(1, self.summary("""
            char *(*a)(const char *, int) = strchr, *(*b)(const char *, int) = index;
            return a("x", 'y') != b("x", 'y');""")["undecided"])


class ProfileTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("main.c", COUNTING)
        self.whither("instrument", "main.c", "-o", "watched")
        self.execute("./watched", WHITHER_PROFILE="profile")
        (self.file,) = (self.folder / "profile").iterdir()
        whole = self.file.read_bytes()
        self.bytes = whole[:struct.unpack_from("Q", whole, 48)[0]]

    def refusal(self, content):
        self.file.write_bytes(content)
        said = self.whither("observe", "main.c", "--profile", "profile", status=2).stderr
        self.assertIn(self.file.name, said)
        return said

    def test_folders_merge_in_any_order_and_once(self):
        self.execute("./watched", "one", WHITHER_PROFILE="other")
        first = self.json("observe", "main.c", "--profile=profile", "--profile=other")
        words = ["--profile=other", "--profile=profile", "--profile=./other"]
        self.assertEqual(first, self.json("observe", "main.c", *words))
        self.assertEqual(first["summary"]["processes"], 2)

    def test_layout_of_version_one(self):
        """Spelt out here, so that a change of layout needs a new version."""
        self.write("main.c", "int main(void) { return 5; }")
        self.whither("instrument", "main.c", "-o", "watched")
        self.execute("./watched", status=5, WHITHER_PROFILE="small")
        fingerprint = next((self.folder / "small").iterdir()).read_bytes()[16:48]
        block, sample = (2, 1, 0, 0), (6, 0, 0, 8)
        sites = struct.pack("8I", *block, *sample)
        records = struct.pack("11Q", 9, 9, 2**64 - 1 - 5, 5, 0, 0, 1, 5, 0, 0, 0)
        slab = struct.pack("10I", 0, 1, 72, 2, len(records), 0, 0, 0, 0, 1) + records
        rest = struct.pack("QQII", 104 + len(slab), 3, 104, 0) + sites + slab
        self.file.write_bytes(b"whither\x1a" + struct.pack("II", 1, 0) + fingerprint + rest)
        seen = self.json("observe", "main.c", "--profile", "profile", "--invariants")
        self.assertEqual((seen["summary"]["blocks_run"], seen["summary"]["lost_calls"]), (1, 3))
        (found,) = seen["invariants"]
        self.assertEqual((found["expression"], found["samples"]), ("return == 5", 9))

    def test_another_build(self):
        self.write("main.c", COUNTING.replace("100", "101"))
        self.assertIn("another build", self.refusal(self.bytes))

    def test_newer_version(self):
        newer = self.bytes[:8] + struct.pack("I", 99) + self.bytes[12:]
        self.assertIn("version 99, newer", self.refusal(newer))

    def test_cut_short(self):
        for size in (0, 20, len(self.bytes) - 8):
            self.assertIn("damaged", self.refusal(self.bytes[:size]))

    def test_list_in_a_circle(self):
        damaged = bytearray(self.bytes)
        (slab,) = struct.unpack_from("I", damaged, 64)
        struct.pack_into("I", damaged, slab, slab)
        self.assertIn("circle", self.refusal(damaged))

    def test_no_damage_crashes(self):
        dice, statuses = random.Random(1), set()
        filled = [at for at in range(48, len(self.bytes)) if self.bytes[at]]
        for _ in range(60):
            damaged = bytearray(self.bytes)
            damaged[dice.choice(filled)] = dice.randrange(256)
            self.file.write_bytes(damaged)
            statuses.add(subprocess.run(
                [WHITHER, "observe", "main.c", "--profile", "profile"], cwd=self.folder,
                env=self.environment, capture_output=True).returncode)
        self.assertEqual(statuses - {0, 1}, {2})


class InvariantTest(ProjectTest):
    def invariants(self, function, calls, count=20):
        self.write("main.c", f"""
            {function}
            int x, y;
            int main(void) {{ for (int i = 0; i < {count}; i++) {calls}; }}
        """)
        found = self.json("observe", "main.c", "--run", "", "--invariants")["invariants"]
        self.assertTrue(all(f["samples"] == count for f in found))
        self.proved = [f["expression"] for f in found if f["status"] == "proved"]
        return [f"{f['at']} {f['expression']}" for f in found]

    def test_one_variable(self):
        found = self.invariants(
            "void f(int k, short few, long step, unsigned char high, int *p, int *none, int *q) {}",
            "f(4, i % 3 - 1, 2 * i - 9, 200 + i, &x, 0, i % 2 ? &x : 0)")
        self.assertEqual(found, [
            "entry k == 4", "entry few == -1 || few == 0 || few == 1",
            "entry -9 <= step && step <= 29", "entry step != 0",
            "entry 200 <= high && high <= 219", "entry p != NULL", "entry none == NULL",
        ])

    def test_implied_orders_are_left_out(self):
        found = self.invariants(
            "int f(int a, int b, int c, int far) { return b; }", "f(i, i + 1, i + 2, i + 99)")
        self.assertEqual(
            [text for text in found if "&&" not in text],
            ["entry b > a", "entry c > b", "exit return == b"])

    def test_parameters_in_memory_and_beside_structs(self):
        found = self.invariants(
            "struct s { int a, b; }; int f(struct s s, _Bool on, int n) { return *&n + !&n; }",
            "f((struct s){1, 2}, 1, 7)")
        self.assertEqual(found, ["entry on == 1", "entry n == 7", "exit return == 7"])

    def test_proved_only_if_no_input_refutes_it(self):
        found = self.invariants(
            "int getpid(void); int f(int k, int bit, int up, int *p, int luck) { return up; }",
            "f(4, i & 1, i, &x, getpid() != 1 << 30)")
        self.assertIn("entry luck == 1", found)
        self.assertEqual(self.proved, [
            "k == 4", "bit == 0 || bit == 1", "0 <= up && up <= 19", "p != NULL", "return == up"])

    def test_too_few_samples(self):
        self.assertEqual(self.invariants("void f(int k) {}", "f(4)", count=6), [])
