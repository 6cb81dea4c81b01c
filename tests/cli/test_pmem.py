"""`whither pmem`, its models and its part in `observe`, as a user meets them."""
import re

from support import CLANG, ROOT, ProjectTest

STORE = sorted((ROOT / "examples/store").glob("*.c"))
DURABILITY = "pm-unflushed-store,pm-unlogged-store,pm-volatile-pointer"
CREATE = 'pmemobj_create("pool", "test", PMEMOBJ_MIN_POOL, 0600)'

# A pool pointer that is returned, one that is passed in, and one beside a block from malloc.
SHAPES = {
    "returned": (
        f"""
        static long *make(void) {{ return pmemobj_direct(pmemobj_root({CREATE}, 8)); }}
        void run(void) {{ *make() = 1; }}
        """,
        """
        define ptr @make() {
          %pool = call ptr @pmemobj_create()
          ret ptr %pool
        }
        define void @run() {
          %cell = call ptr @make()
          store i64 1, ptr %cell
          ret void
        }
        """,
        ["strong"],
    ),
    "passed": (
        f"""
        char peek(const char *byte) {{ return *byte; }}
        void run(void) {{ peek((char *){CREATE}); }}
        """,
        """
        define i8 @peek(ptr %at) {
          %byte = load i8, ptr %at
          ret i8 %byte
        }
        define void @run() {
          %pool = call ptr @pmemobj_create()
          %byte = call i8 @peek(ptr %pool)
          ret void
        }
        """,
        ["strong"],
    ),
    "beside": (
        f"""
        void run(void) {{
            int *near = malloc(4), *kept = (int *){CREATE};
            *near = 1;
            *kept = 0;
        }}
        """,
        """
        define void @run() {
          %near = alloca ptr
          %kept = alloca ptr
          %block = call ptr @malloc()
          store ptr %block, ptr %near
          %pool = call ptr @pmemobj_create()
          store ptr %pool, ptr %kept
          %first = load ptr, ptr %near
          store i32 1, ptr %first
          %second = load ptr, ptr %kept
          store i32 0, ptr %second
          ret void
        }
        """,
        ["not", "strong"],
    ),
}

MIXED = """
    #include <libpmem.h>
    #include <stdlib.h>
    #include <string.h>
    static void mark(char *cell) { *cell = 1; }
    int main(int argc, char **argv) {
        char *kept = pmem_map_file("pool", 4096, PMEM_FILE_CREATE, 0600, NULL, NULL);
        char *near = malloc(1);
        if (!kept || !near) abort();
        for (const char *letter = argv[1]; *letter; letter++) {
            char *cell = *letter > 'a' ? kept : near;
            mark(cell);
        }
        pmem_persist(kept, 1);
    }
"""


def classes(result):
    return [access["class"] for access in result["accesses"]]


class ClassesTest(ProjectTest):
    def shape_files(self, name):
        source, code, _ = SHAPES[name]
        yield self.write(f"{name}.c", "#include <libpmemobj.h>\n#include <stdlib.h>\n" + source)
        yield self.write(
            f"{name}.ll", code + "declare ptr @pmemobj_create()\ndeclare ptr @malloc()\n"
        )

    def test_three_shapes(self):
        for name, (_, _, wanted) in SHAPES.items():
            for path in self.shape_files(name):
                with self.subTest(path=path.name):
                    self.assertEqual(classes(self.json("pmem", path, "--entry", "run")), wanted)
                    anyone = self.json("pmem", path)["accesses"]
                    self.assertEqual([a.get("known_class", a["class"]) for a in anyone], wanted)
                    self.assertEqual(
                        [a["class"] == "weak" for a in anyone], ["unknown" in a for a in anyone]
                    )

    def test_optimised_code_has_the_inline_function_unfolded(self):
        case = ROOT / "tests/cases/pmem/oid_linked_list.c"
        self.execute(CLANG, "-O2", "-g", "-S", "-emit-llvm", case, "-o", "list.ll")
        result = self.json("pmem", "list.ll")
        self.assertEqual(result["summary"]["unknown"], 0)
        self.assertEqual({a["class"] for a in result["accesses"] if a["line"] == 21}, {"strong"})

    def test_variables_functions_and_hottest_stores(self):
        result = self.json("pmem", ROOT / "tests/cases/pmem/libpmem2_nested_loops.c")
        variables = {variable["name"]: variable["class"] for variable in result["variables"]}
        self.assertEqual(
            [variables[name] for name in ("summary", "cells", "detail")], ["strong", "weak", "not"]
        )
        put = next(function for function in result["functions"] if function["name"] == "put")
        self.assertEqual((put["writes"], put["write_share"]), (40, 0.3))
        self.assertAlmostEqual(result["summary"]["write_share"], 13 / 41, 4)
        self.assertEqual([store["persistent"] for store in result["hottest"]], [12, 1])
        self.assertEqual(result["accesses"][0]["source"], "constants")

    def test_why_leads_to_the_calls_that_made_the_pointers(self):
        self.write("mixed.c", MIXED)
        (store,) = self.json("pmem", "mixed.c", "--at", "mixed.c:4", "--why")["accesses"]
        chains = {
            chain["class"]: [step["line"] for step in chain["steps"]] for chain in store["why"]
        }
        self.assertEqual(chains, {"strong": [6, 10, 11, 4], "not": [7, 10, 11, 4]})
        text = self.whither("pmem", "mixed.c", "--at", "mixed.c:4", "--why").stdout
        self.assertRegex(text, r"WeakPM +store \*cell .*\n +why pmem_map_file at mixed.c:6")

    def test_the_base_analysis_alone_is_sound(self):
        self.write("mixed.c", MIXED)
        self.assertEqual(
            classes(self.json("pmem", "mixed.c", "--fast", "--function", "mark")), ["weak"]
        )

    def test_the_thorough_analysis_has_the_same_estimates(self):
        self.assertEqual(self.json("pmem", *STORE, "--thorough")["summary"],
                         self.json("pmem", *STORE)["summary"])

    def test_expectations_weigh_a_branch(self):
        self.write("hint.c", """
            #include <libpmem.h>
            int main(int argc, char **argv) {
                int near, *cell = &near;
                if (__builtin_expect(argc > 3, 0))
                    cell = pmem_map_file("pool", 0, 0, 0, 0, 0);
                *cell = 1;
            }
        """)
        (store,) = self.json("pmem", "hint.c")["accesses"]
        self.assertEqual((store["probability"], store["source"]), (0.1, "heuristics"))

    def test_a_program_without_persistent_memory(self):
        self.write("plain.c", """
            int main(int argc, char **argv) {
                if (argc < 0 && argc > 0) **argv = 0;
                return !*argv;
            }
        """)
        self.assertIn("maps no persistent memory", self.whither("pmem", "plain.c").stdout)
        summary = self.json("pmem", "plain.c")["summary"]
        self.assertEqual((summary["not"], summary["unreachable"]), (1, 2))


class ModelsTest(ProjectTest):
    def test_every_declared_function_has_a_model(self):
        headers = "libpmemobj libpmem libpmem2 libpmemlog libpmemblk libpmempool"
        headers += " memkind memkind_memtier hbwmalloc"
        includes = "".join(f"#include <{name}.h>\n" for name in headers.split())
        text = self.execute(CLANG, "-E", "-P", self.write("all.c", includes)).stdout
        names = set(re.findall(r"\b((?:pmem|memkind_|memtier_|hbw_|_pobj_)\w*)\s*\((?!\*)", text))
        names |= set(re.findall(r"extern memkind_t (\w+)", text))
        self.assertGreater(len(names), 280)
        uses = "".join(f"(void *){name},\n" for name in sorted(names))
        includes += "int main(int argc, char **argv) {\n"
        self.write("all.c", includes + "void *all[] = {" + uses + """};
            ((void (*)())all[argc])(0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
        }""")
        result = self.json("points-to", "all.c", "--fast")
        self.assertGreater(result["summary"]["indirect_call_edges"], 250)
        self.assertNotIn("unknown", str(result["assumptions"]))

    def test_a_check_of_a_pool_runs_to_its_end(self):
        self.write("mend.c", """
            #include <libpmempool.h>
            int main(void) {
                struct pmempool_check_args arguments = {"pool"};
                PMEMpoolcheck *check = pmempool_check_init(&arguments, sizeof arguments);
                if (!check) return 1;
                for (struct pmempool_check_status *status; (status = pmempool_check(check));)
                    if (status->type == PMEMPOOL_CHECK_MSG_TYPE_QUESTION)
                        status->str.answer = "yes";
                return pmempool_check_end(check);
            }
        """)
        result = self.json("check", "mend.c")
        self.assertEqual((result["findings"], result["assumptions"]), ([], []))

    def test_mmap_is_persistent_with_map_sync(self):
        self.write("map.c", """
            #define _GNU_SOURCE
            #include <sys/mman.h>
            static char *view(int flags) { return mmap(0, 4096, PROT_WRITE, flags, 3, 0); }
            int main(int argc, char **argv) {
                *view(MAP_SHARED_VALIDATE | MAP_SYNC) = 1;
                *view(MAP_SHARED) = 2;
                *view(argc) = 3;
            }
        """)
        self.assertEqual(classes(self.json("pmem", "map.c")), ["strong", "not", "weak"])

    def test_memkind_kinds(self):
        self.write("kinds.c", """
            #include <memkind.h>
            int main(void) {
                *(char *)memkind_malloc(MEMKIND_DAX_KMEM, 1) = 1;
                *(char *)memkind_calloc(MEMKIND_DAX_KMEM_PREFERRED, 1, 1) = 1;
                *(char *)memkind_malloc(MEMKIND_HBW, 1) = 1;
            }
        """)
        self.assertEqual(classes(self.json("pmem", "kinds.c")), ["strong", "weak", "not"])
        self.assertEqual(
            self.json("check", "--all", "--kind", DURABILITY, "kinds.c")["summary"]["operations"], 0
        )

    def test_a_private_libpmem2_mapping_is_not_strong(self):
        self.write("private.c", """
            #include <libpmem2.h>
            static char *map(enum pmem2_sharing_type type, struct pmem2_config *config) {
                struct pmem2_source *source;
                struct pmem2_map *map;
                if (pmem2_source_from_fd(&source, 3) || pmem2_map_new(&map, config, source))
                    return 0;
                return pmem2_map_get_address(map);
            }
            int main(void) {
                struct pmem2_config *config;
                if (pmem2_config_new(&config)) return 1;
                pmem2_config_set_sharing(config, SHARING);
                *map(SHARING, config) = 1;
            }
        """)
        for sharing, wanted in ("PMEM2_SHARED", "strong"), ("PMEM2_PRIVATE", "weak"):
            self.assertEqual(
                classes(self.json("pmem", "private.c", "--", f"-DSHARING={sharing}")), [wanted]
            )

    def test_users_declare_their_own(self):
        self.write("own.model", """
            memory region tier persistent
            function nv_region()
                tier persistent
                return &region
            function nv_alloc(size, flags)
                tier persistent if flags & 4
                return new(size)
            function cxl_alloc(size)
                tier far
                return new(size)
            function nv_sync(address, size)
                event flush address[size]
                event drain
        """)
        self.write("own.c", """
            char *nv_region(void), *nv_alloc(long, int), *cxl_alloc(long);
            void nv_sync(void *, long);
            int main(void) {
                char *kept = nv_alloc(8, 4);
                kept[0] = 1;
                kept[4] = 1;
                nv_sync(kept, 4);
                *nv_alloc(8, 0) = 1;
                *cxl_alloc(8) = 1;
                return *nv_region();
            }
        """)
        result = self.json("pmem", "own.c", "--models", "own.model")
        self.assertEqual(classes(result), ["strong", "strong", "not", "strong", "strong"])
        found = self.json(
            "check", "own.c", "--models", "own.model", "--kind", DURABILITY, status=1
        )["findings"]
        self.assertEqual([(f["line"], f["verdict"]) for f in found], [(6, "certain")])

    def test_mistakes_in_a_model(self):
        self.write("empty.c", "int main(void) { return 0; }")
        for statement, cause in {
            "tier flash": "expected dram, far or persistent",
            "tier far if other & 1": "expected a parameter's name",
            "tier far if size & 0": "expected a mask",
            "return 1 if size & 1": "can have 'if'",
        }.items():
            self.write("bad.model", f"function f(size)\n    {statement}\n")
            said = self.whither("pmem", "empty.c", "--models", "bad.model", status=2).stderr
            self.assertRegex(said, rf"bad.model:2:\d+: .*{cause}")


class DurabilityTest(ProjectTest):
    def test_a_list_walk_and_an_exit_in_a_callee(self):
        self.write("walk.c", """
            #include <libpmemobj.h>
            #include <stdlib.h>
            struct node { PMEMoid next; long flushed, forgotten; };
            static void die(void) { exit(1); }
            int main(int argc, char **argv) {
                PMEMobjpool *pop = pmemobj_open("pool", "test");
                struct node *root = pmemobj_direct(pmemobj_root(pop, sizeof *root)), *at;
                for (at = pmemobj_direct(root->next); at; at = pmemobj_direct(at->next)) {
                    at->flushed = 1;
                    at->forgotten = 2;
                    pmemobj_persist(pop, &at->flushed, sizeof(long));
                }
                root->flushed = 3;
                if (argc == 5) die();
                pmemobj_persist(pop, &root->flushed, sizeof(long));
            }
        """)
        found = self.json("check", "--all", "--kind", DURABILITY, "walk.c", status=1)["findings"]
        verdicts = [(f["line"], f["verdict"]) for f in found]
        self.assertEqual(verdicts, [(10, "possible"), (13, "possible")])

    def test_a_fault_is_certain_only_if_no_range_can_have_the_bytes(self):
        self.write("alias.c", """
            #include <libpmemobj.h>
            struct node { long value, other; };
            struct root { PMEMoid head, tail; };
            int main(void) {
                PMEMobjpool *pop = pmemobj_open("pool", "test");
                struct root *root = pmemobj_direct(pmemobj_root(pop, sizeof *root));
                struct node *head = pmemobj_direct(root->head), *tail = pmemobj_direct(root->tail);
                TX_BEGIN(pop) {
                    TX_ADD_FIELD_DIRECT(head, value);
                    tail->value = 1;
                    tail->other = 2;
                } TX_END
            }
        """)
        found = self.json("check", "--all", "--kind", DURABILITY, "alias.c", status=1)["findings"]
        verdicts = [(f["line"], f["verdict"]) for f in found if f["kind"] == "pm-unlogged-store"]
        self.assertEqual(verdicts, [(10, "possible"), (11, "certain")])

    def test_stores_that_stay_dirty_in_a_large_program_cost_only_their_own_proofs(self):
        commands = "".join(f"""
            static void command{i}(PMEMobjpool *pop, struct node *node) {{
                for (int i = 0; i < node->count; i++) {{
                    if (node->cells[i] > {i}) node->cells[node->cells[i]] = 0;
                    pmemobj_persist(pop, &node->cells[node->cells[{i}]], node->count);
                    TX_BEGIN(pop) {{
                        TX_SET_DIRECT(node, count, {i});
                    }} TX_END
                }}
            }}""" for i in range(24))
        calls = "".join(f"case {i}: command{i}(pop, node); break;" for i in range(24))
        self.write("shell.c", """
            #include <libpmemobj.h>
            #include <stdio.h>
            struct node { long count, cells[]; };""" + commands + """
            int main(void) {
                PMEMobjpool *pop = pmemobj_open("pool", "test");
                struct node *node = pmemobj_direct(pmemobj_root(pop, 4096));
                for (int key; (key = getchar()) != EOF;) switch (key) {""" + calls + "}}")
        kinds = self.json("check", "--kind", DURABILITY, "shell.c")["summary"]["kinds"]
        self.assertEqual(kinds["pm-unlogged-store"]["proved"], 48)
        self.assertEqual(kinds["pm-unflushed-store"]["proved"], 24)

    def test_a_literal_keeps_its_length_and_a_recursion_its_transaction(self):
        self.write("names.c", """
            #include <libpmemobj.h>
            #include <string.h>
            static void name(PMEMobjpool *pop, char *to, const char *text) {
                strcpy(to, text);
                pmemobj_persist(pop, to, 4);
            }
            static void begin(PMEMobjpool *pop, int tries) {
                if (tries) begin(pop, tries - 1);
                else pmemobj_tx_begin(pop, NULL, TX_PARAM_NONE);
            }
            int main(void) {
                PMEMobjpool *pop = pmemobj_open("pool", "test");
                char *root = pmemobj_direct(pmemobj_root(pop, 64));
                name(pop, root, "two");
                begin(pop, 1);
                *root = 0;
                pmemobj_persist(pop, root, 1);
            }
        """)
        found = self.json("check", "--all", "--kind", DURABILITY, "names.c")["findings"]
        self.assertEqual([(f["line"], f["kind"]) for f in found],
                         [(16, "pm-unflushed-store"), (16, "pm-unlogged-store")])


class RunsTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.environment["PMEM_IS_PMEM_FORCE"] = "1"

    def test_a_profile_replaces_the_estimate(self):
        self.write("mixed.c", MIXED)
        self.whither("instrument", "mixed.c", "-o", "mixed", "--link=-lpmem")
        self.execute("./mixed", "aaaaaaaz", WHITHER_PROFILE="runs")
        (store,) = self.json(
            "pmem", "mixed.c", "--function", "mark", "--profile", "runs"
        )["accesses"]
        self.assertEqual(
            (store["probability"], store["count"], store["source"]), (0.125, 8, "profile")
        )
        (guess,) = self.json("pmem", "mixed.c", "--function", "mark")["accesses"]
        seen = self.json("observe", "mixed.c", "--profile", "runs")["summary"]["pmem"]
        self.assertAlmostEqual(seen["mean_error"], abs(guess["probability"] - 0.125), 4)

    def test_the_wrong_kind_of_memory_is_a_contradiction(self):
        self.write("lie.model", """
            memory claimed tier persistent
            function getenv(name)
                return &claimed
        """)
        self.write(
            "lie.c",
            '#include <stdlib.h>\nint main(void) { return !*getenv("PMEM_IS_PMEM_FORCE"); }'
        )
        seen = self.json("observe", "lie.c", "--models", "lie.model", "--run", "", status=1)
        self.assertEqual([found["kind"] for found in seen["contradictions"]], ["tier"])

    def test_the_example_on_a_new_and_a_reopened_pool(self):
        seen = self.json(
            "observe", *STORE, "--run", "pool", "--run", "pool", "--link=-lpmemobj"
        )["summary"]
        self.assertEqual((seen["processes"], seen["agreed"]), (2, seen["executions"]))
        self.assertGreater(seen["pmem"]["weak_run"], 5)
        self.assertLess(seen["pmem"]["mean_error"], 0.09)
        self.assertEqual(self.json("pmem", *STORE)["summary"]["unknown"], 0)
        checked = self.json("check", "--kind", DURABILITY, *STORE)["summary"]
        self.assertEqual(checked["proved"], checked["operations"])
        self.assertGreater(checked["proved"], 40)
