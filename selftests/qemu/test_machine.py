# SPDX-License-Identifier: MIT
"""Energy and memory traffic, on a guest with two sockets.

The rates are those of pmu_model/pmu_socket.c and modules/helper/imc.c. They
follow the clock, so each count is known from the time that it took.
"""

import json
import unittest

from rig.machine import Machine
from test_cpus import WAYS, OneBoot

ENERGY = "power/energy-pkg/"
WATTS = 120, 80
# In a second, of each controller in each socket. It reads twice as much.
WRITES = (10e6, 11e6, 12e6), (15e6, 16e6, 17e6)
READS = [2 * sum(socket) for socket in WRITES]
FIELDS = "-x';' -e duration_time"
LINE = 64
MIB = 1 << 20

# It prints a sample of the events in its first argument, around a loop of so
# many rounds and a sleep of so many milliseconds.
SAMPLE = r"""
#include <err.h>
#include <pmcdirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    long rounds = atol(argv[2]), milliseconds = atol(argv[3]);
    struct pmcd_snapshot before, after;
    uint64_t counts[32];
    struct pmcd *set;
    double began;
    int flags;

    if (pmcd_open(&set, argv[1], NULL))
        errx(1, "%s", pmcd_error());
    /* The first samples have page faults, each of which adds to the counts. */
    for (int left = milliseconds ? 1 : 10; left; left--) {
        began = now();
        pmcd_start(set, &before);
        for (long i = 0; i < rounds; i++)
            __asm__ __volatile__("nop");
        if (milliseconds)
            usleep(1000 * milliseconds);
        pmcd_stop(set, &after);
    }
    printf("{\"seconds\": %f, ", now() - began);
    flags = pmcd_delta(set, &before, &after, counts);
    if (flags & PMCD_INVALID)
        errx(1, "%s", pmcd_error());
    for (unsigned int i = 0; i < pmcd_nr_events(set); i++)
        printf("\"%s\": [%llu, \"%s\", %d], ", pmcd_event_name(set, i),
               (unsigned long long)counts[i], pmcd_event_unit(set, i),
               pmcd_event_is_of_machine(set, i));
    printf("\"rough\": %d}\n", !!(flags & PMCD_ROUGH));
}
"""

TOGETHER = """
#include <pmcdirect_regions.h>
#include <pthread.h>
#include <unistd.h>

static void *rest(void *unused)
{
    pmcd_region_begin("rest");
    sleep(1);
    pmcd_region_end("rest");
    return NULL;
}

int main(void)
{
    pthread_t other;

    pthread_create(&other, NULL, rest, NULL);
    rest(NULL);
    return pthread_join(other, NULL);
}
"""

BENCHMARK = """
#include <err.h>
#include <pmcdirect_bench.h>

static void spin(void *unused)
{
    for (int i = 0; i < 1000; i++)
        __asm__ __volatile__("nop");
}

int main(void)
{
    struct pmcd_bench_case only = { .name = "spin", .function = spin };
    struct pmcd_results *results;

    if (pmcd_bench(&results, &only, 1, NULL))
        errx(1, "%s", pmcd_error());
    pmcd_bench_print(results, stdout, PMCD_BENCH_JSON);
}
"""


class Checks(OneBoot):
    """A subclass says what its memory controllers are called."""

    programs = {"sample": SAMPLE, "together": TOGETHER,
                "benchmark": BENCHMARK}

    @classmethod
    def machine(cls):
        return Machine(cls.guest, cls.series, timeout=300)

    def beside_perf(self, *cases):
        """The commands of which check_fields() takes three outcomes each."""
        return [f"{tool} stat {FIELDS} {case}" for case in cases
                for tool in ("perf", *(f"{way} pmcdirect" for way in WAYS))]

    def assert_near(self, expected, value):
        """A busy host can hold a guest up between two of its reads."""
        self.assertAlmostEqual(expected, value, delta=expected * 0.07)

    def lines_of(self, outcome):
        self.assertEqual(0, outcome.status, outcome.text)
        return [line.split(";") for line in outcome.text.splitlines()
                if line and line[0] != "#"]

    def check_fields(self, outcomes, expected):
        """For each line in any order: its place, event, unit and rate."""
        for outcome in outcomes:
            with self.subTest(text=outcome.text):
                found, seconds = {}, 0
                for fields in self.lines_of(outcome):
                    place = fields[0] if fields[0][0] == "S" else ""
                    count, unit, event = fields[2 * bool(place):][:3]
                    if event != "duration_time":
                        found[place, event, unit] = float(count)
                    elif count.isdigit():
                        seconds = max(seconds, int(count) / 1e9)
                self.assertGreater(seconds, 0.9)
                self.assertCountEqual(expected, found)
                for line, rate in expected.items():
                    self.assert_near(rate * seconds, found[line])

    def test_0_energy_is_right_across_its_wrap(self):
        """It comes first, as the wrap is four seconds after the start."""
        outcome, = self.run_all(
            f"pmcdirect stat {FIELDS} -e {ENERGY} sleep 4")
        self.check_fields([outcome], {("", ENERGY, "Joules"): sum(WATTS)})

    def test_a_name_stands_for_all_boxes_and_sockets(self):
        outcomes = self.run_all(*self.beside_perf(*(
            f"{scope} -e {ENERGY},{self.reads} sleep 1"
            for scope in ("", "-a"))))
        self.check_fields(outcomes, {
            ("", ENERGY, "Joules"): sum(WATTS),
            ("", self.reads, self.unit): sum(READS) * self.scale})

    def test_each_socket_has_its_own_line(self):
        outcomes = self.run_all(*self.beside_perf(
            f"-a --per-socket -e {ENERGY},{self.reads} sleep 1"))
        self.check_fields(outcomes, {
            (f"S{socket}", event, unit): rate for socket in (0, 1)
            for event, unit, rate in (
                (ENERGY, "Joules", WATTS[socket]),
                (self.reads, self.unit, READS[socket] * self.scale))})

    def test_one_box_and_raw_terms(self):
        box, rate = self.one_box
        outcomes = self.run_all(*self.beside_perf(
            f"-a -e {box},{self.raw_writes} sleep 1"))
        self.check_fields(outcomes, {
            ("", box, self.unit): rate * self.scale,
            ("", self.raw_writes, ""): sum(READS) / 2})

    def test_two_processes_do_not_double_it(self):
        outcomes = self.run_all(*(
            f"sleep 9 & one=$!; sleep 9 & {way} pmcdirect stat {FIELDS} "
            f"-e {ENERGY} -p $one,$! sleep 1; status=$?; kill $one $!; "
            "exit $status"
            for way in WAYS))
        self.check_fields(outcomes, {("", ENERGY, "Joules"): sum(WATTS)})

    def test_each_report_says_that_it_is_of_the_machine(self):
        table, fields, report = self.run_all(*(
            f"pmcdirect stat {form} -e instructions,{ENERGY} sleep 0.1"
            for form in ("", "-x,", "-j")))
        self.assertRegex(table.text, rf"Joules +{ENERGY} .*whole machine")
        self.assertRegex(fields.text, rf"# {ENERGY} is of the whole machine")
        own, shared = json.loads(report.text)["events"]
        self.assertNotIn("scope", own)
        self.assertEqual("machine", shared["scope"])

    def test_the_metrics_are_the_known_rates(self):
        outcome, = self.run_all(
            "pmcdirect stat -j -M energy,memory,flops sleep 1")
        metrics = {name: value for event in self.json_in(outcome)["events"]
                   for name, value in event["metrics"].items()}
        self.assertGreater(metrics["gflops"], 0)
        for name, value in {
                "pkg_watts": sum(WATTS), **self.more_watts,
                "memory_bandwidth": 1.5 * LINE * sum(READS) / 1e9}.items():
            self.assertIn(name, metrics)
            self.assert_near(value, metrics[name])

    def test_threads_in_one_region_do_not_double_it(self):
        for outcome in self.run_all(*(
                f"{way} PMCDIRECT_EVENTS=instructions:u,time,{ENERGY} "
                "PMCDIRECT_OUTPUT=regions.json together && cat regions.json"
                for way in WAYS)):
            region, = self.json_in(outcome)["regions"]
            self.assert_near(sum(WATTS) * region["wall"]["ns"],
                             region["counts"][ENERGY])

    def test_a_benchmark_batches_its_way_past_the_steps_of_energy(self):
        outcome, = self.run_all(
            f"PMCDIRECT_EVENTS=instructions:u,{ENERGY} "
            "PMCDIRECT_METRICS=energy benchmark 2>/dev/null")
        row, = (row for row in self.json_in(outcome)["results"]
                if row["event"] == ENERGY)
        self.assertGreater(row["median"] * row["batch"], 1e7 * sum(WATTS))
        # A read waits for the other socket, which a busy host may hold up.
        if "rough" not in (row["doubt"] or ""):
            self.assertAlmostEqual(sum(WATTS), row["metrics"]["pkg_watts"],
                                   delta=0.2 * sum(WATTS))

    def test_list_has_each_name_once(self):
        outcome, = self.run_all("pmcdirect list")
        for name in (ENERGY, *self.listed):
            self.assertEqual(1, outcome.text.count(name), name)
        self.assertRegex(outcome.text, f"{ENERGY}.*Joules")

    def test_a_user_without_the_right_is_told_the_remedy(self):
        *refusals, allowed = self.run_all(*(
            f"echo {level} >/proc/sys/kernel/perf_event_paranoid; "
            f"su nobody -c '{command}'" for level, command in (
                (2, f"/usr/bin/pmcdirect stat -e {ENERGY} true"),
                (1, f"/usr/local/bin/sample {ENERGY} 1 0"),
                (0, f"/usr/bin/pmcdirect stat -e {ENERGY} true"))))
        for outcome in refusals:
            self.assertTrue(outcome.status, outcome.text)
            self.assertRegex(outcome.text, "perf_event_paranoid|CAP_PERFMON")
        self.assertEqual(0, allowed.status, allowed.text)

    def json_in(self, outcome):
        self.assertEqual(0, outcome.status, outcome.text)
        return json.loads(outcome.text)

    def test_a_set_has_whole_numbers_in_a_fine_unit(self):
        for outcome in self.run_all(*(
                f"{way} sample instructions:u,{ENERGY},{self.reads} 1 1000"
                for way in WAYS)):
            sample = self.json_in(outcome)
            for name, unit, rate in (
                    (ENERGY, "nJ", 1e9 * sum(WATTS)),
                    (self.reads, "bytes", LINE * sum(READS)) if self.unit
                    else (self.reads, "", sum(READS))):
                self.assertEqual([unit, 1], sample[name][1:])
                self.assert_near(rate * sample["seconds"], sample[name][0])
            self.assertEqual(["", 0], sample["instructions:u"][1:])
            self.assertFalse(sample["rough"])

    def test_it_leaves_the_counts_of_the_core_alone(self):
        own = "instructions:u", "branches:u"
        samples = [self.json_in(outcome) for outcome in self.run_all(*(
            f"{way} sample {','.join(own)}{more} 1000 0" for way in WAYS
            for more in ("", f",{ENERGY},{self.reads}")))]
        for alone, together in samples[:2], samples[2:]:
            self.assertEqual([alone[name] for name in own],
                             [together[name] for name in own])
            self.assertEqual((0, 1), (alone["rough"], together["rough"]))

    def test_a_fifth_event_does_not_fit_a_box(self):
        four, five = self.run_all(*(
            "sample " + ",".join(f"{self.boxes}/event={code}/"
                                 for code in range(1, count + 1)) + " 1 100"
            for count in (4, 5)))
        self.assertEqual(0, four.status, four.text)
        self.assertEqual(1, five.status, five.text)
        self.assertRegex(five.text, "counter")


class Intel(Checks, unittest.TestCase):
    guest = "x86-intel-sockets"
    series = "6.1"
    boxes = "uncore_imc"
    reads = "uncore_imc/cas_count_read/"
    unit = "MiB"
    scale = LINE / MIB
    raw_writes = "uncore_imc/event=0x05,umask=0xf0/"
    one_box = "uncore_imc_1/cas_count_write/", WRITES[0][1] + WRITES[1][1]
    more_watts = {"cores_watts": 110, "ram_watts": 25}
    listed = reads, "power/energy-ram/", "power/energy-cores/"
