# SPDX-License-Identifier: MIT
"""Lay out what costs.py has measured as the tables of docs/performance.md."""

from collections.abc import Iterable, Iterator, Sequence

from .costs import THROUGH_PERF, VARIANTS, Column

Columns = dict[str, Column]

RIVALS = "perf's page", "perf's read()", "libperf", "PAPI", "perf"
SAMPLE = "empty window: pmcd_start, pmcd_stop"
OPEN = "open and close of 2, beside another: pmcdirect"
# A label, and our row. Its rivals' rows have the same words before the colon.
HEADLINES = {
    "a read, with the module": "read: pmcd_read",
    "a read, through perf": f"read: pmcd_read{THROUGH_PERF}",
    "a read by system call": f"by system call, read: pmcd_read{THROUGH_PERF}",
    "a read of four events, with the module": "read of 4: pmcd_read",
    "a read of four events, through perf":
    f"read of 4 different: pmcd_read{THROUGH_PERF}",
    "what an empty sample counts, with the module": SAMPLE,
    "what an empty sample counts, through perf": SAMPLE + THROUGH_PERF,
    "a region, with the module": "a region: pmcdirect",
    "a region, through perf": f"a region: pmcdirect{THROUGH_PERF}",
    "added to a context switch, with the module":
    "added to a counted thread's switch: pmcdirect",
    "open and close, with the module": OPEN,
}
# The rows that are about reading. The others are about the kernel's work.
READING = ("read", "a lone read", "empty window", "a region", "by system call",
           "page-faults")


def table(heading: Sequence[str], rows: Iterable[Sequence[str]],
          figures: int) -> str:
    """The first column is followed by that many that are set to the right."""
    rule = ["---", *["--:"] * figures, *["---"] * (len(heading) - figures - 1)]
    body = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([f"| {' | '.join(heading)} |", f"|{'|'.join(rule)}|",
                      *body]) if body else ""


def joined(columns: Columns, corner: str, rows: Iterable[str],
           *forms: str) -> str:
    """A cell has a figure for each form, in which {} stands for the row."""
    return table([corner, *columns], (
        [what, *(" / ".join(str(column.get(form.format(what), ""))
                            for form in forms or ["{}"])
                 for column in columns.values())]
        for what in rows), len(columns))


def best_rival(column: Column, ours: str) -> tuple[int, str] | None:
    subject = ours.split(":")[0].removesuffix(" different")
    return min(((figure, name) for name in RIVALS if isinstance(
        figure := column.get(f"{subject}: {name}"), int)), default=None)


def headlines(columns: Columns) -> Iterator[list[str]]:
    for label, ours in HEADLINES.items():
        rivals = [best_rival(column, ours) for column in columns.values()]
        yield [label, *(f"{column[ours]}{f' ({rival[0]})' if rival else ''}"
                        for column, rival in zip(columns.values(), rivals)),
               ", or ".join(dict.fromkeys(
                   rival[1] for rival in rivals if rival))]


def emulated(columns: Columns) -> Iterator[str]:
    """The tables that have any of these rows, in the order of the page."""
    rows = list(dict.fromkeys(
        what for column in columns.values() for what in column))
    if set(rows) >= set(HEADLINES.values()):
        yield table(["Instructions (the best rival's)", *columns,
                     "The best rival"], headlines(columns), len(columns))

    compiled = [what for what in rows if f"with clang: {what}" in rows]
    both = [what for what in rows if what + THROUGH_PERF in rows]
    others = [what for what in rows
              if what.removesuffix(THROUGH_PERF) not in both and not
              what.startswith(tuple(f"with {name}: " for name in VARIANTS))]
    reads = [what for what in others if what.startswith(READING)]
    yield from filter(None, (
        joined(columns, "With the module / through perf", both, "{}",
               "{}" + THROUGH_PERF),
        joined(columns, "Other reads, and the rivals", reads),
        joined(columns, "In the kernel",
               (what for what in others if what not in reads)),
        joined(columns, f"With {' / '.join(VARIANTS)}", compiled,
               *(f"with {name}: {{}}" for name in VARIANTS))))


def native(columns: Columns) -> str:
    return joined(columns, "Nanoseconds", next(iter(columns.values())))
