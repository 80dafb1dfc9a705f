# SPDX-License-Identifier: MIT
"""What plot, compare and report make of the profiles that record saves."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from rig import build
from rig.host import install
from rig.native import HOST


def profile(stacks, program="solver", events=("cycles",), **more):
    """Each key of stacks is a line of names. All margins are one point."""
    names = sorted({name for stack in stacks for name in stack.split()})
    index = {name: i for i, name in enumerate(names)}
    own = dict.fromkeys(names, 0)
    for stack, count in stacks.items():
        own[stack.split()[-1]] += count
    whole = sum(stacks.values())
    return {
        "command": ["./" + program], "has_callers": True,
        "events": [{"name": event, "unit": "", "samples": 9000,
                    "count": whole} for event in events],
        "functions": [
            # What follows a # tells namesakes apart.
            {"name": name.split("#")[0], "object": program,
             "events": [{"count": own[name], "margin_percent": 1,
                         "self_percent": 100 * own[name] / whole}
                        for _ in events]} for name in names],
        "stacks": [{"frames": [index[name] for name in stack.split()],
                    "counts": [count] * len(events)}
                   for stack, count in stacks.items()],
    } | more


class Profiles(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.command = build.whole_command(HOST)
        install("fonts-dejavu-core")

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, name, content):
        (self.scratch / name).write_text(json.dumps(content), "utf-8")
        return name

    def run_it(self, status, *words):
        done = subprocess.run(
            [self.command, *words], timeout=300, cwd=self.scratch, text=True,
            capture_output=True, check=False)
        self.assertEqual(status, done.returncode, done.stderr)
        return done.stderr if status else done.stdout

    def labels(self, content, *words):
        svg = self.run_it(0, "plot", self.save("p.json", content), *words,
                          "-o", "-")
        return ElementTree.fromstring(svg).find("{*}desc").text

    def test_frames_are_as_wide_as_their_stacks(self):
        text = self.labels(profile(
            {"main a <b>": 50, "main c": 30, "main a": 20},
            warnings=["7 samples were lost"]))
        self.assertRegex(text, r"main  100%\na  70(\.0)?%\n<b>  50(\.0)?%\n"
                               r"c  30(\.0)?%\n")
        self.assertIn("7 samples were lost", text)

    def test_deep_and_many_stacks_keep_their_ends(self):
        deep = " ".join(f"f{i}" for i in range(1000))
        text = self.labels(profile(
            {f"main {deep} leaf": 3000, "main" + " self" * 1000: 3000} |
            {f"main small{i}": 1 for i in range(3000)}))
        for word in "f0 ", "leaf ", "(frames left out)", "(others)  33":
            self.assertIn("\n" + word, text)
        self.assertEqual(1, text.count("\nself "))
        self.assertLess(text.count("\n"), 70)

    def test_without_callers_there_are_bars(self):
        text = self.labels(profile({"a": 1, "b": 3}, has_callers=False))
        self.assertIn("b\n75.0% ± 1.0\na\n25.0% ± 1.0\n", text)

    def test_an_event_can_be_chosen(self):
        both = profile({"a": 1}, events=("cycles:u", "branches:u"))
        self.assertIn("cycles", self.labels(both))
        self.assertNotIn("cycles", self.labels(both, "-e", "branches"))
        self.assertIn("has no event 'x'",
                      self.run_it(2, "plot", "p.json", "-ex", "-o-"))

    def test_verdicts_go_by_counts_and_margins(self):
        old = self.save("old.json", profile(
            {"same": 5000, "grows": 2000, "near": 2000, "gone": 1000,
             "[one]": 100}, "one"))
        new = self.save("new.json", profile(
            {"same": 5000, "grows#1": 6000, "grows#2": 6000, "near": 2200,
             "[two]": 100}, "two"))
        lines = json.loads(self.run_it(0, "compare", "-j", old, new))
        self.assertEqual(
            [("grows", 12000, "more"), ("gone", 0, "less"),
             ("near", 2200, "within margin"), ("[two]", 100, "within margin"),
             ("same", 5000, "within margin")],
            [(line["name"], line["new"], line["verdict"])
             for line in lines["comparisons"]])
        self.assertRegex(self.run_it(0, "compare", old, new),
                         r"grows +19.8% +62.2% .* \+500% +more +two\n")
        self.assertIn("| grows |", self.run_it(0, "compare", "-m", old, new))

    def test_report_shows_the_functions(self):
        name = self.save("p.json", profile({"a": 1, "b": 3}))
        self.assertRegex(self.run_it(0, "report", name),
                         r"b +75.0% +1.0% .*\n +a +25.0%")

    def test_what_does_not_suit_a_profile_is_refused(self):
        good = self.save("p.json", profile({"a": 1}))
        other = self.save("o.json", profile({"a": 1}, events=["branches"]))
        bench = self.save("b.json", {"results": [
            {"name": "a", "event": "cycles", "median": 1}]})
        for reason, *words in (
                ("no gate", "compare", "--fail-over=1", good, good),
                ("no event", "compare", good, other),
                ("only with other profiles", "compare", bench, good),
                ("only with other profiles", "plot", good, bench, "-o-"),
                ("only for a profile", "plot", "-ecycles", bench, "-o-"),
                ("JSON already", "report", "-j", good)):
            with self.subTest(words):
                self.assertIn(reason, self.run_it(2, *words))

    def test_a_spoilt_profile_is_refused(self):
        stacks = [{"frames": frames, "counts": counts} for frames, counts in (
            ([1], [1]), ([-1], [1]), ([0.5], [1]), (["a"], [1]), ([], [1]),
            ([0], []), ([0], [1, 1]), ([0], [None]), (0, [1]))]
        for fault in [{"stacks": [stack]} for stack in stacks] + [
                {"events": []}, {"events": [1]}, {"functions": 1},
                {"stacks": None}, {"functions": [{"name": 1}]},
                {"functions": [{"name": "", "object": "", "events": []}]}]:
            with self.subTest(fault):
                name = self.save("p.json", profile({"a": 1}) | fault)
                self.assertRegex(self.run_it(2, "plot", name, "-o-"),
                                 r"\Apmcdirect: 'p.json' (lacks|has wr).*\n\Z")
