"""SVF's run on each program, made once and shared by the trials that compare with it."""
import functools
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import corpus, svf
from .process import Run, run
from .trial import Setup

BITCODE_FLAGS = [
    "-w", "-O0", "-g", "-Xclang", "-disable-O0-optnone", "-fno-discard-value-names", "-emit-llvm",
]


@dataclass(frozen=True)
class Peer:
    bitcode: Path
    andersen: Run
    folder: tempfile.TemporaryDirectory[str]  # holds the bitcode


def fetch(setup: Setup) -> Path:
    return svf.fetch(setup.downloads / "svf")


def link_bitcode(program: Path, scratch: Path) -> Path:
    """One module with its locals in registers, since SVF builds no SSA of its own."""
    linked, promoted = scratch / "linked.bc", scratch / "program.bc"
    units = corpus.compile_units(program, scratch, "clang-19", *BITCODE_FLAGS)
    run("llvm-link-19", *units, "-o", linked)
    run("opt-19", "-passes=mem2reg", linked, "-o", promoted)
    return promoted


@functools.cache
def measure(setup: Setup, program: Path) -> Peer:
    folder = tempfile.TemporaryDirectory()
    bitcode = link_bitcode(program, Path(folder.name))
    return Peer(bitcode, run(fetch(setup), "wpa", "-ander", "-stat=false", bitcode), folder)
