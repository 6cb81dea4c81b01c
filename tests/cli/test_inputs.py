"""Files, compilation databases, the choice of a program, and the cache."""
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import CLANG, WHITHER, ProjectTest, eventually

# Each result is told by the names in the linked program; NAME comes from a flag or a header.
NAMED = "int NAME(void) { return 0; }\nint main(void) { return NAME(); }\n"


class InputTest(ProjectTest):
    def show(self, *words, **environment):
        return self.execute(WHITHER, "show", "ir", "--stats", *words, **environment)

    def names(self, *words, **environment):
        """The names in the program that start with `the_`."""
        return set(re.findall(r"\bthe_[a-z]+", self.show(*words, **environment).stdout))

    def entry(self, file, *flags, compiler="cc"):
        arguments = [compiler, *flags, "-c", file]
        return {"directory": str(self.folder), "file": file, "arguments": arguments}

    def database(self, *entries, name="compile_commands.json"):
        return self.write(name, json.dumps(entries))


class Files(InputTest):
    def test_flags_follow_two_dashes(self):
        self.write("a.c", NAMED)
        self.assertEqual(self.names("a.c", "--", "-DNAME=the_flag"), {"the_flag"})

    def test_c_preprocessed_c_and_llvm_link_together(self):
        self.write("a.c", "int b(void), c(void), d(void); int main(void) { return b()+c()+d(); }")
        for name in "bcd":
            self.write(f"{name}.c", f"int the_{name}; int {name}(void) {{ return the_{name}; }}")
        self.execute(CLANG, "-E", "b.c", "-o", "b.i")
        self.execute(CLANG, "-emit-llvm", "-S", "-g", "c.c")
        self.execute(CLANG, "-emit-llvm", "-c", "-O2", "d.c")
        self.assertEqual(self.names("a.c", "b.i", "c.ll", "d.bc"), {"the_b", "the_c", "the_d"})

    def test_endings_in_capitals(self):
        self.write("OLD.C", "int the_old, b(void); int main(void) { return b() + the_old; }")
        self.write("b.c", "int the_b; int b(void) { return the_b; }")
        self.execute(CLANG, "-emit-llvm", "-S", "b.c", "-o", "B.LL")
        self.database(self.entry("b.c"), name="DB.JSON")
        for other in "B.LL", "DB.JSON":
            self.assertEqual(self.names("OLD.C", other), {"the_old", "the_b"})

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        self.write("a.c", "#define NAME \\\n  the_saved\n" + NAMED)
        self.execute(CLANG, "-emit-llvm", "-S", "-g", "a.c")
        for name in "a.c", "a.ll":
            clean = self.show(name).stdout
            self.assertIn("the_saved", clean)
            path = self.folder / name
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().strip().replace(b"\n", b"\r\n"))
            self.assertEqual(self.show(name).stdout, clean)

    def test_progress_shows_only_on_a_terminal(self):
        self.write("a.c", "int main(void) { return 0; }")
        self.assertNotIn("compiling", self.show("--no-cache", "a.c").stderr)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        subprocess.run([WHITHER, "points-to", "--no-cache", "a.c"], cwd=self.folder, check=True,
                       env={**self.environment, "TERM": "xterm"}, stdout=subprocess.DEVNULL,
                       stderr=terminal, timeout=300)
        os.close(terminal)
        self.assertIn(b"compiling: 0 of 1 files", os.read(screen, 4096))

    def test_old_c_is_accepted_whatever_the_warnings(self):
        self.write("a.c", "the_old(p) char *p; { return p; }\nmain() { return the_old(later()); }")
        self.assertEqual(self.names("a.c", "--", "-Wall", "-Werror", "-pedantic-errors"),
                         {"the_old"})

    def test_c23(self):
        self.write("a.c", "bool the_new; int main() { constexpr int n = 1; return the_new + n; }")
        for standard in "c23", "gnu2x", "iso9899:2024":
            self.assertEqual(self.names("a.c", "--", f"-std={standard}"), {"the_new"})

    def test_fortify_stays_off(self):
        self.write("a.c", '#include <stdio.h>\nint main(void) { return printf("%d", 1); }')
        text = self.show("a.c", "--", "-O2", "-Wp,-D_FORTIFY_SOURCE=2").stdout
        self.assertIn("printf", text)
        self.assertNotIn("_chk", text)

    def test_strong_beats_weak_and_inline(self):
        self.write("a.c", """
            int shared;
            __attribute__((weak)) int f(void) { return 1234; }
            inline int g(void) { static int calls; return calls++ + 2345; }
            int main(void) { return f() + g(); }
        """)
        self.write("b.c", "int shared; int f(void) { return 3456; } int g(void) { return 4567; }")
        for files, expected in (["a.c"], {"1234", "2345"}), (["a.c", "b.c"], {"3456", "4567"}):
            found = re.findall(r"\b(?:1234|2345|3456|4567)\b", self.show(*files).stdout)
            self.assertEqual(set(found), expected)

    def test_any_number_of_jobs_gives_the_same_program(self):
        files = [self.write(f"f{i}.c", f"int f{i}(int *p) {{ return {'*p + ' * 9 * i} 0; }}")
                 for i in range(6)]
        one, many = (self.show("--no-cache", "-j", jobs, *files).stdout for jobs in (1, 5))
        self.assertIn("f5", one)
        self.assertEqual(one, many)

    def test_an_interrupt_leaves_no_compiler_behind(self):
        self.write("a.c", "int a;")
        self.write("slow", "#!/bin/sh\necho $$ > pid.new; mv pid.new pid; exec sleep 300\n")
        (self.folder / "slow").chmod(0o755)
        environment = {**self.environment, "WHITHER_CLANG": str(self.folder / "slow")}
        with subprocess.Popen([WHITHER, "show", "ir", "a.c"], cwd=self.folder,
                              env=environment) as run:
            self.assertTrue(eventually((self.folder / "pid").exists))
            run.send_signal(signal.SIGTERM)
        compiler = (self.folder / "pid").read_text().strip()
        self.assertTrue(eventually(lambda: has_ended(compiler)))


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


class Databases(InputTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", NAMED)

    def test_a_command_with_quotes_in_a_build_folder(self):
        self.write("my src/b.c", '#include "name.h"\n' + NAMED)
        self.write("my inc/name.h", "#define NAME the_header")
        path = self.database({
            "directory": ".", "file": "../my src/b.c",
            "command": 'ccache gcc "-I../my inc" -MD -MF b.d -o b.o -c "../my src/b.c"',
        }, name="build/compile_commands.json")
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
        for given in ".", "build", path:
            self.assertEqual(self.names(given), {"the_header"})
        self.assertEqual(list(path.parent.iterdir()), [path])

    def test_what_cmake_writes(self):
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.20)
            project(sample C)
            set(CMAKE_C_USE_RESPONSE_FILE_FOR_INCLUDES 1)
            add_executable(one a.c)
            target_include_directories(one PRIVATE "my inc")
            target_precompile_headers(one PRIVATE <name.h>)
            add_executable(two b.c)
        """)
        self.write("my inc/name.h", "#define NAME the_cmake")
        self.write("b.c", "int main(void) { return 0; }")
        self.execute("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.assertEqual(self.names(".", "--main", "a.c"), {"the_cmake"})

    def test_what_meson_writes(self):
        self.write("build/app.p/config.h", "#define NAME the_meson")
        self.write("b.c", "#include <config.h>\n" + NAMED)
        self.database({
            "directory": str(self.folder / "build"), "file": "../b.c", "output": "app.p/b.c.o",
            "command": "cc -Iapp.p -I. -I.. -fdiagnostics-color=always -D_FILE_OFFSET_BITS=64 "
                       "-Wall -Winvalid-pch -O0 -g -MD -MQ app.p/b.c.o -MF app.p/b.c.o.d "
                       "-o app.p/b.c.o -c ../b.c",
        }, name="build/compile_commands.json")
        self.assertEqual(self.names("."), {"the_meson"})

    def test_response_files(self):
        self.write("outer.rsp", "-O2\r\n@inner.rsp\r\n")
        self.write("inner.rsp", "\ufeff'-DNAME=the_response'\r\n")
        self.database(self.entry("a.c", "@outer.rsp"))
        self.assertEqual(self.names("."), {"the_response"})

    def test_the_users_paths_start_in_the_current_folder(self):
        self.write("inc/name.h", "#define NAME the_user")
        self.write("sub/b.c", "#include <name.h>\n" + NAMED)
        self.database({"directory": ".", "file": "b.c", "command": "cc -c b.c"},
                      name="sub/compile_commands.json")
        self.assertEqual(self.names("sub", "--", "-Iinc"), {"the_user"})

    def test_flags_of_gcc_are_noted_once_even_from_the_cache(self):
        self.write("b.c", "int b;")
        flags = "-DNAME=the_gcc", "-fconserve-stack", "-mindirect-branch=thunk", "-march=none"
        self.database(self.entry("a.c", *flags), self.entry("b.c", *flags))
        for _ in range(2):
            done = self.show(".")
            self.assertIn("the_gcc", done.stdout)
            for flag in flags[1:]:
                self.assertEqual(done.stderr.count(flag), 1)

    def test_a_file_listed_twice(self):
        self.database(self.entry("a.c", "-DNAME=the_first"),
                      self.entry("./a.c", "-DNAME=the_second"))
        self.assertEqual(self.names("."), {"the_first"})
        self.assertRegex(self.show(".").stderr, r"other flags.*a\.c")

    def test_entries_that_are_not_c(self):
        self.write("table.inc", "int the_table(void) { return 1; }")
        self.database(self.entry("a.c", "-DNAME=the_c"), self.entry("b.cpp", compiler="c++"),
                      self.entry("start.S"), self.entry("table.inc", "-x", "c"))
        self.assertEqual(self.names("."), {"the_c", "the_table"})
        self.assertIn("2 entries that are not C: b.cpp, start.S", self.show(".").stderr)

    def test_a_cross_compiler_sets_the_target_and_is_not_run(self):
        self.write("kit/bin/arm-none-eabi-gcc", "#!/bin/sh\ntouch ran\n").chmod(0o755)
        self.write("kit/arm-none-eabi/include/board.h", "#define NAME the_board")
        self.write("b.c", '#include <board.h>\n_Static_assert(sizeof(void *) == 4, "");\n' + NAMED)
        self.database(self.entry("b.c", "-mcpu=cortex-m4", "-mthumb", "--specs=nano.specs",
                                 compiler="kit/bin/arm-none-eabi-gcc"))
        self.assertEqual(self.names("."), {"the_board"})
        self.assertFalse((self.folder / "ran").exists())


class Programs(InputTest):
    def setUp(self):
        super().setUp()
        files = {
            "lib/util.c": "int leaf(void); int the_util(void) { return leaf(); }",
            "lib/leaf.c": "int the_leaf; int leaf(void) { return the_leaf; }",
            "lib/unused.c": "int the_unused(void) { return 0; }",
        }
        for name in "one", "two":
            files[f"{name}/main.c"] = "int f(void); int main(void) { return f(); }"
            files[f"{name}/f.c"] = (f"int the_{name}, the_util(void);"
                                    f"int f(void) {{ return the_{name} + the_util(); }}")
        for name, text in files.items():
            self.write(name, text)
        self.entries = [self.entry(name, "-o", f"CMakeFiles/{name[:3]}.dir/{name}.o")
                        for name in files]
        self.database(*self.entries)

    def test_the_programs_are_listed(self):
        message = self.whither("show", "ir", ".", status=2).stderr
        self.assertRegex(message, r"--main FILE:\s+one/main\.c\s+two/main\.c")

    def test_a_program_takes_what_it_needs(self):
        self.assertEqual(self.names(".", "--main", "two/main.c"),
                         {"the_two", "the_util", "the_leaf"})
        self.assertRegex(self.show(".", "--main", "two/main.c").stderr,
                         r"left out.*lib/unused\.c, one/main\.c, one/f\.c")

    def test_the_nearest_definition_wins(self):
        files = [entry["file"] for entry in self.entries]
        for name in "one", "two":
            self.assertEqual(self.names(*files, "--main", f"{name}/main.c"),
                             {f"the_{name}", "the_util", "the_leaf"})

    def test_a_file_of_the_same_target_needs_no_reference(self):
        self.write("setup.c", "__attribute__((constructor)) void the_setup(void) {}")
        self.database(*self.entries, self.entry("setup.c", "-o", "CMakeFiles/one.dir/setup.c.o"))
        self.assertIn("the_setup", self.names(".", "--main", "one/main.c"))
        self.assertNotIn("the_setup", self.names(".", "--main", "two/main.c"))

    def test_a_shared_file_takes_the_flags_of_the_chosen_target(self):
        self.database(*self.entries, self.entry("lib/leaf.c", "-Dthe_leaf=the_variant",
                                                "-o", "CMakeFiles/two.dir/leaf.c.o"))
        self.assertIn("the_leaf", self.names(".", "--main", "one/main.c"))
        self.assertIn("the_variant", self.names(".", "--main", "two/main.c"))

    def test_a_wrong_choice(self):
        for file, cause in ("main.c", "could be any"), ("lib/util.c", "not among"):
            self.assertIn(cause, self.whither("show", "ir", ".", "--main", file, status=2).stderr)


class Cache(InputTest):
    def setUp(self):
        super().setUp()
        self.write("src/a.c", '#include "sub/name.h"\n' + NAMED)
        self.write("late $#/sub/name.h", "#define NAME the_old")
        self.cache = self.folder / ".cache/whither"

    def check(self, name, cached, *flags, **environment):
        time.sleep(0.03)  # A file as young as the clock's tick may be mid-edit, and is not stored.
        done = self.show("src/a.c", "--", "-Iearly", "-Ilate $#", *flags, **environment)
        self.assertEqual(set(re.findall(r"\bthe_[a-z]+", done.stdout)), {name})
        self.assertRegex(done.stderr, rf"cached: +{int(cached)}\b")
        return done.stdout

    def test_a_second_run_compiles_nothing(self):
        first = self.check("the_old", False)
        (self.folder / "src/a.c").touch()
        self.write("src/a.o", "")
        self.assertEqual(self.check("the_old", True), first)

    def test_a_header_changes(self):
        self.check("the_old", False)
        self.write("late $#/sub/name.h", "#define NAME the_new")
        self.check("the_new", False)

    def test_flags_change(self):
        self.check("the_old", False)
        self.check("the_new", False, "-Dthe_old=the_new")
        self.check("the_old", True)

    def test_a_new_header_shadows_the_old(self):
        self.check("the_old", False)
        for folder in "early", "src":
            self.write(f"{folder}/sub/name.h", f"#define NAME the_{folder}")
            self.check(f"the_{folder}", False)
            self.check(f"the_{folder}", True)

    def test_a_new_header_answers_has_include(self):
        self.write("late $#/sub/name.h", """
            #if __has_include(<extra.h>)
            #define NAME the_new
            #else
            #define NAME the_old
            #endif
        """)
        self.check("the_old", False)
        self.check("the_old", True)
        self.write("early/extra.h", "")
        self.check("the_new", False)

    def test_the_environment_changes(self):
        shutil.rmtree(self.folder / "late $#")
        for name in "one", "two":
            self.write(f"{name}/sub/name.h", f"#define NAME the_{name}")
            self.check(f"the_{name}", False, CPATH=name)

    def test_the_time_is_never_stored(self):
        self.write("late $#/sub/name.h", "#define NAME the_old\nchar built[] = __TIME__;")
        self.check("the_old", False)
        self.check("the_old", False)

    def test_an_edit_during_the_compilation(self):
        clang = self.write("editing", f"""
            #!/bin/sh
            {CLANG} "$@" || exit
            grep -q the_new late*/sub/name.h || sed -i s/the_old/the_new/ late*/sub/name.h
        """)
        clang.chmod(0o755)
        self.check("the_old", False, WHITHER_CLANG=str(clang))
        self.check("the_new", False, WHITHER_CLANG=str(clang))

    def test_damage_is_a_miss(self):
        first = self.check("the_old", False)
        entry, = self.cache.iterdir()
        whole = entry.read_bytes()
        for damaged in b"", whole[:-9], whole.replace(b"the_old", b"the_bad"):
            entry.write_bytes(damaged)
            self.assertEqual(self.check("the_old", False), first)
        self.check("the_old", True)

    def test_a_cache_that_cannot_be_written(self):
        self.write(".cache", "a file")
        self.check("the_old", False)

    def test_the_oldest_entries_go(self):
        self.cache.mkdir(parents=True)
        old = self.cache / ("0" * 64)
        old.write_bytes(bytes(1 << 20))
        self.check("the_old", False, WHITHER_CACHE_MB="1")
        self.assertFalse(old.exists())
        self.check("the_old", True)


if __name__ == "__main__":
    unittest.main()
