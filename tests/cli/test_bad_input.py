"""Bad input gets one message that names the file and the cause, no result, and status 2."""
import json
import os
import random
import shutil
import subprocess
import unittest
from pathlib import Path

from support import CLANG, WHITHER, ProjectTest


class BadInput(ProjectTest):
    def refused(self, words, *parts, **environment):
        done = self.execute(WHITHER, "points-to", *words, status=2, **environment)
        self.assertEqual(done.stdout, "")
        for part in parts:
            self.assertIn(part, done.stderr)
        return done.stderr

    def test_names_that_are_no_input(self):
        self.write("a.cpp", "")
        self.write("empty/readme", "")
        os.mkfifo(self.folder / "pipe.c")
        self.refused(["none.c"], "none.c: No such file")
        self.refused(["a.cpp"], "a.cpp: not a .c")
        self.refused(["empty"], "empty: no compile_commands.json")
        self.refused(["pipe.c"], "pipe.c: not a regular file")

    def test_a_compile_error_shows_what_clang_says(self):
        self.write("a.c", "int a;\nint b = missing;")
        message = self.refused(["a.c"], "a.c:2:9: error: use of undeclared identifier 'missing'")
        self.assertNotIn("search", message)

    def test_a_missing_header(self):
        self.write("a.c", '#include "gone.h"')
        self.refused(["a.c"], "a.c:1:10", "'gone.h' file not found", "-I FOLDER")

    def test_the_first_failure_is_reported(self):
        self.write("good.c", "int a;")
        self.write("small.c", "?")
        self.write("large.c", "int a;\n" * 100 + "?")
        for jobs in 1, 3:
            message = self.refused(["-j", jobs, "good.c", "small.c", "large.c"], "small.c:1:1")
            self.assertNotIn("large.c", message)

    def test_bad_flags(self):
        self.write("a.c", "int a;")
        self.write("loop.rsp", "@loop.rsp")
        self.refused(["a.c", "--", "-std=c77"], "-std=c77")
        self.refused(["a.c", "--", "b.c"], "b.c is no compiler flag")
        self.refused(["a.c", "--", "-I"], "-I needs a value")
        self.refused(["a.c", "--", "@loop.rsp"], "loop.rsp includes itself")
        self.refused(["a.c"], "cannot run ./no-clang", WHITHER_CLANG="./no-clang")

    def test_bad_databases(self):
        self.write("a.c", "int a;")
        good = {"directory": ".", "file": "a.c", "command": "cc -c a.c"}
        for content, cause in [
            ('[\n{"file": }]', "db.json:2:10: invalid JSON"),
            ("", "invalid JSON"),
            ({}, "not a compilation database"),
            ([], "lists no C file"),
            ([{**good, "file": "a.cc"}], "lists no C file"),
            ([good, 7], 'entry 2: it needs a string "file"'),
            ([{"file": "a.c"}], '"command"'),
            ([{**good, "arguments": ["cc", 1]}], "only strings"),
            ([{**good, "command": "cc 'a.c"}], "cannot split"),
            ([{**good, "command": "cc @gone.rsp"}], "gone.rsp"),
            ([{**good, "command": "cl.exe /c a.c"}], "Microsoft"),
            ([{**good, "file": "gone.c"}], "gone.c: No such file"),
            ([{**good, "directory": "gone"}], "gone: No such file"),
        ]:
            with self.subTest(cause):
                self.write("db.json", content if isinstance(content, str) else json.dumps(content))
                self.assertEqual(self.refused(["db.json"], "db.json", cause).count("\n"), 1)

    def test_link_errors(self):
        self.write("a.c", "int twice = 1;")
        self.write("b.c", "int twice = 2;")
        self.refused(["a.c", "b.c"], "'twice' is defined in both a.c and b.c")
        self.execute(CLANG, "--target=arm-none-eabi", "-emit-llvm", "-c", "b.c")
        self.refused(["a.c", "b.bc"], "a.c is compiled for", "b.bc")

    def test_files_that_are_not_llvm(self):
        self.write("a.ll", "define nonsense")
        self.write("a.bc", "BC\xc0\xde")
        self.refused(["a.ll"], "a.ll")
        self.refused(["a.bc"], "a.bc")

    def test_bitcode_that_parses_but_is_invalid(self):
        self.write("a.ll", """
            define i32 @main(i1 %c) {
              br i1 %c, label %a, label %b
            a:
              %x = add i32 1, 1
              br label %b
            b:
              ret i32 %x
            }
        """)
        assembler = Path(shutil.which(CLANG)).resolve().with_name("llvm-as")
        self.execute(assembler, "-disable-verify", "a.ll")
        self.refused(["a.ll"], "a.ll: invalid LLVM IR")
        self.refused(["a.bc"], "a.bc: its code is invalid")

    def test_a_file_on_which_llvm_never_ends(self):
        self.write("a.ll", """
            define void @main() !dbg !1 {
              ret void, !dbg !DILocation(line: 1, scope: !2)
            }
            !1 = distinct !DISubprogram(name: "main")
            !2 = distinct !DILexicalBlock(scope: !2)
        """)
        self.refused(["a.ll"], "a.ll: reading it does not end")

    def test_an_unknown_entry(self):
        self.write("a.c", "int main(void) { return 0; }")
        self.refused(["a.c", "--entry", "missing"], "missing")

    def test_damaged_bitcode_never_ends_in_a_crash(self):
        self.write("a.c", "int a, *p = &a; int main(void) { return *p; }")
        self.execute(CLANG, "-g", "-fdebug-compilation-dir=.", "-emit-llvm", "-c", "a.c")
        whole = (self.folder / "a.bc").read_bytes()
        generator = random.Random(1)
        refusals = 0
        for _ in range(40):
            damaged = bytearray(whole)
            damaged[generator.randrange(len(whole))] ^= 1 << generator.randrange(8)
            (self.folder / "bad.bc").write_bytes(damaged)
            done = subprocess.run([WHITHER, "points-to", "bad.bc"], cwd=self.folder,
                                  env=self.environment, capture_output=True, timeout=300)
            self.assertIn(done.returncode, (0, 2), done.stderr)
            if done.returncode:
                refusals += 1
                self.assertRegex(done.stderr, rb"\A[^\n]*bad\.bc[^\n]*\n\Z")
        self.assertGreater(refusals, 0)


if __name__ == "__main__":
    unittest.main()
