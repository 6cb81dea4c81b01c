"""`whither metrics`, and that runs stay within its bounds."""
from support import ROOT, ProjectTest


class Metrics(ProjectTest):
    def measure(self, text, *words):
        self.write("a.c", "#include <alloca.h>\n#include <stdarg.h>\n#include <stdio.h>\n"
                          "#include <stdlib.h>\n#include <string.h>\n#line 1\n" + text.lstrip("\n"))
        return {row["name"]: row for row in self.json("metrics", "a.c", *words)["functions"]}

    def test_complexity_counts_the_decisions_of_the_source(self):
        rows = self.measure("""
            int straight(int x) { return abs(x) + 1; }
            int logic(int a, int b) { if (a && b) return 1; return a || b ? 2 : 3; }
            int cases(int x) { switch (x) { case 1: case 2: return 5; default: break; }
                               switch (x) { case 3: return 6; } return 0; }
            int scopes(int n) { for (int i = 0; i < n; i++) { char b[9]; if (puts(b)) break; }
                                return n; }
            int listed(int n, ...) { va_list l; va_start(l, n); n = va_arg(l, int);
                                     va_end(l); return n; }
        """)
        self.assertEqual({name: row["complexity"] for name, row in rows.items()},
                         {"straight": 1, "logic": 5, "cases": 3, "scopes": 3, "listed": 1})

    def test_loops_get_their_bounds(self):
        rows = self.measure("""
            int main(int argc, char **argv) {
                unsigned n = (unsigned)rand(), s = 0;
                for (int i = 0; i < 10; i++) s++;
                for (int i = 0; i < 100000; i += 4) s++;
                for (unsigned i = n % 5000; i--;) s++;
                do s++; while (s % 2 && getchar() > 0);
                while (n) n /= 10;
                for (char *p = argv[0]; *p; p++) s++;
                if (argc < 0) while (s) s--;
                return (int)s;
            }
        """)
        self.assertEqual(
            [(loop["line"], loop["ends"], loop["iterations"]) for loop in rows["main"]["loops"]],
            [(3, True, 10), (4, True, 25000), (5, True, 4999), (6, False, None), (7, True, 10),
             (8, True, None), (9, True, 0)])

    def test_loops_that_may_not_end_are_not_proved_to(self):
        loops = [
            "for (unsigned i = 0; i <= n; i++);",
            "for (g = 0; g < 500; g++) back();",
            "for (int i = 0; i < 500; i++) if (rand()) i--;",
            "for (unsigned char i = 0; big[i]; i++);",
            "for (int x = (int)n; x; x >>= 1);",
            "for (g = 0; g < 500; g++) *p = 0;",
            "for (g = 500; g > 0;) if (rand()) back();",
            "for (g = 500; g > 0; back()) if (g == 9) memset(p, 1, 1);",
            "for (unsigned i = 0; i != n; i++) n++;",
            "for (int i = 0; i < 500;) { int old = i; i += 2; i = old; }",
            "for (int i = 0; i < 500;) if (rand()) i++; else i = 0;",
            "for (unsigned lo = 0, hi = 99; lo <= hi;) {"
            " unsigned mid = (lo + hi) / 2; if (rand()) lo = mid + 1; else hi = mid - 1; }",
        ]
        rows = self.measure("""
            int g, *p = &g; unsigned char big[300];
            static void back(void) { g--; }
            int main(void) {
                unsigned n = (unsigned)mrand48();
                fread(big, 1, sizeof big, stdin);
        """ + "".join(f"if (getchar()) {loop}\n" for loop in loops) + "}")
        self.assertEqual([loop["ends"] for loop in rows["main"]["loops"]], [False] * len(loops))

    def test_the_heap_is_sizes_times_trips_and_calls(self):
        rows = self.measure("""
            void *kept;
            static void one(size_t n) { kept = malloc(n); }
            static void either(void) { if (getchar()) one(10); else one(30); }
            static void many(void) { for (int i = 0; i < 1000; i++) kept = calloc(2, 8); }
            static void lines(void) { while (getchar() > 0) one(1); }
            static void asked(void) { kept = malloc(strtoul(getenv("N"), 0, 10)); }
            static void copy(void) { kept = strdup("abc"); }
            static void all(void) { either(); many(); copy(); }
            int main(void) { all(); lines(); asked(); }
        """)
        heaps = [rows[name]["heap"]["bytes"] for name in ("either", "many", "copy", "all")]
        self.assertEqual(heaps, [30, 16000, 4, 16034])
        causes = [rows[name]["heap"]["cause"] for name in ("lines", "asked", "main")]
        self.assertEqual([(cause["kind"], cause["line"]) for cause in causes[:2]],
                         [("loop", 5), ("size", 6)])
        self.assertIn(causes[2], causes[:2])
        self.assertEqual(rows["copy"]["without_source"], ["strdup"])

    def test_the_stack_follows_the_deepest_calls(self):
        rows = self.measure("""
            void outside(void *);
            static void leaf(void) { char bytes[100]; outside(bytes); }
            static void varying(int n) { char bytes[n]; outside(bytes); leaf(); }
            static void piling(void) { for (char i = 0; i < 5; i++) outside(alloca(10)); }
            int main(void) { varying(getchar() & 63); piling(); }
        """)
        self.assertEqual(rows["leaf"]["stack"], {"bytes": 100, "calls": 1, "own_bytes": 100})
        self.assertEqual(rows["piling"]["stack"]["bytes"], 51)
        self.assertEqual(rows["main"]["stack"]["calls"], 3)
        self.assertIn(rows["main"]["stack"]["bytes"], range(167, 200))
        self.assertTrue(rows["main"]["unknown_code"])

    def test_recursion_has_a_depth_or_a_cycle_to_blame(self):
        rows = self.measure("""
            static int power(int n) { return n ? 2 * power(n - 1) : 1; }
            static int odd(unsigned n);
            static int even(unsigned n) { return n ? odd(n - 1) : 1; }
            static int odd(unsigned n) { return n ? even(n - 1) : 0; }
            int main(void) { return power(4) + even((unsigned)rand()); }
        """)
        self.assertEqual(rows["power"]["recursion"], {"cycle": ["power"], "depth": 5})
        self.assertEqual(rows["odd"]["recursion"], {"cycle": ["odd", "even"], "depth": None})
        self.assertIsNone(rows["main"]["recursion"])
        self.assertEqual(rows["main"]["stack"]["cause"]["kind"], "recursion")
        self.assertEqual(rows["main"]["heap"], {"bytes": 0})
        self.assertIn("even -> odd -> even, unbounded", self.whither("metrics", "a.c").stdout)

    def test_an_argument_that_moves_one_way_bounds_the_stack(self):
        rows = self.measure("""
            static int down(int n) { return n <= 0 ? 0 : 1 + down(n - 1); }
            static int digits(unsigned n) { return n < 10 ? 1 : 1 + digits(n / 10); }
            static int past(unsigned n) { return n ? past(n - 2) : 0; }
            static int both(int n) { return n < 1 || n > 99 ? 0 : both(n - 1) + both(n + 1); }
            int main(void) { int n = getchar(); return down(n) + digits(n) + past(n) + both(n); }
        """)
        self.assertIn(rows["down"]["recursion"]["depth"], range(256, 270))
        self.assertIn(rows["down"]["stack"]["bytes"], range(256 * 4, 270 * 4))
        self.assertIn(rows["digits"]["recursion"]["depth"], range(10, 50))
        self.assertEqual([rows[name]["stack"]["bytes"] for name in ("past", "both")], [None, None])

    def test_what_libraries_and_threads_allocate_counts(self):
        rows = self.measure("""
            #include <pthread.h>
            static void word(void) { char *text; scanf("%ms", &text); }
            static void number(void) { int n; scanf("%d", &n); }
            static void stream(void) { char *text; size_t size; open_memstream(&text, &size); }
            static void *work(void *unused) { return malloc(7); }
            static void start(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); }
            int main(void) { word(); number(); stream(); start(); }
        """)
        heaps = [rows[name]["heap"]["bytes"] for name in ("word", "number", "stream", "start")]
        self.assertEqual(heaps, [None, 0, None, 7])

    def test_callbacks_and_longjmp_repeat_an_allocation(self):
        rows = self.measure("""
            #include <setjmp.h>
            static jmp_buf again;
            void *kept;
            static int order(const void *a, const void *b) { kept = malloc(1); return a < b; }
            static void sort(void) { int v[3] = {0}; qsort(v, 3, sizeof *v, order); }
            static void retry(void) { setjmp(again); kept = malloc(1);
                                      if (getchar()) longjmp(again, 1); }
            int main(void) { sort(); retry(); }
        """)
        self.assertEqual([rows[name]["heap"]["cause"]["kind"] for name in ("sort", "retry")],
                         ["callback", "longjmp"])

    def test_the_options_select_and_refuse(self):
        rows = self.measure("int f(void) { return 1; } int main(void) {}", "--function", "f")
        self.assertEqual(list(rows), ["f"])
        self.assertIn("f at a.c:1, never called", self.whither("metrics", "a.c").stdout)
        self.assertIn("--fast", self.whither("metrics", "--fast", "a.c", status=2).stderr)

    def test_runs_stay_within_the_bounds(self):
        case = ROOT / "tests/cases/wide/loop_shapes.c"
        self.write("short.c", case.read_text().replace("rand() * 3", "rand() % 900").replace(
            "(unsigned)rand(),", "1000 + (unsigned)rand() % 900,"))
        summary = self.json("observe", "short.c", "--run", "4711", "--run", "abc")["summary"]
        self.assertEqual(summary["contradictions"], 0)
        self.assertGreater(summary["bounds_checked"], 8)

    def test_observe_reports_a_breach(self):
        self.write("lies.model", """
            function atoi(text)
                return number(0, 3)
            function malloc(size)
                return new(1)
        """)
        self.write("a.c", """
            #include <stdlib.h>
            void *kept;
            int main(int argc, char **argv) {
                for (int i = atoi(argv[argc - 1]); i > 0; i--)
                    kept = malloc(50);
            }
        """)
        found = self.json("observe", "a.c", "--models", "lies.model", "--run", "9", status=1)
        values = {c["kind"]: c.get("value") for c in found["contradictions"]}
        self.assertEqual((values["trips"], values["heap"]), ("10", "450"))
