"""Programs that lean on the flow analysis's shortcuts contradict none of its facts."""
from support import ProjectTest

PRELUDE = """
    #include <pthread.h>
    #include <semaphore.h>
    #include <stdint.h>
    #include <stdlib.h>
    int sink;
    int yes(void) { return !getenv("NOT SET"); }
"""


class FlowTest(ProjectTest):
    def agrees(self, source):
        self.write("main.c", PRELUDE + source)
        seen = self.json("observe", "main.c", "--run", "")
        self.assertEqual(seen["contradictions"], [])
        self.assertGreater(seen["summary"]["values"], 0)

    def test_branch_on_what_an_earlier_trip_computed(self):
        self.agrees("""int main(void) {
            int x;
            for (int i = 0;; i++) { x = i + 1; if (yes() || i == 3) break; }
            if (x == 1) sink = 1;
        }""")

    def test_access_through_what_an_earlier_trip_computed(self):
        self.agrees("""int main(void) {
            struct s { int a, b; } one, *all[] = {&one, 0};
            int *p;
            for (int i = 0;; i++) { p = &all[i]->b; if (yes() || i == 1) break; }
            *p = 1;
        }""")

    def test_branch_on_what_another_way_into_a_block_computed(self):
        self.agrees("""int main(void) {
            int more = yes();
            long wide = (char)(yes() ? (sink = 1) : (sink = 5));
            if (more) sink = 2;
            if (wide == 1) sink = 3;
        }""")

    def test_branch_on_what_another_outcome_of_a_call_computed(self):
        self.agrees("""int status(void) { if (yes()) return 5; return -1; }
            int main(void) {
                int more = yes();
                long wide = status();
                if (more) sink = 2;
                if (wide == 5) sink = 3;
            }""")

    def test_library_variables_that_the_program_defines(self):
        self.agrees("""int optind; char *optarg, **environ;
            int getopt(int, char *const *, const char *);
            int main(void) {
                optind = 1;
                getopt(3, (char *[]){"name", "-a", "b", 0}, "a:");
                sink = optind + *optarg + **environ;
            }""")

    def test_function_that_the_loader_picks(self):
        self.agrees("""static int one(int n) { return n + 1; }
            static int (*resolve(void))(int) { return one; }
            int picked(int) __attribute__((ifunc("resolve")));
            int main(void) { sink = picked(1); }""")

    def test_slot_of_an_earlier_call_at_another_depth(self):
        self.agrees("""uintptr_t last;
            void mark(void) { char here; sink = last == (uintptr_t)&here; last = (uintptr_t)&here; }
            void deeper(void) { mark(); }
            int main(void) { mark(); deeper(); }""")

    def test_write_to_another_threads_copy(self):
        self.agrees("""_Thread_local int own; int *theirs; sem_t ready, done;
            void *run(void *no) { theirs = &own; sem_post(&ready); sem_wait(&done); return no; }
            int main(void) {
                pthread_t thread;
                sem_init(&ready, 0, 0), sem_init(&done, 0, 0);
                pthread_create(&thread, 0, run, 0);
                sem_wait(&ready);
                own = 1, *theirs = 2, sink = own;
                sem_post(&done);
                pthread_join(thread, 0);
            }""")
