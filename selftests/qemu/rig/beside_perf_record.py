# SPDX-License-Identifier: MIT
"""What a profile takes on this machine, beside perf record and perf report."""

import json
import random
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from . import build
from .beside_perf import Usage, usage_of
from .cost_tables import table
from .host import call, install
from .native import HOST

RUNS = 3
# Both sample as often, and perf takes its usual 8 KiB of each stack.
PLAIN = ("-F", "1999"), ("-F", "1999")
WITH_CALLERS = ("-F", "997", "-g"), ("-F", "997", "--call-graph", "dwarf")


def programs(scratch: Path, length: int) -> dict[str, list[str]]:
    numbers = random.Random(1)
    (scratch / "input").write_text(
        "".join(f"{numbers.random()}\n" for _ in range(50000)))
    return {
        "python3": ["python3", "-c", "import json\nfor _ in "
                    f"range({40 * length}): json.loads(json.dumps("
                    "[{'a': i, 'b': str(i)} for i in range(9999)]))"],
        "xz": ["xz", "-c", *[f"{scratch}/input"] * 2 * length]}


def perfs_top(data: Path) -> dict[str, float]:
    lines = call("perf", "report", "-i", data, "--stdio", "--no-children",
                 "-g", "none", "--sort", "symbol")
    found = re.findall(r"^ +([\d.]+)% +\[.\] ((?!0x)\S+)", lines, re.M)
    return {name: float(share) for share, name in found[:5]}


def agreement(profile: Path, data: Path) -> str:
    """perf's share is of another run, and so has a like margin. A function
    that we never sampled has a share of 0, with the profile's least margin."""
    functions = json.loads(profile.read_text())["functions"]
    ours = {one["name"]: (one["self_percent"], one["margin_percent"])
            for one in reversed(functions)}
    unseen = 0, min(margin for _, margin in ours.values())
    top = perfs_top(data)
    agree = 0
    for name, perfs_share in top.items():
        share, margin = ours.get(name, unseen)
        agree += abs(share - perfs_share) <= 2 ** 0.5 * margin
    return f"{agree} of {len(top)}"


def one_round(scratch: Path, command: Sequence[str],
              options: tuple[Sequence[str], Sequence[str]]) -> list[Usage]:
    data = scratch / "perf.data"
    return [usage_of(*command),
            usage_of(build.whole_command(HOST), "record", "-o",
                     scratch / "profile.json", *options[0], "--", *command),
            usage_of("perf", "record", "-N", "-o", data, *options[1], "--",
                     *command),
            usage_of("perf", "report", "--stdio", "-i", data)]


def record_row(scratch: Path, name: str, command: Sequence[str],
               options: tuple[Sequence[str], Sequence[str]]) -> list[str]:
    rounds = [one_round(scratch, command, options) for _ in range(RUNS)]
    alone, ours, record, report = (
        median(one.seconds for one in each) for each in zip(*rounds))
    return [name, f"{alone:.2f}", f"{ours - alone:.2f}",
            f"{record + report - alone:.2f}",
            f"{own_peak(command, options[0]) / 2**20:.0f}",
            f"{rounds[0][3].peak_bytes / 2**20:.0f}",
            agreement(scratch / "profile.json", scratch / "perf.data")]


def own_peak(command: Sequence[str], options: Sequence[str]) -> float:
    """It attaches, since the memory of a child would count as its own."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        return float(call(
            "time", "-f", "%M", "-o", "/dev/stdout", build.whole_command(HOST),
            "record", *options, "-p", str(process.pid)).split()[-1]) * 1024


def record_table() -> str:
    install("linux-perf", "xz-utils", "time")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = [record_row(scratch, f"{name}{words}", command, options)
                for name, command in programs(scratch, 1).items()
                for words, options in (("", PLAIN), (", `-g`", WITH_CALLERS))]
        rows.append(record_row(scratch, "python3, `-g`, ten times as long",
                               programs(scratch, 10)["python3"], WITH_CALLERS))
    return table(["A profile of", "seconds alone", "we add", "perf adds",
                  "our MiB", "perf's MiB", "top five agree"], rows, 6)
