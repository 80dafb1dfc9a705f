# SPDX-License-Identifier: MIT
"""A 32-bit system on a 64-bit kernel: each remedy, followed to a count.

Its packages are only unpacked, as their scripts cannot run on this machine.
"""

import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build, initramfs, manual
from rig.debian import Archive
from rig.host import cached, call
from rig.kernel import Kernel
from rig.machine import Machine
from rig.table import ARM, ARM64, SERIES

SUITE = "trixie"
SYSTEM = ("?essential", "mawk", "gcc", "libc6-dev", "make", "dkms", "pkgconf",
          "passwd", "linux-headers-armmp")
UNUSED = ("usr/share/doc", "usr/share/locale", "usr/share/man",
          "usr/lib/linux-image-*", "usr/lib/modules/*/kernel",
          "usr/src/*/vmlinux", "usr/libexec/gcc/*/*/lto1")

SETUP = """
export PATH=/usr/local/bin:/usr/bin:/usr/sbin
# Less for the emulated CPUs to compile.
export KCFLAGS=-g0 CONFIG_PMCDIRECT_SAMPLER=n CONFIG_PMCDIRECT_OPEN_ACCESS=n
/bin/busybox mount -t proc proc /proc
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
AS_A_PI = """
mount -t tmpfs tmpfs /sys/firmware/devicetree/base
echo Raspberry Pi 4 Model B >/sys/firmware/devicetree/base/model
mkdir -p /boot/firmware
touch /etc/rpi-issue /boot/firmware/{config.txt,kernel7l.img}
"""
INSTALL = "make -sj2 CFLAGS=-O0 install"
COUNTED = r"measure\n[1-9]\d+ cycles"


def fetch(root):
    archive, tree = Archive(SUITE, "armhf", native="armhf"), root / "system"
    archive.unpack(tree, *archive.closure(*SYSTEM))
    next(tree.glob("boot/vmlinuz-*")).rename(root / "vmlinuz")
    for pattern in UNUSED:
        call("rm", "-rf", "--", tree / "none", *tree.glob(pattern))
    initramfs.pack(tree)
    shutil.rmtree(tree)


class Mixed(unittest.TestCase):
    def setUp(self):
        self.cache = cached("mixed-system", (SUITE, SYSTEM, UNUSED), fetch)
        self.kernel = Kernel(ARM64, SERIES["6.1"])

    def boot(self, guest, image, command, files=()):
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, "root")
            initramfs.fill(tree, ARM, files, command)
            (tree / "bin/busybox").rename(tree / "usr/bin/busybox")
            for name in "bin", "sbin":
                (tree / name).rmdir()
            (tree / "usr/bin/pmcdirect").unlink()
            (tree / "etc/setup.sh").write_text(SETUP)
            # Without --exact, these guests have no instructions to count.
            (build.release(tree / "root") / "first.c").write_text(
                manual.recipe("README.md", "pmcd_open").replace(
                    "cycles,instructions", "cycles,cycles"))
            whole = Path(scratch, "whole")
            whole.write_bytes((self.cache / "system.cpio").read_bytes() +
                              initramfs.pack(tree).read_bytes())
            output = bytearray()
            status = Machine(guest, "6.1", timeout=2400, megabytes=2048).boot(
                image, whole, output.extend, output.extend)
        self.assertEqual(0, status, output.decode())
        return output.decode()

    def test_it_is_refused_and_counts_with_a_module_from_elsewhere(self):
        output = self.boot("arm64", self.kernel.image, f"""
            {INSTALL} && exit 1
            ls /usr/src/pmcdirect* /usr/local/include && exit 1
            insmod /usr/local/bin/pmcdirect.ko
            cc -Iinclude first.c build/native/libpmcdirect.a && ./a.out
            {AS_A_PI}
            sudo() {{ "$@"; }}; reboot() {{ cat /boot/firmware/config.txt; }}
            eval "$({INSTALL} | sed -n 's/^ *\\$ //p')"
            """, [build.module(self.kernel)])
        self.assertIn("build the module on one", output)
        self.assertRegex(output, COUNTED)
        self.assertIn("\n[all]\narm_64bit=0\n", output)

    def test_with_that_setting_a_raspberry_pi_installs_and_counts(self):
        self.assertRegex(self.boot(
            "armv7", self.cache / "vmlinuz",
            f"{INSTALL}\n{manual.recipe('README.md', 'pkg-config')}"), COUNTED)
