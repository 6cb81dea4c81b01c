"""Real C programs from Debian 12's source packages.

A program's folder holds its sources, `link-flags` and `compile_commands.json`. The last is
written last, so a folder that has it is complete.
"""
import json
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .process import Failed, progress, run


@dataclass(frozen=True)
class Program:
    """`prepare`, `sources` and `flags` are shell commands, run in the program's folder."""

    package: str
    sources: str
    flags: str
    libraries: str = ""
    prepare: str = "true"


def make_prints(text: str) -> str:
    return f"make -s --eval 'show: ; $(info {text})' show"


PROGRAMS = {
    "gsm": Program("libgsm", "ls src/*.c", "echo -Iinc -DSASR -DWAV49 -DNeedFunctionPrototypes=1"),
    "bzip2": Program(
        "bzip2",
        "echo blocksort.c huffman.c crctable.c randtable.c compress.c decompress.c bzlib.c bzip2.c",
        "echo -D_FILE_OFFSET_BITS=64",
    ),
    "zlib": Program("zlib", "ls *.c test/minigzip.c", "echo -I. -DHAVE_UNISTD_H"),
    "lua": Program(
        "lua5.4",
        "ls src/*.c | grep -v luac.c",
        "echo -DLUA_USE_LINUX",
        "-lm -ldl",
        """echo '#define DEB_HOST_MULTIARCH "any"' > src/lua5.4-deb-multiarch.h""",
    ),
    "tmux": Program(
        "tmux",
        make_prints("$(tmux_OBJECTS:.o=.c) $(LIBOBJS:.o=.c)"),
        make_prints("$(DEFS) -I. $(AM_CPPFLAGS)"),
        "-levent_core -ltinfo -lutil -lm -lresolv",
        "./configure && make cmd-parse.c",
    ),
    "sqlite": Program(
        "sqlite3",
        "echo sqlite3.c shell.c",
        "echo -I. -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION",
        "-lm",
        "./configure && make sqlite3.c shell.c",
    ),
}


def shell(command: str, folder: Path) -> str:
    return run("sh", "-c", command, folder=folder).output


def source_index(root: Path) -> list[str]:
    """Options that point apt at a private index of source packages; the system's stays as it is."""
    apt = root / ".apt"
    options = [
        "-o", f"Dir::Etc::SourceList={apt}/list", "-o", "Dir::Etc::SourceParts=/dev/null",
        "-o", f"Dir::State::Lists={apt}/lists", "-o", f"Dir::Cache={apt}",
    ]
    if not any(apt.glob("lists/*Sources*")):
        mirrors = run(
            "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)",
            "Release: bookworm",
        ).output.split()
        if not mirrors:
            raise Failed("the programs come from Debian 12 (bookworm), and apt knows no mirror")
        (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
        (apt / "list").write_text(f"deb-src {mirrors[0]} bookworm main\n")
        run("apt-get", *options, "update")
    return options


def fetch(root: Path, name: str) -> Path:
    program, folder = PROGRAMS[name], root / name
    database = folder / "compile_commands.json"
    if database.exists():
        return folder
    progress(f"fetching {name} into {folder}")
    root.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        run("apt-get", *source_index(root), "source", program.package, folder=Path(scratch))
        next(path for path in Path(scratch).iterdir() if path.is_dir()).rename(folder)
    shell(program.prepare, folder)
    compiler = ["cc", *shlex.split(shell(program.flags, folder)), "-O2", "-c"]
    commands = [
        {"directory": str(folder), "file": source, "arguments": [*compiler, source]}
        for source in shell(program.sources, folder).split()
    ]
    (folder / "link-flags").write_text(program.libraries + "\n")
    database.write_text(json.dumps(commands, indent=1) + "\n")
    return folder


def compile_units(program: Path, scratch: Path, compiler: str, *flags: str) -> list[Path]:
    """Compiles each file with its own flags and then `flags`; returns the outputs."""
    outputs = []
    for number, unit in enumerate(json.loads((program / "compile_commands.json").read_text())):
        output = scratch / f"{number}.o"
        run(compiler, *unit["arguments"][1:], *flags, "-o", output, folder=unit["directory"])
        outputs.append(output)
    return outputs
