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
#include <pmcdirect_regions.h>
#include <pthread.h>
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
        call(compiler, "-O2", "-fopenmp", *options, f"-I{ROOT}/include", "-o",
             cls.tools / name, "-xc", "-", "-xnone",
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

    def test_where_nothing_can_count_there_is_one_line(self):
        for variables, words in (({"EVENTS": "cylces"}, "did you mean"),
                                 ({"EVENTS": "a\nb"}, "comma"),
                                 ({"BACKEND": "module"}, "module"),
                                 ({"METRICS": "1 +"}, "needs a number")):
            self.assertRegex(
                self.play("+a", "t3", "f", "-a", OUTPUT="x.json", **variables),
                f"^pmcdirect: regions are not counted: .*{words}.*\n$")
        self.assertEqual([], list(self.scratch.iterdir()))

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
