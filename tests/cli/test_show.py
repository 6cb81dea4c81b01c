"""`whither show`: each view, and the user's text inside graphs."""
import html
import re
from xml.etree import ElementTree

from support import ProjectTest

PROGRAM = """
    #include <stdlib.h>
    struct node { int value; struct node *next; } head, tail, spare;
    int order(const void *a, const void *b) { return 0; }
    void leaf(void) {}
    void unused(void) { leaf(); }
    int pick(int n) {
        switch (n) {
        case 1: case 2: return 7;
        }
        if (n > 5)
            return 8;
        return 9;
    }
    void join(void) { struct node *at = &head; at->next = &tail; }
    int main(int n, char **words) {
        void (*call)(void) = leaf;
        call();
        join();
        spare.next = &spare;
        qsort(words, n, sizeof *words, order);
        return pick(n);
    }
"""
AWKWARD = r'"\"]; <b>&lt;\\N `a` #35;"'


class Views(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", PROGRAM)

    def edges(self, *words):
        reply = self.json("show", *words, "a.c")
        names = [node["name"] for node in reply["nodes"]]
        return {(names[edge["from"]], names[edge["to"]], edge["label"]) for edge in reply["edges"]}

    def test_ir(self):
        text = self.whither("show", "ir", "a.c", "--function", "join").stdout
        self.assertRegex(text, r"%\d+ = ptr assign @head \(at\) +; 14:")
        self.assertRegex(text, r"store %\d+, @tail \[access\]")
        self.assertNotIn("pick", text)

    def test_cfg(self):
        labels = {label for _, _, label in self.edges("cfg", "--function", "pick")}
        self.assertEqual(labels, {"", "default", "case 1, 2", "true", "false"})
        self.assertIn("10  if (n > 5)", self.whither("show", "cfg", "a.c").stdout)

    def test_cfg_names_what_a_negation_tests(self):
        self.write("a.c", """
            int f(int *cell) {
                if (!cell)
                    return 0;
                return *cell;
            }
        """)
        reply = self.json("show", "cfg", "a.c")
        ways = {edge["label"]: reply["nodes"][edge["to"]]["lines"][0] for edge in reply["edges"]}
        self.assertEqual((ways["!cell"], ways["cell"]), ("3  return 0;", "4  return *cell;"))

    def test_calls(self):
        self.assertEqual(self.edges("calls"), {
            ("main", "leaf", "through a pointer"), ("main", "order", "called back"),
            ("main", "join", ""), ("main", "qsort", ""), ("main", "pick", ""),
        })
        self.assertEqual(self.edges("calls", "--function", "pick"), {("main", "pick", "")})

    def test_pointers_of_a_function_and_what_they_lead_to(self):
        self.assertEqual(self.whither("show", "pointers", "a.c", "--function", "join").stdout,
                         "head.next -> tail\njoin::at  -> head\n\n2 pointers.\n")
        names = {p["name"] for p in self.json("show", "pointers", "a.c")["pointers"]}
        self.assertLessEqual({"spare.next", "main::call"}, names)

    def test_graphviz_reads_every_view(self):
        for view in "ir", "cfg", "calls", "pointers":
            self.whither("show", view, "a.c", "--format", "dot", "-o", "view.dot")
            drawn = self.execute("dot", "-Tsvg", "view.dot")
            self.assertEqual(drawn.stderr, "")
            self.assertIn("main", drawn.stdout)


class UserText(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", f"int main(void) {{ char *p = {AWKWARD}; return *p; }}")

    def test_dot(self):
        self.whither("show", "pointers", "a.c", "--format", "dot", "-o", "view.dot")
        drawing = ElementTree.fromstring(self.execute("dot", "-Tsvg", "view.dot").stdout)
        self.assertCountEqual([text.text for text in drawing.findall(".//{*}text")],
                              ["main::p", AWKWARD])

    def test_mermaid(self):
        text = self.whither("show", "pointers", "a.c", "--format", "mermaid").stdout
        self.assertRegex(text, r'\Aflowchart LR\n(  n\d\["([\w ]|#\d+;)*"\]\n)+  n1 --> n2\n\Z')
        labels = re.findall(r'"(.*)"', text)
        self.assertEqual([html.unescape(label.replace("#", "&#")) for label in labels],
                         ["main::p", AWKWARD])
