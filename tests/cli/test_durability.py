"""Stores that no proof of durability may pass, beside their right twins.

These need a call to fail or end in a crash, so they cannot be among the cases that are run.
"""
from support import ProjectTest

KINDS = {"flush": "pm-unflushed-store", "log": "pm-unlogged-store", "dram": "pm-volatile-pointer"}
PRELUDE = """
#define _GNU_SOURCE
#include <error.h>
#include <libpmem.h>
#include <libpmemobj.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
struct root { long a, b; char text[64]; char *pointer; };
static PMEMobjpool *pool;
static inline char *map(void) {
    char *bytes = pmem_map_file("file", 4096, PMEM_FILE_CREATE, 0600, 0, 0);
    if (!bytes) abort();
    return bytes;
}
static inline struct root *open_root(void) {
    if (!(pool = pmemobj_open("pool", "test"))) abort();
    return pmemobj_direct(pmemobj_root(pool, sizeof(struct root)));
}
#line 1
"""


class DurabilityTest(ProjectTest):
    def hold(self, source):
        """A line ends in `// WORD KIND`: the store is `found`, `open` to doubt, or `proved`."""
        path = self.write("main.c", source)
        lines = path.read_text().splitlines()
        path.write_text(PRELUDE + path.read_text())
        found = self.json("check", "--all", "--kind", ",".join(KINDS.values()), path, status=None)
        said = {(f["line"], f["kind"]): f["verdict"] for f in found["findings"]}
        allowed = {"found": ("possible", "certain"), "open": ("unproved", "possible", "certain")}
        for number, line in enumerate(lines, 1):
            words = line.partition("//")[2].split()
            for kind in words[1:]:
                with self.subTest(line=line.strip(), kind=kind):
                    self.assertIn(said.get((number, KINDS[kind])), allowed.get(words[0], (None,)))

    def test_a_library_writes_behind_the_start_of_its_argument(self):
        for write, size, mark in (
            ("strcat(text, argv[1])", "strlen(argv[1]) + 1", "open"),
            ("strcat(text, argv[1])", "strlen(text) + 1", "proved"),
            ("strncat(text, argv[1], 4)", "5", "open"),
            ("strncat(text, argv[1], -1)", "0", "open"),
            ('strtok(text, " ")', "1", "open"),
            ("readv(0, &(struct iovec){text, 9}, 1)", "1", "open"),
            ('scanf("%8s", text)', "8", "found"),
            ('scanf("%8s", text)', "9", "proved"),
            ('printf("ab%n", (int *)text)', "2", "found"),
            ("memchr(argv[1], 1, count), *text = 1", "count", "open"),
        ):
            self.hold(f"""
                int main(int argc, char **argv) {{
                    char *text = map();
                    size_t count = getchar();
                    (void)({write}); // {mark} flush
                    pmem_persist(text, {size});
                }}
            """)

    def test_ends_that_come_before_the_flush(self):
        for end in ('execl("next", "next", NULL)', "pthread_exit(0)", "pmem_unmap(bytes, 4096)",
                    'error(1, 0, "stop")'):
            self.hold(f"""
                int main(int argc, char **argv) {{
                    char *bytes = map();
                    *bytes = 1; // found flush
                    if (argc > 1) {end};
                    pmem_persist(bytes, 1);
                }}
            """)

    def test_an_exit_within_a_recursion(self):
        self.hold("""
            static void down(char *bytes, int left) {
                if (left < 0) exit(0);
                if (left == 0) return;
                *bytes = 1; // open flush
                down(bytes, left - 2);
                pmem_persist(bytes, 1);
            }
            int main(void) { down(map(), getchar()); }
        """)

    def test_only_a_local_volatile_keeps_its_value(self):
        self.hold("""
            volatile unsigned char shared;
            int main(int argc, char **argv) {
                char *bytes = map();
                volatile int own = argc & 7;
                bytes[own] = 1; // proved flush
                pmem_persist(&bytes[own], 1);
                bytes[shared] = 1; // open flush
                pmem_persist(&bytes[shared], 1);
            }
        """)

    def test_a_transaction_that_stays_open(self):
        for leave in ("return 1", "goto out", "exit(1)"):
            self.hold(f"""
                int main(int argc, char **argv) {{
                    struct root *root = open_root();
                    TX_BEGIN(pool) {{
                        TX_ADD_DIRECT(root);
                        root->a = 1; // found flush
                        if (argc > 1) {leave};
                        root->b = 1; // proved flush log
                    }} TX_END
                out:
                    return 0;
                }}
            """)

    def test_a_callback_runs_before_the_commit(self):
        self.hold("""
            static void on_stage(PMEMobjpool *own, enum pobj_tx_stage stage, void *given) {
                struct root *root = given;
                if (stage == TX_STAGE_WORK) {
                    root->a = 1; // proved flush log
                    root->b = 1; // found log
                }
                if (stage == TX_STAGE_ONABORT)
                    root->text[0] = 1; // found flush
            }
            int main(void) {
                struct root *root = open_root();
                TX_BEGIN_CB(pool, on_stage, root) { TX_ADD_FIELD_DIRECT(root, a); } TX_END
                TX_BEGIN(pool) { TX_ADD_FIELD_DIRECT(root, b); } TX_END
            }
        """)

    def test_a_failure_that_does_not_abort(self):
        self.hold("""
            int main(void) {
                struct root *root = open_root();
                TX_BEGIN(pool) {
                    if (!pmemobj_tx_xadd_range_direct(&root->a, 8, POBJ_XADD_NO_ABORT))
                        root->a = 1; // proved flush log
                    pmemobj_tx_xadd_range_direct(&root->b, 8, POBJ_XADD_NO_ABORT);
                    root->b = 1; // open flush log
                } TX_END
                TX_BEGIN(pool) {
                    pmemobj_tx_set_failure_behavior(POBJ_TX_FAILURE_RETURN);
                    TX_ADD_DIRECT(root);
                    root->a = 2; // found log
                } TX_END
                TX_BEGIN(pool) {
                    TX_ADD_DIRECT(root);
                    root->a = 3; // proved flush log
                } TX_END
            }
        """)

    def test_a_failure_without_a_buffer_returns(self):
        for add, end, mark in (("", "commit", "proved"), ("", "process", "found"),
                               ("if (!failed)", "process", "proved")):
            self.hold(f"""
                int main(void) {{
                    struct root *root = open_root();
                    if (pmemobj_tx_begin(pool, 0, TX_PARAM_NONE)) abort();
                    int failed = pmemobj_tx_add_range_direct(root, sizeof *root);
                    {add} root->a = 1; // {mark} flush
                    pmemobj_tx_{end}();
                    return pmemobj_tx_end();
                }}
            """)

    def test_an_index_that_others_change(self):
        self.hold("""
            int next;
            static void *work(void *unused) { next = 9; return 0; }
            int main(int argc, char **argv) {
                char *bytes = map();
                pthread_t thread;
                bytes[optind] = 1; // open flush
                getopt(argc, argv, "a");
                pmem_persist(&bytes[optind], 1);
                pthread_create(&thread, 0, work, 0);
                bytes[next] = 1; // open flush
                pthread_join(thread, 0);
                pmem_persist(&bytes[next], 1);
            }
        """)

    def test_a_library_stores_an_address(self):
        self.hold("""
            int main(int argc, char **argv) {
                struct root *root = open_root();
                struct pobj_action action;
                uint64_t *word = (uint64_t *)&root->pointer;
                size_t size = 0;
                posix_memalign((void **)&root->pointer, 64, 64); // found dram
                getline(&root->pointer, &size, stdin); // found dram
                asprintf(&root->pointer, "%d", argc); // found dram
                scanf("%ms", &root->pointer); // found dram
                scanf("%ld", &root->a); // proved dram
                pmemobj_set_value(pool, &action, word, (uint64_t)&argc); // found dram
                pmemobj_set_value(pool, &action, word, argc); // proved dram
            }
        """)
