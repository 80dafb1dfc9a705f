# SPDX-License-Identifier: MIT
"""The roofs that pmcdirect roofs measures, and the regions under them."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from rig import build
from rig.host import install
from rig.native import HOST

NASTY = '</desc><script>&"\x1b'


def roofs(threads=1, machine="Here", **more):
    """40 GFLOP/s and 10 GB/s for each thread."""
    return {"roofs": {"threads": threads, "flops_per_second": 40e9 * threads,
                      "bytes_per_second": 10e9 * threads} | more,
            "context": {"machine": machine}}


def region(name, seconds=1, depth=0, more=None, **quantities):
    return {"path": name, "name": name, "depth": depth, "calls": 2,
            "counts": {"time": seconds * 1e9},
            "quantities": quantities} | (more or {})


def process(*threads, **more):
    """Each thread is a list of regions."""
    return {"regions": threads[0], "context": {"machine": "Here"},
            "threads": [{"regions": one} for one in threads]} | more


TRIAD = region("triad", flops=1e9, bytes=8e9)


class Roofline(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.command = build.whole_command(HOST)
        install("fonts-dejavu-core")

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_it(self, status, *words):
        done = subprocess.run([self.command, *words], timeout=60, text=True,
                              cwd=self.scratch, capture_output=True,
                              check=False)
        self.assertEqual(status, done.returncode, done.stderr)
        return done.stderr if status else done.stdout

    def save(self, *contents):
        for index, content in enumerate(contents):
            (self.scratch / f"{index}.json").write_text(json.dumps(content))
        return [f"{index}.json" for index in range(len(contents))]

    def words(self, *words):
        root = ElementTree.fromstring(
            self.run_it(0, "plot", *words, "-o", "-"))
        self.assertEqual([], root.findall(".//{*}script"))
        return root.find("{*}desc").text

    def plot(self, *contents):
        return self.words(*self.save(*contents))

    def refusal(self, *contents, options=()):
        return self.run_it(2, "plot", *options, *self.save(*contents),
                           "-o", "out.svg")

    def test_measured_roofs_can_be_drawn(self):
        # The load on this machine can lower the figures, but not raise them.
        self.assertRegex(
            self.run_it(0, "roofs", "-t", "all", "--size", "2", "-o", "r"),
            r"(?s)arithmetic .* GFLOP/s.*memory .* GB/s")
        saved = json.loads((self.scratch / "r").read_text())
        found, threads = saved["roofs"], len(os.sched_getaffinity(0))
        self.assertEqual(threads, found["threads"])
        self.assertTrue(0 < found["flops_per_second"] < 400e9 * threads)
        self.assertTrue(0 < found["bytes_per_second"] < 2e12 * threads)
        self.assertEqual(saved["bandwidths"]["triad"],
                         found["bytes_per_second"])
        self.assertEqual(max(saved["bandwidths"].values()),
                         found["traffic_per_second"])
        if (saved["cache_bytes"] or 0) > saved["array_bytes"]:
            self.assertIn("give a larger --size", saved["warnings"][0])
        self.assertIn(saved["context"]["machine"], self.words("r"))
        self.assertIn("only 'pmcdirect plot' reads",
                      self.run_it(2, "compare", "r", "r"))

    def test_bad_usage_leaves_the_old_roofs(self):
        (self.scratch / "r").write_text("old")
        for words in (("-t", "0"), ("-t", "99999"), ("-t", "some"), ("x",),
                      ("--size", "0"), ("--size", "16000000")):
            self.run_it(2, "roofs", "-o", "r", *words)
        self.assertEqual("old", (self.scratch / "r").read_text())
        self.assertIn("cannot write", self.run_it(1, "roofs", "-o", "no/r"))

    def test_each_point_is_judged_by_the_roof_above_it(self):
        text = self.plot(process([
            TRIAD, region(NASTY, 2, ops=20e9, bytes=1e9),
            region("copy", bytes=5), region("idle")]), roofs())
        self.assertIn("triad: 1 GFLOP/s at 0.125 FLOP/B, "
                      "80% of the memory roof\n", text)
        self.assertRegex(text, "</desc><script>.*: 10 GFLOP/s at 20 FLOP/B, "
                               "25% of the arithmetic roof\n")
        self.assertIn("lack of operations: copy\n", text)
        self.assertNotRegex(text, "Warning|above its roof|: idle")

    def test_threads_go_by_the_wall_clock(self):
        half = region("triad", 0.5, flops=1e9, bytes=8e9)
        main = [region("solve"), TRIAD | {"depth": 1}]
        self.assertIn("triad: 2 GFLOP/s in 2 threads at 0.125 FLOP/B, "
                      "80% of the memory roof of 2 threads",
                      self.plot(roofs(), roofs(4), roofs(2),
                                process(main, [half])))
        self.assertRegex(self.plot(roofs(), process(main, [half])),
                         r"(?s)roofs --threads.*above its roof")

    def test_processes_add_their_rates_only_if_they_overlap(self):
        for began, rate in ((15, "2 GFLOP/s in 2"), (25, "1 GFLOP/s at")):
            self.assertIn(f"triad: {rate}", self.plot(
                roofs(), process([TRIAD], began=began, written=30),
                process([TRIAD], began=10, written=20)))

    def test_a_region_inside_its_namesake_counts_once(self):
        inner = region("triad", 0.5, 2, flops=1e9, bytes=1e9)
        self.assertIn("triad: 1 GFLOP/s at 0.125", self.plot(
            roofs(), process([TRIAD, region("between", depth=1), inner])))

    def test_counted_work(self):
        loop = region("loop", 2, more={
            "metrics": {"gflops": 1, "memory_bytes": 4e9}})
        text = self.plot(roofs(traffic_per_second=16e9),
                         process([loop, TRIAD]))
        self.assertIn("loop: 1 GFLOP/s at 0.5 FLOP/B (counted), "
                      "12.5% of the traffic roof", text)
        self.assertIn("80% of the memory roof", text)
        self.assertIn("loop: 1 GFLOP/s at 0.25 FLOP/B (counted)",
                      self.plot(roofs(), process([loop], takes_turns=True)))

    def test_bytes_of_the_whole_machine_are_not_added_over_threads(self):
        for event, intensity in (("uncore_imc/data_reads/", 0.5),
                                 ("LLC-misses", 0.25)):
            loop = region("loop", flops=1e9, more={
                "counts": {"time": 1e9, event: 1},
                "metrics": {"memory_bytes": 4e9}})
            self.assertIn(f"2 threads at {intensity} FLOP/B",
                          self.plot(roofs(), process([loop], [loop])))
            self.assertIn("2 threads at 0.25 FLOP/B", self.plot(
                roofs(), process([loop], host="a"), process([loop], host="b")))

    def test_counted_operations_include_those_of_other_threads(self):
        loop = region("loop", bytes=1e9, more={
            "counts": {"time": 1e9, "PAPI_FP_OPS": 1e9},
            "others": {"PAPI_FP_OPS": 3e9}})
        self.assertIn("loop: 4 GFLOP/s at 4 FLOP/B (counted), "
                      "2.5% of the arithmetic roof of 4 threads",
                      self.plot(roofs(), roofs(4), process([loop])))

    def test_what_is_missing_or_foreign_is_said(self):
        self.assertIn("run 'pmcdirect roofs", self.plot(process([TRIAD])))
        self.assertIn("run 'pmcdirect roofs", self.refusal(
            process([TRIAD]), options=["--roofline"]))
        self.assertIn("pmcd_region_add",
                      self.plot(roofs(), process([region("idle")])))
        self.assertIn("those of 'There', but regions ran on 'Here'",
                      self.plot(roofs(machine="There"), process([TRIAD])))

    def test_bad_and_extreme_files(self):
        case = {"name": "a", "event": "time", "median": 1}
        self.assertIn("has no regions",
                      self.refusal(roofs(), {"results": [case]}))
        self.assertIn("roof of zero", self.refusal(roofs(bytes_per_second=0)))
        self.assertIn("lacks a valid", self.refusal({"roofs": 1}))
        self.assertIn("give fewer", self.refusal(*[roofs()] * 5))
        self.assertIn("later version",
                      self.refusal(roofs() | {"format_version": 99}))
        self.assertIn("would be overwritten",
                      self.run_it(2, "plot", "1.json", "-o", "1.json"))
        self.assertIn("Only the 30 longest of 45", self.plot(roofs(), process(
            [region(f"r{i}", flops=10.0 ** i, bytes=10.0 ** -i)
             for i in range(-22, 23)] + [region("x", flops=1e308, bytes=-1)])))
