"""`observe` contradicts proofs and certainties that rest on a wrong model, and no others."""
import json
import shutil
import subprocess

from support import CLANG, WHITHER, ProjectTest

# The analysis sees only a model of this library.
LIBRARY = "int seven(void) { return 7; }\nvoid *second(void *a, void *b) { return b; }"
MAIN = """
    #include <assert.h>
    #include <stdlib.h>
    #include <string.h>
    int seven(void), sink, table[8];
    void *second(void *, void *);
    int divide(int by) { return 100 / by; }
    int main(void) { %s; return 0; }
"""
RIGHT = "function seven()\n    return 7\nfunction second(a, b)\n    return b\n"
FIRST = RIGHT.replace("return b", "return a")


class VerdictTest(ProjectTest):
    def under(self, model, *words):
        self.write("library.model", model)
        words = ["main.c", "--profile=profile", "--models=library.model", *words]
        done = self.execute("sh", "-c", '"$@"; [ $? -le 1 ]', "sh", WHITHER, "observe",
                            "--format=json", *words)
        return [(found["kind"], found["check"])
                for found in json.loads(done.stdout)["contradictions"] if "check" in found]

    def contradicts(self, body, wrong, *expected):
        """`wrong` is a model, or what `seven` is said to return."""
        with self.subTest(body):
            self.write("library.c", LIBRARY)
            self.write("main.c", MAIN % body)
            self.execute(CLANG, "-c", "library.c")
            self.whither("instrument", "main.c", "-o", "watched", "--link=library.o")
            shutil.rmtree(self.folder / "profile", ignore_errors=True)
            subprocess.run(["./watched"], cwd=self.folder, env={"WHITHER_PROFILE": "profile"},
                           capture_output=True, check=False)
            self.assertEqual(self.under(RIGHT), [])
            model = wrong if isinstance(wrong, str) else RIGHT.replace("7", str(wrong))
            self.assertEqual(self.under(model), [expected] if expected else [])

    def test_proved_arithmetic_fails(self):
        self.contradicts("sink = 1 / (seven() - 7)", 8, "proved", "division-by-zero")
        self.contradicts("sink = seven() * 1000000000", 1, "proved", "signed-overflow")
        self.contradicts("sink = (seven() - 2147483647 - 8) / -1", 8, "proved", "signed-overflow")
        self.contradicts("sink = 1 >> seven() * 5", 1, "proved", "invalid-shift")
        self.contradicts("sink = (int)(seven() * 1e9)", 1, "proved", "narrowing")

    def test_proved_assertion_fails(self):
        self.contradicts("assert(sink == 0 && seven() < 5)", 1, "proved", "assertion")

    def test_proved_access_fails(self):
        self.contradicts("*(int *)second(table, 0) = 1", FIRST, "proved", "null-dereference")
        self.contradicts('sink = strlen(second("a", 0))', FIRST, "proved", "null-dereference")
        self.contradicts("memset(table, 0, seven() * 5)", 1, "proved", "out-of-bounds")
        self.contradicts("char *p = malloc(4000); if (p) p[seven() * 1000] = 1", 1,
                         "proved", "out-of-bounds")

    def test_certain_arithmetic_passes(self):
        self.contradicts("sink = divide(seven())", 0, "certain", "division-by-zero")
        self.contradicts("sink = seven() * 100000000", 99, "certain", "signed-overflow")
        self.contradicts("sink = 1 << seven()", 40, "certain", "invalid-shift")
        self.contradicts("sink = (int)(seven() * 1e8)", 99, "certain", "narrowing")

    def test_certain_assertion_holds(self):
        self.contradicts("assert(seven() == 7)", 1, "certain", "assertion")

    def test_certain_access_passes(self):
        self.contradicts("*(int *)second(0, table) = 1", FIRST, "certain", "null-dereference")
        self.contradicts("table[seven()] = 1", 9, "certain", "out-of-bounds")

    def test_passing_in_another_context_is_no_contradiction(self):
        self.contradicts('sink = divide(7); if (getenv("NOT SET")) sink = divide(seven())', 0)

    def test_null_that_a_library_may_be_given(self):
        self.contradicts('free(second(table, 0)); exit(strtol("0", second(&table, 0), 10))', RIGHT)
