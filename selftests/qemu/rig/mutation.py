# SPDX-License-Identifier: MIT
"""Takes checks out of the source one at a time, to see a test fail for each.

All of them go into one build, each behind a test of which mutant is chosen.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import RigError, build, plan
from .guests import GUESTS
from .host import call
from .kernel import Kernel, kselftest
from .machine import Machine
from .table import SERIES

# In the kernel the choice has to outlast a reload of the module. Any negative
# kernel.panic means the same to the kernel itself.
PRELUDE = """
#ifdef __KERNEL__
extern int panic_timeout;
#define IS_MUTANT(n) (panic_timeout == -1 - (n))
#else
extern char *getenv(const char *name);
extern int atoi(const char *text);
static int mutant;
static __attribute__((constructor)) void choose_mutant(void)
{
    mutant = atoi(getenv("MUTANT") ?: "0");
}
#define IS_MUTANT(n) (mutant == (n))
#endif
"""
# Of all warnings, only that about RCU does not heed panic_on_warn.
SHELL = f"""{plan.PREPARE}
echo 1 >/proc/sys/kernel/panic_on_warn
cd /opt/kselftest/pmcdirect
attempt() {{
    rmmod pmcdirect
    echo -$((1 + $1)) >/proc/sys/kernel/panic
    modprobe pmcdirect && chgrp pmcdirect /dev/pmcdirect &&
        MUTANT=$1 timeout 200 ./$2 -t $3 >/tmp/output 2>&1 &&
        grep -q '^ok [^#]*$' /tmp/output &&
        ! dmesg -c | grep -q 'suspicious RCU usage'
}}
try() {{
    attempt 0 $2 $3 || {{ cat /tmp/output; exit; }}
    echo "=== $1 begins"
    ! attempt "$@" || echo "=== $1 survives"
}}
"""


@dataclass(frozen=True)
class Mutant:
    """A program and its case; a file; and one or more places in that file.

    In a place, [[A => B]] is the expression A and what replaces it, and [[A]]
    is a call that is left out. Text around that only tells places apart.
    """

    test: str
    file: str
    places: tuple[str, ...]

    def edits(self, number: int, text: str) -> Iterator[tuple[int, int, str]]:
        for place in self.places:
            before, change, after = re.findall(r"(.*?)\[\[(.*)\]\](.*)",
                                               place)[0]
            old, _, new = change.partition(" => ")
            found = list(re.finditer("{}({}){}".format(*(
                r"\s+".join(map(re.escape, part.split(" ")))
                for part in (before, old, after))), text))
            if len(found) != 1:
                raise RigError(f"{self.file} has '{place}' {len(found)} times")
            yield (*found[0].span(1),
                   f"(IS_MUTANT({number}) ? ({new}) : ({found[0][1]}))" if new
                   else f"({{ if (!IS_MUTANT({number})) {found[0][1]}; }})")


def in_file(file: str, *mutants: Sequence[str]) -> list[Mutant]:
    return [Mutant(test, file, tuple(places)) for test, *places in mutants]


def mutate(source: Path, mutants: Sequence[Mutant]) -> None:
    for name in {mutant.file for mutant in mutants}:
        text = (source / name).read_text()
        for start, end, new in sorted(
                (edit for number, mutant in enumerate(mutants, 1)
                 if mutant.file == name
                 for edit in mutant.edits(number, text)), reverse=True):
            text = text[:start] + new + text[end:]
        (source / name).write_text(text)
    (source / "mutant.h").write_text(PRELUDE)


def compile_all(machine: Machine, mutants: Sequence[Mutant],
                scratch: Path) -> list[Path]:
    guest = GUESTS[machine.guest]
    kernel = Kernel(guest.arch, SERIES[machine.series])
    source = build.release(scratch)
    mutate(source, mutants)
    call("make", "-j2", "faulty-module", "OUT=out", *kernel.make_variables,
         "KCFLAGS=-g0",
         f"FAULTS=CFLAGS_main.o=-DFAULTS_ARE_HERE PMCDIRECT_PRELUDE='{source}/"
         f"mutant.h {source}/selftests/modules/helper/faults.h'", cwd=source)
    # The prelude changes the versions of the symbols that a client uses.
    call("sed", "-i", "s/load_client(0)/load_client(1)/",
         *source.glob("selftests/kapi/*.c"))
    programs = {mutant.test.split()[0] for mutant in mutants}
    call("make", "-j2", "-C", "selftests", "install", "LDFLAGS=-static",
         *build.compiler(guest.programs_arch),
         f"CPPFLAGS=-include {source}/mutant.h", f"KSELFTEST={kselftest()}",
         f"TESTS={' '.join(programs)}", f"INSTALL_PATH={scratch}/kselftest",
         cwd=source)
    module = shutil.copy(source / "out/faulty/kmod/pmcdirect.ko", scratch)
    return [Path(module), scratch / "kselftest", build.test_module(kernel),
            *build.client_modules(kernel)]


def survivors(machine: Machine, mutants: Sequence[Mutant],
              scratch: Path) -> Iterator[Mutant]:
    """Each test must pass just before its mutant is chosen. A mutant may ruin
    the guest, and then the rest go on in a new one."""
    files = compile_all(machine, mutants, scratch)
    done = 0
    while done < len(mutants):
        output = bytearray()
        try:
            machine.run(
                "cp /usr/local/bin/pmcdirect.ko /lib/modules/*/\n" + SHELL +
                "".join(f"try {number} {mutant.test}\n" for number, mutant
                        in enumerate(mutants[done:], done + 1)),
                files, output.extend, output.extend)
        except RigError as error:
            output += str(error).encode()
        text = output.decode(errors="replace")
        if not (begun := re.findall(r"=== (\d+) begins", text)):
            raise RigError(f"{mutants[done].test} fails by itself:\n{text}")
        for number in re.findall(r"=== (\d+) survives", text):
            yield mutants[int(number) - 1]
        done = int(begun[-1])


def unmet(machine: Machine, mutants: Sequence[Mutant],
          scratch: Path) -> list[str]:
    """The other way round: each test must pass only with its mutant. Returns
    the output of those that do otherwise."""
    output = bytearray()
    machine.run(
        "cp /usr/local/bin/pmcdirect.ko /lib/modules/*/\n" + SHELL + "".join(
            f"! attempt 0 {mutant.test} && attempt {number} {mutant.test} && "
            f"echo === || {{ echo '=== {number}'; cat /tmp/output; }}\n"
            for number, mutant in enumerate(mutants, 1)),
        compile_all(machine, mutants, scratch), output.extend, output.extend)
    parts = output.decode(errors="replace").split("===")[1:]
    if len(parts) != len(mutants):
        raise RigError(output.decode(errors="replace"))
    return [part for part in parts if part.startswith(" ")]
