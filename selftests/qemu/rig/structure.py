# SPDX-License-Identifier: MIT
"""Checks that the source keeps to the layers that docs/design.md draws."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

NAMES = ("common", "lib/base", "lib/cpus", "lib/shim/names")
RESULTS = (*NAMES, "lib/metrics", "lib/plan", "lib/results")
# In each row, a folder may include from itself and from those before it.
# Everyone may include the public headers, which include only each other.
LAYERS = (
    ("common", "kmod/compat", "kmod/base", "kmod/internals", "kmod/core",
     "kmod/task", "kmod/hooks", "kmod/access", "kmod/kapi", "kmod/device",
     "kmod"),
    *(("kmod/compat", "kmod/base", "kmod/internals", "kmod/core",
       f"kmod/arch/{arch}") for arch in ("arm", "riscv", "x86")),
    *((*NAMES, "lib/shim/part", f"lib/shim/{backend}", "lib/shim/sets")
      for backend in ("device", "perf")),
    *((*RESULTS, f"lib/{helper}") for helper in ("bench", "regions")),
    # The recorder samples through perf, with the library's codes for it.
    ("lib/shim/perf", "tools/record"),
    (*RESULTS,
     "tools/base", "tools/access", "tools/doctor", "tools/info", "tools/list",
     "tools/record", "tools/stat", "tools/results", "tools/plot",
     "tools/roofs", "tools"),
)
# Where each part's compiler looks, after the including file's own folder.
SEARCHED = {"kmod": ("kmod", "", "include"),
            "tools": ("tools", "", "include"),
            "lib": ("", "include"), "common": ("", "include"),
            "include": ("include",)}

# Fields of perf and the scheduler that no kernel promises to keep.
PRIVATE_STATE = re.compile(
    r"(->|\.)(hw\.|hw_events|ctx\b|group_leader|overflow_handler|capabilities|"
    r"pmu_(en|dis)able|event_(un)?mapped|attr_groups|get_event_idx|handle_irq|"
    r"ctr_\w+|perf_rdpmc_allowed|preempt_notifiers|se\.|ni?vcsw|cpus_mask|"
    r"live\b|vfork_done|in_execve|secureexec|self_exec_id|group_index)|"
    r"\b(event|probe)->(state|count|pmu|attr|owner)\b|\bregister_k(ret)?probe")
MAY_USE_PRIVATE_STATE = re.compile(
    r"kmod/(internals/|compat/|arch/\w+/perf_\w+\.)")


def included_by(root: Path, file: Path) -> Iterator[Path]:
    for name in re.findall(r'^#\s*include [<"](.*)[>"]',
                           (root / file).read_text(), re.M):
        for folder in str(file.parent), *SEARCHED[file.parts[0]]:
            if (path := (root / folder / name).resolve()).is_file():
                yield path.relative_to(root)
                break


def may_include(file: Path, header: Path) -> bool:
    # Each architecture's CPU tables have a folder, and are still one layer.
    ours, theirs = (re.sub("(?<=^lib/cpus)/.*", "", str(path.parent))
                    for path in (file, header))
    return header.parts[0] == "include" or any(
        ours in row and theirs in row[:row.index(ours) + 1] for row in LAYERS)


def unit(file: Path) -> Path:
    """A source file and its header are one."""
    return file.with_suffix("")


def faults(root: Path) -> Iterator[str]:
    uses: dict[Path, set[Path]] = {}
    for file in sorted(path.relative_to(root) for top in SEARCHED
                       for path in (root / top).rglob("*.[ch]")):
        for header in included_by(root, file):
            if not may_include(file, header):
                yield (f"{file} may not include {header}: see LAYERS in "
                       f"{Path(__file__).name}")
            if unit(header) != unit(file):
                uses.setdefault(unit(file), set()).add(unit(header))
        found = PRIVATE_STATE.search((root / file).read_text())
        if (found and file.parts[0] == "kmod"
                and not MAY_USE_PRIVATE_STATE.match(str(file))):
            yield (f"{file} uses '{found[0]}', which is private to the "
                   "kernel: move that to kmod/internals/ or perf_driver.c")
        # Without it, every feature would silently seem to be missing.
        if (file.parts[0] == "kmod" and file.parent.name != "compat"
                and "HAVE_" in (root / file).read_text()
                and "compat.h" not in (root / file).read_text()):
            yield f"{file} uses HAVE_*, and has to include compat/compat.h"
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as circle:
        yield f"these include each other: {' '.join(map(str, circle.args[1]))}"
