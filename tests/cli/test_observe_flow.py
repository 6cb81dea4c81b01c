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

    def test_a_local_that_an_earlier_merged_call_only_pointed_to(self):
        burn = "".join(f"set(0, {i});" for i in range(900))
        self.agrees("""
            int seen, *current; volatile int any;
            static void set(int on, int k) {
                for (int i = 0; i < 250; i++) k = k * 3 % 1000 + i;
                int *p = current;
                if (on) *p = 7;
            }
            static void a(int on) { int x = 0; current = &x; set(on, any); seen = x; current = 0; }
            static void b(void) { int y = 0; current = &y; set(1, any); current = 0; }
            int main(void) {""" + burn + "a(0); b(); a(1); }")

    def test_a_state_machine_of_gotos(self):
        states = "".join(
            f"s{i}: sum += {i}; last = sum - {i}; if (++steps > 5000) return last < 0;"
            f"switch (rand() % 3) {{ case 0: goto s{i * 7 % 200};"
            f"case 1: goto s{i * 31 % 199}; }}\n"
            for i in range(200))
        self.agrees("int main(void) { int sum = 0, last, steps = 0;" + states + "goto s0; }")

    def test_arrays_of_two_trips_may_share_an_address(self):
        self.agrees("""int main(int argc, char **argv) {
            char *before = 0;
            for (int i = 0; i < 2; i++) {
                char line[argc];
                if (before == line) sink = 1;
                before = line;
            }
        }""")

    def test_a_header_read_through_its_first_array(self):
        self.agrees("""
            #include <stdio.h>
            int main(void) {
                struct { char magic[4]; int count; } header = {0};
                FILE *file = fmemopen("abcdefgh", 8, "r");
                size_t size = strtoul("8", 0, 10);
                sink = fread(header.magic, 1, size, file) + header.count;
            }""")

    def test_an_alias_of_a_tentative_variable(self):
        self.agrees("""
            int real; extern int other __attribute__((alias("real")));
            int main(void) { other = 1; return real - 1; }""")
