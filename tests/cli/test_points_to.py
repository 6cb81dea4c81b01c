"""`whither points-to`: the names of targets, the filters, shared sets and --why."""
import os

from support import CLANG, ProjectTest

LIST = """
    #include <stdlib.h>
    struct node { int value; struct node *next; };
    int first, second;
    void set(int *to) {
        *to = 1;
    }
    void unused(int *p) { *p = 2; }
    int main(int count, char **words) {
        int *choice = &first;
        if (count > 1)
            choice = &second;
        set(choice);
        struct node *node = malloc(sizeof *node);
        node->next = 0;
        void (*call)(int *) = set;
        call(&first);
    }
"""


class PointsToTest(ProjectTest):
    def targets(self, *words):
        """The names that the accesses on each line reach."""
        reply, lines = self.json("points-to", *words), {}
        for access in reply["accesses"]:
            found = reply["sets"][access["set"]]["targets"]
            names = {reply["targets"][index]["name"] for index in found}
            lines.setdefault(access["line"], set()).update(names)
        return lines

    def check_marks(self, text, *words):
        """A comment lists the targets of its line, between semicolons."""
        lines = self.write("a.c", text).read_text().splitlines()
        marks = {number: set(line.split("// ")[1].split("; "))
                 for number, line in enumerate(lines, 1) if "// " in line}
        found = self.targets("a.c", *words)
        self.assertEqual({line: found.get(line) for line in marks}, marks)


class Names(PointsToTest):
    def test_members_and_elements(self):
        self.check_marks("""
            struct item { int key; struct item *next; } table[8];
            struct { char *name; struct { int x, y; }; short grid[3][4]; } config;
            union { int i; float f; } either;
            int main(int n, char **words) {
                static int calls;
                char buffer[16];
                struct item *p = &table[3], *q = table + n, copy;
                char **name = &config.name, *text = buffer, *literal = "a\\n\\"b";
                int *y = &config.y, *i = &either.i, *counter = &calls;
                short *cell = &config.grid[2][1];
                p->next = 0; // table[3].next
                q->key = 0; // table[].key
                copy = *p; // table[3]
                *name = 0; // config.name
                *y = 0; // config.y
                *cell = 0; // config.grid[2][1]
                *i = 0; // either
                *counter = 0; // main::calls
                text[n] = 0; // main::buffer[]
                return *literal; // "a\\n\\"b"
            }
        """)

    def test_blocks_are_named_by_their_calls(self):
        self.check_marks("""
            #include <stdlib.h>
            struct node { int value; struct node *next; };
            void *get(size_t size) { return malloc(size); }
            int main(int n, char **words) {
                struct node *node = get(sizeof *node);
                int *numbers = calloc(n, sizeof *numbers);
                void *raw = malloc(64);
                node->next = 0; // (malloc at a.c:3 via a.c:5)->next
                numbers[n] = 0; // (calloc at a.c:6)[]
                ((char *)raw)[9] = 0; // (malloc at a.c:7)+9
            }
        """)

    def test_a_block_handed_out_as_its_header(self):
        self.check_marks("""
            #include <stdlib.h>
            struct file { struct head { long kind; } head; long position; };
            struct head *make(void) { struct file *f = malloc(sizeof *f); return &f->head; }
            int main(void) {
                struct head *head = make();
                ((struct file *)head)->position = 0; // (malloc at a.c:3 via a.c:5)->position
            }
        """)

    def test_a_device(self):
        self.check_marks("""
            int main(void) {
                volatile int *port = (int *)0x40021000;
                *port = 1; // device 0x40021000
            }
        """, "--", "--target=arm-none-eabi")

    def test_equal_names_are_told_apart(self):
        for name in "one", "two":
            self.write(f"{name}/util.c", f"static int n; int *{name}(void) {{ return &n; }}")
        self.check_marks("""
            int *one(void), *two(void);
            void set(int *p) { *p = 1; } // main::i@4; main::i@5
            int main(void) {
                { int i; set(&i); }
                { int i; set(&i); }
                return *one() + *two(); // one/util.c::n; two/util.c::n
            }
        """, "one/util.c", "two/util.c")

    def test_without_debug_information(self):
        self.write("a.c", "struct { int a, b; } pair; int *p = &pair.b; int main() { return *p; }")
        self.execute(CLANG, "-emit-llvm", "-c", "a.c")
        self.assertEqual(self.targets("a.bc"), {0: {"pair+4"}})
        self.assertIn("pair+4", self.whither("points-to", "a.bc").stdout)

    def test_accesses_are_spelt_as_in_the_source(self):
        written = ["*n", "n[i]", "n[2]", "s->next", "s->next->row[i]", "s[i].row[1]"]
        reads = "".join(f"(void)(long){expression};\n" for expression in written)
        self.write("a.c", "struct s { struct s *next; int row[4]; };\n"
                   f"void f(volatile struct s *s, volatile int *n, int i) {{\n{reads}}}")
        last = {a["line"]: a["expression"] for a in self.json("points-to", "a.c")["accesses"]}
        self.assertEqual(list(last.values()), written)

    def test_bytes_that_are_not_text(self):
        name = os.fsdecode(b"caf\xe9.c")
        source = b'int main(void) { char *p = "\\xff\\033[2J"; return *p; } // \xfe\x1b[2J\n'
        (self.folder / name).write_bytes(source)
        self.assertEqual(self.targets(name), {1: {'"\ufffd\x1b[2J"'}})
        text = self.whither("points-to", name).stdout
        self.assertIn(r'"\377\033[2J"', text)
        self.assertTrue(text.replace("\n", "").isprintable() and text.isascii())


class Listing(PointsToTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("src/a.c", LIST)

    def test_text(self):
        self.assertEqual(self.whither("points-to", "src/a.c", "--function", "set").stdout, (
            "set in src/a.c\n"
            "    5  *to = 1;\n"
            "         write *to  first, second\n"
            "\n"
            "1 access: 0 to a single object, 0 unknown.\n"
        ))

    def test_however_the_file_was_saved(self):
        clean = self.whither("points-to", "src/a.c").stdout
        text = self.source.read_bytes().rstrip()
        for ending in b"\r\n", b"\r":
            self.source.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", ending))
            self.assertEqual(self.whither("points-to", "src/a.c").stdout, clean)

    def test_summary(self):
        reply = self.json("points-to", "src/a.c", "--summary")
        self.assertEqual(reply, {"version": 1, "assumptions": [], "summary": {
            "accesses": 3, "single": 2, "unknown": 0,
            "indirect_calls": 1, "indirect_call_edges": 1, "empty_calls": 0,
        }})
        self.assertEqual(self.json("points-to", "src/a.c")["summary"], reply["summary"])

    def test_filters(self):
        for words, lines in [
            (["--function", "main"], [14, 16]), (["--line", 14], [14]),
            (["--file", "a.c"], [5, 14, 16]), (["--at", "./src/a.c:5"], [5]),
            (["--at", f"{self.source}:16"], [16]), (["--at", "a.c:3"], []),
            (["--target", "second"], [5]), (["--target", "malloc"], [14]),
            (["--target", "(malloc at a.c:13)->next"], [14]), (["--target", "unknown"], []),
        ]:
            with self.subTest(words):
                self.assertEqual(list(self.targets("src/a.c", *words)), lines)

    def test_a_filter_that_names_nothing(self):
        for option in "--function", "--file", "--target":
            self.assertIn("'c'", self.whither("points-to", "src/a.c", option, "c", status=2).stderr)

    def test_code_that_no_run_reaches(self):
        done = self.whither("points-to", "src/a.c", "--function", "unused")
        self.assertIn("No run reaches", done.stdout)

    def test_why(self):
        words = "src/a.c", "--line", 5, "--why", "--target", "second"
        [access] = self.json("points-to", *words)["accesses"]
        [chain] = access["why"]
        lines = [step["line"] for step in chain["steps"]]
        self.assertEqual(chain["object"], "second")
        self.assertEqual([line for line in lines if line in (9, 11, 12, 5)], [11, 12, 5])
        self.assertRegex(self.whither("points-to", *words).stdout, r"a.c:11 +choice = &second;")


class LargeSets(PointsToTest):
    def setUp(self):
        super().setUp()
        names = [f"v{i}" for i in range(30)]
        self.write("a.c", f"int {', '.join(names)}; int *all[] = {{&{', &'.join(names)}}};\n"
                   "int main(int n, char **words) { int *p = all[n];\n" + "*p = 1;\n" * 40 + "}")

    def test_a_shared_set_is_written_once(self):
        text = self.whither("points-to", "a.c", "--limit", 0).stdout
        self.assertEqual(text.count("v29"), 1)
        self.assertEqual(text.count("set 1: 30 objects"), 41)
        self.assertEqual([len(s["targets"]) for s in self.json("points-to", "a.c")["sets"]], [30])

    def test_text_says_what_it_leaves_out(self):
        self.assertIn("and 27 more", self.whither("points-to", "a.c", "--limit", 3).stdout)

    def test_why_asks_for_a_narrower_question(self):
        self.assertIn("--target", self.whither("points-to", "a.c", "--why", status=2).stderr)


class Assumptions(PointsToTest):
    def test_a_function_without_source(self):
        self.write("a.c", "int *mystery(void); int main(void) { return *mystery(); }")
        reply = self.json("points-to", "a.c")
        self.assertEqual(reply["summary"]["unknown"], 1)
        self.assertEqual([(a["kind"], a["name"]) for a in reply["assumptions"]],
                         [("unknown-function", "mystery")])
        self.assertRegex(self.whither("points-to", "a.c").stdout, r"(?s)\(unknown\).*Note.*mystery")
