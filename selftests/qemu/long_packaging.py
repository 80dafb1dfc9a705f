# SPDX-License-Identifier: MIT
"""Packages and cross builds, and machines that the module is not for."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from rig import build, initramfs, manual
from rig.debian import Archive, host_arch
from rig.host import cached, call, install
from rig.kernel import Kernel
from rig.machine import Machine
from rig.native import HOST
from rig.table import ARM64, SERIES, X86

I386 = replace(X86, debian="i386", triple="i686-linux-gnu")
COUNTED = r"measure\n[1-9]\d+ cycles, [1-9]\d+ instr"
RELEASES = ("e399fe4", "5ecf70c")
SAYS_VERSION = """
#include <pmcdirect.h>
#include <stdio.h>

int main(void) { puts(pmcd_version()); }
"""


class WithRelease(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source = build.release(self.scratch)
        self.first = self.scratch / "first.c"
        self.first.write_text(manual.recipe("README.md", "pmcd_open"))


class Packages(WithRelease):
    def test_the_rpms_have_what_make_installs_and_their_command_runs(self):
        install("rpm", "cpio", "shellcheck")
        call("make", "rpm", "RPMFLAGS=--nodeps --define '_libdir /usr/lib64'",
             cwd=self.source)
        packages = sorted(self.source.glob("build/rpm/RPMS/*/*.rpm"))
        self.assertEqual(
            ["pmcdirect", "pmcdirect-devel", "pmcdirect-dkms"],
            sorted(call("rpm", "-qp", "--qf", "%{NAME} ", *packages).split()))

        staged, unpacked = self.scratch / "staged", self.scratch / "unpacked"
        call("make", "-j2", "install", "CFLAGS=-O0", "PREFIX=/usr",
             "LIBDIR=/usr/lib64", f"DESTDIR={staged}", cwd=self.source)
        for package in packages:
            call("sh", "-c", 'rpm2cpio "$0" | cpio -idD "$1"', package,
                 unpacked)
        self.assertEqual(["usr/share/pmcdirect/manifest"], [
            name for file in staged.rglob("*") if file.is_file() and not any(
                unpacked.glob((name := str(file.relative_to(staged))) + "*"))])
        self.assertIn("pmcdirect ",
                      call(unpacked / "usr/bin/pmcdirect", "--version"))
        for script in "PREUN", "POSTUN", "POSTTRANS":
            call("shellcheck", "-s", "sh", "-", stdin=call(
                "rpm", "-qp", "--qf", f"%{{{script}}}", next(
                    file for file in packages if "dkms" in file.name)))

    def test_a_cross_build_is_staged_and_counts_on_the_board(self):
        kernel = Kernel(ARM64, SERIES["6.1-lean"])
        root = self.scratch / "root"
        build.install_compiler(ARM64)
        call("env", f"LINUX={kernel.headers}", f"ROOT={root}", "MAKEFLAGS=-j2",
             "LDFLAGS=-static", "sh", "-ec",
             manual.recipe("docs/packaging.md", "CROSS_COMPILE"),
             cwd=self.source)
        initramfs.fill(
            board := self.scratch / "board", ARM64, [],
            "depmod; modprobe pmcdirect; PMCDIRECT_BACKEND=module first; "
            "pmcdirect doctor")
        call(f"{ARM64.triple}-gcc", "-static", f"-I{root}/usr/include", "-o",
             board / "usr/bin/first", self.first, f"-L{root}/usr/lib",
             "-lpmcdirect")
        call("cp", "-a", f"{root}/.", board)
        output = bytearray()
        Machine("arm64", "6.1-lean", exact=True, timeout=200).boot(
            kernel.image, initramfs.pack(board), output.extend, output.extend)
        self.assertRegex(output.decode(), COUNTED + r"(?s:.*)Counting works")


def files_in(root: Path) -> list[str]:
    return sorted(str(path.relative_to(root)) for path in root.rglob("*")
                  if not path.is_dir())


class Upgrades(WithRelease):
    """From the earlier releases. They need the repository's history."""

    def check_upgrade(self, root: Path, upgrade: Callable[[], object]) -> None:
        """A program that was built before it keeps the library that it had."""
        library = next(root.glob("usr/**/libpmcdirect.so")).parent

        def link(name: str) -> Path:
            call("gcc", f"-I{root}/usr/include", "-o", self.scratch / name,
                 "-xc", "-", f"-L{library}", f"-Wl,-rpath,{library}",
                 "-lpmcdirect", stdin=SAYS_VERSION)
            return self.scratch / name

        old = link("old")
        upgrade()
        self.assertEqual("0.1.0\n", call(old))
        self.assertEqual(self.source.name.split("-")[1] + "\n",
                         call(link("new")))

    def check_second_programs(self, root: Path) -> None:
        command, saved = root / "usr/bin/pmcdirect", self.scratch / "s.json"
        call(command, "stat", "--json", "-r3", "-e", "page-faults", "-o",
             saved, "true")
        self.assertIn("<svg", call(command, "plot", saved, "-o", "-"))
        self.assertIn("--folded", call(command, "record", "--help"))

    def test_by_make(self) -> None:
        for commit, target in ((RELEASES[0], "install"),
                               (RELEASES[1], "install"),
                               (RELEASES[1], "install-library")):
            scratch = Path(tempfile.mkdtemp(dir=self.scratch))
            root = scratch / "root"
            root.mkdir()
            make = ("make", "-j2", *build.compiler(HOST), "CFLAGS=-O0",
                    "OUT=out", "PREFIX=/usr", f"DESTDIR={root}")
            call(*make, target, cwd=build.earlier_release(scratch, commit))
            self.check_upgrade(root, partial(call, *make, target,
                                             cwd=self.source))
            self.assertEqual([self.source.name] * (target == "install"),
                             [path.name for path in root.glob("usr/src/*")])
            call(*make, f"un{target}", cwd=self.source)
            self.assertEqual([], os.listdir(root), commit)

    def packages(self, source: Path, *arguments: str) -> list[Path]:
        """All but the module's, whose scripts would change this machine."""
        call("make", *arguments, cwd=source)
        return [file for file in source.glob(f"build/**/*.{arguments[0]}")
                if "dkms" not in file.name]

    def test_by_debians_packages(self) -> None:
        install("build-essential", "debhelper", "dh-dkms", *build.PACKAGES)
        root, records = self.scratch / "root", self.scratch / "root/var"
        (records / "lib/dpkg").mkdir(parents=True)
        dpkg = ("env", f"PATH={os.defpath}:/sbin", "dpkg", f"--root={root}",
                "--log=/dev/null", "--force-depends,not-root")
        call(*dpkg, "-i", *self.packages(
            build.earlier_release(self.scratch, RELEASES[-1]), "deb"))
        self.check_upgrade(root, partial(call, *dpkg, "-i",
                                         *self.packages(self.source, "deb")))
        self.check_second_programs(root)
        call(*dpkg, "--purge", "pmcdirect", "libpmcdirect-dev",
             "libpmcdirect0", "libpmcdirect1")
        self.assertEqual([], files_in(root / "usr"))

    def test_by_rpms(self) -> None:
        install("rpm", *build.PACKAGES)
        root = self.scratch / "root"
        flags = "RPMFLAGS=--nodeps --define '_libdir /usr/lib64'"
        rpm = ("unshare", "--map-root-user", "rpm", f"--root={root}",
               "--dbpath=/var/lib/rpm", "--nodeps")
        call(*rpm, "-i", *self.packages(
            build.earlier_release(self.scratch, RELEASES[-1]), "rpm", flags))
        self.check_upgrade(root, partial(
            call, *rpm, "-U", *self.packages(self.source, "rpm", flags)))
        self.check_second_programs(root)
        call(*rpm, "-e", "pmcdirect", "pmcdirect-devel")
        self.assertEqual([], files_in(root / "usr"))


def fetch_i386_kernel(root):
    archive = Archive("bookworm", "i386")
    archive.unpack(root / "image", archive.needed(
        "linux-image-686-pae:i386", r"linux-image-\d[^:>\s]*") + ":i386")
    next(root.glob("image/boot/vmlinuz-*")).rename(root / "vmlinuz")
    shutil.rmtree(root / "image")


class Unsupported(WithRelease):
    def test_on_i386_the_library_counts_through_perf(self):
        initramfs.fill(tree := self.scratch / "root", I386, [self.first],
                       "uname -m; first; pmcdirect doctor --full")
        output = bytearray()
        Machine("x86-intel", "6.1", timeout=300).boot(
            cached("linux-i386", "", fetch_i386_kernel) / "vmlinuz",
            initramfs.pack(tree), output.extend, output.extend)
        self.assertRegex(output.decode(), rf"(?s)i686.*{COUNTED}.*switches: "
                         "4.*not for 32-bit x86.*Counting works")

    def dkms(self, suite, release, machine):
        """Runs DKMS as a kernel's package does, in a system of its own. The
        kernel's Makefile fails at everything."""
        install("bubblewrap", "kmod")
        tool = cached("dkms", suite, lambda root: Archive(
            suite, host_arch()).unpack(root, "dkms"))
        root = Path(tempfile.mkdtemp(dir=self.scratch))
        call("make", "-j2", "install", "CFLAGS=-O0", f"DESTDIR={root}",
             cwd=self.source)
        (headers := root / f"modules/{release}/build").mkdir(parents=True)
        (headers / "include").mkdir()
        (headers / ".config").touch()
        (headers / "Makefile").write_text("$(error too different)")
        version = self.source.name.split("-")[1]
        return subprocess.run([
            "bwrap", "--unshare-user", "--uid", "0", "--gid", "0",
            "--tmpfs", "/", "--dev", "/dev", "--proc", "/proc",
            "--ro-bind", "/etc", "/etc", "--tmpfs", "/tmp",
            *(word for folder in Path("/usr").iterdir()
              if folder.name not in ("src", "lib")
              for word in ("--ro-bind", folder, folder)),
            *(word for folder in Path("/usr/lib").iterdir()
              if folder.name != "modules" and folder.exists()
              for word in ("--ro-bind", folder, folder)),
            *(word for name in ("bin", "sbin", "lib", "lib64")
              for word in ("--symlink", f"usr/{name}", f"/{name}")),
            "--bind", root / "usr/src", "/usr/src", "--dir", "/var/lib/dkms",
            "--bind", root / "modules", "/usr/lib/modules",
            "--ro-bind", tool / "usr/sbin/dkms", "/mnt/dkms", "sh", "-ec",
            f"/mnt/dkms add pmcdirect/{version} -k {release} -a {machine}; "
            f"/mnt/dkms autoinstall --kernelver {release} -a {machine}"],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            check=False)

    def test_dkms_skips_a_kernel_with_the_reason_and_does_not_fail(self):
        for suite in "bullseye", "bookworm", "trixie":
            for release, machine, reason in (
                    ("6.1.0-9-686-pae", "i686", "not for i686"),
                    ("4.18.0-553.el8_10.x86_64", "x86_64", "5.10 or later"),
                    ("9.0.0", "x86_64", "does not build, as .*make.log")):
                done = self.dkms(suite, release, machine)
                self.assertEqual(0, done.returncode, suite + done.stdout)
                self.assertRegex(done.stdout,
                                 f"skipping Linux {re.escape(release)}: "
                                 f".*{reason}.*through perf", suite)
