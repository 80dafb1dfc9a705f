# SPDX-License-Identifier: MIT
"""What the command and the benchmark write, read by parsers of others."""

import csv
import io
import json
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.debian import Archive
from rig.guests import GUESTS
from rig.host import cached, call
from rig.machine import Machine

NASTY = '=a,"b"\\\n\x1bé'

BENCHMARK = """
#include <pmcdirect_bench.h>
#include <stdlib.h>

static void nothing(void *unused) { }

int main(int argc, char **argv)
{
    struct pmcd_bench_case one = { argv[2], nothing, NULL, 3 };
    struct pmcd_results *results;

    return pmcd_bench(&results, &one, 1, NULL) ||
           pmcd_bench_print(results, stdout, atoi(argv[1]));
}
"""


def outputs(guest, files, *commands):
    """Each command's output and errors, as strict UTF-8."""
    output = bytearray()
    Machine(guest, "6.1", exact=True, timeout=200).run(
        "".join(f"({command}) 2>&1; printf '\\0'\n" for command in commands),
        files, output.extend, output.extend)
    return output.decode().split("\0")[:-1]


def first_column(text):
    return [int(line.split(",")[0]) for line in text.splitlines()]


def dynamic_command(guest, scratch):
    """The files for the command with libpfm4, and the words that start it."""
    arch = GUESTS[guest].arch

    def fetch(root):
        Archive("bookworm", arch.debian).unpack(root, f"libpfm4:{arch.debian}")

    out = build.programs(arch, "command")
    program = scratch / "dynamic"
    call(f"{arch.triple}-gcc", "-o", program, *build.command_objects(out),
         out / "libpmcdirect.a", "-lm")
    loader = Path(call("patchelf", "--print-interpreter", program).strip())
    files = [Path(call(f"{arch.triple}-gcc", f"-print-file-name={name}")
                  .strip())
             for name in (loader.name, "libc.so.6", "libm.so.6")]
    pfm = next(cached(f"libpfm4-{arch.debian}", "bookworm", fetch).rglob(
        "libpfm.so.4"))
    return ([program, shutil.copy(pfm, scratch / pfm.name), *files],
            f"{loader.name} --library-path /usr/local/bin "
            "/usr/local/bin/dynamic")


class Output(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_text_from_users_stays_text(self):
        source = self.scratch / "benchmark.c"
        source.write_text(BENCHMARK)
        word = shlex.quote(NASTY)
        event = 'cpu/event=0x11,name="x"/'
        info, listing, doctor, stat, intervals, fields, table, rows, bench = (
            outputs(
                "arm64", [source],
                "cp /usr/bin/pmcdirect '/tmp/a\"b'; '/tmp/a\"b' stat -o "
                "/dev/null -e cycles pmcdirect info --json",
                "pmcdirect list --json", "pmcdirect doctor --json",
                f"pmcdirect stat --json -r 2 true {word} $(printf '\\377')",
                "pmcdirect stat --json -a -I 10 --interval-count 2",
                f"pmcdirect stat -x, -e '{event}' true",
                *(f"benchmark {form} {word}" for form in range(3))))

        self.assertEqual('a"b', json.loads(info)["holders"][0]["name"])
        self.assertEqual(6, json.loads(info)["core_types"][0]
                         ["general_counters"])
        self.assertIn({"name": "SW_INCR", "description":
                       "Writes to the software increment register"},
                      json.loads(listing)["events"])
        self.assertTrue(json.loads(doctor)["works"])
        self.assertEqual(["true", NASTY, "\ufffd"],
                         json.loads(stat)["command"])
        self.assertEqual(2, len(json.loads(stat)["events"][1]["counts"]))
        self.assertAlmostEqual(1, json.loads(stat)["instructions_per_cycle"],
                               delta=0.1)
        self.assertEqual([1, 2], [round(json.loads(line)["interval_end"] * 100)
                                  for line in intervals.splitlines()])
        self.assertEqual('"x"', next(csv.reader([fields]))[2])

        self.assertIn('=a,"b"\\??é', table)
        row = list(csv.DictReader(io.StringIO(rows, newline="")))[1]
        self.assertEqual(("'" + NASTY, "instructions", "0"),
                         (row["name"], row["event"], row["median"]))
        result = json.loads(bench)["results"][1]
        self.assertEqual(NASTY, result["name"])
        self.assertEqual(result["overhead"], min(result["counts"]))

    def test_libpfm4_gives_the_names_of_an_intel_model(self):
        files, command = dynamic_command("x86-intel", self.scratch)
        stat = f"{command} stat -x, -e"
        (listing, counts, perfs, offcore, typo, software, saved,
         without) = outputs(
            "x86-intel", files, f"{command} list 'uops_retired.*'",
            f"{stat} instructions,skl::inst_retired:any_p,"
            "INST_RETIRED:ANY_P:k,UOPS_RETIRED.ALL:uk true",
            f"{stat} cpu/inst_retired.any_p/u,perf::instructions:u=1:k=0,"
            "cpu/uops_issued.any,name=issued/u true",
            f"{stat} OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE true",
            f"{stat} UOPS_RETIRD.RETIRE_SLOTS true",
            f"{stat} bpf-output true",
            f"{command} enable -pe UOPS_RETIRED.RETIRE_SLOTS:u:k >/dev/null; "
            "rmmod pmcdirect; modprobe pmcdirect; "
            "cat /sys/module/pmcdirect/parameters/open_events",
            f"rm /usr/local/bin/libpfm.so.4; {stat} UOPS_RETIRED.ALL true")

        self.assertRegex(listing, r"UOPS_RETIRED\.RETIRE_SLOTS +\w")
        ours, theirs, kernel, _ = first_column(counts)
        self.assertEqual(ours, theirs)
        self.assertNotIn(kernel, (0, ours))
        self.assertRegex(perfs, r"^([1-9]\d*),.*\n\1,.*\n\d+,,issued,")
        retired, _, issued = first_column(perfs)
        # An instruction takes twelve slots, and 26% of them issue.
        self.assertAlmostEqual(3.12, issued / retired, delta=0.01)
        self.assertRegex(offcore, r"^[1-9]\d*,,OFFCORE_RESPONSE_0")
        self.assertIn("did you mean 'UOPS_RETIRED.RETIRE_SLOTS'?", typo)
        self.assertIn("unknown event", software)
        self.assertEqual("cpu/config=0x2c2/uk\n", saved)
        self.assertIn("install libpfm4", without)

    def test_libpfm4_gives_the_names_of_an_arm_model(self):
        files, command = dynamic_command("raspi3", self.scratch)
        listing, counts = outputs(
            "raspi3", files, f"{command} list bus_write",
            f"{command} stat -x, -e BUS_WRITE_ACCESS,INST_RETIRED true")
        self.assertIn("BUS_WRITE_ACCESS ", listing)
        self.assertRegex(counts, r"^\d+,,BUS_WRITE_ACCESS,.*\n\d+,,INST_R")
        writes, retired = first_column(counts)
        # The model makes this rate from the event's code, 0x61.
        self.assertAlmostEqual(975e-6, writes / retired, delta=5e-6)
