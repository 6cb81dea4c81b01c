"""How `whither resolve` delivers: as a patch, as a tree or in place, and whole or not at all."""
import base64
import os
import shlex
import subprocess

from support import CLANG, WHITHER, ProjectTest

PROGRAM = b"""\
int g;
int main(void)
{
    int *p = &g;
    *p = 7; /* seven */
    return g - 7;
}
"""
KEEPS_ONE = b"""\
#include <stdlib.h>
int g;
int main(void)
{
    int *p = &g, *q = malloc(sizeof *q);
    *p = 7;
    *q = 1;
    return g - 7;
}
"""


class Delivery(ProjectTest):
    def put(self, name, content=PROGRAM):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def raw(self, *command, folder="", given=b""):
        done = subprocess.run(command, cwd=self.folder / folder, env=self.environment, input=given,
                              capture_output=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def files(self):
        return {str(path.relative_to(self.folder)): path.read_bytes()
                for path in self.folder.rglob("*") if path.is_file() and ".cache" not in path.parts}

    def two_units(self):
        self.put("src/a.c", b'#include "g.h"\n'
                 b'int main(void) { int *p = &g; *p = 7; return f(); }\n')
        self.put("src/b.c", b'#include "g.h"\n'
                 b'int g;\nint f(void) { int *p = &g; return *p - 7; }\n')
        self.put("include/g.h", b"extern int g;\nint f(void);\n")
        return ["src/a.c", "src/b.c", "--", "-Iinclude"]


class Patch(Delivery):
    def check_applies(self, name, content):
        path = self.put(name, content)
        patch = self.raw(WHITHER, "resolve", name).stdout
        self.assertEqual(path.read_bytes(), content)
        self.raw(WHITHER, "resolve", "--in-place", name)
        edited = path.read_bytes()
        self.assertIn(b"g = 7;", edited)
        for tool in (["git", "apply"], ["patch", "-p1"]):
            path.write_bytes(content)
            self.raw(*tool, given=patch)
            self.assertEqual(path.read_bytes(), edited, tool)

    def test_files_however_they_were_saved(self):
        for content in (PROGRAM, PROGRAM.replace(b"\n", b"\r\n"), PROGRAM.rstrip(),
                        b"\xef\xbb\xbf" + PROGRAM, PROGRAM.replace(b"seven", b"f\xfcnf")):
            with self.subTest(content):
                self.check_applies("a.c", content)

    def test_odd_names(self):
        for name in ("two words.c", 'say "x".c', "a;b.c", "größe.c", "tab\there.c", "d e/100%.c"):
            with self.subTest(name):
                self.check_applies(name, PROGRAM)

    def test_in_a_subfolder_of_a_repository(self):
        path = self.put("sub/a.c")
        self.raw("git", "init")
        patch = self.raw(WHITHER, "resolve", "a.c", folder="sub").stdout
        self.raw("git", "apply", folder="sub", given=patch)
        self.assertIn(b"g = 7;", path.read_bytes())

    def test_files_outside_the_current_folder(self):
        path = self.put("src/a.c")
        (self.folder / "build").mkdir()
        done = self.raw(WHITHER, "resolve", "../src/a.c", folder="build")
        self.assertIn(f"apply the patch in {path.parent}.".encode(), done.stderr)
        self.raw("git", "apply", folder="src", given=done.stdout)
        self.assertIn(b"g = 7;", path.read_bytes())

    def test_reasons_stand_beside_the_patch(self):
        self.put("a.c", KEEPS_ONE)
        done = self.whither("resolve", "a.c")
        self.assertTrue(done.stdout.startswith("--- a/a.c\n+++ b/a.c\n@@ "))
        self.assertNotIn("stays", done.stdout)
        self.assertRegex(done.stderr, r"(?m)^a\.c:7: \*q stays: \w")
        self.assertIn("2 accesses: 1 resolved, 1 kept.", done.stderr)
        quiet = self.whither("resolve", "-q", "a.c")
        self.assertEqual((quiet.stdout, quiet.stderr), (done.stdout, ""))
        self.assertRegex(self.whither("resolve", "--summary", "a.c").stdout, r"^2 acc.*\n +1  \w")

    def test_json(self):
        self.put("a.c", KEEPS_ONE)
        document = self.json("resolve", "a.c")
        kept, = document["kept"]
        self.assertEqual((kept["file"], kept["line"], kept["function"]), ("a.c", 7, "main"))
        self.assertEqual(document["summary"], {
            "accesses": 2, "resolved": 1, "duplicates": 0, "files": 1, "cap_hit": False,
            "reasons": {kept["reason"]: 1},
        })
        self.assertEqual(document["patch"], self.whither("resolve", "a.c").stdout)
        self.assertEqual(list(self.json("resolve", "--summary", "a.c")),
                         ["version", "summary", "assumptions"])

    def test_json_keeps_bytes_that_are_not_utf8(self):
        self.put("a.c", PROGRAM.replace(b"seven", b"f\xfcnf"))
        document = self.json("resolve", "a.c")
        self.assertIsNone(document["patch"])
        self.assertEqual(base64.b64decode(document["patch_base64"]),
                         self.raw(WHITHER, "resolve", "a.c").stdout)

    def test_nothing_to_change(self):
        self.put("a.c", b"int main(void) {}\n")
        self.assertEqual(self.whither("resolve", "a.c").stdout, "")


class Tree(Delivery):
    def test_it_holds_all_sources_and_compiles(self):
        words = self.two_units()
        before = self.files()
        self.whither("resolve", "-o", "new/out", *words)
        after = self.files()
        self.assertEqual({name: after[name] for name in before}, before)
        self.assertEqual(set(after) - set(before), {f"new/out/{name}" for name in before})
        self.assertIn(b"g = 7;", after["new/out/src/a.c"])
        self.raw(CLANG, "-Iinclude", "src/a.c", "src/b.c", folder="new/out")
        self.execute("new/out/a.out")

    def test_a_linked_header_is_there_under_its_link_name(self):
        self.put("a.c", b'#include "link.h"\n' + PROGRAM)
        (self.folder / "link.h").symlink_to(self.put("real/x.h", b"extern int g;\n"))
        self.whither("resolve", "-o", "out", "a.c")
        self.raw(CLANG, "a.c", folder="out")

    def test_headers_of_inactive_branches_are_there(self):
        self.put("a.c", b'#ifdef OTHER\n#include "port/x.h"\n#include <stdio.h>\n#endif\n'
                 b'#if 0\n#include "absent.h"\n#endif\n// #include "unused.h"\n' + PROGRAM)
        self.put("port/x.h", b'#pragma once\n# include <y.h>\n#include "../port/x.h"\n')
        self.put("include/y.h", b"")
        self.put("unused.h", b"")
        self.whither("resolve", "-o", "out", "a.c", "--", "-I", "include")
        self.assertEqual({name for name in self.files() if name.startswith("out/")},
                         {"out/a.c", "out/port/x.h", "out/include/y.h"})
        self.raw(CLANG, "-DOTHER", "-Iinclude", "a.c", folder="out")

    def test_inputs_are_never_overwritten(self):
        self.put("a.c")
        (self.folder / "link").symlink_to(".")
        for folder in (".", "link", "missing/..", "missing/../link"):
            said = self.whither("resolve", "-o", folder, "a.c", status=2).stderr
            self.assertIn("would overwrite the source file a.c", said)
        self.assertEqual((self.folder / "a.c").read_bytes(), PROGRAM)

    def test_one_file_that_cannot_be_written_stops_all(self):
        words = self.two_units()
        (self.folder / "out/src/b.c").mkdir(parents=True)
        before = self.files()
        self.assertIn("out/src/b.c", self.whither("resolve", "-o", "out", *words, status=2).stderr)
        self.assertEqual(self.files(), before)
        self.assertFalse((self.folder / "out/include").exists())


class InPlace(Delivery):
    def compiler(self, before_the_check):
        """A clang that first runs a shell command if it is asked to check the new text."""
        path = self.write(".cache/clang", f"""
            #!/bin/sh
            case "$*" in *-fsyntax-only*) {before_the_check};; esac
            exec {shlex.quote(CLANG)} "$@"
        """)
        path.chmod(0o755)
        self.environment["WHITHER_CLANG"] = str(path)

    def test_modes_and_links_stay(self):
        real = self.put("real/a.c")
        real.chmod(0o640)
        (self.folder / "a.c").symlink_to(real)
        self.assertIn("1 file changed", self.whither("resolve", "--in-place", "a.c").stdout)
        self.assertTrue((self.folder / "a.c").is_symlink())
        self.assertIn(b"g = 7;", real.read_bytes())
        self.assertEqual(real.stat().st_mode & 0o777, 0o640)
        self.assertEqual(os.listdir(real.parent), ["a.c"])

    def test_a_file_that_changed_meanwhile_stops_all(self):
        words = self.two_units()
        before = self.files()
        self.compiler("echo '/* saved */' > src/b.c")
        said = self.whither("resolve", "--in-place", *words, status=2).stderr
        self.assertIn("b.c has changed since it was read", said)
        self.assertEqual(self.files(), {**before, "src/b.c": b"/* saved */\n"})

    def test_a_result_that_does_not_compile_goes_nowhere(self):
        self.put("a.c")
        self.compiler('set -- "$@" -Dg=0')  # So clang quotes the new line in an error.
        for how in ([], ["--in-place"], ["-o", "out"]):
            done = self.whither("resolve", *how, "a.c", status=2)
            self.assertRegex(done.stderr, r"(?s)nothing was written.*a\.c:\d+:\d+: error.*g = 7;")
            self.assertEqual((done.stdout, self.files()), ("", {"a.c": PROGRAM}))


class Loading(Delivery):
    def test_a_unit_is_compiled_once_and_checked_once(self):
        self.put("a.c")
        path = self.write(".cache/clang", f"""
            #!/bin/sh
            case "$*" in *a.c*) echo run >> runs;; esac
            exec {shlex.quote(CLANG)} "$@"
        """)
        path.chmod(0o755)
        self.environment["WHITHER_CLANG"] = str(path)
        self.whither("resolve", "a.c")
        self.assertEqual(self.files()["runs"], b"run\n" * 2)

    def test_bad_input_gets_the_message_of_other_commands(self):
        self.put("a.c")
        for content in (b"int f( {", b'#include "absent.h"\n', b"int g = 1; int main() {}",
                        b"\x7fELF\0\1", b'int f(void) __attribute__((alias("absent")));',
                        b"int f(int x) { return " + b"!" * 200000 + b"x; }"):
            with self.subTest(content[:60]):
                self.put("b.c", content)
                self.assertEqual(self.whither("resolve", "a.c", "b.c", status=2).stderr,
                                 self.whither("points-to", "a.c", "b.c", status=2).stderr)

    def test_one_of_several_mains_and_each_note_once(self):
        self.put("a.c")
        self.put("b.c")
        for words in (["b.c"], ["a.c", "b.c", "--main", "b.c"]):
            done = self.whither("resolve", *words, "--", "-fno-such-flag")
            self.assertEqual(done.stderr.count("-fno-such-flag"), 1)
            self.assertTrue(done.stdout.startswith("--- a/b.c\n"))


class WrongCalls(Delivery):
    def test_each_gets_its_message(self):
        self.put("a.c")
        self.put("a.ll", b"")
        for words, message in (
            (["a.ll"], "a.ll: resolve needs C source"),
            (["a.c", "--in-place", "-o", "out"], "give one of them"),
            (["a.c", "-o", "a.c"], "-o needs a folder"),
            (["a.c", "-o", "x.patch"], "-o needs a folder"),
            (["a.c", "--max-duplicates", "-1"], "--max-duplicates needs a number"),
            (["a.c", "--function", "absent"], "absent"),
            (["a.c", "--format", "dot"], "no format 'dot'"),
        ):
            with self.subTest(words):
                self.assertIn(message, self.whither("resolve", *words, status=2).stderr)
        self.assertEqual(self.files(), {"a.c": PROGRAM, "a.ll": b""})
