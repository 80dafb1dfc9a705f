# SPDX-License-Identifier: MIT
"""A 32-bit system on a 64-bit kernel: its remedy, followed to a count.

Its packages are only unpacked, as their scripts cannot run on this machine.
"""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build, initramfs, manual
from rig.debian import Archive
from rig.host import ROOT, cached, call
from rig.machine import Machine
from rig.table import ARM

SUITE = "trixie"
SYSTEM = ("?and(?essential,?architecture(armhf))", "mawk", "gcc", "libc6-dev",
          "make", "dkms", "pkgconf", "passwd")
UNUSED = ("usr/share/doc", "usr/share/locale", "usr/share/man",
          "usr/lib/linux-image-*", "usr/lib/modules/*/kernel",
          "usr/src/*/vmlinux", "usr/libexec/gcc/*/*/lto1",
          "usr/lib/llvm-*/lib/*.a")

SETUP = """
export PATH=/usr/local/bin:/usr/bin:/usr/sbin
# Less for the emulated CPUs to compile.
export KCFLAGS=-g0 CONFIG_PMCDIRECT_SAMPLER=n CONFIG_PMCDIRECT_OPEN_ACCESS=n
/bin/busybox mount -t proc proc /proc
# QEMU translates a program again for each address that it is given.
echo 0 >/proc/sys/kernel/randomize_va_space
/bin/busybox mount -t sysfs sysfs /sys
ln -s /proc/self/fd /dev/fd
ln -s mawk /usr/bin/awk
ln -s gcc /usr/bin/cc
cp /usr/share/base-passwd/group.master /etc/group
cp /usr/share/base-passwd/passwd.master /etc/passwd
for kernel in /lib/modules/*; do touch "$kernel/modules.dep"; done
cd /root/pmcdirect-*
exec bash -e /etc/command
"""
INSTALL = "make -sj2 CFLAGS=-O0 install"
COUNTED = r"measure\n[1-9]\d+ cycles"


def packages_for(archive, release):
    """What the remedy installs on such a system, as apt simulates it."""
    with tempfile.NamedTemporaryFile("w") as config:
        config.write(archive.config.read_text() + 'APT::Get::Simulate "1";')
        config.flush()
        return re.findall(r"^Inst (\S+)", call(
            "env", f"APT_CONFIG={config.name}",
            ROOT / "install/foreign-headers.sh", release), re.M)


def fetch(root):
    archive, tree = Archive(SUITE, "arm64", native="armhf"), root / "system"
    headers = archive.needed("linux-headers-arm64:arm64",
                             r"linux-headers-\d[^:>\s]*")
    remedy = packages_for(archive, headers.removeprefix("linux-headers-"))
    assert not [name for name in remedy if name.endswith(":arm64")], remedy
    archive.unpack(tree, *{*archive.closure(*SYSTEM), *remedy} - {headers},
                   f"{headers}:arm64")
    archive.unpack(root / "image",
                   headers.replace("-headers-", "-image-") + ":arm64")
    next(root.glob("image/boot/vmlinuz-*")).rename(root / "vmlinuz")
    for pattern in UNUSED:
        call("rm", "-rf", "--", tree / "none", *tree.glob(pattern))
    initramfs.pack(tree)
    for folder in tree, root / "image":
        shutil.rmtree(folder)


class Mixed(unittest.TestCase):
    def boot(self, command):
        cache = cached("mixed-system", (SUITE, SYSTEM, UNUSED), fetch)
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, "root")
            initramfs.fill(tree, ARM, (), command)
            (tree / "bin/busybox").rename(tree / "usr/bin/busybox")
            for name in "bin", "sbin":
                (tree / name).rmdir()
            (tree / "usr/bin/pmcdirect").unlink()
            (tree / "etc/setup.sh").write_text(SETUP)
            # Without --exact, this guest has no instructions to count.
            (build.release(tree / "root") / "first.c").write_text(
                manual.recipe("README.md", "pmcd_open").replace(
                    "cycles,instructions", "cycles,cycles"))
            whole = Path(scratch, "whole")
            whole.write_bytes((cache / "system.cpio").read_bytes() +
                              initramfs.pack(tree).read_bytes())
            output = bytearray()
            status = Machine("arm64", "6.12", timeout=5400,
                             megabytes=4096).boot(
                cache / "vmlinuz", whole, output.extend, output.extend)
        self.assertEqual(0, status, output.decode())
        return output.decode()

    def test_it_names_what_is_missing_and_then_installs_and_counts(self):
        output = self.boot(f"""
            mv /lib/modules /lib/away
            {INSTALL} && exit 1
            mv /lib/away /lib/modules
            {INSTALL}
            export PMCDIRECT_BACKEND=module
            {manual.recipe('README.md', 'pkg-config')}""")
        self.assertIn("$ sudo install/foreign-headers.sh", output)
        self.assertRegex(output, COUNTED)
