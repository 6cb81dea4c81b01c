"""No answer of `whither ask` may contradict what the programs of tests/cases/alias really do."""
import os
import re
from concurrent.futures import ThreadPoolExecutor

from support import CLANG, ROOT, ProjectTest

CASES = ROOT / "tests/cases"
FLAGS = ["-w", "-fno-strict-aliasing", f"-I{CASES}"]

# Building the programs is mostly clang's work, which a sanitized whither need not repeat in full.
BUILD_STRIDE = 6 if os.environ.get("WHITHER_SANITIZE") == "ON" else 1

# Takes the place of probe.h in bitcode that has no lines, where a probe is known by the name of
# the function that it calls. Those are weak, so the optimiser neither inlines them nor drops
# their arguments.
NAMED_PROBES = """
#define PROBE_H
#define PROBE_JOIN(line) may_alias_##line
#define PROBE_AT(line) PROBE_JOIN(line)
#define MAYALIAS(p, q) PROBE_AT(__LINE__)(p, q)
#define NOALIAS(p, q) no_alias(p, q)
"""


def marks(case):
    """The kind of the probe on each line that has one."""
    lines = enumerate(case.read_text().splitlines(), 1)
    return {n: found[1] for n, line in lines if (found := re.search(r"\b(MAY|NO)ALIAS\(", line))}


def unsound(kind, answers):
    """`answers` holds one for each reachable copy of a probe. The run reaches at least one."""
    if kind == "MAY":
        return not {"may", "must"} & set(answers)
    return not answers or "must" in answers


class AliasCases(ProjectTest):
    def each_case(self, faults_of, stride=1):
        cases = sorted((CASES / "alias").glob("*.c"))[::stride]
        self.assertTrue(cases)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = [pool.submit(faults_of, case) for case in cases]
        for case, result in zip(cases, results):
            with self.subTest(case.name):
                faults = result.result()
                self.assertFalse(faults, "".join(f"\n{case.name}:{fault}" for fault in faults))

    def ask(self, functions, *inputs):
        calls = [word for function in functions for word in ("--call", function)]
        return [a for a in self.json("ask", *calls, *inputs)["answers"] if a["reachable"]]

    def faults_in_runs(self, case):
        outcome = {"MAY": "MAYALIAS equal", "NO": "NOALIAS never-equal"}
        marked = {f"{line} {outcome[kind]}" for line, kind in marks(case).items()}
        self.assertEqual(set(marks(case).values()), {"MAY", "NO"})
        program, faults = self.folder / case.stem, []
        for level in ("-O0", "-O2"):
            self.execute(CLANG, *FLAGS, level, "-DPROBE_RUN", "-pthread", case, "-o", program)
            seen = set(re.findall(r"^probe (.*)", self.execute(program).stdout, re.M))
            faults += [f"{mark} is not confirmed at {level}" for mark in sorted(marked - seen)]
            faults += [f"{probe} was seen at {level}" for probe in sorted(seen - marked)]
        return faults

    def faults_from_source(self, case):
        answers = self.ask(["MAYALIAS", "NOALIAS"], case, "--", *FLAGS)
        faults = []
        for line, kind in marks(case).items():
            said = [answer["alias"] for answer in answers if answer["line"] == line]
            if unsound(kind, said):
                faults.append(f"{line}: {kind}ALIAS answered {said or 'unreachable'}")
        return faults

    def faults_from_bitcode(self, case):
        probes = {f"may_alias_{n}": kind for n, kind in marks(case).items() if kind == "MAY"}
        probes["no_alias"] = "NO"
        bodies = [f"__attribute__((weak)) void {name}(void *p, void *q) {{}}\n" for name in probes]
        header = self.write(f"{case.stem}.h", NAMED_PROBES + "".join(bodies))
        bitcode = self.folder / f"{case.stem}.bc"
        self.execute(
            CLANG, *FLAGS, "-O2", "-include", header, "-emit-llvm", "-c", case, "-o", bitcode
        )
        faults = []
        for name, kind in probes.items():
            said = [answer["alias"] for answer in self.ask([name], bitcode)]
            if unsound(kind, said):
                faults.append(f" {name} answered {said or 'unreachable'}")
        return faults

    def faults_observed(self, case):
        return self.json("observe", "--run=", case, "--", *FLAGS)["contradictions"]

    def test_runs_contradict_no_fact(self):
        self.each_case(self.faults_observed, BUILD_STRIDE)

    def test_runs_confirm_the_marks(self):
        self.each_case(self.faults_in_runs, BUILD_STRIDE)

    def test_sound_from_source(self):
        self.each_case(self.faults_from_source)

    def test_sound_on_optimised_bitcode_without_debug_information(self):
        self.each_case(self.faults_from_bitcode)
