"""`whither ask --at`: expressions, scopes, lines, and each kind of answer."""
from asking import INT, AskTest


class Expressions(AskTest):
    def setUp(self):
        super().setUp()
        self.program("""
            struct node { int v; struct node *next; unsigned low : 3; int wide : 12;
                          union { short half; char byte; }; int row[2]; };
            int table[2][3] = {{1, 2, 3}, {4, 5, 6}}, *unused = &table[1][1];
            int main(int n, char **words) {
                struct node b = {2, 0, 5, -300, {9}, {7, 8}}, a = {1, &b}, *p = &a;
                int i = 1, minus = -7;
                unsigned big = 4000000000;
                unsigned char small = 200;
                void *any = p;
                return 0; /*here*/
            }
        """)

    def test_members_elements_and_pointers(self):
        self.expect("constant", {
            "a.v": 1, "p->next->v": 2, "(*p).v": 1, "p->next->row[i]": 8, "table[i][i + 1]": 6,
            "b.low": 5, "b.wide": -300, "b.half": 9, "*&i": 1, "(&b)->v": 2, "**table": 1,
            "*(b.row + 1)": 8, "i[b.row]": 8, "*unused": 5, "unused[-1]": 4, "*(unused - 1)": 4,
        })
        self.expect("targets", {"p": ["main::a"], "&i": ["main::i"], "&b.row[1]":
                                ["main::b.row[1]"], "unused": ["table[1][1]"], "b.next": []})

    def test_arithmetic_converts_as_c_does(self):
        self.expect("constant", {
            "1 + 2 * 3 - 4": 3, "(1 + 2) * 3": 9, "minus / 2": -3, "minus % 2": -1,
            "minus / 2u": 2147483644, "small + small": 400, "big + big": 3705032704,
            "big + 0LL + big": 8000000000, "minus >> 1": -4, "big >> 31": 1, "~small": -201,
            "-1u": 2**32 - 1, "0xffffffff + 1": 0, "4294967295 + 1": 2**32, "010 | 1 << 1": 10,
            "b.low - 6": -1, "6 & 3 ^ 1": 3, "~0u": 2**32 - 1,
        })

    def test_what_no_run_can_evaluate(self):
        self.expect("fails", {"b.next->v": True, "i / 0": True, "b.next->v + 1": True, "i": None})

    def test_mistakes_are_named(self):
        for expression, message in {
            "nope": "no variable 'nope' is in scope", "a.nxt": "struct node has no member 'nxt'",
            "p.v": "use '->'", "i.v": "no struct", "*i": "only a pointer", "*any": "what type",
            "a.": "expected a member's name at the end", "(i": "expected ')'", "": "expected",
            "i++": "before '++'", "i = 1": "before '= 1'", "table[0": "expected ']'",
            "&1": "'&' needs", "&b.low": "bit-field", "p * 2": "arithmetic needs",
            "1" * 30: "64 bits", "(" * 5000: "at most",
        }.items():
            with self.subTest(expression[:20]):
                self.assertIn(message, self.text(expression, status=2))

    def test_the_base_analysis_answers_vaguely(self):
        p, v = self.ask("p->next", "a.v", options="--fast --by-context")["values"]
        self.assertEqual((p["targets"], p["null"], v["range"]), (["main::b"], "maybe", INT))


class Lines(AskTest):
    def test_inner_names_hide_outer_ones(self):
        self.program("""
            int x = 1;
            int main(void) {
                int y = x; /*global*/
                int x = 2;
                {
                    y += x; /*before*/
                    int x = 3;
                    y += x; /*inner*/
                }
                {
                    static int x = 4;
                    y += x; /*static*/
                }
                return y; /*after*/
            }
        """)
        marks = ["global", "before", "inner", "static", "after"]
        self.assertEqual([self.range("x", at=at)[0] for at in marks], [1, 2, 3, 4, 2])
        self.assertEqual([(v["expr"], v["constant"]) for v in self.ask(at="inner")["values"]],
                         [("y", 3), ("x", 3)])

    def test_a_line_without_code_names_the_nearest(self):
        self.program("""
            int main(void) {
                int x = 1;

                /*here*/
                return x;
            }
        """)
        self.assertIn("a.c:4 has no code that can run; the nearest line with some is 5",
                      self.text(status=2))

    def test_parameters_are_set_on_the_first_line(self):
        self.program("""
            struct pair { long a, b; };
            long f(int x, _Bool b, struct pair s) { return *&x + b + s.b; } /*here*/
            int main(void) { return f(3, 1, (struct pair){4, 5}); }
        """)
        self.expect("constant", {"x": 3, "b": 1, "s.b": 5})

    def test_a_closing_brace_still_has_its_variables(self):
        self.program("""
            void set(int *p) { *p = 6; }
            int main(void) {
                int x;
                set(&x);
            } /*here*/
        """)
        self.assertEqual(self.range("x"), [6, 6])

    def test_each_copy_of_a_header_function_answers(self):
        self.write("h.h", "static inline int twice(int x) {\n    return 2 * x;\n}\n")
        self.write("a.c", '#include "h.h"\nint b(void);\nint main(void) { return twice(1) + b(); }')
        self.write("b.c", '#include "h.h"\nint b(void) { return twice(5); }')
        answers = self.json("ask", "a.c", "b.c", "--at", "h.h:2", "--expr", "x")["answers"]
        self.assertEqual([answer["values"][0]["constant"] for answer in answers], [1, 5])


class Answers(AskTest):
    def test_a_bit_field_is_not_set_by_its_neighbour(self):
        self.program("""
            struct flags { unsigned a : 1, b : 1; } global;
            int main(int n, char **words) {
                struct flags half, whole = {0};
                half.a = whole.a = 1;
                global.a = n;
                return half.b + whole.b; /*here*/
            }
        """)
        self.expect("initialized", {"half.b": "maybe", "whole.b": "always", "global.a": "always"})

    def test_aggregates_of_one_scalar(self):
        self.program("""
            int main(void) {
                int k[1], deep[1][1];
                struct { int a; } s;
                struct { struct { int *to; } in[1]; } nest;
                union { int i; float f; } pun;
                static int g = 6;
                k[0] = 3, s.a = 4, deep[0][0] = 5, nest.in[0].to = &g, pun.f = 1;
                return k[0] + s.a + deep[0][0] + *nest.in[0].to; /*here*/
            }
        """)
        self.expect("constant", {"k[0]": 3, "*k": 3, "0[k]": 3, "s.a": 4, "(&s)->a": 4,
                                 "*&s.a": 4, "deep[0][0]": 5, "*nest.in[0].to": 6})
        self.expect("targets", {"k": ["main::k"], "&k": ["main::k"], "&k[0]": ["main::k"]})
        low, high = self.range("pun.i")
        self.assertTrue(low <= 0x3F800000 <= high)
        listed = {value["expr"]: value.get("constant") for value in self.ask()["values"]}
        self.assertEqual((listed["k[0]"], listed["s.a"]), (3, 4))

    def test_numbers_null_and_initialisation(self):
        self.program("""
            #include <stdlib.h>
            int main(int n, char **words) {
                int never, perhaps, *fresh = malloc(sizeof *fresh), *none = 0, *sure = &n;
                int odd = (n & 7) * 4 + 1, sign = n > 3 ? -2 : 5;
                unsigned high = n > 3 ? 3000000000u : 7;
                double ratio = n > 3 ? 0.5 : 2;
                if (n > 2)
                    perhaps = 1;
                return 0; /*here*/
            }
        """)
        self.expect("initialized", {"never": "never", "perhaps": "maybe", "odd": "always",
                                    "*fresh": "never"})
        self.expect("null", {"fresh": "maybe", "none": "always", "sure": "never"})
        odd, sign, high, ratio = self.ask("odd", "sign", "high", "ratio")["values"]
        self.assertEqual((odd["range"], odd["sign"], odd["congruence"]),
                         ([1, 29], "positive", {"modulus": 4, "remainder": 1}))
        self.assertEqual((sign["range"], sign["nonzero"]), ([-2, 5], True))
        self.assertEqual(high["range"], [7, 3000000000])
        self.assertEqual((ratio["float_range"], ratio["nan"]), ([0.5, 2], False))
        self.assertIn("    odd    1 to 29 in steps of 4  (never read again)\n"
                      "    fresh  malloc at a.c:3\n"
                      "           (may be null, never read again)\n", self.text("odd", "fresh"))

    def test_each_trip_of_a_loop_has_its_own_variables_and_blocks(self):
        self.program("""
            #include <stdlib.h>
            int main(int n, char **words) {
                int *old = 0, *new = calloc(1, 4);
                for (int i = 0; i < n && new; i++) {
                    int fresh;
                    *new = 1;
                    old = new;
                    if (!(new = calloc(1, 4))) abort();
                    fresh = i; /*here*/
                }
            }
        """)
        self.expect("initialized", {"fresh": "never", "i": "always"})
        self.assertNotEqual(self.ask("old", "new")["alias"], "must")
        (old_low, old_high), (new_low, new_high) = self.column("range", "*old", "*new")
        self.assertTrue(old_low <= 1 <= old_high and new_low <= 0 <= new_high)

    def test_aliases_and_disjoint_structures(self):
        self.program("""
            #include <stdlib.h>
            struct node { struct node *next; };
            struct node *push(struct node *next) {
                struct node *node = malloc(sizeof *node);
                if (!node) abort();
                node->next = next;
                return node;
            }
            int main(int n, char **words) {
                struct node *a = push(push(0)), *b = push(push(0)), *c = push(a->next);
                struct node *either = n > 1 ? a : b;
                return 0; /*here*/
            }
        """)
        for pair, expected in {
            ("a", "b"): ("no", True), ("a", "c"): ("no", False), ("a", "either"): ("may", False),
            ("a->next", "c->next"): ("must", False), ("&a", "b"): ("no", False),
        }.items():
            answer = self.ask(*pair)
            self.assertEqual((answer["alias"], answer["disjoint"]), expected, pair)


class ReadLater(AskTest):
    def read(self, read, unread, **how):
        expected = dict.fromkeys(read.split(), "maybe") | dict.fromkeys(unread.split(), "never")
        self.expect("read_later", expected, **how)

    def test_variables(self):
        self.program("""
            int main(int n, char **words) {
                int sum = 0, replaced = 1, dead = 2, off = 0, guarded = n, carried = 0;
                for (int i = 0; i < n; i++) {
                    int fresh = i * 2;
                    sum += fresh + carried;
                    carried = i;
                    dead = 3; /*here*/
                }
                replaced = 5;
                return sum + replaced + (off ? guarded : 0);
            }
        """)
        self.read("sum n i carried off", "replaced dead fresh guarded words")

    def test_memory_in_callees_callers_and_libraries(self):
        self.program("""
            #include <stdio.h>
            #include <stdlib.h>
            struct { int a, b; } s;
            int earlier, by_callee, by_caller, replaced, at_exit, in_destructor, total;
            char printed[4] = "ab";
            void callee(void) { total += by_callee + s.b; }
            void finish(void) { total += at_exit; }
            __attribute__((destructor)) void last(void) { total += in_destructor; }
            void f(int *kept, int *dropped) {
                int local[2] = {earlier, 2};
                callee(); /*here*/
                replaced = local[1];
                puts(printed);
            }
            int main(void) {
                int kept = 1, dropped = 2;
                atexit(finish);
                f(&kept, &dropped);
                return kept + by_caller + replaced;
            }
        """)
        self.read("by_callee by_caller at_exit in_destructor s.b s printed[0] *kept local[1]",
                  "earlier replaced s.a *dropped local[0]")

    def test_control_that_comes_back(self):
        self.program("""
            #include <setjmp.h>
            #include <stdlib.h>
            jmp_buf back;
            int after_jump, compared, items[3];
            int compare(const void *a, const void *b) {
                int old = compared;
                compared = 1;
                return old; /*callback*/
            }
            void leave(void) {
                longjmp(back, 1); /*here*/
            }
            int main(void) {
                if (setjmp(back))
                    return after_jump;
                qsort(items, 3, sizeof *items, compare);
                leave();
            }
        """)
        self.read("after_jump", "")
        self.read("compared", "", at="callback")

    def test_threads_and_unknown_code(self):
        self.program("""
            #include <pthread.h>
            void keep(int *);
            int watched, result;
            void *work(void *unused) {
                result = watched;
                for (;;) {} /*thread*/
            }
            int main(void) {
                pthread_t thread;
                int given = 0;
                keep(&given);
                pthread_create(&thread, 0, work, 0);
                return result; /*here*/
            }
        """)
        self.read("watched given", "")
        self.read("result", "", at="thread")
