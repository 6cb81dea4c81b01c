"""What recording costs, beside an unoptimised build."""
from pathlib import Path

from .. import corpus
from ..process import Failed, run
from ..table import Row
from ..trial import Setup, Trial

CAPTION = """\
Each program's workload, built with `clang -O0` and with `whither instrument`: CPU seconds (the
least of three runs), their ratio, the size of one run's profiles, and the wall-clock seconds that
`whither instrument` takes."""

WORKLOADS = Path(__file__).resolve().parents[1] / "workloads"
RUNS = 3


def measure(setup: Setup, program: Path, scratch: Path) -> Row:
    plain, watched = scratch / "plain", scratch / "watched"
    libraries = (program / "link-flags").read_text().strip()
    units = corpus.compile_units(program, scratch, "clang-19", "-w", "-O0")
    run("clang-19", *units, "-o", plain, *libraries.split())
    build = run(setup.whither, "instrument", program, "-o", watched, f"--link={libraries}")
    workload = WORKLOADS / program.name
    pairs = [
        (run(workload, plain), run(workload, watched, WHITHER_PROFILE=str(scratch / f"run{i}")))
        for i in range(RUNS)
    ]
    if any(first.output != second.output for first, second in pairs):
        raise Failed("the recording build gives another output than the plain one")
    before, after = (min(pair[side].cpu_seconds for pair in pairs) for side in (0, 1))
    size = sum(file.stat().st_size for file in (scratch / "run0").iterdir())
    return {
        "-O0 s": f"{before:.2f}",
        "Recording s": f"{after:.2f}",
        "Ratio": f"{after / before:.1f}x",
        "Profile MB": f"{size / 2**20:,.1f}",
        "Build s": f"{build.wall_seconds:.1f}",
    }


TRIAL = Trial(CAPTION, measure)
