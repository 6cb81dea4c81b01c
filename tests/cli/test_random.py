"""Csmith's programs behave the same when recorded, and contradict no fact."""
import os
import shutil
import unittest

from support import CLANG, ProjectTest

FLAGS = ["-w", "-I" + os.environ.get("CSMITH_INCLUDE", "/usr/include/csmith")]
SEEDS = [1, 2, 3, 4]  # Csmith does not promise that a program ends; these do.
MODES = [[], ["--fast"], ["--context=none"], ["--context=1"]]


@unittest.skipUnless(shutil.which("csmith"), "csmith is not installed")
class RandomTest(ProjectTest):
    def test_runs_agree_with_the_facts(self):
        checked = 0
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.execute("csmith", "--seed", seed, "-o", "random.c")
                self.execute(CLANG, *FLAGS, "random.c", "-o", "plain")
                self.whither("instrument", "random.c", "-o", "watched", "--", *FLAGS)
                watched = self.execute("./watched", WHITHER_PROFILE=f"profile{seed}")
                self.assertEqual(watched.stdout, self.execute("./plain").stdout)
                words = ["--profile", f"profile{seed}", "random.c", "--", *FLAGS]
                for mode in MODES:
                    seen = self.json("observe", *mode, *words)
                    self.assertEqual(seen["contradictions"], [], mode)
                self.assertEqual(seen["unchecked"], [])
                checked += seen["summary"]["agreed"]
        self.assertGreater(checked, 1000)
