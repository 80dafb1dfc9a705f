#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Counts Python code through the shared library: count.py [EVENTS]"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

library = ctypes.CDLL("libpmcdirect.so.1")
library.pmcd_error.restype = ctypes.c_char_p
library.pmcd_event_label.restype = ctypes.c_char_p
MAX_EVENTS = 32


def check(result: int) -> None:
    if result < 0:
        raise OSError(-result, library.pmcd_error().decode())


@contextmanager
def counting(events: str) -> Iterator[dict[str, int]]:
    """The dictionary gets the counts when the block ends."""
    handle = ctypes.c_void_p()
    before, after = ((ctypes.c_uint64 * MAX_EVENTS)() for _ in range(2))
    counts: dict[str, int] = {}
    check(library.pmcd_open(ctypes.byref(handle), events.encode(), None))
    try:
        check(library.pmcd_read(handle, before))
        yield counts
        check(library.pmcd_read(handle, after))
        for i in range(library.pmcd_nr_events(handle)):
            label = library.pmcd_event_label(handle, i).decode()
            counts[label] = after[i] - before[i]
    finally:
        library.pmcd_close(handle)


def main() -> None:
    events = sys.argv[1] if len(sys.argv) > 1 else "cycles,instructions"
    for length in 10000, 20000, 30000:
        with counting(events) as counts:
            sum(range(length))
        print(f"a sum of {length} numbers: {counts}")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(error.strerror)
