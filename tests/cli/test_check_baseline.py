"""With a baseline, `check` fails only on what is new; SARIF says the same to other tools."""
import hashlib
import json

from support import ROOT, ProjectTest

SAMPLE = ROOT / "tests/baselines"
PROGRAM = """#include <stdlib.h>
int divide(int by) {
    return 100 / by;
}
int main(int argc, char **argv) {
    int total = divide(rand());
    if (argc == 2)
        total = 7 / rand();
    return total;
}
"""
KIND = "--kind=division-by-zero"


class BaselineTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("src/main.c", PROGRAM)
        self.whither("check", "src/main.c", KIND, status=1)
        self.whither("check", "src/main.c", KIND, "--write-baseline", "known.json")

    def against(self, source, status, name="src/main.c"):
        self.write(name, "").write_bytes(source.encode())
        result = self.json("check", name, KIND, "--baseline", "known.json", status=status)
        self.totals = result["summary"]
        return [(found["line"], found["baseline"]) for found in result["findings"]]

    def test_edits_that_change_no_finding(self):
        edited = "\ufeff/* new */\n\n" + PROGRAM.replace("    ", "\t").replace(
            "100 / by;", "100/by ; // hm").replace("\n", "\r\n")
        self.assertEqual(self.against(edited, 0, "else where/main.c"), [])
        self.assertEqual((self.totals["known"], self.totals["gone"]), (2, 0))

    def test_second_equal_finding_is_new(self):
        copy = "    if (argc == 3)\n        total = 7 / rand();\n"
        edited = PROGRAM.replace("    if (argc == 2)", copy + "    if (argc == 2)")
        self.assertEqual(self.against(edited, 1), [(8, "new")])

    def test_worse_is_new_and_better_is_not(self):
        worse = PROGRAM.replace("divide(rand())", "argc > 5 ? divide(0) : 0")
        self.assertEqual(self.against(worse, 1), [(3, "worse")])
        self.whither("check", "src/main.c", KIND, "--write-baseline", "known.json")
        self.assertEqual(self.against(PROGRAM, 0), [])

    def test_fixed_finding_is_gone(self):
        self.assertEqual(self.against(PROGRAM.replace("7 / rand()", "7"), 0), [])
        self.assertEqual((self.totals["known"], self.totals["gone"]), (1, 1))

    def test_fingerprint_is_as_documented(self):
        record = json.loads((self.folder / "known.json").read_text())["findings"][0]
        parts = b"division-by-zero\nmain.c\ndivide\nreturn100/by;"
        self.assertEqual(record["fingerprint"], hashlib.sha256(parts).hexdigest()[:16])

    def test_stored_baseline_of_version_one(self):
        result = self.json("check", SAMPLE / "sample.c", "--kind=division-by-zero,null-dereference",
                           "--baseline", SAMPLE / "version-1.json")
        self.assertEqual((result["summary"]["known"], result["summary"]["gone"]), (2, 0))

    def test_baseline_saved_with_a_mark_and_crlf(self):
        path = self.folder / "known.json"
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.against(PROGRAM, 0), [])

    def test_bad_baselines(self):
        good = (self.folder / "known.json").read_text()
        for text, message in (
            (good[:60], "not a baseline"),
            ("[]", "not a baseline"),
            (good.replace('"version": 1', '"version": 2'), "newer than this whither's 1"),
            (good.replace('"possible"', '"maybe"'), "damaged baseline"),
            (good.replace('"fingerprint"', '"print"'), "damaged baseline"),
        ):
            self.write("bad.json", text)
            said = self.whither("check", "src/main.c", "--baseline=bad.json", status=2).stderr
            self.assertRegex(said, "bad.json.*" + message)
        said = self.whither("check", "src/main.c", "--baseline=none.json", status=2).stderr
        self.assertIn("none.json: no such baseline", said)

    def test_nothing_else_is_overwritten(self):
        before = (self.folder / "known.json").read_text()
        self.whither("check", "src/main.c", "--write-baseline", "src/main.c", status=2)
        self.whither("check", "src/main.c", "--baseline=known.json", "-o", "known.json", status=2)
        self.assertEqual((self.folder / "src/main.c").read_text(), PROGRAM)
        self.assertEqual((self.folder / "known.json").read_text(), before)


class SarifTest(ProjectTest):
    def run_of(self, name, source, *words, status=1):
        self.write(name, source)
        done = self.whither("check", name, "--format=sarif", *words, status=status)
        log = json.loads(done.stdout)
        self.assertEqual(log["version"], "2.1.0")
        (run,) = log["runs"]
        for result in run["results"]:
            rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
            self.assertEqual(rule["id"], result["ruleId"])
            self.assertEqual(result["level"] == "none", result["kind"] != "fail")
        return run

    def test_flows_and_context(self):
        result = self.run_of("main.c", PROGRAM, KIND)["results"][0]
        self.assertEqual((result["level"], result["suppressions"]), ("warning", []))
        (flow,) = result["codeFlows"][0]["threadFlows"]
        lines = [step["location"]["physicalLocation"]["region"]["startLine"]
                 for step in flow["locations"]]
        self.assertEqual((lines[0], lines[-1]), (6, 3))
        (call,) = result["relatedLocations"]
        self.assertEqual(call["physicalLocation"]["region"]["startLine"], 6)
        self.assertEqual(len(result["stacks"][0]["frames"]), 2)

    def test_uris_and_columns(self):
        line = "int main(void) { /* é 😀 */ int n = 0; return 1 / n; }"
        run = self.run_of("a b/é#1:%.c", line)
        place = run["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"],
                         {"uri": "a%20b/%C3%A9%231%3A%25.c", "uriBaseId": "SRCROOT"})
        self.assertIn("SRCROOT", run["originalUriBaseIds"])
        self.assertEqual(run["columnKind"], "utf16CodeUnits")
        units = len(line[:line.rindex("/")].encode("utf-16-le")) // 2
        self.assertEqual(place["region"], {"startLine": 1, "startColumn": units + 1})

    def test_file_outside_the_current_folder(self):
        log = self.whither("check", SAMPLE / "sample.c", "--format=sarif", status=1).stdout
        place = json.loads(log)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"], {"uri": (SAMPLE / "sample.c").as_uri()})

    def test_fingerprints_are_stable_and_distinct(self):
        twice = PROGRAM.replace("    return total", "    if (argc == 3)\n"
                                "        total = 7 / rand();\n    return total")
        moved = "\n/* */\n" + twice.replace("    ", "  ")
        first, second = ([result["partialFingerprints"]["whither/v1"] for result in run["results"]]
                         for run in (self.run_of("main.c", twice, KIND),
                                     self.run_of("moved/main.c", moved, KIND, "--all")))
        self.assertEqual(first, second)
        self.assertEqual(len(set(first)), 3)

    def test_suppressions_and_baseline(self):
        source = PROGRAM.replace("100 / by;", "100 / by; // whither-ignore: rarely")
        self.run_of("main.c", source, KIND, "--write-baseline=known.json", status=0)
        run = self.run_of("main.c", source, KIND, "--baseline=known.json", status=0)
        (comment,), (known,) = (result["suppressions"] for result in run["results"])
        self.assertEqual((comment["kind"], comment["justification"]), ("inSource", "rarely"))
        self.assertEqual((known["kind"], run["results"][1]["baselineState"]),
                         ("external", "unchanged"))
