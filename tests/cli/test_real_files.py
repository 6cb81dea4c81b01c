"""Files as people really have them give the same facts as their clean twins."""
import json
import os

from support import NEEDS, ProjectTest, commands

HEADER = """\
struct pair { int *first; char name[4]; };
int add(int *to, int amount);
"""
MAIN = """\
#include "pair.h"
/* The total so far. */
static int total;
int add(int *to, int amount) {
    return *to += amount;
}
int main(int count, char **words) {
    struct pair pair = {&total};
    char small = count;
    if (0)
        add(0, 1);
    pair.name[small & 7] = **words;
    return add(pair.first, 2147483647 + 1) / (count - 1);
}
"""
REPORTING = [name for name in commands() if name not in ("instrument", "observe", "report")]


def without(keys, value):
    if isinstance(value, dict):
        return {key: without(keys, item) for key, item in value.items() if key not in keys}
    return [without(keys, item) for item in value] if isinstance(value, list) else value


class TwinTest(ProjectTest):
    def save(self, folder, change=lambda text: text):
        (self.folder / folder).mkdir()
        for name, text in ("main.c", MAIN), ("pair.h", HEADER):
            (self.folder / folder / name).write_bytes(change(text.encode()))
        return f"{folder}/main.c"

    def facts(self, path, *ignored):
        """What each command says, with the folder's name taken out."""
        found = {}
        for command in REPORTING:
            done = self.whither(command, *NEEDS.get(command, []), "--format", "json", path,
                                *["--all"] * (command == "check"), status=None)
            self.assertIn(done.returncode, (0, 1), done.stderr)
            text = json.dumps(json.loads(done.stdout), ensure_ascii=False)
            found[command] = without(ignored, json.loads(text.replace(os.path.dirname(path), "")))
        found["resolve"] = [found["resolve"]["summary"][key] for key in ("accesses", "resolved")]
        return found

    def setUp(self):
        super().setUp()
        self.maxDiff = None
        self.clean = self.save("clean")

    def test_ways_of_saving(self):
        wanted = self.facts(self.clean)
        self.assertTrue(wanted["points-to"]["summary"]["accesses"] and wanted["check"]["findings"])
        for name, change in {
            "crlf": lambda text: text.replace(b"\n", b"\r\n"),
            "bom": lambda text: b"\xef\xbb\xbf" + text,
            "latin1": lambda text: text.replace(b"so far", "jusqu'à présent".encode("latin-1")),
            "unended": lambda text: text.rstrip(),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.facts(self.save(name, change)), wanted)

    def test_tabs(self):
        tabs = self.save("tabs", lambda text: text.replace(b"    ", b"\t"))
        self.assertEqual(self.facts(tabs, "column"), self.facts(self.clean, "column"))

    def test_paths(self):
        wanted = self.facts(self.clean)
        for folder in "my projects", "café №1", "a=b,c;d#$e'f":
            with self.subTest(folder):
                self.assertEqual(self.facts(self.save(folder)), wanted)

    def test_symbolic_links(self):
        wanted = self.facts(self.clean)
        (self.folder / "linked").symlink_to("clean")
        (self.folder / "farm").mkdir()
        for name in "main.c", "pair.h":
            (self.folder / "farm" / name).symlink_to(f"../clean/{name}")
        for path in "linked/main.c", "farm/main.c":
            with self.subTest(path):
                self.assertEqual(self.facts(path), wanted)

    def test_line_directives(self):
        """Positions are those that the directive gives, as in a compiler's messages."""
        moved = self.save("moved", lambda text: b'/* Made. */\n#line 1 "clean/main.c"\n' + text
                          if b"main" in text else text)
        found, wanted = self.facts(moved), self.facts(self.clean)
        for command in "points-to", "check", "ask":
            self.assertEqual(json.dumps(found[command]).replace("clean/", "/"),
                             json.dumps(wanted[command]))

    def test_old_style_definitions(self):
        old = self.save("old", lambda text: text
                        .replace(b"int add(int *to, int amount);", b"int add();")
                        .replace(b"int add(int *to, int amount)", b"add(to, amount) int *to;")
                        .replace(b"(int count, char **words)", b"(count, words) char **words;"))
        self.assertEqual(self.facts(old, "column"), self.facts(self.clean, "column"))


class SizeTest(ProjectTest):
    def outcome(self, text):
        self.write("a.c", text)
        summary = self.json("points-to", "a.c")["summary"]
        answer, = self.json("ask", "--call", "use", "a.c")["answers"]
        verdicts = self.json("check", "a.c", status=None)["summary"]
        return (summary["unknown"], summary["single"] == summary["accesses"],
                summary["indirect_call_edges"], verdicts["certain"]), answer["values"][0]["range"]

    def test_a_generated_table(self):
        def program(size):
            rows = "".join(f"{{{i % 7}, &cell, {'even' if i % 2 == 0 else 'odd'}}},\n"
                           for i in range(size))
            return f"""
                void use(int);
                static int cell = 3;
                static int even(void) {{ return 0; }}
                static int odd(void) {{ return 1; }}
                static const struct {{ int key, *value, (*call)(void); }} rows[] = {{ {rows} }};
                int main(int count, char **words) {{
                    unsigned i = (unsigned)count % {size};
                    use(rows[i].key + *rows[i].value + rows[i].call());
                }}"""
        large, small = map(self.outcome, map(program, (100000, 14)))
        self.assertEqual(large, small)
        self.assertEqual(large[1], [3, 10])

    def test_a_generated_table_of_numbers(self):
        numbers = ",".join(str(i % 7 - 2) for i in range(100000))
        _, values = self.outcome(f"""
            void use(int);
            static const short numbers[100100] = {{ {numbers}, 9 }};
            int main(int count, char **words) {{ use(*(numbers + (unsigned)count % 100100)); }}""")
        self.assertEqual(values, [-2, 9])

    def test_a_very_long_function(self):
        def program(lines):
            body = "".join(f"if (count == {i})\n*p = {i % 5};\n" for i in range(lines // 2))
            return ("void use(int);\nstatic int cell;\nint main(int count, char **words) {\n"
                    f"int *p = &cell;\n{body}use(*p);\n}}")
        self.assertEqual(self.outcome(program(50000)), self.outcome(program(10)))


class LimitTest(ProjectTest):
    def test_what_nests_too_deep_for_resolve_is_refused(self):
        def chain(link):
            return "".join(link.format(i, i + 1) for i in range(6000))
        for name, text in {
            "labels.c": "void f(int *p) {" + chain("l{0}:\n") + "*p = 1; }",
            "types.c": chain("struct s{0} {{ struct s{1} *next; }};\n") + "struct s0 first;",
            "macros.c": chain("#define M{0} M{1}\n") + "int M6000;\nint *f(void) { return &M0; }",
        }.items():
            with self.subTest(name):
                self.write(name, text)
                self.assertRegex(self.whither("resolve", name, status=2).stderr,
                                 f"{name}: .*(nest more than 5000 deep|clang was stopped)")

    def test_what_nests_just_less_is_rewritten(self):
        self.write("a.c", "int g;\nint main() { int *p = &g; return *p" + " + *p" * 4900 + "; }")
        self.assertEqual(self.json("resolve", "a.c")["summary"]["resolved"], 4901)

    def test_a_model_whose_names_double_each_time(self):
        self.write("a.c", "int f(int);\nint main(void) { return f(1); }")
        self.write("my.model", "version 2\nfunction f(x0)\n" + "".join(
            f"  let x{i + 1} = x{i} + x{i}\n" for i in range(150)) + "  return x150\n")
        self.assertIn("stand for more than 2000 parts",
                      self.whither("points-to", "a.c", "--models", "my.model", status=2).stderr)
