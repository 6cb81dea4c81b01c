"""Asks about the lines of a small program that are marked with a comment such as /*here*/."""
from support import ProjectTest

INT = [-2**31, 2**31 - 1]


class AskTest(ProjectTest):
    def program(self, text):
        self.lines = self.write("a.c", text).read_text().splitlines()

    def place(self, mark):
        number, = [i for i, line in enumerate(self.lines, 1) if f"/*{mark}*/" in line]
        return f"a.c:{number}"

    def words(self, expressions, at, options):
        asked = [f"--expr={expression}" for expression in expressions]
        return ["a.c", "--at", self.place(at), *asked, *options.split()]

    def ask(self, *expressions, at="here", options=""):
        answer, = self.json("ask", *self.words(expressions, at, options))["answers"]
        return answer

    def text(self, *expressions, at="here", options="", status=0):
        done = self.whither("ask", *self.words(expressions, at, options), status=status)
        return done.stderr if status else done.stdout

    def column(self, key, *expressions, **how):
        return [value.get(key) for value in self.ask(*expressions, **how)["values"]]

    def range(self, expression, **how):
        return self.column("range", expression, **how)[0]

    def expect(self, key, expected, **how):
        """`expected` maps expressions to what their answers hold under `key`."""
        self.assertEqual(dict(zip(expected, self.column(key, *expected, **how))), expected)
