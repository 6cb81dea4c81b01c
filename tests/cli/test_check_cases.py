"""`whither check` must find the faults of tests/cases/check, and prove what is safe there."""
import json
import os
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import CLANG, ROOT, ProjectTest

CASES = sorted((ROOT / "tests/cases/check").glob("*.c"))
FAULTS = ("bug", "certain")

# Building the programs is mostly clang's work, which a sanitized whither need not repeat in full.
BUILD_STRIDE = 6 if os.environ.get("WHITHER_SANITIZE") == "ON" else 1
SANITIZERS = ("address,undefined,implicit-conversion,float-cast-overflow", "memory")
STOP_AT_BAD_INDEX = "-fno-sanitize-recover=array-bounds"  # A run that goes on may never end.
STALE_POINTERS = "use_stacks=0:use_registers=0"  # These would hide leaks.


def marks(case):
    """The line, mark and kind of each."""
    lines = enumerate(case.read_text().splitlines(), 1)
    return [(n, *mark) for n, line in lines for mark in re.findall(r"//@ (\w+) (\S+)", line)]


def faulty_lines(case):
    return {n for n, mark, kind in marks(case) if mark in FAULTS and kind != "dead-code"}


def failing_inputs(case):
    found = re.search(r"/\* Fails with: (.*) \*/", case.read_text())
    words = found[1].split(", ") if found else []
    return [word.encode().decode("unicode_escape").encode("latin-1") for word in words]


def each(function, cases):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(zip(cases, pool.map(function, cases)))


class MarkedTest(ProjectTest):
    def verdicts(self, case):
        """The verdicts by line and kind."""
        said = {}
        done = self.whither("check", "--all", "--format", "json", case, status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        for finding in json.loads(done.stdout)["findings"]:
            if Path(finding["file"]).name == case.name:
                said.setdefault((finding["line"], finding["kind"]), set()).add(finding["verdict"])
        return said

    def hold_to_marks(self, cases):
        marked, short = Counter(), {"bug": [], "certain": [], "safe": []}
        false_certain = []
        for case, said in each(self.verdicts, cases):
            for line, mark, kind in marks(case):
                verdicts = said.get((line, kind), set())
                where = f"{case.name}:{line}: {kind}: {sorted(verdicts)}"
                marked[mark] += 1
                if mark in FAULTS and not verdicts & {"possible", "certain"}:
                    short["bug"].append(where)
                if mark == "quiet" and verdicts - {"unproved"}:
                    short["bug"].append(where)
                if mark == "unproved" and not verdicts:
                    short["bug"].append(where)
                if verdicts if mark == "safe" else mark == "certain" and mark not in verdicts:
                    short[mark].append(where)
            faulty = faulty_lines(case)
            false_certain += [
                f"{case.name}:{line}: {kind}" for (line, kind), verdicts in said.items()
                if "certain" in verdicts and line not in faulty and kind != "dead-code"
            ]
        self.assertEqual(short["bug"], [])
        self.assertEqual(false_certain, [])
        self.assertLessEqual(len(short["certain"]), 0.1 * marked["certain"], short["certain"])
        self.assertLessEqual(len(short["safe"]), 0.05 * marked["safe"], short["safe"])


class CheckCases(MarkedTest):
    def test_faults_are_found_and_safe_lines_proved(self):
        self.hold_to_marks(CASES)

    def unconfirmed(self, case):
        """The faulty lines that no sanitizer and no failed assertion names."""
        lines = faulty_lines(case)
        program = self.folder / case.stem
        for sanitizers in SANITIZERS:
            if lines:
                self.execute(CLANG, "-w", "-g", f"-fsanitize={sanitizers}", case, "-lm",
                             STOP_AT_BAD_INDEX, "-o", program)
            for text in failing_inputs(case) if lines else []:
                run = subprocess.run(
                    [program], input=text, capture_output=True, timeout=300,
                    env={"PATH": os.environ["PATH"], "LSAN_OPTIONS": STALE_POINTERS},
                )
                lines -= set(map(int, re.findall(rb"%s:(\d+)" % case.name.encode(), run.stderr)))
        return sorted(lines)

    def test_runs_confirm_the_faults(self):
        cases = [case for case in CASES if failing_inputs(case)][::BUILD_STRIDE]
        self.assertTrue(cases)
        self.assertEqual({c.name: lines for c, lines in each(self.unconfirmed, cases) if lines}, {})
