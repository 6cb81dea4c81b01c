"""A full disk, an interrupt or a shared cache never gives a wrong answer or leaves anything."""
import os
import signal
import subprocess
import unittest
from pathlib import Path

from support import CLANG, WHITHER, ProjectTest, can_mount, eventually

INPUTS = ["a.c", "b.c", "c.c"]


class HardTimesTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", "int b(int *), c(int *), x;\nint main(void) { return b(&x) + c(&x); }")
        self.write("b.c", "int b(int *p) { return *p; }")
        self.write("c.c", "int c(int *p) { return *p = 0; }")
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment["TMPDIR"] = str(self.temporary)

    def start(self, *words):
        return subprocess.Popen([WHITHER, *words], cwd=self.folder, env=self.environment,
                                stdout=subprocess.PIPE, text=True, start_new_session=True)

    def processes(self):
        """The command lines of all that descend from this test, which their environment shows."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if bytes(self.temporary) in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_bytes())
            except OSError:
                continue
        return found

    def assert_nothing_is_left(self):
        self.assertTrue(eventually(lambda: not self.processes()), self.processes())
        self.assertEqual(list(self.temporary.iterdir()), [])


class InterruptTest(HardTimesTest):
    def interrupt(self, words, has_begun):
        for send, number in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM),
                             (os.kill, signal.SIGKILL)):
            with self.subTest(number), self.start(*words) as run:
                self.assertTrue(eventually(has_begun))
                send(run.pid, number)
                self.assertEqual((run.stdout.read(), run.wait()), ("", -number))
                self.assert_nothing_is_left()

    def is_waiting(self):
        """Whether something reads the pipe, on which it then waits for ever."""
        try:
            self.addCleanup(os.close, os.open(self.folder / "pipe", os.O_WRONLY | os.O_NONBLOCK))
        except OSError:
            return False
        return True

    def test_while_compiling(self):
        os.mkfifo(self.folder / "pipe")
        self.write("c.c", '#include "pipe"')
        self.interrupt(["points-to", *INPUTS], self.is_waiting)

    def test_while_instrumenting(self):
        self.interrupt(["instrument", *INPUTS, "-o", "watched"],
                       lambda: any(self.temporary.glob("*/runtime.c")))

    def test_while_the_program_runs(self):
        os.mkfifo(self.folder / "pipe")
        self.write("c.c", """
            #include <stdio.h>
            int c(int *p) { return getc(fopen("pipe", "r")); }
        """)
        self.interrupt(["observe", *INPUTS, "--run", ""], self.is_waiting)


class SharingTest(HardTimesTest):
    def test_runs_that_fill_damage_and_trim_one_cache(self):
        wanted = self.whither("points-to", "--no-cache", *INPUTS).stdout
        for megabytes in "1024", "1024", "0":
            self.environment["WHITHER_CACHE_MB"] = megabytes
            for run in [self.start("points-to", *INPUTS) for _ in range(4)]:
                self.assertEqual((run.communicate()[0], run.returncode), (wanted, 0))
            entries = list((self.folder / ".cache/whither").iterdir())
            self.assertEqual({len(entry.name) for entry in entries} - {64}, set())
            for entry in entries:
                entry.write_bytes(entry.read_bytes()[:-9] + b"\xff" * 9)
        self.assert_nothing_is_left()

    def test_an_entry_is_the_same_bytes_each_time(self):
        def entries(filling):
            self.execute("rm", "-rf", ".cache")
            self.execute(WHITHER, "show", "ir", *INPUTS, MALLOC_PERTURB_=filling)
            return {path.name: path.read_bytes() for path in self.folder.glob(".cache/whither/*")}
        self.assertTrue(eventually(lambda: len(entries("1")) == len(INPUTS)))
        self.assertEqual(entries("1"), entries("200"))

    def test_only_a_changed_file_is_compiled_again(self):
        self.assertTrue(eventually(
            lambda: "cached: 3" in self.whither("check", "--stats", *INPUTS).stderr))
        self.write("b.c", "int b(int *p) { return *p / 2; }")
        self.assertIn("compiled: 1\ncached: 2", self.whither("check", "--stats", *INPUTS).stderr)

    def test_a_shared_clang_gives_what_separate_ones_give(self):
        self.write("c.c", "const char *text = TEXT;\nint c(int *p) { return sizeof TEXT; }")
        words = ["show", "ir", "--no-cache", *INPUTS, "--", '-DTEXT="it\'s \\"é\\"\t\\\\ #@"']
        shared = self.whither(*words).stdout
        self.write("clang", f'#!/bin/sh\nexec {CLANG} "$@"\n').chmod(0o755)
        self.assertEqual(self.execute(WHITHER, *words, WHITHER_CLANG="./clang").stdout, shared)


@unittest.skipUnless(can_mount(), "a small disk cannot be mounted here")
class FullDiskTest(HardTimesTest):
    def on_full_disk(self, folder, *words, status):
        """Runs with a disk at `folder` that a file named old fills; nothing else may stay there."""
        (self.folder / folder).mkdir(exist_ok=True)
        script = ('mount -t tmpfs -o size=4k none "$0" && echo kept > "$0/old" && "$@"; status=$?; '
                  'find "$0" -type f -exec cat {} + -print > left; exit $status')
        done = self.execute("unshare", "-rm", "sh", "-c", script, folder, WHITHER, *words, *INPUTS,
                            status=status)
        self.assertEqual((self.folder / "left").read_text().split(), [f"{folder}/old", "kept"])
        self.assert_nothing_is_left()
        return done

    def test_the_cache(self):
        self.assertEqual(self.on_full_disk(".cache", "points-to", status=0).stdout,
                         self.whither("points-to", *INPUTS).stdout)

    def test_a_result(self):
        for words in (["points-to", "-o", "out/old"], ["points-to", "-o", "out/new"],
                      ["resolve", "-o", "out/tree"], ["instrument", "-o", "out/watched"]):
            with self.subTest(words):
                self.assertIn("No space", self.on_full_disk("out", *words, status=2).stderr)

    def test_temporary_files(self):
        done = self.on_full_disk("tmp", "observe", "--run", "", status=2)
        self.assertIn("No space", done.stderr)
        self.assertEqual(done.stdout, "")
