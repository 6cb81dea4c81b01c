"""The options that all commands share, and wrong calls."""
import json
import subprocess

from support import WHITHER, ProjectTest

PROGRAM = "int a;\nvoid set(int *p) { *p = 1; }\nint main(void) { set(&a); }\n"


class Options(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", PROGRAM)
        self.plain = self.whither("points-to", "a.c").stdout

    def test_help_and_version(self):
        for command in "points-to", "ask", "show":
            self.assertIn(command, self.whither("--help").stdout)
            self.assertIn("--entry", self.whither(command, "--help").stdout)
        self.assertIn("--why", self.whither("help", "points-to").stdout)
        self.assertRegex(self.whither("--version").stdout, r"\Awhither \d+\.\d+\.\d+\n\Z")

    def test_options_stand_anywhere(self):
        self.write("db/compile_commands.json", json.dumps(
            [{"directory": str(self.folder), "file": "a.c", "command": "cc -c a.c"}]))
        for words in (["-j2", "a.c", "--fast"], ["a.c", "-j", 1, "--no-cache", "--"],
                      ["--color", "never", "--quiet", "a.c", "-o", "-"], ["-p", "db"]):
            self.assertEqual(self.whither("points-to", *words).stdout, self.plain)

    def test_wrong_calls(self):
        for words, cause in [
            ([], "a command is needed"), (["a.c"], "'a.c' is no command"),
            (["points-to"], "no input"), (["ask", "a.c"], "--call NAME"),
            (["show", "a.c"], "ir|cfg|calls|pointers"),
            (["show", "cfg", "a.c", "--summary", "--format=dot"], "--summary"),
            *((["points-to", "a.c", *more], cause) for more, cause in [
                (["--wyh"], "unknown option --wyh"), (["-Iinclude"], "go after --"),
                (["--format", "dot"], "text|json"), (["--color=red"], "'red'"),
                (["-j", 0], "-j needs"), (["-j", "many"], "many"), (["--entry"], "--entry"),
                (["--at", "a.c"], "FILE:LINE"), (["--line", 0], "--line needs"),
                (["--at", "a.c:1", "--line", 1], "--at"), (["--limit=-1"], "--limit"),
                (["--entry", "gone"], "gone"), (["--models", "gone.txt"], "gone.txt"),
            ]),
        ]:
            with self.subTest(words):
                done = self.whither(*words, status=2)
                self.assertEqual(done.stdout, "")
                self.assertIn(cause, done.stderr)

    def test_another_entry_has_unknown_arguments(self):
        self.assertEqual(self.json("points-to", "a.c", "--entry", "set")["summary"]["unknown"], 1)

    def test_color(self):
        self.assertNotIn("\033", self.plain)
        self.assertIn("\033[", self.whither("points-to", "--color", "a.c").stdout)

    def test_stats_go_to_standard_error(self):
        done = self.whither("points-to", "a.c", "--stats", "--no-cache")
        self.assertEqual(done.stdout, self.plain)
        self.assertRegex(done.stderr, r"(?s)compiled: 1\ncached: 0\n.*time to analyse: ")

    def test_quiet_drops_notes(self):
        self.write("compile_commands.json", json.dumps(
            [{"directory": ".", "file": name, "command": f"cc {name}"} for name in ("a.c", "b.S")]))
        self.assertIn("b.S", self.whither("points-to", ".").stderr)
        self.assertEqual(self.whither("points-to", ".", "--quiet").stderr, "")

    def test_output_goes_through_a_link(self):
        result = self.write("result", "old")
        (self.folder / "link").symlink_to("result")
        self.assertEqual(self.whither("points-to", "a.c", "-o", "link").stdout, "")
        self.assertEqual(result.read_text(), self.plain)
        self.assertEqual(self.whither("points-to", "a.c", "-o", "/dev/stdout").stdout, self.plain)

    def test_output_to_a_redirected_standard_output_appends(self):
        log = self.write("log", "old")
        self.execute("sh", "-c", '"$0" points-to a.c -o /dev/stdout >> log', WHITHER)
        self.assertEqual(log.read_text(), "old" + self.plain)

    def test_a_failure_keeps_the_old_output(self):
        result = self.write("result", "old")
        self.whither("points-to", "a.c", "--function", "gone", "-o", result, status=2)
        self.assertEqual(result.read_text(), "old")

    def test_output_never_replaces_a_source(self):
        other = self.write("b.c", "int b;")
        for path in "./a.c", "b.c":
            self.assertIn(path, self.whither("points-to", "-o", path, "a.c", status=2).stderr)
        self.assertEqual(((self.folder / "a.c").read_text(), other.read_text()),
                         (PROGRAM, "int b;"))

    def test_a_failed_write_is_an_error(self):
        for path in "gone/result", ".":
            done = self.whither("points-to", "a.c", "-o", path, status=2)
            self.assertIn(f"cannot write {path}", done.stderr)
            self.assertNotIn("gone/result.", done.stderr)
        with open("/dev/full", "w") as full:
            done = subprocess.run([WHITHER, "points-to", "a.c"], cwd=self.folder, stdout=full,
                                  stderr=subprocess.PIPE, env=self.environment, timeout=300)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"No space left", done.stderr)
