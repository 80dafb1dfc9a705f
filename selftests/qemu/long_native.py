# SPDX-License-Identifier: MIT
"""What "make test-native" does on a user's machine, played by a guest.

Emulated, the compiler would take a quarter of an hour, so the guest gets a
tree in which everything has been compiled. Its counts vary as real ones do,
and like most of Intel's cores today it has eight general counters, of which
many events can use only four.
"""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.host import call, install
from rig.kernel import kselftest
from rig.machine import Machine
from rig.table import X86

SAFE = """abi beside_perf clocks coroutines daemons exclusive misuse mixed
names neighbourly page regions rights scopes sharing software_events
twins""".split()

# The files come in an archive, which keeps their times for make.
COMMAND = """
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
tar -xf /usr/local/bin/files.tar -C /
cd /pmcdirect-*
make test-native LDFLAGS=-static KSELFTEST=/kselftest
status=$?
cat build/native/report.txt
echo "=== run_tests"
make -C selftests run_tests TESTS=page LDFLAGS=-static KSELFTEST=/kselftest
rmmod pmcdirect
make test-native LDFLAGS=-static KSELFTEST=/kselftest && exit 99
exit $status
"""


def copy_with_libraries(program, root):
    for path in program, *re.findall(r"/\S+", call("ldd", program)):
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])


class Native(unittest.TestCase):
    def test_the_safe_tests_pass_and_a_report_is_written(self):
        install("make", "rsync")
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        root = scratch / "root"
        source = build.release(root)
        marked = [file.stem for file in source.glob("selftests/*/*.c")
                  if "\n#define SAFE_ON_REAL_MACHINES" in file.read_text()]
        call("make", "-j2", "selftests", f"TESTS={' '.join(marked)}",
             *build.compiler(X86)[1:], "LDFLAGS=-static",
             f"KSELFTEST={kselftest()}", cwd=source)
        shutil.copytree(kselftest(), root / "kselftest")
        for program in "make", "rsync", "install", "timeout":
            copy_with_libraries(f"/usr/bin/{program}", root)
        call("tar", "-cf", scratch / "files.tar", "-C", root, ".")

        output = bytearray()
        status = Machine("x86-intel-server", "6.1", noise=1).run(
            COMMAND, [scratch / "files.tar"], output.extend, output.extend)
        text = output.decode()
        self.assertEqual(0, status, text)
        self.assertEqual(set(SAFE), set(re.findall(
            r"^ok \d+ selftests: pmcdirect: (\w+)$", text, re.M)))
        self.assertRegex(text, r"\n[1-9]\d\d+ cases passed, 0 programs failed")
        self.assertIn("GenuineIntel", text)
        self.assertRegex(text.partition("=== run_tests")[2],
                         r"(?s)TAP version 13\n1\.\.1\n.*\n"
                         r"ok 1 selftests: \S+: page\n")
        self.assertIn("The module is not loaded", text)
