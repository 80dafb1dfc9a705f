# SPDX-License-Identifier: MIT
"""Many commands in one boot, with Debian's perf at hand to judge them."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from . import perf
from .guests import GUESTS
from .machine import Machine

# Its rounds are the argument, or a million.
WORK = """
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (long i = argc > 1 ? atol(argv[1]) : 1000000; i; i--)
        __asm__ __volatile__("nop");
}
"""
# Emulated interrupts are so slow that perf would throttle them.
PREPARE = (f"{perf.UNPACK}; cd /tmp; "
           "echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent\n")


@dataclass(frozen=True)
class Outcome:
    status: int
    text: str


def run(machine: Machine, commands: Iterable[str],
        programs: Mapping[str, str] | None = None,
        system: Path | None = None) -> dict[str, Outcome]:
    """Each runs once, in a shell of its own. The programs are C source.

    A folder that is named system can take the place of the one with perf.
    """
    lines = list(dict.fromkeys(commands))
    output = bytearray()
    with tempfile.TemporaryDirectory() as scratch:
        files = [system or perf.for_guest(GUESTS[machine.guest].programs_arch,
                                          machine.series)]
        for name, source in {"work": WORK, **(programs or {})}.items():
            files.append(Path(scratch, f"{name}.c"))
            files[-1].write_text(source)
        machine.run(PREPARE + "".join(
            f"({line}) >.out 2>&1; printf '%s\\0' $?; cat .out; printf '\\0'\n"
            for line in lines), files, output.extend, output.extend)
    parts = output.decode(errors="replace").split("\0")
    return {line: Outcome(int(parts[2 * i]), parts[2 * i + 1])
            for i, line in enumerate(lines)}
