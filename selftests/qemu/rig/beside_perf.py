# SPDX-License-Identifier: MIT
"""What the command takes on this machine, beside Debian's perf."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import RigError, build
from .cost_tables import table
from .host import call, install
from .native import HOST

IDLE_THREADS = """
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *idle(void *unused)
{
    for (;;)
        pause();
}

int main(void)
{
    pthread_t thread;

    for (int i = 1; i < 1000; i++)
        pthread_create(&thread, NULL, idle, NULL);
    puts("ready");
    fflush(stdout);
    getchar();
}
"""


@dataclass(frozen=True)
class Usage:
    """Of a command and all that it has waited for."""

    seconds: float
    cpu_seconds: float
    peak_bytes: float


def usage_of(*words: str | Path) -> Usage:
    start = time.monotonic()
    with subprocess.Popen(words, stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RigError(f"{' '.join(map(str, words))} failed")
    return Usage(time.monotonic() - start, used.ru_utime + used.ru_stime,
                 1024 * used.ru_maxrss)


@contextmanager
def idle_threads() -> Iterator[int]:
    with tempfile.TemporaryDirectory() as scratch:
        call("gcc", "-o", f"{scratch}/idle", "-xc", "-", "-pthread",
             stdin=IDLE_THREADS)
        with subprocess.Popen(f"{scratch}/idle", stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as process:
            assert process.stdout
            process.stdout.readline()
            yield process.pid


def stat_row(name: str, words: Sequence[str], runs: int) -> list[str]:
    tools = str(build.whole_command(HOST)), "perf"
    ours, perfs = (median(times) for times in zip(*(
        [1e3 * usage_of(tool, "stat", *words).cpu_seconds for tool in tools]
        for _ in range(runs))))
    return [name, f"{ours:.1f}", f"{perfs:.1f}", f"{ours / perfs:.2f}"]


def stat_table() -> str:
    install("linux-perf")
    with idle_threads() as pid:
        attach = "-p", str(pid), "--timeout", "100"
        rows = [stat_row(f"`stat {name}`", words, runs)
                for name, words, runs in (
            ("true", ["true"], 101),
            ("-r 200 true", "-r 200 true".split(), 5),
            ("-p` on 1,000 threads, for `--timeout 100", attach, 21),
            ("-p --per-thread` on those, for `--timeout 100",
             (*attach, "--per-thread"), 21))]
    if not os.geteuid():
        rows.append(stat_row("`stat -a -I 10 sleep 1`",
                             "-a -I 10 sleep 1".split(), 5))
    return table(["Milliseconds of CPU time", "pmcdirect", "perf", "ratio"],
                 rows, 3)
