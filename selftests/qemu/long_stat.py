# SPDX-License-Identifier: MIT
"""pmcdirect stat beside Debian's perf."""

import json
import re
import unittest
from pathlib import Path

from rig import session
from rig.machine import Machine
from rig.native import HOST
from test_cpus import LEVEL_1, WAYS

GUEST = {"amd64": "x86-intel", "arm64": "arm64"}[HOST.debian]
AS_USER = "su nobody -c"


def perf_lines():
    for part in Path(__file__).with_name("perf_lines.txt").read_text().split(
            "\n\n")[1:]:
        guest, *lines = part.splitlines()
        yield guest, lines


class Stat(unittest.TestCase):
    def check_field(self, ours, theirs, exact):
        """A number has to have as many decimal places, and about the value."""
        number = r" *(\d+)\.?(\d*)(%?)"
        if not (match := re.fullmatch(number, theirs)):
            self.assertEqual(theirs, ours)
            return
        _, places, percent = re.fullmatch(number, ours).groups()
        self.assertEqual((len(match[2]), match[3]), (len(places), percent))
        if not percent:
            self.assertAlmostEqual(
                float(theirs), float(ours),
                delta=float(theirs) * (0.0001 if exact else 0.15))

    def test_the_fields_are_perfs_column_by_column(self):
        events = "-e task-clock,page-faults:u,cycles:u,instructions:u"
        cases = (events, f"{events} -r 3", "-e instructions:u -a -A",
                 "-e instructions:u -a --per-socket", "-e instructions",
                 "--all-user -e instructions",
                 "-e cpu/event=0xc0,name=mine/u,node-prefetch-misses",
                 "-e instructions:u,branches:u")[
                     :6 + 2 * (GUEST == "x86-intel")]
        # A shorter run would have too few ticks for the GHz of one mode.
        texts = [outcome.text for outcome in session.run(
            Machine(GUEST, "6.1", exact=True), (
                f"{tool} stat -x, {case} work 50000000" for case in cases
                for tool in ("perf", *(f"{way} pmcdirect" for way in WAYS))
            )).values()]
        for number, case in enumerate(cases):
            perfs, *both = texts[3 * number:3 * number + 3]
            for ours in both:
                with self.subTest(case=case, ours=ours, perfs=perfs):
                    self.assertRegex(perfs, "instructions|mine")
                    for line, theirs in zip(ours.splitlines(),
                                            perfs.splitlines(), strict=True):
                        for column, pair in enumerate(zip(
                                line.split(","), theirs.split(","),
                                strict=True)):
                            self.check_field(*pair, not column and
                                             "instructions:u" in line)

    def test_it_takes_each_line_that_perf_takes(self):
        for guest, lines in perf_lines():
            outcomes = session.run(Machine(guest, "6.1"), (
                "mkfifo ctl ack",
                *(f"{tool} stat {line} true" for line in lines
                  for tool in ("pmcdirect", "perf"))))
            taken = [line for line in lines
                     if not outcomes[f"perf stat {line} true"].status]
            self.assertTrue(taken, guest)
            for line in taken:
                ours = outcomes[f"pmcdirect stat {line} true"]
                with self.subTest(guest=guest, line=line):
                    self.assertEqual(0, ours.status, ours.text)

    def test_a_user_without_rights_gets_user_mode_and_its_label(self):
        for outcome in session.run(Machine(GUEST, "6.1", exact=True), (
                "echo 2 >/proc/sys/kernel/perf_event_paranoid; "
                f"{AS_USER} '/usr/bin/{tool} stat -x, -e cycles,faults true'"
                for tool in ("perf", "pmcdirect"))).values():
            self.assertRegex(outcome.text, r"^\d+,,cycles:u,.*\n\d+,,faults:u")

    def test_events_that_take_turns_are_marked_as_estimates(self):
        work = "work 100000000"
        *reports, fields, table = session.run(
            Machine("x86-intel", "6.1", exact=True), (
                *(f"{way} pmcdirect stat -j {options} -M cache,topdown {work}"
                  for way in WAYS for options in ("", "-a", "-I 9999")),
                # The process waits for the command, which waits for its end.
                *(f"mkfifo go end; sh -c 'read a <go; {work}; echo >end' & "
                  f"{way} pmcdirect stat -j -M cache,topdown -p $! sh -c "
                  "'echo >go; read a <end'; rm go end" for way in WAYS),
                f"pmcdirect stat -x, -d {work}", f"pmcdirect stat -d {work}"
            )).values()
        for outcome in reports:
            events = json.loads(outcome.text)["events"]
            metrics = {name: value for event in events
                       for name, value in event["metrics"].items()}
            for name, value in (LEVEL_1 | {"l1d_mpki": 24}).items():
                self.assertAlmostEqual(value, metrics[name], delta=0.5)
            self.assertTrue(all(event["estimate"] and
                                5 < event["counted_percent"] < 90
                                for event in events), events)
            self.assertAlmostEqual(3e8, next(
                event["count"] for event in events
                if event["name"] == "instructions"), delta=2e7)
        self.assertRegex(fields.text, r"\d+,,LLC-loads,\d+,\d\d\.\d\d,")
        self.assertRegex(table.text,
                         r"(?s)LLC-loads [^\n]*%, estimate\).*--split")
