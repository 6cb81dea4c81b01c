"""SVF 3.4, the peer that whither is compared with, from its makers' npm package.

Its binaries need LLVM 21 and a newer glibc than Debian 12's, so both come from conda-forge.
"""
import shutil
from pathlib import Path

from .process import Failed, progress, run

PACKAGE = "svf-lib@1.0.2693"
BINARIES = "package/SVF-linux-x86_64"
RUNTIME = ["libllvm21", "sysroot_linux-64=2.39", "libstdcxx"]


def fetch(folder: Path) -> Path:
    """Returns a script that runs SVF's tools: `svf wpa -ander program.bc`."""
    wrapper = folder / "svf"
    if wrapper.exists():
        return wrapper
    if not shutil.which("micromamba"):
        raise Failed(
            "micromamba is not on the PATH. SVF, the peer in this comparison, needs it to fetch "
            "LLVM 21 and a newer glibc from conda-forge. Debian 12 does not package it: install "
            "it as the Mamba project's documentation describes, then run this again."
        )
    progress(f"fetching SVF into {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    archive = run("npm", "pack", "--silent", "--ignore-scripts", PACKAGE, folder=folder).output
    run("tar", "xzf", archive.strip(), BINARIES, folder=folder)
    run("micromamba", "create", "-y", "-q", "-p", folder / "runtime", "-c", "conda-forge", *RUNTIME)
    # npm packages hold neither symbolic links nor execute permissions.
    for library in ("libSvfCore.so.3", "libSvfLLVM.so.3"):
        link = folder / BINARIES / "lib" / library
        link.unlink(missing_ok=True)
        link.symlink_to(f"{library}.4")
    for tool in (folder / BINARIES / "bin").iterdir():
        tool.chmod(0o755)
    # Last, because it marks the installation as complete.
    shutil.copy(Path(__file__).with_name("svf-wrapper"), wrapper)
    return wrapper
