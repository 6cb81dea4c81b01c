"""The facts held against each program's workload."""
import json
from pathlib import Path

from ..process import run
from ..table import Row, percent
from ..trial import Setup, Trial

CAPTION = """\
`whither observe` on each program's workload: contradictions, the share of reachable code that ran,
the accesses that touched all that they claim, and the addresses that could not be checked."""

WORKLOADS = Path(__file__).resolve().parents[1] / "workloads"


def measure(setup: Setup, program: Path, scratch: Path) -> Row:
    watched, profile = scratch / "watched", scratch / "profile"
    libraries = (program / "link-flags").read_text().strip()
    run(setup.whither, "instrument", program, "-o", watched, f"--link={libraries}")
    run(WORKLOADS / program.name, watched, WHITHER_PROFILE=str(profile))
    observe = [str(setup.whither), "observe", "--summary", "--format=json", f"--profile={profile}"]
    seen = json.loads(run(*observe, program, statuses=(0, 1)).output)["summary"]
    return {
        "Contradictions": f"{seen['contradictions']:,}",
        "Functions run": percent(seen["functions_run"], seen["functions"]),
        "Blocks run": percent(seen["blocks_run"], seen["blocks"]),
        "Accesses run": percent(seen["accesses_run"], seen["accesses"]),
        "Exact": percent(seen["exact"], seen["accesses_run"]),
        "Addresses": f"{seen['executions']:,}",
        **{
            part.capitalize(): f"{seen[part] / seen['executions']:.3%}"
            for part in ("unattributed", "lost", "undecided")
        },
    }


TRIAL = Trial(CAPTION, measure)
