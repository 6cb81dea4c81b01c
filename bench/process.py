"""Running other programs, and what a run costs."""
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


class Failed(Exception):
    """A step gave no result; the message is for the user."""


@dataclass(frozen=True)
class Run:
    output: str
    errors: str
    cpu_seconds: float  # user and system, with the children that it waited for
    wall_seconds: float
    peak_megabytes: float


def progress(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


def run(
    *command: str | Path, folder: Path | None = None, statuses: tuple[int, ...] = (0,),
    **environment: str,
) -> Run:
    words = [str(word) for word in command]
    # Files rather than pipes, since only wait4 tells the cost of one child and it reads nothing.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.monotonic()
        try:
            child = subprocess.Popen(
                words, cwd=folder, env={**os.environ, **environment},
                stdin=subprocess.DEVNULL, stdout=output, stderr=errors,
            )
        except OSError as error:
            raise Failed(f"cannot run {words[0]}: {error.strerror}") from None
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip()
        if child.returncode not in statuses:
            raise Failed(
                f"`{shlex.join(words)}` ended with status {child.returncode}\n{said[-800:]}"
            )
        text = output.read().decode(errors="replace")
    return Run(text, said, usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss / 1024)
