"""The marked programs on persistent memory, held against the analysis and against real runs."""
from support import ROOT, ProjectTest

CASES = sorted((ROOT / "tests/cases/pmem").glob("*.c"))
LIBRARIES = "--link=-lpmemobj -lpmem -lpmem2 -lpmemlog -lmemkind"
KINDS = "pm-unflushed-store,pm-unlogged-store,pm-volatile-pointer"


def marks(case, *firsts):
    for number, line in enumerate(case.read_text().splitlines(), 1):
        words = line.partition("//@")[2].split()
        if words and words[0] in firsts:
            yield number, words


def at(accesses, line, kind):
    return [access for access in accesses if (access["line"], access["kind"]) == (line, kind)]


class PmemCasesTest(ProjectTest):
    def test_classes_and_shares(self):
        for case in CASES:
            said = self.json("pmem", case)
            with self.subTest(case=case.name):
                self.assertEqual(said["summary"]["unknown"], 0)
            for line, (kind, wanted, *share) in marks(case, "load", "store"):
                with self.subTest(case=case.name, line=line):
                    accesses = at(said["accesses"], line, kind)
                    self.assertEqual({access["class"] for access in accesses}, {wanted})
                    if share:
                        self.assertAlmostEqual(
                            accesses[0]["probability"], float(share[0]), delta=0.02
                        )

    def test_runs_confirm_the_marks(self):
        self.environment["PMEM_IS_PMEM_FORCE"] = "1"
        for case in CASES:
            with self.subTest(case=case.name):
                seen = self.json("observe", case, "--run", f"{case.stem}.pool", LIBRARIES)
                (self.folder / f"{case.stem}.pool").unlink()
                self.assertEqual(seen["summary"]["contradictions"], 0)
                self.assertEqual(seen["summary"]["agreed"], seen["summary"]["executions"])
                for line, (kind, wanted, *share) in marks(case, "load", "store"):
                    measured = at(seen["pmem"], line, kind)[0]["measured"]
                    if share or wanted != "weak":
                        self.assertAlmostEqual(
                            measured, float(share[0] if share else wanted == "strong"), 3
                        )

    def test_faults_are_found_and_the_rest_is_proved(self):
        for case in CASES:
            faults = {(line, words[1]) for line, words in marks(case, "bug")}
            with self.subTest(case=case.name):
                findings = self.json(
                    "check", "--all", "--kind", KINDS, case, status=int(bool(faults))
                )["findings"]
                self.assertEqual(
                    {(f["line"], f["kind"]) for f in findings if f["verdict"] != "unproved"}, faults
                )
                safe = {(line, words[1]) for line, words in marks(case, "safe")}
                self.assertEqual({(f["line"], f["kind"]) for f in findings} & safe, set())
