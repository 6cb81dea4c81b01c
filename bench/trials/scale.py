"""How the cost of the default analysis grows with the program."""
from pathlib import Path

from ..generate import write_program
from ..process import progress, run
from ..table import Row
from ..trial import Setup, SoloTrial

SIZES = (100_000, 1_000_000)

CAPTION = """\
`whither points-to --summary` on generated programs: CPU seconds with a cold and a warm cache, and
peak memory. Each factor is over the smallest program."""


def measure(setup: Setup, scratch: Path) -> list[Row]:
    rows = []
    first = None
    for size in SIZES:
        folder = scratch / str(size)
        lines = write_program(folder, size)
        progress(f"measuring {lines:,} lines")
        command = [str(setup.whither), "points-to", "--summary"]
        command += sorted(map(str, folder.glob("*.c")))
        cold, warm = (run(*command, XDG_CACHE_HOME=str(scratch / "cache")) for _ in range(2))
        first = first or (cold, warm)
        rows.append({
            "Lines": f"{lines:,}",
            "Cold s": f"{cold.cpu_seconds:.1f}",
            "Cold factor": f"{cold.cpu_seconds / first[0].cpu_seconds:.1f}x",
            "Warm s": f"{warm.cpu_seconds:.1f}",
            "Warm factor": f"{warm.cpu_seconds / first[1].cpu_seconds:.1f}x",
            "MB": f"{warm.peak_megabytes:,.0f}",
            "MB factor": f"{warm.peak_megabytes / first[1].peak_megabytes:.1f}x",
        })
    return rows


TRIAL = SoloTrial(CAPTION, measure)
