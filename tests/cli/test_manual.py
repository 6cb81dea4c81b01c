"""The README's examples run as written, and the manual names only what exists."""
import re
import shutil
import unittest
from pathlib import Path

from support import ROOT, WHITHER, ProjectTest, commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^    (whither [a-z].*)$", page.read_text(), re.MULTILINE)


class ManualTest(ProjectTest):
    def test_the_examples_of_the_readme_run(self):
        shutil.copytree(ROOT / "examples", self.folder, dirs_exist_ok=True)
        path = f"{Path(WHITHER).parent}:{self.environment['PATH']}"
        lines = examples(ROOT / "README.md")
        self.assertGreater(len(lines), 10)
        for line in lines:
            with self.subTest(line):
                done = self.execute("sh", "-c", f"cd gateway && {line}", status=None, PATH=path)
                finds = line.startswith("whither check") and "baseline" not in line
                self.assertIn(done.returncode, (0, 1) if finds else (0,), done.stderr)

    def test_every_example_uses_options_that_exist(self):
        helps = {name: self.whither(name, "--help").stdout for name in commands()}
        for page in PAGES:
            for line in examples(page):
                own = re.split(r" -- |[|#>]", line)[0]
                for option in re.findall(r"(?<= )--[a-z-]+", own):
                    self.assertIn(option, helps[line.split()[1]], f"{page.name}: {line}")

    def test_every_link_leads_to_a_file(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_the_list_of_commands_is_whole(self):
        text = (ROOT / "docs/commands.md").read_text()
        listed = re.findall(r"^\| \[`([a-z-]+)`\]", text, re.MULTILINE)
        self.assertCountEqual(listed, commands())


if __name__ == "__main__":
    unittest.main()
