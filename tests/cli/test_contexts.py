"""What flow and context sensitivity prove, seen through `whither ask`."""
from asking import INT, AskTest


class Contexts(AskTest):
    def test_identity_in_both_orders(self):
        for calls in ("x = id(0), y = id(1)", "y = id(1), x = id(0)"):
            self.program(f"""
                int id(int i) {{ return i; }}
                int main(void) {{
                    int {calls};
                    return x / y; /*here*/
                }}
            """)
            self.expect("range", {"x": [0, 1], "y": [0, 1]}, options="--context none")
            for options in ("--context 1", "--context full", ""):
                self.expect("range", {"x": [0, 0], "y": [1, 1]}, options=options)

    def test_a_chain_needs_its_depth(self):
        self.program("""
            int one(int i) { return i; }
            int two(int i) { return one(i); }
            int three(int i) { return two(i); }
            int main(void) {
                int y = three(1), x = three(0);
                return x / y; /*here*/
            }
        """)
        self.expect("range", {"x": [0, 1], "y": [0, 1]}, options="--context 2")
        self.expect("range", {"x": [0, 0], "y": [1, 1]}, options="--context 3")

    def test_both_branches_give_42(self):
        self.program("""
            #include <stdio.h>
            int p(int x) { return x * x; }
            int main(void) {
                int z;
                if (getchar() == 'a')
                    z = p(6) + 6;
                else
                    z = p(-7) - 7;
            } /*here*/
        """)
        self.assertEqual(self.range("z"), [42, 42])
        self.assertNotEqual(self.range("z", options="--context none"), [42, 42])

    def test_equal_answers_are_grouped(self):
        self.program("""
            void probe(int x) {}
            void inner(int x) {
                probe(x & 1); /*here*/
            }
            void outer(int x) { inner(x); }
            int main(void) {
                outer(1);
                inner(2); inner(3);
            }
        """)
        self.assertIn("    via a.c:5 via a.c:7\n    via a.c:8:15\n        x & 1  1\n"
                      "    via a.c:8:5\n        x & 1  0\n",
                      self.text("x & 1", options="--by-context"))
        answer, = self.json("ask", "a.c", "--call", "probe", "--by-context")["answers"]
        self.assertEqual(answer["values"][0]["range"], [0, 1])
        self.assertEqual([([[site["line"] for site in call["via"]] for call in group["calls"]],
                           group["values"][0]["constant"]) for group in answer["contexts"]],
                         [([[5, 7], [8]], 1), ([[8]], 0)])

    def doubling_tree(self, left, right):
        levels = [f"long f{i}(long x) {{ return f{i - 1}({left}) | f{i - 1}({right}); }}"
                  for i in range(1, 41)]
        self.program("\n".join(["long f0(long x) {", "return x; /*here*/", "}", *levels,
                                "int main(void) { return f40(1); }"]))
        return self.json("ask", *self.words(["x"], "here", "--context full --by-context"))

    def test_a_doubling_tree_with_equal_arguments_stays_exact(self):
        result = self.doubling_tree("x", "x")
        group, = result["answers"][0]["contexts"]
        self.assertEqual((group["values"][0]["range"], group["more_calls"]), ([1, 1], True))
        self.assertEqual(len(group["calls"][0]["via"]), 41)
        self.assertEqual(result["assumptions"], [])

    def test_a_doubling_tree_with_differing_arguments_is_downgraded(self):
        result = self.doubling_tree("2 * x", "2 * x + 1")
        low, high = result["answers"][0]["values"][0]["range"]
        self.assertTrue(low <= 2**40 and 2**41 - 1 <= high)
        self.assertTrue(result["answers"][0]["contexts"][-1]["rest"])
        self.assertIn("contexts-merged", [item["kind"] for item in result["assumptions"]])

    def test_recursion_is_folded(self):
        self.program("""
            int down(int n) {
                if (n <= 0)
                    return 7;
                return down(n - 1); /*here*/
            }
            int main(void) {
                int r = down(1000);
                return r; /*end*/
            }
        """)
        self.assertEqual(self.range("n", options="--context full"), [1, 1000])
        self.assertEqual(self.range("r", at="end", options="--context full"), [7, 7])
        self.assertIn("via ...", self.text("n", options="--by-context"))

    def test_the_heap_is_cloned(self):
        self.program("""
            #include <stdlib.h>
            int *box(int v) {
                int *p = malloc(sizeof *p);
                if (!p) abort();
                *p = v;
                return p;
            }
            int main(void) {
                int *a = box(1), *b = box(2);
                *a = 3;
                return *a + *b; /*here*/
            }
        """)
        self.expect("constant", {"*a": 3, "*b": 2})
        self.assertEqual(self.ask("a", "b")["alias"], "no")


class Flow(AskTest):
    def test_an_endless_counter_converges(self):
        self.program("""
            int main(void) {
                int b = 1;
                while (1) { /*head*/
                    b = b + 1; /*here*/
                }
            }
        """)
        for at in ("head", "here"):
            low, high = self.range("b", at=at)
            self.assertTrue(low <= 1 and high == INT[1], (low, high))

    def test_a_constant_through_an_endless_loop(self):
        self.program("""
            int main(int x, char **words) {
                int y, z = 3;
                while (1) {
                    if (x == 1) y = 7; else y = z + 4;
                    x = y; /*here*/
                }
            }
        """)
        self.assertEqual(self.range("y"), [7, 7])

    def test_the_questions_about_a_factorial(self):
        self.program("""
            #include <stdlib.h>
            int foo(int *p, int (*x)()) {
                int f, *q;
                if (*p == 0) { f = 1; }
                else {
                    q = malloc(sizeof *q);
                    if (!q) abort();
                    *q = *p - 1;
                    f = *p * x(q, x); /*here*/
                }
                return f; /*end*/
            }
            int main(void) { int n = 5; return foo(&n, foo); }
        """)
        p, x = self.ask("p", "x")["values"]
        self.assertEqual((p["null"], x["targets"], x["read_later"]), ("never", ["foo"], "maybe"))
        self.assertEqual({name.split()[0] for name in p["targets"]}, {"main::n", "malloc"})
        self.expect("initialized", {"f": "always", "q": "maybe"}, at="end")
        self.expect("read_later", {"x": "never"}, at="end")

    def test_updates_are_strong_only_through_one_target(self):
        self.program("""
            int a, b, c, *g;
            int main(int n, char **words) {
                int *p = &a, *q = n > 1 ? &b : &c;
                g = &a; g = &b;
                *p = 1; *p = 2;
                *q = 5;
                return 0; /*here*/
            }
        """)
        self.expect("range", {"a": [2, 2], "b": [0, 5], "c": [0, 5]})
        self.expect("targets", {"g": ["b"]})

    def test_branches_refine(self):
        self.program("""
            #include <stdlib.h>
            int g;
            int main(void) {
                int n = rand(), *p = malloc(4);
                g = rand();
                if (n > 3 && n < 10 && p && g == 8)
                    return 1; /*here*/
            }
        """)
        self.expect("range", {"n": [4, 9], "g": [8, 8]})
        self.expect("null", {"p": "never"})

    def test_dead_branches_prune_callees(self):
        self.program("""
            int debug;
            int slow(void) { return 1; } /*slow*/
            int fast(void) { return 2; }
            int main(void) {
                int (*run)(void) = fast;
                if (debug)
                    run = slow; /*dead*/
                return run(); /*here*/
            }
        """)
        self.expect("targets", {"run": ["fast"]})
        self.assertEqual([self.ask(at=at)["reachable"] for at in ("slow", "dead")], [False, False])
        self.assertTrue(self.ask(at="slow", options="--fast")["reachable"])

    def test_thresholds_narrowing_and_unrolling(self):
        self.program("""
            #include <stdlib.h>
            int main(int n, char **words) {
                int ring = 0, i = 0, sum = 0, squares[4];
                while (rand())
                    if (ring != 500) ring++;
                while (i < 1000) /*head*/
                    i += 3;
                for (int k = 0; k < 4; k++)
                    sum += squares[k] = k * k;
                return ring + i + sum; /*here*/
            }
        """)
        self.assertEqual(self.range("i", at="head"), [0, 1002])
        self.expect("range", {"ring": [0, 500], "i": [1002, 1002], "sum": [14, 14],
                              "squares[3]": [9, 9]})

    def test_threads_and_handlers_may_write_at_any_time(self):
        self.program("""
            #include <pthread.h>
            #include <signal.h>
            int by_thread, by_handler, own;
            void *work(void *unused) { by_thread = 9; return 0; }
            void handle(int number) { by_handler = 9; }
            int main(void) {
                pthread_t thread;
                signal(SIGINT, handle);
                pthread_create(&thread, 0, work, 0);
                by_thread = by_handler = own = 1;
                return 0; /*here*/
            }
        """)
        for low, high in self.column("range", "by_thread", "by_handler"):
            self.assertTrue(low <= 1 and 9 <= high)
        self.assertEqual(self.range("own"), [1, 1])

    def test_a_loop_variable_is_known_by_its_test(self):
        self.program("""
            int sink;
            int main(void) {
                for (int i = 0; i < 500; i++)
                    sink = i; /*here*/
            }
        """)
        self.assertEqual(self.range("i"), [0, 499])

    def test_a_ring_index_that_a_callee_wraps(self):
        self.program("""
            #include <stdio.h>
            struct ring { unsigned head; } ring;
            static void advance(struct ring *r) { if (++r->head == 16) r->head = 0; }
            int main(void) {
                while (getchar() != EOF)
                    advance(&ring);
                return 0; /*here*/
            }
        """)
        self.assertEqual(self.range("ring.head"), [0, 15])

    def test_success_is_kept_apart_from_failure(self):
        self.program("""
            #include <stdlib.h>
            struct box { int size; };
            static int open_box(struct box **result) {
                struct box *box = malloc(sizeof *box);
                if (!box)
                    return -1;
                box->size = 3;
                *result = box;
                return 0;
            }
            int main(void) {
                for (int i = 0; i < 20; i++) {
                    struct box *box;
                    if (open_box(&box) != 0)
                        return 1;
                    free(box); /*here*/
                }
            }
        """)
        self.expect("range", {"box->size": [3, 3]})
        self.expect("initialized", {"box": "always"})

    def test_a_magnitude_is_not_negative(self):
        self.program("""
            #include <stdlib.h>
            int main(int argc, char **argv) {
                int distance = abs(argc % 7 - 3);
                return distance; /*here*/
            }
        """)
        self.assertEqual(self.range("distance"), [0, 3])

    def test_hardware_may_fill_a_buffer_that_it_was_given(self):
        self.program("""
            #define REGISTER(address) (*(volatile unsigned *)(address))
            static unsigned char received[4];
            int main(void) {
                received[0] = 7;
                REGISTER(0x40020000) = (unsigned)received;
                while (!REGISTER(0x40020004)) {}
                return received[0]; /*here*/
            }
        """)
        self.assertEqual(self.range("received[0]", options="-- --target=arm-none-eabi"), [0, 255])
