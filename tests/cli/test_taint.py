"""`tainted-sink` with a user's own sources, sinks and sanitisers. tests/cases/wide has the rest."""
from support import ProjectTest

HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"


class TaintTest(ProjectTest):
    def findings(self, source, model=""):
        """By line, counted as in `source`."""
        path = self.write("main.c", source)
        path.write_text(HEADERS + "#line 1\n" + path.read_text())
        self.write("own.model", model)
        found = self.json(
            "check", "--all", "--kind", "tainted-sink", "--models", "own.model", "main.c", status=1
        )
        return {finding["line"]: finding for finding in found["findings"]}

    def verdicts(self, source, model=""):
        return {line: finding["verdict"] for line, finding in self.findings(source, model).items()}

    def test_steps_lead_from_the_source(self):
        finding = self.findings("""
            int main(void) {
                char line[32], copy[32], command[64];
                if (!fgets(line, sizeof line, stdin)) return 1;
                strcpy(copy, line);
                sprintf(command, "ls %s", copy);
                return system(command);
            }
        """)[6]
        self.assertEqual(finding["message"], "input from `fgets` reaches the command of `system`")
        self.assertEqual([step["line"] for step in finding["steps"]], [3, 4, 5])

    def test_a_write_that_may_not_happen_cleans_nothing(self):
        self.assertEqual(self.verdicts("""
            int main(int argc, char **argv) {
                char line[32];
                if (!fgets(line, sizeof line, stdin)) return 1;
                snprintf(line, argc & 7, "ls"), system(line);
                snprintf(line, (argc & 7) + 1, "ls"), system(line);
            }
        """), {4: "possible"})

    def test_text_that_moves_in_unusual_ways(self):
        self.assertEqual(self.verdicts("""
            int main(void) {
                union { char text[8]; double real; void *word; } line, copy;
                if (!fgets(line.text, 8, stdin)) return 1;
                copy.real = line.real, system(copy.text);
                strcpy(line.text, "ls"), system(line.text);
                sscanf(" ", "%c", line.text + 2), system(line.text);
                if (!fread(&line, 8, 1, stdin)) return 1;
                copy.word = line.word, system(copy.text);
            }
        """).keys(), {4, 6, 8})

    def test_memory_that_a_library_fills_later_is_in_doubt(self):
        self.assertEqual(self.verdicts("""
            int main(int argc, char **argv) {
                char command[64], *grown;
                size_t size;
                FILE *fixed = fmemopen(command, sizeof command, "w");
                FILE *growing = open_memstream(&grown, &size);
                if (!fixed || !growing || system(argv[0])) return 1;
                fputs(argv[0], fixed), fclose(fixed), system(command);
                fputs(argv[0], growing), fclose(growing), system(grown);
            }
        """), {6: "possible", 7: "unproved", 8: "unproved"})

    def test_a_sink_and_a_sanitiser_in_the_program(self):
        self.assertEqual(self.verdicts("""
            static void emit(const char *html) { fputs(html, stdout); }
            static char *escape(const char *text) {
                char *copy = strdup(text);
                for (char *at = copy; at && *at; at++) *at = *at == '<' ? '_' : *at;
                return copy;
            }
            int main(int argc, char **argv) {
                char *safe = escape(argv[argc - 1]);
                emit("<p>");
                emit(safe);
                emit(argv[0]);
                return system(safe);
            }
        """, """
            taint emit(text)
                sink HTML text
            taint escape(text)
                clean HTML return
        """), {11: "possible", 12: "possible"})

    def test_secrets_pass_through_numbers(self):
        self.assertEqual(self.verdicts("""
            char master_key[16];
            int read_pin(void);
            static int mask(int pin) { return pin % 10; }
            int main(void) {
                int pin = read_pin();
                printf("%d\\n", 42);
                printf("%d\\n", pin + 1);
                printf("%d\\n", mask(pin));
                puts(master_key);
            }
        """, """
            label secret in master_key
            function read_pin()
            taint read_pin()
                source secret return
            taint mask(pin)
                clean secret return
        """), {7: "possible", 9: "possible"})

    def test_an_empty_declaration_drops_the_rules(self):
        self.assertEqual(self.verdicts("""
            int main(int argc, char **argv) {
                fopen(argv[argc - 1], "r");
                return system(argv[0]);
            }
        """, "taint fopen()"), {3: "possible"})

    def test_what_is_not_followed_is_unproved(self):
        self.assertEqual(self.verdicts("""
            const char *ask(void);
            int main(void) {
                char line[32];
                system(ask());
                fgets(line, sizeof line, stdin);
                system(line);
                strcpy(line, "ls");
                system(line);
                line[2] = ' ';
                system(line);
            }
        """), {4: "unproved", 6: "possible", 10: "unproved"})

    def test_libpq_quotes_and_parameters(self):
        self.assertEqual(self.verdicts("""
            void *PQconnectdb(const char *), *PQexec(void *, const char *);
            char *PQescapeLiteral(void *, const char *, size_t);
            void *PQexecParams(void *, const char *, int, void *, char **, void *, void *, int);
            int main(int argc, char **argv) {
                char sql[99];
                void *db = PQconnectdb("");
                snprintf(sql, sizeof sql, "SELECT %s", PQescapeLiteral(db, argv[1], 9));
                PQexec(db, sql);
                PQexecParams(db, "SELECT $1", 1, 0, argv + 1, 0, 0, 0);
                snprintf(sql, sizeof sql, "SELECT %s", argv[1]);
                PQexec(db, sql);
            }
        """), {11: "possible"})

    def test_a_thread_and_a_jump_carry_input(self):
        self.assertEqual(self.verdicts("""
            #include <pthread.h>
            #include <setjmp.h>
            static jmp_buf failed;
            static char last[32], job[32];
            static void *work(void *text) { system(text); return 0; }
            static void parse(void) { if (fgets(last, 32, stdin)) longjmp(failed, 1); }
            int main(void) {
                pthread_t thread;
                fgets(job, 32, stdin);
                pthread_create(&thread, 0, work, job);
                if (setjmp(failed)) return printf(last, 0);
                system(last);
                parse();
            }
        """), {5: "possible", 11: "possible"})

    def test_mistakes_in_rules_are_located(self):
        self.write("main.c", "int main(void) { return 0; }")
        for rule, message in (
            ("source secrit return", "own.model:2:12: there is no line 'label secrit' above"),
            ("sink HTML txet", "own.model:2:15: expected one of the function's parameters"),
            ("clean comand text", "own.model:2:11: 'comand' is no label"),
        ):
            self.write("own.model", f"taint f(text)\n    {rule}\n")
            self.assertIn(
                message, self.whither("check", "--models", "own.model", "main.c", status=2).stderr
            )
