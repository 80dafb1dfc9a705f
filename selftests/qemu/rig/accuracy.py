# SPDX-License-Identifier: MIT
"""How right benchmarks and their verdicts are on this machine's own CPU."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from . import build
from .cost_tables import table
from .host import ROOT, call, install, say
from .native import HOST

SOURCE = ROOT / "selftests/accuracy"
LENGTHS = 0, 40, 100, 400, 4000
CHAIN_RUNS, TRIALS, RUNS_A_SIDE = 3, 100, 5
# The values of enum pmcd_verdict.
TOO_FEW, LESS, MORE = 0, 2, 3
# The program's usual amount of work.
WORK = 1000

TWINS = {"a chain of 40": "short", "a chain of 4000": "long",
         "100 loads from 16 MiB": "memory", "a page fault": "faults"}

# It takes an amount of work, and the file to write the results to.
Run = Callable[[int, Path], object]


def compile_into(scratch: Path) -> None:
    install("g++", "libbenchmark-dev")
    flags = "-O2", "-Wall", "-Werror", f"-I{ROOT}/include"
    call("gcc", *flags, "-c", SOURCE / "chains.c", cwd=scratch)
    call("gcc", *flags, "-static", "-o", "ours", SOURCE / "main.c", "chains.o",
         build.programs(HOST, "lib") / "libpmcdirect.a", "-pthread", "-lm",
         cwd=scratch)
    call("g++", *flags, "-o", "google", SOURCE / "google.cpp", "chains.o",
         "-lbenchmark", "-pthread", cwd=scratch)


def ours(scratch: Path, *arguments: str,
         work: int = WORK) -> list[tuple[float, int]]:
    """The median time and the verdict of each case."""
    report = call("env", f"WORK={work}", scratch / "ours", *arguments)
    return [(float(figure), int(verdict))
            for _, figure, verdict in map(str.split, report.splitlines())]


def our_chains(scratch: Path, form: str) -> list[float]:
    return [figure for figure, _ in ours(scratch, "chains", form)]


def googles_chains(scratch: Path, form: str) -> list[float]:
    report = call(scratch / "google", form, "--benchmark_format=json")
    return [row["real_time"] for row in json.loads(report)["benchmarks"]]


def distances(times: list[float]) -> list[float]:
    """In percent. The longest chain gives the time of a multiplication, and
    the empty function's distance is a share of the shortest chain."""
    step = times[-1] / LENGTHS[-1]
    return [100 * (took - length * step) / ((length or LENGTHS[1]) * step)
            for length, took in zip(LENGTHS[:-1], times)]


def chains(scratch: Path) -> Iterator[list[str]]:
    for form in "independent", "dependent":
        for name, measure in (("pmcdirect", our_chains),
                              ("Google Benchmark", googles_chains)):
            start = time.monotonic()
            runs = [distances(measure(scratch, form))
                    for _ in range(CHAIN_RUNS)]
            took = (time.monotonic() - start) / CHAIN_RUNS
            yield [f"{name}, {form} calls",
                   *(f"{median(column):+.1f}%" for column in zip(*runs)),
                   f"{max(abs(one) for run in runs for one in run):.1f}%",
                   f"{took:.2f}"]


def verdicts(scratch: Path) -> Iterator[list[str]]:
    pairs = {f"identical: {label}": ("twins", function, WORK)
             for label, function in TWINS.items()}
    # The shorter function is measured in batches, and the longer one is not.
    pairs |= {f"{work} multiplications, and 11 times as many in 1 call of {n}":
              ("seldom", str(n), work)
              for work in (400, 8000) for n in (8, 64)}
    for label, (mode, which, work) in pairs.items():
        runs = [ours(scratch, mode, which, work=work) for _ in range(TRIALS)]
        said = [verdict for _, (_, verdict) in runs]
        agree = sum(abs(second - first) <= first / 50
                    for (first, _), (second, _) in runs)
        yield [label, *(str(said.count(one)) for one in (MORE, LESS, TOO_FEW)),
               str(agree)]


def side(folder: Path, run: Run, work: int) -> Path:
    folder.mkdir(exist_ok=True)
    for number in range(RUNS_A_SIDE):
        file = folder / f"{number}.json"
        file.unlink(missing_ok=True)
        run(work, file)
    return folder


def compare(old: Path, new: Path) -> tuple[str, float]:
    report = call(build.whole_command(HOST), "compare", "--json", "-e", "time",
                  old, new)
    row, = json.loads(report)["comparisons"]
    return row["verdict"], row["change_percent"]


def gate(scratch: Path, run: Run, slower: Callable[[], int]) -> list[str]:
    """The middle side is the new one of the first comparison and the old one
    of the second, so in each the new runs follow the old ones at once."""
    same, slow = [], []
    for _ in range(TRIALS):
        first, second, third = (
            side(scratch / name, run, work) for name, work
            in (("first", WORK), ("second", WORK), ("third", slower())))
        same.append(compare(first, second))
        slow.append(compare(second, third))
    return [str(sum(verdict in ("less", "more") for verdict, _ in same)),
            str(sum(verdict == "more" for verdict, _ in slow)),
            f"{median(change for _, change in slow):+.1f}%"]


def gates(scratch: Path) -> Iterator[list[str]]:
    def benchmark(function: str) -> Run:
        return lambda work, file: call(
            "env", f"WORK={work}", f"PMCDIRECT_OUTPUT={file}",
            scratch / "ours", "one", function)

    def stat(work: int, file: Path) -> None:
        call("env", f"WORK={work}", build.whole_command(HOST), "stat", "-j",
             "-r", "5", "-e", "time", "-o", file, scratch / "ours", "spin",
             "1000")

    times: dict[int, list[int]] = {0: [], WORK: []}

    def slower_command() -> int:
        """Starting a process takes time too, so a tenth more work is too
        little. The least times so far give its share, despite any noise."""
        file = scratch / "share.json"
        for work, counts in times.items():
            stat(work, file)
            counts += json.loads(file.read_text())["events"][0]["counts"]
        share = 1 - min(times[0]) / min(times[WORK])
        return round(WORK * (1 + 0.1 / max(share, 0.1)))

    for label, function in (("1000 multiplications", "compute"),
                            ("100 loads from 16 MiB", "memory")):
        yield [label,
               *gate(scratch, benchmark(function), lambda: WORK * 11 // 10)]
    yield ["`stat -r 5` of a million multiplications",
           *gate(scratch, stat, slower_command)]


def tables() -> list[str]:
    say("measuring accuracy, which takes about seven minutes of an idle CPU")
    with tempfile.TemporaryDirectory(prefix="pmcdirect-") as name:
        scratch = Path(name)
        compile_into(scratch)
        return [table(heading, rows, len(heading) - 1) for heading, rows in (
            ([f"Distance from the truth, median of {CHAIN_RUNS} runs",
              f"empty, as a share of {LENGTHS[1]}",
              *(f"chain of {length}" for length in LENGTHS[1:-1]),
              "worst of any run", "seconds a run"], chains(scratch)),
            ([f"Verdicts on the second of two cases, in {TRIALS} runs",
              "more", "less", "too few samples", "medians within 2%"],
             verdicts(scratch)),
            ([f"Of {TRIALS} comparisons, with {RUNS_A_SIDE} runs a side",
              "claim a difference from itself", "find a slowdown of 10%",
              "that slowdown's median"], gates(scratch)))]
