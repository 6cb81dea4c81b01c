"""What each depth of analysis costs and gains."""
import json
from pathlib import Path

from .. import peer
from ..process import run
from ..table import Row, percent
from ..trial import Setup, Trial

CAPTION = """\
`whither points-to` in each mode: CPU time and peak memory as a share of what SVF's `wpa -ander`
takes on the same bitcode. Then precision in the code that the mode finds reachable: named objects
per access, edges of indirect calls, and integer results with fewer values than their type. Last,
the functions analysed at full depth, by some call sites, with calls merged, and on base facts."""

MODES: dict[str, list[str]] = {
    "--fast": ["--fast"],
    **{depth: ["--context", depth] for depth in ("none", "1", "2", "full")},
    "default": [],
}

DEPTHS = {
    "Full": "functions at full depth",
    "Sites": "functions by call sites",
    "Merged": "functions with calls merged",
    "Base": "functions on base facts",
}


def read_stats(text: str) -> dict[str, int]:
    pairs = (line.rpartition(": ") for line in text.splitlines())
    return {name: int(value) for name, _, value in pairs if value.isdigit()}


def measure_mode(setup: Setup, theirs: peer.Peer, mode: str) -> Row:
    command = [
        str(setup.whither), "points-to", *MODES[mode], "--summary", "--format", "json",
        "--no-cache", str(theirs.bitcode),
    ]
    ours = run(*command)
    # A run of its own, since counting takes time.
    stats = read_stats(run(*command, "--stats").errors)
    totals = json.loads(ours.output)["summary"]
    functions = {heading: stats.get(name, 0) for heading, name in DEPTHS.items()}
    return {
        "Mode": mode,
        "CPU s": f"{ours.cpu_seconds:.2f}",
        "CPU/SVF": f"{ours.cpu_seconds / theirs.andersen.cpu_seconds:.3f}",
        "MB/SVF": f"{ours.peak_megabytes / theirs.andersen.peak_megabytes:.2f}",
        "Accesses": f"{totals['accesses']:,}",
        "Single": percent(totals["single"], totals["accesses"]),
        "Unknown": percent(totals["unknown"], totals["accesses"]),
        "Objects": f"{stats['objects over all accesses'] / max(totals['accesses'], 1):,.2f}",
        "Edges": f"{totals['indirect_call_edges']:,}",
        "Narrowed": percent(stats["integer results narrowed"], stats["integer results"]),
        **{name: percent(count, sum(functions.values())) for name, count in functions.items()},
    }


def measure(setup: Setup, program: Path, scratch: Path) -> list[Row]:
    return [measure_mode(setup, peer.measure(setup, program), mode) for mode in MODES]


TRIAL = Trial(CAPTION, measure, prepare=peer.fetch)
