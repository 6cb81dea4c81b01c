"""The base analysis beside SVF's Andersen analysis, with the precision that the time buys."""
import json
from pathlib import Path

from .. import peer
from ..process import run
from ..table import Row, percent
from ..trial import Setup, Trial

CAPTION = """\
`whither points-to --fast` and SVF's `wpa -ander` on the same bitcode (-O0, then mem2reg): CPU
seconds, peak memory and SVF's time over whither's. Then whither's precision on that bitcode, and
its wall-clock seconds from source with a cold and a warm cache."""


def measure(setup: Setup, program: Path, scratch: Path) -> Row:
    shared = peer.measure(setup, program)
    points_to = [str(setup.whither), "points-to", "--fast", "--summary", "--format", "json"]
    ours = run(*points_to, "--no-cache", shared.bitcode)
    theirs = shared.andersen
    cold, warm = (run(*points_to, program, XDG_CACHE_HOME=str(scratch / "cache")) for _ in range(2))
    totals = json.loads(ours.output)["summary"]
    return {
        "whither s": f"{ours.cpu_seconds:.2f}",
        "whither MB": f"{ours.peak_megabytes:,.0f}",
        "SVF s": f"{theirs.cpu_seconds:.2f}",
        "SVF MB": f"{theirs.peak_megabytes:,.0f}",
        "Ratio": f"{theirs.cpu_seconds / ours.cpu_seconds:.1f}x",
        "Accesses": f"{totals['accesses']:,}",
        "Single": percent(totals["single"], totals["accesses"]),
        "Unknown": percent(totals["unknown"], totals["accesses"]),
        "Indirect calls": f"{totals['indirect_calls']:,}",
        "Edges": f"{totals['indirect_call_edges']:,}",
        "Empty calls": f"{totals['empty_calls']:,}",
        "Cold s": f"{cold.wall_seconds:.2f}",
        "Warm s": f"{warm.wall_seconds:.2f}",
    }


TRIAL = Trial(CAPTION, measure, prepare=peer.fetch)
