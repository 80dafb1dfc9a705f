# SPDX-License-Identifier: MIT
"""The life of an installation, on a Debian system with systemd and DKMS."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build, manual
from rig.host import call, install
from rig.system import MAKE, System
from rig.table import X86

NEXT = "99.0.1"
# What logs and caches say about it does not count.
TRACES = ("find / -xdev \\( -path /home -o -path /gifts -o -path /var/cache "
          "\\) -prune -o \\( -iname '*pmcd*' -o -path '/usr/local/*' \\) "
          "-print | sort; grep -l pmcdirect /etc/group /etc/ld.so.cache "
          "/proc/modules /lib/modules/*/modules.dep || :")

# Measures whenever it is given a line, and so can keep a set over an upgrade.
HOLDER = """
#include <pmcdirect.h>
#include <stdio.h>

int main(void)
{
    struct pmcd *set;
    uint64_t count;

    if (pmcd_open(&set, "instructions", NULL))
        return 1;
    while (getchar() == '\\n' && !pmcd_read(set, &count))
        printf("%d\\n", count > 0), fflush(stdout);
}
"""


def with_next_version(source):
    header = source / "include/pmcdirect/version.h"
    header.write_text(re.sub('".*"', f'"{NEXT}"', header.read_text()))
    return source


class Installation(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.gifts = self.scratch / "gifts"
        self.gifts.mkdir()
        self.source = build.release(self.scratch / "now")
        self.next = with_next_version(build.release(self.scratch / "next"))
        shutil.copy(self.source.with_name("release.tar.gz"), self.gifts)
        self.version = self.source.name.split("-")[1]
        (self.gifts / "first.c").write_text(
            manual.recipe("README.md", "pmcd_open"))
        (self.gifts / "holder.c").write_text(HOLDER)
        shutil.copy(build.selftests(X86)[-1], self.gifts)

    def prepare_system(self):
        self.system = System(self.scratch, self.gifts)
        self.system.rehearse(self.source)
        self.system.rehearse(self.next)

    def as_user(self, command):
        return self.system.run(command, "user")

    def refused(self, command):
        status, output = self.system.attempt(command, "user")
        self.assertNotEqual(0, status, output)
        return output

    def check_counting(self):
        self.assertRegex(self.as_user(
            "cp /gifts/first.c .; " + manual.recipe("README.md", "pkg-config")
            ), r"[1-9]\d+ cycles, [1-9]\d+ instructions")
        self.assertIn("Counting works.", self.as_user("pmcdirect doctor"))

    def open_access_works(self):
        return not self.system.attempt("/gifts/bare cycles 1073741825",
                                       "user")[0]

    def hold_a_set(self):
        self.as_user("""
            cc -o holder /gifts/holder.c $(pkg-config --libs pmcdirect)
            mkfifo ask; setsid ./holder <>ask >answers 2>&1 &
            until pmcdirect info | grep holder; do sleep 1; done""")

    def check_upgrade(self, output):
        self.assertIn("A reload is due", output)
        self.assertEqual("1\n", self.as_user(
            "echo >ask; until grep . answers; do sleep 1; done"))
        self.assertIn(f"pmcdirect {NEXT}", self.as_user("pmcdirect --version"))
        self.assertIn("a reload is due", self.as_user("pmcdirect doctor"))
        self.assertNotIn(self.version, self.system.run("dkms status"))
        self.check_counting()

    def check_early_stops(self, clean):
        self.assertIn("sudo make install", self.refused(
            f"cd source; {MAKE} install"))
        self.system.run("cd /lib/modules/*; mv build away")
        self.assertIn("sudo apt install linux-headers-", self.refused(
            "cd source; sudo make install"))
        self.system.run("cd /lib/modules/*; mv away build")
        self.assertIn("nothing was installed", self.refused(
            "cd source; sed -i '3i $(error broken)' kmod/Kbuild; "
            "sudo make install"))
        self.as_user("cd source; git checkout kmod")
        self.assertEqual(clean, self.system.run(TRACES))

    def check_signing(self):
        self.assertIn("Key was rejected", self.refused(
            "sudo modprobe pmcdirect"))
        output = self.refused("cd source; sudo make install")
        self.assertIn("mokutil --import /var/lib/dkms/mok.pub", output)
        self.assertNotIn("loads at every boot", output)
        # This firmware has no Secure Boot, so that is as far as it goes.
        signer, key = self.as_user(
            manual.recipe("docs/install.md", "sig_key")).splitlines()
        self.assertEqual(f"serial={signer.replace(':', '')}", key)

    def test_with_make(self):
        self.prepare_system()
        self.system.rehearse(self.next, newer_kernel=True)
        with self.system.booted():
            clean = self.system.run(TRACES)
            self.as_user("""
                mkdir origin; cd origin; git init -q
                tar -xf /gifts/release.tar.gz --strip-components=1; git add .
                git -c user.name=T -c user.email=t@example.org commit -qm One
                git clone -q "file://$PWD" ../source""")
            self.check_early_stops(clean)

            output = self.as_user("cd source; sudo make install")
            self.assertIn("usermod", self.refused("pmcdirect stat true"))
            self.as_user(re.search("sudo usermod.*", output)[0])
            self.check_counting()
            once = self.system.run(TRACES)
            self.assertNotIn("Building", self.as_user(
                "cd source; sudo make install"))
            self.assertEqual(once, self.system.run(TRACES))
            self.as_user("""
                cp -r source/examples/kernel try; cd try
                sed -i 's/ flame.o//' Kbuild
                make -C /lib/modules/*/build M=$PWD
                sudo insmod time_sort.ko; sudo rmmod time_sort""")

            self.hold_a_set()
            self.check_upgrade(self.as_user(
                f"cd source; sed -i s/{self.version}/{NEXT}/ "
                "include/pmcdirect/version.h; "
                f"sudo {MAKE} install"))
            self.assertIn("in use", self.refused(
                "cd source; sudo make uninstall"))
            self.check_counting()

            self.assertFalse(self.open_access_works())
            self.as_user("sudo pmcdirect enable --persist -e instructions")
            self.system.run("dpkg -i /newer-kernel/*.deb")
            first = self.system.run("uname -r")

        with self.system.booted("module.sig_enforce=1"):
            self.check_signing()

        with self.system.booted():
            self.assertNotEqual(first, self.system.run("uname -r"))
            self.assertTrue(self.open_access_works())
            self.assertNotIn("reload", self.as_user("pmcdirect doctor"))
            self.check_counting()
            self.as_user("cd source; sudo make uninstall")
            self.assertEqual(clean, self.system.run(TRACES))

    def make_packages(self, source, into):
        install("build-essential", "debhelper", "dh-dkms", "lintian",
                *build.PACKAGES)
        call("make", "deb", cwd=source)
        packages = list(source.glob("build/deb/*.deb"))
        self.assertEqual(
            {"pmcdirect-dkms", "libpmcdirect1", "libpmcdirect-dev",
             "pmcdirect"}, {file.name.split("_")[0] for file in packages})
        call("lintian", "--fail-on", "error", *packages)
        into.mkdir()
        for file in packages:
            shutil.copy(file, into)

    def test_with_packages(self):
        self.make_packages(self.source, self.gifts / "now")
        self.make_packages(self.next, self.gifts / "next")
        self.prepare_system()
        with self.system.booted():
            clean = self.system.run(TRACES)
            self.system.run("apt-get install -y /gifts/now/*.deb; "
                            "usermod -aG pmcdirect user")
            self.check_counting()
            self.hold_a_set()
            self.check_upgrade(self.system.run(
                "apt-get install -y /gifts/next/*.deb"))
            self.system.run("pmcdirect enable --persist")

        with self.system.booted():
            self.assertTrue(self.open_access_works())
            self.check_counting()
            self.system.run("apt-get purge -y pmcdirect pmcdirect-dkms "
                            "libpmcdirect1 libpmcdirect-dev")
            self.assertEqual(clean, self.system.run(TRACES))
