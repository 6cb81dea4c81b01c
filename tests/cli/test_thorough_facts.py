"""Small programs on which a shortcut of the thorough analysis would prove something false."""
from support import ProjectTest

# The analysis knows only that n is from 1 to 100. In a run it is 4.
FRAME = """#include <stdlib.h>
#include <string.h>
#include <unistd.h>
long sink; char text[4]; struct one { short tag, count; } shared;
struct two { int first, second; };
int count_of(struct one one) { return one.count; }
int second_of(struct two two) { return two.second; }
struct one made(int set) { struct one one; if (set) one.tag = one.count = 1; return one; }
int main(int argc, char **argv) {
int n = atoi(argc > 1 ? argv[1] : "4"); if (n < 1 || n > 100) return 0;
%s
exit(0); }
"""


class ThoroughTest(ProjectTest):
    def agrees(self, body):
        self.write("main.c", FRAME % body)
        seen = self.json("observe", "--thorough", "main.c", "--run", "")
        self.assertEqual(seen["contradictions"], [])
        self.assertGreater(seen["summary"]["values"], 0)

    def doubts(self, before, fault, kind="out-of-bounds"):
        """`fault` is a line that follows `before`, or one of the frame."""
        source = FRAME % (before if fault in FRAME else f"{before}\n{fault}")
        self.write("main.c", source)
        findings = self.json("check", "--all", "main.c", status=None)["findings"]
        self.assertIn((source[:source.rindex(fault)].count("\n") + 1, kind),
                      [(finding["line"], finding["kind"]) for finding in findings])

    def test_pointer_that_counts_down_to_before_its_block(self):
        self.agrees("""char *a = malloc(n), *p; if (!a) exit(0);
            for (p = a + n - 1; p >= a; p--) *p = 1;
            sink = p - a;""")

    def test_narrow_counter_that_walks_a_block(self):
        self.agrees("""int *v = calloc(n, sizeof *v); if (!v) exit(0);
            for (short i = 0; i < (short)n; i++) sink += v[i];""")

    def test_stored_sum_whose_operand_differs_between_lanes(self):
        self.agrees("""int small, cell[1];
            if (n < 10) small = 1, cell[0] = n; else small = 0, cell[0] = 200 + n;
            shared.count = cell[0] + 1;
            if (argc > 7) sink = 3;
            if (shared.count == 5) sink = 1;
            if (small) sink = 2;""")

    def test_library_changes_its_own_pointer(self):
        self.agrees("""char *words[] = {"x", "-a", "b", 0};
            if (!optarg) { getopt(3, words, "a:"); if (optarg) sink = 1; }""")

    def test_bounded_read_does_not_show_that_a_string_ends(self):
        for read in "sink = strnlen(a, 4)", "strncpy(text, a, 4)", "free(strndup(a, 4))":
            with self.subTest(read):
                self.doubts(f"char a[4]; memset(a, n + 60, 4); {read};", "sink = strlen(a);")

    def test_realloc_cuts_a_string_off(self):
        self.doubts("""char *a = malloc(n + 1); if (!a) exit(0);
            memset(a, 120, n); a[n] = 0;
            if (!(a = realloc(a, 2))) exit(0);""", "sink = strlen(a);")

    def test_zeros_past_a_block_end_no_string(self):
        self.doubts("""char *a = calloc(n, 1); if (!a || n < 4) exit(0);
            if (argc > 5) a[n - 1] = 0; else memset(a, 120, 4);""", "sink = strlen(a);")
        self.doubts("if (argc > 5) text[n & 3] = 0; else memset(text, 120, 4);",
                    "sink = strlen(text);")

    def test_small_struct_is_still_unset_after_a_call(self):
        self.doubts("struct one one; if (argc > 2) one.tag = one.count = 1; sink = count_of(one);",
                    "return one.count;", "uninitialized")
        self.doubts("struct one one = made(argc > 2);", "sink = one.count;", "uninitialized")
        self.doubts("""struct two *v = malloc(n * sizeof *v); if (!v) exit(0);
            for (int i = 0; i < n; i++) if (rand()) v[i].first = v[i].second = 1;
            sink = second_of(v[n / 2]);""", "return two.second;", "uninitialized")

    def test_size_of_a_block_that_only_some_paths_have_made(self):
        self.doubts("""char *a = malloc(n), *more = 0, *b = 0, *c = 0, *d = 0; if (!a) exit(0);
            if (argc > 5) {
                int m = rand(); if (m < 10 || m > n || !(more = malloc(m))) exit(0);
                if (rand() && !(b = malloc(1))) exit(0);
                if (rand() && !(c = malloc(1))) exit(0);
                if (rand() && !(d = malloc(1))) exit(0);
            } else rand();
            for (int i = 0; rand(); i = rand() % 6)""",
                    "a[i] = 1;\nfree(more), free(b), free(c), free(d);")

    def test_quotient_of_an_address_is_not_that_of_its_offset(self):
        self.agrees("""char *a = malloc(n); if (!a) exit(0);
            size_t unit = 1, index = (size_t)(a + n) / unit;
            if (index > 1000 && n < 50) sink = n;""")

    def test_way_towards_an_address_is_not_that_towards_its_offset(self):
        self.agrees("""long from = n & 3, middle = from + ((long)(text + 2) - from) / 2;
            if (middle > 100) sink = n;""")

    def test_pointer_that_may_be_very_far_before_its_block(self):
        self.agrees("""long ahead = n, back = strtol("500", 0, 10); if (back < 0) exit(0);
            free(malloc(ahead)); free(malloc(back));
            char *a = malloc(100), *p = a + ahead - back; if (!a) exit(0);
            if (p < a + 5 && back > 200) sink = n;""")

    def test_copy_makes_bytes_unset_again(self):
        self.doubts("""char *a = malloc(n + 4), fresh[4]; if (!a) exit(0);
            char *end = a + n; *end = 1; memcpy(end, fresh, 4);""", "sink = *end;", "uninitialized")
