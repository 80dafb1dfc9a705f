# SPDX-License-Identifier: MIT
"""Programs built from the last release work with today's library and module.

It needs the repository's history.
"""

import tempfile
import unittest
from pathlib import Path

from rig import build, tap
from rig.host import ROOT, call, install
from rig.kernel import kselftest
from rig.machine import Machine
from rig.table import GUESTS

RELEASE = "e399fe4"
STATIC = ("exact", "twins", "misuse", "bench")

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


class Released(unittest.TestCase):
    def check(self, guest):
        arch = GUESTS[guest].arch
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        call("git", "archive", "-o", scratch / "tar", RELEASE, cwd=ROOT)
        call("tar", "-xf", "tar", cwd=scratch)
        library = build.programs(arch, "lib") / "libpmcdirect.so.0"
        call("make", "-j2", f"CROSS_COMPILE={arch.triple}-", "OUT=out",
             "LDFLAGS=-static", f"KSELFTEST={kselftest()}", "lib",
             *(f"out/selftests/{name}" for name in STATIC), cwd=scratch)
        install(f"g++-{arch.triple}" if guest != "x86-intel" else "g++",
                "patchelf")
        call(f"{arch.triple}-g++", "-O2", "-Iinclude", "-o", "dynamic",
             "-xc++", "-", "-xnone", "out/libpmcdirect.so.0", cwd=scratch,
             stdin=PROGRAM)
        call(f"{arch.triple}-gcc", "-O2", "-Iinclude", "-o", "alone", "-xc",
             "-", "-xnone", "out/libpmcdirect.so.0", cwd=scratch,
             stdin=WITHOUT_MODULE)
        loader = Path(call("patchelf", "--print-interpreter", "dynamic",
                           cwd=scratch).strip()).name
        files = [Path(call(f"{arch.triple}-g++", f"-print-file-name={name}")
                      .strip())
                 for name in (loader, "libc.so.6", "libm.so.6",
                              "libgcc_s.so.1", "libstdc++.so.6")]

        output = bytearray()
        Machine(guest, arch.series, exact=True, timeout=600).run(
            "".join(f"{name} 2>&1; echo ===; " for name in STATIC) +
            f"cd /usr/local/bin; {loader} --library-path . ./dynamic; "
            "rmmod pmcdirect; sysctl -qew kernel.perf_user_access=1; "
            f"{loader} --library-path . ./alone",
            [*files, scratch / "dynamic", scratch / "alone", library,
             *(scratch / "out/selftests" / name for name in STATIC)],
            output.extend, output.extend)
        *results, rest = output.decode().split("===\n")
        for name, text in zip(STATIC, results, strict=True):
            self.assertEqual([], tap.judge(name, text, 0, ()).failures, text)
        self.assertEqual("closed, counts\ncounts through perf\n", rest)

    def test_on_arm64(self):
        self.check("arm64")

    def test_on_armv7(self):
        self.check("armv7")

    def test_on_x86(self):
        self.check("x86-intel")
