"""What every command-line test needs: a scratch project and a way to run whither in it."""
import json
import os
import re
import subprocess
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WHITHER = str(Path(os.environ.get("WHITHER", ROOT / "build/whither")).resolve())
CLANG = os.environ.get("WHITHER_TEST_CLANG", "clang-19")

# What a command needs besides an input with the functions main and add.
NEEDS = {
    "ask": ["--call", "add"], "show": ["calls"], "instrument": ["-o", "watched"],
    "observe": ["--run", ""], "deps": ["--entry", "main"], "report": ["-o", "report.html"],
}


class ProjectTest(unittest.TestCase):
    """Each test runs in an empty folder with a cache of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder / ".cache")}

    def write(self, name, text):
        """Line 1 is the first line of `text` that is not blank."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def execute(self, *command, status=0, timeout=300, **environment):
        done = subprocess.run(
            [str(word) for word in command], cwd=self.folder, stdin=subprocess.DEVNULL,
            env={**self.environment, **environment}, capture_output=True, text=True,
            errors="replace", timeout=timeout,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr + done.stdout[-2000:])
        return done

    def whither(self, *words, status=0):
        return self.execute(WHITHER, *words, status=status)

    def json(self, command, *words, status=0):
        return json.loads(self.whither(command, "--format", "json", *words, status=status).stdout)


def commands():
    """The names that --help lists."""
    overview = subprocess.run([WHITHER, "--help"], capture_output=True, text=True).stdout
    return re.findall(r"^  ([a-z-]+)  ", overview, re.MULTILINE)


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def can_mount():
    """Whether a process may have mounts of its own, which containers often forbid."""
    attempt = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", tempfile.gettempdir()]
    return subprocess.run(attempt, capture_output=True).returncode == 0
