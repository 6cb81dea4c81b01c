"""`whither ask --call`: reachability, aliasing, targets and ranges of arguments."""
from support import ProjectTest


class Calls(ProjectTest):
    def answers(self, text, *names):
        self.write("a.c", text)
        calls = [word for name in names for word in ("--call", name)]
        return self.json("ask", *calls, "a.c")["answers"]

    def test_the_first_two_pointers_are_compared(self):
        answers = self.answers("""
            void probe(int n, int *p, int *q) {}
            int a, b;
            void never(void) { probe(0, &a, &a); }
            int main(int n, char **words) {
                int *p = n ? &a : &b;
                probe(1, &a, &b);
                probe(2, p, &b);
                probe(3, p, p);
            }
        """, "probe")
        self.assertEqual([(a["file"], a["line"], a["reachable"], a["alias"]) for a in answers], [
            ("a.c", 3, False, None), ("a.c", 6, True, "no"),
            ("a.c", 7, True, "may"), ("a.c", 8, True, "must"),
        ])
        self.assertCountEqual(answers[2]["values"][1]["targets"], ["a", "b"])
        text = self.whither("ask", "--call", "probe", "a.c").stdout
        self.assertIn("never reached", text)
        self.assertIn("a.c:7 in main: probe(2, p, &b);\n    argument 1  2\n"
                      "    p           a, b\n                (never null)\n"
                      "    &b          b\n                (never null)\n"
                      "    alias       may\n", text)

    def test_expressions_may_be_asked_at_each_call(self):
        self.write("a.c", "int g; void f(void) {}\nint main(void) { g = 1; f();\ng = 2; f(); }")
        answers = self.json("ask", "a.c", "--call", "f", "--expr", "g")["answers"]
        self.assertEqual([answer["values"][0]["range"] for answer in answers], [[1, 1], [2, 2]])

    def test_ranges_follow_the_parameters_types(self):
        known, unknown = self.answers("""
            void probe(int a, unsigned b, unsigned char c, _Bool d, unsigned long long e) {}
            volatile long long v;
            int main(void) {
                probe(-5, -1, 200, 1, -1);
                probe(v, v, v, v, v);
            }
        """, "probe")
        *exact, (low, high) = [value["range"] for value in known["values"]]
        self.assertEqual(exact, [[-5, -5], [2**32 - 1, 2**32 - 1], [200, 200], [1, 1]])
        self.assertTrue(2**63 < low <= 2**64 - 1 <= high)
        self.assertEqual([value["range"] for value in unknown["values"]],
                         [[-2**31, 2**31 - 1], [0, 2**32 - 1], [0, 255], [0, 1], [0, 2**64]])
        self.assertIsNone(known["alias"])

    def test_several_names_and_calls_through_pointers(self):
        answers = self.answers("""
            void one(void) {} void two(void) {} void other(void) {}
            int main(void) {
                void (*call)(void) = two;
                one();
                other();
                call();
            }
        """, "one", "two", "absent")
        self.assertEqual([(a["line"], a["call"]) for a in answers], [(4, "one"), (6, "two")])

    def test_a_name_that_the_program_lacks(self):
        self.write("a.c", "int main(void) {}")
        self.assertIn("'prbe'", self.whither("ask", "--call", "prbe", "a.c", status=2).stderr)
