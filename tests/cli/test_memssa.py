"""`whither show memssa`, and the chains that `points-to --why` finds with it."""
import random
import re

from support import CLANG, ProjectTest

# A write stores the number of its line, so the value that a run reads names the write that it saw.
PRELUDE = """\
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define W(place) ((place) = __LINE__)
#define R(place) printf("%d %d\\n", __LINE__, (place))
struct pair { int a, b; };
"""


class MemssaTest(ProjectTest):
    def source(self, text):
        """Returns the lines that end in `// NAME`, by that name."""
        self.write("a.c", text)
        path = self.folder / "a.c"
        path.write_text(PRELUDE + path.read_text())
        lines = enumerate(path.read_text().splitlines(), 1)
        return {line.split("// ")[1]: number for number, line in lines if "// " in line}

    def writers(self, *words, key="writers"):
        """For each line that loads, the lines of what it can see; 0 for a function's entry."""
        reply = self.json("show", "memssa", "a.c", "--limit", 0, *words)
        nodes, seen = reply["nodes"], {}
        for node in nodes:
            self.assertNotIn("incomplete", node)
            if node["kind"] == "use" and key in node:
                seen.setdefault(node["line"], set()).update(
                    0 if nodes[i]["kind"] == "entry" else nodes[i]["line"] for i in node[key])
        return seen

    def check_run(self, *modes):
        self.execute(CLANG, "-w", "-pthread", "a.c", "-o", "run")
        printed = self.execute("./run").stdout.splitlines()
        reads = {tuple(map(int, line.split())) for line in printed}
        self.assertTrue(reads)
        for mode in modes or ([], ["--fast"]):
            writers = self.writers(*mode)
            for read, write in reads:
                self.assertIn(write, writers[read], f"line {read} with {mode}")

    def check(self, text, **expected):
        """Each named read sees exactly the named writes, and a real run agrees."""
        lines = self.source(text)
        writers = self.writers()
        names = {number: name for name, number in lines.items()}
        for read, writes in expected.items():
            seen = {names.get(line, line) for line in writers[lines[read]]}
            self.assertEqual(seen, set(writes.split()), read)
        self.check_run()


class Clobbers(MemssaTest):
    def test_overwritten_disjoint_and_dead_writes_are_skipped(self):
        self.check("""
            struct pair g; int never;
            int main(int n, char **words) {
                W(g.a);
                W(g.a); // last
                W(g.b);
                if (never)
                    W(g.a);
                if (n > 1)
                    W(g.a); // maybe
                R(g.a); // read
            }""", read="last maybe")

    def test_an_edge_that_no_run_takes(self):
        self.check("""
            int g, always = 2;
            int main(void) {
                W(g);
                if (always)
                    W(g); // branch
                R(g); // first
                switch (always) { case 2:
                    W(g); // chosen
                }
                R(g); // second
            }""", first="branch", second="chosen")

    def test_elements_and_members(self):
        self.check("""
            struct pair all[4];
            int main(int n, char **words) {
                W(all[1].a); // one
                W(all[n].a); // any
                W(all[n].b);
                W(all[2].a);
                R(all[1].a); // read
            }""", read="one any")

    def test_across_calls(self):
        self.check("""
            int g, h;
            void always(void) {
                W(g); // always
            }
            void sometimes(int n) { if (n > 1)
                W(g); // sometimes
            }
            void other(void) { W(h); }
            void show(void) {
                R(g); // read
            }
            int main(int n, char **words) {
                W(g);
                sometimes(n);
                always();
                other();
                sometimes(n);
                show();
                W(g);
            }""", read="always sometimes")

    def test_a_heap_site_stands_for_many_blocks(self):
        self.check("""
            int main(void) {
                int *old = 0;
                for (int i = 0; i < 40; i++) {
                    int *p = malloc(4); // block
                    W(*p); // fresh
                    R(*p); // same
                    if (old)
                        R(*old); // older
                    W(*p); // later
                    old = p;
                }
            }""", same="fresh", older="block fresh later")

    def test_a_block_that_a_callee_zeroed(self):
        lines = self.source("""
            int *make(void) {
                return calloc(1, 4); // zeroed
            }
            int main(void) {
                int *p = make(); // call
                return *p; // read
            }""")
        self.assertEqual(self.writers()[lines["read"]], {lines["zeroed"]})
        self.assertIn(lines["call"], self.writers(key="clobbers")[lines["read"]])

    def test_a_block_that_a_thread_zeroed(self):
        lines = self.source("""
            void *work(void *unused) { return calloc(1, 4); } // zeroed
            int main(void) {
                pthread_t thread; void *block;
                pthread_create(&thread, 0, work, 0);
                pthread_join(thread, &block);
                return *(int *)block; // read
            }""")
        self.assertIn(lines["zeroed"], self.writers()[lines["read"]])

    def test_what_calls_read_and_write(self):
        self.source("""
            int in, out, unused;
            void inner(int *to) { int own[2] = {in}; *to = own[in]; }
            void outer(void) { inner(&out); }
            int main(void) { outer(); }""")
        text = self.whither("show", "memssa", "a.c", "--function", "main").stdout
        self.assertRegex(text, r"m1 = def\(entry\) .*\n +reads in from entry\n +writes out\n")


class RealRuns(MemssaTest):
    def test_recursion(self):
        self.source("""
            void down(int *outer, int n) {
                int own;
                W(own);
                if (outer)
                    R(*outer);
                W(own);
                if (n)
                    down(&own, n - 1);
                R(own);
                if (outer)
                    W(*outer);
            }
            int main(void) { down(0, 3); }""")
        self.check_run()

    def test_longjmp(self):
        self.source("""
            jmp_buf back; int g;
            void leave(void) {
                W(g);
                longjmp(back, 1);
            }
            int main(void) {
                W(g);
                int again = setjmp(back);
                R(g);
                if (!again)
                    leave();
            }""")
        self.check_run()

    def test_threads_handlers_and_callbacks(self):
        self.source("""
            int by_thread, by_handler, by_order, by_main, early;
            __attribute__((constructor)) void start(void) { W(early); }
            void *work(void *unused) {
                R(by_main);
                W(by_thread);
                return 0;
            }
            void handle(int number) { W(by_handler); }
            int order(const void *a, const void *b) {
                R(by_order);
                W(by_order);
                return 0;
            }
            void end(void) { R(by_main); }
            int main(void) {
                R(early);
                atexit(end);
                W(by_main);
                W(by_thread);
                pthread_t thread;
                pthread_create(&thread, 0, work, 0);
                pthread_join(thread, 0);
                R(by_thread);
                signal(SIGUSR1, handle);
                W(by_handler);
                raise(SIGUSR1);
                R(by_handler);
                int three[3] = {0};
                W(by_order);
                qsort(three, 3, sizeof(int), order);
                R(by_order);
                W(by_main);
            }""")
        self.check_run()

    def test_random_programs(self):
        for seed in range(8):
            with self.subTest(seed=seed):
                self.source(random_program(random.Random(seed)))
                self.check_run([], ["--fast"], ["--context", "none"])


def random_statement(rng, function, depth):
    place = rng.choice(["g", "h", "s.a", "s.b", "own", "*p", "*q", "*kept", "row[n & 1]", "row[1]"])
    address = f"&{rng.choice(['g', 'h', 's.b', 'own', '*p', '*q', 'row[n & 1]'])}"
    kind = rng.randrange(12 if depth else 9)
    if kind < 6:
        return f"{'WR'[kind % 2]}({place});"
    if kind == 6:
        return rng.choice([f"q = {address};", "q = malloc(4); W(*q);", "kept = &h;", "kept = &g;"])
    if kind < 9:
        callee = rng.randrange(4) if rng.random() < 0.2 else function + 1
        return f"if (n > 0) f{callee}({address}, n - 1);" if callee < 4 else "W(g);"
    head = rng.choice(["if (rand() & 1)", "if (n & 1)", "for (int i = rand() % 3; i; i--)"])
    body = "\n".join(random_statement(rng, function, depth - 1) for _ in range(3))
    return f"{head} {{\n{body}\n}}"


def random_program(rng):
    parts = ["int g, h, row[2], *kept = &g; struct pair s;"]
    parts += [f"void f{i}(int *p, int n);" for i in range(4)]
    for i in range(4):
        parts += [f"void f{i}(int *p, int n) {{ int own, *q = n > 3 ? &own : p; W(own);"]
        parts += [random_statement(rng, i, 2) for _ in range(10)] + ["R(*p); }"]
    parts += ["int main(void) { W(g); W(h); W(s.a); W(s.b); W(row[0]); W(row[1]);"]
    return "\n".join([*parts, "f0(&g, 3); f1(&s.a, 4); f0(&h, 2); }"])


class Formats(MemssaTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", """
            int g;
            void unused(void) { g = 3; }
            int main(int n, char **words) {
                if (n > 1)
                    g = 1;
                if (n > 2)
                    g = 2;
                return g;
            }""")

    def show(self, *words):
        return self.whither("show", "memssa", "a.c", *words).stdout

    def test_text(self):
        self.assertRegex(self.show(), r"m2 = phi\(m1, entry\)")
        self.assertRegex(self.show(), r"use\(m4\)  8  return g;\n +reads g from m1, m3, entry\n")
        self.assertEqual(self.show("--summary"), "2 definitions, 1 use, 2 phis.\n")
        self.assertIn("No run reaches", self.show("--function", "unused"))

    def test_graphs_link_definitions_to_the_use(self):
        self.assertEqual(len(re.findall(r"-> n6;", self.show("--format", "dot"))), 3)
        self.assertEqual(len(re.findall(r"--> n6", self.show("--format", "mermaid"))), 3)

    def test_a_limit_is_admitted(self):
        self.assertIn("and perhaps more", self.show("--limit", 1))
        self.assertTrue(self.json("show", "memssa", "a.c", "--limit", 1)["nodes"][-1]["incomplete"])


class Why(MemssaTest):
    def check_chain(self, text, expected, target="x"):
        lines = self.source(text)
        names = {number: name for name, number in lines.items()}
        reply = self.json("points-to", "a.c", "--line", lines["use"], "--why", "--target", target)
        steps = reply["accesses"][-1]["why"][0]["steps"]
        self.assertEqual([names[s["line"]] for s in steps if s["line"] in names], expected.split())

    def test_not_by_an_overwritten_or_dead_store(self):
        self.check_chain("""
            int x, y, never, *p;
            int main(void) {
                p = &x; // overwritten
                p = &y; // other
                int *q = &x; // taken
                int *r = q; // copied
                p = r; // stored
                if (never)
                    p = &x; // dead
                return *p; // use
            }""", "taken copied stored use")

    def test_out_of_a_callee_by_the_call_that_went_in(self):
        self.check_chain("""
            int x;
            int *same(int *p) {
                return p; // returned
            }
            int main(void) {
                same(&x); // other
                int *q = &x; // taken
                int *r = same(q); // call
                return *r; // use
            }""", "taken call returned call use")

    def test_through_the_right_member_of_a_copy(self):
        self.check_chain("""
            int x; struct two { int *a, *b; } s, t;
            int main(void) {
                s.a = &x; // other
                int *q = &x; // taken
                s.b = q; // stored
                t = s; // copied
                return *t.b; // use
            }""", "taken stored copied use")

    def test_from_an_initial_value(self):
        self.check_chain("""
            int x;
            int *p = &x; // initial
            int main(void) {
                int seen = *p; // use
                p = &x; // later
            }""", "initial use")

    def test_through_a_library(self):
        self.check_chain("""
            char x[] = "1a";
            int main(void) {
                char *end;
                char *text = x; // taken
                strtol(text, &end, 10); // parsed
                return *end; // use
            }""", "taken parsed use")

    def test_from_unknown_code(self):
        self.check_chain("""
            int *mystery(void), *p;
            int main(void) {
                p = mystery(); // overwritten
                int *q = mystery(); // got
                p = q; // stored
                return *p; // use
            }""", "got stored use", "unknown")

    def test_out_of_unknown_memory(self):
        self.check_chain("""
            int **mystery(void);
            int main(void) {
                int **list = mystery(); // got
                int *p = *list; // loaded
                return *p; // use
            }""", "got loaded use", "unknown")


class Precision(MemssaTest):
    def test_stats_count_objects_and_narrowed_integers(self):
        self.write("a.c", "static int a, b, *all[] = {&a, &b}; int any(void);\n"
                   "int main(void) { int *p = all[any() & 1]; *p = 1; }")
        stats = self.whither("points-to", "a.c", "--stats").stderr
        self.assertIn("accesses: 2\ninteger results: 3\ninteger results narrowed: 2\n", stats)
