# SPDX-License-Identifier: MIT
"""Events of the whole machine in regions, benchmarks and their files.

A private mount namespace shows a PMU named power, whose energy is the kernel's
cpu-clock. That is a steady 10 W whatever the load, so the tests compare energy
with the time that has passed.
"""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.host import ROOT, call
from rig.native import HOST

ENERGY = "power/energy-pkg/"
WATTS = 10
PMU = {
    "type": "1", "cpumask": "0", "format/event": "config:0-63",
    "events/energy-pkg": "event=0",
    "events/energy-pkg.scale": "1e-8", "events/energy-pkg.unit": "Joules",
}
MOUNT = 'mount --bind "$0" /sys/bus/event_source/devices && exec "$@"'

PROGRAM = r"""
#include <pmcdirect_bench.h>
#include <pmcdirect_regions.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define B pmcd_region_begin
#define E pmcd_region_end
#define MODE(name) if (!strcmp(argv[1], name))

static pthread_barrier_t all;

static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void touch(int pages)
{
    char *memory = mmap(NULL, pages * 4096, PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int i = 0; i < pages; i++)
        memory[i * getpagesize() % (pages * 4096)] = 1;
}

static void *work(void *name)
{
    B(name);
    B("inner");
    pthread_barrier_wait(&all);
    touch(100);
    usleep(100000);
    pthread_barrier_wait(&all);
    E("inner");
    E(name);
    return NULL;
}

static void spin(void *unused)
{
    for (volatile int i = 0; i < 100; i++)
        ;
}

int main(int argc, char **argv)
{
    long start = now();
    pthread_t threads[4];

    MODE("threads") {
        pthread_barrier_init(&all, NULL, 4);
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < 4; i++)
                pthread_create(threads + i, NULL, work,
                               i % 2 ? "odd" : "even");
            for (int i = 0; i < 4; i++)
                pthread_join(threads[i], NULL);
        }
    }
    MODE("short") {
        B("long");
        usleep(50000);
        for (int i = 0; i < 1000; i++)
            B("short"), E("short");
        E("long");
    }
    MODE("odd") {
        B("a"), B("b"), usleep(20000), E("a"), E("b");
        B("again"), usleep(300000), E("again");
        pmcd_region_reset("again");
        start = now();
        B("again"), B("again"), usleep(20000), E("again"), E("again");
    }
    MODE("fork") {
        B("outer");
        fork();
        B("both"), usleep(100000), E("both");
        E("outer");
        wait(NULL);
    }
    MODE("bench") {
        struct pmcd_bench_case one = { .name = "spin", .function = spin };
        struct pmcd_bench_options options = { .size = sizeof(options),
                                              .batch = argc > 2 };
        struct pmcd_results *results;

        if (pmcd_bench(&results, &one, 1, &options))
            return fputs(pmcd_error(), stderr), 1;
        pmcd_bench_print(results, stderr, PMCD_BENCH_TABLE);
    }
    printf("%ld\n", now() - start);
}
"""


def by_key(records, key="path"):
    return {record[key]: record for record in records}


class Machine(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if subprocess.run(["unshare", "-m", "true"],
                          capture_output=True).returncode:
            raise unittest.SkipTest("only root may count whole CPUs")
        cls.tools = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name, text in PMU.items():
            path = cls.tools / "pmus/power" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        call("gcc", "-O1", "-w", f"-I{ROOT}/include", "-o",
             cls.tools / "program", "-xc", "-", "-xnone",
             build.programs(HOST, "lib") / "libpmcdirect.a", stdin=PROGRAM)
        cls.command = build.whole_command(HOST)

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *words, output="out.json",
                    events=f"page-faults,time,{ENERGY}",
                    metric=f"power={{{ENERGY}}}/time"):
        ran = subprocess.run(
            ["unshare", "-m", "sh", "-c", MOUNT, self.tools / "pmus",
             self.tools / "program", *words],
            cwd=self.scratch, text=True, capture_output=True, timeout=60,
            env=os.environ | {
                "PMCDIRECT_EVENTS": events, "PMCDIRECT_OUTPUT": output,
                "PMCDIRECT_METRICS": metric})
        self.assertEqual(ran.returncode, 0, ran.stderr)
        self.elapsed = max(map(int, ran.stdout.split()))
        self.printed = ran.stderr
        text = (self.scratch / output).read_text()
        return json.loads(text) if output.endswith(".json") else text

    def tool(self, *words, status=0):
        ran = subprocess.run([self.command, *words], cwd=self.scratch,
                             text=True, capture_output=True)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran.stdout

    def assert_energy(self, energy, least_ms):
        self.assertGreater(energy, 0.99e6 * least_ms * WATTS)
        self.assertLess(energy, 1.01 * self.elapsed * WATTS)

    def test_threads_that_overlap_count_once(self):
        report = self.run_program("threads")
        self.assertEqual((report["scope"], report["units"][ENERGY]),
                         ({ENERGY: "machine"}, "nJ"))
        self.assert_energy(report["machine_totals"][ENERGY], 200)
        for row in report["regions"] + report["names"]:
            self.assert_energy(row["counts"][ENERGY], 200)
            self.assertEqual((row["at_least"], row["others"][ENERGY]),
                             ([], 0))
            self.assertIsNone(row["own"][ENERGY])
            self.assertLessEqual(row["share_percent"][ENERGY], 100)
            self.assertAlmostEqual(row["metrics"]["power"], WATTS, delta=2)
        merged = json.loads(self.tool("report", "-j", "out.json"))
        for key in "counts", "own", "share_percent":
            self.assertEqual([row[key][ENERGY] for row in merged["regions"]],
                             [row[key][ENERGY] for row in report["regions"]])

    def test_a_rate_is_of_all_threads_by_the_wall_clock(self):
        for events, is_guess in ("time", True), (ENERGY, False):
            row = by_key(self.run_program(
                "threads", events=events,
                metric="faults/s in all={page-faults}*1e9/time",
            )["names"], "name")["inner"]
            self.assertEqual(row["wall"]["longest_part"], is_guess)
            self.assertLess(row["wall"]["ns"], 1.01 * self.elapsed)
            self.assertAlmostEqual(
                row["metrics"]["faults/s in all"] * row["wall"]["ns"] / 1e9,
                row["counts"]["page-faults"], delta=1)

    def test_short_calls_are_rough_and_no_gate(self):
        report = self.run_program("short", events=ENERGY)
        rows = by_key(report["regions"])
        self.assertIn(ENERGY, rows["long/short"]["rough"])
        self.assertNotIn(ENERGY, rows["long"]["rough"])
        self.assert_energy(rows["long"]["counts"][ENERGY], 50)
        for path, status in ("long/short", 0), ("long", 1):
            counts = rows[path]["counts"]
            counts[ENERGY] = 2 * counts[ENERGY] + 1
            (self.scratch / "new.json").write_text(json.dumps(report))
            self.tool("compare", "--fail-over", "5", "out.json", "new.json",
                      status=status)

    def test_table_and_csv_name_scope_and_unit(self):
        self.assertIn(f"{ENERGY}, nJ, machine",
                      self.run_program("short", output="out.txt"))
        text = self.run_program("short", output="out.csv")
        lines = by_key((line for line in csv.DictReader(text.splitlines())
                        if line["path"] == "long/short"), "event")
        self.assertEqual(
            [lines[ENERGY][key] for key in ("scope", "unit", "rough")],
            ["machine", "nJ", "true"])
        self.assertEqual((lines["power"]["rough"], lines["time"]["scope"]),
                         ("true", ""))

    def test_overlap_reset_and_recursion(self):
        rows = by_key(self.run_program("odd")["regions"])
        self.assertEqual((rows["a"]["at_least"], rows["b"]["at_least"]),
                         ([], [ENERGY]))
        self.assert_energy(rows["again"]["counts"][ENERGY], 20)

    def test_only_hosts_add_up(self):
        parent = self.run_program("fork")
        path, = self.scratch.glob("out.*.json")
        child = json.loads(path.read_text())
        parts = [by_key(one["regions"])["outer/both"]["counts"][ENERGY]
                 for one in (parent, child)]
        for energy in parts:
            self.assert_energy(energy, 100)
        for host, wanted in ((child["host"], (max(parts), [ENERGY])),
                             ("other", (sum(parts), []))):
            path.write_text(json.dumps(child | {"host": host}))
            merged = json.loads(self.tool("report", "-j", "out.json", path))
            for row in (by_key(merged["regions"])["outer/both"],
                        by_key(merged["names"], "name")["both"]):
                self.assertEqual((row["counts"][ENERGY], row["at_least"]),
                                 wanted)
        self.assertIn(f"{ENERGY}, nJ, machine",
                      self.tool("report", "out.json", path))

    def test_benchmark_batches_only_for_the_machine(self):
        rows = by_key(self.run_program("bench")["results"], "event")
        energy, time = rows[ENERGY], rows["time"]
        self.assertEqual(
            [energy[key] for key in ("scope", "unit", "overhead", "doubt")],
            ["machine", "nJ", 0, None])
        self.assertGreater(energy["batch"], 8 * time["batch"])
        self.assertGreater(energy["median"] * energy["batch"], 0.99e7 * WATTS)
        self.assertAlmostEqual(energy["metrics"]["power"], WATTS, delta=1)
        self.assertIsNone(energy["bytes_per_second"])
        self.assertIn(f"{ENERGY}, nJ, machine", self.printed)

    def test_fixed_batch_is_rough(self):
        rows = by_key(self.run_program("bench", "fixed")["results"], "event")
        self.assertIn("rough", rows[ENERGY]["doubt"])
        self.assertGreater(rows["page-faults"]["kept"], 0)
        printed = self.tool("compare", "-j", "out.json", "out.json")
        pairs = by_key(json.loads(printed)["comparisons"], "event")
        self.assertEqual(pairs[ENERGY]["outcome"], "estimated")
