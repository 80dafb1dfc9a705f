# SPDX-License-Identifier: MIT
"""A staged installation from a git clone, and programs built against it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import RigError, build, manual
from rig.host import ROOT, call, install
from rig.machine import Machine
from rig.table import ARM64, X86

PREFIX = "/opt/counters"
CROSS = f"CROSS_COMPILE={ARM64.triple}-"

FROM_A_NEWER_LIBRARY = """
#include <pmcdirect.h>
#include <stdio.h>

int main(void)
{
    struct { struct pmcd_open_access known; long newer; } longer = {
        { sizeof(longer) } };

    printf("%d\\n", pmcd_get_open_access(&longer.known));
    printf("%d ", pmcd_disable_open_access());
    puts(pmcd_error());
}
"""


def listing(root):
    return {str(path.relative_to(root)) for path in root.rglob("*")}


def change(file, old, new):
    text = file.read_text()
    assert old in text, old
    file.write_text(text.replace(old, new))


class Kselftest(unittest.TestCase):
    def test_run_tests_gives_tap_and_skips_what_this_machine_cannot_run(self):
        build.selftests(X86, "power")
        self.assertRegex(
            call("make", "-C", ROOT / "selftests", "run_tests", "TESTS=power",
                 *build.compiler(X86), "LDFLAGS=-static",
                 f"OUT={build.BUILD / X86.debian}"),
            r"\n1\.\.1\n# .*timeout.* 2400\n.*\n# .*SKIP .*in a guest.*\n"
            r"ok 1 selftests: .*: power # SKIP\n")


class Staged(unittest.TestCase):
    def setUp(self):
        install("git", "pkgconf")
        build.install_compiler(ARM64)
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.clone = self.scratch / "clone"
        self.root = self.scratch / "with a blank"
        origin = build.release(self.scratch)
        for words in "init", "add .", "commit -m Release":
            call("git", "-c", "user.name=Test", "-c",
                 "user.email=test@example.org", *words.split(), cwd=origin)
        call("git", "clone", f"file://{origin}", self.clone)

    def make(self, target, *more):
        return call("make", f"-j{os.cpu_count()}", *build.compiler(ARM64),
                    f"PREFIX={PREFIX}", f"DESTDIR={self.root}", target, *more,
                    cwd=self.clone)

    def compile(self, name, source, *options):
        (self.scratch / "sysroot").unlink(missing_ok=True)
        (self.scratch / "sysroot").symlink_to(self.root)
        flags = call("env", f"PKG_CONFIG_SYSROOT_DIR={self.scratch}/sysroot",
                     f"PKG_CONFIG_LIBDIR={self.root}{PREFIX}/lib/pkgconfig",
                     "pkg-config", "--cflags", "--libs", "pmcdirect",
                     *(f"-{option}" for option in options))
        call(f"{ARM64.triple}-gcc", "-O2", *options, "-o", self.scratch / name,
             "-xc", "-", *flags.split(), stdin=source)
        return self.scratch / name

    def test_the_example_builds_against_it_and_counts(self):
        self.make("install", "CFLAGS=-O0")
        example = manual.recipe("README.md", "pmcd_open")
        files = [self.compile("static", example, "-static"),
                 self.compile("shared", example),
                 shutil.copy(self.root / PREFIX[1:] / "lib/libpmcdirect.so.1",
                             self.scratch / "libpmcdirect.so.1"),
                 *(Path(call(f"{ARM64.triple}-gcc", f"-print-file-name={name}")
                        .strip())
                   for name in ("ld-linux-aarch64.so.1", "libc.so.6"))]

        change(self.clone / "include/uapi/pmcdirect.h", "ABI_VERSION\t",
               "ABI_VERSION\t1 + ")
        change(self.clone / "lib/shim/device/open_access.c",
               "return pmcd_request(PMCD_IOC_SET_OPEN",
               "return pmcd_request(0xbcff")
        self.make("install", "CFLAGS=-O0")
        files.append(self.compile("newer", FROM_A_NEWER_LIBRARY, "-static"))

        output = bytearray()
        Machine("arm64", "6.1", exact=True, timeout=100).run(
            "cp /usr/local/bin/*.so.* /lib; static; shared; newer",
            files, output.extend, output.extend)
        self.assertEqual(2, len(re.findall(
            rb"measure\n[1-9]\d+ cycles, [1-9]\d+ instr", output)), output)
        self.assertRegex(output.decode(), r"\n0\n-25 .*module.* is too old")

    def test_upgrading_and_uninstalling_leave_nothing_behind(self):
        (self.root / "usr/src").mkdir(parents=True)
        before = listing(self.root)
        self.make("install-library", "CFLAGS=-O0")
        self.assertEqual([], [name for name in listing(self.root) - before
                              if not name.startswith("opt")])
        self.assertIn(f"{PREFIX[1:]}/lib/libpmcdirect.so", listing(self.root))
        self.make("uninstall-library")
        self.assertEqual(before, listing(self.root))

        self.make("install-library")
        self.make("install")
        once = listing(self.root)
        with self.assertRaisesRegex(RigError, "The module is installed"):
            self.make("uninstall-library")
        self.assertLessEqual({
            "etc/udev/rules.d/60-pmcdirect.rules",
            "etc/modules-load.d/pmcdirect.conf",
            f"{PREFIX[1:]}/bin/pmcdirect",
            f"{PREFIX[1:]}/share/man/man3/pmcd_error.3"}, once)
        self.make("install")
        self.assertEqual(once, listing(self.root))

        version = next(self.root.glob("usr/src/*")).name.split("-")[1]
        change(self.clone / "include/pmcdirect/version.h", version, "99.0.1")
        self.make("install", "CFLAGS=-O0")
        self.assertEqual({name.replace(version, "99.0.1") for name in once},
                         listing(self.root))
        for _ in range(2):
            self.make("uninstall")
            self.assertEqual(before, listing(self.root))

        for prefix in "relative", "/two words":
            done = subprocess.run(
                ["make", CROSS, "install", f"PREFIX={prefix}",
                 f"DESTDIR={self.root}"],
                cwd=self.clone, capture_output=True, text=True, check=False)
            self.assertIn(f"Cannot install to '{prefix}'", done.stderr)
            self.assertEqual(before, listing(self.root))
