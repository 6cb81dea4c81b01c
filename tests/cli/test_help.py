"""Help, guesses, the manual page and completion, for whatever commands and options there are."""
import re
import shlex
from pathlib import Path

from support import ROOT, WHITHER, ProjectTest, commands

SCRIPTS = ROOT / "packaging"


class HelpTest(ProjectTest):
    def options(self, command):
        return re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.whither(command, "--help").stdout, re.M)

    def test_every_command_has_an_example_with_options_that_exist(self):
        self.assertIn("points-to", commands())
        for command in commands():
            examples = re.findall(rf"^  whither ({command} .*)",
                                  self.whither(command, "--help").stdout, re.M)
            self.assertTrue(examples, command)
            for example in examples:
                words = shlex.split(re.split(r" [|>] | -- ", example)[0])
                self.assertIn("Usage:", self.whither(*words, "--help").stdout)

    def test_a_mistyped_word_gets_a_guess(self):
        for words, guess in [
            (["chekc"], "check"), (["points"], "points-to"), (["pointsto"], "points-to"),
            (["Ask"], "ask"), (["--verison"], "--version"), (["help", "obsreve"], "observe"),
            (["ask", "--frmat=json"], "--format"), (["points-to", "--wyh"], "--why"),
            (["points-to", "-format"], "--format"), (["show", "ir", "--func"], "--function"),
        ]:
            self.assertIn(f"did you mean '{guess}'?", self.whither(*words, status=2).stderr)

    def test_a_far_word_gets_none(self):
        for words in (["a.c"], ["frobnicate"], ["x" * 5000], [""], ["ask", "--in-place"],
                      ["ask", "-Wall"], ["ask", "--é"]):
            self.assertNotIn("did you mean", self.whither(*words, status=2).stderr)

    def test_the_manual_page_has_every_command_and_option(self):
        done = self.execute("groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rHY=0",
                            Path(WHITHER).with_name("whither.1"))
        self.assertEqual(done.stderr, "")
        common = done.stdout.partition("COMMON OPTIONS")[2]
        for command in commands():
            section = re.search(rf"(?ms)^   whither {command}\b(.*?)^ {{0,3}}\S", done.stdout)[1]
            for option in self.options(command):
                self.assertRegex(section + common, rf"(?m)^ {{7}}(-\w, )?{option}\b")

    def test_every_command_and_option_is_completed(self):
        def offers(*words):
            lines = self.whither("--complete", *words).stdout.splitlines()
            return [line.split("\t")[0] for line in lines]
        self.assertEqual(offers(""), commands())
        for command in commands():
            self.assertEqual(offers(command, "a.c", "-"), self.options(command))
        self.assertEqual(offers("ask", "--", "-"), [])
        self.assertEqual(offers("ask", "--entry", "-"), [])


class ShellTest(ProjectTest):
    # What is typed after `whither `, and the one word that its end becomes.
    LINES = {
        "poi": "points-to", "help ins": "instrument", "show cf": "cfg", "ask --by": "--by-context",
        "ask --format j": "json", "ask --format=j": "json", "ask --color n": "never",
        "check --kind dead-code,use-": "dead-code,use-after-free", "ask lo": "long.c",
    }

    def setUp(self):
        super().setUp()
        self.write("long.c", "")
        self.environment["PATH"] = f"{Path(WHITHER).parent}:{self.environment['PATH']}"
        self.environment["HOME"] = str(self.folder / ".home")

    def test_bash(self):
        script = ('source "$0"; COMP_WORDS=(whither "$@"); COMP_CWORD=$#; _whither whither; '
                  'echo "${COMPREPLY[@]}"')
        for line, word in self.LINES.items():
            words = line.replace("=", " = ").split()
            done = self.execute("bash", "-c", script, SCRIPTS / "whither.bash", *words)
            # Offered nothing, bash itself completes a file's name.
            self.assertEqual(done.stdout.split(), [] if word == "long.c" else [word])

    def test_fish(self):
        for line, word in self.LINES.items():
            done = self.execute("fish", "-N", "-c", "source $argv[1]; complete -C $argv[2]",
                                SCRIPTS / "whither.fish", f"whither {line}")
            self.assertRegex(done.stdout, rf"\A(--format=)?{word}\b")

    def test_zsh(self):
        """It completes only at a terminal, so one is made, with a key that saves the line."""
        self.write("functions/_whither", (SCRIPTS / "whither.zsh").read_text())
        self.write(".home/.zshrc", """
            fpath=($PWD/functions $fpath)
            autoload compinit && compinit -uD
            show() { print -r -- $BUFFER >> typed; BUFFER= }
            zle -N show && bindkey '^T' show
        """)
        keys = "".join(f"whither {line}\t\x14" for line in self.LINES) + "exit\n"
        self.execute("zsh", "-fc", "zmodload zsh/zpty; zpty shell zsh -di; "
                     "zpty -r shell prompt '*[%#] *'; zpty -wn shell $1; zpty -r shell",
                     "zsh", keys, TERM="xterm")
        typed = (self.folder / "typed").read_text().splitlines()
        self.assertEqual([re.split("[ =]", line.strip())[-1] for line in typed],
                         list(self.LINES.values()))
