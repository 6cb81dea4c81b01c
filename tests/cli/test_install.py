"""Installed, whither needs neither its checkout nor its build folder."""
import os
import shutil
import unittest
from pathlib import Path

from support import NEEDS, ROOT, WHITHER, ProjectTest, can_mount, commands

BUILD = Path(WHITHER).parent
PROGRAM = """
    #include <string.h>
    static int total;
    static void add(int *to, int amount) { *to += amount; }
    int main(int count, char **words) { add(&total, 1); return strlen("") + total - 1; }
"""


def setting(name):
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next((line.partition("=")[2] for line in lines if line.startswith(name + ":")), "")


@unittest.skipIf(os.environ.get("WHITHER_SANITIZE") == "ON", "the plain build covers it")
class InstallTest(ProjectTest):
    def check_installation(self, prefix, *around):
        self.write("a.c", PROGRAM)
        for command in commands():
            with self.subTest(command):
                done = self.execute(*around, prefix / "bin/whither", command,
                                    *NEEDS.get(command, []), "a.c")
                self.assertEqual(done.stdout, self.whither(command, *NEEDS.get(command, []),
                                                           "a.c").stdout)
        for pattern in ("man/man1/whither.1*", "bash-completion/completions/whither",
                        "zsh/*/_whither", "fish/vendor_completions.d/whither.fish",
                        "doc/whither/docs/commands.md"):
            self.assertTrue(list((prefix / "share").glob(pattern)), pattern)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_the_package(self):
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder,
                     "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none")
        package, = self.folder.glob("whither_*.deb")
        depends = self.execute("dpkg-deb", "--field", package, "Depends").stdout
        for name in r"clang-\d+", r"libclang1-\d+", "libglib2.0", "libjansson":
            self.assertRegex(depends, rf"\b{name}")
        self.execute("dpkg-deb", "--extract", package, "root")
        hide = 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"'
        hidden = ["unshare", "-rm", "sh", "-c", hide, BUILD, ROOT] if can_mount() else []
        self.check_installation(self.folder / "root/usr", *hidden)

    @unittest.skipUnless((ROOT / ".git").exists(), "this is no clone")
    def test_a_clone_that_is_then_deleted(self):
        self.execute("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), "clone")
        # Without optimisation and debug information, the build takes a fraction of the time.
        self.execute("cmake", "-S", "clone", "-B", "clone/build", "-G", "Ninja",
                     "-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF",
                     f"-DLLVM_CONFIG={setting('LLVM_CONFIG')}")
        self.execute("cmake", "--build", "clone/build", timeout=None)
        self.execute("cmake", "--install", "clone/build", "--prefix", self.folder / "my prefix")
        shutil.rmtree(self.folder / "clone")
        self.check_installation(self.folder / "my prefix")
