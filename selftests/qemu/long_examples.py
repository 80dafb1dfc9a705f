# SPDX-License-Identifier: MIT
"""The examples, built as their users build them, count what is known."""

import json
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.host import ROOT, call, install
from rig.initramfs import with_libraries
from rig.machine import Machine
from rig.native import HOST

GUEST = {"amd64": "x86-intel", "arm64": "arm64"}[HOST.debian]
PYTHON = "/usr/bin/python3"


class Examples(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def outputs(self, files, *commands):
        output = bytearray()
        Machine(GUEST, "6.1", exact=True).run(
            "cp -r /opt/system/* / 2>/dev/null; " + "".join(
                f"{command} 2>&1; printf '\\0'\n" for command in commands),
            files, output.extend, output.extend)
        return output.decode().split("\0")[:-1]

    def test_in_c(self):
        phases, sorts, latency = self.outputs(
            [ROOT / f"examples/{name}.c"
             for name in ("phases", "sorts", "latency")],
            "PMCDIRECT_OUTPUT=r.json phases; cat r.json",
            "PMCDIRECT_OUTPUT=s.json sorts >/dev/null; cat s.json", "latency")

        counts = {region["path"]: region["counts"]["instructions"]
                  for region in json.loads(phases)["regions"]}
        for path, known, calls in (
                ("read", 900, 1), ("solve/multiply", 60000, 100),
                ("solve/check", 20000, 100), ("solve", 80000, 2000)):
            self.assertAlmostEqual(known, counts[path], delta=calls)

        rows = {(row["name"], row["value"]): row for row in
                json.loads(sorts)["results"] if row["event"] == "instructions"}
        line = rows["only a sum", 512]
        self.assertEqual((0, round(line["slope"])),
                         (line["fit_error"], line["slope"]))
        self.assertEqual(["less", "more"], [rows["insertion", size]["verdict"]
                                            for size in (8, 512)])
        self.assertEqual(4, len(re.findall(
            r"_square, \w+ +1 +1\.00 ",
            latency.split("instructions")[1])), latency)

    def test_in_cpp_by_cmake_and_in_python(self):
        install("cmake", "g++", "libbenchmark-dev", "python3")
        system, built = self.scratch / "system", self.scratch / "built"
        call("make", "-j2", "install-library", f"DESTDIR={system}",
             "PREFIX=/usr", "PACKAGES=", *build.compiler(HOST),
             f"OUT={self.scratch}/out", cwd=ROOT)
        call("cmake", "-S", ROOT / "examples/languages", "-B", built,
             f"-DCMAKE_PREFIX_PATH={system}/usr", "-DCMAKE_BUILD_TYPE=Release")
        call("cmake", "--build", built, "-j2")
        programs = built / "scoped", built / "google", Path(PYTHON)
        library = Path(call(PYTHON, "-c", "import os; print(os.__file__)")
                       .strip()).parent
        shutil.copytree(library, system / library.relative_to("/"),
                        ignore=shutil.ignore_patterns("test", "config-*"))
        with_libraries(system, *programs, *library.glob("*/_ctypes.*.so"))

        scoped, google, python = self.outputs(
            [system, *programs, ROOT / "examples/languages/count.py"],
            "PMCDIRECT_EVENTS=instructions scoped",
            "google --benchmark_format=json --benchmark_out=g >/dev/null 2>&1;"
            " cat g", "PYTHONHOME=/usr python3 /usr/local/bin/count.py")

        self.assertIn("the set counts 100\n", scoped)
        self.assertRegex(scoped, r"instructions +median\n  work +100\n")
        self.assertRegex(scoped, r"\nwork +1 +(99|100|101) ")
        plain, paused = json.loads(google)["benchmarks"]
        # The loop's own two or three come on top, and so do a pause's reads.
        self.assertAlmostEqual(102.5, plain["instructions"], delta=0.6)
        self.assertAlmostEqual(120, paused["instructions"], delta=20)
        first, second, third = map(int, re.findall(r"'instructions': (\d+)",
                                                   python))
        self.assertAlmostEqual(1, (third - second) / (second - first),
                               delta=0.02)
