"""`type-mismatch` between the files of one program."""
from support import ProjectTest

DEFINITIONS = """
    struct point { int x, y; };
    long total = 1;
    char name[16] = "whither";
    int table[100] = {1, 2};
    double ratio = 0.5;
    struct point origin;
    union { char c; long l; } either = {'x'};
    int area(struct point *corner) { return corner->x * corner->y; }
    long widen(long x) { return x; }
    int old(c, f) char c; float f; { return c > f; }
"""


class Declarations(ProjectTest):
    def mismatches(self, declaration, use):
        self.write("defines.c", DEFINITIONS)
        self.write("uses.c", f"{declaration}\nint main(void) {{\n    return (int){use};\n}}\n")
        found = self.json("check", "--kind", "type-mismatch", "uses.c", "defines.c",
                          "--", "-std=gnu89", status=None)
        return found["findings"]

    def test_declarations_that_agree_are_quiet(self):
        self.assertEqual(self.mismatches(
            "extern long total; extern char name[]; extern const int table[100];"
            "extern struct point origin; extern union { char c; long l; } either;"
            "typedef struct point Point; int area(Point *);"
            "long widen(); int old(int, double);",
            "(total + name[0] + table[1] + either.c + area(&origin) + widen(2L) + old(1, 2))"), [])

    def test_each_disagreement_is_one_finding_in_the_file_that_is_wrong(self):
        for declaration, use, line, defined, words in [
            ("extern int total;", "(total + total)", 3, 2, "is `long`, not a 32-bit integer"),
            ("extern char *name;", "name[0]", 3, 3, "is `char[16]`, not a pointer"),
            ("extern int table[50];", "table[1]", 3, 4, "is `int[100]`, not an array of 50"),
            ("extern long ratio;", "ratio", 3, 5, "is `double`, not a 64-bit integer"),
            ("extern struct point { int x; } origin;", "origin.x", 3, 6, "a struct of 8 bytes"),
            ("short total;", "total", 1, 2, "is `long`, not `short`"),
            ("int total(void);", "total()", 1, 2, "is a variable, not a function"),
            ("int area(char *);", 'area("12345678")', 1, 8, "takes `struct point *` as argument 1"),
            ("int widen(int);", "widen(1)", 3, 9, "takes a 64-bit integer as argument 1"),
            ("int unrelated;", "widen(1L)", 3, 9, "returns a 64-bit integer, not a 32-bit integer"),
        ]:
            with self.subTest(declaration):
                [found] = self.mismatches(declaration, use)
                self.assertEqual((found["file"], found["line"]), ("uses.c", line))
                self.assertEqual(found["verdict"], "certain")
                self.assertIn(words, found["message"])
                self.assertEqual([(s["file"], s["line"]) for s in found["steps"]],
                                 [("defines.c", defined)])
