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

    def test_a_slot_is_not_owned_by_a_number_that_changes(self):
        source = """
            #include <pthread.h>
            struct job { int id; } jobs[4];
            int slots[4];
            void *work(void *given) {
                struct job *job = given;
                %s
                slots[job->id]++;
                return 0;
            }
            int main(void) {
                pthread_t threads[4];
                for (int i = 0; i < 4; i++) {
                    jobs[i].id = i;
                    pthread_create(&threads[i], 0, work, &jobs[i]);
                }
            }
        """
        for change, proved in (("", True), ("job->id /= 2;", False)):
            self.write("keys.c", source % change)
            summary = self.json("check", "--kind", "data-race", "keys.c", status=None)["summary"]
            self.assertEqual(summary["proved"] == summary["operations"], proved)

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
