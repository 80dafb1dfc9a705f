# SPDX-License-Identifier: MIT
"""Packages and cross builds, and machines that the module is not for."""

import re
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from rig import build, initramfs, manual
from rig.debian import Archive, host_arch
from rig.host import cached, call, install
from rig.kernel import Kernel
from rig.machine import Machine
from rig.table import ARM64, SERIES, X86

I386 = replace(X86, debian="i386", triple="i686-linux-gnu")
COUNTED = r"measure\n[1-9]\d+ cycles, [1-9]\d+ instr"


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
