# SPDX-License-Identifier: MIT
"""Which lines of kmod/ and lib/ the guests with a debug kernel have run."""

import base64
import io
import json
import shutil
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import build
from .guests import GUESTS
from .host import ROOT, call
from .table import ARM64, Arch

RESULTS = build.BUILD / "coverage"
# On x86, tests count instructions, and writing the figures out would add some.
LIBRARY = build.BUILD / "arm64-coverage"

BEFORE = f"""
mount -t debugfs debugfs /sys/kernel/debug
umask 0; mkdir -p {LIBRARY}
export GCOV_ERROR_FILE=/dev/null
"""
AFTER = f"""
cd /sys/kernel/debug/gcov
find . -name '*.gcda' -path '*/kmod/*' ! -path '*^*' | while read -r file; do
    mkdir -p "/${{file%/*}}"; cat "$file" >"/$file"
done
echo === coverage; tar -czC {build.BUILD} . | base64
"""


def install(arch: Arch, tree: Path, names: Sequence[str]) -> list[Path]:
    """Like build.kselftest_tree(). Returns all that the guest needs."""
    if arch != ARM64:
        return [build.kselftest_tree(arch, tree, names)]
    options = ("LIB_CFLAGS=-O0 --coverage", f"LIBS={ROOT}/selftests/qemu/"
               "dump_at_exit.c -Wl,--wrap=_exit -lgcov")
    build.programs(arch, "lib")
    build.make(LIBRARY, *build.compiler(arch), "LDFLAGS=-static", *options,
               "command")
    return [LIBRARY / "pmcdirect",
            build.kselftest_tree(arch, tree, names, LIBRARY, options)]


def keep(guest: str, name: str, output: bytes) -> None:
    """Turns what a guest has printed into a count for each line."""
    _, found, text = output.partition(b"=== coverage\n")
    if not found:
        return
    folder = RESULTS / name
    shutil.rmtree(folder, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(text))) as archive:
        archive.extractall(folder)
    counts = list(folder.rglob("*.gcda"))
    for file in counts:
        notes = file.with_suffix(".gcno")
        shutil.copy(build.BUILD / notes.relative_to(folder), notes)
    (folder / "lines.json").write_text(call(
        f"{GUESTS[guest].arch.triple}-gcov-12", "--json-format", "--stdout",
        *counts))


def report(names: Iterable[str]) -> str:
    """Also lists the lines that never ran, in a file."""
    ran: dict[str, dict[int, bool]] = defaultdict(dict)
    for results in (RESULTS / name / "lines.json" for name in names):
        text = results.read_text() if results.exists() else ""
        for unit in map(json.loads, text.splitlines()):
            for file in unit["files"]:
                path = Path(unit["current_working_directory"],
                            file["file"]).resolve()
                lines = ran[str(path).removeprefix(f"{ROOT}/")]
                for line in file["lines"]:
                    number = line["line_number"]
                    lines[number] = lines.get(number) or line["count"] > 0

    words, never = [], []
    for top in "kmod/", "lib/":
        every = [(name, number, done) for name in sorted(ran)
                 if name.startswith(top)
                 for number, done in sorted(ran[name].items())]
        missed = [f"{name}:{number}\n" for name, number, done in every
                  if not done]
        never += missed
        words.append(f"{len(every) - len(missed)} of {len(every)} in {top}")
    RESULTS.mkdir(parents=True, exist_ok=True)
    (RESULTS / "never.txt").write_text("".join(never))
    return (f"Lines run: {', '.join(words)}. The others are in "
            f"{RESULTS.relative_to(ROOT)}/never.txt.")
