# SPDX-License-Identifier: MIT
"""Benchmarks on this machine, with its real clock and the kernel's events."""

import csv
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.host import ROOT, call
from rig.native import HOST

# Each argument names a case. A "/" ends one benchmark and begins the next.
PROGRAM = r"""
#include <err.h>
#include <pmcdirect_bench.h>
#include <pmcdirect_regions.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SQUARE x *= x; __asm__ volatile("" : "+r"(x))
#define TEN(...) PMCD__TWICE(PMCD__TWICE(PMCD__TWICE(__VA_ARGS__))); \
                 PMCD__TWICE(__VA_ARGS__)
#define FORTY PMCD__TWICE(PMCD__TWICE(TEN(SQUARE)))
#define CASE(name) static void name(void *p)

static const uint64_t sizes[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 1000 };
static uint64_t size;
static sem_t go, done;
static int is_fresh;

static void *touch(void *pages)
{
    volatile char *start = mmap(0, (long)pages << 16, 3, 0x22, -1, 0);

    madvise((void *)start, (long)pages << 16, MADV_NOHUGEPAGE);
    for (long i = 0; i < (long)pages; i++)
        start[i << 16] = 1;
    munmap((void *)start, (long)pages << 16);
    return NULL;
}

static void *work(void *p)
{
    /* With SCHED_BATCH, it takes no CPU from the thread that wakes it. */
    sched_setscheduler(0, 3, &(struct sched_param){ 0 });
    for (;; sem_post(&done)) {
        if (p)
            sem_wait(&go);
        touch((void *)20);
    }
}

CASE(empty) { }
CASE(forty) { unsigned long x = (long)p; FORTY; }
CASE(four_hundred) { unsigned long x = (long)p; TEN(FORTY); }
CASE(seldom) { static int n; if (!(n++ % 4)) four_hundred(p); }
CASE(serial) { touch((void *)20); }
CASE(seven) { touch((void *)7); }
CASE(rare) { touch((void *)(random() % 8 ? 20L : 120L)); }
CASE(uneven) { static int n; touch((void *)(10L + 10 * (n++ % 3))); }
CASE(pool) { sem_post(&go); sem_wait(&done); }
CASE(post) { sem_post(&go); }
CASE(child) { if (!fork()) _exit(!touch((void *)200)); wait(NULL); }
CASE(crash) { abort(); }
CASE(refresh) { is_fresh = 1; }
CASE(consume) { if (!is_fresh--) abort(); }
CASE(region) { pmcd_region_begin("r"); pmcd_region_end("r"); }
CASE(spawn)
{
    pthread_t thread;

    pthread_create(&thread, NULL, touch, (void *)20);
    pthread_join(thread, NULL);
}
CASE(detach)
{
    static pthread_t thread;

    if (!thread)
        pthread_create(&thread, NULL, work, NULL);
}

#define NAMED(name) { #name, name, NULL, 1000 }
static const struct pmcd_bench_case all[] = {
    NAMED(empty), NAMED(forty), NAMED(four_hundred), NAMED(serial),
    NAMED(rare), NAMED(uneven), NAMED(pool), NAMED(child), NAMED(crash),
    NAMED(region), NAMED(spawn), NAMED(detach), NAMED(post), NAMED(seven),
    NAMED(seldom), { "consume", consume, .setup = refresh }, { }
};

int main(int argc, char **argv)
{
    struct pmcd_bench_options options = { sizeof(options) };
    struct pmcd_bench_case cases[32];
    struct pmcd_results *results;
    pthread_t thread;
    int count = 0;

    for (char **word = argv + 1; word <= argv + argc; word++) {
        for (int i = 0; *word && all[i].name; i++)
            if (!strncmp(*word, all[i].name, strlen(all[i].name)))
                cases[count] = all[i], cases[count++].name = *word;
        if (*word && (!strcmp(*word, "pool") || !strcmp(*word, "post")))
            pthread_create(&thread, NULL, work, &go);
        if (*word && !strcmp(*word, "--sweep"))
            options.values = sizes, options.nr_values = 10,
            options.value = &size;
        if (*word && !strcmp(*word, "--alone"))
            options.flags = PMCD_BENCH_ONE_THREAD;
        if (*word && !strcmp(*word, "--single"))
            options.batch = 1;
        if (*word && !strcmp(*word, "--few"))
            options.samples = 61;
        if (*word && strcmp(*word, "/"))
            continue;
        if (pmcd_bench(&results, cases, count, &options) ||
            pmcd_bench_print(results, stdout, PMCD_BENCH_TABLE))
            errx(1, "%s", pmcd_error());
        pmcd_bench_free(results);
        count = 0;
    }
}
"""


class Bench(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = Path(cls.enterClassContext(
            tempfile.TemporaryDirectory()), "bench")
        call("gcc", "-O2", f"-I{ROOT}/include", "-o", cls.program, "-xc", "-",
             "-xnone", build.programs(HOST, "lib") / "libpmcdirect.a",
             stdin=PROGRAM)

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def bench(self, *words, status=0, **variables):
        """Returns all that it prints."""
        done = subprocess.run(
            [self.program, *words], cwd=self.scratch, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, timeout=120, check=False,
            env=os.environ | {f"PMCDIRECT_{name}": value for name, value in (
                {"OUTPUT": "out.json"} | variables).items()})
        self.assertEqual(status, done.returncode, done.stdout)
        return done.stdout

    def saved(self, name="out.json"):
        return json.loads((self.scratch / name).read_text())

    def records(self, event):
        return [record for record in self.saved()["results"]
                if record["event"] == event]

    def test_a_chain_measures_its_length_by_default(self):
        errors = []
        for _ in range(5):
            self.bench("empty", "forty", "four_hundred")
            none, short, long = (one["median"] for one in self.records("time"))
            errors.append((abs(long / short / 10 - 1), none / short))
        ratio, empty = (sorted(each)[2] for each in zip(*errors))
        self.assertLess(ratio, 0.1, errors)
        self.assertLess(empty, 0.05, errors)

    def test_no_difference_is_a_percentage_of_what_was_too_short(self):
        outputs = (self.bench("--single", "empty", "seldom", EVENTS="time")
                   for _ in range(200))
        too_short = [text for text in outputs
                     if re.search("  empty .*<overhead", text)]
        self.assertTrue(too_short)
        for text in too_short:
            self.assertRegex(text, r"\n  seldom .* \+[\d.]+( to \+[\d.]+)?\n")

    def test_without_counters_it_goes_on_with_time_and_a_throughput(self):
        output = self.bench("forty", BACKEND="module")
        self.assertRegex(output, r"^time, ns .* MB/s\n.*\n(Most.*\n)?"
                         r"Warning: [^\n]*only time is measured[^\n]*\n")
        record, = self.saved()["results"]
        self.assertEqual(("time", "ns"), (record["event"], record["unit"]))
        self.assertAlmostEqual(
            1, record["bytes_per_second"] * record["median"] / 1e12, places=3)

    def test_a_short_function_gets_its_setup_before_every_call(self):
        self.bench("consume", EVENTS="time")
        self.assertLess(1, self.records("time")[0]["batch"])

    def test_a_mean_or_a_tail_gets_a_verdict_though_the_medians_agree(self):
        self.assertRegex(
            self.bench("serial", "serial", "rare", "uneven",
                       EVENTS="page-faults"),
            r"no difference seen\n.* mean \+\d.*% to \+.*\n.* tail \+\d")
        self.assertEqual(
            [(20, None, None), (20, "no difference seen", "median"),
             (20, "more", "mean"), (20, "more", "tail")],
            [(record["median"], record["verdict"], record["statistic"])
             for record in self.records("page-faults")])

    def test_work_in_other_threads_and_in_children_is_counted(self):
        for name, least in ("spawn", 20), ("pool", 20), ("child", 200):
            self.bench("--few", "serial", name, EVENTS="page-faults")
            serial, other = self.records("page-faults")
            self.assertEqual((20, None), (serial["median"], other["doubt"]))
            self.assertIn(other["median"], range(least, least + 60))
        self.bench("--few", "--alone", "pool", EVENTS="page-faults")
        self.assertEqual(0, self.records("page-faults")[0]["median"])

    def test_work_that_belongs_to_no_case_leaves_only_time_a_verdict(self):
        self.assertRegex(
            self.bench("--few", "serial", "detach", EVENTS="page-faults,time",
                       METRICS="m=time/page-faults"),
            r"(?s)no verdict.* m\n  serial +\d+\?\n.*Warning: other threads")
        serial, other = self.records("page-faults")
        self.assertEqual((20, None), (serial["median"], other["verdict"]))
        self.assertIn("other threads", other["doubt"])
        self.assertEqual("less", self.records("time")[1]["verdict"])

    def test_work_that_a_function_does_not_wait_for_has_no_verdict(self):
        self.assertRegex(
            self.bench("--few", "serial", "post", EVENTS="page-faults"),
            "(?s)no verdict.*Warning: other threads stay busy after 'post'")

    def test_equal_medians_have_a_slope_of_zero(self):
        self.assertIn("fixed cost of 7.00 and a slope of 0\n", self.bench(
            "--sweep", "--few", "seven", EVENTS="page-faults"))

    def test_the_environment_chooses_events_metrics_and_cases(self):
        self.assertRegex(
            self.bench("serial", "crash", "uneven 1", "uneven 2", "--few",
                       EVENTS=" task-clock,\r\n", FILTER=" ria , un*2,\r\n",
                       METRICS="half=page-faults/2", OUTPUT=" o.CSV\r\n"),
            r"half\n  serial +10\.0\n  uneven 2 +10\.0\n")
        with open(self.scratch / "o.CSV", newline="") as file:
            self.assertEqual(
                [(name, event, "3") for name in ("serial", "uneven 2")
                 for event in ("task-clock", "page-faults")],
                [(row["name"], row["event"], row["format_version"])
                 for row in csv.DictReader(file)])
        self.assertIn("no case matches", self.bench("crash", FILTER="x"))
        for name, value, words in (("EVENTS", "cylces", "did you mean"),
                                   ("METRICS", "1 +", "needs a number"),
                                   ("OUTPUT", "no/such", "cannot write")):
            self.assertIn(words, self.bench("crash", status=1,
                                            **{name: value}))

    def test_the_file_has_each_benchmark_of_this_run_and_no_other(self):
        self.bench("empty", "/", "forty", "/", "serial", "--few", FILTER="r")
        self.assertEqual(["forty", "serial"],
                         [record["name"] for record in self.records("time")])
        self.assertEqual(3, self.saved()["format_version"])
        self.bench("forty", "/", "crash", status=-6)
        self.assertEqual(1, len(self.records("time")))
        self.bench("crash", status=-6)
        self.assertIn("no report yet", (self.scratch / "out.json").read_text())

    def test_regions_and_a_benchmark_both_keep_their_results(self):
        self.assertIn("out.bench.json", self.bench("region", EVENTS="time"))
        self.assertEqual("r", self.saved()["regions"][0]["path"])
        self.assertEqual("region",
                         self.saved("out.bench.json")["results"][0]["name"])

    def test_a_table_fits_100_columns_and_a_sweep_one_screen(self):
        events = "task-clock,page-faults,time"
        long = "forty" + " and more" * 12
        self.assertIn(long, text := self.bench(
            "--few", "four_hundred, by a longer name", long, EVENTS=events))
        self.assertGreaterEqual(100, max(
            len(line) for line in text.splitlines() if long not in line))
        lines = [line for line in self.bench(
            "--sweep", "--few", "forty", "four_hundred", EVENTS=events)
            .splitlines() if not line.startswith(("Warning", "Most"))]
        self.assertGreaterEqual(100, max(map(len, lines)))
        self.assertIn(len(lines), range(21, 25))
        self.assertRegex(lines[0], "task-clock.* size .*page-faults .*time")

    def test_what_says_nothing_is_left_out(self):
        self.assertRegex(
            self.bench("--few", "serial", "child", "--alone", FILTER="serial",
                       EVENTS="page-faults"),
            r"^page-faults  median  per byte\n  serial +20 +0\.0200\n"
            "(Most.*\n)?(Warning(.|\n)*)?$")
