"""A stored profile opens in later releases, which compile and lower the same sources otherwise."""
import lzma
import platform
import struct
import unittest

from support import CLANG, ROOT, ProjectTest

# tests/profiles/version-1.profile.xz is a run of these. Change neither, and never record it anew.
SOURCES = {
    "shape.h": """
        struct shape { int sides[4]; const char *name; int (*measure)(const struct shape *); };
        struct shape *make(const char *name, int side);
        void *malloc(unsigned long);
    """,
    "shape.c": """
        #include "shape.h"
        static int total;
        static int around(const struct shape *s) {
            int sum = 0;
            for (int i = 0; i < 4; i++)
                sum += s->sides[i];
            return total = sum;
        }
        struct shape *make(const char *name, int side) {
            struct shape *s = malloc(sizeof *s);
            *s = (struct shape){{side, side, side, side}, name, around};
            return s;
        }
    """,
    "main.c": """
        #include "shape.h"
        static int total;
        static void add(int *to, int amount) { *to += amount; }
        int main(void) {
            int letters;
            letters = 0;
            for (int i = 1; i <= 8; i++) {
                struct shape *s = make(i % 2 ? "odd" : "even", i);
                add(&total, s->measure(s));
                add(&letters, s->name[1] != 0);
            }
            return total + letters != 152;
        }
    """,
}
# The same goes for this and version-1-macros.profile.xz.
MACROS = """
    #include <ctype.h>
    #include <math.h>
    static int seen[10];
    int main(int argc, char **argv) {
        for (const char *at = "ab 12 c3"; *at; at++)
            seen[isdigit(*at) ? *at - '0' : isspace(*at) != 0]++;
        return (int)floor(argc * 0.5) + isnan(argc * 1.0) + __builtin_ctz(argc);
    }
"""
INPUTS = ["main.c", "shape.c"]
OBSERVE = ["observe", "--profile", "runs", *INPUTS]


class StoredTest(ProjectTest):
    def setUp(self):
        super().setUp()
        for name, text in SOURCES.items():
            self.write(name, text)

    def record(self, *inputs):
        self.whither("instrument", "-o", "watched", *(inputs or INPUTS))
        self.execute("./watched", WHITHER_PROFILE="runs")
        (path,) = (self.folder / "runs").iterdir()
        return path

    def disown(self, path):
        """Makes the file's IDs useless, as a change to the lowering does."""
        content = path.read_bytes()
        path.write_bytes(content[:16] + bytes(32) + content[48:])

    def compile_with(self, flags):
        """Stands for a release that gives clang further flags."""
        script = self.write("clang", f'#!/bin/sh\nexec {CLANG} "$@" {flags}\n')
        script.chmod(0o755)
        self.environment["WHITHER_CLANG"] = str(script)

    def refused(self, *words):
        self.assertIn("another build", self.whither(*words, status=2).stderr)

    def unpack(self, name):
        path = self.write("runs/old.profile", "")
        path.write_bytes(lzma.decompress((ROOT / "tests/profiles" / name).read_bytes()))
        self.disown(path)

    @unittest.skipUnless(platform.machine() == "x86_64", "it was recorded there")
    def test_records_within_the_librarys_macros_keep_their_place(self):
        self.unpack("version-1-macros.profile.xz")
        self.write("macros.c", MACROS)
        for mode in [], ["--thorough"]:
            seen = self.json("observe", "--profile", "runs", *mode, "macros.c")["summary"]
            self.assertEqual([seen[key] for key in ("contradictions", "unmapped", "agreed")],
                             [0, 0, 67])

    @unittest.skipUnless(platform.machine() == "x86_64", "it was recorded there")
    def test_version_1_opens_whole(self):
        self.unpack("version-1.profile.xz")
        seen = self.json(*OBSERVE)
        wanted = {"contradictions": 0, "unmapped": 0, "functions_run": 4, "lost": 0,
                  "executions": 104, "agreed": 104}
        self.assertEqual({key: seen["summary"][key] for key in wanted}, wanted)
        self.assertEqual([loop["trips"] for loop in seen["loops"]], [9, 5])
        self.assertEqual([(h["blocks"], h["peak_bytes"]) for h in seen["heap"]], [(8, 256)])
        found = self.json(*OBSERVE, "--invariants")["invariants"]
        self.assertIn("1 <= side && side <= 8", [each["expression"] for each in found])

    def test_names_give_what_ids_give(self):
        path = self.record()
        before = [self.json(*OBSERVE), self.json(*OBSERVE, "--invariants")]
        self.disown(path)
        self.assertEqual([self.json(*OBSERVE), self.json(*OBSERVE, "--invariants")], before)

    def test_added_code_keeps_every_address(self):
        self.record()
        before = self.json(*OBSERVE)
        self.compile_with("-fsanitize=signed-integer-overflow -fsanitize-trap=all")
        after = self.json(*OBSERVE)
        self.assertGreater(after["summary"]["blocks"], before["summary"]["blocks"])
        self.assertEqual(after["summary"]["agreed"], before["summary"]["executions"])
        self.assertEqual(after["heap"], before["heap"])

    def test_what_cannot_be_mapped_is_counted_and_contradicts_nothing(self):
        path = self.record()
        self.disown(path)
        content = path.read_bytes()
        (index,) = struct.unpack_from("I", content, 12)
        (count,) = struct.unpack_from("I", content, index + 8)
        for start in range(5):
            holed = bytearray(content)
            for name in range(start, count, 5):
                struct.pack_into("Q", holed, index + 24 + 16 * name, 1)
            path.write_bytes(holed)
            unmapped = self.json(*OBSERVE)["summary"]["unmapped"]
            self.assertGreater(unmapped, 0)
            self.assertRegex(self.whither(*OBSERVE).stdout, f"no place.*: {unmapped}\\.")

    def test_index_that_leaves_the_file(self):
        path = self.record()
        self.disown(path)
        content = bytearray(path.read_bytes())
        struct.pack_into("I", content, struct.unpack_from("I", content, 12)[0] + 8, 2**32 - 1)
        path.write_bytes(content)
        self.assertIn("damaged", self.whither(*OBSERVE, status=2).stderr)

    def test_other_sources_are_refused(self):
        self.disown(self.record())
        self.refused(*OBSERVE, "--", "-DX")
        self.refused(*OBSERVE, "--", "-funsigned-char")
        self.write("shape.h", SOURCES["shape.h"].replace("[4]", "[5]"))
        self.refused(*OBSERVE)

    def test_other_bitcode_is_refused(self):
        self.execute(CLANG, "-g", "-c", "-emit-llvm", *INPUTS)
        self.disown(self.record("main.bc", "shape.bc"))
        observe = ["observe", "--profile", "runs", "main.bc", "shape.bc"]
        self.whither(*observe)
        self.write("shape.c", SOURCES["shape.c"].replace("< 4", "< 3"))
        self.execute(CLANG, "-g", "-c", "-emit-llvm", "shape.c")
        self.refused(*observe)

    def test_sources_moved_and_saved_otherwise(self):
        self.disown(self.record())
        (self.folder / "moved").mkdir()
        for name in SOURCES:
            text = (self.folder / name).read_text().rstrip().replace("\n", "\r\n")
            (self.folder / "moved" / name).write_bytes(("\ufeff" + text).encode())
        seen = self.json("observe", "--profile", "runs", "moved/main.c", "moved/shape.c")
        self.assertEqual(seen["summary"]["unmapped"], 0)
