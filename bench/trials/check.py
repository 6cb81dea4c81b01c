"""`check` beside clang's analyzer, with what the time buys."""
import json
from pathlib import Path

from ..process import run
from ..table import Row, percent
from ..trial import Setup, Trial

CAPTION = """\
`whither check` from source with a cold cache, and `clang-19 --analyze` on each file: CPU seconds,
whither's time over clang's, and whither's peak memory. Then its verdicts, and the `possible`
findings that it lists for each 1,000 lines of the compiled files."""

# The others would keep clang busy for many minutes.
COMPARED = ("gsm", "bzip2", "zlib")


def measure(setup: Setup, program: Path, scratch: Path) -> Row:
    units = json.loads((program / "compile_commands.json").read_text())
    lines = sum(Path(unit["directory"], unit["file"]).read_bytes().count(b"\n") for unit in units)
    ours = run(
        setup.whither, "check", "--format=json", program, statuses=(0, 1),
        XDG_CACHE_HOME=str(scratch / "cache"),
    )
    theirs = sum(
        run("clang-19", *unit["arguments"][1:], "--analyze", "-o", scratch / "findings.plist",
            folder=unit["directory"]).cpu_seconds
        for unit in units if program.name in COMPARED
    )
    result = json.loads(ours.output)
    totals = result["summary"]
    listed = sum(finding["verdict"] == "possible" for finding in result["findings"])
    return {
        "whither s": f"{ours.cpu_seconds:.2f}",
        "clang s": f"{theirs:.2f}" if theirs else "-",
        "Ratio": f"{ours.cpu_seconds / theirs:.2f}" if theirs else "-",
        "whither MB": f"{ours.peak_megabytes:,.0f}",
        "Operations": f"{totals['operations']:,}",
        "Proved": percent(totals["proved"], totals["operations"]),
        "Certain": f"{totals['certain']:,}",
        "Possible": f"{totals['possible']:,}",
        "Per 1,000 lines": f"{1000 * listed / lines:.1f}",
    }


TRIAL = Trial(CAPTION, measure)
