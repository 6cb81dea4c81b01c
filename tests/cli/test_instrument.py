"""A recording executable behaves as the plain build does, and its profile says what it did."""
import signal
import textwrap
from collections import Counter

from recording import Recording, slab_cuts
from support import CLANG, ProjectTest

HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in "ctype errno locale pthread setjmp signal stdarg stdio stdlib string sys/mman "
    "sys/wait ucontext unistd".split()
)
PUT = "void put(int *p) { *p = 1; }\n"


class RecordingTest(ProjectTest):
    def build(self, source, *words):
        self.write("main.c", HEADERS + PUT + textwrap.dedent(source))
        self.whither("instrument", "-o", "watched", "main.c", *words)

    def files(self, folder="runs"):
        return [Recording(path) for path in sorted((self.folder / folder).iterdir())]

    def record(self, source, *words, status=0):
        self.build(source, *words)
        self.execute("./watched", WHITHER_PROFILE="runs", status=status)
        (recording,) = self.files()
        return recording

    def kinds(self, recording):
        self.assertEqual(recording.unattributed(), 0)
        return {target.object.kind for target in recording.targets()}

    def agrees(self, *words):
        seen = self.json("observe", "--profile", "runs", "main.c", *words)["summary"]
        self.assertEqual((seen["contradictions"], seen["unattributed"]), (0, 0))


class ObjectTest(RecordingTest):
    def test_offsets_and_stride(self):
        seen = self.record("""
            int table[40];
            int main(void) { for (int i = 30; i >= 3; i -= 3) put(table + i); }
        """)
        (target,) = seen.targets()
        self.assertEqual((target.object.kind, *target[1:]), ("global", 10, 12, 120, 12))

    def test_every_kind_of_memory(self):
        seen = self.record("""
            struct big { int v[9]; };
            _Thread_local int mine;
            int by_value(struct big b) { put(&b.v[2]); return b.v[2]; }
            int sum(int n, ...) {
                va_list list, copy;
                va_start(list, n);
                va_copy(copy, list);
                int total = va_arg(copy, struct big).v[0];
                while (n--) total += va_arg(copy, int);
                return total;
            }
            int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
            int main(int argc, char **argv) {
                struct big *b = calloc(1, sizeof *b);
                for (int i = 1; i < 4; i++) { int some[argc + i]; put(some + i); }
                put(__builtin_alloca(8));
                setlocale(LC_ALL, "C.UTF-8");
                put(&mine);
                put(&errno);
                put(mmap(0, 99, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
                int numbers[] = {5, 3, 9, 1, 7};
                qsort(numbers, 5, sizeof *numbers, order);
                size_t (*length)(const char *) = strlen;
                __atomic_fetch_add(&b->v[1], 1, __ATOMIC_SEQ_CST);
                return by_value(*b) + sum(8, *b, 1, 1, 1, 1, 1, 1, 1, 1) + !isalpha(*argv[0] | 'a')
                    + length(strdup("")) != 9;
            }
        """)
        self.assertEqual(self.kinds(seen), {
            "global", "function", "stack", "varargs", "heap", "mapping", "arguments", "errno",
            "library"})
        self.agrees()

    def test_dead_memory_is_nobodys(self):
        seen = self.record("""
            int *kept;
            void keep(void) { int local[64]; kept = local; }
            int get(int *p) { return *p; }
            int main(void) {
                int *block = malloc(64);
                for (int i = 0; i < 2; i++) { get(block); if (!i) free(block); }
                keep();
                get(kept);
            }
        """)
        self.assertEqual((seen.unattributed(), [t.count for t in seen.targets()]), (2, [1]))

    def test_reused_block_belongs_to_its_new_call(self):
        seen = self.record("""
            int main(void) {
                for (int i = 0; i < 4; i++) {
                    int *p = i % 2 ? malloc(8) : (int *)strdup("1234567");
                    put(p);
                    free(p);
                }
            }
        """)
        self.assertEqual([(t.count, t.object.blocks, t.object.peak) for t in seen.targets()],
                         [(2, 2, 8)] * 2)

    def test_heap_keeps_twelve_callers(self):
        seen = self.record("""
            void *deep(int n) { return n ? deep(n - 1) : malloc(1 << 20); }
            int main(void) { put(deep(1)); put((int *)deep(20) + 99999); }
        """)
        self.assertEqual(sorted(len(t.object.calls) for t in seen.targets()), [3, 13])
        self.assertEqual([o.peak for o in seen.objects.values() if o.kind == "site"], [2 << 20])

    def test_equal_literals_stay_apart(self):
        self.write("other.c", 'int other(int i) { const char *s = "same"; return s[i]; }')
        seen = self.record("""
            int other(int);
            int main(int n, char **v) { const char *s = "same"; return s[n] - other(n); }
        """, "other.c")
        self.assertEqual(len({t.object.id for t in seen.targets()}), 2)
        self.agrees("other.c")


class NumberTest(RecordingTest):
    def test_trips_edges_and_ranges(self):
        seen = self.record("""
            int total;
            int main(void) {
                for (int i = 0; i < 3; i++)
                    for (int j = 0; j < 5 + i; j++) total = j - 4;
            }
        """)
        self.assertEqual(sorted(seen.numbers("loop")), [4, 8])
        self.assertEqual(sorted(seen.numbers("edge")), [1, 3, 3, 18])
        self.assertEqual(set(seen.ranges()), {(1, 3), (1, 7), (-4, 2)})


class ContextTest(RecordingTest):
    def test_cuts(self):
        seen = self.record("""
            int x;
            void handler(int number, siginfo_t *info, void *rest) { x = info->si_signo; }
            void *thread(void *p) { return p; }
            int order(const void *a, const void *b) { return 0; }
            void deep(int n) { if (n) deep(n - 1); }
            int main(void) {
                sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = handler,
                                                       .sa_flags = SA_SIGINFO}, 0);
                raise(SIGUSR1);
                pthread_t id;
                pthread_create(&id, 0, thread, 0);
                pthread_join(id, 0);
                qsort((int[2]){0}, 2, sizeof(int), order);
                deep(5);
            }
        """)
        self.assertEqual({(len(site.calls), site.cut) for site in seen.sites}, {
            (0, "root"), (0, "signal"), (0, "thread"), (0, "callback"), (1, "root"), (2, "root"),
            (3, "root"), (3, "depth")})
        self.assertEqual(self.kinds(seen), {"library", "stack"})

    def test_longjmp(self):
        seen = self.record("""
            jmp_buf back;
            void deep(int n) { int pad[2]; if (!n) longjmp(back, 1); deep(n - 1); }
            int main(void) {
                int x;
                for (volatile int i = 0; i < 100000; i++)
                    if (setjmp(back)) put(&x); else deep(5);
            }
        """)
        self.assertEqual([(len(s.calls), s.cut) for s in seen.of("access")], [(1, "root")])
        self.assertEqual([t.count for t in seen.targets()], [100000])

    def test_recursion_that_fits_a_plain_stack(self):
        seen = self.record("""
            int deep(int n, int *p) {
                int x = *p + 1, y, z;
                return n && &y != &z ? deep(n - 1, &x) : x;
            }
            int main(void) { return deep(120000, &(int){0}) != 120001; }
        """)
        self.assertEqual(sum(target.count for target in seen.targets()), 120001)

    def test_coroutines(self):
        seen = self.record("""
            ucontext_t outer, inner;
            int *shared;
            void yield(void) { swapcontext(&inner, &outer); }
            void produce(void) { int x; shared = &x; for (int i = 0; i < 3; i++) put(&x), yield(); }
            int main(void) {
                getcontext(&inner);
                inner.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
                inner.uc_link = &outer;
                makecontext(&inner, produce, 0);
                for (int i = 0; i < 3; i++) swapcontext(&outer, &inner), put(shared);
                swapcontext(&outer, &inner);
            }
        """)
        self.assertEqual({(len(s.calls), s.cut) for s in seen.of("access")},
                         {(1, "root"), (1, "thread")})
        self.assertEqual([(t.object.kind, t.count) for t in seen.targets()], [("stack", 3)] * 2)

    def test_threads_lose_nothing(self):
        seen = self.record("""
            _Thread_local int own;
            void *work(void *shared) {
                for (int i = 0; i < 100000; i++) {
                    int *block = malloc(4);
                    put(shared), put(&own), put(block);
                    free(block);
                }
                pthread_exit(0);
            }
            int main(void) {
                int shared;
                pthread_t ids[4];
                for (int round = 0; round < 2; round++) {
                    for (int i = 0; i < 4; i++) pthread_create(ids + i, 0, work, &shared);
                    for (int i = 0; i < 4; i++) pthread_join(ids[i], 0);
                }
            }
        """)
        # Threads that meet an object at once may each enter it.
        counts = Counter()
        for target in seen.targets():
            counts[target.object.kind, target.object.id] += target.count
        self.assertEqual(sorted((kind, n) for (kind, _), n in counts.items() if n > 99),
                         [("global", 800000), ("heap", 800000), ("stack", 800000)])
        self.assertEqual(seen.unattributed(), 0)


class ProcessTest(RecordingTest):
    def test_no_way_of_ending_loses_anything(self):
        self.build("""
            int x;
            int main(int n, char **v) {
                put(&x);
                if (n == 1) _exit(3);
                if (n == 2) abort();
                if (n == 3) raise(SIGKILL);
                execlp("true", "true", NULL);
            }
        """)
        for count, status in enumerate([3, -signal.SIGABRT, -signal.SIGKILL, 0]):
            self.execute("./watched", *"a" * count, WHITHER_PROFILE="runs", status=status)
        self.assertEqual([[t.count for t in f.targets()] for f in self.files()], [[1]] * 4)

    def test_fork_counts_nothing_twice(self):
        self.build("""
            int x;
            void repeat(int n) { while (n--) put(&x); }
            int main(void) {
                for (int i = 0, n = 10; i < 2; i++) {
                    repeat(n);
                    if (!i) n = fork() ? 200 : 3000;
                }
                wait(0);
            }
        """)
        self.execute("./watched", WHITHER_PROFILE="runs")
        self.assertEqual(sorted(t.count for f in self.files() for t in f.targets()), [210, 3000])

    def test_growing_without_descriptors_in_another_folder(self):
        calls = "".join(f"void f{i}(int *p) {{ {f'f{i - 1}(p);' * 9} }}" for i in range(1, 4))
        self.build("void f0(int *p) { *p = 0; }" + calls + """
            int main(void) {
                for (int file = 0; file < 99; file++) close(file);
                chdir("/");
                int x;
                errno = 77;
                f3(&x);
                return errno != 77;
            }
        """)
        self.execute("./watched")
        (seen,) = self.files("whither-profile")
        self.assertEqual(sum(t.object.kind == "stack" for t in seen.targets()), 9**3)

    def test_runs_without_a_folder(self):
        self.build('int main(void) { int x; put(&x); printf("%d", x); }')
        done = self.execute("./watched", WHITHER_PROFILE="main.c/runs")
        self.assertEqual(done.stdout, "1")
        self.assertIn("leaves no profile", done.stderr)


class RoomTest(RecordingTest):
    """`wide` has large records, and is called once in each of 16 * 16 * 16 contexts."""

    def spread(self, width, rest="f3(&x);"):
        return f"""
            void wide(int *p) {{ *p = 1; if (!p) {{ {'*p = 2;' * width} }} }}
            void f1(int *p) {{ {'wide(p);' * 16} }}
            void f2(int *p) {{ {'f1(p);' * 16} }}
            void f3(int *p) {{ {'f2(p);' * 16} }}
            int x;
            int main(void) {{ {rest} return x != 1; }}
        """

    def run_within(self, blocks):
        done = self.execute("sh", "-c", f"ulimit -f {blocks}; ./watched", WHITHER_PROFILE="runs")
        self.assertEqual(done.stderr, "")
        return self.json("observe", "--profile", "runs", "main.c")["summary"]

    def test_contexts_beyond_the_budget_share_their_records(self):
        self.build(self.spread(1000))
        seen = self.run_within("unlimited")
        self.assertEqual((seen["agreed"], seen["lost"], seen["lost_calls"]), (16**3, 0, 0))
        (path,) = (self.folder / "runs").iterdir()
        self.assertIn("any", slab_cuts(path))

    def test_full_file_counts_the_calls_that_it_loses(self):
        self.build(self.spread(20))
        seen = self.run_within(512)
        calls = 2 + 16 + 16**2 + 16**3
        (recording,) = self.files()
        returns = [site for site in recording.of("sample") if not site.id]
        kept = sum(recording.read("Q", site.at)[0] for site in returns)
        self.assertGreater(seen["lost_calls"], 0)
        self.assertEqual(kept + seen["lost_calls"], calls)
        text = self.whither("observe", "--profile", "runs", "main.c").stdout
        self.assertIn(f"was full: {seen['lost_calls']}.", text)

    def test_full_file_with_new_objects_threads_and_children(self):
        self.build("""
            int table[2];
            void *work(void *p) { int local; put(&local); put(malloc(4)); return p; }
        """ + self.spread(0, """
            f3(&x);
            for (int i = 0; i < 2; i++) {
                int *block = calloc(1, 4), *pages = mmap(0, 4, 3, MAP_PRIVATE | MAP_ANON, -1, 0);
                *block = *pages = table[i];
                free(realloc(block, 8));
                munmap(pages, 4);
                pthread_t id;
                pthread_create(&id, 0, work, 0);
                pthread_join(id, 0);
                if (!i && fork()) { int status; wait(&status); if (status) abort(); }
            }
        """))
        seen = self.run_within(512)
        self.assertEqual((seen["processes"], seen["contradictions"], seen["unattributed"]),
                         (2, 0, 0))
        self.assertGreater(seen["lost"], 0)

    def test_site_with_too_many_objects(self):
        levels = "".join(
            f"void *g{i}(int n) {{ return n & 2 ? n & 1 ? {g} : {g} : n & 1 ? {g} : {g}; }}"
            for i in range(1, 9) for g in [f"g{i - 1}(n >> 2)"])
        self.build("void *g0(int n) { return malloc(4); }" + levels + """
            int main(void) { for (int n = 0; n < 20000; n++) put(g8(n)); }
        """)
        seen = self.run_within("unlimited")
        self.assertEqual((seen["executions"], seen["lost"]), (20000, 20000 - 16384))


class BuildTest(RecordingTest):
    def test_own_library_functions(self):
        seen = self.record("""
            static _Alignas(16) char pool[1 << 16];
            static size_t used;
            void *malloc(size_t n) { n = (n + 15) & ~15; return pool + (used += n) - n; }
            void free(void *p) {}
            void *memcpy(void *to, const void *from, size_t n) {
                while (n--) ((char *)to)[n] = ((char *)from)[n];
                return to;
            }
            void *memset(void *to, int c, size_t n) { while (n--) ((char *)to)[n] = c; return to; }
            int main(void) { put(malloc(4)); put((int *)strdup("four")); return used != 32; }
        """)
        self.assertEqual(self.kinds(seen), {"global"})

    def test_kinds_of_definition(self):
        self.write("other.c", "int common[9]; int chosen(int *p) { return *p; }")
        self.record("""
            int common[2], ready;
            inline int only_inline(int *p) { return *p; }
            __attribute__((weak)) int chosen(int *p) { return 9; }
            int other_name(int *) __attribute__((alias("put")));
            extern int missing(void) __attribute__((weak));
            __attribute__((constructor)) static void first(void) { put(&ready); }
            int down(int n) { if (!n) return 0; __attribute__((musttail)) return down(n - 1); }
            int main(void) {
                static void *labels[] = {&&end};
                other_name(common + 1);
                goto *labels[ready - 1];
            end:
                return only_inline(&ready) + chosen(common + 1) + !missing + down(999999) != 3;
            }
        """, "other.c")
        self.agrees("other.c")

    def test_bitcode(self):
        self.write("main.c", PUT + "int x; int main(void) { put(&x); }")
        self.execute(CLANG, "-g", "-c", "-emit-llvm", "main.c")
        self.whither("instrument", "-o", "watched", "main.bc")
        self.execute("./watched", WHITHER_PROFILE="runs")
        self.assertEqual(self.kinds(self.files()[0]), {"global"})

    def test_profile_fits_another_spelling_but_no_other_flags(self):
        self.record("int main(void) { puts(__FILE__); return SIZE - 1; }", "--", "-DSIZE=1")
        observe = ["observe", "--profile", "runs", self.folder / "main.c", "--"]
        self.whither(*observe, "-DSIZE=1")
        self.whither(*observe, "-DSIZE=2", status=2)

    def test_refusals(self):
        self.write("main.c", "int absent(void); int main(void) { return absent(); }")
        self.write("part.c", "int part;")
        for words, message in [
            (["main.c"], "-o PATH"),
            (["main.c", "-o", "main.c"], "overwrite"),
            (["main.c", "-o", "x"], "--link"),
            (["main.c", "-o", "x", "--link='"], "--link"),
            (["part.c", "-o", "x"], "defines main"),
            (["main.c", "-o", "x", "--", "--target=arm-none-eabi"], "runs on this machine"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.whither("instrument", *words, status=2).stderr)
