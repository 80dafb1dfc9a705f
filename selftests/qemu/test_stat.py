# SPDX-License-Identifier: MIT
"""pmcdirect stat on this machine, with the kernel's events."""

import csv
import json
import os
import pty
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from rig import build
from rig.native import HOST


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
                ("--topdown", "only perf stat has --topdown: give -M"),
                ("-G x", "--cgroup"), ("--log-fd=3", "has --log-fd"),
                ("-A", "-A needs"), ("--per-thread", "needs -p"),
                ("-p 1 -a", "either"), ("-p 1 -t 1", "either"),
                ("-p 1x", "-p takes"), ("-p ,", "-p takes"),
                ("-t 99999999999", "-t takes"), ("-D 9 --timeout 9", "-D"),
                ("--split -I 9", "--split repeats"), ("-M ,", "-M needs"),
                ("-M brunch", "list --metrics"), ("-M x=1+", "at its end"),
                ("--versus -I 9", "--versus takes"),
                ("-e " + "page-faults," * 257, "more than 256")):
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
            {event["name"] for event in result["events"] + result["left_out"]})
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
        self.assertIn("--split", self.call("stat", "-e", events, "true",
                                           status=129))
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
                            for words in ("time", "seconds time elapsed"))
        self.assertAlmostEqual(elapsed, counted / 1e9, delta=0.4)

    def test_progress_shows_only_on_a_terminal(self):
        words = "stat", "-r", "9", "-e", "page-faults", "sleep", "0.1"
        self.assertNotIn("left", self.call(*words))
        ours, theirs = pty.openpty()
        subprocess.run([self.command, *words], stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 9999), rb"run \d of 9, about \d+ s")
        os.close(ours)
        os.close(theirs)
