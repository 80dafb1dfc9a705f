# SPDX-License-Identifier: MIT
"""Names, presets and metrics on guests that stand for real machines.

All of those run one imaginary program, whose rates are in cores/. So a metric
that means the same on every CPU has the same value on each.
"""

import json
import unittest

from rig import session
from rig.machine import Machine

WAYS = "PMCDIRECT_BACKEND=module", "PMCDIRECT_BACKEND=perf"

MISSES = {
    "l1d_miss_percent": 6, "l1d_mpki": 24, "l1i_miss_percent": 2,
    "l1i_mpki": 5, "l2_miss_percent": 31.25, "l2_mpki": 10,
    "llc_miss_percent": 25, "llc_mpki": 2.5, "dtlb_miss_percent": 0.15,
    "dtlb_mpki": 0.6, "itlb_mpki": 0.2, "l1_dtlb_mpki": 7,
    "l1_itlb_mpki": 0.9}
LEVEL_1 = {"frontend_bound_percent": 25, "bad_speculation_percent": 10,
           "backend_bound_percent": 45, "retiring_percent": 20}
STALLS = {"frontend_stalled_percent": 25, "backend_stalled_percent": 45}
RETIRED_BRANCHES = {"branch_miss_percent": 3.125}
# In 1000 instructions.
FLOPS = {"gflops": 180, "dp_gflops": 140, "sp_gflops": 40}
VECTORISED = {"vectorised_percent": 100 * 132 / 180}
PRESETS = {"PAPI_L1_DCA": 400, "PAPI_L1_DCM": 24, "PAPI_L1_ICM": 5,
           "PAPI_L1_TCM": 29, "PAPI_L1_DCH": 376, "PAPI_L2_TCM": 10}
GENERIC = """branches branch-misses cache-references cache-misses
    stalled-cycles-frontend stalled-cycles-backend L1-dcache-loads
    L1-dcache-load-misses LLC-loads LLC-load-misses L1-icache-loads
    L1-icache-load-misses dTLB-loads dTLB-load-misses iTLB-loads
    iTLB-load-misses""".split()

# Half of its time is in the kernel.
CALLS = """
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    for (int i = 0; i < 100000; i++) {
        syscall(SYS_getppid);
        for (int n = 0; n < 60; n++)
            __asm__ __volatile__("nop");
    }
}
"""

# It takes a sample and the totals of the events in its argument.
SAMPLE = r"""
#include <err.h>
#include <pmcdirect.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct pmcd_snapshot before, after;
    uint64_t counts[32], totals[32];
    struct pmcd *set;

    if (pmcd_open(&set, argv[1], NULL))
        errx(1, "%s", pmcd_error());
    pmcd_start(set, &before);
    for (long i = 0; i < 1000000; i++)
        __asm__ __volatile__("nop");
    pmcd_stop(set, &after);
    if (pmcd_delta(set, &before, &after, counts) & PMCD_INVALID ||
        pmcd_read(set, totals))
        errx(1, "%s", pmcd_error());
    for (unsigned int i = 1; i < pmcd_nr_events(set); i++)
        printf("%f %f\n", 1e3 * counts[i] / *counts,
               1e3 * totals[i] / *totals);
}
"""


def without(values, *beginnings):
    return {name: value for name, value in values.items()
            if not name.startswith(beginnings)}


class OneBoot:
    """Each check names its commands, so that one boot can run those of all."""

    @classmethod
    def setUpClass(cls):
        cls.outcomes, cls.asked = None, []
        for name in dir(cls):
            if name.startswith("test_"):
                try:
                    getattr(cls(name), name)()
                except LookupError:
                    pass
        cls.outcomes = session.run(cls.machine(), cls.asked, cls.programs)

    def run_all(self, *commands):
        """A check calls this once, before all else."""
        if self.outcomes is None:
            self.asked += commands
            raise LookupError
        return [self.outcomes[command] for command in commands]


class Checks(OneBoot):
    """A subclass says what its guest has."""

    programs = {"calls": CALLS, "sample": SAMPLE}
    series = "6.1"
    exact = True
    ghz = 1
    metrics = {}
    # What it has beside those, with a value that is its own.
    further = ()
    presets = PRESETS
    # Generic names that Linux has wrong here, and their rate or None.
    corrected = {}
    # What the groups flops and memory give. A rate or an amount is for 1000
    # instructions.
    flops = {}
    memory = {}

    @classmethod
    def machine(cls):
        return Machine(cls.guest, cls.series, 1, cls.exact)

    def ours(self, way, options, program="work"):
        return f"{way} pmcdirect stat {options} {program}"

    def report(self, outcome):
        self.assertEqual(0, outcome.status, outcome.text)
        return json.loads(outcome.text)

    def metrics_in(self, outcome):
        return {name: value for event in self.report(outcome)["events"]
                for name, value in event["metrics"].items()}

    def counts_in(self, outcome):
        return {event["name"]: event["count"]
                for event in self.report(outcome)["events"]}

    def assert_near(self, right, found, what):
        self.assertIsNotNone(found, what)
        self.assertAlmostEqual(right, found, delta=0.02 * right, msg=what)

    def test_each_group_has_its_metrics_and_they_are_right(self):
        for outcome in self.run_all(*(
                self.ours(way, "-j --split -M branch,cache,tlb,topdown")
                for way in WAYS)):
            found = self.metrics_in(outcome)
            self.assertEqual({*self.metrics, *self.further},
                             set(without(found, "instructions_per_cycle")))
            for name, value in self.metrics.items():
                self.assert_near(value, found[name], name)

    def test_operations_and_bytes_are_right(self):
        rights = self.flops | self.memory
        for (name, right), outcome in zip(
                2 * list(rights.items()), self.run_all(*(
                    self.ours(way, f"-j -e instructions,time -M {name}")
                    for way in WAYS for name in rights))):
            found, counts = self.metrics_in(outcome), self.counts_in(outcome)
            if name.endswith(("gflops", "bandwidth")):
                right /= counts["time"]
            if not name.endswith("percent"):
                right *= counts["instructions"] / 1000
            with self.subTest(name):
                self.assert_near(right, found.get(name), name)

    def test_generic_names_count_what_they_do_for_perf(self):
        *perfs, module, through_perf = self.run_all(
            *(f"perf stat -x, -e instructions:u,{one}:u,{other}:u work"
              for one, other in zip(GENERIC[::2], GENERIC[1::2])),
            *(self.ours(way, "-j --all-user --split -dd") for way in WAYS))
        rates = {}
        for outcome in perfs:
            lines = [line.split(",") for line in outcome.text.splitlines()]
            counts = {line[2].removesuffix(":u"): int(line[0])
                      for line in lines if line[0].isdigit()}
            rates |= {name: 1000 * count / counts["instructions"]
                      for name, count in counts.items()}
        rates = {name: rate for name, rate in (rates | self.corrected).items()
                 if rate and name in GENERIC and "cache-" != name[:6]}
        for outcome in module, through_perf:
            counts = self.counts_in(outcome)
            self.assertEqual(set(rates), set(counts) & set(GENERIC))
            for name, rate in rates.items():
                self.assert_near(
                    rate, 1000 * counts[name] / counts["instructions"], name)

    def test_presets_and_sums_count_in_a_set(self):
        for (name, rate), outcome in zip(
                2 * list(self.presets.items()), self.run_all(*(
                    f"{way} sample instructions,{name}"
                    for way in WAYS for name in self.presets))):
            self.assertEqual(0, outcome.status, outcome.text)
            for found in outcome.text.split():
                self.assert_near(rate, float(found), name)

    def test_ghz_is_right_for_a_program_that_is_often_in_the_kernel(self):
        *both_modes, user_mode = self.run_all(
            *(self.ours(way, "-j -M basic", "calls") for way in WAYS),
            self.ours("", "-j -e cycles:u,task-clock", "calls"))
        for outcome in both_modes:
            self.assert_near(self.ghz, self.metrics_in(outcome)["ghz"], "ghz")
        self.assertAlmostEqual(
            self.ghz, self.metrics_in(user_mode).get("ghz", self.ghz),
            delta=0.15 * self.ghz)


class X86(Checks):
    ghz = 1.5
    further = ("branch_mpki",)
    presets = PRESETS | {"PAPI_LD_INS": 300, "PAPI_TLB_DM": 0.6}
    memory = {"memory_bytes": 160, "memory_bandwidth": 160}


class Arm(Checks):
    presets = PRESETS | {"PAPI_TLB_DM": 7}
    memory = {"memory_bytes": 896, "memory_bandwidth": 896,
              "memory_read_bytes": 640, "memory_write_bandwidth": 256}

    def test_two_names_of_one_event_take_one_counter(self):
        names = "cache-misses,L1-dcache-load-misses,L1D_CACHE_REFILL," * 3
        for outcome in self.run_all(*(
                f"{way} sample instructions,{names}l1d_cache_refill"
                for way in WAYS)):
            self.assertEqual(0, outcome.status, outcome.text)
            self.assertEqual({24}, {round(float(rate))
                                    for rate in outcome.text.split()})


class Skylake(X86, unittest.TestCase):
    guest = "x86-intel"
    metrics = MISSES | LEVEL_1 | RETIRED_BRANCHES
    flops = FLOPS | VECTORISED


class Pi5(Arm, unittest.TestCase):
    guest = "arm64-a76"
    metrics = MISSES | STALLS | RETIRED_BRANCHES | {"branch_mpki": 5}
    corrected = {"branches": 160}
