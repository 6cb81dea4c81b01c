"""`whither deps`: the marked programs of tests/cases/deps, and its options."""
import re

from support import ROOT, ProjectTest

CASES = sorted((ROOT / "tests/cases/deps").glob("*.c"))

CONTROLLER = """
    int pedal, radio_volume, radio_on, mode, unused;
    int brake_force, lamp, z1, z2, sum;
    static int twice(int value)
    {
        return value * 2;
    }
    void step(void)
    {
        brake_force = z2;
        z2 = z1;
        z1 = twice(pedal);
        if (radio_on)
            sum += radio_volume;
        lamp = mode;
    }
"""


def spell(item):
    delay = f"^-{item['delay']}{'...' * item['recurring']}" if "delay" in item else ""
    return item["name"] + delay + "(c)" * (item["kind"] == "control")


class DepsTest(ProjectTest):
    def deps(self, *words, key="inputs", entry="step"):
        outputs = self.json("deps", "--entry", entry, *words)["outputs"]
        return {output["name"]: {spell(item) for item in output[key]} for output in outputs}

    def test_marked_programs_are_exact(self):
        self.assertGreater(len(CASES), 20)
        for case in CASES:
            marks = [line.split() for line in re.findall(r"//@ (.*)", case.read_text())]
            wanted = {words[0][:-1]: set(words[1:]) - {"-"} for words in marks[1:]}
            with self.subTest(case.name):
                self.assertEqual(self.deps(case, entry=marks[0][1]), wanted)

    def test_members_stay_apart_on_other_targets(self):
        for name in ("bit_fields.c", "pair_in_one_register.c", "structs_by_value.c"):
            case = ROOT / "tests/cases/deps" / name
            for target in (
                "i686-linux-gnu", "aarch64-linux-gnu", "powerpc64-linux-gnu", "arm-none-eabi"
            ):
                with self.subTest(case=name, target=target):
                    self.assertEqual(self.deps(case, "--", f"--target={target}"), self.deps(case))

    def test_an_input_that_a_pointer_may_reach_keeps_its_delays(self):
        self.write("a.c", """
            int in, *front, *back;
            static int out;
            void step(void) { int *old = front; out = *old; *back = in; front = back; back = old; }
        """)
        self.assertIn("in^-1...", self.deps("--delayed", "a.c", key="delayed")["out"])

    def test_a_void_pointer_of_two_types_may_be_either(self):
        self.write("a.c", """
            struct fan { short speed; } fan;
            struct lamp { long level; } lamp;
            struct device { int kind; void *state; };
            static long in, out, other;
            void step(struct device *device) {
                if (device->kind) { struct fan *it = device->state; it->speed = in; }
                else { struct lamp *it = device->state; it->level = in; }
                out = fan.speed;
                other = lamp.level;
            }
        """)
        found = self.deps("a.c")
        self.assertIn("in", found["out"] & found["other"])

    def test_delays(self):
        self.write("a.c", CONTROLLER)
        self.assertEqual(self.deps("--delayed", "a.c", key="delayed"), {
            "brake_force": {"pedal^-2"}, "z2": {"pedal^-1"}, "z1": set(), "lamp": set(),
            "sum": {"radio_volume^-1...", "radio_on^-1...(c)"},
        })

    def test_from_follows_state_unless_called_once(self):
        self.write("a.c", CONTROLLER)
        self.assertEqual(set(self.deps("--from", "pedal", "a.c")), {"z1", "z2", "brake_force"})
        self.assertEqual(set(self.deps("--from", "pedal", "--once", "a.c")), {"z1"})
        self.assertEqual(self.deps("--from", "unused", "a.c"), {})

    def test_why_goes_through_calls_and_state(self):
        self.write("a.c", CONTROLLER)
        output = self.json(
            "deps", "--entry", "step", "--from", "pedal", "--to", "z2", "--why", "a.c"
        )["outputs"][0]
        self.assertEqual(
            [s.get("line", s.get("kept_in")) for s in output["delayed"][0]["why"]],
            [11, 5, 11, "z1", 10]
        )
        text = self.whither(
            "deps", "--entry", "step", "--from", "radio_on", "--once", "--why", "a.c"
        ).stdout
        self.assertIn("a.c:12  if (radio_on)  (decides)\n      a.c:13  sum += radio_volume;", text)

    def test_forbid(self):
        self.write("a.c", CONTROLLER)
        self.whither("deps", "--entry", "step", "--forbid", "radio_*:brake_*,lamp", "a.c")
        self.whither("deps", "--entry", "step", "--forbid", "pedal:brake_*", "--once", "a.c")
        (self.folder / "rules").write_bytes(
            b"\xef\xbb\xbf# Comfort\r\nradio_* : lamp\r\npedal : brake_*"
        )
        found = self.json(
            "deps", "--entry", "step", "--forbid-file", "rules", "a.c", status=1
        )["forbidden"]
        self.assertEqual([(f["rule"], f["output"], spell(f["input"])) for f in found],
                         [("pedal : brake_*", "brake_force", "pedal^-2")])

    def test_a_rule_holds_for_memory_under_any_name(self):
        self.write("a.c", "int key, shown; void step(const int *p) { shown = *p; }")
        self.whither("deps", "--entry", "step", "--forbid", "key:shown", "a.c", status=1)
        self.whither("deps", "--entry", "step", "--forbid", "key:shown", "--disjoint", "a.c")

    def test_mistakes(self):
        self.write("a.c", CONTROLLER)
        self.write("rules", "pedal : lamp\npedal lamp\n")
        for words, message in (
            (["--entry", "step", "--forbid", "pedl:lamp"], "'pedl' names no variable"),
            (["--entry", "step", "--forbid-file", "rules"], "rules:2: a rule is FROM:TO"),
            (["--entry", "step", "--calibration", "pedal"], "'pedal' names no constant"),
            (["--entry", "step", "--fast"], "deps has no --fast"),
            ([], "--entry NAME"),
        ):
            self.assertIn(message, self.whither("deps", *words, "a.c", status=2).stderr)

    def test_unknown_functions_and_stubs(self):
        self.write("a.c", """
            int in, out;
            static int private, copy;
            void filter(int *to, int value);
            void step(void) { filter(&out, in); copy = private; }
        """)
        self.write("stub.model", "function filter(to, value)\n    surely write to[4] = value\n")
        result = self.json("deps", "--entry", "step", "a.c")
        self.assertIn(
            {"unknown-code": "filter"}, [{a["kind"]: a.get("name")} for a in result["assumptions"]]
        )
        unknown = self.deps("a.c")
        self.assertLessEqual({"in", "out"}, unknown["in"] & unknown["out"])
        self.assertEqual(unknown["copy"], {"private"})
        self.assertEqual(
            self.deps("--models", "stub.model", "a.c"), {"out": {"in"}, "copy": {"private"}}
        )

    def test_calibration(self):
        self.write("a.c", """
            static const int cal_gain = 2, cal_boost = 0, debug = 0;
            int in, extra, trace, out;
            void step(void) {
                out = in * cal_gain;
                if (cal_boost) out += extra;
                if (debug) out = trace;
            }
        """)
        self.assertEqual(self.deps("a.c"), {"out": {"in"}})
        self.assertEqual(self.deps("--calibration", "cal_*", "a.c"),
                         {"out": {"in", "cal_gain", "cal_boost(c)", "extra"}})

    def test_global_pointers_and_volatile_variables(self):
        self.write("a.c", """
            static int left, in, out, echo;
            static volatile int port;
            static int *target;
            void choose(void) { target = &left; }
            void step(void) { *target = in; out = left; port = 1; echo = port; }
        """)
        found = self.deps("a.c")
        self.assertEqual(found["*target"], {"in", "target(c)"})
        self.assertEqual(found["out"], {"in", "left", "target(c)"})
        self.assertEqual(found["left"], found["out"])
        self.assertEqual(found["echo"], {"port"})

    def test_graphs(self):
        self.write("a.c", CONTROLLER)
        dot = self.whither(
            "deps", "--entry", "step", "--format", "dot", "--to", "sum", "a.c"
        ).stdout
        self.assertEqual((dot.count("->"), dot.count("dashed")), (3, 1))
        mermaid = self.whither(
            "deps", "--entry", "step", "--format", "mermaid", "--from", "pedal", "a.c"
        ).stdout
        self.assertIn("brake_force", mermaid)
