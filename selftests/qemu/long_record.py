# SPDX-License-Identifier: MIT
"""pmcdirect record finds the known shares of a program on each kind of CPU."""

import json
import tempfile
import unittest
from pathlib import Path

from rig import recorder, session
from rig.guests import GUESTS
from rig.host import call, install
from rig.machine import Machine

SOURCE = Path(__file__).with_name("known_shares.c")
WORK = {"heavy": 75, "light": 25}
CALLS = {("main", "first", "heavy"): 50, ("main", "second", "heavy"): 25,
         ("main", "second", "light"): 25}
# In points. The program is periodic, so chance moves a share far less than its
# margin says. Starting it and the interrupts take a little from every share.
SLACK = 4
NO_INTERRUPT = "this machine's counters gave no interrupt"
NO_COUNTERS = "perf has no performance counters on this machine"
# The name of each further build, and its compiler with the options.
X86_32 = {"known32": "i686-linux-gnu-gcc -static"}
ARM_32 = {"thumb": "arm-linux-gnueabihf-gcc -static -mthumb",
          "arm": "arm-linux-gnueabihf-gcc -static -marm"}
SIGNED = {"signed":
          "aarch64-linux-gnu-gcc -mbranch-protection=pac-ret+leaf+bti"}


def record(arguments, around="{}"):
    """The profile comes last, after a form feed."""
    return ("rm -f p.json; " + around.format(
        f"pmcdirect record -o p.json {arguments}") +
        " && printf '\\f' && cat p.json")


def as_nobody(arguments):
    return record(arguments,
                  "sysctl -qw kernel.perf_event_paranoid=2; su nobody -c '{}'")


def with_open_access(arguments):
    return record(arguments, "pmcdirect enable && {} && pmcdirect disable")


class Record(unittest.TestCase):
    def boot(self, guest, checks, builds=None, **machine):
        """Each check gets the profile that its command has saved."""
        arch = GUESTS[guest].arch
        with tempfile.TemporaryDirectory() as scratch:
            system = Path(scratch, "system")
            recorder.add_to(system, arch)
            for name, compiler in {"known": f"{arch.triple}-gcc",
                                   **(builds or {})}.items():
                call(*compiler.split(), "-O2", "-g", "-fomit-frame-pointer",
                     "-o", system / "usr/bin" / name, SOURCE)
            outcomes = session.run(
                Machine(guest, timeout=300, **{
                    "series": arch.series, "exact": True, **machine}),
                checks, system=system)
        for command, check in checks.items():
            table, _, saved = outcomes[command].text.partition("\f")
            with self.subTest(command=command, table=table):
                self.assertEqual(0, outcomes[command].status)
                check(json.loads(saved))

    def check_shares(self, profile, known, event=0):
        found = {function["name"]: function["events"][event]["self_percent"]
                 for function in profile["functions"]}
        for name, share in known.items():
            self.assertAlmostEqual(share, found.get(name, 0), delta=SLACK)
        # This would be code of the program that has lost its name.
        self.assertLess(found.get("[known]", 0), 0.5)

    def by_counter(self, profile):
        self.assertFalse(profile["by_time"])
        self.assertEqual((0, 0), (profile["lost"], profile["throttled"]))
        self.check_shares(profile, WORK)

    def by_cycles(self, profile):
        self.by_counter(profile)
        self.assertEqual(["cycles"],
                         [event["name"] for event in profile["events"]])
        self.assertEqual([], profile["warnings"])

    def check_calls(self, profile):
        names = [function["name"] for function in profile["functions"]]
        for calls, share in CALLS.items():
            count = sum(stack["counts"][0] for stack in profile["stacks"]
                        if calls == tuple(names[frame]
                                          for frame in stack["frames"][-3:]))
            self.assertAlmostEqual(
                share, 100 * count / profile["events"][0]["count"],
                delta=SLACK, msg=calls)

    def with_callers(self, profile):
        self.by_counter(profile)
        self.check_calls(profile)

    def with_whole_stacks(self, profile):
        self.with_callers(profile)
        self.assertEqual([], profile["warnings"])

    def in_user_mode(self, profile):
        self.with_whole_stacks(profile)
        self.assertEqual("u", profile["modes"])

    def with_ratio(self, profile):
        """The events are instructions and cycles."""
        self.by_counter(profile)
        self.check_shares(profile, WORK, 1)
        instructions, cycles = (event["count"] for event in profile["events"])
        for function in profile["functions"][:2]:
            ratio, = function["metrics"].values()
            self.assertAlmostEqual(1, ratio * cycles / instructions, delta=0.1)

    def with_branches(self, profile):
        self.by_counter(profile)
        self.check_shares(profile, {"heavy": 25, "light": 75}, 1)

    def by_period(self, profile):
        """Each of 1,200,000 rounds has 62 instructions."""
        self.by_counter(profile)
        self.assertAlmostEqual(1200000 * 62 / 100003,
                               profile["events"][0]["samples"], delta=15)

    def beside_other_programs(self, profile):
        """As by_period(), but the shares are of the whole machine."""
        found = {one["name"]: one["samples"] for one in profile["functions"]}
        for name, share in WORK.items():
            self.assertAlmostEqual(12000 * share * 62 / 100003, found[name],
                                   delta=15)

    def with_lines(self, profile):
        self.by_counter(profile)
        heavy = profile["functions"][0]
        self.assertIn(".rept 60", SOURCE.read_text().splitlines()[
            heavy["lines"][0]["line"] - 1])

    def by_time(self, why):
        def check(profile):
            self.assertTrue(profile["by_time"])
            self.assertIn(f"the samples are by time, because {why}",
                          profile["warnings"])
            self.check_shares(profile, WORK)
            self.check_calls(profile)
        return check

    def usual_checks(self):
        return {
            record("known 1000"): self.by_cycles,
            record("-e instructions:u,cycles:u known 1000"): self.with_ratio,
            record("-g -F 3989 known 1000"): self.with_callers,
            record("pmcdirect stat -e instructions:u known 1000"):
            self.by_cycles}

    def on_general_counters(self):
        """Open access has the cycle counter."""
        return {
            record("-e instructions:u -c 100003 known 300"): self.by_period,
            record("-e cache-misses -c 1009 known 1000"): self.by_counter,
            record("-a -e instructions:u -c 100003 known 300"):
            self.beside_other_programs,
            record("-l known 1000"): self.with_lines,
            record("-p $!", "{{ sleep 1; exec known 1000; }} & {}"):
            self.by_cycles,
            with_open_access("known 1000"): self.by_cycles}

    def test_x86(self):
        install("gcc-i686-linux-gnu", "libc6-dev-i386-cross")
        self.boot("x86-intel", self.usual_checks() | {
            **self.on_general_counters(),
            record("-e instructions:u,branches:u -c 10007 known 100"):
            self.with_branches,
            record("-g known 1000"): self.with_whole_stacks,
            record("-g known32 1000"): self.with_whole_stacks,
            as_nobody("-g known 1000"): self.in_user_mode}, X86_32)

    def test_arm64(self):
        install("gcc-arm-linux-gnueabihf", "libc6-dev-armhf-cross")
        self.boot("arm64", self.usual_checks() | self.on_general_counters() | {
            record(f"-g -F 3989 {name} 1000"): self.with_callers
            for name in ARM_32} | {
            as_nobody("-g -F 3989 known 1000"): self.in_user_mode}, ARM_32)

    def test_signed_return_addresses(self):
        self.boot("arm64-max", {record("-g -F 3989 signed 1000"):
                                self.with_whole_stacks}, SIGNED)

    def test_armv7(self):
        """QEMU's Cortex-A15 is late with a general counter's interrupt, so
        that Debian's perf too gets only some 20 samples of 744 from one."""
        self.boot("armv7", self.usual_checks() | {
            record("-e cycles:u -c 100003 known 300"): self.by_period,
            record("-g -F 3989 arm 1000"): self.with_callers}, ARM_32)

    def test_riscv64(self):
        self.boot("riscv64", {
            record("-g -F 3989 known 1000"): self.with_callers})

    def test_intels_two_kinds_of_core(self):
        """Two x86 CPUs cannot count exactly, so cycles follow the host's time
        and have no known shares."""
        def has_samples(profile):
            self.assertFalse(profile["by_time"])
            self.assertLessEqual(set(WORK), {
                function["name"] for function in profile["functions"]})

        self.boot("x86-intel-hybrid", {
            record(f"-e instructions:u -c 10000019 taskset {mask} known "
                   "30000"): self.by_counter for mask in (1, 2)} | {
            record(f"-F 199 taskset {mask} known 30000"): has_samples
            for mask in (1, 2)}, series="7.3", exact=False)

    def test_arms_two_kinds_of_core(self):
        self.boot("arm64-big-little", {
            record(f"-e instructions:u -c 100003 taskset {mask} known 300"):
            self.by_period for mask in (1, 2)} | {
            record(f"taskset {mask} known 1000"): self.by_cycles
            for mask in (1, 2)}, cpus=2)

    def check_by_time(self, guest, why):
        self.boot(guest, {record("-g -F 3989 known 1000"): self.by_time(why)})

    def test_a_pi_3_has_no_interrupt(self):
        self.check_by_time("raspi3", NO_INTERRUPT)

    def test_riscv64_without_sscofpmf(self):
        self.check_by_time("riscv64-plain", NO_INTERRUPT)

    def test_no_driver(self):
        self.check_by_time("arm64-nodriver", NO_COUNTERS)
