# SPDX-License-Identifier: MIT
"""Programs that were written from the last release's manual still compile
against today's headers and library, and still count.

It needs the repository's history.
"""

import re
import shlex
import tempfile
import unittest
from pathlib import Path

from rig import build, manual
from rig.guests import GUESTS
from rig.host import ROOT, call, install
from rig.machine import Machine
from rig.native import HOST

RELEASE = "5ecf70c"
EXAMPLES = ("checksum", "latency", "phases", "sorts", "uapi_only")
FLAGS = ("-O2", "-Werror", f"-I{ROOT}/include", "-Wl,-z,now")

# Each @PAGE WORD@ stands for the block of code in that page that has the word.
FRAGMENTS = """
#include <err.h>
#include <pmcdirect_bench.h>
#include <pmcdirect_regions.h>

#define work()      __asm__ __volatile__(".rept 100; nop; .endr")
#define multiply()  work()

int main(void)
{
    struct pmcd *set;

    if (pmcd_open(&set, "cycles,instructions", NULL) < 0)
        errx(1, "%s", pmcd_error());
    { @counting.md pmcd_overhead(@ }
    { @counting.md pmcd_enter_n@ }
    pmcd_close(set);
    { @counting.md PMCD_SCOPE_CPUS@ (void)options; }
    { @regions.md multiply@ }
}
"""

# It has more sets than stay live, makes a vfork child, and throws.
PROGRAM = """
#include <pmcdirect_bench.h>
#include <stdlib.h>
#include <unistd.h>

static void fail(void *) { throw 1; }

int main()
{
    struct pmcd_bench_case one = { "fail", fail };
    struct pmcd_results *results;
    struct pmcd_window window;
    struct pmcd *sets[40];
    int good = 0, lowest = dup(0);
    uint64_t count;

    close(lowest);
    try {
        pmcd_bench(&results, &one, 1, NULL);
    } catch (int) {
        printf("%s, ", dup(0) == lowest ? "closed" : "open");
    }
    for (struct pmcd *&set : sets)
        if (pmcd_open(&set, "instructions", NULL))
            return 1;
    for (struct pmcd *set : sets) {
        if (system("true") || pmcd_read(set, &count) ||
            pmcd_enter(set, &window))
            return printf("%s", pmcd_error());
        good += !pmcd_leave(set, &window, &count) && count && count < 20;
    }
    printf("%s\\n", good > 30 ? "counts" : "flagged");
}
"""

WITHOUT_MODULE = """
#include <pmcdirect.h>
#include <stdio.h>

static __attribute__((noipa)) long loop(struct pmcd *set, long turns)
{
    struct pmcd_snapshot before, after;
    uint64_t count;

    pmcd_start(set, &before);
    while (turns--)
        __asm__ __volatile__("");
    pmcd_stop(set, &after);
    return pmcd_delta(set, &before, &after, &count) & PMCD_INVALID ? 0 : count;
}

int main(void)
{
    struct pmcd *set;
    uint64_t total;
    long turn;

    if (pmcd_open(&set, "instructions", NULL))
        return puts(pmcd_error());
    turn = (loop(set, 2000000) - loop(set, 1000000) + 500000) / 1000000;
    puts(turn >= 2 && turn <= 4 && !pmcd_read(set, &total) &&
         total / 3000000 == turn ? "counts through perf" : pmcd_error());
}
"""


def synopses(release: Path) -> str:
    """C that uses each function of the manual pages, with the type given."""
    pages = "".join(page.read_text() for page in release.glob("man/*.3"))
    lines = [f"#include <{header.name}>"
             for header in release.glob("include/*.h")]
    lines += [f"void *has_{name} = {name};" for name in
              re.findall(r"^\.Nm (pmcd_\w+)", pages, re.M)
              if not (release / f"man/{name}.3").exists()]
    for result, rest in re.findall(r"^\.Ft (.*)\n\.F[no] (.*(?:\n\.Fa .*)*)",
                                   pages, re.M):
        # One page has a keyword as the name of a parameter.
        name, *parameters = shlex.split(re.sub(r"\n\.Fa|\bcase\b", "", rest))
        lines.append(f"{' '.join(shlex.split(result))} (*as_{name})"
                     f"({', '.join(parameters)}) = {name};")
    return "\n".join([*lines, "int main(void) { }"])


class Released(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.release = build.earlier_release(self.scratch, RELEASE)

    def recipe(self, page: str, word: str) -> str:
        return manual.recipe(str(self.release / page), word)

    def test_each_function_of_the_manual_pages_keeps_its_type(self) -> None:
        source = synopses(self.release)
        self.assertEqual(31, source.count("(*as_"))
        call("gcc", *FLAGS, "-o", self.scratch / "all", "-xc", "-", "-xnone",
             build.programs(HOST, "lib") / "libpmcdirect.so.1", stdin=source)

    def check(self, guest: str) -> None:
        arch = GUESTS[guest].arch
        library = build.programs(arch, "lib") / "libpmcdirect.so.1"
        install(f"g++-{arch.triple}" if guest != "x86-intel" else "g++",
                "patchelf")
        examples = self.release / "examples"
        in_cpp = {"throws": PROGRAM,
                  "scoped": (examples / "languages/scoped.cpp").read_text()}
        sources = in_cpp | {
            "first": self.recipe("README.md", "pmcd_open"),
            "alone": WITHOUT_MODULE,
            "fragments": re.sub(r"@(\S+) (\S+)@", lambda found: "\n" +
                                self.recipe(f"docs/{found[1]}", found[2]),
                                FRAGMENTS),
            **{name: (examples / f"{name}.c").read_text()
               for name in EXAMPLES}}
        for name, source in sources.items():
            call(f"{arch.triple}-{'g++' if name in in_cpp else 'gcc'}",
                 *FLAGS, "-Wall", "-o", self.scratch / name,
                 "-xc++" if name in in_cpp else "-xc", "-", "-xnone", library,
                 stdin=source)

        loader = Path(call("patchelf", "--print-interpreter",
                           self.scratch / "first").strip()).name
        files = [Path(call(f"{arch.triple}-g++", f"-print-file-name={name}")
                      .strip())
                 for name in (loader, "libc.so.6", "libm.so.6",
                              "libgcc_s.so.1", "libstdc++.so.6")]
        either_way = {
            "first": r"measure\n[1-9]\d+ cycles, [1-9]\d+ instructions",
            # The compiler makes each window differ by a few instructions.
            "fragments": r"(?s)(?=.* cycles, (9[5-9]|10[0-5]) instr)"
                         r".*multiply +100 [^\n]* 10\d{3} ",
            "scoped": r"the set counts 100\n",
            "checksum": r"0\.5\d times the instructions",
            "phases": r"multiply +100 ",
            "sorts": r"only a sum: a fixed cost",
            "latency": r"integer_square, latency +1 "}
        with_module = either_way | {
            "throws": r"^closed, counts\n$",
            "uapi_only": r"100000 turns of a loop: [23]00\d{3} "}
        without = either_way | {"alone": r"^counts through perf\n$"}
        if guest == "armv7":
            # There perf is read by system call, which allows no windows and
            # no exact differences.
            del without["fragments"], without["scoped"]

        def run_all(names: dict[str, str]) -> str:
            return "".join(f"{loader} --library-path . ./{name} 2>&1; "
                           "printf '\\0'; " for name in names)

        output = bytearray()
        Machine(guest, arch.series, exact=True, timeout=600).run(
            f"cd /usr/local/bin; {run_all(with_module)} rmmod pmcdirect; "
            f"sysctl -qew kernel.perf_user_access=1; {run_all(without)}",
            [*files, library, *(self.scratch / name for name in sources)],
            output.extend, output.extend)
        for (name, pattern), text in zip(
                [*with_module.items(), *without.items()],
                output.decode().split("\0")[:-1], strict=True):
            self.assertRegex(text, pattern, name)

    def test_on_arm64(self) -> None:
        self.check("arm64")

    def test_on_armv7(self) -> None:
        self.check("armv7")

    def test_on_x86(self) -> None:
        self.check("x86-intel")
