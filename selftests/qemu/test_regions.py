# SPDX-License-Identifier: MIT
"""Regions in whole programs on this machine, with the kernel's events."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.host import ROOT, call, install
from rig.native import HOST

NASTY = '=a,"b"/\\\n\x1b<&é'

# Each word of its arguments is a step. A page is one fault.
PLAYER = r"""
#include <locale.h>
#include <pmcdirect.h>
#include <pmcdirect_regions.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static void touch(long pages)
{
    volatile char *start = mmap(0, pages << 16, 3, 0x22, -1, 0);

    madvise((void *)start, pages << 16, MADV_NOHUGEPAGE);
    while (pages--)
        start[pages << 16] = 1;
}

static void *brief(void *unused)
{
    pmcd_region_begin("brief");
    pmcd_region_end("brief");
    return unused;
}

static int orders[2], answers[2];

/* It takes one step at a time, for the step "b". */
static void *obey(void *unused)
{
    char *step;

    while (read(orders[0], &step, sizeof(step)) > 0) {
        if (*step == '+') pmcd_region_begin(step + 1);
        if (*step == '-') pmcd_region_end(step + 1);
        if (*step == 'w') touch(atol(step + 1));
        write(answers[1], "", 1);
    }
    return unused;
}

static void show(const char *name)
{
    struct pmcd_region_total total;

    if (pmcd_region_read(name, &total, 1) < 0)
        fprintf(stderr, "%s: %s\n", name, pmcd_error());
    else
        fprintf(stderr, "%s: %.0f in %d\n", name, total.count,
                (int)total.calls);
}

int main(int argc, char **argv)
{
    int rank = 0;
    pthread_t thread;

#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    atexit((void (*)(void))MPI_Finalize);
#endif
    setlocale(LC_ALL, "");
    for (char **word = argv + 1; *word; word++) {
        char *rest = *word + 1;

        if (**word == '+') pmcd_region_begin(rest);
        if (**word == '-') pmcd_region_end(rest);
        if (**word == 'w') touch(atol(rest) * (rank + 1));
        if (**word == 'c' && chdir(rest)) return 1;
        if (**word == 's' && system(rest)) return 1;
        if (**word == 'f' && fork()) wait(NULL);
        for (int i = 0; **word == 't' && i < atoi(rest); i++) {
            pthread_create(&thread, NULL, brief, NULL);
            pthread_join(thread, NULL);
        }
        if (**word == 'z') usleep(1000 * atol(rest));
        if (**word == 'q') pmcd_region_add(rest, 1e6);
        if (**word == 'R') show(rest);
        if (**word == '0') pmcd_region_reset(rest);
        if (**word == 'b' && !orders[0] && !pipe(orders) && !pipe(answers))
            pthread_create(&thread, NULL, obey, NULL);
        if (**word == 'b' && write(orders[1], &rest, sizeof(rest)))
            read(answers[0], &(char){ 0 }, 1);
        for (int i = 0; **word == 'n' && i < atoi(rest); i++) {
            pmcd_region_begin("tiny");
            pmcd_region_end("tiny");
        }
        if (**word == 'p') {
#pragma omp parallel num_threads(4)
            touch(atol(rest));
        }
        if (**word != 'o')
            continue;
#pragma omp parallel for num_threads(4) schedule(static, 1)
        for (int i = 1; i <= 4; i++) {
            pmcd_region_begin("loop");
            touch(1000 * i);
            pmcd_region_end("loop");
        }
    }
    return 0;
}
"""


def faults(report, path, field="counts"):
    return next(region[field]["page-faults"] for region in report["regions"]
                if region["path"] == path)


class Regions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tools = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.player = cls.compile("gcc", "player")

    @classmethod
    def compile(cls, compiler, name, *options):
        out = build.programs(HOST, "lib")
        call(compiler, "-O2", "-w", "-fopenmp", *options, f"-I{ROOT}/include",
             "-o", cls.tools / name, "-xc", "-", "-xnone",
             out / "libpmcdirect.so.1", f"-Wl,-rpath,{out}", stdin=PLAYER)
        return cls.tools / name

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def play(self, *words, command=(), **variables):
        """Returns its standard error."""
        done = subprocess.run(
            [*(command or [self.player]), *words], cwd=self.scratch,
            capture_output=True, text=True, timeout=120, check=False,
            env=os.environ | {f"PMCDIRECT_{name}": value for name, value in (
                {"EVENTS": "page-faults"} | variables).items()})
        self.assertEqual((0, ""), (done.returncode, done.stdout), done.stderr)
        return done.stderr

    def saved(self, name="out.json"):
        return json.loads((self.scratch / name).read_text())

    def assert_about(self, expected, count):
        self.assertAlmostEqual(expected, count, delta=15)

    def test_the_table_is_a_tree_with_own_parts_shares_and_metrics(self):
        self.assertRegex(
            self.play("+solve", "w1000", "+inner", "w3000", "-inner", "-solve",
                      METRICS="half = page-faults / 2"),
            r"calls +page-faults +own +% +half\n"
            r"solve +1 +40\d\d +10\d\d +100 +20\d\d\n"
            r"  inner +1 +30\d\d +30\d\d +7[45]\.\d +15\d\d\n$")

    def test_openmps_threads_are_added_up_and_shown_apart(self):
        self.play("o", OUTPUT="out.json")
        self.assert_about(10000, faults(self.saved(), "loop"))
        self.assertEqual([1, 2, 3, 4], sorted(
            round(faults(thread, "loop") / 1000)
            for thread in self.saved()["threads"]))

    def test_memory_does_not_grow_with_threads_that_have_ended(self):
        self.play("t1100", OUTPUT="out.json")
        self.assertEqual(1100, self.saved()["regions"][0]["calls"])
        self.assertEqual(1025, len(self.saved()["threads"]))

    def test_mistakes_are_named_even_if_the_report_goes_to_a_file(self):
        errors = self.play("+a", "+b", "-a", "-c", "+d", "+d",
                           OUTPUT="out.json")
        self.assertRegex(errors, "'a/b' was begun and lacked .*, 1 time\n"
                         ".*'c' was ended without .*\n.*'d' was .*, 2 times\n")
        self.assertEqual(["a/b", "c", "d"], [
            mistake["path"] for mistake in self.saved()["mistakes"]])

    def test_what_cannot_be_counted_is_left_out_with_one_line(self):
        for variables, words, events in (
                ({"EVENTS": "cylces"}, "did you mean", ["time"]),
                ({"EVENTS": "a\nb"}, "comma", ["time"]),
                ({"BACKEND": "module"}, "module", ["time"]),
                ({"BACKEND": "module", "EVENTS": ""}, "doctor", ["time"]),
                ({"EVENTS": "node-prefetch-misses,page-faults,cylces"},
                 "cylces, node-prefetch-misses: ", ["page-faults"]),
                ({"METRICS": "1 +"}, "needs a number", ["page-faults"])):
            self.assertRegex(
                self.play("+a", "t3", "-a", OUTPUT="out.json", **variables),
                f"^pmcdirect: regions go on without .*{words}.*\n$")
            self.assertEqual(events, list(self.saved()["units"]))

    def test_a_lack_of_counters_hides_no_mistake_and_is_said_once(self):
        for formula, more in (("1 +", "pmcdirect: .* needs a number.*\n"),
                              ("x=cycles/instructions", "")):
            self.assertRegex(
                self.play("+a", "-a", BACKEND="module", EVENTS="",
                          METRICS=formula, OUTPUT="out.json"),
                f"^pmcdirect: regions go on without counters: .*\n{more}$")

    def test_a_wait_shows_in_the_default_events_which_metrics_add_to(self):
        self.play("+work", "w100", "-work", "+wait", "z300", "-wait",
                  EVENTS="", METRICS="half=page-faults/2", OUTPUT="out.json")
        work, wait = self.saved()["regions"]
        self.assertLess(90, wait["share_percent"]["time"])
        self.assertLess(3e8, wait["counts"]["time"])
        self.assert_about(50, work["metrics"]["half"])

    def test_other_threads_are_shown_with_the_region_and_in_its_share(self):
        steps = ("+early", "w500", "-early", "+all", "+parallel", "p1000",
                 "-parallel", "w500", "+inside", "o", "-inside", "-all")
        self.play(*steps, OUTPUT="out.json")
        report = self.saved()
        for path, own, others in (("early", 500, 0), ("all/inside", 1000, 0),
                                  ("all/parallel", 1000, 3000),
                                  ("all", 2500, 3000), ("loop", 9000, 0)):
            self.assertAlmostEqual(own, faults(report, path), delta=60)
            self.assertAlmostEqual(others, faults(report, path, "others"),
                                   delta=150)
        self.assertAlmostEqual(
            100 * 4000 / 15000, delta=1.5,
            second=faults(report, "all/parallel", "share_percent"))
        self.assertRegex(self.play(*steps),
                         r"others .*\n(.*\n)*  parallel +1 +10\d\d +30\d\d ")
        self.assertRegex(call(build.whole_command(HOST), "plot", "-o", "-",
                              self.scratch / "out.json"),
                         r"parallel  40\d\d  2[67]\.\d%")

    def test_a_region_of_another_thread_that_is_still_open_is_not_others(self):
        self.play("b+open", "+a", "bw700", "-a", "b-open", "+b", "bw300", "-b",
                  OUTPUT="out.json")
        self.assert_about(0, faults(self.saved(), "a", "others"))
        self.assert_about(300, faults(self.saved(), "b", "others"))

    def test_where_others_are_not_read_the_line_says_so(self):
        self.assertRegex(
            self.play("t1", "+outer", "n20000", "-outer"),
            r"\nbrief .*one thread\)\nouter [^(]*\n  tiny .*\(one thread\)")
        self.assertNotIn("one thread", self.play("n20000"))

    def test_each_name_is_given_once_with_the_imbalance_of_its_threads(self):
        steps = "+a", "o", "+b", "w100", "+a", "w200", "-a", "-b", "-a"
        self.play(*steps, OUTPUT="out.json")
        names = {name["name"]: name for name in self.saved()["names"]}
        self.assertEqual(["a", "loop", "b"], list(names))
        self.assertEqual((2, 4), (names["a"]["calls"], names["loop"]["parts"]))
        self.assertEqual(faults(self.saved(), "a"),
                         names["a"]["counts"]["page-faults"])
        self.assert_about(10000, names["loop"]["counts"]["page-faults"])
        self.assertRegex(self.play(*steps),
                         r"By name.*\n.*imbalance.*\n.*\nloop +4 +4 .* "
                         r"(59|60)\.\d%")

    def test_a_missing_end_costs_only_that_call(self):
        call_ = "+item", "w100", "-item"
        self.play("+loop", *call_, "+item", "w100", *call_ * 3, "+item",
                  *call_ * 2, "-loop", OUTPUT="out.json")
        item = self.saved()["regions"][1]
        self.assertEqual((8, 2), (item["calls"], item["invalid"]))
        self.assert_about(600, item["counts"]["page-faults"])

    def test_a_recursion_is_counted_once_even_from_one_place(self):
        self.play("+a", "w100", "+a", "w100", "+a", "w100", "-a", "-a", "+a",
                  "w100", "-a", "-a", "+a", "w100", "-a", OUTPUT="out.json")
        region, = self.saved()["regions"]
        self.assertEqual((5, 0), (region["calls"], region["invalid"]))
        self.assert_about(500, region["counts"]["page-faults"])

    def test_regions_may_overlap(self):
        self.assertEqual("", self.play(
            "+all", *("+a", "w100", "+b", "w200", "-a", "w400", "-b") * 3,
            "+c", "+d", "-c", "-all", "w300", "-d", OUTPUT="out.json"))
        for path, count in (("all", 2100), ("all/a", 900), ("all/b", 1800),
                            ("d", 300)):
            self.assert_about(count, faults(self.saved(), path))
        self.assertAlmostEqual(
            87.5, faults(self.saved(), "all", "share_percent"), delta=1)

    def test_a_figure_that_the_calls_cost_leaves_uncertain_is_rough(self):
        steps = "+outer", "n30000", "-outer", "+long", "z200", "-long"
        self.play(*steps, EVENTS="task-clock,time", OUTPUT="out.json")
        outer, tiny, long = self.saved()["regions"]
        self.assertEqual(["task-clock", "time"], outer["rough"])
        self.assertNotIn("time", long["rough"])
        for event in outer["counts"]:
            self.assertLessEqual(tiny["counts"][event], outer["counts"][event])
            self.assertLessEqual(outer["share_percent"][event], 100)
        self.assertRegex(self.play(*steps, EVENTS="time"),
                         r"\nouter .*\(rough\)\n.*\nlong [^?(]*\n")

    def test_a_metric_in_doubt_says_so_in_json_and_csv(self):
        steps = "+outer", "n30000", "-outer", "+long", "z200", "-long"
        for name in "out.json", "out.csv":
            self.play(*steps, EVENTS="time", METRICS="twice=time*2",
                      OUTPUT=name)
        outer, _, long = self.saved()["regions"]
        self.assertEqual((["twice"], {}), (list(outer["metric_doubts"]),
                                           long["metric_doubts"]))
        with open(self.scratch / "out.csv", newline="") as file:
            doubts = {line["path"]: line["doubt"]
                      for line in csv.DictReader(file)
                      if line["event"] == "twice"}
        self.assertEqual((outer["metric_doubts"]["twice"], ""),
                         (doubts["outer"], doubts["long"]))

    def test_declared_work_has_rates_and_formulas_can_name_it(self):
        steps = ("+a", "+b", "w1000", "z100", "qbytes", "qbytes", "qflops",
                 "-b", "-a")
        errors = self.play(
            *steps, "qbytes", EVENTS="page-faults,time", OUTPUT="out.json",
            METRICS="each=bytes/page-faults,ratio=flops/bytes,no=bytse*2")
        for region in self.saved()["regions"]:
            self.assertEqual(2e6, region["quantities"]["bytes"])
            self.assertAlmostEqual(1, region["per_second"]["bytes"] *
                                   region["counts"]["time"] / 2e15, places=3)
            self.assertAlmostEqual(2000, region["metrics"]["each"], delta=60)
            self.assertEqual((0.5, None), (region["metrics"]["ratio"],
                                           region["metrics"]["no"]))
        self.assertRegex(errors, "(?s)in no region.*'bytse' .* is no event")
        self.assertRegex(call(build.whole_command(HOST), "report",
                              self.scratch / "out.json"),
                         r"bytes/s.*\na +1 +2000000 ")

    def test_a_program_can_read_and_reset_a_region(self):
        errors = self.play(
            "+a", "w300", "-a", "+b", "+a", "w200", "-a", "Ra", "0a", "Ra",
            "+a", "w100", "0a", "w50", "-a", "-b", "Ra", "Rc",
            OUTPUT="out.json")
        self.assertRegex(errors, r"^a: 50\d in 2\na: 0 in 0\na: 15\d in 1\n"
                         "c: this thread has had no region")
        self.assert_about(150, faults(self.saved(), "b/a"))
        self.assert_about(350, faults(self.saved(), "b"))

    def test_names_stay_text_and_settings_are_read_as_typed(self):
        steps = f"+{NASTY}", "c/", "w100", f"-{NASTY}"
        self.play(*steps, OUTPUT=" Out.JSON\r\n",
                  EVENTS=" page-faults, page-faults ,Task-Clock,\r\n")
        region = self.saved("Out.JSON")["regions"][0]
        self.assertEqual((NASTY, ["page-faults", "Task-Clock"]),
                         (region["path"], list(region["counts"])))
        self.play(*steps, OUTPUT="out.csv")
        with open(self.scratch / "out.csv", newline="") as file:
            self.assertEqual("'" + NASTY, next(csv.DictReader(file))["path"])
        self.assertIn('=a,"b"/\\??<&é ', self.play(*steps))

    def test_a_file_that_cannot_be_written_loses_nothing(self):
        for name in "no/such.json", "/dev/full":
            self.assertRegex(self.play("+a", "-a", OUTPUT=name),
                             f"(?s)cannot write '.*{name}'.*\na +1 ")

    def test_each_process_has_its_own_file_however_it_was_started(self):
        self.play("+a", "w500", "-a", f"s{self.player} +b w700 -b", "f", "+a",
                  "w100", "-a", OUTPUT="out.json")
        self.assert_about(600, faults(self.saved(), "a"))
        files = sorted(self.scratch.iterdir())
        self.assertEqual(3, len(files))
        merged = json.loads(call(build.whole_command(HOST), "report", "-j",
                                 *files))
        self.assert_about(700, faults(merged, "a"))
        self.assert_about(700, faults(merged, "b"))
        self.assertEqual(0, faults(merged, "b", "least"))

    def test_an_mpi_jobs_imbalance_is_shown(self):
        install("openmpi-bin", "libopenmpi-dev")
        self.play("+solve", "w1000", "-solve", OUTPUT="job.json", command=(
            "mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl",
            "self,vader", "--mca", "plm_rsh_agent", "false", "-np", "3",
            self.compile("mpicc", "ranks", "-DWITH_MPI")))
        files = sorted(self.scratch.iterdir())
        self.assertEqual([f"job.rank{rank}.json" for rank in range(3)],
                         [file.name for file in files])
        self.assertRegex(
            call(build.whole_command(HOST), "report", *files),
            r"solve +3 +60\d\d .* 10\d\d +20\d\d +30\d\d +(49|50)\.\d%"
            "  rank 2")

    def test_python_calls_the_shared_library(self):
        self.assertRegex(
            call("env", f"LD_LIBRARY_PATH={build.programs(HOST, 'lib')}",
                 ROOT / "examples/languages/count.py", "task-clock"),
            r"^(a sum of \d+ numbers: \{'task-clock': [1-9]\d{4,}\}\n){3}$")
