# SPDX-License-Identifier: MIT
"""The figures of "make bench" keep within their limits."""

import unittest
from collections.abc import Iterator

from rig import cost_tables, costs
from rig.costs import THROUGH_PERF, Column

Limits = Iterator[tuple[str, float]]

READ = "read: pmcd_read"
FURTHER = "read: pmcd_read_n, each further counter"
SAMPLE = "empty window: pmcd_start, pmcd_stop"
FIRST_OF_4 = "empty window of 4: pmcd_start, the first event"
SAMPLE_OF_4 = "empty window of 4: pmcd_start, the worst event"
WINDOW_OF_4 = "empty window of 4: pmcd_enter_n, the worst event"
REGION = "a region: pmcdirect"
SWITCH = "added to a counted thread's switch"
CHAIN = "a sample with a call chain"
OPEN = "open and close of 2, beside another"

# The module's figures in version 0.1.0, in the order of costs.COLUMNS. None
# may grow by more than one instruction, except as in GROWTH.
WITH_MODULE = {
    READ: (19, 19, 27, 19),
    "read: pmcd_read_n": (16, 16, 24, 17),
    "read: pmcd_read, each further counter": (12, 12, 18, 12),
    FURTHER: (9, 9, 17, 12),
    "a lone read: pmcd_read": (25, 23, 34, 22),
    "a lone read: pmcd_read_n": (22, 17, 31, 19),
    "read of 2: pmcd_read": (31, 31, 45, 31),
    "read of 2: pmcd_read_n": (27, 26, 43, 30),
    "read of 4: pmcd_read": (55, 55, 82, 55),
    "read of 4: pmcd_read_n": (44, 44, 75, 52),
    SAMPLE: (15, 14, 20, 13),
    "empty window of 2: pmcd_start, the worst event": (32, 32, 47, 31),
    FIRST_OF_4: (15, 14, 20, 13),
    SAMPLE_OF_4: (39, 37, 64, 38),
    "empty window: pmcd_enter, pmcd_leave": (6, 4, 8, 6),
    "empty window of 2: pmcd_enter_n, the worst event": (10, 10, 18, 12),
    WINDOW_OF_4: (18, 18, 34, 22),
    REGION: (166, 154, 219, 178),
}
# The same for clang. gcc with -fPIC has the figures above.
WITH_CLANG = {
    "read: pmcd_read_n": (16, 16, 23, 19),
    FURTHER: (10, 8, 19, 12),
    FIRST_OF_4: (15, 14, 21, 13),
    SAMPLE_OF_4: (39, 36, 65, 37),
    WINDOW_OF_4: (18, 18, 39, 22),
}
# RISC-V has no paired load for a view, and no branch on one bit. For ARMv7,
# clang's code is longer than gcc's.
GROWTH = {"RISC-V": 5, "with clang: ARMv7": 5}
# These differ by up to 140 between runs.
ADDED_TO_SWITCH = (900, 750, 1100, 900)

# The limits where perf's page can be read, which it cannot on ARMv7.
FROM_PERFS_PAGE = {
    READ: 22, "read: pmcd_read, each further counter": 14,
    "read: pmcd_read, each further different counter": 14,
    SAMPLE: 24, WINDOW_OF_4: 24}


def figure(column: Column, what: str) -> int:
    found = column[what]
    if not isinstance(found, int):
        raise AssertionError(f"'{what}' has no figure: {found}")
    return found


def inline_limits(name: str, of: Column, index: int) -> Limits:
    growth = GROWTH.get(name, 1)
    for what, figures in WITH_MODULE.items():
        yield what, figures[index] + growth
    for what, figures in WITH_CLANG.items():
        yield (f"with clang: {what}",
               figures[index] + GROWTH.get(f"with clang: {name}", growth))
        yield f"with -fPIC: {what}", WITH_MODULE[what][index] + growth
    for read in "read", "a lone read", "read of 2", "read of 4":
        if rival := cost_tables.best_rival(of, f"{read}: pmcd_read"):
            yield f"{read}: pmcd_read", rival[0]
    yield (f"{REGION}, 10000 names in variables",
           figure(of, f"{REGION}, 10 names in variables") * 1.1)


def limits_through_perf(of: Column, allowance: float) -> Limits:
    if isinstance(of["read: perf's page"], int):
        for what, limit in FROM_PERFS_PAGE.items():
            yield what + THROUGH_PERF, limit * allowance
        yield REGION + THROUGH_PERF, figure(of, REGION) * 1.25 * allowance
    for read in "by system call, read", "by system call, read of 2":
        yield (f"{read}: pmcd_read{THROUGH_PERF}",
               figure(of, f"{read}: perf's read()") * 1.6 * allowance)


def kernel_limits(of: Column, index: int, allowance: float) -> Limits:
    yield f"{SWITCH}: pmcdirect", ADDED_TO_SWITCH[index]
    yield "added to its switch by a thread's own further set", 250 * allowance
    for what, share in (("added to others' switches", 1), (SWITCH, 0.5),
                        (OPEN, 1), (CHAIN, 1.1)):
        yield (f"{what}: pmcdirect",
               figure(of, f"{what}: perf") * share * allowance)
    for what, growth in ("a read", 1), ("a counted thread's switch", 1.05):
        yield (f"with 1000 sets open: {what}",
               figure(of, f"with 1 set open: {what}") * growth)


class Costs(unittest.TestCase):
    def check(self, name: str, of: Column, index: int) -> None:
        allowance = 1 if name in ("arm64", "x86-64") else 1.5
        for what, limit in (*inline_limits(name, of, index),
                            *limits_through_perf(of, allowance),
                            *kernel_limits(of, index, allowance)):
            with self.subTest(f"{name}: {what}"):
                self.assertGreater(figure(of, what), 0)
                self.assertLessEqual(figure(of, what), limit)
        # RISC-V's clock ticks once in a hundred instructions.
        unused = figure(of, "added to a switch: the module, unused")
        self.assertAlmostEqual(0, unused, delta=int(allowance > 1))

    def test_on_each_architecture(self) -> None:
        columns = costs.measure()
        print(*cost_tables.emulated(columns), sep="\n\n")
        for index, (name, column) in enumerate(columns.items()):
            self.check(name, column, index)

        self.assertLessEqual(
            figure(columns["ARMv7"], f"{CHAIN}: pmcdirect"),
            figure(columns["ARMv7"], f"{CHAIN}: perf") * 1.1)
        # A PAPI that has fallen back to system calls is no fair rival.
        for name in "arm64", "x86-64":
            self.assertLess(figure(columns[name], "read: PAPI") * 2,
                            figure(columns[name], "read: perf's read()"), name)
