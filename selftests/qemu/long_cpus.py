# SPDX-License-Identifier: MIT
"""The checks of test_cpus.py on the other real cores, and what each has of
its own: several kinds of core, a sibling, or a hypervisor."""

import json
import tempfile
import unittest
from pathlib import Path

import test_cpus as common
from rig import session
from rig.guests.x86 import CORES
from rig.machine import Machine
from test_cpus import (FLOPS, LEVEL_1, MISSES, RETIRED_BRANCHES, STALLS,
                       VECTORISED, WAYS, without)

BRANCHES = RETIRED_BRANCHES | {"branch_mpki": 5}
SPECULATIVE = {"speculative_branch_miss_percent": 3.125,
               "speculative_branch_mpki": 6.25}
OF_OLD_ARM = without(MISSES, "llc", "dtlb", "itlb") | SPECULATIVE
NEVER_HAPPEN = ("SW_INCR", "FP_SCALE_OPS_SPEC", "ls_dispatch.ld_st_dispatch",
                "FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE",
                "FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE")
OF_OTHER_GROUPS = "branch", "spec", "dtlb", "itlb", "l1_", "l2_dtlb"
OF_ZEN = {"l2_miss_percent": 1000 / 29, "l2_dtlb_miss_percent": 60 / 7}


class Thorough:
    # Further alternatives of a pattern, for sums that need too many counters.
    too_large = ""

    def test_groups_take_turns_as_typed(self):
        for outcome in self.run_all(*(
                self.ours(way, "-j -d -M cache,topdown", "work 50000000")
                for way in WAYS)):
            found = self.metrics_in(outcome)
            for name, value in without(self.metrics, *OF_OTHER_GROUPS).items():
                self.assert_near(value, found[name], name)

    def test_no_listed_event_stays_at_zero(self):
        outcome, = self.run_all(
            "pmcdirect stat -x, --split -e $(pmcdirect list | "
            f"awk '!/Another name|The same as{self.too_large}/ && "
            "/^[A-Z]|^[a-z0-9]*_/ && "
            "n++ < 250 { print $1 }' | xargs | tr ' ' ,) work")
        self.assertEqual(0, outcome.status, outcome.text)
        lines = [line.split(",") for line in outcome.text.splitlines()]
        self.assertLess(self.fewest_names, len(lines))
        self.assertEqual([], [
            line[2] for line in lines if line[0] == "0"
            and line[2] not in NEVER_HAPPEN])


class X86(Thorough, common.X86):
    fewest_names = 30


class Arm(Thorough, common.Arm):
    fewest_names = 70


class Skylake(Thorough, common.Skylake):
    fewest_names = 60


class Pi5(Thorough, common.Pi5):
    fewest_names = 105


class DeadCounter:
    def test_the_counter_that_stands_still_is_not_given_out(self):
        events = self.one_for_each_counter
        outcomes = self.run_all(*(
            f"{way} sample {','.join(names)}"
            for way in WAYS for names in (events[:-1], events)))
        for fewer, every in zip(outcomes[::2], outcomes[1::2]):
            self.assertEqual(0, fewer.status, fewer.text)
            self.assertNotIn(0, list(map(float, fewer.text.split())))
            self.assertIn("no counter is left", every.text)


class SapphireRapids(X86, unittest.TestCase):
    guest = "x86-intel-server"
    flops = FLOPS | VECTORISED
    metrics = without(MISSES, "l1i_miss") | LEVEL_1 | RETIRED_BRANCHES

    def test_the_reference_clock_is_not_taken_for_the_crystal(self):
        outcome, = self.run_all("sample CPU_CLK_UNHALTED.REF_XCLK")
        self.assertIn("does not implement", outcome.text)


class CloudOnSkylake(DeadCounter, X86, unittest.TestCase):
    guest = "x86-cloud"
    memory = {}
    # The misses of the first dTLB take one counter more than work here.
    metrics = without(MISSES, "llc", "l1_dtlb") | LEVEL_1 | RETIRED_BRANCHES
    one_for_each_counter = "branches", "branch-misses", "r81d0", "r82d0"
    too_large = "|^PAPI_.P_OPS"

    def test_a_metric_that_is_too_large_does_not_hold_up_the_others(self):
        for outcome in self.run_all(*(self.ours(way, "-j -M flops,branch")
                                      for way in WAYS)):
            self.assertIn("branch_mpki", self.metrics_in(outcome))


class Zen(X86, unittest.TestCase):
    guest = "x86-amd"
    flops = FLOPS
    memory = {}
    metrics = without(MISSES, "llc") | STALLS | RETIRED_BRANCHES | OF_ZEN


class Zen4(X86, unittest.TestCase):
    guest = "x86-amd-zen4"
    flops = {"gflops": 180}
    metrics = MISSES | LEVEL_1 | RETIRED_BRANCHES | OF_ZEN | {
        "llc_miss_percent": 250 / 9}
    further = "branch_mpki", "smt_contention_percent"
    corrected = {"stalled-cycles-frontend": 750}

    def test_topdown_fits_beside_the_watchdog(self):
        for outcome in self.run_all(*(self.ours(way, "-j -M TopdownL1")
                                      for way in WAYS)):
            self.assertEqual(1, self.report(outcome)["passes"])


class Pi3(Arm, unittest.TestCase):
    guest = "raspi3"
    exact = False
    metrics = OF_OLD_ARM
    further = tuple(f"{cause}_stalled_percent"
                    for cause in ("icache", "load", "store", "operand"))
    fewest_names = 55


class Pi4(Arm, unittest.TestCase):
    guest = "arm64"
    metrics = OF_OLD_ARM | {"discarded_percent": 20}


class NeoverseV1(Arm, unittest.TestCase):
    guest = "arm64-v1"
    flops = {"gflops": 225, "sve_percent": 0}
    metrics = MISSES | LEVEL_1 | BRANCHES
    corrected = {"branches": 160}


class CloudOnV1(DeadCounter, Arm, unittest.TestCase):
    guest = "arm64-cloud"
    metrics = MISSES | STALLS | BRANCHES
    corrected = {"branches": 160}
    one_for_each_counter = "r1", "r2", "r3", "r4", "r5", "r10"


def on(pmu, values, factor=1):
    return {f"{name}@{pmu}": factor * value for name, value in values.items()}


class Findings(unittest.TestCase):
    def metrics_in(self, outcome):
        self.assertEqual(0, outcome.status, outcome.text)
        return {name: value for event in json.loads(outcome.text)["events"]
                for name, value in event["metrics"].items()}

    def check_kinds(self, guest, series, rights):
        """For each CPU, what the metrics have to be if all runs there."""
        lines = {f"{way} taskset -c {cpu} pmcdirect stat -j --split -M "
                 "cache,tlb,topdown,branch work": right
                 for way in WAYS for cpu, right in enumerate(rights)}
        moving = [f"{way} pmcdirect stat -j {split} -dd sh -c 'for i in 0 1 0 "
                  "1; do taskset -c $i work; done'"
                  for way in WAYS for split in ("", "--split")]
        outcomes = session.run(Machine(guest, series), [*lines, *moving])
        for line, right in lines.items():
            found = self.metrics_in(outcomes[line])
            for name, value in right.items():
                # Where one formula serves all kinds, it has no "@".
                known = name if name in found else name.split("@")[0]
                self.assertAlmostEqual(value, found[known], delta=0.03 * value,
                                       msg=f"{name} in {line}")
        reports = [json.loads(outcomes[line].text) for line in moving]
        for report in reports:
            self.assertIsNone(report["error"])
            self.assertNotIn(0, [event["count"] for event in report["events"]
                                 if "-load" in event["name"]])
        return {event["name"] for event in reports[-1]["events"]}

    def test_alder_lake_has_each_kinds_own(self):
        shared = {name: MISSES[name] for name in (
            "l2_mpki", "llc_mpki", "dtlb_mpki", "itlb_mpki")}
        names = self.check_kinds("x86-intel-hybrid", "7.3", (
            on("cpu_core", LEVEL_1 | shared | {"l1d_mpki": 24}),
            on("cpu_atom", dict(zip(LEVEL_1, (30, 15, 40, 15))))
            | on("cpu_atom", shared, 1.5)))
        self.assertIn("cpu_core/L1-dcache-load-misses/", names)

    def test_the_rk3588_has_each_kinds_own(self):
        little = {name: 1.5 * value for name, value in MISSES.items()
                  if name.endswith("mpki")} | RETIRED_BRANCHES
        stalls = dict(zip(STALLS, (30, 40)))
        self.assertIn("branches", self.check_kinds("arm64-big-little", "6.1", (
            MISSES | BRANCHES | on("armv8_cortex_a76", STALLS),
            little | on("armv8_cortex_a55", stalls))))
        self.check_kinds("arm64-big-little-vendor", "6.1",
                         (little | stalls, MISSES | BRANCHES | STALLS))

    def test_one_pmu_for_all_cores_counts_no_event_that_some_lack(self):
        lines = [f"{way} taskset -c 1 pmcdirect stat -x, -e {event} work"
                 for way in WAYS for event in ("LD_RETIRED", "branches")]
        outcomes = session.run(Machine("arm64-big-little-vendor", "6.1"),
                               lines)
        for lacking, common_one in zip(lines[::2], lines[1::2]):
            self.assertRegex(outcomes[lacking].text, "not (implement|supp)")
            self.assertRegex(outcomes[common_one].text, r"^\d{6},")

    def test_a_filtered_event_is_refused(self):
        for outcome in session.run(Machine("arm64-cloud-filtered", "6.1"), (
                f"{way} sample instructions,{event}" for way in WAYS
                for event in ("LD_SPEC", "L1I_CACHE", "PAPI_LD_INS")),
                {"sample": common.SAMPLE}).values():
            self.assertRegex(outcome.text, "filters events|not implement")

    def test_a_busy_sibling_marks_the_shares_that_it_spoils(self):
        stat = "taskset -c 0 pmcdirect stat --split -M topdown work 20000000"
        # On a loaded host, a CPU that only takes its ticks is awake for a
        # tenth of the time. So the sibling goes offline, and is said not to.
        halt = ("cd /sys/devices/system/cpu && echo 0 >cpu1/online && "
                "echo 1 >/tmp/yes && mount --bind /tmp/yes smt/active")
        busy, idle = session.run(Machine("x86-intel", "6.1"), (
            f"taskset -c 1 work -1 & {stat}; kill $!",
            f"{halt} && {stat} && {stat} && {stat}")).values()
        self.assertEqual(3, idle.text.count(" 25.00% frontend bound\n"))
        self.assertEqual(3, idle.text.count(" 0.00% with a busy sibling\n"))
        self.assertNotIn("warning", idle.text)
        self.assertRegex(busy.text, r"(?s)bound \(\?\).*other thread is idle")

    def test_a_share_that_cannot_be_is_marked(self):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "skylake.txt").write_text(
                (CORES / "skylake.txt").read_text().replace("250/slots",
                                                            "1200/slots"))
            stat = "pmcdirect stat --split -M topdown"
            *tables, fields, perfs, only, saved = (
                outcome.text for outcome in session.run(
                    Machine("x86-intel", "6.1", cpus=1, cores=Path(scratch)),
                    (*(f"{way} {stat} work" for way in WAYS),
                     *(f"{stat} {form} work" for form in (
                         "-x,", "--json-output", "--json-output --metric-only",
                         "--json")))).values())
        for table in tables:
            self.assertIn(" 120.00% frontend bound (?)\n", table)
            self.assertIn(" -50.00% backend bound (?)\n", table)
            self.assertIn(" 20.00% retiring\n", table)
        self.assertIn(",120.00,% frontend bound (?)\n", fields)
        self.assertIn(",20.00,% retiring\n", fields)
        self.assertIn('"metric-unit":"% frontend bound (?)"', perfs)
        only = json.loads(only)
        self.assertEqual((only["% frontend bound"], only["% retiring"]),
                         ("120.00?", 20))
        doubts = {name: doubt for event in json.loads(saved)["events"]
                  for name, doubt in event["metric_doubts"].items()}
        self.assertEqual(set(doubts),
                         {"frontend_bound_percent", "backend_bound_percent"})
        self.assertIn("no share can be that", doubts["backend_bound_percent"])
