# SPDX-License-Identifier: MIT
"""Metrics, verdicts, and the commands that read saved results."""

import ctypes
import json
import math
import random
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from rig import build
from rig.host import call, install
from rig.native import HOST

NASTY = '</desc><script>&"é\x1b\uffff'
TOO_FEW, NO_DIFFERENCE, LESS, MORE = range(4)


def doubles(values):
    return (ctypes.c_double * len(values))(*values)


class Figures(unittest.TestCase):
    def setUp(self):
        self.library = ctypes.CDLL(
            str(build.programs(HOST, "lib") / "libpmcdirect.so.1"))
        self.library.pmcd_error.restype = ctypes.c_char_p
        self.library.pmcd_metrics_value.restype = ctypes.c_double
        self.library.pmcd_metrics_get.restype = ctypes.POINTER(ctypes.c_char_p)

    def metrics(self, counts, wanted=None):
        found = ctypes.c_void_p()
        if self.library.pmcd_metrics_find(
                ctypes.byref(found), (ctypes.c_char_p * len(counts))(
                    *map(str.encode, counts)), len(counts),
                wanted and wanted.encode()):
            return self.library.pmcd_error().decode()
        values = {}
        while metric := self.library.pmcd_metrics_get(found, len(values)):
            values[metric[0].decode()] = self.library.pmcd_metrics_value(
                found, len(values), doubles(counts.values()))
        return values

    def test_a_metric_takes_events_of_the_same_modes_by_any_name(self):
        self.assertEqual(
            {"instructions_per_cycle": 2, "ghz": 0.5, "ghz@cycles:k": 2,
             "instructions_per_cycle@instructions:k": 0.25},
            self.metrics({"INST_RETIRED": 10, "cpu-cycles:u": 5, "branches": 1,
                          "instructions:k": 5, "cycles:k": 20,
                          "branch-misses:uk": 1, "task-clock": 10}))

    def test_formulas_have_precedence_and_no_value_after_a_zero(self):
        values = self.metrics(
            {"cycles": 12, "cycles:k": 3, "r1c2": 0},
            " A = cycles:u - 2 * (1 + .5) - cycles:k / 3 ,"
            "b=cycles / {cpu/config=0x1c2,name=x/} + 1,\r\n")
        self.assertEqual(8, values["A"])
        self.assertTrue(math.isnan(values["b"]))

    def test_a_bad_formula_is_explained(self):
        for wanted, words in (
                ("brnach", "no metric or group"), ("x=1+1", "an event"),
                ("x=cycles +", "at its end"), ("x=(cycles", "or ')'"),
                ("x=cycles 2", "an operator"), ("x=cylces", "did you mean"),
                ("x=" + "(" * 2000, "at most"), ("x" * 9999, "over 2047")):
            self.assertIn(words, self.metrics({"cycles": 1}, wanted))

    def verdict(self, first, second, flags):
        answer = (ctypes.c_uint32 * 6)()
        self.assertEqual(0, self.library.pmcd_compare(
            answer, doubles(first), ctypes.c_size_t(len(first)),
            doubles(second), ctypes.c_size_t(len(second)), flags))
        return answer[4]

    def verdicts(self, count, shift, flags):
        generator, found = random.Random(1), [0] * 4
        for _ in range(400):
            first, second = ([generator.expovariate(1) + offset
                              for _ in range(count)] for offset in (0, shift))
            found[self.verdict(first, second, flags)] += 1
        return found

    def test_an_interval_is_wrong_about_once_in_twenty(self):
        for flags, fewest in (0, 4), (1, 6):
            self.assertEqual(400, self.verdicts(fewest - 1, 0, flags)[TOO_FEW])
            for count in fewest, 15, 200:
                self.assertIn(self.verdicts(count, 0, flags)[NO_DIFFERENCE],
                              range(368, 399))
            self.assertLess(380, self.verdicts(200, 0.6, flags)[MORE])
            self.assertLess(380, self.verdicts(200, -0.6, flags)[LESS])

    def test_a_sample_that_is_left_out_keeps_its_place_in_time(self):
        drift = list(range(200))
        late = [math.nan] * 35 + drift[35:]
        self.assertEqual(NO_DIFFERENCE, self.verdict(drift, late, 1))
        self.assertEqual(MORE, self.verdict(drift, [x + 5 for x in late], 1))
        for flags in 0, 1:
            self.assertEqual(TOO_FEW, self.verdict(
                drift, [math.nan] * 195 + drift[:5], flags))
            self.assertEqual(TOO_FEW, self.verdict(drift, [math.nan], flags))


def record(name, counts, event="cycles", **more):
    """With the fields that the first release wrote."""
    return {"name": name, "event": event, "overhead": 10, "bytes": 0,
            "median": sorted(counts)[(len(counts) - 1) // 2],
            "counts": [count + 10 for count in counts] + [10 ** 9],
            "flags": [0] * len(counts) + [65537]} | more


def region(path, count):
    return {"path": path, "calls": 1, "invalid": 0,
            "counts": {"cycles": count}}


class Commands(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.command = build.whole_command(HOST)

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, name, *records, key="results", **more):
        (self.scratch / name).write_text(json.dumps({key: records} | more))
        return name

    def run_it(self, status, *words, command=None):
        done = subprocess.run([command or self.command, *words], timeout=60,
                              cwd=self.scratch, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, check=False)
        self.assertEqual(status, done.returncode, done.stdout)
        return done.stdout

    def test_compare_fails_only_for_a_regression_over_the_limit(self):
        noisy = random.Random(1).sample(range(1000, 9000), 9)
        self.save("old", record("f", [100] * 50), record("noisy", noisy),
                  record("f", [7] * 50, "branches"), record("gone", [1]))
        self.save("new", record("added", [1]), record("f", [105] * 50),
                  record("noisy", [count + 600 for count in noisy]),
                  record("f", [6] * 50, "branches"))
        output = self.run_it(1, "compare", "--fail-over", "4.9", "old", "new")
        for pattern in (r"f +100 +105 +\+5.00% +\+5.0% to \+5.0%  WORSE\n",
                        "noisy .* no difference seen\n", "old file: gone",
                        "new file: added", "does not say which machine"):
            self.assertRegex(output, pattern)
        for options in ((), ("--fail-over", " 5%"),
                        ("--fail-over=0", "-e", "Branches")):
            self.run_it(0, "compare", "old", "new", *options)
        self.run_it(1, "compare", "new", "old", "--fail-over", "10")
        self.run_it(2, "compare", "old", "new", "--fail-over", "five")
        self.run_it(2, "compare", "old", "new", "-e", "cylces")

    def test_compare_warns_of_another_machine_and_takes_regions(self):
        for name, count in ("old", 100), ("new", 120):
            self.save(name, region("a/b", count), key="regions",
                      context={"machine": f"{name} one", "kernel": "6.1"})
        output = self.run_it(1, "compare", "--fail-over", "10", "old", "new")
        self.assertIn("machine differs: 'old one'", output)
        self.assertNotIn("kernel", output)

    def test_both_read_what_stat_writes(self):
        for name, options in (("runs", ("-r", "6", "true")),
                              ("intervals", ("-I", "20", "sleep", "0.1"))):
            self.run_it(0, "stat", "-j", "-e", "page-faults", "-o", name,
                        *options)
            self.assertRegex(self.run_it(0, "compare", name, name),
                             r"\d \s*\+0.00%")
            self.assertIn("page-faults", self.plot(name))
        self.assertIn("of one kind",
                      self.run_it(2, "compare", "runs", "intervals"))

    def plot(self, *files):
        """Returns its words, if it is SVG that draws something in color."""
        install("librsvg2-bin", "fonts-dejavu-core")
        self.run_it(0, "plot", *files, "-o", "out.svg")
        call("rsvg-convert", "-o", "out.png", "out.svg", cwd=self.scratch)
        self.assertRegex((self.scratch / "out.svg").read_text(),
                         r"rgb\(0%, ?44\.7")
        root = ElementTree.parse(self.scratch / "out.svg").getroot()
        self.assertEqual([], root.findall(".//{*}script"))
        return root.find("{*}desc").text

    def test_plot_draws_each_kind_and_names_stay_text(self):
        self.save("one.json", record(NASTY, range(100, 300)), record("0", [0]))
        self.assertIn('\n</desc><script>&"é????\n199\n', self.plot("one.json"))
        self.save("sweep", *(record("f", [n * n], parameter="width", value=n)
                             for n in (1000, 1, 30)))
        self.assertRegex(self.plot("sweep", "one.json"),
                         "(?s)\n1M\nwidth\nsweep: f\n.*one: 0")
        self.save("tree", region("a", 80), region("a/b", 20), region("c", 20),
                  key="regions")
        self.assertEqual(["b  20.0%", "a  80.0%", "c  20.0%"],
                         re.findall(".*%", self.plot("tree", "tree")))

    def test_a_file_as_windows_saves_it_is_read(self):
        text = json.dumps({"results": [record("f", [5])]}, indent=1)
        (self.scratch / "f").write_text("\ufeff" + text.replace("\n", "\r\n"))
        self.assertIn("+0.00%", self.run_it(0, "compare", "f", "f"))

    def test_a_bad_file_gets_a_message_and_spoils_no_picture(self):
        good = json.dumps({"regions": [region("a", 1)]})
        (self.scratch / "good").write_text(good)
        (self.scratch / "kept.svg").write_text("kept")
        with open(self.scratch / "huge", "wb") as file:
            file.truncate(1 << 36)
        for name, text, words in (
                ("none", None, "cannot be opened"), (".", None, "be read"),
                ("huge", None, "256 MB"), ("/dev/zero", None, "256 MB"),
                ("bad", "", "is empty"), ("bad", good[:30], "is cut off"),
                ("bad", good[:16], "is cut off"),
                ("bad", "name,event\n", "is not JSON"),
                ("bad", "[" * 99999, "is not JSON"),
                ("bad", "[1]", "has no results"),
                ("bad", good + good, "of its own"),
                ("bad", good.replace("1}", '"1"}'), "lacks a valid"),
                ("bad", good.replace("1}", "-1}"), "lacks a valid"),
                ("bad", '{"regions": 1}', "lacks a valid")):
            if text is not None:
                (self.scratch / name).write_text(text)
            for command in (("compare", "good", name), ("report", name),
                            ("plot", name, "-o", "kept.svg")):
                self.assertRegex(self.run_it(2, *command),
                                 f"^pmcdirect: '{name}' .*{words}.*\n$")
        self.assertEqual("kept", (self.scratch / "kept.svg").read_text())
        self.run_it(2, "plot", "good", "-o", "good")

    def test_time_grows_no_faster_than_the_files(self):
        self.save("wide", *(region(f"a/{n}", n) for n in range(40000)),
                  key="regions")
        start = time.monotonic()
        self.run_it(0, "compare", "wide", "wide")
        self.run_it(0, "report", "wide", "wide")
        self.run_it(0, "plot", "wide", "-o", "wide.svg")
        self.assertGreater(30, time.monotonic() - start)

    def test_without_the_packages_the_rest_is_built(self):
        lean = build.programs(HOST, "command") / "pmcdirect"
        self.assertIn("install libjansson-dev, libcairo2-dev",
                      self.run_it(2, "plot", "x", command=lean))
