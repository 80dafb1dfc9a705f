# SPDX-License-Identifier: MIT
"""No report of regions is lost, however a job is started and ended."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.host import ROOT, call
from rig.native import HOST

# Its first argument names a region, and each further one is a step after that.
PROGRAM = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pmcdirect_regions.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REGION(name) (pmcd_region_begin(name), pmcd_region_end(name))
#define STEP(name) if (!strcmp(*word, name))

static void leave(int signal) { exit(7); }
static void close_stderr(void) { fclose(stderr); }

static void *churn(void *unused)
{
    char name[16];

    for (unsigned int i = 0;; i++) {
        sprintf(name, "n%u", i % 3000);
        pmcd_region_begin(name);
        pmcd_region_add("items", 1);
        for (int n = 0; n < 20; n++) {
            void *volatile block = malloc(2000 + 100 * n);

            free(block);
        }
        REGION("inner");
        pmcd_region_end(name);
    }
}

int main(int argc, char **argv)
{
    pthread_t thread;

    if (getenv("HANDLER"))
        signal(SIGTERM, leave);
    if (!strcmp(argv[1], "--crash"))
        abort();
    if (argv[1][0] == '-')
        return !!strcmp(argv[1], "--help");
    REGION(argv[1]);
    for (char **word = argv + 2; *word; word++) {
        STEP("open") pmcd_region_begin("open");
        STEP("ready") puts("ready"), fflush(stdout);
        STEP("wait") getchar();
        STEP("nap") usleep(50000), REGION("nap");
        STEP("churn") churn(NULL);
        STEP("thread") pthread_create(&thread, NULL, churn, NULL);
        STEP("close") atexit(close_stderr);
        STEP("fail") exit(1);
        STEP("abort") abort();
        STEP("exec") pmcd_region_report(), execl(*argv, *argv, "next", NULL);
        if (strstr(*word, ".so")) {
            void *plugin = dlopen(*word, RTLD_NOW);

            ((void (*)(void))dlsym(plugin, "run"))();
            if (!strstr(*word, "/./"))
                dlclose(plugin);
        }
    }
}
"""

PLUGIN = """
#include <pmcdirect_regions.h>

void run(void)
{
    for (int i = 0; i < CALLS; i++) {
        pmcd_region_begin(NAME);
        pmcd_region_end(NAME);
    }
}
"""

# Linux answers so if it was built without CONFIG_FILE_LOCKING.
NO_LOCKS = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int __wrap_fcntl(int fd, int command, long argument)
{
    if (command != F_OFD_SETLK && command != F_OFD_SETLKW)
        return syscall(SYS_fcntl, fd, command, argument);
    errno = EACCES;
    return -1;
}
"""


def calls(report):
    return {region["path"]: region["calls"] for region in report["regions"]}


class Jobs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tools = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        out = build.programs(HOST, "lib")
        cls.static = out / "libpmcdirect.a"
        shared = out / "libpmcdirect.so.1", f"-Wl,-rpath,{out}"
        cls.program = cls.compile("job", PROGRAM, cls.static)
        cls.host = cls.compile("host", PROGRAM, *shared)
        for name, count in ("jpeg", 2), ("webp", 3):
            cls.compile(f"{name}.so", PLUGIN, "-shared", "-fPIC", *shared,
                        f'-DNAME="{name}"', f"-DCALLS={count}")
        cls.command = build.whole_command(HOST)

    @classmethod
    def compile(cls, name, source, *more):
        call("gcc", "-O1", "-g", "-w", f"-I{ROOT}/include", "-o",
             cls.tools / name, "-xc", "-", "-xnone", *more, stdin=source)
        return cls.tools / name

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *words, **variables):
        process = subprocess.Popen(
            words, cwd=self.scratch, text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for
                                number in (signal.SIGINT, signal.SIGHUP)],
            env=os.environ | {"PMCDIRECT_EVENTS": "page-faults,time",
                              "PMCDIRECT_OUTPUT": "job.json"} | variables)
        self.enterContext(process)
        self.addCleanup(process.kill)
        if "ready" in words:
            process.stdout.readline()
        return process

    def finish(self, process, status=0):
        """Returns its standard error."""
        errors = process.communicate(timeout=60)[1]
        self.assertEqual(status, process.returncode, errors)
        return errors

    def stop(self, process, number, status=None):
        process.send_signal(number)
        process.wait(timeout=60)
        return self.finish(process, status or -number)

    def reports(self):
        return [json.loads(file.read_text())
                for file in self.scratch.glob("job*.json")]

    def tool(self, status, *words):
        done = subprocess.run([self.command, *words], cwd=self.scratch,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, check=False)
        self.assertEqual(status, done.returncode, done.stdout)
        return done.stdout

    def merge(self, status, *words):
        return self.tool(status, "report", *words,
                         *sorted(self.scratch.glob("job*.json")))

    def test_a_signal_gets_the_finished_regions_and_still_ends_the_job(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.assertIn(f"signal {number} ended", self.stop(self.start(
                self.program, "done", "open", "ready", "wait"), number))
            report, = self.reports()
            self.assertEqual((number, [0, 1]), (report["signal"], [
                region["invalid"] for region in report["regions"]]))
        self.assertRegex(self.stop(self.start(
            self.program, "done", "ready", "wait", PMCDIRECT_OUTPUT=""),
            signal.SIGTERM), r"\ndone +1 ")

    def test_the_signal_may_come_in_malloc_or_in_a_region_of_any_thread(self):
        for attempt in range(30):
            handler = {"HANDLER": "1"} if attempt % 2 else {}
            self.stop(self.start(
                self.program, "done", *["thread"] * (attempt % 3), "ready",
                "churn", PMCDIRECT_EVENTS="time", **handler),
                signal.SIGTERM, 7 if handler else None)
            self.assertEqual(1, calls(*self.reports())["done"])

    def test_a_signal_that_the_job_ignores_stays_ignored(self):
        process = self.start("nohup", self.program, "a", "ready", "wait")
        process.send_signal(signal.SIGHUP)
        self.finish(process)

    def test_a_pipe_that_nobody_reads_does_not_keep_the_job_alive(self):
        process = self.start(self.program, "a", "thread", "nap", "nap", "nap",
                             "ready", "wait", PMCDIRECT_OUTPUT="")
        process.terminate()
        self.assertEqual(-signal.SIGTERM, process.wait(timeout=30))

    def test_after_a_crash_no_earlier_file_passes_for_this_one(self):
        self.finish(self.start(self.program, "a"))
        (self.scratch / "old").write_text(json.dumps(*self.reports()))
        gate = "compare", "--fail-over", "1e9", "-e", "page-faults", "old"
        self.tool(0, *gate, "job.json")
        self.finish(self.start(self.program, "a", "fail"), 1)
        self.assertIn("program failed", self.tool(2, *gate, "job.json"))
        self.stop(self.start(self.program, "a", "ready", "wait"),
                  signal.SIGTERM)
        self.assertIn("a signal ended", self.tool(2, *gate, "job.json"))
        self.stop(self.start(self.program, "a", "ready", "wait"),
                  signal.SIGKILL)
        self.assertIn("was killed", self.merge(2))

    def test_nor_after_a_crash_or_a_failure_before_the_first_region(self):
        file = self.scratch / "job.json"
        for program in self.program, self.host:
            for word, status in ("--crash", -signal.SIGABRT), ("--typo", 1):
                self.finish(self.start(program, "a"))
                earlier = file.read_text(), file.stat().st_mtime_ns
                self.finish(self.start(program, "--help"))
                self.assertEqual(
                    earlier, (file.read_text(), file.stat().st_mtime_ns))
                self.finish(self.start(program, word), status)
                self.assertIn("an earlier run's", self.merge(2))
                self.assertTrue(file.read_text().startswith(earlier[0]))

    def test_workers_of_one_shell_each_keep_their_report(self):
        for ending in "json", "csv", "txt":
            self.finish(self.start(
                "sh", "-c", "$0 a & $0 b & wait; $0 c exec; $0 d; true",
                self.program, PMCDIRECT_OUTPUT=f"job.{ending}"))
            self.assertEqual(5, len(list(self.scratch.glob(f"*.{ending}"))))
        self.assertIn("5 processes", self.merge(0))

    def test_a_kernel_without_locks_has_the_same_files(self):
        program = self.compile("no_locks", PROGRAM + NO_LOCKS, self.static,
                               "-Wl,--wrap=fcntl,--wrap=fcntl64",
                               "-Wl,--defsym=__wrap_fcntl64=__wrap_fcntl")
        self.finish(self.start(program, "a"))
        self.assertEqual(["job.json"], os.listdir(self.scratch)[:2])
        self.finish(self.start(program, "--typo"), 1)
        self.assertIn("an earlier run's", self.merge(2))
        self.finish(self.start(program, "b", "exec"))
        self.assertCountEqual([{"b": 1}, {"next": 1}],
                              map(calls, self.reports()))

    def test_processes_that_run_together_are_one_job_however_started(self):
        first = self.start(self.program, "a", "ready", "wait")
        self.finish(self.start(self.program, "b"))
        self.finish(first)
        self.assertIn("2 processes", self.merge(0))

    def test_report_refuses_what_does_not_belong_together(self):
        self.finish(self.start("sh", "-c", "$0 a; $0 b; true", self.program))
        self.assertIn("same report", self.merge(2, "job.json"))
        self.finish(self.start(self.program, "c"))
        self.assertRegex(self.merge(2), r"job\.\d+\.json' is of an earlier")
        self.assertIn("2 processes", self.merge(0, "--force"))
        self.finish(self.start(self.host, "d"))
        self.assertIn("of the program", self.merge(2))

    def test_a_plugin_keeps_its_own_names(self):
        plugins = [self.tools / f"{name}.so"
                   for name in ("jpeg", "webp", "jpeg")]
        self.finish(self.start(self.host, "a", *plugins))
        self.assertEqual({"a": 1, "jpeg": 4, "webp": 3},
                         calls(*self.reports()))

    def test_each_copy_of_the_library_and_each_load_has_its_report(self):
        self.stop(self.start(
            self.program, "a", *[self.tools / "jpeg.so"] * 2,
            f"{self.tools}/./webp.so", "ready", "wait"), signal.SIGTERM)
        self.assertCountEqual([{"a": 1}, {"jpeg": 2}, {"jpeg": 2},
                               {"webp": 3}], map(calls, self.reports()))
        self.assertIn("4 processes", self.merge(0))

    def test_the_report_arrives_though_standard_error_was_closed(self):
        self.assertRegex(self.finish(self.start(
            self.program, "a", "close", PMCDIRECT_OUTPUT="")), r"\na +1 ")

    def test_a_program_stays_clean_under_the_sanitizers(self):
        """The library may be built with them too, as by CMake."""
        for kind in "address", "thread":
            flag = f"-fsanitize={kind}"
            # GCC warns of the fences with which the kernel's pages are read.
            own = build.make(ROOT / "build" / kind,
                             f"CFLAGS=-O1 -g {flag} -Wno-tsan",
                             f"build/{kind}/libpmcdirect.a")
            for library in self.static, own / "libpmcdirect.a":
                program = self.compile("clean", PROGRAM, flag, library)
                self.assertNotIn("Sanitizer", self.finish(self.start(
                    "setarch", "-R", program, "a", self.tools / "jpeg.so",
                    "thread", "thread", "open", "nap", "nap")))
