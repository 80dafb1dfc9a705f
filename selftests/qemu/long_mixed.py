# SPDX-License-Identifier: MIT
"""A 32-bit system on a 64-bit kernel: each remedy, followed to a count.

Its packages are only unpacked, as their scripts cannot run on this machine.
"""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build, initramfs, manual
from rig.debian import Archive
from rig.host import cached, call
from rig.machine import Machine
from rig.table import ARM

SUITE = "trixie"
SYSTEM = ("?essential?architecture(armhf)", "mawk", "gcc", "libc6-dev", "make",
          "dkms", "pkgconf", "passwd", "linux-headers-armmp",
          "linux-image-arm64:arm64")
HEADERS = "linux-headers-arm64:arm64"
UNUSED = ("usr/share/doc", "usr/share/locale", "usr/share/man",
          "usr/lib/linux-image-*", "usr/lib/modules/*/kernel",
          "usr/src/*/vmlinux", "usr/libexec/gcc/*/*/lto1")

SETUP = """
export PATH=/usr/local/bin:/usr/bin:/usr/sbin
/bin/busybox mount -t proc proc /proc
/bin/busybox mount -t sysfs sysfs /sys
ln -s /proc/self/fd /dev/fd
ln -s mawk /usr/bin/awk
ln -s gcc /usr/bin/cc
cp /usr/share/base-passwd/group.master /etc/group
cp /usr/share/base-passwd/passwd.master /etc/passwd
cd /root/pmcdirect-*
exec bash -e /etc/command
"""
AS_A_PI = """
mount -t tmpfs tmpfs /sys/firmware/devicetree/base
echo Raspberry Pi 4 Model B >/sys/firmware/devicetree/base/model
mkdir -p /boot/firmware
touch /etc/rpi-issue /boot/firmware/{config.txt,kernel7l.img}
"""
REFUSED = "make -sj2 CFLAGS=-O0 install && exit 1\n"


def unpack(archive, packages, into):
    archive.unpack(into, *packages)
    for image in into.glob("boot/vmlinuz-*"):
        image.rename(into.parent / image.name)
    for pattern in UNUSED:
        call("rm", "-rf", "--", "none", *into.glob(pattern))
    initramfs.pack(into)
    shutil.rmtree(into)


def fetch(root):
    archive = Archive(SUITE, "arm64", native="armhf")
    before = set(archive.closure(*SYSTEM))
    after = set(archive.closure(*SYSTEM, HEADERS))
    assert before < after, f"{HEADERS} would remove {before - after}"
    unpack(archive, before, root / "system")
    unpack(archive, after - before, root / "headers")
    (root / "headers.txt").write_text("\n".join(after - before))


class Mixed(unittest.TestCase):
    def setUp(self):
        self.cache = cached("mixed-system", (SUITE, SYSTEM, UNUSED), fetch)

    def boot(self, guest, flavour, archives, command):
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, "root")
            initramfs.fill(tree, ARM, [], command)
            (tree / "bin/busybox").rename(tree / "usr/bin/busybox")
            for name in "bin", "sbin":
                (tree / name).rmdir()
            (tree / "usr/bin/pmcdirect").unlink()
            (tree / "etc/setup.sh").write_text(SETUP)
            (build.release(tree / "root") / "first.c").write_text(
                manual.recipe("README.md", "pmcd_open").replace(
                    "cycles,instructions", "cycles,cycles"))
            whole = Path(scratch, "whole")
            with whole.open("wb") as file:
                for part in (*(self.cache / f"{name}.cpio"
                               for name in archives), initramfs.pack(tree)):
                    file.write(part.read_bytes())
            output = bytearray()
            status = Machine(guest, "6.12", timeout=1800, megabytes=2048).boot(
                next(self.cache.glob(f"vmlinuz-*-{flavour}")), whole,
                output.extend, output.extend)
        self.assertEqual(0, status, output.decode())
        return output.decode()

    def check_install(self, guest, flavour, archives):
        output = self.boot(
            guest, flavour, archives,
            # The other kernel's build would only double the time.
            "find /lib/modules/*/build ! -path \"*/$(uname -r)/*\" -delete\n"
            "make -sj2 CFLAGS=-O0 install\n" +
            manual.recipe("README.md", "pkg-config"))
        self.assertRegex(output, r"measure\n[1-9]\d+ cycles")

    def test_debian_gets_a_compiler_with_the_headers(self):
        output = self.boot("arm64", "arm64", ["system"], REFUSED + "uname -r")
        package = re.search(r"apt install (\S+ \S+)", output)[1].replace(
            '"$(uname -r)"', output.split()[-1])
        self.assertIn(package, (self.cache / "headers.txt").read_text())
        self.check_install("arm64", "arm64", ["system", "headers"])

    def test_a_raspberry_pi_boots_its_32_bit_kernel(self):
        output = self.boot(
            "arm64", "arm64", ["system"], AS_A_PI + """
            sudo() { "$@"; }; reboot() { tail /boot/firmware/config.txt; }
            eval "$(make -sj2 CFLAGS=-O0 install | sed -n 's/^ *\\$ //p')"
            """)
        self.assertIn("\n[all]\narm_64bit=0\n", output)
        self.check_install("armv7", "armmp", ["system"])
