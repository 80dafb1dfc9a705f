# SPDX-License-Identifier: MIT
"""The rig keeps its promises, above all that of failing when it should."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from rig import RigError, build, machine, manual, plan, structure, tap
from rig.host import ROOT
from rig.kernel import Kernel
from rig.progress import Progress
from rig.table import ARM64, SERIES


def run(*words):
    return subprocess.run([ROOT / "selftests/qemu/run", *words],
                          capture_output=True, check=False)


class Manual(unittest.TestCase):
    def test_its_recipe_for_modules_is_the_one_that_the_tests_build_with(self):
        self.assertIn(manual.recipe("docs/kernel.md", "Module.symvers"),
                      (ROOT / "examples/kernel/Kbuild").read_text())

    def test_its_table_of_kernels_is_the_rigs(self):
        self.assertIn(plan.table(), (ROOT / "docs/testing.md").read_text())


class Demo(unittest.TestCase):
    VERDICT = r"32 bits at a time takes (\d\.\d\d) times the (\S+)\."

    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def stand_in(self, name: str, script: str) -> None:
        (self.scratch / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.scratch / name).chmod(0o755)

    def demo(self, *variables: str) -> str:
        """Barred from perf, and with no module, no machine has counters."""
        done = subprocess.run(
            ["env", "PMCDIRECT_BACKEND=module", *variables, "make", "-sC",
             ROOT, "demo"], text=True, capture_output=True, check=False)
        self.assertEqual(0, done.returncode, done.stderr)
        return done.stdout

    def test_it_compares_by_time_here_and_then_counts_in_a_guest(self) -> None:
        self.stand_in("qemu-system-aarch64", f"touch {self.scratch}/used; "
                      'exec /usr/bin/qemu-system-aarch64 "$@"')
        here, there = self.demo(
            f"PATH={self.scratch}:{os.environ['PATH']}").split("an emulator")
        [(ratio, event)] = re.findall(self.VERDICT, here)
        self.assertEqual("time", event)
        self.assertTrue(0.2 < float(ratio) < 1, here)
        self.assertRegex(there, r"0\.5\d times the instructions")
        self.assertTrue((self.scratch / "used").exists())

    def assert_left_out(self, reason: str) -> None:
        said = self.demo(f"PATH={self.scratch}:{os.environ['PATH']}",
                         f"XDG_CACHE_HOME={self.scratch}",
                         f"PYTHONPATH={self.scratch}")
        self.assertRegex(said, rf"{self.VERDICT}\n\n.*left out: .*{reason}.*"
                         r"\n\Z")

    def test_without_a_network_the_guest_is_left_out(self) -> None:
        self.stand_in("apt-get", "echo 'E: no network' >&2; exit 100")
        self.assert_left_out("cannot be fetched")

    def test_without_root_the_guest_is_left_out(self) -> None:
        self.stand_in("dpkg-query", ":")
        self.stand_in("sudo", "exit 1")
        self.stand_in("apt-get", "exit 100")
        (self.scratch / "sitecustomize.py").write_text(
            "import os; os.geteuid = lambda: 1000")
        self.assert_left_out("takes root to install qemu-system-arm")


class Layers(unittest.TestCase):
    def faults_of(self, files):
        root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return "".join(structure.faults(root))

    def test_an_include_may_only_go_down(self):
        for file, header, spelt in (
                ("kmod/core/a.c", "kmod/task/b.h", "task/b.h"),
                ("kmod/task/a.c", "kmod/arch/x86/b.h", "arch/x86/b.h"),
                ("lib/bench/a.c", "lib/shim/sets/b.h", "lib/shim/sets/b.h"),
                ("lib/base/a.c", "kmod/base/b.h", "kmod/base/b.h"),
                ("tools/stat/a.c", "lib/bench/b.h", "lib/bench/b.h")):
            self.assertIn(f"{file} may not include {header}", self.faults_of(
                {file: f'#include "{spelt}"', header: ""}))
        self.assertEqual("", self.faults_of(
            {"kmod/task/a.c": '#include "core/b.h"', "kmod/core/b.h": ""}))

    def test_a_circle_within_a_folder_is_found(self):
        self.assertIn("include each other", self.faults_of({
            "kmod/core/a.c": '#include "core/b.h"', "kmod/core/a.h": "",
            "kmod/core/b.c": '#include "core/a.h"', "kmod/core/b.h": ""}))

    def test_private_state_has_its_places(self):
        self.assertIn("private", self.faults_of(
            {"kmod/arch/x86/pinned.c": "event->hw.idx"}))
        self.assertEqual("", self.faults_of(
            {"kmod/arch/x86/perf_driver.c": "event->hw.idx"}))


class Results(unittest.TestCase):
    def judge(self, output, status=0):
        return str(tap.judge("p", output, status, ["p.listed"]))

    def test_passes_and_listed_skips_are_counted(self):
        self.assertEqual(
            self.judge("1..2\nok 1 global.a\nok 2 global.listed # SKIP why\n"),
            "1 passed, 0 failed, 1 skipped")

    def test_everything_else_is_a_failure(self):
        for rest, status in (("not ok 2 b\n", 0), ("ok 2 b # SKIP why\n", 0),
                             ("ok 2 b # XFAIL\n", 0), ("", 0), ("", None)):
            self.assertEqual(self.judge("1..2\nok 1 a\n" + rest, status),
                             "1 passed, 1 failed, 0 skipped", rest)
        self.assertIn("1 failed", self.judge("1..1\nok 1 a\n", 139))
        self.assertIn("1 failed", self.judge("1..0\n"))


class RunnerOutput(unittest.TestCase):
    def judge(self, lines, verdict="ok 1 selftests: pmcdirect: p\n"):
        return str(tap.judge_run(
            f"1..1\n# selftests: pmcdirect: p\n{lines}{verdict}", ["p"], ()))

    def test_the_cases_inside_are_counted(self):
        self.assertEqual("2 passed, 0 failed, 0 skipped",
                         self.judge("# 1..2\n# ok 1 a\n# ok 2 b\n"))

    def test_a_program_that_skips_dies_or_never_ends_has_failed(self):
        self.assertIn("1 failed", self.judge(
            "# 1..0 # SKIP why\n", "ok 1 selftests: pmcdirect: p # SKIP\n"))
        for verdict in "not ok 1 selftests: pmcdirect: p # exit=139\n", "":
            self.assertIn("1 failed",
                          self.judge("# 1..1\n# ok 1 a\n", verdict))


class Resuming(unittest.TestCase):
    def setUp(self):
        self.tree = Path(self.enterContext(tempfile.TemporaryDirectory()))
        Progress(self.tree).note("abi fuzz", tap.Verdict(3, 1))

    def recalled_after(self, name):
        (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tree / name).write_text("new")
        return Progress(self.tree).recall("abi fuzz")

    def test_a_pass_outlasts_changes_that_do_not_bear_on_it(self):
        for name in "selftests/interface/page.c", "docs/x86.md", "build/a.o":
            self.assertEqual(tap.Verdict(3, 1), self.recalled_after(name))

    def test_and_no_others(self):
        for name in ("selftests/interface/fuzz.c", "selftests/lib/bare.c",
                     "kmod/main.c"):
            self.assertIsNone(self.recalled_after(name), name)
            (self.tree / name).unlink()

    def test_a_twin_through_perf_has_its_source_in_common(self):
        Progress(self.tree).note("scopes_perf", tap.Verdict(3, 1))
        self.recalled_after("selftests/counting/scopes.c")
        self.assertIsNone(Progress(self.tree).recall("scopes_perf"))

    def test_a_failure_is_run_again(self):
        Progress(self.tree).note("page", tap.Verdict(3, 0, ["one"]))
        self.assertIsNone(Progress(self.tree).recall("page"))


class HangsOnce(machine.Machine):
    def qemu_command(self, image, root):
        return ["sh", "-c", 'mkdir "$0" && exec sleep 9; '
                "echo '@up .'; echo '@end 07.'", root]


@mock.patch.object(machine, "DEBUG_KERNEL_BOOTS_WITHIN", 0.5)
class HangBeforeInit(unittest.TestCase):
    def boot(self, series):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        return HangsOnce("arm64", series, timeout=2).boot(
            scratch, scratch / "hung", print, print)

    def test_a_debug_kernel_is_booted_again(self):
        self.assertEqual(7, self.boot("6.1-debug"))

    def test_another_kernel_fails(self):
        self.assertRaisesRegex(RigError, "had not finished", self.boot, "6.1")


class Guests(unittest.TestCase):
    def test_streams_status_and_files_pass_unchanged(self):
        with tempfile.TemporaryDirectory() as scratch:
            data = Path(scratch, "two words.bin")
            data.write_bytes(bytes(range(256)) * 40 + b"@end 00.\nWARNING:")
            done = run("arm64", "--no-load", "--cpus", "3", "--add", data,
                       "--", "cat '/usr/local/bin/two words.bin'; "
                       "nproc >&2; test -e /dev/pmcdirect || exit 7")
            self.assertEqual(
                (done.returncode, done.stdout, done.stderr.split()[-1]),
                (7, data.read_bytes(), b"3"))

    def test_the_examples_count(self):
        done = run("arm64", "--exact", "--add", ROOT / "examples/checksum.c",
                   "--add", ROOT / "examples/uapi_only.c",
                   "--", "checksum && uapi_only")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, rb"0\.5\d times the instructions")
        self.assertRegex(done.stdout, rb"us, counted [1-9]\d{4,}")
        self.assertRegex(done.stdout, rb"100000 turns of a loop: [23]00\d{3} ")

    def test_code_that_one_cpu_changes_while_another_runs_it_is_new(self):
        for guest in "arm64", "armv7":
            done = run(guest, "--add", ROOT / "selftests/qemu/stale_code/"
                       "patch_code.c", "--", "patch_code")
            self.assertEqual(b"0\n", done.stdout, (guest, done.stderr))

    def assert_fails(self, words, *arguments):
        done = run("arm64", *arguments)
        self.assertEqual(done.returncode, 125)
        self.assertIn(words, done.stderr)

    def test_a_kernel_warning_fails(self):
        module = build.test_module(Kernel(ARM64, SERIES[ARM64.series]))
        self.assert_fails(b"as asked", "--add", module, "--",
                          f"insmod /usr/local/bin/{module.name} warn=1")

    def test_a_panic_fails(self):
        self.assert_fails(b"Kernel panic", "--", "echo c >/proc/sysrq-trigger")

    def test_a_hang_fails(self):
        self.assert_fails(b"had not finished", "--timeout", "6", "--",
                          "sleep 1000")
