# SPDX-License-Identifier: MIT
"""The commands that read saved results, and the gate that compare is."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from rig import build
from rig.host import ROOT
from rig.native import HOST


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

    def compare(self, status, *words):
        """Returns what its JSON says of each name."""
        done = subprocess.run([self.command, "compare", "--json", *words],
                              cwd=self.scratch, capture_output=True,
                              check=False)
        answer = json.loads(done.stdout)
        self.assertEqual((status, status), (done.returncode, answer["status"]))
        return {pair["name"]: pair for pair in answer["comparisons"]}

    def save_runs(self, name, medians, **more):
        (self.scratch / name).mkdir()
        for run, median in enumerate(medians):
            self.save(f"{name}/{run}.json",
                      record("f", range(median - 2, median + 3)), **more)

    def test_compare_fails_only_for_a_regression_over_the_limit(self):
        self.save("old", record("f", [100] * 50),
                  record("f", [7] * 50, "branches"))
        self.save("new", record("added", [1]), record("f", [105] * 50),
                  record("f", [6] * 50, "branches"))
        output = self.run_it(1, "compare", "--fail-over", "4.9", "old", "new")
        for pattern in (r"f +100 +105 +\+5.00% +\+5.00% +WORSE\n",
                        "new file: added", "does not say which machine"):
            self.assertRegex(output, pattern)
        for options in ((), ("--fail-over", " 5%"),
                        ("--fail-over=0", "-e", " Branches,")):
            self.run_it(0, "compare", "old", "new", *options)
        self.run_it(1, "compare", "new", "old", "--fail-over", "10")
        self.run_it(2, "compare", "old", "new", "--fail-over", "five")

    def test_an_interval_comes_from_runs_and_not_from_samples(self):
        self.save_runs("old", (100, 104, 98, 110, 101))
        self.save_runs("noisy", (107, 99, 112, 103, 108))
        self.save_runs("slow", (120, 115, 118, 125, 116))
        self.save_runs("before", (1000, 1001, 1002, 1003, 1004))
        self.save_runs("drifted", (1010, 1011, 1012, 1013, 1014))
        (self.scratch / "old/picture.svg").write_text("<svg/>")
        (self.scratch / "appended").write_text("".join(
            path.read_text() for path in self.scratch.glob("slow/*")))
        for status, old, new, verdict in (
                (1, "old/0.json", "noisy/0.json", "too few samples"),
                (0, "old", "noisy/", "no difference seen"),
                (1, "old", "slow", "more"), (1, "old", "appended", "more"),
                (0, "before", "drifted", "no difference seen"),
                (0, "slow", "old", "less")):
            self.assertEqual(verdict, self.compare(
                status, "--fail-over", "5", old, new)["f"]["verdict"])

    def test_one_process_is_not_taken_for_several_runs(self):
        self.save_runs("copies", (100, 100), run="1-2", pid=1)
        self.assertIn("same run", self.run_it(2, "compare", *["copies"] * 2))
        (self.scratch / "twice").write_text(
            (self.scratch / "copies/0.json").read_text() * 5)
        self.assertEqual(1, self.compare(0, "twice", "twice")["f"]["old_runs"])
        for rank in 0, 1:
            self.save(f"copies/{rank}.json", region("a", 1), key="regions",
                      rank=rank)
        self.assertIn("report", self.run_it(2, "compare", *["copies"] * 2))

    def test_no_bound_lies_below_minus_100_percent(self):
        self.save_runs("old", (100, 101, 102, 900, 1000))
        self.save_runs("new", (2, 2, 3, 3, 4))
        self.assertRegex(self.run_it(0, "compare", "old", "new"), "-100% to -")
        self.assertEqual(-102,
                         self.compare(0, "old", "new")["f"]["difference_low"])

    def assert_shut(self, words, *more):
        self.assertRegex(" ".join(self.run_it(
            2, "compare", "--fail-over", "5", "old", "new", *more).split()),
            words)

    def test_the_gate_does_not_pass_what_is_missing_or_invalid(self):
        both = record("f", [5]), record("f", [5], "branches")
        self.save("old", *both, record("gone", [5]))
        self.save("new", *both)
        self.assert_shut("gone .* --allow-removed")
        self.run_it(0, "compare", "old", "new")
        self.assertEqual("removed", self.compare(
            0, "--fail-over=5", "--allow-removed", "old", "new")["gone"][
                "outcome"])
        self.assert_shut("no event 'cylces'", "-e", "branches,cylces")
        self.save("new", both[0])
        self.assert_shut(r"\(branches\) .* lack this event", "--allow-removed")
        self.assert_shut("'new' has no event 'branches'", "-e", "branches")

        self.save("old", both[0])
        for more, words in (({"invalid": 1}, "f .* are invalid"),
                            ({"doubt": "threads ran"}, "f .* threads ran")):
            self.save("new", both[0] | more)
            self.assert_shut(words)
        self.save("old", region("a", 9), key="regions")
        self.save("new", region("a", 0) | {"invalid": 1}, key="regions")
        self.assert_shut("a .* are invalid")

    def test_the_gate_does_not_pass_a_run_that_ended_early(self):
        for name, lost in ("old", 0), ("new", 1):
            (self.scratch / name).write_text("".join(json.dumps({"results": [
                record("f", [5]), record("g", [5])][:2 - lost * run]})
                for run in (0, 1)))
        self.assert_shut("g .* some of the new runs lack it")

    def test_the_gate_does_not_pass_an_event_that_runs_of_stat_lack(self):
        stat = "stat", "-j", "--append", "-r2", "-o"
        for name, events in (("old", "page-faults,time"),
                             ("new", "page-faults,time"),
                             ("new", "page-faults")):
            self.run_it(0, *stat, name, "-e", events, "true")
        self.assertRegex(
            self.run_it(2, "compare", "--fail-over=1e9", "old", "new"),
            r"\(time\) .* some of the new runs lack it")

    def test_the_gate_does_not_pass_a_command_that_failed(self):
        stat = "stat", "-j", "-e", "page-faults", "-o"
        for options in ("-r", "2"), ("-I", "500"):
            self.run_it(0, *stat, "old", *options, "sh", "-c", "true")
            self.run_it(139, *stat, "new", *options, "sh", "-c", "kill -11 $$")
            self.assert_shut("status 139")
        self.run_it(0, *stat, "old", "true")
        self.run_it(0, *stat, "new", "-r2", "sh", "-c",
                    "test -e ran || ! touch ran")
        self.assert_shut("1 of its runs failed")
        for options in (), ("-I", "20"):
            self.run_it(0, *stat, "old", *options, "sleep", "0")
            self.run_it(0, *stat, "new", *options, "--timeout", "50", "sleep",
                        "99")
            self.assert_shut("did not run to its end")

    def test_a_total_is_not_paired_with_the_line_of_one_thread(self):
        for name, more in ("old", ()), ("new", ("--per-thread",)):
            self.run_it(0, "stat", "-jo", name, "-e", "page-faults", "-p",
                        str(os.getpid()), "--timeout", "10", *more)
        self.assert_shut("one side has a total", "--allow-removed")

    def test_markdown_is_a_table_in_which_names_stay_text(self):
        self.save("f", record("a|<b>\n@c", [5] * 9), context={"machine": "m"})
        self.assertEqual(
            "| cycles | old | new | change | difference, at 95% |\n"
            "|---|--:|--:|--:|---|\n"
            "| a\\|\\<b\\>?\\@c | 5 | 5 | +0% | no difference seen |\n\n",
            self.run_it(0, "compare", "--markdown", "f", "f"))

    def test_the_files_of_earlier_releases_open_whole(self):
        shutil.copytree(ROOT / "selftests/saved", self.scratch / "saved")
        files = sorted(self.scratch.glob("saved/*.json"))
        self.assertEqual({"1", "2"}, {file.name[0] for file in files})
        for file in files:
            lines = file.read_text().splitlines()
            saved = [json.loads(text) for text in (
                lines if "intervals" in file.name else ["".join(lines)])]
            figures = [one["median"] for one in saved[0].get("results", ())]
            figures += [count for one in saved[0].get("regions", ())
                        for count in one["counts"].values()]
            figures += [sum(sorted(each["events"][i]["counts"])[
                (len(event["counts"]) - 1) // 2] for each in saved)
                for i, event in enumerate(saved[0].get("events", ()))]
            self.assertEqual(sorted(figures), sorted(
                pair["old"] for pair in json.loads(subprocess.check_output(
                    [self.command, "compare", "-j", file, file],
                    stderr=subprocess.DEVNULL))["comparisons"]), file.name)
            self.run_it(0, "plot", file, "-o", "out.svg")

    def run_within(self, size, *words):
        return subprocess.run(
            [self.command, *words], cwd=self.scratch, capture_output=True,
            check=False, preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_DATA, (size, size)))

    def test_memory_stays_within_ten_times_a_file(self):
        self.save("tree", *(region(f"a/{n}", n) | {
            "name": str(n), "own": {"cycles": n}, "metrics": {},
            "share_percent": {"cycles": 0.125}} for n in range(20000)),
            key="regions")
        self.save("samples", record("f", [123] * 300000))
        self.run_it(0, "stat", "-jo", "log", "-I", "99", "-e", "time", "true")
        first = json.loads((self.scratch / "log").read_text().splitlines()[0])
        (self.scratch / "log").write_text("\n".join(
            json.dumps(first | {"interval_end": n}) for n in range(10000)))
        for name in "tree", "samples", "log":
            done = self.run_within(10 * (self.scratch / name).stat().st_size,
                                   "compare", name, name)
            self.assertEqual(0, done.returncode, (name, done.stderr))

    def test_a_lack_of_memory_is_status_2_and_never_a_part(self):
        self.save("tree", *(region(str(n), n) for n in range(5000)),
                  key="regions")
        for words in ("compare", "tree", "tree"), ("report", "-j", "tree"):
            whole, statuses = self.run_within(1 << 30, *words).stdout, set()
            for size in range(1 << 20, 8 << 20, 1 << 17):
                done = self.run_within(size, *words)
                statuses.add(done.returncode)
                if done.returncode:
                    self.assertIn(b"out of memory", done.stderr)
                else:
                    self.assertEqual(whole, done.stdout)
            self.assertEqual({0, 2}, statuses)

    def test_compare_warns_of_another_machine_and_takes_regions(self):
        for name, count in ("old", 100), ("new", 120):
            self.save(name, region("a/b", count), key="regions",
                      context={"machine": f"{name} one", "kernel": "6.1"})
        output = self.run_it(1, "compare", "--fail-over", "10", "old", "new")
        self.assertIn("machine differs: 'old one'", output)
        self.assertNotIn("kernel", output)

    def test_it_reads_what_stat_writes(self):
        for name, options in (("runs", ("-r", "6", "true")),
                              ("intervals", ("-I", "20", "sleep", "0.1"))):
            self.run_it(0, "stat", "-j", "-e", "page-faults", "-o", name,
                        *options)
            self.assertRegex(self.run_it(0, "compare", name, name),
                             r"\d \s*\+0%")
        self.assertIn("of one kind",
                      self.run_it(2, "compare", "runs", "intervals"))

    def test_a_file_as_windows_saves_it_is_read(self):
        text = json.dumps({"results": [record("f", [5])]}, indent=1)
        (self.scratch / "f").write_text("\ufeff" + text.replace("\n", "\r\n"))
        self.assertIn("+0%", self.run_it(0, "compare", "f", "f"))

    def test_a_bad_file_gets_a_message_and_spoils_no_picture(self):
        good = json.dumps({"regions": [region("a", 1)]})
        large = json.dumps({"regions": [region("a", 1)] * 2000})
        (self.scratch / "good").write_text(good)
        (self.scratch / "dir").mkdir()
        (self.scratch / "kept.svg").write_text("kept")
        with open(self.scratch / "huge", "wb") as file:
            file.truncate(1 << 36)
        for name, text, words in (
                ("none", None, "cannot be opened"), ("dir", None, "no file"),
                ("huge", None, "256 MB"), ("/dev/zero", None, "256 MB"),
                ("bad", "", "is empty"), ("bad", good[:30], "is cut off"),
                ("bad", good[:16], "is cut off"),
                ("bad", "name,event\n", "is not JSON"),
                ("bad", "[" * 99999, "is not JSON"),
                ("bad", "[1]", "has no results"),
                ("bad", good + '{"results":[]}', "of one kind"),
                ("bad", '{"format_version":4}', "later version"),
                ("bad", large[:-9], "is cut off"),
                ("bad", large.replace("}, {", "} {"), "is not JSON"),
                ("bad", large.replace('s": [', 's" ['), "is not JSON"),
                ("bad", good.replace("1}", '"1"}'), "lacks a valid"),
                ("bad", good.replace("1}", "-1}"), "lacks a valid"),
                ("bad", '{"regions": 1}', "lacks a valid")):
            if text is not None:
                (self.scratch / name).write_text(text)
            for command in (("compare", "good", name), ("report", name),
                            ("plot", name, "-o", "kept.svg")):
                self.assertRegex(self.run_it(2, *command),
                                 f"(^|\n)pmcdirect: '{name}' .*{words}.*\n$")
        self.assertEqual("kept", (self.scratch / "kept.svg").read_text())
        self.run_it(2, "plot", "good", "-o", "good")

    def test_time_grows_no_faster_than_the_files(self):
        self.save("wide", *(region(f"a/{n}", n) for n in range(40000)),
                  key="regions")
        start = time.monotonic()
        self.run_it(0, "compare", "wide", "wide")
        self.run_it(0, "report", "--force", "wide", "wide")
        self.run_it(0, "plot", "wide", "-o", "wide.svg")
        self.assertGreater(30, time.monotonic() - start)

    def test_without_the_packages_the_rest_is_built(self):
        lean = build.programs(HOST, "command") / "pmcdirect"
        self.assertIn("install libjansson-dev, libcairo2-dev",
                      self.run_it(2, "plot", "x", command=lean))
