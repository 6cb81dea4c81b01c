"""How `check` lists, selects and suppresses findings."""
import re

from support import ProjectTest

FAULTS = """
    #include <stdlib.h>
    int share(int total, int parts) { return total / parts; }
    void fill(void) {
        int *cell = malloc(sizeof *cell);
        *cell = 1;
        free(cell);
    }
    int main(int argc, char **argv) {
        fill();
        if (argc > 3)
            return share(10, 0);
        return share(10, 2);
    }
"""
DIVIDE = "int divide(int n) {\n%s\n}\nint main(void) { return divide(0); }\n"


def places(result):
    return [(found["line"], found["kind"], found["verdict"]) for found in result["findings"]]


class ListingTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("main.c", FAULTS)

    def test_text_reads_like_a_compilers(self):
        text = self.whither("check", "main.c", status=1).stdout
        self.assertRegex(text, r"(?m)^main.c:2:48: error: .* \[certain division-by-zero\]\n"
                               r"    2 \| int share.*\n      \| {48}\^\n"
                               r" +in share, called by main at main.c:11\n")
        self.assertRegex(text, r"(?m)^main.c:5:11: warning: .* \[possible null-dereference\]$")
        self.assertRegex(text, r"(?m)^ +1\. main.c:4:\d+: .*malloc")
        self.assertRegex(text, r"(?m)^2 findings; 1 with the same cause\.")
        self.assertNotIn("\033", text)

    def test_totals_add_up(self):
        result = self.json("check", "main.c", status=1)
        self.assertEqual(places(result), [(2, "division-by-zero", "certain"),
                                          (5, "null-dereference", "possible")])
        totals = result["summary"]
        verdicts = ("proved", "unproved", "possible", "certain")
        self.assertEqual(totals["operations"], sum(totals[verdict] for verdict in verdicts))
        for key in ("operations", *verdicts):
            self.assertEqual(totals[key], sum(kind[key] for kind in totals["kinds"].values()))
        self.assertEqual(self.json("check", "main.c", "--summary", status=1)["summary"], totals)
        self.assertNotIn("main.c", self.whither("check", "main.c", "--summary", status=1).stdout)

    def test_kinds(self):
        for words in ("--kind=null-dereference,invalid-free", "--no-kind=division-by-zero"):
            result = self.json("check", "main.c", words, status=1)
            self.assertEqual(places(result), [(5, "null-dereference", "possible")])
            self.assertNotIn("division-by-zero", result["summary"]["kinds"])
        self.whither("check", "main.c", "--kind", "invalid-free", "--kind", "out-of-bounds")

    def test_filters(self):
        self.assertEqual(places(self.json("check", "main.c", "--function", "fill", status=1)),
                         [(5, "null-dereference", "possible")])
        self.write("other.c", "int other(void) { return 1; }")
        result = self.json("check", "main.c", "other.c", "--file", "other.c")
        self.assertEqual((result["findings"], result["summary"]["operations"]), ([], 0))

    def test_dead_code_is_a_remark(self):
        self.write("main.c", """
            int off;
            int main(void) {
                if (off)
                    return 1;
                return 0;
            }
        """)
        self.assertEqual(self.json("check", "main.c")["findings"], [])
        for option in ("--all", "--kind=dead-code"):
            result = self.json("check", "main.c", option)
            self.assertEqual([place[:2] for place in places(result)], [(4, "dead-code")])
            self.assertEqual((result["summary"]["remarks"], result["summary"]["certain"]), (1, 0))

    def test_wrong_calls(self):
        for words, message in (
            (["--kind=nul-derefrence"], "did you mean 'null-dereference'"),
            (["--no-kind=overflow"], "did you mean 'signed-overflow'"),
            (["--kind=xyz"], "the kinds are division-by-zero, "),
            (["--kind=assertion", "--no-kind=assertion"], "nothing to check"),
            (["--fast"], "check has no --fast"),
            (["--format=sarif", "--summary"], "--summary prints totals"),
        ):
            self.assertIn(message, self.whither("check", "main.c", *words, status=2).stderr)
        said = self.whither("points-to", "main.c", "--fast", "--thorough", status=2).stderr
        self.assertIn("opposites", said)


class CaretTest(ProjectTest):
    def excerpt(self, content):
        (self.folder / "main.c").write_bytes(content)
        lines = self.whither("check", "main.c", status=1).stdout.split("\n")
        return lines[1][8:], lines[2][8:].index("^")

    def shown(self, line):
        return self.excerpt(DIVIDE.encode() % line)

    def test_tabs(self):
        self.assertEqual(self.shown(b"\treturn\t1 / n;"), ("        return  1 / n;", 18))

    def test_accents_wide_and_combining_characters(self):
        line = "/* é 日本 e\u0301 */ return 1 / n;"
        self.assertEqual(self.shown(line.encode()), (line, 24))

    def test_control_characters_and_latin_1(self):
        line, caret = self.shown(b"/* \033[2J \xe9 */ return 1 / n;")
        self.assertEqual((line, line[caret]), (r"/* \033[2J \351 */ return 1 / n;", "/"))
        self.assertEqual(caret, line.rindex("/"))

    def test_long_line(self):
        line, caret = self.shown(b"/*%s*/ return 1 / n; /*%s*/" % (b"x" * 999, b"y" * 999))
        self.assertLess(len(line), 200)
        self.assertEqual(line[caret - 2:caret + 3], "1 / n")

    def test_byte_order_mark_and_crlf(self):
        source = b"int main(void) { int n = 0; return 1 / n; }"
        self.assertEqual(self.excerpt(b"\xef\xbb\xbf" + source + b"\r\n"), self.excerpt(source))


class SuppressionTest(ProjectTest):
    def check(self, body, status, *words):
        self.write("main.c", DIVIDE % body)
        return self.json("check", "main.c", *words, status=status)

    def test_comments_that_suppress(self):
        for body in (
            "return 1 / n; // whither-ignore",
            "/* whither-ignore */ return 1 / n;",
            "// whither-ignore(division-by-zero)\nreturn 1 / n;",
            "// whither-ignore(assertion, division-by-zero): a long\n// reason\nreturn 1 / n;",
            "/*\n * whither-ignore: why\n */\nreturn 1 / n;",
            "return '\"' / n; // whither-ignore",
        ):
            with self.subTest(body):
                result = self.check(body, 0)
                totals = result["summary"]
                self.assertEqual((result["findings"], result["warnings"]), ([], []))
                self.assertEqual((totals["suppressed"], totals["certain"]), (1, 1))

    def test_text_that_does_not(self):
        for body in (
            'return sizeof "// whither-ignore" / n;',
            'return sizeof "\\" /* whither-ignore */" / n;',
            'return sizeof "\\\n// whither-ignore" / n;',
            "n += 0; // whither-ignore\nreturn 1 / n;",
            "// whither-ignore\n\nreturn 1 / n;",
            "return 1 / n;\n// whither-ignore",
            "return 1 / n; // whither-ignore(assertion)",
            "return 1 / n; // never use whither-ignore here",
        ):
            with self.subTest(body):
                result = self.check(body, 1)
                self.assertEqual((result["summary"]["suppressed"], result["warnings"]), (0, []))

    def test_mistakes_are_reported(self):
        for comment, message in (
            ("(divison-by-zero)", "did you mean 'division-by-zero'"),
            ("()", "names no kind"),
            ("(division-by-zero", "suppresses nothing"),
            (" assertion", "suppresses nothing"),
            (": assertion", "suppresses nothing"),
        ):
            with self.subTest(comment):
                (warning,) = self.check("return 1 / n; // whither-ignore" + comment, 1)["warnings"]
                self.assertEqual(warning["line"], 2)
                self.assertIn(message, warning["message"])
        text = self.whither("check", "main.c", status=1).stdout
        self.assertTrue(re.search(r"(?m)^main.c:2: warning: this comment", text))

    def test_all_lists_the_reason(self):
        result = self.check("/* whither-ignore: on purpose */\nreturn 1 / n;", 0,
                            "--all", "--kind=division-by-zero")
        self.assertEqual([found["suppressed"] for found in result["findings"]],
                         [{"line": 2, "reason": "on purpose"}])
