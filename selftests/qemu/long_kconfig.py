# SPDX-License-Identifier: MIT
"""pmcdirect in a kernel's tree, put there by the manual's recipe."""

import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build, initramfs, manual, tap
from rig.host import ROOT, cached, call, install, locked
from rig.machine import Machine
from rig.source import Objects, source
from rig.table import ARM64, SMALLEST, WITH_PERF, Series

SERIES = Series("6.1", "bookworm", "gcc-12", options=(*SMALLEST, *WITH_PERF))
PROGRAMS = ("abi", "scopes", "sharing")
# The kernel's own runner cannot use BusyBox's timeout.
RUN = "rm /usr/bin/timeout; /opt/kselftest/run_kselftest.sh"
OPEN = ("pmcdirect enable && /opt/kselftest/pmcdirect/bare cycles 31 && "
        "echo opened; pmcdirect disable")


def link_source(root):
    """Only the files that the recipe edits get contents of their own."""
    call("cp", "-al", source(SERIES), root / "linux")


class InTree(unittest.TestCase):
    def setUp(self):
        root = cached("linux-in-tree", SERIES, link_source)
        self.enterContext(locked(root))
        self.objects = Objects(root / "linux", root / "objects", ARM64, SERIES)
        misc = root / "linux/drivers/misc"
        shutil.rmtree(misc / "pmcdirect", ignore_errors=True)
        for name in "Kconfig", "Makefile":
            (misc / name).unlink(missing_ok=True)
            shutil.copy(source(SERIES) / "drivers/misc" / name, misc)
        self.selftests = root / "linux/tools/testing/selftests"
        shutil.rmtree(self.selftests / "pmcdirect", ignore_errors=True)
        for page in "docs/install.md", "docs/testing.md":
            call("env", f"LINUX={root}/linux", "sh", "-ec",
                 manual.recipe(page, "LINUX"), cwd=ROOT)

    def install_tests(self, tree):
        install("rsync")
        build.install_compiler(ARM64)
        call("make", "-j2", "-C", self.selftests, "TARGETS=pmcdirect",
             "ARCH=arm64", f"CROSS_COMPILE={ARM64.triple}-",
             "USERLDFLAGS=-static", f"TESTS={' '.join(PROGRAMS)}", "install",
             f"KSFT_INSTALL_PATH={tree}")
        return tree

    def test_run_tests_gives_tap_from_the_kernels_own_makefile(self):
        """This machine has no module, so the one test skips."""
        self.assertRegex(
            call("make", "-j2", "-C", self.selftests, "TARGETS=pmcdirect",
                 "TESTS=abi", "run_tests"),
            r"\n1\.\.1\n(.*\n)*ok 1 selftests: pmcdirect: abi # SKIP")

    def run_with(self, *options):
        """Returns the symbols and what the guest said of open access."""
        self.objects.configure(*options)
        image = self.objects.build()
        made = self.objects.path / "drivers/misc/pmcdirect/kmod/pmcdirect.ko"
        output = bytearray()
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, "root")
            initramfs.fill(
                tree, ARM64, [self.install_tests(Path(scratch, "kselftest"))],
                f"{RUN}; echo ===; {OPEN}; "
                "grep -c ' pmcd_speed' /proc/kallsyms")
            if "PMCDIRECT=m" in options:
                initramfs.add_module(tree, self.objects.release, made, True)
            Machine("arm64", "6.1", timeout=300).boot(
                image, initramfs.pack(tree), output.extend, output.extend)

        results, rest = output.decode().split("===\n")
        self.assertEqual([], tap.judge_run(results, PROGRAMS, ()).failures,
                         results)
        return rest

    def test_it_works_built_in(self):
        said = self.run_with("PMCDIRECT", "PMCDIRECT_SAMPLER",
                             "PMCDIRECT_OPEN_ACCESS")
        self.assertIn("opened", said)
        self.assertNotEqual("0", said.split()[-1])

    def test_it_works_as_a_module_without_its_options(self):
        said = self.run_with("PMCDIRECT=m", "PMCDIRECT_SAMPLER=n",
                             "PMCDIRECT_OPEN_ACCESS=n")
        self.assertIn("built without open access", said)
        self.assertEqual("0", said.split()[-1])
