"""How much of each program `whither resolve` rewrites, and what that costs."""
import json
from pathlib import Path

from ..process import run
from ..table import Row, percent
from ..trial import Setup, Trial

CAPTION = """\
`whither resolve` on each whole program: the share of accesses resolved, the functions added, the
commonest reasons among the accesses kept, and its wall-clock seconds over those of `points-to`,
both from source with a cold cache."""

REASONS_SHOWN = 3


def measure(setup: Setup, program: Path, scratch: Path) -> Row:
    points_to, resolve = (
        run(setup.whither, command, "--summary", "--format", "json", program,
            XDG_CACHE_HOME=str(scratch / command))
        for command in ("points-to", "resolve")
    )
    totals = json.loads(resolve.output)["summary"]
    reasons: dict[str, int] = totals["reasons"]
    kept = sum(reasons.values())
    commonest = sorted(reasons.items(), key=lambda item: -item[1])[:REASONS_SHOWN]
    return {
        "Accesses": f"{totals['accesses']:,}",
        "Resolved": percent(totals["resolved"], totals["accesses"]),
        "Duplicates": f"{totals['duplicates']:,}",
        "Kept for": ", ".join(f"{reason} {percent(count, kept)}" for reason, count in commonest),
        "resolve s": f"{resolve.wall_seconds:.2f}",
        "points-to s": f"{points_to.wall_seconds:.2f}",
        "Ratio": f"{resolve.wall_seconds / points_to.wall_seconds:.1f}x",
    }


TRIAL = Trial(CAPTION, measure)
