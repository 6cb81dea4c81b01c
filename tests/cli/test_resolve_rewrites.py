"""What `resolve` rewrites and what it keeps. Every result is built, run and resolved again."""
import json
import re

from support import CLANG, ProjectTest

HEAD = "#include <stdio.h>\n"


class RewriteTest(ProjectTest):
    def behaviour(self, defines):
        """The outputs for two inputs, and the kinds of warning."""
        built = self.execute(
            CLANG, "-Wall", "-Wextra", "-pthread", *defines, *self.sources, "-o", "program")
        runs = [self.execute("./program", *words).stdout for words in ([], ["a", "b"])]
        return runs, set(re.findall(r"\[-W[\w-]+\]", built.stderr))

    def resolve(self, text, *options, others=None, also=()):
        """Returns the new main.c. `also` are macros under which it must behave the same too."""
        main = self.write("main.c", text)
        main.write_text(HEAD + main.read_text())
        for name, other in (others or {}).items():
            self.write(name, other)
        self.sources = sorted(path.name for path in self.folder.glob("*.c"))
        builds = [[], *([f"-D{name}"] for name in also)]
        before = [self.behaviour(build) for build in builds]
        done = self.whither("resolve", "--in-place", "--format", "json", *options, *self.sources)
        self.summary = json.loads(done.stdout)["summary"]
        new = main.read_text()
        for build, (runs, warnings) in zip(builds, before):
            new_runs, new_warnings = self.behaviour(build)
            self.assertEqual(new_runs, runs, new)
            self.assertLessEqual(new_warnings, warnings, new)
        if not self.summary["cap_hit"] and "#pragma" not in text:
            self.assertEqual(self.whither("resolve", *options, *self.sources).stdout, "", new)
        return new

    def assert_kept(self, **reasons):
        self.assertEqual(
            self.summary["reasons"], {key.replace("_", "-"): n for key, n in reasons.items()})


class TargetTest(RewriteTest):
    def test_getter_and_setter(self):
        new = self.resolve("""
            int g;
            int *get(void) { return &g; }
            void set(int *ptr, int val) { *ptr = val; }
            int main(void) {
                int *ptr = get();
                set(ptr, 10);
                printf("%d\\n", *ptr);
            }""")
        self.assertIn("void set(int val) { g = val; }", new)
        self.assertIn('    get();\n    set(10);\n    printf("%d\\n", g);', new)

    def test_members_rows_and_anonymous_members(self):
        new = self.resolve("""
            struct s { int a; struct { int b[2][3]; }; union { int c; float d; }; } v;
            int main(int argc, char **argv) {
                struct s *p = &v;
                int *q = &v.b[1][2], **r = &q, n = 2;
                p->c = argc; **r = n;
                printf("%d %d\\n", p->c, p->b[1][2]);
                return*q - 2;
            }""")
        self.assertIn("int n = 2;\n    v.c = argc; v.b[1][2] = n;", new)
        self.assertIn("return v.b[1][2] - 2;", new)
        self.assert_kept()

    def test_null_matters_where_only_an_address_is_computed(self):
        new = self.resolve("""
            struct s { int first; } v;
            int main(int argc, char **argv) {
                struct s *p = argc > 1 ? &v : NULL;
                int *q = &p->first;
                printf("%d\\n", q ? *q : -1);
            }""")
        self.assertIn("&p->first", new)
        self.assertIn("q ? v.first : -1", new)

    def test_macro_arguments(self):
        new = self.resolve("""
            #define TWICE(x) ((x) + (x))
            #define ODD(x) (x++, x)
            #define HIDE(x) ({ int g = 5; g + (x); })
            int g = 1, list[2] = {3, 4};
            int main(void) {
                int *p = &g, *q = list;
                printf("%d %d\\n", TWICE(*p), HIDE(*p));
                printf("%d\\n", ODD(*q));
            }""")
        self.assertIn("TWICE(g), HIDE(*p)", new)
        self.assertIn("ODD(*q)", new)

    def test_read_beside_a_call_that_writes_the_target(self):
        self.resolve("""
            int g;
            int next(void) { return ++g; }
            int main(void) { int *p = &g; printf("%d\\n", *p + next()); }""")
        self.assert_kept(open_order=1)

    def test_write_beside_a_call_that_moves_the_pointer(self):
        self.resolve("""
            int a, b, *p = &a;
            int next(void) { p = &b; return 1; }
            int main(void) { *p = next(); printf("%d\\n", a); }""")
        self.assert_kept(open_order=1)

    def test_length_goes_with_its_array_parameter(self):
        new = self.resolve("""
            int list[2];
            static int second(int n, int row[n]) { return row[1]; }
            int main(void) { return second(2, list); }""")
        self.assertIn("second(void) { return list[1]; }", new)

    def test_outer_frame_and_punning(self):
        self.resolve("""
            unsigned word = 7;
            void down(int *outer, int n) {
                int own = n;
                if (n) down(&own, n - 1);
                if (outer) *outer += 1;
                printf("%d\\n", own);
            }
            int main(void) { down(NULL, 2); char *c = (char *)&word; return *c == 1; }""")
        self.assert_kept(other_frame=1, type_differs=1)

    def test_own_frame_of_a_recursion(self):
        new = self.resolve("""
            void down(int n) {
                int row[3] = {n, n + 1, n + 2}, *p = row;
                for (int i = 0; i < n; i++) { down(i); printf("%d\\n", *p++); }
            }
            int main(void) { down(3); }""")
        self.assertIn("row[p_off++]", new)

    def test_no_comparison_with_itself(self):
        self.resolve("int g; int main(void) { int *p = &g, *q = p; *p = 2; return *p != *q; }")
        self.assert_kept(itself=1)

    def test_what_was_unread_before_is_left_alone(self):
        new = self.resolve("int g; int main(void) { int *p = &g, n; return (n = *p) > 0; }")
        self.assertIn("{ int n; return (n = g) > 0; }", new)

    def test_restrict_goes_where_its_object_is_named(self):
        new = self.resolve("""
            #include <string.h>
            int g, h;
            void reset(int *restrict p) { *p = 1; memset(p, 0, sizeof(int)); }
            void other(int *restrict q) { memset(q, 0, sizeof(int)); }
            int main(void) { reset(&g); other(&h); return g; }""")
        self.assertIn("reset(int *p) { g = 1;", new)
        self.assertIn("other(int *restrict q)", new)

    def test_what_loses_its_last_reader(self):
        new = self.resolve("""
            static int a, b;
            static int *both = &a;
            static int never(void) { return 0; }
            static int once(void) { return 1; }
            static int *count(void) { puts("called"); return &b; }
            static void set(int *p) { *p = 2; }
            int main(void) {
                int sink, *out = &sink;
                int (*f)(void) = never;
                f = once; /* stays */
                *out = *both = f();
                set(count());
                printf("%d %d\\n", a, b);
            }""")
        for gone in ("both", "never", "out"):
            self.assertNotIn(gone, new)
        for kept in ("(void)sink;", "(void)p;", "    /* stays */\n"):
            self.assertIn(kept, new)


class VersionTest(RewriteTest):
    SWAP = """
        int a = 1, b = 2, c = 3;
        void swap(int *x, int *y) { int z = *x; *x = *y; *y = z; } /* swaps */
        int main(void) {
            swap(&a, &b); swap(&b, &c); swap(&a, &b); swap(&c, &a);
            printf("%d %d %d\\n", a, b, c);
        }"""

    def test_equal_copies_are_shared(self):
        new = self.resolve(self.SWAP)
        self.assertIn("swap(); swap_duplicate2(); swap(); swap_duplicate3();", new)
        self.assertEqual(new.count("/* swaps */"), 3)

    def test_cap(self):
        self.resolve(self.SWAP, "--max-duplicates", "1")
        self.assertEqual((self.summary["duplicates"], self.summary["cap_hit"]), (1, True))
        self.assert_kept(cap=4)

    def test_recursion(self):
        self.resolve("""
            int a, b;
            static void odd(int *p, int n);
            static void even(int *p, int n) { *p += 2; if (n) odd(p, n - 1); }
            static void odd(int *p, int n) { *p += 1; if (n) even(p, n - 1); }
            static void turn(int *p, int *q, int n) { *p += n; if (n > 0) turn(q, p, n - 1); }
            int main(int argc, char **argv) {
                even(&a, argc); even(&b, argc + 1); turn(&a, &b, argc);
                printf("%d %d\\n", a, b);
            }""")
        self.assertEqual((self.summary["resolved"], self.summary["duplicates"]), (2, 2))

    def test_recursion_along_an_array(self):
        new = self.resolve("""
            int a[5] = {1, 2, 3, 4, 5};
            static int sum(const int *p, int n) { return n ? *p + sum(p + 1, n - 1) : 0; }
            int main(void) { printf("%d\\n", sum(a, 5)); }""")
        self.assertIn("n ? a[p_off] + sum(p_off + 1, n - 1) : 0", new)

    def test_static_local_forbids_a_copy(self):
        self.resolve("""
            int a, b;
            void stamp(int *p) { static int n; *p = ++n; }
            int main(void) { stamp(&a); stamp(&b); printf("%d %d\\n", a, b); }""")
        self.assert_kept(not_copyable=1)

    def test_call_through_a_pointer_keeps_the_original(self):
        new = self.resolve("""
            int a, b;
            void one(int *p) { *p += 1; }
            void two(int *p) { *p += 2; }
            int main(int argc, char **argv) {
                one(&b);
                (argc > 1 ? one : two)(&a);
                printf("%d %d\\n", a, b);
            }""")
        self.assertIn("void one(int *p) { (void)p; a += 1; }", new)
        self.assertIn("one_duplicate2();", new)

    def test_callee_of_an_uncalled_external_stays_general(self):
        self.resolve("""
            int a, b;
            static void set(int *p) { *p = 1; }
            void on_timer(void) { set(&b); }
            int main(void) { set(&a); return b; }""")
        self.assert_kept(inactive_code=1)

    def test_entries_must_include_main(self):
        self.write("main.c", "void step(void) {}\nint main(void) { step(); }")
        self.assertIn("--function", self.whither(
            "resolve", "--entry", "step", "main.c", status=2).stderr)

    def test_prototypes_in_a_header(self):
        self.resolve("""
            #include "add.h"
            int main(void) { add(&left, 1); add(&right, 2); printf("%d %d\\n", left, right); }
            """, others={
            "add.h": "extern int left, right;\nvoid add(int *, int);\n",
            "add.c": '#include "add.h"\nint left, right;\nvoid add(int *p, int n) { *p += n; }\n'})
        self.assertIn("void add(int);\nvoid add_duplicate2(int);\n",
                      (self.folder / "add.h").read_text())

    def test_pragma_limits_the_work(self):
        new = self.resolve("""
            int a, b;
            void set(int *p) { *p = 1; }
            #pragma EMX_TRANSFORMATION PtrResolve
            void chosen(void) { set(&a); }
            int main(void) { int *q = &b; chosen(); set(q); printf("%d %d\\n", a, *q); }""")
        self.assertNotIn("#pragma", new)
        self.assertIn("set_duplicate2();", new)
        self.assertIn('set(q); printf("%d %d\\n", a, *q);', new)


class OffsetTest(RewriteTest):
    def test_plain_char_does_not_become_a_subscript(self):
        new = self.resolve("""
            int list[4] = {1, 2, 3, 4};
            int main(int argc, char **argv) {
                int *p = list;
                char c = argc;
                printf("%d\\n", *(p + c));
            }""")
        self.assertIn("list[(int)c]", new)

    def test_table_search(self):
        new = self.resolve("""
            const int g_table[8] = {1, 4, 6, 8, 10, 12, 14, 16};
            static void search(const int *table, int x, int *res) {
                int i = 0;
                while (x >= *table) { i++; table++; }
                *res = i;
            }
            int main(void) { int idx; search(g_table, 11, &idx); printf("%d\\n", idx); }""")
        self.assertIn("    long table_off = 0;\n    int i = 0;", new)
        self.assertIn("while (x >= g_table[table_off]) { i++; table_off++; }", new)
        self.assert_kept(other_frame=1)

    def test_offsets_cross_calls(self):
        new = self.resolve("""
            int data[6] = {1, 2, 3, 4, 5, 6};
            static int pair(const int *at) { return at[0] * at[1]; }
            int main(int argc, char **argv) {
                for (int i = argc; i < 5; i++) printf("%d\\n", pair(&data[i]));
            }""")
        self.assertIn("pair(long at_off) { return data[at_off] * data[at_off + 1]; }", new)
        self.assertIn("pair(i)", new)

    def test_other_uses_and_mixed_declarations(self):
        new = self.resolve("""
            #include <string.h>
            char text[] = "one two three";
            int main(int argc, char **argv) {
                size_t n = argc + 4;
                char *p = NULL, first = text[0], *q;
                for (p = text; p < text + n; p++) putchar(*p);
                q = p + 1;
                for (char *r = q, *end = text + 12; r != end; r++) putchar(*r);
                printf("%s %c %c %td\\n", p, first, *q++, p - text);
            }""")
        self.assertIn("p_off < (long)n", new)
        self.assertIn("for (long r_off = q_off, end_off = 12; r_off != end_off; r_off++)", new)
        self.assertIn("&text[p_off]", new)
        self.assert_kept()

    def test_rows_are_not_flattened(self):
        self.resolve("""
            int m[2][2] = {{1, 2}, {3, 4}};
            int main(int argc, char **argv) {
                int *p = m[0], *q = m[0];
                for (int i = 0; i < 4; i++) printf("%d %d\\n", p[i], *q++);
            }""")
        self.assertEqual(self.summary["resolved"], 0)


class InactiveCodeTest(RewriteTest):
    def check(self, declarations, statements, kept=1):
        self.resolve(f"""
            int a = 1, b = 2, list[2] = {{3, 4}}, *p = &a;
            {declarations}
            int main(void) {{
                {statements}
                printf("%d\\n", *p);
            }}""", also=["OTHER"])
        self.assert_kept(inactive_code=kept)

    def test_through_another_pointer(self):
        self.check("int **h = &p;", "(void)h;\n#ifdef OTHER\n*h = &b;\n#endif")

    def test_through_a_call(self):
        self.check("void aim(void) { p = &b; }", "\n#ifdef OTHER\naim();\n#endif")

    def test_active_code_that_may_be_left_out(self):
        self.check("", "\n#ifndef OTHER\np = &b;\n#endif")

    def test_call_at_another_time(self):
        self.check('void show(void) { printf("%d\\n", *p); }',
                   "show(); p = &b;\n#ifdef OTHER\nshow();\n#endif")

    def test_through_a_macro(self):
        self.check("\n#ifdef OTHER\n#define N 1\n#else\n#define N 0\n#endif", "p = list + N;")

    def test_through_a_condition(self):
        self.check("", "int on = 0;\n#ifdef OTHER\non = 1;\n#endif\nif (on) p = &b;")

    def test_through_a_constant_condition(self):
        self.check("\n#ifdef OTHER\n#define ON 1\n#else\n#define ON 0\n#endif", "if (ON) p = &b;")


class LineNumberTest(RewriteTest):
    def test_uses_below_removed_and_added_lines(self):
        new = self.resolve("""
            #define SHOW(x) printf("%d %d\\n", __LINE__, x)
            int g, h, list[40];
            static void bump(int *p) { ++*p; }
            static int builtin(int *p) { return *p + __builtin_LINE(); }
            int main(int argc, char **argv) {
                int *p = &g;
                bump(p); bump(&h);
                SHOW(*p);
                int *q = list, n = 2; SHOW(*q++ + n);
                int *r = &h;
            #ifdef OTHER
                SHOW(1);
            #else
                SHOW(2);
            #endif
                SHOW(builtin(&g) + builtin(&h));
                int *s = &h;
                /* A comment
                   that ends here. */ SHOW(*r + *s);
                q[__LINE__] = 1;
                SHOW(q
                     [1]);
                for (int i = 0; i < 40; i++) printf("%d", list[i]);
            }""", also=["OTHER"])
        self.assertIn("#line 9\n    SHOW(g);", new)

    def test_numbers_follow_the_authors_directive(self):
        new = self.resolve("""
            int g;
            #line 500
            int main(void) {
                int *p = &g;
                printf("%d %d\\n", *p, __LINE__);
            }""")
        self.assertIn("#line 502\n", new)

    def test_assert_alone_needs_no_directive(self):
        new = self.resolve("""
            #include <assert.h>
            int g;
            int main(void) {
                int *p = &g;
                *p = 1;
                assert(g);
            }""")
        self.assertIn("g = 1;", new)
        self.assertNotIn("#line", new)


class SideEffectOfEditTest(RewriteTest):
    def test_counter_is_neither_dropped_nor_repeated(self):
        new = self.resolve("""
            int g, h, list[4];
            int main(int argc, char **argv) {
                int *p = &list[__COUNTER__];
                int *q = argc > 1 ? &g : &h;
                *q = __COUNTER__;
                printf("%d %d\\n", *p, __COUNTER__);
            }""", "--dispatch")
        self.assertIn("list[0], __COUNTER__", new)

    def test_local_typedef_and_marked_result_stay_used(self):
        new = self.resolve("""
            int g, h;
            __attribute__((warn_unused_result)) int *get(void) { return &h; }
            int main(void) {
                typedef int *Pointer;
                Pointer p = &g;
                int *q = get();
                *p = *q;
            }""")
        self.assertIn("g = h;", new)

    def test_compound_operands_do_not_meet_themselves(self):
        self.resolve("""
            struct s { int v[2]; } s;
            int g, list[4];
            int main(int argc, char **argv) {
                struct s *p = &s;
                int *q = &g, *r = list;
                printf("%d %d %d\\n", p->v[0] == s.v[0], *q + 1 == g + 1, r[argc] == list[argc]);
            }""")
        self.assert_kept(itself=3)

    def test_dispatch_guards_nothing_else_on_its_line(self):
        new = self.resolve("""
            int g, h;
            int main(int argc, char **argv) {
                int *p = argc > 1 ? &g : &h;
                *p = 2; printf("%d\\n", g);
            }""", "--dispatch")
        self.assertNotIn("else", new)


class NamingTest(RewriteTest):
    USER = """
        int *where(void);
        void show(void);
        int main(void) { int *p = where(); *p += 2; show(); }"""
    OWNER = {"meter.c": HEAD + """static int count = 1;
        int *where(void) { return &count; }
        void show(void) { printf("%d\\n", count); }"""}
    LOCAL = """
        static void fill(int *out, int n) { *out += n; }
        int main(void) {
            for (int i = 0; i < 2; i++) {
                int other = 5, sum = i;
                fill(&sum, other);
                printf("%d\\n", sum);
            }
        }"""

    def test_static_is_exported(self):
        new = self.resolve(self.USER, others=self.OWNER)
        self.assertIn("extern int meter_count;", new)
        self.assertIn("\nint meter_count = 1;", (self.folder / "meter.c").read_text())

    def test_local_is_promoted(self):
        new = self.resolve(self.LOCAL, "--promote-locals")
        self.assertIn("static int main_sum;", new)
        self.assertIn("int other = 5;\n        main_sum = i;", new)
        self.assert_kept()

    def test_dispatch(self):
        new = self.resolve("""
            struct s { int n; } a, b;
            int up(int n) { return n + 1; }
            int down(int n) { return n - 1; }
            int main(int argc, char **argv) {
                struct s *p = argc > 1 ? &a : &b;
                int (*f)(int) = argc > 1 ? up : down;
                p->n += argc;
                printf("%d %d %d\\n", a.n, b.n, f(p->n));
            }""", "--dispatch")
        self.assertRegex(new, r"if \(p == &(\w)\) \1.n \+= argc;\n    else \w.n \+= argc;")
        self.assert_kept()


class HiddenUseTest(RewriteTest):
    def test_function_with_a_second_name_keeps_its_signature(self):
        for second in ('__attribute__((alias("f")))', '__attribute__((weak, alias("f")))',
                       '__asm__("f")', "LABEL(f)"):
            with self.subTest(second):
                new = self.resolve("""
                    #define LABEL(name) __asm__(#name)
                    int a = 1;
                    int f(int *p, int k) { return *p + k; }
                    int g(int *p, int k) SECOND;
                    int main(void) { printf("%d %d\\n", f(&a, 1), g(&a, 2)); }
                    """.replace("SECOND", second))
                self.assertIn("int f(int *p, int k)", new)

    def test_aliased_static_stays(self):
        new = self.resolve("""
            int a = 1;
            static int *p;
            extern int *q __attribute__((alias("p")));
            int main(void) { p = &a; printf("%d %d\\n", *p, q == &a); }""")
        self.assertIn('p = &a; printf("%d %d\\n", a,', new)

    def test_open_order_beyond_the_nearest_call(self):
        self.resolve("""
            int a = 1, b = 2, *p = &a, *q = &a;
            static int move_p(void) { p = &b; return 0; }
            static int move_q(void) { q = &b; return 0; }
            static int id(int x) { return x; }
            static int use(int *r, int y) { return *r + y; }
            int main(void) {
                printf("%d %d\\n", id(*p), move_p());
                printf("%d\\n", use(q, move_q()));
            }""")
        self.assert_kept(open_order=2)

    def test_inactive_declaration_would_capture_the_name(self):
        self.resolve("""
            int a = 1;
            int main(void) {
                int *p = &a;
            #ifdef X
                int a = 7;
                printf("%d\\n", a);
            #endif
                printf("%d\\n", *p);
            }""", also=["X"])
        self.assert_kept(inactive_code=1)

    def test_dispatch_repeats_no_block_and_no_dispatch(self):
        new = self.resolve("""
            static int up(int x) { return x + 1; }
            static int down(int x) { return x - 1; }
            int main(void) {
                for (int i = 0; i < 4; i++) {
                    int (*f)(int) = i & 1 ? up : down;
                    printf("%d\\n", f(({ static int n; ++n; })));
                    printf("%d\\n", f(f(f(i))));
                }
            }""", "--dispatch")
        self.assertEqual(new.count("f == "), 1)
        self.assert_kept(several_targets=3)
