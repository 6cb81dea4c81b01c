"""`report` writes a page that works in a browser, and overwrites nothing else."""
import os
import shutil
import tempfile

from browser import Browser
from support import CLANG, WHITHER, ProjectTest

PROGRAM = """
    #include <stdlib.h>
    int left, right, spare;
    void put(int *cell, int value) {
        *cell = value;
    }
    int share(int total, int parts) {
        return total / parts;
    }
    int main(int argc, char **argv) {
        int *fixed = &spare;
        put(&left, 1);
        put(&right, 2);
        if (argc > 5)
            return share(10, rand());
        *fixed = 3;
        return 0;
    }
"""


class FilesTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("main.c", PROGRAM)

    def report(self, path, *words, status=0):
        return self.whither("report", "main.c", "--no-rewrite", "-o", path, *words, status=status)

    def content(self, name):
        return {path.relative_to(self.folder / name): path.read_bytes()
                for path in (self.folder / name).rglob("*") if path.is_file()}

    def test_only_reports_are_replaced(self):
        self.write("site/index.html", "mine")
        self.write("notes/todo.txt", "mine")
        self.write("mine.html", "mine")
        before = self.content(".")
        for path in ("site", "notes", "mine.html", "main.c", "."):
            self.assertRegex(self.report(path, status=2).stderr, "no report|else than a report")
        self.assertEqual(self.content("."), before)

    def test_report_replaces_an_earlier_one_whole(self):
        self.write("other.c", "int other(int *p) { return *p; }")
        self.report("old", "other.c")
        self.write("old/mine.txt", "mine")
        self.report("old")
        (self.folder / "old/mine.txt").unlink()
        self.report("new", "-j1")
        self.assertEqual(self.content("old"), self.content("new"))
        self.report("page.html")
        self.report("page.html")

    def test_wrong_calls(self):
        self.assertIn("-o FOLDER", self.whither("report", "main.c", status=2).stderr)
        self.assertIn("no --fast", self.report("page", "--fast", status=2).stderr)
        done = self.execute(WHITHER, "report", "main.c", "-o", "page", status=2, PATH="/none")
        self.assertIn("graphviz", done.stderr)
        self.assertFalse((self.folder / "page").exists())


class PageTest(ProjectTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(scratch.cleanup)
        cls.page = Browser(scratch.name)
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        self.assertEqual(self.page.problems, [])
        self.assertEqual([url for url in self.page.requests
                          if not url.startswith(("file:", "data:"))], [])

    def open(self, source, *words, name="main.c", output="page"):
        self.write(name, source)
        self.page.open(self.folder / self.json("report", name, "-o", output, *words)["page"])

    def search(self, query):
        self.page.press("/")
        self.page.call("Input.insertText", text=query)
        self.page.wait("document.querySelector('.result.chosen')")
        self.page.press("Enter")

    def line(self):
        return int(self.page.evaluate("document.querySelector('.line.current').dataset.line"))

    def inspected(self):
        return self.page.texts("#inspector")[0]

    def test_finding_and_its_steps(self):
        self.open(PROGRAM, output="page.html")
        self.assertRegex(self.page.texts("h1")[0], "^1 finding in")
        self.page.press("n")
        self.assertEqual(self.line(), 7)
        self.assertRegex(self.inspected(), "possible division-by-zero.*called by main at main.c:14")
        self.page.click(".steps a", "rand()")
        self.assertEqual(self.line(), 14)
        self.assertIn("division-by-zero", self.inspected())

    def test_certain_findings_come_first(self):
        self.open(PROGRAM.replace("*fixed = 3", "fixed[1] = 3"), "--no-rewrite")
        self.assertEqual(self.page.texts(".item small"),
                         ["main.c:15 · out-of-bounds", "main.c:7 · division-by-zero"])

    def test_targets_values_contexts_and_why(self):
        self.open(PROGRAM, "--no-rewrite")
        self.search("main.c:4")
        self.page.click(".spot.access", "cell")
        self.assertEqual(self.page.texts(".targets .target code"), ["left", "right"])
        self.assertIn("Value1 to 2", self.inspected())
        self.assertEqual(self.page.texts(".contexts li"),
                         ["from main:11left = 1", "from main:12right = 2"])
        self.page.click(".targets li:last-child .why")
        self.assertEqual(self.page.texts(".steps .where")[0], "main.c:12")

    def test_keys(self):
        self.open(PROGRAM, "--no-rewrite")
        self.search("put")
        self.page.press("l", "l", "l")
        self.assertEqual(self.page.texts("#inspector h2"), ["*cell"])
        self.page.press("h")
        self.assertEqual(self.page.texts("#inspector h2"), ["value"])
        self.page.press("j", "j", "j", "k")
        self.assertEqual(self.line(), 5)
        paper = "getComputedStyle(document.body).backgroundColor"
        before = self.page.evaluate(paper)
        self.page.press("t")
        self.assertNotEqual(self.page.evaluate(paper), before)

    def test_graphs_and_rewrite(self):
        self.open(PROGRAM)
        self.page.press("3")
        self.assertEqual(sorted(self.page.texts(".edge text")), ["false", "true"])
        self.page.click(".node", "*fixed = 3")
        self.assertEqual(self.line(), 15)
        self.page.press("4")
        self.assertEqual(sorted(self.page.texts(".node")), ["main", "put", "rand", "share"])
        self.page.click(".node", "put")
        self.assertEqual(sorted(self.page.texts(".node")), ["main", "put"])
        self.page.click("#tabs a", "Rewrite")
        self.assertIn("    *fixed = 3;", self.page.texts(".removed .code"))
        self.assertIn("    spare = 3;", self.page.texts(".added .code"))

    def test_seen_beside_claimed(self):
        source = PROGRAM.replace("put(&right, 2)", "put(argc > 9 ? &spare : &right, 2)")
        self.write("main.c", source)
        self.whither("instrument", "main.c", "-o", "watched")
        self.execute("./watched", WHITHER_PROFILE="runs")
        self.open(source, "--profile", "runs", "--no-rewrite")
        self.search("main.c:4")
        self.page.click(".spot.access", "cell")
        self.assertEqual(self.page.texts(".targets .target"),
                         ["leftseenwhy", "rightseenwhy", "sparewhy"])
        self.assertIn("Ran 2 times. Value: 1 to 2", self.inspected())

    def test_dependencies(self):
        self.open("""
            int level, limit, alarm;
            void step(void) {
                int twice = 2 * level;
                if (limit)
                    alarm = twice;
            }
        """, "--entry", "step")
        self.page.click("#tabs a", "Dependencies")
        self.assertEqual(len(self.page.texts(".edge.dashed")), 1)
        self.page.click("a.node", "alarm")
        self.assertLessEqual({"leveldata", "limitcontrol"}, set(self.page.texts(".inputs .target")))
        self.page.click(".steps a", "2 * level")
        self.assertEqual(self.line(), 3)

    def test_heat_of_persistent_memory(self):
        self.open("""
            #include <libpmem.h>
            #include <stddef.h>
            int main(void) {
                size_t size;
                char plain[4], *near = plain;
                char *far = pmem_map_file("pool", 4096, PMEM_FILE_CREATE, 0600, &size, NULL);
                if (!far)
                    return 1;
                *far = 1;
                for (int i = 0; i < 100; i++)
                    far[i] = 2;
                *near = 3;
            }
        """, "--no-rewrite")
        self.page.click("#tabs a", "Persistent memory")
        self.assertEqual(self.page.texts("th code"), ["far[i]", "*far"])
        self.page.click("th a", "far[i]")
        self.assertEqual("".join(self.page.texts(".spot[style*=heat]")), "*farfar[i]")
        self.page.click(".current .spot.access")
        self.assertIn("Persistent in 100% of the 100 executions", self.inspected())

    def test_a_mapping_through_a_table_of_calls_is_no_persistent_memory(self):
        self.open("""
            #include <stdlib.h>
            #include <sys/mman.h>
            void *(*calls[])() = {mmap, malloc};
            int main(int argc, char **argv) {
                char *view = calls[argc & 1](0L, 4096L, 3, rand(), 0, 0L);
                return *view;
            }
        """, "--no-rewrite")
        self.assertNotIn("Persistent memory", self.page.texts("#tabs a"))

    def test_text_stays_text(self):
        markup = "</script><!-- <img src=x onerror=alert(1)> &amp; /* SCRIPTS */ \u2028 é"
        source = f'char *note;\nint main(void) {{ char **p = &note; *p = "{markup}"; }}\n'
        for output in ("page", "page.html"):
            self.open(source, name="<b>\"a'.c", output=output)
            self.page.press("2")
            self.assertEqual(self.page.texts(".line .code")[1], source.split("\n")[1])
            self.assertEqual(self.page.texts(".path"), ["<b>\"a'.c"])
            for keys in ("lll", "3", "4", "5", "6"):
                self.page.press(*keys)
                self.assertEqual(self.page.texts("img, #view b:not(.step), #list b"), [])

    def test_long_file_and_large_function(self):
        tests = "".join(f"if (n == {i}) sum += {i};\n" for i in range(150))
        self.open("int sum;" + "\n" * 100000 + f"int main(int n, char **v) {{\n{tests}}} // needle",
                  "--no-rewrite")
        self.assertIn("Graphs of 1 function", self.page.texts("article")[0])
        self.search("needle")
        self.assertEqual(self.line(), 100152)
        self.assertLess(len(self.page.texts(".line")), 200)
        self.page.press("3")
        self.assertIn("whither show cfg --function main", self.page.texts(".notice")[0])

    def test_input_without_source(self):
        self.write("main.c", PROGRAM)
        self.execute(CLANG, "-S", "-emit-llvm", "main.c")
        os.remove(self.folder / "main.c")
        self.page.open(self.folder / self.json("report", "main.ll", "-o", "page")["page"])
        self.page.press("n", "2", "j")
        self.assertIn("no source text", self.page.texts("#view")[0])
        self.page.press("3", "4", "5", "6")
        self.assertIn("needs C source", self.page.texts("#view")[0])

    def test_page_without_its_data(self):
        self.open(PROGRAM, "--no-rewrite")
        shutil.rmtree(self.folder / "page/whither-data")
        self.page.load(self.folder / "page/index.html")
        self.page.wait("document.body.innerText.includes('index-0.js is missing')")
