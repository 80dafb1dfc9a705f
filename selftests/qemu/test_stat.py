# SPDX-License-Identifier: MIT
"""pmcdirect stat on this machine, with the kernel's events."""

import csv
import json
import os
import pty
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from rig import build
from rig.host import call
from rig.native import HOST

# It starts so many idle threads. Each line of input makes 200 short ones.
SERVER = r"""
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void *idle(void *unused) { for (;;) pause(); }

static void *touch(void *unused)
{
    char *pages = mmap(0, 10 << 16, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int i = 0; i < 10; i++)
        pages[i << 16] = 1;
    munmap(pages, 10 << 16);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    for (int i = 0; i < atoi(argv[1]); i++)
        pthread_create(&thread, NULL, idle, NULL);
    do {
        for (int i = 0; i < 200; i++) {
            pthread_create(&thread, NULL, touch, NULL);
            pthread_join(thread, NULL);
        }
        puts("done");
        fflush(stdout);
    } while (argc > 2 || getchar() > 0);
}
"""
# It takes 256 page faults inside read().
READS = "dd if=/dev/zero of=/dev/null bs=1M count=1 status=none".split()
AS_USER = ("setpriv --reuid=65534 --regid=65534 --clear-groups".split()
           if not os.geteuid() else [])


class Stat(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.command = build.whole_command(HOST)

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words, status=0, **more):
        done = subprocess.run(
            [self.command, *map(str, words)], timeout=60, cwd=self.scratch,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            check=False, **(more or {"stdin": subprocess.DEVNULL}))
        self.assertEqual(status, done.returncode, done.stdout)
        return done.stdout

    def objects(self, *words, **more):
        return [json.loads(line) for line in
                self.call("stat", "-j", *words, **more).splitlines()]

    def test_bad_usage_is_refused_by_name_and_runs_nothing(self):
        for words, message in (
                ("-T", "only perf stat has --transaction"),
                ("-G no/such", "no control group"), ("--filter x", "follow"),
                ("--control x", "fifo:CTL"), ("--control fifo:x", "mkfifo"),
                ("--all-user --all-kernel", "either"),
                ("--pre a --pre b", "once"), ("-e cylces", "did you mean"),
                ("-A", "-A needs"), ("--per-thread", "needs -p"),
                ("-p 1x", "-p takes"), ("-p ,", "-p takes"),
                ("-t 99999999999", "-t takes"), ("-D 9 --timeout 9", "-D"),
                ("--split -I 9", "--split repeats"), ("-M ,", "-M needs"),
                ("-M brunch", "list --metrics"), ("-M x=1+", "at its end"),
                ("--versus -I 9", "--versus takes"),
                (("-e " + "cs," * 205 + " ") * 5, "more than 1024")):
            self.assertIn(message, self.call("stat", *words.split(), "touch",
                                             "ran", status=129))
        self.assertIn("no running process",
                      self.call("stat", "-p", 2**22 + 1, status=255))
        self.assertEqual([], list(self.scratch.iterdir()))

    def test_the_defaults_are_perfs_with_user_and_system_time(self):
        result, = self.objects("sh", "-c", "i=0; while [ $i -lt 99999 ]; do "
                               "i=$((i + 1)); done")
        self.assertEqual(
            {"task-clock", "context-switches", "cpu-migrations", "page-faults",
             "cycles", "stalled-cycles-frontend", "stalled-cycles-backend",
             "instructions", "branches", "branch-misses"},
            {event["name"].removesuffix(":u")
             for event in result["events"] + result["left_out"]})
        self.assertAlmostEqual(
            1, (result["user_seconds"] + result["system_seconds"]) * 1e9 /
            result["events"][0]["count"], delta=0.5)

    def test_a_formula_is_worked_out_and_a_division_by_zero_is_not(self):
        words = ("-M", ' a"b = 2 * page-faults + 1\r\n, none=page-faults/0',
                 "true")
        event, = self.objects(*words)[0]["events"]
        self.assertEqual({'a"b': 2 * event["count"] + 1, "none": None},
                         event["metrics"])
        first, second = csv.reader(self.call("stat", "-x,", *words).split())
        self.assertEqual([f"{2 * int(first[0]) + 1}.000", 'a"b'], first[5:])
        self.assertEqual([""] * 6 + ["none"], second)

    def test_more_events_than_a_set_holds_take_further_runs(self):
        events = "page-faults," * 40
        result, = self.objects("-e", events, "true")
        self.assertEqual({(result["events"][0]["count"], False)}, {
            (event["count"], event["estimate"]) for event in result["events"]})
        (self.scratch / "input").write_text("line\n")
        with open(self.scratch / "input", encoding="ascii") as file:
            result, = self.objects("-r2", "-e", events, "sh", "-c",
                                   "cat >>copy", stdin=file)
        self.assertEqual("line\n" * 4, (self.scratch / "copy").read_text())
        self.assertEqual((2, 2, 40, 2), (
            result["runs"], result["passes"], len(result["events"]),
            len(result["common_event"]["counts"])))
        self.assertEqual([], result["warnings"])
        self.assertIn("cannot be read twice", self.call(
            "stat", "--split", "-e", events, "true", input="line\n"))

    def test_delay_and_timeout_cut_the_run(self):
        start = time.monotonic()
        result, = self.objects(
            "-e", "page-faults", "-D", 1000, "--timeout", 1300, "sh", "-c",
            "ls >/dev/null; exec sleep 50")
        self.assertLess(time.monotonic() - start, 20)
        self.assertEqual((0, 0), (result["events"][0]["count"],
                                  result["exit_status"]))
        self.assertAlmostEqual(0.3, result["seconds"], delta=0.25)
        self.assertIn("give -D less", self.call("stat", "-D", 9000, "true",
                                                status=255))

    def test_commands_take_turns_and_get_a_verdict(self):
        _, second = self.objects(
            "-e", "page-faults,major-faults", "--versus",
            "printf a >>order", "printf b >>order; /bin/true; /bin/true")
        self.assertEqual("abba" * 5, (self.scratch / "order").read_text())
        self.assertEqual(["more", "no difference seen"], [
            event["difference"]["verdict"] for event in second["events"]])
        self.assertIn("too few", self.call(
            "stat", "--versus", "-r1", "true", "exit 3", status=3))

    def test_it_ends_with_its_process_and_compare_and_plot_read_it(self):
        for name in "old", "new":
            with subprocess.Popen(["sleep", "0.5"]) as sleeper:
                self.call("stat", "-jo", name, "-I", 100, "--per-thread",
                          "-e", "task-clock,page-faults", "-p", sleeper.pid)
            last = json.loads((self.scratch / name).read_text()
                              .splitlines()[-1])
            self.assertEqual(([sleeper.pid], sleeper.pid),
                             (last["attached"], last["events"][0]["thread"]))
        self.assertIn("task-clock", self.call("compare", "old", "new"))
        self.call("plot", "new", "-o", "new.svg")
        self.assertIn("<svg", (self.scratch / "new.svg").read_text())

        for name, command in ("old", "true"), ("new", "/bin/true; /bin/true"):
            self.call("stat", "-jo", name, "-r6", "-e", "page-faults", "sh",
                      "-c", command)
        self.assertNotIn("machine", self.call(
            "compare", "--fail-over", 20, "old", "new", status=1))

    def test_time_is_not_added_up_over_processes(self):
        with (subprocess.Popen(["sleep", "2"]) as one,
              subprocess.Popen(["sleep", "2"]) as other):
            output = self.call("stat", "-e", "time", "-p",
                               f"{one.pid},{other.pid}", "--", "sleep", 1)
        counted, elapsed = (float(re.search(rf"([\d.]+) +{words}", output)[1])
                            for words in ("ns +time", "seconds time elapsed"))
        self.assertAlmostEqual(elapsed, counted / 1e9, delta=0.4)

    def test_progress_shows_only_on_a_terminal(self):
        words = "stat", "-r", "9", "-e", "page-faults", "sleep", "0.1"
        self.assertNotIn("left", self.call(*words))
        ours, theirs = pty.openpty()
        subprocess.run([self.command, *words], stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 9999), rb"run \d of 9, about \d+ s")
        os.close(ours)
        os.close(theirs)

    def count(self, *words):
        return self.objects("-e", "page-faults", *words)[0]["events"][0]

    def test_a_bare_name_counts_both_modes_or_says_that_it_does_not(self):
        user = self.count("--all-user", *READS)
        self.assertEqual("page-faults", user["name"])
        self.assertGreater(256, user["count"])
        bare = self.count(*READS)
        self.assertEqual(bare["name"] == "page-faults", bare["count"] > 256)
        self.assertIn("mine", self.call(
            "stat", "-e", "software/config=2,name=mine/", "true").split())

    def test_an_event_that_is_lacking_does_not_stop_the_others(self):
        text = self.call("stat", "-x,", "-e", "cycles:G,page-faults:upp",
                         "-e", "duration_time,user_time", "true")
        self.assertRegex(text, r"^<not supported>,,cycles:G.*\n\d+,,page-f.*\n"
                         r"\d+,ns,duration_time.*\n\d+,ns,user_time")

    @unittest.skipIf(os.geteuid(), "needs root")
    def test_a_pattern_of_tracepoints_keeps_its_group_and_modifiers(self):
        result, = self.objects(
            "-e", "{ *:sched_process_ex*, cs }:k,sched:*s_fork:k", "sh", "-c",
            "/bin/true; /bin/true; :")
        counts = {event["name"]: event["count"] for event in result["events"]}
        del counts["cs:k"]
        self.assertEqual({"sched:sched_process_exec:k": 3,
                          "sched:sched_process_exit:k": 3,
                          "sched:sched_process_fork:k": 2}, counts)
        for events, message in (("{syscalls:sys_enter_[ef]*}", "at most"),
                                ("sched:no*", "unknown event 'sched:no*'")):
            self.assertIn(message, self.call("stat", "-e", events, "true",
                                             status=129))

    def test_the_file_survives_a_command_that_cannot_start(self):
        self.call("stat", "-o", "old", "true")
        earlier = (self.scratch / "old").read_text()
        for name in "old", "new":
            self.call("stat", "-o", name, "./none", status=255)
            self.call("stat", "-o", name, "--pre", "exit 3", "true", status=3)
        self.assertEqual([earlier], [file.read_text()
                                     for file in self.scratch.iterdir()])

    def test_what_runs_before_and_after_is_not_counted(self):
        first, second = self.objects(
            "-e", "page-faults:u", "--versus", "-N", "-r2", "-w1", "--prepare",
            "printf a >>order", "--prepare", "printf b >>order", "--post",
            "ls >/dev/null; ls >/dev/null; printf . >>order", "true",
            "dd 'if=/dev/zero' of=/dev/null bs=30M count=1 status\\=none")
        self.assertEqual("a.b.a.b.b.a.", (self.scratch / "order").read_text())
        self.assertEqual((["true"], 2), (first["command"], first["runs"]))
        self.assertAlmostEqual(self.count("--all-user", "true")["count"],
                               first["events"][0]["count"], delta=15)
        self.assertAlmostEqual(30, (second["peak_memory_bytes"] -
                                    first["peak_memory_bytes"]) / 2**20,
                               delta=3)

    def test_a_run_does_not_count_what_an_earlier_one_left_behind(self):
        counts = self.count("-r2", "sh", "-c", "test -e f && exec sleep 1; "
                            ">f; (sleep .2; for i in $(seq 99); do /bin/true; "
                            "done) >/dev/null 2>&1 &")["counts"]
        self.assertGreater(1000, counts[1])

    def test_a_program_turns_counting_on_and_off(self):
        for name in "ctl", "ack":
            os.mkfifo(self.scratch / name)
        many = "for i in $(seq 20); do /bin/true; done"
        found = self.count(
            "-D", "-1", "--control", "fifo:ctl,ack", "sh", "-c",
            f"{many}; echo enable >ctl; read a <ack; /bin/true; "
            f"echo disable >ctl; read a <ack; {many}")["count"]
        self.assertIn(found, range(20, 200))
        self.assertIsNone(self.count("-D", "-1", "true")["count"])
        self.assertGreater(self.count("sh", "-c", many)["count"] / 2,
                           self.count("-i", "sh", "-c", many)["count"])

    def server(self, *words):
        self.scratch.chmod(0o755)
        call("gcc", "-o", self.scratch / "server", "-xc", "-", "-pthread",
             stdin=SERVER)
        process = self.enterContext(subprocess.Popen(
            [*AS_USER, "./server", *words], cwd=self.scratch, bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(process.kill)
        process.stdout.readline()
        return process

    def attach(self, server, *options):
        """As a user with the usual limits, while the server works once."""
        shutil.copy(self.command, self.scratch)
        done = subprocess.run(
            ["prlimit", "--memlock=8388608", "--nofile=1024:", *AS_USER,
             "./pmcdirect", "stat", "-je", "page-faults", "-p",
             str(server.pid), *options, "sh", "-c", "echo; read done"],
            cwd=self.scratch, stdin=server.stdout, stdout=server.stdin,
            stderr=subprocess.PIPE, text=True, timeout=60, check=False)
        self.assertEqual(0, done.returncode, done.stderr)
        return json.loads(done.stderr)["events"]

    def test_a_user_attaches_to_a_server_with_bursts_of_threads(self):
        server = self.server("1000")
        self.assertIn(self.attach(server)[0]["count"], range(2000, 2200))
        *known, later = self.attach(server, "--per-thread")
        self.assertEqual((1001, "later-threads"),
                         (len(known), later["subject"]))
        self.assertIn(later["count"], range(2000, 2200))
        self.assertLessEqual(
            0, self.attach(self.server("300", "always"))[0]["count"])

    def gate(self, old, new, *words, status):
        for name, (count, more, modes) in ("old", old), ("new", new):
            (self.scratch / name).write_text(json.dumps({
                "command": ["x"], "exit_status": 0, **modes, "events": [
                    {"name": "task-clock", "count": 1},
                    {"name": "cycles", "count": count, **more}]}))
        return self.call("compare", "--fail-over", 5, *words, "old", "new",
                         status=status)

    def test_compare_knows_the_modes_of_a_bare_name(self):
        released = 100, {}, {}
        for words in (), ("-e", "cycles"):
            self.gate(released, (200, {}, {"modes": "u"}), *words, status=1)
            self.gate(released, (200, {"name": "cycles:u"}, {"modes": "uk"}),
                      *words, status=1)
            self.assertIn("--all-user", self.gate(
                released, (100, {}, {"modes": "uk"}), *words, status=2))

    def test_compare_does_not_gate_on_an_estimate(self):
        old, new = (100, {}, {}), (200, {"estimate": True}, {})
        self.assertIn("--split", self.gate(old, new, status=0))
        self.gate(old, new, "-e", "cycles", status=2)
