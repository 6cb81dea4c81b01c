"""Measure whither on real programs and print a Markdown table for each trial.

The programs (Debian's source packages) and SVF are fetched once, into DIR/corpus and DIR/svf.
DIR is $WHITHER_BENCH_DIR, by default whither-bench in the user's cache folder.
SVF takes minutes on tmux and on sqlite.
"""
import argparse
import os
import sys
import tempfile
from pathlib import Path

from . import corpus, table
from .process import Failed, progress
from .trial import Setup, SoloTrial, Trial
from .trials import TRIALS


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    known = ", ".join(corpus.PROGRAMS)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{known} (default: all)")
    parser.add_argument(
        "--trial", action="append", choices=list(TRIALS), help="repeatable (default: all)"
    )
    parser.add_argument(
        "--whither", type=Path, default=Path("build/whither"), metavar="PATH",
        help="the build to measure (default: %(default)s)",
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in corpus.PROGRAMS:
            parser.error(f"no program is called {name}; choose from {known}")
    return options


def download_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("WHITHER_BENCH_DIR") or cache / "whither-bench").resolve()


def print_table(caption: str, rows: list[table.Row]) -> None:
    print(f"\n{caption}\n\n{table.markdown(rows)}", flush=True)


def run_trial(trial: Trial | SoloTrial, setup: Setup, names: list[str]) -> bool:
    """Prints the trial's table. A program that fails costs only its own row."""
    if isinstance(trial, SoloTrial):
        with tempfile.TemporaryDirectory() as scratch:
            print_table(trial.caption, trial.measure(setup, Path(scratch)))
        return True
    trial.prepare(setup)
    rows = []
    for name in names:
        try:
            program = corpus.fetch(setup.downloads / "corpus", name)
            progress(f"measuring {name}")
            with tempfile.TemporaryDirectory() as scratch:
                measured = trial.measure(setup, program, Path(scratch))
            for row in measured if isinstance(measured, list) else [measured]:
                rows.append({"Program": name, **row})
        except Failed as error:
            progress(f"{name}: {error}")
    if rows:
        print_table(trial.caption, rows)
    return {row["Program"] for row in rows} == set(names)


def main() -> int:
    options = parse_options()
    setup = Setup(options.whither.resolve(), download_folder())
    names = options.names or list(corpus.PROGRAMS)
    try:
        complete = [run_trial(TRIALS[name], setup, names) for name in options.trial or TRIALS]
    except Failed as error:
        progress(str(error))
        return 2
    return 0 if all(complete) else 1


if __name__ == "__main__":
    sys.exit(main())
