"""What `whither check` says beside the verdict: contexts, steps, repeats and dead code."""
from support import ProjectTest

HEADERS = ["--", *(f"-include{name}.h" for name in ("stdio", "stdlib", "string"))]


class Verdicts(ProjectTest):
    def findings(self, text, kind, status=1):
        self.write("a.c", text)
        reply = self.json("check", "--all", "a.c", *HEADERS, status=status)
        return [finding for finding in reply["findings"] if finding["kind"] == kind]

    def test_certain_names_the_calls_under_which_it_fails(self):
        (found,) = self.findings("""
            static int share(int n) { return 60 / n; }
            static int half(int n) { return share(n / 2); }
            int main(void) {
                int sum = half(4);
                return getchar() ? sum : half(1);
            }""", "division-by-zero")
        self.assertEqual(found["verdict"], "certain")
        self.assertEqual([call["line"] for call in found["context"]], [2, 5])

    def test_one_failing_trip_is_only_possible(self):
        (found,) = self.findings("""
            static int share(int n) { return 60 / n; }
            int main(void) {
                for (int i = 3; i >= 0; i--)
                    putchar(share(i));
            }""", "division-by-zero")
        self.assertEqual(found["verdict"], "possible")

    def test_steps_lead_from_the_input_past_the_test(self):
        (found,) = self.findings("""
            static int table[8];
            int main(int argc, char **argv) {
                int index = argc > 1 ? atoi(argv[1]) : 0;
                if (index < 0 || index > 8)
                    return 1;
                return table[index];
            }""", "out-of-bounds")
        self.assertIn("`index` may be 0 to 8", found["message"])
        self.assertIn("`atoi` may read 8", found["steps"][0]["message"])
        self.assertEqual(found["steps"][-1]["message"], "the test `index > 8` lets 8 pass")

    def test_no_cause_is_unproved(self):
        (found,) = self.findings("""
            int workers(void);
            int main(void) { return 60 / workers(); }""", "division-by-zero", status=0)
        self.assertEqual(found["verdict"], "unproved")

    def test_a_counter_that_was_only_widened_is_unproved(self):
        (found,) = self.findings("""
            int main(void) {
                int count = 0;
                while (getchar() != EOF)
                    count++;
                return count == 0;
            }""", "signed-overflow", status=0)
        self.assertEqual(found["verdict"], "unproved")

    def test_one_cause_gives_one_finding(self):
        found = self.findings("""
            int main(void) {
                int width;
                if (getchar())
                    width = 2;
                putchar(width);
                putchar(width);
            }""", "uninitialized")
        self.assertEqual([f["line"] for f in found if not f["repeats"]], [5])

    def test_the_use_nearest_to_the_cause_is_listed(self):
        found = self.findings("""
            static char *copy(const char *text);
            int main(void) { return puts(copy("a")); }
            static char *copy(const char *text) {
                char *block = malloc(2);
                strcpy(block, text);
                return block;
            }""", "null-dereference")
        self.assertEqual([f["line"] for f in found if not f["repeats"]], [5])

    def test_cutting_and_skipping_leave_a_string_its_end(self):
        found = self.findings("""
            #include <ctype.h>
            int main(void) {
                char line[80], *at = line;
                if (!fgets(line, sizeof line, stdin))
                    return 1;
                while (isspace((unsigned char)*at))
                    at++;
                for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
                    puts(word);
            }""", "out-of-bounds", status=0)
        self.assertLessEqual({f["verdict"] for f in found}, {"unproved"})

    def test_an_index_is_told_which_end_it_passes(self):
        low, high = self.findings("""
            static int hits[10];
            int main(void) {
                hits[rand() % 10 - 1]++;
                hits[rand() % 20]++;
            }""", "out-of-bounds")
        self.assertIn("an array starts at 0", low["message"])
        self.assertIn("the last that the array allows is 9", high["message"])

    def test_null_is_followed_into_a_member(self):
        (found,) = self.findings("""
            struct pair { int first, second; };
            int main(void) {
                struct pair *pair = malloc(sizeof *pair);
                pair->second = 1;
                free(pair);
            }""", "null-dereference")
        self.assertIn("`malloc` returns null when it fails", found["steps"][0]["message"])

    def test_code_behind_a_certain_fault_is_named(self):
        text = """
            static int first(const int *items) { return items[0]; }
            int main(void) {
                int value = first(NULL);
                puts("one");
                return value;
            }"""
        (fault,) = self.findings(text, "null-dereference")
        self.assertIn("lines 4 to 5", fault["notes"][0]["message"])
        (dead,) = self.findings(text, "dead-code")
        self.assertIn("every run ends at the null-dereference at a.c:1", dead["message"])

    def test_a_stream_is_used_after_it_was_closed(self):
        (found,) = self.findings("""
            int main(void) {
                FILE *file = tmpfile();
                if (!file)
                    return 1;
                fclose(file);
                return fgetc(file);
            }""", "use-after-free")
        self.assertIn("the stream `file` is closed", found["message"])

    def test_a_failed_freopen_has_closed_the_stream(self):
        self.assertEqual(self.findings("""
            int main(void) {
                FILE *file = tmpfile();
                if (file && (file = freopen("log", "w", file)))
                    fclose(file);
            }""", "resource-leak", status=0), [])

    def test_strings_from_outside_need_room_and_an_end(self):
        found = self.findings("""
            int main(int argc, char **argv) {
                char name[8], copy[8];
                if (argc < 3)
                    return 1;
                strcpy(name, argv[1]);
                strncpy(copy, argv[2], sizeof copy);
                return puts(copy);
            }""", "out-of-bounds")
        self.assertEqual([f["line"] for f in found if f["verdict"] == "possible"], [5, 7])

    def test_merged_paths_invent_no_leak_of_a_block(self):
        names = "abcde"
        made = "".join(f"char *{name} = getchar() ? malloc(1) : NULL;\n" for name in names)
        found = self.findings("""
            static void drop(char *block) { if (block) free(block); }
            int main(void) {""" + made + """
                if (a) free(a);
                if (b) free(b);
                drop(c);
                drop(d);
                if (!e) return 1;
                free(e);
            }""", "memory-leak", status=0)
        self.assertEqual({f["verdict"] for f in found}, {"unproved"})

    def test_merged_paths_invent_no_leak_of_a_stream(self):
        names = "abcde"
        made = "".join(f"FILE *{name} = getchar() ? tmpfile() : stdout;\n" for name in names)
        closed = "".join(f"if ({name}) fclose({name});\n" for name in names)
        found = self.findings("int main(void) {" + made + closed + "}", "resource-leak", status=0)
        self.assertEqual({f["verdict"] for f in found}, {"unproved"})

    def test_many_leaks_in_one_function_are_all_found(self):
        for kind, made, used in [("resource-leak", "FILE *it = tmpfile()", "fgetc(it)"),
                                 ("memory-leak", "char *it = malloc(1)", "*it = 0")]:
            ways = f"if (getchar()) {{ {made}; if (it) {used}; }}\n" * 12
            found = self.findings("int main(void) {" + ways + "}", kind)
            self.assertEqual([f["verdict"] for f in found], ["certain"] * 12)

    def test_a_leak_in_only_the_last_trip_is_not_certain(self):
        found = self.findings("""
            int main(void) {
                for (char *one; (one = malloc(4)); free(one))
                    if (getchar() < 0)
                        break;
                while (getchar() > 0) {
                    char *each = malloc(4);
                    if (!each)
                        abort();
                }
            }""", "memory-leak")
        self.assertEqual([f["verdict"] for f in found], ["possible", "certain"])

    def test_a_block_in_a_struct_that_is_copied_to_some_element_is_not_lost(self):
        (found,) = self.findings("""
            struct part { char *start, *stop; long kind; } parts[32];
            static void put(struct part *to) {
                struct part made = {malloc(8)};
                *to = made;
            }
            int main(void) {
                if (fread(parts, sizeof parts, 1, stdin))
                    put(&parts[getchar() & 31]);
            }""", "memory-leak", status=0)
        self.assertEqual(found["verdict"], "unproved")

    def test_a_length_stays_within_the_string_that_was_measured(self):
        found = self.findings("""
            extern char *setting(void), describe(char *);
            int main(int argc, char **argv) {
                char *name = setting(), part[8], line[8], kept[8];
                name[strcspn(name, "=")] = 0;
                if (fread(part, sizeof part, 1, stdin))
                    part[strnlen(part, sizeof part)] = 0;
                if (fgets(line, sizeof line, stdin))
                    line[strlen(line) + 1] = 0;
                describe(kept);
                kept[strcspn(kept, "=")] = 0;
            }""", "out-of-bounds")
        stores = {f["line"]: f["verdict"] for f in found if "call" not in f["message"]}
        self.assertEqual(stores, {6: "possible", 8: "possible", 10: "unproved"})

    def test_a_model_may_step_past_the_end_of_a_string_that_it_has_shortened(self):
        self.write("reset.model", """
            version 2
            function reset(text)
                read string text
                let old = length(text)
                surely write string text[2]
                return text + old
            """)
        self.write("a.c", """
            char *reset(char *text);
            int main(void) {
                char line[20], two[2] = "";
                return fgets(line, 20, stdin) ? two[reset(line) - line] : 0;
            }""")
        reply = self.json("check", "--all", "--kind", "out-of-bounds", "--models", "reset.model",
                          "a.c", *HEADERS, status=None)
        self.assertIn("0 to 19", " ".join(finding["message"] for finding in reply["findings"]))

    def test_a_recursion_that_reads_a_string_comes_to_an_end(self):
        self.write("a.c", """
            char line[12], *at = line;
            static void again(int depth) { if (*at) again(depth); }
            int main(void) {
                if (!fgets(line, 6, stdin)) return 0;
                if (rand()) again(rand() % 2);
                return 0;
            }""")
        self.whither("check", "--context", "0", "a.c", *HEADERS, status=None)

    def test_a_discarded_variable_is_not_read_and_stays_unset(self):
        (found,) = self.findings("""
            int main(void) {
                int count, *at = &count;
                (void)count;
                return *at;
            }""", "uninitialized")
        self.assertEqual((found["line"], found["verdict"]), (4, "certain"))

    def test_math_that_is_called_with_other_types_has_no_range(self):
        found = self.findings("""
            #include <assert.h>
            #include <math.h>
            int main(void) {
                double (*fitting)(double) = sqrt, (*narrow)(double) = (double (*)(double))sqrtf;
                int (*whole)(double) = (int (*)(double))round;
                assert(fitting(16) == 4);
                assert(narrow(16) == 4);
                assert(whole(16) == 16);
            }""", "assertion", status=None)
        self.assertEqual([finding["line"] for finding in found], [7, 8])

    def test_an_intrinsic_may_become_a_call_of_the_programs_own_function(self):
        self.write("own.c", "double round(double x) { return (long)x + 1; }")
        self.write("a.c", """
            #include <assert.h>
            #include <math.h>
            int main(int argc, char **argv) {
                assert(floor(argc % 4) < 4);
                assert(round(argc % 4) < 4);
            }""")
        reply = self.json("check", "--all", "--kind", "assertion", "a.c", "own.c", status=None)
        self.assertEqual([finding["line"] for finding in reply["findings"]], [5])
