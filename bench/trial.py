"""What a trial is given and what it provides."""
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .table import Row


@dataclass(frozen=True)
class Setup:
    whither: Path
    downloads: Path


@dataclass(frozen=True)
class Trial:
    caption: str
    # Called with the folder of one program and an empty scratch folder.
    measure: Callable[[Setup, Path, Path], Row | list[Row]]
    # Fetches the trial's tools, so that a missing one is reported before anything is measured.
    prepare: Callable[[Setup], object] = lambda setup: None


@dataclass(frozen=True)
class SoloTrial:
    """One that makes its own programs."""
    caption: str
    measure: Callable[[Setup, Path], list[Row]]  # Called with an empty scratch folder.
