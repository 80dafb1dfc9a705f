# SPDX-License-Identifier: MIT
"""The pictures that pmcdirect plot draws of saved results."""

import json
import re
import resource
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from rig import build
from rig.host import call, install
from rig.native import HOST

NASTY = '</desc><script>&"é\x1b\uffff'


def record(name, counts, event="cycles", **more):
    """With the fields that the first release wrote."""
    return {"name": name, "event": event, "overhead": 10, "bytes": 0,
            "median": sorted(counts)[(len(counts) - 1) // 2],
            "counts": [count + 10 for count in counts] + [10 ** 9],
            "flags": [0] * len(counts) + [65537]} | more


def sweep(name, figures, **more):
    return [record(name, [figure], parameter="width", value=value, **more)
            for value, figure in figures.items()]


def region(path, count, **more):
    return {"path": path, "calls": 1, "invalid": 0,
            "counts": {"cycles": count}} | more


class Pictures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.command = build.whole_command(HOST)
        install("librsvg2-bin", "fonts-dejavu-core")

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, name, *records, key="results"):
        """Appends to the file."""
        (self.scratch / name).parent.mkdir(exist_ok=True)
        with open(self.scratch / name, "a", encoding="utf-8") as file:
            print(json.dumps({key: records}), file=file)
        return name

    def attempt(self, *words, limit=None):
        return subprocess.run(
            [self.command, *words], timeout=60, cwd=self.scratch, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False,
            preexec_fn=limit and (
                lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))))

    def run_it(self, status, *words, limit=None):
        done = self.attempt(*words, limit=limit)
        self.assertEqual(status, done.returncode, done.stdout)
        return done.stdout

    def svg(self, *words):
        self.run_it(0, "plot", *words, "-o", "out.svg")
        return ElementTree.parse(self.scratch / "out.svg").getroot()

    def plot(self, *words):
        """Returns the picture's words, one text on each line."""
        root = self.svg(*words)
        self.assertEqual([], root.findall(".//{*}script"))
        return root.find("{*}desc").text

    def drawing(self, *words):
        """Returns its words, if it is SVG that draws something in color."""
        text = self.plot(*words)
        call("rsvg-convert", "-o", "out.png", "out.svg", cwd=self.scratch)
        self.assertRegex((self.scratch / "out.svg").read_text(),
                         r"rgb\(0%, ?44\.7")
        return text

    def pixels(self, *records, key="results"):
        self.run_it(0, "plot", self.save("once", *records, key=key),
                    "-o", "out.png")
        (self.scratch / "once").unlink()
        return (self.scratch / "out.png").read_bytes()

    def test_it_draws_each_kind_and_names_stay_text(self):
        self.save("one", record(NASTY, range(100, 300)), record("0", [0]))
        self.assertIn('\n</desc><script>&"é????\n199\n', self.drawing("one"))
        self.save("sweep", *sweep("f", {1000: 10 ** 6, 1: 1, 30: 900}))
        self.assertRegex(self.drawing("sweep", "one"),
                         "(?s)\nwidth\n.*\n1M\ncycles per call\nsweep: f\n"
                         ".*one: 0")
        self.save("tree", region("a", 80), region("a/b", 20), region("c", 20),
                  key="regions")
        self.assertIn("\n200 cycles in all regions of 2 processes\n"
                      "a  160  80%\nb  40  20%\nc  40  20%\n",
                      self.drawing("tree", "tree"))

    def test_it_draws_what_stat_writes(self):
        for name, options in (("run", ("-r", "6", "true")),
                              ("interval", ("-I", "20", "sleep", "0.1"))):
            self.run_it(0, "stat", "-j", "-e", "page-faults,task-clock", "-o",
                        name, *options)
            self.assertRegex(self.drawing(name),
                             f"(?s)page-faults per {name}\n"
                             f".*\\d [µm]s\ntask-clock per {name}\n")

    def test_figures_have_three_digits_and_times_have_units(self):
        for event, figures in (
                ("time", {0.3123456: "0.312 ns", 999.7: "1 µs",
                          1234567: "1.23 ms", 4.5e12: "4500 s"}),
                ("cycles", {0.0123456: "0.0123", 1234: "1234",
                            9999.7: "10k", 1234567: "1.23M"})):
            text = self.plot(self.save(event, *(
                record(f"f{n}", [n], event) for n in figures)))
            for figure, words in figures.items():
                self.assertIn(f"\nf{figure}\n{words}\n", text)

    def test_a_zero_leaves_an_axis_logarithmic(self):
        figures = {0: 0, 1: 1, 100: 100, 10000: 10000}
        ticks = "\n0\n1\n10\n100\n1000\n10k\n"
        self.assertIn(f"{ticks}width{ticks}",
                      self.plot(self.save("sweep", *sweep("f", figures))))
        self.assertIn(ticks, self.plot(self.save("cases", *(
            record(f"f{n}", [n]) for n in figures))))

    def test_the_noise_of_an_empty_case_adds_no_decades(self):
        self.assertIn("\n0\n10\n100\n1000\n10k\n100k\ncycles per", self.plot(
            self.save("f", record("empty", [0, 0, 0, 0.001, 10]),
                      record("f", [10 ** 5]))))

    def test_thirty_lines_have_thirty_styles(self):
        root = self.svg(self.save("sweep", *(
            one for n in range(30) for one in sweep(f"f{n}", {1: n, 2: n}))))
        paths = (ElementTree.tostring(path, "unicode")
                 for path in root.findall(".//{*}path"))
        self.assertEqual(30, len({
            tuple(re.findall(r'stroke(?:-dasharray)?[:=]"?([^;"]*)', path))
            for path in paths if re.search(r'stroke-width[:="]+1\.5', path)}))

    def test_files_of_one_name_get_different_labels(self):
        for folder in "all", "all/old", "all/new":
            self.save(f"{folder}/f.json", record("f", [1]))
        self.assertRegex(self.plot("all/old/f.json", "all/new/f.json"),
                         "\nold/f: f\n1\nnew/f: f\n")
        self.save("all/f", record("f", [1]))
        self.assertRegex(self.plot("all/f.json", "all/f"),
                         "\nf.json: f\n1\nf: f\n")

    def test_the_difference_between_long_names_is_seen(self):
        long = "long name " * 20
        for pattern in long + "{}", long + "{}" + long, long * 9 + "{}":
            one, two = map(pattern.format, "12")
            self.assertNotEqual(self.pixels(record(one, [1])),
                                self.pixels(record(two, [1])))
            self.assertNotEqual(self.pixels(*sweep(one, {1: 1})),
                                self.pixels(*sweep(two, {1: 1})))
        self.assertNotEqual(*(self.pixels(region(long + end, 1), key="regions")
                              for end in "12"))

    def test_narrow_regions_are_drawn_together(self):
        for count in 3000, 100000:
            text = self.plot(self.save(
                str(count), region("a", count + 1), region("a/most", 2),
                *(region(f"a/{n}", 1) for n in range(1, count)),
                key="regions"))
            self.assertRegex(text, f"\n{count} regions .* 100%\n.*drawn "
                             f"together.* of {count} is a/most, with 2")

    def test_an_event_that_counted_nothing_says_so(self):
        self.save("cases", record("f", [0] * 9))
        self.save("sweep", *sweep("f", {1: 0, 2: 0}))
        self.save("tree", region("a", 0), key="regions")
        for name in "cases", "sweep", "tree":
            self.assertIn("\ncycles\ncounted nothing", self.plot(name))
        self.assertNotIn("nothing", self.plot(
            self.save("rare", record("f", [0] * 200 + [1]))))

    def test_samples_beyond_the_axis_are_mentioned(self):
        self.assertIn("include 1 sample beyond", self.plot(
            self.save("tail", record("f", [5] * 200 + [5000]))))

    def test_a_region_in_doubt_is_marked_even_without_a_bar(self):
        for count, words in (50, r"\nb .*% \[1\]\n"), (0, r"in doubt \[1\]"):
            self.assertRegex(self.plot(self.save(
                str(count), region("a", 50), region("b", count, invalid=1),
                key="regions")), f"(?s)\na [^[]*%(?=\n).*{words}.*"
                r"\[1\] In doubt: \w")

    def test_a_command_that_failed_is_marked_with_the_reason(self):
        self.run_it(3, "stat", "-j", "-e", "page-faults", "-o", "failed",
                    "sh", "-c", "exit 3")
        self.assertRegex(self.plot("failed"),
                         r"(?s)\d \[1\]\n.*\[1\] In doubt: .*(fail|status)")

    def test_a_line_with_a_point_in_doubt_is_marked(self):
        text = self.plot(self.save(
            "f", *sweep("f", {1: 1, 2: 2}), *sweep("g", {1: 3}),
            *sweep("g", {2: 4}, doubt="it rained")))
        self.assertRegex(text, r"\nf\ng \[1\]\n.*hollow.*\n\[1\] .*it rained")

    def test_figures_per_byte_leave_out_cases_without_bytes(self):
        self.save("f", record("f", [312] * 3, "time", bytes=1000),
                  record("bare", [5], "time"),
                  *(record("g", [n * n], parameter="n", value=n, bytes=n)
                    for n in (10, 1000)))
        text = self.plot("--per-byte", "f")
        for words in ("\nf\n0.312 ns/B\n", "\n1000/B\ncycles per byte\n",
                      "of bytes: bare\n"):
            self.assertIn(words, text)
        self.assertIn("\n0.4 ns/B\ntime per byte\n", text)
        for name in (self.save("bare", record("f", [1])),
                     self.save("tree", region("a", 1), key="regions")):
            self.assertIn("leave out --per-byte", self.run_it(
                2, "plot", "--per-byte", name, "-o", "-"))

    def test_the_runs_of_one_operand_are_pooled(self):
        for count in 10, 90, 30:
            self.save("appended", record("f", [count]))
            self.save(f"folder/{count}.json", record("f", [2 * count]))
        self.assertRegex(self.plot("appended", "folder"),
                         "(?s)\nappended: f\n30\nfolder: f\n60\n.*"
                         "runs in 'folder' are pooled")
        self.run_it(2, "plot", "folder", "-o", "folder/10.json")

    def test_cases_of_one_name_stay_apart(self):
        self.assertRegex(self.plot(self.save(
            "f", record("f", [10]), record("f", [20]))), "\nf\n10\nf.+\n20\n")

    def test_each_run_of_intervals_has_its_own_line(self):
        (self.scratch / "runs").mkdir()
        for name in "ab":
            self.run_it(0, "stat", "-j", "-e", "page-faults", "-I", "10", "-o",
                        f"runs/{name}.json", "sleep", "0.03")
        self.assertIn("\nsleep 0.03, run 1\nsleep 0.03, run 2\n",
                      self.plot("runs"))

    def test_running_out_of_memory_is_named(self):
        self.save("f", *(record(f"f{n}", [1]) for n in range(400)))
        self.assertIn("out of memory", self.run_it(
            2, "plot", "f", "-o", "f.png",
            limit=(resource.RLIMIT_AS, 100 << 20)))

    def test_the_ending_chooses_the_format(self):
        self.save("f", record("f", [1]))
        for name, start in (("a.png", b"\x89PNG"), ("b.PnG", b"\x89PNG"),
                            ("c.pdf", b"%PDF"), ("d.svg", b"<?xml"),
                            ("plain", b"<?xml")):
            self.run_it(0, "plot", "f", "-o", name)
            self.assertEqual(start,
                             (self.scratch / name).read_bytes()[:len(start)])
        self.assertEqual((1520,), struct.unpack_from(
            ">I", (self.scratch / "a.png").read_bytes(), 16))
        for name in "-", "/dev/stdout":
            self.assertIn("<svg", self.run_it(0, "plot", "f", "-o", name))
        self.assertIn("end the name in .svg, .png",
                      self.run_it(2, "plot", "f", "-o", "e.JPG"))
        self.assertFalse((self.scratch / "e.JPG").exists())

    def test_a_picture_too_tall_for_a_png_is_refused(self):
        self.save("f", *(record(f"f{n}", [1], event) for n in range(500)
                         for event in ("cycles", "branches")))
        self.assertIn("too tall", self.run_it(2, "plot", "f", "-o", "f.png"))

    def test_a_failure_spoils_no_picture(self):
        self.save("good", record("f", [1]))
        (self.scratch / "bad").write_text('{"results": [')
        (self.scratch / "kept.svg").write_text("kept")
        self.assertIn("is cut off",
                      self.run_it(2, "plot", "good", "bad", "-o", "kept.svg"))
        self.assertIn("cannot write", self.run_it(
            2, "plot", "good", "-o", "kept.svg",
            limit=(resource.RLIMIT_FSIZE, 1000)))
        self.assertIn("overwritten",
                      self.run_it(2, "plot", "good", "-o", "good"))
        self.assertEqual("kept", (self.scratch / "kept.svg").read_text())
        self.assertEqual(3, len(list(self.scratch.iterdir())))

    def test_a_new_picture_keeps_the_link_and_the_mode_of_the_old(self):
        (self.scratch / "real").touch(0o600)
        (self.scratch / "out.svg").symlink_to("real")
        self.plot(self.save("f", record("f", [1])))
        self.assertIn("<svg", (self.scratch / "real").read_text())
        self.assertEqual(0o600, (self.scratch / "real").stat().st_mode & 0o777)

    def test_without_the_packages_it_says_what_to_install(self):
        self.command = build.programs(HOST, "command") / "pmcdirect"
        self.assertIn("install libjansson-dev, libcairo2-dev",
                      self.run_it(2, "plot", "x"))
