"""Races and deadlocks that `check` need not name, but must never prove; and the reverse."""
from support import ProjectTest

PRELUDE = """
    #define _GNU_SOURCE
    #include <errno.h>
    #include <pthread.h>
    #include <semaphore.h>
    #include <signal.h>
    #include <stdatomic.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <time.h>
    #include <unistd.h>
    #define lock pthread_mutex_lock
    #define unlock pthread_mutex_unlock
    #define start(thread, function, given) pthread_create(thread, 0, function, (void *)(given))
    #define join(thread) pthread_join(thread, 0)
    pthread_t threads[8];
    int shared;
    void *reader(void *unused) { return (void *)(long)shared; }
"""

RECURSIVE = """
    pthread_mutexattr_t type;
    pthread_mutexattr_init(&type);
    pthread_mutexattr_settype(&type, PTHREAD_MUTEX_RECURSIVE);
"""


class ThreadsTest(ProjectTest):
    def assert_verdict(self, kind, source, *allowed):
        """Of the line that ends in `//@`."""
        self.write("a.c", PRELUDE + source)
        lines = (self.folder / "a.c").read_text().splitlines()
        (line,) = [number for number, text in enumerate(lines, 1) if text.endswith("//@")]
        found = self.json("check", "--all", "--kind", kind, "a.c", status=None)["findings"]
        said = {finding["verdict"] for finding in found if finding["line"] == line} or {"proved"}
        self.assertLessEqual(said, set(allowed))

    def assert_doubted(self, kind, source):
        self.assert_verdict(kind, source, "unproved", "possible")

    def test_only_a_test_that_ends_the_loop_bounds_its_threads(self):
        source = """
            int main(int count, char **words) {
                int some = count & 3;
                for (int i = 0; %s; i++)
                    start(&threads[i], reader, 0);
                for (int i = 0; i < some; i++)
                    join(threads[i]);
                shared = 1; //@
            }
        """
        self.assert_doubted("data-race", source % "i < some || i < 2")
        self.assert_verdict("data-race", source % "i < some && getchar() > 0", "proved")

    def test_a_row_bounds_its_index_and_a_cast_does_not(self):
        source = """
            long words[8];
            int rows[4][8], count;
            void *fill(void *number) {
                for (int i = 0; i < count; i++)
                    %s = 1; //@
                return 0;
            }
            int main(void) {
                count = getchar();
                for (long i = 0; i < 4; i++)
                    start(&threads[i], fill, i);
            }
        """
        self.assert_verdict("data-race", source % "rows[(long)number][i]", "proved")
        for part in ("char", "int"):
            self.assert_doubted("data-race", source % f"(({part} *)&words[(long)number])[i]")

    def test_a_lock_that_is_freed_otherwise_may_be_taken_again(self):
        source = """
            pthread_mutex_t mutex;
            void *finish(void *unused) { unlock(&mutex); return 0; }
            int main(void) {
                lock(&mutex);
                %s
                lock(&mutex); //@
            }
        """
        self.assert_verdict("deadlock", source % "pthread_mutex_init(&mutex, 0);", "proved")
        self.assert_verdict("deadlock", source % "start(threads, finish, 0);", "unproved")

    def test_a_lock_that_knows_its_holder_raises_no_alarm(self):
        for test in ("!pthread_equal(owner, pthread_self())", "!depth"):
            self.assert_verdict("deadlock,resource-leak", """
                pthread_mutex_t mutex;
                pthread_t owner;
                __thread int depth;
                void run(int again) {
                    int takes = %s;
                    if (takes)
                        lock(&mutex); //@
                    owner = pthread_self(), depth++;
                    if (again) run(0);
                    depth--;
                    if (takes) owner = 0, unlock(&mutex);
                }
                int main(void) { run(1); }
            """ % test, "proved", "unproved")

    def test_what_a_flag_a_result_or_a_pipe_orders_raises_no_alarm(self):
        source = """
            pthread_mutex_t mutex;
            int threaded, ends[2];
            char byte;
            void *work(void *unused) {
                %s;
                shared++; //@
                %s;
                return 0;
            }
            int main(void) {
                threaded = 2;
                if (pipe(ends)) abort();
                start(threads, work, 0);
                %s;
            }
        """
        for parts in (
            ("if (threaded > 1) lock(&mutex)", "if (threaded > 1) unlock(&mutex)", "work(0)"),
            ("while (pthread_mutex_trylock(&mutex) == EBUSY) {}", "unlock(&mutex)", "work(0)"),
            ("", 'write(ends[1], "", 1)', "read(ends[0], &byte, 1); return shared"),
        ):
            self.assert_verdict("data-race", source % parts, "unproved")

    def test_callbacks_may_come_in_pairs(self):
        self.assert_verdict("deadlock", """
            pthread_mutex_t mutex;
            void before(void) { lock(&mutex); }
            void after(void) { unlock(&mutex); }
            int main(void) {
                pthread_atfork(before, after, after);
                fork();
                lock(&mutex); //@
            }
        """, "proved", "unproved")

    def test_a_lock_gets_its_type_by_assignment_too(self):
        self.assert_verdict("deadlock", """
            pthread_mutex_t mutex;
            int main(void) {
                mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
                lock(&mutex);
                lock(&mutex); //@
            }
        """, "proved", "unproved")

    def test_a_detached_thread_is_not_joined(self):
        source = """
            void *loner(void *unused) { pthread_detach(pthread_self()); return reader(0); }
            void *idle(void *unused) { pthread_detach(pthread_self()); return 0; }
            int main(void) {
                pthread_attr_t how;
                pthread_attr_init(&how);
                pthread_attr_setdetachstate(&how, PTHREAD_CREATE_DETACHED);
                %s;
                join(threads[0]);
                shared = 1; //@
            }
        """
        for begin in ("start(threads, reader, 0), pthread_detach(threads[0])",
                      "pthread_create(threads, &how, reader, 0)", "start(threads, loner, 0)"):
            self.assert_doubted("data-race", source % begin)
        others = "start(threads, reader, 0), start(threads + 1, idle, 0)"
        self.assert_verdict("data-race", source % others, "proved")

    def test_memory_that_is_no_plain_variable_is_shared_too(self):
        source = """
            char **words;
            pthread_mutex_t mutex;
            void *work(void *unused) {
                %s; //@
                return 0;
            }
            int main(int count, char **given) {
                words = given;
                start(threads, work, 0);
                work(0);
            }
        """
        for use in ("words[0][0]++", "*(volatile int *)0x4000 |= 1", "return (void *)threads[0]",
                    "memset(&mutex, 0, sizeof mutex), lock(&mutex), unlock(&mutex)"):
            self.assert_doubted("data-race", source % use)
        self.assert_verdict("data-race", source % "errno = words[0][0]", "proved")

    def test_a_printed_address_is_published(self):
        self.assert_doubted("data-race", """
            char text[32];
            void *work(void *unused) {
                int *block;
                return sscanf(text, "%p", &block) == 1 && ++*block ? 0 : text;
            }
            int main(void) {
                start(threads, work, 0);
                int *block = calloc(1, sizeof *block);
                sprintf(text, "%p", block);
                *block = 2; //@
            }
        """)

    def test_a_lock_that_is_released_early_guards_nothing(self):
        source = """
            pthread_mutex_t mutex = %s;
            void *work(void *unused) { %s; lock(&mutex); shared++; unlock(&mutex); return 0; }
            int main(void) {
                lock(&mutex);
                start(threads, work, 0);
                %s;
                shared++; //@
            }
        """
        again = "lock(&mutex), unlock(&mutex)"
        self.assert_doubted("data-race", source % ("{0}", "unlock(&mutex)", ""))
        self.assert_doubted(
            "data-race", source % ("PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP", "", again))
        self.assert_verdict(
            "data-race", source % ("PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP", "", again), "proved")

    def test_signed_and_unsigned_orders_do_not_mix(self):
        for kind in ("char", "int"):
            self.assert_doubted("deadlock", """
                pthread_mutex_t all[256];
                void both(signed KIND a, signed KIND b, void *plain) {
                    if (plain ? a >= b : (unsigned KIND)a >= (unsigned KIND)b) return;
                    lock(all + 128 + a);
                    lock(all + 128 + b); //@
                    unlock(all + 128 + b), unlock(all + 128 + a);
                }
                void *work(void *plain) { both(rand() % 99 - 50, rand() % 99 - 50, plain); }
                int main(void) { start(threads, work, 0); work(threads); }
            """.replace("KIND", kind))

    def test_streams_and_waiting_writers_block_too(self):
        source = """
            pthread_mutex_t mutex;
            pthread_rwlock_t table = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
            void *work(void *unused) {
                lock(&mutex), puts(""), unlock(&mutex);
                pthread_rwlock_wrlock(&table), pthread_rwlock_unlock(&table);
                return 0;
            }
            int main(void) {
                start(threads, work, 0);
                %s; //@
            }
        """
        self.assert_doubted("deadlock", source % "flockfile(stdout), lock(&mutex)")
        twice = "pthread_rwlock_rdlock(&table), pthread_rwlock_rdlock(&table)"
        self.assert_doubted("deadlock", source % twice)

    def test_destructors_run_beside_the_threads_that_exit_leaves(self):
        source = """
            __attribute__((destructor)) void reset(void) {
                shared = 0; //@
            }
            int main(void) {
                start(threads, reader, 0);
                %s
                exit(0);
            }
        """
        self.assert_doubted("data-race", source % "")
        self.assert_verdict("data-race", source % "join(threads[0]);", "proved")

    def test_a_timer_starts_threads(self):
        self.assert_doubted("data-race", """
            void tick(union sigval unused) {
                shared++; //@
            }
            int main(void) {
                timer_t timer;
                struct sigevent event = {.sigev_notify = SIGEV_THREAD};
                event.sigev_notify_function = tick;
                timer_create(CLOCK_MONOTONIC, &event, &timer);
                return shared;
            }
        """)

    def test_others_may_release_a_lock(self):
        source = """
            static sem_t turn;
            static pthread_mutex_t mutex;
            void give(pthread_mutex_t *mutex);
            static void wake(int number) { sem_post(&turn); }
            static void *count(void *unused) {
                static int calls;
                %s
                calls++; //@
                return 0;
            }
            int main(void) {
                sem_init(&turn, 0, 1);
                signal(SIGUSR1, wake);
                start(threads, count, 0);
                count(0);
            }
        """
        for before in ("sem_wait(&turn);", "lock(&mutex); give(&mutex);"):
            with self.subTest(before):
                self.assert_doubted("data-race", source % before)

    def test_rings_and_flags_hint_at_an_order(self):
        self.assert_verdict("data-race", """
            int ring[8];
            atomic_uint head, tail;
            void *produce(void *unused) {
                for (int i = 0; i < 99; i++) {
                    unsigned at = head;
                    while (at - tail == 8);
                    ring[at % 8] = i; //@
                    head = at + 1;
                }
                return 0;
            }
            int main(void) {
                start(threads, produce, 0);
                for (int i = 0; i < 99; i++) {
                    unsigned at = tail;
                    while (head == at);
                    shared ^= ring[at % 8];
                    tail = at + 1;
                }
            }
        """, "unproved")
        source = """
            pthread_mutex_t mutex;
            pthread_cond_t idle;
            int busy;
            void leave(void) {
                lock(&mutex);
                busy = 0;
                pthread_cond_signal(&idle);
                unlock(&mutex);
            }
            void *count(void *unused) {
                lock(&mutex);
                while (busy)
                    pthread_cond_wait(&idle, &mutex);
                busy = 1;
                unlock(&mutex);
                %s
                shared++; //@
                leave();
                return 0;
            }
            int main(void) {
                start(threads, count, 0);
                count(0);
            }
        """
        self.assert_verdict("data-race", source % "", "unproved")
        self.assert_verdict("data-race", source % "leave();", "possible")

    def test_each_lock_has_its_own_type(self):
        source = """
            pthread_mutex_t many[4], adaptive = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
            pthread_mutex_t mixed[2] = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
            void make(pthread_mutex_t *mutex, int recursive) {
                pthread_mutexattr_t type;
                pthread_mutexattr_init(&type);
                if (recursive)
                    pthread_mutexattr_settype(&type, PTHREAD_MUTEX_RECURSIVE);
                pthread_mutex_init(mutex, &type);
            }
            int main(int count, char **words) {
                %s
                pthread_mutex_t *mutex = %s;
                lock(mutex);
                lock(mutex); //@
            }
        """
        both = "make(many, 0); make(many + 1, 1);"
        reused = RECURSIVE + "pthread_mutexattr_init(&type); pthread_mutex_init(many, &type);"
        for setup, mutex, verdict in (
            (both, "many", "certain"),
            (both, "many + 1", "proved"),
            (reused, "many", "certain"),
            ("make(many, 1);", "many + (count & 3)", "unproved"),
            ("for (int i = 0; i < 4; i++) make(many + i, 1);", "many + (count & 3)", "proved"),
            ("", "&adaptive", "certain"),
            ("", "mixed", "proved"),
            ("", "mixed + (count & 1)", "unproved"),
        ):
            with self.subTest(setup=setup, mutex=mutex):
                self.assert_verdict("deadlock", source % (setup, mutex), verdict)

    def test_a_spin_lock_takes_no_type_from_its_neighbours(self):
        self.assert_verdict("deadlock", """
            struct { pthread_spinlock_t lock; int limit; } queue = {.limit = 10};
            int main(void) {
                pthread_spin_init(&queue.lock, 0);
                pthread_spin_lock(&queue.lock);
                pthread_spin_lock(&queue.lock); //@
            }
        """, "certain")

    def test_members_of_two_blocks_have_no_order(self):
        self.assert_doubted("deadlock", """
            struct link { pthread_mutex_t in, out; } *links[2];
            void lock_both(pthread_mutex_t *a, pthread_mutex_t *b) {
                if (a < b)
                    lock(a), lock(b);
                else if (b < a)
                    lock(b), lock(a);
            }
            void *forward(void *unused) {
                lock(&links[1]->in);
                lock(&links[0]->out); //@
                return 0;
            }
            int main(void) {
                for (int i = 0; i < 2; i++)
                    if (!(links[i] = calloc(1, sizeof(struct link))))
                        abort();
                start(threads, forward, 0);
                lock_both(&links[1]->in, &links[0]->out);
            }
        """)

    def test_a_thread_may_join_its_sibling(self):
        self.assert_verdict("deadlock", """
            pthread_mutex_t mutex;
            void *work(void *unused) {
                lock(&mutex);
                unlock(&mutex);
                return 0;
            }
            void *reap(void *unused) {
                lock(&mutex);
                join(threads[0]); //@
                unlock(&mutex);
                return 0;
            }
            int main(void) {
                start(&threads[0], work, 0);
                start(&threads[1], reap, 0);
                join(threads[1]);
            }
        """, "possible")
