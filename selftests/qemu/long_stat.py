# SPDX-License-Identifier: MIT
"""pmcdirect stat beside Debian's perf."""

import re
import tempfile
import unittest
from pathlib import Path

from rig.host import install
from rig.initramfs import with_libraries
from rig.machine import Machine
from rig.native import HOST

GUEST = {"amd64": "x86-intel", "arm64": "arm64"}[HOST.debian]
PERF = Path("/usr/bin/perf")

LOOP = """
int main(void)
{
    for (long i = 0; i < 20000000; i++)
        __asm__ __volatile__("nop");
}
"""


class Stat(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def outputs(self, guest, source, files, *commands):
        output = bytearray()
        (self.scratch / "program.c").write_text(source)
        Machine(guest, "6.1", exact=True).run(
            "cp -r /opt/system/* / 2>/dev/null; " + "".join(
                f"{command} 2>&1; printf '\\0'\n" for command in commands),
            [self.scratch / "program.c", *files], output.extend, output.extend)
        return output.decode().split("\0")[:-1]

    def check_field(self, ours, theirs, exact):
        """A number has to have as many decimal places, and about the value."""
        number = r" *(\d+)\.?(\d*)(%?)"
        if not (match := re.fullmatch(number, theirs)):
            self.assertEqual(theirs, ours)
            return
        _, places, percent = re.fullmatch(number, ours).groups()
        self.assertEqual((len(match[2]), match[3]), (len(places), percent))
        if not percent:
            self.assertAlmostEqual(
                float(theirs), float(ours),
                delta=float(theirs) * (0.0001 if exact else 0.15))

    def test_the_fields_are_perfs_column_by_column(self):
        install("linux-perf")
        with_libraries(self.scratch / "system", PERF)
        events = "-e task-clock,page-faults:u,cycles:u,instructions:u"
        cases = (events, f"{events} -r 3", "-e instructions:u -a -A",
                 "-e instructions:u,branches:u")[
                     :3 + (GUEST == "x86-intel")]
        texts = self.outputs(GUEST, LOOP, [self.scratch / "system", PERF], *(
            f"{tool} stat -x, {case} program" for case in cases
            for tool in ("perf", "pmcdirect",
                         "PMCDIRECT_BACKEND=perf pmcdirect")))
        for number, case in enumerate(cases):
            perfs, *both = texts[3 * number:3 * number + 3]
            for ours in both:
                with self.subTest(case=case, ours=ours, perfs=perfs):
                    self.assertIn("instructions:u", perfs)
                    for line, theirs in zip(ours.splitlines(),
                                            perfs.splitlines(), strict=True):
                        for column, pair in enumerate(zip(
                                line.split(","), theirs.split(","),
                                strict=True)):
                            self.check_field(*pair, not column and
                                             "instructions" in line)
