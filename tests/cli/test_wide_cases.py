"""`whither check` must hold to the marks of tests/cases/wide, and be quiet on correct threads."""
from support import ROOT
from test_check_cases import MarkedTest, each, marks

WIDE = ROOT / "tests/cases/wide"
THREAD_KINDS = ("data-race", "deadlock", "resource-leak")


class WideCases(MarkedTest):
    def test_faults_are_found_and_safe_lines_proved(self):
        self.hold_to_marks(sorted(WIDE.glob("*.c")))

    def test_correct_threads_raise_no_alarm(self):
        cases = [
            case for case in sorted(WIDE.glob("*.c"))
            if case.stem.startswith(("race_", "deadlock_", "lock_"))
            and not case.stem.endswith("_faulty")
        ]
        self.assertTrue(cases)
        alarms = [
            f"{case.name}:{line}: {kind}" for case, said in each(self.verdicts, cases)
            for (line, kind), verdicts in said.items()
            if kind in THREAD_KINDS and verdicts - {"unproved"}
            and (line, "bug", kind) not in marks(case)
        ]
        self.assertEqual(alarms, [])

    def test_a_model_adds_a_lock(self):
        self.write("os.model", """
            function os_take(mutex)
                event lock mutex
            function os_give(mutex)
                event unlock mutex
        """)
        self.write("twice.c", """
            void os_take(int *mutex), os_give(int *mutex);
            static int mutex;
            int main(void) {
                os_take(&mutex);
                os_give(&mutex);
                os_take(&mutex);
                os_take(&mutex);
            }
        """)
        found = self.json("check", "--models", "os.model", "twice.c", status=1)["findings"]
        said = [(finding["line"], finding["kind"], finding["verdict"]) for finding in found]
        self.assertEqual(said, [(7, "deadlock", "certain")])
